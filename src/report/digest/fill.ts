// Spends the room that the essentials have left on the pieces that tell the parent most.
import { BACK_REFERENCE } from "./cues.ts";
import type { Draft } from "./draft.ts";
import { LEAD_IN, type Piece } from "./pieces.ts";
import type { Worth } from "./worth.ts";

/** What a gap is held to cost, which is more than it weighs since it breaks the reading, most of all in code. */
const GAP_COST = 20;
const CODE_GAP_COST = 30;
/** A table's head is shared by the rows that follow the first, so the first is charged only a part of it. */
const ROWS_TO_A_HEAD = 4;
/** A heading or a lead-in of fewer characters is a mere label. */
const SHORTEST_STATEMENT = 36;
/** No piece is held to cost less, or one that closes a gap would be worth any price. */
const LEAST_COST = 14;
/** Matches a line with a whole list of arguments, such as a signature, which says something without its body. */
const NAMES_A_CALL = /\w\([^()]*\)/;
const COMMENT = /^\s*(?:\/\/|\/?\*|# |-- )[^\n]*$/;
/** Matches a line of a drawn box, which means little without the rest of its diagram. */
const BOX_LINE = /^\s*[│║].*[│║]$/;
/** These bound the work: how many pieces stay in the running, and how often they are ranked. */
const SHORTLIST = 300;
const ROOM_PER_FURTHER_CANDIDATE = 20;
const ROUNDS = 60;

/** Fills a draft, each time with the piece that adds most for what it and its parents cost. */
export function fill(draft: Draft, pieces: readonly Piece[], worth: Worth): void {
  for (const piece of pieces) if (draft.has(piece.index)) worth.spend(piece);
  const rateOf = (piece: Piece): number => {
    if (piece.weight > draft.room + LEAST_COST) return 0;
    let [gain, cost] = [0, 0];
    for (const needed of withEarlierParts(piece, draft)) {
      gain += worth.of(needed);
      cost += costOf(needed, draft);
    }
    // A paragraph that starts with "This" says less when what it points to is left out.
    const dangles =
      piece.kind === "prose" &&
      !draft.has(piece.index - 1) &&
      piece.parent?.index !== piece.index - 1 &&
      BACK_REFERENCE.test(piece.text);
    return (dangles ? gain / 2 : gain) / Math.max(cost, LEAST_COST);
  };
  const rank = (candidates: readonly Piece[]): Piece[] =>
    candidates
      .map((piece) => ({ piece, rate: rateOf(piece) }))
      .filter(({ rate }) => rate > 0)
      .sort((one, other) => other.rate - one.rate)
      .map(({ piece }) => piece);

  const step = Math.max(1, draft.room / ROUNDS);
  const ranked = rank(pieces.filter((piece) => saysSomething(piece, pieces[piece.index + 1])));
  let candidates = shortlistOf(ranked, SHORTLIST + draft.room / ROOM_PER_FURTHER_CANDIDATE);
  while (candidates.length > 0) {
    const goal = draft.room - step;
    let tried = 0;
    while (tried < candidates.length && draft.room > goal) {
      const needed = withEarlierParts(candidates[tried++] as Piece, draft);
      if (draft.keep(needed)) for (const piece of needed) worth.spend(piece);
    }
    candidates = rank(candidates.slice(tried));
  }
}

/** Lists what a piece needs, with the steps or the code that lead up to it. A chain that cannot fit is cut short. */
function withEarlierParts(piece: Piece, draft: Draft): Piece[] {
  const needed = draft.needs(piece);
  let weight = 0;
  // The list grows while it is read.
  for (const link of needed) {
    weight += link.weight;
    if (link.previous && weight <= 2 * draft.room) draft.needs(link.previous, needed);
  }
  return needed;
}

/** Estimates what a piece costs. It opens a gap, extends what is kept, or closes a gap, so a passage costs least. */
function costOf(piece: Piece, draft: Draft): number {
  const { kind, index, parent, weight, block, closer } = piece;
  const neighbours =
    Number(draft.has(index - 1) || parent?.index === index - 1) + Number(draft.has(index + 1));
  const isTableHead = block === piece && closer === undefined;
  const gap = kind === "code" || closer ? CODE_GAP_COST : GAP_COST;
  return (isTableHead ? weight / ROWS_TO_A_HEAD : weight) + gap * (1 - neighbours);
}

/** Takes the best pieces. Where some must go, repeats go first, or one line of a log could take every place. */
function shortlistOf(ranked: Piece[], places: number): Piece[] {
  if (ranked.length <= places) return ranked;
  return Array.from(Map.groupBy(ranked, ({ text }) => text).values(), ([best]) => best as Piece).slice(
    0,
    places,
  );
}

/** Whether a piece is worth reading by itself. A label, a comment, and a folder's or a struct's first line are kept only for another piece. */
function saysSomething(piece: Piece, next: Piece | undefined): boolean {
  const { kind, text, weight } = piece;
  if (kind === "code")
    return (
      !COMMENT.test(text) &&
      !BOX_LINE.test(text) &&
      (next?.parent !== piece || next.kind !== "code" || NAMES_A_CALL.test(text))
    );
  if (kind === "heading") return weight >= SHORTEST_STATEMENT || next?.parent !== piece;
  if (kind === "prose" && LEAD_IN.test(text))
    return next?.parent !== piece || (weight >= SHORTEST_STATEMENT && /[`*]/.test(text));
  return kind !== "frame";
}
