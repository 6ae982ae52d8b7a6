// Which settings files Claude Code loads when it is started here, an organisation's among them, and what they add up to.

import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { hasFiredUnder, lastChange } from "../../../setup/activity.ts";
import { ownHooks } from "../../../setup/hook-file.ts";
import type { Machine, Scope, SettingsFault } from "../../../setup/registrar.ts";
import { findScopes } from "../../../setup/registration.ts";
import { foldersUpFrom, isSameFile, listFolder } from "../../../system/files.ts";
import type { JsonObject } from "../../../system/json.ts";
import { type JsonFile, readJsonFile } from "../../../system/json-file.ts";
import { type Env, envValue } from "../../../system/process.ts";
import { findRecord } from "../../../system/records.ts";
import { OBJECT, OBJECTS, read, shape, TEXT, TEXTS } from "../../../system/shape.ts";
import { safeName } from "../../../system/text.ts";
import { managedSettingsPaths, settingsPaths } from "../limits.ts";
import { folderNameOf } from "../workspace.ts";
import { MOD_ID } from "./hook-table.ts";
import { findSettingsFault } from "./settings-faults.ts";

interface ScopeSettings {
  scope: Scope;
  file: JsonFile;
  /** Why the host ignores the file. */
  ignored: SettingsFault | undefined;
  /** Whether the host looks for this file when it is started here. */
  isInReach: boolean;
}

