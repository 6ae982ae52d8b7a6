// What one record of a rollout holds. Briefs and `audit` both read rollouts through this.

import { asNumber, asObject, asString, type JsonObject, listOf, parseObject } from "../../../system/json.ts";

export interface Call {
  kind: "call";
  callId: string;
  /** Without its namespace, if that is one of Codex's own for agents. */
  tool: string;
  /** A function's arguments, or under `input` the text given to a tool that takes free text. */
  input: JsonObject;
}

export interface Report {
  kind: "report";
  /** The agent's id under v1, and its path under v2. */
  from: string;
  text: string;
  isFinal: boolean;
}

export type Item =
  | Call
  | Report
  | { kind: "request" | "answer" | "user-shell" | "developer" | "summary"; text: string }
  | { kind: "reasoning" }
  | { kind: "output"; callId: string; texts: string[] }
  /** Codex's own record of a command or a patch, whichever tool ran it. */
  | { kind: "action"; action: JsonObject }
  | { kind: "spawned"; agentId: string; agentPath: string }
  | { kind: "rewind"; turns: number };

export function itemsOf(record: JsonObject): Item[] {
  const payload = asObject(record.payload);
  if (payload === undefined) return [];
  if (record.type === "response_item") return responseItems(payload);
  if (record.type === "event_msg") return eventItems(payload);
  if (record.type === "inter_agent_communication") return agentMessage(payload);
  if (record.type !== "compacted") return [];
  // Codex opens a summary with a paragraph of its own.
  return [
    { kind: "summary", text: (asString(payload.message) ?? "").replace(/^Another language model.*\n/, "") },
  ];
}

function responseItems(item: JsonObject): Item[] {
  const callId = asString(item.call_id) ?? "";
  switch (item.type) {
    case "message":
      if (item.role === "user") return userItems(item);
      return [
        { kind: item.role === "assistant" ? "answer" : "developer", text: textsOf(item.content).join("\n") },
      ];
    case "agent_message":
      return agentMessage(item);
    case "reasoning":
      return [{ kind: "reasoning" }];
    case "function_call":
      return [
        {
          kind: "call",
          callId,
          tool: toolOf(item),
          input: parseObject(asString(item.arguments) ?? "") ?? {},
        },
      ];
    case "custom_tool_call":
      return [{ kind: "call", callId, tool: toolOf(item), input: { input: item.input } }];
    case "function_call_output":
    case "custom_tool_call_output":
      return [{ kind: "output", callId, texts: textsOf(item.output) }];
    default:
      return [];
  }
}

function toolOf({ name, namespace }: JsonObject): string {
  const prefix = asString(namespace)?.startsWith("mcp") ? `${namespace}.` : "";
  return prefix + (asString(name) ?? "");
}

function eventItems(event: JsonObject): Item[] {
  if (event.type === "thread_rolled_back") return [{ kind: "rewind", turns: asNumber(event.num_turns) ?? 0 }];
  const item = event.type === "item_completed" ? asObject(event.item) : undefined;
  if (item?.type === "CommandExecution" || item?.type === "FileChange")
    return [{ kind: "action", action: item }];
  const activity = item ?? event;
  const [agentId, agentPath] = [asString(activity.agent_thread_id), asString(activity.agent_path)];
  return activity.kind === "started" && agentId && agentPath ? [{ kind: "spawned", agentId, agentPath }] : [];
}

function textsOf(content: unknown): string[] {
  return typeof content === "string"
    ? [content]
    : listOf(content).flatMap((part) => asString(asObject(part)?.text) ?? []);
}

/** How the texts open that Codex itself puts in the user's role. Newer clients label each part instead. */
const HARNESS_TEXT =
  /^\s*(?:# AGENTS\.md instructions|Another language model started|<\/?(?:environment_context|user_instructions|skill|hook_prompt|turn_aborted|user_action|recommended_plugins|goal_context|codex_internal_context|image)\b)/;

function userItems(message: JsonObject): Item[] {
  const kinds = listOf(asObject(message.internal_chat_message_metadata_passthrough)?.content_item_kinds);
  const typed: string[] = [];
  const others = listOf(message.content).flatMap((part, index): Item[] => {
    const text = asString(asObject(part)?.text);
    if (text === undefined) return [];
    const label = kinds[index] ?? "unknown";
    if (label !== "user.text" && text.startsWith("<subagent_notification>")) return notification(text);
    if (text.startsWith("<user_shell_command>")) return [{ kind: "user-shell", text }];
    if (label === "user.text" || (label === "unknown" && !HARNESS_TEXT.test(text))) typed.push(text);
    return [];
  });
  return typed.length > 0 ? [...others, { kind: "request", text: typed.join("\n") }] : others;
}

function notification(text: string): Report[] {
  const body = parseObject(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1));
  return completed(asString(body?.agent_path ?? body?.agent_id) ?? "", body?.status);
}

/** Finds the reports in the result of one of v1's tools. Each may also come as a notification. */
export function reportsInResult({ tool, input }: Call, result: string): Report[] {
  if (tool === "close_agent") {
    const closed = parseObject(result);
    return completed(asString(input.target ?? input.id) ?? "", closed?.previous_status ?? closed?.status);
  }
  const statuses =
    tool === "wait_agent" || tool === "wait" ? asObject(parseObject(result)?.status) : undefined;
  return Object.entries(statuses ?? {}).flatMap(([from, status]) => completed(from, status));
}

function completed(from: string, status: unknown): Report[] {
  const text = asString(asObject(status)?.completed);
  return text ? [{ kind: "report", from, text, isFinal: true }] : [];
}

const ENVELOPE = /^Message Type: (\w+)\n(?:.+\n){0,4}?Payload:\n/;

/** Reads a message between agents of v2. An encrypted one has no text, and a failure is Codex's words and no report. */
function agentMessage(message: JsonObject): Item[] {
  const whole = textsOf(message.content).join("");
  const [envelope = "", type] = ENVELOPE.exec(whole) ?? [];
  const text = whole.slice(envelope.length);
  if (text === "" || text.startsWith("Agent errored: ")) return [];
  if (type === "NEW_TASK") return [{ kind: "request", text }];
  return [{ kind: "report", from: asString(message.author) ?? "", text, isFinal: type === "FINAL_ANSWER" }];
}

/** Returns the task in a call of v1, and nothing for one of v2, whose text is encrypted. */
export function taskOf({ input }: Call): string {
  if (typeof input.task_name === "string") return "";
  return asString(input.message) ?? textsOf(input.items).join("\n");
}
