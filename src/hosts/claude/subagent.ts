import type { Workspace } from "../../config/workspace.ts";
import { isRequest } from "../../conversation/chunk.ts";
import type { Subagent } from "../../delegation/events.ts";
import { asTranscriptPath, type Payload } from "./payload.ts";
import {
  type AgentMeta,
  agentTranscriptPath,
  countEarlierTurns,
  readAgentMeta,
  waitForFile,
  waitForTexts,
} from "./session-files.ts";

/** A subagent with the files that the client keeps for it. */
export interface ClaudeSubagent extends Subagent {
  transcriptPath: string | undefined;
  meta: AgentMeta | undefined;
}

export function findSubagent(payload: Payload, id: string, type: string): ClaudeSubagent {
  const { transcriptPath: root, fields } = payload;
  const named = id === payload.agentId ? asTranscriptPath(fields.agent_transcript_path) : undefined;
  const transcriptPath = named ?? (root && agentTranscriptPath(root, id));
  const meta = transcriptPath === undefined ? undefined : readAgentMeta(transcriptPath);
  const hasReceived = (texts: readonly string[]): boolean | undefined =>
    transcriptPath === undefined ? undefined : waitForTexts(transcriptPath, texts);
  return {
    id,
    type,
    callId: meta?.toolUseId,
    parentId: meta?.parentAgentId,
    transcriptPath,
    meta,
    hasReceived,
    readTasks: () => readTasks(transcriptPath),
  };
}

/** Whether a parent or a lead waits for this agent's report. The output of a forked skill or a workflow goes elsewhere. */
export function isDelegated({ type, meta }: Pick<ClaudeSubagent, "type" | "meta">): boolean {
  return type !== "workflow-subagent" && !meta?.isUndelegated;
}

async function readTasks(transcriptPath: string | undefined): Promise<string[]> {
  if (transcriptPath === undefined || !waitForFile(transcriptPath)) return [];
  const { readChunks } = await import("./transcript/read-chunks.ts");
  return readChunks(transcriptPath).chunks.flatMap((chunk) => (isRequest(chunk) ? chunk.text : []));
}

/** Whether an agent is on the last of the turns that its definition allows. `callId` is its hand-back, if it makes one. */
export async function isOnLastTurn(
  agent: ClaudeSubagent,
  workspace: Workspace,
  callId?: string,
): Promise<boolean> {
  const maxTurns = (await import("./agent-definitions.ts")).maxTurnsOf(agent.type, workspace);
  if (maxTurns === undefined) return false;
  return (
    (agent.transcriptPath === undefined ? 0 : countEarlierTurns(agent.transcriptPath, callId)) + 1 >= maxTurns
  );
}
