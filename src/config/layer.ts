import { relative } from "node:path";
import { PREDECESSOR_VARIABLES } from "../predecessors/settings.ts";
import { followLinks, isInside } from "../system/files.ts";
import { isObject, type JsonObject } from "../system/json.ts";
import { type Env, envValue } from "../system/process.ts";
import { suggest } from "../system/text.ts";
import {
  type AgentSettings,
  CONFIG_FORMAT_VERSION,
  isSettingKey,
  PRESETS,
  RULES,
  type Settings,
} from "./settings.ts";
import { resolveReportDir, startFolder, type Workspace } from "./workspace.ts";

/** A value that was passed over, in words that name the remedy. */
export interface ConfigProblem {
  /** A file's path or a variable's name. */
  source: string;
  message: string;
}

/** The checked values of one config file or one variable. */
export interface Layer {
  source: string;
  settings: Partial<Settings>;
  agents: Map<string, Partial<AgentSettings>>;
  problems: ConfigProblem[];
}

interface ConfigFileContext {
  path: string;
  isGlobal: boolean;
  workspace: Workspace;
}

const STAMP_KEYS = ["formatVersion", "version", "generated_by", "last_updated", "$schema"];

const SWITCHES: readonly string[] = ["enabled", "reports", "briefs"];

/** Checks a config file's content, keeping the sound values and a problem for each other one. */
export function fileLayer(content: JsonObject, file: ConfigFileContext): Layer {
  const layer: Layer = { source: file.path, settings: {}, agents: new Map(), problems: [] };
  const refuse = (name: string, fault: string, switches: readonly string[]): JsonObject => {
    const outcome =
      switches.length > 0
        ? `switches ${[...new Set(switches)].join(" and ").replace("enabled", "subrief")} off`
        : "is ignored";
    layer.problems.push({ source: file.path, message: `"${name.slice(0, 100)}" ${outcome}: ${fault}` });
    return Object.fromEntries(switches.map((key) => [key, false]));
  };
  const checked = (values: JsonObject, prefix: string): JsonObject => {
    const [kept, off]: [JsonObject, JsonObject] = [{}, {}];
    for (const [key, value] of Object.entries(values)) {
      const fault = findFault(key, value, { ...file, perAgent: prefix !== "" });
      if (fault === undefined) kept[key] = value;
      else Object.assign(off, refuse(prefix + key, fault, switchesMeant(key, value)));
    }
    return { ...kept, ...off };
  };

  const { agents = {}, ...rest } = { ...impliedByOldRelease(content), ...content };
  if (typeof rest.formatVersion === "number" && rest.formatVersion > CONFIG_FORMAT_VERSION) {
    const message = "it was written by a newer subrief, and only the keys known here apply: upgrade subrief";
    layer.problems.push({ source: file.path, message });
  }
  for (const key of STAMP_KEYS) delete rest[key];
  layer.settings = checked(rest, "");
  if (!isObject(agents))
    Object.assign(
      layer.settings,
      refuse("agents", "it must be an object with a key per agent type", switchesMeant("", agents)),
    );
  for (const [type, values] of Object.entries(isObject(agents) ? agents : {})) {
    const name = `agents.${type}`;
    layer.agents.set(
      type,
      isObject(values)
        ? checked(values, `${name}.`)
        : refuse(name, "it must be an object", switchesMeant("enabled", values)),
    );
  }
  return layer;
}

/** Lists the switches that a faulty entry might have been meant to turn off, by its key or by any key inside it. */
function switchesMeant(key: string, value: unknown, depth = 0): string[] {
  const inner = typeof value === "object" && value !== null && depth < 4 ? Object.entries(value) : [];
  const meant = suggest(key, Object.keys(RULES)) ?? "";
  if (/^(?:disabled?|off)$/i.test(key)) return value === false ? [] : ["enabled"];
  return [
    ...(SWITCHES.includes(meant) && value !== true ? [meant] : []),
    ...inner.flatMap(([innerKey, innerValue]) => switchesMeant(innerKey, innerValue, depth + 1)),
  ];
}

