// The one reader of Claude Code's transcripts, of any version of the host.

import { statSync } from "node:fs";
import { basename } from "node:path";
import type { ConversationSource } from "../../../conversation/chunk.ts";
import {
  type Content,
  type Item,
  MAX_TRANSCRIPT_BYTES,
  type Mark,
  startOfReplay,
  type View,
} from "../../../conversation/item.ts";
import { sourceOf } from "../../../conversation/transcripts.ts";
import type { JsonObject } from "../../../system/json.ts";
import { linesOf } from "../../../system/lines.ts";
import { noteGarbage } from "../../../system/process.ts";
import { recordsOn } from "../../../system/records.ts";
import { read } from "../../../system/shape.ts";
import { textsOf } from "../report-framing.ts";
import { ownerOf, sessionFolderOf } from "../workspace.ts";
import { blocksOf, leanRecordsOn, RECORD, type TranscriptRecord, USAGE } from "./record.ts";
import { isRewindMark, RecordTree } from "./rewinds.ts";
import { ToolCalls } from "./tools.ts";
import { readAttachment, readUserText, type Senders } from "./user-message.ts";

/** Of more lines, only the newest are read. Each takes time and memory however short it is. */
const MAX_LINES = 400_000;
/** The newest part starts on a multiple of these, so that ids stay the same while the file grows. */
const START_STEP = MAX_TRANSCRIPT_BYTES / 4;
const LINE_STEP = MAX_LINES / 4;
const LOCAL_COMMAND = /^\s*<(?:command-name|user-memory-input)>/;

/** Opens a transcript as the source of briefs. */
export function openTranscript(path: string): ConversationSource {
  const revision = (): string => {
    const { ino, size, mtimeMs } = statSync(path);
    return `${ino}-${size}-${mtimeMs}`;
  };
  return { ...sourceOf(ownerOf(path), () => readTranscript(path)), revision };
}

export function readTranscript(path: string, view: View = {}): Iterable<Item> {
  const excess = view.isOwn ? 0 : Math.max(0, statSync(path).size - MAX_TRANSCRIPT_BYTES);
  return readFrom(
    path,
    view.until === undefined ? Math.ceil(excess / START_STEP) * START_STEP : startOfReplay(view.until),
    view,
  );
}

function* readFrom(path: string, start: number, view: View): Generator<Item> {
  const { isOwn = false, until = Infinity } = view;
  const reader = new RecordReader(path, { isOwn, isFromStart: start === 0 });
  const steps: number[] = [];
  let lineCount = 0;
  if (start > 0) yield { kind: "gap", reason: "oldest", mark: { position: 0 } };
  for (const { bytes, offset, isEnded } of linesOf(path, { start })) {
    if (offset > until) break;
    if (lineCount++ % LINE_STEP === 0) steps.push(offset);
    if (lineCount > MAX_LINES && !isOwn) continue;
    noteGarbage(bytes?.length ?? 0);
    const { records, hasLoss } = bytes
      ? leanRecordsOn(bytes, (head) => reader.needsAll(head))
      : recordsOn(bytes);
    // A last line without an ending is still being written.
    if (hasLoss && isEnded) yield reader.gap(bytes ? "damaged" : "overlong", offset);
    else if (!isEnded && records.length === 0) lineCount--;
    for (const [index, record] of records.entries()) yield* reader.itemsOf(record, offset + index);
  }
  if (lineCount <= MAX_LINES || isOwn) return yield* reader.finish(lineCount);
  yield { kind: "rewind", takesBack: () => true, mark: { position: start } };
  yield* readFrom(path, steps.at(-MAX_LINES / LINE_STEP) ?? start, view);
}

/** Turns the records of one transcript into items, in file order. */
class RecordReader {
  /** Only what an agent has seen leaves out the turns that were taken back. */
  readonly #tree: RecordTree | undefined;
  readonly #indexAt = new Map<number, number>();
  readonly #tools: ToolCalls;
  /** Whether this is a subagent's transcript. One that was copied under another name shows it in its first message. */
  #isSubagent: boolean | undefined;
  #hasRecords = false;
  #hasLoss = false;

  constructor(path: string, { isOwn, isFromStart }: Record<"isOwn" | "isFromStart", boolean>) {
    this.#tree = isOwn ? undefined : new RecordTree();
    this.#tools = new ToolCalls(isOwn ? undefined : sessionFolderOf(path));
    this.#isSubagent = basename(path).startsWith("agent-") || (isFromStart ? undefined : false);
  }

