// Reads and plans subrief's registration with any host, from what that host's `Registrar` states.

import { existsSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { CONFIG_FILE, LOCAL_CONFIG_FILE } from "../config/workspace.ts";
import { isSameFile, readBytes, readSmallFile } from "../system/files.ts";
import type { JsonFile } from "../system/json-file.ts";
import { readJsonFile } from "../system/json-file.ts";
import type { HookFileGoal } from "./edit-hook-file.ts";
import { addOwnHooks, removeOwnHooks } from "./edit-hook-file.ts";
import type { Launcher } from "./hook-command.ts";
import { describeOwnHooks } from "./hook-file.ts";
import { MANAGED_MARK, managedFilesStep, managedStates } from "./managed-files.ts";
import { refusal } from "./plan.ts";
import type {
  FileChange,
  HostView,
  Machine,
  ManagedFile,
  OwnFile,
  Registrar,
  Scope,
  ScopeView,
} from "./registrar.ts";
import { SCOPE_NAMES } from "./registrar.ts";
import delegateSkill from "./skills/delegate.md" with { type: "text" };
import setupSkill from "./skills/setup.md" with { type: "text" };

/** Lists the scopes that exist here. In the home folder a host's own folder is the global one, so there is no other. */
export function findScopes({ workspace, registrar: { files } }: Machine): Scope[] {
  const { home, globalDir, projectRoot, projectDir, project, projectFolder } = workspace;
  const scopes = SCOPE_NAMES.map((name): Scope => {
    const folder = name === "global" ? globalDir : projectDir;
    const configPath =
      name === "local"
        ? localConfigPath(projectDir, join(project, projectFolder))
        : join(folder, CONFIG_FILE);
    return { name, folder, settingsPath: join(folder, files[name] ?? files.project), configPath };
  });
  const isDistinct = ({ folder, settingsPath }: Scope): boolean =>
    projectRoot !== home &&
    !isSameFile(folder, globalDir) &&
    !isSameFile(settingsPath, join(globalDir, files.global));
  return scopes.filter((scope) => scope.name === "global" || isDistinct(scope));
}

/** Returns the main checkout's local config, which holds in every worktree, unless this worktree has its own. */
function localConfigPath(folder: string, mainFolder: string): string {
  return join(existsSync(join(folder, LOCAL_CONFIG_FILE)) ? folder : mainFolder, LOCAL_CONFIG_FILE);
}

/** Reads what the host's settings say of subrief. */
export function inspect(machine: Machine): HostView {
  const scopes = findScopes(machine).map((scope) => inspectScope(scope, machine));
  return {
    scopes,
    env: machine.env,
    predecessorPlugins: [],
    caveats: [],
    ...machine.registrar.inspect?.(machine, scopes),
  };
}

function inspectScope(scope: Scope, { registrar: { install, files }, workspace }: Machine): ScopeView {
  const view = { scope, ignored: undefined, predecessors: [] };
  if (files[scope.name] === undefined)
    return { ...view, launchers: [], hooks: { wired: 0, expected: 0 }, isOutdated: false };
  if ("entries" in install) {
    const file = readJsonFile(scope.settingsPath, "json");
    const { clause, isDoubtful } = install.findFault(file) ?? {};
    return {
      ...view,
      ...describeOwnHooks(file.content, install.entries, scope.name),
      ignored: clause,
      isDoubtful,
      predecessors: install.findPredecessors?.(file.content, workspace) ?? [],
    };
  }
  const launcher = install.launcherIn(readSmallFile(scope.settingsPath) ?? "");
  const [file] = managedStates(
    ownFiles(scope, install, (scope.name !== "project" && launcher) || "portable"),
    scope.folder,
  );
  const launchers = launcher ? [launcher] : [];
  return {
    ...view,
    launchers,
    hooks: { wired: launchers.length, expected: 1 },
    isOutdated: file?.state === "outdated",
  };
}

/** Throws if the host would not load a scope's hook file. A value that a later host may know passes. */
export function assertLoadable({ settingsPath }: Scope, { registrar: { install }, title }: Machine): void {
  if (!("entries" in install)) return;
  const file = readJsonFile(settingsPath, "json");
  const found = install.findFault(file);
  if (found && !found.isDoubtful) throw ignoredFile(file, found.clause, title);
}

function ignoredFile({ path, bytes, text }: JsonFile, clause: string, title: string): Error {
  // A file that subrief could not read, such as a very large one, may still load in the host.
  if (!bytes || !text) return refusal(path, clause);
  return refusal(path, clause, `${title} ignores such a file, hooks and all. Fix it, then run this again.`);
}

/** Plans the changes that add or refresh subrief's registration in a scope. Throws if that cannot be done safely. */
export function register(scope: Scope, goal: Omit<HookFileGoal, "table">, machine: Machine): FileChange[] {
  const { install, files } = machine.registrar;
  if (files[scope.name] === undefined) {
    // Its config can still set a budget for hooks that are registered elsewhere.
    if (isRegistered(inspect(machine))) return [];
    throw new Error(
      `${machine.title} has no hooks file for one person in a project. Use --project or --global.`,
    );
  }
  if ("entries" in install) {
    const file = readJsonFile(scope.settingsPath, "json");
    return addOwnHooks(file, { ...goal, table: install.entries }, machine.workspace);
  }
  const text = readBytes(scope.settingsPath)?.toString();
  if (text !== undefined && !text.includes(MANAGED_MARK) && !install.launcherIn(text))
    throw refusal(scope.settingsPath, "it is not subrief's file", "Rename it, then run this again.");
  return managedFilesStep(ownFiles(scope, install, goal.launcher).reverse(), scope.folder, "present").changes;
}

/** Plans the changes that remove that registration. Throws if that cannot be done safely. */
export function unregister(
  scope: Scope,
  { registrar: { install, files }, workspace, title }: Machine,
): FileChange[] {
  if (files[scope.name] === undefined) return [];
  if ("entries" in install) {
    const file = readJsonFile(scope.settingsPath, "json");
    // A faulty file is in the way only if subrief could be in it.
    if (file.fault && (!file.text || file.text.includes("subrief")))
      throw ignoredFile(file, file.fault, title);
    return removeOwnHooks(file, workspace);
  }
  const text = readBytes(scope.settingsPath)?.toString() ?? "";
  if (!text.includes(MANAGED_MARK) && install.launcherIn(text))
    throw refusal(scope.settingsPath, "it holds your own edits", "Delete or move it, then run this again.");
  return managedFilesStep(ownFiles(scope, install, "portable").reverse(), scope.folder, "gone").changes;
}

/** Lists the file that registers subrief. A local one holds a path of this machine, so a second file keeps it out of git. */
function ownFiles(
  { name, folder, settingsPath }: Scope,
  install: OwnFile,
  launcher: Launcher,
): ManagedFile[] {
  const path = relative(folder, settingsPath);
  const ignore = {
    path: join(dirname(path), ".gitignore"),
    content: `# ${MANAGED_MARK}\n/.gitignore\n/${basename(path)}\n`,
  };
  return [{ path, content: install.text(launcher) }, ...(name === "local" ? [ignore] : [])];
}

export function isRegistered({ scopes, plugin, inherited }: HostView): boolean {
  return Boolean(plugin || inherited) || scopes.some(({ launchers }) => launchers.length > 0);
}

/** Lists the skills and shims that subrief writes whole into a scope's folder. `launcher` is that of the scope's hooks. */
export function managedFiles(
  scope: Scope,
  launcher: Launcher,
  { registrar, hostFlag }: Machine,
): ManagedFile[] {
  if (registrar.files[scope.name] === undefined) return [];
  return [...skillsFor(registrar, hostFlag), ...(registrar.moreFiles?.(scope, launcher) ?? [])];
}

/** Returns the two skills, in the words that fit one host. */
export function skillsFor({ skill }: Registrar, hostFlag: string | undefined): ManagedFile[] {
  const words: Record<string, string> = {
    tool: skill.tool,
    notes: skill.notes.map((note) => `- ${note}`).join("\n"),
    host: hostFlag
      ? `Add \`--host ${hostFlag}\` to every \`subrief\` command.`
      : "Other hosts load this skill too. There, add `--host` and that host's name to every `subrief` command.",
  };
  return Object.entries({ delegate: delegateSkill, setup: setupSkill }).map(([name, text]) => ({
    path: `skills/subrief-${name}/SKILL.md`,
    content: `${text.replace(/\{\{(\w+)\}\}/g, (_, key: string) => words[key] ?? "")}\n<!-- ${MANAGED_MARK} -->\n`,
  }));
}
