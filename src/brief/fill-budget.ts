import { isRequest } from "../conversation/chunk.ts";
import type { Passage } from "../conversation/passages.ts";
import type { Ranking } from "../rank/ranker.ts";
import { CHARS_PER_TOKEN } from "../system/text.ts";
import { ChosenPassages } from "./chosen-passages.ts";
import { defuse } from "./frame.ts";
import type { Source } from "./load-source.ts";
import { type Allowance, withoutMarkers } from "./markers.ts";
import { type PackOptions, pack } from "./pack.ts";
import { countParts, deliveryOverhead, likelyParts } from "./parts.ts";
import { frameWeight, renderBrief } from "./render.ts";
import { chooseEssentials } from "./stand-alone.ts";
import { isErrand, isFiller } from "./user-words.ts";
import { findWithheld } from "./withhold.ts";
import { archiveLine } from "./wording.ts";

export interface FillOptions extends Allowance, Pick<PackOptions, "repeats"> {
  task: string;
  archivePath?: string;
}

/** What a lean brief of ranked passages usually takes, and the most that any lean brief takes. */
const USUAL_TOKENS = 5000;
const MOST_LEAN_TOKENS = 10_000;
/** The share of a brief's usual size that the user's messages may take. */
const REQUEST_SHARE = 1 / 4;
/** Below this value a passage is not relevant. The best has 1. */
const RELEVANT_VALUE = 0.12;
/**
 * A lean brief passes its usual size if many of the task's terms were found and good passages are left:
 * the next passage's value, times the number of those terms up to a limit, must reach this.
 */
const STRONG_EVIDENCE = 4.4;
const MOST_TERMS = 30;

/**
 * Chooses and renders a brief: ranked passages, or with no ranking the essentials of a task that stands alone.
 * The frame and subrief's own lines come out of the budget first.
 */
export function fillBudget(
  source: Source,
  ranking: Ranking | undefined,
  { task, budget, style, archivePath, repeats }: FillOptions,
): { text: string; kept: Passage[] } {
  const { chunks, passages, warning } = source;
  const request = { task: searchedTask(source, task), chunks, passages };
  const withheld = findWithheld(request, style);
  const pointer = archivePath && !withheld.isForbidden(archivePath) && archiveLine(defuse(archivePath));
  const notes = [warning, pointer].flatMap((note) => note || []);
  const isLean = style === "lean";
  const most = Math.min(
    budget,
    ranking?.ceiling ?? Infinity,
    isLean && ranking ? MOST_LEAN_TOKENS : Infinity,
  );
  const scores = ranking && withoutChatter(source, ranking.scores, style);
  const roomWithin = (tokens: number, parts: number): number =>
    tokens * CHARS_PER_TOKEN - deliveryOverhead(parts, archivePath) - frameWeight(notes);

  // Packed again only if the text takes more parts than was likely, whose headings need room too.
  for (let parts = likelyParts(most * CHARS_PER_TOKEN); ; ) {
    const chosen = new ChosenPassages(chunks, passages, roomWithin(most, parts));
    const usual = isLean ? roomWithin(Math.min(most, USUAL_TOKENS), 1) : chosen.room;
    const { isAllowed } = withheld;
    const strongValue = STRONG_EVIDENCE / Math.min(ranking?.evidence ?? 0, MOST_TERMS);
    const stop = isLean ? { leastValue: RELEVANT_VALUE, usual, strongValue } : undefined;
    if (scores)
      pack(request, chosen, { scores, isAllowed, stop, requestRoom: usual * REQUEST_SHARE, repeats });
    const related = scores ? [] : chooseEssentials(request, chosen, withheld);
    const kept = chosen.passages();
    const isWorthSending = kept.length > 0 || (isLean && pointer && chosen.room >= 0);
    const text = isWorthSending ? renderBrief(chunks, kept, [...notes, ...related]) : "";
    const needed = countParts(text);
    if (needed <= parts) return { text, kept };
    parts = needed;
  }
}

/** Returns the scores with 0 for the user's filler, and in a lean brief for the errands that they gave the parent. */
function withoutChatter(
  { chunks, passages }: Source,
  scores: Float64Array,
  style: Allowance["style"],
): Float64Array {
  return scores.map((score, index) => {
    const chunk = chunks[passages[index]?.chunk ?? -1];
    const isChatter =
      chunk && isRequest(chunk) && (isFiller(chunk.text) || (style === "lean" && isErrand(chunk.text)));
    return isChatter ? 0 : score;
  });
}

const SEARCHED_TASK_CHARS = 30_000;

/** The task as a ranker sees it. */
export function searchedTask(source: Source, task: string): string {
  return source.clean(withoutMarkers(task)).slice(0, SEARCHED_TASK_CHARS).toWellFormed();
}
