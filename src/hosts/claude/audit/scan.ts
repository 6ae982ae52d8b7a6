import type {
  ArrivalWay,
  DelegationListener,
  Mark,
  SeenCall,
  SeenReport,
} from "../../../audit/transcripts.ts";
import { CONTRACT_MARK } from "../../../report/wording.ts";
import { asObject, asString, isObject, type JsonObject } from "../../../system/json.ts";
import { noteGarbage } from "../../../system/process.ts";
import {
  foregroundReport,
  isAgentTool,
  parseHandbacks,
  parseNotifications,
  parseTaskOutput,
  resumedReport,
  textsOf,
} from "../report-framing.ts";
import { mailboxMessages, parseAgentMessages } from "../transcript/agent-messages.ts";
import { readLines, recordsOn } from "../transcript/lines.ts";
import { openTranscript, readChunks } from "../transcript/read-chunks.ts";
import { withoutHarnessBlocks } from "../transcript/user-message.ts";

type CallDetails = Pick<
  SeenCall,
  "agentType" | "task" | "openConversation" | "conversationBytes" | "takesNoBrief"
> & {
  /** The name under which a teammate writes. */
  name: string | undefined;
};

const LONG_LINE_BYTES = 256 * 1024;

// Most bytes are the results of other tools, which hold none of these and are never parsed.
const CLUES = [
  '"assistant"',
  '"totalToolUseCount"',
  '"async_launched"',
  "<task-notification>",
  "[Subagent hand-back]",
  "<agent-message ",
  "<teammate-message ",
  '"teammate_',
  "<retrieval_status>",
  '"compact_boundary"',
  '"isCompactSummary"',
  '"SubagentStart"',
].map((clue) => Buffer.from(clue));

/** Tells `listener` what a transcript shows of delegation. Returns the number of lines that could not be read. */
export function scanDelegations(path: string, listener: DelegationListener): number {
  const calls = new Map<string, CallDetails>();
  /** The call that started each agent of this transcript, by the agent's id and by its name. */
  const children = new Map<string, string>();
  /** The calls that have no result yet, each with where it was made. */
  const awaited = new Map<string, Mark>();
  const started: [Omit<SeenCall, "task" | "openConversation">, Mark][] = [];
  let damagedLines = 0;

  const readAnswer = (record: JsonObject, end: number): void => {
    const message = asObject(record.message);
    const id = asString(message?.id ?? record.requestId ?? record.uuid);
    if (id !== undefined && message?.model !== "<synthetic>")
      listener.request(id, record.isSidechain === true);
    for (const { id, name, input } of blocksOf(record, "tool_use")) {
      if (typeof id !== "string" || !isAgentTool(name)) continue;
      calls.set(id, { ...callOf(asObject(input) ?? {}), ...conversationUpTo(path, end) });
      awaited.set(id, markOf(record));
    }
  };

  const readInput = (record: JsonObject): void => {
    const results = agentResultsIn(record, calls);
    for (const { tool_use_id } of blocksOf(record, "tool_result")) awaited.delete(String(tool_use_id));
    for (const { callId, agentId, agentType, prompt, name } of results) {
      for (const sender of [agentId, name ?? calls.get(callId)?.name])
        if (sender) children.set(sender, callId);
      started.push([
        { callId, agentId, agentType, hasContract: prompt.includes(CONTRACT_MARK) },
        markOf(record),
      ]);
    }
    for (const { text, ...report } of [...results, ...laterReportsIn(record, children)]) {
      if (text === undefined) continue;
      listener.report({ ...report, text }, markOf(record));
      noteGarbage(text.length);
    }
    if (typeof record.agentId === "string" && statesContract(record)) listener.contract(record.agentId);
  };

  const { overlongLines } = readLines(path, (line, offset) => {
    listener.progress(offset);
    if (line.length > LONG_LINE_BYTES) noteGarbage(line.length);
    const isWanted =
      CLUES.some((clue) => line.includes(clue)) || (awaited.size > 0 && line.includes('"tool_result"'));
    if (!isWanted && line[0] === 0x7b && line.at(-1) === 0x7d) return;
    const { records, hasLoss } = recordsOn(line);
    if (hasLoss) damagedLines++;
    for (const record of records) {
      if (record.subtype === "compact_boundary" || record.isCompactSummary === true) {
        listener.compaction(record.isSidechain === true);
      } else if (record.type === "assistant") readAnswer(record, offset + line.length);
      else if (record.type === "user" || record.type === "attachment") readInput(record);
    }
  });

  for (const [callId, mark] of awaited)
    started.push([
      { callId, agentId: "", agentType: undefined, hasContract: false, isUnanswered: true },
      mark,
    ]);
  for (const [result, mark] of started) {
    const call = calls.get(result.callId);
    const agentType = result.agentType ?? call?.agentType;
    const task = call?.task ?? "";
    const hasContract = result.hasContract || task.includes(CONTRACT_MARK);
    listener.delegation(
      { openConversation: undefined, ...call, ...result, agentType, hasContract, task },
      mark,
    );
  }
  return damagedLines + overlongLines;
}

