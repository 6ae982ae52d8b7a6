import { CHARS_PER_TOKEN, countTokens, weightOf } from "../../system/text.ts";
import { digestHeading } from "../wording.ts";
import { Draft } from "./draft.ts";
import {
  findingsAmong,
  type Outline,
  openMattersOf,
  outlineOf,
  severeFindingsOf,
  verdictsOf,
} from "./essentials.ts";
import { fill } from "./fill.ts";
import { DATA_BLOCK, type Piece, piecesOf } from "./pieces.ts";
import { SIGNALS, type Signals, Worth } from "./worth.ts";

interface DigestRequest {
  report: string;
  /** The task that the report answers. It is empty if that is not known. */
  task: string;
  /** Where the whole report is saved. */
  path: string;
  /** The most tokens that the digest may take, its first line included. */
  budget: number;
}

/** About what a gap weighs, with its line break. */
const GAP_WEIGHT = 14;
/** In less room than this, a gap does not count the sections that it hides, which would push out the verdict. */
const TIGHT_ROOM = 200;
/** The most of the room that each kind of essential may take, so that none crowds out the others. */
const VERDICTS_SHARE = 0.15;
const OPEN_MATTERS_SHARE = 0.2;
const SEVERE_SHARE = 0.25;
const SERIES_SHARE = 0.2;
const SECTIONS_SHARE = 0.5;
/** These bound the work: how many essentials of one kind are tried, and how much of the task is read. */
const MOST_OF_A_KIND = 1000;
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
  const draft = new Draft(report, pieces, room, new Set(room < TIGHT_ROOM ? [] : [...sections, ...series]));
  if (report.length > room || !draft.keep(pieces)) {
    keepEssentials(draft, pieces, { sections, series });
    fill(draft, pieces, new Worth(pieces, task.slice(0, LONGEST_TASK), signals));
  }
  // The saved file has U+FFFD for half of a surrogate pair too, and an API would refuse the half.
  return draft.room < 0 ? firstLine : firstLine + draft.toString().toWellFormed();
}

/** Keeps what no digest should lack, the most important first. */
function keepEssentials(draft: Draft, pieces: readonly Piece[], { sections, series }: Outline): void {
  const { room } = draft;
  const keepWithin = (share: number, wanted: readonly Piece[]): void => {
    const spare = Math.max(0, draft.room - share * room);
    for (const piece of wanted.slice(0, MOST_OF_A_KIND)) draft.keep(draft.needs(piece), spare);
  };
  // Where room is short, these two go without their headings.
  const keepAnyhow = (piece: Piece): boolean => draft.keep(draft.needs(piece)) || draft.keep([piece]);
  const last = pieces.at(-1);
  // A line of farewell may follow a closing block of data.
  const closing =
    last?.kind === "listing" ? last : pieces.slice(-2).find(({ text }) => DATA_BLOCK.test(text));
  if (closing?.kind === "listing") keepAnyhow(closing);
  const [verdict, ...otherVerdicts] = verdictsOf(pieces);
  if (verdict) keepAnyhow(verdict);
  keepWithin(OPEN_MATTERS_SHARE, openMattersOf(pieces));
  keepWithin(SEVERE_SHARE, severeFindingsOf(pieces));
  keepWithin(SECTIONS_SHARE, sections);
  keepWithin(VERDICTS_SHARE, otherVerdicts);
  const spareAfterSeries = Math.max(0, draft.room - SERIES_SHARE * room);
  // Half of a series would read as if it were all of it.
  for (const siblings of Map.groupBy(
    findingsAmong(series).slice(0, MOST_OF_A_KIND),
    ({ parent }) => parent,
  ).values())
    draft.keep(
      siblings.reduce<Piece[]>((needed, heading) => draft.needs(heading, needed), []),
      spareAfterSeries,
    );
}
