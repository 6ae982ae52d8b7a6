// What a hook can learn of a subagent from the files that Claude Code keeps for it. The host writes them on a timer,
// so what is not there yet may still come.

import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Workspace } from "../../config/workspace.ts";
import type { Chunk } from "../../conversation/chunk.ts";
import type { Subagent } from "../../delegation/events.ts";
import { isMissing } from "../../system/errors.ts";
import { listFolder, readSmallFile } from "../../system/files.ts";
import { type JsonObject, parseObject } from "../../system/json.ts";
import { linesOf } from "../../system/lines.ts";
import { waitFor } from "../../system/process.ts";
import { findRecord, recordsIn, recordsOn } from "../../system/records.ts";
import { ANY, type Checked, NAME, PATH, read, shape, TEXT } from "../../system/shape.ts";
import type { Payload } from "./payload.ts";
import { textsOf } from "./report-framing.ts";
import { blocksOf, RECORD } from "./transcript/record.ts";
import { agentTranscriptPath } from "./workspace.ts";

const MAX_WAIT_MILLISECONDS = 300;
const TAIL_BYTES = 1024 * 1024;
/** A teammate's last text reaches its lead cut to about this length. */
export const TEAMMATE_RESULT_CHARS = 3900;
/** The host cuts a report from the background to about this length. */
export const NOTIFICATION_CHARS = 95_000;

/** What the host notes beside a subagent's transcript. Old versions do not name the call. */
const META = shape({
  agentType: NAME,
  toolUseId: NAME,
  parentAgentId: NAME,
  taskKind: TEXT,
  spawnDepth: ANY,
});

export interface ClaudeSubagent extends Subagent {
  transcriptPath: string | undefined;
  meta: Checked<typeof META> | undefined;
  /** A parent or a lead waits for its report. The output of a forked skill or a workflow goes elsewhere. */
  isDelegated: boolean;
}

export function findSubagent(payload: Payload, id: string, type?: string): ClaudeSubagent {
  const { transcriptPath: root, fields, claims } = payload;
  const named = id === payload.agentId ? read(PATH, fields.agent_transcript_path) : undefined;
  const transcriptPath = named?.endsWith(".jsonl") ? named : root && agentTranscriptPath(root, id);
  const meta = readMeta(transcriptPath);
  const isTeammate = meta?.taskKind === "in_process_teammate";
  const hasNoCall = meta?.toolUseId === undefined && meta?.spawnDepth !== undefined;
  return {
    id,
    type: type ?? meta?.agentType ?? "",
    can: {
      replaceReport: claims.some((claim) => claim.kind === "agent" && claim.id === id),
      seeArrival: !isTeammate,
      cutAt: isTeammate ? TEAMMATE_RESULT_CHARS : NOTIFICATION_CHARS,
    },
    howToResume: `send it a message with SendMessage, to "${isTeammate ? (meta?.agentType ?? id) : id}"`,
    callId: meta?.toolUseId,
    parentId: meta?.parentAgentId,
    transcriptPath,
    meta,
    isDelegated: type !== "workflow-subagent" && (isTeammate || !hasNoCall),
    hasReceived: (texts) => (transcriptPath ? waitForTexts(transcriptPath, texts) : undefined),
    readChunks: (options) => readOwnChunks(transcriptPath, options?.toTheEnd),
  };
}

export function readMeta(transcriptPath: string | undefined): Checked<typeof META> | undefined {
  const meta =
    transcriptPath && parseObject(readSmallFile(transcriptPath.replace(/\.jsonl$/, ".meta.json")) ?? "");
  return meta ? read(META, meta) : undefined;
}

/** Returns the id of the call that started an agent. */
export function waitForCallOf(rootTranscript: string, agentId: string): string | undefined {
  return waitFor(() => readMeta(agentTranscriptPath(rootTranscript, agentId)), MAX_WAIT_MILLISECONDS)
    ?.toolUseId;
}

/** Returns the id of the agent that a call started, if it started one. */
export function agentOfCall(rootTranscript: string, callId: string): string | undefined {
  const folder = dirname(agentTranscriptPath(rootTranscript, "any"));
  const ids = listFolder(folder).flatMap((name) => /^agent-(.+)\.meta\.json$/.exec(name)?.[1] ?? []);
  return ids.find((id) => readMeta(join(folder, `agent-${id}.jsonl`))?.toolUseId === callId);
}

async function readOwnChunks(path: string | undefined, toTheEnd = false): Promise<Chunk[]> {
  // No record marks the end of a run, so only time shows that the last ones are there.
  if (toTheEnd) await Bun.sleep(MAX_WAIT_MILLISECONDS);
  if (path === undefined || !waitForFile(path)) return [];
  const { readTranscript } = await import("./transcript/read.ts");
  const { collectChunks } = await import("../../conversation/collect.ts");
  return collectChunks(readTranscript(path), { keepsRunning: true }).chunks;
}

