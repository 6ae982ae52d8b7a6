// What each of Claude Code's hook events means, as neutral events.

import { existsSync } from "node:fs";
import { sameAgentType } from "../../config/agent-types.ts";
import type { Workspace } from "../../config/workspace.ts";
import type { Arrival, HookEvent, ParentTurn, Read, Report, Spawn, Start } from "../../delegation/events.ts";
import type { Unfinished } from "../../report/wording.ts";
import type { JsonObject } from "../../system/json.ts";
import { ANY, FLAG, list, NAME, OBJECT, OBJECTS, PATH, read, shape, TEXT } from "../../system/shape.ts";
import type { Known } from "../host.ts";
import type { Payload } from "./payload.ts";
import {
  foregroundReport,
  isAgentTool,
  parseHandbacks,
  parseNotifications,
  textsOf,
  whyUnfinished,
} from "./report-framing.ts";
import {
  agentOfCall,
  type ClaudeSubagent,
  findSubagent,
  hasFailed,
  isOnLastTurn,
  readMeta,
  TEAMMATE_RESULT_CHARS,
  waitForCall,
  waitForCallOf,
  wasToldToHandBack,
} from "./subagent.ts";
import { agentTranscriptPath, BUILT_IN_TYPES } from "./workspace.ts";

/** The permission modes in which a hook may rewrite a call. Any other refuses that, or is not known to accept it. */
const REWRITING_MODES = ["default", "acceptEdits", "dontAsk", "bypassPermissions"];

const INPUT = shape({
  prompt: TEXT,
  description: TEXT,
  subagent_type: NAME,
  isolation: TEXT,
  resume: ANY,
  message: TEXT,
  file_path: PATH,
  command: TEXT,
  to: NAME,
});

const STOP = shape({
  last_assistant_message: TEXT,
  stop_hook_active: FLAG,
  background_tasks: list(shape({ id: NAME, status: TEXT })),
});

const RESPONSE = shape({
  status: TEXT,
  agentId: NAME,
  agentType: NAME,
  success: FLAG,
  message: TEXT,
  pin: shape({ id: NAME }),
  inlineHandback: OBJECT,
  file: shape({ content: TEXT }),
  stdout: TEXT,
});

/** The result of a run that was waited for. The host's own notes are blocks before the report. */
const RESULT = shape({ content: OBJECTS, handback: ANY, handbackReport: shape({ text: TEXT }) });

export function readHookEvents(payload: Payload, known: Known): HookEvent[] {
  switch (payload.eventName) {
    case "PreToolUse":
      return beforeTool(payload);
    case "SubagentStart":
      return subagentStart(payload);
    case "SubagentStop":
      return subagentStop(payload, known);
    case "PostToolUse":
      return afterTool(payload, known);
    case "PostToolUseFailure":
      return afterFailure(payload);
    case "UserPromptSubmit":
      return promptSubmitted(payload);
    default:
      return payload.fields.source === "compact" && !payload.agentId ? [{ kind: "compacted" }] : [];
  }
}

function beforeTool(payload: Payload): HookEvent[] {
  const { toolName, toolUseId: callId, agentId, transcriptPath } = payload;
  const { message, file_path: path } = read(INPUT, payload.toolInput);
  if (payload.toolInput === undefined) return [];
  if (isAgentTool(toolName) || /^mcp__.*__create_session$/.test(toolName)) return [spawnOf(payload)];
  if (toolName === "SubagentHandback") return handback(payload, message);
  if (toolName !== "Read" || !agentId || !transcriptPath || !path) return [];
  const findOwnCall = (): string | undefined => waitForCallOf(transcriptPath, agentId);
  return [{ kind: "read", readerId: agentId, callId, target: { path }, content: undefined, findOwnCall }];
}

export function spawnOf(payload: Payload): Spawn {
  const {
    toolName: tool,
    toolUseId: callId = "",
    permissionMode = "",
    transcriptPath: root,
    agentId,
  } = payload;
  const input = read(INPUT, payload.toolInput);
  const isSession = !isAgentTool(tool);
  const agentType = isSession ? "create_session" : (input.subagent_type ?? "general-purpose");
  return {
    kind: "spawn",
    callId,
    tool,
    task: input.prompt ?? "",
    callerId: agentId,
    description: input.description,
    agentType,
    can: { replaceReport: false, seeArrival: true },
    hasContext: sameAgentType(agentType, "fork") || Boolean(input.resume),
    channel: REWRITING_MODES.includes(permissionMode) ? "prompt" : "file",
    remote: isSession ? "session" : input.isolation === "remote" ? "agent" : undefined,
    async findConversation() {
      if (root === undefined) return undefined;
      const path = agentId === undefined ? root : agentTranscriptPath(root, agentId);
      const answer = callId ? waitForCall(path, callId) : undefined;
      const source = (await import("./transcript/read.ts")).openTranscript(path);
      // The file grows while a fan-out starts, but its calls were all written with the same conversation in view.
      return answer === undefined ? source : { ...source, revision: () => answer };
    },
    async canReadFiles(who, workspace) {
      const type = who === "parent" ? payload.agentType : agentType;
      return type === "" || (await import("./agent-definitions.ts")).canReadFiles(type, workspace);
    },
    findLimits: async (workspace) => (await import("./limits.ts")).limitsOn(agentType, workspace),
  };
}

