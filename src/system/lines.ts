import { closeSync, constants, fstatSync, mkdirSync, openSync, readSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { openRegularFile } from "./files.ts";

const BLOCK_BYTES = 256 * 1024;
const OPENING_BYTES = 16 * 1024;
const [LINE_FEED, CARRIAGE_RETURN] = [0x0a, 0x0d];

/** A longer line is skipped, which is what bounds memory. Only an inline image or PDF comes near it. */
export const MAX_LINE_BYTES: number = 32 * 1024 * 1024;

export interface Line {
  /** Without its ending, or undefined if it is too long. The next line overwrites it: decode or copy what you keep. */
  bytes: Buffer | undefined;
  offset: number;
  /** False for a last line that may still be being written. */
  isEnded: boolean;
}

export interface LineRange {
  /** Reading begins with the first line that starts at or after this byte. */
  start?: number;
  /** The file is read as if it ended before this byte. */
  end?: number;
  maxLineBytes?: number;
  /** subrief wrote the file itself, so a strange opening is damage and not another format. */
  isKnownText?: boolean;
}

/**
 * Yields each line that is not empty, up to the size that the file had when it was opened. Lines may end in LF, CRLF
 * or CR, and a BOM is taken off. Throws if `path` is missing, unreadable, not a regular file, or not UTF-8 text.
 */
export function* linesOf(path: string, range: LineRange = {}): Generator<Line> {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const file = openSync(path, constants.O_RDONLY | (constants.O_NONBLOCK ?? 0));
  try {
    const stats = fstatSync(file);
    if (!stats.isFile()) throw new Error(`${path} is not a regular file`);
    const block = Buffer.allocUnsafe(OPENING_BYTES);
    const opening = block.subarray(0, readSync(file, block, 0, block.length, 0));
    // Damage can strike anywhere, but in a packed or UTF-16 file not even a key has its plain spelling.
    if (!range.isKnownText && opening.includes(0) && !opening.includes('":'))
      throw new Error(`${path} is not UTF-8 text; unpack or convert it first`);
    const hasBareReturn = !opening.includes(LINE_FEED) && opening.subarray(0, -1).includes(CARRIAGE_RETURN);
    const end = Math.min(stats.size, range.end ?? stats.size);
    yield* split(file, hasBareReturn ? CARRIAGE_RETURN : LINE_FEED, { ...range, end });
  } finally {
    closeSync(file);
  }
}

function* split(file: number, ending: number, range: LineRange & { end: number }): Generator<Line> {
  const { maxLineBytes = MAX_LINE_BYTES, start = 0, end } = range;
  // From one byte early, so that a line starting exactly at `start` is seen to be whole.
  let position = Math.max(0, start - 1);
  let isSkipping = start > 0;
  let buffer = Buffer.allocUnsafe(Math.min(BLOCK_BYTES, maxLineBytes + 1, end + 1));
  let held = 0;

  const lineAt = (from: number, to: number, isEnded: boolean): Line | undefined => {
    const offset = position - held + from;
    const first = offset === 0 && to >= 3 && buffer.readUIntBE(0, 3) === 0xefbbbf ? 3 : from;
    const last = buffer[to - 1] === CARRIAGE_RETURN ? to - 1 : to;
    return last > first ? { bytes: buffer.subarray(first, last), offset, isEnded } : undefined;
  };

  while (position < end) {
    if (held === buffer.length) buffer = Buffer.concat([buffer], Math.min(held * 4, maxLineBytes + 1));
    const count = readSync(file, buffer, held, Math.min(buffer.length - held, end - position), position);
    if (count === 0) break;
    position += count;
    held += count;

    const filled = buffer.subarray(0, held);
    let from = 0;
    for (let to = filled.indexOf(ending, held - count); to !== -1; to = filled.indexOf(ending, from)) {
      const line = isSkipping ? undefined : lineAt(from, to, true);
      if (line) yield line;
      isSkipping = false;
      from = to + 1;
    }
    if (!isSkipping && held - from > maxLineBytes) {
      isSkipping = true;
      yield { bytes: undefined, offset: position - held + from, isEnded: true };
    }
    held = isSkipping ? 0 : buffer.copy(buffer, 0, from, held);
  }
  const last = held > 0 ? lineAt(0, held, false) : undefined;
  if (last) yield last;
}

/** Adds lines in one write to a private file opened for appending, so that parallel writers never interleave. */
export function appendLines(path: string, lines: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const file = openRegularFile(path, constants.O_RDWR | constants.O_APPEND);
  try {
    writeFileSync(file, endsMidLine(file) ? `\n${lines}` : lines);
  } finally {
    closeSync(file);
  }
}

/** Whether the last line lacks its ending. A full disk can cut a line short, and it must not take the next one with it. */
function endsMidLine(file: number): boolean {
  const { size } = fstatSync(file);
  const last = Buffer.from("\n");
  if (size > 0) readSync(file, last, 0, 1, size - 1);
  return last.toString() !== "\n";
}
