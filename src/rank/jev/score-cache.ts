import { mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { readSmallFile } from "../../system/files.ts";
import { asObject, parseObject } from "../../system/json.ts";
import { writeAtomic } from "../../system/write-atomic.ts";

const CACHE_VERSION = 1;
const MAX_TASKS = 100;
const MAX_SCORES_PER_TASK = 10_000;
/** A model's alias can move, so scores do not last. */
const MAX_AGE_MS = 7 * 24 * 60 * 60 * 1000;

/** Scores by the hash of what was scored; null where the firewall refused it. */
export type Scores = Map<string, number | null>;

/** A one-way name for some texts. The cache holds these, and never the texts. */
export function hashTexts(...texts: string[]): string {
  return Bun.SHA256.hash(JSON.stringify(texts), "hex").slice(0, 20);
}

/** One file for each task, address and model. */
export function cachePath(dataDir: string, identity: string[]): string {
  return join(dataDir, "jev-scores", `${hashTexts(...identity)}.json`);
}

/** A file that is missing, stale, damaged or of another version counts as empty. */
export function readScores(path: string): Scores {
  try {
    const file = isStale(statSync(path).mtimeMs) ? undefined : parseObject(readSmallFile(path) ?? "");
    const entries = Object.entries((file?.v === CACHE_VERSION && asObject(file.scores)) || {});
    return new Map(entries.filter((entry): entry is [string, number | null] => isScore(entry[1])));
  } catch {
    return new Map();
  }
}

/** Adds to what another process may have stored meanwhile, and drops the oldest files. Never throws. */
export function writeScores(path: string, scores: Scores): void {
  try {
    const entries = [...new Map([...readScores(path), ...scores])].slice(-MAX_SCORES_PER_TASK);
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeAtomic(path, JSON.stringify({ v: CACHE_VERSION, scores: Object.fromEntries(entries) }));
    sweep(dirname(path));
  } catch {
    // Without a cache the next selection only asks again.
  }
}

function sweep(folder: string): void {
  const files = readdirSync(folder)
    .map((name) => join(folder, name))
    .map((path) => ({ path, written: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.written - a.written);
  for (const [rank, { path, written }] of files.entries()) {
    if (rank >= MAX_TASKS || isStale(written)) rmSync(path, { force: true });
  }
}

function isStale(written: number): boolean {
  return Math.abs(Date.now() - written) > MAX_AGE_MS;
}

function isScore(value: unknown): boolean {
  return value === null || (typeof value === "number" && value >= 0 && value <= 1);
}
