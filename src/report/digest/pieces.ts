// Reads a report, in Markdown as loose as models write it, into the pieces that a digest keeps whole or not at all.
import { weightOf } from "../../system/text.ts";
import { CORRECTION, PASS, SEQUEL } from "./cues.ts";

/** A stretch of the report. Only white space and horizontal rules lie between one piece and the next. */
export interface Piece {
  /**
   * A `title` is a heading or a lead-in, and a `list` is a whole list, item or table. A table or output that is too
   * long to be one piece comes as a `row` for each line, and its head or its fences are each a `frame`.
   */
  kind: "title" | "prose" | "list" | "code" | "output" | "row" | "frame";
  index: number;
  start: number;
  text: string;
  /** The piece without which it would mislead: its title, its frame, or the start of its item. */
  parent: Piece | undefined;
  /** The fence that closes the block which it opens. */
  closer?: Piece;
}

/** A line that is not blank. Its span has its indent and its text does not. */
interface Line {
  start: number;
  end: number;
  text: string;
  indent: number;
  followsBlank: boolean;
  /** How many lines further on the fenced block that it opens is closed, or 0 if it opens none. */
  fenced: number;
}

type Lines = [Line, ...Line[]];

interface Block {
  kind: "fence" | "heading" | "list" | "table" | "paragraph";
  lines: Lines;
}

const LIST_ITEM = /^(?:[-*+•]|\d{1,3}[.)])\s/;
const RULE = /^ {0,3}([-*_=])(?: ?\1){2,200}\s*$/;
const HEADING = /^#{1,6}\s.{1,300}$|^\*\*[^*]{1,200}[^*.]\*\*(?: \([^()]*\))?:?$/;
const FENCE = /^(`{3,40}|~{3,40})([^`]{0,200})$/;
const TABLE_RULE = /^(?=.*\|)(?=.*-)[\s|:-]+$/;
const DEEPEST_FENCE = 8;
/** Matches text that announces what follows it. */
export const LEAD_IN = /[:：]\*{0,2}$/;
/** Matches a fenced block that names no programming language, or begins at a prompt. */
const OUTPUT = /^\s*[`~]+(?:(?:te?xt|log|console|output)?[^\S\n]*\n|\w*\s+\$ )/;
const MARKDOWN = /^[`~]+(?:markdown|md)$/;
/** Matches a line of a program, of JSON or YAML, or of a drawn box, none of which can spare a line. */
const PROGRAM = /(?:[;{\\│]|\):|&&)$|^(?:(?:WHERE|where|cd|rm|mv|sudo|export) |"[^"]*":|[a-z][\w.-]*:$)/;
const SQL =
  /^(?:SELECT|WITH \w+ AS|INSERT INTO|UPDATE [\w."]+(?: SET\b|$)|DELETE FROM|(?:CREATE|ALTER|DROP) [A-Z]+|delete from|insert into|update [\w."]+(?: set\b|$))/;
