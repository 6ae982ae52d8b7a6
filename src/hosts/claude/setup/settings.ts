import { existsSync } from "node:fs";
import { join } from "node:path";
import type { JSONPath } from "jsonc-parser";
import { CONFIG_FILE, LOCAL_CONFIG_FILE, type Workspace } from "../../../config/workspace.ts";
import { type Machine, SCOPE_NAMES, type Scope } from "../../../setup/registrar.ts";
import { isSameFile } from "../../../system/files.ts";
import { asObject, isObject, listOf } from "../../../system/json.ts";
import { type JsonFile, readJsonFile } from "../../../system/json-file.ts";
import { nodeAt, parse, positionOf } from "../../../system/jsonc.ts";
import type { Env } from "../../../system/process.ts";

export interface ScopeSettings {
  scope: Scope;
  file: JsonFile;
  /** Why the client ignores the file, as a clause. */
  ignored: string | undefined;
}

/** The settings of all scopes, merged as the client merges them. */
export interface MergedSettings {
  scopes: ScopeSettings[];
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

export function readMergedSettings({ env, workspace }: Machine): MergedSettings {
  const scopes = findScopes(workspace).map((scope): ScopeSettings => {
    const file = readJsonFile(scope.settingsPath, "json");
    return { scope: withConfigInUse(scope, file), file, ignored: file.fault ?? findShapeFault(file) };
  });
  const loaded = scopes.filter(({ ignored }) => !ignored).map(({ file }) => file);
  const merged = (key: string): [string, unknown][] =>
    Object.entries(Object.assign({}, ...loaded.map(({ content }) => asObject(content[key]))));
  const decider = loaded.findLast(({ content }) => content.disableAllHooks !== undefined);
  const plugins = merged("enabledPlugins").flatMap(([id, on]) => (on ? [id] : []));
  const variables = merged("env").flatMap(([name, value]) =>
    typeof value === "object" ? [] : [[name, String(value)]],
  );
  return {
    scopes,
    env: { ...env, ...Object.fromEntries(variables) },
    hooksDisabledBy: decider?.content.disableAllHooks === true ? decider.path : undefined,
    plugins,
    plugin: plugins.find((id) => id.startsWith("subrief@")),
  };
}

/** Names the project's config for local hooks that have none of their own, which is how 0.1.0 installed them. */
function withConfigInUse(scope: Scope, settings: JsonFile): Scope {
  const shared = join(scope.folder, CONFIG_FILE);
  const usesShared =
    settings.text.includes(" hook --event ") && !existsSync(scope.configPath) && existsSync(shared);
  return usesShared ? { ...scope, configPath: shared } : scope;
}

type Kind = "an object" | "an array" | "a string" | "a number" | "a boolean";
type Expectation = [path: JSONPath, kind: Kind, required?: boolean];

// One value of the wrong type makes the client drop the whole file, silently. Each of these was seen to.
const COMMON_KEYS: readonly Expectation[] = [
  [["permissions"], "an object"],
  [["permissions", "allow"], "an array"],
  [["permissions", "ask"], "an array"],
  [["permissions", "deny"], "an array"],
  [["permissions", "additionalDirectories"], "an array"],
  [["env"], "an object"],
  [["enabledPlugins"], "an object"],
  [["statusLine"], "an object"],
  [["sandbox"], "an object"],
  [["model"], "a string"],
  [["outputStyle"], "a string"],
  [["apiKeyHelper"], "a string"],
  [["cleanupPeriodDays"], "a number"],
  [["includeCoAuthoredBy"], "a boolean"],
  [["disableAllHooks"], "a boolean"],
];
// A malformed hook of any other event costs only itself.
const GUARD_EVENTS = ["PreToolUse", "PermissionRequest"];

/** The first value for which the client would ignore this settings file, as a clause. Not its whole schema. */
export function findShapeFault({ content, text }: JsonFile): string | undefined {
  const hooks = GUARD_EVENTS.flatMap((event) => hookExpectations(event, asObject(content.hooks)?.[event]));
  for (const [path, kind, required] of [...COMMON_KEYS, ...hooks]) {
    const value = path.reduce<unknown>((at, step) => Object(at)[step], content);
    if (value === undefined ? !required : kindOf(value) === kind) continue;
    const node = nodeAt(parse(text), value === undefined ? path.slice(0, -1) : path);
    return `"${path.join(".")}" at ${positionOf(text, node?.offset ?? 0)} must be ${kind}`;
  }
  return undefined;
}

function hookExpectations(event: string, groups: unknown): Expectation[] {
  const ofHook = (hook: unknown, at: JSONPath): Expectation[] => [
    [at, "an object"],
    [[...at, "type"], "a string", true],
    [[...at, "command"], "a string", asObject(hook)?.type === "command"],
    [[...at, "timeout"], "a number"],
  ];
  const ofGroup = (group: unknown, at: JSONPath): Expectation[] => [
    [at, "an object"],
    [[...at, "matcher"], "a string"],
    [[...at, "hooks"], "an array", true],
    ...listOf(asObject(group)?.hooks).flatMap((hook, index) => ofHook(hook, [...at, "hooks", index])),
  ];
  return [
    [["hooks", event], "an array"],
    ...listOf(groups).flatMap((group, index) => ofGroup(group, ["hooks", event, index])),
  ];
}

function kindOf(value: unknown): string {
  if (Array.isArray(value)) return "an array";
  return isObject(value) ? "an object" : `a ${typeof value}`;
}
