// Managed by subrief. Delete this line to keep your own edits.
// subrief's mod for Claude Code. It hands each end of a delegation to the executable, which decides what is sent.

/** How to reach the executable. `install` fills this in. */
const LAUNCH = {"paths":["subrief","$HOME/.local/bin/subrief","/opt/homebrew/bin/subrief","/usr/local/bin/subrief","/home/linuxbrew/.linuxbrew/bin/subrief","$CONFIG/subrief/bin/subrief"],"flags":["--plugin"],"isOptional":true};

const SPAWN_TIMEOUT_MS = 30_000;
const REPORT_TIMEOUT_MS = 10_000;
const MAX_CLAIMS = 500;
/** The client compacts this far below the end of a context window. */
const COMPACTION_BUFFER = 33_000;
const ROOT_NAMES = ["main", "team-lead"];

/** For each Agent call under way: where its agent runs, and the notes for its parent. */
const calls = new Map();
/** For each agent: the call that last started or resumed it, with its description and its tasks. */
const callOfAgent = new Map();
/** For each parent: the reports that are coming in together, and the room that it had at the first. */
const waves = new Map();
/** Each teammate's last text, which the client cuts short on its way to the lead. */
const lastTexts = new Map();
let claimsWritten = Promise.resolve();
let foundPath;

export const register = (on) => {
  // This runs before the command hooks, so they find the call claimed and stand down.
  on("tool.call", { tool: "Agent" }, async ($, e, next) => {
    // The command hooks may find an executable that the mod cannot, and then the call is left to them.
    if (LAUNCH.isOptional && !foundPath && !(await runExecutable($, ["--version"], {}))) return next(e);
    const call = { isolation: e.isolation, notes: [] };
    calls.set(e.tool_use_id, call);
    await changeClaims($, { add: e.tool_use_id });
    try {
      const result = await next(e);
      const hasNotes = call.notes.length > 0 && !result.deny;
      return hasNotes ? { ...result, context: [...(result.context ?? []), ...call.notes] } : result;
    } finally {
      calls.delete(e.tool_use_id);
      await changeClaims($, { drop: e.tool_use_id });
    }
  });

  // A forked skill starts an agent whose output is left alone, so that agent must be promised nothing.
  on("tool.call", { tool: "Skill" }, async ($, e, next) => {
    await changeClaims($, { add: "skill" });
    try {
      return await next(e);
    } finally {
      await changeClaims($, { drop: "skill" });
    }
  });

  // When the mod is switched off, the command hooks take over the agents that are still at work.
  on("session.end", async ($, e, next) => {
    if (e.reason === "unload") await $.env.set("SUBRIEF_PLUGIN_CLAIMS", "");
    return next(e);
  });

  on("agent.spawn", async ($, e, next) => {
    const answer = e.workflow ? {} : await ask($, "ModSpawn", await describeSpawn($, e));
    calls.get(e.tool_use_id)?.notes.push(...(answer.notes ?? []));
    // The agent has no id yet when its start hook runs, so until it has one its type stands for it.
    const kind = e.workflow ? "workflow" : answer.takesReport && "starting";
    const starting = kind && `${kind}:${encodeURIComponent(e.isTeammate ? e.name : e.subagentType)}`;
    // The start hook of a teammate is given its name in the place of its type.
    if (e.isTeammate)
      await changeClaims($, {
        add: `type:${encodeURIComponent(e.name)}:${encodeURIComponent(e.subagentType)}`,
      });
    await changeClaims($, { add: starting, drop: e.resume?.agentId });
    let started;
    try {
      started = await next(answer.task ? { ...e, prompt: answer.task } : e);
      return started;
    } finally {
      const id = kind && started?.agentId;
      if (id) rememberCall(id, e);
      await changeClaims($, { add: id && (e.workflow ? `workflow:${id}` : id), drop: starting });
    }
  });

  on("agent.report", async ($, e, next) => {
    const delivery = await next(e);
    if (delivery.consumed) return delivery;
    const text = await shorten($, {
      agentId: e.agentId,
      to: e.parentAgentId,
      text: delivery.text,
      type: e.subagentType,
    });
    return text === undefined ? delivery : { text };
  });

  on("session.send", async ($, e, next) => {
    if (e.agentId === undefined || e.origin.kind !== "model") return next(e);
    const agents = await listAgents($);
    const ancestor = ancestorsOf(e.agentId, agents).find(({ id, name }) => e.to === id || e.to === name);
    if (!ancestor && !ROOT_NAMES.includes(e.to)) return next(e);
    const text = await shorten($, { agentId: e.agentId, to: ancestor?.id, text: e.text, isMessage: true });
    return next(text === undefined ? e : { ...e, text });
  });

  on("turn.complete", async ($, e, next) => {
    const agent = e.agentId && (await listAgents($)).find(({ id }) => id === e.agentId);
    if (agent?.teammateId) lastTexts.set(agent.name, { agentId: agent.id, text: e.answer });
    return next(e);
  });

  // A teammate's last text reaches its lead inside the notice that it has gone idle.
  on("session.receive", async ($, e, next) => {
    const last = e.agentId === undefined && lastTexts.get(e.origin.teammate);
    const notice = last && parseObject(e.text);
    if (notice?.type !== "idle_notification" || typeof notice.result !== "string") return next(e);
    if (!last.text?.trim().startsWith(notice.result.trim().slice(0, 100))) return next(e);
    const result = await shorten($, { ...last, isIdleResult: true });
    return next(result === undefined ? e : { ...e, text: JSON.stringify({ ...notice, result }) });
  });
};

