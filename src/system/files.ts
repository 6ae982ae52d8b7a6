import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  fstatSync,
  fsyncSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { errorCode, isMissing } from "./errors.ts";

/** A file's text, or undefined if it is missing, unreadable, too large, or a pipe that might never end. */
export function readSmallFile(path: string, maxBytes: number = 1024 * 1024): string | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= maxBytes ? readFileSync(path, "utf8") : undefined;
  } catch {
    return undefined;
  }
}

const MEGABYTE = 1024 * 1024;

/** The content of a small file, or undefined if there is none. Refuses a pipe or a device, which never ends. */
export function readBytes(path: string, maxBytes: number = 8 * MEGABYTE): Buffer | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats === undefined) return undefined;
    if (!stats.isFile()) throw new Error(`${path} is not a file`);
    if (stats.size > maxBytes) throw new Error(`${path} is over ${maxBytes / MEGABYTE} MB`);
    return readFileSync(path);
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** The names in a folder; none if it is missing or unreadable. */
export function listFolder(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** Whether this user can write in `folder`, or create it. */
export function isWritableFolder(folder: string): boolean {
  if (!existsSync(folder)) return dirname(folder) !== folder && isWritableFolder(dirname(folder));
  return isAllowed(folder, constants.W_OK) && statSync(folder).isDirectory();
}

/** Whether a mount or a sandbox forbids writing in `folder`, whatever its permissions say. */
export function isReadOnlyPlace(folder: string): boolean {
  try {
    accessSync(foldersUpFrom(folder).find(existsSync) ?? folder, constants.W_OK);
    return false;
  } catch (error) {
    return ["EROFS", "EPERM"].includes(errorCode(error) ?? "");
  }
}

export function isExecutable(path: string): boolean {
  return isAllowed(path, constants.X_OK) && statSync(path).isFile();
}

export function isAllowed(path: string, access: number): boolean {
  try {
    accessSync(path, access);
    return true;
  } catch {
    return false;
  }
}

/** Whether `path` is `folder` or lies below it, going by the names alone. */
export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== ".." && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

const MAX_LINKS = 40;

/** Where a write to `path` lands once every link is followed, also if nothing is there yet. */
export function followLinks(path: string, linksLeft = MAX_LINKS): string {
  if (existsSync(path)) return realpathSync(path);
  if (dirname(path) === path || linksLeft === 0) return path;
  const folder = followLinks(dirname(path), linksLeft);
  try {
    return followLinks(resolve(folder, readlinkSync(path)), linksLeft - 1);
  } catch {
    return join(folder, basename(path));
  }
}

export function isSameFile(one: string, other: string): boolean {
  return followLinks(one) === followLinks(other);
}

/** Lists `folder`, then each folder above it. */
export function foldersUpFrom(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...foldersUpFrom(parent)];
}

/** Opens or creates a private file for writing. It throws for a pipe or a device, which could block for ever. */
export function openRegularFile(path: string, flags: number): number {
  const file = openSync(path, flags | constants.O_CREAT | (constants.O_NONBLOCK ?? 0), 0o600);
  if (fstatSync(file).isFile()) return file;
  closeSync(file);
  throw new Error(`${path} is not a regular file; delete it`);
}

/** Makes a folder that is deleted when its `using` ends. A failure to delete it must not discard the work's result. */
export function temporaryFolder(prefix: string): Disposable & { path: string } {
  const path = realpathSync(mkdtempSync(join(require("node:os").tmpdir(), prefix)));
  return {
    path,
    [Symbol.dispose]() {
      try {
        rmSync(path, { recursive: true, force: true });
      } catch {
        // The system clears its temporary folder in time.
      }
    },
  };
}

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
