import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import { isExecutable, isWritableFolder } from "../system/files.ts";
import { readJsonFile } from "../system/json-file.ts";
import { binaryLink, findWithoutPath, isInPackageCache, needsCopy, placesOnPath } from "./binary.ts";
import { configValues, planConfigEdit, thresholdsAfter, writeConfig } from "./config-step.ts";
import { managedFilesStep } from "./managed-files.ts";
import type { ConfigEdit } from "./plan.ts";
import { isRemoval, isSameContent, type ScopePlan, type SetupRequest } from "./plan.ts";
import { commandFor, type Machine, type Scope, type ScopeView } from "./registrar.ts";
import { assertLoadable, findScopes, inspect, managedFiles, register, unregister } from "./registration.ts";
import { excludeStep, withLinksNamed } from "./repository.ts";

/** Reads the present state and says what would change. Writes nothing; throws if any scope cannot be done. */
export function makePlans(request: SetupRequest | ConfigEdit, machine: Machine): ScopePlan[] {
  const scopes = findScopes(machine);
  const absent = request.scopes.find((name) => !scopes.some((scope) => scope.name === name));
  if (absent && !request.scopes.includes("global")) {
    const clash = `The ${absent} settings of ${machine.workspace.projectRoot} would be the global ones.`;
    throw new Error(`${clash} Run this in a project's folder, or use --global.`);
  }
  // The project and local scopes share files, and each is changed once.
  const planned = new Set<string>();
  return scopes
    .filter(({ name }) => request.scopes.includes(name))
    .map((scope) => {
      const plan = planScope(request, scope, machine);
      const changes = plan.changes.filter(
        ({ path, before, after }) => !planned.has(path) && !isSameContent(before, after),
      );
      for (const { path } of changes) planned.add(path);
      return withLinksNamed({ ...plan, changes }, machine, isRemoval(request.mode));
    });
}

function planScope(request: SetupRequest | ConfigEdit, scope: Scope, machine: Machine): ScopePlan {
  if (request.mode === "config") return planConfigEdit(request, scope, machine);
  if (isRemoval(request.mode)) return planRemoval(request, scope, machine);
  if (request.mode === "install" || request.mode === "upgrade") return planInstall(request, scope, machine);
  // Turning off must work whatever state the settings are in.
  if (request.mode === "enable") assertLoadable(scope, machine);
  const config = readJsonFile(scope.configPath, "jsonc");
  const values = configValues(request, { scope, config, legacy: [] }, machine);
  const thresholds = thresholdsAfter(values, scope, machine);
  const changes = [...excludeStep(scope, machine.workspace, "present"), ...writeConfig(config, values)];
  const notes = request.mode === "disable" && changes.length > 0 ? personalAlternative(scope, machine) : [];
  return { scope, changes, notes, thresholds, removes: false };
}

/** Says that turning off the project's scope reaches the whole team, since a bare `disable` may have chosen it. */
function personalAlternative({ name }: Scope, machine: Machine): string[] {
  const hasLocal = findScopes(machine).some((scope) => scope.name === "local");
  if (name !== "project" || !hasLocal) return [];
  return [
    `This holds for all who clone the project. For you alone, use: ${commandFor(machine, "disable --local")}`,
  ];
}

