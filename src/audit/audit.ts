import { join } from "node:path";
import { type Config, overridesFor, settingsFor } from "../config/load-config.ts";
import {
  DEFAULT_SETTINGS,
  PRESET_NAMES,
  PRESETS,
  type PresetName,
  type Thresholds,
} from "../config/settings.ts";
import { CONFIG_FILE, LOCAL_CONFIG_FILE, type Workspace } from "../config/workspace.ts";
import { ARRIVAL_WAYS, type ArrivalWay } from "../conversation/item.ts";
import type { TranscriptFile } from "../conversation/transcripts.ts";
import { isReplacedUnder, termsFor, WHOLE_UP_TO_BUDGETS } from "../report/decide.ts";
import { formatCount, localDay, shellQuote } from "../system/text.ts";
import type { ProjectionOptions } from "./projection.ts";
import { fateOf, type Projection, projectionOf } from "./projection.ts";
import { type Bin, histogram, type Sized, type SizeSummary, share, sum, summarizeSizes } from "./sizes.ts";
import { type FoundCall, type FoundReport, type Survey, surveyTranscripts } from "./survey.ts";

interface ContractSummary {
  count: number;
  withContract: number;
  shareWithContract: number | null;
}

interface PresetEffect extends Thresholds {
  name: PresetName;
  /** The reports over the budget, which is all that `overflow: "send-back"` would send back. */
  sentBack: number;
  /** The reports that would be replaced or sent back, by the `overflow` that goes with this preset. */
  shortened: number;
  tokensBeyondBudget: number;
  command: string;
}

type ReportItem = Pick<
  FoundReport,
  "transcript" | "route" | "agentId" | "agentType" | "tokens" | "laterRequests"
> & {
  time: string | null;
};

export interface Audit {
  projection: Projection;
  verdict: string;
  advice: Advice[];
  /** `digestAbove` is the size above which a summary or a digest takes a report's place, or null where reports are sent back. */
  budget: Thresholds & { digestAbove: number | null };
  reports: SizeSummary & { conversations: number; routes: Record<ArrivalWay, number> };
  delegations: ContractSummary;
  histogram: Bin[];
  /** Most tokens first. */
  agents: (SizeSummary & { agentType: string; exempt: boolean })[];
  /** Oldest first. */
  days: (SizeSummary & { day: string; delegations: ContractSummary })[];
  presets: PresetEffect[];
  definitions: Definition[];
  /** Every report, longest first. */
  items: ReportItem[];
}

export interface AuditOptions extends ProjectionOptions {
  /** Whether subrief is registered with the host here. A config alone does not show that. */
  isInstalled: boolean;
  /** Leaves out what is older, or undated. */
  since: number | undefined;
  /** Finds the project in which a conversation was held. */
  workspaceAt(cwd: string): Workspace;
  /** Is told how many bytes of the files have been read. */
  onRead(bytes: number): void;
}

/** Measures the delegations in `files`, and projects what subrief would have done to them. */
export async function auditOf(
  files: readonly TranscriptFile[],
  options: AuditOptions,
): Promise<{ audit: Audit } & Pick<Survey, "unreadable" | "skippedLines">> {
  const { since, onRead, transcripts } = options;
  const isRecent = ({ time }: { time: number | undefined }): boolean =>
    since === undefined || (time ?? 0) >= since;
  // The question is what subrief would do if it were on, which before an install it is not.
  const asIfOn = {
    ...options,
    config: { ...options.config, settings: { ...options.config.settings, enabled: true } },
  };
  const { reports, delegations, work, ...faults } = surveyTranscripts(transcripts, files, onRead);
  const recent = { reports: reports.filter(isRecent), delegations: delegations.filter(isRecent), work };
  const projection = await projectionOf(recent, asIfOn);
  const sizes = describeSizes(recent, asIfOn);
  const judgement = judge(projection, {
    ...options,
    reportTokens: sizes.reports.totalTokens,
    scopeFlag: scopeFlag(options),
  });
  return { audit: { projection, ...judgement, ...sizes }, ...faults };
}

