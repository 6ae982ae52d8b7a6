// The hooks of OpenCode 1.

import type { Hooks, PluginInput } from "@opencode-ai/plugin";
import type { Message, Part, TextPart, ToolPart, UserMessage } from "@opencode-ai/sdk";
import { unwrap } from "../wrapper.ts";
import {
  Delegations,
  NOT_PASSED_ON,
  NOT_SEEN,
  type Run,
  type Sessions,
  tokensIn,
  withNotes,
} from "./delegations.ts";
import { BRIEF_TIMEOUT_MS, Link, newestOf } from "./link.ts";
import type { Fill, Launch, Messages, Payloads } from "./wire.ts";

type Client = PluginInput["client"];
type Stored = { info: Message; parts: Part[] };
type HookArguments<Name extends keyof Hooks> = Parameters<
  Extract<Hooks[Name], (...args: never[]) => unknown>
>;

interface Own {
  model: UserMessage["model"] & { variant?: string };
  /** The model's id for the call. `callId` is the host's, which is never used twice. */
  toolCallId: string;
  /** What the executable adds to the error of a call that failed. */
  explanation?: Promise<string | undefined>;
}

export async function server({ client, directory }: PluginInput): Promise<Hooks> {
  const link = new Link(directory, (message, variant) => tell(client, message, variant));
  // Each scope's copy is loaded. The first serves, and the others only tell it their way to the executable.
  const shared = globalThis as { [key: symbol]: WeakMap<Client, Launch[]> | undefined };
  const served = shared[Symbol.for("subrief.launches")] ?? new WeakMap();
  shared[Symbol.for("subrief.launches")] = served;
  if (served.get(client)?.push(...link.launches)) return {};
  served.set(client, link.launches);

  const plugin = new Version1(client, link);
  return {
    "chat.message": link.guard((_, output) => plugin.onMessage(output)),
    "tool.execute.before": link.guard(({ tool, sessionID }, { args }) => {
      if (tool === "task" && args.task_id) plugin.resumers.set(args.task_id, sessionID);
    }),
    "tool.execute.after": link.guard((call, result) => result && plugin.onToolResult(call, result)),
    "chat.params": link.guard((request, params) => plugin.onRequest(request, params)),
    "experimental.chat.messages.transform": link.guard((_, { messages }) => plugin.explainFailures(messages)),
    event: link.guard(async ({ event }) => {
      if (event.type === "session.compacted") plugin.delegations.compacted.add(event.properties.sessionID);
      if (event.type === "message.part.updated") await plugin.onPart(event.properties.part);
    }),
    // OpenCode 2 sets this variable by itself.
    "shell.env": link.guard(({ sessionID }, { env }) => {
      if (sessionID) env.OPENCODE_SESSION_ID = sessionID;
    }),
  };
}

class Version1 implements Sessions {
  /** The session that last resumed each subagent. After a fork, that is not the one that started it. */
  readonly resumers = new Map<string, string>();
  readonly delegations: Delegations<Own>;
  readonly #limits = new Map<string, Partial<Fill>>();
  readonly #client: Client;
  readonly #link: Link;

  constructor(client: Client, link: Link) {
    this.#client = client;
    this.#link = link;
    this.delegations = new Delegations(this, link);
  }

