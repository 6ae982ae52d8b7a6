import { join } from "node:path";
import { loadConfig } from "../../../config/load-config.ts";
import { resolveReportDir } from "../../../config/workspace.ts";
import { lastFired } from "../../../ledger/files.ts";
import { lastChange } from "../../../setup/activity.ts";
import { hookCommand } from "../../../setup/hook-command.ts";
import {
  describeOwnHooks,
  type HookEntry,
  ownHooks,
  registeredHooks,
  serves,
} from "../../../setup/hook-file.ts";
import type { HostView } from "../../../setup/registrar.ts";
import {
  commandFor,
  fault,
  LONG_SAMPLE,
  type Machine,
  type Problem,
  type Registrar,
  type ScopeView,
} from "../../../setup/registrar.ts";
import { isSameFile } from "../../../system/files.ts";
import { type JsonFile, readJsonFile } from "../../../system/json-file.ts";
import { findRecord, recordsIn } from "../../../system/records.ts";
import { read, shape, TEXT } from "../../../system/shape.ts";
import { findHeader, rolloutFolders } from "../rollout/files.ts";
import { HOOK_EVENTS, HOOKS_FILE, ownFolderOf } from "../workspace.ts";
import { findFault } from "./hooks-fault.ts";
import {
  enabledPlugin,
  findHidingProfile,
  findSwitch,
  type HostConfig,
  readHostConfig,
  tableAt,
  trustsHook,
} from "./host-config.ts";

// Codex skips an entry after any change to it, until the user trusts it again. So these must stay as they are.
const ENTRIES: readonly Omit<HookEntry, "command">[] = [
  // These two build briefs, and must outlast the remote ranker's longest deadline.
  { event: "SubagentStart", timeout: 30 },
  { event: "UserPromptSubmit", timeout: 30 },
  { event: "SubagentStop", timeout: 10 },
  // It has no matcher, because a report can reach its parent after a call of any tool.
  { event: "PostToolUse", timeout: 10 },
  { event: "SessionStart", matcher: "compact", timeout: 10 },
];

/** The entries that subrief registers with Codex. */
export const HOOK_TABLE: readonly HookEntry[] = ENTRIES.map((entry) => ({
  ...entry,
  command: (launcher) =>
    hookCommand(entry.event, launcher, { configFolder: ["CODEX_HOME", ".codex"], host: "codex" }),
}));

const HOW_TO_TRUST = 'Start codex and trust them at "Hooks need review", or in /hooks.';
const BY_HAND = "Correct the file by hand.";
const REMOVE_KEY = "Remove that key, or ask whoever manages the file.";
const IN_WORKTREE: Obstacle = {
  reason: "in a linked worktree, Codex runs only the main checkout's hooks",
  remedy: "In the main checkout, run: subrief install --project --host codex",
};

