import { join } from "node:path";
import { findAgentReturnConfig } from "../predecessors/settings.ts";
import { type JsonObject, parseObject } from "../system/json.ts";
import { readJsonFile } from "../system/json-file.ts";
import type { Env } from "../system/process.ts";
import { type ConfigProblem, fileLayer, type Layer, variableLayers } from "./layer.ts";
import { type AgentSettings, DEFAULT_SETTINGS, PRESETS, type Settings } from "./settings.ts";
import { CONFIG_FILE, type Workspace } from "./workspace.ts";

const MAX_CONFIG_BYTES = 1024 * 1024;

type ConfigFile =
  { state: "missing" } | { state: "broken"; reason: string } | { state: "read"; content: JsonObject };

export interface Config {
  /** What decided that subrief is on or off. */
  basis: "config" | "legacy" | "plugin" | "none";
  settings: Settings;
  /** The file or variable behind each setting that is not a default. */
  sources: Partial<Record<keyof Settings, string>>;
  agents: ReadonlyMap<string, Partial<AgentSettings>>;
  /** The spelling of each known agent type, by its bare form. */
  spellings: ReadonlyMap<string, string>;
  problems: ConfigProblem[];
}

interface LoadOptions {
  /** The plugin is installed, which turns subrief on unless a config says otherwise. */
  plugin?: boolean;
}

/** Resolves every setting: project over global over variable over default. Never throws. */
export function loadConfig(env: Env, workspace: Workspace, { plugin = false }: LoadOptions = {}): Config {
  const problems: ConfigProblem[] = [];
  const read = (path: string): JsonObject | undefined => {
    const file = readConfigFile(path);
    if (file.state === "broken")
      problems.push({ source: path, message: `it is skipped: ${file.reason}; fix or delete it` });
    return file.state === "read" ? file.content : undefined;
  };

  const own = ownLayers(read, workspace);
  const legacy = own.length === 0 ? legacyLayer(read, workspace) : undefined;
  const basis = own.length > 0 ? "config" : legacy ? "legacy" : plugin ? "plugin" : "none";
  const settings: Settings = {
    ...DEFAULT_SETTINGS,
    reportDir: workspace.defaults.reportDir,
    enabled: basis !== "none",
    briefs: !legacy || plugin,
  };
  const sources: Record<string, string> = {};
  const agents = new Map(workspace.defaults.agents);
  const spellings = new Map(workspace.defaults.agentTypes.map((type) => [bareAgentType(type), type]));

  for (const layer of [...variableLayers(env), ...(legacy ? [legacy] : own)]) {
    Object.assign(settings, layer.settings);
    for (const key of Object.keys(layer.settings)) sources[key] = layer.source;
    for (const [spelling, values] of layer.agents) {
      const type = spellings.getOrInsert(bareAgentType(spelling), spelling);
      agents.set(type, { ...agents.get(type), ...values });
    }
    problems.push(...layer.problems);
  }
  applyImpliedDefaults(settings, sources, legacy?.source);
  if (isSwitchedOff(env)) [settings.enabled, sources.enabled] = [false, "SUBRIEF"];
  return { basis, settings, sources, agents, spellings, problems };
}

/** Keeps the predecessors' behaviour under the `terse` budget and under `agent-return.json`, unless a key says otherwise. */
function applyImpliedDefaults(
  settings: Settings,
  sources: Record<string, string>,
  legacyPath?: string,
): void {
  const { passTokens, fileTokens } = PRESETS.terse;
  const terseBy =
    settings.passTokens === passTokens && settings.fileTokens === fileTokens && sources.passTokens;
  const sendsBackBy = legacyPath ?? terseBy;
  if (sendsBackBy && !sources.overflow) [settings.overflow, sources.overflow] = ["send-back", sendsBackBy];
  if (terseBy && !sources.gist) [settings.gist, sources.gist] = [true, terseBy];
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

/** What the config sets for this agent type alone, however its key is spelled. */
export function overridesFor({ agents }: Config, agentType: string): Partial<AgentSettings> {
  return agents.entries().find(([type]) => sameAgentType(type, agentType))?.[1] ?? {};
}

export function isSwitchedOff(env: Env): boolean {
  return env.SUBRIEF?.trim() === "0";
}

type Reader = (path: string) => JsonObject | undefined;

function ownLayers(read: Reader, workspace: Workspace): Layer[] {
  const globalPath = join(workspace.globalDir, CONFIG_FILE);
  // In the home folder the two are one file.
  const paths = new Set([globalPath, join(workspace.projectDir, CONFIG_FILE)]);
  return [...paths].flatMap((path) => {
    const content = read(path);
    return content ? [fileLayer(content, { path, isGlobal: path === globalPath, workspace })] : [];
  });
}

function legacyLayer(read: Reader, workspace: Workspace): Layer | undefined {
  const found = findAgentReturnConfig(read, workspace);
  return found && fileLayer(found.values, { path: found.path, isGlobal: found.isGlobal, workspace });
}

/** Reads a config as editors save it: with comments, trailing commas, a BOM, or in UTF-16. */
export function readConfigFile(path: string): ConfigFile {
  const { bytes, text, content, fault, asciiOnly } = readJsonFile(path, "jsonc", MAX_CONFIG_BYTES);
  if (fault && Bun.file(path).size > MAX_CONFIG_BYTES)
    return { state: "broken", reason: "it is larger than 1 MB" };
  if (fault) return { state: "broken", reason: fault };
  if (bytes === undefined) return { state: "missing" };
  if (text.trim() === "") return { state: "broken", reason: "it is empty" };
  if (!asciiOnly) return { state: "read", content };
  // In a file of an unknown code page, each doubtful character is marked, so that its value is refused and not misread.
  return {
    state: "read",
    content: parseObject(JSON.stringify(content).replace(/[\x80-\xff]/g, "\uFFFD")) ?? {},
  };
}

/** Spells an agent type as its host or the config does, so that one type has one name in the ledger. */
export function spellAgentType({ spellings }: Config, agentType: string): string {
  return spellings.get(bareAgentType(agentType)) ?? agentType;
}

/** Compares two agent types loosely, since a host starts `code-reviewer` for a call that asks for `Code Reviewer`. */
export function sameAgentType(a: string, b: string): boolean {
  return bareAgentType(a) === bareAgentType(b);
}

function bareAgentType(type: string): string {
  return type.toLowerCase().replace(/[\s_-]/g, "");
}
