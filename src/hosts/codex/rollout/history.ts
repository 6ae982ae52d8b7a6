// Where Codex keeps past conversations, and the definitions of its agents.

import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { homeFolder, isOfProject, type Workspace } from "../../../config/workspace.ts";
import { type FoundTranscripts, findFiles, type Transcripts } from "../../../conversation/transcripts.ts";
import { isSameFile, readSmallFile } from "../../../system/files.ts";
import { definitionFiles } from "../../common.ts";
import { limitsOn } from "../limits.ts";
import { FOLDERS } from "../workspace.ts";
import { findRollout, ownerOf, readHeader, rolloutFolders } from "./files.ts";
import { readRollout } from "./read.ts";

export const TRANSCRIPTS: Transcripts = {
  ofProject(workspace) {
    const { files } = findRollouts(rolloutFolders(workspace.globalDir).filter(existsSync));
    return files.map(({ path }) => path).filter((path) => mayBeOfProject(path, workspace));
  },
  find: findRollouts,
  pathOf: ({ globalDir }, { session, agentId = session }) =>
    agentId ? findRollout(rolloutFolders(globalDir), agentId) : undefined,
  read: readRollout,
  ownerOf: (path) => ownerOf(path),
  definitionsIn({ globalDir, projectDir }) {
    const files = definitionFiles([join(globalDir, "agents"), join(projectDir, "agents")], ".toml");
    const nameIn = (path: string): string | undefined =>
      /^name\s*=\s*["']([^"'\n]+)/m.exec(readSmallFile(path) ?? "")?.[1];
    return new Map(files.map(({ name, path }) => [nameIn(path) ?? name, { path }]));
  },
  limitsOn: (_agentType, _workspace, transcript) => limitsOn(transcript),
  sessionVariable: "CODEX_THREAD_ID",
};

/** Whether a rollout is this project's. One that cannot be read may be, so that it is named and not passed over. */
function mayBeOfProject(path: string, workspace: Workspace): boolean {
  try {
    return isOfProject(readHeader(path)?.cwd, workspace);
  } catch {
    return true;
  }
}

/** Finds the rollouts at or under `paths`, each once. One packed with gzip counts, so that it is named as unreadable. */
function findRollouts(paths: readonly string[]): FoundTranscripts {
  // Codex's home also holds files of the same kind that are no rollouts, such as its history and subrief's ledger.
  const home = FOLDERS.globalDir(process.env, homeFolder(process.env));
  const places = paths.flatMap((path) =>
    isSameFile(path, home) ? rolloutFolders(home).filter(existsSync) : path,
  );
  const found = findFiles(places, (name) => /\.jsonl(?:\.zst|\.gz)?$/.test(name));
  // A rollout's name opens with the time at which it was begun.
  found.files.sort((a, b) => basename(a.path).localeCompare(basename(b.path)));
  return found;
}
