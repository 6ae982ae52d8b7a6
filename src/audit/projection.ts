// What subrief would have done to past delegations: the tokens kept out of parents, and those added to subagents.
// Briefs are replayed. A summary cannot be, so what is kept out is an upper bound. Nothing is written or sent.

import { selectBrief } from "../brief/compose.ts";
import { loadSource } from "../brief/load-source.ts";
import { ProjectReports } from "../brief/saved-reports.ts";
import { allowanceFor, hasBrief, wantsNoContext } from "../brief/task.ts";
import { LONG_BRIEF_TOKENS } from "../brief/wording.ts";
import { type Config, settingsFor } from "../config/load-config.ts";
import type { Workspace } from "../config/workspace.ts";
import { startOfReplay } from "../conversation/item.ts";
import { sourceOf, type Transcripts } from "../conversation/transcripts.ts";
import type { Abilities } from "../delegation/events.ts";
import { permitFor } from "../delegation/limits.ts";
import { decide, type Fate, isReplacedUnder, type Terms, termsFor, withBudget } from "../report/decide.ts";
import { type Env, noteGarbage } from "../system/process.ts";
import { countTokens } from "../system/text.ts";
import { share, sum } from "./sizes.ts";
import type { FoundCall, FoundReport, Survey } from "./survey.ts";

export interface Figures {
  /** At most this many: each long report is taken to shrink to its budget, and never to be read back. */
  keptOutTokens: number;
  briefTokens: number;
  /** The long reports, by what would have taken their place. */
  summarised: number;
  digested: number;
  sentBack: number;
  calls: number;
}

export interface Projection extends Figures {
  /** How many of the briefs were made. The size of the others is estimated from them. No digest is made. */
  sample: Record<"digests" | "briefs", { replayed: number; of: number }>;
  /** Of the subagents whose own transcripts show their usage: their input, and the share that briefs would add to it. */
  subagents: { count: number; inputTokens: number; briefShare: number | null };
  /** Most tokens first, counting both directions. */
  agents: (Figures & { agentType: string })[];
}

export interface ProjectionOptions {
  config: Config;
  env: Env;
  workspace: Workspace;
  transcripts: Transcripts;
  can: Abilities;
  /** How many calls to replay, however long that takes. */
  sampleSize: number | undefined;
}

/** By default the work is bounded by these, and not by a clock, so that every run gives the same figures. */
const SAMPLED_CALLS = 400;
const FEWEST_CALLS = 20;
const REPLAYED_BYTES = 128 * 1024 * 1024;
/** About a fifth of a transcript's bytes are conversation. */
const BYTES_PER_CHAR = 5;
/** An agent type with fewer replayed briefs than this is estimated from those of all types. */
const FEWEST_FOR_OWN_MEAN = 3;

/** Returns what would become of a report. Where a summary is promised, its author is taken to write one. */
export function fateOf({ size, route, ownBudget }: FoundReport, told: Terms, can: Abilities): Fate["kind"] {
  const isMessage = route === "message";
  const terms = withBudget(told, ownBudget);
  const canReplace = isReplacedUnder(terms, can);
  const writesSummary = canReplace && terms.overflow === "summary";
  const { kind } = decide(size, terms, { canReplace, canSendBack: writesSummary || !isMessage, isMessage });
  return kind === "send-back" && writesSummary ? "summary" : kind;
}

