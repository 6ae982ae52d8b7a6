// What each of the places in which OpenCode has kept sessions gives.

import { NUMBER, read, shape, TEXT } from "../../../system/shape.ts";

const SESSION = shape({
  id: TEXT,
  parentID: TEXT,
  directory: TEXT,
  location: shape({ directory: TEXT }),
  version: TEXT,
  time: shape({ created: NUMBER, updated: NUMBER }),
  revert: shape({ messageID: TEXT }),
});

export interface SessionInfo {
  id: string;
  parentId: string | undefined;
  directory: string;
  /** The release of the host that began it. */
  version: string | undefined;
  created: number;
  updated: number;
  /** The first of the messages that the person has undone. The host deletes them at the next prompt. */
  undoneFrom: string | undefined;
}

export interface Contents {
  /** Oldest first, and not yet checked. */
  messages: unknown[];
  /** How many records could not be read. */
  damaged: number;
}

export type StoredSession = SessionInfo & Contents;

/** A database, or a folder of JSON files. */
export interface Store {
  sessions: ReadonlyMap<string, SessionInfo>;
  /** Says what it holds besides, which cannot be read. */
  unread: string | undefined;
  bytesOf(id: string): number;
  read(id: string): Contents;
}

/** Reads a session's record, as the host's interface and its exports give it. */
export function sessionInfoOf(record: unknown): SessionInfo {
  const { id = "", parentID: parentId, directory, location, version, time, revert } = read(SESSION, record);
  const { created = 0, updated = 0 } = time;
  const undoneFrom = revert.messageID;
  return {
    id,
    parentId,
    directory: directory ?? location.directory ?? "",
    version,
    created,
    updated,
    undoneFrom,
  };
}