  /** A message is a task that starts a subagent, a report from the background, or the person's words. */
  async onMessage({ message, parts }: HookArguments<"chat.message">[1]): Promise<void> {
    const { sessionID, id: messageID } = message;
    const texts = parts.filter((part) => part.type === "text");
    if (texts.length === parts.length && texts.every(({ synthetic }) => synthetic)) {
      for (const part of texts) await this.#deliverFromBackground(message, part);
      return;
    }
    if (!this.#link.findExecutable()) return;
    const words = texts.map(({ text }) => text).join("\n");
    const text = (await this.#start(message, words)) ?? (await this.delegations.notesAtPrompt(sessionID));
    // Parts are ordered by id. A synthetic one reaches the model, and the person does not see it.
    if (text)
      parts.push({ id: `${parts.at(-1)?.id}z`, sessionID, messageID, type: "text", synthetic: true, text });
  }

  /** Opens a run and returns the subagent's brief and contract, unless it is a person who has written. */
  async #start(
    { sessionID: agentId, agent, model }: UserMessage,
    words: string,
  ): Promise<string | undefined> {
    const parentId = this.resumers.get(agentId) ?? (await this.parentOf(agentId));
    if (parentId === undefined) return undefined;
    const [messages, earlier] = await Promise.all([this.#messagesOf(parentId), this.#messagesOf(agentId, 1)]);
    const call = this.#findCall(tasksIn(messages), agentId, words);
    if (!call) return undefined;

    const { prompt: task, description } = call.state.input as Record<"prompt" | "description", string>;
    const asked = messages.map(({ info }) => info).findLast((info) => info.role === "user");
    const isResumed = earlier.length > 0;
    const facts = {
      task,
      description,
      isResumed,
      rules: await this.#rulesOf(agentId, agent),
      parentRules: await this.#rulesOf(parentId, asked?.agent),
      provider: model.providerID,
      parentProvider: asked?.model?.providerID,
      ...(isResumed ? {} : newestOf(messages, trimmed)),
    };
    const isBackground = metadataOf(call).background === true;
    const run = { parentId, isBackground, model, toolCallId: call.callID };
    return this.delegations.start({ agentId, agentType: agent, callId: call.id }, facts, run);
  }

  /** Finds the call that is starting a subagent. Another plugin's `task` tool may show that only by its prompt. */
  #findCall(calls: readonly ToolPart[], agentId: string, words: string): ToolPart | undefined {
    const taken = new Set([...this.delegations.runs.values()].map(({ ids }) => ids.callId));
    const linked = calls.findLast((part) => metadataOf(part).sessionId === agentId);
    const quoted = calls.filter(
      (part) => !metadataOf(part).sessionId && words.includes(`${part.state.input.prompt}`),
    );
    return [linked ?? [], quoted]
      .flat()
      .find(
        (part) => !taken.has(part.id) && (part.state.status === "running" || metadataOf(part).background),
      );
  }

  async onToolResult(
    ...[{ tool, sessionID, callID, args }, result]: HookArguments<"tool.execute.after">
  ): Promise<void> {
    // The result of an MCP tool has another shape.
    if (typeof result.output !== "string") return;
    const { delegations } = this;
    const target = {
      path: tool === "read" ? args.filePath : undefined,
      command: tool === "bash" && args.command,
    };
    await delegations.countReading({ sessionId: sessionID, callId: callID, content: result.output }, target);
    if (tool === "task" && this.#link.findExecutable()) {
      const { sessionId, background, truncated } = result.metadata ?? {};
      const run =
        delegations.runs.get(sessionId) ??
        [...delegations.runs.values()].findLast(
          (each) => each.parentId === sessionID && each.toolCallId === callID,
        );
      // A launch in the background can return before its agent has started.
      if (run) run.isBackground = background === true;
      if (!background && !run) throw new Error(NOT_SEEN);
      if (!background && run) result.output = await this.#deliver(run, result.output, truncated);
      result.output = withNotes(result.output, run);
    }
    result.output = [result.output, ...(await delegations.notesOnCompaction(sessionID))].join("\n\n");
  }

  async #deliverFromBackground(message: UserMessage, part: TextPart): Promise<void> {
    const run = this.delegations.runs.get(unwrap(part.text)?.agentId);
    if (run?.parentId !== message.sessionID) return;
    part.text = withNotes(await this.#deliver(run, part.text), run);
    // The parent answers only its newest message, and the person may have written one in the meantime.
    message.time.created = Date.now();
  }

  /** Offers the report that `output` holds, and returns what its parent gets. */
  async #deliver(run: Run & Own, output: string, isCut = false): Promise<string> {
    if (run.state !== "working") return output;
    const { agentId } = run.ids;
    const wrapped = unwrap(output);
    if (wrapped && !isCut) {
      const text = await this.#settle(
        run,
        wrapped.report,
        wrapped.state === "completed" ? "completed" : "failed",
      );
      return text === undefined ? output : wrapped.before + text + wrapped.after;
    }
    // The host cuts a long result before any hook runs, and another plugin's tool wraps one in its own way.
    const report = lastTextOf((await this.#messagesOf(agentId, 1)).at(-1)).trim();
    if (!isCut && !(report && output.includes(report))) throw new Error(NOT_PASSED_ON);
    const text = await this.#settle(run, report, "completed");
    if (text === undefined) return output;
    if (!isCut) return output.replace(report, () => text);
    return `<task id="${agentId}" state="completed">\n<task_result>\n${text}\n</task_result>\n</task>`;
  }

  /** Returns the text that takes a report's place, if any does. On the way the executable may have it sent back. */
  async #settle(
    run: Run & Own,
    report: string,
    status: Payloads["TaskReport"]["status"],
  ): Promise<string | undefined> {
    const { ids, model } = run;
    const answer = await this.delegations.offer(run, report, status);
    if (answer.sendBack === undefined) return answer.report;

    // Without `agent` it would go on as the default agent, with that one's tools.
    const parts = [{ type: "text" as const, synthetic: true, text: answer.sendBack }];
    const body = { agent: ids.agentType, model, variant: model.variant, parts };
    const { data: reply } = await this.#client.session
      .prompt({ path: { id: ids.agentId }, body })
      .catch(() => ({ data: undefined }));
    // Nothing that is returned now would reach the parent, which is told with the next prompt instead.
    if (run.isInterrupted) return undefined;
    return reply && !reply.info.error
      ? this.#settle(run, lastTextOf(reply), "completed")
      : this.#settle(run, "", "failed");
  }

  /** Adds what a failed subagent has left to its call's error, in each request. No hook sees such a call end. */
  async explainFailures(messages: Stored[]): Promise<void> {
    for (const part of tasksIn(messages)) {
      const run = this.delegations.runs.get(metadataOf(part).sessionId);
      if (part.state.status !== "error" || run?.ids.callId !== part.id) continue;
      if (run.state === "working")
        run.explanation ??= this.#settle(run, "", /abort/i.test(part.state.error) ? "stopped" : "failed");
      const lines = await run.explanation?.catch(() => undefined);
      if (lines && !part.state.error.endsWith(lines))
        part.state = { ...part.state, error: `${part.state.error}\n\n${lines}` };
    }
  }

  /** Stops a subagent that was sent back when its call is interrupted, since the host would let it run on. */
  async onPart(part: Part): Promise<void> {
    const run =
      part.type === "tool" &&
      part.state.status === "error" &&
      this.delegations.runs.get(metadataOf(part).sessionId);
    if (!run || run.ids.callId !== part.id) return;
    run.isInterrupted = true;
    if (run.state === "sent-back") await this.#client.session.abort({ path: { id: run.ids.agentId } });
  }

  onRequest(
    ...[{ sessionID, model, message, agent }, { maxOutputTokens }]: HookArguments<"chat.params">
  ): void {
    // Titles and summaries are written by other agents, which may use other models.
    if (agent === message.agent)
      this.#limits.set(sessionID, { ...model.limit, output: maxOutputTokens ?? model.limit.output });
  }

  async fillOf(sessionId: string): Promise<Fill> {
    const recent = await this.#messagesOf(sessionId, 10);
    const answers = recent.flatMap(({ info }) =>
      info.role === "assistant" && info.tokens?.output > 0 ? info : [],
    );
    const { tokens, summary } = answers.at(-1) ?? {};
    return {
      ...this.#limits.get(sessionId),
      // After a compaction, the summary is all that the context holds.
      used: tokens && (summary ? tokens.output : tokensIn(tokens)),
      sharedBy: tasksIn(recent.slice(-1)).map((part) => metadataOf(part).sessionId ?? part.id),
    };
  }

  async historyOf(id: string): Promise<Messages> {
    return newestOf(await this.#messagesOf(id), trimmed);
  }

  async parentOf(id: string): Promise<string | undefined> {
    return (await dataOf(this.#client.session.get({ path: { id } }))).parentID;
  }

  /** Returns the rules of a session's agent, and after them its own, which outrank those. */
  async #rulesOf(id: string, agentName: string | undefined): Promise<unknown[]> {
    const agents = await dataOf(this.#client.app.agents());
    const session: { id: string; permission?: unknown } = await dataOf(
      this.#client.session.get({ path: { id } }),
    );
    return [agents.find(({ name }) => name === agentName)?.permission, session.permission].flat();
  }

  #messagesOf(id: string, limit?: number): Promise<Stored[]> {
    return dataOf(this.#client.session.messages({ path: { id }, query: { limit } }));
  }
}

/** Shows the person a line, and keeps it in the host's log. */
async function tell(client: Client, message: string, variant: "info" | "warning"): Promise<void> {
  try {
    const level = variant === "info" ? "info" : "warn";
    await client.app.log({ body: { service: "subrief", level, message: `subrief: ${message}` } });
    await client.tui.showToast({ body: { title: "subrief", message, variant } });
  } catch {
    // There is nowhere left to say it.
  }
}

/** Returns what the host answers to a request, and throws if it refuses or takes too long. */
async function dataOf<Data>(request: Promise<{ data?: Data | undefined }>): Promise<Data> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const late = new Promise<{ data?: undefined }>((done) => {
    timer = setTimeout(done, BRIEF_TIMEOUT_MS, {});
  });
  const { data } = await Promise.race([request, late]).finally(() => clearTimeout(timer));
  if (data === undefined) throw new Error("the host did not show a session");
  return data;
}

/** Returns a message without the images and diffs that make up most of its size. */
function trimmed({ info, parts }: Stored): unknown {
  return {
    info: { ...info, summary: info.summary === true, system: undefined },
    parts: parts.map((part) => {
      if (part.type !== "tool") return part.type === "text" ? part : { type: part.type };
      const { exit } = metadataOf(part);
      return { ...part, state: { ...part.state, metadata: { exit }, attachments: undefined } };
    }),
  };
}

function tasksIn(messages: readonly Stored[]): ToolPart[] {
  return messages
    .flatMap(({ parts }) => parts)
    .filter((part): part is ToolPart => "tool" in part && part.tool === "task");
}

function metadataOf({ state }: ToolPart): { sessionId?: string; background?: boolean; exit?: unknown } {
  return ("metadata" in state && state.metadata) || {};
}

function lastTextOf(message: Pick<Stored, "parts"> | undefined): string {
  return message?.parts.findLast((part) => part.type === "text")?.text ?? "";
}
