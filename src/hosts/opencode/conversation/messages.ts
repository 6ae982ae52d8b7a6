// The client's messages, which have one shape in its plugin interface, its database and its exports.

import { asObject, asString, isObject, type JsonObject, listOf } from "../../../system/json.ts";

export interface Message {
  info: JsonObject;
  parts: JsonObject[];
}

export function asMessage(value: unknown): Message | undefined {
  const { info, parts } = asObject(value) ?? {};
  return isObject(info) && typeof info.role === "string"
    ? { info, parts: listOf(parts).filter(isObject) }
    : undefined;
}

/** The call and the outcome in a part of the type `tool`. */
export interface ToolCall {
  tool: string;
  input: JsonObject;
  metadata: JsonObject;
  /** Undefined while the call is under way. */
  result: { text: string; failed: boolean } | undefined;
}

export function toolCallOf(part: JsonObject): ToolCall {
  const { status, input, metadata, output, error } = asObject(part.state) ?? {};
  const failed = status === "error";
  return {
    tool: asString(part.tool) ?? "",
    input: asObject(input) ?? {},
    metadata: asObject(metadata) ?? {},
    result:
      failed || status === "completed"
        ? { text: asString(failed ? error : output) ?? "", failed }
        : undefined,
  };
}

const TASK_OPENING =
  /^<task id="([^"\n]+)" state="(\w+)">\n(?:<summary>.{0,2000}?<\/summary>\n)?<task_(?:result|error)>\n?/s;

/**
 * Takes the client's wrapper off what a subagent's call gave. `report` is undefined if the agent failed or still
 * runs. A report that the client cut has no closing tag, and ends with the client's notice.
 */
export function unwrapTask(text: string): { agentId: string; report: string | undefined } | undefined {
  const [opening, agentId, state] = TASK_OPENING.exec(text) ?? [];
  if (opening === undefined || agentId === undefined) return undefined;
  const end = text.lastIndexOf("\n</task_result>");
  const report = text.slice(opening.length, end < 0 ? undefined : end);
  return { agentId, report: state === "completed" ? report : undefined };
}
