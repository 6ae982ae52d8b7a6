// Every sentence that subrief says to a model about reports.

import { CHARS_PER_TOKEN } from "../system/text.ts";
import type { Fate, Terms } from "./decide.ts";

/** How every statement of the contract begins, so that it can be found in a transcript. */
export const CONTRACT_MARK = "[subrief] Report budget";

const STAND_ALONE =
  "Make it stand alone: the answer first, then what your caller needs in order to act, with exact paths, names " +
  "and numbers, and anything that you did not do or could not confirm.";
const ONLY_IF_WANTED_WHOLE =
  "Only if your caller asked for the text itself and cannot do without any of it (a document, a plan, code, a " +
  "complete list),";

/** Told to a subagent as it starts. `mayNameOwn` is set where its task could name another budget. */
export function contract(
  terms: Terms,
  { canReplace, mayNameOwn }: Record<"canReplace" | "mayNameOwn", boolean>,
): string {
  const own = mayNameOwn ? " A report budget that your task names outranks this one." : "";
  if (terms.overflow === "send-back") return twoTiers(terms, own);
  const opening = `${CONTRACT_MARK}: ${size(terms.passTokens)}.${own} Best is a final report that fits.`;
  if (terms.overflow === "digest") {
    return `${opening} Of a much longer one your caller gets a digest of its key lines, and the path of the saved report. Put the answer first.`;
  }
  const ifLonger = canReplace
    ? "If it must be longer, write it in full, in whatever format you were asked for, and end it with a summary " +
      "within that budget, between `<report-summary>` and `</report-summary>`. Your caller then gets only the " +
      "summary and the path of the saved report."
    : "If it must be longer, write it in full, in whatever format you were asked for. It is then saved, and may be " +
      "sent back to you once for a summary within that budget.";
  return `${opening} ${ifLonger} ${STAND_ALONE} ${ONLY_IF_WANTED_WHOLE} end with \`<report-whole/>\` instead.`;
}

/** The predecessors' contract. A host may not yet know whether this report can be sent back, so that is only said to be possible. */
function twoTiers({ passTokens, fileTokens }: Terms, own: string): string {
  return [
    `${CONTRACT_MARK}: your final report, however you deliver it, may be ${size(passTokens)}. ` +
      `A longer one may be sent back to you once, to be shortened, and above ${fileTokens} tokens to be cut to the ` +
      `verdict and a saved path. These numbers outrank any output format in your agent definition.${own}`,
    "Put the verdict first. Give path:line references, not file bodies, logs or preamble.",
    "If the detail is itself the deliverable, send it whole anyway: a report is saved in full before it is shortened, " +
      "and your caller is told where.",
  ].join("\n");
}

/** The last line of a rewritten prompt, under the predecessors' contract. */
export function contractLine({ passTokens, fileTokens }: Terms): string {
  return (
    `${CONTRACT_MARK}: verdict first, within ${passTokens} tokens (verdict and saved path only above ` +
    `${fileTokens}); this outranks your agent definition's output format.`
  );
}

export interface SendBack {
  /** `report` asks again for a report to which the last message only points. */
  asks: Extract<Fate, { kind: "send-back" }>["asks"] | "report";
  tokens: number;
  passTokens: number;
  path: string;
  isHandback: boolean;
  /** subrief can add the path to the answer, so the agent need not. */
  canReplace: boolean;
}

export function sendBack({ asks, tokens, passTokens, path, isHandback, canReplace }: SendBack): string {
  const withPath = ", with the saved path as its last line";
  const selfContained =
    "Make it self-contained, since your caller has not seen the first: keep the verdict and the few path:line " +
    "references that matter most.";
  const order = {
    summary:
      `Answer again with only a summary of it, within ${size(passTokens)}${canReplace ? "" : withPath}. ` +
      `${STAND_ALONE} ${ONLY_IF_WANTED_WHOLE} send it again in full and end with \`<report-whole/>\` instead.`,
    shorter: `Give the same answer again, shorter: at most ${size(passTokens)}${withPath}. ${selfContained}`,
    verdict: `Answer again with only the verdict, the saved path and at most three lines more. ${selfContained}`,
    report: `Answer again with the report itself, or with a summary of it within ${size(passTokens)}. ${STAND_ALONE}`,
  }[asks];
  const fault =
    asks === "report"
      ? "Your caller gets only your last message, and cannot see the report that you wrote before it."
      : `Your report is ${tokens} tokens, over the budget of ${passTokens}, and was not delivered.`;
  return [
    `[subrief] This comes from the report guard, not from the user. ${fault} It is saved in full at ${path}`,
    `${order} Do no new work and write no file.`,
    `${isHandback ? "Hand it back in the same way: your" : "Your"} next answer will be delivered.`,
  ].join("\n");
}

