// Plans what is written to a config: the values of an install, and the edits of `config set` and `unset`.

import { join } from "node:path";
import { sameAgentType } from "../config/agent-types.ts";
import { fileLayer, impliedByOldRelease, variableLayers } from "../config/layer.ts";
import { configPlaces, loadConfig, readConfigFile } from "../config/load-config.ts";
import {
  CONFIG_FORMAT_VERSION,
  DEFAULT_SETTINGS,
  isSettingKey,
  PRESETS,
  RULES,
  type Settings,
  type Thresholds,
} from "../config/settings.ts";
import type { Workspace } from "../config/workspace.ts";
import { cappedReports, type PredecessorHook, variablesSetBy } from "../predecessors/hooks.ts";
import { AGENT_RETURN_FILE, AGENT_RETURN_KEYS } from "../predecessors/settings.ts";
import { isObject, type JsonObject } from "../system/json.ts";
import { JsonEditor } from "../system/json-editor.ts";
import { type JsonFile, readJsonFile } from "../system/json-file.ts";
import { VERSION } from "../system/process.ts";
import { OBJECT, read } from "../system/shape.ts";
import type { ConfigEdit, ConfigKey } from "./plan.ts";
import { refusal, type ScopePlan, type SetupRequest } from "./plan.ts";
import type { FileChange, Machine, Scope, ScopeName } from "./registrar.ts";
import { inspect } from "./registration.ts";
import { excludeStep } from "./repository.ts";

/** A value for the config, and the words for where it came from. */
interface ConfigValue {
  key: keyof Settings;
  value: unknown;
  from: string;
}

interface ConfigState {
  scope: Scope;
  config: JsonFile;
  /** The predecessors' hooks in this scope. */
  legacy: readonly PredecessorHook[];
}

/**
 * Returns the values to write: what was asked for, then what a predecessor had. Defaults are never written, because they
 * would hide the global config and the variables.
 */
export function configValues(
  request: SetupRequest,
  { scope, config, legacy }: ConfigState,
  machine: Machine,
): ConfigValue[] {
  const isNew = config.text.trim() === "";
  const isSwitch = request.mode === "enable" || request.mode === "disable";
  const replacing = request.mode === "install" ? legacy : [];
  const carried = [
    ...(isNew || replacing.length > 0 ? carriedFromConfig(scope, machine.workspace) : []),
    ...carriedFromHooks(replacing, request),
  ];
  const isFirst = isNew && request.mode === "install";
  const setsSwitch = isSwitch || (isFirst && (scope.name !== "local" || switchesOnLocally(machine)));
  const values = [
    ...(setsSwitch ? carry({ enabled: request.mode !== "disable" }) : []),
    ...carry(request.choices),
    ...carried.filter(({ key }) => !Object.hasOwn(config.content, key)),
  ];
  const hasBudget = [...Object.keys(config.content), ...values.map(({ key }) => key)].some((key) =>
    Object.hasOwn(PRESETS.default, key),
  );
  if (!hasBudget && !request.keepLegacy && cappedReports(replacing)) {
    const terse = carry(PRESETS.terse, "the report-cap hook's 300 characters");
    values.push(...terse.filter(({ key }) => !Object.hasOwn(config.content, key)));
  }
  // A new budget in place of the `terse` preset takes the rest of that preset away too.
  const stored: JsonObject = { ...impliedByOldRelease(config.content), ...config.content };
  if (
    request.choices.passTokens &&
    Object.entries(PRESETS.terse).every(([key, value]) => stored[key] === value)
  )
    values.push(...carry({ overflow: DEFAULT_SETTINGS.overflow, gist: DEFAULT_SETTINGS.gist }));
  return values
    .filter(({ key }) => scope.name === "global" || RULES[key].reach !== "global")
    .filter(({ key }, index, all) => all.findIndex((first) => first.key === key) === index);
}

/** Whether a new local config says `enabled`. It does not where that would undo the project's own `disable`. */
function switchesOnLocally({ workspace }: Machine): boolean {
  const enabledIn = (upTo: ScopeName): string | undefined =>
    loadConfig({}, workspace, { upTo }).sources.enabled;
  const isOn = loadConfig({}, workspace).settings.enabled;
  return isOn || enabledIn("project") === enabledIn("global");
}

