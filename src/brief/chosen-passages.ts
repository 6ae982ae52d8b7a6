import { type Chunk, isRequest } from "../conversation/chunk.ts";
import { type Passage, passageText } from "../conversation/passages.ts";
import { weightOf } from "../system/text.ts";
import { cutWeight, labelWeight } from "./render.ts";

/** The passages chosen so far, by their indexes, and what their rendering takes in the measure of `weightOf`. */
export class ChosenPassages {
  readonly #chunks: readonly Chunk[];
  readonly #passages: readonly Passage[];
  readonly #kept = new Set<number>();
  readonly #labelled = new Set<number>();
  readonly #cutWeights = new Map<Chunk, number>();
  readonly #limit: number;
  spent = 0;
  /** The part of `spent` that is the user's messages. */
  requestWeight = 0;

  constructor(chunks: readonly Chunk[], passages: readonly Passage[], limit: number) {
    this.#chunks = chunks;
    this.#passages = passages;
    this.#limit = limit;
  }

  get room(): number {
    return this.#limit - this.spent;
  }

  has(index: number): boolean {
    return this.#kept.has(index);
  }

  isRequest(index: number): boolean {
    const chunk = this.#chunks[this.#passages[index]?.chunk ?? -1];
    return chunk !== undefined && isRequest(chunk);
  }

  /** The most that a passage would add: its text, its chunk's label, and the cuts that it opens or closes. */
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

  add(index: number): void {
    const cost = this.cost(index);
    this.spent += cost;
    if (this.isRequest(index)) this.requestWeight += cost;
    this.#kept.add(index);
    this.#labelled.add(this.#passages[index]?.chunk ?? -1);
  }

  /** Adds all of the passages if they are sure to fit, or else none. Returns whether it did. */
  addAll(indexes: readonly number[]): boolean {
    if (indexes.reduce((sum, index) => sum + this.cost(index), 0) > this.room) return false;
    for (const index of new Set(indexes)) this.add(index);
    return true;
  }

  /** In transcript order. */
  passages(): Passage[] {
    return this.#passages.filter((_, index) => this.has(index));
  }
}
