import { isObject, type JsonObject, parseObject } from "../../../system/json.ts";
import { type SplitOptions, type SplitResult, splitLines } from "../../../system/split-lines.ts";
import { type LineContent, salvageRecords } from "./damaged-line.ts";

/** A longer record is skipped and counted. Only an inline image or PDF comes near it. */
export const MAX_LINE_BYTES: number = 32 * 1024 * 1024;

/**
 * Visits each line of a transcript as bytes, so that most can be passed over with `line.includes(...)`
 * before any decoding. The bytes are valid only during the visit. A half-written last line is left out.
 * Throws if `path` is missing, unreadable, not a regular file, compressed, or not in UTF-8.
 */
export function readLines(
  path: string,
  visit: (line: Buffer, offset: number) => void,
  { maxLineBytes = MAX_LINE_BYTES, ...range }: Partial<SplitOptions> = {},
): SplitResult {
  const visitWhole = (line: Buffer, offset: number, isEnded: boolean): void => {
    if (isEnded || recordsOn(line).records.length > 0) visit(line, offset);
  };
  const checkOpening = (bytes: Buffer): void => refuseOtherFormats(path, bytes);
  return splitLines(path, visitWhole, { maxLineBytes, checkOpening, ...range });
}

/** How files begin that were packed or re-encoded after the client wrote them, in hexadecimal. */
const OTHER_FORMATS: readonly [opening: RegExp, fault: string][] = [
  [/^1f8b08/, "compressed with gzip; unpack it first"],
  [/^28b52ffd/, "compressed with zstd; unpack it first"],
  [/^fd377a585a/, "compressed with xz; unpack it first"],
  [/^425a683/, "compressed with bzip2; unpack it first"],
  [/^504b0304/, "a zip archive; unpack it first"],
  [/^(?:fffe0000|0000feff|7b00000022|0000007b00)/, "in UTF-32; save it as UTF-8 first"],
  [/^(?:fffe|feff|7b002200|007b0022)/, "in UTF-16; save it as UTF-8 first"],
];

function refuseOtherFormats(path: string, bytes: Buffer): void {
  if (bytes[0] === OPENING_BRACE && bytes[1] !== 0) return;
  const hex = bytes.toString("hex", 0, 8);
  const fault = OTHER_FORMATS.find(([opening]) => opening.test(hex))?.[1];
  if (fault) throw new Error(`${path} is ${fault}`);
}

/** The record on a line, or undefined if the line is damaged. */
export function parseLine(line: Buffer): JsonObject | undefined {
  return parseObject(line.toString());
}

/** Returns the one record on a sound line, or what can be saved from a damaged one. */
export function recordsOn(line: Buffer): LineContent {
  const record = parseBytes(line) ?? parseLine(line);
  return record ? { records: [record], hasLoss: false } : salvageRecords(line);
}

const RESULT_COPY = Buffer.from(',"toolUseResult":');
const LINK_FIELD = Buffer.from('"parentUuid"');
const [COMMA, OPENING_BRACE, CLOSING_BRACE] = [0x2c, 0x7b, 0x7d];

/**
 * Does what `recordsOn` does, if possible without `toolUseResult` and what follows it. That repeats the result,
 * often with the whole of an edited file, and is a third of the time spent parsing.
 */
export function leanRecordsOn(line: Buffer): LineContent {
  const type = bookkeepingTypeOf(line);
  if (type) return { records: [{ type }], hasLoss: false };
  const copyAt = line.indexOf(RESULT_COPY);
  if (copyAt < 0) return recordsOn(line);
  line[copyAt] = CLOSING_BRACE;
  const head = parseBytes(line.subarray(0, copyAt + 1));
  line[copyAt] = COMMA;
  if (!head || !hasNeededFields(head)) return recordsOn(line);
  // A second link shows that another record may lie in the part that was not parsed.
  if (!line.includes(LINK_FIELD, copyAt)) return { records: [head], hasLoss: false };
  const { records, hasLoss } = recordsOn(line);
  return { records: records[0]?.uuid === head.uuid ? records : [head, ...records], hasLoss };
}

const BOOKKEEPING = /^\{"type":"(api-request[\w-]{0,20}|file-history-snapshot|queue-operation)"/;
const LETTER_T = 0x74;

/** Returns the type of a line's only record, if that merely repeats the conversation and so need not be parsed. */
function bookkeepingTypeOf(line: Buffer): string | undefined {
  const type = line[2] === LETTER_T ? BOOKKEEPING.exec(line.toString("latin1", 0, 48))?.[1] : undefined;
  return type && !line.includes(LINK_FIELD) ? type : undefined;
}

function hasNeededFields(head: JsonObject): boolean {
  return (
    "type" in head && "message" in head && "uuid" in head && "parentUuid" in head && "isSidechain" in head
  );
}

/** Quicker than `parseLine`, since it makes no string of the line. */
function parseBytes(bytes: Buffer): JsonObject | undefined {
  const { values, done } = Bun.JSONL.parseChunk(bytes);
  return done && isObject(values[0]) ? values[0] : undefined;
}
