// What the plugin's payloads mean, as neutral events.

import type { Delegating, HookEvent, Room, Subagent } from "../../../delegation/events.ts";
import { asNumber, asObject, asString, type JsonObject, listOf } from "../../../system/json.ts";
import { asName, asPath } from "../../payload-fields.ts";
import type { SessionPlace } from "../conversation/read-chunks.ts";
import type { PluginEventName } from "../decode.ts";

/** The client compacts this far below a model's limit on input. */
const COMPACTION_BUFFER = 20_000;

/** Throws if the payload lacks what its event needs. */
export function readPluginEvent(name: PluginEventName, fields: JsonObject, place: SessionPlace): HookEvent {
  const { callerId } = place;
  switch (name) {
    case "TaskCall":
      return delegating(fields, place);
    case "TaskStart":
      return {
        kind: "starting",
        agent: subagentOf(fields),
        inheritsContext: false,
        readTool: "the read tool",
        canReplaceReport: true,
      };
    case "TaskReport":
      return reportEvent(fields);
    case "TaskReturn": {
      const agent = subagentOf(fields);
      const report = asString(fields.report);
      return report === undefined
        ? { kind: "failed", callId: agent.callId, agentId: agent.id }
        : { kind: "returned", agent, callId: agent.callId, callerId, report, isReplaceable: true };
    }
    case "UserPrompt":
      return callerId === undefined ? { kind: "prompted" } : { kind: "listening", agentId: callerId };
    case "Compacted":
      return { kind: "compacted" };
    case "FileRead":
      return {
        kind: "file-read",
        callId: required(fields, "callId", asName),
        callerId,
        path: required(fields, "path", asPath),
        content: required(fields, "content"),
      };
  }
}

function delegating(fields: JsonObject, place: SessionPlace): Delegating {
  return {
    kind: "delegating",
    callId: required(fields, "callId", asName),
    callerId: place.callerId,
    tool: "task",
    task: required(fields, "task"),
    description: asString(fields.description),
    agentType: required(fields, "agentType", asName),
    channel: "prompt",
    hasContext: fields.isResumed === true,
    canReplaceReport: true,
    async findConversation() {
      const { sourceOf } = await import("../conversation/read-chunks.ts");
      return sourceOf(place, () => ({
        messages: listOf(fields.messages),
        onlyNewest: fields.onlyNewest === true,
        isOfSubagent: place.callerId !== undefined,
      }));
    },
    canReadFiles: async () => true,
  };
}

function reportEvent(fields: JsonObject): HookEvent {
  const [agent, report] = [subagentOf(fields), required(fields, "report")];
  if (fields.takesReport === true) return { kind: "delivering", agent, report, rooms: roomsOf(fields.room) };
  return {
    kind: "reporting",
    agent,
    via: "stop",
    report,
    attempt: fields.isRetry === true ? "second" : "first",
    timesShown: 1,
    mayBeRetry: fields.isRetry === true,
    mayBeHelper: false,
    isWaiting: false,
    willBeDelivered: () => true,
  };
}

function subagentOf(fields: JsonObject): Subagent {
  return {
    id: required(fields, "agentId", asName),
    type: required(fields, "agentType", asName),
    callId: required(fields, "callId", asName),
    parentId: asName(fields.callerId),
    readTasks: async () => textsIn(fields.tasks),
    hasReceived: (texts) => texts.every((text) => textsIn(fields.hidden).some((part) => part.includes(text))),
  };
}

/** Works out the parent's room as the client does when it decides to compact. A model of unknown size has no limit. */
function roomsOf(value: unknown): Room[] {
  const number = (key: string): number => asNumber(asObject(value)?.[key]) ?? 0;
  const [context, input, output] = [number("context"), number("input"), number("output")];
  if (context <= 0) return [];
  const limit = input > 0 ? input - Math.min(COMPACTION_BUFFER, output) : context - output;
  return [{ tokens: limit - number("used"), reports: Math.max(1, number("reports")) }];
}

function textsIn(value: unknown): string[] {
  return listOf(value).flatMap((item) => asString(item) ?? []);
}

function required(fields: JsonObject, key: string, check: typeof asString = asString): string {
  const text = check(fields[key]);
  if (text === undefined) throw new Error(`the plugin sent no ${key}; run: subrief upgrade --host opencode`);
  return text;
}
