// Which pieces of a report the parent must not miss, and what each of the others is worth to it.
import { hashWords, keywordsOf } from "../../conversation/words.ts";
import { weightOf } from "../../system/text.ts";
import { CHATTER, CORRECTION, FAILURE, LEFT_OPEN, PASS, SEVERE, SUMMARY, VERDICT, WARNING } from "./cues.ts";
import type { Piece } from "./pieces.ts";

/** What makes a piece worth keeping. The first five weights are exponents of e, so several together count for much. */
export const WEIGHTS = {
  /** It stands under a title that sums the report up. */
  summary: 1,
  /** It warns, or says what is not there. */
  alarm: 0.7,
  /** It is the first piece under its title, or is near either end of the report. */
  position: 0.5,
  /** It uses the task's words, or its title does. */
  task: 0.8,
  /** It is on the report's subject, whose words are the task's and those that the report keeps coming back to. */
  theme: 1.3,
  /** It brings paths and identifiers that neither the task nor the digest has yet. */
  names: 1,
  /** Its words are not in the digest yet. */
  novelty: 0.6,
};

export type Weights = typeof WEIGHTS;

/** Matches a block of data, with a fence or without. */
const DATA = /^\s*(?:[`~]+(?:json|ya?ml|xml)\s|[{[]\n)/;
const NAME = /\w[\w./-]{4,200}\w/g;
const PATH = /\/.+\/|\w\w\.[a-z]{1,5}$/;
const IDENTIFIER = /[a-z][A-Z]|[A-Za-z]_[A-Za-z]/;
/** Matches a link or a long path, which is worth its names and says nothing more for being long. */
const ADDRESS = /(?<![^\s`(])[^\s`(/]{0,80}\/[^\s/]{0,80}\/\S{1,300}/g;
/** What a new name is worth, where a plain sentence of the usual weight is worth 1. */
const NAME_WORTH = { path: 12, identifier: 2 };
const USUAL_WEIGHT = 80;
/** A word that this many pieces use is one of the report's themes, unless more than this share do, as in a log. */
const THEME = { uses: 3, share: 0.3 };
/** Code and output tell the parent less than words do. */
const CODE_SHARE = 0.3;
/** The part of a report, at each end, that counts as near that end. */
const END_SHARE = 0.12;
const LONGEST_TITLE = 48;
/** The fewest rows that can be alike, and the shares of them that make a word common, a shape rare, and too many odd. */
const ALIKE = { rows: 12, common: 0.25, rare: 0.1, odd: 0.2 };
const WORD = /\p{L}+|\d+|\p{So}/gu;

/** A word or a name, which all pieces that use it share. */
interface Term {
  id: number;
  worth: number;
  uses: number;
}

export interface Worth {
  /** Returns what a piece would add to the digest as it now stands. */
  of(piece: Piece): number;
  /** Notes that the digest now has a piece: its names are worth no more, and its words half. */
  spend(piece: Piece): void;
}

/** Lists what no digest should lack, kind by kind, the most important first. A title's cue counts for its first piece. */
export function essentialsOf(pieces: readonly Piece[]): Piece[][] {
  const said = pieces.filter((piece) => shareFor(piece) === 1);
  const matching = (cue: RegExp): Piece[] =>
    said.filter(({ text }) => cue.test(text)).map((piece) => firstUnder(piece, pieces));
  const rows = pieces.filter(({ kind }) => kind !== "code" && kind !== "title" && kind !== "frame");
  const summing = [...summariesOf(pieces)];
  // Among corrections and verdicts the last comes first, since a writer can change their mind.
  return [
    // A caller may parse the data that closes a report, even if a line of farewell follows it.
    pieces.slice(-2).filter(({ text }) => DATA.test(text)),
    matching(CORRECTION).reverse(),
    matching(VERDICT).reverse(),
    rows.filter(({ text }) => FAILURE.test(text)),
    oddOnesAmong(rows),
    matching(LEFT_OPEN),
    // A review's summary tends to open with praise and then list the faults, so its lists go first.
    [...summing.filter(({ kind }) => kind === "list"), ...summing],
    matching(SEVERE),
    said.filter(({ kind }) => kind === "prose").slice(0, 1),
  ];
}

function firstUnder(piece: Piece, pieces: readonly Piece[]): Piece {
  const next = pieces[piece.index + 1];
  return piece.kind === "title" && next?.parent === piece ? firstUnder(next, pieces) : piece;
}

/**
 * Finds the pieces with a line that differs from the many alike under the same parent, the rarest first.
 * A line's shape is the common words that it has, so the names and numbers that vary in every line do not count.
 */
function oddOnesAmong(pieces: readonly Piece[]): Piece[] {
  const rows = pieces.flatMap((piece) => piece.text.split(/\n+/).map((line) => ({ piece, line })));
  return [...Map.groupBy(rows, ({ piece }) => piece.parent).values()].flatMap((group) => {
    if (group.length < ALIKE.rows) return [];
    const words = new Map<string, Term>();
    const wordsIn = group.map(({ line }) => countTerms(words, line.match(WORD) ?? []));
    const isCommon = ({ uses }: Term): boolean => uses >= ALIKE.common * group.length;
    const shapes = Map.groupBy(group, (_, at) =>
      wordsIn[at]
        ?.filter(isCommon)
        .map(({ id }) => id)
        .join(),
    );
    const rare = [...shapes.values()].filter(({ length }) => length <= ALIKE.rare * group.length);
    const odd = rare.sort((one, other) => one.length - other.length).flat();
    return odd.length <= ALIKE.odd * group.length ? odd.map(({ piece }) => piece) : [];
  });
}

/** Weighs each piece by what it says and by the names that it brings. Rare words count for more than common ones. */
export function worthOf(pieces: readonly Piece[], task: string, weights: Weights): Worth {
  const [words, names] = [new Map<number, Term>(), new Map<string, Term>()];
  const wordsIn = pieces.map(({ text }) => countTerms(words, hashWords(text)));
  const namesIn = pieces.map((piece) => (shareFor(piece) > 0 ? countTerms(names, namesOf(piece.text)) : []));
  for (const word of words.values()) word.worth = Math.log(1 + pieces.length / word.uses);
  for (const [name, term] of names) term.worth = NAME_WORTH[PATH.test(name) ? "path" : "identifier"];
  for (const known of countTerms(names, namesOf(task))) known.worth = 0;
  const taskWords = new Set(keywordsOf(task).map(({ hash }) => words.get(hash)));
  const isAsked = (word: Term): boolean => taskWords.has(word);
  const isTheme = (word: Term): boolean =>
    isAsked(word) || (word.uses >= THEME.uses && word.uses <= THEME.share * pieces.length);
  const asked = wordsIn.map((own) => shareOf(own, isAsked));
  const summing = summariesOf(pieces);

  // What a piece says is counted for each unit of its words' worth, which falls as the digest uses them.
  const statements = pieces.map((piece) => {
    const { index, start, text, parent } = piece;
    const isNearEnd = Math.abs(start / (pieces.at(-1)?.start || 1) - 0.5) > 0.5 - END_SHARE;
    const lines = text.split("\n");
    const alarms = lines.filter((line) => WARNING.test(line) || SEVERE.test(line));
    const importance =
      weights.summary * Number(summing.has(piece)) +
      weights.alarm * (alarms.length / lines.length) +
      weights.position * (Number(parent?.index === index - 1) + Number(isNearEnd)) +
      weights.task * ((asked[index] ?? 0) + (asked[parent?.index ?? -1] ?? 0) / 2) +
      weights.theme * shareOf(wordsIn[index], isTheme);
    const length = weightOf(text.replace(ADDRESS, "")) / USUAL_WEIGHT;
    const said = shareFor(piece) * Math.exp(importance) * length;
    return said / (totalOf(wordsIn[index]) || 1) ** weights.novelty;
  });
  return {
    of: ({ index }) =>
      (statements[index] ?? 0) * totalOf(wordsIn[index]) ** weights.novelty +
      weights.names * totalOf(namesIn[index]),
    spend({ index }) {
      for (const word of wordsIn[index] ?? []) word.worth /= 2;
      for (const name of namesIn[index] ?? []) name.worth = 0;
    },
  };
}

/** Returns how much of a piece's text counts as a statement. A test that passed asks nothing of the parent. */
function shareFor({ kind, text, parent }: Piece): number {
  if (kind === "frame" || CHATTER.test(text) || (kind === "row" && PASS.test(text))) return 0;
  return kind === "code" || kind === "output" || (kind === "row" && parent?.closer) ? CODE_SHARE : 1;
}

/** Finds the pieces under a short title that sums the report up. A title over most of the report marks nothing out. */
function summariesOf(pieces: readonly Piece[]): Set<Piece> {
  const titleOf = new Map<Piece, Piece>();
  for (const piece of pieces) {
    const isTitle = piece.kind === "title" && piece.text.length <= LONGEST_TITLE && SUMMARY.test(piece.text);
    const title = isTitle ? piece : piece.parent && titleOf.get(piece.parent);
    if (title) titleOf.set(piece, title);
  }
  const sections = [...Map.groupBy(titleOf.keys(), (piece) => titleOf.get(piece)).values()];
  return new Set(sections.filter(({ length }) => length < pieces.length / 2).flat());
}

/** Lists the paths and identifiers in a text. A path counts as its file's name, and as that name in its folder. */
function namesOf(text: string): string[] {
  return (text.match(NAME) ?? []).flatMap((word) => {
    const folders = word.split("/");
    if (PATH.test(word)) return [folders.slice(-2).join("/"), ...folders.slice(-1)];
    return word.split(/[./]/).filter((part) => IDENTIFIER.test(part));
  });
}

/** Counts one more use of each distinct key, and returns their terms. */
function countTerms<Key>(terms: Map<Key, Term>, keys: Iterable<Key>): Term[] {
  return Array.from(new Set(keys), (key) => {
    const term = terms.get(key) ?? { id: terms.size, worth: 0, uses: 0 };
    if (term.uses++ === 0) terms.set(key, term);
    return term;
  });
}

function totalOf(terms: readonly Term[] = []): number {
  return terms.reduce((total, { worth }) => total + worth, 0);
}

function shareOf(terms: readonly Term[] | undefined, isCounted: (term: Term) => boolean): number {
  return totalOf(terms?.filter(isCounted)) / (totalOf(terms) || 1);
}
