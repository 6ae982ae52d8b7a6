import { resolve } from "node:path";
import type { Hooks, PluginInput } from "@opencode-ai/plugin";
import type { Message, Part, TextPart, ToolPart, UserMessage } from "@opencode-ai/sdk";
import { BRIEF_TIMEOUT_MS, Link, MAX_CONVERSATION_BYTES } from "./link.ts";
import type { Fill, Launch, Messages, Payloads, Place, RunIds } from "./wire.ts";

declare const LAUNCH: Launch;

type Client = PluginInput["client"];
type Stored = { info: Message; parts: Part[] };
type HookArguments<Name extends keyof Hooks> = Parameters<
  Extract<Hooks[Name], (...args: never[]) => unknown>
>;

/** The latest run of a subagent. */
interface Run {
  ids: RunIds;
  parentId: string;
  model: UserMessage["model"] & { variant?: string };
  /** What its parent has yet to be told. */
  notes: string[];
  state: "working" | "sent-back" | "over";
  isInterrupted?: boolean;
  /** What the executable adds to the error of a call that failed. */
  explanation?: Promise<string | undefined>;
}

/** Another plugin may have put a line before the host's wrapper. */
const WRAPPED_REPORT =
  /^((?:[\s\S]*?\n)??<task id="\w+" state="(\w+)">\n[\s\S]*?<task_(?:result|error)>\n)([\s\S]*)(\n<\/task_(?:result|error)>\n<\/task>)/;
const SAVED_REPORT = /full-report[-\d]*\.md|subrief\S* show /;

/** The host calls every export, so this is the only one. */
export const Subrief = async ({ client, directory }: PluginInput): Promise<Hooks> => {
  // Each scope's copy is loaded. The first serves, and the others only tell it their way to the executable.
  const shared = globalThis as { [key: symbol]: WeakMap<Client, Launch[]> | undefined };
  const served = shared[Symbol.for("subrief.launches")] ?? new WeakMap();
  shared[Symbol.for("subrief.launches")] = served;
  if (served.get(client)?.push(LAUNCH)) return {};
  const launches = [LAUNCH];
  served.set(client, launches);

  const link = new Link((message, variant) => tell(client, message, variant), directory, launches);
  const plugin = new Plugin(client, link);
  // A hook that throws fails the call, and after the call its error takes the report's place.
  const guarded =
    <Args extends unknown[]>(hook: (...args: Args) => unknown) =>
    async (...args: Args): Promise<void> => {
      try {
        await hook(...args);
      } catch (error) {
        link.warn(
          `A delegation was left as it was, because of an error (${(error as Error | null)?.message}).`,
        );
      }
    };
  return {
    "chat.message": guarded((_, output) => plugin.onMessage(output)),
    "tool.execute.before": guarded(({ tool, sessionID }, { args }) => {
      if (tool === "task" && args.task_id) plugin.resumers.set(args.task_id, sessionID);
    }),
    "tool.execute.after": guarded((call, result) => result && plugin.onToolResult(call, result)),
    "chat.params": guarded((request, params) => plugin.onRequest(request, params)),
    "experimental.chat.messages.transform": guarded((_, { messages }) => plugin.explainFailures(messages)),
    event: guarded(async ({ event }) => {
      if (event.type === "session.compacted") plugin.compacted.add(event.properties.sessionID);
      if (event.type === "message.part.updated") await plugin.onPart(event.properties.part);
    }),
    "shell.env": guarded(({ sessionID }, { env }) => {
      if (sessionID) env.SUBRIEF_OPENCODE_SESSION = sessionID;
    }),
  };
};

class Plugin {
  /** The session that last resumed each subagent. After a fork, that is not the one that started it. */
  readonly resumers = new Map<string, string>();
  /** The sessions that have been compacted, and have not heard from subrief since. */
  readonly compacted = new Set<string>();
  readonly #runs = new Map<string | undefined, Run>();
  readonly #limits = new Map<string, Partial<Fill>>();
  readonly #client: Client;
  readonly #link: Link;

  constructor(client: Client, link: Link) {
    this.#client = client;
    this.#link = link;
  }

