// What each piece of a report is worth to the parent, and how that falls once the digest has said the same.
import { hashWords } from "../../conversation/words.ts";
import { ABSENCE, CHATTER, PRAISE, SEVERE, SUMMARY, VERDICT, WARNING } from "./cues.ts";
import { LEAD_IN, type Piece } from "./pieces.ts";

/** The weight of each signal. A plain sentence that has none of them counts 1. */
export const SIGNALS = {
  /** It stands in a section that sums the report up. */
  summary: 4,
  /** It warns, or stands under a heading that does. */
  warning: 3,
  /** It says what is not there or was not done, which the parent cannot infer from silence. */
  absence: 2,
  /** Its writer made it a heading, put it in bold, or stressed a word of it. */
  emphasis: 1.5,
  /** It opens its section, or is near either end of the report, where writers put what matters. */
  position: 3,
  /** It uses the task's words. */
  task: 3,
  /** It brings paths and identifiers that neither the task nor the digest has yet. */
  names: 2,
  /** Its words are not in the digest yet. This one is an exponent. */
  novelty: 0.7,
};

export type Signals = typeof SIGNALS;

/** Matches a small word in capitals or in bold, on which a sentence turns. */
const STRESS = /\b(?:NOT?|NEVER|ONLY|MUST|ALL|YES|BEFORE|AFTER|WITHOUT)\b|\*\*\p{Ll}+\*\*(?!:)/u;
const LINK = /\[[^[\]]{0,200}\]\(https?:[^\s)]{1,500}\)/g;
const NAME = /\w[\w./-]{4,200}\w/g;
const PATH = /\/.+\/|\w\w\.[a-z]{1,5}$/;
const IDENTIFIER = /[a-z][A-Z]|[A-Za-z]_[A-Za-z]/;
/** A new name is worth as much as this many characters of a plain sentence. */
const IDENTIFIER_WORTH = 50;
const PATH_WORTH = 160;
/** A name that the report repeats is worth more, up to this many uses. */
const MOST_USES = 4;
const LONGEST_LABEL = 40;
/** A sentence's worth grows with the square root of its length, and equals its length here. */
const USUAL_WEIGHT = 80;
/** Code, a lead-in, a bare link and praise tell the parent little. */
const MINOR_SHARE = 0.25;
/** The part of a report, at each end, that counts as near that end. */
const END_SHARE = 0.12;

/** What is left of a word's worth each time that the digest uses it. */
const DECAY = 0.5;

/** A word or a name, which all pieces that use it share. */
interface Term {
  worth: number;
  /** How many pieces use it, and the index of the last of them. */
  uses: number;
  lastUser: number;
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
    const terms = pieces.map(({ text, index }) => {
      const bare = withoutLinks(text);
      return {
        words: countTerms(words, hashWords(bare), index),
        names: countTerms(names, namesOf(bare), index),
      };
    });
    for (const word of words.values()) word.worth = Math.log(1 + pieces.length / word.uses);
    for (const [name, term] of names) {
      const repeats = Math.sqrt(Math.min(MOST_USES, term.uses));
      term.worth = signals.names * repeats * (PATH.test(name) ? PATH_WORTH : IDENTIFIER_WORTH);
    }
    for (const known of countTerms(names, namesOf(task), pieces.length)) known.worth = 0;

    const taskWords = new Set(countTerms(words, hashWords(task), pieces.length));
    const statementOf = statementWeigher(pieces, signals);
    this.#novelty = signals.novelty;
    this.#appraisals = terms.map(({ words, names }, index) => {
      const wordsWorth = totalOf(words);
      const asked = totalOf(words.filter((word) => taskWords.has(word))) / (wordsWorth || 1);
      return { statement: statementOf(pieces[index] as Piece, asked), words, wordsWorth, names };
    });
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
    for (const word of words) word.worth *= DECAY;
    for (const name of names) name.worth = 0;
  }
}

