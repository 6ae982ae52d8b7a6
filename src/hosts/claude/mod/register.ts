// subrief's mod for Claude Code. It gathers facts at each end of a delegation, and the executable decides what is sent.

import type { Room } from "../../../delegation/events.ts";
import { answerCommand, COMMAND } from "./command.ts";
import type { Agent, Engine, Finished, On, RunOptions, SpawnEvent } from "./engine.ts";
import type { Answer, Claim, Launch, Payloads, RememberedCall, ReportPayload, SpawnPayload } from "./wire.ts";

declare const LAUNCH: Launch;

const SPAWN_TIMEOUT_MS = 30_000;
const REPORT_TIMEOUT_MS = 10_000;
/** Windows allows a variable 32,767 characters. */
const MAX_CLAIMS = 400;
/** The host compacts this far below the end of a context window. */
const COMPACTION_BUFFER = 33_000;
const ROOT_NAMES = ["main", "team-lead"];

/** For each Agent call under way: where its agent runs, and the notes for its parent. */
const calls = new Map<string, { isolation: string | undefined; notes: string[] }>();
const callOfAgent = new Map<string, RememberedCall>();
/** Each teammate's last text, which the host cuts short on its way to the lead. */
const lastTexts = new Map<string | undefined, { agent_id: string; text: string }>();
let claimsWritten: Promise<void> = Promise.resolve();
let startCount = 0;
let foundPath: string | undefined;

/** Registers the hooks. It must be a declaration: the bundler turns a `const` into a `var`, which the host refuses. */
export function register(on: On): void {
  on("session.start", ($, e, next) => $.command.register(COMMAND).then(() => next(e)));
  on("command.run", { command: "subrief" }, async ($, e) => {
    const env = { CLAUDE_PROJECT_DIR: await $.session.root() };
    return answerCommand(e.args, (args) => runExecutable($, args, { env }));
  });

  // The command hooks and `preview` can send text off the machine too, and only a mod can see the account's data rules.
  on("tool.call", async ($, e, next) => {
    if (/^(?:Bash|mcp__.*__create_session)$/.test(e.tool) && hasDataRules(await $.session.info()))
      await $.env.set("SUBRIEF_DATA_RULES", "1");
    return next(e);
  });

  // This runs before the command hooks, so they find the call claimed and stand down.
  on("tool.call", { tool: "Agent" }, async ($, e, next) => {
    // The command hooks may find an executable that the mod cannot, and then the call is left to them.
    if (LAUNCH.isOptional && !foundPath && !(await runExecutable($, ["--version"], {}))) return next(e);
    const call = { isolation: e.isolation, notes: [] };
    const claim: Claim = { kind: "call", id: e.tool_use_id };
    calls.set(e.tool_use_id, call);
    await changeClaims($, { add: [claim] });
    try {
      const result = await next(e);
      const hasNotes = call.notes.length > 0 && !result.deny;
      return hasNotes ? { ...result, context: [...(result.context ?? []), ...call.notes] } : result;
    } finally {
      calls.delete(e.tool_use_id);
      await changeClaims($, { drop: [claim] });
    }
  });

  // A forked skill starts an agent whose output is left alone, so that agent must be promised nothing.
  on("tool.call", { tool: "Skill" }, async ($, e, next) => {
    const claim: Claim = { kind: "skill", id: e.tool_use_id };
    await changeClaims($, { add: [claim] });
    try {
      return await next(e);
    } finally {
      await changeClaims($, { drop: [claim] });
    }
  });

  // When the mod is switched off, the command hooks take over the agents that are still at work.
  on("session.end", async ($, e, next) => {
    if (e.reason === "unload") await $.env.set("SUBRIEF_MOD_CLAIMS", "");
    return next(e);
  });

  on("agent.spawn", async ($, e, next) => {
    const answer = e.workflow ? {} : await ask($, "ModSpawn", await describeSpawn($, e));
    calls.get(e.tool_use_id)?.notes.push(...(answer.notes ?? []));
    const kind = e.workflow ? "workflow" : answer.takesReport ? "agent" : undefined;
    const name = (e.isTeammate && e.name) || e.subagentType;
    const starting: Claim[] = kind ? [{ kind, id: `${e.tool_use_id} ${++startCount}`, name }] : [];
    const teammate: Claim[] = e.isTeammate ? [{ kind: "teammate", id: name, type: e.subagentType }] : [];
    await changeClaims($, {
      add: [...starting, ...teammate],
      drop: e.resume ? [{ kind: "agent", id: e.resume.agentId }] : [],
    });
    let id: string | undefined;
    try {
      const started = await next(answer.task ? { ...e, prompt: answer.task } : e);
      id = started?.agentId;
      return started;
    } finally {
      if (kind && id) rememberCall(id, e);
      await changeClaims($, { add: kind && id ? [{ kind, id }] : [], drop: starting });
    }
  });

  on("agent.report", async ($, e, next) => {
    const delivery = await next(e);
    if (delivery.consumed) return delivery;
    const recent = await $.session.messages({ agentId: e.agentId, last: 2 }).catch(() => []);
    const text = await offer($, e.parentAgentId, {
      agent_id: e.agentId,
      agent_type: e.subagentType,
      text: delivery.text,
      form: "report",
      status: e.status,
      last_messages: recent.map(({ role, text, toolUses = [] }) => ({
        role,
        has_text: text.trim() !== "",
        tools: toolUses.map(({ tool }) => tool),
      })),
    });
    return text === undefined ? delivery : { text };
  });

  on("session.send", async ($, e, next) => {
    if (e.agentId === undefined || e.origin.kind !== "model") return next(e);
    const ancestor = ancestorsOf(e.agentId, await listAgents($)).find(
      ({ id, name }) => e.to === id || e.to === name,
    );
    if (!ancestor && !ROOT_NAMES.includes(e.to)) return next(e);
    const text = await offer($, ancestor?.id, { agent_id: e.agentId, text: e.text, form: "message" });
    return next(text === undefined ? e : { ...e, text });
  });

  on("turn.complete", async ($, e, next) => {
    const agent = e.agentId ? (await listAgents($)).find(({ id }) => id === e.agentId) : undefined;
    if (agent?.teammateId) lastTexts.set(agent.name, { agent_id: agent.id, text: e.answer ?? "" });
    return next(e);
  });

  // A teammate's last text reaches its lead inside the notice that it has gone idle.
  on("session.receive", async ($, e, next) => {
    const last = e.agentId === undefined ? lastTexts.get(e.origin.teammate) : undefined;
    const notice = last && parseJson<{ type?: unknown; result?: unknown }>(e.text);
    if (!last || notice?.type !== "idle_notification" || typeof notice.result !== "string") return next(e);
    if (!last.text.trim().startsWith(notice.result.trim().slice(0, 100))) return next(e);
    const result = await offer($, undefined, { ...last, form: "idle" });
    return next(result === undefined ? e : { ...e, text: JSON.stringify({ ...notice, result }) });
  });
}

