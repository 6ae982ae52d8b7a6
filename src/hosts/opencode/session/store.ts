// Reads past sessions from where the host keeps them, while it may be writing, or from an exported file.

import { statSync } from "node:fs";
import { basename } from "node:path";
import { MAX_TRANSCRIPT_BYTES } from "../../../conversation/item.ts";
import { readBytes } from "../../../system/files.ts";
import { parseObject } from "../../../system/json.ts";
import { Database } from "./database.ts";
import { JsonStorage } from "./json-storage.ts";
import { checkMessages } from "./read.ts";
import { type SessionInfo, type Store, type StoredSession, sessionInfoOf } from "./stored.ts";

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