function callOf(input: JsonObject): Pick<CallDetails, "agentType" | "task" | "name" | "takesNoBrief"> {
  return {
    agentType: asString(input.subagent_type) || "general-purpose",
    task: asString(input.prompt) ?? "",
    name: asString(input.name),
    takesNoBrief: input.subagent_type === "fork" || Boolean(input.resume) || input.isolation === "remote",
  };
}

/** A replay reads no more than this before its call, which bounds the memory that an audit takes. */
const REPLAYED_BYTES = 8 * 1024 * 1024;

/** Returns the way to open the transcript as if it ended at the byte `end`. */
function conversationUpTo(
  path: string,
  end: number,
): Pick<SeenCall, "openConversation" | "conversationBytes"> {
  const start = Math.max(0, end - REPLAYED_BYTES);
  return {
    openConversation: () => ({ ...openTranscript(path), read: () => readChunks(path, { start, end }) }),
    conversationBytes: end - start,
  };
}

function statesContract(record: JsonObject): boolean {
  const { hookEvent, content } = asObject(record.attachment) ?? {};
  const texts = hookEvent === "SubagentStart" && Array.isArray(content) ? content.flatMap(textsOf) : [];
  return texts.some((text) => text.includes(CONTRACT_MARK));
}

function markOf(record: JsonObject): Mark {
  return {
    uuid: asString(record.uuid) ?? "",
    time: Date.parse(asString(record.timestamp) ?? "") || undefined,
    cwd: asString(record.cwd) ?? "",
    // Client 1.x writes a subagent's records into its parent's file.
    isOfSubagent: record.isSidechain === true,
  };
}

/** The result of an Agent call: a launch in the background, or the end of a run in the foreground. */
interface AgentResult extends SeenReport {
  callId: string;
  agentType: string | undefined;
  /** A teammate's name, which the client changes if the one in the call is taken. */
  name: string | undefined;
  /** The prompt as hooks left it. */
  prompt: string;
}

