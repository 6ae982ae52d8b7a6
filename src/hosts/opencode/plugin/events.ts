// What the plugin's payloads mean, as neutral events.

import { collectChunks } from "../../../conversation/collect.ts";
import type { Item } from "../../../conversation/item.ts";
import { sourceOf } from "../../../conversation/transcripts.ts";
import type { HookEvent, Report, Room, Spawn, Subagent } from "../../../delegation/events.ts";
import type { JsonObject } from "../../../system/json.ts";
import {
  ANY,
  type Checked,
  FLAG,
  NAME,
  NUMBER,
  OBJECTS,
  PATH,
  read,
  shape,
  TEXT,
  TEXTS,
} from "../../../system/shape.ts";
import { canReadFiles, deniedPaths, readRules } from "../limits.ts";
import { checkMessages, readMessages } from "../session/read.ts";
import { CAN } from "../workspace.ts";
import type { Payloads } from "./wire.ts";

/** Each version compacts this far below a model's limit on input. OpenCode 2 keeps 15% of a large one free. */
const COMPACTION_BUFFER = { 1: 20_000, 2: 16_000 };
/** Unless it is told otherwise, the host cuts a tool's result a little above either size. */
const RESULT_LIMIT = { bytes: 50_000, lines: 1980 };

const PAYLOAD = shape({
  sessionId: NAME,
  callerId: NAME,
  agentId: NAME,
  agentType: NAME,
  callId: NAME,
  task: TEXT,
  description: TEXT,
  isResumed: FLAG,
  rules: ANY,
  parentRules: ANY,
  provider: TEXT,
  parentProvider: TEXT,
  messages: ANY,
  onlyNewest: FLAG,
  report: TEXT,
  status: TEXT,
  canSendBack: FLAG,
  isBackground: FLAG,
  fill: shape({ context: NUMBER, input: NUMBER, output: NUMBER, used: NUMBER, sharedBy: TEXTS }),
  path: PATH,
  command: TEXT,
  content: TEXT,
  message: TEXT,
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
    case "PluginFault":
      throw new Error(payload.message);
    case "FileRead": {
      const target = command === undefined ? { path: required(payload, "path") } : { command };
      return { kind: "read", readerId: callerId, callId, target, content: required(payload, "content") };
    }
  }
}

function spawn(payload: Payload, folder: string): Spawn {
  const { callerId, description, isResumed, provider, parentProvider } = payload;
  const rules = { subagent: readRules(payload.rules), parent: readRules(payload.parentRules) };
  return {
    kind: "spawn",
    callId: required(payload, "callId"),
    callerId,
    tool: isVersion2(payload) ? "subagent" : "task",
    task: required(payload, "task"),
    description,
    agentType: required(payload, "agentType"),
    can: CAN,
    channel: "prompt",
    hasContext: isResumed,
    findConversation: async () => sourceOf({ folder, subagent: callerId }, await readerOf(payload, callerId)),
    canReadFiles: async (who) => canReadFiles(rules[who]),
    async findLimits({ projectRoot }) {
      const reader = await readerOf(payload, callerId);
      const shown = (): string[] => collectChunks(reader()).chunks.flatMap(({ path }) => path ?? []);
      return {
        deniedPaths: deniedPaths(rules.subagent, projectRoot, shown),
        isOtherProvider: Boolean(provider && parentProvider) && provider !== parentProvider,
      };
    },
  };
}

/**
 * Returns the reader of the session whose messages the payload holds: the subagent `agentId`, or else the root.
 * OpenCode 2 shows a plugin nothing from before a compaction, so such a session is read from the disk.
 */
async function readerOf(
  { sessionId, messages, onlyNewest }: Payload,
  agentId: string | undefined,
): Promise<() => Iterable<Item>> {
  if (read(OBJECTS, messages)[0]?.type === "compaction") {
    const { findSession, TRANSCRIPTS } = await import("../session/history.ts");
    const path = findSession(process.env, agentId ?? sessionId ?? "");
    if (path) return () => TRANSCRIPTS.read(path);
  }
  return () => readMessages({ messages, onlyNewest, isOfSubagent: agentId !== undefined });
}

function report(payload: Payload): Report {
  const { status, canSendBack, isBackground, messages } = payload;
  const text = required(payload, "report");
  const hasEnded = status === "failed" || status === "stopped";
  const last = checkMessages(messages).findLast(({ info }) => info.role === "assistant");
  const ending = last?.info.finish === "length" ? "cut-off" : text.trim() === "" ? "empty" : undefined;
  return {
    kind: "report",
    agent: { ...subagentOf(payload), can: { ...CAN, cutAt: isBackground ? undefined : cutAtOf(text) } },
    via: "stop",
    text,
    isReplaceable: true,
    sendBack: canSendBack ? { attempt: "first", timesShown: 1 } : undefined,
    unfinished: hasEnded ? status : ending,
    room: roomOf(payload),
  };
}

/** Returns about how many characters of a result like this one the host would deliver. */
function cutAtOf(text: string): number {
  const lines = text.split("\n");
  const byBytes = (RESULT_LIMIT.bytes * (text.length + 1)) / (Buffer.byteLength(text) + 1);
  const byLines =
    lines.length > RESULT_LIMIT.lines ? lines.slice(0, RESULT_LIMIT.lines).join().length : Infinity;
  return Math.floor(Math.min(byBytes, byLines));
}

function subagentOf(payload: Payload): Subagent {
  const { messages, callerId: parentId } = payload;
  const id = required(payload, "agentId");
  // The brief came in a hidden part of the first message.
  const hasReceived = (texts: readonly string[]): boolean | undefined => {
    const first = checkMessages(messages).find(({ parts }) => parts.length > 0);
    const parts = first?.info.role === "user" ? first.parts : undefined;
    return parts && texts.every((text) => parts.some((part) => part.synthetic && part.text?.includes(text)));
  };
  return {
    id,
    type: required(payload, "agentType"),
    can: CAN,
    howToResume: isVersion2(payload)
      ? `call the subagent tool with sessionID "${id}"`
      : `call the task tool with task_id "${id}"`,
    callId: required(payload, "callId"),
    parentId,
    readChunks: async () => collectChunks((await readerOf(payload, id))(), { keepsRunning: true }).chunks,
    hasReceived: payload.onlyNewest ? undefined : hasReceived,
  };
}

/** Works out the parent's room as the host does when it decides to compact. A model of unknown size has no limit. */
function roomOf(payload: Payload): Room | undefined {
  const { context = 0, input = 0, output = 0, used = 0, sharedBy } = payload.fill;
  const window = input || context;
  const limit = isVersion2(payload)
    ? window - Math.max(window * 0.15, COMPACTION_BUFFER[2])
    : window - (input > 0 ? Math.min(COMPACTION_BUFFER[1], output) : output);
  return context > 0 ? { tokens: limit - used, sharedBy } : undefined;
}

function isVersion2({ messages }: Payload): boolean {
  return read(OBJECTS, messages)[0]?.type !== undefined;
}

function required(
  payload: Payload,
  key: "agentId" | "agentType" | "callId" | "task" | "report" | "path" | "content",
): string {
  const text = payload[key];
  if (text === undefined) throw new Error(`the plugin sent no ${key}; run: subrief upgrade --host opencode`);
  return text;
}
