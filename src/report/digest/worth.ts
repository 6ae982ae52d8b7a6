// What each piece of a report is worth to the parent, and how that falls once the digest has said the same.
import { hashWords } from "../../conversation/words.ts";
import { ABSENCE, CHATTER, SUMMARY, VERDICT, WARNING } from "./cues.ts";
import { LEAD_IN, type Piece } from "./pieces.ts";

/** The weight of each signal. A plain sentence that has none of them counts 1. */
export const SIGNALS = {
  /** It stands in a section that sums the report up. */
  summary: 3,
  /** It warns, or stands under a heading that does. */
  warning: 1.5,
  /** It says what is not there or was not done, which the parent cannot infer from silence. */
  absence: 1,
  /** Its writer made it a heading or put it in bold. */
  emphasis: 1,
  /** It opens its section, or is near either end of the report, where writers put what matters. */
  position: 1.5,
  /** It uses the task's words. */
  task: 1,
  /** It brings paths and identifiers that neither the task nor the digest has yet. */
  names: 1,
  /** Its words are not in the digest yet. This one is an exponent. */
  novelty: 1,
};

export type Signals = typeof SIGNALS;

const NAME = /\w[\w./-]{4,200}\w/g;
const PATH = /\/.+\/|\w\w\.[a-z]{1,5}$/;
const IDENTIFIER = /[a-z][A-Z]|[A-Za-z]_[A-Za-z]/;
/** A new name is worth as much as this many characters of a plain sentence. */
const IDENTIFIER_WORTH = 40;
const PATH_WORTH = 130;
/** A sentence's worth grows with the square root of its length, and equals its length here. */
const USUAL_WEIGHT = 80;
/** Code and a lead-in say little by themselves. */
const MINOR_SHARE = 0.25;
/** The part of a report, at each end, that counts as near that end. */
const END_SHARE = 0.12;

/** A word or a name. It is worth nothing once the digest has it. */
interface Term {
  worth: number;
  uses: number;
}

interface Appraisal {
  /** What its statement is worth while all of its words are new. */
  statement: number;
  words: Term[];
  wordsWorth: number;
  names: Term[];
}

export class Worth {
  readonly #appraisals: Appraisal[];
  readonly #novelty: number;

  constructor(pieces: readonly Piece[], task: string, signals: Signals) {
    const words = new Map<number, Term>();
    const names = new Map<string, Term>();
    this.#novelty = signals.novelty;
    this.#appraisals = pieces.map(({ text }) => ({
      statement: 0,
      words: countTerms(words, hashWords(text)),
      wordsWorth: 0,
      names: countTerms(names, namesOf(text)),
    }));
    for (const word of words.values()) word.worth = Math.log(1 + pieces.length / word.uses);
    for (const [name, term] of names)
      term.worth =
        signals.names * (PATH.test(name) ? PATH_WORTH : IDENTIFIER_WORTH) * Math.sqrt(Math.min(4, term.uses));
    for (const name of namesOf(task)) names.get(name) && spend(names.get(name) as Term);

    const taskWords = new Set(Array.from(hashWords(task), (hash) => words.get(hash)));
    const length = pieces.at(-1)?.end ?? 1;
    const settings = new Map<Piece | undefined, { isSummary: boolean; isWarning: boolean }>();
    for (const piece of pieces) {
      const { kind, text, weight, heading, parent, index, start } = piece;
      const appraisal = this.#appraisals[index] as Appraisal;
      appraisal.wordsWorth = totalOf(appraisal.words);
      const above = settings.get(parent);
      const isTitle = kind === "heading" || (kind === "prose" && weight < 40 && LEAD_IN.test(text));
      const isSummary = Boolean(
        above?.isSummary ||
          (isTitle &&
            !(piece.index < 4 && piece.level < 3 && weight > 30) &&
            (SUMMARY.test(text) || VERDICT.test(text))),
      );
      const warns = kind !== "code" && WARNING.test(text);
      settings.set(piece, {
        isSummary,
        isWarning: (isTitle && warns) || (kind !== "heading" && Boolean(above?.isWarning)),
      });
      if (kind === "frame" || CHATTER.test(text)) continue;
      const fromEnd = Math.min(start, length - start) / length;
      const asked =
        totalOf(appraisal.words.filter((word) => taskWords.has(word))) / (appraisal.wordsWorth || 1);
      const importance =
        1 +
        signals.summary * Number(isSummary) +
        signals.warning * Number(warns || Boolean(above?.isWarning)) +
        signals.absence * Number(ABSENCE.test(text)) +
        signals.emphasis * Number(kind === "heading" || text.includes("**")) +
        signals.position * (Number(heading?.index === index - 1) / 2 + Number(fromEnd < END_SHARE)) +
        signals.task * 2 * asked;
      const share = kind === "code" || (kind === "prose" && LEAD_IN.test(text)) ? MINOR_SHARE : 1;
      appraisal.statement = share * importance * Math.min(weight, Math.sqrt(weight * USUAL_WEIGHT));
    }
  }

  /** Returns what a piece would add to the digest as it now stands. */
  of({ index }: Piece): number {
    const { statement, words, wordsWorth, names } = this.#appraisals[index] as Appraisal;
    const fresh = wordsWorth === 0 ? 0 : (totalOf(words) / wordsWorth) ** this.#novelty;
    return statement * fresh + totalOf(names);
  }

  /** Notes that the digest now has a piece's words and names. */
  spend({ index }: Piece): void {
    const { words, names } = this.#appraisals[index] as Appraisal;
    for (const word of words) word.worth *= 0.5;
    for (const name of names) name.worth = 0;
  }
}

function spend(term: Term): void {
  term.worth = 0;
}

/** Lists the paths and identifiers in a text. A path goes by its last two parts, however it was written. */
function namesOf(text: string): string[] {
  return (text.match(NAME) ?? [])
    .filter((word) => PATH.test(word) || IDENTIFIER.test(word))
    .map((name) => name.split("/").slice(-2).join("/"));
}

/** Counts one more use of each distinct key, and returns their terms. */
function countTerms<Key>(terms: Map<Key, Term>, keys: Iterable<Key>): Term[] {
  return Array.from(new Set(keys), (key) => {
    const term = terms.get(key) ?? { worth: 0, uses: 0 };
    if (term.uses++ === 0) terms.set(key, term);
    return term;
  });
}

function totalOf(terms: readonly Term[]): number {
  let total = 0;
  for (const { worth } of terms) total += worth;
  return total;
}
