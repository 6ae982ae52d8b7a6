// Claude Code's hook payloads and answers, as JSON.

import type { Effect, Session } from "../../delegation/events.ts";
import { asObject, asString, type JsonObject } from "../../system/json.ts";
import { type Env, envValue } from "../../system/process.ts";
import { asName, asPath } from "../payload-fields.ts";
import { ownFolderOf } from "./session-files.ts";

export const HOOK_EVENTS = [
  "PreToolUse",
  "SubagentStart",
  "SubagentStop",
  "PostToolUse",
  "PostToolUseFailure",
  "UserPromptSubmit",
  "SessionStart",
] as const;

/** What subrief's own mod sends, in payloads of the same shape. */
export const MOD_EVENTS = ["ModSpawn", "ModReport"] as const;

export type EventName = (typeof HOOK_EVENTS)[number];
type ModEventName = (typeof MOD_EVENTS)[number];

/** Where the installed mod and the plugin's mod each list what they serve. */
export const CLAIM_VARIABLES = ["SUBRIEF_MOD_CLAIMS", "SUBRIEF_PLUGIN_CLAIMS"] as const;

/** Fields that Claude Code never sends, and that show another program to be running its hooks. */
const FOREIGN_FIELDS = ["cursor_version", "hookEventName", "sessionId", "timestamp", "turn_id"];

/** The fields that all events share, checked. An event reads its own from `fields`. */
export interface Payload {
  eventName: EventName | ModEventName;
  session: Session;
  /** The root conversation's transcript, also inside a subagent. */
  transcriptPath: string | undefined;
  /** The subagent that the event is about, or that made the tool call. */
  agentId: string | undefined;
  agentType: string;
  permissionMode: string | undefined;
  toolName: string;
  toolUseId: string | undefined;
  fields: JsonObject;
  /** The ids of the calls and agents that the mod serves. */
  modClaims: readonly string[];
}

/** Checks the shared fields. Returns undefined for what Claude Code did not send, since other editors load its hooks too. */
export function checkPayload(name: string, fields: JsonObject, env: Env): Payload | undefined {
  const eventName = [...HOOK_EVENTS, ...MOD_EVENTS].find((known) => known === name);
  const isForeign = FOREIGN_FIELDS.some((field) => field in fields);
  if (eventName === undefined || fields.hook_event_name !== eventName || isForeign) return undefined;
  const transcriptPath = asTranscriptPath(fields.transcript_path);
  const folder = transcriptPath && ownFolderOf(transcriptPath);
  return {
    eventName,
    session: { id: asName(fields.session_id) ?? "", cwd: asPath(fields.cwd), folder },
    transcriptPath,
    agentId: asName(fields.agent_id),
    agentType: asName(fields.agent_type) ?? "",
    permissionMode: asString(fields.permission_mode),
    toolName: asString(fields.tool_name) ?? "",
    toolUseId: asName(fields.tool_use_id),
    fields,
    modClaims: CLAIM_VARIABLES.flatMap((variable) => envValue(env, variable)?.split(" ") ?? []),
  };
}

/** Spells an effect as the answer to `payload`. `updatedToolOutput` is the tool's result with the new report in it. */
export function encodeAnswer(
  { eventName: hookEventName, fields }: Payload,
  { notes = [], task, sendBack }: Effect,
  updatedToolOutput?: JsonObject,
): JsonObject | undefined {
  if (sendBack !== undefined) {
    const denial = { hookEventName, permissionDecision: "deny", permissionDecisionReason: sendBack };
    return hookEventName === "SubagentStop"
      ? { decision: "block", reason: sendBack }
      : { hookSpecificOutput: denial };
  }
  const additionalContext = notes.join("\n") || undefined;
  const updatedInput = task === undefined ? undefined : { ...asObject(fields.tool_input), prompt: task };
  if (!additionalContext && !updatedInput && !updatedToolOutput) return undefined;
  return { hookSpecificOutput: { hookEventName, additionalContext, updatedInput, updatedToolOutput } };
}

export function asTranscriptPath(value: unknown): string | undefined {
  const path = asPath(value);
  return path?.endsWith(".jsonl") ? path : undefined;
}
