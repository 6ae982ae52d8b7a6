// Calls that start together share one reading of their conversation, and one archive.
import { closeSync, existsSync, lstatSync, mkdirSync, openSync, readFileSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as v from "valibot";
import { type Chunk, type ConversationSource, label, ROLES, TOOL_KINDS } from "../conversation/chunk.ts";
import { secretValuesIn } from "../redact/redactor.ts";
import { errorCode } from "../system/errors.ts";
import { writeAtomic } from "../system/files.ts";
import { type Env, VERSION } from "../system/process.ts";
import { maybe, NUMBER, TEXT } from "../system/shape.ts";
import { createCleaner, loadSource, type Source, showsFile } from "./load-source.ts";
import { ARCHIVE_HEADING, foldMark } from "./wording.ts";

const FORMAT_VERSION = 4;
/** A claim that is older than this was left by a hook that was killed, or is too slow to wait for. */
const CLAIM_MILLISECONDS = 5000;
const POLL_MILLISECONDS = 40;
const BATCH_CHUNKS = 200;

export interface SharedSource {
  source: Source;
  /** Undefined if the archive could not be written. */
  archivePath: string | undefined;
}

/**
 * Loads a conversation and brings its archive up to date. The first call to do so leaves the redacted chunks
 * beside the archive, and the others wait for those. Throws only if the conversation cannot be read.
 */
export function loadAndArchive(
  conversation: ConversationSource,
  env: Env,
  onError: (error: unknown) => void,
): SharedSource {
  const { archivePath } = conversation;
  const revision = conversation.revision?.();
  // What is masked depends on the release and on the secrets in the environment.
  const key =
    revision &&
    Bun.SHA256.hash(JSON.stringify([VERSION, FORMAT_VERSION, revision, secretValuesIn(env).sort()]), "hex");
  const cachePath = join(dirname(archivePath), `cache-${basename(archivePath)}`);
  const claimPath = `${cachePath}.tmp`;
  const readShared = (): Source | undefined =>
    key && existsSync(archivePath) ? readCache(cachePath, key, env) : undefined;

  const ready = readShared();
  if (ready) return { source: ready, archivePath };
  const isClaimed = key !== undefined && claimOrWait(claimPath);
  try {
    const shared = readShared();
    if (shared) return { source: shared, archivePath };
    const source = loadSource(conversation, env);
    if (source.chunks.length === 0) return { source, archivePath: undefined };
    let isArchived = false;
    try {
      rmSync(cachePath, { force: true });
      writeAtomic(archivePath, archiveText(source.chunks));
      isArchived = true;
      if (key) writeAtomic(cachePath, cacheText(key, source));
    } catch (error) {
      onError(error);
    }
    return { source, archivePath: isArchived ? archivePath : undefined };
  } finally {
    if (isClaimed) rmSync(claimPath, { force: true });
  }
}

/** Claims the work and returns true, or waits until the call that has claimed it is done. Without a claim, work is only repeated. */
function claimOrWait(path: string): boolean {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    closeSync(openSync(path, "wx", 0o600));
    return true;
  } catch (error) {
    if (errorCode(error) !== "EEXIST") return false;
  }
  for (;;) {
    const claim = lstatSync(path, { throwIfNoEntry: false });
    if (!claim?.isFile()) return false;
    if (Math.abs(Date.now() - claim.mtimeMs) > CLAIM_MILLISECONDS) return true;
    Bun.sleepSync(POLL_MILLISECONDS);
  }
}

const CACHED_CHUNK = v.object({
  id: v.number(),
  role: v.picklist(ROLES),
  tool: TEXT,
  toolKind: maybe(v.picklist(TOOL_KINDS)),
  path: TEXT,
  subject: TEXT,
  failed: maybe(v.boolean()),
  changedIn: NUMBER,
  mayBeChangedIn: NUMBER,
  agentId: TEXT,
  savedAt: TEXT,
  commandLines: NUMBER,
  text: v.string(),
} satisfies Record<keyof Source["chunks"][number], unknown>);
const CACHED_SOURCE = v.object({
  count: v.number(),
  passages: v.array(v.object({ chunk: v.number(), start: v.number(), end: v.number() })),
  workingFolder: TEXT,
  isForeign: v.boolean(),
  longLines: v.number(),
  warning: TEXT,
});
const CACHE = v.tupleWithRest([v.string(), CACHED_SOURCE], CACHED_CHUNK);

