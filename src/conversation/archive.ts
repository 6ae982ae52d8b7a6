import { writeAtomic } from "../system/write-atomic.ts";
import { type Chunk, label } from "./chunk.ts";
import { showsFile } from "./file-changes.ts";

const BATCH_CHARS = 131_072;
/** Search tools cut or omit a line of over 500 characters. */
const LINE_CHARS = 400;
const LONG_LINE = new RegExp(`^[^\\n]{${LINE_CHARS + 1},}`, "gm");
/** Fewer lines than this are no longer than the line that would stand for them. */
const SHORTEST_FOLD = 3;

interface Archive {
  /** The first line, which tells a model what the file is. */
  heading: string;
  /** Returns the line that stands for lines which a later reading of the same file has too. */
  foldMark(lines: number, laterId: number): string;
  chunks: readonly Chunk[];
}

/** Replaces the archive in one step, since subagents may be searching it. */
export function writeArchive(path: string, archive: Archive): void {
  writeAtomic(path, batches(archive));
}

function* batches(archive: Archive): Generator<string> {
  const folded = foldOlderReadings(archive);
  let batch = archive.heading;
  for (const chunk of archive.chunks) {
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
function foldOlderReadings({ chunks, foldMark }: Archive): Map<Chunk, string> {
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
