// What each of Claude Code's hook events means, as a neutral event.

import { existsSync } from "node:fs";
import { sameAgentType } from "../../config/load-config.ts";
import type { Delegating, HookEvent, Reporting, Starting, Subagent } from "../../delegation/events.ts";
import { asObject, asString, type JsonObject, listOf } from "../../system/json.ts";
import type { Exchange } from "../host.ts";
import {
  asName,
  asPath,
  asTranscriptPath,
  checkPayload,
  type EventName,
  encodeAnswer,
  type Payload,
} from "./payload.ts";
import {
  foregroundReport,
  isAgentTool,
  isFailedResumption,
  parseHandbacks,
  parseNotifications,
} from "./report-framing.ts";
import {
  type AgentMeta,
  agentTranscriptPath,
  readAgentMeta,
  waitForAgentMeta,
  waitForCall,
  waitForTexts,
  wasToldToHandBack,
} from "./session-files.ts";
import { BUILT_IN_TYPES } from "./workspace.ts";

/** Any other mode refuses a rewritten call, or is not known to accept one. */
const REWRITING_MODES = ["default", "acceptEdits", "dontAsk", "bypassPermissions"];

/** An event, and for one that carries a report, the way to put other text in the tool's result. */
type Decoded = HookEvent & { withReport?(text: string): JsonObject };

const READERS: Readonly<Record<EventName, (payload: Payload) => Decoded | undefined>> = {
  PreToolUse: beforeTool,
  SubagentStart: subagentStart,
  SubagentStop: subagentStop,
  PostToolUse: afterTool,
  PostToolUseFailure: ({ toolUseId }) => ({ kind: "failed", callId: toolUseId }),
  UserPromptSubmit: promptSubmitted,
};

export function decode(eventName: string, fields: JsonObject): Exchange | undefined {
  const payload = checkPayload(eventName, fields);
  if (payload === undefined) return undefined;
  let event: Decoded | undefined;
  return {
    session: payload.session,
    async readEvent() {
      event = READERS[payload.eventName](payload);
      return event;
    },
    encode: (effect) =>
      encodeAnswer(
        payload,
        effect,
        effect.report === undefined ? undefined : event?.withReport?.(effect.report),
      ),
  };
}

function beforeTool(payload: Payload): HookEvent | undefined {
  const { toolName, agentId, transcriptPath } = payload;
  const input = asObject(payload.fields.tool_input);
  if (input === undefined) return undefined;
  if (toolName === "SubagentHandback") return handback(payload, asString(input.message));
  if (isAgentTool(toolName) || /^mcp__.*__create_session$/.test(toolName)) return delegating(payload, input);
  const path = asString(input.file_path);
  if (toolName !== "Read" || !agentId || !transcriptPath || !path) return undefined;
  const findCallId = (): string | undefined => waitForAgentMeta(transcriptPath, agentId)?.toolUseId;
  return { kind: "opening-file", agentId, path, findCallId };
}

function delegating(payload: Payload, input: JsonObject): Delegating | undefined {
  const {
    toolName: tool,
    toolUseId: callId = "",
    permissionMode = "",
    transcriptPath: root,
    agentId,
  } = payload;
  const isSession = !isAgentTool(tool);
  const agentType = isSession ? "create_session" : requestedType(payload);
  // A fork and a resumed agent have their context already.
  if (sameAgentType(agentType, "fork") || input.resume) return undefined;
  return {
    kind: "delegating",
    callId,
    tool,
    task: asString(input.prompt) ?? "",
    agentType,
    channel: REWRITING_MODES.includes(permissionMode) ? "prompt" : "file",
    remote: isSession ? "session" : input.isolation === "remote" ? "agent" : undefined,
    async findConversation() {
      if (root === undefined) return undefined;
      const path = agentId === undefined ? root : agentTranscriptPath(root, agentId);
      if (callId) waitForCall(path, callId);
      return (await import("./transcript/read-chunks.ts")).openTranscript(path);
    },
    canReadFiles: async (workspace) =>
      (await import("./agent-definitions.ts")).canReadFiles(agentType, workspace),
  };
}

function subagentStart({ agentId: id, agentType: type }: Payload): Starting | undefined {
  if (id === undefined || !isDelegated({ type, meta: undefined })) return undefined;
  return {
    kind: "starting",
    agent: { id, type },
    inheritsContext: type === "fork",
    readTool: "the Read tool",
  };
}

function handback(payload: Payload, report: string | undefined): Reporting | undefined {
  if (payload.agentId === undefined || report === undefined) return undefined;
  const agent = findSubagent(payload, payload.agentId, payload.agentType);
  if (!isDelegated(agent)) return undefined;
  return {
    kind: "reporting",
    agent,
    via: "handback",
    report,
    attempt: payload.toolUseId ?? "",
    timesShown: 1,
    mayBeRetry: false,
    mayBeHelper: false,
    isWaiting: false,
    willBeDelivered: () => true,
  };
}

function subagentStop(payload: Payload): Reporting | undefined {
  const { agentId = "", agentType: type, fields } = payload;
  const agent = findSubagent(payload, agentId, type);
  // The client's compaction and suggestion helpers stop without ever starting, and leave no transcript.
  // Their type is blank, or under `--agent` that of the user's own definition.
  if (type === "" || !isDelegated(agent)) return undefined;
  const { transcriptPath } = agent;
  return {
    kind: "reporting",
    agent,
    via: "stop",
    report: asString(fields.last_assistant_message),
    attempt: String(fields.stop_hook_active === true),
    // The reason for a blocked stop arrives as a user turn, and again in a system message.
    timesShown: 2,
    mayBeRetry: fields.stop_hook_active === true,
    mayBeHelper:
      !BUILT_IN_TYPES.includes(type) && transcriptPath !== undefined && !existsSync(transcriptPath),
    isWaiting: isWaitingForChild(payload),
    willBeDelivered: (isLong) => !handsBack(payload, agent, isLong),
  };
}

