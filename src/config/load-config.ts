import { join, resolve } from "node:path";
import { AGENT_RETURN_FILE, findAgentReturnConfig } from "../predecessors/settings.ts";
import { isInside } from "../system/files.ts";
import type { JsonObject } from "../system/json.ts";
import { readJsonFile } from "../system/json-file.ts";
import type { Env } from "../system/process.ts";
import { bareAgentType, keysFor } from "./agent-types.ts";
import { type ConfigProblem, fileLayer, type Layer, variableLayers } from "./layer.ts";
import { type AgentSettings, DEFAULT_SETTINGS, type Settings } from "./settings.ts";
import {
  belongsToProject,
  CONFIG_FILE,
  LOCAL_CONFIG_FILE,
  resolveReportDir,
  startFolder,
  type Workspace,
} from "./workspace.ts";

const MAX_CONFIG_BYTES = 1024 * 1024;
const EMPTY = "it is empty";

type ConfigFile =
  { state: "missing" } | { state: "broken"; reason: string } | { state: "read"; content: JsonObject };

export interface Config {
  /** What decided that subrief is on or off. */
  basis: "config" | "legacy" | "plugin" | "none";
  settings: Settings;
  /** The file or variable behind each setting that is not a default. */
  sources: Partial<Record<keyof Settings, string>>;
  /** What is set for each agent type or glob. Read it through `settingsFor` or `overridesFor`. */
  agents: ReadonlyMap<string, Partial<AgentSettings>>;
  /** The file behind each value in `agents` that is not the host's default. */
  agentSources: ReadonlyMap<string, Config["sources"]>;
  /** The spelling of each known agent type, by its bare form. */
  spellings: ReadonlyMap<string, string>;
  problems: ConfigProblem[];
}

interface LoadOptions {
  /** The plugin is installed, which turns subrief on unless a config says otherwise. */
  plugin?: boolean;
  /** The last scope whose files are read. */
  upTo?: ConfigScope;
}

/** Resolves every setting: local over project over global over variable over default. Never throws. */
export function loadConfig(
  env: Env,
  workspace: Workspace,
  { plugin = false, upTo }: LoadOptions = {},
): Config {
  const problems: ConfigProblem[] = [];
  const broken: string[] = [];
  const read = (path: string): JsonObject | undefined => {
    const file = readConfigFile(path);
    if (file.state !== "broken") return file.state === "read" ? file.content : undefined;
    // agent-return passed over a file that it could not read.
    const isOwn = !path.endsWith(AGENT_RETURN_FILE) && file.reason !== EMPTY;
    if (isOwn) broken.push(path);
    const outcome = isOwn ? "subrief stays off, since this file may say so" : "it is skipped";
    problems.push({ source: path, message: `${outcome}: ${file.reason}; fix or delete it` });
    return undefined;
  };

  const files = configPlaces(workspace, upTo).flatMap((place) => {
    const content = read(place.path);
    const context = { path: place.path, isGlobal: place.scope === "global", workspace };
    return content ? [{ place, layer: fileLayer(content, context) }] : [];
  });
  const hasOwn = files.some(({ place }) => !place.otherHost);
  const legacy = hasOwn ? undefined : legacyLayer(read, workspace, upTo);
  const hasSwitch = hasOwn || legacy !== undefined || plugin;
  for (const { place, layer } of files) dropUnshared(layer, place, { workspace, hasSwitch });
  const isConfigured = hasOwn || broken.length > 0 || (files.length > 0 && !plugin);
  const basis = legacy ? "legacy" : isConfigured ? "config" : plugin ? "plugin" : "none";
  const settings: Settings = {
    ...DEFAULT_SETTINGS,
    // agent-return kept its reports in the project, and its users look for them there.
    reportDir: legacy ? `${workspace.projectFolder}/reports` : workspace.defaults.reportDir,
    enabled: basis !== "none",
    briefs: !legacy || plugin,
  };
  const sources: Record<string, string> = {};
  const agents = new Map(workspace.defaults.agents);
  const agentSources = new Map<string, Record<string, string>>();
  const spellings = new Map(workspace.defaults.agentTypes.map((type) => [bareAgentType(type), type]));

  for (const layer of [
    ...variableLayers(env),
    ...files.map(({ layer }) => layer),
    ...(legacy ? [legacy] : []),
  ]) {
    Object.assign(settings, layer.settings);
    for (const key of Object.keys(layer.settings)) sources[key] = layer.source;
    for (const [spelling, values] of layer.agents) {
      const type = spellings.getOrInsert(bareAgentType(spelling), spelling);
      agents.set(type, { ...agents.get(type), ...values });
      for (const key of Object.keys(values)) agentSources.getOrInsert(type, {})[key] = layer.source;
    }
    problems.push(...layer.problems);
  }
  if (broken[0]) [settings.enabled, sources.enabled] = [false, broken[0]];
  if (isSwitchedOff(env)) [settings.enabled, sources.enabled] = [false, "SUBRIEF"];
  return { basis, settings, sources, agents, agentSources, spellings, problems };
}

/**
 * Takes out of another host's layer what concerns that host alone: a `reportDir` inside its folders, which this
 * host must not create, and `enabled`, unless this host has no switch of its own.
 */
