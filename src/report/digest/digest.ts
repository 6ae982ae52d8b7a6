import { CHARS_PER_TOKEN, countTokens, weightOf } from "../../system/text.ts";
import { digestHeading } from "../wording.ts";
import { Draft } from "./draft.ts";
import { closingBlockOf, openMattersOf, sectionsOf, verdictsOf } from "./essentials.ts";
import { type Piece, piecesOf } from "./pieces.ts";
import { SIGNALS, type Signals, Worth } from "./worth.ts";

export interface DigestRequest {
  report: string;
  /** The task that the report answers. It is empty if that is not known. */
  task: string;
  /** Where the whole report is saved. */
  path: string;
  /** The most tokens that the digest may take, its first line included. */
  budget: number;
}

/** The weight past which a sentence is cut into parts, and the least that is worth showing of one. */
const HEAVIEST_PIECE = 600;
const LIGHTEST_PIECE = 8;
/** About what a gap weighs, with its line break. */
const GAP_WEIGHT = 12;
/** The most of the room that each kind of essential may take, so that none crowds out the others. */
const VERDICTS_SHARE = 0.15;
const OPEN_MATTERS_SHARE = 0.2;
const SECTIONS_SHARE = 0.3;
/** These bound the work of weighing: the pieces that are considered at least, and the times that they are ranked. */
const SHORTLIST = 600;
const ROUNDS = 100;
const LONGEST_TASK = 20_000;

/**
 * Returns a report's most useful lines and sentences, word for word and in order, under a first line that says where
 * the rest are. Each gap gives its lines in the saved file, as `[… 12-30]`.
 *
 * If the budget cannot hold the first line, the bare path takes its place. The result fits the budget, with one
 * exception: a path that is over the budget by itself is still returned, alone, since nothing else leads to the report.
 * Only the benchmark passes `signals`.
 */
export function digestOf({ report, task, path, budget }: DigestRequest, signals: Signals = SIGNALS): string {
  const heading = digestHeading(countTokens(report), path);
  const firstLine = countTokens(heading) <= budget ? heading : path;
  const room = Math.floor(budget) * CHARS_PER_TOKEN - weightOf(firstLine);
  if (room < LIGHTEST_PIECE) return firstLine;

  const pieces = piecesOf(report, Math.max(LIGHTEST_PIECE, Math.min(HEAVIEST_PIECE, room - 2 * GAP_WEIGHT)));
  const sections = sectionsOf(pieces);
  const draft = new Draft(report, pieces, room, new Set(sections));
  if (report.length > room || !draft.keep(pieces)) {
    keepEssentials(draft, pieces, sections);
    fill(draft, pieces, new Worth(pieces, task.slice(0, LONGEST_TASK), signals));
  }
  // The saved file has U+FFFD for half of a surrogate pair too, and an API would refuse the half.
  return draft.room < 0 ? firstLine : firstLine + draft.toString().toWellFormed();
}

function keepEssentials(draft: Draft, pieces: readonly Piece[], sections: readonly Piece[]): void {
  const { room } = draft;
  const keepWithin = (share: number, wanted: readonly Piece[]): void => {
    const spare = Math.max(0, draft.room - share * room);
    for (const piece of wanted.slice(0, SHORTLIST)) draft.keep(draft.needs(piece), spare);
  };
  const [opener, ...rest] = closingBlockOf(pieces);
  if (opener && rest.reduce((total, { weight }) => total + weight, 0) <= room)
    draft.keep([...new Set([...draft.needs(opener), ...rest])]) || draft.keep([opener, ...rest]);
  const [verdict, ...otherVerdicts] = verdictsOf(pieces);
  // Where room is short, the verdict goes without its headings.
  if (verdict && !draft.keep(draft.needs(verdict))) draft.keep([verdict]);
  keepWithin(OPEN_MATTERS_SHARE, openMattersOf(pieces));
  keepWithin(SECTIONS_SHARE, sections);
  keepWithin(VERDICTS_SHARE, otherVerdicts);
}

/** Fills the room that is left, each time with the piece that adds most for what it and its parents weigh. */
function fill(draft: Draft, pieces: readonly Piece[], worth: Worth): void {
  for (const piece of pieces) if (draft.has(piece.index)) worth.spend(piece);
  const rate = (piece: Piece): number => {
    let [gain, cost] = [0, 0];
    for (const needed of draft.needs(piece)) {
      const { index, parent, weight } = needed;
      // A piece opens a gap, extends what is kept, or closes a gap. Scattered pieces thus cost more than a passage.
      const neighbours =
        Number(draft.has(index - 1) || parent?.index === index - 1) + Number(draft.has(index + 1));
      gain += worth.of(needed);
      cost += weight + 1 + GAP_WEIGHT * (1 - neighbours);
    }
    return cost > draft.room + GAP_WEIGHT ? 0 : gain / Math.max(cost, GAP_WEIGHT);
  };
  const rank = (candidates: readonly Piece[]): Piece[] =>
    candidates
      .map((piece) => ({ piece, rate: rate(piece) }))
      .filter(({ rate }) => rate > 0)
      .sort((one, other) => other.rate - one.rate)
      .map(({ piece }) => piece);

  const step = Math.max(1, draft.room / ROUNDS);
  let candidates = rank(pieces.filter(({ kind }) => kind !== "frame")).slice(0, SHORTLIST + draft.room / 20);
  while (candidates.length > 0) {
    const goal = draft.room - step;
    let tried = 0;
    while (tried < candidates.length && draft.room > goal) {
      const needed = draft.needs(candidates[tried++] as Piece);
      if (draft.keep(needed)) for (const piece of needed) worth.spend(piece);
    }
    candidates = rank(candidates.slice(tried));
  }
}
