import { lstatSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Places } from "../../config/workspace.ts";
import {
  findPlaces,
  type HostFolders,
  homeFolder,
  projectName,
  repositoryRoot,
  type Workspace,
} from "../../config/workspace.ts";
import type { Abilities, Session } from "../../delegation/events.ts";
import { type Env, envValue } from "../../system/process.ts";
import { fingerprint, safeName } from "../../system/text.ts";

export const DEFAULT_AGENT_TYPE = "general";

export const CAN: Abilities = { replaceReport: true, seeArrival: true };

export const FOLDERS: HostFolders = {
  // The client loads this folder even when OPENCODE_CONFIG_DIR names a further one.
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
      reportDir: join(projectFolderOf(places).path, "reports"),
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

/** Returns the folder that holds the client's database. */
export function hostDataDir(env: Env): string {
  return resolve(envValue(env, "XDG_DATA_HOME") ?? join(homeFolder(env), ".local", "share"), "opencode");
}

/**
 * Returns subrief's folder for a project. An agent reads unasked only inside its project, and in folders that are open
 * to every project. So this lies in the repository's `.git`, or without one where the host asks before each reading.
 */
function projectFolderOf(places: Places): { path: string; isClosed: boolean } {
  const root = repositoryRoot(places);
  const isGitFolder =
    root !== undefined && lstatSync(join(root, ".git"), { throwIfNoEntry: false })?.isDirectory();
  if (root === undefined || !isGitFolder)
    return { path: join(places.dataDir, "projects", projectName(places)), isClosed: true };
  return {
    path: join(root, ".git", "subrief", root === places.projectRoot ? "" : projectName(places)),
    isClosed: false,
  };
}

/** Describes a conversation that is held in `cwd`. All of its subagents share its folder. */
export function sessionOf(env: Env, cwd: string, id: string): Session & { folder: string } {
  const { path, isClosed } = projectFolderOf(findPlaces(env, FOLDERS, { cwd }));
  return { id, cwd, folder: join(path, "conversations", safeName(id), "subrief"), isFolderClosed: isClosed };
}
