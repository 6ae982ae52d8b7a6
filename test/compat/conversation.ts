import { join } from "node:path";
import { type Machine, slugOf } from "./machine.ts";

export const TASK = "Why does the pool run dry?";
export const FACT = "the pool holds 4817 sockets";

/** A report of exactly this many tokens. */
export function reportOf(tokens: number, opening = "The pool leaks (café, 池).") {
  return `${opening}\n`.padEnd(tokens * 4, "one more line of findings\n");
}

/** The path of the saved report that a hook's answer names, if it names one. */
export function reportPathIn(text = "") {
  return /\/[^\s"'`]*full-report[\w-]*\.md/.exec(text)?.[0];
}

/** The path of the brief that a hook's answer names, if it names one. */
export function briefPathIn(text = "") {
  return /\/[^\s"'`]*\/subrief\/[^\s"'`]*\.md/.exec(text)?.[0];
}

/** Plays Claude Code's side of one conversation, a hook event at a time. */
export class Conversation {
  readonly transcript: string;
  agentType = "general-purpose";

  /** With `registered`, the `hooks` of a settings file, events go to its command lines through a shell. */
  constructor(
    readonly machine: Machine,
    readonly registered?: Record<string, any[]>,
  ) {
    this.transcript = join(machine.config, "projects", slugOf(machine.project), "chat.jsonl");
  }

  /** Writes the transcript: a request, some commands' output, and the Agent call that starts `agent`. */
  writeTranscript(agent: string, outputs = [FACT]) {
    const messages = [
      { role: "user", content: "Look into the pool." },
      ...outputs.flatMap((content, at) => [
        toolCall(`toolu_${at}`, "Bash", { command: `poolctl ${at}` }),
        { role: "user", content: [{ type: "tool_result", tool_use_id: `toolu_${at}`, content }] },
      ]),
      toolCall(`toolu_${agent}`, "Agent", { prompt: TASK }),
    ];
    const lines = messages.map((message, at) =>
      JSON.stringify({ type: message.role, uuid: `u${at}`, parentUuid: at ? `u${at - 1}` : null, message }),
    );
    this.machine.write(this.transcript, `${lines.join("\n")}\n`);
  }

  /** The Agent call that starts `agent`. In plan mode its brief has to go by file. */
  delegate(agent: string, mode = "default") {
    return this.#send("PreToolUse", { ...this.#agentCall(agent), permission_mode: mode });
  }

  async start(agent: string, parentAgentId?: string) {
    const meta = { agentType: this.agentType, toolUseId: `toolu_${agent}`, parentAgentId };
    this.machine.write(this.agentFile(agent, "meta.json"), meta);
    this.machine.write(this.agentFile(agent, "jsonl"), "");
    return (await this.#send("SubagentStart", this.#inside(agent))).additionalContext;
  }

  /** The subagent opens a file. Returns what it finds there. */
  async open(agent: string, path: string) {
    const call = { tool_name: "Read", tool_use_id: "toolu_open", tool_input: { file_path: path } };
    await this.#send("PreToolUse", { ...this.#inside(agent), ...call });
    return this.machine.read(path);
  }

  /** The subagent ends its turn. Returns the words that send its report back, if any. */
  async stop(agent: string, report: string) {
    const fields = { ...this.#inside(agent), stop_hook_active: false, last_assistant_message: report };
    const { decision, reason } = await this.#send("SubagentStop", fields);
    return decision === "block" ? reason : undefined;
  }

  /** The same for a subagent that hands its report back with a tool. */
  async handBack(agent: string, message: string) {
    const tool_use_id = `toolu_${Bun.hash.crc32(message)}`;
    const call = { tool_name: "SubagentHandback", tool_use_id, tool_input: { message } };
    const answer = await this.#send("PreToolUse", {
      ...this.#inside(agent),
      ...call,
      permission_mode: "auto",
    });
    return answer.permissionDecision === "deny" ? answer.permissionDecisionReason : undefined;
  }

  // Each of the following returns all that subrief tells the parent at that event.

  launchInBackground(agent: string, parent?: string) {
    return this.#tell("PostToolUse", {
      ...(parent && this.#inside(parent)),
      ...this.#agentCall(agent),
      tool_response: { status: "async_launched", agentId: agent },
    });
  }

  finish(agent: string, text: string) {
    const result = { agentId: agent, agentType: this.agentType, content: [{ type: "text", text }] };
    return this.#tell("PostToolUse", {
      ...this.#agentCall(agent),
      tool_response: { status: "completed", ...result },
    });
  }

  fail(agent: string) {
    return this.#tell("PostToolUseFailure", { ...this.#agentCall(agent), error: "The API failed." });
  }

  notify(agent: string, result: string) {
    const head = `<task-id>${agent}</task-id>\n<status>completed</status>\n<summary>Agent "d" finished</summary>`;
    return this.prompt(`<task-notification>\n${head}\n<result>${result}</result>\n</task-notification>`);
  }

  prompt(prompt: string) {
    return this.#tell("UserPromptSubmit", { prompt });
  }

  readBack(path: string) {
    return this.#tell("PostToolUse", {
      tool_name: "Read",
      tool_use_id: "toolu_read_back",
      tool_input: { file_path: path },
      tool_response: { file: { content: this.machine.read(path) } },
    });
  }

  agentFile(agent: string, ending: string) {
    return this.transcript.replace(/\.jsonl$/, `/subagents/agent-${agent}.${ending}`);
  }

  #inside(agent: string) {
    return { agent_id: agent, agent_type: this.agentType };
  }

  #agentCall(agent: string) {
    const tool_input = { description: "d", prompt: TASK, subagent_type: this.agentType };
    return { tool_name: "Agent", tool_use_id: `toolu_${agent}`, tool_input };
  }

  async #tell(event: string, fields: object) {
    const { additionalContext, updatedToolOutput } = await this.#send(event, fields);
    return [additionalContext, ...(updatedToolOutput?.content ?? []).map(({ text }) => text)]
      .join("\n")
      .trim();
  }

  /** Runs the hook and returns its answer. Throws if it recorded an error, since a crash also looks like silence. */
  async #send(event: string, fields: Record<string, any>) {
    const { machine, transcript } = this;
    const common = { session_id: "chat", transcript_path: transcript, cwd: machine.project };
    const stdin = JSON.stringify({
      ...common,
      permission_mode: "default",
      hook_event_name: event,
      ...fields,
    });
    const errorsBefore = machine.ledger("error").length;
    const { code, stdout, stderr } = await machine.spawn(this.#command(event, fields.tool_name), { stdin });
    const errors = machine.ledger("error").slice(errorsBefore);
    if (code !== 0 || stderr !== "" || errors.length > 0) {
      throw new Error(`The ${event} hook failed: ${JSON.stringify({ code, stderr, errors })}`);
    }
    const answer = JSON.parse(stdout || "{}");
    return { ...answer, ...answer.hookSpecificOutput };
  }

  #command(event: string, tool = "") {
    if (!this.registered) return [this.machine.binary, "hook", "--event", event];
    const group = this.registered[event].find(({ matcher = "" }) => new RegExp(matcher).test(tool));
    return ["/bin/sh", "-c", group.hooks[0].command];
  }
}

function toolCall(id: string, name: string, input: object) {
  return { role: "assistant", content: [{ type: "tool_use", id, name, input }] };
}
