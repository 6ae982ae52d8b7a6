// What the plugin's payloads mean, as neutral events.

import { collectChunks } from "../../../conversation/collect.ts";
import { sourceOf } from "../../../conversation/transcripts.ts";
import type { HookEvent, Report, Room, Spawn, Subagent } from "../../../delegation/events.ts";
import type { JsonObject } from "../../../system/json.ts";
import {
  ANY,
  type Checked,
  FLAG,
  list,
  NAME,
  NUMBER,
  PATH,
  read,
  shape,
  TEXT,
  TEXTS,
} from "../../../system/shape.ts";
import { MESSAGES, readMessages } from "../session/read.ts";
import { CAN } from "../workspace.ts";
import type { Payloads } from "./wire.ts";

/** The host compacts this far below a model's limit on input. */
const COMPACTION_BUFFER = 20_000;

const RULES = list(shape({ permission: TEXT, pattern: TEXT, action: TEXT }));

const PAYLOAD = shape({
  callerId: NAME,
  agentId: NAME,
  agentType: NAME,
  callId: NAME,
  task: TEXT,
  description: TEXT,
  isResumed: FLAG,
  parentRules: RULES,
  messages: ANY,
  onlyNewest: FLAG,
  report: TEXT,
  status: TEXT,
  canSendBack: FLAG,
  fill: shape({ context: NUMBER, input: NUMBER, output: NUMBER, used: NUMBER, sharedBy: TEXTS }),
  path: PATH,
  command: TEXT,
  content: TEXT,
});

type Payload = Checked<typeof PAYLOAD>;

/** `folder` is subrief's for the conversation. Throws if the payload lacks what its event needs. */
export function readPluginEvent(name: keyof Payloads, fields: JsonObject, folder: string): HookEvent {
  const payload = read(PAYLOAD, fields);
  const { callerId, callId, command } = payload;
  switch (name) {
    case "TaskCall":
      return spawn(payload, folder);
    case "TaskStart":
      return { kind: "start", agent: subagentOf(payload) };
    case "TaskReport":
      return report(payload);
    case "UserPrompt":
      return { kind: "parentTurn", parentId: callerId, isIdle: true };
    case "Compacted":
      return { kind: "compacted" };
    case "FileRead": {
      const target = command === undefined ? { path: required(payload, "path") } : { command };
      return { kind: "read", readerId: callerId, callId, target, content: required(payload, "content") };
    }
  }
}

function spawn(payload: Payload, folder: string): Spawn {
  const { callerId, description, isResumed, parentRules, messages, onlyNewest } = payload;
  const session = { messages, onlyNewest, isOfSubagent: callerId !== undefined };
  return {
    kind: "spawn",
    callId: required(payload, "callId"),
    callerId,
    tool: "task",
    task: required(payload, "task"),
    description,
    agentType: required(payload, "agentType"),
    can: CAN,
    channel: "prompt",
    hasContext: isResumed,
    findConversation: async () => sourceOf({ folder, subagent: callerId }, () => readMessages(session)),
    canReadFiles: async (who) =>
      who === "subagent" || ["read", "bash"].some((tool) => !isWithheld(tool, parentRules)),
  };
}

/** Whether an agent's rules leave it no use of a tool. The last rule that fits holds. */
function isWithheld(tool: string, rules: Checked<typeof RULES>): boolean {
  const last = rules.findLast(
    ({ permission, pattern }) => (permission === "*" || permission === tool) && pattern === "*",
  );
  return last?.action === "deny";
}

function report(payload: Payload): Report {
  const { status, canSendBack, fill } = payload;
  const text = required(payload, "report");
  const hasEnded = status === "failed" || status === "stopped";
  return {
    kind: "report",
    agent: subagentOf(payload),
    via: "stop",
    text,
    isReplaceable: true,
    sendBack: canSendBack ? { attempt: "first", timesShown: 1 } : undefined,
    unfinished: hasEnded ? status : text.trim() === "" ? "empty" : undefined,
    room: roomOf(fill),
  };
}

function subagentOf(payload: Payload): Subagent {
  const { messages, callerId: parentId } = payload;
  const id = required(payload, "agentId");
  // The brief came in a hidden part of the first message.
  const hasReceived = (texts: readonly string[]): boolean | undefined => {
    const parts = read(MESSAGES, messages)[0]?.parts;
    return parts && texts.every((text) => parts.some((part) => part.synthetic && part.text?.includes(text)));
  };
  return {
    id,
    type: required(payload, "agentType"),
    can: CAN,
    howToResume: `call the task tool with task_id "${id}"`,
    callId: required(payload, "callId"),
    parentId,
    readChunks: async () =>
      collectChunks(readMessages({ messages, isOfSubagent: true }), { keepsRunning: true }).chunks,
    hasReceived: payload.onlyNewest ? undefined : hasReceived,
  };
}

/** Works out the parent's room as the host does when it decides to compact. A model of unknown size has no limit. */
function roomOf({
  context = 0,
  input = 0,
  output = 0,
  used = 0,
  sharedBy,
}: Payload["fill"]): Room | undefined {
  const limit = input > 0 ? input - Math.min(COMPACTION_BUFFER, output) : context - output;
  return context > 0 ? { tokens: limit - used, sharedBy } : undefined;
}

function required(
  payload: Payload,
  key: "agentId" | "agentType" | "callId" | "task" | "report" | "path" | "content",
): string {
  const text = payload[key];
  if (text === undefined) throw new Error(`the plugin sent no ${key}; run: subrief upgrade --host opencode`);
  return text;
}
