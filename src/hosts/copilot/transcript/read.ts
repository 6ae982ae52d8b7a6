// The one reader of Copilot's transcripts. Subagents share their conversation's file, so theirs are named `<file>#<id>`.

import { statSync } from "node:fs";
import { describeCall, type ToolKind } from "../../../conversation/chunk.ts";
import {
  type Content,
  type Item,
  MAX_TRANSCRIPT_BYTES,
  startOfReplay,
  type View,
} from "../../../conversation/item.ts";
import type { Owner } from "../../../conversation/transcripts.ts";
import { CONTRACT_MARK } from "../../../report/wording.ts";
import { isObject, type JsonObject } from "../../../system/json.ts";
import { linesOf } from "../../../system/lines.ts";
import { noteGarbage } from "../../../system/process.ts";
import { recordsOn } from "../../../system/records.ts";
import { read, shape, TEXT } from "../../../system/shape.ts";
import { patchedFile } from "../../common.ts";
import { DEFAULT_AGENT_TYPE, ownFolderOf } from "../workspace.ts";
import { type Data, RECORD, type TranscriptRecord } from "./record.ts";

/** Returns the name of one agent's part of a file. */
export function nameOf(file: string, agentId: string | undefined): string {
  return agentId === undefined ? file : `${file}#${agentId}`;
}

function partsOf(name: string): { file: string; agentId: string | undefined } {
  const [, file = name, agentId] = /^(.*\.jsonl)#([^\\/]+)$/s.exec(name) ?? [];
  return { file, agentId };
}

export function ownerOf(name: string): Owner {
  const { file, agentId } = partsOf(name);
  return { folder: ownFolderOf(file), subagent: agentId };
}

/** Reads one agent's part of a conversation. Turns that were taken back need no care, since the host deletes them. */
export function* readTranscript(name: string, { isOwn = false, until }: View = {}): Generator<Item> {
  const { file, agentId } = partsOf(name);
  const oldest = until === undefined ? statSync(file).size - MAX_TRANSCRIPT_BYTES : startOfReplay(until);
  const start = isOwn ? 0 : Math.max(0, oldest);
  const calls = new ToolCalls();
  let cwd: string | undefined;
  let isForeign: boolean | undefined;
  if (start > 0) yield { kind: "gap", reason: "oldest", mark: { position: start } };
  for (const { bytes, offset: position, isEnded } of linesOf(file, { start, end: until })) {
    // A subagent's records hold its id, as do the starts of its children. The first line says where it works.
    if (agentId !== undefined && position > 0 && !bytes?.includes(agentId)) continue;
    const { records, hasLoss } = recordsOn(bytes);
    noteGarbage(bytes?.length ?? 0);
    isForeign ??= true;
    if (hasLoss && isEnded) yield { kind: "gap", reason: bytes ? "damaged" : "overlong", mark: { position } };
    for (const raw of records) {
      const record = read(RECORD, raw);
      const { type, id, timestamp = "", data } = record;
      isForeign &&= raw.data === undefined;
      if (type === "subagent.started") calls.noteStart(record);
      if (type?.startsWith("session.")) cwd = data.context.cwd ?? data.cwd ?? cwd;
      if (record.agentId !== agentId) continue;
      const mark = { position, id, time: Date.parse(timestamp) || undefined, cwd };
      for (const content of contentsOf(record, { calls, position })) yield { ...content, mark };
    }
  }
  if (isForeign) yield { kind: "gap", reason: "foreign", mark: { position: 0 } };
}

function contentsOf(
  { type, id, agentId, data }: TranscriptRecord,
  { calls, position }: { calls: ToolCalls; position: number },
): Content[] {
  const { content: text = "", toolCallId, toolName: name, summaryContent: summary } = data;
  switch (type) {
    case "user.message":
      return prompt(data, agentId);
    case "assistant.message":
      return [
        { kind: "message", content: { role: "assistant", text } },
        ...data.toolRequests.flatMap((request) => calls.open(request)),
      ];
    case "tool.user_requested":
      return calls.open({ toolCallId, name, arguments: data.arguments }, "user-shell");
    case "tool.execution_complete":
      return calls.close(data);
    case "session.usage_record": {
      const { inputTokens = 0, cacheReadTokens: cachedTokens = 0 } = data.usage;
      const usage = { freshTokens: Math.max(0, inputTokens - cachedTokens), cachedTokens };
      return [{ kind: "request", id: id ?? String(position), usage }];
    }
    case "session.compaction_complete":
      return summary
        ? [{ kind: "compaction" }, { kind: "message", content: { role: "summary", text: summary } }]
        : [];
    case "session.context_cleared":
      return [{ kind: "compaction" }, { kind: "rewind", takesBack: (earlier) => earlier < position }];
    default:
      return [];
  }
}

