// Files of one JSON record a line. Their writers do not take turns, and a crash can leave half a record or a run of
// NUL bytes. The next record then lands on the same line.

import { isObject, type JsonObject, parseObject } from "./json.ts";
import { appendLines, type LineRange, linesOf } from "./lines.ts";

/** The whole records on one line of a transcript. */
export interface LineContent {
  records: JsonObject[];
  /** The line also held something that could not be read. */
  hasLoss: boolean;
}

/** Yields the records of a file. With a `clue`, only the lines that hold it are parsed. Throws as `linesOf` does. */
export function* recordsIn(
  path: string,
  { clue = "", ...range }: LineRange & { clue?: string } = {},
): Generator<JsonObject> {
  for (const { bytes } of linesOf(path, range)) if (bytes?.includes(clue)) yield* recordsOn(bytes).records;
}

/** Returns the first record that passes `test`. A file that cannot be read has none. */
export function findRecord(
  path: string,
  test: (record: JsonObject) => boolean,
  options?: Parameters<typeof recordsIn>[1],
): JsonObject | undefined {
  try {
    return recordsIn(path, options).find(test);
  } catch {
    return undefined;
  }
}

/** Returns the one record on a sound line, or what can be saved from a damaged one. A line that was too long to keep is lost. */
export function recordsOn(line: Buffer | undefined): LineContent {
  if (line === undefined) return { records: [], hasLoss: true };
  const record = parseBytes(line) ?? parseObject(line.toString());
  return record ? { records: [record], hasLoss: false } : salvageRecords(line);
}

/** Parses one object without making a string of its bytes, which is quicker. */
export function parseBytes(bytes: Buffer): JsonObject | undefined {
  const { values, done } = Bun.JSONL.parseChunk(bytes);
  return done && values.length === 1 && isObject(values[0]) ? values[0] : undefined;
}

const OPENING = Buffer.from('{"');
const [QUOTE, BACKSLASH, OPENING_BRACE, CLOSING_BRACE, SPACE] = [0x22, 0x5c, 0x7b, 0x7d, 0x20];
const BETWEEN_STRINGS = new Set(Buffer.from('{}[]:,"+-.0123456789Eetruefalsenull \t\r'));
const BEFORE_VALUE = new Set(Buffer.from(":,["));
const AFTER_VALUE = new Set(Buffer.from(",]}"));

/** Fields that a whole record has together, and no value inside one. */
const RECORD_FIELDS = [
  ["type", "parentUuid"],
  ["type", "timestamp", "payload"],
  ["kind", "ts"],
];

/** The search gives up once it has read the line this many times, which only endless nesting makes it do. */
const MOST_PASSES = 16;

/** Finds the whole records on a line that is not one JSON object. */
function salvageRecords(line: Buffer): LineContent {
  const content: LineContent = { records: [], hasLoss: false };
  let takenTo = 0;
  let bytesLeft = line.length * MOST_PASSES;
  for (let from = line.indexOf(OPENING); from >= 0 && bytesLeft > 0; ) {
    const to = endOfObject(line, from);
    const object = line[to - 1] === CLOSING_BRACE ? parseObject(line.toString("utf8", from, to)) : undefined;
    bytesLeft -= to - from;
    const isNext = isBlank(line, takenTo, from);
    if (object && (isNext || isRecordAmongDebris(object, line, { from, to }))) {
      content.records.push(object);
      content.hasLoss ||= !isNext;
      takenTo = to;
    }
    from = line.indexOf(OPENING, object ? to : from + 1);
  }
  content.hasLoss ||= !isBlank(line, takenTo, line.length);
  return content;
}

/** Returns the offset after the object that opens at `from`, or that of the first byte which cannot belong to it. */
function endOfObject(line: Buffer, from: number): number {
  let depth = 0;
  let isInString = false;
  for (let at = from; at < line.length; at++) {
    const byte = line[at] ?? 0;
    if (isInString ? byte < SPACE : !BETWEEN_STRINGS.has(byte)) return at;
    if (byte === QUOTE) isInString = !isInString;
    else if (isInString) at += byte === BACKSLASH ? 1 : 0;
    else if (byte === OPENING_BRACE) depth++;
    else if (byte === CLOSING_BRACE && --depth === 0) return at + 1;
  }
  return line.length;
}

/** Tells a record from a value inside a torn one, such as a subagent's message in a progress record. */
function isRecordAmongDebris(
  object: JsonObject,
  line: Buffer,
  { from, to }: { from: number; to: number },
): boolean {
  if (AFTER_VALUE.has(line[to] ?? 0)) return false;
  const before = line[line[from - 1] === SPACE ? from - 2 : from - 1];
  // Where a value could stand, only a record's own fields show it to be one.
  return (
    RECORD_FIELDS.some((fields) => fields.every((field) => field in object)) ||
    ("type" in object && !BEFORE_VALUE.has(before ?? 0))
  );
}

/** Whether a stretch holds only white space and NUL bytes. */
function isBlank(line: Buffer, from: number, to: number): boolean {
  // From the end, since the debris before many candidates may open with one long run of NUL bytes.
  for (let at = to - 1; at >= from; at--) if ((line[at] ?? 0) > SPACE) return false;
  return true;
}

/** Adds records to a file, each on a line of its own. */
export function appendRecords(path: string, records: readonly object[]): void {
  appendLines(path, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
}
