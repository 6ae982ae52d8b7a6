import { mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { isSwitchedOff, spellAgentType } from "../config/load-config.ts";
import { openBrief, settleBrief } from "../delegation/brief-files.ts";
import { EventContext } from "../delegation/context.ts";
import type { Effect, HookEvent, Session, Subagent } from "../delegation/events.ts";
import { notesAtArrival, notesAtTurn } from "../delegation/outbox.ts";
import { takeReport } from "../delegation/report.ts";
import { Run } from "../delegation/run.ts";
import { countReadBack, notesOnCompaction } from "../delegation/saved-reports.ts";
import { startRun, takeCall } from "../delegation/start.ts";
import type { Exchange, Host } from "../hosts/host.ts";
import { DEFAULT_HOST, HOSTS } from "../hosts/list.ts";
import type { Concerns } from "../ledger/entry.ts";
import { appendEntries, markFired, rotateLedger } from "../ledger/files.ts";
import { writeAtomic } from "../system/files.ts";
import { type JsonObject, parseObject } from "../system/json.ts";

/** The most config problems that are recorded. The wrong file in a config's place has thousands. */
const MAX_RECORDED_PROBLEMS = 20;
const DAY_MILLISECONDS = 24 * 60 * 60 * 1000;
/** Stands in when a payload could not be read, so that the failure can be recorded. */
const UNKNOWN_SESSION: Session = { id: "", cwd: undefined, folder: undefined };

/** Answers one hook call. This is the one fail-open boundary: the exit code is 0, and stdout holds one JSON object or nothing. */
export async function runHook(args: readonly string[]): Promise<never> {
  const words = args.flatMap((arg) => arg.split("="));
  const eventName = words[words.indexOf("--event") + 1] ?? "";
  const hostName = words.includes("--host") ? words[words.indexOf("--host") + 1] : DEFAULT_HOST.name;
  const host = HOSTS.find(({ name }) => name === hostName);
  try {
    if (host?.events.includes(eventName) && !isSwitchedOff(process.env)) {
      await handle(host, eventName, words.includes("--plugin"));
    }
  } catch {
    // The ledger itself could not be written, so there is nowhere left to say why.
  }
  // Exiting outright keeps an open stdin, or a request that is still under way, from holding up the host.
  process.exit(0);
}

async function handle(named: Host, eventName: string, plugin: boolean): Promise<void> {
  const { env } = process;
  let host = named;
  const contextFor = (session: Session): EventContext => {
    const workspace = host.findWorkspace(env, session.cwd ?? process.cwd());
    return new EventContext({ eventName, env, session, workspace, plugin });
  };
  let context: EventContext | undefined;
  let exchange: Exchange | undefined;
  let effect: Effect = {};
  try {
    const payload = await readPayload();
    if (named === DEFAULT_HOST) host = HOSTS.find((other) => other.recognizes?.(payload, env)) ?? named;
    exchange = host.decode(eventName, payload, env);
    if (exchange === undefined) return;
    context = contextFor(exchange.session);
    for (const event of await eventsIn(exchange, context)) {
      const next = await respond(context, event);
      effect = { ...effect, ...next, notes: [...(effect.notes ?? []), ...(next.notes ?? [])] };
    }
  } catch (error) {
    context ??= contextFor(UNKNOWN_SESSION);
    if (context.config.settings.enabled) context.recordError("hook", error);
  }
  context.concerns = {};
  const warning = recordConfigProblems(context);
  try {
    const failure = context.entries.find((entry) => entry.kind === "error");
    const answer = exchange?.encode({
      ...effect,
      notice: warning ?? effect.notice ?? (failure && `failed: ${failure.message}`),
      warning,
    });
    if (answer) await Bun.write(Bun.stdout, `${JSON.stringify(answer)}\n`);
  } catch (error) {
    context.recordError("hook", error);
  }
  // Some hosts load the default host's hooks, and `status` tells that route from their own.
  await leaveRecord(context, host, host === named ? exchange?.route : "adopted");
}

async function eventsIn(exchange: Exchange, context: EventContext): Promise<HookEvent[]> {
  if (!context.config.settings.enabled) return [];
  const runOf = (agentId: string): Run => Run.current(context.logOf(agentId));
  return exchange.readEvents({
    hasStarted: (id) => runOf(id).number > 0,
    hasStopped: (id) => runOf(id).has("stopped"),
  });
}

/** Decides what to do about an event. */
async function respond(context: EventContext, seen: HookEvent): Promise<Effect> {
  const event = "agent" in seen && seen.agent ? { ...seen, agent: withKnownType(context, seen.agent) } : seen;
  const { folder } = context.session;
  context.concerns = concernsOf(event);
  switch (event.kind) {
    case "spawn":
      return takeCall(context, event);
    case "start":
      return startRun(context, event);
    case "report":
      return takeReport(context, event);
    case "arrival":
      settleBrief(context, event);
      return { notes: event.agent ? notesAtArrival(context, event.agent, event) : [] };
    case "parentTurn":
      return { notes: notesAtTurn(context, event) };
    case "read":
      if (event.content !== undefined) countReadBack(context, event);
      else if (folder) openBrief(folder, event);
      return {};
    case "compacted":
      return { notes: notesOnCompaction(context) };
  }
}

/** Gives an agent the type that its run began with, if the host no longer says, and spells it as the config does. */
function withKnownType(context: EventContext, agent: Subagent): Subagent {
  const type = agent.type || Run.current(context.logOf(agent.id)).opening?.agentType || "";
  return { ...agent, type: spellAgentType(context.config, type) };
}

/** Returns the ids that let `log` and `stats` tie an event's entries to their delegation. */
function concernsOf(event: HookEvent): Concerns {
  if (event.kind === "spawn")
    return { agentId: event.agentId, toolUseId: event.callId, parentId: event.callerId };
  if (event.kind === "read") return { toolUseId: event.callId, parentId: event.readerId };
  if (event.kind === "parentTurn") return { parentId: event.parentId };
  if (event.kind === "compacted" || event.agent === undefined) return {};
  const { id, callId, parentId } = event.agent;
  // What a starting subagent is told of its own children goes to it, and not to its parent.
  return { agentId: id, toolUseId: callId, parentId: event.kind === "start" ? id : parentId };
}

/** Records each fault in the config, once in a conversation. Returns the first new one, for the person. */
function recordConfigProblems(context: EventContext): string | undefined {
  const problems = context.config.problems
    .slice(0, MAX_RECORDED_PROBLEMS)
    .map(({ source, message }) => `${source}: ${message}`);
  const untold = problems.filter((problem) => context.journal.log.claim(problem));
  for (const problem of untold) context.recordError("config", problem);
  return untold[0]?.replace(/\p{C}/gu, " ");
}

/** Writes the hook's entries to the ledger, and notes that it fired. */
async function leaveRecord(context: EventContext, host: Host, route: string | undefined): Promise<void> {
  const { config, entries, session, workspace } = context;
  await cleanUpDaily(context);
  const source = {
    session: session.id,
    project: workspace.project,
    host: host === DEFAULT_HOST ? undefined : host.name,
  };
  if (entries.length > 0) appendEntries(workspace.dataDir, source, entries);
  if (config.settings.enabled) markFired(workspace.dataDir, context.eventName);
  if (route && entries.some(({ kind }) => kind === "brief" || kind === "report"))
    markFired(workspace.dataDir, route);
}

/** Once a day, clears out old state and closes a ledger file that is due. Otherwise it costs one `stat`. */
async function cleanUpDaily(context: EventContext): Promise<void> {
  const { dataDir } = context.workspace;
  const stamp = join(dataDir, "swept");
  try {
    const lastTime = statSync(stamp, { throwIfNoEntry: false })?.mtimeMs;
    // What was stored before subrief was turned off still ages, but nothing is created for someone who has it off.
    if (
      lastTime === undefined
        ? !context.config.settings.enabled
        : Math.abs(Date.now() - lastTime) < DAY_MILLISECONDS
    )
      return;
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    writeAtomic(stamp, "");
    if (lastTime === undefined) return;
    const { sweepState } = await import("../delegation/sweep.ts");
    // Age is measured from the earlier of two readings, so one jump of the clock makes nothing old.
    const failures = sweepState(dataDir, { now: Math.min(lastTime, Date.now()), keep: context.session.id });
    for (const failure of failures.slice(0, MAX_RECORDED_PROBLEMS)) context.recordError("hook", failure);
    rotateLedger(dataDir);
  } catch (error) {
    context.recordError("hook", error);
  }
}

const MAX_PAYLOAD_MEGABYTES = 64;
const MAX_WAIT_SECONDS = 3;
/** How often a payload is parsed before stdin ends. Text made of braces could end every block with one, and each try parses all that has come. */
const MAX_EARLY_TRIES = 4;

/** The JSON object on stdin, as soon as it is whole: stdin need not close. */
function readPayload(): Promise<JsonObject> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(new Error(`no whole payload came within ${MAX_WAIT_SECONDS} seconds`));
    setTimeout(giveUp, MAX_WAIT_SECONDS * 1000);
    readObject().then(resolve, reject);
  });
}

async function readObject(): Promise<JsonObject> {
  const blocks: Uint8Array[] = [];
  const parse = (): JsonObject | undefined => parseObject(Buffer.concat(blocks).toString().trimStart());
  let bytes = 0;
  let tries = 0;
  const reader = Bun.stdin.stream().getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    bytes += next.value.length;
    if (bytes > MAX_PAYLOAD_MEGABYTES * 1024 * 1024) {
      throw new Error(`the payload is larger than ${MAX_PAYLOAD_MEGABYTES} MB`);
    }
    blocks.push(next.value);
    const mayBeWhole = String.fromCharCode(...next.value.subarray(-4))
      .trimEnd()
      .endsWith("}");
    const early = mayBeWhole && tries++ < MAX_EARLY_TRIES ? parse() : undefined;
    if (early) return early;
  }
  const payload = parse();
  if (payload === undefined) throw new Error("stdin did not hold a JSON object");
  return payload;
}
