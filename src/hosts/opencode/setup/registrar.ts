import { existsSync } from "node:fs";
import { join } from "node:path";
import { CONFIG_FILE, LOCAL_CONFIG_FILE, type Workspace } from "../../../config/workspace.ts";
import { MANAGED_MARK, managedFilesStep, SKILL_MARK } from "../../../setup/managed-files.ts";
import { refusal } from "../../../setup/plan.ts";
import {
  type FileChange,
  type HostView,
  type Machine,
  type Registrar,
  SCOPE_NAMES,
  type Scope,
  type ScopeView,
} from "../../../setup/registrar.ts";
import { isSameFile, readBytes, readSmallFile } from "../../../system/files.ts";
import type { Env } from "../../../system/process.ts";
import { launcherIn, pluginText } from "./plugin-file.ts";
import { checkExecutables } from "./probe.ts";
import delegateSkill from "./skills/delegate.md" with { type: "text" };
import setupSkill from "./skills/setup.md" with { type: "text" };

const LOCAL_PLUGIN = "subrief.local.js";

export const REGISTRAR: Registrar = {
  title: "OpenCode",
  events: ["UserPrompt", "TaskCall", "TaskReport"],
  routes: { plugin: "the plugin" },
  managedFiles: () => [
    { path: "skills/subrief-delegate/SKILL.md", content: `${delegateSkill}\n${SKILL_MARK}\n` },
    { path: "skills/subrief-setup/SKILL.md", content: `${setupSkill}\n${SKILL_MARK}\n` },
  ],
  scopes: findScopes,
  inspect,
  // subrief neither reads nor edits the client's own config, so no state of it is in the way.
  assertLoadable() {},

  register(scope, { launcher }) {
    const before = readBytes(scope.settingsPath);
    if (before && !before.includes(MANAGED_MARK)) {
      if (launcherIn(before.toString())) return [];
      throw refusal(scope.settingsPath, "it is not subrief's plugin", "Rename it, then run this again.");
    }
    const wanted = pluginText(launcher);
    const changes = ignoreChanges(scope, "present");
    if (!isSameText(before?.toString(), wanted))
      changes.push(pluginChange(scope, before, Buffer.from(wanted)));
    return changes;
  },

  unregister(scope) {
    const before = readBytes(scope.settingsPath);
    const changes = ignoreChanges(scope, "gone");
    if (before?.includes(MANAGED_MARK)) return [pluginChange(scope, before, undefined), ...changes];
    if (before === undefined || !launcherIn(before.toString())) return changes;
    throw refusal(scope.settingsPath, "it holds your own edits", "Delete or move it, then run this again.");
  },

  installNotes({ folder }) {
    if (existsSync(join(folder, "node_modules", "@opencode-ai", "plugin"))) return [];
    return [
      `Before it loads any plugin, OpenCode fetches a package from npm into ${folder}. Until that has worked once, ` +
        "each start without a network takes about 70 seconds longer. To skip the wait, set npm_config_offline=true.",
    ];
  },

  examine: (machine) => checkExecutables(inspect(machine), machine),
};

function findScopes({ home, globalDir, projectDir }: Workspace): Scope[] {
  // The client loads `~/.opencode` in every project, so that is no project's own folder.
  const isGlobal = [globalDir, join(home, ".opencode")].some((folder) => isSameFile(folder, projectDir));
  return SCOPE_NAMES.filter((name) => name === "global" || !isGlobal).map((name) => {
    const folder = name === "global" ? globalDir : projectDir;
    return {
      name,
      folder,
      settingsPath: join(folder, "plugins", name === "local" ? LOCAL_PLUGIN : "subrief.js"),
      configPath: join(folder, name === "local" ? LOCAL_CONFIG_FILE : CONFIG_FILE),
    };
  });
}

function inspect({ env, workspace }: Machine): HostView {
  return {
    scopes: findScopes(workspace).map((scope) => inspectScope(scope, env)),
    env,
    switchedOff: isSet(env.OPENCODE_PURE) ? "OPENCODE_PURE is set, so OpenCode loads no plugin" : undefined,
    plugin: undefined,
    predecessorPlugins: [],
  };
}

function inspectScope(scope: Scope, env: Env): ScopeView {
  const text = readSmallFile(scope.settingsPath);
  const launcher = launcherIn(text ?? "");
  const isSkipped = scope.name !== "global" && isSet(env.OPENCODE_DISABLE_PROJECT_CONFIG);
  const wanted = launcher && pluginText(scope.name === "project" ? "portable" : launcher);
  return {
    scope,
    exists: text !== undefined,
    ignored: undefined,
    notRun: isSkipped ? "OPENCODE_DISABLE_PROJECT_CONFIG is set" : undefined,
    launchers: launcher ? [launcher] : [],
    hooks: { wired: launcher ? 1 : 0, expected: 1 },
    isOutdated: wanted !== undefined && text?.includes(MANAGED_MARK) === true && !isSameText(text, wanted),
    predecessors: [],
  };
}

function pluginChange(scope: Scope, before: Buffer | undefined, after: Buffer | undefined): FileChange {
  return { path: scope.settingsPath, kind: "managed", before, after, within: scope.folder, details: [] };
}

/** Plans the file that keeps the local plugin, and itself, out of git. That plugin holds a path of this machine. */
function ignoreChanges({ name, folder }: Scope, goal: "present" | "gone"): FileChange[] {
  const file = { path: "plugins/.gitignore", content: `# ${MANAGED_MARK}\n/.gitignore\n/${LOCAL_PLUGIN}\n` };
  return name === "local" ? managedFilesStep([file], folder, goal).changes : [];
}

/** Git may have checked the plugin out with other line ends. */
function isSameText(present: string | undefined, wanted: string): boolean {
  return present?.replaceAll("\r\n", "\n") === wanted;
}

/** Reads a switch as the client does. */
function isSet(value: string | undefined): boolean {
  return /^(?:true|1)$/i.test(value ?? "");
}
