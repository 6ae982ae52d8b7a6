// Calls that start together share one reading of their conversation, and one archive.
import { closeSync, existsSync, lstatSync, mkdirSync, openSync, readFileSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { writeArchive } from "../conversation/archive.ts";
import type { Chunk, ConversationSource } from "../conversation/chunk.ts";
import { splitPassages } from "../conversation/passages.ts";
import { errorCode } from "../system/errors.ts";
import { asObject, asString } from "../system/json.ts";
import { type Env, VERSION } from "../system/process.ts";
import { writeAtomic } from "../system/write-atomic.ts";
import { createCleaner, loadSource, type Source } from "./load-source.ts";
import { ARCHIVE_HEADING, foldMark } from "./wording.ts";

const FORMAT_VERSION = 1;
/** A claim that is older than this was left by a hook that was killed, or is too slow to wait for. */
const CLAIM_MILLISECONDS = 5000;
const POLL_MILLISECONDS = 25;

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
    revision && Bun.SHA256.hash(JSON.stringify([VERSION, revision, Object.entries(env).sort()]), "hex");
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
      if (key) writeAtomic(cachePath, cacheLines(key, source));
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

/** The cache is a line that says what it holds, and then the chunks as lines of JSON. */
function* cacheLines(key: string, { chunks, warning, isForeign, longLines }: Source): Generator<string> {
  yield `${JSON.stringify({ v: FORMAT_VERSION, key, count: chunks.length, warning, isForeign, longLines })}\n`;
  for (let at = 0; at < chunks.length; at += BATCH_CHUNKS)
    yield `${JSON.stringify(chunks.slice(at, at + BATCH_CHUNKS))}\n`;
}

/** Returns undefined if the cache is missing, damaged, or of another state of the conversation. */
function readCache(path: string, key: string, env: Env): Source | undefined {
  try {
    if (!lstatSync(path).isFile()) return undefined;
    const bytes = readFileSync(path);
    const headEnd = bytes.indexOf("\n");
    const head = asObject(JSON.parse(bytes.toString("utf8", 0, headEnd)));
    if (head?.v !== FORMAT_VERSION || head.key !== key) return undefined;
    const chunks = Bun.JSONL.parse(bytes.subarray(headEnd + 1))
      .flat()
      .filter(isChunk);
    if (chunks.length !== head.count) return undefined;
    const limits = {
      warning: asString(head.warning),
      isForeign: head.isForeign === true,
      longLines: Number(head.longLines),
    };
    return { chunks, passages: splitPassages(chunks), clean: createCleaner(env), ...limits };
  } catch {
    return undefined;
  }
}

function isChunk(value: unknown): value is Chunk {
  const { id, role, text } = asObject(value) ?? {};
  return typeof id === "number" && typeof role === "string" && typeof text === "string";
}
