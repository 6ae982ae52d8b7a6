import { basename, dirname, join, resolve } from "node:path";
import { readConfigFile } from "../../config/load-config.ts";
import {
  findPlaces,
  type HostFolders,
  repositoryRoot,
  startFolder,
  type Workspace,
} from "../../config/workspace.ts";
import type { Owner } from "../../conversation/transcripts.ts";
import { type Env, envValue } from "../../system/process.ts";
import { OBJECT, read } from "../../system/shape.ts";
import { safeName } from "../../system/text.ts";

export const BUILT_IN_TYPES: readonly string[] = ["general-purpose", "Explore", "Plan", "fork"];

/** Where reports lie in the folder of a project's transcripts, all of which that project's agents read unasked. */
const REPORTS = join("subrief", "reports");
/** The host shortens a longer folder name, and adds a hash. */
export const MAX_FOLDER_NAME = 200;
const SUBAGENT_FILE = /[\\/]subagents[\\/](?:workflows[\\/][^\\/]+[\\/])?agent-[^\\/]+$/;

export const FOLDERS: HostFolders = {
  globalDir: (env, home) => resolve(envValue(env, "CLAUDE_CONFIG_DIR") ?? join(home, ".claude")),
  projectFolder: ".claude",
};

/** Finds Claude Code's config folder, and the project that `cwd` belongs to. */
export function findWorkspace(env: Env, cwd: string): Workspace {
  const places = findPlaces(env, FOLDERS, { cwd, startedIn: envValue(env, "CLAUDE_PROJECT_DIR") });
  const { globalDir, projectRoot, projectDir } = places;
  // Started in a subfolder, the host also loads settings from the root of the repository.
  const repositoryDir = join(repositoryRoot(places) ?? projectRoot, FOLDERS.projectFolder);
  const settingsDirs = [...new Set([repositoryDir, projectDir])].filter((folder) => folder !== globalDir);
  const conversationsDir = join(globalDir, "projects");
  return {
    ...places,
    conversationsDir,
    defaults: {
      reportDir: join(conversationsDir, folderNameOf(startFolder(places)).slice(0, MAX_FOLDER_NAME), REPORTS),
      formerReportDir: ".claude/reports",
      agentTypes: BUILT_IN_TYPES,
      defaultAgentType: "general-purpose",
      // Plan's report is the deliverable, so it is not held to a budget.
      agents: new Map([["Plan", { reports: false }]]),
    },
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
    const block = file.state === "read" ? read(OBJECT, file.content.env) : undefined;
    // Windows ignores the case of a variable's name.
    for (const name of Object.keys(block ?? {})) variables.set(name.toUpperCase(), path);
  }
  return variables;
}

/** Returns the name of the folder in which the host keeps the conversations that were begun in `folder`. */
export function folderNameOf(folder: string): string {
  return folder.replace(/[^a-zA-Z0-9]/g, "-");
}

/** Returns the root session's folder, for its own transcript or for that of any subagent under it. */
export function sessionFolderOf(transcriptPath: string): string {
  const folder = transcriptPath.replace(SUBAGENT_FILE, "");
  if (folder !== transcriptPath) return folder;
  return transcriptPath.endsWith(".jsonl")
    ? transcriptPath.slice(0, -".jsonl".length)
    : `${transcriptPath}.d`;
}

export function ownerOf(transcriptPath: string): Owner {
  const [folder, name] = [sessionFolderOf(transcriptPath), basename(transcriptPath, ".jsonl")];
  const subagent = name.startsWith("agent-") ? name : undefined;
  return { folder: join(folder, "subrief"), subagent, reportDir: join(dirname(folder), REPORTS) };
}

export function agentTranscriptPath(rootTranscript: string, agentId: string): string {
  return join(sessionFolderOf(rootTranscript), "subagents", `agent-${safeName(agentId)}.jsonl`);
}
