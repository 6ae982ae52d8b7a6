// Managed by subrief. Delete this line to keep your own edits.
const LAUNCH = {"paths":["subrief","$HOME/.local/bin/subrief","/opt/homebrew/bin/subrief","/usr/local/bin/subrief","/home/linuxbrew/.linuxbrew/bin/subrief","$CONFIG/subrief/bin/subrief"],"flags":["--plugin"],"isOptional":true};
// claude/mod/command.ts
var COMMAND = {
  name: "subrief",
  description: "See the delegations, a full report or a brief. No model is sent the output",
  argumentHint: "[log | show [id] [--delivered] | brief [id]]"
};
var FENCE = "`".repeat(12);
async function answerCommand(typed, run) {
  const text = await outputFor(typed, run).catch((error) => `The executable failed (${error.message}). Run: subrief doctor`);
  return { text: text.trimEnd(), isTextDisplayOnly: true };
}
async function outputFor(typed, run) {
  const [verb = "log", ...words] = typed.match(/\S+/g) ?? [];
  if (!["log", "show", "brief"].includes(verb))
    return `Usage: /subrief ${COMMAND.argumentHint}`;
  const id = words.every((word) => word.startsWith("-")) ? ["last"] : [];
  const show = ["show", ...id, ...verb === "brief" ? ["--brief"] : []];
  const args = [...verb === "log" ? ["log"] : show, ...words];
  const child = await run(args);
  if (child === undefined)
    return "The subrief executable is not installed.";
  if (args.includes("--brief") && child.stdout)
    return `
${FENCE}
${child.stdout}
${FENCE}`;
  if (verb !== "log" && child.stdout)
    return `
${child.stdout}`;
  const advice = (child.stdout + child.stderr).replace(/`(?=subrief (?:show|log))/g, "`/");
  return child.stdout ? `
${advice}` : advice.replace(/^subrief: /, "");
}

// claude/mod/register.ts
var SPAWN_TIMEOUT_MS = 30000;
var REPORT_TIMEOUT_MS = 1e4;
var MAX_CLAIMS = 400;
var COMPACTION_BUFFER = 33000;
var ROOT_NAMES = ["main", "team-lead"];
var calls = new Map;
var callOfAgent = new Map;
var lastTexts = new Map;
var claimsWritten = Promise.resolve();
var startCount = 0;
var foundPath;
function register(on) {
  on("session.start", ($, e, next) => $.command.register(COMMAND).then(() => next(e)));
  on("command.run", { command: "subrief" }, async ($, e) => {
    const env = { CLAUDE_PROJECT_DIR: await $.session.root() };
    return answerCommand(e.args, (args) => runExecutable($, args, { env }));
  });
  on("tool.call", async ($, e, next) => {
    if (/^(?:Bash|mcp__.*__create_session)$/.test(e.tool) && hasDataRules(await $.session.info()))
      await $.env.set("SUBRIEF_DATA_RULES", "1");
    return next(e);
  });
  on("tool.call", { tool: "Agent" }, async ($, e, next) => {
    if (LAUNCH.isOptional && !foundPath && !await runExecutable($, ["--version"], {}))
      return next(e);
    const call = { isolation: e.isolation, notes: [] };
    const claim = { kind: "call", id: e.tool_use_id };
    calls.set(e.tool_use_id, call);
    await changeClaims($, { add: [claim] });
    try {
      const result = await next(e);
      const hasNotes = call.notes.length > 0 && !result.deny;
      return hasNotes ? { ...result, context: [...result.context ?? [], ...call.notes] } : result;
    } finally {
      calls.delete(e.tool_use_id);
      await changeClaims($, { drop: [claim] });
    }
  });
  on("tool.call", { tool: "Skill" }, async ($, e, next) => {
    const claim = { kind: "skill", id: e.tool_use_id };
    await changeClaims($, { add: [claim] });
    try {
      return await next(e);
    } finally {
      await changeClaims($, { drop: [claim] });
    }
  });
  on("session.end", async ($, e, next) => {
    if (e.reason === "unload")
      await $.env.set("SUBRIEF_PLUGIN_CLAIMS", "");
    return next(e);
  });
  on("agent.spawn", async ($, e, next) => {
    const answer = e.workflow ? {} : await ask($, "ModSpawn", await describeSpawn($, e));
    calls.get(e.tool_use_id)?.notes.push(...answer.notes ?? []);
    const kind = e.workflow ? "workflow" : answer.takesReport ? "agent" : undefined;
    const name = e.isTeammate && e.name || e.subagentType;
    const starting = kind ? [{ kind, id: `${e.tool_use_id} ${++startCount}`, name }] : [];
    const teammate = e.isTeammate ? [{ kind: "teammate", id: name, type: e.subagentType }] : [];
    await changeClaims($, {
      add: [...starting, ...teammate],
      drop: e.resume ? [{ kind: "agent", id: e.resume.agentId }] : []
    });
    let id;
    try {
      const started = await next(answer.task ? { ...e, prompt: answer.task } : e);
      id = started?.agentId;
      return started;
    } finally {
      if (kind && id)
        rememberCall(id, e);
      await changeClaims($, { add: kind && id ? [{ kind, id }] : [], drop: starting });
    }
  });
  on("agent.report", async ($, e, next) => {
    const delivery = await next(e);
    if (delivery.consumed)
      return delivery;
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
        tools: toolUses.map(({ tool }) => tool)
      }))
    });
    return text === undefined ? delivery : { text };
  });
  on("session.send", async ($, e, next) => {
    if (e.agentId === undefined || e.origin.kind !== "model")
      return next(e);
    const ancestor = ancestorsOf(e.agentId, await listAgents($)).find(({ id, name }) => e.to === id || e.to === name);
    if (!ancestor && !ROOT_NAMES.includes(e.to))
      return next(e);
    const text = await offer($, ancestor?.id, { agent_id: e.agentId, text: e.text, form: "message" });
    return next(text === undefined ? e : { ...e, text });
  });
  on("turn.complete", async ($, e, next) => {
    const agent = e.agentId ? (await listAgents($)).find(({ id }) => id === e.agentId) : undefined;
    if (agent?.teammateId)
      lastTexts.set(agent.name, { agent_id: agent.id, text: e.answer ?? "" });
    return next(e);
  });
  on("session.receive", async ($, e, next) => {
    const last = e.agentId === undefined ? lastTexts.get(e.origin.teammate) : undefined;
    const notice = last && parseJson(e.text);
    if (!last || notice?.type !== "idle_notification" || typeof notice.result !== "string")
      return next(e);
    if (!last.text.trim().startsWith(notice.result.trim().slice(0, 100)))
      return next(e);
    const result = await offer($, undefined, { ...last, form: "idle" });
    return next(result === undefined ? e : { ...e, text: JSON.stringify({ ...notice, result }) });
  });
}
function hasDataRules({ dataRules }) {
  return Object.values(dataRules ?? []).some(Boolean);
}
function rememberCall(agentId, { tool_use_id, description, prompt, background }) {
  const tasks = [...callOfAgent.get(agentId)?.tasks.slice(0, 1) ?? [], prompt];
  callOfAgent.set(agentId, { tool_use_id, description, tasks, is_background: background === true });
}
async function describeSpawn($, e) {
  const { parentAgentId: parentId } = e;
  const hasContext = e.fork === true || e.resume !== undefined;
  const [last] = hasContext ? [] : await $.session.messages({ agentId: parentId, last: 1 }).catch(() => []);
  const rootTools = parentId === undefined ? await $.tool.list().catch(() => {
    return;
  }) : undefined;
  return {
    agent_id: parentId,
    agent_type: parentId && (await listAgents($)).find(({ id }) => id === parentId)?.type,
    parent_tools: rootTools?.map(({ name }) => name),
    tool_use_id: e.tool_use_id,
    tool_input: {
      prompt: e.prompt,
      description: e.description,
      subagent_type: e.subagentType,
      isolation: calls.get(e.tool_use_id)?.isolation
    },
    has_context: hasContext,
    text_beside_call: last?.role === "assistant" ? last.text : undefined
  };
}
async function offer($, parentId, offered) {
  const { agent_id: agentId } = offered;
  if (!(await readClaims($)).some(({ kind, id }) => kind === "agent" && id === agentId))
    return;
  const agents = await listAgents($);
  const answer = await ask($, "ModReport", {
    ...callOfAgent.get(agentId),
    agent_type: agents.find(({ id }) => id === agentId)?.type,
    ...offered,
    room: await measureRoom($, agents, { agentId, parentId }).catch(() => {
      return;
    })
  });
  return answer.report;
}
async function measureRoom($, agents, { agentId, parentId }) {
  const { context } = await $.session.usage({ breakdown: "summary" });
  const parent = agents.find(({ id }) => id === parentId);
  const window = (parent?.contextWindowSize ?? context.window) - COMPACTION_BUFFER;
  const limit = Math.min(window, context.breakdown?.autoCompactThreshold ?? window);
  const atWork = agents.filter((agent) => agent.parentId === parentId && ["pending", "running", "waiting"].includes(agent.status));
  return {
    tokens: limit - ((parent ? parent.tokenCount : context.tokens) ?? 0),
    sharedBy: [...new Set([agentId, ...atWork.map(({ id }) => id)])]
  };
}
function listAgents($) {
  return $.agent.list().catch(() => []);
}
function ancestorsOf(agentId, agents) {
  const parentId = agents.find(({ id }) => id === agentId)?.parentId;
  const parent = agents.find(({ id }) => id === parentId);
  return parent ? [parent, ...ancestorsOf(parent.id, agents)] : [];
}
async function ask($, event, fields) {
  try {
    const [session_id, info, cwd] = await Promise.all([$.session.id(), $.session.info(), $.session.root()]);
    const payload = {
      ...fields,
      hook_event_name: event,
      session_id,
      transcript_path: info.transcriptPath,
      cwd
    };
    const child = await runExecutable($, ["hook", "--event", event, ...LAUNCH.flags], {
      stdin: JSON.stringify(payload),
      env: { CLAUDE_PROJECT_DIR: cwd, ...hasDataRules(info) && { SUBRIEF_DATA_RULES: "1" } },
      timeoutMs: event === "ModSpawn" ? SPAWN_TIMEOUT_MS : REPORT_TIMEOUT_MS
    });
    if (child === undefined)
      return {};
    if (child.exitCode !== 0)
      throw new Error(`it ended with code ${child.exitCode}`);
    const answer = JSON.parse(child.stdout || "{}");
    if (answer.notice)
      $.ui.log(answer.notice);
    return answer;
  } catch (error) {
    const outcome = event === "ModSpawn" ? "the task went without a brief" : "the report went as it was";
    $.ui.log(`${outcome}, because the executable failed (${error.message}). Run: subrief doctor`);
    return {};
  }
}
async function runExecutable($, args, options) {
  const home = await $.env.get("HOME") ?? await $.env.get("USERPROFILE") ?? "";
  const config = await $.env.get("CLAUDE_CONFIG_DIR") || `${home}/.claude`;
  const paths = LAUNCH.paths.map((path) => path.replace(/^\$HOME/, () => home).replace(/^\$CONFIG/, () => config));
  for (const path of new Set(foundPath ? [foundPath, ...paths] : paths)) {
    try {
      const env = { ...options.env, BUN_OPTIONS: "", BUN_BE_BUN: "" };
      const child = await $.process.run([path, ...args], { ...options, env, cwd: $.plugin.root });
      foundPath = path;
      return child;
    } catch (error) {
      if (!/ENOENT|not found/i.test(error.message))
        throw error;
    }
  }
  if (LAUNCH.isOptional)
    return;
  throw new Error(`it is not at ${paths[0]}`);
}
async function readClaims($) {
  return parseJson(await $.env.get("SUBRIEF_PLUGIN_CLAIMS") ?? "")?.claims ?? [];
}
function changeClaims($, { add = [], drop = [] }) {
  const change = async () => {
    const kept = (await readClaims($)).filter((claim) => !drop.some(({ kind, id }) => claim.kind === kind && claim.id === id));
    await $.env.set("SUBRIEF_PLUGIN_CLAIMS", JSON.stringify({ claims: [...kept, ...add].slice(-MAX_CLAIMS) }));
  };
  claimsWritten = claimsWritten.then(change, change);
  return claimsWritten;
}
function parseJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return;
  }
}
export {
  register
};
