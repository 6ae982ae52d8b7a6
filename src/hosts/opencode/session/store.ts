// Reads past sessions from the client's database, which it may be writing, or from an exported file.

import { constants, Database } from "bun:sqlite";
import { existsSync, statSync } from "node:fs";
import { basename } from "node:path";
import { MAX_TRANSCRIPT_BYTES } from "../../../conversation/item.ts";
import { readBytes } from "../../../system/files.ts";
import { type JsonObject, parseObject } from "../../../system/json.ts";
import { noteGarbage } from "../../../system/process.ts";
import { NUMBER, read, readJson, shape, TEXT } from "../../../system/shape.ts";
import { MESSAGES } from "./read.ts";

const BUSY_MILLISECONDS = 5000;
const REVERT = shape({ messageID: TEXT });
const EXPORT_INFO = shape({ id: TEXT, parentID: TEXT, directory: TEXT, revert: REVERT });
const SESSION_ROW = shape({
  id: TEXT,
  parent_id: TEXT,
  directory: TEXT,
  revert: TEXT,
  time_created: NUMBER,
  time_updated: NUMBER,
});

export interface SessionInfo {
  id: string;
  parentId: string | undefined;
  directory: string;
  created: number;
  updated: number;
  /** The first of the messages that the person has undone. The client deletes them at the next prompt. */
  undoneFrom: string | undefined;
}

export interface StoredSession extends SessionInfo {
  messages: unknown[];
  damagedRows: number;
}

/** Names one session of a database, where a transcript's path is expected. */
export function sessionPath(file: string, id: string): string {
  return `${file}#${id}`;
}

export function splitSessionPath(path: string): { file: string; id: string | undefined } {
  const [, file = path, id] = /^(.+)#(ses\w+)$/s.exec(path) ?? [];
  return { file, id };
}

/** Describes the session that a path names, and gives the id of the one at the top of its chain of subagents. */
export function describeSession(path: string): SessionInfo & { rootId: string } {
  const { file, id } = splitSessionPath(path);
  const sessions = id === undefined ? undefined : openDatabase(file).sessions;
  const session = sessions?.get(id ?? "") ?? readSession(path);
  // A set is walked as it grows, and takes no id twice, so a damaged chain cannot loop.
  const chain = new Set([session.id]);
  for (const each of chain) chain.add(sessions?.get(each)?.parentId ?? each);
  return { ...session, rootId: [...chain].at(-1) ?? session.id };
}

export function isExport(path: string): boolean {
  return path.endsWith(".json");
}

/** Reads the session that a path names. Throws if there is none. */
export function readSession(path: string): StoredSession {
  if (isExport(path)) return readExport(path);
  const { file, id } = splitSessionPath(path);
  const database = openDatabase(file);
  if (id === undefined) throw new Error("it holds many sessions, so add # and the id of one to its path");
  return database.read(id);
}

/** Reads what `opencode export` prints, or a bare list of messages. */
function readExport(path: string): StoredSession {
  const { mtimeMs } = statSync(path);
  const text = readBytes(path, MAX_TRANSCRIPT_BYTES)?.toString() ?? "";
  const whole = parseObject(/^\s*\[/.test(text) ? `{"messages":${text}}` : text);
  if (!Array.isArray(whole?.messages)) throw new Error("it is not a session that OpenCode exported");
  const { id, parentID: parentId, directory = "", revert } = read(EXPORT_INFO, whole.info);
  return {
    id: id ?? read(MESSAGES, whole.messages.slice(0, 1))[0]?.info.sessionID ?? basename(path, ".json"),
    parentId,
    directory,
    created: mtimeMs,
    updated: mtimeMs,
    undoneFrom: revert.messageID,
    messages: whole.messages,
    damagedRows: 0,
  };
}

const openDatabases = new Map<string, SessionDatabase>();

/** Opens a database once for the rest of this process. Throws if it is missing or is not the client's. */
export function openDatabase(file: string): SessionDatabase {
  return openDatabases.getOrInsertComputed(file, () => new SessionDatabase(file));
}

class SessionDatabase {
  readonly sessions: ReadonlyMap<string, SessionInfo>;
  readonly #database: Database;

  constructor(file: string) {
    if (!statSync(file).isFile()) throw new Error(`${file} is not a file`);
    // With no client at work there is no log to read, and even a read-only connection would create one.
    const options = existsSync(`${file}-wal`) ? "" : "?immutable=1";
    const flags = constants.SQLITE_OPEN_READONLY | constants.SQLITE_OPEN_URI;
    this.#database = new Database(`${Bun.pathToFileURL(file).href}${options}`, flags);
    this.#database.run(`pragma busy_timeout = ${BUSY_MILLISECONDS}`);
    const rows = this.#rows(
      "select id, parent_id, directory, revert, time_created, time_updated from session",
    );
    this.sessions = new Map(rows.map(sessionInfoOf).map((session) => [session.id, session]));
  }

  bytesOf(id: string): number {
    const [row] = this.#rows(
      "select sum(length(cast(data as blob))) as bytes from part where session_id = ?",
      id,
    );
    return read(NUMBER, row?.bytes) ?? 0;
  }

  read(id: string): StoredSession {
    const session = this.sessions.get(id);
    if (session === undefined) throw new Error(`it holds no session ${id}`);
    let damagedRows = 0;
    const contentOf = (row: JsonObject): JsonObject[] => {
      const data = read(TEXT, row.data) ?? "";
      noteGarbage(data.length);
      const content = parseObject(data);
      if (content === undefined) damagedRows++;
      return content ? [{ ...content, id: row.id }] : [];
    };
    const parts = Map.groupBy(
      this.#rows("select id, message_id, data from part where session_id = ? order by id", id),
      (row) => row.message_id,
    );
    const messages = this.#rows(
      "select id, data from message where session_id = ? order by time_created, id",
      id,
    )
      .flatMap(contentOf)
      .map((info) => ({ info, parts: (parts.get(info.id) ?? []).flatMap(contentOf) }));
    return { ...session, messages, damagedRows };
  }

  #rows(sql: string, ...values: string[]): JsonObject[] {
    return this.#database.query<JsonObject, string[]>(sql).all(...values);
  }
}

function sessionInfoOf(row: JsonObject): SessionInfo {
  const {
    id = "",
    parent_id,
    directory = "",
    revert,
    time_created = 0,
    time_updated = 0,
  } = read(SESSION_ROW, row);
  const undoneFrom = readJson(REVERT, revert).messageID;
  return { id, parentId: parent_id, directory, created: time_created, updated: time_updated, undoneFrom };
}