function hasDataRules({ dataRules }: { dataRules?: readonly string[] }): boolean {
  return Object.values(dataRules ?? []).some(Boolean);
}

function rememberCall(agentId: string, { tool_use_id, description, prompt, background }: SpawnEvent): void {
  const tasks = [...(callOfAgent.get(agentId)?.tasks.slice(0, 1) ?? []), prompt];
  callOfAgent.set(agentId, { tool_use_id, description, tasks, is_background: background === true });
}

async function describeSpawn($: Engine, e: SpawnEvent): Promise<SpawnPayload> {
  const { parentAgentId: parentId } = e;
  const hasContext = e.fork === true || e.resume !== undefined;
  // The transcript file can still lack the text that the parent wrote beside its call.
  const [last] = hasContext ? [] : await $.session.messages({ agentId: parentId, last: 1 }).catch(() => []);
  const rootTools = parentId === undefined ? await $.tool.list().catch(() => undefined) : undefined;
  return {
    agent_id: parentId,
    agent_type: parentId && (await listAgents($)).find(({ id }) => id === parentId)?.type,
    parent_tools: rootTools?.map(({ name }) => name),
    tool_use_id: e.tool_use_id,
    tool_input: {
      prompt: e.prompt,
      description: e.description,
      subagent_type: e.subagentType,
      isolation: calls.get(e.tool_use_id)?.isolation,
    },
    has_context: hasContext,
    text_beside_call: last?.role === "assistant" ? last.text : undefined,
  };
}

type Offer = Omit<ReportPayload, "room" | "agent_type"> & { agent_type?: string };

/** Returns the text to deliver in place of what a claimed agent sends up to `parentId`, or undefined to leave it. */
async function offer($: Engine, parentId: string | undefined, offered: Offer): Promise<string | undefined> {
  const { agent_id: agentId } = offered;
  if (!(await readClaims($)).some(({ kind, id }) => kind === "agent" && id === agentId)) return undefined;
  const agents = await listAgents($);
  const answer = await ask($, "ModReport", {
    ...callOfAgent.get(agentId),
    agent_type: agents.find(({ id }) => id === agentId)?.type,
    ...offered,
    room: await measureRoom($, agents, { agentId, parentId }).catch(() => undefined),
  });
  return answer.report;
}

