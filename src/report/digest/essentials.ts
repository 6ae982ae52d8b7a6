// The parts of a report that a digest keeps by rule, before it weighs the rest.
import { CHATTER, LEFT_OPEN, SUMMARY, VERDICT, VERDICT_SENTENCE } from "./cues.ts";
import { LEAD_IN, type Piece } from "./pieces.ts";

/** Matches a short label at the start of a sentence or a list item, such as `**Verdict:**`. */
const LABEL = /^[^:：`\n]{2,36}[:：]/;
const QUESTION = /[?？]\W{0,3}$/;
const QUESTIONS_HEADING = /question|вопрос|问题|質問|질문|fragen|pregunta/i;
/** A question among this many last pieces is put to the parent. An earlier one is mostly the task's, repeated. */
const CLOSING_PIECES = 4;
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
    const hasAnswer = !LEAD_IN.test(text) && VERDICT.test(label);
    if (hasAnswer) found.push({ piece, rank: rankOf(label, piece) });
    else if (VERDICT_SENTENCE.test(text) && !isTitle) found.push({ piece, rank: 2 });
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
  if (/verdict|bottom line|вердикт/i.test(label)) return isLocal ? 2 : 0;
  return isLocal ? 4 : 1;
}

function standsUnder(piece: Piece | undefined, title: Piece): boolean {
  return piece !== undefined && (piece.parent === title || standsUnder(piece.parent, title));
}

/** Lists the questions that a report puts to the parent, and its admissions of work not done. */
export function openMattersOf(pieces: readonly Piece[]): Piece[] {
  return pieces.filter(({ kind, text, index, heading }) => {
    if (kind !== "prose" || LEAD_IN.test(text)) return false;
    const isAsking = index >= pieces.length - CLOSING_PIECES || QUESTIONS_HEADING.test(heading?.text ?? "");
    return LEFT_OPEN.test(text) || (isAsking && QUESTION.test(text));
  });
}

/** Lists the headings of the top-level sections: those of the highest level that has several, and any above them. */
export function sectionsOf(pieces: readonly Piece[]): Piece[] {
  const headings = pieces.filter(({ kind }) => kind === "heading");
  const levels = headings.map(({ level }) => level).sort((one, other) => one - other);
  const top = levels.find((level, at) => level === levels[at + 1]) ?? levels.at(-1) ?? 0;
  return headings.filter(({ level }) => level <= top);
}

/** Lists the pieces of the fenced block that ends a report, or none if it ends otherwise. */
export function closingBlockOf(pieces: readonly Piece[]): Piece[] {
  const opener = pieces.at(-1)?.block;
  return opener?.closer ? pieces.slice(opener.index) : [];
}
