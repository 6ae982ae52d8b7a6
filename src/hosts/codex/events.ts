// What each of Codex's hook events means, as neutral events, with what the rollouts add to it.

import type { Conversation, ConversationSource } from "../../conversation/chunk.ts";
import { collectChunks } from "../../conversation/collect.ts";
import { sourceOf } from "../../conversation/transcripts.ts";
import type { HookEvent, Read, Report, Spawn, Subagent } from "../../delegation/events.ts";
import type { JsonObject } from "../../system/json.ts";
import { findRecord } from "../../system/records.ts";
import { type Checked, FLAG, NAME, PATH, read, shape, TEXT } from "../../system/shape.ts";
import type { Known } from "../host.ts";
import { limitsOn, partBytesFor } from "./limits.ts";
import { findHeader, findRollout, foldersAround, type Header, ownerOf } from "./rollout/files.ts";
import { partsOf } from "./rollout/parts.ts";
import { readRollout, standInTask } from "./rollout/read.ts";
import { CAN, DEFAULT_AGENT_TYPE } from "./workspace.ts";

const PAYLOAD = shape({
  hook_event_name: TEXT,
  session_id: NAME,
  turn_id: NAME,
  /** The subagent that the event is about, or in which it happens. */
  agent_id: NAME,
  agent_type: NAME,
  /** An ephemeral session has none. At a stop it is the parent's. */
  transcript_path: PATH,
  agent_transcript_path: PATH,
  model: TEXT,
  source: TEXT,
  prompt: TEXT,
  tool_name: TEXT,
  tool_use_id: NAME,
  tool_input: shape({ command: TEXT }),
  tool_response: TEXT,
  stop_hook_active: FLAG,
  last_assistant_message: TEXT,
});

type Payload = Checked<typeof PAYLOAD> & Known & { codexHome: string };

export function readEvents(fields: JsonObject, known: Known & { codexHome: string }): HookEvent[] {
  const payload = { ...read(PAYLOAD, fields), ...known };
  const { hook_event_name: name, agent_id: agentId } = payload;
  if (name === "SessionStart") return payload.source === "compact" ? [{ kind: "compacted" }] : [];
  if (name === "SubagentStop") return agentId === undefined ? [] : [stop(payload, agentId)];
  if (name !== "PostToolUse" && agentId !== undefined) return start(payload, agentId);
  const nameOf = (id: string): string | undefined => taskNameOf(payload.transcript_path, id);
  return name === "SubagentStart"
    ? []
    : [...command(payload), { kind: "parentTurn", parentId: agentId, isIdle: false, nameOf }];
}

/** Returns the name that its parent gave to a subagent of v2, if that is short and plain enough for a developer message. */
function taskNameOf(parentRollout: string | undefined, id: string): string | undefined {
  const header = findHeader(parentRollout && findRollout(foldersAround(parentRollout), id));
  return /\/([a-z\d_]{1,40})$/.exec(header?.agentPath ?? "")?.[1];
}

/** Agents open files through the shell. */
function command({
  agent_id: readerId,
  tool_use_id: callId,
  tool_name,
  tool_input,
  tool_response: content,
}: Payload): Read[] {
  const { command } = tool_input;
  return tool_name === "Bash" && command && content
    ? [{ kind: "read", readerId, callId, target: { command }, content }]
    : [];
}

/**
 * Reads a subagent's start. Under v1 that is each of its prompts, since only they show its task.
 * A subagent of v2 has no prompts, so for it the start is `SubagentStart`.
 */
function start(payload: Payload, id: string): HookEvent[] {
  const header = findHeader(payload.transcript_path);
  const isPrompt = payload.hook_event_name === "UserPromptSubmit";
  if (header && !isPrompt && header.agentPath === undefined) return [];
  // Codex's own helpers, such as the reviewer, have prompts too.
  if (isPrompt && !header?.isSpawned) return [];
  const agent = subagentOf(payload, id, payload.transcript_path);
  const readTool = header?.isFork ? undefined : "cat";
  return [
    ...(header ? [spawnOf(payload, agent, header)] : []),
    { kind: "start", agent, readTool, turn: payload.turn_id },
  ];
}