export const REGISTRAR: Registrar = {
  install: { entries: HOOK_TABLE, findFault },
  files: { global: HOOKS_FILE, project: HOOKS_FILE },
  knownVersions: "0.169 - 0.177",
  events: HOOK_EVENTS,
  routes: {
    hooks: "the command hooks, which send long reports back",
    adopted: "hooks that were written for Claude Code, which send long reports back",
  },
  skill: {
    tool: "spawn_agent",
    notes: [
      "If `spawn_agent` takes a `task_name`, subrief cannot read your message, and markers in it do nothing. Put every fact that the task needs in the message, and to hand a report on, tell the agent to read its path.",
    ],
  },

  samples(cwd) {
    // A session that keeps no rollout needs no file.
    const common = { session_id: "doctor", turn_id: "doctor", model: "none", transcript_path: null, cwd };
    const agent = {
      ...common,
      agent_id: "doctor-agent",
      agent_type: "default",
      last_assistant_message: LONG_SAMPLE,
    };
    return [
      {
        event: "SubagentStart",
        payload: { ...agent, hook_event_name: "SubagentStart" },
        expects: "contract",
      },
      { event: "SubagentStop", payload: { ...agent, hook_event_name: "SubagentStop" }, expects: "send-back" },
    ];
  },

  beforeInstall(scope, machine) {
    if (scope.name === "local") return [];
    if (process.platform === "win32")
      throw new Error("subrief's hooks for Codex CLI need a POSIX shell. Run both inside WSL.");
    const { content } = readJsonFile(scope.settingsPath, "json");
    const notes = [`Codex skips new or changed hooks until you trust them. ${HOW_TO_TRUST}`];
    if (scope.name === "project" && !readHostConfig(machine).trustsProject)
      notes.push("Codex loads a project's hooks only once you have trusted the project too.");
    if (scope.name === "project" && machine.workspace.project !== machine.workspace.projectRoot)
      notes.push("In a linked worktree, Codex runs these hooks only once the main checkout has them too.");
    const hasOthers = ownHooks(content).length < registeredHooks(content).length;
    const staying = HOOK_TABLE.filter((entry) => ownHooks(content).some((hook) => serves(hook, entry)));
    if (staying.length < ownHooks(content).length && hasOthers)
      notes.push("Your other hooks may move up in the file, and then need your trust again.");
    return notes;
  },

  inspect(machine, views) {
    const config = readHostConfig(machine);
    const plugin = enabledPlugin(config);
    const caveats: Problem[] = [];
    /** Adds an obstacle to the caveats, and returns its reason. */
    const report = (subject: string, obstacle: Obstacle | undefined): string | undefined => {
      if (obstacle) caveats.push(fault("registration", `${subject}: ${obstacle.reason}.`, obstacle.remedy));
      return obstacle?.reason;
    };

    // In a worktree or a subfolder, Codex also loads a file that is no scope's own.
    const outer = config.hookFiles
      .filter((path) => !views.some(({ scope }) => scope.settingsPath === path))
      .map((path) => readJsonFile(path, "json"))
      .findLast(({ content }) => ownHooks(content).length > 0);
    const outerFault =
      outer &&
      report(
        `The hooks in ${outer.path} do not run`,
        findIgnored(outer) ?? findDistrust(outer, config, machine),
      );
    const scopes = views.map((view): ScopeView => {
      const { scope, launchers } = view;
      if (launchers.length === 0) return view;
      const isReplaced = scope.name === "project" && !config.hookFiles.includes(scope.settingsPath);
      if (isReplaced && outer) return { ...view, notRun: outerFault ?? IN_WORKTREE.reason };
      const obstacle = isReplaced
        ? IN_WORKTREE
        : findDistrust(readJsonFile(scope.settingsPath, "json"), config, machine);
      return { ...view, notRun: report(`The ${scope.name} hooks do not run`, obstacle) };
    });

    const { version, lastConversation } = readLastRun(machine);
    // An edit since then, such as the giving of trust, may have been the cure for that conversation's silence.
    const edited = lastChange([
      ...[...config.layers, config.requirements].map(({ path }) => path),
      ...config.hookFiles,
    ]);
    return {
      scopes,
      inherited:
        outer && !outerFault
          ? { path: outer.path, ...describeOwnHooks(outer.content, HOOK_TABLE, "project") }
          : undefined,
      switchedOff: report("subrief cannot work here", findOff(config) ?? findHidden(config, machine)),
      plugin,
      pluginNotRun:
        plugin && report("The plugin's hooks do not run", findIdlePlugin(plugin, config, machine)),
      version,
      lastConversation: Number(lastConversation) > edited ? lastConversation : undefined,
      caveats,
    };
  },
};

/** What keeps hooks from their work, as a clause, and the cure for it. */
interface Obstacle {
  reason: string;
  remedy: string;
}

function findIgnored(file: JsonFile): Obstacle | undefined {
  const found = findFault(file);
  return found && { reason: `Codex CLI ignores ${file.path}: ${found.clause}`, remedy: BY_HAND };
}

/** Finds why Codex runs none of a person's hooks. It does not even start with a config that it cannot read. */
function findOff(config: HostConfig): Obstacle | undefined {
  const { layers, requirements } = config;
  const broken = [...layers, requirements].find(({ fault }) => fault);
  if (broken) return { reason: `${broken.path} cannot be read (${broken.fault})`, remedy: BY_HAND };
  const reason =
    requirements.content.allow_managed_hooks_only === true
      ? `allow_managed_hooks_only is set in ${requirements.path}`
      : findSwitch(config, "hooks", "codex_hooks");
  return reason === undefined ? undefined : { reason, remedy: REMOVE_KEY };
}

