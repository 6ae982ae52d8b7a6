import { type Brief, selectBrief } from "../brief/compose.ts";
import { loadSource } from "../brief/load-source.ts";
import { ProjectReports } from "../brief/saved-reports.ts";
import { loadAndArchive, type SharedSource } from "../brief/share-source.ts";
import { type Allowance, allowanceFor, hasBrief, wantsNoContext } from "../brief/task.ts";
import {
  appendedNote,
  failedNote,
  GIVE_GIST,
  LIMITS,
  type Limit,
  LONG_BRIEF_TOKENS,
  limitNote,
  REASONS,
  TASK_AGAIN,
} from "../brief/wording.ts";
import type { ConversationSource } from "../conversation/chunk.ts";
import { appendContextFilterLog } from "../predecessors/context-filter.ts";
import { ownBudgetOf, termsFor, withBudget } from "../report/decide.ts";
import { CONTRACT_MARK, contractLine } from "../report/wording.ts";
import { errorMessage, isMissing } from "../system/errors.ts";
import { countTokens } from "../system/text.ts";
import { expectBrief, leaveBrief } from "./brief-files.ts";
import type { EventContext } from "./context.ts";
import type { Effect, Spawn } from "./events.ts";
import { permitFor } from "./limits.ts";

/** A brief that was built, or the reason why there is none. With a `limit`, that is as it should be. */
type BriefOutcome = { ok: true; brief: Brief } | { ok: false; reason: string; limit?: Limit };

const MAX_REASON_CHARS = 300;

/** Gives a call its brief, and tells the parent how that went. */
export async function sendBrief(context: EventContext, event: Spawn): Promise<Effect> {
  const { callId, task, agentType, remote } = event;
  const settings = context.settingsFor(agentType);
  const isRefused = remote === "session" && !context.config.settings.createSession;
  if (!settings.briefs || isRefused || task.trim() === "" || hasBrief(task)) return {};
  if (!context.journal.log.claim(event.kind, callId, event.channel, settings, task)) return {};
  if (wantsNoContext(task)) return { task: rewrittenTask(context, event, "") };

  const allowance = allowanceFor(task, settings);
  allowance.budget = Math.min(allowance.budget, event.maxBriefTokens ?? Infinity);
  const outcome = await prepareBrief(context, event, allowance);
  const rewritten = outcome.ok ? rewrittenTask(context, event, outcome.brief.text) : undefined;
  if (event.agentId !== undefined) return { task: rewritten };
  const told = describe(outcome, allowance);
  const note = settings.gist ? `${told} ${GIVE_GIST}` : told;
  return { notes: [context.recordNote(note, { agentType, about: "brief", to: "parent" })], task: rewritten };
}

function describe(outcome: BriefOutcome, { style }: Allowance): string {
  if (outcome.ok) return appendedNote(outcome.brief, style);
  return outcome.limit ? limitNote(outcome.limit) : failedNote(outcome.reason);
}

/** Returns the task, the brief, the task again if the brief is long, and the contract line. */
function rewrittenTask(context: EventContext, event: Spawn, brief: string): string | undefined {
  const { task, channel } = event;
  if (channel !== "prompt") return undefined;
  const sections = brief === "" ? [task] : [task, brief];
  if (countTokens(brief) > LONG_BRIEF_TOKENS) sections.push(`${TASK_AGAIN}\n${task}`);
  sections.push(...contractForPrompt(context, event));
  return sections.length > 1 ? sections.join("\n\n") : undefined;
}

/** Returns the line on the report's size that ends a rewritten task. Only the predecessors' contract has one. */
function contractForPrompt(context: EventContext, { task, agentType, remote, can }: Spawn): string[] {
  const terms = withBudget(termsFor(context.config, agentType, can), ownBudgetOf(task));
  // No guard stands behind a remote session.
  if (!terms.reports || remote || terms.overflow !== "send-back" || task.includes(CONTRACT_MARK)) return [];
  return [context.recordNote(contractLine(terms), { agentType, about: "contract", to: "subagent" })];
}

