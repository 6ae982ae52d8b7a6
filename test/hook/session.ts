import { expect } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Step, toJsonl } from "../../src/hosts/claude/demo.ts";
import { BINARY, type RunOptions, Sandbox } from "../support/sandbox.ts";

export const FACT = "the pool holds 4817 sockets";
export const TASK = "Why does the pool run dry?";
/** The config of the predecessors' two tiers. */
export const TWO_TIERS = { overflow: "send-back" };
const HISTORY: Step[] = [
  { user: "Look into the pool." },
  { tool: "Bash", input: { command: "poolctl" }, result: FACT },
];

/** Plays the client against the built binary, one payload at a time. Every answer is held to the first two promises. */
export class Session extends Sandbox {
  readonly transcript = join(this.config, "projects", "p", "chat.jsonl");
  readonly folder = join(this.config, "projects", "p", "chat", "subrief");
  /** Where reports are saved by default. */
  readonly reportDir = join(this.config, "projects", "p", "subrief", "reports");
  /** What the hook is run under, and with. */
  wrapper: string[] = [];
  flags: string[] = [];
  #expectedErrors: (string | RegExp)[] = [];

  /** `config` is the global config; null writes none. */
  constructor(config: object | null = {}) {
    super();
    this.env.CLAUDE_PROJECT_DIR = this.project;
    if (config) this.write(join(this.config, "subrief.json"), config);
    this.writeTranscript(HISTORY);
  }

  /** Names the errors that this test means to cause. Any other error in the ledger fails it. */
  expectErrors(...messages: (string | RegExp)[]) {
    this.#expectedErrors.push(...messages);
  }

  /** A hook that throws prints nothing, so without this check a crash would pass for a call that was left alone. */
  [Symbol.dispose]() {
    const ledger = join(this.config, "subrief", "ledger.jsonl");
    const lines = existsSync(ledger) ? this.read(ledger).split("\n") : [];
    const messages = lines
      .filter((line) => line.includes('"kind":"error"'))
      .map((line) => JSON.parse(line).message);
    super[Symbol.dispose]();
    expect(messages.filter((message) => !this.#expectedErrors.some((known) => message.match(known)))).toEqual(
      [],
    );
  }

  writeTranscript(steps: Step[], path = this.transcript) {
    this.write(path, toJsonl([...steps, { tool: "Agent", input: { prompt: "…" }, id: "toolu_call" }]));
  }

  agentFile(id: string, ending: string) {
    return join(this.folder, "..", "subagents", `agent-${id}.${ending}`);
  }

  payload(event: string, fields: object = {}) {
    const common = { session_id: "chat", transcript_path: this.transcript, cwd: this.project };
    return JSON.stringify({ ...common, permission_mode: "default", hook_event_name: event, ...fields });
  }

  command(event: string) {
    return [...this.wrapper, BINARY, "hook", "--event", event, ...this.flags];
  }

  /** The hook's answer, with `hookSpecificOutput` unwrapped; undefined if it gave none. */
  async hook(event: string, fields: object = {}, options: RunOptions = {}) {
    const stdin = this.payload(event, fields);
    const { code, stdout, stderr } = await this.spawn(this.command(event), { stdin, ...options });
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    if (stdout === "") return undefined;
    const answer = JSON.parse(stdout);
    expect(answer.hookSpecificOutput?.permissionDecision ?? "deny").toBe("deny");
    expect(answer.hookSpecificOutput?.hookEventName ?? event).toBe(event);
    return answer.hookSpecificOutput ?? answer;
  }

  delegate(prompt = TASK, fields: object = {}, input: object = {}) {
    const tool_input = { description: "d", prompt, ...input };
    return this.hook("PreToolUse", { tool_name: "Agent", tool_use_id: "toolu_call", tool_input, ...fields });
  }

  async start(fields: object = {}) {
    return (await this.hook("SubagentStart", { ...AGENT, ...fields }))?.additionalContext;
  }

  /** The words that send the report back, if it is. */
  async stop(report: unknown, fields: object = {}) {
    const own = { ...AGENT, stop_hook_active: false, last_assistant_message: report };
    const answer = await this.hook("SubagentStop", { ...own, ...fields });
    if (answer) expect(answer.decision).toBe("block");
    return answer?.reason;
  }

  async handBack(message: unknown, fields: object = {}) {
    const own = { ...AGENT, permission_mode: "auto", tool_name: "SubagentHandback", tool_input: { message } };
    return (await this.hook("PreToolUse", { ...own, tool_use_id: "toolu_back", ...fields }))
      ?.permissionDecisionReason;
  }

  /** Offers a report for replacement, as the mod does. */
  offer(text: string, fields: object = {}) {
    return this.hook("ModReport", { ...AGENT, form: "report", text, ...fields });
  }

  /** Lists an agent as the mod does when it will offer that agent's report. */
  claimForMod(id = "a1") {
    const claims = [
      { kind: "call", id: "toolu_call" },
      { kind: "agent", id },
    ];
    this.env.SUBRIEF_MOD_CLAIMS = JSON.stringify({ claims });
  }

  /** A foreground run has ended with these text blocks. */
  finish(...texts: string[]) {
    const content = texts.map((text) => ({ type: "text", text }));
    const tool_response = {
      status: "completed",
      agentId: "a1",
      agentType: "general-purpose",
      totalTokens: 7,
      content,
    };
    return this.hook("PostToolUse", {
      tool_name: "Agent",
      tool_use_id: "toolu_call",
      tool_input: {},
      tool_response,
    });
  }

  /** A background run has ended with this result. */
  async notify(result: string, id = "a1") {
    const head = `<task-id>${id}</task-id>\n<status>completed</status>\n<summary>Agent "d" finished</summary>`;
    const prompt = `<task-notification>\n${head}\n<result>${result}</result>\n</task-notification>`;
    return (await this.hook("UserPromptSubmit", { prompt }))?.additionalContext;
  }
}

const AGENT = { agent_id: "a1", agent_type: "general-purpose" };

/** The saved report that a message names. */
export function pathIn(message: string) {
  return /saved (?:in full )?at (.*\.md)/.exec(message)?.[1] as string;
}
