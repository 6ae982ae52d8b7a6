// What each of Claude Code's hook events means, as a neutral event.

import { existsSync } from "node:fs";
import { sameAgentType } from "../../config/load-config.ts";
import type {
  Delegating,
  HookEvent,
  Reporting,
  Returned,
  Starting,
  Subagent,
} from "../../delegation/events.ts";
import { asObject, asString, type JsonObject, listOf } from "../../system/json.ts";
import { asName, asPath } from "../payload-fields.ts";
import type { EventName, Payload } from "./payload.ts";
import {
  foregroundReport,
  isAgentTool,
  isFailedResumption,
  parseHandbacks,
  parseNotifications,
} from "./report-framing.ts";
import {
  agentTranscriptPath,
  hasFailed,
  readAgentMeta,
  waitForAgentMeta,
  waitForCall,
  wasToldToHandBack,
} from "./session-files.ts";
import { type ClaudeSubagent, findSubagent, isDelegated, isOnLastTurn } from "./subagent.ts";
import { BUILT_IN_TYPES } from "./workspace.ts";

/** The permission modes in which a hook may rewrite a call. Any other refuses that, or is not known to accept it. */
const REWRITING_MODES = ["default", "acceptEdits", "dontAsk", "bypassPermissions"];

/** An event, and for one that carries a report, the way to put other text in the tool's result. */
export type Decoded = HookEvent & { withReport?(text: string): JsonObject };

export const HOOK_READERS: Readonly<Record<EventName, (payload: Payload) => Decoded | undefined>> = {
  PreToolUse: beforeTool,
  SubagentStart: subagentStart,
  SubagentStop: subagentStop,
  PostToolUse: afterTool,
  PostToolUseFailure: ({ toolUseId }) => ({ kind: "failed", callId: toolUseId }),
  UserPromptSubmit: promptSubmitted,
  SessionStart: ({ fields, agentId }) =>
    fields.source === "compact" && !agentId ? { kind: "compacted" } : undefined,
};

/** A teammate's last text reaches its lead cut to about this length. */
export const TEAMMATE_RESULT_CHARS = 3900;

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

export function delegating(payload: Payload, input: JsonObject): Delegating {
  const {
    toolName: tool,
    toolUseId: callId = "",
    permissionMode = "",
    transcriptPath: root,
    agentId,
  } = payload;
  const isSession = !isAgentTool(tool);
  const agentType = isSession ? "create_session" : requestedType(payload);
  return {
    kind: "delegating",
    callId,
    tool,
    task: asString(input.prompt) ?? "",
    callerId: agentId,
    description: asString(input.description),
    agentType,
    hasContext: sameAgentType(agentType, "fork") || Boolean(input.resume),
    channel: REWRITING_MODES.includes(permissionMode) ? "prompt" : "file",
    remote: isSession ? "session" : input.isolation === "remote" ? "agent" : undefined,
    async findConversation() {
      if (root === undefined) return undefined;
      const path = agentId === undefined ? root : agentTranscriptPath(root, agentId);
      const answer = callId ? waitForCall(path, callId) : undefined;
      const source = (await import("./transcript/read-chunks.ts")).openTranscript(path);
      // The file grows while a fan-out starts, but its calls were all written with the same conversation in view.
      return answer === undefined ? source : { ...source, revision: () => answer };
    },
    canReadFiles: async (workspace) =>
      (await import("./agent-definitions.ts")).canReadFiles(agentType, workspace),
  };
}

function subagentStart({
  agentId: id,
  agentType: type,
  modClaims,
  transcriptPath: root,
}: Payload): Starting | undefined {
  if (id === undefined || !isDelegated({ type, meta: undefined })) return undefined;
  // Until the mod learns an agent's id, it names the agent's type and what it knows of it.
  const typeName = encodeURIComponent(type);
  const canReplaceReport = modClaims.includes(id) || modClaims.includes(`starting:${typeName}`);
  const isOfWorkflow =
    modClaims.includes(`workflow:${id}`) || (!canReplaceReport && modClaims.includes(`workflow:${typeName}`));
  const isOfSkill = !canReplaceReport && modClaims.includes("skill");
  if (isOfWorkflow || isOfSkill) return undefined;
  // A teammate's id is made of its name, which stands where its type should.
  const isTeammate = id.startsWith(`a${type}-`);
  const realType = modClaims
    .findLast((claim) => isTeammate && claim.startsWith(`type:${typeName}:`))
    ?.split(":")[2];
  const inheritsContext = type === "fork";
  const wasRefused = (callId: string, callerId: string | undefined): boolean =>
    root !== undefined &&
    hasFailed(callerId === undefined ? root : agentTranscriptPath(root, callerId), callId);
  return {
    kind: "starting",
    agent: { id, type: realType === undefined ? type : decodeURIComponent(realType) },
    cutAt: isTeammate ? TEAMMATE_RESULT_CHARS : undefined,
    inheritsContext,
    readTool: "the Read tool",
    canReplaceReport,
    wasRefused,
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
    isLastTurn: (workspace) => isOnLastTurn(agent, workspace, payload.toolUseId),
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
    cutAt: agent.meta?.isTeammate ? TEAMMATE_RESULT_CHARS : undefined,
    isLastTurn: (workspace) => isOnLastTurn(agent, workspace),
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
    return path && typeof content === "string"
      ? { kind: "file-read", callId, callerId, path, content }
      : undefined;
  }
  const agentId = asName(response.agentId);
  if (!isAgentTool(toolName) || agentId === undefined) return undefined;
  const agent = findSubagent(payload, agentId, asName(response.agentType) ?? requestedType(payload));
  if (response.status === "completed") return { ...returned(agent, callId, response), callerId };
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
  return {
    ...event,
    callerId,
    withReport: (text) => ({ ...response, inlineHandback: event.withReport?.(text) }),
  };
}

function returned(agent: Subagent, callId: string | undefined, result: JsonObject): Decoded & Returned {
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