function dropUnshared(
  layer: Layer,
  { otherHost }: ConfigPlace,
  { workspace, hasSwitch }: { workspace: Workspace; hasSwitch: boolean },
): void {
  if (!otherHost) return;
  if (hasSwitch) delete layer.settings.enabled;
  const roots = [workspace.projectRoot, startFolder(workspace)];
  const folders = [otherHost.globalDir, ...roots.map((root) => join(root, otherHost.projectFolder))];
  for (const values of [layer.settings, ...layer.agents.values()]) {
    const target = values.reportDir && resolveReportDir(values.reportDir, workspace);
    if (target && folders.some((folder) => isInside(folder, target))) delete values.reportDir;
  }
}

/** Resolves the settings of one agent type. A direction is false whenever subrief is off. */
export function settingsFor(config: Config, agentType: string): AgentSettings {
  const merged = { ...config.settings, ...overridesFor(config, agentType) };
  const enabled = config.settings.enabled && merged.enabled;
  return {
    enabled,
    reports: enabled && merged.reports,
    briefs: enabled && merged.briefs,
    passTokens: merged.passTokens,
    // An inverted pair loses the middle tier and nothing else.
    fileTokens: Math.max(merged.fileTokens, merged.passTokens),
    reportDir: merged.reportDir,
    contextBudget: merged.contextBudget,
    overflow: merged.overflow,
    briefStyle: merged.ranker === "jev" ? "full" : merged.briefStyle,
    gist: merged.gist,
  };
}

/** Returns what `agents` sets for this type, by its name in any spelling or by a glob. */
export function overridesFor({ agents }: Config, agentType: string): Partial<AgentSettings> {
  return Object.assign({}, ...keysFor(agentType, [...agents.keys()]).map((key) => agents.get(key)));
}

export function isSwitchedOff(env: Env): boolean {
  return env.SUBRIEF?.trim() === "0";
}

type Reader = (path: string) => JsonObject | undefined;

function legacyLayer(read: Reader, workspace: Workspace, upTo?: ConfigScope): Layer | undefined {
  const from = upTo === "global" ? undefined : startFolder(workspace);
  const found = findAgentReturnConfig(read, from, workspace);
  return found && fileLayer(found.values, { path: found.path, isGlobal: found.isGlobal, workspace });
}

/** Reads a config as editors save it: with comments, trailing commas, a byte order mark, or in UTF-16. */
export function readConfigFile(path: string): ConfigFile {
  const { bytes, text, content, fault } = readJsonFile(path, "jsonc", MAX_CONFIG_BYTES);
  if (fault) return { state: "broken", reason: fault };
  if (bytes === undefined) return { state: "missing" };
  return text.trim() === "" ? { state: "broken", reason: EMPTY } : { state: "read", content };
}

/** Spells an agent type as its host or the config does, so that one type has one name in the ledger. */
export function spellAgentType({ spellings }: Config, agentType: string): string {
  return spellings.get(bareAgentType(agentType)) ?? agentType;
}

export type ConfigScope = "global" | "project" | "local";

/** A place where a config may be. */
interface ConfigPlace {
  path: string;
  scope: ConfigScope;
  /** The folders of the host that the file belongs to, if that is another host. */
  otherHost?: Workspace["otherHosts"][number];
}

/**
 * Lists the config files that may apply, weakest first: global, then project, then local. Within a scope, a
 * repository's file comes before that of a project inside it, and another host's before this host's own.
 */
export function configPlaces(workspace: Workspace, upTo: ConfigScope = "local"): ConfigPlace[] {
  const { globalDir, projectRoot, project, projectFolder, routeToRepository, otherHosts } = workspace;
  const globals = [
    ...otherHosts
      .filter(
        (otherHost) => otherHost.globalDir !== globalDir && !belongsToProject(otherHost.globalDir, workspace),
      )
      .map((otherHost) => ({ folder: otherHost.globalDir, otherHost })),
    { folder: globalDir, otherHost: undefined },
  ];
  const rootsAt = (root: string): string[] => [resolve(root, routeToRepository ?? ""), root];
  const inProjects = (...roots: string[]): typeof globals =>
    [...new Set(roots.flatMap(rootsAt))]
      .flatMap((root) => [
        ...otherHosts.map((otherHost) => ({ folder: join(root, otherHost.projectFolder), otherHost })),
        { folder: join(root, projectFolder), otherHost: undefined },
      ])
      // In the home folder, a host's project folder is its global one.
      .filter(({ folder }) => !globals.some((global) => global.folder === folder));
  const placed = (folders: typeof globals, scope: ConfigScope, name: string): ConfigPlace[] =>
    folders.map(({ folder, otherHost }) => ({ path: join(folder, name), scope, otherHost }));
  return [
    ...placed(globals, "global", CONFIG_FILE),
    ...(upTo === "global" ? [] : placed(inProjects(projectRoot), "project", CONFIG_FILE)),
    // Git does not copy a local config into a worktree, so the main checkout's holds there too.
    ...(upTo === "local" ? placed(inProjects(project, projectRoot), "local", LOCAL_CONFIG_FILE) : []),
  ];
}
