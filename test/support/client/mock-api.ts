import { API_ERROR, type Block, type Reply, type Script, type Turn } from "./replies.ts";

/** A Messages API that plays a script, and keeps what it was sent. */
export class MockApi {
  readonly turns: Turn[] = [];
  /** The size that the API reports for each request of a role. */
  readonly inputTokens: Record<string, number> = {};
  /** What it says was read from the prompt cache, in every request. */
  cachedTokens = 0;
  readonly #roles = new Map<string, string>();
  readonly #script: Script;
  readonly #flags: (block: Block) => boolean;

  /** `flags` picks the calls that auto mode's safety review objects to. */
  constructor(script: Script, flags: (block: Block) => boolean = () => false) {
    this.#script = Object.fromEntries(Object.entries(script).map(([role, steps]) => [role, [...steps]]));
    this.#flags = flags;
  }

  /** All that a role had in its context at its last request. */
  seen(role: string) {
    return this.turns.findLast((turn) => turn.role === role)?.text ?? "";
  }

  fetch = async (request: Request) => {
    const { pathname } = new URL(request.url);
    if (pathname.endsWith("/count_tokens")) return Response.json({ input_tokens: 1 });
    if (pathname !== "/v1/messages") return Response.json({}, { status: 404 });
    const body: any = await request.json();
    const since = body.messages.findLastIndex((message) => message.role === "assistant") + 1;
    const [text, latest] = [textOf(body.messages), textOf(body.messages.slice(since))];
    const turn = { role: this.#roleOf(request, body, latest), body, text, latest };
    const serial = this.turns.push(turn);
    const reply = await this.#nextReply(turn);
    if (reply === API_ERROR)
      return Response.json({ type: "error", error: { type: "invalid_request_error" } }, { status: 400 });
    const content = [reply]
      .flat()
      .map((block) => (typeof block === "string" ? { type: "text", text: block } : block))
      .map((block, at) => (block.type === "text" ? block : { ...block, id: `toolu_${serial}_${at}` }));
    return this.#respond(turn, `msg_${serial}`, content);
  };

  #roleOf(request: Request, body: any, latest: string) {
    const isClientsOwn = /SUGGESTION MODE|Describe your most recent action|detailed summary of/.test(latest);
    if (isClientsOwn || !body.tools?.length) return "client";
    const agentId = request.headers.get("x-claude-code-agent-id");
    if (agentId === null) return "main";
    // A brief may quote the tasks of others, and a fork's own task comes after those that it inherits.
    const own = latest.replace(/<subrief-context>[\s\S]*?<\/subrief-context>/g, "");
    const marked = [...own.matchAll(/\(role:(\w+)\)/g)].at(-1)?.[1] ?? "unmarked";
    if (!this.#roles.has(agentId)) this.#roles.set(agentId, marked);
    return this.#roles.get(agentId) as string;
  }

  async #nextReply(turn: Turn): Promise<Reply> {
    const steps = this.#script[turn.role] ?? [];
    while (steps.length > 0) {
      // The client tries again several times.
      const step = steps[0] === API_ERROR ? API_ERROR : steps.shift();
      const reply = typeof step === "function" ? await step(turn) : step;
      if (reply !== undefined) return reply;
    }
    return turn.role === "client" ? "<summary>Nothing of note.</summary>" : "Nothing more.";
  }

  #respond({ body, role }: Turn, id: string, content: any[]) {
    const calls = content.filter((block) => block.type === "tool_use");
    const stop_reason = calls.length > 0 ? "tool_use" : "end_turn";
    const usage = {
      input_tokens: this.inputTokens[role] ?? 1,
      cache_read_input_tokens: this.cachedTokens,
      output_tokens: 1,
    };
    const message = { id, type: "message", role: "assistant", model: body.model, usage };
    if (!body.stream) return Response.json({ ...message, content, stop_reason });

    const verdict = (block) => ({
      type: "evaluated",
      outcome: this.#flags(block) ? "flagged" : "not_flagged",
    });
    const tool_uses = Object.fromEntries(calls.map((block) => [block.id, verdict(block)]));
    const status = { type: "available", tool_uses };
    const safeguard_results = body.safeguards?.map(({ type }) => ({ type, status }));
    const events = [
      { type: "message_start", message: { ...message, content: [] } },
      ...content.flatMap(blockEvents),
      { type: "message_delta", delta: { stop_reason, safeguard_results }, usage },
      { type: "message_stop" },
    ];
    const stream = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    return new Response(stream.join(""), { headers: { "content-type": "text/event-stream" } });
  }
}

function blockEvents(block: any, index: number) {
  const [content_block, delta] =
    block.type === "text"
      ? [
          { ...block, text: "" },
          { type: "text_delta", text: block.text },
        ]
      : [
          { ...block, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(block.input) },
        ];
  return [
    { type: "content_block_start", index, content_block },
    { type: "content_block_delta", index, delta },
    { type: "content_block_stop", index },
  ];
}

function textOf(content: any): string {
  if (Array.isArray(content)) return content.map(textOf).join("\n");
  if (typeof content === "string") return content;
  return content.text ?? (content.content ? textOf(content.content) : JSON.stringify(content.input ?? ""));
}
