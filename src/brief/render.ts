import { type Chunk, isRequest, label } from "../conversation/chunk.ts";
import type { Passage } from "../conversation/passages.ts";
import { weightOf } from "../system/text.ts";
import { FRAME_CLOSE, FRAME_OPEN } from "./frame.ts";
import { cutMark, NOT_YOUR_ORDERS, PREAMBLE, PREAMBLE_ALONE } from "./wording.ts";

/** What one cut in a chunk adds to a brief, at most. */
export function cutWeight({ id, text }: Chunk): number {
  return cutMark(id, Math.max(2, countLines(text))).length + "\n\n".length;
}

/** What a chunk adds to a brief before any of its text, at most. */
export function labelWeight(chunk: Chunk, opensWithCut: boolean): number {
  return weightOf(label(chunk, opensWithCut)) + "\n\n\n".length;
}

/** What a brief takes beside its chunks, at most. */
export function frameWeight(notes: readonly string[]): number {
  return weightOf([FRAME_OPEN, PREAMBLE, NOT_YOUR_ORDERS, ...notes, FRAME_CLOSE].join("\n"));
}

/** The framed brief. `kept` is in transcript order; `notes` are subrief's own lines. */
export function renderBrief(
  chunks: readonly Chunk[],
  kept: readonly Passage[],
  notes: readonly string[],
): string {
  const groups = [...Map.groupBy(kept, (passage) => chunks[passage.chunk])];
  const blocks = groups.flatMap(([chunk, passages]) => (chunk ? renderChunk(chunk, passages) : []));
  const preamble = [blocks.length > 0 ? PREAMBLE : PREAMBLE_ALONE];
  if (groups.some(([chunk]) => chunk && isRequest(chunk))) preamble.push(NOT_YOUR_ORDERS);
  return `${[[FRAME_OPEN, preamble.join(" "), ...notes].join("\n"), ...blocks].join("\n\n")}\n${FRAME_CLOSE}`;
}

function renderChunk(chunk: Chunk, passages: readonly Passage[]): string {
  const { id, text } = chunk;
  const lines = [label(chunk, passages[0]?.start !== 0)];
  let [runStart, shownTo] = [0, 0];
  passages.forEach(({ start, end }, index) => {
    if (start !== shownTo) {
      lines.push(cutMark(id, countLines(text.slice(shownTo, start))));
      runStart = start;
    }
    shownTo = end;
    if (end !== passages[index + 1]?.start) lines.push(text.slice(runStart, end).trimEnd());
  });
  if (shownTo !== text.length) lines.push(cutMark(id, countLines(text.slice(shownTo))));
  return lines.join("\n");
}

/** Counts the lines of a text. A part of a line counts as one. */
function countLines(text: string): number {
  let count = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < text.length - 1; at = text.indexOf("\n", at + 1)) count++;
  return count;
}
