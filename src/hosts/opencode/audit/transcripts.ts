// OpenCode keeps all sessions in one database. Each counts as a transcript, whose path is `<database>#<session id>`.

import { readdirSync, realpathSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { type FoundTranscripts, type TranscriptFile, unreadable } from "../../../audit/transcripts.ts";
import type { Workspace } from "../../../config/workspace.ts";
import type { ModelRequest } from "../../../ledger/re-reading.ts";
import { isInside, listFolder } from "../../../system/files.ts";
import { type Env, envValue } from "../../../system/process.ts";
import type { CurrentTranscript, Transcripts } from "../../host.ts";
import type { Message } from "../conversation/messages.ts";
import { clientDataDir, FOLDERS, sessionFolderOf } from "../workspace.ts";
import { openSession, requestsIn, scanSession } from "./scan.ts";
import {
  isExport,
  MAX_EXPORT_BYTES,
  openDatabase,
  rootOf,
  type SessionInfo,
  type StoredSession,
  sessionPath,
  splitSessionPath,
} from "./sessions.ts";

/** The plugin sets it for each command that an agent runs. */
const SESSION_VARIABLE = "SUBRIEF_OPENCODE_SESSION";
/** A build from another channel than the releases has a database of its own. */
const DATABASE_NAME = /^opencode(?:-[\w.-]+)?\.db$/;

export const TRANSCRIPTS: Transcripts = {
  ofProject(workspace) {
    const { sessions, failed } = sessionsOfProject(workspace);
    // A database that cannot be opened is passed on, so that the audit names it.
    return [...sessions.map(({ path }) => path), ...failed];
  },
  find: findSessions,
  current: findCurrentSession,
  open: (path) => openSession(path, splitSessionPath(path).id ?? basename(path, ".json"), withoutUndone),
  scan: scanSession,
  conversationOf: rootOf,
  sessionFolders: (workspace) =>
    sessionsOfProject(workspace).sessions.map(({ id }) => sessionFolderOf(workspace.conversationsDir, id)),
  requests: findRequests,
  definitionsAt: findAgentDefinitions,
  canReplaceReports: true,
  sessionVariable: SESSION_VARIABLE,
  limits: { fileBytes: MAX_EXPORT_BYTES, lineBytes: MAX_EXPORT_BYTES },
};

type PlacedSession = SessionInfo & { path: string };

function sessionsIn(file: string): PlacedSession[] {
  return [...openDatabase(file).sessions.values()].map((session) => ({
    ...session,
    path: sessionPath(file, session.id),
  }));
}

/** Lists the sessions begun in this project or below it. The home folder does not own what is below it. */
function sessionsOfProject({ conversationsDir, projectRoot, home }: Workspace): {
  sessions: PlacedSession[];
  failed: string[];
} {
  const belongs = ({ directory }: SessionInfo): boolean =>
    projectRoot === home ? directory === home : directory !== "" && isInside(projectRoot, directory);
  const failed: string[] = [];
  const sessions = databasesIn(conversationsDir).flatMap((file) => {
    try {
      return sessionsIn(file).filter(belongs);
    } catch {
      failed.push(file);
      return [];
    }
  });
  return { sessions, failed };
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
  if (databases.length > 0 || folder === clientDataDir(process.env)) return databases;
  return readdirSync(folder)
    .filter(isExport)
    .map((name) => join(folder, name));
}

function findCurrentSession(env: Env, workspace: Workspace): CurrentTranscript | undefined {
  const { sessions } = sessionsOfProject(workspace);
  const own = sessions.find(({ id }) => id === envValue(env, SESSION_VARIABLE));
  if (own) return { path: own.path, foundBy: "session" };
  const [newest] = sessions
    .filter(({ parentId }) => parentId === undefined)
    .sort((a, b) => b.updated - a.updated);
  return newest && { path: newest.path, foundBy: "newest" };
}

function findRequests(
  { conversationsDir }: Workspace,
  { session, agentId }: { session: string; agentId: string | undefined },
): ModelRequest[] | undefined {
  for (const file of databasesIn(conversationsDir)) {
    try {
      return requestsIn(openDatabase(file).read(agentId ?? session).messages);
    } catch {
      // Another database may hold it.
    }
  }
  return undefined;
}

function withoutUndone({ messages, undoneFrom }: StoredSession): Message[] {
  const end = undoneFrom === undefined ? -1 : messages.findIndex(({ info }) => info.id === undoneFrom);
  return end < 0 ? messages : messages.slice(0, end);
}

/** Finds the agents that are defined in Markdown. A project's definition wins over a global one. */
function findAgentDefinitions(
  cwd: string,
  { globalDir, projectDir }: Workspace,
): Map<string, { path: string }> {
  const folders = [globalDir, projectDir, ...(cwd ? [join(cwd, FOLDERS.projectFolder)] : [])].flatMap(
    (folder) => [join(folder, "agent"), join(folder, "agents")],
  );
  return new Map(
    folders.flatMap((folder) =>
      listFolder(folder)
        .filter((name) => name.endsWith(".md"))
        .map((name): [string, { path: string }] => [basename(name, ".md"), { path: join(folder, name) }]),
    ),
  );
}
