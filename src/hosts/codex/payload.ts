// Codex's hook payloads and answers, as JSON.

import { homeFolder } from "../../config/workspace.ts";
import type { Effect, Session } from "../../delegation/events.ts";
import { asString, type JsonObject } from "../../system/json.ts";
import type { Env } from "../../system/process.ts";
import { asName, asPath } from "../payload-fields.ts";
import { DEFAULT_AGENT_TYPE, FOLDERS, ownFolderOf } from "./workspace.ts";

export const HOOK_EVENTS = [
  "SubagentStart",
  "SubagentStop",
  "PostToolUse",
  "UserPromptSubmit",
  "SessionStart",
] as const;
export type EventName = (typeof HOOK_EVENTS)[number];

/** The fields that all events share, checked. An event reads its own from `fields`. */
export interface Payload {
  eventName: EventName;
  /** The root conversation, at every depth. */
  session: Session;
  codexHome: string;
  turnId: string | undefined;
  /** The subagent that the event is about, or in which it happens. */
  agentId: string | undefined;
  agentType: string;
  /** The rollout of that subagent, or else of the root. An ephemeral session has none. */
  rolloutPath: string | undefined;
  fields: JsonObject;
}

/** Whether a payload has the marks of Codex. Other programs load the same hooks, and some name their turns too. */
export function isFromCodex(fields: JsonObject): boolean {
  const { turn_id: turn, model, transcript_path: path } = fields;
  if (typeof model !== "string") return false;
  return path === null ? typeof turn === "string" : /(?:^|[\\/])rollout-[^\\/]+$/.test(asString(path) ?? "");
}

/** Checks the shared fields. Returns undefined for what Codex did not send, and for an event that subrief has no use for. */
export function checkPayload(name: string, fields: JsonObject, env: Env): Payload | undefined {
  const eventName = HOOK_EVENTS.find((known) => known === name);
  const id = asName(fields.session_id);
  if (!eventName || fields.hook_event_name !== eventName || !id || !isFromCodex(fields)) return undefined;
  const codexHome = FOLDERS.globalDir(env, homeFolder(env));
  return {
    eventName,
    session: { id, cwd: asPath(fields.cwd), folder: ownFolderOf(codexHome, id) },
    codexHome,
    turnId: asName(fields.turn_id),
    agentId: asName(fields.agent_id),
    agentType: asName(fields.agent_type) ?? DEFAULT_AGENT_TYPE,
    // At a stop, `transcript_path` is the parent's.
    rolloutPath: asPath(eventName === "SubagentStop" ? fields.agent_transcript_path : fields.transcript_path),
    fields,
  };
}

/** Spells an effect as the answer to `payload`. One field that Codex does not know voids the whole answer. */
export function encodeAnswer(
  { eventName }: Payload,
  { notes = [], sendBack }: Effect,
): JsonObject | undefined {
  if (sendBack !== undefined) return { decision: "block", reason: sendBack };
  if (notes.length === 0) return undefined;
  return { hookSpecificOutput: { hookEventName: eventName, additionalContext: notes.join("\n") } };
}
