// Fills a brief with passages, and keeps count of what they weigh.
import { type Chunk, isRequest } from "../conversation/chunk.ts";
import { type Passage, passageText } from "../conversation/passages.ts";
import { hashPair, hashWords } from "../conversation/words.ts";
import type { RankRequest } from "../rank/ranker.ts";
import { weightOf } from "../system/text.ts";
import { cutWeight, labelWeight } from "./render.ts";
import { laterMessagesLine } from "./wording.ts";

/** A message of no more weight than this, such as "yes" or "the second one", may only be an answer. */
const ANSWER_WEIGHT = 30;
/** A message of more passages than this is mostly pasted text, and its own words are at its ends. */
const SHORT_PASSAGES = 8;

/** A brief in the making: the passages chosen so far, by their indexes, and the most that their rendering weighs. */
export class Draft {
  readonly #chunks: readonly Chunk[];
  readonly #passages: readonly Passage[];
  /** The index of each chunk's first passage. */
  readonly #starts: number[] = [];
  readonly #kept = new Set<number>();
  readonly #labelled = new Set<number>();
  readonly #cutWeights = new Map<Chunk, number>();
  /** For the chunk of each message of the user's, its place in `messages`. */
  readonly #places: ReadonlyMap<number, number>;
  /** How many of the user's messages are quoted, and the place of the oldest. */
  #quoted = { count: 0, oldest: Infinity };
  /** The indexes of the chunks that are the user's messages, oldest first. */
  readonly messages: readonly number[];
  spent = 0;
  /** The part of `spent` that the user's messages, and what must go with them, have taken. */
  messageWeight = 0;

  constructor(chunks: readonly Chunk[], passages: readonly Passage[]) {
    this.#chunks = chunks;
    this.#passages = passages;
    this.messages = chunks.flatMap((chunk, index) => (isRequest(chunk) ? index : []));
    this.#places = new Map(this.messages.map((chunk, place) => [chunk, place]));
    for (const [index, { chunk }] of passages.entries()) this.#starts[chunk] ??= index;
  }

  has(index: number): boolean {
    return this.#kept.has(index);
  }

  chunkOf(index: number): Chunk | undefined {
    return this.#chunks[this.#passages[index]?.chunk ?? -1];
  }

  isMessage(index: number): boolean {
    return this.#places.has(this.#passages[index]?.chunk ?? -1);
  }

