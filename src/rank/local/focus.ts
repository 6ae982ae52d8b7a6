// A long task is often a few sentences on its subject among many on how to behave and how to answer.
import { countTokens } from "../../system/text.ts";
import type { Hits } from "./match.ts";
import { type Term, termsOf } from "./terms.ts";

/** A task of up to this many tokens is all subject. */
const SHORT_TOKENS = 100;
const SENTENCE_END = /(?<=[^\d\s][.!?])\s+|(?<=[。！？])|\n/;

/** A sentence that speaks of the agent itself or of its answer, or that opens as a general rule does. */
const CONDUCT =
  /\byou(?: are an?| have| will not| should| must| may|'re an?)\b|\byour (?!task|job|goal|mission|assignment)|\b(?:reply|respond|concise|\d+ words)\b|^\W*(?:do not|don't|never|always|avoid|prefer|keep|be|if|when|where)\b/i;
const CONDUCT_WEIGHT = 0.15;
const BESIDE_CONDUCT_WEIGHT = 0.4;
/** The share of its weight that a sentence keeps however badly it matches. */
const LEAST_SHARE = 0.1;
/** A sentence keeps all of its weight if it matches at least this well beside the best, since a task has several parts. */
const ON_SUBJECT_SHARE = 0.6;
/** A sentence that speaks of the shared work is what the brief is for, though its few words match weakly. */
const SHARED_WORK = /\b(?:we|our|us|earlier|previous\w*|the user|agreed|discussed|decided|already|same)\b/i;
const BEST_PASSAGES = 10;

interface Sentence {
  text: string;
  terms: Term[];
  /** How much its words count, from 0 to 1. */
  weight: number;
}

/** Splits a long task into sentences, and marks down those in a paragraph of conduct. A short task is one sentence. */
export function sentencesOf(task: string): Sentence[] {
  if (countTokens(task) <= SHORT_TOKENS) return [{ text: task, terms: termsOf(task), weight: 1 }];
  return task.split(/\n\s*\n/).flatMap((paragraph) => {
    const texts = paragraph.split(SENTENCE_END);
    const usual =
      texts.filter((text) => CONDUCT.test(text)).length > texts.length / 4 ? BESIDE_CONDUCT_WEIGHT : 1;
    return texts.map((text) => ({
      text,
      terms: termsOf(text),
      weight: CONDUCT.test(text) ? CONDUCT_WEIGHT : usual,
    }));
  });
}

/**
 * Weighs each sentence further by how well its best passages match it. The words of a sentence about the
 * conversation's work meet again and again, and those of a general one only by chance.
 */
export function focused(
  sentences: readonly Sentence[],
  found: Map<number, Hits>,
  passageCount: number,
): Sentence[] {
  if (sentences.length === 1) return [...sentences];
  const strengths = sentences.map(({ terms, weight }) => {
    const sums = new Map<number, number>();
    for (const hash of new Set(terms.map((term) => term.hash))) {
      const holders = new Set(found.get(hash)?.passages);
      const rarity = Math.log(passageCount / (holders.size + 1) + 1);
      for (const passage of holders) sums.set(passage, (sums.get(passage) ?? 0) + rarity);
    }
    return (
      weight *
      Float64Array.from(sums.values())
        .sort()
        .slice(-BEST_PASSAGES)
        .reduce((a, b) => a + b, 0)
    );
  });
  const strongest = Math.max(...strengths, 1);
  return sentences.map((sentence, index) => {
    const share = Math.min(1, (strengths[index] ?? 0) / strongest / ON_SUBJECT_SHARE) ** 2;
    const least = SHARED_WORK.test(sentence.text) ? 1 : LEAST_SHARE;
    return { ...sentence, weight: Math.max(share, least * sentence.weight) };
  });
}
