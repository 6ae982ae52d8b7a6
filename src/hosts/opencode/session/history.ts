// OpenCode keeps many sessions in one store. Each counts as a transcript, whose path is `<store>#<session id>`.

import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Workspace } from "../../../config/workspace.ts";
import { isOfProject } from "../../../config/workspace.ts";
import type { Item, View } from "../../../conversation/item.ts";
import type { FoundTranscripts, TranscriptFile, Transcripts } from "../../../conversation/transcripts.ts";
import { unreadable } from "../../../conversation/transcripts.ts";
import { listFolder } from "../../../system/files.ts";
import { type Env, envValue } from "../../../system/process.ts";
import { definitionFiles } from "../../common.ts";
import { hostDataDir, sessionOf } from "../workspace.ts";
import { checkMessages, readMessages } from "./read.ts";
import { describeSession, isExport, openStore, readSession, sessionPath, splitSessionPath } from "./store.ts";

/** A build from another channel than the releases has a database of its own. */
const DATABASE_NAME = /^opencode(?:-[\w.-]+)?\.db$/;

export const TRANSCRIPTS: Transcripts = {
  ofProject: (workspace) => storesOf(process.env).flatMap((store) => sessionsOfProject(store, workspace)),
  find: findSessions,
  pathOf: (_, { session, agentId = session }) => findSession(process.env, agentId),
  read: readStored,
  ownerOf(path) {
    const { id, root, parentId } = describeSession(path);
    const { folder } = sessionOf(process.env, root.directory || process.cwd(), root.id);
    return { folder, subagent: parentId === undefined ? undefined : id };
  },
  definitionsIn({ globalDir, projectDir }) {
    const folders = [globalDir, projectDir].flatMap((folder) => [
      join(folder, "agent"),
      join(folder, "agents"),
    ]);
    return new Map(definitionFiles(folders, ".md").map((file) => [file.name, file]));
  },
  // OpenCode 2 sets it for each command that an agent runs, and under OpenCode 1 the plugin does.
  sessionVariable: "OPENCODE_SESSION_ID",
};

function* readStored(path: string, { isOwn, until }: View = {}): Generator<Item> {
  const { messages, undoneFrom, parentId, damaged, id, directory } = readSession(path);
  const isUndone = (message: unknown): boolean => checkMessages([message])[0]?.info.id === undoneFrom;
  const end = isOwn || until !== undefined || undoneFrom === undefined ? -1 : messages.findIndex(isUndone);
  for (let row = 0; row < damaged; row++) yield { kind: "gap", reason: "damaged", mark: { position: 0 } };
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

/** Lists a store's sessions of this project. A store that is not read in full is passed on, so that the audit names it. */
function sessionsOfProject(path: string, workspace: Workspace): string[] {
  try {
    const { sessions, unread } = openStore(path);
    const own = [...sessions.values()].filter(({ directory }) => isOfProject(directory, workspace));
    // An empty id names a store and none of its sessions.
    return [...own.map(({ id }) => id), ...(unread ? [""] : [])].map((id) => sessionPath(path, id));
  } catch {
    return [path];
  }
}

/** Lists the host's stores: the database that `OPENCODE_DB` names, if it names one, and those in its data folder. */
export function storesOf(env: Env): string[] {
  const [folder, named] = [hostDataDir(env), envValue(env, "OPENCODE_DB")];
  const own = named === undefined || named === ":memory:" ? [] : [resolve(folder, named)];
  return [...new Set([...own, ...storesIn(folder)])];
}

/** Lists a data folder's databases, and after them the folders of JSON files that earlier releases wrote. */
function storesIn(folder: string): string[] {
  const databases = listFolder(folder).filter((name) => DATABASE_NAME.test(name));
  const projects = listFolder(join(folder, "project")).map((name) => join(folder, "project", name));
  const storages = [folder, ...projects].map((each) => join(each, "storage"));
  return [...databases.map((name) => join(folder, name)), ...storages.filter(isStorage)];
}

function isStorage(folder: string): boolean {
  return existsSync(join(folder, "session"));
}

/** Returns the path of a session in the host's stores. */
export function findSession(env: Env, id: string): string | undefined {
  const { files } = findSessions(storesOf(env).map((store) => sessionPath(store, id)));
  return files.find(({ modified }) => modified > 0)?.path;
}

/** Finds each session once. A path names a session, a store, an export, or a folder of either. */
function findSessions(paths: readonly string[]): FoundTranscripts {
  const found = new Map<string, TranscriptFile & { created: number }>();
  const failures = new Map<string, unknown>();
  const visit = (path: string): void => {
    try {
      const { file, id } = splitSessionPath(path);
      const stats = statSync(file);
      const { size: bytes, mtimeMs } = stats;
      if (stats.isDirectory() && !isStorage(file)) for (const inner of contentsOf(file)) visit(inner);
      else if (isExport(file))
        found.set(realpathSync(file), { path, bytes, modified: mtimeMs, created: mtimeMs });
      else addSessions(file, id);
    } catch (error) {
      failures.set(path, error);
    }
  };
  const addSessions = (file: string, only: string | undefined): void => {
    const store = openStore(file);
    if (store.unread) failures.set(file, store.unread);
    for (const id of only === undefined ? store.sessions.keys() : [only].filter(Boolean)) {
      const { created = 0, updated: modified = 0 } = store.sessions.get(id) ?? {};
      // An upgrade copies the sessions and leaves the old store, so the copy that went on furthest counts.
      if (modified > (found.get(id)?.modified ?? -1))
        found.set(id, { path: sessionPath(file, id), bytes: store.bytesOf(id), modified, created });
    }
  };
  for (const path of paths) visit(path);
  return {
    files: [...found.values()].sort((a, b) => a.created - b.created),
    unreadable: [...failures].map(([path, error]) => unreadable(path, error)),
  };
}

/** Lists a folder's stores, or else its exports. The host's own folder holds its keys as JSON, which are never opened. */
function contentsOf(folder: string): string[] {
  if (folder === hostDataDir(process.env)) return storesOf(process.env);
  const stores = storesIn(folder);
  if (stores.length > 0) return stores;
  return readdirSync(folder)
    .filter(isExport)
    .map((name) => join(folder, name));
}
