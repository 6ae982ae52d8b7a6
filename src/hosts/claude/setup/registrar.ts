import { isPredecessorPlugin } from "../../../predecessors/hooks.ts";
import { register, unregister } from "../../../setup/edit-hook-file.ts";
import { describeOwnHooks, ownHooks } from "../../../setup/hook-file.ts";
import { SKILL_MARK } from "../../../setup/managed-files.ts";
import { refusal } from "../../../setup/plan.ts";
import type { HostView, Machine, ManagedFile, Registrar, Scope } from "../../../setup/registrar.ts";
import { asObject } from "../../../system/json.ts";
import { type JsonFile, readJsonFile } from "../../../system/json-file.ts";
import { checkMod } from "./check-mod.ts";
import { checkReach, checkSettings, outOfReach } from "./check-settings.ts";
import { checkDenyRules } from "./deny-rules.ts";
import { HOOK_TABLE } from "./hook-table.ts";
import { modFiles } from "./mod-files.ts";
import { checkOtherHooks, predecessorHooks } from "./other-hooks.ts";
import { checkCommands, findShell } from "./probe.ts";
import { findScopes, readMergedSettings } from "./settings.ts";
import { findSettingsFault } from "./settings-faults.ts";

import delegateSkill from "./skills/delegate.md" with { type: "text" };
import setupSkill from "./skills/setup.md" with { type: "text" };

export const SKILLS: readonly ManagedFile[] = [
  { path: "skills/subrief-delegate/SKILL.md", content: `${delegateSkill}\n${SKILL_MARK}\n` },
  { path: "skills/subrief-setup/SKILL.md", content: `${setupSkill}\n${SKILL_MARK}\n` },
];

export const REGISTRAR: Registrar = {
  title: "Claude Code",
  events: [...new Set(HOOK_TABLE.map(({ event }) => event))],
  routes: {
    mod: "the mod, which delivers digests",
    hooks: "the command hooks, which send long reports back",
  },
  standIn: { route: "mod", events: ["PreToolUse", "SubagentStop", "PostToolUse", "PostToolUseFailure"] },
  // The project and local scopes share a folder that may be committed, so neither writes a path there.
  managedFiles: (scope, launcher) => [
    ...SKILLS,
    ...modFiles(scope.name === "global" ? launcher : "portable"),
  ],
  scopes: findScopes,
  inspect,
  installNotes,
  assertLoadable: (scope) => void readLoadableSettings(scope),

  register(scope, { launcher, replacesPredecessors }, workspace) {
    const file = readLoadableSettings(scope);
    const replaced = replacesPredecessors
      ? predecessorHooks(file.content).filter((hook) => !hook.isShared)
      : [];
    return register(file, { table: HOOK_TABLE, launcher, replaced }, workspace);
  },

  unregister(scope, workspace) {
    const file = readJsonFile(scope.settingsPath, "json");
    // A faulty file is in the way only if subrief could be in it.
    if (file.fault && (file.bytes === undefined || file.text.includes("subrief"))) {
      throw ignoredSettings(file, file.fault);
    }
    return unregister(file, workspace);
  },

  async examine(machine) {
    const settings = readMergedSettings(machine);
    return [
      ...checkSettings(settings),
      ...(await checkCommands(settings, machine)),
      ...checkOtherHooks(settings, machine.workspace),
    ];
  },
};

function inspect(machine: Machine): HostView {
  const client = readMergedSettings(machine);
  const { scopes, env, hooksDisabledBy, plugin, plugins, inherited, policy, start } = client;
  const isTeams = (id: string): boolean =>
    scopes.some(({ scope, file }) => scope.name === "project" && asObject(file.content.enabledPlugins)?.[id]);
  const isInUse = plugin !== undefined || client.loaded.some(({ content }) => ownHooks(content).length > 0);
  return {
    scopes: scopes.map(({ scope, file, ignored, isInReach }) => ({
      scope,
      exists: file.bytes !== undefined,
      ignored: ignored?.clause,
      notRun: policy.hooks ?? (isInReach ? undefined : outOfReach(file.path, start)),
      ...describeOwnHooks(file.content, HOOK_TABLE, scope.name),
      predecessors: predecessorHooks(file.content),
    })),
    env,
    switchedOff: hooksDisabledBy && `disableAllHooks is set in ${hooksDisabledBy}`,
    plugin,
    pluginNotRun: policy.plugin,
    inherited: inherited && {
      path: inherited.path,
      ...describeOwnHooks(inherited.content, HOOK_TABLE, "local"),
    },
    predecessorPlugins: plugins.filter(isPredecessorPlugin).map((id) => ({
      id,
      disableCommand: `claude plugin disable ${id}${isTeams(id) ? " --scope local" : ""}`,
    })),
    caveats: [
      ...checkReach(client, machine),
      ...checkMod(client, machine),
      ...(isInUse ? checkDenyRules(client, machine) : []),
    ],
    lastConversation: client.lastConversation,
  };
}

/** Reads a scope's settings, and throws if the client would not load them. A value that a later client may know passes. */
function readLoadableSettings({ settingsPath }: Scope): JsonFile {
  const file = readJsonFile(settingsPath, "json");
  const found = findSettingsFault(file);
  if (found && !found.isDoubtful) throw ignoredSettings(file, found.clause);
  return file;
}

/** Says what the plan of an install should warn of. */
function installNotes(scope: Scope, { env }: Machine): string[] {
  const doubt = findSettingsFault(readJsonFile(scope.settingsPath, "json"))?.clause;
  const failure = "PowerShell gets these hook lines and shows an error at every prompt";
  return [
    doubt && `Unless your Claude Code is newer than subrief, it ignores ${scope.settingsPath}: ${doubt}.`,
    findShell(env) === undefined && `Git Bash was not found. Until you install Git for Windows, ${failure}.`,
    scope.name === "project" &&
      `Teammates on Windows need Git Bash. Without it, ${failure}; --local spares them that.`,
  ].filter((note) => typeof note === "string");
}

function ignoredSettings({ path, bytes }: JsonFile, fault: string): Error {
  // A file that subrief could not open, such as a very large one, may still load in the client.
  if (bytes === undefined) return refusal(path, fault);
  return refusal(path, fault, "Claude Code ignores such a file, hooks and all. Fix it, then run this again.");
}
