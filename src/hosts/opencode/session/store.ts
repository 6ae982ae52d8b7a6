// Reads past sessions from where the host keeps them, while it may be writing, or from an exported file.

import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { MAX_TRANSCRIPT_BYTES } from "../../../conversation/item.ts";
import { listFolder, readBytes } from "../../../system/files.ts";
import { type JsonObject, parseObject } from "../../../system/json.ts";
import { safeName } from "../../../system/text.ts";
import { Database } from "./database.ts";
import { checkMessages } from "./read.ts";
import { type Contents, type SessionInfo, type Store, type StoredSession, sessionInfoOf } from "./stored.ts";

/** Names one session of a store, where a transcript's path is expected. */
export function sessionPath(file: string, id: string): string {
  return `${file}#${id}`;
}

export function splitSessionPath(path: string): { file: string; id: string | undefined } {
  const [, file = path, id] = /^(.+)#(ses\w+|)$/s.exec(path) ?? [];
  return { file, id };
}

/** Describes the session that a path names, and the one at the top of its chain of subagents. */
export function describeSession(path: string): SessionInfo & { root: Pick<SessionInfo, "id" | "directory"> } {
  const { file, id } = splitSessionPath(path);
  const sessions = id === undefined ? undefined : openStore(file).sessions;
  const session = sessions?.get(id ?? "") ?? readSession(path);
  // A set is walked as it grows, and takes no id twice, so a damaged chain cannot loop.
  const chain = new Set([session.id]);
  for (const each of chain) chain.add(sessions?.get(each)?.parentId ?? each);
  const rootId = [...chain].at(-1) ?? session.id;
  return { ...session, root: sessions?.get(rootId) ?? { id: rootId, directory: session.directory } };
}

export function isExport(path: string): boolean {
  return path.endsWith(".json");
}

/** Reads the session that a path names. Throws if there is none. */
export function readSession(path: string): StoredSession {
  if (isExport(path)) return readExport(path);
  const { file, id } = splitSessionPath(path);
  const store = openStore(file);
  if (id === undefined) throw new Error("it holds many sessions, so add # and the id of one to its path");
  const session = store.sessions.get(id);
  if (session === undefined) throw new Error(`it holds no session ${id}`);
  return { ...session, ...store.read(id) };
}

/** Reads what `opencode export` prints, or a bare list of messages. */
function readExport(path: string): StoredSession {
  const { mtimeMs } = statSync(path);
  const text = readBytes(path, MAX_TRANSCRIPT_BYTES)?.toString() ?? "";
  const whole = parseObject(/^\s*\[/.test(text) ? `{"messages":${text}}` : text);
  if (!Array.isArray(whole?.messages)) throw new Error("it is not a session that OpenCode exported");
  const info = sessionInfoOf(whole.info);
  const id =
    info.id || checkMessages(whole.messages.slice(0, 1))[0]?.info.sessionID || basename(path, ".json");
  return { ...info, id, created: mtimeMs, updated: mtimeMs, messages: whole.messages, damaged: 0 };
}

const openStores = new Map<string, Store>();

/** Opens a store once for the rest of this process. Throws if it is missing or is not the host's. */
export function openStore(path: string): Store {
  return openStores.getOrInsertComputed(path, () =>
    statSync(path).isDirectory() ? new JsonStorage(path) : new Database(path),
  );
}

/** The folder of JSON files in which OpenCode kept sessions before it had a database. */
class JsonStorage implements Store {
  readonly sessions: ReadonlyMap<string, SessionInfo>;
  readonly unread: string | undefined;
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
    const projects = listFolder(join(folder, "session"));
    if (projects.includes("info"))
      throw new Error("it is in OpenCode's first layout, which subrief does not read");
    const all = projects.flatMap((project) => recordsIn(join(folder, "session", project))).map(sessionInfoOf);
    this.sessions = new Map(all.filter(({ id }) => id).map((session) => [session.id, session]));
    const lost = all.filter(({ id }) => !id).length;
    this.unread = lost > 0 ? `${lost} of its session files cannot be read` : undefined;
  }

  /** Counts the messages alone, since their parts lie in too many files to visit twice. */
  bytesOf(id: string): number {
    const folder = join(this.#folder, "message", safeName(id));
    return listFolder(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
  }

  read(id: string): Contents {
    const infos = recordsIn(join(this.#folder, "message", safeName(id)));
    const messages = infos.flatMap((info) =>
      info ? { info, parts: recordsIn(join(this.#folder, "part", safeName(`${info.id}`))) } : [],
    );
    const damaged = [...infos, ...messages.flatMap(({ parts }) => parts)].filter((record) => !record).length;
    return { messages, damaged };
  }
}

/** Returns what each file in a folder holds, or undefined for a damaged one. Their names sort by age. */
function recordsIn(folder: string): (JsonObject | undefined)[] {
  const names = listFolder(folder).filter((name) => name.endsWith(".json"));
  return names
    .sort()
    .map((name) => parseObject(readBytes(join(folder, name), MAX_TRANSCRIPT_BYTES)?.toString() ?? ""));
}