function describeSizes(
  survey: Pick<Survey, "reports" | "delegations">,
  options: AuditOptions,
): Omit<Audit, "projection" | "verdict" | "advice"> {
  const { config, transcripts, can } = options;
  const isExempt = (type: string): boolean => {
    const { enabled, reports } = overridesFor(config, type);
    return enabled === false || reports === false;
  };
  const delegations = survey.delegations.filter(({ isUnanswered }) => !isUnanswered);
  const reports = survey.reports.map((report) =>
    Object.assign(report, { passTokens: settingsFor(config, report.agentType).passTokens }),
  );
  const guarded = reports.filter(({ agentType, size }) => !size.isJson && !isExempt(agentType));
  const { passTokens, fileTokens } = config.settings;
  const digestAbove = isReplacedUnder(config.settings, can)
    ? Math.floor(passTokens * WHOLE_UP_TO_BUDGETS)
    : null;
  const budget = { passTokens, fileTokens: Math.max(passTokens, fileTokens), digestAbove };
  const [reportsByDay, delegationsByDay] = [byDay(reports), byDay(delegations)];

  return {
    budget,
    reports: {
      ...summarizeSizes(reports),
      conversations: new Set(
        [...new Set(reports.map(({ transcript }) => transcript))].map(
          (path) => transcripts.ownerOf(path).folder,
        ),
      ).size,
      routes: routeCounts(reports),
    },
    delegations: contractSummary(delegations),
    histogram: histogram(reports, budget),
    agents: [...Map.groupBy(reports, ({ agentType }) => agentType)]
      .map(([agentType, own]) => ({ agentType, exempt: isExempt(agentType), ...summarizeSizes(own) }))
      .sort((a, b) => b.totalTokens - a.totalTokens),
    days: [...new Set([...reportsByDay.keys(), ...delegationsByDay.keys()])].sort().map((day) => ({
      day,
      ...summarizeSizes(reportsByDay.get(day) ?? []),
      delegations: contractSummary(delegationsByDay.get(day) ?? []),
    })),
    presets: PRESET_NAMES.map((name) => presetEffect(name, guarded, options)),
    definitions: definitionsBehind(guarded, (cwd) => transcripts.definitionsIn(options.workspaceAt(cwd))),
    items: reports.map(itemOf).sort((a, b) => b.tokens - a.tokens),
  };
}

function presetEffect(
  name: PresetName,
  reports: readonly FoundReport[],
  options: AuditOptions,
): PresetEffect {
  const { config, can } = options;
  const underPreset = withPreset(config, name);
  const held = reports.map((report) => ({ report, terms: termsFor(underPreset, report.agentType, can) }));
  const sizes = summarizeSizes(
    held
      .filter(({ report }) => report.route !== "message")
      .map(({ report, terms }) => ({ ...report, passTokens: report.ownBudget ?? terms.passTokens })),
  );
  return {
    name,
    passTokens: PRESETS[name].passTokens,
    fileTokens: PRESETS[name].fileTokens,
    sentBack: sizes.overBudget,
    shortened: held.filter(({ report, terms }) => fateOf(report, terms, can) !== "whole").length,
    tokensBeyondBudget: sizes.tokensBeyondBudget,
    command: `subrief install ${scopeFlag(options)} --preset ${name}`,
  };
}

/** Returns the config that applying a preset would leave. In the place of `terse`, that ends its send-backs too. */
function withPreset(config: Config, name: PresetName): Config {
  const { settings } = config;
  const overflow =
    settings.passTokens === PRESETS.terse.passTokens ? DEFAULT_SETTINGS.overflow : settings.overflow;
  return { ...config, settings: { ...settings, overflow, ...PRESETS[name] } };
}

/** Returns the flag with which a command changes the config that is in force here. */
function scopeFlag({ config, workspace }: AuditOptions): string {
  const sources = Object.values(config.sources);
  const isFrom = (file: string): boolean =>
    workspace.projectDir !== workspace.globalDir && sources.includes(join(workspace.projectDir, file));
  return isFrom(LOCAL_CONFIG_FILE) ? "--local" : isFrom(CONFIG_FILE) ? "--project" : "--global";
}

function itemOf({
  transcript,
  time,
  route,
  agentId,
  agentType,
  tokens,
  laterRequests,
}: FoundReport): ReportItem {
  const arrived = time === undefined ? null : new Date(time).toISOString();
  return { transcript, time: arrived, route, agentId, agentType, tokens, laterRequests };
}

function contractSummary(delegations: readonly FoundCall[]): ContractSummary {
  const withContract = delegations.filter(({ hasContract }) => hasContract).length;
  return {
    count: delegations.length,
    withContract,
    shareWithContract: share(withContract, delegations.length),
  };
}

function routeCounts(reports: readonly FoundReport[]): Record<ArrivalWay, number> {
  const counts = ARRIVAL_WAYS.map((route) => [
    route,
    reports.filter((report) => report.route === route).length,
  ]);
  return Object.fromEntries(counts);
}

function byDay<Dated extends { time: number | undefined }>(items: readonly Dated[]): Map<string, Dated[]> {
  const dated = items.filter(({ time }) => time !== undefined);
  return Map.groupBy(dated, ({ time }) => localDay(time ?? 0));
}

type Definition = SizeSummary & { agentType: string; path: string };

/** The agent definitions that have given reports over the budget, longest report first. */
function definitionsBehind(
  reports: readonly (FoundReport & Sized)[],
  definitionsAt: (cwd: string) => ReadonlyMap<string, { path: string }>,
): Definition[] {
  const known = new Map<string, ReturnType<typeof definitionsAt>>();
  const pathOf = ({ cwd, agentType }: FoundReport): string | undefined =>
    known.getOrInsertComputed(cwd, definitionsAt).get(agentType)?.path;
  return [...Map.groupBy(reports, pathOf)]
    .flatMap(([path, own]) =>
      path && own[0] ? { agentType: own[0].agentType, path, ...summarizeSizes(own) } : [],
    )
    .filter(({ overBudget }) => overBudget > 0)
    .sort((a, b) => (b.max ?? 0) - (a.max ?? 0));
}

