// Chooses the pieces of a report that fit a budget, and writes them out with a gap for each stretch that is missing.
import { CHARS_PER_TOKEN, countTokens, weightOf } from "../../system/text.ts";
import { digestHeading } from "../wording.ts";
import { LEAD_IN, type Piece, piecesOf } from "./pieces.ts";
import { essentialsOf, WEIGHTS, type Weights, type Worth, worthOf } from "./worth.ts";

interface DigestRequest {
  report: string;
  /** The task that the report answers. It is empty if that is not known. */
  task: string;
  /** Where the whole report is saved. */
  path: string;
  /** The most tokens that the digest may take, its first line included. */
  budget: number;
}

/** A list, a table or output that would take more than this share of the room is read by its items or rows. */
const WHOLE_SHARE = 1 / 2;
/** The share of the room that the report's end must leave, so that a closing block cannot crowd out the verdict. */
const LEFT_BY_END = 0.1;
/** The share of the room that each kind of essential may take, so that none crowds out the others. */
const ESSENTIAL_SHARE = 0.15;
/** How often the remaining pieces are ranked anew, as the digest fills. */
const ROUNDS = 24;
/** What each piece is held to cost beyond its weight, so that scraps are not preferred. */
const PIECE_COST = 20;
/** This many characters are read at each end of a huge report, and one character stands for all between them. */
const END_CHARS = 256_000;
const UNREAD = "\uffff";
const LONGEST_TASK = 20_000;
/** Matches what no digest holds: an imitation of its own words, or text that was not read. So every gap is true. */
const BARRED =
  /\[… ?\d[^\]\n]{0,40}\]|\[subrief\] This is a digest|Each gap gives its lines in the report|\uffff/;

/**
 * Returns a report's most useful pieces, word for word and in order, under a first line that says where the rest are.
 * Each gap gives its lines in the saved file, as `[… 12-30]`.
 *
 * If the budget cannot hold the first line, the bare path takes its place. The result fits the budget, with one
 * exception: a path that is over the budget by itself is still returned, alone, since nothing else leads to the report.
 * Only the benchmark passes `weights`.
 */
export function digestOf({ report, task, path, budget }: DigestRequest, weights: Weights = WEIGHTS): string {
  const heading = digestHeading(countTokens(report), path);
  const firstLine = countTokens(heading) <= budget ? heading : path;
  const room = Math.floor(budget) * CHARS_PER_TOKEN - weightOf(firstLine);
  const whole = report.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
  const middle = whole.slice(END_CHARS, -END_CHARS);
  const text = middle === "" ? whole : whole.slice(0, END_CHARS) + UNREAD + whole.slice(-END_CHARS);
  const pieces = piecesOf(text, WHOLE_SHARE * room);
  const worth = worthOf(pieces, task.slice(0, LONGEST_TASK), weights);
  const draft = new Draft(text, pieces, lineBreaksIn(middle), room);
  if (!draft.keep(pieces)) choose(draft, pieces, worth);
  // The saved file has U+FFFD for half of a surrogate pair too, and an API would refuse the half.
  return draft.room < 0 ? firstLine : firstLine + draft.toString().toWellFormed();
}

/** Keeps the report's end, then the essentials, and then whatever adds most for what it and its parents cost. */
function choose(draft: Draft, pieces: readonly Piece[], worth: Worth): void {
  const keep = (piece: Piece, spare = 0): boolean => {
    const needed = draft.needs(piece);
    const fits = standsAlone(piece, pieces[piece.index + 1]) && draft.keep(needed, spare);
    if (fits) for (const kept of needed) worth.spend(kept);
    return fits;
  };
  const rateOf = (piece: Piece): number => {
    const needed = draft.needs(piece);
    const cost = draft.costOf(needed);
    if (cost > draft.room) return 0;
    return needed.reduce((sum, one) => sum + worth.of(one), 0) / (Math.max(0, cost) + PIECE_COST);
  };

  const { room } = draft;
  // The end is the last piece that fits. Where room is short, a sentence goes without its titles.
  for (const piece of pieces.toReversed()) {
    if (keep(piece, LEFT_BY_END * room)) break;
    if (piece.kind === "prose" && standsAlone(piece) && draft.keep([piece])) break;
  }
  for (const wanted of essentialsOf(pieces)) {
    const spare = Math.max(0, draft.room - ESSENTIAL_SHARE * room);
    // The first of a kind may take more than the kind's share, since it can be a whole list.
    for (const piece of wanted) if (keep(piece)) break;
    for (const piece of wanted) keep(piece, spare);
  }
  // Each round drops what no longer fits, and then fills one step of the room with the best of the rest.
  const step = draft.room / ROUNDS;
  let left = pieces.map((piece) => ({ piece, rate: 0 }));
  while (left.length > 0) {
    for (const candidate of left) candidate.rate = rateOf(candidate.piece);
    left = left.filter(({ rate }) => rate > 0).sort((one, other) => one.rate - other.rate);
    const goal = draft.room - step;
    while (draft.room >= goal && left.length > 0) keep(left.pop()?.piece as Piece);
  }
}

