// What Claude Code keeps from a subagent: by the deny rules of its settings, and by the agent's own definition.

import { basename, dirname, join } from "node:path";
import { readConfigFile } from "../../config/load-config.ts";
import { mainCheckoutOf, repositoryRoot, startFolder, type Workspace } from "../../config/workspace.ts";
import type { Limits } from "../../conversation/transcripts.ts";
import { listFolder, readSmallFile } from "../../system/files.ts";
import type { Env } from "../../system/process.ts";
import { read, shape, TEXTS } from "../../system/shape.ts";
import { managedFolder } from "../common.ts";
import { canReadFiles, definitionOf } from "./agent-definitions.ts";
import { FOLDERS } from "./workspace.ts";

const MANAGED_FOLDERS = {
  linux: "/etc/claude-code",
  darwin: "/Library/Application Support/ClaudeCode",
  win32: "C:\\Program Files\\ClaudeCode",
};
const SETTINGS = shape({ permissions: shape({ deny: TEXTS }) });

/** Finds the limits on an agent of a type. */
export function limitsOn(agentType: string, workspace: Workspace, env: Env = process.env): Limits {
  const start = startFolder(workspace);
  const places = { globalDir: workspace.globalDir, start };
  // The host keeps a copy of the settings that an organisation serves.
  const served = join(workspace.globalDir, "remote-settings.json");
  const ofSettings = [...settingsPaths(start, workspace), ...managedSettingsPaths(env), served].flatMap(
    (path) => {
      const file = readConfigFile(path);
      // The host may read a file that subrief cannot, and its rules could cover anything.
      if (file.state === "broken" && readSmallFile(path, Infinity)?.includes("Read(")) return ["/**"];
      return file.state === "read" ? deniedPathsIn({ path, rules: denyRulesOf(file.content) }, places) : [];
    },
  );
  const { disallowedTools, isolation } = definitionOf(agentType, workspace)?.fields ?? {};
  const ownRules =
    read(TEXTS, [disallowedTools].flat())
      .join()
      .match(/\bRead\([^()]*\)/g) ?? [];
  return {
    deniedPaths: [...ofSettings, ...ownRules.flatMap((rule) => pathsOfRule(rule, [start], start))],
    deniedToAll: ofSettings,
    readsFiles: canReadFiles(agentType, workspace),
    isRemote: isolation === "remote",
  };
}

/** Lists the settings files that the host looks for, weakest first. Of a repository's root it takes only the local one. */
export function settingsPaths(start: string, workspace: Workspace): string[] {
  const root = repositoryRoot(workspace) ?? start;
  return [
    join(workspace.globalDir, "settings.json"),
    join(start, FOLDERS.projectFolder, "settings.json"),
    join(start, FOLDERS.projectFolder, "settings.local.json"),
    ...[root, mainCheckoutOf(root)].map((folder) =>
      join(folder, FOLDERS.projectFolder, "settings.local.json"),
    ),
  ];
}

/** Lists the managed files, weakest first. */
export function managedSettingsPaths(env: Env): string[] {
  const folder = managedFolder(env, MANAGED_FOLDERS);
  const dropIns = join(folder, "managed-settings.d");
  const names = listFolder(dropIns).filter((name) => name.endsWith(".json") && !name.startsWith("."));
  return [join(folder, "managed-settings.json"), ...names.sort().map((name) => join(dropIns, name))];
}

export function denyRulesOf(settings: unknown): string[] {
  return read(SETTINGS, settings).permissions.deny;
}

/** Returns what the `Read` rules of one settings file deny, as `Limits` spells it. `start` is where the host began. */
export function deniedPathsIn(
  { path, rules }: { path: string; rules: readonly string[] },
  { globalDir, start }: { globalDir: string; start: string },
): string[] {
  const folder = dirname(path);
  const isOfProject = folder !== globalDir && basename(folder) === FOLDERS.projectFolder;
  const isOfUser = path === join(globalDir, "settings.json");
  // Where the host began below the file's project, `/x` is taken from both folders.
  const roots = isOfUser ? [globalDir] : [...new Set([isOfProject ? dirname(folder) : start, start])];
  return rules.flatMap((rule) => pathsOfRule(rule, roots, start));
}

/** Reads a rule's pattern as a line of a `.gitignore`. An exception is passed over, which can only keep more back. */
function pathsOfRule(rule: string, roots: readonly string[], start: string): string[] {
  if (/^Read(?:\(\*?\))?$/.test(rule)) return ["/**"];
  const [, anchor, written] = /^Read\((\/\/|~\/|\/|\.\/|)([^!].*?)\/?\)$/.exec(rule) ?? [];
  if (written === undefined) return [];
  // A class of characters becomes any one character.
  const pattern = written.replace(/\\([^\w.])|\[[^\]/]+\]/g, (_, escaped = "?") => escaped);
  // On Windows, a path from the root opens with the disk's letter.
  if (anchor === "//")
    return [process.platform === "win32" ? `/${pattern.replace(/^\w(?=\/)/, "$&:")}` : `/${pattern}`];
  if (anchor === "~/") return [`~/${pattern}`];
  if (anchor === "/") return roots.map((root) => join(root, pattern));
  const isFromStart = (anchor === "./" && pattern.includes("/")) || pattern.startsWith("../");
  return [isFromStart ? join(start, pattern) : pattern];
}