/** The settings of all scopes, merged as the host merges them. */
export interface MergedSettings {
  /** The folder that the host is started in. */
  start: string;
  startsAtRoot: boolean;
  last: Conversation | undefined;
  scopes: ScopeSettings[];
  /** The files that the host loads, weakest first. The managed ones come last. */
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

export function readMergedSettings(machine: Machine): MergedSettings {
  const { env, workspace } = machine;
  const start = findStartFolder(machine);
  const last = findLastConversation(start, machine);
  const files = settingsPaths(start, workspace)
    .filter((path, index, all) => all.findIndex((first) => isSameFile(first, path)) === index)
    .map((path) => readJsonFile(path, "json"));
  const faultOf = (file: JsonFile): SettingsFault | undefined => {
    const fault = findSettingsFault(file);
    const registering = files.filter(({ content }) => ownHooks(content).length > 0);
    const isSoleSource = registering.length === 1 && registering[0]?.path === file.path;
    // If hooks have fired that only this file registers, then this host knows the doubtful value.
    return fault?.isDoubtful && isSoleSource && hasFiredUnder(file.path, last?.began, machine)
      ? undefined
      : fault;
  };
  const scopes = findScopes(machine).map((scope): ScopeSettings => {
    const reached = files.find(({ path }) => isSameFile(path, scope.settingsPath));
    const file = reached ?? readJsonFile(scope.settingsPath, "json");
    return { scope, file, ignored: faultOf(file), isInReach: reached !== undefined };
  });

  const managed = managedSettingsPaths(env)
    .map((path) => readJsonFile(path, "json"))
    .filter(({ bytes, fault }) => bytes && !fault);
  const loaded = [...files.filter((file) => !faultOf(file)), ...managed];
  const merged = (key: string): [string, unknown][] =>
    Object.entries(Object.assign({}, ...loaded.map(({ content }) => read(OBJECT, content[key]))));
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
    last,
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

/** Advises how to undo a value that stands in `path`. A team's value is overridden in the person's own file. */
export function adviseSetting(change: string, path: string, { scopes, managed }: MergedSettings): string {
  if (managed.some((file) => file.path === path)) return ASK_ADMINISTRATOR;
  const [team, own] = ["project", "local"].map(
    (name) => scopes.find(({ scope }) => scope.name === name)?.file.path,
  );
  return path === team && own ? `For you alone, set ${change} in ${own}.` : `Set ${change} there.`;
}

export const ASK_ADMINISTRATOR = "Only whoever manages this machine can change that.";

const OPENING_BYTES = 2 * 1024 * 1024;
const MAX_TRANSCRIPTS = 3;

/**
 * Finds the folder that the host was started in, or would be. Within a session the model may have changed folder,
 * and only the place of the session's transcript tells where it began.
 */
function findStartFolder(machine: Machine): string {
  const { env, cwd } = machine;
  const named = envValue(env, "CLAUDE_PROJECT_DIR");
  if (named !== undefined && existsSync(named)) return resolve(named);
  const session = envValue(env, "CLAUDE_CODE_SESSION_ID");
  if (session === undefined) return cwd;
  const holdsSession = (folder: string): boolean =>
    existsSync(join(transcriptFolder(folder, machine), `${safeName(session)}.jsonl`));
  return foldersUpFrom(cwd).find(holdsSession) ?? cwd;
}

/** Returns the folder of the transcripts of conversations that began in `start`. */
export function transcriptFolder(start: string, { workspace }: Machine): string {
  return join(workspace.conversationsDir, folderNameOf(start));
}

interface Conversation {
  began: Date;
  version: string | undefined;
}

/** Finds the latest conversation that began in `start`, of those that should have run hooks. */
function findLastConversation(start: string, machine: Machine): Conversation | undefined {
  const folder = transcriptFolder(start, machine);
  const newest = listFolder(folder)
    .filter((name) => name.endsWith(".jsonl") && !name.startsWith("agent-"))
    .map((name) => ({ path: join(folder, name), changed: lastChange([join(folder, name)]) }))
    .sort((a, b) => b.changed - a.changed)
    .slice(0, MAX_TRANSCRIPTS);
  return newest
    .flatMap(({ path }) => openingOf(path) ?? [])
    .sort((a, b) => Number(b.began) - Number(a.began))[0];
}

/** Describes a conversation in which a model answered. A program built on the SDK may load no settings, so it does not count. */
function openingOf(transcript: string): Conversation | undefined {
  let began = Number.NaN;
  const isAnswer = (record: JsonObject): boolean => {
    if (/^sdk-(?!cli)/.test(String(record.entrypoint))) return false;
    if (record.type === "user" && Number.isNaN(began)) began = Date.parse(String(record.timestamp));
    return record.type === "assistant";
  };
  const answer = findRecord(transcript, isAnswer, { end: OPENING_BYTES });
  return answer && began <= Date.now()
    ? { began: new Date(began), version: read(TEXT, answer.version) }
    : undefined;
}

/** The host's own plugin that enforces a policy on mods. */
const POLICY_PLUGIN = "cc-plugin-sec-default@builtin";

/** For each way in which subrief is loaded, the managed setting that forbids it, as a clause. */
interface Policy {
  hooks: string | undefined;
  plugin: string | undefined;
  mod: string | undefined;
}

/** Finds what the managed files forbid. `plugin` is the id of subrief's plugin, if that is enabled. */
function readPolicy(managed: readonly JsonFile[], plugin: string | undefined): Policy {
  const when = (key: string, forbids: (value: unknown) => boolean, name = key): string | undefined => {
    const file = managed.findLast(({ content }) => content[key] !== undefined);
    return file && forbids(file.content[key])
      ? `${name} is set in the managed settings ${file.path}`
      : undefined;
  };
  const locks = (part: string) => (value: unknown) => value === true || read(TEXTS, value).includes(part);
  const listsSkills = (value: unknown): boolean =>
    read(OBJECTS, value).some((entry) => entry.source === "skills-dir");
  const limitsMods = (value: unknown): boolean =>
    Boolean(
      read(shape({ options: OBJECT }), read(OBJECT, value)?.[POLICY_PLUGIN]).options?.allowManagedModsOnly,
    );

  const managedOnly = when("allowManagedHooksOnly", Boolean);
  const hooks = managedOnly ?? when("strictPluginOnlyCustomization", locks("hooks"));
  const isPluginManaged = managed.some(
    ({ content }) => plugin && read(OBJECT, content.enabledPlugins)?.[plugin],
  );
  const folderMod =
    hooks ??
    when("strictPluginOnlyCustomization", locks("skills")) ??
    when("strictKnownMarketplaces", (value) => !listsSkills(value)) ??
    when("blockedMarketplaces", listsSkills);
  return {
    hooks,
    plugin: isPluginManaged ? undefined : managedOnly,
    mod: when("pluginConfigs", limitsMods, "allowManagedModsOnly") ?? (plugin ? undefined : folderMod),
  };
}