/** Returns a function that weighs what one of these pieces says. `asked` is the share of its words that the task has. */
function statementWeigher(
  pieces: readonly Piece[],
  signals: Signals,
): (piece: Piece, asked: number) => number {
  const length = pieces.at(-1)?.end ?? 1;
  const inSummary = standingUnder(pieces, [SUMMARY, VERDICT]);
  const inPraise = standingUnder(pieces, [PRAISE]);
  const matching = (cue: RegExp): Set<Piece | undefined> =>
    new Set(pieces.filter(({ kind, text }) => kind !== "code" && cue.test(text)));
  const [severe, warnings] = [matching(SEVERE), matching(WARNING)];
  const warns = (piece: Piece | undefined): boolean => severe.has(piece) || warnings.has(piece);

  return (piece, asked) => {
    const { kind, text, weight, heading, parent, index, start } = piece;
    if (kind === "frame" || CHATTER.test(text)) return 0;
    const isNearEnd = Math.min(start, length - start) < END_SHARE * length;
    const importance =
      1 +
      signals.summary * Number(inSummary.has(piece)) +
      signals.warning * Number(warns(piece) || warns(parent) || severe.has(heading)) +
      signals.absence * Number(ABSENCE.test(text)) +
      signals.emphasis * (Number(kind === "heading" || text.includes("**")) + Number(STRESS.test(text))) +
      signals.position * (Number(heading?.index === index - 1) / 2 + Number(isNearEnd)) +
      signals.task * asked;
    const isPointer = kind === "prose" && (LEAD_IN.test(text) || withoutLinks(text).length < text.length / 2);
    const isMinor = kind === "code" || kind === "listing" || isPointer || inPraise.has(piece);
    return (isMinor ? MINOR_SHARE : 1) * importance * Math.min(weight, Math.sqrt(weight * USUAL_WEIGHT));
  };
}

/** Finds the pieces that stand under a title with one of the cues. A title over most of the report marks nothing out. */
function standingUnder(pieces: readonly Piece[], cues: readonly RegExp[]): Set<Piece> {
  const titleOf = new Map<Piece, Piece>();
  for (const piece of pieces) {
    const { kind, text, weight, parent } = piece;
    const isTitle = kind === "heading" || (weight <= LONGEST_LABEL && LEAD_IN.test(text));
    const title = isTitle && cues.some((cue) => cue.test(text)) ? piece : parent && titleOf.get(parent);
    if (title) titleOf.set(piece, title);
  }
  const sections = [...Map.groupBy(titleOf.keys(), (piece) => titleOf.get(piece)).values()];
  return new Set(sections.filter(({ length }) => length < pieces.length / 2).flat());
}

function withoutLinks(text: string): string {
  return text.includes("](") ? text.replace(LINK, "") : text;
}

/** Lists the paths and identifiers in a text. A path counts as its file's name, and as that name in its folder. */
function namesOf(text: string): string[] {
  const names: string[] = [];
  for (const word of text.match(NAME) ?? []) {
    if (PATH.test(word)) {
      const file = word.lastIndexOf("/");
      names.push(word.slice(word.lastIndexOf("/", file - 1) + 1), word.slice(file + 1));
    } else if (IDENTIFIER.test(word))
      names.push(...word.split(/[./]/).filter((part) => IDENTIFIER.test(part)));
  }
  return names;
}

/** Counts one more use of each distinct key, and returns their terms. */
function countTerms<Key>(terms: Map<Key, Term>, keys: ArrayLike<Key>, user: number): Term[] {
  const used: Term[] = [];
  for (let at = 0; at < keys.length; at++) {
    const key = keys[at] as Key;
    const term = terms.get(key) ?? { worth: 0, uses: 0, lastUser: -1 };
    if (term.lastUser === user) continue;
    if (term.uses++ === 0) terms.set(key, term);
    term.lastUser = user;
    used.push(term);
  }
  return used;
}

function totalOf(terms: readonly Term[]): number {
  let total = 0;
  for (const { worth } of terms) total += worth;
  return total;
}
