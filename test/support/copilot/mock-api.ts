interface Call {
  tool: string;
  input: object;
}

/** Text, a tool call, several of those, or `API_ERROR`. */
export type Reply = string | Call | (string | Call)[] | typeof API_ERROR;
export type Step = Reply | ((messages: any[]) => Reply | Promise<Reply>);
/** The replies for each agent, in order. The root is `root`, and a subagent goes by the name that its task was given. */
export type Script = Record<string, Step[]>;

export const API_ERROR = { status: 400 };
export const USAGE = { prompt_tokens: 1000, completion_tokens: 10, total_tokens: 1010 };

/** A chat-completions API that plays a script, and keeps what it was sent. */
export class MockApi {
  readonly requests: Record<string, any[][]> = {};
  readonly #script: Script;

  constructor(script: Script) {
    this.#script = script;
  }

  /** The number of requests that each agent has made. */
  get counts() {
    return Object.fromEntries(Object.entries(this.requests).map(([name, made]) => [name, made.length]));
  }

  /** The messages of one role in an agent's context at its last request. */
  seen(name: string, role: "system" | "user" | "tool") {
    return textsOf(this.requests[name]?.at(-1) ?? [], role);
  }

  fetch = async (request: Request) => {
    if (request.method !== "POST") return new Response("", { status: 404 });
    const { messages, model, stream } = (await request.json()) as any;
    // A task stands first in its prompt, before any brief that quotes another.
    const name = /\(role:(\w+)\)/.exec(textsOf(messages, "user")[0])?.[1] ?? "root";
    this.requests[name] = [...(this.requests[name] ?? []), messages];
    const step = this.#script[name]?.shift() ?? "Nothing more.";
    const reply = typeof step === "function" ? await step(messages) : step;
    if (reply === API_ERROR) return Response.json({ error: { message: "It broke." } }, API_ERROR);

    const message = messageOf([reply].flat() as (string | Call)[]);
    const choice = {
      index: 0,
      [stream ? "delta" : "message"]: message,
      finish_reason: message.tool_calls ? "tool_calls" : "stop",
    };
    const body = { id: crypto.randomUUID(), created: 1, model, choices: [choice], usage: USAGE };
    if (!stream) return Response.json(body);
    const headers = { "content-type": "text/event-stream" };
    return new Response(`data: ${JSON.stringify(body)}\n\ndata: [DONE]\n\n`, { headers });
  };
}

function messageOf(parts: (string | Call)[]) {
  const calls = parts
    .filter((part) => typeof part !== "string")
    .map(({ tool, input }, index) => ({
      index,
      id: `call_${crypto.randomUUID().slice(0, 8)}`,
      type: "function",
      function: { name: tool, arguments: JSON.stringify(input) },
    }));
  const content = parts.filter((part) => typeof part === "string").join("");
  return { role: "assistant", content, tool_calls: calls.length > 0 ? calls : undefined };
}

export function textsOf(messages: any[], role: string): string[] {
  return messages
    .filter((message) => message.role === role)
    .map(({ content }) =>
      Array.isArray(content) ? content.map(({ text }) => text).join("") : (content ?? ""),
    );
}

/** The call that starts the subagent `name`. */
export function task(name: string, prompt = "Look into what we discussed.", more: object = {}): Call {
  const input = { name, description: `About ${name}`, agent_type: "general-purpose", mode: "sync" };
  return { tool: "task", input: { ...input, prompt: `(role:${name}) ${prompt}`, ...more } };
}

export function view(path: string): Call {
  return { tool: "view", input: { path } };
}

/** The step that calls a tool on the agent that was last sent to the background. */
export function toBackgroundAgent(tool: string, input: object): Step {
  return (messages) => {
    const id = [
      ...textsOf(messages, "tool")
        .join("\n")
        .matchAll(/agent_id: ([\w-]+)/g),
    ].at(-1)?.[1];
    return { tool, input: { agent_id: id, ...input } };
  };
}
