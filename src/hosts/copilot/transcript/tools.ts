// Tool calls and their results as items, with the reports that come back in results.

import { describeCall, type ToolKind } from "../../../conversation/chunk.ts";
import type { Content } from "../../../conversation/item.ts";
import { isObject, type JsonObject } from "../../../system/json.ts";
import { read, shape, TEXT } from "../../../system/shape.ts";
import { DEFAULT_AGENT_TYPE } from "../workspace.ts";
import type { Data, TranscriptRecord } from "./record.ts";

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
const PATCHED_FILE = /^\*\*\* (?:Add|Update|Delete) File: (.+)/m;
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
    const input = isObject(given) ? given : { path: PATCHED_FILE.exec(patch ?? "")?.[1], patch: patch ?? "" };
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
