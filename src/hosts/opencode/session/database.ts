// OpenCode's database. OpenCode 2 has tables of its own in it, and leaves those of OpenCode 1 beside them.

import { constants, Database as Sqlite } from "bun:sqlite";
import { existsSync, statSync } from "node:fs";
import { type JsonObject, parseObject } from "../../../system/json.ts";
import { noteGarbage } from "../../../system/process.ts";
import { NUMBER, read, TEXT } from "../../../system/shape.ts";
import { noticeKey, PLUGIN_ID } from "../wrapper.ts";
import { type Contents, type SessionInfo, type Store, sessionInfoOf } from "./stored.ts";

const BUSY_MILLISECONDS = 5000;

/** Each version's tables, by the one that lists its sessions, with the columns that give their order. */
const LAYOUTS = {
  session: { messages: "message", messageOrder: "time_created, id", parts: "part", partOrder: "id" },
  session_v2: {
    messages: "session_message",
    messageOrder: "seq",
    parts: "session_part",
    partOrder: "ordinal",
  },
};

type Layout = (typeof LAYOUTS)[keyof typeof LAYOUTS];

/** The host keeps a plugin's values under the code units of its id. */
const PLUGIN_PREFIX = `plugin:${Buffer.from(PLUGIN_ID, "utf16le").swap16().toString("hex")}:`;

export class Database implements Store {
  readonly sessions = new Map<string, SessionInfo & { layout: Layout }>();
  readonly unread: string | undefined;
  readonly #tables: readonly unknown[];
  readonly #sqlite: Sqlite;

  constructor(file: string) {
    if (!statSync(file).isFile()) throw new Error(`${file} is not a file`);
    // With no host at work there is no log to read, and even a read-only connection would create one.
    const options = existsSync(`${file}-wal`) ? "" : "?immutable=1";
    const flags = constants.SQLITE_OPEN_READONLY | constants.SQLITE_OPEN_URI;
    this.#sqlite = new Sqlite(`${Bun.pathToFileURL(file).href}${options}`, flags);
    this.#sqlite.run(`pragma busy_timeout = ${BUSY_MILLISECONDS}`);
    this.#tables = this.#rows("select name from sqlite_master where type = 'table'").map(({ name }) => name);
    const known = Object.entries(LAYOUTS).filter(([table]) => this.#tables.includes(table));
    if (known.length === 0) throw new Error("it has no table of sessions that subrief knows");
    const newer = this.#tables.find((name) => /^session_v(?!2$)\d+$/.test(`${name}`));
    this.unread = newer ? `its table ${newer} is of a newer OpenCode than subrief knows` : undefined;
    for (const [table, layout] of known)
      for (const session of this.#rows(`select * from ${table}`).map(sessionOfRow))
        if (session.updated >= (this.sessions.get(session.id)?.updated ?? 0))
          this.sessions.set(session.id, { ...session, layout });
  }

  bytesOf(id: string): number {
    const { messages, parts } = this.#layoutOf(id);
    const sum = (table: string): string =>
      `(select total(length(cast(data as blob))) from ${table} where session_id = ?1)`;
    return read(NUMBER, this.#rows(`select ${sum(messages)} + ${sum(parts)} as bytes`, id)[0]?.bytes) ?? 0;
  }

  read(id: string): Contents {
    const layout = this.#layoutOf(id);
    let damaged = 0;
    const contentOf = (row: JsonObject): JsonObject[] => {
      const data = read(TEXT, row.data) ?? "";
      noteGarbage(data.length);
      const content = parseObject(data);
      if (content === undefined) damaged++;
      return content ? [content] : [];
    };
    const rowsOf = (table: string, order: string): JsonObject[] =>
      this.#rows(`select * from ${table} where session_id = ? order by ${order}`, id);
    const partRows = Map.groupBy(rowsOf(layout.parts, layout.partOrder), (row) => row.message_id);
    const messages = rowsOf(layout.messages, layout.messageOrder).flatMap((row) =>
      contentOf(row).map((data) => {
        const parts = partRows.get(row.id)?.flatMap(contentOf);
        if (layout === LAYOUTS.session) return { info: { ...data, id: row.id }, parts: parts ?? [] };
        const text = row.type === "synthetic" ? this.#asDelivered(read(TEXT, data.text) ?? "") : data.text;
        return { ...data, id: row.id, type: row.type, content: parts ?? data.content, text };
      }),
    );
    return { messages, damaged };
  }

  /** Returns what the model got for a notice, which differs if the plugin has replaced a report in it. */
  #asDelivered(notice: string): string {
    const sql = "select value ->> '$' as text from kv where key = ?";
    const [row] = this.#tables.includes("kv") ? this.#rows(sql, PLUGIN_PREFIX + noticeKey(notice)) : [];
    return read(TEXT, row?.text) ?? notice;
  }

  #layoutOf(id: string): Layout {
    return (
      this.sessions.get(id)?.layout ?? LAYOUTS[this.#tables.includes("session") ? "session" : "session_v2"]
    );
  }

  #rows(sql: string, ...values: string[]): JsonObject[] {
    return this.#sqlite.query<JsonObject, string[]>(sql).all(...values);
  }
}

function sessionOfRow(row: JsonObject): SessionInfo {
  // OpenCode 2 notes the end of a turn in a column of its own.
  const updated = Math.max(read(NUMBER, row.time_updated) ?? 0, read(NUMBER, row.time_idle) ?? 0);
  const revert = parseObject(read(TEXT, row.revert) ?? "");
  return sessionInfoOf({
    ...row,
    parentID: row.parent_id,
    time: { created: row.time_created, updated },
    revert,
  });
}
