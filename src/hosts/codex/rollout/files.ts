// Codex keeps each agent's records in a rollout: `sessions/YYYY/MM/DD/rollout-<time>-<thread id>.jsonl`.
// It may compress an old one, whose name then ends in `.zst`.

import { readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import * as v from "valibot";
import { MAX_TRANSCRIPT_BYTES } from "../../../conversation/item.ts";
import type { Owner } from "../../../conversation/transcripts.ts";
import { listFolder } from "../../../system/files.ts";
import type { JsonObject } from "../../../system/json.ts";
import { type Line, linesOf } from "../../../system/lines.ts";
import { recordsOn } from "../../../system/records.ts";
import { ANY, maybe, NAME, NUMBER, read, shape, TEXT } from "../../../system/shape.ts";
import { fingerprint } from "../../../system/text.ts";
import { ownFolderOf } from "../workspace.ts";

const META = shape({
  id: NAME,
  session_id: NAME,
  cwd: TEXT,
  parent_thread_id: NAME,
  agent_path: NAME,
  forked_from_id: NAME,
  model_provider: TEXT,
  subagent_history_start_ordinal: NUMBER,
  source: shape({ subagent: ANY }),
  history_base: shape({ thread_id: NAME, end_byte_offset: NUMBER }),
});
const SPAWN = shape({ thread_spawn: maybe(v.object({ parent_thread_id: NAME, agent_path: NAME })) });
const ARCHIVE_FOLDER = "archived_sessions";
const PACKED = /\.zst$/;

/** The compressed rollout that was last unpacked. Its header, its size and its lines are asked for one after another. */
let unpacked: { path: string; bytes: Buffer } | undefined;

function unpack(path: string): Buffer {
  if (unpacked?.path === path) return unpacked.bytes;
  if (!statSync(path).isFile()) throw new Error(`${path} is not a regular file`);
  // The module is loaded only when needed, in a form that the compiler can follow when it trims the runtime.
  const { zstdDecompressSync } = require("node:zlib") as typeof import("node:zlib");
  try {
    unpacked = {
      path,
      bytes: zstdDecompressSync(readFileSync(path), { maxOutputLength: MAX_TRANSCRIPT_BYTES }),
    };
  } catch {
    throw new Error(`${path} is compressed, and is damaged or too large to unpack`);
  }
  // The decoder gives nothing for a file that is cut short near its start.
  if (unpacked.bytes.length > 0) return unpacked.bytes;
  unpacked = undefined;
  throw new Error(`${path} is compressed, and holds nothing that can be unpacked`);
}

/** Returns the size of a rollout's text, compressed or not. */
export function sizeOfRollout(path: string): number {
  return PACKED.test(path) ? unpack(path).length : statSync(path).size;
}

/** Yields a rollout's lines as `linesOf` does, compressed or not. */
export function* linesOfRollout(path: string, range: { start?: number; end?: number } = {}): Generator<Line> {
  if (!PACKED.test(path)) return yield* linesOf(path, range);
  const text = unpack(path).subarray(0, range.end);
  for (let offset = 0, to = 0; offset < text.length; offset = to + 1) {
    const ending = text.indexOf("\n", offset);
    to = ending < 0 ? text.length : ending;
    if (offset >= (range.start ?? 0) && to > offset)
      yield { bytes: text.subarray(offset, to), offset, isEnded: true };
  }
}

/** Yields a rollout's records. With a `clue`, only the lines that hold it are parsed. */
export function* recordsOfRollout(path: string, clue = ""): Generator<JsonObject> {
  for (const { bytes } of linesOfRollout(path)) if (bytes?.includes(clue)) yield* recordsOn(bytes).records;
}

/** What the first record of a rollout says. */
export interface Header {
  id: string;
  /** The id of the root conversation. */
  sessionId: string;
  cwd: string | undefined;
  parentId: string | undefined;
  /** A parent started it with `spawn_agent`. */
  isSpawned: boolean;
  /** It is a spawned agent or one of Codex's own helpers. */
  isSubagent: boolean;
  /** Its name under v2, such as `/root/billing`. */
  agentPath: string | undefined;
  provider: string | undefined;
  isFork: boolean;
  forkedFrom: string | undefined;
  /** Records with a lower ordinal were copied from the parent. Older hosts do not say. */
  ownFrom: number | undefined;
  /** Where its earlier history lies, after a rewind or `codex fork`. */
  base: { id: string; bytes: number } | undefined;
}

/** Returns undefined for a file that does not open as a rollout does. Throws if it cannot be read. */
export function readHeader(path: string): Header | undefined {
  const [record] = recordsOfRollout(path).take(1);
  const meta = read(META, record?.type === "session_meta" ? record.payload : undefined);
  if (meta.id === undefined) return undefined;
  const spawn = read(SPAWN, meta.source.subagent).thread_spawn;
  const parentId = meta.parent_thread_id ?? spawn?.parent_thread_id;
  const { thread_id: baseId, end_byte_offset: bytes } = meta.history_base;
  return {
    id: meta.id,
    sessionId: meta.session_id ?? parentId ?? meta.id,
    cwd: meta.cwd,
    parentId,
    isSpawned: spawn !== undefined,
    isSubagent: meta.source.subagent !== undefined,
    agentPath: meta.agent_path ?? spawn?.agent_path,
    isFork: meta.forked_from_id !== undefined,
    forkedFrom: meta.forked_from_id,
    provider: meta.model_provider,
    ownFrom: meta.subagent_history_start_ordinal,
    base: baseId && bytes !== undefined ? { id: baseId, bytes } : undefined,
  };
}

/** Does the same, but takes a file that is missing or unreadable for one that says nothing. */
export function findHeader(path: string | undefined): Header | undefined {
  try {
    return path === undefined ? undefined : readHeader(path);
  } catch {
    return undefined;
  }
}

export function ownerOf(path: string, codexHome: string = homeOf(path)): Owner {
  const { id = fingerprint(path), sessionId = id, isSubagent } = findHeader(path) ?? {};
  return {
    folder: ownFolderOf(codexHome, sessionId),
    subagent: isSubagent || id !== sessionId ? id : undefined,
  };
}

/** Finds the rollout that a thread now writes to. A rewind begins a new one. */
export function findRollout(folders: RolloutFolders, threadId: string): string | undefined {
  return findInFolders(folders, (name) => name.includes(threadId));
}

/**
 * Returns a test of whether a record was copied into a fork from the rollout that it came from. It must be given
 * each record in turn. Where the header does not say, the copy lasts until the first item that the original lacks.
 */
export function copyTest(path: string, header: Header | undefined): (record: JsonObject) => boolean {
  const { ownFrom, forkedFrom, base } = header ?? {};
  if (ownFrom !== undefined) return ({ ordinal }) => typeof ordinal === "number" && ordinal < ownFrom;
  const original = forkedFrom && !base ? findBase(path, forkedFrom) : undefined;
  if (!original || !findHeader(original)) return () => false;
  const keyOf = ({ payload }: JsonObject): number | bigint => Bun.hash(JSON.stringify(payload ?? null));
  const items = new Set(recordsOfRollout(original, '"response_item"').map(keyOf));
  let isCopy = true;
  return (record) => {
    if (record.type === "response_item") isCopy &&= items.has(keyOf(record));
    return isCopy;
  };
}

interface Stretch {
  path: string;
  start: number;
  end: number;
  header: Header | undefined;
}

/** Follows a rollout back through the files that it continues. The oldest stretch comes first. */
export function findHistory(
  newest: string,
  bytes: number = sizeOfRollout(newest),
): { stretches: Stretch[]; isWhole: boolean } {
  const stretches: Stretch[] = [];
  let [path, end, room] = [newest, bytes, MAX_TRANSCRIPT_BYTES];
  for (;;) {
    const header = readHeader(path);
    stretches.unshift({ path, start: Math.max(0, end - room), end, header });
    room -= end;
    if (!header?.base || room < 0) return { stretches, isWhole: room >= 0 };
    const base = findBase(path, header.base.id);
    if (!base || stretches.some((stretch) => stretch.path === base)) return { stretches, isWhole: false };
    [path, end] = [base, Math.max(0, header.base.bytes)];
  }
}

/** Finds the rollout that holds the history before the one at `path`. */
function findBase(path: string, baseId: string): string | undefined {
  const isBase = (name: string): boolean => name.replace(PACKED, "").endsWith(`${baseId}.jsonl`);
  const beside = listFolder(dirname(path)).find(isBase);
  if (beside) return join(dirname(path), beside);
  return findInFolders(foldersAround(path), isBase);
}

/** Returns the home of Codex in which a rollout lies. */
function homeOf(rollout: string): string {
  const folder = dirname(rollout);
  return resolve(folder, folder.endsWith(ARCHIVE_FOLDER) ? ".." : "../../../..");
}

/** The folder of the live rollouts, and that of those which the user has archived. */
type RolloutFolders = [live: string, archived: string];

export function rolloutFolders(home: string): RolloutFolders {
  return [join(home, "sessions"), join(home, ARCHIVE_FOLDER)];
}

/** Returns the folders that hold a rollout's relatives. The live one may be a copy under another name. */
export function foldersAround(rollout: string): RolloutFolders {
  const [live, archived] = rolloutFolders(homeOf(rollout));
  return [dirname(rollout) === archived ? live : resolve(rollout, "../../../.."), archived];
}

function findInFolders(
  [live, archived]: RolloutFolders,
  isWanted: (name: string) => boolean,
): string | undefined {
  return findNewest(live, isWanted) ?? findNewest(archived, isWanted);
}

/** Searches the dated folders from the newest back, so that a live conversation is found after a few listings. */
function findNewest(folder: string, isWanted: (name: string) => boolean): string | undefined {
  for (const name of listFolder(folder).sort().reverse()) {
    const path = join(folder, name);
    if (name.replace(PACKED, "").endsWith(".jsonl") && isWanted(name)) return path;
    const found = /^\d{2,4}$/.test(name) ? findNewest(path, isWanted) : undefined;
    if (found) return found;
  }
  return undefined;
}
