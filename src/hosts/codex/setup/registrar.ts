import type { Workspace } from "../../../config/workspace.ts";
import { lastFired } from "../../../ledger/files.ts";
import { lastChange } from "../../../setup/activity.ts";
import { hookCommand } from "../../../setup/hook-command.ts";
import { type HookEntry, ownHooks, registeredHooks, serves } from "../../../setup/hook-file.ts";
import type { SettingsFault } from "../../../setup/registrar.ts";
import {
  commandFor,
  fault,
  LONG_SAMPLE,
  type Problem,
  type Registrar,
  type Scope,
  type ScopeView,
  warning,
} from "../../../setup/registrar.ts";
import { type JsonFile, readJsonFile } from "../../../system/json-file.ts";
import { HOOK_EVENTS, HOOKS_FILE } from "../workspace.ts";
import {
  type ClientConfig,
  enabledPlugin,
  hasHooksOff,
  readClientConfig,
  trustsHook,
  trustsProject,
} from "./client-config.ts";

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

  beforeInstall(scope, { workspace }) {
    if (scope.name === "local") return [];
    if (process.platform === "win32")
      throw new Error("subrief's hooks for Codex CLI need a POSIX shell. Run both inside WSL.");
    const { content } = readJsonFile(scope.settingsPath, "json");
    const notes = [`Codex skips new or changed hooks until you trust them. ${HOW_TO_TRUST}`];
    if (scope.name === "project" && !trustsProject(readClientConfig(workspace), workspace))
      notes.push("Codex loads a project's hooks only once you have trusted the project too.");
    const hasOthers = ownHooks(content).length < registeredHooks(content).length;
    const staying = HOOK_TABLE.filter((entry) => ownHooks(content).some((hook) => serves(hook, entry)));
    if (staying.length < ownHooks(content).length && hasOthers)
      notes.push("Your other hooks may move up in the file, and then need your trust again.");
    return notes;
  },

  inspect(machine, views) {
    const { workspace } = machine;
    const client = readClientConfig(workspace);
    const caveats: Problem[] = [];
    const scopes = views.map((view): ScopeView => {
      const { scope, launchers } = view;
      const distrust = launchers.length > 0 ? findDistrust(scope, client, workspace) : undefined;
      if (distrust)
        caveats.push(
          fault("registration", `The ${scope.name} hooks do not run: ${distrust.reason}.`, distrust.remedy),
        );
      return { ...view, notRun: distrust?.reason };
    });
    const plugin = enabledPlugin(client);
    const switchedOff = hasHooksOff(client) ? `features.hooks is false in ${client.path}` : undefined;
    if (switchedOff)
      caveats.push(fault("settings", `${switchedOff}.`, "Remove that key, or set it to true."));
    if (client.fault)
      caveats.push(
        warning("settings", `${client.path} cannot be read: ${client.fault}`, "Correct the file by hand."),
      );
    if (plugin && !HOOK_EVENTS.some((event) => lastFired(workspace.dataDir, event))) {
      const remedy = `${HOW_TO_TRUST} If none are listed there, run: ${commandFor(machine, "install --global")}`;
      caveats.push(warning("registration", `The hooks of the plugin ${plugin} have never fired.`, remedy));
    }
    return { scopes, switchedOff, plugin, caveats };
  },
};

/** Says why Codex would skip every hook in a file. */
function findFault({ fault, bytes, text, content }: JsonFile): SettingsFault | undefined {
  if (fault) return { clause: fault };
  if (bytes && !bytes.equals(Buffer.from(text)))
    return { clause: "it is not plain UTF-8 without a byte order mark" };
  const unknown = Object.keys(content).find((key) => key !== "hooks" && key !== "description");
  return unknown === undefined ? undefined : { clause: `it has the unknown key ${JSON.stringify(unknown)}` };
}

/** Says what trust subrief's hooks in a file lack, and how to give it. */
function findDistrust(
  scope: Scope,
  client: ClientConfig,
  workspace: Workspace,
): { reason: string; remedy: string } | undefined {
  const file = readJsonFile(scope.settingsPath, "json");
  const isProjectSkipped = scope.name === "project" && !trustsProject(client, workspace);
  const skipped = ownHooks(file.content).filter(
    (hook) => isProjectSkipped || !trustsHook(client, file.path, hook),
  );
  const events = [...new Set(skipped.map(({ event }) => event))];
  if (events.length === 0 || client.fault) return undefined;
  // If one of them has fired since either file changed, trust is given in a way that leaves no record, such as a flag.
  if (
    events.some((event) => Number(lastFired(workspace.dataDir, event)) > lastChange([file.path, client.path]))
  )
    return undefined;
  if (isProjectSkipped) {
    const remedy = "Start codex here, and trust the project and then its hooks.";
    return { reason: "you have not trusted this project in Codex", remedy };
  }
  const reason = `Codex skips ${events.join(", ")}, which you have not trusted or have turned off`;
  return { reason, remedy: HOW_TO_TRUST };
}
