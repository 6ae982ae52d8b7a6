// Commands, patches and other calls, as the text of chunks.

import { isAbsolute, join } from "node:path";
import type { ChunkContent } from "../../../conversation/chunk.ts";
import { type JsonObject, parseObject } from "../../../system/json.ts";
import { ANY, list, NUMBER, OBJECT, read, shape, TEXT, TEXTS } from "../../../system/shape.ts";
import { type Call, taskOf } from "./parts.ts";

const SHELL_TOOLS = ["exec_command", "shell", "shell_command"];
/** Tools that steer agents or the display. Their results hold nothing but the reports that are read separately. */
const STEERING_TOOLS = new Set([
  ...["wait_agent", "close_agent", "resume_agent", "list_agents", "interrupt_agent"],
  ...["send_message", "followup_task", "tool_search", "view_image"],
]);

const ACTION = shape({
  type: TEXT,
  status: TEXT,
  source: TEXT,
  cwd: TEXT,
  changes: OBJECT,
  command: ANY,
  aggregated_output: TEXT,
  exit_code: NUMBER,
  parsed_cmd: list(shape({ type: TEXT, path: TEXT })),
});
const CHANGE = shape({ type: TEXT, content: TEXT, unified_diff: TEXT });

/** Describes Codex's own record of a command or a patch. It has the clean output, also where a script ran the command. */
export function describeAction(unchecked: JsonObject): ChunkContent[] {
  const action = read(ACTION, unchecked);
  if (action.type === "FileChange") {
    return Object.entries(action.changes ?? {}).map(([path, value]) => {
      const { type, content, unified_diff: diff } = read(CHANGE, value);
      const text = type === "delete" ? "(deleted)" : (diff ?? content ?? "");
      const toolKind = type === "add" ? "write" : "edit";
      return {
        role: "tool",
        tool: "apply_patch",
        toolKind,
        path,
        failed: action.status !== "completed",
        text,
      };
    });
  }
  // The message that follows a command of the user's has the same text.
  if (action.source === "user_shell") return [];
  const chunk = commandChunk(commandLine(action.command), action.aggregated_output ?? "");
  chunk.failed = (action.exit_code ?? 0) !== 0;
  const steps = action.parsed_cmd;
  const file = steps.length === 1 && steps[0]?.type === "read" ? steps[0].path : undefined;
  if (file !== undefined)
    return [{ ...chunk, toolKind: "read", path: pathFrom(action.cwd ?? "", file), subject: undefined }];
  const isSearch =
    steps.length > 0 && steps.every((step) => step.type === "search" || step.type === "list_files");
  return [isSearch ? { ...chunk, toolKind: "search" } : chunk];
}

function pathFrom(folder: string, file: string): string {
  if (isAbsolute(file)) return file;
  try {
    return join(folder.startsWith("file:") ? Bun.fileURLToPath(folder) : folder, file);
  } catch {
    return file;
  }
}

function commandLine(command: unknown): string {
  const words = typeof command === "string" ? [command] : read(TEXTS, command);
  return words.length === 3 && /^-(?:l?c|Command)$/.test(words[1] ?? "") ? (words[2] ?? "") : words.join(" ");
}

function commandChunk(command: string, output: string): ChunkContent {
  return {
    role: "tool",
    tool: "shell",
    toolKind: "shell",
    subject: command,
    failed: false,
    text: `$ ${command}\n${output}`.trimEnd(),
  };
}

export function describeUserCommand(text: string): ChunkContent {
  const between = (tag: string): string =>
    text.slice(text.indexOf(`<${tag}>`) + tag.length + 2, text.lastIndexOf(`</${tag}>`)).trim();
  return { ...commandChunk(between("command"), withoutHeading(between("result"))), toolKind: "user-shell" };
}

const CALL_OF_OTHER_TOOL =
  /\btools(?:\.(?!(?:exec_command|write_stdin|apply_patch)\()\w+|\[[^\]\n]{1,200}\])\(/;

/** Whether a call is a script that does nothing but what Codex also records as actions. */
export function isScriptOfActions({ tool, input }: Call): boolean {
  const script = tool === "exec" ? read(TEXT, input.input) : undefined;
  return script !== undefined && !CALL_OF_OTHER_TOOL.test(script);
}

/** Describes a call with its result, where no action stands for it. */
export function describeResult(call: Call, texts: readonly string[]): ChunkContent[] {
  const { tool, input } = call;
  if (STEERING_TOOLS.has(tool)) return [];
  if (tool === "spawn_agent" || tool === "send_input") {
    const text = taskOf(call);
    return [{ role: "tool", tool, toolKind: "agent", subject: text.split("\n", 1)[0], text }];
  }
  const output = texts.map(withoutHeading).filter(Boolean).join("\n");
  if (SHELL_TOOLS.includes(tool)) {
    const failed = /^(?:Process exited with code|Exit code:) [1-9]/m.test(texts[0]?.slice(0, 200) ?? "");
    return [{ ...commandChunk(commandLine(input.cmd ?? input.command), output), failed }];
  }
  if (tool === "apply_patch") return patchChunks(read(TEXT, input.input) ?? "", !/\bSuccess\b/.test(output));
  const lines = Object.entries(input).map(([name, value]) =>
    name === "input" ? String(value) : `${name}: ${read(TEXT, value) ?? JSON.stringify(value)}`,
  );
  const text = [...lines, output].join("\n").trim();
  if (tool === "request_user_input") return [{ role: "user", tool, text }];
  return [
    {
      role: "tool",
      tool,
      toolKind: tool === "update_plan" ? "notes" : undefined,
      subject: text.split("\n", 1)[0],
      text,
    },
  ];
}

function patchChunks(patch: string, failed: boolean): ChunkContent[] {
  return patch.split(/^\*\*\* (?=\w+ File: |End Patch)/m).flatMap((section): ChunkContent[] => {
    const [heading = "", verb, path] = /^(\w+) File: (.+)\n?/.exec(section) ?? [];
    const text = section.slice(heading.length).trimEnd() || "(deleted)";
    const toolKind = verb === "Add" ? "write" : "edit";
    return path ? [{ role: "tool", tool: "apply_patch", toolKind, path, failed, text }] : [];
  });
}

const HEADING =
  /^(?:(?:Chunk ID|Wall time|Process |Original token count|Exit code|Duration|Total output lines|Script ).*\n)+Output:\n?/;

/** Takes the timings and ids off a command's output, which comes as text under a heading or as JSON. */
function withoutHeading(result: string): string {
  const wrapped = result.startsWith("{") ? read(TEXT, parseObject(result)?.output) : undefined;
  return wrapped ?? result.replace(HEADING, "");
}
