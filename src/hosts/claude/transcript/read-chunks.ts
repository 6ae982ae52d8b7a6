import { statSync } from "node:fs";
import { basename, join } from "node:path";
import type { Chunk, ChunkContent, Conversation, ConversationSource } from "../../../conversation/chunk.ts";
import { asString, type JsonObject } from "../../../system/json.ts";
import { noteGarbage } from "../../../system/process.ts";
import { ownFolderOf, sessionFolderOf } from "../session-files.ts";
import { leanRecordsOn, readLines } from "./lines.ts";
import { type Part, partsOf, typedPrompt } from "./record-parts.ts";
import { isRewindMark, RecordTree } from "./rewinds.ts";
import { kindOfTool, readResult, type ToolResult } from "./tool-text.ts";

/** Of a larger file, only the newest part is read. */
export const MAX_TRANSCRIPT_BYTES: number = 256 * 1024 * 1024;
/** The same for more lines, each of which takes time and memory however short it is. */
const MAX_LINES = 400_000;
/** Of more conversation than this, only the newest is kept. Real transcripts are about a fifth conversation. */
const MAX_CONVERSATION_CHARS = 24_000_000;

/** The newest part starts on a multiple of these, so that ids stay the same while the file grows. */
const START_STEP = MAX_TRANSCRIPT_BYTES / 4;
const LINE_STEP = MAX_LINES / 4;

/** Opens a transcript as the source of briefs. Its archive lies beside them, where a subagent may read. */
export function openTranscript(path: string): ConversationSource {
  const [name, sessionName] = [basename(path, ".jsonl"), basename(sessionFolderOf(path))];
  const archivePath = join(ownFolderOf(path), name === sessionName ? "archive.txt" : `archive-${name}.txt`);
  const revision = (): string => {
    const { ino, size, mtimeMs } = statSync(path);
    return `${ino}-${size}-${mtimeMs}`;
  };
  return { read: () => readChunks(path), revision, sessionName, archivePath };
}

/** Reads the conversation in a transcript of any client version, or in a range of its bytes. Throws if it cannot be read. */
export function readChunks(path: string, range?: ByteRange): Conversation {
  const isSubagent = basename(path).startsWith("agent-");
  const excess = Math.max(0, statSync(path).size - MAX_TRANSCRIPT_BYTES);
  return readFrom(path, range ?? { start: Math.ceil(excess / START_STEP) * START_STEP }, isSubagent);
}

interface ByteRange {
  start: number;
  end?: number;
}

function readFrom(path: string, { start, end }: ByteRange, isSubagent: boolean): Conversation {
  const collector = new ChunkCollector(sessionFolderOf(path), MAX_CONVERSATION_CHARS);
  const counts = { lines: 0, own: 0, sidechain: 0 };
  let workingFolder: string | undefined;
  const steps: number[] = [];
  const take = (record: JsonObject): void => {
    if (typeof record.type !== "string") return;
    // Client 1.x wrote its subagents' records into their parent's file.
    const isOwn = isSubagent || record.isSidechain !== true;
    counts[isOwn ? "own" : "sidechain"]++;
    if (!isOwn) return;
    collector.add(record);
    workingFolder = asString(record.cwd) ?? workingFolder;
  };
  const visit = (line: Buffer, offset: number): void => {
    if (counts.lines++ % LINE_STEP === 0) steps.push(offset);
    if (counts.lines > MAX_LINES) return;
    noteGarbage(line.length);
    const { records, hasLoss } = leanRecordsOn(line);
    if (hasLoss) collector.noteLoss();
    for (const record of records) take(record);
  };
  const { overlongLines } = readLines(path, visit, { start, end });
  if (counts.lines > MAX_LINES)
    return readFrom(path, { start: steps.at(-MAX_LINES / LINE_STEP) ?? start, end }, isSubagent);
  // A subagent's transcript that was copied under another name.
  if (counts.own === 0 && counts.sidechain > 0) return readFrom(path, { start, end }, true);
  return {
    chunks: collector.chunks(),
    workingFolder,
    onlyNewest: start > 0 || collector.overflowed,
    longLines: overlongLines,
    isForeign: counts.lines > 0 && counts.own === 0,
  };
}

interface Draft {
  chunk: Chunk;
  /** The record on whose branch the chunk stands. */
  record: number;
  awaitsResult: boolean;
}

/** Even an empty chunk takes memory, so their number is bounded too. */
export const MAX_CHUNKS = 40_000;