/** Plans `install` and `upgrade`. The hooks come last, so that an interrupted run leaves none without their config. */
function planInstall(request: SetupRequest, scope: Scope, machine: Machine): ScopePlan {
  const { registrar, workspace } = machine;
  assertLoadable(scope, machine);
  const view = inspect(machine).scopes.find((seen) => seen.scope.name === scope.name);
  const config = readJsonFile(scope.configPath, "jsonc");
  if (request.mode === "upgrade" && !view?.launchers.length) {
    throw new Error(
      `There is nothing to upgrade in ${scope.settingsPath}. Run: ${commandFor(machine, `install --${scope.name}`)}`,
    );
  }
  const legacy = view?.predecessors ?? [];
  const replaced =
    request.mode === "install" && !request.keepLegacy ? legacy.filter((hook) => !hook.isShared) : [];
  const values = configValues(request, { scope, config, legacy }, machine);
  const thresholds = thresholdsAfter(values, scope, machine);
  const isAsked = (request.choices.passTokens ?? request.choices.fileTokens) !== undefined;
  if (isAsked && thresholds.passTokens > thresholds.fileTokens) {
    const pair = `--pass (${thresholds.passTokens}) must not be above --file (${thresholds.fileTokens})`;
    throw new Error(`Nothing was changed: ${pair}. Give both, the smaller one first.`);
  }

  const launcher = scope.name === "project" ? "portable" : { binary: machine.binary };
  const skills = managedFilesStep(managedFiles(scope, launcher, machine), scope.folder, "present");
  const hooks = register(scope, { launcher, replaced }, machine);
  const notes = [...skills.notes, ...legacy.filter((hook) => !replaced.includes(hook)).map(keptNote)];
  if (view?.ignored)
    notes.push(
      `Unless your ${machine.title} is newer than subrief, it ignores ${scope.settingsPath}: ${view.ignored}.`,
    );
  const isIgnored = hooks.some(({ path }) => basename(path) === ".gitignore");
  if (scope.name === "local" && !isIgnored && !view?.launchers.length && hooks.length > 0)
    notes.push(`Keep ${basename(scope.settingsPath)} out of git: it holds a path of yours.`);
  if (config.content.enabled === false)
    notes.push(`It stays disabled. To turn it on: ${commandFor(machine, `enable --${scope.name}`)}`);
  notes.push(...(registrar.beforeInstall?.(scope, machine) ?? []));
  if (!placesOnPath(machine.env).some((path) => isExecutable(path) && !path.includes("node_modules"))) {
    notes.push(
      `The skills run \`subrief\`, which is not on PATH. Add the folder of ${machine.binary} to it.`,
    );
  }
  return {
    scope,
    changes: [
      ...excludeStep(scope, workspace, "present"),
      ...writeConfig(config, values),
      ...skills.changes,
      ...hooks,
    ],
    link: linkFor(scope, machine),
    notes,
    thresholds,
    removes: replaced.length > 0,
  };
}

/** Plans a copy of an executable that runs from a cache, or a link to one that a project's hooks would not find. */
function linkFor({ name }: Scope, { workspace, binary }: Machine): ScopePlan["link"] {
  const path = binaryLink(workspace);
  if (isInPackageCache())
    return needsCopy(workspace) ? { path, target: process.execPath, isCopy: true } : undefined;
  const isSearched = name === "project" || (name === "local" && isWritableFolder(workspace.dataDir));
  const isNeeded = isSearched && !findWithoutPath(workspace) && process.platform !== "win32";
  return isNeeded ? { path, target: binary, isCopy: false } : undefined;
}

function keptNote({ tool, event, isShared }: ScopeView["predecessors"][number]): string {
  const why = isShared ? " because its line runs something else too" : "";
  return `The ${event} hook of ${tool} stays${why}, and will act beside subrief.`;
}

/** Plans `uninstall` and `purge`. The hooks go first. Saved reports and the ledger are never part of it. */
function planRemoval(request: SetupRequest, scope: Scope, machine: Machine): ScopePlan {
  const { workspace } = machine;
  const changes = unregister(scope, machine);
  const sharer = inspect(machine).scopes.find(
    ({ scope: { name, folder }, launchers }) =>
      folder === scope.folder && !request.scopes.includes(name) && launchers.length > 0,
  )?.scope;
  const skills = sharer
    ? {
        changes: [],
        notes: [
          `The skills and other files of subrief's stay, because the ${sharer.name} scope uses them too.`,
        ],
      }
    : managedFilesStep(managedFiles(scope, "portable", machine), scope.folder, "gone");
  changes.push(...skills.changes);
  const { path, bytes } = readJsonFile(scope.configPath, "jsonc");
  const isOfMainCheckout = dirname(path) !== scope.folder;
  if (request.mode === "purge" && !isOfMainCheckout)
    changes.push(
      { path, kind: "config", before: bytes, after: undefined, details: [] },
      ...excludeStep(scope, workspace, "gone"),
    );
  else if (bytes)
    skills.notes.push(`${path} stays; purge${isOfMainCheckout ? " in the main checkout" : ""} deletes it.`);
  if (existsSync(binaryLink(workspace)))
    skills.notes.push(`${binaryLink(workspace)} stays, since other projects' hooks may run it.`);
  return { scope, changes, notes: [...skills.notes, "Saved reports stay."], removes: true };
}
