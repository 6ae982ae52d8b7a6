// How hooks tell each other things. They run in parallel and can be killed at any moment, so they take no locks:
// each appends whole records to a log, and the order in that file settles every race.

import { closeSync, existsSync, mkdirSync, openSync, utimesSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { listFolder, readSmallFile } from "../system/files.ts";
import { type JsonObject, parseObject } from "../system/json.ts";
import { appendRecords } from "../system/records.ts";
import { fingerprint } from "../system/text.ts";

const LOG_FILE = "log.jsonl";
const LOG_VERSION = 3;
const MAX_LOG_BYTES = 64 * 1024 * 1024;

/** The folders under the data folder that hold a folder for each conversation, and one for each agent. */
export const STATE_FOLDERS = { sessions: "state", agents: "runs" } as const;

/** The log of one conversation or of one agent. */
export class Log {
  readonly #folders: readonly string[];
  #records: JsonObject[] | undefined;

  /** Writes go to the first of `folders` that takes them, and reads look in all. */
  constructor(folders: readonly string[]) {
    this.#folders = folders;
  }

  /** Lists the sound records of one kind, oldest first. */
  all<Fields>(kind: string, schema: v.GenericSchema<unknown, Fields>): Fields[] {
    return this.#read().flatMap((record) => {
      const checked = record.kind === kind ? v.safeParse(schema, record) : undefined;
      return checked?.success ? [checked.output] : [];
    });
  }

  /** Adds a record, and returns whether any folder took it. */
  add(kind: string, fields: object): boolean {
    this.#records = undefined;
    return this.#inFirstFolder((folder) => {
      appendRecords(join(folder, LOG_FILE), [{ v: LOG_VERSION, kind, ...fields }]);
      // The sweep goes by the folder's time, which appending does not renew.
      utimesSync(folder, new Date(), new Date());
    });
  }

  /** Whether some hook has claimed these `facts`. */
  has(...facts: unknown[]): boolean {
    return this.#claimOf(facts) !== undefined;
  }

  /** Returns false if another hook has been here with the same `facts`. The plugin and the settings may both call for one event. */
  claim(...facts: unknown[]): boolean {
    if (this.has(...facts)) return false;
    const by = `${process.pid}-${performance.now()}`;
    this.add("claim", { key: keyOf(facts), by });
    return (this.#claimOf(facts)?.by ?? by) === by;
  }

  /** Lists the markers. Unlike a claim, a marker still holds when the log is damaged. */
  markers(): string[] {
    return this.#folders.flatMap(listFolder).filter((name) => name !== LOG_FILE);
  }

  /** Creates a marker, which is an empty file. Of any number of hooks that try at once, one wins. */
  mark(name: string): "won" | "lost" | "unwritable" {
    const isThere = (): boolean => this.#folders.some((folder) => existsSync(join(folder, name)));
    const isMade = this.#inFirstFolder((folder) => {
      if (isThere()) throw new Error("taken");
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      closeSync(openSync(join(folder, name), "wx", 0o600));
    });
    return isMade ? "won" : isThere() ? "lost" : "unwritable";
  }

  #claimOf(facts: readonly unknown[]): JsonObject | undefined {
    const key = keyOf(facts);
    return this.#read().find((record) => record.key === key);
  }

  #read(): JsonObject[] {
    this.#records ??= this.#folders
      .flatMap((folder) => (readSmallFile(join(folder, LOG_FILE), MAX_LOG_BYTES) ?? "").split("\n"))
      .filter((line) => line !== "")
      .map((line) => parseObject(line) ?? {});
    return this.#records;
  }

  #inFirstFolder(write: (folder: string) => void): boolean {
    return this.#folders.some((folder) => {
      try {
        write(folder);
        return true;
      } catch {
        return false;
      }
    });
  }
}

function keyOf(facts: readonly unknown[]): string {
  return fingerprint(JSON.stringify(facts));
}
