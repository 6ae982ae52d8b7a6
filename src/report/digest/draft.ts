// The pieces kept so far, and the text that they make with their gaps. It never grows past its room.
import { weightOf } from "../../system/text.ts";
import { isEmptySpace, type Piece } from "./pieces.ts";

/** Where a piece lies in the saved file. The start and the end of the report are places too. */
interface Place {
  piece: Piece | undefined;
  /** The last line of a gap that ends here, and the first line of one that starts here. */
  gapEnd: number;
  gapStart: number;
  startsLine: boolean;
  endsLine: boolean;
  /** The white space that joins it to the place before, or undefined if text lies between them. */
  join: string | undefined;
  /** The sections that start here or earlier. */
  sections: number;
  isSection: boolean;
}

export class Draft {
  /** The start of the report, each piece at its index plus one, and the end. */
  readonly #places: Place[];
  /** The kept places in order, as indexes. */
  readonly #order: number[];
  readonly #isKept: Uint8Array;
  #room: number;

  /** `room` is a weight. `sections` are the headings that a gap must own up to hiding. */
  constructor(report: string, pieces: readonly Piece[], room: number, sections: ReadonlySet<Piece>) {
    this.#places = placesOf(report, pieces, sections);
    this.#order = [0, pieces.length + 1];
    this.#isKept = new Uint8Array(pieces.length);
    this.#room = room - weightOf(this.#joint(0, pieces.length + 1));
  }

  /** The weight that is still free. It is below 0 if not even one gap fits. */
  get room(): number {
    return this.#room;
  }

  has(index: number): boolean {
    return this.#isKept[index] === 1;
  }

  /** Lists a piece and all that it cannot stand without, less what is kept already. */
  needs(piece: Piece, needed: Piece[] = []): Piece[] {
    for (let link: Piece | undefined = piece; link && !this.has(link.index); link = link.parent) {
      if (needed.includes(link)) break;
      needed.push(link);
      for (const companion of [link.closer, link.rating, link.retraction])
        if (companion) this.needs(companion, needed);
    }
    return needed;
  }

  /** Keeps all of these new pieces if they fit and leave `spare` free, or else none. Returns whether it did. */
  keep(pieces: readonly Piece[], spare = 0): boolean {
    const before = this.#room;
    for (const { index, weight } of pieces) {
      const at = this.#position(index + 1);
      const [left, right] = [this.#order[at - 1] as number, this.#order[at] as number];
      const joints = this.#joint(left, index + 1) + this.#joint(index + 1, right);
      this.#room -= weight + weightOf(joints) - weightOf(this.#joint(left, right));
      this.#order.splice(at, 0, index + 1);
    }
    const fits = this.#room >= spare;
    for (const { index } of pieces) {
      if (fits) this.#isKept[index] = 1;
      else this.#order.splice(this.#position(index + 1), 1);
    }
    if (!fits) this.#room = before;
    return fits;
  }

  /** Returns the text, which starts with a line break. */
  toString(): string {
    return this.#order
      .slice(1)
      .map(
        (place, at) =>
          this.#joint(this.#order[at] as number, place) + (this.#places[place]?.piece?.text ?? ""),
      )
      .join("");
  }

  /** Finds the first position in the order whose place is not before this one. */
  #position(place: number): number {
    let [low, high] = [0, this.#order.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#order[middle] as number) < place) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Returns what stands between two kept places: white space if they are neighbours, or else a gap. */
  #joint(from: number, to: number): string {
    const [left, right] = [this.#places[from] as Place, this.#places[to] as Place];
    if (to === from + 1 && right.join !== undefined) return right.join;
    const hidden = right.sections - left.sections - Number(right.isSection);
    const lines = left.gapStart < right.gapEnd ? `${left.gapStart}-${right.gapEnd}` : left.gapStart;
    const gap = `[… ${lines}${hidden > 0 ? `, ${hidden} section${hidden > 1 ? "s" : ""}` : ""}]`;
    const block = left.piece?.block;
    const isInTable = block !== undefined && block.closer === undefined;
    if (isInTable && right.piece?.block === block) return `\n| ${gap} |\n`;
    // A table ends only at a blank line.
    const before = isInTable ? "\n\n" : left.endsLine ? "\n" : " ";
    return before + gap + (right.piece === undefined ? "" : right.startsLine ? "\n" : " ");
  }
}

function placesOf(report: string, pieces: readonly Piece[], sections: ReadonlySet<Piece>): Place[] {
  let line = 1;
  let lineEnd = report.indexOf("\n");
  /** Gives the line of an offset. The offsets must come in order. */
  const lineAt = (offset: number): number => {
    for (; lineEnd >= 0 && lineEnd < offset; line++) lineEnd = report.indexOf("\n", lineEnd + 1);
    return line;
  };
  const edge = { piece: undefined, startsLine: true, endsLine: true, isSection: false };
  const places: Place[] = [{ ...edge, gapEnd: 0, gapStart: 1, join: undefined, sections: 0 }];
  let [end, count] = [0, 0];
  for (const piece of pieces) {
    const between = report.slice(end, piece.start);
    const startsLine = between.endsWith("\n") || (end === 0 && between.trim() === "");
    const endsLine = /^[^\S\n]*(?:\n|$)/.test(report.slice(piece.end));
    const isSection = sections.has(piece);
    count += Number(isSection);
    places.push({
      piece,
      gapEnd: lineAt(piece.start) - Number(startsLine),
      gapStart: lineAt(piece.end - 1) + Number(endsLine),
      startsLine,
      endsLine,
      join: isEmptySpace(between) ? joinOf(end === 0 ? "\n" : between, piece) : undefined,
      sections: count,
      isSection,
    });
    end = piece.end;
  }
  const join = isEmptySpace(report.slice(end)) ? "" : undefined;
  places.push({ ...edge, gapEnd: lineAt(report.length - 1), gapStart: 0, join, sections: count });
  return places;
}

/** Returns the white space before a piece, with a run of blank lines and rules as one blank line outside code. */
function joinOf(space: string, piece: Piece): string {
  const lines = space.split("\n");
  if (lines.length === 1) return space;
  const isFenced = piece.block?.closer !== undefined && piece.block !== piece;
  return "\n".repeat(isFenced ? lines.length - 1 : Math.min(2, lines.length - 1)) + lines.at(-1);
}