function stop(payload: Payload, id: string): Report {
  const { stop_hook_active: isRetry, last_assistant_message: text = "", turn_id: turn } = payload;
  const obstacle = async (): Promise<string | undefined> =>
    isRetry && !payload.hasStarted(id) ? "it may have been sent back already" : undefined;
  return {
    kind: "report",
    agent: subagentOf(payload, id, payload.agent_transcript_path),
    via: "stop",
    text,
    turn,
    unfinished: text.trim() === "" ? "empty" : undefined,
    sendBack: { attempt: String(isRetry), timesShown: 1, obstacle },
  };
}

function subagentOf(
  { agent_type: type = DEFAULT_AGENT_TYPE, session_id }: Payload,
  id: string,
  path: string | undefined,
): Subagent {
  const header = findHeader(path);
  const parentId = header?.parentId === session_id ? undefined : header?.parentId;
  const howToResume = `give it another task with ${header?.agentPath ? "followup_task" : "send_input"}`;
  // No event names both a call and its agent in time, so the agent's id stands for the call.
  const agent = { id, type, can: CAN, howToResume, callId: id, parentId };
  if (!header || !path) return agent;
  return {
    ...agent,
    readChunks: async () => collectChunks(readRollout(path)).chunks,
    hasReceived: (texts) => hasRead(path, texts),
  };
}

/** Whether each of `texts` is in a result that the agent was shown. A script may print a command's output as JSON. */
function hasRead(path: string, texts: readonly string[]): boolean {
  // Half of a surrogate pair would be spelled as an escape, which the whole character is not.
  let missing = texts.map((text) => (text.isWellFormed() ? text : text.slice(0, -1)));
  const completes = (record: JsonObject): boolean => {
    const shown = partsOf(record)
      .flatMap((part) => (part.kind === "output" ? part.texts : []))
      .join("\n");
    missing = missing.filter(
      (text) => !shown.includes(text) && !shown.includes(JSON.stringify(text).slice(1, -1)),
    );
    return missing.length === 0;
  };
  return findRecord(path, completes, { clue: '_call_output"' }) !== undefined;
}

/** Describes the call that started a subagent, from the subagent's own side. */
function spawnOf(payload: Payload, agent: Subagent, { parentId, agentPath, isFork, cwd }: Header): Spawn {
  const hasContext = isFork || payload.hasStarted(agent.id);
  const parentPath =
    !hasContext && parentId && findRollout(foldersAround(payload.transcript_path ?? ""), parentId);
  const source = parentPath
    ? readOnce(sourceOf(ownerOf(parentPath, payload.codexHome), () => readRollout(parentPath)))
    : undefined;
  const task =
    agentPath === undefined || hasContext
      ? (payload.prompt ?? "")
      : standInTask(agentPath, readIfPossible(source));
  return {
    kind: "spawn",
    callId: agent.id,
    agentId: agent.id,
    callerId: agent.parentId,
    tool: "spawn_agent",
    // A task of v1 has no name, so its first line describes it.
    description: agentPath?.split("/").at(-1) ?? task.trimStart().split("\n", 1)[0],
    task,
    agentType: agent.type,
    can: CAN,
    channel: "file",
    partBytes: hasContext ? undefined : partBytesFor(payload.model ?? "", { ...payload, cwd }),
    hasContext,
    findConversation: async () => source,
    findLimits: async () => ({
      ...limitsOn(parentPath || undefined, payload.transcript_path),
      // Under v2 only `fork_turns: "none"` starts an agent that is no fork.
      declinesContext: agentPath !== undefined,
    }),
  };
}

/** Lets the stand-in task and the brief share one reading. */
function readOnce(source: ConversationSource): ConversationSource {
  let conversation: Conversation | undefined;
  return {
    ...source,
    read() {
      conversation ??= source.read();
      return conversation;
    },
  };
}

/** A failure is left for the brief to meet and record, so that the contract is still stated. */
function readIfPossible(source: ConversationSource | undefined): Conversation["chunks"] {
  try {
    return source?.read().chunks ?? [];
  } catch {
    return [];
  }
}