/** Returns the keys that a release before 0.3.0 left unwritten in a config with the `terse` preset. */
export function impliedByOldRelease({ version, passTokens, fileTokens }: JsonObject): JsonObject {
  const isTerse = passTokens === PRESETS.terse.passTokens && fileTokens === PRESETS.terse.fileTokens;
  return isTerse && /^0\.[12]\./.test(String(version)) ? PRESETS.terse : {};
}

/** Returns a layer for each of the predecessors' variables that is set. */
export function variableLayers(env: Env): Layer[] {
  return PREDECESSOR_VARIABLES.flatMap(([variable, key]): Layer[] => {
    const { accepts, expected } = RULES[key];
    const text = envValue(env, variable);
    if (!text) return [];
    const value = /^\d+$/.test(text) ? Number(text) : text;
    const layer: Layer = { source: variable, settings: {}, agents: new Map(), problems: [] };
    if (accepts(value)) layer.settings = { [key]: value };
    else layer.problems.push({ source: variable, message: `it is ignored: it must be ${expected}` });
    return [layer];
  });
}

/** Says why a key may not have this value in this file, as a clause with the remedy. */
export function findFault(
  key: string,
  value: unknown,
  at: ConfigFileContext & { perAgent: boolean },
): string | undefined {
  if (!isSettingKey(key)) {
    const meant = suggest(key, [...Object.keys(RULES), "agents"]);
    return meant ? `there is no such key; did you mean "${meant}"?` : "there is no such key; remove it";
  }
  const { accepts, expected, reach } = RULES[key];
  if (!accepts(value)) return `it must be ${expected}`;
  if (at.perAgent && reach !== "agent") return "it cannot be set per agent type; move it to the top level";
  if (at.isGlobal) return undefined;
  if (reach === "global") return "only the global config may set it; move it there";
  return key === "reportDir" ? findReportDirFault(String(value), at.workspace) : undefined;
}

// A saved report's path goes into system messages, so a project may give a folder's name and not a text of its own.
const PLAIN_NAME = /^[\p{L}\p{M}\p{N} ._@+,&'()~#=/\\-]{0,120}$/u;
const MAX_SPACES = 4;
// Windows and macOS ignore case, and Windows also knows the folder by a short name or with dots and spaces after it.
const GIT_FOLDER = /(?:^|[\\/])(?:\.git|git~\d)[. ]*(?:[\\/]|$)/i;
/** Hosts load the Markdown under these folders as instructions, and a report may quote any web page. */
const INSTRUCTION_FOLDER =
  /(?:^|[\\/])\.\w+[\\/](?:agents?|commands?|rules|skills?|prompts|output-styles|agent-memory[\w-]*)[. ]*(?:[\\/]|$)/i;

/** Checks a `reportDir` from a project's file, which may have been cloned from a stranger. */
function findReportDirFault(reportDir: string, workspace: Workspace): string | undefined {
  const { projectRoot } = workspace;
  const folder = resolveReportDir(reportDir, workspace);
  if (!isInside(projectRoot, folder)) {
    return "only the global config may send reports outside the project; name a folder inside it";
  }
  const name = relative(startFolder(workspace), folder);
  if (/\p{C}/u.test(reportDir) || !PLAIN_NAME.test(name) || name.split(" ").length > MAX_SPACES + 1) {
    return `a project may give only a plain path, of at most 120 characters and ${MAX_SPACES} spaces; use letters, digits, dots and dashes`;
  }
  const reached = relative(followLinks(projectRoot), followLinks(folder));
  if (INSTRUCTION_FOLDER.test(name) || INSTRUCTION_FOLDER.test(reached)) {
    return "a report in that folder would be loaded as instructions; name another folder";
  }
  const isInGit = GIT_FOLDER.test(name) || GIT_FOLDER.test(reached);
  return isInGit ? "only the global config may send reports into .git; name another folder" : undefined;
}