function subagentStart(payload: Payload): Start[] {
  const { agentId: id, agentType: name, claims, transcriptPath: root } = payload;
  if (id === undefined || name === "workflow-subagent") return [];
  // Until the mod learns an agent's id, it gives the name that this hook gets.
  const isClaimedAs = (kind: string): boolean =>
    claims.some((claim) => claim.kind === kind && (claim.id === id || claim.name === name));
  const replaceReport = isClaimedAs("agent");
  if (!replaceReport && (isClaimedAs("workflow") || claims.some(({ kind }) => kind === "skill"))) return [];
  // A teammate's id is made of its name, which stands where its type should.
  const isTeammate = id.startsWith(`a${name}-`);
  const type =
    claims.findLast((claim) => isTeammate && claim.kind === "teammate" && claim.id === name)?.type ?? name;
  const can = {
    replaceReport,
    seeArrival: !isTeammate,
    cutAt: isTeammate ? TEAMMATE_RESULT_CHARS : undefined,
  };
  const wasRefused = (callId: string, callerId: string | undefined): boolean =>
    root !== undefined &&
    hasFailed(callerId === undefined ? root : agentTranscriptPath(root, callerId), callId);
  // A fork has its parent's conversation already.
  const readTool = name === "fork" ? undefined : "the Read tool";
  return [{ kind: "start", agent: { id, type, can, howToResume: "" }, readTool, wasRefused }];
}

function handback(payload: Payload, text: string | undefined): Report[] {
  if (payload.agentId === undefined || text === undefined) return [];
  const agent = findSubagent(payload, payload.agentId, payload.agentType);
  const obstacle = (workspace: Workspace): Promise<string | undefined> =>
    lackOfTurns(agent, workspace, payload.toolUseId);
  const sendBack = { attempt: payload.toolUseId ?? "", timesShown: 1, obstacle };
  return agent.isDelegated ? [{ kind: "report", agent, via: "handback", text, sendBack }] : [];
}

/** The host would deliver the report of an agent without a turn all the same, under a note that calls it partial. */
async function lackOfTurns(
  agent: ClaudeSubagent,
  workspace: Workspace,
  callId?: string,
): Promise<string | undefined> {
  return (await isOnLastTurn(agent, workspace, callId)) ? "its agent has no turn left" : undefined;
}

function subagentStop(payload: Payload, known: Known): Report[] {
  const { agentId = "", agentType: type, transcriptPath: root } = payload;
  const {
    last_assistant_message: text,
    stop_hook_active: isRetry,
    background_tasks: tasks,
  } = read(STOP, payload.fields);
  const agent = findSubagent(payload, agentId, type);
  // The host's compaction and suggestion helpers stop without ever starting, and leave no transcript.
  // Their type is blank, or under `--agent` that of the user's own definition.
  const leftNoTranscript = agent.transcriptPath !== undefined && !existsSync(agent.transcriptPath);
  const isHelper =
    type === "" || (!BUILT_IN_TYPES.includes(type) && leftNoTranscript && !known.hasStarted(agentId));
  if (isHelper || !agent.isDelegated) return [];
  const isOwnChild = (id?: string): boolean =>
    Boolean(root && id && readMeta(agentTranscriptPath(root, id))?.parentAgentId === agentId);
  if (tasks.some(({ id, status }) => status === "running" && isOwnChild(id)))
    return [{ kind: "report", agent, via: "pause", text: undefined }];

  const sendBack = {
    attempt: String(isRetry),
    // The reason for a blocked stop arrives as a user turn, and again in a system message.
    timesShown: 2,
    // The host says so for reasons of its own too, so its word decides only where subrief has no record.
    obstacle: async (workspace: Workspace) =>
      isRetry && !known.hasStarted(agentId)
        ? "it may have been sent back already"
        : lackOfTurns(agent, workspace),
  };
  return [
    { kind: "report", agent, via: "stop", text: handsBack(payload, agent) ? undefined : text, sendBack },
  ];
}

/** Whether the agent has to deliver its report with the hand-back tool, so that its plain text goes nowhere. */
function handsBack({ permissionMode }: Payload, agent: ClaudeSubagent): boolean {
  const isOldHost = agent.meta !== undefined && agent.meta.toolUseId === undefined;
  // The mode may have changed since the agent started.
  return agent.type !== "fork" && !isOldHost && (wasToldToHandBack(agent) ?? permissionMode === "auto");
}