/** Builds a brief, writes the files that go with it, and records the outcome. */
async function prepareBrief(
  context: EventContext,
  event: Spawn,
  allowance: Allowance,
): Promise<BriefOutcome> {
  const { callId: toolUseId, tool, task, agentType, channel: route } = event;
  const { budget } = allowance;
  const start = performance.now();
  const outcome = await buildBrief(context, event, allowance).catch((error) =>
    failure(errorMessage(error).slice(0, MAX_REASON_CHARS)),
  );
  const milliseconds = Math.round(performance.now() - start);

  if (outcome.ok) {
    const { chunkCount: chunks, keptIds, ranker, fallback, remote } = outcome.brief;
    const repeatsTask = route === "prompt" && outcome.brief.tokens > LONG_BRIEF_TOKENS;
    const tokens = outcome.brief.tokens + (repeatsTask ? countTokens(task) : 0);
    const sizes = { tokens, budget, chunks, keptChunks: keptIds.length, milliseconds };
    context.record({ kind: "brief", agentType, toolUseId, route, ...sizes, ranker, fallback, remote });
  } else if (!outcome.limit) context.recordError("brief", outcome.reason);
  try {
    const logged = { tool, session: context.session.id, budget, milliseconds, outcome };
    appendContextFilterLog(context.env, context.workspace.globalDir, logged);
  } catch (error) {
    context.recordError("brief", error);
  }
  return outcome;
}

async function buildBrief(context: EventContext, event: Spawn, allowance: Allowance): Promise<BriefOutcome> {
  const { callId, task, agentType, channel } = event;
  const { env, workspace, config, journal, session } = context;
  const limits = await event.findLimits?.(workspace);
  const readsFiles = limits?.readsFiles ?? (await event.canReadFiles?.("subagent", workspace)) !== false;
  const isRemote = event.remote !== undefined || limits?.isRemote;
  const { limit, opensArchive, ...permit } = permitFor(
    agentType,
    { ...limits, readsFiles, isRemote },
    context,
  );
  if (limit) return { ok: false, reason: LIMITS[limit], limit };
  if (channel === "file" && isRemote) return failure(REASONS.cannotRewrite);
  if (channel === "file" && !readsFiles) return failure(REASONS.cannotReadFiles);
  const folder = isRemote ? undefined : session.folder;
  if (channel === "file" && folder === undefined) return failure(REASONS.noTranscript);

  if (folder) journal.rememberBriefFolder(folder);
  const saved = new ProjectReports(config, workspace);
  const reports = saved.namedIn(task);
  const conversation = session.folder === undefined ? undefined : await event.findConversation();
  const loaded = conversation && loadConversation(context, saved.restoreIn(conversation), opensArchive);
  if (!loaded && reports.length === 0) return failure(REASONS.noTranscript);
  const request = {
    ...allowance,
    ...permit,
    task,
    reports,
    archivePath: loaded?.archivePath,
    env,
    workspace,
  };
  let { brief } = await selectBrief(loaded?.source, request);
  // Only named reports can exceed the budget, and the task still says where they are.
  if (brief.tokens > (event.maxBriefTokens ?? Infinity))
    ({ brief } = await selectBrief(loaded?.source, { ...request, reports: [] }));
  if (brief.text !== "") journal.addBrief(callId, brief.text);
  if (brief.text !== "" && folder)
    expectBrief(context, callId, channel === "file" ? leaveBrief(folder, event, brief.text) : 1);
  return { ok: true, brief };
}

/** Loads the parent's conversation, if it is there. An agent that could not read an archive gets none. */
function loadConversation(
  context: EventContext,
  conversation: ConversationSource,
  opensArchive: boolean,
): SharedSource | undefined {
  try {
    if (!opensArchive || context.session.isFolderClosed)
      return { source: loadSource(conversation, context.env), archivePath: undefined };
    return loadAndArchive(conversation, context.env, (error) => context.recordError("brief", error));
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

function failure(reason: string): BriefOutcome {
  return { ok: false, reason };
}