/** Reads a prompt as its author wrote it. The host's own, such as a skill or a send-back, are left out. */
function prompt(data: Data, agentId: string | undefined): Content[] {
  const { content: text = "", transformedContent: sent = "", source = "user" } = data;
  if (source === "user" && !data.isAutopilotContinuation)
    return [{ kind: "message", content: { role: agentId === undefined ? "user" : "task", text } }];
  if (!source.startsWith("agent-")) return [];
  if (agentId === undefined) return [{ kind: "report", text }];
  return [
    { kind: "message", content: { role: "task", text } },
    ...(sent.includes(CONTRACT_MARK) ? [{ kind: "contract", agentId } as const] : []),
  ];
}

const TOOL_KINDS: ReadonlyMap<string, ToolKind> = new Map([
  ["view", "read"],
  ["create", "write"],
  ["edit", "edit"],
  ["apply_patch", "edit"],
  ["bash", "shell"],
  ["powershell", "shell"],
  ["grep", "search"],
  ["rg", "search"],
  ["glob", "search"],
  ["task", "agent"],
  ["write_agent", "agent"],
  ["sql", "notes"],
  ["update_todo", "notes"],
]);

const FIELDS = { paths: ["path"], omitted: ["mode", "shellId", "initial_wait", "delay"], last: "old_str" };
const TASK_INPUT = shape({ prompt: TEXT, agent_type: TEXT, mode: TEXT });

/** The host ends a command's output with its exit code, which says nothing if it is 0. */
const CLEAN_EXIT = /\n?<shellId: \S+ completed with exit code 0>$/;
const USERS_ANSWER = /^User (?:selected|responded):\s*/;
/** Opens each of an agent's answers in a result of `read_agent`. A later one is shown with the message that it answers. */
const TURN = /\n\n\[Turn \d+\]\n(?:\[Message\]\n.*?\n\n\[Response\]\n)?/s;

/** Joins the calls of one agent to their results. */
export class ToolCalls {
  readonly #open = new Map<string, { tool: string; input: JsonObject }>();
  /** The subagent that each call started. */
  readonly #children = new Map<string | undefined, string | undefined>();

  noteStart({ agentId, data }: TranscriptRecord): void {
    this.#children.set(data.toolCallId, agentId);
  }

  open(
    { toolCallId: callId, name: tool, arguments: given }: Data["toolRequests"][number],
    kind?: ToolKind,
  ): Content[] {
    if (callId === undefined || tool === undefined) return [];
    // A patch is given as bare text.
    const patch = read(TEXT, given);
    const input = isObject(given) ? given : { path: patchedFile(patch), patch: patch ?? "" };
    this.#open.set(callId, { tool, input });
    if (tool === "read_agent") return [];
    const content = describeCall({ tool, toolKind: kind ?? TOOL_KINDS.get(tool), input }, FIELDS);
    if (tool !== "task") return [{ kind: "call", callId, content }];
    const { prompt: task = "", agent_type: agentType = DEFAULT_AGENT_TYPE } = read(TASK_INPUT, input);
    return [{ kind: "call", callId, content, spawn: { agentType, task, takesNoBrief: false } }];
  }

  close({ toolCallId: callId = "", success, result, error, shellExecution }: Data): Content[] {
    const call = this.#open.get(callId);
    if (call === undefined) return [];
    this.#open.delete(callId);
    const { tool, input } = call;
    const text = result.content ?? error.message ?? "";
    if (tool === "read_agent") return success ? reportsIn(text, read(TEXT, input.agent_id) ?? "") : [];

    const agentId = this.#children.get(callId);
    const failed = !success || Boolean(shellExecution.exitCode);
    const outcome = { kind: "result", callId, failed, started: agentId ? { agentId } : undefined } as const;
    if (tool === "ask_user" && USERS_ANSWER.test(text))
      return [outcome, { kind: "message", content: { role: "user", text: text.replace(USERS_ANSWER, "") } }];
    if (failed || tool !== "task") return [{ ...outcome, output: text.replace(CLEAN_EXIT, "") }];
    // A call that goes to the background is only acknowledged, also when the user sent it there.
    if (!agentId || input.mode === "background" || text.includes(`agent_id: ${agentId}`)) return [outcome];
    return [outcome, { kind: "report", text, arrived: { way: "foreground", agentId, callId } }];
  }
}

/** Returns the answers of a background agent that a result of `read_agent` holds, after its line on the agent's state. */
function reportsIn(result: string, agentId: string): Content[] {
  const turns = result.split(TURN).slice(1);
  // An agent that takes no follow-up has one answer, and no turns.
  const texts = turns.length > 0 ? turns : (/^Agent completed\..*?\n\n(.*)/s.exec(result)?.slice(1) ?? []);
  return texts.map((text) => ({ kind: "report", text, arrived: { way: "taskOutput", agentId } }));
}