function afterTool(payload: Payload, known: Known): HookEvent[] {
  const { toolName, toolUseId: callId, agentId: parentId, fields } = payload;
  const [input, response] = [read(INPUT, payload.toolInput), read(RESPONSE, fields.tool_response)];
  const reading = (target: Read["target"], content?: string): Read[] =>
    content === undefined ? [] : [{ kind: "read", readerId: parentId, callId, target, content }];
  if (toolName === "Read") return reading({ path: input.file_path ?? "" }, response.file.content);
  if (toolName === "Bash") return reading({ command: input.command ?? "" }, response.stdout);

  const turn: ParentTurn = { kind: "parentTurn", parentId, isIdle: false };
  if (isAgentTool(toolName) && response.agentId !== undefined) {
    const type = response.agentType ?? input.subagent_type ?? "general-purpose";
    const agent = { ...findSubagent(payload, response.agentId, type), parentId };
    if (response.status === "completed") return [...returned(agent, callId, fields.tool_response), turn];
    return [{ kind: "arrival", agent, callId, isLaunch: true }, turn];
  }
  // A message resumes an agent. With background tasks off the call waits, and its result holds the report.
  const id = toolName === "SendMessage" ? (response.pin.id ?? input.to) : undefined;
  const agent = id === undefined ? undefined : findSubagent(payload, id);
  if (!agent || (agent.meta === undefined && !known.hasStarted(agent.id))) return [];
  if (!response.success)
    return response.message?.includes(" was resumed but failed")
      ? ended(agent, { callId, why: "failed" })
      : [];
  if (response.inlineHandback) return [...returned(agent, callId, response.inlineHandback), turn];
  return agent.parentId === parentId ? [{ kind: "arrival", agent, callId, isLaunch: true }, turn] : [];
}

function returned(agent: ClaudeSubagent, callId: string | undefined, unchecked: unknown): HookEvent[] {
  const { content, handback, handbackReport } = read(RESULT, unchecked);
  const why = whyUnfinished(textsOf(content).join("\n"));
  // A hand-back is never rewritten, because the host would flag it as unreviewed.
  if (handback !== undefined) return ended(agent, { callId, text: handbackReport.text, why });
  const text = read(TEXT, content[reportIndexIn(content)]?.text);
  if (agent.can.replaceReport) return ended(agent, { callId, text });
  const offered = { ...agent, can: { ...agent.can, cutAt: cutOfResult(text ?? "") } };
  return [
    {
      kind: "report",
      agent: offered,
      via: "final",
      text: text ?? (why && ""),
      isReplaceable: true,
      unfinished: why,
    },
    { kind: "arrival", agent, callId, text },
  ];
}

/** Returns the length above which the host shows only a preview of a tool's result or a hand-back. It indents each line. */
export function cutOfResult(text: string): number {
  return Math.max(16_000, 48_000 - 2 * text.split("\n", 20_000).length);
}

function reportIndexIn(blocks: readonly JsonObject[]): number {
  return blocks.findLastIndex((block) => foregroundReport([block]) !== undefined);
}

/** Returns the result in a payload with other text in the place of its report, or after the host's notes if it has none. */
export function withReport({ fields }: Payload, text: string): JsonObject {
  const replaced = (result: JsonObject): JsonObject => {
    const { content } = read(RESULT, result);
    const at = reportIndexIn(content);
    return { ...result, content: content.toSpliced(at < 0 ? content.length : at, 1, { type: "text", text }) };
  };
  const response = read(OBJECT, fields.tool_response) ?? {};
  const { inlineHandback } = read(RESPONSE, response);
  return inlineHandback ? { ...response, inlineHandback: replaced(inlineHandback) } : replaced(response);
}

/** Returns the events of a run whose end has reached the parent, where nothing can be replaced any more. */
function ended(
  agent: ClaudeSubagent,
  { callId, text, why }: Pick<Arrival, "callId" | "text"> & { why?: Unfinished | undefined },
): HookEvent[] {
  const arrival: Arrival = { kind: "arrival", agent, callId, text };
  // The mod has told the parent already of an agent that it serves.
  if (why === undefined || agent.can.replaceReport) return [arrival];
  return [{ kind: "report", agent, via: "final", text: "", unfinished: why }, arrival];
}

function afterFailure(payload: Payload): HookEvent[] {
  const { toolUseId: callId, transcriptPath: root, fields } = payload;
  const agentId = root && callId && agentOfCall(root, callId);
  if (!agentId) return [{ kind: "arrival", agent: undefined, callId }];
  return ended(findSubagent(payload, agentId), {
    callId,
    why: fields.is_interrupt === true ? "stopped" : "failed",
  });
}

/** Reads a prompt, which is also how a background report reaches the root conversation. */
function promptSubmitted(payload: Payload): HookEvent[] {
  const prompt = read(TEXT, payload.fields.prompt) ?? "";
  const arrivals = [...parseHandbacks(prompt), ...parseNotifications(prompt)];
  const events = arrivals.flatMap(({ agentId, text, unfinished: why }) =>
    ended(findSubagent(payload, read(NAME, agentId) ?? ""), { callId: undefined, text, why }),
  );
  return [...events, { kind: "parentTurn", parentId: undefined, isIdle: arrivals.length === 0 }];
}
