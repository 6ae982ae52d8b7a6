import { join } from "node:path";
import { fileLayer, variableLayers } from "../config/layer.ts";
import { loadConfig, readConfigFile } from "../config/load-config.ts";
import {
  CONFIG_FORMAT_VERSION,
  isSettingKey,
  PRESETS,
  RULES,
  type Settings,
  type Thresholds,
} from "../config/settings.ts";
import type { Workspace } from "../config/workspace.ts";
import { cappedReports, type PredecessorHook, variablesSetBy } from "../predecessors/hooks.ts";
import { AGENT_RETURN_FILE, AGENT_RETURN_KEYS } from "../predecessors/settings.ts";
import { asNumber } from "../system/json.ts";
import { JsonEditor } from "../system/json-editor.ts";
import type { JsonFile } from "../system/json-file.ts";
import { VERSION } from "../system/process.ts";
import { refusal, type SetupRequest } from "./plan.ts";
import type { FileChange, Machine, Scope, ScopeName } from "./registrar.ts";

/** A value for the config, and the words for where it came from. */
export interface ConfigValue {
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
  const setsSwitch = isSwitch || (isNew && (scope.name !== "local" || switchesOnLocally(request, machine)));
  const values = [
    ...(setsSwitch ? carry({ enabled: request.mode !== "disable" }) : []),
    ...carry(request.choices),
    ...carried.filter(({ key }) => !Object.hasOwn(config.content, key)),
  ];
  const hasBudget = [...Object.keys(config.content), ...values.map(({ key }) => key)].some((key) =>
    Object.hasOwn(PRESETS.terse, key),
  );
  if (!hasBudget && cappedReports(replacing)) {
    values.push(...carry(PRESETS.terse, "the report-cap hook's 300 characters"));
  }
  return values
    .filter(({ key }) => scope.name === "global" || RULES[key].reach !== "global")
    .filter(({ key }, index, all) => all.findIndex((first) => first.key === key) === index);
}

/** Whether a new local config says `enabled`. It does not where that would undo the project's own `disable`. */
function switchesOnLocally({ mode }: SetupRequest, { workspace }: Machine): boolean {
  const enabledIn = (upTo: ScopeName): string | undefined =>
    loadConfig({}, workspace, { upTo }).sources.enabled;
  const isOn = loadConfig({}, workspace).settings.enabled;
  return mode === "install" && (isOn || enabledIn("project") === enabledIn("global"));
}

/** Reads what this scope's `agent-return.json` stands for, or else the one that applies here now. */
export function carriedFromConfig(scope: Scope, workspace: Workspace): ConfigValue[] {
  const { basis, sources } = loadConfig({}, workspace, { upTo: scope.name });
  // In a local config, old values would hide those that the project has chosen since.
  if (scope.name === "local" && basis !== "legacy") return [];
  const path = (basis === "legacy" && sources.enabled) || join(scope.folder, AGENT_RETURN_FILE);
  const file = readConfigFile(path);
  if (file.state !== "read") return [];
  const { settings } = fileLayer(file.content, { path, isGlobal: scope.name === "global", workspace });
  const kept = carry(settings, path).filter(({ key }) => AGENT_RETURN_KEYS.includes(key));
  return [...kept, ...carry({ overflow: "send-back" }, path)];
}

/** The values under which subrief does as each predecessor's hook did, where its defaults differ. */
const HABITS: Readonly<Partial<Record<PredecessorHook["tool"], Partial<Settings>>>> = {
  "agent-return": { overflow: "send-back" },
  "delegating-with-context": { briefStyle: "full" },
};

function carriedFromHooks(hooks: readonly PredecessorHook[], { keepLegacy }: SetupRequest): ConfigValue[] {
  return hooks.flatMap((hook) => [
    ...variableLayers(variablesSetBy(hook)).flatMap(({ settings, source }) =>
      carry(settings, `${source} in the ${hook.tool} hook`),
    ),
    // A hook that stays goes on doing this itself.
    ...(keepLegacy || hook.isShared ? [] : carry(HABITS[hook.tool] ?? {}, `the ${hook.tool} hook`)),
  ]);
}

export function carry(values: Partial<Settings>, from = ""): ConfigValue[] {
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
    asNumber(values.find(({ key }) => key === name)?.value) ?? settings[name];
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
  if ((asNumber(file.content.formatVersion) ?? 0) > CONFIG_FORMAT_VERSION) {
    throw refusal(file.path, "a newer subrief wrote it", "Upgrade subrief, then run this again.");
  }
  const changed = values.filter(({ key, value }) => file.content[key] !== value);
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
