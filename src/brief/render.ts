import { type Chunk, label } from "../conversation/chunk.ts";
import type { Passage } from "../conversation/passages.ts";
import { CUT, FRAME_CLOSE, FRAME_OPEN } from "./frame.ts";
import { PREAMBLE } from "./wording.ts";

/** What one cut adds to a brief, at most. */
export const CUT_CHARS: number = CUT.length + 2;

/** What a chunk adds to a brief before any of its text, at most. */
export function chunkOverhead(chunk: Chunk, opensWithCut: boolean): number {
  return label(chunk, opensWithCut).length + "\n\n\n".length;
}

/** The framed brief. `kept` is in transcript order; `notes` are subrief's own lines. */
export function renderBrief(
  chunks: readonly Chunk[],
  kept: readonly Passage[],
  notes: readonly string[],
): string {
  const blocks = [...Map.groupBy(kept, (passage) => passage.chunk)].flatMap(([index, passages]) => {
    const chunk = chunks[index];
    return chunk ? [renderChunk(chunk, passages)] : [];
  });
  return `${[[FRAME_OPEN, PREAMBLE, ...notes].join("\n"), ...blocks].join("\n\n")}\n${FRAME_CLOSE}`;
}

function renderChunk(chunk: Chunk, passages: readonly Passage[]): string {
  const lines = [label(chunk, passages[0]?.start !== 0)];
  let runStart = 0;
  passages.forEach(({ start, end }, index) => {
    if (start !== (passages[index - 1]?.end ?? 0)) {
      lines.push(CUT);
      runStart = start;
    }
    if (end !== passages[index + 1]?.start) lines.push(chunk.text.slice(runStart, end).trimEnd());
  });
  if (passages.at(-1)?.end !== chunk.text.length) lines.push(CUT);
  return lines.join("\n");
}
