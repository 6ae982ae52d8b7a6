import { weightOf } from "../system/text.ts";
import { firstPartHeading, laterPartHeading, TASK_AGAIN } from "./wording.ts";

// A host reads 25,000 real tokens of a file at once, and dense text has under two bytes for each. Some stop at 2,000 lines.
const PART_BYTES = 36_000;
const PART_LINES = 1900;
/** A part ends at a line's end if there is one this near its limit. */
const SLACK_BYTES = 3000;
/** What a part's path can have over the archive's, which lies in the same folder. */
const NAME_CHARS = 40;

/** A brief as the contents of files that can each be read at once. The first names the others. */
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
      return limit - lineEnd <= SLACK_BYTES ? lineEnd : characterStart(bytes, limit);
    }
    lineEnd = next;
  }
  return lineEnd;
}

function characterStart(bytes: Buffer, at: number): number {
  const isContinuation = ((bytes[at] ?? 0) & 0xc0) === 0x80;
  return isContinuation ? characterStart(bytes, at - 1) : at;
}