/** Yields the cache as lines of JSON: its key, the source without its chunks, and then each chunk. */
function* cacheText(key: string, { chunks, ...rest }: Source): Generator<string> {
  yield `"${key}"\n${JSON.stringify({ ...rest, count: chunks.length })}\n`;
  for (let at = 0; at < chunks.length; at += BATCH_CHUNKS)
    yield chunks
      .slice(at, at + BATCH_CHUNKS)
      .map((chunk) => `${JSON.stringify(chunk)}\n`)
      .join("");
}

/** Returns undefined if the cache is missing, damaged, or of another state of the conversation. */
function readCache(path: string, key: string, env: Env): Source | undefined {
  try {
    if (!lstatSync(path).isFile()) return undefined;
    // The key shows that this release wrote the file. Parsing stops at a damaged line, and the count shows that.
    const [written, rest, ...chunks] = v.parse(CACHE, Bun.JSONL.parse(readFileSync(path)));
    return written === key && rest.count === chunks.length
      ? { ...rest, chunks, clean: createCleaner(env) }
      : undefined;
  } catch {
    return undefined;
  }
}

const BATCH_CHARS = 131_072;
/** Search tools cut or omit a line of over 500 characters. */
const LINE_CHARS = 400;
const LONG_LINE = new RegExp(`^[^\\n]{${LINE_CHARS + 1},}`, "gm");
/** Fewer lines than this are no longer than the line that would stand for them. */
const SHORTEST_FOLD = 3;

/** Yields the archive in batches. Each line starts with its chunk's id, so that a search says where it found it. */
function* archiveText(chunks: readonly Chunk[]): Generator<string> {
  const folded = foldOlderReadings(chunks);
  let batch = ARCHIVE_HEADING;
  for (const chunk of chunks) {
    const lineStart = `\n#${chunk.id} `;
    const text = (folded.get(chunk) ?? chunk.text).replace(LONG_LINE, wrapLine);
    batch += `\n${lineStart}${label(chunk, true)}${lineStart}${text.replaceAll("\n", lineStart)}`;
    if (batch.length < BATCH_CHARS) continue;
    yield batch;
    batch = "";
  }
  yield `${batch}\n`;
}

/** Breaks a line between words where it can, so that a search for a word still finds it. */
function wrapLine(line: string): string {
  const pieces: string[] = [];
  let start = 0;
  while (line.length - start > LINE_CHARS) {
    const window = line.slice(start, start + LINE_CHARS);
    const breaks = [". ", " ", "。", ",", "、", ";"].map((mark) => window.lastIndexOf(mark) + mark.length);
    const length = breaks.find((at) => at > LINE_CHARS / 2) ?? LINE_CHARS - (window.isWellFormed() ? 0 : 1);
    pieces.push(window.slice(0, length));
    start += length;
  }
  return [...pieces, line.slice(start)].join("\n");
}

/**
 * Returns the text of each reading of a file that was read again later, without the lines that a later reading
 * has too. A search then finds such a line once, and what only the older reading has is not lost.
 */
function foldOlderReadings(chunks: readonly Chunk[]): Map<Chunk, string> {
  const folded = new Map<Chunk, string>();
  for (const readings of Map.groupBy(chunks.filter(showsFile), ({ path }) => path).values()) {
    if (readings.length === 1) continue;
    const holders = new Map<string, number>();
    for (const chunk of readings.toReversed()) {
      const lines = chunk.text.split("\n");
      const bare = lines.map((line) => line.replace(/^\d{1,7}[→\t]/, ""));
      const laterIds = bare.map((line) => holders.get(line));
      for (const line of bare) holders.getOrInsert(line, chunk.id);
      const shown: string[] = [];
      for (let at = 0; at < lines.length; ) {
        let [end, laterId] = [at, Infinity];
        for (; laterIds[end] !== undefined; end++) laterId = Math.min(laterId, laterIds[end] ?? Infinity);
        const isFolded = end - at >= SHORTEST_FOLD || end - at === lines.length;
        shown.push(isFolded ? foldMark(end - at, laterId) : (lines[at] ?? ""));
        at = isFolded ? end : at + 1;
      }
      folded.set(chunk, shown.join("\n"));
    }
  }
  return folded;
}
