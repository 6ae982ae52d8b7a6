import { closeSync, existsSync, mkdirSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { listFolder, readSmallFile } from "../system/files.ts";
import { type JsonObject, parseObject } from "../system/json.ts";
import { fingerprint } from "../system/text.ts";
import { writeAtomic } from "../system/write-atomic.ts";

/** Version 1 kept an agent's files in its conversation's folder, and stored no terms. Its records still open. */
const STATE_VERSION = 2;

export type Claim = "won" | "lost" | "unwritable";

/** A folder for markers, and what their names begin with there. */
interface MarkerPlace {
  folder: string;
  prefix: string;
}

/**
 * Small files through which hooks tell each other things. Hooks run in parallel and can be killed at any moment,
 * so there are no locks: a marker is created exclusively, and a record is renamed into place whole.
 */
export class MarkerFiles {
  readonly #places: readonly MarkerPlace[];

  /** Writes go to the first of `places` that takes them, and reads look in all. */
  constructor(places: readonly MarkerPlace[]) {
    this.#places = places;
  }

  has(name: string): boolean {
    return this.#places.some((place) => existsSync(pathIn(place, name)));
  }

  names(): string[] {
    return this.#places.flatMap(({ folder, prefix }) =>
      listFolder(folder).flatMap((name) => (name.startsWith(prefix) ? name.slice(prefix.length) : [])),
    );
  }

  /** Creates a marker, with `record` as its content. Of any number of hooks that try at once, one wins. */
  claim(name: string, record?: object): Claim {
    if (this.has(name)) return "lost";
    for (const place of this.#places) {
      try {
        mkdirSync(place.folder, { recursive: true, mode: 0o700 });
        const file = openSync(pathIn(place, name), "wx", 0o600);
        if (record) writeSync(file, spell(record));
        closeSync(file);
        return "won";
      } catch {
        if (this.has(name)) return "lost";
      }
    }
    return "unwritable";
  }

  /** Returns false if any hook has been here with the same `facts`. The plugin and the settings may both call for one event. */
  isFirst(facts: readonly unknown[]): boolean {
    return this.claim(`once-${fingerprint(JSON.stringify(facts))}`) !== "lost";
  }

  read(name: string): JsonObject | undefined {
    for (const place of this.#places) {
      const record = parseObject(readSmallFile(pathIn(place, name)) ?? "{}");
      if (record?.v === STATE_VERSION || record?.v === 1) return record;
    }
    return undefined;
  }

  /** Writes or replaces a record, and returns whether any folder took it. */
  write(name: string, record: object): boolean {
    return this.#places.some((place) => {
      try {
        mkdirSync(place.folder, { recursive: true, mode: 0o700 });
        writeAtomic(pathIn(place, name), spell(record));
        return true;
      } catch {
        return false;
      }
    });
  }
}

function pathIn({ folder, prefix }: MarkerPlace, name: string): string {
  return join(folder, prefix + name);
}

function spell(record: object): string {
  return JSON.stringify({ v: STATE_VERSION, ...record });
}