function rememberCall(agentId, { tool_use_id, description, prompt }) {
  const [firstTask] = callOfAgent.get(agentId)?.tasks ?? [];
  callOfAgent.set(agentId, {
    tool_use_id,
    description,
    tasks: firstTask === undefined ? [prompt] : [firstTask, prompt],
  });
}

async function describeSpawn($, e) {
  const hasContext = e.fork || e.resume !== undefined;
  // The transcript file can still lack the text that the parent wrote beside its call.
  const recent = hasContext
    ? []
    : await $.session.messages({ agentId: e.parentAgentId, last: 1 }).catch(() => []);
  return {
    agent_id: e.parentAgentId,
    tool_use_id: e.tool_use_id,
    tool_input: {
      prompt: e.prompt,
      description: e.description,
      subagent_type: e.subagentType,
      isolation: calls.get(e.tool_use_id)?.isolation,
    },
    has_context: hasContext,
    text_beside_call: recent[0]?.role === "assistant" ? recent[0].text : undefined,
  };
}

/** Returns the text to deliver in place of what a claimed agent sends upwards, or undefined to leave it. */
async function shorten($, { agentId, to, text, type, isMessage, isIdleResult }) {
  if (!(await readClaims($)).includes(agentId)) return undefined;
  const agents = await listAgents($);
  const answer = await ask($, "ModReport", {
    agent_id: agentId,
    ...callOfAgent.get(agentId),
    agent_type: type ?? agents.find(({ id }) => id === agentId)?.type,
    text,
    is_message: isMessage,
    is_idle_result: isIdleResult,
    rooms: await measureRooms($, { agentId, to, agents }).catch(() => []),
  });
  return answer.report;
}

/** Measures the parent's room before compaction, now and when this wave of reports began, and how many share each. */
async function measureRooms($, { agentId, to, agents }) {
  const { context } = await $.session.usage({ breakdown: "summary" });
  const parent = agents.find(({ id }) => id === to);
  const window = (parent?.contextWindowSize ?? context.window) - COMPACTION_BUFFER;
  const limit = Math.min(window, context.breakdown?.autoCompactThreshold ?? window);
  const tokens = limit - (parent ? parent.tokenCount : (context.tokens ?? 0));
  const isAtWork = ({ id, parentId, status }) =>
    parentId === to && id !== agentId && ["pending", "running", "waiting"].includes(status);
  const coming = [agentId, ...agents.filter(isAtWork).map(({ id }) => id)];

  const known = waves.get(to);
  // A report that has been delivered takes room before the client counts it, so a wave lasts until the parent's next request.
  const goesOn = known && tokens <= known.tokens && (known.ids.has(agentId) || tokens === known.lastTokens);
  const wave = goesOn ? known : { tokens, ids: new Set() };
  wave.lastTokens = tokens;
  for (const id of coming) wave.ids.add(id);
  waves.set(to, wave);
  return [
    { tokens, reports: coming.length },
    { tokens: wave.tokens, reports: wave.ids.size },
  ];
}

