// What passes between the mod and the executable. The mod imports nothing but these types.

import type { Effect, Room } from "../../../delegation/events.ts";

/** How the mod reaches the executable. `install` writes it in. */
export interface Launch {
  paths: string[];
  flags: string[];
  /** Nothing is said if there is no executable. */
  isOptional: boolean;
}

/**
 * Something that the mod serves, which it lists in a variable for the command hooks.
 * - `call`: an Agent call that it gives a brief.
 * - `agent`: an agent whose report it offers for replacement.
 * - `workflow`, `skill`: what starts agents whose output goes to no parent.
 * - `teammate`: the `type` of the teammate whose name is `id`.
 */
export interface Claim {
  kind: "call" | "agent" | "workflow" | "skill" | "teammate";
  id: string;
  /** While an agent has no id, its call's stands in, with the type or the name that its start hook will get. */
  name?: string | undefined;
  type?: string | undefined;
}

export interface SpawnPayload {
  /** The parent, if it is a subagent, and its type. */
  agent_id: string | undefined;
  agent_type: string | undefined;
  /** The tools of the root conversation, if that is the parent. */
  parent_tools: string[] | undefined;
  tool_use_id: string | undefined;
  tool_input: Record<"prompt" | "description" | "subagent_type" | "isolation", string | undefined>;
  has_context: boolean;
  text_beside_call: string | undefined;
}

/** What the mod remembers of a call. It holds even where the transcript does not, as after `/clear`. */
export interface RememberedCall {
  tool_use_id: string | undefined;
  description: string | undefined;
  tasks: string[];
  is_background: boolean;
}

export interface ReportPayload extends Partial<RememberedCall> {
  agent_id: string;
  agent_type: string | undefined;
  text: string;
  /** A report ends a run. An `idle` text is a teammate's last, and a `message` is sent in the middle of a run. */
  form: "report" | "idle" | "message";
  status?: string;
  /** The end of the agent's conversation, which shows whether it was cut off. */
  last_messages?: { role: string; has_text: boolean; tools: string[] }[];
  room: Room | undefined;
}

export interface Payloads {
  ModSpawn: SpawnPayload;
  ModReport: ReportPayload;
}

export type Answer = Pick<Effect, "notes" | "task" | "report" | "takesReport" | "notice">;
