// A tool's call and its result, as the text of a chunk.

import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { spellFields } from "../../../conversation/call-fields.ts";
import type { ChunkContent, ToolKind } from "../../../conversation/chunk.ts";
import { asString, type JsonObject } from "../../../system/json.ts";
import { foregroundReport, isAgentTool, parseTaskOutput, resumedReport, textsOf } from "../report-framing.ts";
import { withoutHarnessBlocks } from "./user-message.ts";

const TOOL_KINDS: ReadonlyMap<string, ToolKind> = new Map([
  ["Read", "read"],
  ["Write", "write"],
  ["Edit", "edit"],
  ["MultiEdit", "edit"],
  ["NotebookEdit", "edit"],
  ["Bash", "shell"],
  ["shell", "user-shell"],
  ["Grep", "search"],
  ["Glob", "search"],
  ["Agent", "agent"],
  ["Task", "agent"],
]);

export function kindOfTool(tool: string | undefined): ToolKind | undefined {
  return TOOL_KINDS.get(tool ?? "");
}

/** Fields that steer a tool or its display, and say nothing about the work. */
const PLUMBING = new Set([
  ...["file_path", "notebook_path"],
  ...["timeout", "run_in_background", "replace_all", "activeForm", "multiSelect", "allowedPrompts"],
]);

/** A call as the opening of its chunk. Strings are given as written, not as JSON, so that they can be quoted. */
export function describeCall(tool: string, input: JsonObject): ChunkContent {
  const path = asString(input.file_path) || asString(input.notebook_path);
  const command = asString(input.command);
  if (tool === "Bash" && command !== undefined)
    return { role: "tool", tool, subject: command, text: `$ ${command}` };
  if (tool === "Read" && path) return { role: "tool", tool, path, text: "" };
  const text = spellFields(input, { omitted: PLUMBING, last: "old_string" });
  return path
    ? { role: "tool", tool, path, text }
    : { role: "tool", tool, subject: text.split("\n", 1)[0], text };
}

export interface ToolResult {
  content: unknown;
  failed: boolean;
}

/** Tools whose results only acknowledge the call. An edit's may echo the lines that the call already holds. */
const ACKNOWLEDGING = new Set([
  ...["Edit", "MultiEdit", "Write", "NotebookEdit", "TodoWrite", "TaskCreate", "TaskUpdate"],
  ...["EnterPlanMode", "Skill", "ToolSearch", "SendMessage", "SubagentHandback"],
]);

const REFUSAL = "The user doesn't want to proceed with this tool use.";
const REFUSAL_REASON = "the user said:\n";

/** A result as what its call's chunk gains, and what is another's words and so a chunk of its own. */
export function readResult(
  tool: string,
  { content, failed }: ToolResult,
  sessionFolder: string,
): { output?: string; content?: ChunkContent } {
  const whole = typeof content === "string" ? content : textsOf(content).join("\n");
  const text = withoutHarnessBlocks(withPersistedOutput(whole, sessionFolder));
  if (failed) {
    if (!text.startsWith(REFUSAL)) return { output: text };
    const reasonAt = text.indexOf(REFUSAL_REASON);
    const reason = reasonAt < 0 ? "" : text.slice(reasonAt + REFUSAL_REASON.length);
    return { output: REFUSAL, content: { role: "user", tool, text: reason } };
  }
  if (isAgentTool(tool)) return { content: { role: "report", text: foregroundReport(text) ?? "" } };
  if (tool === "AskUserQuestion") return { content: { role: "user", tool, text } };
  const report = fetchedReport(tool, text);
  if (report) return { content: { role: "report", text: report } };
  return ACKNOWLEDGING.has(tool) ? {} : { output: text };
}

/** A report that comes in the result of another call than the one that started its agent. */
function fetchedReport(tool: string, result: string): string | undefined {
  if (tool === "TaskOutput") return parseTaskOutput(result)?.text;
  return tool === "SendMessage" ? resumedReport(result) : undefined;
}

/** A larger output stays a preview and a path. */
const MAX_PERSISTED_BYTES = 1024 * 1024;

const STUB = /^<persisted-output>\n[^\n]{0,1000}?[\\/]tool-results[\\/]([\w.-]{1,200})\n/;

/**
 * The whole output that the client moved to a file, in place of its preview. Any tool can print such a stub,
 * so only the file's name is taken from it, and looked for in this session's own folder.
 */
function withPersistedOutput(result: string, sessionFolder: string): string {
  const name = STUB.exec(result)?.[1];
  if (name === undefined) return result;
  const path = join(sessionFolder, "tool-results", name);
  try {
    const stats = lstatSync(path);
    return stats.isFile() && stats.size <= MAX_PERSISTED_BYTES ? readFileSync(path, "utf8") : result;
  } catch {
    return result;
  }
}