/** Reads what this scope's `agent-return.json` stands for, or else the one that applies here now. */
function carriedFromConfig(scope: Scope, workspace: Workspace): ConfigValue[] {
  const { basis, sources } = loadConfig({}, workspace, { upTo: scope.name });
  // In a local config, old values would hide those that the project has chosen since.
  if (scope.name === "local" && basis !== "legacy") return [];
  const path = (basis === "legacy" && sources.enabled) || join(scope.folder, AGENT_RETURN_FILE);
  const file = readConfigFile(path);
  if (file.state !== "read") return [];
  const { settings } = fileLayer(file.content, { path, isGlobal: scope.name === "global", workspace });
  return carry({ ...settings, overflow: "send-back" }, path).filter(
    ({ key }) => key === "overflow" || AGENT_RETURN_KEYS.includes(key),
  );
}

function carriedFromHooks(hooks: readonly PredecessorHook[], { keepLegacy }: SetupRequest): ConfigValue[] {
  return hooks.flatMap((hook) => [
    ...variableLayers(variablesSetBy(hook)).flatMap(({ settings, source }) =>
      carry(settings, `${source} in the ${hook.tool} hook`),
    ),
    // A hook that stays goes on doing this itself.
    ...(keepLegacy || hook.isShared ? [] : carry(hook.habits, `the ${hook.tool} hook`)),
  ]);
}

function carry(values: Partial<Settings>, from = ""): ConfigValue[] {
  return Object.entries(values).flatMap(([key, value]) =>
    isSettingKey(key) && value !== undefined ? [{ key, value, from }] : [],
  );
}

/** Returns the scope's budget once `values` are written. */
export function thresholdsAfter(
  values: readonly ConfigValue[],
  scope: Scope,
  { env, workspace }: Machine,
): Thresholds {
  const { settings } = loadConfig(env, workspace, { upTo: scope.name });
  const after = (name: keyof Thresholds): number =>
    Number(values.find(({ key }) => key === name)?.value ?? settings[name]);
  return { passTokens: after("passTokens"), fileTokens: after("fileTokens") };
}

/**
 * Sets `values` and the stamp, keeping comments and other keys. No change if the file says all that already.
 * `editFurther` may change more, and returns a line for each change that it made.
 */
export function writeConfig(
  file: JsonFile,
  values: readonly ConfigValue[],
  editFurther: (editor: JsonEditor) => string[] = () => [],
): FileChange[] {
  if (file.fault) throw refusal(file.path, file.fault, "Fix or delete it, then run this again.");
  if (Number(file.content.formatVersion) > CONFIG_FORMAT_VERSION) {
    throw refusal(file.path, "a newer subrief wrote it", "Upgrade subrief, then run this again.");
  }
  // The new stamp ends what the old one implied, so that is written out.
  const implied = carry(impliedByOldRelease(file.content), "the terse preset").filter(
    ({ key }) => !Object.hasOwn(file.content, key) && !values.some((value) => value.key === key),
  );
  const changed = [...values, ...implied].filter(({ key, value }) => file.content[key] !== value);
  const editor = new JsonEditor(file);
  for (const { key, value } of changed) editor.set([], key, value);
  const further = editFurther(editor);
  if (changed.length + further.length === 0 && !isOlderStamp(file.content.version)) return [];

  const stamp = {
    formatVersion: CONFIG_FORMAT_VERSION,
    version: VERSION,
    generated_by: "subrief",
    last_updated: new Date().toISOString().slice(0, 10),
  };
  for (const [key, value] of Object.entries(stamp)) editor.set([], key, value);
  const details = changed.map(
    ({ key, value, from }) => `set ${key} to ${JSON.stringify(value)}${from && `, from ${from}`}`,
  );
  details.push(...further, `stamp version ${VERSION}`);
  return [{ path: file.path, kind: "config", before: file.bytes, after: file.encode(editor.text), details }];
}

