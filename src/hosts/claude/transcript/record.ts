// One record of a transcript, as far as subrief reads it, and the quickest way from a line to its records.

import type { JsonObject } from "../../../system/json.ts";
import { type LineContent, parseBytes, recordsOn } from "../../../system/records.ts";
import { ANY, type Checked, FLAG, list, NUMBER, OBJECT, read, shape, TEXT } from "../../../system/shape.ts";

export const ORIGIN = shape({ kind: TEXT });

export const RECORD = shape({
  type: TEXT,
  subtype: TEXT,
  uuid: TEXT,
  requestId: TEXT,
  timestamp: TEXT,
  cwd: TEXT,
  agentId: TEXT,
  agentName: TEXT,
  isSidechain: FLAG,
  isMeta: FLAG,
  isCompactSummary: FLAG,
  /** It was shown on screen, and never sent to the model. */
  queueTranscriptOnly: FLAG,
  origin: ORIGIN,
  attachment: OBJECT,
  message: shape({ id: TEXT, model: TEXT, content: ANY, usage: ANY }),
  toolUseResult: ANY,
});

export const USAGE = shape({
  input_tokens: NUMBER,
  cache_creation_input_tokens: NUMBER,
  cache_read_input_tokens: NUMBER,
});

const BLOCK = shape({
  type: TEXT,
  text: TEXT,
  id: TEXT,
  name: TEXT,
  input: OBJECT,
  tool_use_id: TEXT,
  content: ANY,
  is_error: FLAG,
});
const BLOCKS = list(BLOCK);

export type TranscriptRecord = Checked<typeof RECORD>;
export type Block = Checked<typeof BLOCK>;

/** Returns the blocks of a record's message. A bare string is one block of text. */
export function blocksOf({ message: { content } }: TranscriptRecord): Block[] {
  return read(BLOCKS, typeof content === "string" ? [{ type: "text", text: content }] : content);
}

const RESULT_COPY = Buffer.from(',"toolUseResult":');
const LINK_FIELD = Buffer.from('"parentUuid"');
const BOOKKEEPING = /^\{"type":"(api-request[\w-]{0,20}|file-history-snapshot|queue-operation)"/;
const [COMMA, CLOSING_BRACE, LETTER_T] = [0x2c, 0x7d, 0x74];
const NEEDED_FIELDS = ["type", "message", "uuid", "parentUuid", "isSidechain"];

/**
 * Does what `recordsOn` does, without `toolUseResult` and what follows it unless `needsAll` says otherwise. That
 * repeats the result, often with the whole of an edited file, and is a third of the time spent parsing.
 */
export function leanRecordsOn(line: Buffer, needsAll: (head: JsonObject) => boolean): LineContent {
  // A line that merely repeats the conversation need not be parsed at all.
  const type = line[2] === LETTER_T ? BOOKKEEPING.exec(line.toString("latin1", 0, 48))?.[1] : undefined;
  if (type && !line.includes(LINK_FIELD)) return { records: [{ type }], hasLoss: false };
  const copyAt = line.indexOf(RESULT_COPY);
  if (copyAt < 0) return recordsOn(line);
  line[copyAt] = CLOSING_BRACE;
  const head = parseBytes(line.subarray(0, copyAt + 1));
  line[copyAt] = COMMA;
  if (!head || !NEEDED_FIELDS.every((field) => field in head)) return recordsOn(line);
  // A second link shows that another record may lie in the part that was not parsed.
  if (!line.includes(LINK_FIELD, copyAt) && !needsAll(head)) return { records: [head], hasLoss: false };
  const { records, hasLoss } = recordsOn(line);
  return { records: records[0]?.uuid === head.uuid ? records : [head, ...records], hasLoss };
}
