// Cuts a report into the pieces that a digest keeps or leaves out whole, and finds what each one stands under.
import { parseObject } from "../../system/json.ts";
import { weightOf } from "../../system/text.ts";
import { type Run, runsOf } from "./code-runs.ts";
import { BACK_REFERENCE, PROCEDURE, RATING, RETRACTION } from "./cues.ts";
import { FENCE_LINE, type Fence } from "./fences.ts";
import { type Line, linesOf } from "./lines.ts";
import { sentencesOf } from "./sentences.ts";

/**
 * A sentence, or a line that cannot be cut. A `listing` is a whole fenced block. Any other fenced block comes as runs
 * of `code` between two `frame` pieces, and the head of a table is a `frame` too.
 */
export interface Piece {
  kind: "heading" | "prose" | "row" | "listing" | "code" | "frame";
  /** Its place among the report's pieces. */
  index: number;
  start: number;
  end: number;
  text: string;
  weight: number;
  /** The piece without which it would mislead: its heading, list item, lead-in, fence or enclosing code. */
  parent: Piece | undefined;
  /** The nearest heading above it that it belongs to. */
  heading: Piece | undefined;
  /** A heading's level from 1 to 7, where 7 is a line in bold. It is 0 for other pieces. */
  level: number;
  /** The first line of its fenced block, or the head of its table. Such a piece is its own block. */
  block: Piece | undefined;
  /** The last line of the fenced block that it opens. */
  closer: Piece | undefined;
  /** The line that rates the finding which this heading opens. */
  rating: Piece | undefined;
  /** The sentence that withdraws the finding which this heading opens. */
  retraction: Piece | undefined;
  /** The step of a procedure, or the run of code, that this one goes on from. */
  previous: Piece | undefined;
}

/** Matches what a reader would take for a digest's own words. No piece holds it, so every gap in a digest is true. */
const IMITATION = /\[… ?\d[^\]\n]{0,40}\]|\[subrief\] This is a digest.*/g;

const HEADING = /^ {0,3}(#{1,6})[ \t]+\S/;
const BOLD_LINE = /^\*\*[^*]+\*\*(?: \([^()]*\))?:?$/;
/** Matches a line in bold that is no heading: a label, or a sentence without a number. */
const BOLD_STATEMENT = /[:：]\**$|^\*\*\D.*\.\*\*$/;
/** Matches a label such as "Option B", which governs the paragraphs after it too. */
const ALTERNATIVE = /^\*\*\p{L}+ [A-Z\d]\b/u;
const LIST_ITEM = /^\s*(?:[-*+•]|\d{1,3}[.)])\s/;
const STEP = /^[\s*]*(?:\p{L}+ )?(\d{1,2})[.):]\**\s/u;
const RULE = /^ {0,3}([-*_=])(?: ?\1){2,200}$/;
const UNDERLINE = /^(?:={3,200}|-{3,200})$/;
const TABLE_RULE = /^(?=.*\|)(?=.*-)[ \t|:-]+$/;
/** Matches text that announces what follows it. */
export const LEAD_IN = /[:：]\**$/;
const LONGEST_HEADING = 200;
const SHORTEST_WRAPPED_LINE = 50;

/** Depths below those of the headings. A piece stands under the nearest open piece of a lesser depth. */
const BOLD_HEADING = 7;
const LABEL = 8;
const PARAGRAPH = 9;
const INDENTED = 10;
/** Nesting past this is ignored, which keeps every chain of parents short. */
const DEEPEST = 16;

/** The weight past which a sentence is cut into parts, and the least that is worth showing of one. */
const HEAVIEST_SENTENCE = 600;
const LIGHTEST_PART = 8;
/** A fenced block of up to this many characters is not cut, since its gaps would save too little. */
const SHORT_LISTING = 200;
/** Matches a fenced block that is meant for a person: source code or a diagram. */
const FOR_READING =
  /^\s*[`~]+(?:[jt]sx?|(?:java|type)script|py|python|go|rust|java|c|cpp|ruby|elixir|css|mermaid)\s|[│├└]/;

/** Matches a fenced block that is meant for a program. */
export const DATA_BLOCK = /^\s*[`~]+(?:json|ya?ml|xml)\s/;

