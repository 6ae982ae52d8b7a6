import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Workspace } from "../../../config/workspace.ts";
import { isPredecessorPlugin } from "../../../predecessors/hooks.ts";
import { EXECUTABLE } from "../../../setup/binary.ts";
import { describeOwnHooks, ownHooks } from "../../../setup/hook-file.ts";
import type { Registrar } from "../../../setup/registrar.ts";
import { LONG_SAMPLE } from "../../../setup/registrar.ts";
import { isExecutable, listFolder } from "../../../system/files.ts";
import { OBJECT, read } from "../../../system/shape.ts";
import { checkDenyRules, checkMod, checkReach, checkSettings, outOfReach } from "./checks.ts";
import { HOOK_TABLE, modFiles } from "./hook-table.ts";
import { checkOtherHooks, pluginListOf, pluginRootOf, predecessorHooks } from "./other-hooks.ts";
import { readMergedSettings } from "./settings.ts";
import { findSettingsFault } from "./settings-faults.ts";

export const REGISTRAR: Registrar = {
  install: { entries: HOOK_TABLE, findFault: findSettingsFault, findPredecessors: predecessorHooks },
  files: { global: "settings.json", project: "settings.json", local: "settings.local.json" },
  knownVersions: "2.1.x",
  events: [...new Set(HOOK_TABLE.map(({ event }) => event))],
  routes: {
    mod: "the mod, which delivers summaries",
    hooks: "the command hooks, which send long reports back",
  },
  standIn: { route: "mod", events: ["PreToolUse", "SubagentStop", "PostToolUse", "PostToolUseFailure"] },
  skill: {
    tool: "the Agent tool",
    notes: ["If the work needs nearly all of the conversation, a fork is better: it inherits everything."],
  },
  // The project and local scopes share a folder that may be committed, so neither writes a path there.
  moreFiles: (scope, launcher) => modFiles(scope.name === "global" ? launcher : "portable"),

  samples(cwd) {
    const common = {
      session_id: "doctor",
      transcript_path: join(cwd, "doctor.jsonl"),
      cwd,
      permission_mode: "default",
    };
    const agent = {
      ...common,
      agent_id: "doctor",
      agent_type: "general-purpose",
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

  inspect(machine, views) {
    const settings = readMergedSettings(machine);
    const { scopes, env, hooksDisabledBy, plugin, plugins, inherited, policy, start, last } = settings;
    const isTeams = (id: string): boolean =>
      scopes.some(
        ({ scope, file }) => scope.name === "project" && read(OBJECT, file.content.enabledPlugins)?.[id],
      );
    const isAbsent =
      plugin && existsSync(pluginListOf(machine.workspace)) && !pluginRootOf(plugin, machine.workspace);
    const isInUse =
      plugin !== undefined || settings.loaded.some(({ content }) => ownHooks(content).length > 0);
    return {
      scopes: views.map((view, index) => ({
        ...view,
        ignored: scopes[index]?.ignored?.clause,
        notRun:
          policy.hooks ?? (scopes[index]?.isInReach ? undefined : outOfReach(view.scope.settingsPath, start)),
      })),
      env,
      version: last?.version,
      lastConversation: last?.began,
      switchedOff: hooksDisabledBy && `disableAllHooks is set in ${hooksDisabledBy}`,
      plugin,
      pluginBinary: plugin && carriedBinary(plugin, machine.workspace),
      pluginNotRun:
        policy.plugin ?? (isAbsent ? `the plugin ${plugin} is enabled, but not installed` : undefined),
      inherited: inherited && {
        path: inherited.path,
        ...describeOwnHooks(inherited.content, HOOK_TABLE, "local"),
      },
      predecessorPlugins: plugins.filter(isPredecessorPlugin).map((id) => ({
        id,
        disableCommand: `claude plugin disable ${id}${isTeams(id) ? " --scope local" : ""}`,
      })),
      caveats: [
        ...checkReach(settings, machine),
        ...checkMod(settings, machine),
        ...(isInUse ? checkDenyRules(settings, machine) : []),
      ],
    };
  },

  examine(machine) {
    const settings = readMergedSettings(machine);
    return [...checkSettings(settings), ...checkOtherHooks(settings, machine.workspace)];
  },
};

/** Finds the executable that npm has installed inside subrief's plugin. A plugin from git has none. */
function carriedBinary(plugin: string, workspace: Workspace): string | undefined {
  const root = pluginRootOf(plugin, workspace);
  const packages =
    root === undefined
      ? []
      : listFolder(join(root, "node_modules")).filter((name) => name.startsWith("subrief-"));
  return packages.map((name) => join(root ?? "", "node_modules", name, "bin", EXECUTABLE)).find(isExecutable);
}
