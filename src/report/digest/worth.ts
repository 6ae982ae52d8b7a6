// What each piece of a report is worth to the parent, and how that falls once the digest has said the same.
import { hashWords, keywordsOf } from "../../conversation/words.ts";
import { weightOf } from "../../system/text.ts";
import { ABSENCE, CHATTER, PRAISE, SEVERE, STRESS, SUMMARY, VERDICT, WARNING } from "./cues.ts";
import { LEAD_IN, type Piece } from "./pieces.ts";

/** The weight of each signal. All but the last three are exponents of e, so a sentence that has several stands far out. */
export const SIGNALS = {
  /** It stands in a section that sums the report up. */
  summary: 1,
  /** It warns, or stands under a heading that does. */
  warning: 0.6,
  /** It says what is not there or was not done, which the parent cannot infer from silence. */
  absence: 0.6,
  /** Its writer stressed it, or a word of it. Other bold type counts half. */
  emphasis: 0.7,
  /** It is the first statement under its heading, or is near either end of the report, where writers put what matters. */
  position: 0.5,
  /** It uses the task's words, or stands under a heading that does. */
  task: 0.8,
  /** It is the first statement under a heading in the task's words, and so mostly answers one of its questions. */
  answer: 1.2,
  /** It is on the report's subject, whose words are the task's and those that the report keeps coming back to. */
  theme: 1.3,
  /** It brings paths and identifiers that neither the task nor the digest has yet. */
  names: 2,
  /** The parent goes on to use the names that stand beside its task's words. */
  namesAsked: 2,
  /** Its words are not in the digest yet. */
  novelty: 0.6,
};

export type Signals = typeof SIGNALS;

