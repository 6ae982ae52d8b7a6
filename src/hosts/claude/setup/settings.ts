// Which settings files the client loads when it is started here, and what they add up to.

import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { CONFIG_FILE, LOCAL_CONFIG_FILE, repositoryRoot, type Workspace } from "../../../config/workspace.ts";
import { hasFiredUnder } from "../../../setup/activity.ts";
import { ownHooks } from "../../../setup/hook-file.ts";
import { type Machine, SCOPE_NAMES, type Scope } from "../../../setup/registrar.ts";
import { isSameFile } from "../../../system/files.ts";
import { asObject } from "../../../system/json.ts";
import { type JsonFile, readJsonFile } from "../../../system/json-file.ts";
import type { Env } from "../../../system/process.ts";
import { type Policy, readManagedSettings, readPolicy } from "./managed-settings.ts";
import { MOD_ID } from "./mod-files.ts";
import { findLastConversation, findStartFolder } from "./sessions.ts";
import { findSettingsFault, type SettingsFault } from "./settings-faults.ts";

interface ScopeSettings {
  scope: Scope;
  file: JsonFile;
  /** Why the client ignores the file. */
  ignored: SettingsFault | undefined;
  /** Whether the client looks for this file when it is started here. */
  isInReach: boolean;
}

/** The settings of all scopes, merged as the client merges them. */
export interface MergedSettings {
  /** The folder that the client is started in. */
  start: string;
  startsAtRoot: boolean;
  lastConversation: Date | undefined;
  scopes: ScopeSettings[];
  /** The files that the client loads, weakest first. The managed ones come last. */
  loaded: JsonFile[];
  managed: JsonFile[];
  /** A loaded file that belongs to none of the scopes, and registers subrief. */
  inherited: JsonFile | undefined;
  policy: Policy;
  /** The environment that hooks get: this one, under the settings' `env`. */
  env: Env;
  /** The file whose `disableAllHooks` is in force. */
  hooksDisabledBy: string | undefined;
  /** The ids of the enabled plugins. */
  plugins: string[];
  /** subrief's own among them. */
  plugin: string | undefined;
}

/** Lists the scopes that exist here. In the home folder the project's `.claude` is the global one, so there is no other. */
export function findScopes({ globalDir, projectDir }: Workspace): Scope[] {
  const scopes = SCOPE_NAMES.map((name): Scope => {
    const folder = name === "global" ? globalDir : projectDir;
    const settingsPath = join(folder, name === "local" ? "settings.local.json" : "settings.json");
    return {
      name,
      folder,
      settingsPath,
      configPath: join(folder, name === "local" ? LOCAL_CONFIG_FILE : CONFIG_FILE),
    };
  });
  const globalSettings = join(globalDir, "settings.json");
  const isDistinct = ({ folder, settingsPath }: Scope): boolean =>
    !isSameFile(folder, globalDir) && !isSameFile(settingsPath, globalSettings);
  return scopes.filter((scope) => scope.name === "global" || isDistinct(scope));
}

export function readMergedSettings(machine: Machine): MergedSettings {
  const { env, workspace } = machine;
  const start = findStartFolder(machine);
  const lastConversation = findLastConversation(start, machine);
  const files = pathsLoadedFrom(start, workspace).map((path) => readJsonFile(path, "json"));
  const faultOf = (file: JsonFile): SettingsFault | undefined => {
    const fault = findSettingsFault(file);
    const registering = files.filter(({ content }) => ownHooks(content).length > 0);
    const isSoleSource = registering.length === 1 && registering[0]?.path === file.path;
    // If hooks have fired that only this file registers, then this client knows the doubtful value.
    return fault?.isDoubtful && isSoleSource && hasFiredUnder(file.path, lastConversation, machine)
      ? undefined
      : fault;
  };
  const scopes = findScopes(workspace).map((scope): ScopeSettings => {
    const reached = files.find(({ path }) => isSameFile(path, scope.settingsPath));
    const file = reached ?? readJsonFile(scope.settingsPath, "json");
    return {
      scope: withConfigInUse(scope, file),
      file,
      ignored: faultOf(file),
      isInReach: reached !== undefined,
    };
  });

  const managed = readManagedSettings(env);
  const loaded = [...files.filter((file) => !faultOf(file)), ...managed];
  const merged = (key: string): [string, unknown][] =>
    Object.entries(Object.assign({}, ...loaded.map(({ content }) => asObject(content[key]))));
  const decider = loaded.findLast(({ content }) => content.disableAllHooks !== undefined);
  const plugins = merged("enabledPlugins").flatMap(([id, on]) => (on ? [id] : []));
  const plugin = plugins.find(isOwnPlugin);
  const policy = readPolicy(managed, plugin);
  const variables = merged("env").flatMap(([name, value]) =>
    typeof value === "object" ? [] : [[name, String(value)]],
  );
  const outsiders = (policy.hooks ? managed : loaded).filter(
    (other) => !scopes.some(({ file }) => file === other),
  );
  return {
    start,
    startsAtRoot: isSameFile(start, workspace.projectRoot),
    lastConversation,
    scopes,
    loaded,
    managed,
    inherited: outsiders.find(({ content }) => ownHooks(content).length > 0),
    policy,
    env: { ...env, ...Object.fromEntries(variables) },
    hooksDisabledBy: decider?.content.disableAllHooks === true ? decider.path : undefined,
    plugins,
    plugin,
  };
}

/** Whether an id names subrief's plugin. The mod that `install` writes has a like id, and carries no hooks. */
export function isOwnPlugin(id: string): boolean {
  return id.startsWith("subrief@") && id !== MOD_ID;
}

/** Lists the files that the client looks for, weakest first. Of a repository's root it takes only the local settings. */
function pathsLoadedFrom(start: string, workspace: Workspace): string[] {
  const inFolder = (folder: string, name: string): string =>
    join(folder, basename(workspace.projectDir), name);
  const paths = [
    join(workspace.globalDir, "settings.json"),
    inFolder(start, "settings.json"),
    inFolder(start, "settings.local.json"),
    inFolder(repositoryRoot(workspace) ?? start, "settings.local.json"),
  ];
  return paths.filter((path, index) => paths.findIndex((first) => isSameFile(first, path)) === index);
}

/** Advises how to undo a value that stands in `path`. A team's value is overridden in the person's own file. */
export function adviseSetting(change: string, path: string, { scopes, managed }: MergedSettings): string {
  if (managed.some((file) => file.path === path)) return ASK_ADMINISTRATOR;
  const [team, own] = ["project", "local"].map(
    (name) => scopes.find(({ scope }) => scope.name === name)?.file.path,
  );
  return path === team && own ? `For you alone, set ${change} in ${own}.` : `Set ${change} there.`;
}

export const ASK_ADMINISTRATOR = "Only whoever manages this machine can change that.";

/** Names the project's config for local hooks that have none of their own, which is how 0.1.0 installed them. */
function withConfigInUse(scope: Scope, settings: JsonFile): Scope {
  const shared = join(scope.folder, CONFIG_FILE);
  const usesShared =
    settings.text.includes(" hook --event ") && !existsSync(scope.configPath) && existsSync(shared);
  return usesShared ? { ...scope, configPath: shared } : scope;
}
