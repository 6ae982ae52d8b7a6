import { type Choice, chooseBrief } from "../brief/choose.ts";
import type { Source } from "../brief/load-source.ts";
import type { Passage } from "../conversation/passages.ts";
import type { Ranking } from "../rank/ranker.ts";

/** What became of some text in a brief. */
export interface Trace {
  text: string;
  /** The chunks that hold it. None, if it was left out of the conversation or masked as a secret. */
  chunkIds: number[];
  kept: boolean;
  /** A budget near the lowest that keeps it; null if none does. */
  keptAtBudget: number | null;
}

const BUDGET_STEP = 100;
const HIGHEST_BUDGET = 409_600;
const MOST_PLACES = 2000;

interface MadeBrief extends Choice {
  kept: readonly Passage[];
  /** The ranking that a full brief would have. */
  ranking: Ranking;
}

/** Looks for `text` whatever its case and spacing, and tries full briefs at other budgets, as a task's marker would. */
export function traceText(text: string, source: Source, made: MadeBrief): Trace {
  const places = findPlaces(text, source);
  const holdsText = (kept: readonly Passage[]): boolean => {
    const keptSet = new Set(kept);
    return places.some((place) => place.every((passage) => keptSet.has(passage)));
  };
  const isKeptAt = (budget: number): boolean =>
    holdsText(chooseBrief(source, made.ranking, { ...made, budget, style: "full" }).kept);
  const chunkIds = [...new Set(places.flatMap(([first]) => source.chunks[first?.chunk ?? -1]?.id ?? []))];
  const kept = holdsText(made.kept);

  let [low, high] = [0, Math.max(BUDGET_STEP, made.budget)];
  while (!(places.length > 0 && isKeptAt(high))) {
    if (places.length === 0 || high >= HIGHEST_BUDGET) return { text, chunkIds, kept, keptAtBudget: null };
    [low, high] = [high, 2 * high];
  }
  while (high - low > BUDGET_STEP) {
    const middle = Math.ceil((low + high) / 2 / (BUDGET_STEP / 2)) * (BUDGET_STEP / 2);
    if (isKeptAt(middle)) high = middle;
    else low = middle;
  }
  return { text, chunkIds, kept, keptAtBudget: high };
}

/** For each occurrence, the passages that it spans. */
function findPlaces(text: string, { chunks, passages }: Source): Passage[][] {
  const pattern = new RegExp(text.trim().split(/\s+/).map(RegExp.escape).join("\\s+"), "gi");
  const places: Passage[][] = [];
  for (const [index, own] of Map.groupBy(passages, (passage) => passage.chunk)) {
    const chunk = chunks[index];
    // A path is in the label, which comes with any passage.
    if (chunk?.path?.match(pattern)) places.push(...own.slice(0, MOST_PLACES).map((passage) => [passage]));
    for (const { index: from, 0: found } of chunk?.text.matchAll(pattern).take(MOST_PLACES) ?? [])
      places.push(own.filter(({ start, end }) => end > from && start < from + found.length));
  }
  return places;
}
