// Where Claude Code keeps past conversations: a folder for each project, with a transcript for each agent.

import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { checkoutsOf, isOfProject, type Workspace } from "../../../config/workspace.ts";
import { type FoundTranscripts, findFiles, type Transcripts } from "../../../conversation/transcripts.ts";
import { listFolder } from "../../../system/files.ts";
import { findRecord } from "../../../system/records.ts";
import { read, TEXT } from "../../../system/shape.ts";
import { safeName } from "../../../system/text.ts";
import { findAgentDefinitions } from "../agent-definitions.ts";
import { limitsOn } from "../limits.ts";
import { agentTranscriptPath, folderNameOf, MAX_FOLDER_NAME, ownerOf } from "../workspace.ts";
import { readTranscript } from "./read.ts";

const OPENING_BYTES = 2 * 1024 * 1024;
const HELPER_RUN = /^agent-a(?:compact|prompt_suggestion)-/;

export const TRANSCRIPTS: Transcripts = {
  ofProject: projectFolders,
  find: findTranscripts,
  pathOf({ conversationsDir }, { session, agentId }) {
    const roots = listFolder(conversationsDir).map((project) =>
      join(conversationsDir, project, `${safeName(session)}.jsonl`),
    );
    const paths = roots.map((root) => (agentId === undefined ? root : agentTranscriptPath(root, agentId)));
    return paths
      .filter((path) => existsSync(path))
      .sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs)[0];
  },
  read: readTranscript,
  ownerOf,
  definitionsIn: findAgentDefinitions,
  limitsOn: (agentType, workspace) => limitsOn(agentType, workspace),
  sessionVariable: "CLAUDE_CODE_SESSION_ID",
};

/** Finds the transcripts at or under `paths`, each once. A conversation's file brings those of its subagents. */
export function findTranscripts(paths: readonly string[]): FoundTranscripts {
  const subagents = paths
    .map((path) => join(path.replace(/\.jsonl$/, ""), "subagents"))
    .filter((path) => existsSync(path));
  // A packed transcript counts, so that it is named as unreadable and not passed over in silence.
  const isTranscript = (name: string): boolean =>
    /\.jsonl(?:\.(?:gz|zst|xz|bz2|zip))?$/.test(name) && !HELPER_RUN.test(name) && name !== "log.jsonl";
  const found = findFiles([...paths, ...subagents], isTranscript);
  found.files.sort((a, b) => a.modified - b.modified || (a.path < b.path ? -1 : 1));
  return found;
}

/** Lists the folders of conversations that were begun in this project, in a worktree of it, or below one. */
function projectFolders(workspace: Workspace): string[] {
  const { conversationsDir } = workspace;
  const own = checkoutsOf(workspace).map(folderNameOf);
  // `app-old` and `app/old` get one name, so only a record can tell them apart.
  const belongs = (name: string): boolean =>
    own.includes(name) ||
    (own.some((start) => name.startsWith(start.slice(0, MAX_FOLDER_NAME))) &&
      isOfProject(firstCwdIn(join(conversationsDir, name)), workspace));
  return listFolder(conversationsDir)
    .filter(belongs)
    .map((name) => join(conversationsDir, name));
}

function firstCwdIn(folder: string): string | undefined {
  const cwdIn = (path: string): string | undefined =>
    read(
      TEXT,
      findRecord(path, ({ cwd }) => typeof cwd === "string", { clue: '"cwd"', end: OPENING_BYTES })?.cwd,
    );
  return findTranscripts([folder])
    .files.values()
    .map(({ path }) => cwdIn(path))
    .find(Boolean);
}