interface Advice {
  command: string;
  reason: string;
}

/** Briefs are worth turning off only from this mean size. */
const COSTLY_BRIEF_TOKENS = 1000;
const FEWEST_CALLS = 3;
/** Shortening is worth having from this share of all that subagents report, if that is more than one long report. */
const WORTHWHILE = { share: 0.2, tokens: 5000 };
/** Briefs are a cost to mention from this share of their subagents' input. */
const COSTLY_BRIEF_SHARE = 0.05;
/** A type's name comes from a transcript, so only a plain one goes into a command. */
const PLAIN_TYPE = /^\w[\w:.@-]{0,59}$/;

interface Situation {
  config: Config;
  isInstalled: boolean;
  /** The size of all reports together. */
  reportTokens: number;
  /** The flag with which a command changes the config in force. */
  scopeFlag: string;
}

/** The advice says how to begin, and then the change of settings that would matter most, if one would. */
function judge(projection: Projection, situation: Situation): { verdict: string; advice: Advice[] } {
  const { config, scopeFlag } = situation;
  const change = independentReviews(projection, config) ?? costlyBriefs(projection);
  const first = firstStep(projection, situation);
  const advice = change ? [first, { ...change, command: `${change.command} ${scopeFlag}` }] : [first];
  return { verdict: verdictOn(projection, situation), advice };
}

function verdictOn(
  { keptOutTokens, subagents }: Projection,
  { reportTokens, isInstalled }: Situation,
): string {
  const more = isInstalled ? "more " : "";
  const isWorthwhile = keptOutTokens >= Math.max(WORTHWHILE.tokens, reportTokens * WORTHWHILE.share);
  const ofReports = isWorthwhile
    ? "Worth trying: much of what subagents report could stay out of their parents' context."
    : keptOutTokens > 0
      ? `Little ${more}to gain on reports: at most ${formatCount(keptOutTokens)} tokens in all.`
      : `Nothing ${more}to gain on reports: as they arrived, none would be shortened.`;
  const isCostly = (subagents.briefShare ?? 0) >= COSTLY_BRIEF_SHARE;
  const ofBriefs = isCostly
    ? "Briefs would cost a noticeable share, so keep them only where tasks depend on the conversation."
    : "Briefs help where tasks depend on the conversation, which an audit cannot judge.";
  return `${ofReports} ${ofBriefs}`;
}

function firstStep({ keptOutTokens }: Projection, { config, isInstalled, scopeFlag }: Situation): Advice {
  const { basis, settings } = config;
  if (!isInstalled || basis === "none" || basis === "legacy") {
    const reason =
      keptOutTokens > 0
        ? "Turns subrief on. The same command with `uninstall` takes it out again."
        : "None of these reports would be shortened, so do this only for the briefs.";
    return { command: `subrief install ${scopeFlag}`, reason };
  }
  return settings.enabled
    ? { command: "subrief stats", reason: "subrief is installed here. This shows what it has really done." }
    : { command: "subrief status", reason: "subrief is turned off here. This shows by what." };
}

/** A reviewer that is shown its author's reasoning may adopt it. Someone who has chosen either way is left alone. */
function independentReviews({ agents }: Projection, config: Config): Advice | undefined {
  const reviewers = agents.filter(
    ({ agentType }) => /review/i.test(agentType) && !/preview/i.test(agentType),
  );
  const briefed = reviewers.filter(({ briefTokens }) => briefTokens > 0);
  const [only] = briefed;
  if (!only || reviewers.some(({ agentType }) => overridesFor(config, agentType).briefs)) return undefined;
  const isGlobSafe = !agents.some(({ agentType }) => /preview/i.test(agentType));
  const chosen = briefed.length > 1 && isGlobSafe ? briefed : [only];
  if (chosen.length === 1 && !PLAIN_TYPE.test(only.agentType)) return undefined;
  const tokens = formatCount(sum(chosen.map(({ briefTokens }) => briefTokens)));
  return {
    command: `subrief config set briefs false --agent ${chosen.length > 1 ? shellQuote("*review*") : only.agentType}`,
    reason: `Lets reviewers judge without your conversation, and spares ${tokens} tokens.`,
  };
}

/** Finds the agent type whose large briefs most outweigh what its reports keep out. */
function costlyBriefs({ agents }: Projection): Advice | undefined {
  const [costliest] = agents
    .filter(
      ({ agentType, calls }) =>
        PLAIN_TYPE.test(agentType) && agentType !== "unknown" && calls >= FEWEST_CALLS,
    )
    .filter((agent) => agent.briefTokens > Math.max(agent.keptOutTokens, agent.calls * COSTLY_BRIEF_TOKENS))
    .sort((a, b) => b.briefTokens - b.keptOutTokens - (a.briefTokens - a.keptOutTokens));
  if (costliest === undefined) return undefined;
  const { agentType, briefTokens, calls } = costliest;
  return {
    command: `subrief config set briefs false --agent ${agentType}`,
    reason: `If its tasks already say all that it needs: spares ${formatCount(briefTokens / calls)} tokens a call.`,
  };
}
