// OpenCode keeps all sessions in one database. Each counts as a transcript, whose path is `<database>#<session id>`.

import { readdirSync, realpathSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import type { Workspace } from "../../../config/workspace.ts";
import { isOfProject } from "../../../config/workspace.ts";
import type { Item, View } from "../../../conversation/item.ts";
import type { FoundTranscripts, TranscriptFile, Transcripts } from "../../../conversation/transcripts.ts";
import { unreadable } from "../../../conversation/transcripts.ts";
import { listFolder } from "../../../system/files.ts";
import { read } from "../../../system/shape.ts";
import { hostDataDir, sessionOf } from "../workspace.ts";
import { MESSAGES, readMessages } from "./read.ts";
import {
  describeSession,
  isExport,
  openDatabase,
  readSession,
  sessionPath,
  splitSessionPath,
} from "./store.ts";

/** A build from another channel than the releases has a database of its own. */
const DATABASE_NAME = /^opencode(?:-[\w.-]+)?\.db$/;

export const TRANSCRIPTS: Transcripts = {
  ofProject: (workspace) =>
    databasesIn(workspace.conversationsDir).flatMap((file) => sessionsOfProject(file, workspace)),
  find: findSessions,
  pathOf({ conversationsDir }, { session, agentId = session }) {
    const { files } = findSessions(databasesIn(conversationsDir).map((file) => sessionPath(file, agentId)));
    return files.find(({ modified }) => modified > 0)?.path;
  },
  read: readStored,
  ownerOf(path) {
    const { id, rootId, parentId, directory } = describeSession(path);
    const { folder } = sessionOf(process.env, directory || process.cwd(), rootId);
    return { folder, subagent: parentId === undefined ? undefined : id };
  },
  definitionsIn: ({ globalDir, projectDir }) => new Map([globalDir, projectDir].flatMap(agentDefinitions)),
  // The plugin sets it for each command that an agent runs.
  sessionVariable: "SUBRIEF_OPENCODE_SESSION",
};

function* readStored(path: string, { isOwn, until }: View = {}): Generator<Item> {
  const { messages, undoneFrom, parentId, damagedRows, id, directory } = readSession(path);
  const isUndone = (message: unknown): boolean => read(MESSAGES, [message])[0]?.info.id === undoneFrom;
  const end = isOwn || until !== undefined || undoneFrom === undefined ? -1 : messages.findIndex(isUndone);
  for (let row = 0; row < damagedRows; row++) yield { kind: "gap", reason: "damaged", mark: { position: 0 } };
  yield* readMessages(
    {
      messages: end < 0 ? messages : messages.slice(0, end),
      id,
      directory,
      isOfSubagent: parentId !== undefined,
    },
    until,
  );
}

/** Lists a database's sessions of this project. One that cannot be opened is passed on, so that the audit names it. */
function sessionsOfProject(file: string, workspace: Workspace): string[] {
  try {
    const sessions = [...openDatabase(file).sessions.values()];
    return sessions
      .filter(({ directory }) => isOfProject(directory, workspace))
      .map(({ id }) => sessionPath(file, id));
  } catch {
    return [file];
  }
}

function databasesIn(folder: string): string[] {
  return listFolder(folder)
    .filter((name) => DATABASE_NAME.test(name))
    .map((name) => join(folder, name));
}

/** Finds each session once. A path names a session, a database, an export, or a folder of either. */
function findSessions(paths: readonly string[]): FoundTranscripts {
  const found = new Map<string, TranscriptFile & { created: number }>();
  const failures: FoundTranscripts["unreadable"] = [];
  const visit = (path: string): void => {
    try {
      const { file, id } = splitSessionPath(path);
      const stats = statSync(file);
      if (stats.isDirectory()) {
        for (const inner of storesIn(file)) visit(inner);
      } else if (isExport(file)) {
        found.set(realpathSync(file), {
          path,
          bytes: stats.size,
          modified: stats.mtimeMs,
          created: stats.mtimeMs,
        });
      } else {
        const [database, real] = [openDatabase(file), realpathSync(file)];
        for (const each of id === undefined ? database.sessions.keys() : [id]) {
          const { created = 0, updated: modified = 0 } = database.sessions.get(each) ?? {};
          found.set(sessionPath(real, each), {
            path: sessionPath(file, each),
            bytes: database.bytesOf(each),
            modified,
            created,
          });
        }
      }
    } catch (error) {
      failures.push(unreadable(path, error));
    }
  };
  for (const path of paths) visit(path);
  return { files: [...found.values()].sort((a, b) => a.created - b.created), unreadable: failures };
}

/** Lists a folder's databases, or else its exports. The client's own folder holds its keys as JSON, which are never opened. */
function storesIn(folder: string): string[] {
  const databases = databasesIn(folder);
  if (databases.length > 0 || folder === hostDataDir(process.env)) return databases;
  return readdirSync(folder)
    .filter(isExport)
    .map((name) => join(folder, name));
}

/** Lists the agents that are defined in Markdown in one of the host's folders. */
function agentDefinitions(hostDir: string): [string, { path: string }][] {
  const paths = ["agent", "agents"].flatMap((name) =>
    listFolder(join(hostDir, name)).map((file) => join(hostDir, name, file)),
  );
  return paths.filter((path) => path.endsWith(".md")).map((path) => [basename(path, ".md"), { path }]);
}
