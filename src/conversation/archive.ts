import { writeAtomic } from "../system/write-atomic.ts";
import { type Chunk, label } from "./chunk.ts";

const BATCH_CHARS = 131_072;

interface Archive {
  /** The first line, which tells a model what the file is. */
  heading: string;
  chunks: readonly Chunk[];
}

/** Replaces the archive in one step, since subagents may be searching it. */
export function writeArchive(path: string, archive: Archive): void {
  writeAtomic(path, batches(archive));
}

function* batches({ heading, chunks }: Archive): Generator<string> {
  let batch = heading;
  for (const chunk of chunks) {
    const lineStart = `\n#${chunk.id} `;
    batch += `\n${lineStart}${label(chunk, false)}${lineStart}${chunk.text.replaceAll("\n", lineStart)}`;
    if (batch.length < BATCH_CHARS) continue;
    yield batch;
    batch = "";
  }
  yield `${batch}\n`;
}
