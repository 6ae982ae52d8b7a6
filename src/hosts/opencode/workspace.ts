import { join, resolve } from "node:path";
import {
  findPlaces,
  type HostFolders,
  homeFolder,
  projectStoreOf,
  type Workspace,
} from "../../config/workspace.ts";
import type { Abilities, Session } from "../../delegation/events.ts";
import { type Env, envValue } from "../../system/process.ts";
import { fingerprint, safeName } from "../../system/text.ts";

export const DEFAULT_AGENT_TYPE = "general";

export const CAN: Abilities = { replaceReport: true, seeArrival: true };

export const FOLDERS: HostFolders = {
  // The host loads this folder even when OPENCODE_CONFIG_DIR names a further one.
  globalDir: (env, home) => resolve(envValue(env, "XDG_CONFIG_HOME") ?? join(home, ".config"), "opencode"),
  projectFolder: ".opencode",
};

/** Finds OpenCode's config folder, and the project that `cwd` belongs to. */
export function findWorkspace(env: Env, cwd: string): Workspace {
  const places = findPlaces(env, FOLDERS, { cwd });
  const conversationsDir = hostDataDir(env);
  return {
    ...places,
    conversationsDir,
    defaults: {
      reportDir: join(projectStoreOf(places).path, "reports"),
      formerReportDir: join(
        conversationsDir,
        "tool-output",
        "subrief",
        "reports",
        fingerprint(places.projectRoot).slice(-6),
      ),
      agentTypes: [DEFAULT_AGENT_TYPE, "explore"],
      defaultAgentType: DEFAULT_AGENT_TYPE,
      agents: new Map(),
    },
    projectVariables: () => new Map(),
  };
}

/** Returns the folder that holds the host's database. */
export function hostDataDir(env: Env): string {
  return resolve(envValue(env, "XDG_DATA_HOME") ?? join(homeFolder(env), ".local", "share"), "opencode");
}

/** Describes a conversation that is held in `cwd`. All of its subagents share its folder. */
export function sessionOf(env: Env, cwd: string, id: string): Session & { folder: string } {
  const { path, isClosed } = projectStoreOf(findPlaces(env, FOLDERS, { cwd }));
  return { id, cwd, folder: join(path, "conversations", safeName(id), "subrief"), isFolderClosed: isClosed };
}
