/** Text, one item of the Responses API, or several of those. */
export type Reply = string | object | (string | object)[];
/** A step that returns nothing is skipped. */
export type Step = Reply | ((input: any[]) => Reply | undefined | Promise<Reply | undefined>);
/** The replies for each agent, in order. The root is `root`, and a subagent goes by the name that it was spawned under. */
export type Script = Record<string, Step[]>;

export const API_ERROR = { failure: true };

const USAGE = { input_tokens: 100, output_tokens: 1, total_tokens: 101 };

/** A Responses API that plays a script, and keeps what it was sent. */
export class MockApi {
  readonly requests: Record<string, any[][]> = {};
  /** The thread id of each agent. */
  readonly ids: Record<string, string> = {};
  readonly #script: Script;
  #serial = 0;

  constructor(script: Script) {
    this.#script = script;
  }

  /** The text in an agent's context at its last request, or only that of one role. */
  seen(name: string, role?: string) {
    return textOf(this.requests[name]?.at(-1) ?? [], role);
  }

  fetch = async (request: Request) => {
    if (!request.url.endsWith("/responses") || request.method !== "POST")
      return new Response("", { status: 404 });
    const { input } = (await request.json()) as any;
    const name = this.#nameOf(request, input);
    this.requests[name] = [...(this.requests[name] ?? []), input];
    const reply = await this.#nextReply(name, input);
    if (reply === API_ERROR) return Response.json({ error: { message: "It broke." } }, { status: 400 });
    const response = { id: `response_${++this.#serial}`, usage: USAGE };
    const events = [
      { type: "response.created", response },
      ...[reply].flat().map((item) => ({ type: "response.output_item.done", item: this.#complete(item) })),
      { type: "response.completed", response },
    ];
    const stream = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    return new Response(stream.join(""), { headers: { "content-type": "text/event-stream" } });
  };

  #nameOf(request: Request, input: any[]) {
    const { thread_id: id, agent_name: path } = JSON.parse(
      request.headers.get("x-codex-turn-metadata") ?? "{}",
    );
    const known = Object.keys(this.ids).find((name) => this.ids[name] === id);
    const marked = [...textOf(input, "user").matchAll(/\(role:(\w+)\)/g)].at(-1)?.[1];
    const name =
      known ?? (request.headers.has("x-openai-subagent") ? (marked ?? path?.split("/").at(-1)) : "root");
    this.ids[name] = id;
    return name;
  }

  async #nextReply(name: string, input: any[]) {
    for (const steps = this.#script[name] ?? []; steps.length > 0; ) {
      const step = steps.shift();
      const reply = typeof step === "function" ? await step(input) : step;
      if (reply !== undefined) return reply;
    }
    return "Nothing more.";
  }

  #complete(item: any) {
    if (typeof item !== "string") return { call_id: `call_${++this.#serial}`, ...item };
    return { type: "message", role: "assistant", content: [{ type: "output_text", text: item }] };
  }
}

/** Joins the text of messages and results. The role `tool` picks the results. */
export function textOf(input: any[], role?: string): string {
  return input
    .filter((item) => role === undefined || (item.output ? "tool" : item.role) === role)
    .flatMap((item) => item.content ?? item.output ?? [])
    .map((part) => (typeof part === "string" ? part : (part.text ?? "")))
    .join("\n");
}
