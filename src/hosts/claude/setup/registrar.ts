import { isPredecessorPlugin } from "../../../predecessors/hooks.ts";
import { register, unregister } from "../../../setup/edit-hook-file.ts";
import { describeOwnHooks } from "../../../setup/hook-file.ts";
import { SKILL_MARK } from "../../../setup/managed-files.ts";
import { refusal } from "../../../setup/plan.ts";
import {
  type Finding,
  fault,
  type HostView,
  type Machine,
  type ManagedFile,
  type Registrar,
  type Scope,
} from "../../../setup/registrar.ts";
import { errorMessage } from "../../../system/errors.ts";
import { type JsonFile, readJsonFile } from "../../../system/json-file.ts";
import { HOOK_EVENTS } from "../payload.ts";
import { HOOK_TABLE } from "./hook-table.ts";
import { modFiles } from "./mod-files.ts";
import { checkOtherHooks, predecessorHooks } from "./other-hooks.ts";
import { checkCommands } from "./probe.ts";
import { findScopes, findShapeFault, type MergedSettings, readMergedSettings } from "./settings.ts";

import delegateSkill from "./skills/delegate.md" with { type: "text" };
import setupSkill from "./skills/setup.md" with { type: "text" };

export const SKILLS: readonly ManagedFile[] = [
  { path: "skills/subrief-delegate/SKILL.md", content: `${delegateSkill}\n${SKILL_MARK}\n` },
  { path: "skills/subrief-setup/SKILL.md", content: `${setupSkill}\n${SKILL_MARK}\n` },
];

export const REGISTRAR: Registrar = {
  title: "Claude Code",
  events: HOOK_EVENTS,
  routes: {
    mod: "the mod, which delivers digests",
    hooks: "the command hooks, which send long reports back",
  },
  // The project and local scopes share a folder that may be committed, so neither writes a path there.
  managedFiles: (scope, launcher) => [
    ...SKILLS,
    ...modFiles(scope.name === "global" ? launcher : "portable"),
  ],
  scopes: findScopes,
  inspect,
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
      throw ignoredSettings(file.path, file.fault);
    }
    return unregister(file, workspace);
  },

  async examine(machine) {
    const settings = readMergedSettings(machine);
    return [
      ...checkSettings(settings),
      ...(await checkCommands(settings, machine).catch(untried)),
      ...checkOtherHooks(settings, machine.workspace),
    ];
  },
};

function inspect(machine: Machine): HostView {
  const { scopes, env, hooksDisabledBy, plugin, plugins } = readMergedSettings(machine);
  return {
    scopes: scopes.map(({ scope, file, ignored }) => ({
      scope,
      exists: file.bytes !== undefined,
      ignored,
      ...describeOwnHooks(file.content, HOOK_TABLE, scope.name),
      predecessors: predecessorHooks(file.content),
    })),
    env,
    switchedOff: hooksDisabledBy && `disableAllHooks is set in ${hooksDisabledBy}`,
    plugin,
    predecessorPlugins: plugins
      .filter(isPredecessorPlugin)
      .map((id) => ({ id, disableCommand: `claude plugin disable ${id}` })),
  };
}

/** Reads a scope's settings, and throws if the client would not load them. */
function readLoadableSettings({ settingsPath }: Scope): JsonFile {
  const file = readJsonFile(settingsPath, "json");
  const fault = file.fault ?? findShapeFault(file);
  if (fault) throw ignoredSettings(file.path, fault);
  return file;
}

function ignoredSettings(path: string, fault: string): Error {
  return refusal(path, fault, "Claude Code ignores such a file, hooks and all. Fix it, then run this again.");
}

/** Finds what makes the client skip every hook in a file, or all hooks. */
function checkSettings({ scopes, hooksDisabledBy }: MergedSettings): Finding[] {
  const findings = scopes.flatMap(({ file, ignored }) =>
    ignored
      ? [fault("settings", `Claude Code ignores ${file.path}: ${ignored}.`, "Correct the file by hand.")]
      : [],
  );
  if (hooksDisabledBy) {
    findings.push(
      fault(
        "settings",
        `disableAllHooks is set in ${hooksDisabledBy}.`,
        "Remove that key, or set it to false.",
      ),
    );
  }
  return findings;
}

function untried(error: unknown): Finding[] {
  return [
    fault(
      "probe",
      `The hooks could not be tried: ${errorMessage(error)}`,
      "Point TMPDIR at a folder that you can write in.",
    ),
  ];
}
