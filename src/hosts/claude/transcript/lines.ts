import { asObject, type JsonObject, parseObject } from "../../../system/json.ts";
import { type SplitOptions, type SplitResult, splitLines } from "../../../system/split-lines.ts";

/** A longer record is skipped and counted. Only an inline image or PDF comes near it. */
export const MAX_LINE_BYTES: number = 32 * 1024 * 1024;

/**
 * Visits each record of a transcript as bytes, so that most can be passed over with `line.includes(...)`
 * before any decoding. The bytes are valid only during the visit. A half-written last line is left out.
 * Throws if `path` is missing, unreadable or not a regular file.
 */
export function readLines(
  path: string,
  visit: (line: Buffer, offset: number) => void,
  { maxLineBytes = MAX_LINE_BYTES, ...range }: Partial<SplitOptions> = {},
): SplitResult {
  const visitWhole = (line: Buffer, offset: number, isEnded: boolean): void => {
    if (isEnded || parseLine(line)) visit(line, offset);
  };
  return splitLines(path, visitWhole, { maxLineBytes, ...range });
}

/** The record on a line, or undefined if the line is damaged. */
export function parseLine(line: Buffer): JsonObject | undefined {
  return parseObject(line.toString());
}

const RESULT_COPY = Buffer.from(',"toolUseResult":');
const NEEDED_FIELDS = ["type", "message", "uuid", "parentUuid", "isSidechain"];
const [COMMA, CLOSING_BRACE] = [0x2c, 0x7d];

/**
 * The record on a line, if possible without `toolUseResult` and what follows it. That repeats the result,
 * often with the whole of an edited file, and is a third of the time spent parsing.
 */
export function parseRecord(line: Buffer): JsonObject | undefined {
  const copyAt = line.indexOf(RESULT_COPY);
  if (copyAt < 0) return parseBytes(line) ?? parseLine(line);
  line[copyAt] = CLOSING_BRACE;
  const head = parseBytes(line.subarray(0, copyAt + 1));
  line[copyAt] = COMMA;
  return head && NEEDED_FIELDS.every((field) => field in head) ? head : parseLine(line);
}

/** Quicker than `parseLine`, since it makes no string of the line. */
function parseBytes(bytes: Buffer): JsonObject | undefined {
  try {
    return asObject(Bun.JSONL.parse(bytes)[0]);
  } catch {
    return undefined;
  }
}
