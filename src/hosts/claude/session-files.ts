// The files that Claude Code keeps for a conversation and its subagents, and what a hook can learn from them.

import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { isMissing } from "../../system/errors.ts";
import { readSmallFile } from "../../system/files.ts";
import { asObject, asString, type JsonObject, listOf, parseObject } from "../../system/json.ts";
import { waitFor } from "../../system/process.ts";
import { safeName } from "../../system/text.ts";
import { textsOf } from "./report-framing.ts";
import { parseLine, readLines, recordsOn } from "./transcript/lines.ts";

/** How long a hook waits for a file. The client writes on a timer, so what is not there yet may still come. */
const MAX_WAIT_MILLISECONDS = 300;
const SUBAGENT_FILE = /[\\/]subagents[\\/](?:workflows[\\/][^\\/]+[\\/])?agent-[^\\/]+$/;

/** Returns the root session's folder, for its own transcript or for that of any subagent under it. */
export function sessionFolderOf(transcriptPath: string): string {
  const folder = transcriptPath.replace(SUBAGENT_FILE, "");
  if (folder !== transcriptPath) return folder;
  return transcriptPath.endsWith(".jsonl")
    ? transcriptPath.slice(0, -".jsonl".length)
    : `${transcriptPath}.d`;
}

/** Returns subrief's folder beside a transcript, which every agent in the conversation may read. */
export function ownFolderOf(transcriptPath: string): string {
  return join(sessionFolderOf(transcriptPath), "subrief");
}

/** What the client notes beside a subagent's transcript. */
export interface AgentMeta {
  agentType: string | undefined;
  /** The Agent call that started it. Old clients do not say. */
  toolUseId: string | undefined;
  parentAgentId: string | undefined;
  /** A forked skill or a workflow started it, and no Agent call. */
  isUndelegated: boolean;
  isTeammate: boolean;
}

export function agentTranscriptPath(rootTranscript: string, agentId: string): string {
  return join(sessionFolderOf(rootTranscript), "subagents", `agent-${safeName(agentId)}.jsonl`);
}

export function readAgentMeta(agentTranscript: string): AgentMeta | undefined {
  const meta = parseObject(readSmallFile(agentTranscript.replace(/\.jsonl$/, ".meta.json")) ?? "");
  if (meta === undefined) return undefined;
  const toolUseId = asString(meta.toolUseId);
  const isTeammate = meta.taskKind === "in_process_teammate";
  return {
    agentType: asString(meta.agentType),
    toolUseId,
    parentAgentId: asString(meta.parentAgentId),
    isUndelegated: toolUseId === undefined && meta.spawnDepth !== undefined && !isTeammate,
    isTeammate,
  };
}

export function waitForAgentMeta(rootTranscript: string, agentId: string): AgentMeta | undefined {
  return waitFor(() => readAgentMeta(agentTranscriptPath(rootTranscript, agentId)), MAX_WAIT_MILLISECONDS);
}

/** Whether a file is there. It waits only if the file's folder shows that the client is writing such files. */
export function waitForFile(path: string): boolean {
  const patience = existsSync(dirname(path)) ? MAX_WAIT_MILLISECONDS : 0;
  return waitFor(() => existsSync(path) || undefined, patience) ?? false;
}

/** Counts the turns in which an agent called tools since it was last given a task, but for the turn of `callId`. */
export function countEarlierTurns(agentTranscript: string, callId: string | undefined): number {
  if (!waitForFile(agentTranscript)) return 0;
  const turns = new Set<unknown>();
  let ownTurn: unknown;
  readLines(agentTranscript, (line) => {
    const { type, message, isMeta, origin } = parseLine(line) ?? {};
    const { id, content } = asObject(message) ?? {};
    const blocks = listOf(content).map(asObject);
    const isTask = isMeta !== true || asObject(origin)?.kind === "coordinator";
    if (type === "user" && isTask && !blocks.some((block) => block?.type === "tool_result")) turns.clear();
    if (type === "assistant" && blocks.some((block) => block?.type === "tool_use")) turns.add(id);
    if (callId !== undefined && blocks.some((block) => block?.id === callId)) ownTurn = id;
  });
  return turns.size - Number(turns.has(ownTurn));
}

