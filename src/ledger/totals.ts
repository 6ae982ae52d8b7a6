import { readFileSync, statSync } from "node:fs";
import { asObject, type JsonObject, parseObject } from "../system/json.ts";
import { type History, totalsPath } from "./files.ts";

/** Everything that is summed from the ledger. These names are stored, so they only ever gain new ones. */
const COUNT_NAMES = [
  "passed",
  /** Replaced by a digest with no further turn. */
  "digested",
  "sentBack",
  "letThrough",
  /** Sent back, and what followed was over the budget too. */
  "stillOver",
  /** Sent back, with no sign of what followed. */
  "unanswered",
  /** Saved, and the parent got no report. */
  "undelivered",
  /** Over the budget, and replaced by a digest after the guard had let it go. */
  "replaced",
  "firstTokens",
  "deliveredTokens",
  "secondTokens",
  "briefs",
  "briefTokens",
  "briefsArrived",
  "briefsMissed",
  "rankerFallbacks",
  "noteTokens",
  /** The part of `noteTokens` that went to parents. */
  "parentNoteTokens",
  "readBacks",
  "readBackTokens",
  "errors",
] as const;

export type Counts = Record<(typeof COUNT_NAMES)[number], number>;

export function sumCounts(all: readonly Partial<Counts>[]): Counts {
  const sums = COUNT_NAMES.map((name) => [name, all.reduce((sum, counts) => sum + (counts[name] ?? 0), 0)]);
  return Object.fromEntries(sums) as Counts;
}

/** The format of a totals file. */
const TOTALS_VERSION = 1;

/** The `day` of rows that are too old to be kept by day and project. */
export const EARLIER = "earlier";

export interface Place {
  day: string;
  /** Empty for what belongs to no agent. */
  agentType: string;
  project: string;
  /** The default host's rows have none. */
  host?: string | undefined;
}

export interface Row extends Place {
  counts: Partial<Counts>;
}

/** An over-long report whose outcome may yet be recorded. */
export interface OpenReport {
  id: string;
  place: Place;
  /** What has been counted as delivered. */
  tokens: number;
  state: "unanswered" | "within" | "over" | "let-through";
}

export interface SavedEntry {
  path: string;
  ts: string;
  project: string;
  agentType: string;
}

/** What is kept of ledger entries once they are deleted. */
export interface Totals {
  v: number;
  /** The parts that are summed here, so that one which outlives a kill is not summed again. */
  parts: string[];
  rows: Row[];
  runs: OpenReport[];
  saved: SavedEntry[];
  skippedLines: number;
}

export interface StoredTotals {
  totals: Totals;
  /** 0 if there is no sound file. */
  generation: number;
  /** Newer files that were passed over. */
  damaged: string[];
}

/** The newest totals that are sound. Throws rather than pass over a file that may be good. */
export function loadTotals(history: History): StoredTotals {
  const damaged: string[] = [];
  for (const generation of history.generations) {
    const path = totalsPath(history, generation);
    const content = statSync(path).isFile() ? parseObject(readFileSync(path, "utf8")) : undefined;
    if (typeof content?.v === "number" && content.v > TOTALS_VERSION) {
      throw new Error(`${path} is from a newer subrief (an upgrade would read it)`);
    }
    if (content && isTotals(content)) return { totals: content, generation, damaged };
    damaged.push(path);
  }
  return { totals: emptyTotals(), generation: 0, damaged };
}

export function emptyTotals(): Totals {
  return { v: TOTALS_VERSION, parts: [], rows: [], runs: [], saved: [], skippedLines: 0 };
}

function isTotals(content: JsonObject): content is JsonObject & Totals {
  const every = (list: unknown, check: (item: JsonObject) => boolean): boolean =>
    Array.isArray(list) && list.every((item) => check(asObject(item) ?? {}));
  const hasTexts = (item: unknown, ...fields: string[]): boolean =>
    fields.every((field) => typeof asObject(item)?.[field] === "string");
  const isPlace = (item: unknown): boolean => hasTexts(item, "day", "agentType", "project");
  const isCounts = (item: unknown): boolean => Object.values(asObject(item) ?? [NaN]).every(Number.isFinite);
  return (
    content.v === TOTALS_VERSION &&
    Array.isArray(content.parts) &&
    Number.isFinite(content.skippedLines) &&
    every(content.rows, (row) => isPlace(row) && isCounts(row.counts)) &&
    every(
      content.runs,
      (report) => hasTexts(report, "id", "state") && isPlace(report.place) && Number.isFinite(report.tokens),
    ) &&
    every(content.saved, (saved) => hasTexts(saved, "path", "ts", "project", "agentType"))
  );
}
