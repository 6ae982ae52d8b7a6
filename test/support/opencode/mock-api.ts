export type Version = 1 | 2;
export type ToolCall = { tool: string; args: object };
export type Reply = string | ToolCall | (string | ToolCall)[];

/** One request that the client made. */
export interface Turn {
  role: string;
  body: any;
  /** The text of every message so far, without the system's. */
  text: string;
  /** The text that came since the model last spoke. */
  latest: string;
  /** It is aborted when the client gives up on the request. */
  signal: AbortSignal;
}

export type Step = Reply | ((turn: Turn) => Reply | Promise<Reply>);

/** In the place of a reply: the request fails. */
export const API_ERROR = "(the API refuses this request)";

/** At the end of a reply: the model has run out of tokens. */
export const OUT_OF_TOKENS = "(the model runs out of tokens)";

/** Scripts use the names of OpenCode 1. These are the ones that OpenCode 2 has changed. */
const RENAMED = {
  task: "subagent",
  bash: "shell",
  subagent_type: "agent",
  task_id: "sessionID",
  filePath: "path",
};

/** A chat completions API that plays a script, and keeps what it was sent. A session's first `(role:name)` picks its steps. */
export class MockApi {
  readonly turns: Turn[] = [];
  readonly script: Record<string, Step[]> = {};
  /** The size that the API reports for each request of a role. */
  readonly inputTokens: Record<string, number> = {};

  constructor(readonly version: Version = 1) {}

  of(role: string) {
    return this.turns.filter((turn) => turn.role === role);
  }

  /** All that a role had in its context at its last request. */
  seen(role: string) {
    return this.of(role).at(-1)?.text ?? "";
  }

  fetch = async (request: Request) => {
    const body: any = await request.json();
    const messages = body.messages.filter(({ role }) => role !== "system");
    const text = messages.map(textOf).join("\n");
    const latest = messages
      .slice(messages.findLastIndex(({ role }) => role === "assistant") + 1)
      .map(textOf)
      .join("\n");
    // Titles are asked for without tools, and a compaction's summary with a template.
    const isOfClient = !body.tools || latest.includes("<template>");
    const role = isOfClient ? "client" : (/\(role:(\w+)\)/.exec(text)?.[1] ?? "unmarked");
    const turn = { role, body, text, latest, signal: request.signal };
    const serial = this.turns.push(turn);
    const step = this.script[role]?.shift() ?? (isOfClient ? "## Objective\n- Go on." : "Nothing more.");
    const reply = typeof step === "function" ? await step(turn) : step;
    if (reply === API_ERROR) return Response.json({ error: { message: "Refused." } }, { status: 400 });

    const blocks = [reply].flat();
    const calls = blocks.filter((block) => typeof block !== "string");
    const named = (name: string) => (this.version === 2 && RENAMED[name]) || name;
    const spelled = (args: object) =>
      Object.fromEntries(Object.entries(args).map(([key, value]) => [named(key), value]));
    const tool_calls = calls.map(({ tool, args }, index) => ({
      index,
      id: `call_${serial}_${index}`,
      type: "function",
      function: { name: named(tool), arguments: JSON.stringify(spelled(args)) },
    }));
    const content = blocks.filter((block) => typeof block === "string" && block !== OUT_OF_TOKENS).join("");
    const finish_reason = blocks.includes(OUT_OF_TOKENS)
      ? "length"
      : calls.length > 0
        ? "tool_calls"
        : "stop";
    const events = [
      { choices: [{ index: 0, delta: { content } }] },
      { choices: [{ index: 0, delta: { tool_calls } }] },
      {
        choices: [{ index: 0, delta: {}, finish_reason }],
        usage: { prompt_tokens: this.inputTokens[role] ?? 1000, completion_tokens: 10 },
      },
    ];
    const stream = [...events.map((event) => JSON.stringify(event)), "[DONE]"].map(
      (data) => `data: ${data}\n\n`,
    );
    return new Response(stream.join(""), { headers: { "content-type": "text/event-stream" } });
  };
}

export function textOf({ content }: any): string {
  return typeof content === "string" ? content : (content ?? []).map(({ text }) => text ?? "").join("\n");
}

export function call(tool: string, args: object): ToolCall {
  return { tool, args };
}

/** A task whose subagent plays `script[role]`. */
export function delegate(role: string, task: string, args: object = {}) {
  return call("task", {
    description: role,
    prompt: `${task} (role:${role})`,
    subagent_type: "general",
    ...args,
  });
}