export async function projectionOf(
  { reports, delegations, work }: Pick<Survey, "reports" | "delegations" | "work">,
  options: ProjectionOptions,
): Promise<Projection> {
  const { config, can } = options;
  const briefed = new Set(delegations.filter((call) => getsBrief(call, config)));
  const briefs = await replayBriefs([...briefed], options);
  const [reportsByType, callsByType] = [byType(reports), byType(delegations)];

  const figuresOf = (agentType: string): Figures => {
    const terms = termsFor(config, agentType, can);
    const fates = Object.groupBy(reportsByType.get(agentType) ?? [], (report) => fateOf(report, terms, can));
    const { summary = [], digest = [], "send-back": sentBack = [] } = fates;
    const calls = callsByType.get(agentType) ?? [];
    const own = calls.filter((call) => briefed.has(call));
    const made = own.flatMap((call) => briefs.get(call) ?? []);
    const usualBrief = mean(made.length >= FEWEST_FOR_OWN_MEAN ? made : [...briefs.values()]);
    return {
      keptOutTokens: sum(
        [...summary, ...digest, ...sentBack].map(
          ({ tokens, ownBudget }) => tokens - (ownBudget ?? terms.passTokens),
        ),
      ),
      briefTokens: Math.round(sum(made) + usualBrief * (own.length - made.length)),
      summarised: summary.length,
      digested: digest.length,
      sentBack: sentBack.length,
      calls: calls.length,
    };
  };

  const agents = [...new Set([...reportsByType.keys(), ...callsByType.keys()])]
    .map((agentType) => ({ agentType, ...figuresOf(agentType) }))
    .sort((a, b) => b.keptOutTokens + b.briefTokens - a.keptOutTokens - a.briefTokens);
  const total = (figure: keyof Figures): number => sum(agents.map((agent) => agent[figure]));
  // Each of a subagent's requests carries its brief.
  const carried =
    (total("briefTokens") / Math.max(1, delegations.length)) *
    sum([...work.values()].map(({ requests }) => requests));
  const inputTokens = sum([...work.values()].map((agent) => agent.inputTokens));
  return {
    keptOutTokens: total("keptOutTokens"),
    briefTokens: total("briefTokens"),
    summarised: total("summarised"),
    digested: total("digested"),
    sentBack: total("sentBack"),
    calls: delegations.length,
    sample: {
      digests: { replayed: 0, of: total("digested") },
      briefs: { replayed: briefs.size, of: briefed.size },
    },
    subagents: { count: work.size, inputTokens, briefShare: share(carried, inputTokens) },
    agents,
  };
}

function getsBrief({ asked, agentType }: FoundCall, config: Config): boolean {
  const isDeclined = asked && (asked.takesNoBrief || hasBrief(asked.task) || wantsNoContext(asked.task));
  return !isDeclined && settingsFor(config, agentType).briefs;
}

/** Makes the briefs of a fair sample of calls, and returns their sizes. */
async function replayBriefs(
  calls: readonly FoundCall[],
  options: ProjectionOptions,
): Promise<Map<FoundCall, number>> {
  const sizes = new Map<FoundCall, number>();
  const saved = new ProjectReports(options.config, options.workspace);
  const sample = calls.filter(({ asked }) => asked?.task.trim()).sort((a, b) => a.key - b.key);
  let bytesLeft = options.sampleSize === undefined ? REPLAYED_BYTES : Infinity;
  for (const call of sample.slice(0, options.sampleSize ?? SAMPLED_CALLS)) {
    if (bytesLeft <= 0 && sizes.size >= FEWEST_CALLS) break;
    // A conversation that can no longer be read is left out of the sample.
    const made = await replayBrief(call, saved, options).catch(() => undefined);
    if (made === undefined) continue;
    sizes.set(call, made.tokens);
    bytesLeft -= Math.max(call.position - startOfReplay(call.position), made.chars * BYTES_PER_CHAR);
    noteGarbage(made.chars * BYTES_PER_CHAR);
  }
  return sizes;
}

/** Returns the size of a call's brief and of its conversation. */
async function replayBrief(
  { transcript, position, agentType, asked }: FoundCall,
  saved: ProjectReports,
  { config, env, workspace, transcripts }: ProjectionOptions,
): Promise<{ tokens: number; chars: number }> {
  const task = asked?.task ?? "";
  const limits = {
    ...transcripts.limitsOn?.(agentType, workspace, transcript),
    declinesContext: asked?.declinesContext,
  };
  const { limit, receiver, opensArchive } = permitFor(agentType, limits, { config, env, workspace });
  if (limit) return { tokens: 0, chars: 0 };
  const conversation = sourceOf(transcripts.ownerOf(transcript), () =>
    transcripts.read(transcript, { until: position }),
  );
  const source = loadSource(saved.restoreIn(conversation), env);
  const own = settingsFor(config, agentType);
  const settings = { ...config.settings, ...own, ranker: "local" } as const;
  const { brief } = await selectBrief(source, {
    task,
    ...allowanceFor(task, own),
    archivePath: opensArchive ? conversation.archivePath : undefined,
    receiver,
    reports: saved.namedIn(task),
    settings,
    env,
    workspace,
  });
  const tokens = brief.tokens + (brief.tokens > LONG_BRIEF_TOKENS ? countTokens(task) : 0);
  return { tokens, chars: sum(source.chunks.map(({ text }) => text.length)) };
}

function byType<Found extends { agentType: string }>(items: readonly Found[]): Map<string, Found[]> {
  return Map.groupBy(items, ({ agentType }) => agentType);
}

function mean(numbers: readonly number[]): number {
  return sum(numbers) / Math.max(1, numbers.length);
}
