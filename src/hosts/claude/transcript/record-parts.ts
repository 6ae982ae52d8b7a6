import type { ChunkContent } from "../../../conversation/chunk.ts";
import { asObject, asString, isObject, type JsonObject } from "../../../system/json.ts";
import { textsOf } from "../report-framing.ts";
import { describeCall, type ToolResult } from "./tool-text.ts";
import { readSummary, readUserMessage } from "./user-message.ts";

export type Part =
  | { kind: "message"; content: ChunkContent }
  | { kind: "call"; callId: string; content: ChunkContent }
  | { kind: "result"; callId: string; result: ToolResult };

/** What one record adds to the conversation. Thinking, images and bookkeeping add nothing. */
export function partsOf(record: JsonObject): Part[] {
  if (record.type === "attachment") return attached(asObject(record.attachment) ?? {}, record).map(asPart);
  const message = asObject(record.message);
  if (message === undefined) return [];
  const { content } = message;
  const blocks = Array.isArray(content) ? content.filter(isObject) : [{ type: "text", text: content }];
  if (record.type === "user") return blocks.flatMap((block) => userParts(block, record));
  // A synthetic message is the client's own: an API error, or "No response requested."
  return record.type === "assistant" && message.model !== "<synthetic>" ? blocks.flatMap(assistantParts) : [];
}

function assistantParts({ type, text, id, name, input }: JsonObject): Part[] {
  if (type === "text" && typeof text === "string") return [asPart({ role: "assistant", text: text.trim() })];
  if (type !== "tool_use" || typeof id !== "string" || typeof name !== "string") return [];
  return [{ kind: "call", callId: id, content: describeCall(name, asObject(input) ?? {}) }];
}

function userParts(block: JsonObject, record: JsonObject): Part[] {
  if (block.type === "tool_result" && typeof block.tool_use_id === "string") {
    const result = { content: block.content, failed: block.is_error === true };
    return [{ kind: "result", callId: block.tool_use_id, result }];
  }
  if (block.type !== "text" || typeof block.text !== "string") return [];
  if (record.isCompactSummary === true) return [asPart(readSummary(block.text))];
  return spoken(block.text, record, record).map(asPart);
}

function attached(attachment: JsonObject, record: JsonObject): ChunkContent[] {
  const file = (tool: string, path: unknown, text: unknown): ChunkContent[] => [
    { role: "tool", tool, path: asString(path), text: asString(text) ?? "" },
  ];
  switch (attachment.type) {
    case "queued_command":
      return textsOf(attachment.prompt).flatMap((text) => spoken(text, attachment, record));
    case "file":
      return file("attached", attachment.filename, asObject(asObject(attachment.content)?.file)?.content);
    case "edited_text_file":
      return file("changed", attachment.filename, attachment.snippet);
    case "selected_lines_in_ide":
      return file("editor", attachment.filename, attachment.content);
    case "plan_file_reference":
      return file("attached", attachment.planFilePath, attachment.planContent);
    default:
      return [];
  }
}

/** A user-role text, credited to whoever wrote it. */
function spoken(text: string, { isMeta, origin }: JsonObject, record: JsonObject): ChunkContent[] {
  const kind = asObject(origin)?.kind;
  return readUserMessage(text, isMeta === true && kind !== "human" && kind !== "coordinator").map(
    (content) => {
      if (content.role !== "user" || kind === "human") return content;
      if (kind === "task-notification" || kind === "peer") return { ...content, role: "report" };
      return record.isSidechain === true ? { ...content, role: "task" } : content;
    },
  );
}

function asPart(content: ChunkContent): Part {
  return { kind: "message", content };
}
