import type { ChunkContent } from "../../../conversation/chunk.ts";
import { asObject, asString, isObject, type JsonObject } from "../../../system/json.ts";
import { textsOf } from "../report-framing.ts";
import { mailboxMessages } from "./agent-messages.ts";
import { describeCall, type ToolResult } from "./tool-text.ts";
import { fromAgent, readChannelMessages, readSummary, readUserMessage } from "./user-message.ts";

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
  // A synthetic message is the client's own: an API error, or "No response requested."
  const isAnswer = record.type === "assistant" && message.model !== "<synthetic>";
  if (!isAnswer && record.type !== "user") return [];
  // This runs for every record, and a plain loop is quicker than `flatMap`.
  const parts: Part[] = [];
  for (const block of Array.isArray(content) ? content : [{ type: "text", text: content }]) {
    if (!isObject(block)) continue;
    for (const part of isAnswer ? assistantParts(block) : userParts(block, record)) parts.push(part);
  }
  return parts;
}

const LOCAL_COMMAND = /^\s*<(?:command-name|user-memory-input)>/;

/** Returns the text of a record that the user typed for the model, given its parts. */
export function typedPrompt(record: JsonObject, parts: readonly Part[]): string | undefined {
  if (record.type !== "user" || parts[0]?.kind !== "message") return undefined;
  const texts = parts.flatMap((part) =>
    part.kind === "message" && part.content.role === "user" && !part.content.tool ? part.content.text : [],
  );
  if (texts.length === 0) return undefined;
  return LOCAL_COMMAND.test(textsOf(asObject(record.message)?.content)[0] ?? "")
    ? undefined
    : texts.join("\n");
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
    case "teammate_mailbox":
      return mailboxMessages(attachment).map(fromAgent);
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
  const author =
    kind === "human" ? "human" : isMeta === true && kind !== "coordinator" ? "client" : "unknown";
  if (kind === "channel") return readChannelMessages(text);
  return readUserMessage(text, author).map((content) => {
    if (content.role !== "user" || kind === "human") return content;
    if (kind === "task-notification" || kind === "peer") return { ...content, role: "report" };
    return record.isSidechain === true ? { ...content, role: "task" } : content;
  });
}

function asPart(content: ChunkContent): Part {
  return { kind: "message", content };
}
