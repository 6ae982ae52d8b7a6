// Finds a task's keywords in a conversation, and scores how well each passage matches them.
import { passageText } from "../../conversation/passages.ts";
import { hashPair, hashWords, type Keyword, keywordsOf } from "../../conversation/words.ts";
import { countTokens } from "../../system/text.ts";
import type { RankRequest } from "../ranker.ts";
import { translate } from "./glossary.ts";

/** A task of up to this many tokens is all subject. The sentences of a longer one are weighed apart. */
const SHORT_TOKENS = 100;
const SENTENCE_END = /(?<=[^\d\s][.!?])\s+|(?<=[。！？])|\n/;
/** A sentence weighs its strength beside the strongest, to this power, and never less than the least share. */
const FOCUS = 2;
const LEAST_SHARE = 0.1;
const BEST_PASSAGES = 10;

interface FoundKeywords {
  weights: Map<Hits, number>;
  /** The hits of each word of the task, in all its spellings. */
  words: Hits[][];
  /** How many of them are in the glossary. */
  translated: number;
}

/** Searches the conversation for the task's keywords and for their translations, and weighs each. */
export function findKeywords(
  request: RankRequest,
  signals: { phrases: number; translation: number },
): FoundKeywords {
  const sentences = (
    countTokens(request.task) > SHORT_TOKENS ? request.task.split(SENTENCE_END) : [request.task]
  ).map(keywordsOf);
  const translations = signals.translation > 0 ? translate(request.task, request.chunks) : [];
  const found = search([...sentences.flat(), ...translations.flat(2)], request);
  const hitsOf = (keywords: readonly Keyword[]): Hits[] =>
    keywords.flatMap(({ hash }) => found.get(hash) ?? []);

  const weights = new Map<Hits, number>();
  // A long word in katakana is many keywords, which share its weight.
  for (const spelling of translations.flat())
    for (const hits of hitsOf(spelling)) weights.set(hits, signals.translation / spelling.length);
  const strengths = sentences.map((keywords) => strengthOf(hitsOf(keywords), request.passages.length));
  const strongest = strengths.reduce((a, b) => Math.max(a, b), 0);
  sentences.forEach((keywords, index) => {
    const share = Math.max(LEAST_SHARE, strongest ? ((strengths[index] ?? 0) / strongest) ** FOCUS : 1);
    for (const keyword of keywords)
      for (const hits of hitsOf([keyword]))
        weights.set(hits, Math.max(weights.get(hits) ?? 0, share * (keyword.isPhrase ? signals.phrases : 1)));
  });

  // Small numbers occur in any conversation.
  const plain = keywordsOf(request.task.replace(/\b\d{1,3}\b/g, " ")).filter(({ isPhrase }) => !isPhrase);
  const words = [
    ...[...new Set(hitsOf(plain))].map((hits) => [hits]),
    ...translations.map((word) => hitsOf(word.flat())),
  ];
  return { weights, words, translated: translations.length };
}

/**
 * Measures how well a sentence's best passages match it. A long task is often a few sentences on its subject among
 * many on how to behave. The words of the former meet again and again, and those of the latter only by chance.
 */
function strengthOf(words: readonly Hits[], passageCount: number): number {
  const sums = new Map<number, number>();
  for (const hits of new Set(words)) {
    const holders = new Set(hits.passages);
    const rarity = Math.log(passageCount / (holders.size + 1) + 1);
    for (const passage of holders) sums.set(passage, (sums.get(passage) ?? 0) + rarity);
  }
  return Float64Array.from(sums.values())
    .sort()
    .slice(-BEST_PASSAGES)
    .reduce((a, b) => a + b, 0);
}

/** Where a keyword is: one entry for each occurrence, in rising order. */
export interface Hits {
  passages: number[];
  /** Chunks whose file path has it. */
  paths: number[];
}

const FILTER_MASK = 0xffff;

/** Finds every keyword in one pass over the conversation. The result is keyed by the keyword's hash. */
function search(keywords: readonly Keyword[], { chunks, passages }: RankRequest): Map<number, Hits> {
  const found = new Map<number, Hits>(keywords.map((keyword) => [keyword.hash, { passages: [], paths: [] }]));
  // Most words are in no keyword, and this says so without a look-up.
  const mayMatch = new Uint8Array(FILTER_MASK + 1);
  for (const keyword of keywords) for (const word of keyword.words) mayMatch[word & FILTER_MASK] = 1;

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

/** How well the task's keywords are matched, each on a scale where the best is 1. */
export interface Matches {
  byPassage: Float64Array;
  byChunk: Float64Array;
  /** For each chunk, by its file's path. */
  byPath: Float64Array;
}

const SATURATION = 1.5;
const USUAL_CHUNK_CHARS = 1600;

/** Scores by BM25, with rarity squared: a task has many common words, and the few rare ones are what it is about. */
export function match(
  keywords: Iterable<readonly [Hits, number]>,
  { chunks, passages }: RankRequest,
): Matches {
  const byPassage = new Float64Array(passages.length);
  const byChunk = new Float64Array(chunks.length);
  const byPath = new Float64Array(chunks.length);
  for (const [hits, weight] of keywords) {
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

/** Returns the values divided by the highest. */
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
