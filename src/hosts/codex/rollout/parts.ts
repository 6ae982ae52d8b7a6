// What one record of a rollout holds, in the terms of Codex.

import * as v from "valibot";
import { REMINDER_TAGS, withoutBlocks } from "../../../conversation/frames.ts";
import type { Usage } from "../../../conversation/item.ts";
import type { JsonObject } from "../../../system/json.ts";
import { parseObject } from "../../../system/json.ts";
import type { Checked } from "../../../system/shape.ts";
import { ANY, list, maybe, NUMBER, OBJECT, read, shape, TEXT } from "../../../system/shape.ts";

export interface Call {
  kind: "call";
  callId: string;
  /** Without its namespace, if that is one of Codex's own for agents. */
  tool: string;
  /** A function's arguments, or under `input` the text given to a tool that takes free text. */
  input: JsonObject;
}

export interface Sent {
  kind: "report";
  /** The agent's id under v1, and its path under v2. */
  from: string;
  text: string;
  isFinal: boolean;
}

export type Part =
  | Call
  | Sent
  | { kind: "request" | "answer" | "user-shell" | "editor" | "developer" | "summary"; text: string }
  /** The objective of a `/goal`, as it was set or as Codex repeats it to the model. */
  | { kind: "goal"; text: string; isRepeated: boolean }
  | { kind: "reasoning" }
  | { kind: "output"; callId: string; texts: string[] }
  /** Codex's own record of a command or a patch, whichever tool ran it. */
  | { kind: "action"; action: JsonObject }
  | { kind: "spawned"; agentId: string; agentPath: string }
  | { kind: "usage"; usage: Usage }
  | { kind: "rewind"; turns: number };

const BODY = shape({
  type: TEXT,
  role: TEXT,
  author: TEXT,
  content: ANY,
  message: TEXT,
  call_id: TEXT,
  name: TEXT,
  namespace: TEXT,
  arguments: TEXT,
  input: ANY,
  output: ANY,
  item: OBJECT,
  num_turns: NUMBER,
  goal: shape({ objective: TEXT }),
  usage: shape({ input_tokens: NUMBER, cached_input_tokens: NUMBER }),
  internal_chat_message_metadata_passthrough: shape({ content_item_kinds: maybe(v.array(v.unknown())) }),
});
type Body = Checked<typeof BODY>;

const ACTIVITY = shape({ kind: TEXT, agent_thread_id: TEXT, agent_path: TEXT });
const TEXT_PARTS = list(shape({ text: TEXT }));
const STATUS = shape({ completed: TEXT });

export function partsOf({ type, payload }: JsonObject): Part[] {
  const body = read(BODY, payload);
  if (type === "response_item") return responseParts(body);
  if (type === "event_msg") return eventParts(body, payload);
  if (type === "inter_agent_communication") return agentMessage(body);
  // Codex opens a summary with a paragraph of its own.
  if (type === "compacted")
    return [{ kind: "summary", text: (body.message ?? "").replace(/^Another language model.*\n/, "") }];
  const { input_tokens: all = 0, cached_input_tokens: cachedTokens = 0 } = body.usage;
  return type === "token_usage_record"
    ? [{ kind: "usage", usage: { freshTokens: all - cachedTokens, cachedTokens } }]
    : [];
}

function responseParts(body: Body): Part[] {
  const { call_id: callId = "", name = "", namespace } = body;
  const tool = namespace?.startsWith("mcp") ? `${namespace}.${name}` : name;
  switch (body.type) {
    case "message":
      if (body.role === "user") return userParts(body);
      return [
        { kind: body.role === "assistant" ? "answer" : "developer", text: textsOf(body.content).join("\n") },
      ];
    case "agent_message":
      return agentMessage(body);
    case "reasoning":
      return [{ kind: "reasoning" }];
    case "function_call":
      return [{ kind: "call", callId, tool, input: parseObject(body.arguments ?? "") ?? {} }];
    case "custom_tool_call":
      return [{ kind: "call", callId, tool, input: { input: body.input } }];
    case "function_call_output":
    case "custom_tool_call_output":
      if (name === "goal_objective") return goal(textsOf(body.output).join("\n"), true);
      return [{ kind: "output", callId, texts: textsOf(body.output) }];
    default:
      return [];
  }
}

