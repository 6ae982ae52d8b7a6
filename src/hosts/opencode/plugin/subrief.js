// subrief's plugin for OpenCode. It hands each end of a delegation to the executable, which decides everything.
import { execFile } from "node:child_process";
import { statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join, resolve } from "node:path";

/** How to reach the executable: by its path, or by searching PATH and these folders. `install` fills this in. */
const LAUNCH = { folders: [] };

const BRIEF_TIMEOUT_MS = 30_000;
const TIMEOUT_MS = 10_000;
/** The executable reads at most 64 MB, so of a longer conversation it gets the newest part. */
const MAX_CONVERSATION_BYTES = 48 * 1024 * 1024;
const WRAPPED_REPORT =
  /^(<task id="\w+" state="completed">\n[\s\S]*?<task_result>\n)([\s\S]*)(\n<\/task_result>\n<\/task>)/;
const SAVED_REPORT = /full-report[-\d]*\.md$/;

/** The client calls every export, so this is the only one. */
export const Subrief = async ({ client, directory }) => {
  // Each scope's copy is loaded. The first serves, and the others only tell it their way to the executable.
  const key = Symbol.for("subrief.launches");
  globalThis[key] ??= new WeakMap();
  const served = globalThis[key];
  if (served.get(client)?.push(LAUNCH)) return {};
  served.set(client, [LAUNCH]);

  const plugin = new Plugin(client, directory, served.get(client));
  // A hook that throws fails the call, and after the call its error takes the report's place.
  const guarded = (hook) => async (input, output) => {
    try {
      await hook(input, output);
    } catch (error) {
      plugin.tell(
        `A delegation was left as it was, because of an error (${error?.message}). Run: subrief doctor --host opencode`,
        "warning",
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
    event: guarded(async ({ event: { type, properties } }) => {
      if (type === "session.compacted") plugin.compacted.add(properties.sessionID);
      if (type === "message.part.updated") await plugin.onPart(properties.part);
    }),
    "shell.env": guarded(({ sessionID }, { env }) => {
      if (sessionID) env.SUBRIEF_OPENCODE_SESSION = sessionID;
    }),
  };
};

class Plugin {
  /** The latest run of each subagent, by its session's id. */
  runs = new Map();
  /** The limits of each session's model. */
  limits = new Map();
  /** The session that last resumed each subagent. After a fork, that is not the one that started it. */
  resumers = new Map();
  /** The sessions that have been compacted, and have not heard from subrief since. */
  compacted = new Set();

  constructor(client, directory, launches) {
    Object.assign(this, { client, directory, launches });
  }

  /** A message is a task that starts a subagent, a report from the background, or the person's words. */
  async onMessage({ message, parts }) {
    const { sessionID } = message;
    if (parts.every(({ synthetic }) => synthetic)) {
      if (parts[0]?.text) await this.deliverFromBackground(message, parts[0]);
      return;
    }
    if (!this.findExecutable()) return;
    const parentId = this.resumers.get(sessionID) ?? (await this.parentOf(sessionID));
    const started = parentId ? await this.start(message, parentId) : [];
    const { notes = [] } = await this.ask("UserPrompt", await this.placeOf(sessionID));
    const text = [...started, ...notes, ...(await this.notesOnCompaction(sessionID))]
      .filter(Boolean)
      .join("\n\n");
    // Parts are ordered by id. A synthetic one reaches the model, and the person does not see it.
    const ids = { id: `${parts.at(-1).id}z`, sessionID, messageID: message.id };
    if (text) parts.push({ ...ids, type: "text", synthetic: true, text });
  }

  /** Opens a run and returns the subagent's brief and contract. There are none if a person wrote to it. */
  async start({ sessionID: agentId, agent, model }, parentId) {
    const [messages, earlier] = await Promise.all([this.messagesOf(parentId), this.messagesOf(agentId, 1)]);
    const call = messages
      .flatMap(({ parts }) => parts)
      .findLast(({ tool, state }) => tool === "task" && state.metadata?.sessionId === agentId);
    const isUnderWay = call?.state.status === "running" || call?.state.metadata.background;
    if (!isUnderWay || call.id === this.runs.get(agentId)?.ids.callId) return [];

    const { prompt: task, description } = call.state.input;
    const ids = { ...(await this.placeOf(parentId)), agentId, agentType: agent, callId: call.id };
    const isResumed = earlier.length > 0;
    const conversation = isResumed ? {} : newestOf(messages);
    const planned = await this.ask("TaskCall", { ...ids, task, description, isResumed, ...conversation });
    const { notes: contract = [], takesReport = planned.takesReport } = await this.ask("TaskStart", ids);
    this.runs.set(agentId, { ids, parentId, model, takesReport, notes: planned.notes ?? [], isAtWork: true });
    return [planned.brief, ...contract];
  }

  async onToolResult({ tool, sessionID, callID, args }, result) {
    if (tool === "read" && SAVED_REPORT.test(args.filePath)) {
      const path = resolve(this.directory, args.filePath);
      const place = await this.placeOf(sessionID);
      await this.ask("FileRead", { ...place, callId: callID, path, content: result.output });
    }
    // The result of an MCP tool has another shape.
    if (typeof result.output !== "string") return;
    const run = tool === "task" && this.runs.get(result.metadata?.sessionId);
    if (run) {
      const { background, truncated } = result.metadata;
      if (!background) result.output = (await this.shortened(run, result.output, truncated)) ?? result.output;
      result.output = withNotes(result.output, run);
    }
    result.output = [result.output, ...(await this.notesOnCompaction(sessionID))].join("\n\n");
  }

  /** Returns the list of saved reports, once after each compaction of a root conversation. */
  async notesOnCompaction(sessionId) {
    if (!this.compacted.delete(sessionId) || (await this.parentOf(sessionId))) return [];
    return (await this.ask("Compacted", { sessionId })).notes ?? [];
  }

  async deliverFromBackground(message, part) {
    const [, agentId, state] = /^<task id="(\w+)" state="(\w+)">/.exec(part.text) ?? [];
    const run = this.runs.get(agentId);
    if (!run) return;
    run.isAtWork &&= state === "completed";
    part.text = withNotes((await this.shortened(run, part.text)) ?? part.text, run);
    // The parent answers only its newest message, and the person may have written one in the meantime.
    message.time.created = Date.now();
  }

  /** Returns a report in the client's wrapper with other words in its place, or undefined to leave it. */
  async shortened(run, wrapped, isCut) {
    if (!run.isAtWork) return undefined;
    const { ids, takesReport } = run;
    const room = takesReport ? await this.roomOf(run.parentId).catch(() => undefined) : undefined;
    run.isAtWork = false;
    const history = await this.messagesOf(ids.agentId);
    // The client cuts a long result before any hook runs, so that one is taken from the subagent's session.
    const whole = isCut ? wrap(ids.agentId, lastTextOf(history.at(-1))) : wrapped;
    const [match, opening, report, closing] = WRAPPED_REPORT.exec(whole) ?? [];
    if (!match) throw new Error("a report came in a form that is new");

    const agent = { ...ids, ...toldIn(history) };
    const answer = await this.ask("TaskReport", { ...agent, takesReport, report, room });
    const text = answer.sendBack ? await this.sendBack(run, answer.sendBack, agent) : answer.report;
    return text === undefined ? undefined : opening + text + closing + whole.slice(match.length);
  }

  /** Asks a subagent to answer again. Returns what its parent gets: that answer, or else where the first one is. */
  async sendBack(run, order, agent) {
    const { ids, model } = run;
    if (run.isInterrupted) return undefined;
    // Without `agent` it would go on as the default agent, with that one's tools.
    const parts = [{ type: "text", synthetic: true, text: order }];
    const body = { agent: ids.agentType, model, variant: model.variant, parts };
    run.isSentBack = true;
    const reply = await this.client.session.prompt({ path: { id: ids.agentId }, body }).catch(() => ({}));
    run.isSentBack = false;
    // Nothing that is returned now would reach the parent, which is told with the next prompt instead.
    if (run.isInterrupted) return undefined;

    const report = (reply.data && !reply.data.info.error && lastTextOf(reply.data)) || undefined;
    if (report) await this.ask("TaskReport", { ...agent, report, isRetry: true });
    const { notes, report: digest } = await this.ask("TaskReturn", { ...agent, report });
    // Without the executable's notes the parent might never learn of the first report, so it gets that one whole.
    return (notes && [digest ?? report, ...notes].filter(Boolean).join("\n\n")) || undefined;
  }

  /** Stops a subagent that was sent back when its call is interrupted, since the client would let it run on. */
  async onPart({ id, tool, state }) {
    const run = tool === "task" && state.status === "error" && this.runs.get(state.metadata?.sessionId);
    if (!run || run.ids.callId !== id) return;
    Object.assign(run, { isInterrupted: true, isAtWork: false });
    if (run.isSentBack) await this.client.session.abort({ path: { id: run.ids.agentId } });
  }

  onRequest({ sessionID, model, message, agent }, { maxOutputTokens }) {
    // Titles and summaries are written by other agents, which may use other models.
    if (agent === message.agent)
      this.limits.set(sessionID, { ...model.limit, output: maxOutputTokens ?? model.limit.output });
  }

  /** Measures how full a parent's context is, and how many reports are on their way into it. */
  async roomOf(sessionId) {
    const recent = await this.messagesOf(sessionId, 10);
    const { tokens, summary } = recent.findLast(({ info }) => info.tokens?.output > 0)?.info ?? {};
    // After a compaction, the summary is all that the context holds.
    const used =
      tokens && tokens.output + (summary ? 0 : tokens.input + tokens.cache.read + tokens.cache.write);
    const together = recent.at(-1).parts.filter(({ tool }) => tool === "task").length;
    const atWork = [...this.runs.values()].filter((run) => run.parentId === sessionId && run.isAtWork).length;
    return { ...this.limits.get(sessionId), used, reports: Math.max(together, atWork) };
  }

  /** Returns the ids under which a session's doings are recorded: its root conversation's, and a subagent's own. */
  async placeOf(id) {
    const parentId = await this.parentOf(id);
    return parentId ? { ...(await this.placeOf(parentId)), callerId: id } : { sessionId: id };
  }

  async parentOf(id) {
    return (await dataOf(this.client.session.get({ path: { id } }))).parentID;
  }

  messagesOf(id, limit) {
    return dataOf(this.client.session.messages({ path: { id }, query: { limit } }));
  }

  /** Returns the executable's answer, which is empty after any failure. */
  async ask(event, fields) {
    const path = this.findExecutable();
    if (!path) return {};
    try {
      const answer = JSON.parse(
        (await execute(path, event, { ...fields, directory: this.directory })) || "{}",
      );
      if (answer.notice) this.tell(answer.notice, "info");
      return answer;
    } catch (error) {
      this.tell(`${event} failed (${error.message}). Run: subrief doctor --host opencode`, "warning");
      return {};
    }
  }

  /** Says so once if the executable is gone from where it was installed. A copy that only searches is silent. */
  findExecutable() {
    const path = this.launches.flatMap(placesOf).find(isFile);
    const missing = !path && !this.hasWarned && this.launches.find(({ binary }) => binary)?.binary;
    if (missing)
      this.tell(`The executable is not at ${missing}. Run: subrief upgrade --host opencode`, "warning");
    this.hasWarned ||= Boolean(missing);
    return path;
  }

  /** Shows the person a line that no model sees, and keeps it in the client's log. */
  async tell(message, variant) {
    try {
      const level = variant === "info" ? "info" : "warn";
      await this.client.app.log({ body: { service: "subrief", level, message: `subrief: ${message}` } });
      await this.client.tui.showToast({ body: { title: "subrief", message, variant } });
    } catch {
      // There is nowhere left to say it.
    }
  }
}

function placesOf({ binary, folders }) {
  if (binary) return [binary];
  const config = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode");
  const usual = folders.map((folder) =>
    folder.replace(/^\$HOME/, homedir).replace(/^\$CONFIG/, () => config),
  );
  const name = process.platform === "win32" ? "subrief.exe" : "subrief";
  return [...(process.env.PATH ?? "").split(delimiter), ...usual]
    .filter(isAbsolute)
    .map((folder) => join(folder, name));
}

function isFile(path) {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function execute(path, event, payload) {
  const timeout = event === "TaskCall" ? BRIEF_TIMEOUT_MS : TIMEOUT_MS;
  // The Bun variables would make it another program.
  const env = { ...process.env, BUN_OPTIONS: "", BUN_BE_BUN: "" };
  const options = {
    env,
    timeout,
    killSignal: "SIGKILL",
    maxBuffer: MAX_CONVERSATION_BYTES,
    windowsHide: true,
  };
  return new Promise((done, fail) => {
    const args = ["hook", "--event", event, "--host", "opencode"];
    const child = execFile(path, args, options, (error, stdout) => {
      if (!error) done(stdout);
      else if (error.killed) fail(new Error(`no answer in ${timeout / 1000} s`));
      else fail(new Error(`it ended with ${error.code ?? error.signal}`));
    });
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));
  });
}

/** Returns what the client answers to a request, and throws if it refuses or takes too long. */
async function dataOf(request) {
  let timer;
  const late = new Promise((done) => {
    timer = setTimeout(done, BRIEF_TIMEOUT_MS, {});
  });
  const { data } = await Promise.race([request, late]).finally(() => clearTimeout(timer));
  if (data === undefined) throw new Error("the client did not show a session");
  return data;
}

/** Returns as many of the newest messages as fit, without the images and diffs that make up most of their size. */
function newestOf(all) {
  const messages = [];
  let bytes = 0;
  for (const { info, parts } of all.toReversed()) {
    const message = {
      info: { role: info.role, summary: info.summary === true, path: info.path },
      parts: parts.map(({ type, text, synthetic, ignored, tool, state }) => {
        const { metadata, attachments, ...result } = state ?? {};
        return type === "reasoning" ? { type } : { type, text, synthetic, ignored, tool, state: result };
      }),
    };
    bytes += Buffer.byteLength(JSON.stringify(message));
    if (bytes > MAX_CONVERSATION_BYTES) break;
    messages.push(message);
  }
  return { messages: messages.reverse(), onlyNewest: messages.length < all.length };
}

/** Adds the notes for a run's parent, the first time that there is a text to add them to. */
function withNotes(text, run) {
  return [text, ...run.notes.splice(0)].join("\n");
}

function wrap(agentId, report) {
  return `<task id="${agentId}" state="completed">\n<task_result>\n${report}\n</task_result>\n</task>`;
}

/** Returns the tasks that a subagent was given, and the hidden parts that came with the first. */
function toldIn(history) {
  const asked = history.filter(({ info }) => info.role === "user");
  const textsOf = ({ parts }, isHidden) =>
    parts
      .filter(({ type, synthetic = false }) => type === "text" && synthetic === isHidden)
      .map(({ text }) => text);
  return { tasks: asked.flatMap((message) => textsOf(message, false)), hidden: textsOf(asked[0], true) };
}

function lastTextOf({ parts }) {
  return parts.findLast(({ type }) => type === "text")?.text ?? "";
}
