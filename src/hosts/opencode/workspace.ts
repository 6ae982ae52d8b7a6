import { join, resolve } from "node:path";
import { findPlaces, type HostFolders, homeFolder, type Workspace } from "../../config/workspace.ts";
import { type Env, envValue } from "../../system/process.ts";
import { fingerprint, safeName } from "../../system/text.ts";

export const DEFAULT_AGENT_TYPE = "general";

export const FOLDERS: HostFolders = {
  // The client loads this folder even when OPENCODE_CONFIG_DIR names a further one.
  globalDir: (env, home) => resolve(envValue(env, "XDG_CONFIG_HOME") ?? join(home, ".config"), "opencode"),
  projectFolder: ".opencode",
};

/** Finds OpenCode's config folder, and the project that `cwd` belongs to. */
export function findWorkspace(env: Env, cwd: string): Workspace {
  const places = findPlaces(env, FOLDERS, { cwd });
  const conversationsDir = clientDataDir(env);
  return {
    ...places,
    conversationsDir,
    defaults: {
      // Not in the project: the client fills any new `.opencode` folder from npm, and its grep skips ignored files.
      reportDir: join(readableDir(conversationsDir), "reports", fingerprint(places.projectRoot).slice(-6)),
      agentTypes: [DEFAULT_AGENT_TYPE, "explore"],
      defaultAgentType: DEFAULT_AGENT_TYPE,
      agents: new Map(),
    },
    projectVariables: () => new Map(),
  };
}

/** Returns the folder that holds the client's database. */
export function clientDataDir(env: Env): string {
  return resolve(envValue(env, "XDG_DATA_HOME") ?? join(homeFolder(env), ".local", "share"), "opencode");
}

/** Returns subrief's part of `tool-output`, which every agent may read and search without a prompt. */
function readableDir(dataDir: string): string {
  return join(dataDir, "tool-output", "subrief");
}

/** Returns subrief's folder for a conversation and all of its subagents. */
export function sessionFolderOf(dataDir: string, sessionId: string): string {
  return join(readableDir(dataDir), safeName(sessionId), "subrief");
}
