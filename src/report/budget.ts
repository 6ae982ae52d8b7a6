import type { Thresholds } from "../config/settings.ts";

/** A report of up to this many budgets is not made a digest, because cutting it would save too little. */
export const WHOLE_UP_TO_BUDGETS = 1.5;

/** `shorten` asks for the same answer in fewer words; `point` for the verdict and the saved path. */
type Tier = "pass" | "shorten" | "point";

export function tierOf(tokens: number, { passTokens, fileTokens }: Thresholds): Tier {
  if (tokens <= passTokens) return "pass";
  return tokens <= fileTokens ? "shorten" : "point";
}

/** Whether a report is data for a program, which shortening would break. A code fence around it is allowed. */
export function isOneJsonValue(report: string): boolean {
  const text = report.trim();
  const isFenced = /^```(?:json)?\r?\n/.test(text) && text.endsWith("\n```");
  try {
    JSON.parse(isFenced ? text.slice(text.indexOf("\n"), -3) : text);
    return true;
  } catch {
    return false;
  }
}
