import { closeSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { errorCode } from "./errors.ts";

/** A large text can come in pieces, so that it is never in memory whole. */
type Content = string | Uint8Array | Generator<string>;

interface WriteOptions {
  /** Permission bits, before the umask. Private by default. */
  mode?: number;
  /** Sync to disk before the rename, for files that must survive a power cut. */
  flush?: boolean;
  /** Gets the finished draft. If it throws, the file stays as it was. */
  beforeRename?(draft: string): void;
}

/** Replaces `path` so that a reader, or a crash, finds the old content or the new and never a part. */
export function writeAtomic(path: string, content: Content, options: WriteOptions = {}): void {
  const draft = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  try {
    // A draft left by a killed process may be anything, even a link.
    rmSync(draft, { force: true });
    writeNew(draft, content, options);
    options.beforeRename?.(draft);
    retryWhileHeld(() => renameSync(draft, path));
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** What Windows answers while another program has the file open. Elsewhere these errors do not pass. */
const HELD_CODES = ["EPERM", "EACCES", "EBUSY"];
/** In milliseconds. Together they stay far below a hook's timeout. */
const PAUSES = [10, 20, 40, 80, 160, 320, 640];

/** Runs `operation`, and on Windows tries again for about a second, since a virus scanner opens each new file. */
export function retryWhileHeld(operation: () => void, platform: string = process.platform): void {
  for (const pause of platform === "win32" ? PAUSES : []) {
    try {
      operation();
      return;
    } catch (error) {
      if (!HELD_CODES.includes(errorCode(error) ?? "")) throw error;
      Bun.sleepSync(pause);
    }
  }
  operation();
}

function writeNew(path: string, content: Content, { mode = 0o600, flush = false }: WriteOptions): void {
  const file = openSync(path, "wx", mode);
  try {
    const isWhole = typeof content === "string" || content instanceof Uint8Array;
    for (const piece of isWhole ? [content] : content) writeFileSync(file, piece);
    if (flush) fsyncSync(file);
  } finally {
    closeSync(file);
  }
}
