import { join } from "node:path";
import type { Chunk, ChunkContent, Conversation, ConversationSource } from "../../../conversation/chunk.ts";
import { asNumber, asObject, asString, parseObject } from "../../../system/json.ts";
import { noteGarbage } from "../../../system/process.ts";
import { safeName } from "../../../system/text.ts";
import { ownFolderOf } from "../workspace.ts";
import { findHistory, readHeader, readLines } from "./files.ts";
import { type Call, type Item, itemsOf, type Report, reportsInResult } from "./items.ts";
import { describeAction, describeCall, describeUserCommand, isScriptOfActions } from "./tool-text.ts";

const MAX_CONVERSATION_CHARS = 24_000_000;
const MAX_CHUNKS = 40_000;

/** Opens a rollout, or its first `end` bytes, as the source of briefs. Throws if it cannot be read. */
export function openRollout(path: string, codexHome: string, end?: number): ConversationSource {
  const { id = "unknown", sessionId = id } = readHeader(path) ?? {};
  const archiveName = id === sessionId ? "archive.txt" : `archive-${safeName(id)}.txt`;
  return {
    read: () => readChunks(path, end),
    sessionName: safeName(sessionId),
    archivePath: join(ownFolderOf(codexHome, sessionId), archiveName),
  };
}

/** Reads what a subagent's parent has asked of it, oldest first. */
export function readTasks(path: string): string[] {
  return readChunks(path).chunks.flatMap(({ role, text }) => (role === "task" ? text : []));
}

/** Reads all that an agent has seen, which includes what it took over at a fork or a rewind. */
function readChunks(path: string, end?: number): Conversation {
  const { stretches, isWhole } = findHistory(path, end);
  const collector = new ChunkCollector();
  const counts = { lines: 0, records: 0, longLines: 0 };
  let workingFolder: string | undefined;
  for (const { path, tasksFrom, ...range } of stretches) {
    const visit = (line: Buffer): void => {
      counts.lines++;
      noteGarbage(line.length);
      const record = parseObject(line.toString());
      const payload = asObject(record?.payload);
      if (!record || !payload) return;
      counts.records++;
      if (record.type === "session_meta" || record.type === "turn_context")
        workingFolder = asString(payload.cwd) ?? workingFolder;
      const requestRole = (asNumber(record.ordinal) ?? 0) >= tasksFrom ? "task" : "user";
      for (const item of itemsOf(record)) collector.add(item, requestRole);
    };
    counts.longLines += readLines(path, visit, range).overlongLines;
  }
  const chunks = newestPart(collector.chunks);
  return {
    chunks: chunks.filter(({ text }) => /\S/.test(text)),
    workingFolder,
    onlyNewest: !isWhole || chunks.length < collector.chunks.length,
    longLines: counts.longLines,
    isForeign: counts.lines > 0 && counts.records === 0,
  };
}

function newestPart(chunks: Chunk[]): Chunk[] {
  let room = MAX_CONVERSATION_CHARS;
  const newest = chunks.slice(-MAX_CHUNKS);
  const lastDropped = newest.findLastIndex(({ text }) => {
    room -= text.length;
    return room < 0;
  });
  return newest.slice(Math.min(lastDropped + 1, newest.length - 1));
}

/** Gathers chunks in file order. A call becomes a chunk when its result comes, so ids never change as the file grows. */
class ChunkCollector {
  readonly chunks: Chunk[] = [];
  /** The calls that await a result, and whether an action stands for each. */
  readonly #calls = new Map<string, { call: Call; isRecorded: boolean }>();
  readonly #reports = new Set<number | bigint>();
  /** The number of chunks that came before each request. */
  readonly #turnStarts: number[] = [];
  #lastId = 0;

  add(item: Item, requestRole: "user" | "task"): void {
    if (item.kind === "request") this.#turnStarts.push(this.chunks.length);
    if (item.kind === "rewind" && item.turns > 0)
      this.chunks.length = this.#turnStarts.splice(-item.turns)[0] ?? 0;
    for (const content of this.#contentsOf(item, requestRole))
      this.chunks.push({ id: ++this.#lastId, ...content });
  }

  #contentsOf(item: Item, requestRole: "user" | "task"): ChunkContent[] {
    switch (item.kind) {
      case "request":
        return [{ role: requestRole, text: item.text }];
      case "answer":
        return [{ role: "assistant", text: item.text }];
      case "summary":
        return [{ role: "summary", text: item.text }];
      case "user-shell":
        return [describeUserCommand(item.text)];
      case "report":
        return this.#once(item);
      case "call":
        this.#calls.set(item.callId, { call: item, isRecorded: false });
        return [];
      case "action":
        for (const [callId, pending] of this.#calls)
          pending.isRecorded ||= callId === item.action.id || isScriptOfActions(pending.call);
        return describeAction(item.action);
      case "output":
        return this.#answer(item.callId, item.texts);
      default:
        return [];
    }
  }

  #answer(callId: string, texts: readonly string[]): ChunkContent[] {
    const pending = this.#calls.get(callId);
    this.#calls.delete(callId);
    if (!pending || pending.isRecorded) return [];
    const reports = reportsInResult(pending.call, texts.join(""));
    return reports.length > 0
      ? reports.flatMap((report) => this.#once(report))
      : describeCall(pending.call, texts);
  }

  /** Keeps the first copy of a report, which v1 delivers up to three times. */
  #once({ from, text }: Report): ChunkContent[] {
    const key = Bun.hash(`${from}\0${text}`);
    if (this.#reports.has(key)) return [];
    this.#reports.add(key);
    return [{ role: "report", text }];
  }
}