/** Whether an older release stamped a config. A teammate's newer release is not a reason to rewrite a shared config. */
export function isOlderStamp(version: unknown): boolean {
  return typeof version !== "string" || !Bun.semver.satisfies(version, `>=${VERSION}`);
}

export function planConfigEdit(edit: ConfigEdit, scope: Scope, machine: Machine): ScopePlan {
  const file = readJsonFile(scope.configPath, "jsonc");
  const plan = { scope, changes: [], notes: [], removes: false };
  const holders = objectsFor(file.content, edit.agent).filter(({ values }) =>
    Object.hasOwn(values, edit.key),
  );
  if (!file.fault && holders.at(-1)?.values[edit.key] === edit.value) return plan;
  if (edit.value === undefined) {
    return { ...plan, changes: writeConfig(file, [], (editor) => unset(editor, edit, holders)) };
  }
  const { agents = {} } = file.content;
  const isSound =
    isObject(agents) &&
    Object.entries(agents).every(([type, own]) => isObject(own) || !sameAgentType(type, edit.agent ?? ""));
  if (edit.agent !== undefined && !isSound)
    throw refusal(file.path, `"agents", or its entry for ${edit.agent}, is not an object`);
  const inherited = file.text.trim() === "" ? keptFromHidden(scope, machine) : [];
  const changes = writeConfig(
    file,
    inherited.filter(({ key }) => edit.agent !== undefined || key !== edit.key),
    (editor) => set(editor, edit, file.content),
  );
  return { ...plan, changes: [...excludeStep(scope, machine.workspace, "present"), ...changes] };
}

/** Returns what a first config must say so that hiding an `agent-return.json`, or another host's switch, changes nothing else. */
function keptFromHidden(scope: Scope, machine: Machine): ConfigValue[] {
  const { workspace } = machine;
  const plugin = inspect(machine).plugin !== undefined;
  const { basis, settings, sources } = loadConfig({}, workspace, { plugin, upTo: scope.name });
  const isBorrowed = configPlaces(workspace).some(
    ({ path, otherHost }) => otherHost && path === sources.enabled,
  );
  if (basis !== "legacy")
    return isBorrowed && !settings.enabled ? carry({ enabled: false }, sources.enabled) : [];
  const switches = carry({ enabled: settings.enabled, briefs: settings.briefs }, sources.enabled);
  return [...switches.filter(({ value }) => value === false), ...carriedFromConfig(scope, workspace)];
}

interface Holder {
  path: string[];
  values: JsonObject;
}

/** Lists the objects of a config that speak for an agent type, in any spelling, or else its top level. */
export function objectsFor(content: JsonObject, agent: string | undefined): Holder[] {
  if (agent === undefined) return [{ path: [], values: content }];
  return Object.entries(read(OBJECT, content.agents) ?? {}).flatMap(([type, values]) =>
    sameAgentType(type, agent) && isObject(values) ? [{ path: ["agents", type], values }] : [],
  );
}

function set(editor: JsonEditor, { key, agent, value }: ConfigEdit, content: JsonObject): string[] {
  const holder = objectsFor(content, agent).at(-1);
  if (holder || agent === undefined) editor.set(holder?.path ?? [], key, value);
  else if (editor.node(["agents"])) editor.set(["agents"], agent, { [key]: value });
  else editor.set([], "agents", { [agent]: { [key]: value } });
  return [`set ${spellKey({ key, agent })} to ${JSON.stringify(value)}`];
}

/** Takes out every copy of the key, and then each object that this leaves without a key or a comment. */
function unset(editor: JsonEditor, edit: ConfigKey, holders: readonly Holder[]): string[] {
  for (const { path } of holders) {
    while (editor.node([...path, edit.key])) editor.removeKeepingComments([...path, edit.key]);
    for (let emptied = path; emptied.length > 0 && editor.blankInside(emptied) === ""; ) {
      editor.removeKeepingComments(emptied);
      emptied = emptied.slice(0, -1);
    }
  }
  return [`unset ${spellKey(edit)}`];
}

export function spellKey({ key, agent }: ConfigKey): string {
  return agent === undefined ? key : `${key} for ${agent}`;
}