  /** A message is a task that starts a subagent, a report from the background, or the person's words. */
  async onMessage({ message, parts }: HookArguments<"chat.message">[1]): Promise<void> {
    const { sessionID } = message;
    if (parts.every((part) => part.type === "text" && part.synthetic))
      return this.#deliverFromBackground(message, parts[0] as TextPart | undefined);
    if (!this.#link.findExecutable()) return;
    const parentId = this.resumers.get(sessionID) ?? (await this.#parentOf(sessionID));
    const started = parentId ? await this.#start(message, parentId) : [];
    const { notes = [] } =
      started.length > 0 ? {} : await this.#link.ask("UserPrompt", await this.#placeOf(sessionID));
    const text = [...started, ...notes, ...(await this.#notesOnCompaction(sessionID))]
      .filter(Boolean)
      .join("\n\n");
    // Parts are ordered by id. A synthetic one reaches the model, and the person does not see it.
    if (text)
      parts.push({
        id: `${parts.at(-1)?.id}z`,
        sessionID,
        messageID: message.id,
        type: "text",
        synthetic: true,
        text,
      });
  }

  /** Opens a run and returns the subagent's brief and contract. There are none if a person wrote to it. */
  async #start(
    { sessionID: agentId, agent, model }: UserMessage,
    parentId: string,
  ): Promise<(string | undefined)[]> {
    const [messages, earlier] = await Promise.all([this.#messagesOf(parentId), this.#messagesOf(agentId, 1)]);
    const call = tasksIn(messages).findLast((part) => metadataOf(part).sessionId === agentId);
    const isUnderWay = call && (call.state.status === "running" || metadataOf(call).background);
    if (!isUnderWay || call.id === this.#runs.get(agentId)?.ids.callId) return [];

    const { prompt: task, description } = call.state.input as Record<"prompt" | "description", string>;
    const ids = { ...(await this.#placeOf(parentId)), agentId, agentType: agent, callId: call.id };
    const isResumed = earlier.length > 0;
    const parentRules = await this.#rulesOf((messages.at(-1)?.info as { agent?: string }).agent);
    const planned = await this.#link.ask("TaskCall", {
      ...ids,
      task,
      description,
      isResumed,
      parentRules,
      ...(isResumed ? {} : newestOf(messages)),
    });
    const { notes: contract = [] } = await this.#link.ask("TaskStart", ids);
    this.#runs.set(agentId, { ids, parentId, model, notes: [...(planned.notes ?? [])], state: "working" });
    return [planned.brief, ...contract];
  }

  async onToolResult(
    ...[{ tool, sessionID, callID: callId, args }, result]: HookArguments<"tool.execute.after">
  ): Promise<void> {
    // The result of an MCP tool has another shape.
    if (typeof result.output !== "string") return;
    const named = tool === "read" ? args.filePath : tool === "bash" ? args.command : "";
    if (SAVED_REPORT.test(named)) {
      const target = tool === "read" ? { path: resolve(this.#link.directory, named) } : { command: named };
      await this.#link.ask("FileRead", {
        ...(await this.#placeOf(sessionID)),
        ...target,
        callId,
        content: result.output,
      });
    }
    const run = tool === "task" ? this.#runs.get(result.metadata?.sessionId) : undefined;
    if (run && !result.metadata.background)
      result.output = await this.#offerWrapped(run, result.output, result.metadata.truncated);
    if (run) result.output = withNotes(result.output, run);
    result.output = [result.output, ...(await this.#notesOnCompaction(sessionID))].join("\n\n");
  }

  /** Returns the list of saved reports, once after each compaction of a root conversation. */
  async #notesOnCompaction(sessionId: string): Promise<readonly string[]> {
    if (!this.compacted.delete(sessionId) || (await this.#parentOf(sessionId))) return [];
    return (await this.#link.ask("Compacted", { sessionId })).notes ?? [];
  }

  async #deliverFromBackground(message: UserMessage, part: TextPart | undefined): Promise<void> {
    const run = this.#runs.get(/^<task id="(\w+)" state="\w+">/m.exec(part?.text ?? "")?.[1]);
    if (!run || !part) return;
    part.text = withNotes(await this.#offerWrapped(run, part.text), run);
    // The parent answers only its newest message, and the person may have written one in the meantime.
    message.time.created = Date.now();
  }

  /** Offers the report in the host's wrapper, and returns what its parent gets. */
  async #offerWrapped(run: Run, wrapped: string, isCut = false): Promise<string> {
    if (run.state !== "working") return wrapped;
    const { agentId } = run.ids;
    // The host cuts a long result before any hook runs, so that one is taken from the subagent's session.
    const uncut = isCut && lastTextOf((await this.#messagesOf(agentId, 1)).at(-1));
    const whole = uncut
      ? `<task id="${agentId}" state="completed">\n<task_result>\n${uncut}\n</task_result>\n</task>`
      : wrapped;
    const [match, opening, state, report = "", closing] = WRAPPED_REPORT.exec(whole) ?? [];
    if (!match) throw new Error("a report came in a form that is new");
    const text = await this.#offer(run, report, state === "completed" ? state : "failed");
    return text === undefined ? wrapped : opening + text + closing + whole.slice(match.length);
  }

  /** Returns the text that takes a report's place, if any does. On the way the executable may have it sent back. */
  async #offer(
    run: Run,
    report: string,
    status: Payloads["TaskReport"]["status"],
  ): Promise<string | undefined> {
    const { ids, model } = run;
    const canSendBack = run.state === "working" && !run.isInterrupted;
    const fill = await this.#fillOf(run.parentId).catch(() => undefined);
    run.state = "over";
    const history = newestOf(await this.#messagesOf(ids.agentId));
    const answer = await this.#link.ask("TaskReport", {
      ...ids,
      ...history,
      report,
      status,
      canSendBack,
      fill,
    });
    if (answer.sendBack === undefined || run.isInterrupted) return answer.report;

    // Without `agent` it would go on as the default agent, with that one's tools.
    const parts = [{ type: "text" as const, synthetic: true, text: answer.sendBack }];
    const body = { agent: ids.agentType, model, variant: model.variant, parts };
    run.state = "sent-back";
    const { data: reply } = await this.#client.session
      .prompt({ path: { id: ids.agentId }, body })
      .catch(() => ({ data: undefined }));
    // Nothing that is returned now would reach the parent, which is told with the next prompt instead.
    if (run.isInterrupted) return undefined;
    return reply && !reply.info.error
      ? this.#offer(run, lastTextOf(reply), "completed")
      : this.#offer(run, "", "failed");
  }

  /** Adds what a failed subagent has left to its call's error, in each request. No hook sees such a call end. */
  async explainFailures(messages: Stored[]): Promise<void> {
    for (const part of tasksIn(messages)) {
      const run = this.#runs.get(metadataOf(part).sessionId);
      if (part.state.status !== "error" || run?.ids.callId !== part.id) continue;
      if (run.state === "working")
        run.explanation ??= this.#offer(run, "", /abort/i.test(part.state.error) ? "stopped" : "failed");
      const lines = await run.explanation?.catch(() => undefined);
      if (lines && !part.state.error.endsWith(lines))
        part.state = { ...part.state, error: `${part.state.error}\n\n${lines}` };
    }
  }

  /** Stops a subagent that was sent back when its call is interrupted, since the host would let it run on. */
  async onPart(part: Part): Promise<void> {
    const run =
      part.type === "tool" && part.state.status === "error" && this.#runs.get(metadataOf(part).sessionId);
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

  async #fillOf(sessionId: string): Promise<Fill> {
    const recent = await this.#messagesOf(sessionId, 10);
    const answers = recent.flatMap(({ info }) =>
      info.role === "assistant" && info.tokens?.output > 0 ? info : [],
    );
    const { tokens, summary } = answers.at(-1) ?? {};
    // After a compaction, the summary is all that the context holds.
    const used =
      tokens && tokens.output + (summary ? 0 : tokens.input + tokens.cache.read + tokens.cache.write);
    const together = tasksIn(recent.slice(-1)).map((part) => metadataOf(part).sessionId ?? part.id);
    const atWork = [...this.#runs.values()].filter(
      (run) => run.parentId === sessionId && run.state === "working" && !run.isInterrupted,
    );
    return {
      ...this.#limits.get(sessionId),
      used,
      sharedBy: [...new Set([...together, ...atWork.map(({ ids }) => ids.agentId)])],
    };
  }

  /** Returns an agent's permission rules, or undefined if the host does not show them. */
  async #rulesOf(name: string | undefined): Promise<unknown> {
    const agents = await dataOf((async () => this.#client.app.agents())()).catch(() => []);
    return agents.find((agent) => agent.name === name)?.permission;
  }

  async #placeOf(id: string): Promise<Place> {
    const parentId = await this.#parentOf(id);
    return parentId ? { ...(await this.#placeOf(parentId)), callerId: id } : { sessionId: id };
  }

  async #parentOf(id: string): Promise<string | undefined> {
    return (await dataOf(this.#client.session.get({ path: { id } }))).parentID;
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

/** Returns as many of the newest messages as fit, without the images and diffs that make up most of their size. */
function newestOf(all: readonly Stored[]): Messages {
  const messages: unknown[] = [];
  let bytes = 0;
  for (const { info, parts } of all.toReversed()) {
    const message = {
      info: { ...info, summary: info.summary === true, system: undefined },
      parts: parts.map((part) => {
        if (part.type === "tool")
          return { ...part, state: { ...part.state, metadata: undefined, attachments: undefined } };
        return part.type === "text" ? part : { type: part.type };
      }),
    };
    bytes += Buffer.byteLength(JSON.stringify(message));
    if (bytes > MAX_CONVERSATION_BYTES) break;
    messages.push(message);
  }
  return { messages: messages.reverse(), onlyNewest: messages.length < all.length };
}

function tasksIn(messages: readonly Stored[]): ToolPart[] {
  return messages
    .flatMap(({ parts }) => parts)
    .filter((part): part is ToolPart => "tool" in part && part.tool === "task");
}

function metadataOf({ state }: ToolPart): { sessionId?: string; background?: boolean } {
  return ("metadata" in state && state.metadata) || {};
}

/** Adds the notes for a run's parent, the first time that there is a text to add them to. */
function withNotes(text: string, run: Run): string {
  return [text, ...run.notes.splice(0)].join("\n");
}

function lastTextOf(message: Pick<Stored, "parts"> | undefined): string {
  return message?.parts.findLast((part) => part.type === "text")?.text ?? "";
}
