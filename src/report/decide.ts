// What becomes of a report. The hooks, `audit` and `preview` all ask `decide`, which touches nothing.

import { type Config, settingsFor } from "../config/load-config.ts";
import type { AgentSettings } from "../config/settings.ts";
import { CHARS_PER_TOKEN, countTokens } from "../system/text.ts";
import { type Ending, endingOf } from "./ending.ts";

/** Where a report can be replaced, one of up to this many budgets is not, because that would save too little. */
export const WHOLE_UP_TO_BUDGETS = 1.5;
/** A digest shrinks no further than this when its parent is short of room. */
const SMALLEST_DIGEST = 200;
/** About what the footer adds to a summary, in tokens. */
const FOOTER_TOKENS = 80;

/** What a subagent is told about its report when its run starts, and what then holds. */
export interface Terms extends Pick<AgentSettings, "reports" | "passTokens" | "fileTokens" | "overflow"> {
  /** Sizes are a quarter of the length in every script, as under `agent-return.json`. */
  countsPlainly: boolean;
}

/** All that a report's fate can depend on in its text. */
export interface Measure {
  tokens: number;
  chars: number;
  isJson: boolean;
  ending: Ending;
}

/** What can be done with a report where it is now. */
export interface Route {
  canReplace: boolean;
  canSendBack: boolean;
  /** It is a message in the middle of a run. */
  isMessage?: boolean;
  /** The host delivers only about this many characters. */
  cutAt?: number | undefined;
  /** The tokens that the parent has room for. */
  room?: number | undefined;
}

/** Why a report arrives whole. It `stands` when it is long and nothing shorter is to be had. */
export type WholeBecause = "fits" | "exempt" | "json" | "marked" | "stands";

export type Fate =
  | { kind: "whole"; because: WholeBecause }
  | { kind: "summary"; text: string }
  /** `shorter` and `verdict` are the two tiers of `"overflow": "send-back"`. */
  | { kind: "send-back"; asks: "summary" | "shorter" | "verdict" }
  | { kind: "digest"; budget: number };

/** Decides what the parent gets of a report. The first rule that fits wins. */
export function decide(report: Measure, terms: Terms, route: Route): Fate {
  const { tokens, ending } = report;
  const { passTokens, overflow } = terms;
  const { canReplace, canSendBack, cutAt = Infinity, room = Infinity } = route;
  if (!terms.reports) return { kind: "whole", because: "exempt" };

  const hasTiers = overflow === "send-back" || (overflow === "digest" && !canReplace);
  const canArrive = report.chars <= cutAt && (hasTiers || tokens <= Math.max(passTokens, room));
  const budget = Math.floor(Math.min(passTokens, cutAt / CHARS_PER_TOKEN, Math.max(SMALLEST_DIGEST, room)));
  const whole = (because: WholeBecause): Fate =>
    canArrive || !canReplace ? { kind: "whole", because } : { kind: "digest", budget };

  const slack = canReplace && !hasTiers ? WHOLE_UP_TO_BUDGETS : 1;
  if (tokens <= passTokens * slack && canArrive) return whole("fits");
  if (report.isJson) return whole("json");
  if (hasTiers) {
    const asks = tokens <= terms.fileTokens ? "shorter" : "verdict";
    if (canSendBack) return { kind: "send-back", asks };
    return asks === "verdict" && canReplace && !route.isMessage
      ? { kind: "digest", budget }
      : whole("stands");
  }
  if (overflow === "digest") return { kind: "digest", budget };
  if (ending.kind === "whole") return whole("marked");
  if (ending.kind === "summary" && canReplace) {
    const size = countTokens(ending.text) + FOOTER_TOKENS;
    const isUseful = size < tokens && size <= Math.max(passTokens * slack, room);
    if (isUseful && ending.text.length + FOOTER_TOKENS * CHARS_PER_TOKEN <= cutAt)
      return { kind: "summary", text: ending.text };
  }
  return canSendBack ? { kind: "send-back", asks: "summary" } : whole("stands");
}

export function measure(report: string, { countsPlainly }: Pick<Terms, "countsPlainly">): Measure {
  return {
    tokens: countsPlainly ? Math.ceil(report.length / CHARS_PER_TOKEN) : countTokens(report),
    chars: report.length,
    isJson: isOneJsonValue(report),
    ending: endingOf(report),
  };
}

/** Whether a report is data for a program, which shortening would break. A code fence around it is allowed. */
function isOneJsonValue(report: string): boolean {
  const text = report.trim();
  const isFenced = /^```(?:json)?\r?\n/.test(text) && text.endsWith("\n```");
  try {
    JSON.parse(isFenced ? text.slice(text.indexOf("\n"), -3) : text);
    return true;
  } catch {
    return false;
  }
}

/** Returns the terms that a run of this agent type would get if it started now, under a host with these abilities. */
export function termsFor(
  config: Config,
  agentType: string,
  { replaceReport, cutAt = Infinity }: { replaceReport: boolean; cutAt?: number | undefined },
): Terms {
  const { reports, passTokens, fileTokens, overflow } = settingsFor(config, agentType);
  // A report or a summary that obeys its budget must arrive uncut.
  const uncut =
    Math.floor(cutAt / CHARS_PER_TOKEN) - (replaceReport && overflow === "summary" ? FOOTER_TOKENS : 0);
  return {
    reports,
    passTokens: Math.min(passTokens, uncut),
    fileTokens,
    overflow: overflow === "digest" && !replaceReport ? "send-back" : overflow,
    countsPlainly: config.basis === "legacy",
  };
}

/** Whether a host with these abilities is asked to offer reports for replacement. The two tiers only send back. */
export function isReplacedUnder(
  { overflow }: Pick<Terms, "overflow">,
  can: { replaceReport: boolean },
): boolean {
  return can.replaceReport && overflow !== "send-back";
}

const OWN_BUDGET = /\[report-budget:[ \t]{0,8}([1-9][\d,_]{0,11})[ \t]{0,8}\]/gi;

/** Reads the last `[report-budget: N]` in a task. */
export function ownBudgetOf(task: string): number | undefined {
  const digits = [...task.matchAll(OWN_BUDGET)].at(-1)?.[1];
  return digits === undefined ? undefined : Number(digits.replace(/\D/g, ""));
}

/** Returns the terms with the budget that a task names for itself, which outranks every config. */
export function withBudget(terms: Terms, passTokens: number | undefined): Terms {
  return passTokens === undefined
    ? terms
    : { ...terms, passTokens, fileTokens: Math.max(passTokens, terms.fileTokens) };
}