/** Whether the agent has to deliver its report with the hand-back tool, so that its plain text goes nowhere. */
function handsBack({ permissionMode }: Payload, agent: ClaudeSubagent, isLong: boolean): boolean {
  const isOldClient = agent.meta !== undefined && agent.meta.toolUseId === undefined;
  if (agent.type === "fork" || isOldClient) return false;
  const isAuto = permissionMode === "auto";
  // The mode may have changed since the agent started. That is worth a look only if it would be sent back.
  if (!isAuto && !isLong) return false;
  return (agent.transcriptPath === undefined ? undefined : wasToldToHandBack(agent.transcriptPath)) ?? isAuto;
}

function isWaitingForChild({ transcriptPath: root, agentId, fields }: Payload): boolean {
  if (root === undefined || !Array.isArray(fields.background_tasks)) return false;
  return fields.background_tasks.map(asObject).some((task) => {
    const id = task?.status === "running" ? asName(task.id) : undefined;
    return (
      id !== undefined && readAgentMeta(agentTranscriptPath(root, id))?.parentAgentId === (agentId ?? "")
    );
  });
}

function afterTool(payload: Payload): Decoded | undefined {
  const { toolName, toolUseId: callId, agentId: callerId, fields } = payload;
  const response = asObject(fields.tool_response);
  if (response === undefined) return undefined;
  if (toolName === "SendMessage") return afterMessage(payload, response);
  if (toolName === "Read") {
    const [path, content] = [
      asPath(asObject(fields.tool_input)?.file_path),
      asObject(response.file)?.content,
    ];
    return path && typeof content === "string" ? { kind: "file-read", callId, path, content } : undefined;
  }
  const agentId = asName(response.agentId);
  if (!isAgentTool(toolName) || agentId === undefined) return undefined;
  const agent = findSubagent(payload, agentId, asName(response.agentType) ?? requestedType(payload));
  if (response.status === "completed") return returned(agent, callId, response);
  return { kind: "launched", agent, callId, callerId, inBackground: response.status === "async_launched" };
}

/** Reads a message that resumed an agent. With background tasks off the call waits, and its result holds the report. */
function afterMessage(payload: Payload, response: JsonObject): Decoded | undefined {
  const { toolUseId: callId, agentId: callerId, fields } = payload;
  const agentId = asName(asObject(response.pin)?.id) ?? asName(asObject(fields.tool_input)?.to);
  if (agentId === undefined) return undefined;
  if (isFailedResumption(response)) return { kind: "failed", callId, agentId };
  if (response.success !== true) return undefined;
  const found = findSubagent(payload, agentId, "");
  const agent = { ...found, type: asName(found.meta?.agentType) ?? "" };
  const result = asObject(response.inlineHandback);
  if (result === undefined) {
    return agent.parentId === callerId
      ? { kind: "launched", agent, callId, callerId, inBackground: true }
      : undefined;
  }
  const event = returned(agent, callId, result);
  return { ...event, withReport: (text) => ({ ...response, inlineHandback: event.withReport?.(text) }) };
}

function returned(agent: Subagent, callId: string | undefined, result: JsonObject): Decoded {
  const event = { kind: "returned", agent, callId } as const;
  // A hand-back is never rewritten, because the client would flag it as unreviewed.
  if (result.handback !== undefined) {
    return { ...event, report: asString(asObject(result.handbackReport)?.text), isReplaceable: false };
  }
  // The client's own notes, such as that the agent ran out of turns, are blocks before the report.
  const blocks = listOf(result.content);
  const at = blocks.findLastIndex((block) => foregroundReport([block]) !== undefined);
  return {
    ...event,
    report: asString(asObject(blocks[at])?.text),
    isReplaceable: true,
    withReport: (text) => ({ ...result, content: blocks.with(at, { type: "text", text }) }),
  };
}

/** Reads a prompt, which is also how a background report reaches the root conversation. */
function promptSubmitted({ fields }: Payload): HookEvent {
  const prompt = asString(fields.prompt) ?? "";
  if (!prompt.includes("<task-notification>") && !prompt.includes("<agent-message "))
    return { kind: "prompted" };
  const arrivals = [...parseHandbacks(prompt), ...parseNotifications(prompt)];
  return {
    kind: "arrived",
    arrivals: arrivals.map(({ agentId, text }) => ({ agentId: asName(agentId) ?? "", text })),
  };
}

function requestedType({ fields }: Payload): string {
  return asName(asObject(fields.tool_input)?.subagent_type) ?? "general-purpose";
}

/** A subagent with the files that the client keeps for it. */
interface ClaudeSubagent extends Subagent {
  transcriptPath: string | undefined;
  meta: AgentMeta | undefined;
}

function findSubagent(payload: Payload, id: string, type: string): ClaudeSubagent {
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
  };
}

/** Whether an Agent call waits for this agent's report. The output of a forked skill or a workflow goes elsewhere. */
function isDelegated({ type, meta }: Pick<ClaudeSubagent, "type" | "meta">): boolean {
  return type !== "workflow-subagent" && !meta?.isUndelegated;
}