function listAgents($) {
  return $.agent.list().catch(() => []);
}

function ancestorsOf(agentId, agents) {
  const parentId = agents.find(({ id }) => id === agentId)?.parentId;
  const parent = agents.find(({ id }) => id === parentId);
  return parent ? [parent, ...ancestorsOf(parent.id, agents)] : [];
}

/** Returns the executable's answer, which is empty after any failure. The client hides a mod's errors, so they are shown here. */
async function ask($, event, fields) {
  try {
    const [session_id, { transcriptPath }, cwd] = await Promise.all([
      $.session.id(),
      $.session.info(),
      $.session.root(),
    ]);
    const payload = { ...fields, hook_event_name: event, session_id, transcript_path: transcriptPath, cwd };
    const child = await runExecutable($, ["hook", "--event", event, ...LAUNCH.flags], {
      stdin: JSON.stringify(payload),
      env: { CLAUDE_PROJECT_DIR: cwd },
      timeoutMs: event === "ModSpawn" ? SPAWN_TIMEOUT_MS : REPORT_TIMEOUT_MS,
    });
    if (child === undefined) return {};
    if (child.exitCode !== 0) throw new Error(`it ended with code ${child.exitCode}`);
    const answer = child.stdout === "" ? {} : JSON.parse(child.stdout);
    if (answer.notice) $.ui.log(answer.notice);
    return answer;
  } catch (error) {
    const outcome = event === "ModSpawn" ? "the task went without a brief" : "the report went as it was";
    $.ui.log(`${outcome}, because the executable failed (${error.message}). Run: subrief doctor`);
    return {};
  }
}

/** Runs the first of the known paths that exists. Returns undefined if none does and subrief is optional here. */
async function runExecutable($, args, options) {
  const home = (await $.env.get("HOME")) ?? (await $.env.get("USERPROFILE"));
  const config = (await $.env.get("CLAUDE_CONFIG_DIR")) || `${home}/.claude`;
  const paths = LAUNCH.paths.map((path) =>
    path.replace(/^\$HOME/, () => home).replace(/^\$CONFIG/, () => config),
  );
  for (const path of new Set([foundPath ?? paths[0], ...paths])) {
    try {
      // The default folder is the agent's, whose worktree may be gone. The Bun variables would make it another program.
      const env = { ...options.env, BUN_OPTIONS: "", BUN_BE_BUN: "" };
      const child = await $.process.run([path, ...args], { ...options, env, cwd: $.plugin.root });
      foundPath = path;
      return child;
    } catch (error) {
      if (!/ENOENT|not found/i.test(error.message)) throw error;
    }
  }
  if (LAUNCH.isOptional) return undefined;
  throw new Error(`it is not at ${paths[0]}`);
}

/** Lists what this mod serves. The variable reaches the command hooks, and outlives a reload of the mod. */
async function readClaims($) {
  return ((await $.env.get("SUBRIEF_PLUGIN_CLAIMS")) ?? "").split(" ").filter(Boolean);
}

/** Adds one claim and drops another in a single step. Changes wait their turn, since agents start in parallel. */
function changeClaims($, { add, drop }) {
  const change = async () => {
    const claims = await readClaims($);
    if (claims.includes(drop)) claims.splice(claims.indexOf(drop), 1);
    if (add) claims.push(add);
    await $.env.set("SUBRIEF_PLUGIN_CLAIMS", claims.slice(-MAX_CLAIMS).join(" "));
  };
  claimsWritten = claimsWritten.then(change, change);
  return claimsWritten;
}

function parseObject(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
