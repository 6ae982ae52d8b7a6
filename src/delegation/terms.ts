// A run's terms: what its subagent is told about its report, and what then holds.

import { ownBudgetOf } from "../config/task-budget.ts";
import { contractLine, hasContractLine } from "../report/wording.ts";
import { CHARS_PER_TOKEN, countTokens } from "../system/text.ts";
import type { EventContext } from "./context.ts";
import type { Delegating, Effect, Subagent } from "./events.ts";
import type { Run, Terms } from "./runs.ts";

/** Returns the terms that a run of this agent type would get if it started now. */
export function offeredTerms(context: EventContext, agentType: string, canReplaceReport = false): Terms {
  const { reports, passTokens, fileTokens, overflow } = context.settingsFor(agentType);
  const countsPlainly = context.config.basis === "legacy";
  return {
    reports,
    passTokens,
    fileTokens,
    overflow: canReplaceReport ? overflow : "send-back",
    countsPlainly,
  };
}

/** Lowers the budget to what the host will deliver uncut, so that a report which obeys it arrives whole. */
export function withinCut(terms: Terms, cutAt = Infinity): Terms {
  return { ...terms, passTokens: Math.min(terms.passTokens, Math.floor(cutAt / CHARS_PER_TOKEN)) };
}

/** Returns the terms that a run was told as it started. The config decides only for one that subrief did not see start. */
export function storedTerms(context: EventContext, run: Run, agentType: string): Terms {
  return run.terms() ?? offeredTerms(context, agentType);
}

/**
 * Returns the terms that hold for a report, with any budget that the agent's task names. The task is read only
 * if it could matter, and is returned for the digest.
 */
export async function termsForReport(
  context: EventContext,
  { agent, run, report }: { agent: Subagent; run: Run; report: string },
): Promise<{ terms: Terms; task: string }> {
  const terms = storedTerms(context, run, agent.type);
  const mayMatter =
    terms.reports && (sizeOf(report, terms) > terms.passTokens || context.runs.hasOwnBudgets());
  const tasks = mayMatter ? ((await agent.readTasks?.()) ?? []) : [];
  if (tasks.length === 0) return { terms, task: "" };
  const { briefStart } = await import("../brief/task.ts");
  // A brief can quote another task's marker, so it is cut off.
  const task = tasks
    .map((text) => (briefStart(text) < 0 ? text : text.slice(0, briefStart(text))))
    .join("\n");
  // A resumed agent is in a new run, whose budget only its latest task can name.
  return { terms: withOwnBudget(terms, run.number > 1 ? (tasks.at(-1) ?? "") : task), task };
}

/** Measures a report as its terms do. */
export function sizeOf(report: string, { countsPlainly }: Terms): number {
  return countsPlainly ? Math.ceil(report.length / CHARS_PER_TOKEN) : countTokens(report);
}

/** Takes note of a delegation's own budget, and says whether its report should be offered for replacement. */
export function settleRoute(
  context: EventContext,
  { task, agentType, remote, canReplaceReport }: Delegating,
): Effect {
  if (ownBudgetOf(task) !== undefined) context.runs.noteOwnBudget();
  return { takesReport: !remote && offeredTerms(context, agentType, canReplaceReport).overflow === "digest" };
}

/** Returns the line on the report's size that ends a rewritten task, if one belongs there. */
export function contractForPrompt(context: EventContext, event: Delegating): string[] {
  const { task, agentType, remote, canReplaceReport } = event;
  const terms = withOwnBudget(offeredTerms(context, agentType, canReplaceReport), task);
  // No guard stands behind a remote session. A digest needs no obedience, so its contract is stated only at the start.
  if (!terms.reports || remote || terms.overflow === "digest" || hasContractLine(task)) return [];
  return [context.recordNote(contractLine(terms), { agentType, about: "contract", to: "subagent" })];
}

function withOwnBudget(terms: Terms, task: string): Terms {
  const passTokens = ownBudgetOf(task);
  return passTokens === undefined
    ? terms
    : { ...terms, passTokens, fileTokens: Math.max(passTokens, terms.fileTokens) };
}
