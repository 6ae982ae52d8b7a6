// Tool calls and their results as items, with the reports that come back in results.

import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type ChunkContent, describeCall, type ToolKind } from "../../../conversation/chunk.ts";
import type { Content, Item, Mark } from "../../../conversation/item.ts";
import { ANY, NAME, read, shape, TEXT } from "../../../system/shape.ts";
import { foregroundReport, isAgentTool, parseTaskOutput, resumedReport, textsOf } from "../report-framing.ts";
import { type Block, blocksOf, type TranscriptRecord } from "./record.ts";
import { withoutHarnessBlocks } from "./user-message.ts";

const TOOL_KINDS: ReadonlyMap<string, ToolKind> = new Map([
  ["Read", "read"],
  ["Write", "write"],
  ["Edit", "edit"],
  ["MultiEdit", "edit"],
  ["NotebookEdit", "edit"],
  ["Bash", "shell"],
  ["Grep", "search"],
  ["Glob", "search"],
  ["Agent", "agent"],
  ["Task", "agent"],
  ["TodoWrite", "notes"],
  ["TaskCreate", "notes"],
  ["TaskUpdate", "notes"],
]);

const FIELDS = {
  paths: ["file_path", "notebook_path"],
  omitted: ["timeout", "run_in_background", "replace_all", "activeForm", "multiSelect", "allowedPrompts"],
  last: "old_string",
};

/** Tools whose results only acknowledge the call. An edit's may echo the lines that the call already holds. */
const ACKNOWLEDGING = new Set([
  ...["Edit", "MultiEdit", "Write", "NotebookEdit", "TodoWrite", "TaskCreate", "TaskUpdate"],
  ...["EnterPlanMode", "Skill", "ToolSearch", "SendMessage", "SubagentHandback"],
]);

const REFUSAL = "The user doesn't want to proceed with this tool use.";
const REFUSAL_REASON = "the user said:\n";

const AGENT_INPUT = shape({ prompt: TEXT, subagent_type: TEXT, name: TEXT, resume: ANY, isolation: TEXT });
/** What a record says of a result beside its text. `name` is a teammate's, which the host changes if the one in the call is taken. */
const DETAILS = shape({
  status: TEXT,
  agentId: TEXT,
  agent_id: TEXT,
  agentType: TEXT,
  name: TEXT,
  prompt: TEXT,
  handback: ANY,
  totalToolUseCount: ANY,
  pin: shape({ id: NAME }),
});

interface Result {
  block: Block;
  record: TranscriptRecord;
  mark: Mark;
}

/** Joins the calls of one transcript to their results, which can precede them in the file. */
export class ToolCalls {
  /** The tool of each call that has no result yet, with the name that it gives its agent. */
  readonly #open = new Map<string, { tool: string; name?: string | undefined }>();
  readonly #early = new Map<string, Result>();
  /** The call that started each agent, by the agent's id and by its name. */
  readonly #children = new Map<string, string>();
  readonly #sessionFolder: string | undefined;

  /** With a `sessionFolder`, an output that the host moved to a file is read from there. */
  constructor(sessionFolder: string | undefined) {
    this.#sessionFolder = sessionFolder;
  }

  callOf(sender: string): string | undefined {
    return this.#children.get(sender);
  }

