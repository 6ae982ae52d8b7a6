import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { readConfigFile } from "../../config/load-config.ts";
import { type HostDefaults, homeFolder, type Workspace } from "../../config/workspace.ts";
import { foldersUpFrom } from "../../system/files.ts";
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

/** Finds Claude Code's config folder, and the project that `cwd` belongs to. */
export function findWorkspace(env: Env, cwd: string): Workspace {
  const home = homeFolder(env);
  const globalDir = resolve(envValue(env, "CLAUDE_CONFIG_DIR") ?? join(home, ".claude"));
  const projectRoot = findProjectRoot(env, cwd, home);
  const projectDir = join(projectRoot, ".claude");
  return {
    home,
    globalDir,
    dataDir: join(globalDir, "subrief"),
    conversationsDir: join(globalDir, "projects"),
    projectRoot,
    projectDir,
    defaults: HOST_DEFAULTS,
    projectVariables: () => (projectDir === globalDir ? new Map() : variablesSetIn(projectDir)),
  };
}

function findProjectRoot(env: Env, cwd: string, home: string): string {
  const named = envValue(env, "CLAUDE_PROJECT_DIR");
  if (named !== undefined && existsSync(named)) return resolve(named);
  const isRoot = (folder: string): boolean =>
    existsSync(join(folder, ".git")) || (folder !== home && existsSync(join(folder, ".claude")));
  return foldersUpFrom(resolve(cwd)).find(isRoot) ?? resolve(cwd);
}

function variablesSetIn(projectDir: string): Map<string, string> {
  const variables = new Map<string, string>();
  for (const path of [join(projectDir, "settings.json"), join(projectDir, "settings.local.json")]) {
    const file = readConfigFile(path);
    const block = file.state === "read" ? asObject(file.content.env) : undefined;
    // Windows ignores the case of a variable's name.
    for (const name of Object.keys(block ?? {})) variables.set(name.toUpperCase(), path);
  }
  return variables;
}
