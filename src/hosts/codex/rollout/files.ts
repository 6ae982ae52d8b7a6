// Codex keeps each agent's records in a rollout: `sessions/YYYY/MM/DD/rollout-<time>-<thread id>.jsonl`.

import { statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { listFolder } from "../../../system/files.ts";
import { asNumber, asObject, asString, parseObject } from "../../../system/json.ts";
import { type SplitOptions, type SplitResult, splitLines } from "../../../system/split-lines.ts";
import { asName } from "../../payload-fields.ts";

/** A longer record is skipped and counted. Only inline images come near it. */
export const MAX_LINE_BYTES: number = 32 * 1024 * 1024;
/** Of a longer history, only the newest part is read. */
export const MAX_HISTORY_BYTES: number = 256 * 1024 * 1024;
/** The first record holds the model's instructions, and nearly always fits in the smaller size. */
const HEADER_BYTES = [64 * 1024, 4 * 1024 * 1024];
const ARCHIVE_FOLDER = "archived_sessions";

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
  isFork: boolean;
  /** Records with a lower ordinal were copied from the parent. */
  ownFrom: number;
  /** Where its earlier history lies, after a rewind or `codex fork`. */
  base: { id: string; bytes: number } | undefined;
}

/** Visits each line as bytes that are valid only during the visit. Throws if the file cannot be read as text. */
export function readLines(
  path: string,
  visit: (line: Buffer, offset: number, isEnded: boolean) => void,
  range: Pick<SplitOptions, "start" | "end"> = {},
): SplitResult {
  const checkOpening = (bytes: Buffer): void => {
    if (bytes.subarray(0, 64).includes(0) || /\.(?:zst|gz)$/.test(path))
      throw new Error(`${path} is compressed or not in UTF-8; unpack or convert it first`);
  };
  return splitLines(path, visit, { maxLineBytes: MAX_LINE_BYTES, checkOpening, ...range });
}

/** Returns undefined for a file that does not open as a rollout does. Throws if it cannot be read. */
export function readHeader(path: string): Header | undefined {
  const record = parseObject(firstLine(path));
  const meta = record?.type === "session_meta" ? asObject(record.payload) : undefined;
  const id = asName(meta?.id);
  if (!meta || !id) return undefined;
  const subagent = asObject(meta.source)?.subagent;
  const spawn = asObject(asObject(subagent)?.thread_spawn);
  const parentId = asName(meta.parent_thread_id ?? spawn?.parent_thread_id);
  const base = asObject(meta.history_base);
  const [baseId, bytes] = [asName(base?.thread_id), asNumber(base?.end_byte_offset)];
  return {
    id,
    sessionId: asName(meta.session_id) ?? parentId ?? id,
    cwd: asString(meta.cwd),
    parentId,
    isSpawned: spawn !== undefined,
    isSubagent: subagent !== undefined,
    agentPath: asName(meta.agent_path ?? spawn?.agent_path),
    isFork: typeof meta.forked_from_id === "string",
    ownFrom: asNumber(meta.subagent_history_start_ordinal) ?? 0,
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

function firstLine(path: string): string {
  let first: string | undefined;
  for (const end of HEADER_BYTES) {
    const visit = (line: Buffer, _: number, isEnded: boolean): void => {
      if (isEnded) first ??= line.toString();
    };
    if (readLines(path, visit, { end }).size < end || first !== undefined) break;
  }
  return first ?? "";
}

/** Finds the rollout that a thread now writes to. A rewind begins a new one. */
export function findRollout(folders: RolloutFolders, threadId: string): string | undefined {
  return findInFolders(folders, (name) => name.includes(threadId));
}

interface Stretch {
  path: string;
  start: number;
  end: number;
  /** From this ordinal on, what stands in the user's role is a parent's task. */
  tasksFrom: number;
}

/** Follows a rollout back through the files that it continues. The oldest stretch comes first. */
export function findHistory(
  newest: string,
  bytes: number = statSync(newest).size,
): { stretches: Stretch[]; isWhole: boolean } {
  const stretches: Stretch[] = [];
  let [path, end, room] = [newest, bytes, MAX_HISTORY_BYTES];
  for (;;) {
    const header = readHeader(path);
    const tasksFrom = header?.isSubagent ? header.ownFrom : Infinity;
    stretches.unshift({ path, start: Math.max(0, end - room), end, tasksFrom });
    room -= end;
    if (!header?.base || room < 0) return { stretches, isWhole: room >= 0 };
    const base = findBase(path, header.base.id);
    if (!base || stretches.some((stretch) => stretch.path === base)) return { stretches, isWhole: false };
    [path, end] = [base, Math.max(0, header.base.bytes)];
  }
}

/** Finds the rollout that holds the history before the one at `path`. */
function findBase(path: string, baseId: string): string | undefined {
  const isBase = (name: string): boolean => name.endsWith(`${baseId}.jsonl`);
  const beside = listFolder(dirname(path)).find(isBase);
  if (beside) return join(dirname(path), beside);
  return findInFolders(foldersAround(path), isBase);
}

/** Returns the home of Codex in which a rollout lies. */
export function homeOf(rollout: string): string {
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
    if (name.endsWith(".jsonl") && isWanted(name)) return path;
    const found = /^\d{2,4}$/.test(name) ? findNewest(path, isWanted) : undefined;
    if (found) return found;
  }
  return undefined;
}
