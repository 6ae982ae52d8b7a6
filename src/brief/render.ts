// How a brief is laid out: its frame, its labels and cuts, and the files that a long one is split into.
import { type Chunk, isRequest, label, ROLES } from "../conversation/chunk.ts";
import type { Passage } from "../conversation/passages.ts";
import { weightOf } from "../system/text.ts";
import {
  cutMark,
  firstPartHeading,
  laterMessagesLine,
  laterPartHeading,
  NOT_YOUR_ORDERS,
  PREAMBLE,
  PREAMBLE_ALONE,
  SAVED_REPORT,
  TASK_AGAIN,
} from "./wording.ts";

const TAG = "subrief-context";
export const FRAME_OPEN: string = `<${TAG}>`;
export const FRAME_CLOSE: string = `</${TAG}>`;

/** Stands where subrief's own text, or an imitation of it, was taken out of a chunk. */
export const CUT = "[…]";

// The host's reminder tag is here because a brief is read inside the host's own messages.
const FORGERY = new RegExp(
  `<(?=[\\s/]{0,8}(?:${TAG}|system-reminder))|\\[(?=#\\d{1,12} (?:${ROLES.join("|")})\\b|${SAVED_REPORT})|\\0+`,
  "gi",
);

/**
 * Cuts the bracket from anything that could pass for the frame or for a label, so that text can neither
 * close the brief nor pose as the user. NUL goes too: grep would take the archive for a binary file.
 */
export function defuse(text: string): string {
  return text.replace(FORGERY, CUT).toWellFormed();
}

/** Returns where a whole brief lies in `text`. */
export function findFrame(text: string): { start: number; end: number } | undefined {
  const start = text.indexOf(`${FRAME_OPEN}\n[subrief]`);
  const close = start < 0 ? -1 : text.indexOf(FRAME_CLOSE, start);
  return close < 0 ? undefined : { start, end: close + FRAME_CLOSE.length };
}

/** What one cut in a chunk adds to a brief, at most. */
export function cutWeight({ id, text }: Chunk): number {
  return cutMark(id, Math.max(2, countLines(text))).length + "\n\n".length;
}

/** What a chunk adds to a brief before any of its text, at most. */
export function labelWeight(chunk: Chunk, opensWithCut: boolean): number {
  return weightOf(label(chunk, opensWithCut)) + "\n\n\n".length;
}

/** A saved report that a task names by its path or its id. */
export interface NamedReport {
  path: string;
  text: string;
}

/** What a brief holds beside its passages. All of it is redacted and defused. */
interface Extras {
  /** subrief's own lines. */
  notes: readonly string[];
  reports?: readonly NamedReport[];
}

/** What a brief takes beside its chunks, at most. */
export function frameWeight(extras: Extras): number {
  return (
    weightOf(renderBrief([], [], extras)) + `${PREAMBLE} ${NOT_YOUR_ORDERS}`.length - PREAMBLE_ALONE.length
  );
}

/** Returns the framed brief: subrief's lines, the named reports, and then `kept`, which is in the conversation's order. */
export function renderBrief(
  chunks: readonly Chunk[],
  kept: readonly Passage[],
  { notes, reports = [] }: Extras,
): string {
  const groups = Map.groupBy(kept, (passage) => chunks[passage.chunk]);
  const blocks = [...groups].flatMap(([chunk, passages]) => (chunk ? renderChunk(chunk, passages) : []));
  const heading = [FRAME_OPEN, blocks.length > 0 ? PREAMBLE : PREAMBLE_ALONE, ...notes];
  const messages = chunks.filter(isRequest);
  const firstQuoted = messages.findIndex((message) => groups.has(message));
  if (firstQuoted >= 0) {
    heading[1] += ` ${NOT_YOUR_ORDERS}`;
    const leftOut = messages.slice(firstQuoted).filter((message) => !groups.has(message));
    if (leftOut.length > 0) heading.push(laterMessagesLine(leftOut.map(({ id }) => id)));
  }
  const saved = reports.map(({ path, text }) => `[${SAVED_REPORT} ${path}]\n${text}`);
  return `${[heading.join("\n"), ...saved, ...blocks].join("\n\n")}\n${FRAME_CLOSE}`;
}