/** The share of lines that must look the part, for code in a fence, for code with no fence, and for a test run. */
const SHARE = { fenced: 1 / 16, bare: 1 / 3, passes: 1 / 3 };
/** Matches a span of inline code, which is skipped, or the end of a sentence. A line's end is one unless it wraps. */
const CODE_OR_STOP =
  /`[^`\n]{1,300}`|([.!?।؟][*_"”')]{0,3}(?=\s+[^\s\p{Ll}])|[。！？][」』）*]{0,3}|\n(?:(?<![^\n]{50}\n)|(?=\*)))/gu;
const ABBREVIATION = /(?:\b(?:e\.g|i\.e|vs|cf|[A-Z])|\.\.)\.$/;
/** A shorter start, such as a list's number or a label, belongs to the sentence after it. */
const SHORTEST_SENTENCE = 16;
/** A longer text with no full stop is no statement, and is cut into parts that end at a space if they can. */
const LONGEST_SENTENCE = 1000;
const PART = /\S(?:.{0,160}\S(?!\S)|\S{0,80})/gsu;
/** A paragraph of more lines is output, whose lines do not wrap. */
const LONGEST_PARAGRAPH = 16;
/** The levels of a line in bold, and of one that ends in a colon. That one is a title for the next block alone. */
const LEVEL = { bold: 7, label: 8 };
/** Lists are opened up to this depth, which keeps the work linear. */
const DEEPEST = 6;

/** Lists the pieces of a report in order. A list, a table or output is one piece unless it weighs over `heaviest`. */
export function piecesOf(report: string, heaviest: number): Piece[] {
  const pieces: Piece[] = [];
  read(linesOf(report), undefined, 0);
  return pieces;

  /** Reads the report, or the inside of an item. A block stands under its lead-in, or else under its heading. */
  function read(all: readonly Line[], outer: Piece | undefined, depth: number): void {
    const headings: { level: number; piece: Piece }[] = [];
    let leadIn: Piece | undefined;
    for (const { kind, lines } of blocksOf(all)) {
      const leadsIn = LEAD_IN.test(textOf(lines).slice(-3));
      const level =
        kind === "heading" ? lines[0].text.search(/[^#]/) || LEVEL[leadsIn ? "label" : "bold"] : 0;
      while (level > 0 && (headings.at(-1)?.level ?? 0) >= level) headings.pop();
      if (level > 0 || (kind === "paragraph" && leadsIn)) leadIn = undefined;
      const parent = leadIn ?? headings.at(-1)?.piece ?? outer;
      if (kind === "heading") headings.push({ level, piece: addLines("title", lines, parent) });
      else if (kind === "list") readList(lines, parent, depth);
      else if (kind === "table") readTable(lines, parent);
      else if (kind === "fence") readFence(lines, parent, depth);
      else if (lines.length > 1 && isProgram(lines, SHARE.bare)) addLines("code", lines, parent);
      else if (lines.length > LONGEST_PARAGRAPH) for (const line of lines) readProse([line], parent);
      else readProse(lines, parent);
      leadIn = kind === "paragraph" && leadsIn ? pieces.at(-1) : undefined;
      if (leadIn) leadIn.kind = "title";
      if (!leadsIn && headings.at(-1)?.level === LEVEL.label) headings.pop();
    }
  }

  /** Reads a list whole, or else item by item. An item that is too long is read as a report under its first sentence. */
  function readList(lines: Lines, parent: Piece | undefined, depth: number): void {
    for (const item of fits(lines) ? [lines] : blocksOf(lines, true).map((block) => block.lines)) {
      if (fits(item) || depth > DEEPEST) {
        addLines("list", item, parent);
        continue;
      }
      const first = pieces.length;
      // Without its text, the item's first line opens a paragraph.
      read(item.with(0, { ...item[0], text: "" }), parent, depth + 1);
      for (const piece of pieces.slice(first + 1)) if (piece.parent === parent) piece.parent = pieces[first];
    }
  }

  function readTable(lines: Lines, parent: Piece | undefined): void {
    if (fits(lines)) return void addLines("list", lines, parent);
    const head = addLines("frame", lines.slice(0, 2), parent);
    for (const line of lines.slice(2)) addLines("row", [line], head);
  }

  /** Reads a fenced block. Code is never cut, since a part of a script or a patch does something else. */
  function readFence(lines: Lines, parent: Piece | undefined, depth: number): void {
    const isOutput =
      shareMatching(lines, PASS) >= SHARE.passes ||
      (OUTPUT.test(textOf(lines)) && !isProgram(lines, SHARE.fenced));
    const isDocument = MARKDOWN.test(lines[0].text) && depth <= DEEPEST;
    if (fits(lines) || !(isOutput || isDocument))
      return void addLines(isOutput ? "output" : "code", lines, parent);
    const opener = addLines("frame", [lines[0]], parent);
    if (isDocument) read(lines.slice(1, -1), opener, depth + 1);
    else for (const line of lines.slice(1, -1)) addLines("row", [line], opener);
    opener.closer = addLines("frame", lines.slice(-1), opener);
  }

  function readProse(lines: Lines, parent: Piece | undefined): void {
    for (const [offset, text] of statementsOf(textOf(lines)))
      add("prose", lines[0].start + offset, text, parent);
  }

  function addLines(kind: Piece["kind"], lines: readonly Line[], parent: Piece | undefined): Piece {
    return add(kind, (lines[0] as Line).start, textOf(lines), parent);
  }

  function add(kind: Piece["kind"], start: number, text: string, parent: Piece | undefined): Piece {
    pieces.push({ kind, index: pieces.length, start, text, parent });
    return pieces.at(-1) as Piece;
  }

  function textOf(lines: readonly Line[]): string {
    return report.slice(lines[0]?.start, lines.at(-1)?.end);
  }

  function fits(lines: Lines): boolean {
    return weightOf(textOf(lines)) <= heaviest;
  }
}

/**
 * Lists the lines that say something, and pairs their fences. Models nest fences of one length, so a fence that names
 * a language always opens a block. One that is never closed opens none, or it would swallow the rest of the report.
 */
function linesOf(report: string): Line[] {
  const lines: Line[] = [];
  const open: { marker: string; at: number }[] = [];
  let [start, followsBlank] = [0, true];
  for (const raw of report.split("\n")) {
    const [text, length] = [raw.trim(), raw.trimEnd().length];
    const isBlank = text === "" || RULE.test(raw);
    const [, marker, label] = FENCE.exec(text) ?? [];
    const depth = marker && !label ? open.findLastIndex((fence) => fence.marker === marker) : -1;
    const opener = depth < 0 ? undefined : open.splice(depth)[0];
    if (opener) (lines[opener.at] as Line).fenced = lines.length - opener.at;
    else if (marker && open.push({ marker, at: lines.length }) > DEEPEST_FENCE) open.shift();
    if (!isBlank)
      lines.push({ start, end: start + length, text, indent: length - text.length, followsBlank, fenced: 0 });
    [start, followsBlank] = [start + raw.length + 1, isBlank];
  }
  return lines;
}

/** Groups lines into blocks. A list holds all that is indented under its items. With `byItem`, each item is a block. */
function blocksOf(lines: readonly Line[], byItem = false): Block[] {
  const blocks: Block[] = [];
  for (let at = 0; at < lines.length; at++) {
    const [line, block] = [lines[at] as Line, blocks.at(-1)];
    const kind = kindOf(line, lines[at + 1]);
    const own = lines.slice(at, at + 1 + line.fenced) as Lines;
    const isNextItem = byItem && kind === "list" && line.indent <= (block?.lines[0].indent ?? 0);
    if (block && !isNextItem && goesOn(block, line, kind)) for (const next of own) block.lines.push(next);
    else blocks.push({ kind, lines: own });
    at += line.fenced;
  }
  return blocks;
}

function kindOf({ text, fenced }: Line, below: Line | undefined): Block["kind"] {
  if (fenced > 0) return "fence";
  if (HEADING.test(text)) return "heading";
  if (LIST_ITEM.test(text)) return "list";
  return text.includes("|") && below && TABLE_RULE.test(below.text) ? "table" : "paragraph";
}

function goesOn({ kind, lines: [first] }: Block, line: Line, lineKind: Block["kind"]): boolean {
  const adjoins = lineKind === "paragraph" && !line.followsBlank;
  if (kind === "list")
    return lineKind === "list" || line.indent > first.indent || (adjoins && /^\p{Ll}/u.test(line.text));
  if (kind === "table") return adjoins && line.text.includes("|");
  // The lines of a patch look like a list's items.
  return kind === "paragraph" && (adjoins || (!line.followsBlank && /^(?:diff |--- |@@ )/.test(first.text)));
}

/** Whether lines are a JSON value, a statement of SQL, a patch or a script, or at least `share` of them look like code. */
function isProgram(lines: Lines, share: number): boolean {
  return (
    /^[{[]$/.test(lines[0].text) ||
    lines.slice(0, 2).some(({ text }) => SQL.test(text)) ||
    shareMatching(lines, /^@@ |^#!/) > 0 ||
    shareMatching(lines, PROGRAM) >= share
  );
}

function shareMatching(lines: Lines, pattern: RegExp): number {
  return lines.filter(({ text }) => pattern.test(text)).length / lines.length;
}

/**
 * Cuts a paragraph into sentences, each with its offset.
 * What follows a question or a correction stays joined to it, and so does a sequel.
 */
function statementsOf(paragraph: string): [offset: number, text: string][] {
  const statements: [number, string][] = [];
  let start = 0;
  const close = (end: number): void => {
    const text = paragraph.slice(start, end);
    for (const part of text.matchAll(text.length > LONGEST_SENTENCE ? PART : /\S(?:.*\S)?/gs))
      statements.push([start + part.index, part[0]]);
    start = end;
  };
  for (const { 1: stop, index } of paragraph.matchAll(CODE_OR_STOP)) {
    if (stop === undefined) continue;
    const end = index + stop.length;
    const text = paragraph.slice(Math.max(start, end - LONGEST_SENTENCE / 2), end);
    const isOpen = stop !== "\n" && (weightOf(text) < SHORTEST_SENTENCE || ABBREVIATION.test(text.slice(-8)));
    const next = paragraph.slice(end, end + 32);
    const needsNext = next.startsWith(" ") && (stop.startsWith("?") || CORRECTION.test(text));
    const isBound = needsNext || SEQUEL.test(next.trimStart());
    if (!isOpen && (!isBound || end - start > LONGEST_SENTENCE / 2)) close(end);
  }
  close(paragraph.length);
  return statements;
}