/** How the client begins a message that it queued. A user who pastes a report has words of their own before it. */
const QUEUED_OPENING =
  /^\s*(?:<system-reminder>|\[SYSTEM NOTIFICATION|<task-notification>|<(?:agent|teammate)-message |(?:Another Claude|A peer) session )/;

/** The results in a record that answer an Agent call, by their id or, should they precede the call, by their shape. */
function agentResultsIn(record: JsonObject, calls: ReadonlyMap<string, unknown>): AgentResult[] {
  const results = blocksOf(record, "tool_result");
  const details = (results.length === 1 && asObject(record.toolUseResult)) || {};
  return results.flatMap(({ tool_use_id, is_error, content }) => {
    const callId = asString(tool_use_id) ?? "";
    const isOfAgent = calls.has(callId) || "totalToolUseCount" in details || isLaunch(details);
    if (!isOfAgent || is_error === true) return [];
    const isStub = isLaunch(details) || /_launched$|_spawned$/.test(asString(details.status) ?? "");
    return {
      route: "foreground",
      callId,
      agentId:
        asString(details.agentId ?? details.agent_id) ??
        detached(/^agentId: (\S+) \(/m.exec(textsOf(content).at(-1) ?? "")?.[1] ?? ""),
      agentType: asString(details.agentType),
      name: asString(details.name),
      prompt: asString(details.prompt) ?? "",
      text: isStub || "handback" in details ? undefined : foregroundReport(content),
    };
  });
}

/** The reports in a record that came apart from their Agent call. */
function laterReportsIn(record: JsonObject, children: ReadonlyMap<string, string>): SeenReport[] {
  const outputs = blocksOf(record, "tool_result")
    .flatMap((block) => textsOf(block.content))
    .flatMap((text) => (text.startsWith("<retrieval_status>") && parseTaskOutput(text)) || []);
  const queued = queuedTextsIn(record);
  const notifications = queued
    .flatMap(parseNotifications)
    .flatMap(({ isAgent, toolUseId, ...arrival }) => (isAgent ? { ...arrival, callId: toolUseId } : []));
  const routed = (route: ArrivalWay, arrivals: Omit<SeenReport, "route">[]): SeenReport[] =>
    arrivals.map(({ agentId, callId, text }) => ({
      route,
      agentId: detached(agentId),
      callId: callId && detached(callId),
      text,
    }));
  return [
    ...routed("foreground", resumedIn(record)),
    ...routed("taskOutput", outputs),
    ...routed("notification", notifications),
    ...routed("handback", queued.flatMap(parseHandbacks)),
    ...messagesToParent(queued, record, children),
  ];
}

/** The other messages in a record that went up, and not down from a lead or across between teammates. */
function messagesToParent(
  queued: readonly string[],
  record: JsonObject,
  children: ReadonlyMap<string, string>,
): SeenReport[] {
  const isRoot = record.isSidechain !== true && (record.agentName ?? "team-lead") === "team-lead";
  const messages = [
    ...queued.flatMap((text) => parseAgentMessages(withoutHarnessBlocks(text).trim() || text) ?? []),
    ...mailboxMessages(asObject(record.attachment) ?? {}),
  ];
  return messages.flatMap(({ kind, sender, text }) => {
    if (kind !== "result" && kind !== "talk") return [];
    const callId = children.get(sender);
    const route = kind === "result" ? "teammate" : "message";
    return isRoot || callId ? { route, agentId: detached(sender), callId, text } : [];
  });
}

export function blocksOf(record: JsonObject, type: string): JsonObject[] {
  const content = asObject(record.message)?.content;
  return Array.isArray(content) ? content.filter((block) => isObject(block) && block.type === type) : [];
}

function resumedIn(record: JsonObject): Omit<SeenReport, "route">[] {
  const agentId = asString(asObject(asObject(record.toolUseResult)?.pin)?.id) ?? "";
  return blocksOf(record, "tool_result").flatMap(({ tool_use_id, content }) => {
    const text = resumedReport(textsOf(content)[0] ?? "");
    return text === undefined ? [] : { agentId, callId: asString(tool_use_id), text };
  });
}

function queuedTextsIn(record: JsonObject): string[] {
  const attachment = asObject(record.attachment);
  const origin = asObject((attachment ?? record).origin)?.kind;
  // Shown on screen, and never sent to the model.
  if (record.queueTranscriptOnly === true || record.isCompactSummary === true || origin === "human")
    return [];
  const queued = attachment?.type === "queued_command" ? attachment.prompt : undefined;
  const texts = textsOf(attachment ? queued : asObject(record.message)?.content);
  return texts.filter((text) => origin !== undefined || QUEUED_OPENING.test(text));
}

function isLaunch(details: JsonObject): boolean {
  return (
    details.status === "teammate_spawned" || (details.status === "async_launched" && "agentId" in details)
  );
}

/** A slice keeps the whole of its source in memory, and ids outlive the report that they were cut from. */
function detached(slice: string): string {
  return Buffer.from(slice).toString();
}