  needsAll(head: JsonObject): boolean {
    return blocksOf(read(RECORD, head)).some(
      ({ tool_use_id: id }) => id !== undefined && this.#tools.mayHoldReport(id),
    );
  }

  gap(reason: "damaged" | "overlong", position: number): Item {
    this.#hasLoss ||= reason === "damaged";
    return { kind: "gap", reason, mark: { position } };
  }

  itemsOf(raw: JsonObject, position: number): Item[] {
    if (typeof raw.type !== "string") return [];
    this.#hasRecords = true;
    const isMark = isRewindMark(raw);
    if (!(isMark || "uuid" in raw || "message" in raw || "attachment" in raw || "subtype" in raw)) return [];
    const record = read(RECORD, raw);
    if (record.type === "user" || record.type === "assistant") this.#isSubagent ??= record.isSidechain;
    // Version 1 of the host wrote its subagents' records into their parent's file.
    const isOfSubagent = record.isSidechain && this.#isSubagent === false;
    const tree = this.#tree;
    if (tree && (isOfSubagent || tree.has(record.uuid))) return [];

    const mark: Mark = {
      position,
      id: record.uuid,
      time: Date.parse(record.timestamp ?? "") || undefined,
      cwd: record.cwd,
      isOfSubagent,
    };
    const followsLoss = this.#hasLoss && tree?.has(raw.parentUuid) === false;
    const items = this.#read(record, mark, followsLoss);
    if (tree && (isMark || items.length > 0 || record.uuid !== undefined))
      this.#indexAt.set(position, tree.add(raw, typedPrompt(record, items)));
    return items;
  }

  *finish(lineCount: number): Generator<Item> {
    yield* this.#tools.withoutCalls();
    const mark = { position: Infinity };
    const isAbandoned = this.#tree?.findAbandoned();
    if (isAbandoned)
      yield { kind: "rewind", takesBack: (position) => isAbandoned(this.#indexAt.get(position) ?? -1), mark };
    if (lineCount > 0 && !this.#hasRecords) yield { kind: "gap", reason: "foreign", mark };
  }

  #read(record: TranscriptRecord, mark: Mark, followsLoss: boolean): Item[] {
    const { type, message, attachment } = record;
    const marked = (contents: Content[]): Item[] => contents.map((content) => ({ ...content, mark }));
    const senders: Senders = {
      isRoot: !record.isSidechain && (record.agentName ?? "team-lead") === "team-lead",
      callOf: (sender) => this.#tools.callOf(sender),
    };
    if (record.subtype === "compact_boundary") return marked([{ kind: "compaction" }]);
    if (type === "attachment") return marked(readAttachment(attachment ?? {}, record, senders));
    // A synthetic message is the host's own: an API error, or "No response requested."
    const isAnswer = type === "assistant" && message.model !== "<synthetic>";
    if (!isAnswer && type !== "user") return [];
    const items = blocksOf(record).flatMap((block): Item[] => {
      if (block.type === (isAnswer ? "tool_use" : "tool_result"))
        return isAnswer
          ? this.#tools.call(block, mark)
          : this.#tools.result({ block, record, mark }, followsLoss);
      if (block.type !== "text" || block.text === undefined) return [];
      return marked(
        isAnswer
          ? [{ kind: "message", content: { role: "assistant", text: block.text.trim() } }]
          : readUserText(block.text, record, senders),
      );
    });
    return isAnswer ? [...marked(requestIn(record)), ...items] : items;
  }
}

function requestIn({ message, requestId, uuid }: TranscriptRecord): Content[] {
  const id = message.id ?? requestId ?? uuid;
  const {
    input_tokens: fresh = 0,
    cache_creation_input_tokens: written = 0,
    cache_read_input_tokens: cachedTokens = 0,
  } = read(USAGE, message.usage);
  const usage = message.usage === undefined ? undefined : { freshTokens: fresh + written, cachedTokens };
  return id === undefined ? [] : [{ kind: "request", id, usage }];
}

/** Returns the text of a record that the user typed for the model, given its items. */
function typedPrompt({ type, message }: TranscriptRecord, items: readonly Item[]): string | undefined {
  if (type !== "user" || items[0]?.kind !== "message") return undefined;
  const texts = items.flatMap((item) =>
    item.kind === "message" && item.content.role === "user" && !item.content.tool ? item.content.text : [],
  );
  return texts.length === 0 || LOCAL_COMMAND.test(textsOf(message.content)[0] ?? "")
    ? undefined
    : texts.join("\n");
}
