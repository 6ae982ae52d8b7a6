import { passageText } from "../../conversation/passages.ts";
import { hashPair, hashWords } from "../../conversation/words.ts";
import type { RankRequest } from "../ranker.ts";
import type { Term } from "./terms.ts";

/** Where a term is: one entry for each occurrence, in rising order. */
export interface Hits {
  passages: number[];
  /** Chunks whose file path has it. */
  paths: number[];
}

const FILTER_MASK = 0xffff;

/** Finds every term in one pass over the transcript. The result is keyed by the term's hash. */
export function search(terms: readonly Term[], { chunks, passages }: RankRequest): Map<number, Hits> {
  const found = new Map<number, Hits>(terms.map((term) => [term.hash, { passages: [], paths: [] }]));
  // Most words are in no term, and this says so without a look-up.
  const mayMatch = new Uint8Array(FILTER_MASK + 1);
  for (const term of terms) for (const word of term.words) mayMatch[word & FILTER_MASK] = 1;

  const note = (words: Int32Array, where: keyof Hits, index: number): void => {
    let previousAt = -2;
    for (let at = 0; at < words.length; at++) {
      const word = words[at] ?? 0;
      if (!mayMatch[word & FILTER_MASK]) continue;
      found.get(word)?.[where].push(index);
      if (previousAt === at - 1) found.get(hashPair(words[previousAt] ?? 0, word))?.[where].push(index);
      previousAt = at;
    }
  };
  passages.forEach((passage, index) => {
    note(hashWords(passageText(chunks, passage)), "passages", index);
  });
  chunks.forEach(({ path }, index) => {
    // The file and its folder: those above are the same for every file.
    if (path) note(hashWords(path.split(/[\\/]/).slice(-2).join("/")), "paths", index);
  });
  return found;
}

/** How well the task's terms are matched, each on a scale where the best is 1. */
export interface Matches {
  byPassage: Float64Array;
  byChunk: Float64Array;
  /** For each chunk, by its file's path. */
  byPath: Float64Array;
}

const SATURATION = 1.5;
const USUAL_CHUNK_CHARS = 1600;

/** BM25, with rarity squared: a task has many common words, and the few rare ones are what it is about. */
export function match(terms: Iterable<readonly [Hits, number]>, { chunks, passages }: RankRequest): Matches {
  const byPassage = new Float64Array(passages.length);
  const byChunk = new Float64Array(chunks.length);
  const byPath = new Float64Array(chunks.length);
  for (const [hits, weight] of terms) {
    let holders = 0;
    forEachRun(hits.passages, () => holders++);
    const worth = weight * Math.log(1 + (passages.length - holders + 0.5) / (holders + 0.5)) ** 2;
    forEachRun(hits.passages, (index, count) =>
      add(byPassage, index, (worth * count) / (count + SATURATION)),
    );
    forEachRun(hits.paths, (index) => add(byPath, index, worth));
    forEachRun(
      hits.passages.map((index) => passages[index]?.chunk ?? 0),
      (index, count) => {
        const length = 0.25 + (0.75 * (chunks[index]?.text.length ?? 0)) / USUAL_CHUNK_CHARS;
        add(byChunk, index, (worth * count) / (count + SATURATION * length));
      },
    );
  }
  return { byPassage: scaled(byPassage), byChunk: scaled(byChunk), byPath: scaled(byPath) };
}

/** The values divided by the highest. */
export function scaled(values: Float64Array): Float64Array {
  const highest = values.reduce((high, value) => Math.max(high, value), 0);
  return highest === 0 ? values : values.map((value) => value / highest);
}

/** Visits each distinct value of a sorted list, with how often it is there. */
function forEachRun(sorted: readonly number[], visit: (value: number, count: number) => void): void {
  let start = 0;
  for (let at = 1; at <= sorted.length; at++) {
    if (at < sorted.length && sorted[at] === sorted[start]) continue;
    visit(sorted[start] ?? 0, at - start);
    start = at;
  }
}

function add(values: Float64Array, index: number, amount: number): void {
  values[index] = (values[index] ?? 0) + amount;
}