/** Whether all of `texts` reached the agent. Undefined if its transcript was never written, which is evidence of nothing. */
export function waitForTexts(agentTranscript: string, texts: readonly string[]): boolean | undefined {
  if (!waitForFile(agentTranscript)) return undefined;
  const hasAll = (): true | undefined => hasReceived(agentTranscript, texts) || undefined;
  return waitFor(hasAll, MAX_WAIT_MILLISECONDS) ?? false;
}

/** Whether the client told this subagent to deliver its report with the hand-back tool. Undefined if that cannot be told. */
export function wasToldToHandBack(agentTranscript: string): boolean | undefined {
  const isNotice = (record: JsonObject): boolean => record.type === "user" && record.isMeta === true;
  if (hasRecord(agentTranscript, "SubagentHandback(", isNotice)) return true;
  // The client writes this after all of its opening notices.
  const isSnapshot = (record: JsonObject): boolean => asObject(record.attachment)?.type === "prompt_snapshot";
  return hasRecord(agentTranscript, '"prompt_snapshot"', isSnapshot) ? false : undefined;
}

/** Whether each of `texts` reached the agent, in a prompt or in a tool's result. */
function hasReceived(agentTranscript: string, texts: readonly string[]): boolean {
  let missing = texts;
  return hasRecord(agentTranscript, '"user"', (record) => {
    const content = record.type === "user" ? asObject(record.message)?.content : undefined;
    const results = listOf(content).map((block) => asObject(block)?.content);
    const received = [content, ...results].flatMap(textsOf).join("\n");
    missing = missing.filter((text) => !received.includes(text));
    return missing.length === 0;
  });
}

/** Whether a call has ended in an error, as one does that the user or auto mode refuses. No hook event says so. */
export function hasFailed(transcriptPath: string, toolUseId: string): boolean {
  const isFailure = (block: unknown): boolean =>
    asObject(block)?.tool_use_id === toolUseId && asObject(block)?.is_error === true;
  return hasRecord(transcriptPath, toolUseId, (record) =>
    listOf(asObject(record.message)?.content).some(isFailure),
  );
}

function hasRecord(path: string, clue: string, matches: (record: JsonObject) => boolean): boolean {
  let isFound = false;
  try {
    readLines(path, (line) => {
      isFound ||= line.includes(clue) && recordsOn(line).records.some(matches);
    });
  } catch {
    // A transcript that was never written is evidence of nothing.
  }
  return isFound;
}

const TAIL_BYTES = 1024 * 1024;

/**
 * Waits until a call's own record is in the transcript. Once it is there, so is all that came before it.
 * Returns a name for the answer that holds the call, which the calls of one fan-out share, if the transcript shows it.
 */
export function waitForCall(transcriptPath: string, toolUseId: string): string | undefined {
  const clue = JSON.stringify(toolUseId);
  let checkedSize = 0;
  const findCall = (): { answer: string | undefined } | undefined => {
    const { size, ino } = statSync(transcriptPath);
    let found: { answer: string | undefined } | undefined;
    let latest: { id: unknown; answer?: string } = { id: undefined };
    const visit = (line: Buffer, offset: number): void => {
      if (found || !line.includes('"assistant"')) return;
      const { type, message } = parseLine(line) ?? {};
      const id = type === "assistant" ? asObject(message)?.id : latest.id;
      if (id !== latest.id) latest = { id, answer: id === undefined ? undefined : `${ino}-${offset}-${id}` };
      if (line.includes(clue) && line.includes('"tool_use"')) found = { answer: latest.answer };
    };
    if (size !== checkedSize) readLines(transcriptPath, visit, { start: Math.max(0, size - TAIL_BYTES) });
    checkedSize = size;
    return found;
  };
  return waitFor(() => {
    try {
      return findCall();
    } catch (error) {
      // Only a missing file may still come. The reader that follows reports any other fault.
      return isMissing(error) ? undefined : { answer: undefined };
    }
  }, MAX_WAIT_MILLISECONDS)?.answer;
}