/** Measures a parent's room before compaction, and names its agents that are still at work. */
async function measureRoom(
  $: Engine,
  agents: Agent[],
  { agentId, parentId }: { agentId: string; parentId: string | undefined },
): Promise<Room> {
  const { context } = await $.session.usage({ breakdown: "summary" });
  const parent = agents.find(({ id }) => id === parentId);
  const window = (parent?.contextWindowSize ?? context.window) - COMPACTION_BUFFER;
  const limit = Math.min(window, context.breakdown?.autoCompactThreshold ?? window);
  const atWork = agents.filter(
    (agent) => agent.parentId === parentId && ["pending", "running", "waiting"].includes(agent.status),
  );
  return {
    tokens: limit - ((parent ? parent.tokenCount : context.tokens) ?? 0),
    sharedBy: [...new Set([agentId, ...atWork.map(({ id }) => id)])],
  };
}

function listAgents($: Engine): Promise<Agent[]> {
  return $.agent.list().catch(() => []);
}

function ancestorsOf(agentId: string, agents: Agent[]): Agent[] {
  const parentId = agents.find(({ id }) => id === agentId)?.parentId;
  const parent = agents.find(({ id }) => id === parentId);
  return parent ? [parent, ...ancestorsOf(parent.id, agents)] : [];
}

/** Returns the executable's answer, which is empty after any failure. The host hides a mod's errors, so they are shown here. */
async function ask<Name extends keyof Payloads>(
  $: Engine,
  event: Name,
  fields: Payloads[Name],
): Promise<Answer> {
  try {
    const [session_id, info, cwd] = await Promise.all([$.session.id(), $.session.info(), $.session.root()]);
    const payload = {
      ...fields,
      hook_event_name: event,
      session_id,
      transcript_path: info.transcriptPath,
      cwd,
    };
    const child = await runExecutable($, ["hook", "--event", event, ...LAUNCH.flags], {
      stdin: JSON.stringify(payload),
      env: { CLAUDE_PROJECT_DIR: cwd, ...(hasDataRules(info) && { SUBRIEF_DATA_RULES: "1" }) },
      timeoutMs: event === "ModSpawn" ? SPAWN_TIMEOUT_MS : REPORT_TIMEOUT_MS,
    });
    if (child === undefined) return {};
    if (child.exitCode !== 0) throw new Error(`it ended with code ${child.exitCode}`);
    const answer: Answer = JSON.parse(child.stdout || "{}");
    if (answer.notice) $.ui.log(answer.notice);
    return answer;
  } catch (error) {
    const outcome = event === "ModSpawn" ? "the task went without a brief" : "the report went as it was";
    $.ui.log(`${outcome}, because the executable failed (${(error as Error).message}). Run: subrief doctor`);
    return {};
  }
}

/** Runs the first of the known paths that exists. Returns undefined if none does and subrief is optional here. */
async function runExecutable($: Engine, args: string[], options: RunOptions): Promise<Finished | undefined> {
  const home = (await $.env.get("HOME")) ?? (await $.env.get("USERPROFILE")) ?? "";
  const config = (await $.env.get("CLAUDE_CONFIG_DIR")) || `${home}/.claude`;
  const paths = LAUNCH.paths.map((path) =>
    path.replace(/^\$HOME/, () => home).replace(/^\$CONFIG/, () => config),
  );
  for (const path of new Set(foundPath ? [foundPath, ...paths] : paths)) {
    try {
      // The default folder is the agent's, whose worktree may be gone. The Bun variables would make it another program.
      const env = { ...options.env, BUN_OPTIONS: "", BUN_BE_BUN: "" };
      const child = await $.process.run([path, ...args], { ...options, env, cwd: $.plugin.root });
      foundPath = path;
      return child;
    } catch (error) {
      if (!/ENOENT|not found/i.test((error as Error).message)) throw error;
    }
  }
  if (LAUNCH.isOptional) return undefined;
  throw new Error(`it is not at ${paths[0]}`);
}

/** Lists what this mod serves. The variable reaches the command hooks, and outlives a reload of the mod. */
async function readClaims($: Engine): Promise<Claim[]> {
  return parseJson<{ claims?: Claim[] }>((await $.env.get("SUBRIEF_MOD_CLAIMS")) ?? "")?.claims ?? [];
}

/** Adds some claims and drops others in a single step. Changes wait their turn, since agents start in parallel. */
function changeClaims($: Engine, { add = [], drop = [] }: { add?: Claim[]; drop?: Claim[] }): Promise<void> {
  const change = async (): Promise<void> => {
    const kept = (await readClaims($)).filter(
      (claim) => !drop.some(({ kind, id }) => claim.kind === kind && claim.id === id),
    );
    await $.env.set("SUBRIEF_MOD_CLAIMS", JSON.stringify({ claims: [...kept, ...add].slice(-MAX_CLAIMS) }));
  };
  claimsWritten = claimsWritten.then(change, change);
  return claimsWritten;
}

function parseJson<Value>(text: string): Value | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
