/** A fenced block, by the offsets of its first and last line. */
export interface Fence {
  start: number;
  /** Where its opening line ends. */
  openerEnd: number;
  /** Where its closing line starts. */
  closerStart: number;
  end: number;
}

/** Matches a line that opens or closes a fenced block. */
export const FENCE_LINE = /^[ \t]*(?:`{3,}[^`]*|~{3,}.*)$/;

const FENCE_LINES = /(?<![^\n\ufeff])[ \t]{0,40}(`{3,40}|~{3,40})([^`\n]{0,200})(?![^\n])/g;
const DEEPEST = 8;

/**
 * Finds the outermost fenced blocks that are closed and wanted, in order. `isWanted` is asked as each one closes.
 * Models nest fences of one length, which Markdown does not allow, so a line that names a language always opens a block.
 * A fence that is never closed is no block, or it would swallow the rest of the report.
 */
export function findFences(report: string, isWanted: (start: number, end: number) => boolean): Fence[] {
  const fences: Fence[] = [];
  const open: { marker: string; start: number; end: number }[] = [];
  for (const { 0: line, 1: marker = "", 2: label = "", index: start } of report.matchAll(FENCE_LINES)) {
    const end = start + line.trimEnd().length;
    let depth = -1;
    if (label.trim() === "") {
      depth = open.findLastIndex((opener) => opener.marker === marker);
      if (depth < 0) depth = open.findLastIndex((opener) => marker.startsWith(opener.marker));
    }
    const opener = open[depth];
    if (opener === undefined) {
      if (open.push({ marker, start, end }) > DEEPEST) open.shift();
      continue;
    }
    open.length = depth;
    while ((fences.at(-1)?.start ?? -1) > opener.start) fences.pop();
    if (isWanted(opener.start, end))
      fences.push({ start: opener.start, openerEnd: opener.end, closerStart: start, end });
  }
  return fences;
}