/** Gathers chunks from records in file order, and holds at most `maxChars` of the newest. */
class ChunkCollector {
  readonly #tree = new RecordTree();
  readonly #drafts = new Set<Draft>();
  readonly #calls = new Map<string, Draft>();
  readonly #earlyResults = new Map<string, ToolResult>();
  readonly #sessionFolder: string;
  #room: number;
  #lastId = 0;
  /** The number of chunks that came before the newest damaged line, if there is one. */
  #lossAfterId: number | undefined;
  /** The oldest chunks were dropped to stay within `maxChars`. */
  overflowed = false;

  constructor(sessionFolder: string, maxChars: number) {
    this.#sessionFolder = sessionFolder;
    this.#room = maxChars;
  }

  add(record: JsonObject): void {
    if (this.#tree.has(record.uuid)) return;
    const parts = partsOf(record);
    if (parts.length === 0 && record.uuid === undefined && !isRewindMark(record)) return;
    const followsLoss = this.#lossAfterId !== undefined && !this.#tree.has(record.parentUuid);
    const index = this.#tree.add(record, typedPrompt(record, parts));
    for (const part of parts) {
      if (followsLoss && part.kind === "result") this.#standInForCall(part.callId, index);
      this.#addPart(part, index);
    }
    if (this.#room < 0 || this.#drafts.size > MAX_CHUNKS) this.#dropOldest();
  }

  /** Takes note of a damaged line. It may have held a call or a result, whose other half is then kept alone. */
  noteLoss(): void {
    this.#lossAfterId = this.#lastId;
  }

  /** Without abandoned branches, and without calls that have no result yet. */
  chunks(): Chunk[] {
    const isAbandoned = this.#tree.findAbandoned();
    const isRunning = ({ chunk, awaitsResult }: Draft): boolean =>
      awaitsResult && chunk.id > (this.#lossAfterId ?? 0);
    const chunks: Chunk[] = [];
    for (const draft of this.#drafts)
      if (!isRunning(draft) && !isAbandoned(draft.record) && /\S/.test(draft.chunk.text))
        chunks.push(draft.chunk);
    return chunks;
  }

  #standInForCall(callId: string, record: number): void {
    if (!this.#calls.has(callId))
      this.#addPart({ kind: "call", callId, content: { role: "tool", text: "" } }, record);
  }

  #addPart(part: Part, record: number): void {
    if (part.kind === "result") {
      this.#answer(part.callId, part.result);
      return;
    }
    const draft = this.#draft(part.content, record);
    if (part.kind === "message") return;
    draft.awaitsResult = true;
    this.#calls.set(part.callId, draft);
    const early = this.#earlyResults.get(part.callId);
    if (early && this.#earlyResults.delete(part.callId)) this.#answer(part.callId, early);
  }

  #answer(callId: string, result: ToolResult): void {
    const call = this.#calls.get(callId);
    if (!call) {
      this.#earlyResults.set(callId, result);
      return;
    }
    this.#calls.delete(callId);
    const { chunk } = call;
    const { output, content } = readResult(chunk.tool ?? "", result, this.#sessionFolder);
    call.awaitsResult = false;
    chunk.failed = result.failed;
    if (output && this.#drafts.has(call)) {
      this.#room += chunk.text.length;
      chunk.text = chunk.text ? `${chunk.text}\n${output}` : output;
      this.#room -= chunk.text.length;
    }
    if (content) this.#draft(content, call.record);
  }

  /** Adds a chunk under the next id. Ids are counted before anything is left out, so later records never change them. */
  #draft({ role, tool, path, subject, text }: ChunkContent, record: number): Draft {
    const chunk = {
      id: ++this.#lastId,
      role,
      tool,
      toolKind: kindOfTool(tool),
      path,
      subject,
      failed: false,
      text,
    };
    const draft = { chunk, record, awaitsResult: false };
    this.#drafts.add(draft);
    this.#room -= text.length;
    return draft;
  }

  #dropOldest(): void {
    this.overflowed = true;
    // Somewhat more than is needed, so that this is seldom called. The newest chunk always stays.
    const most = Math.min(MAX_CHUNKS, this.#drafts.size) * 0.99;
    for (const draft of this.#drafts) {
      if (this.#drafts.size === 1 || (this.#room >= 0 && this.#drafts.size <= most)) return;
      this.#drafts.delete(draft);
      this.#room += draft.chunk.text.length;
    }
  }
}
