import { join } from "node:path";
import type { Chunk, ChunkContent, Conversation, ConversationSource } from "../../../conversation/chunk.ts";
import { asObject, asString, type JsonObject, parseObject } from "../../../system/json.ts";
import { safeName } from "../../../system/text.ts";
import { sessionFolderOf } from "../workspace.ts";
import { asMessage, type Message, toolCallOf, unwrapTask } from "./messages.ts";
import { readToolCall } from "./tool-text.ts";

export interface SessionPlace {
  /** The session at the top of its chain of subagents. */
  rootId: string;
  /** Its own id, if it is not that session. */
  callerId: string | undefined;
  /** The client's data folder. */
  dataDir: string;
}

interface SessionMessages {
  /** Oldest first, and not yet checked. */
  messages: readonly unknown[];
  onlyNewest?: boolean;
  /** It is a subagent's, so what it was told is a task and not the user's words. */
  isOfSubagent?: boolean;
}

/** Opens a session as the source of briefs. Its archive lies where a subagent may search it. */
export function sourceOf(
  { rootId, callerId, dataDir }: SessionPlace,
  load: () => SessionMessages,
): ConversationSource {
  const archiveName = callerId === undefined ? "archive.txt" : `archive-${safeName(callerId)}.txt`;
  const archivePath = join(sessionFolderOf(dataDir, rootId), archiveName);
  return { read: () => readChunks(load()), sessionName: safeName(rootId), archivePath };
}

/** Reads a session's messages as chunks. Thinking, the client's own words and calls that still run are left out. */
export function readChunks({
  messages: unchecked,
  onlyNewest = false,
  isOfSubagent,
}: SessionMessages): Conversation {
  const messages = unchecked.flatMap((message) => asMessage(message) ?? []);
  const contents = messages.flatMap((message) =>
    message.info.role === "user"
      ? userContents(message, isOfSubagent ? "task" : "user")
      : assistantContents(message),
  );
  // Ids are counted before the empty ones go, so that a result which comes later changes none.
  const chunks = contents.map((content, index): Chunk => ({ ...content, id: index + 1 }));
  return {
    chunks: chunks.filter(({ text }) => /\S/.test(text)),
    workingFolder: asString(asObject(messages.findLast(({ info }) => info.path)?.info.path)?.cwd),
    onlyNewest,
    longLines: 0,
    isForeign: unchecked.length > 0 && messages.length === 0,
  };
}

const ATTACHMENT = "Called the Read tool with the following input: ";

/** Of the synthetic parts, only attached files and reports are conversation. The others are the client's or subrief's. */
function userContents({ parts }: Message, role: "user" | "task"): ChunkContent[] {
  return parts.flatMap((part, index): ChunkContent[] => {
    const text = textOf(part);
    if (text === undefined) return [];
    if (part.synthetic !== true) return [{ role, text }];
    const before = textOf(parts[index - 1]);
    if (before?.startsWith(ATTACHMENT)) {
      const input = parseObject(before.slice(ATTACHMENT.length)) ?? {};
      return readToolCall({ tool: "read", input, metadata: {}, result: { text, failed: false } });
    }
    const report = unwrapTask(text)?.report;
    return report === undefined ? [] : [{ role: "report", text: report }];
  });
}

function assistantContents({ info, parts }: Message): ChunkContent[] {
  return parts.flatMap((part): ChunkContent[] => {
    if (part.type === "tool") return readToolCall(toolCallOf(part));
    const text = textOf(part);
    return text === undefined ? [] : [{ role: info.summary === true ? "summary" : "assistant", text }];
  });
}

/** Returns a text part's words, unless they were shown to the person alone. */
function textOf(part: JsonObject | undefined): string | undefined {
  return part?.type === "text" && part.ignored !== true ? asString(part.text) : undefined;
}
