import type { DelegationListener, Mark, SeenCall } from "../../../audit/transcripts.ts";
import type { ConversationSource } from "../../../conversation/chunk.ts";
import type { ModelRequest } from "../../../ledger/re-reading.ts";
import { CONTRACT_MARK } from "../../../report/wording.ts";
import { asNumber, asObject, asString, type JsonObject } from "../../../system/json.ts";
import { type Message, toolCallOf, unwrapTask } from "../conversation/messages.ts";
import { sourceOf } from "../conversation/read-chunks.ts";
import { clientDataDir, DEFAULT_AGENT_TYPE } from "../workspace.ts";
import { readSession, rootOf, type StoredSession, splitSessionPath } from "./sessions.ts";

/** Tells `listener` what a session shows of delegation, and returns the number of rows that could not be read. */
export function scanSession(path: string, listener: DelegationListener): number {
  const { id, directory, messages, damagedRows } = readSession(path);
  for (const [index, { info, parts }] of messages.entries()) {
    // A fork gives its copies new ids and keeps their times, so the time is what shows a copy.
    const time = asNumber(asObject(info.time)?.created);
    const mark: Mark = { uuid: asString(info.id) ?? "", time, cwd: directory, isOfSubagent: false };
    if (isAnswer({ info, parts })) listener.request(String(time ?? mark.uuid), false);
    if (isSummary({ info, parts })) listener.compaction(false);

    for (const part of parts) {
      const text = part.synthetic === true ? (asString(part.text) ?? "") : "";
      const { agentId, report } = unwrapTask(text) ?? {};
      if (agentId && report !== undefined)
        listener.report({ route: "notification", agentId, text: report }, mark);
      else if (text.includes(CONTRACT_MARK)) listener.contract(id);
      if (part.type === "tool" && part.tool === "task")
        scanCall(part, listener, { mark, openConversation: openerAt(path, id, index) });
    }
  }
  return damagedRows;
}

/** Lists the requests that a session's model answered, with their usage. */
export function requestsIn(messages: readonly Message[]): ModelRequest[] {
  const answers = messages.filter(isAnswer);
  return answers.map(({ info }, index) => {
    const { input, cache } = asObject(info.tokens) ?? {};
    const { read, write } = asObject(cache) ?? {};
    const before = answers[index - 1];
    return {
      time: asNumber(asObject(info.time)?.created) ?? 0,
      freshTokens: (asNumber(input) ?? 0) + (asNumber(write) ?? 0),
      cachedTokens: asNumber(read) ?? 0,
      followsCompaction: before !== undefined && isSummary(before),
    };
  });
}

/** The client also writes assistant messages for the person's commands, and those have no step. */
function isAnswer({ info, parts }: Message): boolean {
  return info.role === "assistant" && parts.some(({ type }) => type === "step-start");
}

function isSummary({ info }: Message): boolean {
  return info.summary === true && !info.error;
}

function scanCall(
  part: JsonObject,
  listener: DelegationListener,
  { mark, openConversation }: { mark: Mark } & Pick<SeenCall, "openConversation">,
): void {
  const { input, metadata, result } = toolCallOf(part);
  const [agentId, callId, task] = [
    asString(metadata.sessionId),
    asString(part.callID) ?? "",
    asString(input.prompt) ?? "",
  ];
  // A call that was refused, or named an unknown type, started no agent.
  if (agentId === undefined) return;
  const call = {
    callId,
    agentId,
    agentType: asString(input.subagent_type) ?? DEFAULT_AGENT_TYPE,
    hasContract: task.includes(CONTRACT_MARK),
    isUnanswered: result === undefined,
    takesNoBrief: input.task_id === agentId,
    task,
    openConversation,
  };
  listener.delegation(call, mark);
  const text =
    result && !result.failed && !metadata.background
      ? (unwrapTask(result.text)?.report ?? result.text)
      : undefined;
  if (text !== undefined) listener.report({ route: "foreground", agentId, callId, text }, mark);
}

/** Returns the way to open a session as it stood during its message at `index`. It holds none of the session's text. */
function openerAt(path: string, id: string, index: number): () => ConversationSource {
  const asItStood = ({ messages }: StoredSession): Message[] =>
    messages
      .slice(0, index + 1)
      .map((message, at) =>
        at < index ? message : { ...message, parts: message.parts.filter(({ type }) => type !== "tool") },
      );
  return () => openSession(path, id, asItStood);
}

/** Opens the messages that `pick` takes from a stored session as the source of a brief. */
export function openSession(
  path: string,
  id: string,
  pick: (session: StoredSession) => Message[],
): ConversationSource {
  const rootId = splitSessionPath(rootOf(path)).id ?? id;
  const place = { rootId, callerId: id === rootId ? undefined : id, dataDir: clientDataDir(process.env) };
  return sourceOf(place, () => {
    const session = readSession(path);
    return { messages: pick(session), isOfSubagent: session.parentId !== undefined };
  });
}
