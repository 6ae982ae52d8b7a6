// The parts of a report that a digest keeps by rule, before it weighs the rest.
import {
  CHATTER,
  FINDING,
  HARM,
  LEFT_OPEN,
  LEFT_OPEN_HEADING,
  SEVERE,
  SUMMARY,
  VERDICT,
  VERDICT_SENTENCE,
} from "./cues.ts";
import { LEAD_IN, type Piece } from "./pieces.ts";

/** Matches a short label at the start of a sentence or a list item, such as `**Verdict:**`. */
const LABEL = /^[^:：`\n]{2,36}[:：]/;
const QUESTION = /[?？]\W{0,3}$/;
/** Matches a heading that is one of a series, such as "Finding 2", "3. Cache" or "[LOW] Noise". */
const IN_SERIES = /^\W*(?:(?:\p{L}+ )?#?\d+[a-z]?|HIGH|MEDIUM|LOW)\b/u;
/**
 * A question among this many last pieces is put to the parent. An earlier one is too, unless the report asks more
 * than a few, which are then mostly the task's, repeated.
 */
const CLOSING_PIECES = 4;
const FEW_QUESTIONS = 2;
const LONGEST_TITLE = 48;

/** Lists the sentences that may give the report's answer, the likeliest first. Without a sign of one, it is the opening. */
export function verdictsOf(pieces: readonly Piece[]): Piece[] {
  const found: { piece: Piece; rank: number }[] = [];
  let announcer: { title: Piece; rank: number } | undefined;
  for (const piece of pieces) {
    const { kind, text } = piece;
    if (kind !== "heading" && kind !== "prose") continue;
    const label = LABEL.exec(text)?.[0] ?? "";
    const isTitle = kind === "heading" || LEAD_IN.test(text);
    const hasAnswer = VERDICT.test(label) && /[^\s*]/.test(text.slice(label.length));
    if (hasAnswer) found.push({ piece, rank: rankOf(label, piece) });
    else if (VERDICT_SENTENCE.test(text) && kind === "prose") found.push({ piece, rank: 2 });
    if (
      isTitle &&
      text.length <= LONGEST_TITLE &&
      (VERDICT.test(text) || (kind === "heading" && SUMMARY.test(text)))
    )
      announcer = { title: piece, rank: VERDICT.test(text) ? rankOf(text, piece) : 3 };
    else if (announcer && !isTitle && !CHATTER.test(text)) {
      if (standsUnder(piece, announcer.title)) found.push({ piece, rank: announcer.rank });
      announcer = undefined;
    }
  }
  // Among equals the last comes first, since a writer can change their mind.
  const ranked = found
    .reverse()
    .sort((one, other) => one.rank - other.rank)
    .filter(({ rank }) => rank < 4);
  const opening = pieces.find(
    ({ kind, text }) => kind === "prose" && !CHATTER.test(text) && !LEAD_IN.test(text),
  );
  return ranked.length === 0 && opening ? [opening] : ranked.map(({ piece }) => piece);
}

/** Ranks a verdict's label: the word itself first, and last a label that judges only one finding of many. */
function rankOf(label: string, piece: Piece): number {
  const isLocal = piece.kind !== "heading" && piece.heading !== undefined && /\d/.test(piece.heading.text);
  if (/verdict|bottom line|answer|вердикт/i.test(label)) return isLocal ? 2 : 0;
  return isLocal ? 4 : 1;
}

function standsUnder(piece: Piece | undefined, title: Piece): boolean {
  return piece !== undefined && (piece.parent === title || standsUnder(piece.parent, title));
}

/** Lists the questions that a report puts to the parent, and its admissions of work not done. */
export function openMattersOf(pieces: readonly Piece[]): Piece[] {
  const questions = pieces.filter(({ kind, text }) => kind === "prose" && QUESTION.test(text));
  const firstAsked = questions.length <= FEW_QUESTIONS ? 0 : pieces.length - CLOSING_PIECES;
  return pieces.filter(({ kind, text, index, parent, heading }) => {
    if (kind !== "prose" || LEAD_IN.test(text)) return false;
    if (LEFT_OPEN.test(text) || (index >= firstAsked && QUESTION.test(text))) return true;
    const isListed = (title: Piece | undefined): boolean =>
      title !== undefined && title.text.length <= LONGEST_TITLE && LEFT_OPEN_HEADING.test(title.text);
    return isListed(parent) || (isListed(heading) && QUESTION.test(text));
  });
}

export interface Outline {
  /** The headings of the highest level that has several, and any above them. */
  sections: Piece[];
  /** The numbered or rated headings directly under those, which are mostly findings or steps. */
  series: Piece[];
}

/** Finds the headings that a digest either shows or counts in a gap. */
export function outlineOf(pieces: readonly Piece[]): Outline {
  const headings = pieces.filter(({ kind }) => kind === "heading");
  const levels = headings.map(({ level }) => level).sort((one, other) => one - other);
  const top = levels.find((level, at) => level === levels[at + 1]) ?? levels.at(-1) ?? 0;
  return {
    sections: headings.filter(({ level }) => level <= top),
    series: headings.filter(
      ({ level, heading, text }) => level > top && (heading?.level ?? 0) <= top && IN_SERIES.test(text),
    ),
  };
}

/** Picks the headings of a series that are findings. Other numbered headings say little without their text. */
export function findingsAmong(series: readonly Piece[]): Piece[] {
  const isFinding = (title: Piece | undefined): boolean => title !== undefined && FINDING.test(title.text);
  const owners = new Set(
    series.filter((title) => isFinding(title) || title.rating).map(({ parent }) => parent),
  );
  return series.filter(({ parent }) => owners.has(parent) || isFinding(parent));
}

/** Lists the findings of the highest severity: what carries such a label or stands directly under one, and then what tells of harm. */
export function severeFindingsOf(pieces: readonly Piece[]): Piece[] {
  const isLabelled = ({ text }: Piece): boolean => SEVERE.test(text.slice(0, LONGEST_TITLE));
  const labelled = pieces.filter((piece) => {
    const { kind, text, parent } = piece;
    if (kind === "row") return SEVERE.test(text);
    if (kind !== "heading" && (kind !== "prose" || LEAD_IN.test(text))) return false;
    if (isLabelled(piece) || (kind === "heading" && SEVERE.test(text))) return true;
    return parent?.kind === "heading" && parent.text.length <= LONGEST_TITLE && isLabelled(parent);
  });
  return [...labelled, ...pieces.filter(({ kind, text }) => kind === "prose" && HARM.test(text))];
}
