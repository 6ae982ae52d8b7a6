import { join, resolve } from "node:path";
import { readConfigFile } from "../../config/load-config.ts";
import {
  findPlaces,
  type HostDefaults,
  type HostFolders,
  repositoryRoot,
  type Workspace,
} from "../../config/workspace.ts";
import { asObject } from "../../system/json.ts";
import { type Env, envValue } from "../../system/process.ts";

export const BUILT_IN_TYPES: readonly string[] = ["general-purpose", "Explore", "Plan", "fork"];

const HOST_DEFAULTS: HostDefaults = {
  reportDir: ".claude/reports",
  agentTypes: BUILT_IN_TYPES,
  defaultAgentType: "general-purpose",
  // Plan's report is the deliverable, so it is not held to a budget.
  agents: new Map([["Plan", { reports: false }]]),
};

export const FOLDERS: HostFolders = {
  globalDir: (env, home) => resolve(envValue(env, "CLAUDE_CONFIG_DIR") ?? join(home, ".claude")),
  projectFolder: ".claude",
};

/** Finds Claude Code's config folder, and the project that `cwd` belongs to. */
export function findWorkspace(env: Env, cwd: string): Workspace {
  const places = findPlaces(env, FOLDERS, { cwd, startedIn: envValue(env, "CLAUDE_PROJECT_DIR") });
  const { globalDir, projectRoot, projectDir } = places;
  // Started in a subfolder, the client also loads settings from the root of the repository.
  const repositoryDir = join(repositoryRoot(places) ?? projectRoot, FOLDERS.projectFolder);
  const settingsDirs = [...new Set([repositoryDir, projectDir])].filter((folder) => folder !== globalDir);
  return {
    ...places,
    conversationsDir: join(globalDir, "projects"),
    defaults: HOST_DEFAULTS,
    projectVariables: () => variablesSetIn(settingsDirs),
  };
}

function variablesSetIn(folders: readonly string[]): Map<string, string> {
  const variables = new Map<string, string>();
  const paths = folders.flatMap((folder) => [
    join(folder, "settings.json"),
    join(folder, "settings.local.json"),
  ]);
  for (const path of paths) {
    const file = readConfigFile(path);
    const block = file.state === "read" ? asObject(file.content.env) : undefined;
    // Windows ignores the case of a variable's name.
    for (const name of Object.keys(block ?? {})) variables.set(name.toUpperCase(), path);
  }
  return variables;
}
