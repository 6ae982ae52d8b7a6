// Calls that start together share one reading of their conversation, and one archive.
import { closeSync, existsSync, lstatSync, mkdirSync, openSync, readFileSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { writeArchive } from "../conversation/archive.ts";
import type { Chunk, ConversationSource } from "../conversation/chunk.ts";
import type { Passage } from "../conversation/passages.ts";
import { secretValuesIn } from "../redact/redactor.ts";
import { errorCode } from "../system/errors.ts";
import { asObject, asString } from "../system/json.ts";
import { type Env, VERSION } from "../system/process.ts";
import { writeAtomic } from "../system/write-atomic.ts";
import { createCleaner, loadSource, type Source } from "./load-source.ts";
import { ARCHIVE_HEADING, foldMark } from "./wording.ts";

const FORMAT_VERSION = 2;
/** A claim that is older than this was left by a hook that was killed, or is too slow to wait for. */
const CLAIM_MILLISECONDS = 5000;
const POLL_MILLISECONDS = 40;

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
    revision && Bun.SHA256.hash(JSON.stringify([VERSION, revision, secretValuesIn(env).sort()]), "hex");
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
      writeArchive(archivePath, { heading: ARCHIVE_HEADING, foldMark, chunks: source.chunks });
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

const BATCH_CHUNKS = 200;

/** A chunk without its text, the bytes that its text takes, and where its passages end. */
interface Entry extends Omit<Chunk, "text"> {
  bytes: number;
  ends: number[];
}

/** The cache is a line of JSON that describes the chunks, and then their texts one after another. */
function* cacheText(
  key: string,
  { chunks, passages, warning, isForeign, longLines }: Source,
): Generator<string> {
  const entries = chunks.map(
    ({ text, ...rest }): Entry => ({ ...rest, bytes: Buffer.byteLength(text), ends: [] }),
  );
  for (const { chunk, end } of passages) entries[chunk]?.ends.push(end);
  yield `${JSON.stringify({ v: FORMAT_VERSION, key, warning, isForeign, longLines, entries })}\n`;
  for (let at = 0; at < chunks.length; at += BATCH_CHUNKS)
    yield chunks
      .slice(at, at + BATCH_CHUNKS)
      .map(({ text }) => text)
      .join("");
}

/** Returns undefined if the cache is missing, damaged, or of another state of the conversation. */
function readCache(path: string, key: string, env: Env): Source | undefined {
  try {
    if (!lstatSync(path).isFile()) return undefined;
    const file = readFileSync(path);
    let at = file.indexOf("\n") + 1;
    const head = asObject(JSON.parse(file.toString("utf8", 0, at)));
    if (head?.v !== FORMAT_VERSION || head.key !== key) return undefined;
    if (!Array.isArray(head.entries) || !head.entries.every(isEntry)) return undefined;
    const passages: Passage[] = [];
    const chunks = head.entries.map((entry, chunk) => {
      for (const [index, end] of entry.ends.entries())
        passages.push({ chunk, start: entry.ends[index - 1] ?? 0, end });
      at += entry.bytes;
      return new CachedChunk(entry, file, at - entry.bytes);
    });
    if (at !== file.length) return undefined;
    const [warning, longLines] = [asString(head.warning), Number(head.longLines)];
    return {
      chunks,
      passages,
      clean: createCleaner(env),
      warning,
      isForeign: head.isForeign === true,
      longLines,
    };
  } catch {
    return undefined;
  }
}

function isEntry(value: unknown): value is Entry {
  const { id, role, bytes, ends } = asObject(value) ?? {};
  return (
    typeof id === "number" && typeof role === "string" && typeof bytes === "number" && Array.isArray(ends)
  );
}

/** A chunk whose text is decoded when it is first used, since a task that stands alone uses few of them. */
class CachedChunk implements Chunk {
  readonly id: number;
  readonly role: Chunk["role"];
  readonly #decode: () => string;
  #text: string | undefined;

  constructor(entry: Entry, file: Buffer, start: number) {
    Object.assign(this, entry);
    this.id = entry.id;
    this.role = entry.role;
    this.#decode = () => file.toString("utf8", start, start + entry.bytes);
  }

  get text(): string {
    this.#text ??= this.#decode();
    return this.#text;
  }
}
