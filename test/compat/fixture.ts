// A fixture is one JSON file that holds a home folder's files, and notes of what the release said of them.
// Loose files would not do: git drops empty folders and file times, and obeys the `.gitignore` beside a report.
import { describe } from "bun:test";
import { mkdirSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { type Machine, slugOf } from "./machine.ts";

const FIXTURES = join(import.meta.dir, "fixtures");

/** Text that differs from one machine to the next, by the name that stands for it in a fixture. */
type Placeholders = Record<string, string>;

/** The fixtures of one release. */
export class Release {
  readonly folder: string;

  constructor(readonly version: string) {
    this.folder = join(FIXTURES, version);
  }

  /** Stores the machine's home folder, less the executable, with `notes`. */
  save(name: string, machine: Machine, notes: object = {}, more: Placeholders = {}) {
    const paths = readdirSync(machine.home, { recursive: true, encoding: "utf8" })
      .map((path) => join(machine.home, path))
      .filter((path) => path !== machine.binary && statSync(path).isFile())
      .sort();
    const byPath = (list: string[], read) =>
      Object.fromEntries(list.map((path) => [relative(machine.home, path), read(path)]));
    // Only a report's time is kept, which `reports` shows. All else is restored as new, so that it never expires.
    const reports = paths.filter((path) => /full-report[^/]*\.md$/.test(path));
    const times = byPath(reports, (path) => Math.floor(statSync(path).mtimeMs / 1000));
    let text = JSON.stringify({ notes, files: byPath(paths, (path) => machine.read(path)), times }, null, 2);
    for (const [key, value] of placeholdersOf(machine, more)) text = text.replaceAll(value, `{{${key}}}`);
    mkdirSync(dirname(this.#path(name)), { recursive: true });
    writeFileSync(this.#path(name), `${text}\n`, { flag: "wx" });
  }

  /** Writes a fixture's files onto the machine, and returns its notes. */
  restore(name: string, machine: Machine, more: Placeholders = {}) {
    let text = readFileSync(this.#path(name), "utf8");
    for (const [key, value] of placeholdersOf(machine, more)) text = text.replaceAll(`{{${key}}}`, value);
    const { notes, files, times } = JSON.parse(text);
    for (const [path, content] of Object.entries(files)) machine.write(join(machine.home, path), content);
    for (const [path, time] of Object.entries<number>(times))
      utimesSync(join(machine.home, path), time, time);
    return notes;
  }

  /** A fixture's notes as they are stored, for naming tests before there is a machine. */
  notes(name: string) {
    return JSON.parse(readFileSync(this.#path(name), "utf8")).notes;
  }

  #path(name: string) {
    return join(this.folder, `${name}.json`);
  }
}

/** Declares the same tests for every release that has fixtures. Their paths and command lines are POSIX. */
export function describeEachRelease(subject: string, declare: (release: Release) => void) {
  for (const version of readdirSync(FIXTURES).filter((name) => /^\d/.test(name))) {
    describe.skipIf(process.platform === "win32")(`${subject} of ${version}`, () =>
      declare(new Release(version)),
    );
  }
}

function placeholdersOf(machine: Machine, more: Placeholders) {
  // A settings file's backup and origin record are named after a hash of its path.
  const hashes = Object.entries(machine.settings).map(([scope, path]) => [
    `${scope}-settings-hash`,
    Bun.SHA256.hash(path, "hex").slice(0, 12),
  ]);
  return [["home", machine.home], ["home-slug", slugOf(machine.home)], ...hashes, ...Object.entries(more)];
}