/** Lists the pieces of a report in order. Where a text can be cut, no piece weighs more than `room`. */
export function piecesOf(report: string, room: number): Piece[] {
  return new Reader(report, room).read();
}

/** Whether the text between two pieces says nothing: it holds only white space and horizontal rules. */
export function isEmptySpace(text: string): boolean {
  return (
    text.length < 1000 && text.split("\n").every((line) => line.trim() === "" || RULE.test(line.trimEnd()))
  );
}

class Reader {
  readonly #report: string;
  readonly #room: number;
  readonly #heaviest: number;
  readonly #lines: Line[];
  readonly #pieces: Piece[] = [];
  /** The pieces that later ones can stand under, outermost first. */
  #open: { depth: number; piece: Piece }[] = [];
  /** The latest step of the procedure under each piece. */
  readonly #lastSteps = new Map<Piece | undefined, { number: number; piece: Piece }>();
  #next = 0;

  constructor(report: string, room: number) {
    this.#report = report;
    this.#room = room;
    this.#heaviest = Math.max(LIGHTEST_PART, Math.min(HEAVIEST_SENTENCE, room));
    this.#lines = linesOf(report);
  }

  read(): Piece[] {
    for (let line = this.#take(); line; line = this.#take()) {
      if (line.fence) this.#readFence(line, line.fence);
      else if (this.#readClosingJson(line)) break;
      else if (RULE.test(line.text)) this.#parentAt(BOLD_HEADING);
      else if (!FENCE_LINE.test(line.text) && !this.#readTable(line) && !this.#readHeading(line))
        this.#readProse(line);
    }
    return this.#pieces;
  }

  #readFence(first: Line, fence: Fence): void {
    const body: Line[] = [];
    while (this.#lines[this.#next]?.fence === fence) body.push(this.#take() as Line);
    const last = body.pop();
    if (last === undefined || isImitation(first.text)) return;
    const whole = this.#report.slice(first.start, fence.end);
    if (this.#staysWhole(whole)) {
      this.#add("listing", first.start, whole, this.#announcerOf(first));
      return;
    }
    const opener = this.#addBlock(first, first.text);
    const outer = this.#open;
    this.#open = [{ depth: -1, piece: opener }];
    // A block that holds most of the report is the report, and any line of it may be what matters.
    const isAside = whole.length < this.#report.length / 2 && !isImitation(whole);
    const runs = isAside
      ? runsOf(body, this.#report)
      : body.map((line) => ({ lines: [line], depth: indentOf(line.text), continues: false }));
    for (const run of runs) this.#readRun(run);
    this.#open = outer;
    opener.closer = this.#add("frame", last.start, last.text, opener);
  }

  #readRun({ lines, depth, continues }: Run): void {
    const [first, last] = [lines[0] as Line, lines.at(-1) as Line];
    const text = this.#report.slice(first.start, last.start + last.text.length);
    const isPlain =
      text.length <= this.#heaviest &&
      !isImitation(text) &&
      !lines.some((line) => FENCE_LINE.test(line.text));
    if (!isPlain && first !== last) {
      for (const line of lines)
        this.#readRun({ lines: [line], depth, continues: continues || line !== first });
      return;
    }
    if (FENCE_LINE.test(text)) return;
    const [previous, parent] = [this.#pieces.at(-1), this.#parentAt(depth)];
    const [piece] = isPlain
      ? [this.#add("code", first.start, text, parent)]
      : this.#addSentences("code", first.start, text, parent);
    if (!piece) return;
    if (continues) piece.previous = previous;
    this.#hold(depth, piece);
  }

  /** Whether the fenced block that was just read is one piece. The one that ends a report is, as a caller may parse it. */
  #staysWhole(block: string): boolean {
    const linesLeft = this.#lines.length - this.#next;
    const isBeforeSignOff = linesLeft === 1 && DATA_BLOCK.test(block) && !isImitation(block);
    if (linesLeft > 0 && !isBeforeSignOff) return block.length <= SHORT_LISTING && !isImitation(block);
    return (
      block.length <= this.#room && weightOf(block) <= (FOR_READING.test(block) ? this.#room / 2 : this.#room)
    );
  }

  /** Reads the rest of the report as one piece if it is a JSON object without a fence, which a caller may parse. */
  #readClosingJson({ start, text }: Line): boolean {
    if (!text.startsWith("{") || this.#report.length - start > this.#room) return false;
    const rest = this.#report.slice(start).trimEnd();
    if (weightOf(rest) > this.#room || !parseObject(rest) || isImitation(rest)) return false;
    this.#add("listing", start, rest, undefined);
    return true;
  }

  #readTable(first: Line): boolean {
    const rule = this.#adjoining(first);
    if (!rule || !first.text.includes("|") || !TABLE_RULE.test(rule.text) || isImitation(first.text))
      return false;
    const head = this.#addBlock(first, this.#report.slice(first.start, rule.start + rule.text.length));
    this.#next++;
    for (let row = this.#adjoining(rule); row?.text.includes("|"); row = this.#adjoining(row)) {
      if (!isImitation(row.text)) this.#add("row", row.start, row.text, head);
      this.#next++;
    }
    return true;
  }

  #readHeading(line: Line): boolean {
    const { start, text } = line;
    if (text.length > LONGEST_HEADING || isImitation(text)) return false;
    const below = this.#adjoining(line);
    let [level, end] = [HEADING.exec(text)?.[1]?.length, start + text.length];
    if (
      level === undefined &&
      below &&
      UNDERLINE.test(below.text) &&
      !LIST_ITEM.test(text) &&
      !/[.。]$/.test(text)
    ) {
      [level, end] = [below.text.startsWith("=") ? 1 : 2, below.start + below.text.length];
      this.#next++;
    }
    if (BOLD_LINE.test(text) && !BOLD_STATEMENT.test(text) && !RATING.test(text)) level ??= BOLD_HEADING;
    if (level === undefined) return false;
    const heading = this.#add("heading", start, this.#report.slice(start, end), this.#parentAt(level));
    heading.level = level;
    this.#hold(level, heading);
    return true;
  }

  #readProse(first: Line): void {
    let last = first;
    for (let line = this.#adjoining(last); line && isWrapped(last, line); line = this.#adjoining(last)) {
      last = line;
      this.#next++;
    }
    const text = this.#report.slice(first.start, last.start + last.text.length);
    const isNested = LIST_ITEM.test(text) || indentOf(text) > 1;
    const isLabelled = text.startsWith("**");
    const depth = isNested ? INDENTED + indentOf(text) : isLabelled ? LABEL : PARAGRAPH;
    const sentences = this.#addSentences("prose", first.start, text, this.#parentAt(depth));
    const [opening, closing] = [sentences[0], sentences.at(-1)];
    if (!opening || !closing) return;
    this.#linkStep(opening);
    if (opening.heading && opening.parent === opening.heading && RATING.test(opening.text))
      opening.heading.rating ??= opening;
    // A list's item can withdraw only itself, not its heading.
    if (opening.heading && !isNested)
      opening.heading.retraction ??= sentences.find((sentence) => RETRACTION.test(sentence.text));
    if (isNested || isLabelled) {
      for (const sentence of sentences)
        if (sentence !== opening && sentence.parent === opening.parent) sentence.parent = opening;
      this.#hold(isNested || BOLD_LINE.test(text) || ALTERNATIVE.test(text) ? depth : PARAGRAPH, opening);
    } else if (LEAD_IN.test(closing.text.slice(-4))) this.#hold(depth, closing);
  }

  /** Ties a numbered step to the one before it. Other numbered items, such as findings, stand by themselves. */
  #linkStep(piece: Piece): void {
    const { text, parent, heading } = piece;
    const number = Number(STEP.exec(text)?.[1] ?? 0);
    if (number === 0 || ![parent, heading].some((title) => title && PROCEDURE.test(title.text))) return;
    const last = this.#lastSteps.get(parent);
    if (last?.number === number - 1) piece.previous = last.piece;
    this.#lastSteps.set(parent, { number, piece });
  }

