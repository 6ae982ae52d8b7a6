import { join, resolve } from "node:path";
import { findPlaces, type HostDefaults, type HostFolders, type Workspace } from "../../config/workspace.ts";
import { type Env, envValue } from "../../system/process.ts";
import { safeName } from "../../system/text.ts";

export const DEFAULT_AGENT_TYPE = "default";
export const HOOKS_FILE = "hooks.json";

const HOST_DEFAULTS: HostDefaults = {
  reportDir: ".codex/reports",
  agentTypes: [DEFAULT_AGENT_TYPE, "explorer", "worker"],
  defaultAgentType: DEFAULT_AGENT_TYPE,
  agents: new Map(),
};

export const FOLDERS: HostFolders = {
  globalDir: (env, home) => resolve(envValue(env, "CODEX_HOME") ?? join(home, ".codex")),
  projectFolder: ".codex",
};

/** Finds Codex's home, and the project that `cwd` belongs to. */
export function findWorkspace(env: Env, cwd: string): Workspace {
  const places = findPlaces(env, FOLDERS, { cwd });
  return {
    ...places,
    // Rollouts lie in two of its folders.
    conversationsDir: places.globalDir,
    defaults: HOST_DEFAULTS,
    // A project's config can set variables for the agent's commands, but not for hooks.
    projectVariables: () => new Map(),
  };
}

/** Returns the folder that holds one folder for each conversation. It is not among the rollouts, which Codex lists and moves. */
function ownFoldersIn(codexHome: string): string {
  return join(codexHome, "subrief", "conversations");
}

/** Returns subrief's folder for a conversation and all of its subagents. */
export function ownFolderOf(codexHome: string, sessionId: string): string {
  return join(ownFoldersIn(codexHome), safeName(sessionId), "subrief");
}
