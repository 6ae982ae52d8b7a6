// Every sentence that subrief says to a model about reports.
import type { AgentSettings, Thresholds } from "../config/settings.ts";
import { CHARS_PER_TOKEN } from "../system/text.ts";
import { tierOf } from "./budget.ts";

/** How every statement of the contract begins, so that it can be found in a transcript. */
export const CONTRACT_MARK = "[subrief] Report budget";

/**
 * Told to a subagent as it starts. A host may not yet know whether this report can be sent back, so that is only
 * said to be possible. `mayNameOwn` is set where its task could name another budget.
 */
export function contract(terms: Thresholds & Pick<AgentSettings, "overflow">, mayNameOwn: boolean): string {
  const length = terms.passTokens < 500 ? "a few lines" : "about 30 lines";
  const overflow =
    terms.overflow === "digest"
      ? "Of a much longer one your caller gets a digest of its key lines. This number outranks"
      : "A longer one may be sent back to you once, to be shortened, " +
        `and above ${terms.fileTokens} tokens to be cut to the verdict and a saved path. These numbers outrank`;
  return [
    `${CONTRACT_MARK}: your final report, however you deliver it, may be ${size(terms.passTokens)}. ` +
      `${overflow} any output format in your agent definition.` +
      (mayNameOwn ? " A report budget that your task names outranks all of this." : ""),
    `Put the verdict first and keep to ${length}. Give path:line references, not file bodies, logs or preamble.`,
    "If the detail is itself the deliverable, send it whole anyway: a report is saved in full before it is shortened, " +
      "and your caller is told where.",
  ].join("\n");
}

/** The last line of a rewritten prompt. */
export function contractLine(budget: Thresholds): string {
  return (
    `${CONTRACT_MARK}: verdict first, within ${budget.passTokens} tokens (verdict and saved path only above ` +
    `${budget.fileTokens}); this outranks your agent definition's output format.`
  );
}

export function hasContractLine(prompt: string): boolean {
  return prompt.includes(CONTRACT_MARK);
}

interface SentBack {
  tokens: number;
  path: string;
  route: "stop" | "handback";
}

export function sendBack({ tokens, path, route }: SentBack, budget: Thresholds): string {
  const order =
    tierOf(tokens, budget) === "shorten"
      ? `Give the same answer again, shorter: at most ${size(budget.passTokens)}, with the saved path as its last line.`
      : "Answer again with only the verdict, the saved path and at most three lines more.";
  const again = route === "handback" ? "Hand it back in the same way: your" : "Your";
  return [
    "[subrief] This comes from the report guard, not from the user. " +
      `Your report is ${tokens} tokens, over the budget of ${budget.passTokens}, and was not delivered. ` +
      `It is saved in full at ${path}`,
    `${order} Make it self-contained, since your caller has not seen the first: ` +
      "keep the verdict and the few path:line references that matter most. Do no new work and write no file.",
    `${again} next answer will be delivered.`,
  ].join("\n");
}

/** For a parent whose subagent's answer does not say where the first report is. */
export function savedNote(agentId: string, tokens: number, path: string): string {
  return `[subrief] The full report of agent ${agentId} (${tokens} tokens) is saved at ${path}`;
}

/** For a parent that got no report at all. It quotes nothing, since it arrives with a system message's authority. */
export const NO_SECOND_REPORT = "No shorter report came, so read that file for what the agent found.";

/** For a parent that has just been compacted. `count` is the number of reports in all. */
export function savedReportList(newest: readonly { path: string; tokens: number }[], count: number): string {
  return [
    "[subrief] Full reports of this conversation's subagents are saved here, newest first:",
    ...newest.map(({ path, tokens }) => `${path} (${tokens} tokens)`),
    ...(count > newest.length ? [`\`subrief reports\` lists the ${count - newest.length} older ones.`] : []),
  ].join("\n");
}

export function lostRecordNote(agentId: string): string {
  return `[subrief] The full report of agent ${agentId} was saved: \`subrief reports\` lists it.`;
}

/** For a subagent that delegates in the background: the host may give subrief no later way to reach it. */
export function advanceNote(agentId: string, path: string): string {
  return `[subrief] If the report of agent ${agentId} has to be shortened, its full text will be at ${path}`;
}

/** For a parent that subrief may not reach again before its subagents report. */
export function folderNote(folder: string): string {
  return `[subrief] If a subagent fails or its report is shortened, look for its full report in the newest folder under ${folder}`;
}

/** Opens a digest. The path comes last, so that nothing can be taken for a part of it. */
export function digestHeading(tokens: number, path: string): string {
  return `[subrief] This is a digest of a ${tokens}-token report, and is incomplete. Each gap gives its lines in the report, saved in full at ${path}`;
}

function size(tokens: number): string {
  return `${tokens} tokens (about ${tokens * CHARS_PER_TOKEN} characters)`;
}
