import { type Chunk, isRequest } from "../conversation/chunk.ts";
import { type Passage, passageText } from "../conversation/passages.ts";
import { hashPair, hashWords } from "../conversation/words.ts";
import type { RankRequest } from "../rank/ranker.ts";
import { CUT_CHARS, chunkOverhead } from "./render.ts";

export interface PackOptions {
  /** The characters that the passages may take once rendered. */
  room: number;
  /** How hard a passage is marked down for repeating the brief or the task; 0 is not at all. */
  repeats?: number;
}

export const REPEATS = 0.4;
const REQUEST_SHARE = 1 / 4;
const STRONG_SCORE = 0.5;
/** Less room than this holds nothing worth a label. */
const USELESS_CHARS = 40;

interface Candidate {
  index: number;
  /** Its score, marked down for what it repeated when it was last looked at. */
  value: number;
  wording?: Wording;
}

/** Chooses the passages to send, in transcript order: the user's messages, then the best that says something new. */
export function pack(
  { task, chunks, passages }: RankRequest,
  scores: Float64Array,
  { room, repeats = REPEATS }: PackOptions,
): Passage[] {
  const chosen = new ChosenPassages(chunks, passages, room);
  const covered = new Covered();
  const wordingAt = (index: number): Wording => {
    const passage = passages[index];
    return wordingOf(passage ? passageText(chunks, passage) : "");
  };
  const fits = (index: number, requestShare = REQUEST_SHARE): boolean => {
    const left = chosen.isRequest(index) ? room * requestShare - chosen.requestChars : Infinity;
    return !chosen.has(index) && chosen.cost(index) <= Math.min(left, chosen.room);
  };
  const queue: Candidate[] = Array.from(scores, (value, index) => ({ index, value })).sort(
    (a, b) => a.value - b.value,
  );
  covered.add(wordingOf(task));

  // What matches the task well, then how each message starts, then how it ends: a question often follows a pasted log.
  const requests = queue.filter(({ index }) => chosen.isRequest(index)).reverse();
  const reserve = (isWanted: (candidate: Candidate) => boolean, share?: number): void => {
    for (const { index } of requests.filter(isWanted)) {
      if (!fits(index, share)) continue;
      chosen.add(index);
      covered.add(wordingAt(index));
    }
  };
  reserve(({ value }) => value >= STRONG_SCORE, REQUEST_SHARE / 2);
  reserve(({ index }) => passages[index]?.start === 0);
  reserve(({ index }) => passages[index]?.chunk !== passages[index + 1]?.chunk);

  // A value only falls as the brief grows, so one that is still the highest when looked at again is the best.
  for (let best = queue.pop(); best && best.value > 0 && chosen.room > USELESS_CHARS; best = queue.pop()) {
    if (!fits(best.index)) continue;
    best.wording ??= wordingAt(best.index);
    best.value = (scores[best.index] ?? 0) * covered.novelty(best.wording) ** repeats;
    if (best.value === 0) continue;
    if (best.value < (queue.at(-1)?.value ?? 0)) {
      queue.splice(placeIn(queue, best.value), 0, best);
    } else {
      chosen.add(best.index);
      covered.add(best.wording);
    }
  }
  return chosen.passages();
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

/** The passages chosen so far, and what their rendering takes. */
export class ChosenPassages {
  readonly #chunks: readonly Chunk[];
  readonly #passages: readonly Passage[];
  readonly #kept = new Set<number>();
  readonly #labelled = new Set<number>();
  /** Characters left. */
  room: number;
  /** Characters taken by the user's messages. */
  requestChars = 0;

  constructor(chunks: readonly Chunk[], passages: readonly Passage[], room: number) {
    this.#chunks = chunks;
    this.#passages = passages;
    this.room = room;
  }

  has(index: number): boolean {
    return this.#kept.has(index);
  }

  isRequest(index: number): boolean {
    const chunk = this.#chunks[this.#passages[index]?.chunk ?? -1];
    return chunk !== undefined && isRequest(chunk);
  }

  /** The most characters that a passage would add: its text, its chunk's label, and the cuts that it opens or closes. */
  cost(index: number): number {
    const passage = this.#passages[index];
    const chunk = passage && this.#chunks[passage.chunk];
    if (!passage || !chunk) return Infinity;
    const cutBefore = passage.start > 0 && !this.has(index - 1);
    const cutAfter = passage.end < chunk.text.length && !this.has(index + 1);
    // In a chunk that is there already, the passage takes the place of a cut.
    const overhead = this.#labelled.has(passage.chunk) ? -CUT_CHARS : chunkOverhead(chunk, cutBefore);
    return passage.end - passage.start + overhead + CUT_CHARS * (Number(cutBefore) + Number(cutAfter));
  }

  add(index: number): void {
    const cost = this.cost(index);
    this.room -= cost;
    if (this.isRequest(index)) this.requestChars += cost;
    this.#kept.add(index);
    this.#labelled.add(this.#passages[index]?.chunk ?? -1);
  }

  /** In transcript order. */
  passages(): Passage[] {
    return this.#passages.filter((_, index) => this.has(index));
  }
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
