// The folder of JSON files in which OpenCode kept sessions before it had a database.

import { statSync } from "node:fs";
import { join } from "node:path";
import { MAX_TRANSCRIPT_BYTES } from "../../../conversation/item.ts";
import { listFolder, readBytes } from "../../../system/files.ts";
import { type JsonObject, parseObject } from "../../../system/json.ts";
import { safeName } from "../../../system/text.ts";
import { type Contents, type SessionInfo, type Store, sessionInfoOf } from "./stored.ts";

export class JsonStorage implements Store {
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