function eventParts(event: Body, payload: unknown): Part[] {
  if (event.type === "thread_rolled_back") return [{ kind: "rewind", turns: event.num_turns ?? 0 }];
  if (event.type === "thread_goal_updated") return goal(event.goal.objective, false);
  const item = event.type === "item_completed" ? event.item : undefined;
  if (item?.type === "CommandExecution" || item?.type === "FileChange")
    return [{ kind: "action", action: item }];
  const { kind, agent_thread_id: agentId, agent_path: agentPath } = read(ACTIVITY, item ?? payload);
  return kind === "started" && agentId && agentPath ? [{ kind: "spawned", agentId, agentPath }] : [];
}

function goal(objective: string | undefined, isRepeated: boolean): Part[] {
  return objective ? [{ kind: "goal", text: objective.trim(), isRepeated }] : [];
}

function textsOf(content: unknown): string[] {
  return typeof content === "string"
    ? [content]
    : read(TEXT_PARTS, content).flatMap(({ text }) => text ?? []);
}

/** How the texts open that Codex itself puts in the user's role. Newer hosts label each part instead. */
const HARNESS_TEXT =
  /^\s*(?:# AGENTS\.md instructions|Another language model started|<\/?(?:environment_context|user_instructions|skill|hook_prompt|turn_aborted|user_action|recommended_plugins|goal_context|codex_internal_context|image)\b)/;

const GOAL_REMINDER =
  /^\s*<(?:goal_context|codex_internal_context)\b.*?<((?:untrusted_)?objective)>(.*)<\/\1>/s;
/** An editor opens a request with headings of its own, over a selection and the open tabs. Its last heading is this one. */
const EDITOR_CONTEXT = /^\s*(# .*)\n## My request(?: for Codex)?:\s*/s;

function userParts(message: Body): Part[] {
  const kinds = message.internal_chat_message_metadata_passthrough.content_item_kinds ?? [];
  const typed: string[] = [];
  const others = read(TEXT_PARTS, message.content).flatMap(({ text }, index): Part[] => {
    if (text === undefined) return [];
    const label = kinds[index] ?? "unknown";
    if (label !== "user.text" && text.startsWith("<subagent_notification>")) return notification(text);
    if (text.startsWith("<user_shell_command>")) return [{ kind: "user-shell", text }];
    const isTyped = label === "user.text" || (label === "unknown" && !HARNESS_TEXT.test(text));
    if (!isTyped) return goal(GOAL_REMINDER.exec(text)?.[2], true);
    const request = withoutBlocks(text, REMINDER_TAGS);
    const [opening = "", context] = EDITOR_CONTEXT.exec(request) ?? [];
    typed.push(request.slice(opening.length));
    return context ? [{ kind: "editor", text: context.trim() }] : [];
  });
  return typed.length > 0 ? [...others, { kind: "request", text: typed.join("\n") }] : others;
}

function notification(text: string): Sent[] {
  const body = parseObject(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1));
  return completed(read(TEXT, body?.agent_path ?? body?.agent_id) ?? "", body?.status);
}

/** Finds the reports in the result of one of v1's tools. Each may also come as a notification. */
export function reportsInResult({ tool, input }: Call, result: string): Sent[] {
  if (tool === "close_agent") {
    const closed = parseObject(result);
    return completed(read(TEXT, input.target ?? input.id) ?? "", closed?.previous_status ?? closed?.status);
  }
  const statuses =
    tool === "wait_agent" || tool === "wait" ? read(OBJECT, parseObject(result)?.status) : undefined;
  return Object.entries(statuses ?? {}).flatMap(([from, status]) => completed(from, status));
}

function completed(from: string, status: unknown): Sent[] {
  const text = read(STATUS, status).completed;
  return text ? [{ kind: "report", from, text, isFinal: true }] : [];
}

const ENVELOPE = /^Message Type: (\w+)\n(?:.+\n){0,4}?Payload:\n/;

/** Reads a message between agents of v2. An encrypted one has no text, and a failure is Codex's words and no report. */
function agentMessage(message: Body): Part[] {
  const whole = textsOf(message.content).join("");
  const [envelope = "", type] = ENVELOPE.exec(whole) ?? [];
  const text = whole.slice(envelope.length);
  if (text === "" || text.startsWith("Agent errored: ")) return [];
  if (type === "NEW_TASK") return [{ kind: "request", text }];
  return [{ kind: "report", from: message.author ?? "", text, isFinal: type === "FINAL_ANSWER" }];
}

/** Returns the task in a call of v1, and nothing for one of v2, whose text is encrypted. */
export function taskOf({ input }: Call): string {
  if (typeof input.task_name === "string") return "";
  return read(TEXT, input.message) ?? textsOf(input.items).join("\n");
}