  mayHoldReport(callId: string): boolean {
    return /^(?:Agent|Task|TaskOutput|SendMessage|)$/.test(this.#open.get(callId)?.tool ?? "");
  }

  call({ id: callId, name: tool, input = {} }: Block, mark: Mark): Item[] {
    if (callId === undefined || tool === undefined) return [];
    const asked = isAgentTool(tool) ? read(AGENT_INPUT, input) : undefined;
    const spawn = asked && {
      agentType: asked.subagent_type || "general-purpose",
      task: asked.prompt ?? "",
      takesNoBrief: asked.subagent_type === "fork" || Boolean(asked.resume) || asked.isolation === "remote",
    };
    const content = describeCall({ tool, toolKind: TOOL_KINDS.get(tool), input }, FIELDS);
    this.#open.set(callId, { tool, name: asked?.name });
    const early = this.#early.get(callId);
    this.#early.delete(callId);
    return [{ kind: "call", callId, content, spawn, mark }, ...(early ? this.#answer(early) : [])];
  }

  /** `followsLoss` says that a damaged line may have held the call, so that the result is kept alone. */
  result(result: Result, followsLoss: boolean): Item[] {
    const { tool_use_id: callId } = result.block;
    if (callId === undefined) return [];
    if (this.#open.has(callId)) return this.#answer(result);
    if (followsLoss)
      return [
        { kind: "call", callId, content: { role: "tool", text: "" }, mark: result.mark },
        ...this.#answer(result),
      ];
    this.#early.set(callId, result);
    return [];
  }

  /** Returns what the results say whose calls never came. Their shape can still show a subagent's. */
  withoutCalls(): Item[] {
    return this.#sessionFolder === undefined
      ? [...this.#early.values()].flatMap((result) => this.#answer(result))
      : [];
  }

  #answer({ block, record, mark }: Result): Item[] {
    const { tool_use_id: callId = "", is_error: failed } = block;
    const { tool = "", name } = this.#open.get(callId) ?? {};
    this.#open.delete(callId);
    const text = withoutHarnessBlocks(
      withPersistedOutput(textsOf(block.content).join("\n"), this.#sessionFolder),
    );
    const isAlone =
      record.toolUseResult !== undefined &&
      blocksOf(record).filter(({ type }) => type === "tool_result").length === 1;
    const details = read(DETAILS, isAlone ? record.toolUseResult : undefined);
    const items = (result: Partial<Extract<Content, { kind: "result" }>>, ...rest: Content[]): Item[] =>
      [{ kind: "result", callId, failed, ...result } as const, ...rest].map((content) => ({
        ...content,
        mark,
      }));
    const said = (words: string): Content => ({
      kind: "message",
      content: { role: "user", tool, text: words } satisfies ChunkContent,
    });

    if (failed && text.startsWith(REFUSAL))
      return items({ output: REFUSAL }, said(text.split(REFUSAL_REASON).slice(1).join(REFUSAL_REASON)));
    if (failed) return items({ output: text });
    if (tool === "AskUserQuestion") return items({}, said(text));
    const isLaunch = /_launched$|_spawned$/.test(details.status ?? "");
    const isOwnLaunch = details.status === "teammate_spawned" || (isLaunch && details.agentId !== undefined);
    if (isAgentTool(tool) || isOwnLaunch || details.totalToolUseCount !== undefined) {
      const agentId =
        details.agentId ??
        details.agent_id ??
        /^agentId: (\S+) \(/m.exec(textsOf(block.content).at(-1) ?? "")?.[1] ??
        "";
      for (const sender of [agentId, details.name ?? name]) if (sender) this.#children.set(sender, callId);
      const report = isLaunch || details.handback !== undefined ? undefined : foregroundReport(text);
      const arrived = report === undefined ? undefined : ({ way: "foreground", agentId, callId } as const);
      return items(
        { started: { agentId, agentType: details.agentType, prompt: details.prompt } },
        { kind: "report", text: report ?? "", arrived },
      );
    }
    const fetched = /^(?:TaskOutput|)$/.test(tool) ? parseTaskOutput(text) : undefined;
    if (fetched?.text)
      return items(
        {},
        { kind: "report", text: fetched.text, arrived: { way: "taskOutput", agentId: fetched.agentId } },
      );
    const resumed = /^(?:SendMessage|)$/.test(tool) ? resumedReport(text) : undefined;
    if (resumed)
      return items(
        {},
        {
          kind: "report",
          text: resumed,
          arrived: { way: "foreground", agentId: details.pin.id ?? "", callId },
        },
      );
    if (tool === "Bash" && /^Command [^\n]{0,100}background/.test(text))
      return items({ output: text, failed: undefined });
    return items({ output: ACKNOWLEDGING.has(tool) ? undefined : text });
  }
}

/** A larger output stays a preview and a path. */
const MAX_PERSISTED_BYTES = 1024 * 1024;

const STUB = /^<persisted-output>\n[^\n]{0,1000}?[\\/]tool-results[\\/]([\w.-]{1,200})\n/;

/**
 * The whole output that the host moved to a file, in place of its preview. Any tool can print such a stub,
 * so only the file's name is taken from it, and looked for in this session's own folder.
 */
function withPersistedOutput(result: string, sessionFolder: string | undefined): string {
  const name = STUB.exec(result)?.[1];
  if (name === undefined || sessionFolder === undefined) return result;
  const path = join(sessionFolder, "tool-results", name);
  try {
    const stats = lstatSync(path);
    return stats.isFile() && stats.size <= MAX_PERSISTED_BYTES ? readFileSync(path, "utf8") : result;
  } catch {
    return result;
  }
}
