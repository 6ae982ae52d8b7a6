// Where Copilot keeps past conversations.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { isOfProject, type Workspace } from "../../../config/workspace.ts";
import { findFiles, type TranscriptFile, type Transcripts } from "../../../conversation/transcripts.ts";
import { listFolder } from "../../../system/files.ts";
import { findRecord, recordsIn } from "../../../system/records.ts";
import { read } from "../../../system/shape.ts";
import { canReadFiles, definitionsIn, deniedFiles } from "../rules.ts";
import { TRANSCRIPT_FILE, transcriptIn } from "../workspace.ts";
import { nameOf, ownerOf, readTranscript } from "./read.ts";
import { RECORD, type TranscriptRecord } from "./record.ts";

const OPENING_BYTES = 64 * 1024;

export const TRANSCRIPTS: Transcripts = {
  ofProject: (workspace) => conversationsOf(workspace).map(({ path }) => path),
  find(paths) {
    const { files, unreadable } = findFiles(paths, (name) => name === TRANSCRIPT_FILE);
    files.sort((a, b) => a.modified - b.modified);
    return { files: files.flatMap((file) => [file, ...subagentsIn(file)]), unreadable };
  },
  pathOf({ globalDir }, { session, agentId }) {
    const file = transcriptIn(globalDir, session);
    return existsSync(file) ? nameOf(file, agentId) : undefined;
  },
  read: readTranscript,
  ownerOf,
  definitionsIn,
  limitsOn: (agentType, workspace) => ({
    ...deniedFiles(process.env),
    readsFiles: canReadFiles(definitionsIn(workspace).get(agentType)?.tools),
  }),
  sessionVariable: "COPILOT_AGENT_SESSION_ID",
};

/** Lists the conversations that were begun in a project, each with its first record. */
export function conversationsOf(workspace: Workspace): { path: string; opening: TranscriptRecord }[] {
  return listFolder(workspace.conversationsDir)
    .map((id) => join(workspace.conversationsDir, id, TRANSCRIPT_FILE))
    .map((path) => ({
      path,
      opening: read(
        RECORD,
        findRecord(path, () => true, { end: OPENING_BYTES }),
      ),
    }))
    .filter(({ opening }) => isOfProject(opening.data.context.cwd, workspace));
}

/** Names each subagent's part of a file. Their bytes are counted with the file's. */
function subagentsIn({ path, modified }: TranscriptFile): TranscriptFile[] {
  try {
    const starts = recordsIn(path, { clue: '"subagent.started"' });
    const ids = new Set(starts.flatMap((record) => [read(RECORD, record).agentId ?? []].flat()));
    return Array.from(ids, (id) => ({ path: nameOf(path, id), bytes: 0, modified }));
  } catch {
    // The reader will say why, when it comes to the file itself.
    return [];
  }
}