/** Finds a permission profile under which agents cannot open the briefs or the saved reports that they are told of. */
function findHidden(config: HostConfig, { env, workspace }: Machine): Obstacle | undefined {
  const {
    briefs,
    reports,
    reportDir = workspace.defaults.reportDir,
  } = loadConfig(env, workspace, { plugin: true }).settings;
  const reportFolder = resolveReportDir(reportDir, workspace);
  const needs = [
    {
      isOn: briefs,
      what: "briefs",
      file: join(ownFolderOf(workspace.globalDir, "any"), "brief.md"),
      folder: workspace.dataDir,
    },
    {
      isOn: reports,
      what: "saved reports",
      file: join(reportFolder, "any", "full-report.md"),
      folder: reportFolder,
    },
  ];
  for (const { isOn, what, file, folder } of needs) {
    const profile = isOn && findHidingProfile(config, file, workspace);
    const remedy = `In its filesystem table, add ${JSON.stringify(folder)} = "read", and deny no path above that.`;
    if (profile) return { reason: `${profile} hides ${what} from agents`, remedy };
  }
  return undefined;
}

/** Finds why an enabled plugin's hooks do not run. One that has fired is trusted, even if no record says so. */
function findIdlePlugin(id: string, config: HostConfig, machine: Machine): Obstacle | undefined {
  const off = findSwitch(config, "plugins");
  if (off) return { reason: off, remedy: REMOVE_KEY };
  const hasTrust = Object.keys(tableAt(config.layers, "hooks", "state")).some((key) =>
    key.startsWith(`${id}:`),
  );
  if (hasTrust || HOOK_EVENTS.some((event) => lastFired(machine.workspace.dataDir, event))) return undefined;
  const remedy = `${HOW_TO_TRUST} If none are listed there, run: ${commandFor(machine, "install --global")}`;
  return { reason: `you have not trusted the hooks of ${id}, and they have never fired`, remedy };
}

/** Says what trust subrief's hooks in a file lack, and how to give it. */
function findDistrust(file: JsonFile, config: HostConfig, { workspace }: Machine): Obstacle | undefined {
  const isProjectSkipped = config.hookFiles.includes(file.path) && !config.trustsProject;
  const skipped = ownHooks(file.content).filter(
    (hook) => isProjectSkipped || !trustsHook(config, file.path, hook),
  );
  const events = [...new Set(skipped.map(({ event }) => event))];
  if (events.length === 0 || config.layers.some(({ fault }) => fault)) return undefined;
  // If one of them has fired since either file changed, trust is given in a way that leaves no record, such as a flag.
  const changed = lastChange([file.path, ...config.layers.map(({ path }) => path)]);
  if (events.some((event) => Number(lastFired(workspace.dataDir, event)) > changed)) return undefined;
  if (isProjectSkipped) {
    const remedy = "Start codex here, and trust the project and then its hooks.";
    return { reason: "you have not trusted this project in Codex", remedy };
  }
  const reason = `Codex skips ${events.join(", ")}, which you have not trusted or have turned off`;
  return { reason, remedy: HOW_TO_TRUST };
}

const MAX_ROLLOUTS = 100;

const META = shape({ cli_version: TEXT, timestamp: TEXT });

/** Finds the version that last ran, and when the last conversation with a prompt began here. */
function readLastRun({ workspace, cwd }: Machine): Pick<HostView, "version" | "lastConversation"> {
  const [folder] = rolloutFolders(workspace.globalDir);
  const isPromptedHere = (path: string): boolean => {
    const { cwd: begunIn = folder, isSubagent } = findHeader(path) ?? {};
    const isHere = [cwd, workspace.projectRoot].some((place) => isSameFile(place, begunIn));
    const clue = '"turn_context"';
    return (
      isHere && !isSubagent && findRecord(path, ({ type }) => type === "turn_context", { clue }) !== undefined
    );
  };
  try {
    const names = [...new Bun.Glob("*/*/*/rollout-*.jsonl").scanSync(folder)].sort().slice(-MAX_ROLLOUTS);
    const paths = names.map((name) => join(folder, name));
    const [newest, here] = [paths.findLast(findHeader), paths.findLast(isPromptedHere)].map((path) =>
      read(META, path && recordsIn(path).take(1).toArray()[0]?.payload),
    );
    const began = Date.parse(here?.timestamp ?? "");
    return { version: newest?.cli_version, lastConversation: began ? new Date(began) : undefined };
  } catch {
    // Codex has not run yet, or its folder cannot be listed.
    return {};
  }
}