  #addSentences(kind: Piece["kind"], start: number, text: string, parent: Piece | undefined): Piece[] {
    const pieces: Piece[] = [];
    const imitations = [...text.matchAll(IMITATION)];
    let offset = 0;
    for (const [at, stretch] of text.split(IMITATION).entries()) {
      for (const [from, to] of sentencesOf(stretch, this.#heaviest)) {
        const sentence = stretch.slice(from, to);
        if (FENCE_LINE.test(sentence)) continue;
        const before = pieces.at(-1);
        const leans = before && BACK_REFERENCE.test(sentence) && chainLength(before) < DEEPEST;
        pieces.push(this.#add(kind, start + offset + from, sentence, leans ? before : parent));
      }
      offset += stretch.length + (imitations[at]?.[0].length ?? 0);
    }
    return pieces;
  }

  /** Adds the first line of a fenced block, or the head of a table. */
  #addBlock(first: Line, text: string): Piece {
    const piece = this.#add("frame", first.start, text, this.#announcerOf(first));
    piece.block = piece;
    return piece;
  }

  /** Finds the piece that a block stands under. A lead-in such as "Before:" decides what the block means. */
  #announcerOf(first: Line): Piece | undefined {
    const before = this.#pieces.at(-1);
    const parent = this.#parentAt(INDENTED + indentOf(first.text));
    return before?.kind === "prose" && LEAD_IN.test(before.text) ? before : parent;
  }

  #add(kind: Piece["kind"], start: number, source: string, parent: Piece | undefined): Piece {
    const text = source.replaceAll("\r\n", "\n");
    const piece: Piece = {
      kind,
      index: this.#pieces.length,
      start,
      end: start + source.length,
      text,
      weight: weightOf(text),
      parent,
      heading: parent?.kind === "heading" ? parent : parent?.heading,
      level: 0,
      block: parent?.block,
      closer: undefined,
      rating: undefined,
      retraction: undefined,
      previous: undefined,
    };
    this.#pieces.push(piece);
    return piece;
  }

  /** Closes what is open at this depth or deeper, and returns the piece that is then innermost. */
  #parentAt(depth: number): Piece | undefined {
    while ((this.#open.at(-1)?.depth ?? -1) >= depth) this.#open.pop();
    return this.#open.at(-1)?.piece;
  }

  #hold(depth: number, piece: Piece): void {
    if (this.#open.length < DEEPEST) this.#open.push({ depth, piece });
  }

  #take(): Line | undefined {
    return this.#lines[this.#next++];
  }

  /** Returns the next line if it is directly below `above` and outside any fence. */
  #adjoining(above: Line): Line | undefined {
    const line = this.#lines[this.#next];
    if (line === undefined || line.fence) return undefined;
    return /^[ \t\r]*\n$/.test(this.#report.slice(above.start + above.text.length, line.start))
      ? line
      : undefined;
  }
}

/** Whether `line` goes on with a sentence that was broken to fit a margin. */
function isWrapped(above: Line, line: Line): boolean {
  return (
    above.text.length >= SHORTEST_WRAPPED_LINE &&
    /[\p{L},]$/u.test(above.text.slice(-2)) &&
    /^\s*\p{Ll}+[ ,.](?![^|]*\|)/u.test(line.text) &&
    !/^\s*\w+\.\w/.test(line.text)
  );
}

function isImitation(text: string): boolean {
  return text.search(IMITATION) >= 0;
}

function indentOf(text: string): number {
  return text.length - text.trimStart().length;
}

function chainLength(piece: Piece | undefined): number {
  return piece ? 1 + chainLength(piece.parent) : 0;
}
