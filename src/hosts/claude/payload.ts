// Claude Code's hook payloads and answers, as JSON.

import * as v from "valibot";
import type { Effect, Session } from "../../delegation/events.ts";
import type { JsonObject } from "../../system/json.ts";
import type { Env } from "../../system/process.ts";
import type { Lenient } from "../../system/shape.ts";
import { list, NAME, OBJECT, PATH, read, readJson, shape, TEXT } from "../../system/shape.ts";
import type { Claim } from "./mod/wire.ts";
import { ownerOf } from "./workspace.ts";

/** The last two are what subrief's own mod sends, in payloads of the same shape. */
export const EVENTS = [
  "PreToolUse",
  "SubagentStart",
  "SubagentStop",
  "PostToolUse",
  "PostToolUseFailure",
  "UserPromptSubmit",
  "SessionStart",
  "ModSpawn",
  "ModReport",
] as const;

export type EventName = (typeof EVENTS)[number];

/** Where the installed mod and the plugin's mod each list what they serve. */
export const CLAIM_VARIABLES = ["SUBRIEF_MOD_CLAIMS", "SUBRIEF_PLUGIN_CLAIMS"] as const;

/** Fields that Claude Code never sends, and that show another program to be running its hooks. */
const FOREIGN_FIELDS = ["cursor_version", "hookEventName", "sessionId", "timestamp", "turn_id"];

const COMMON = shape({
  session_id: NAME,
  cwd: PATH,
  transcript_path: PATH,
  agent_id: NAME,
  agent_type: NAME,
  permission_mode: TEXT,
  tool_name: TEXT,
  tool_use_id: NAME,
  tool_input: OBJECT,
});

const CLAIMS: Lenient<{ claims: Claim[] }> = shape({
  claims: list(
    v.object({
      kind: v.picklist(["call", "skill", "agent", "workflow", "teammate"]),
      id: v.string(),
      name: TEXT,
      type: NAME,
    }),
  ),
});

/** The fields that all events share, checked. An event reads its own from `fields`. */
export interface Payload {
  eventName: EventName;
  session: Session;
  /** The root conversation's transcript, also inside a subagent. */
  transcriptPath: string | undefined;
  /** The subagent that the event is about, or that made the tool call. */
  agentId: string | undefined;
  /** That subagent's type, or the one under which the root conversation runs. */
  agentType: string;
  permissionMode: string | undefined;
  toolName: string;
  toolUseId: string | undefined;
  toolInput: JsonObject | undefined;
  fields: JsonObject;
  claims: readonly Claim[];
}

/** Checks the shared fields. Returns undefined for what Claude Code did not send, since other editors load its hooks too. */
export function checkPayload(name: string, fields: JsonObject, env: Env): Payload | undefined {
  const eventName = EVENTS.find((known) => known === name);
  const isForeign = FOREIGN_FIELDS.some((field) => field in fields);
  if (eventName === undefined || fields.hook_event_name !== eventName || isForeign) return undefined;
  const common = read(COMMON, fields);
  const transcriptPath = common.transcript_path?.endsWith(".jsonl") ? common.transcript_path : undefined;
  const owner = transcriptPath === undefined ? undefined : ownerOf(transcriptPath);
  return {
    eventName,
    session: {
      id: common.session_id ?? "",
      cwd: common.cwd,
      folder: owner?.folder,
      reportDir: owner?.reportDir,
    },
    transcriptPath,
    agentId: common.agent_id,
    agentType: common.agent_type ?? "",
    permissionMode: common.permission_mode,
    toolName: common.tool_name ?? "",
    toolUseId: common.tool_use_id,
    toolInput: common.tool_input,
    fields,
    claims: CLAIM_VARIABLES.flatMap((variable) =>
      env[variable] ? readJson(CLAIMS, env[variable]).claims : [],
    ),
  };
}

/** Spells an effect as the answer to `payload`. `updatedToolOutput` is the tool's result with the new report in it. */
export function encodeAnswer(
  { eventName: hookEventName, toolInput }: Payload,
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
  const updatedInput = task === undefined ? undefined : { ...toolInput, prompt: task };
  if (!additionalContext && !updatedInput && !updatedToolOutput) return undefined;
  return { hookSpecificOutput: { hookEventName, additionalContext, updatedInput, updatedToolOutput } };
}
