// Divides a fenced block into the runs of lines that a digest keeps or leaves out whole, so that code is not shredded.
import type { Line } from "./lines.ts";

/** Neighbouring lines of a fenced block. A run stands under the nearest earlier one of a lesser depth. */
export interface Run {
  lines: Line[];
  depth: number;
  /** Whether it goes on from the run before it, and would mislead without that. */
  continues: boolean;
}

/** Matches the strokes and spaces in front of an entry of a tree. */
const BRANCH = /^[\s│|]*[├└|`+\\][─-]+[>►→]?\s*/;
const CLOSING = /^(?:[)\]}]|end\b|<\/)/;
const LONGEST_RUN = 200;

/**
 * Returns the runs of a block's lines. In a tree, a run is a folder's line or the files that follow one another in it.
 * In code, it is a line at the margin or a paragraph of the body below one. Lines that all stand at the margin, as in a log, stay apart.
 */
export function runsOf(lines: readonly Line[], report: string): Run[] {
  const isTree = lines.filter(({ text }) => BRANCH.test(text)).length > lines.length / 3;
  const depths = lines.map(
    ({ text }) => ((isTree && BRANCH.exec(text)) || /^\s*/.exec(text))?.[0].length ?? 0,
  );
  const margin = depths.reduce((least, depth) => Math.min(least, depth), Infinity);
  const runs: Run[] = [];
  lines.forEach((line, at) => {
    const run = runs.at(-1);
    const isInside = (depths[at] ?? 0) > margin || CLOSING.test(line.text.trimStart());
    const depth = isTree ? (depths[at] ?? 0) : Number(isInside);
    const isFolder = isTree && (depths[at + 1] ?? 0) > depth;
    const continues =
      isInside && !isFolder && !followsBlankLine(report, line, lines[at - 1]) && run?.depth === depth;
    const length = line.start + line.text.length - (run?.lines[0]?.start ?? 0);
    if (run && continues && length <= LONGEST_RUN) run.lines.push(line);
    else runs.push({ lines: [line], depth, continues });
  });
  return runs;
}

function followsBlankLine(report: string, line: Line, above: Line | undefined): boolean {
  return above !== undefined && /\n\s*\n/.test(report.slice(above.start + above.text.length, line.start));
}