/** Whether a piece says something by itself. A title does only if nothing stands under it, and it is no mere label. */
function standsAlone(piece: Piece, next?: Piece): boolean {
  const { kind, text } = piece;
  if (kind === "title") return next?.parent !== piece && !LEAD_IN.test(text) && !/^#[^:：]*$/.test(text);
  const isStrayFence = (kind === "prose" || kind === "row") && /^\s*(?:```|~~~)/.test(text);
  return kind !== "frame" && !isStrayFence;
}

/** A piece as it is written: the white space before it, its weight with that, and its first and last line. */
interface Entry {
  text: string;
  space: string;
  weight: number;
  from: number;
  to: number;
}

/** The pieces kept so far. Every gap is held to be as wide as the widest, so the text never outgrows its room. */
class Draft {
  /** The weight that is still free. It is below 0 if not even one gap fits. */
  room: number;
  readonly #entries: Entry[];
  readonly #gapWeight: number;
  /** The indexes of the kept pieces. The report's two edges count as kept, since no gap lies beyond them. */
  readonly #kept: Set<number>;

  constructor(report: string, pieces: readonly Piece[], unreadLines: number, room: number) {
    let [end, line] = [0, 1];
    this.#entries = pieces.map(({ start, text }) => {
      const between = report.slice(end, start).split("\n");
      const space = "\n".repeat(end === 0 ? 1 : Math.min(2, between.length - 1)) + between.at(-1);
      const from = line + between.length - 1;
      const isCut = start <= END_CHARS && END_CHARS < start + text.length;
      [end, line] = [start + text.length, from + lineBreaksIn(text) + (isCut ? unreadLines : 0)];
      return { text, space, weight: BARRED.test(text) ? Infinity : weightOf(space + text), from, to: line };
    });
    this.#gapWeight = `\n[… ${line}-${line}]`.length;
    this.#kept = new Set([-1, pieces.length]);
    this.room = room - this.#gapWeight;
  }

  /** Lists a piece and all that it cannot stand without, less what is kept already, in the report's order. */
  needs(piece: Piece): Piece[] {
    const needed: Piece[] = [];
    for (let link: Piece | undefined = piece; link && !this.#kept.has(link.index); link = link.parent) {
      needed.unshift(link);
      if (link.closer) needed.push(link.closer);
    }
    return needed;
  }

  /** Returns what these new pieces would take. Each one splits a gap, shortens one or closes one. */
  costOf(pieces: readonly Piece[]): number {
    return pieces.reduce((cost, { index }, at) => {
      const follows = this.#kept.has(index - 1) || pieces[at - 1]?.index === index - 1;
      const gaps = 1 - Number(follows) - Number(this.#kept.has(index + 1));
      return cost + (this.#entries[index] as Entry).weight + gaps * this.#gapWeight;
    }, 0);
  }

  /** Keeps all of these new pieces if they fit and leave `spare` free, or else none. Returns whether it did. */
  keep(pieces: readonly Piece[], spare = 0): boolean {
    const room = this.room - this.costOf(pieces);
    if (room < spare) return false;
    this.room = room;
    for (const { index } of pieces) this.#kept.add(index);
    return true;
  }

  /** Returns the text, which starts with a line break. */
  toString(): string {
    let gap: Entry | undefined;
    const parts = this.#entries.map((entry, index) => {
      if (this.#kept.has(index))
        return (this.#kept.has(index - 1) ? entry.space : entry.space.replace("\n\n", "\n")) + entry.text;
      if (this.#kept.has(index - 1)) gap = entry;
      if (!gap || !this.#kept.has(index + 1)) return "";
      return `${gap.space.includes("\n") ? "\n" : " "}[… ${gap.from}${gap.from < entry.to ? `-${entry.to}` : ""}]`;
    });
    return parts.join("");
  }
}

function lineBreaksIn(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}