  /** Returns the indexes of a chunk's passages. */
  passagesOf(chunk: number): number[] {
    const own: number[] = [];
    for (let index = this.#starts[chunk] ?? -1; this.#passages[index]?.chunk === chunk; index++)
      own.push(index);
    return own;
  }

  /** Returns the passage that asks the question which a short message of the user's answers, if there is one. */
  questionFor(message: number): number[] {
    const [before, answer] = [this.#chunks[message - 1], this.#chunks[message]];
    if (before?.role !== "assistant" || weightOf(answer?.text ?? "") > ANSWER_WEIGHT) return [];
    const index = (this.#starts[message] ?? 0) - 1;
    const ending = this.#passages[index];
    return ending && /[?？]/.test(passageText(this.#chunks, ending)) ? [index] : [];
  }

  /** Returns what must go with a passage of the user's: their next message, which may take it back, and the questions of both. */
  companionsOf(index: number): number[] {
    if (!this.isMessage(index)) return [];
    const own = this.#passages[index]?.chunk ?? -1;
    const next = this.messages[(this.#places.get(own) ?? 0) + 1] ?? -1;
    const all = this.passagesOf(next);
    const shown = all.length > SHORT_PASSAGES ? all.toSpliced(1, all.length - 2) : all;
    return [...this.questionFor(own), ...this.questionFor(next), ...shown];
  }

  /** Returns the most that a passage would add: its text, its chunk's label, and the cuts that it opens or closes. */
  cost(index: number): number {
    const passage = this.#passages[index];
    const chunk = passage && this.#chunks[passage.chunk];
    if (!passage || !chunk) return Infinity;
    const cut = this.#cutWeights.getOrInsertComputed(chunk, cutWeight);
    const cutBefore = passage.start > 0 && !this.has(index - 1);
    const cutAfter = passage.end < chunk.text.length && !this.has(index + 1);
    // In a chunk that is there already, the passage takes the place of a cut.
    const overhead = this.#labelled.has(passage.chunk) ? -cut : labelWeight(chunk, cutBefore);
    return (
      weightOf(passageText(this.#chunks, passage)) + overhead + cut * (Number(cutBefore) + Number(cutAfter))
    );
  }

  /** Adds all of the passages if `spent` then stays within `limit`, or else none. Returns whether it did. */
  add(indexes: readonly number[], limit: number): boolean {
    const fresh = [...new Set(indexes)].filter((index) => !this.has(index));
    const chunks = fresh.map((index) => this.#passages[index]?.chunk ?? -1);
    const unlabelled = [...new Set(chunks)].filter((chunk) => !this.#labelled.has(chunk));
    const places = unlabelled.flatMap((chunk) => this.#places.get(chunk) ?? []);
    const quoted = {
      count: this.#quoted.count + places.length,
      oldest: Math.min(this.#quoted.oldest, ...places),
    };
    let cost = this.#listWeight(quoted) - this.#listWeight(this.#quoted);
    for (const [at, index] of fresh.entries()) {
      cost += this.cost(index);
      this.#kept.add(index);
      this.#labelled.add(chunks[at] ?? -1);
    }
    if (this.spent + cost > limit) {
      for (const index of fresh) this.#kept.delete(index);
      for (const chunk of unlabelled) this.#labelled.delete(chunk);
      return false;
    }
    this.spent += cost;
    if (fresh.some((index) => this.isMessage(index))) this.messageWeight += cost;
    this.#quoted = quoted;
    return true;
  }

  /** Returns the most that the line which lists the user's later messages can weigh. */
  #listWeight({ count, oldest }: { count: number; oldest: number }): number {
    const leftOut = this.messages.length - oldest - count;
    return leftOut > 0 ? laterMessagesLine([]).length + leftOut * ` #${this.#chunks.at(-1)?.id}`.length : 0;
  }

  /** Returns the chosen passages in the conversation's order. */
  passages(): Passage[] {
    return this.#passages.filter((_, index) => this.has(index));
  }
}

export interface Packing {
  /** One for each passage. A passage with 0 is sent only as another's companion. */
  scores: Float64Array;
  isAllowed(chunk: Chunk | undefined): boolean;
  /** Texts that the subagent has anyway, such as its task. */
  known: readonly string[];
  /** What the draft may weigh. It goes past `usual` only if the first passage to do so has the `strong` value. */
  limits: { most: number; usual: number };
  /** No passage below `least` is sent. */
  values: { least: number; strong: number };
  /** How hard a passage is marked down for repeating the brief or what is known; 0 is not at all. */
  repeats: number;
}

export const REPEATS = 0.4;
/** The share of a brief's usual size that the user's messages may take. Half of it is theirs whatever their scores. */
const MESSAGE_SHARE = 1 / 4;
const STRONG_SCORE = 0.5;
/** Less room than this holds nothing worth a label. */
const USELESS_WEIGHT = 40;

interface Candidate {
  index: number;
  /** Its score, marked down for what it repeated when it was last looked at. */
  value: number;
  wording?: Wording;
}

/** Adds ranked passages to a draft: the user's messages, then the best that says something new. */
export function addRanked(
  draft: Draft,
  { chunks, passages }: Omit<RankRequest, "task">,
  packing: Packing,
): void {
  const { scores, isAllowed, limits, values, repeats } = packing;
  const covered = new Covered();
  const messageRoom = (limits.usual - draft.spent) * MESSAGE_SHARE;
  const wordingAt = (index: number): Wording => {
    const passage = passages[index];
    return wordingOf(passage ? passageText(chunks, passage) : "");
  };
  const limitFor = (index: number, room = messageRoom): number =>
    Math.min(limits.most, draft.isMessage(index) ? draft.spent + room - draft.messageWeight : Infinity);
  const fits = (index: number, limit: number): boolean =>
    !draft.has(index) && draft.spent + draft.cost(index) <= limit && isAllowed(draft.chunkOf(index));
  const take = (index: number, limit: number): void => {
    const group = [index, ...draft.companionsOf(index).filter((other) => isAllowed(draft.chunkOf(other)))];
    if (draft.add(group, limit)) for (const member of group) covered.add(wordingAt(member));
  };
  const queue: Candidate[] = Array.from(scores, (value, index) => ({ index, value }))
    .filter(({ value }) => value > 0)
    .sort((a, b) => a.value - b.value);
  for (const text of [...packing.known, ...draft.passages().map((kept) => passageText(chunks, kept))])
    covered.add(wordingOf(text));

  // What matches the task well, then how each message starts, then how it ends: a question often follows a pasted log.
  const messages = queue.filter(({ index }) => draft.isMessage(index)).reverse();
  const reserve = (isWanted: (candidate: Candidate) => boolean, room = messageRoom / 2): void => {
    for (const { index } of messages.filter(isWanted))
      if (fits(index, limitFor(index, room))) take(index, limitFor(index, room));
  };
  reserve(({ value }) => value >= STRONG_SCORE, messageRoom / 4);
  reserve(({ index }) => passages[index]?.start === 0);
  reserve(({ index }) => passages[index]?.chunk !== passages[index + 1]?.chunk);

  let isWithinUsual = true;
  // A value only falls as the brief grows, so one that is still the highest when looked at again is the best.
  for (let best = queue.pop(); best && limits.most - draft.spent > USELESS_WEIGHT; best = queue.pop()) {
    if (best.value < values.least) return;
    if (!fits(best.index, limitFor(best.index))) continue;
    best.wording ??= wordingAt(best.index);
    const value = (scores[best.index] ?? 0) * covered.novelty(best.wording) ** repeats;
    if (value === 0) continue;
    if (value < (queue.at(-1)?.value ?? 0)) {
      queue.splice(placeIn(queue, value), 0, { ...best, value });
      continue;
    }
    if (isWithinUsual && draft.spent + draft.cost(best.index) > limits.usual) {
      if (value < values.strong) return;
      isWithinUsual = false;
    }
    take(best.index, limitFor(best.index));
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

  /** Returns the share of a text that would be new. It is 0 only if every line is there already. */
  novelty({ text, pairs }: Wording): number {
    let fresh = 0;
    for (let at = 0; at < pairs.length; at++) if (!this.#pairs.has(pairs[at] ?? 0)) fresh++;
    const share = fresh / (pairs.length || 1);
    // Cut at other places, a repeat has a few new pairs where its lines meet.
    const isRepeat = share < 0.2 && text.split("\n").every((line) => line === "" || this.#lines.has(line));
    return isRepeat ? 0 : Math.max(share, LEAST_NOVELTY);
  }
}
