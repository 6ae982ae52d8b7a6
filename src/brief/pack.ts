import { passageText } from "../conversation/passages.ts";
import { hashPair, hashWords } from "../conversation/words.ts";
import type { RankRequest } from "../rank/ranker.ts";
import type { ChosenPassages } from "./chosen-passages.ts";
import { companionFinder } from "./companions.ts";

export interface PackOptions {
  /** One for each passage. A passage with 0 is sent only as another's companion. */
  scores: Float64Array;
  /** Whether a passage may be sent at all. */
  isAllowed(index: number): boolean;
  /** Where packing stops before the room is spent. Without it, the room is filled. */
  stop?: {
    /** No passage below this value is sent. */
    leastValue: number;
    /** The passages go past this weight only if the first to do so has `strongValue`. */
    usual: number;
    strongValue: number;
  };
  /** The weight that the user's messages may take. Half of it is theirs whatever their scores. */
  requestRoom: number;
  /** How hard a passage is marked down for repeating the brief or the task; 0 is not at all. */
  repeats?: number;
}

export const REPEATS = 0.4;
const STRONG_SCORE = 0.5;
/** Less room than this holds nothing worth a label. */
const USELESS_WEIGHT = 40;

interface Candidate {
  index: number;
  /** Its score, marked down for what it repeated when it was last looked at. */
  value: number;
  wording?: Wording;
}

/** Adds ranked passages to `chosen`: the user's messages, then the best that says something new. */
export function pack(request: RankRequest, chosen: ChosenPassages, options: PackOptions): void {
  const { task, chunks, passages } = request;
  const { scores, isAllowed, stop, requestRoom, repeats = REPEATS } = options;
  const covered = new Covered();
  const companionsOf = companionFinder(request);
  const wordingAt = (index: number): Wording => {
    const passage = passages[index];
    return wordingOf(passage ? passageText(chunks, passage) : "");
  };
  const fits = (index: number, requestLimit = requestRoom): boolean => {
    const left = chosen.isRequest(index) ? requestLimit - chosen.requestWeight : Infinity;
    return !chosen.has(index) && chosen.cost(index) <= Math.min(left, chosen.room) && isAllowed(index);
  };
  const take = (index: number): void => {
    const group = [index, ...companionsOf(index).filter((other) => !chosen.has(other) && isAllowed(other))];
    if (chosen.addAll(group)) for (const member of group) covered.add(wordingAt(member));
  };
  const queue: Candidate[] = Array.from(scores, (value, index) => ({ index, value }))
    .filter(({ value }) => value > 0)
    .sort((a, b) => a.value - b.value);
  covered.add(wordingOf(task));

  // What matches the task well, then how each message starts, then how it ends: a question often follows a pasted log.
  const requests = queue.filter(({ index }) => chosen.isRequest(index)).reverse();
  const reserve = (isWanted: (candidate: Candidate) => boolean, limit = requestRoom / 2): void => {
    for (const { index } of requests.filter(isWanted)) if (fits(index, limit)) take(index);
  };
  reserve(({ value }) => value >= STRONG_SCORE, requestRoom / 4);
  reserve(({ index }) => passages[index]?.start === 0);
  reserve(({ index }) => passages[index]?.chunk !== passages[index + 1]?.chunk);

  let isWithinUsual = true;
  // A value only falls as the brief grows, so one that is still the highest when looked at again is the best.
  for (let best = queue.pop(); best && chosen.room > USELESS_WEIGHT; best = queue.pop()) {
    if (stop && best.value < stop.leastValue) return;
    if (!fits(best.index)) continue;
    best.wording ??= wordingAt(best.index);
    best.value = (scores[best.index] ?? 0) * covered.novelty(best.wording) ** repeats;
    if (best.value === 0) continue;
    if (best.value < (queue.at(-1)?.value ?? 0)) {
      queue.splice(placeIn(queue, best.value), 0, best);
      continue;
    }
    if (stop && isWithinUsual && chosen.spent + chosen.cost(best.index) > stop.usual) {
      if (best.value < stop.strongValue) return;
      isWithinUsual = false;
    }
    take(best.index);
  }
}

function placeIn(rising: readonly Candidate[], value: number): number {
  let [low, high] = [0, rising.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((rising[middle]?.value ?? 0) < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Line numbers as tools print them. They move with every edit, and would make a repeat look new. */
const LINE_NUMBERS = /^ {0,8}\d{1,7}[→\t:]/gm;
/** For text that differs only where words cannot show it, as `a < b` does from `a > b`. */
const LEAST_NOVELTY = 0.01;

interface Wording {
  text: string;
  /** Each pair of neighbouring words, whatever the layout. */
  pairs: Int32Array;
}

function wordingOf(numbered: string): Wording {
  const text = numbered.replace(LINE_NUMBERS, "");
  const pairs = hashWords(text).slice();
  for (let at = pairs.length - 1; at > 0; at--) pairs[at] = hashPair(pairs[at - 1] ?? 0, pairs[at] ?? 0);
  return { text, pairs };
}

/** What a brief says so far. */
class Covered {
  readonly #pairs = new Set<number>();
  readonly #lines = new Set<string>();

  add({ text, pairs }: Wording): void {
    for (let at = 0; at < pairs.length; at++) this.#pairs.add(pairs[at] ?? 0);
    for (const line of text.split("\n")) this.#lines.add(line);
  }

  /** The share of a text that would be new. It is 0 only if every line is there already. */
  novelty({ text, pairs }: Wording): number {
    let fresh = 0;
    for (let at = 0; at < pairs.length; at++) if (!this.#pairs.has(pairs[at] ?? 0)) fresh++;
    const share = fresh / (pairs.length || 1);
    // Cut at other places, a repeat has a few new pairs where its lines meet.
    const isRepeat = share < 0.2 && text.split("\n").every((line) => line === "" || this.#lines.has(line));
    return isRepeat ? 0 : Math.max(share, LEAST_NOVELTY);
  }
}