/** Whether a file is there. It waits only if the file's folder shows that the host is writing such files. */
function waitForFile(path: string): boolean {
  const patience = existsSync(dirname(path)) ? MAX_WAIT_MILLISECONDS : 0;
  return waitFor(() => existsSync(path) || undefined, patience) ?? false;
}

/** Whether all of `texts` reached the agent, in a prompt or a tool's result. A transcript that was never written is evidence of nothing. */
function waitForTexts(path: string, texts: readonly string[]): boolean | undefined {
  if (!waitForFile(path)) return undefined;
  let missing = texts;
  const completes = (record: JsonObject): boolean => {
    const blocks = record.type === "user" ? blocksOf(read(RECORD, record)) : [];
    const received = blocks.flatMap(({ text, content }) => text ?? textsOf(content)).join("\n");
    missing = missing.filter((text) => !received.includes(text));
    return missing.length === 0;
  };
  return waitFor(() => findRecord(path, completes, { clue: '"user"' }), MAX_WAIT_MILLISECONDS) !== undefined;
}

/** Whether an agent is on the last of the turns that its definition allows. `callId` is its hand-back, if it makes one. */
export async function isOnLastTurn(
  agent: ClaudeSubagent,
  workspace: Workspace,
  callId?: string,
): Promise<boolean> {
  const maxTurns = (await import("./agent-definitions.ts")).maxTurnsOf(agent.type, workspace);
  if (maxTurns === undefined) return false;
  const { transcriptPath: path } = agent;
  // The turns in which it has called tools since it was last given a task.
  const turns = new Set<string | undefined>();
  let ownTurn: string | undefined;
  for (const raw of path && waitForFile(path) ? recordsIn(path) : []) {
    const record = read(RECORD, raw);
    const blocks = blocksOf(record);
    const isTask = !record.isMeta || record.origin.kind === "coordinator";
    if (record.type === "user" && isTask && !blocks.some(({ type }) => type === "tool_result")) turns.clear();
    if (record.type === "assistant" && blocks.some(({ type }) => type === "tool_use"))
      turns.add(record.message.id);
    if (callId !== undefined && blocks.some(({ id }) => id === callId)) ownTurn = record.message.id;
  }
  return turns.size - Number(turns.has(ownTurn)) + 1 >= maxTurns;
}

/** Whether the host told a subagent to deliver its report with the hand-back tool. Undefined if that cannot be told. */
export function wasToldToHandBack({ transcriptPath }: ClaudeSubagent): boolean | undefined {
  // The host writes a snapshot of the prompt after all of its opening notices.
  const isSnapshot = (record: JsonObject): boolean =>
    read(RECORD, record).attachment?.type === "prompt_snapshot";
  const isNotice = ({ type, isMeta, message }: JsonObject): boolean =>
    type === "user" && isMeta === true && JSON.stringify(message ?? "").includes("SubagentHandback(");
  if (transcriptPath === undefined) return undefined;
  if (findRecord(transcriptPath, isNotice, { clue: "SubagentHandback(" })) return true;
  return findRecord(transcriptPath, isSnapshot, { clue: '"prompt_snapshot"' }) ? false : undefined;
}

/** Whether a call has ended in an error, as one does that the user or auto mode refuses. No hook event says so. */
export function hasFailed(transcriptPath: string, callId: string): boolean {
  const isFailure = (record: JsonObject): boolean =>
    blocksOf(read(RECORD, record)).some((block) => block.tool_use_id === callId && block.is_error);
  return findRecord(transcriptPath, isFailure, { clue: callId }) !== undefined;
}

/**
 * Waits until a call's own record is in the transcript. Once it is there, so is all that came before it.
 * Returns a name for the answer that holds the call, which the calls of one fan-out share, if the transcript shows it.
 */
export function waitForCall(transcriptPath: string, callId: string): string | undefined {
  let checkedSize = 0;
  const findCall = (): { answer?: string | undefined } | undefined => {
    const { size, ino } = statSync(transcriptPath);
    if (size === checkedSize) return undefined;
    checkedSize = size;
    let latest: { id?: string | undefined; answer?: string | undefined } = {};
    for (const { bytes, offset } of linesOf(transcriptPath, { start: Math.max(0, size - TAIL_BYTES) })) {
      for (const raw of bytes?.includes('"assistant"') ? recordsOn(bytes).records : []) {
        const record = read(RECORD, raw);
        const { id } = record.type === "assistant" ? record.message : latest;
        if (id !== latest.id) latest = { id, answer: id && `${ino}-${offset}-${id}` };
        if (blocksOf(record).some((block) => block.id === callId)) return latest;
      }
    }
    return undefined;
  };
  return waitFor(() => {
    try {
      return findCall();
    } catch (error) {
      // Only a missing file may still come. The reader that follows reports any other fault.
      return isMissing(error) ? undefined : {};
    }
  }, MAX_WAIT_MILLISECONDS)?.answer;
}
