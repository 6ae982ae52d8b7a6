// What each of Copilot's hook events means, as neutral events, with what the transcript adds to it.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { collectChunks } from "../../conversation/collect.ts";
import { sourceOf } from "../../conversation/transcripts.ts";
import type { HookEvent, Read, Report, Spawn, Subagent } from "../../delegation/events.ts";
import type { JsonObject } from "../../system/json.ts";
import type { Env } from "../../system/process.ts";
import { type Checked, FLAG, NAME, PATH, read, shape, TEXT } from "../../system/shape.ts";
import type { Known } from "../host.ts";
import { canReadFiles, deniedFiles } from "./rules.ts";
import { Agents, awaitHook } from "./transcript/agents.ts";
import { nameOf, ownerOf, readTranscript } from "./transcript/read.ts";
import { CAN, CUT_AT_BYTES, DEFAULT_AGENT_TYPE, type EventName } from "./workspace.ts";

const PAYLOAD = shape({
  cwd: PATH,
  /** The subagent that the event is about, or in which it happens. */
  agentId: NAME,
  agentType: NAME,
  parentAgentId: NAME,
  prompt: TEXT,
  response: TEXT,
  stop_hook_active: FLAG,
  toolName: TEXT,
  toolArgs: shape({ path: TEXT, command: TEXT }),
  toolResult: shape({ textResultForLlm: TEXT }),
});

/** The words with which subrief sends a report back. The host shows them to this hook as one more prompt. */
const SENT_BACK = /^\[subrief\] .*the report guard/m;

/** What is known of a hook's call besides its payload. */
interface HookCall extends Known {
  env: Env;
  transcript: string;
  rootId: string;
  timestamp: number;
}

type Payload = Checked<typeof PAYLOAD> & HookCall;

export function readEvents(name: EventName, fields: JsonObject, call: HookCall): HookEvent[] {
  const payload = { ...read(PAYLOAD, fields), ...call };
  const { agentId, transcript } = payload;
  if (name === "postToolUse") return reading(payload);
  if (name === "subagentStop") return agentId === undefined ? [] : [stop(payload, agentId)];
  if (name === "userPromptTransformed")
    return agentId === undefined ? userTurn(payload) : start(payload, agentId);
  // The host ignores this event's matcher.
  if (payload.toolName !== "task") return [];
  awaitHook(payload);
  return deaths(payload, new Agents(transcript));
}

function reading({ agentId: readerId, cwd = "", timestamp, toolArgs, toolResult }: Payload): Read[] {
  const { path, command } = toolArgs;
  const target = path ? { path: resolve(cwd, path) } : command && { command };
  const content = toolResult.textResultForLlm;
  // A call has no id here, so its time tells it from the next.
  return target && content ? [{ kind: "read", readerId, callId: String(timestamp), target, content }] : [];
}

/** Reads the user's prompt, which is the first event after a compaction, or after a death in the background. */
function userTurn(payload: Payload): HookEvent[] {
  const agents = new Agents(payload.transcript);
  return [
    ...(agents.isNewlyCompacted ? [{ kind: "compacted" } as const] : []),
    ...deaths(payload, agents),
    { kind: "parentTurn", parentId: undefined, isIdle: true },
  ];
}

/** Reports each of an agent's children that has died, since no stop is raised for those. Each is acted on only once. */
function deaths(payload: Payload, agents: Agents): HookEvent[] {
  return agents.deadChildrenOf(payload.agentId).flatMap(({ id, type }): HookEvent[] => {
    if (!payload.hasStarted(id)) return [];
    const known = subagentOf({ ...payload, agentType: type, parentAgentId: payload.agentId }, id);
    const agent = { ...known, can: { ...CAN, replaceReport: false } };
    return [
      { kind: "report", agent, via: "stop", text: "", unfinished: "failed" },
      { kind: "arrival", callId: id, agent },
    ];
  });
}

/** Reads a subagent's prompt. Its first holds its task, and each later one from its parent opens another run. */
function start(payload: Payload, id: string): HookEvent[] {
  if (SENT_BACK.test(payload.prompt ?? "")) return [];
  const agent = subagentOf(payload, id);
  return [...(payload.hasStarted(id) ? [] : [spawnOf(payload, agent)]), { kind: "start", agent }];
}

/** Describes the call that started a subagent, from the subagent's own side. */
function spawnOf(payload: Payload, { id, type, parentId }: Subagent): Spawn {
  const { env, transcript, prompt: task = "" } = payload;
  awaitHook(payload);
  const agents = new Agents(transcript);
  const [own, parent] = [agents.get(id), agents.get(parentId)];
  const parentName = nameOf(transcript, parentId);
  return {
    kind: "spawn",
    callId: id,
    agentId: id,
    callerId: parentId,
    tool: "task",
    task,
    description: own.description,
    agentType: type,
    can: CAN,
    channel: "prompt",
    maxBriefTokens: agents.roomForBrief(id, task),
    hasContext: false,
    findConversation: async () => sourceOf(ownerOf(parentName), () => readTranscript(parentName)),
    canReadFiles: async (who) => canReadFiles((who === "parent" ? parent : own).tools),
    findLimits: async () => ({
      ...deniedFiles(env),
      isOtherProvider: own.provider !== undefined && own.provider !== (parent.provider ?? own.provider),
    }),
  };
}

function stop(payload: Payload, id: string): Report {
  const { response: text = "", stop_hook_active: isRetry } = payload;
  const agent = subagentOf(payload, id);
  // The host's limit is in bytes, so it allows fewer characters of some scripts.
  const cutAt = text ? Math.floor((CUT_AT_BYTES * text.length) / Buffer.byteLength(text)) : CUT_AT_BYTES;
  return {
    kind: "report",
    agent: { ...agent, can: { ...CAN, cutAt } },
    via: "stop",
    text,
    isReplaceable: true,
    sendBack: isRetry ? undefined : { attempt: "first", timesShown: 1 },
    unfinished: text.trim() === "" ? "empty" : undefined,
    room: new Agents(payload.transcript).roomForReport(id),
  };
}

function subagentOf(payload: Payload, id: string): Subagent {
  const { agentType: type = DEFAULT_AGENT_TYPE, parentAgentId, rootId, transcript } = payload;
  return {
    id,
    type,
    can: CAN,
    howToResume: "give a new agent what is left of its task",
    // No event names the call, so the agent's id stands for it.
    callId: id,
    parentId: parentAgentId === rootId ? undefined : parentAgentId,
    async readChunks() {
      awaitHook(payload);
      if (!existsSync(transcript)) return [];
      return collectChunks(readTranscript(nameOf(transcript, id)), { keepsRunning: true }).chunks;
    },
    hasReceived(texts) {
      awaitHook(payload);
      const { firstPrompt } = new Agents(transcript).get(id);
      return firstPrompt === undefined ? undefined : texts.every((text) => firstPrompt.includes(text));
    },
  };
}