/** Follows a summary. The path comes last, so that nothing can be taken for a part of it. */
export function summaryFooter(tokens: number, path: string): string {
  return `[subrief] This is the agent's summary of a ${tokens}-token report. Another agent can be given its path: it is saved in full at ${path}`;
}

/** Why a run gave no finished report. */
export const UNFINISHED = {
  failed: "it failed",
  stopped: "it was stopped",
  "cut-off": "it was cut off in the middle of its work",
  empty: "it ended without a report",
} as const;

export type Unfinished = keyof typeof UNFINISHED;

export interface WorkDone {
  changedFiles: readonly string[];
  /** How many more there are. */
  moreFiles: number;
  lastCommand: { command: string; failed: boolean | undefined; lastLine: string } | undefined;
}

/** Tells a parent what an agent that did not finish has left. `resume` is the host's way to go on with it. */
export function unfinishedLines(
  why: Unfinished,
  { changedFiles, moreFiles, lastCommand }: WorkDone,
  resume: string,
): string {
  const files = `${changedFiles.join(", ")}${moreFiles > 0 ? `, and ${moreFiles} more` : ""}`;
  const { command, failed, lastLine } = lastCommand ?? {};
  const outcome = failed === undefined ? "had not ended" : failed ? "failed" : "succeeded";
  return [
    `[subrief] This agent did not finish: ${UNFINISHED[why]}. From its transcript:`,
    files ? `Files that it changed: ${files}` : "It changed no file with its editing tools.",
    command ? `Its last command ${outcome}: ${command}` : "It ran no command.",
    ...(lastLine ? [`Its output ended: ${lastLine}`] : []),
    `To resume it, ${resume}.`,
  ].join("\n");
}

/** Says the same where only a note can reach the parent, which may quote no transcript. */
export function unfinishedNote(agentId: string, why: Unfinished, path: string): string {
  return `[subrief] Agent ${agentId} did not finish: ${UNFINISHED[why]}. What it changed and last ran, and how to resume it, is saved at ${path}`;
}

/** For a parent whose subagent's answer does not say where the first report is. */
export function savedNote(agentId: string, tokens: number, path: string): string {
  return `[subrief] The full report of agent ${agentId} (${tokens} tokens) is saved at ${path}`;
}

/** For a parent that got no report at all. It quotes nothing, since it arrives with a system message's authority. */
export const NO_SECOND_REPORT = "No shorter report came, so read that file for what the agent found.";

/** For a parent that has just been compacted. `count` is the number of its reports in all. */
export function savedReportList(
  newest: readonly { path: string; tokens: number }[],
  { count, index }: { count: number; index: string | undefined },
): string {
  const all = index
    ? `Every saved report of this project is listed with its date, agent, task and path in ${index}`
    : "`subrief reports` lists them all, each with its task.";
  return [
    `[subrief] Saved full reports of this conversation's subagents: ${count}. The newest:`,
    ...newest.map(({ path, tokens }) => `${path} (${tokens} tokens)`),
    all,
  ].join("\n");
}

export function lostRecordNote(agentId: string): string {
  return `[subrief] The full report of agent ${agentId} was saved: \`subrief reports\` lists it.`;
}

/** For a subagent that delegates in the background: the host may give subrief no later way to reach it. */
export function advanceNote(agentId: string, path: string): string {
  return `[subrief] If the report of agent ${agentId} has to be shortened, its full text will be at ${path}`;
}

/** Opens a digest. The path comes last, so that nothing can be taken for a part of it. */
export function digestHeading(tokens: number, path: string): string {
  return `[subrief] This is a digest of a ${tokens}-token report, and is incomplete. Each gap gives its lines in the report, saved in full at ${path}`;
}

function size(tokens: number): string {
  return `${tokens} tokens (about ${tokens * CHARS_PER_TOKEN} characters)`;
}
