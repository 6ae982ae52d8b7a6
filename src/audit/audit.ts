import { dirname, join } from "node:path";
import { type Config, overridesFor, settingsFor } from "../config/load-config.ts";
import { PRESET_NAMES, PRESETS, type PresetName, type Thresholds } from "../config/settings.ts";
import { CONFIG_FILE, type Workspace } from "../config/workspace.ts";
import { localDay } from "../system/text.ts";
import { type Bin, histogram, type Sized, type SizeSummary, share, summarizeSizes } from "./sizes.ts";
import type { FoundCall, FoundReport, Survey } from "./survey.ts";
import { ARRIVAL_WAYS, type ArrivalWay, type AuditedTranscripts } from "./transcripts.ts";

interface ContractSummary {
  count: number;
  withContract: number;
  shareWithContract: number | null;
}

interface PresetEffect extends Thresholds {
  name: PresetName;
  sentBack: number;
  tokensBeyondBudget: number;
  command: string;
}

export type Item = Pick<
  FoundReport,
  "transcript" | "route" | "agentId" | "agentType" | "tokens" | "laterRequests"
> & {
  time: string | null;
};

export interface Audit {
  budget: Thresholds;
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
  items: Item[];
}

interface AuditOptions {
  config: Config;
  workspace: Workspace;
  transcripts: AuditedTranscripts;
  /** Leaves out what is older, or undated. */
  since: number | undefined;
}

export function auditOf(survey: Survey, { config, workspace, transcripts, since }: AuditOptions): Audit {
  const isRecent = ({ time }: { time: number | undefined }): boolean =>
    since === undefined || (time ?? 0) >= since;
  const isExempt = (type: string): boolean => {
    const { enabled, reports } = overridesFor(config, type);
    return enabled === false || reports === false;
  };
  const delegations = survey.delegations.filter(isRecent);
  const reports = survey.reports
    .filter(isRecent)
    .map((report) => Object.assign(report, { passTokens: settingsFor(config, report.agentType).passTokens }));
  const guarded = reports.filter(({ agentType, isJson }) => !isJson && !isExempt(agentType));
  const { passTokens, fileTokens } = config.settings;
  const budget = { passTokens, fileTokens: Math.max(passTokens, fileTokens) };
  const [reportsByDay, delegationsByDay] = [byDay(reports), byDay(delegations)];

  return {
    budget,
    reports: {
      ...summarizeSizes(reports),
      conversations: new Set(reports.map(({ transcript }) => transcripts.conversationOf(transcript))).size,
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
    presets: PRESET_NAMES.map((name) => presetEffect(name, guarded, { config, workspace })),
    definitions: definitionsBehind(guarded, (cwd) => transcripts.definitionsAt(cwd, workspace)),
    items: reports.map(itemOf).sort((a, b) => b.tokens - a.tokens),
  };
}

function presetEffect(
  name: PresetName,
  reports: readonly FoundReport[],
  { config, workspace }: Pick<AuditOptions, "config" | "workspace">,
): PresetEffect {
  // A preset leaves the budget of a single agent type as it is.
  const budgetOf = (type: string): number =>
    overridesFor(config, type).passTokens ?? PRESETS[name].passTokens;
  const sizes = summarizeSizes(
    reports.map(({ tokens, agentType }) => ({ tokens, passTokens: budgetOf(agentType), laterRequests: 0 })),
  );
  const projectConfig = join(workspace.projectDir, CONFIG_FILE);
  const isProjects =
    Object.values(config.sources).includes(projectConfig) && dirname(projectConfig) !== workspace.globalDir;
  return {
    name,
    ...PRESETS[name],
    sentBack: sizes.overBudget,
    tokensBeyondBudget: sizes.tokensBeyondBudget,
    command: `subrief install ${isProjects ? "--project" : "--global"} --preset ${name}`,
  };
}

function itemOf({ transcript, time, route, agentId, agentType, tokens, laterRequests }: FoundReport): Item {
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
  const pathOf = ({ cwd, agentType }: FoundReport): string | undefined => {
    if (!known.has(cwd)) known.set(cwd, definitionsAt(cwd));
    return known.get(cwd)?.get(agentType)?.path;
  };
  return [...Map.groupBy(reports, pathOf)]
    .flatMap(([path, own]) =>
      path && own[0] ? { agentType: own[0].agentType, path, ...summarizeSizes(own) } : [],
    )
    .filter(({ overBudget }) => overBudget > 0)
    .sort((a, b) => (b.max ?? 0) - (a.max ?? 0));
}