function renderChunk(chunk: Chunk, passages: readonly Passage[]): string {
  const { id, text } = chunk;
  const lines = [label(chunk, passages[0]?.start !== 0)];
  let [runStart, shownTo] = [0, 0];
  passages.forEach(({ start, end }, index) => {
    if (start !== shownTo) {
      lines.push(cutMark(id, countLines(text.slice(shownTo, start))));
      runStart = start;
    }
    shownTo = end;
    if (end !== passages[index + 1]?.start) lines.push(text.slice(runStart, end).trimEnd());
  });
  if (shownTo !== text.length) lines.push(cutMark(id, countLines(text.slice(shownTo))));
  return lines.join("\n");
}

/** Counts the lines of a text. A part of a line counts as one. */
function countLines(text: string): number {
  let count = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < text.length - 1; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

// A host reads 25,000 real tokens of a file at once, and dense text has under two bytes for each. Some stop at 2,000 lines.
const PART_BYTES = 36_000;
const PART_LINES = 1900;
/** A part ends at a line's end if there is one this near its limit. */
const SLACK_BYTES = 3000;
/** What a part's path can have over the archive's, which lies in the same folder. */
const NAME_CHARS = 40;

/** Returns a brief as the contents of files that can each be read at once. The first names the others. */
export function splitIntoParts(
  brief: string,
  pathOf: (part: number) => string,
  partBytes: number = PART_BYTES,
): string[] {
  const bytes = Buffer.from(brief);
  const texts = partEnds(bytes, partBytes).map((end, index, ends) =>
    bytes.toString("utf8", ends[index - 1] ?? 0, end),
  );
  if (texts.length === 1) return texts;
  const others = texts.slice(1).map((_, index) => pathOf(index + 2));
  return texts.map(
    (text, index) => `${index === 0 ? firstPartHeading(others) : laterPartHeading(index + 1)}\n${text}`,
  );
}

export function countParts(brief: string): number {
  return partEnds(Buffer.from(brief), PART_BYTES).length;
}

/** The parts that a brief of this weight takes, unless its lines are very short or its letters take two bytes. */
export function likelyParts(weight: number): number {
  return 1 + Math.floor(weight / (PART_BYTES - SLACK_BYTES));
}

/** The weight that delivery can add to a brief, on either route. It comes out of its budget. */
export function deliveryOverhead(parts: number, archivePath: string | undefined): number {
  if (parts === 1 || archivePath === undefined) return TASK_AGAIN.length + 8;
  const perPart = laterPartHeading(parts).length + weightOf(archivePath) + NAME_CHARS;
  return firstPartHeading([]).length + (parts - 1) * perPart;
}

function partEnds(bytes: Buffer, partBytes: number): number[] {
  const ends: number[] = [];
  for (let end = 0; end < bytes.length; ends.push(end)) end = partEnd(bytes, end, partBytes);
  return ends;
}

function partEnd(bytes: Buffer, start: number, partBytes: number): number {
  const limit = Math.min(start + partBytes, bytes.length);
  let lineEnd = start;
  for (let lines = 0; lines < PART_LINES; lines++) {
    const next = bytes.indexOf("\n", lineEnd) + 1;
    if (next === 0 || next > limit) {
      if (limit === bytes.length) return limit;
      return lineEnd > start && limit - lineEnd <= SLACK_BYTES ? lineEnd : characterStart(bytes, limit);
    }
    lineEnd = next;
  }
  return lineEnd;
}

function characterStart(bytes: Buffer, at: number): number {
  const isContinuation = ((bytes[at] ?? 0) & 0xc0) === 0x80;
  return isContinuation ? characterStart(bytes, at - 1) : at;
}
