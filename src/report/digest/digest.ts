import { CHARS_PER_TOKEN, countTokens, weightOf } from "../../system/text.ts";
import { digestHeading } from "../wording.ts";
import { Draft } from "./draft.ts";
import { openMattersOf, type Outline, outlineOf, severeFindingsOf, verdictsOf } from "./essentials.ts";
import { LEAD_IN, type Piece, piecesOf } from "./pieces.ts";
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

/** About what a gap weighs, with its line break. */
const GAP_WEIGHT = 12;
/** What a gap is held to cost, which is more than it weighs since it breaks the reading, most of all in code. */
const GAP_COST = 20;
const CODE_GAP_COST = 30;
/** A table's head is shared by the rows that follow the first, so the first is charged only a part of it. */
const ROWS_TO_A_HEAD = 4;
/** A heading or a lead-in of fewer characters is a mere label. */
const SHORTEST_STATEMENT = 36;
/** The most of the room that each kind of essential may take, so that none crowds out the others. */
const VERDICTS_SHARE = 0.15;
const OPEN_MATTERS_SHARE = 0.2;
const SEVERE_SHARE = 0.25;
const SERIES_SHARE = 0.2;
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
  if (room < 0) return firstLine;

  const pieces = piecesOf(report, room - 2 * GAP_WEIGHT);
  const { sections, series } = outlineOf(pieces);
  const draft = new Draft(report, pieces, room, new Set([...sections, ...series]));
  if (report.length > room || !draft.keep(pieces)) {
    keepEssentials(draft, pieces, { sections, series });
    fill(draft, pieces, new Worth(pieces, task.slice(0, LONGEST_TASK), signals));
  }
  // The saved file has U+FFFD for half of a surrogate pair too, and an API would refuse the half.
  return draft.room < 0 ? firstLine : firstLine + draft.toString().toWellFormed();
}

function keepEssentials(draft: Draft, pieces: readonly Piece[], { sections, series }: Outline): void {
  const { room } = draft;
  const keepWithin = (share: number, wanted: readonly Piece[]): void => {
    const spare = Math.max(0, draft.room - share * room);
    for (const piece of wanted.slice(0, SHORTLIST)) draft.keep(draft.needs(piece), spare);
  };
  // Where room is short, these two go without their headings.
  const keepAnyhow = (piece: Piece): boolean => draft.keep(draft.needs(piece)) || draft.keep([piece]);
  const last = pieces.at(-1);
  if (last?.kind === "listing") keepAnyhow(last);
  const [verdict, ...otherVerdicts] = verdictsOf(pieces);
  if (verdict) keepAnyhow(verdict);
  keepWithin(OPEN_MATTERS_SHARE, openMattersOf(pieces));
  keepWithin(SEVERE_SHARE, severeFindingsOf(pieces));
  keepWithin(SECTIONS_SHARE, sections);
  keepWithin(VERDICTS_SHARE, otherVerdicts);
  const spareAfterSeries = Math.max(0, draft.room - SERIES_SHARE * room);
  // Half of a series would read as if it were all of it.
  for (const siblings of Map.groupBy(series.slice(0, SHORTLIST), ({ parent }) => parent).values())
    draft.keep(
      siblings.reduce<Piece[]>((needed, heading) => draft.needs(heading, needed), []),
      spareAfterSeries,
    );
}

/** Fills the room that is left, each time with the piece that adds most for what it and its parents weigh. */
function fill(draft: Draft, pieces: readonly Piece[], worth: Worth): void {
  for (const piece of pieces) if (draft.has(piece.index)) worth.spend(piece);
  const rate = (piece: Piece): number => {
    let [gain, cost] = [0, 0];
    for (const needed of draft.needs(piece)) {
      const { kind, index, parent, weight, closer } = needed;
      // A piece opens a gap, extends what is kept, or closes a gap. Scattered pieces thus cost more than a passage.
      const neighbours =
        Number(draft.has(index - 1) || parent?.index === index - 1) + Number(draft.has(index + 1));
      const gap = kind === "code" || closer ? CODE_GAP_COST : GAP_COST;
      gain += worth.of(needed);
      cost +=
        (kind === "frame" && parent?.closer !== needed && !closer ? weight / ROWS_TO_A_HEAD : weight) +
        gap * (1 - neighbours);
    }
    return piece.weight > draft.room + GAP_WEIGHT ? 0 : gain / Math.max(cost, GAP_WEIGHT);
  };
  const rank = (candidates: readonly Piece[]): Piece[] =>
    candidates
      .map((piece) => ({ piece, rate: rate(piece) }))
      .filter(({ rate }) => rate > 0)
      .sort((one, other) => other.rate - one.rate)
      .map(({ piece }) => piece);

  const step = Math.max(1, draft.room / ROUNDS);
  let candidates = rank(pieces.filter((piece) => saysSomething(piece, pieces[piece.index + 1]))).slice(
    0,
    SHORTLIST + draft.room / 20,
  );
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

/** Whether a piece is worth reading by itself. A label, and a line deep inside code, are kept only for another piece. */
function saysSomething(piece: Piece, next: Piece | undefined): boolean {
  const { kind, text, weight, parent, block } = piece;
  if (kind === "code") return parent === block || parent?.parent === block;
  if (kind === "heading") return weight >= SHORTEST_STATEMENT || next?.parent !== piece;
  if (kind === "prose" && LEAD_IN.test(text))
    return next?.parent !== piece || (weight >= SHORTEST_STATEMENT && /[`*]/.test(text));
  return kind !== "frame";
}
