// What subrief would have done to past delegations: the tokens kept out of parents, and those added to subagents.

import { type Config, settingsFor } from "../config/load-config.ts";
import type { AgentSettings } from "../config/settings.ts";
import { WHOLE_UP_TO_BUDGETS } from "../report/budget.ts";
import { sum } from "./sizes.ts";
import type { FoundCall, FoundReport, Survey } from "./survey.ts";

export interface Figures {
  keptOutTokens: number;
  briefTokens: number;
  /** The reports that would have been replaced by a digest, and those that would have been sent back. */
  digested: number;
  sentBack: number;
  calls: number;
}

export interface Projection extends Figures {
  /** How many of the digests and briefs were made. The size of the others is estimated from them. */
  sample: Record<"digests" | "briefs", { replayed: number; of: number }>;
  /** Most tokens first, counting both directions. */
  agents: (Figures & { agentType: string })[];
}

/** The sizes, in tokens, of the briefs and digests that a replay made. */
export interface Replayed {
  briefs: ReadonlyMap<FoundCall, number>;
  digests: ReadonlyMap<FoundReport, number>;
  /** The calls that would have had no brief, whatever their conversation held. */
  unbriefed: ReadonlySet<FoundCall>;
}

/** Returns the settings of a report's agent type, with the budget that its task names, if it does. */
export function settingsForReport(config: Config, { agentType, ownBudget }: FoundReport): AgentSettings {
  const settings = settingsFor(config, agentType);
  return { ...settings, passTokens: ownBudget ?? settings.passTokens };
}

/** Returns what subrief would do with a report under these settings. */
export function fateOf(
  { tokens, isJson, route }: FoundReport,
  { reports, passTokens, overflow }: Pick<AgentSettings, "reports" | "passTokens" | "overflow">,
  canReplaceReports: boolean,
): "whole" | "digest" | "sent-back" {
  if (!reports || isJson) return "whole";
  if (overflow === "digest" && canReplaceReports)
    return tokens > passTokens * WHOLE_UP_TO_BUDGETS ? "digest" : "whole";
  // Only an agent that stops can be sent back.
  return tokens > passTokens && route !== "message" ? "sent-back" : "whole";
}

export function projectionOf(
  { reports, delegations }: Pick<Survey, "reports" | "delegations">,
  { briefs, digests, unbriefed }: Replayed,
  { config, canReplaceReports }: { config: Config; canReplaceReports: boolean },
): Projection {
  const [reportsByType, callsByType] = [byType(reports), byType(delegations)];
  const meanBrief = mean([...briefs.values()]) ?? 0;
  const meanFill =
    mean([...digests].map(([report, size]) => size / settingsForReport(config, report).passTokens)) ?? 1;

  const figuresOf = (agentType: string): Figures => {
    const settings = settingsFor(config, agentType);
    const budgetOf = ({ ownBudget }: FoundReport): number => ownBudget ?? settings.passTokens;
    const fates = Object.groupBy(reportsByType.get(agentType) ?? [], (report) =>
      fateOf(report, { ...settings, passTokens: budgetOf(report) }, canReplaceReports),
    );
    const { digest: digested = [], "sent-back": sentBack = [] } = fates;
    const calls = callsByType.get(agentType) ?? [];
    const briefed = calls.filter((call) => !unbriefed.has(call));
    const made = briefed.flatMap((call) => briefs.get(call) ?? []);
    const usualBrief = (made.length >= FEWEST_FOR_OWN_MEAN ? mean(made) : undefined) ?? meanBrief;
    const keptOut = [
      ...digested.map((report) => report.tokens - (digests.get(report) ?? budgetOf(report) * meanFill)),
      // No model is asked, so a second answer is taken to fill its budget.
      ...sentBack.map((report) => report.tokens - budgetOf(report)),
    ];
    return {
      keptOutTokens: Math.round(sum(keptOut)),
      briefTokens: Math.round(sum(made) + usualBrief * (briefed.length - made.length)),
      digested: digested.length,
      sentBack: sentBack.length,
      calls: calls.length,
    };
  };

  const agents = [...new Set([...reportsByType.keys(), ...callsByType.keys()])]
    .map((agentType) => ({ agentType, ...figuresOf(agentType) }))
    .sort((a, b) => b.keptOutTokens + b.briefTokens - a.keptOutTokens - a.briefTokens);
  const total = (figure: keyof Figures): number => sum(agents.map((agent) => agent[figure]));
  return {
    keptOutTokens: total("keptOutTokens"),
    briefTokens: total("briefTokens"),
    digested: total("digested"),
    sentBack: total("sentBack"),
    calls: delegations.length,
    sample: {
      digests: { replayed: digests.size, of: total("digested") },
      briefs: {
        replayed: delegations.filter((call) => briefs.has(call)).length,
        of: delegations.filter((call) => !unbriefed.has(call)).length,
      },
    },
    agents,
  };
}

/** An agent type with fewer replayed briefs than this is estimated from those of all types. */
const FEWEST_FOR_OWN_MEAN = 3;

function byType<Found extends { agentType: string }>(items: readonly Found[]): Map<string, Found[]> {
  return Map.groupBy(items, ({ agentType }) => agentType);
}

function mean(numbers: readonly number[]): number | undefined {
  return numbers.length === 0 ? undefined : sum(numbers) / numbers.length;
}