const LINK = /\[[^[\]]{0,200}\]\(https?:[^\s)]{1,500}\)/g;
const NAME = /\w[\w./-]{4,200}\w/g;
const PATH = /\/.+\/|\w\w\.[a-z]{1,5}$/;
const IDENTIFIER = /[a-z][A-Z]|[A-Za-z]_[A-Za-z]/;
const LONG_PATH = /(?<![^\s`(])[^\s`(/]{0,80}\/[^\s/]{1,80}\/\S{1,300}/g;
const CODE_OR_ASIDE = /`[^`]*`|\([^()]*\)/g;
/** What a new name is worth, on a scale where a plain sentence of the usual weight is worth that weight. */
const IDENTIFIER_WORTH = 30;
const PATH_WORTH = 100;
const USUAL_WEIGHT = 80;
/** A name that the report repeats is worth more, up to this many uses. */
const MOST_USES = 4;
/** A word that this many pieces use is one of the report's themes, unless more than this share do, as in a log. */
const THEME_USES = 3;
const THEME_SHARE = 0.3;
const LONGEST_LABEL = 40;
/** A line with fewer words than this, beside its code and paths, only says where something is. */
const STATEMENT_WORDS = 5;
/** A sentence's worth grows with this power of its length. */
const LENGTH_POWER = 0.7;
/** No sentence is worth more than this many plain ones, so that a few cannot push out every name. */
const MOST_TIMES = 40;
/** Code and praise tell the parent little, and a lead-in little without what it leads to. */
const MINOR_SHARE = 0.45;
const PRAISE_SHARE = 0.15;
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

/** The shares of a piece's words that the task has, and that are on the report's subject. Rare words count for more. */
interface Wording {
  asked: number;
  theme: number;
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
    const taskWords = new Set(keywordsOf(task).map(({ hash }) => words.get(hash)));
    const mostUses = Math.max(THEME_USES, THEME_SHARE * pieces.length);
    const isTheme = ({ uses }: Term): boolean => uses >= THEME_USES && uses <= mostUses;
    const wordings = terms.map(({ words }) => ({
      asked: shareOf(words, (word) => taskWords.has(word)),
      theme: shareOf(words, (word) => taskWords.has(word) || isTheme(word)),
    }));

    terms.forEach(({ names }, index) => {
      const nearTask = Math.exp(signals.namesAsked * (wordings[index] as Wording).asked);
      for (const name of names) name.worth = Math.max(name.worth, nearTask);
    });
    for (const [name, term] of names) {
      const repeats = Math.cbrt(Math.min(MOST_USES, term.uses));
      term.worth *= signals.names * repeats * (PATH.test(name) ? PATH_WORTH : IDENTIFIER_WORTH);
    }
    for (const known of countTerms(names, namesOf(task), pieces.length)) known.worth = 0;

    const statementOf = statementWeigher(pieces, wordings, signals);
    this.#novelty = signals.novelty;
    this.#appraisals = terms.map(({ words, names }, index) => ({
      statement: statementOf(pieces[index] as Piece),
      words,
      wordsWorth: totalOf(words),
      names,
    }));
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

/** Returns a function that weighs what one of these pieces says. */
function statementWeigher(
  pieces: readonly Piece[],
  wordings: readonly Wording[],
  signals: Signals,
): (piece: Piece) => number {
  const length = pieces.at(-1)?.end ?? 1;
  const inSummary = standingUnder(pieces, [SUMMARY, VERDICT]);
  const inPraise = standingUnder(pieces, [PRAISE]);
  const matching = (cue: RegExp): Set<Piece | undefined> =>
    new Set(pieces.filter(({ kind, text }) => kind !== "code" && cue.test(text)));
  const [severe, warnings] = [matching(SEVERE), matching(WARNING)];
  const warns = (piece: Piece | undefined): boolean => severe.has(piece) || warnings.has(piece);
  const openings = new Set(
    Array.from(Map.groupBy(pieces, ({ heading }) => heading).values(), (own) => own.find(isStatement)),
  );

  return (piece) => {
    const { kind, text, heading, parent, index, start } = piece;
    if (kind === "frame" || CHATTER.test(text)) return 0;
    const { asked, theme } = wordings[index] as Wording;
    const headingAsked = wordings[heading?.index ?? -1]?.asked ?? 0;
    const isProse = kind === "prose";
    const isNearEnd = Math.min(start, length - start) < END_SHARE * length;
    const importance = Math.exp(
      signals.summary * Number(inSummary.has(piece)) +
        signals.warning * Number(warns(piece) || warns(parent) || severe.has(heading)) +
        signals.absence * Number(ABSENCE.test(text)) +
        signals.emphasis * (Number(isProse && text.includes("**")) / 2 + Number(STRESS.test(text))) +
        signals.position * (Number(openings.has(piece)) + Number(isNearEnd)) +
        signals.task * (asked + headingAsked / 2) +
        signals.answer * Number(openings.has(piece)) * headingAsked ** 2 +
        signals.theme * theme,
    );
    const isMinor = kind === "code" || kind === "listing" || (isProse && LEAD_IN.test(text));
    const share = inPraise.has(piece) ? PRAISE_SHARE : isMinor ? MINOR_SHARE : 1;
    // A link or a path is worth its names, and says nothing more for being long.
    const said = weightOf(withoutLinks(text).replace(LONG_PATH, ""));
    const times = share * importance * (said / USUAL_WEIGHT) ** LENGTH_POWER;
    return (USUAL_WEIGHT * times) / (1 + times / MOST_TIMES);
  };
}

/** Whether a piece says something in words. A character of a dense script counts as half a word. */
function isStatement({ kind, text }: Piece): boolean {
  if (kind !== "prose" || CHATTER.test(text)) return false;
  const words = text.replace(CODE_OR_ASIDE, " ").replace(LONG_PATH, "");
  return (words.match(/[\u3040-\ud7a3]{2}|\p{L}{2,}/gu)?.length ?? 0) >= STATEMENT_WORDS;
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

function shareOf(terms: readonly Term[], isCounted: (term: Term) => boolean): number {
  return totalOf(terms.filter(isCounted)) / (totalOf(terms) || 1);
}
