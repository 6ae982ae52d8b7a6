// The hooks of OpenCode 2. A report is settled while its subagent is about to go idle, when it can still be sent
// back from the foreground and the background alike. It is replaced later, as it reaches the parent.

import type { Plugin } from "@opencode/plugin";
import type { SessionPrompt, SessionRequest } from "@opencode/plugin/promise/session";
import { noticeKey, unwrap } from "../wrapper.ts";
import {
  Delegations,
  NOT_PASSED_ON,
  NOT_SEEN,
  type Run,
  type Sessions,
  tokensIn,
  withNotes,
} from "./delegations.ts";
import { Link, newestOf } from "./link.ts";
import type { Fill, Messages } from "./wire.ts";

type Context = Plugin.Context;
type Stored = Awaited<ReturnType<Context["session"]["context"]>>[number];
type Session = Awaited<ReturnType<Context["session"]["get"]>>;
type ToolEnd = Parameters<Parameters<typeof toolEnd>[1]>[0];
declare const host: Context;
declare const toolEnd: typeof host.tool.hook<"execute.after">;

/** The host opens a new subagent's task with this line, also where a command starts one and there is no call. */
const PREAMBLE = /^You are a subagent spawned by another session\.\n/;

export async function setup(host: Context): Promise<(() => void) | undefined> {
  // OpenCode 1 calls this too, with a context that has neither sessions nor tools.
  if (!host.session || !host.tool) return undefined;
  // A plugin on the server has no way to the person's screen, so a warning goes to the server's log.
  const link = new Link(host.location.directory, (message, variant) => {
    if (variant === "warning") process.stderr.write(`subrief: ${message}\n`);
  });
  const plugin = new Version2(host, link);
  await host.session.hook(
    "prompt",
    link.guard((event) => link.findExecutable() && plugin.onPrompt(event)),
  );
  await host.session.hook(
    "experimental.idle",
    link.guard(({ sessionID }) => plugin.onIdle(sessionID)),
  );
  await host.tool.hook(
    "execute.after",
    link.guard((event) => plugin.onToolEnd(event)),
  );
  for (const name of ["context", "compaction", "generate"] as const)
    await host.session.hook(
      name,
      link.guard((request) => plugin.replaceNotices(request)),
    );

  const stop = new AbortController();
  link.guard(async () => {
    for await (const event of host.event.subscribe({ signal: stop.signal })) {
      if (event.type === "session.compaction.ended") plugin.delegations.compacted.add(event.data.sessionID);
      const run =
        event.type === "session.execution.interrupted" && plugin.delegations.runs.get(event.data.sessionID);
      if (run) run.isInterrupted = true;
    }
  })();
  return () => stop.abort();
}

class Version2 implements Sessions {
  readonly delegations: Delegations;
  /** Each subagent's last words, with what takes their place, until they reach its parent. */
  readonly #settled = new Map<string, { report: string; text: string }>();
  readonly #host: Context;

  constructor(host: Context, link: Link) {
    this.#host = host;
    this.delegations = new Delegations(this, link);
  }

  /** A prompt is a task that starts a subagent, or the person's words. */
  async onPrompt(event: SessionPrompt): Promise<void> {
    const { sessionID, prompt } = event;
    const added = await this.#start(event);
    if (added) {
      // The reader takes the text apart again at this place.
      event.metadata = { ...event.metadata, subriefFrom: prompt.text.length };
      prompt.text += `\n\n${added}`;
    }
    const text = added === undefined && (await this.delegations.notesAtPrompt(sessionID));
    if (text) await this.#host.session.synthetic({ sessionID, text, resume: false });
  }

