import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";

const BLOCK_BYTES = 256 * 1024;
const OPENING_BYTES = 16 * 1024;
const [LINE_FEED, CARRIAGE_RETURN] = [0x0a, 0x0d];

/** Gets one line without its ending. The bytes are overwritten afterwards: decode or copy what you keep. */
type LineVisitor = (line: Buffer, offset: number, isEnded: boolean) => void;

export interface SplitOptions {
  /** A longer line is skipped and counted, which is what bounds memory. */
  maxLineBytes: number;
  /** Reading begins with the first line that starts at or after this byte. */
  start?: number;
  /** The file is read as if it ended before this byte. */
  end?: number;
  /** Sees the file's first bytes before any line is visited, and may throw to refuse the file. */
  checkOpening?: (bytes: Buffer) => void;
}

export interface SplitResult {
  /** The file's size when it was opened. What is appended later is not read. */
  size: number;
  overlongLines: number;
}

/** Visits each line of a regular file that is not empty. Lines may end in LF, CRLF or CR, and a BOM is taken off. */
export function splitLines(path: string, visit: LineVisitor, options: SplitOptions): SplitResult {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const file = openSync(path, constants.O_RDONLY | (constants.O_NONBLOCK ?? 0));
  try {
    const stats = fstatSync(file);
    if (!stats.isFile()) throw new Error(`${path} is not a regular file`);
    const size = Math.min(stats.size, options.end ?? stats.size);
    return { size, overlongLines: split(file, visit, { ...options, size }) };
  } finally {
    closeSync(file);
  }
}

function readOpening(file: number): Buffer {
  const block = Buffer.allocUnsafe(OPENING_BYTES);
  return block.subarray(0, readSync(file, block, 0, block.length, 0));
}

/** Checks how a file opens, and returns the byte that ends its lines. */
function inspect(opening: Buffer, { checkOpening }: SplitOptions): number {
  checkOpening?.(opening);
  const hasBareReturn = !opening.includes(LINE_FEED) && opening.subarray(0, -1).includes(CARRIAGE_RETURN);
  return hasBareReturn ? CARRIAGE_RETURN : LINE_FEED;
}

function split(file: number, visit: LineVisitor, options: SplitOptions & { size: number }): number {
  const { maxLineBytes, size, start = 0 } = options;
  // From one byte early, so that a line starting exactly at `start` is seen to be whole.
  let position = Math.max(0, start - 1);
  let isSkipping = start > 0;
  let buffer = Buffer.allocUnsafe(Math.min(BLOCK_BYTES, maxLineBytes + 1, size + 1));
  let held = 0;
  let overlongLines = 0;
  let ending: number | undefined;

  const emit = (from: number, to: number, isEnded: boolean): void => {
    const offset = position - held + from;
    const first = offset === 0 && to >= 3 && buffer.readUIntBE(0, 3) === 0xefbbbf ? 3 : from;
    const last = buffer[to - 1] === CARRIAGE_RETURN ? to - 1 : to;
    if (last > first) visit(buffer.subarray(first, last), offset, isEnded);
  };

  while (position < size) {
    if (held === buffer.length) buffer = Buffer.concat([buffer], Math.min(held * 4, maxLineBytes + 1));
    const count = readSync(file, buffer, held, Math.min(buffer.length - held, size - position), position);
    if (count === 0) break;
    position += count;
    held += count;

    const filled = buffer.subarray(0, held);
    ending ??= inspect(start === 0 ? filled : readOpening(file), options);
    let from = 0;
    for (let to = filled.indexOf(ending, held - count); to !== -1; to = filled.indexOf(ending, from)) {
      if (!isSkipping) emit(from, to, true);
      isSkipping = false;
      from = to + 1;
    }
    if (!isSkipping && held - from > maxLineBytes) [isSkipping, overlongLines] = [true, overlongLines + 1];
    held = isSkipping ? 0 : buffer.copy(buffer, 0, from, held);
  }
  if (held > 0) emit(0, held, false);
  return overlongLines;
}
