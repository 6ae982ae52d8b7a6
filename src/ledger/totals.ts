import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { parseObject } from "../system/json.ts";
import { TEXT } from "../system/shape.ts";

/** Everything that is summed from the ledger. Totals files hold these names. */
const COUNT_NAMES = [
  "passed",
  /** Replaced with no further turn: by its own summary, or by a digest. */
  "summarised",
  "digested",
  "markedWhole",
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
  /** Saved reports that another agent than their parent read. */
  "handedOn",
  "handedOnTokens",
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

const PLACE = {
  day: v.string(),
  /** Empty for what belongs to no agent. */
  agentType: v.string(),
  project: v.string(),
  /** The default host's rows have none. */
  host: TEXT,
};

/** What releases before 0.3.0 kept of the ledger lines that they deleted. It is read as an opening balance. */
const TOTALS = v.object({
  v: v.literal(TOTALS_VERSION),
  /** The files that are summed here, so that one which outlived a kill is not summed again. */
  parts: v.array(v.string()),
  rows: v.array(v.object({ ...PLACE, counts: v.record(v.string(), v.number()) })),
  /** The over-long reports whose outcome may yet be recorded. `tokens` is what has been counted as delivered. */
  runs: v.array(
    v.object({
      id: v.string(),
      place: v.object(PLACE),
      tokens: v.number(),
      state: v.picklist(["unanswered", "within", "over", "let-through"]),
    }),
  ),
  saved: v.array(v.object({ path: v.string(), project: v.string(), agentType: v.string() })),
  skippedLines: v.number(),
});

export type Totals = v.InferOutput<typeof TOTALS>;
export type OpenReport = Totals["runs"][number];
export type SavedEntry = Totals["saved"][number];
export type Place = OpenReport["place"];
export type Row = Place & { counts: Partial<Counts> };

export interface OpeningBalance {
  totals: Totals;
  /** Newer files that were passed over. */
  damaged: string[];
}

/** Reads the newest sound totals among a folder's `names`. Throws rather than pass over a file that may be good. */
export function loadTotals(folder: string, names: readonly string[]): OpeningBalance {
  const generations = names.flatMap((name) => /^totals-(\d{1,15})\.json$/.exec(name)?.[1] ?? []).map(Number);
  const damaged: string[] = [];
  for (const generation of generations.sort((a, b) => b - a)) {
    const path = join(folder, `totals-${generation}.json`);
    const content = statSync(path).isFile() ? parseObject(readFileSync(path, "utf8")) : undefined;
    if (Number(content?.v) > TOTALS_VERSION)
      throw new Error(`${path} is from a newer subrief (an upgrade would read it)`);
    const checked = v.safeParse(TOTALS, content);
    if (checked.success) return { totals: checked.output, damaged };
    damaged.push(path);
  }
  return {
    totals: { v: TOTALS_VERSION, parts: [], rows: [], runs: [], saved: [], skippedLines: 0 },
    damaged,
  };
}
