import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { type FoundTranscripts, unreadable } from "../../../audit/transcripts.ts";
import { homeFolder, type Workspace } from "../../../config/workspace.ts";
import { isInside, isSameFile, listFolder, readSmallFile } from "../../../system/files.ts";
import { type Env, envValue } from "../../../system/process.ts";
import type { CurrentTranscript, Transcripts } from "../../host.ts";
import {
  findHeader,
  findRollout,
  type Header,
  homeOf,
  MAX_HISTORY_BYTES,
  MAX_LINE_BYTES,
  rolloutFolders,
} from "../rollout/files.ts";
import { openRollout } from "../rollout/read-chunks.ts";
import { FOLDERS, findWorkspace, ownFolderOf } from "../workspace.ts";
import { findRequests } from "./requests.ts";
import { scanDelegations } from "./scan.ts";

const SESSION_VARIABLE = "CODEX_THREAD_ID";

export const TRANSCRIPTS: Transcripts = {
  ofProject: (workspace) => projectRollouts(workspace).map(({ path }) => path),
  find: findRollouts,
  current: findCurrentRollout,
  open: (path) => openRollout(path, homeOf(path)),
  scan: scanDelegations,
  conversationOf: (path) => findHeader(path)?.sessionId ?? path,
  sessionFolders(workspace) {
    const ids = new Set(projectRollouts(workspace).map(({ header }) => header.sessionId));
    return [...ids].map((id) => ownFolderOf(workspace.globalDir, id));
  },
  definitionsAt(cwd, workspace) {
    // For a folder that is gone, or on another machine, this project stands in.
    const env = { HOME: workspace.home, USERPROFILE: workspace.home };
    const { projectRoot } = existsSync(cwd) ? findWorkspace(env, cwd) : workspace;
    return new Map([workspace.globalDir, join(projectRoot, FOLDERS.projectFolder)].flatMap(agentDefinitions));
  },
  canReplaceReports: false,
  requests: findRequests,
  sessionVariable: SESSION_VARIABLE,
  limits: { fileBytes: MAX_HISTORY_BYTES, lineBytes: MAX_LINE_BYTES },
};

/** Finds the rollouts at or under `paths`, each once. A packed one counts, so that it is named as unreadable. */
function findRollouts(paths: readonly string[]): FoundTranscripts {
  const found: FoundTranscripts = { files: [], unreadable: [] };
  const seen = new Set<string>();
  const visit = (path: string): void => {
    try {
      const [stats, real] = [statSync(path), realpathSync(path)];
      if (seen.has(real)) return;
      seen.add(real);
      if (!stats.isDirectory()) found.files.push({ path, bytes: stats.size, modified: stats.mtimeMs });
      else {
        for (const entry of readdirSync(path, { withFileTypes: true }))
          if (entry.isDirectory() || /\.jsonl(?:\.zst|\.gz)?$/.test(entry.name))
            visit(join(path, entry.name));
      }
    } catch (error) {
      found.unreadable.push(unreadable(path, error));
    }
  };
  // Codex's home also holds files of the same kind that are no rollouts, such as its history and subrief's ledger.
  const home = FOLDERS.globalDir(process.env, homeFolder(process.env));
  paths
    .flatMap((path) => (isSameFile(path, home) ? rolloutFolders(home).filter(existsSync) : path))
    .forEach(visit);
  // A rollout's name opens with the time at which it was begun.
  found.files.sort((a, b) => basename(a.path).localeCompare(basename(b.path)));
  return found;
}

/** Lists the rollouts begun in this project or below it. The home folder does not own what is below it. */
function projectRollouts(workspace: Workspace): { path: string; modified: number; header: Header }[] {
  const { globalDir, projectRoot, home } = workspace;
  const folders = rolloutFolders(globalDir).filter(existsSync);
  const belongs = (cwd: string): boolean =>
    projectRoot === home ? cwd === home : isInside(projectRoot, cwd);
  return findRollouts(folders).files.flatMap(({ path, modified }) => {
    const header = findHeader(path);
    return header?.cwd && belongs(header.cwd) ? { path, modified, header } : [];
  });
}

/** Finds the rollout of the agent that this process runs in, or else the project's newest conversation. */
function findCurrentRollout(env: Env, workspace: Workspace): CurrentTranscript | undefined {
  const id = envValue(env, SESSION_VARIABLE);
  const own = id && findRollout(rolloutFolders(workspace.globalDir), id);
  if (own) return { path: own, foundBy: "session" };
  const [newest] = projectRollouts(workspace)
    .filter(({ header }) => !header.isSubagent)
    .sort((a, b) => b.modified - a.modified);
  return newest && { path: newest.path, foundBy: "newest" };
}

/** Lists the custom agents in one of Codex's folders, each under the name that its file gives. */
function agentDefinitions(folder: string): [string, { path: string }][] {
  const agents = join(folder, "agents");
  return listFolder(agents)
    .filter((name) => name.endsWith(".toml"))
    .map((name) => {
      const path = join(agents, name);
      const named = /^name\s*=\s*["']([^"'\n]+)/m.exec(readSmallFile(path) ?? "")?.[1];
      return [named ?? basename(name, ".toml"), { path }];
    });
}