  /** Opens a run and returns the subagent's brief and contract, unless it is a person who has written. */
  async #start({
    sessionID: agentId,
    messageID: callId,
    prompt,
  }: SessionPrompt): Promise<string | undefined> {
    const own = await this.#host.session.get({ sessionID: agentId });
    const { parentID: parentId, agent: agentType = "" } = own;
    if (parentId === undefined) return undefined;
    const [parent, messages] = [
      await this.#host.session.get({ sessionID: parentId }),
      await this.#messagesOf(parentId),
    ];
    const inputs = runningCalls(messages).map(({ input }) => input);
    const resuming = inputs.find(({ sessionID }) => sessionID === agentId);
    const call =
      resuming ?? inputs.find((input) => !input.sessionID && prompt.text.includes(`${input.prompt}`));
    if (!call && !PREAMBLE.test(prompt.text)) return undefined;

    const asker = messages.findLast((message) => message.type === "assistant");
    const facts = {
      task: prompt.text.replace(PREAMBLE, ""),
      description: own.title,
      isResumed: resuming !== undefined,
      rules: await this.#rulesOf(own, agentType),
      parentRules: await this.#rulesOf(parent, parent.agent ?? asker?.agent),
      provider: own.model?.providerID,
      parentProvider: (asker ?? parent).model?.providerID,
      ...(resuming ? {} : newestOf(messages, trimmed)),
    };
    const isBackground = !call || call.background === true;
    return this.delegations.start({ agentId, agentType, callId }, facts, { parentId, isBackground });
  }

  /** Settles a subagent's report. A message that is added now is answered before the host takes the report. */
  async onIdle(sessionID: string): Promise<void> {
    const run = this.delegations.runs.get(sessionID);
    if (!run || run.state === "over") return;
    const last = (await this.#messagesOf(sessionID)).findLast((message) => message.type === "assistant");
    const report = (last?.content ?? [])
      .flatMap((part) => (part.type === "text" && part.text) || [])
      .join("\n");
    const { sendBack, report: text } = await this.delegations.offer(run, report, "completed");
    if (sendBack !== undefined) await this.#host.session.synthetic({ sessionID, text: sendBack });
    else if (text !== undefined) this.#settled.set(sessionID, { report, text });
  }

  async onToolEnd(event: ToolEnd): Promise<void> {
    const { delegations } = this;
    const { tool, sessionID: sessionId, id: callId } = event;
    if (event.status === "error") {
      const { message } = event.error;
      const run = tool === "subagent" && delegations.runs.get(/sessionID: (\w+)/.exec(message)?.[1]);
      // The error's class is the host's own, and its message cannot be assigned.
      if (run) Object.defineProperty(event.error, "message", { value: await this.#explain(run, message) });
      return;
    }
    const { content = [], metadata } = event.result;
    const parts = typeof content === "string" ? [{ type: "text" as const, text: content }] : [...content];
    const texts = parts.filter((part) => part.type === "text");
    const output = texts.map(({ text }) => text).join("\n");
    const { path, command } = Object(event.input);
    await delegations.countReading(
      { sessionId, callId, content: output },
      tool === "read" ? { path } : { command },
    );

    const isDelegation = tool === "subagent" || tool === "task";
    const run = isDelegation
      ? delegations.runs.get(metadata?.sessionID ?? unwrap(output)?.agentId)
      : undefined;
    if (isDelegation && !run) throw new Error(NOT_SEEN);
    // The person can move a subagent to the background.
    if (run) run.isBackground = metadata?.status === "running";
    const delivered = withNotes(run && !run.isBackground ? this.#deliver(run, output) : output, run);
    const text = [delivered, ...(await delegations.notesOnCompaction(sessionId))].join("\n\n");
    const others = parts.filter((part) => part.type !== "text");
    if (text !== output) event.result = { ...event.result, content: [{ type: "text", text }, ...others] };
  }

  /** Puts what was settled in the place of each report from the background, in a request to the parent's model. */
  async replaceNotices({ sessionID, messages }: SessionRequest): Promise<void> {
    const { storage } = this.#host;
    const lastAnswer = messages.findLastIndex(({ role }) => role === "assistant");
    for (const [index, message] of messages.entries()) {
      if (message.role !== "user") continue;
      const [part, ...others] = message.content;
      if (part?.type !== "text") continue;
      const { agentId } = unwrap(part.text) ?? {};
      if (agentId === undefined) continue;
      const run = this.delegations.runs.get(agentId);
      const isNew = run?.parentId === sessionID && index > lastAnswer;
      const fresh = isNew ? await this.#deliverNotice(run, part.text) : part.text;
      if (fresh !== part.text) await storage.set(noticeKey(part.text), fresh);
      const text = await storage.get(noticeKey(part.text));
      if (typeof text === "string") messages[index] = { ...message, content: [{ ...part, text }, ...others] };
    }
  }

  async #deliverNotice(run: Run, notice: string): Promise<string> {
    const { before = "", report = "", after = "", state } = unwrap(notice) ?? {};
    return state === "completed"
      ? this.#deliver(run, notice)
      : before + (await this.#explain(run, report)) + after;
  }

  /** Returns what a parent gets for a text that holds its subagent's report, whatever another plugin has added to it. */
  #deliver({ ids: { agentId }, state, isBackground }: Run, output: string): string {
    if (state === "working" && !isBackground)
      throw new Error("the host did not show that a subagent was done");
    const { report, text } = this.#settled.get(agentId) ?? {};
    if (report === undefined || text === undefined) return output;
    // The host has words of its own for an empty report.
    const [wrapped, old] = [unwrap(output), report || unwrap(output)?.report];
    const at = old ? output.indexOf(old, wrapped?.before.length) : -1;
    if (!old || at < 0) throw new Error(NOT_PASSED_ON);
    this.#settled.delete(agentId);
    return output.slice(0, at) + text + output.slice(at + old.length);
  }

  /** Adds what a subagent has left to the host's words on its failure. */
  async #explain(run: Run, error: string): Promise<string> {
    if (run.state === "over") return error;
    const status = error.startsWith("Subagent cancelled") ? "stopped" : "failed";
    return [error, (await this.delegations.offer(run, "", status)).report].filter(Boolean).join("\n\n");
  }

  async fillOf(sessionId: string): Promise<Fill> {
    const messages = await this.#messagesOf(sessionId);
    const answers = messages.filter((message) => message.type === "assistant");
    const { model } = answers.at(-1) ?? {};
    const { data: models } = await this.#host.model.list();
    const tokens = answers.findLast((answer) => answer.tokens)?.tokens;
    return {
      ...models.find(({ id, providerID }) => id === model?.id && providerID === model.providerID)?.limit,
      used: tokens && tokensIn(tokens),
      sharedBy: [],
    };
  }

  async historyOf(id: string): Promise<Messages> {
    return newestOf(await this.#messagesOf(id), trimmed);
  }

  async parentOf(sessionID: string): Promise<string | undefined> {
    return (await this.#host.session.get({ sessionID })).parentID;
  }

  /** Returns the rules of a session's agent, and after them its own, which outrank those. */
  async #rulesOf({ permissions = [] }: Session, agentID: string | undefined): Promise<unknown[]> {
    const agent = agentID ? (await this.#host.agent.get({ agentID })).data : undefined;
    return [...(agent?.permissions ?? []), ...permissions];
  }

  /** Returns a session's messages since its last compaction. */
  #messagesOf(sessionID: string): Promise<readonly Stored[]> {
    return this.#host.session.context({ sessionID });
  }
}

function runningCalls(messages: readonly Stored[]): { input: Record<string, unknown> }[] {
  const parts = messages.findLast((message) => message.type === "assistant")?.content ?? [];
  return parts.flatMap((part) =>
    part.type === "tool" && part.name === "subagent" && part.state.status === "running" ? part.state : [],
  );
}

/** Returns a message without the images, diffs and providers' records that make up most of its size. */
function trimmed(message: Stored): unknown {
  const isBulk = (key: string, value: { type?: unknown; mime?: unknown } | null): boolean =>
    key === "native" || value?.type === "reasoning" || /^(?:image|application\/pdf)/.test(`${value?.mime}`);
  return JSON.parse(JSON.stringify(message, (key, value) => (isBulk(key, value) ? undefined : value)));
}
