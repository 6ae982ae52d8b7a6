// A tool's call and its result, as the text of chunks.

import { spellFields } from "../../../conversation/call-fields.ts";
import type { ChunkContent, ToolKind } from "../../../conversation/chunk.ts";
import { asString } from "../../../system/json.ts";
import { type ToolCall, unwrapTask } from "./messages.ts";

const TOOL_KINDS: ReadonlyMap<string, ToolKind> = new Map([
  ["read", "read"],
  ["write", "write"],
  ["edit", "edit"],
  ["apply_patch", "edit"],
  ["bash", "shell"],
  ["grep", "search"],
  ["glob", "search"],
  ["task", "agent"],
]);

/** Tools whose results only acknowledge the call, or are instructions for the parent. */
const ACKNOWLEDGING = new Set(["write", "edit", "apply_patch", "todowrite", "skill"]);
/** Fields that steer a tool, and say nothing about the work. */
const PLUMBING = new Set(["filePath", "timeout", "replaceAll", "background", "task_id"]);
const PATCHED_FILE = /^\*\*\* (?:Add|Update|Delete) File: (.+)$/m;
const FEEDBACK = "The user rejected permission to use this specific tool call with the following feedback: ";

/**
 * Returns a call's chunk, and one more for words in its result that are a subagent's or the user's. A call that
 * still runs gives empty chunks, which hold their places.
 */
export function readToolCall({ tool, input, result }: ToolCall): ChunkContent[] {
  const call = { ...describeCall(tool, input), toolKind: TOOL_KINDS.get(tool), failed: result?.failed };
  const withOutput = (output: string): ChunkContent => ({
    ...call,
    text: result ? [call.text, output].filter(Boolean).join("\n") : "",
  });
  const { text = "", failed = false } = result ?? {};
  if (failed && text.startsWith(FEEDBACK)) {
    const feedback = text.slice(FEEDBACK.length);
    return [withOutput("The user rejected this call."), { role: "user", tool, text: feedback }];
  }
  if (tool === "task") {
    const wrapped = unwrapTask(text);
    const report = failed ? "" : wrapped ? (wrapped.report ?? "") : text;
    return [withOutput(failed ? text : ""), { role: "report", text: report }];
  }
  if (failed) return [withOutput(text)];
  if (tool === "question") return [{ role: "user", tool, text }];
  return [withOutput(ACKNOWLEDGING.has(tool) ? "" : tool === "read" ? fileContent(text) : text)];
}

/** Returns a call as the opening of its chunk. Strings are given as written, not as JSON, so that they can be quoted. */
function describeCall(tool: string, input: ToolCall["input"]): ChunkContent {
  const path = asString(input.filePath) ?? PATCHED_FILE.exec(asString(input.patchText) ?? "")?.[1];
  const command = asString(input.command);
  if (tool === "bash" && command !== undefined)
    return { role: "tool", tool, subject: command, text: `$ ${command}` };
  if (tool === "read" && path) return { role: "tool", tool, path, text: "" };
  const text = spellFields(input, { omitted: PLUMBING, last: "oldString" });
  return path
    ? { role: "tool", tool, path, text }
    : { role: "tool", tool, subject: text.split("\n", 1)[0], text };
}

/** Takes a file's lines out of the client's wrapper and reminders, and numbers them with a tab, as `cat -n` does. */
function fileContent(output: string): string {
  const start = /^<path>.*<\/path>\n<type>file<\/type>\n<content>\n/.exec(output)?.[0].length;
  if (start === undefined) return output;
  // Every line of the file has a number, so the first blank line is the client's.
  const end = output.indexOf("\n\n", start);
  return output.slice(start, end < 0 ? undefined : end).replace(/^(\d+): /gm, "$1\t");
}
