// The lines that a digest chooses from: all of an ordinary report, and a bounded part of a huge one.
import { LANDMARKS } from "./cues.ts";
import { type Fence, findFences } from "./fences.ts";

/** A line that is not blank, without its trailing spaces. In a huge report it can be a part of a line. */
export interface Line {
  start: number;
  text: string;
  /** The fenced block that it opens, closes or lies in. */
  fence: Fence | undefined;
}

type Stretch = [start: number, end: number];

/** This many characters are read at each end of a report. Between them, only landmarks are. */
const END_CHARS = 128_000;
const LANDMARKS_OF_A_KIND = 200;
/** How far from an offset the edge of its line or sentence is looked for. */
const REACH = 300;
const SENTENCE_END = /[.!?] |[。！？]/g;

/** Lists the lines of a report in order. */
export function linesOf(report: string): Line[] {
  const stretches = stretchesToRead(report);
  const fences = fencesAcross(report, stretches);
  for (const { start, openerEnd, closerStart, end } of fences)
    stretches.push([start, openerEnd], [closerStart, end]);
  const lines: Line[] = [];
  let next = 0;
  let start = report.startsWith("\ufeff") ? 1 : 0;
  for (const [from, to] of stretches.sort(byStart)) {
    if (to <= start) continue;
    start = Math.max(start, from);
    for (const raw of report.slice(start, to).split("\n")) {
      while ((fences[next]?.end ?? Number.POSITIVE_INFINITY) <= start) next++;
      const [text, fence] = [raw.trimEnd(), fences[next]];
      if (text !== "") lines.push({ start, text, fence: fence && fence.start <= start ? fence : undefined });
      start += raw.length + 1;
    }
    start = to;
  }
  return lines;
}

/** Lists the stretches by their starts. They can overlap. */
function stretchesToRead(report: string): Stretch[] {
  if (report.length <= 2 * END_CHARS) return [[0, report.length]];
  const headEnd = edgeAfter(report, END_CHARS);
  const tailStart = edgeBefore(report, report.length - END_CHARS);
  const stretches: Stretch[] = [
    [0, headEnd],
    [tailStart, report.length],
  ];
  // Each kind has its own allowance, so that a thousand errors in a log do not hide the one verdict.
  for (const kind of LANDMARKS) {
    const pattern = new RegExp(kind, `${kind.flags}g`);
    pattern.lastIndex = headEnd;
    for (let count = 0; count < LANDMARKS_OF_A_KIND; count++) {
      const at = pattern.exec(report)?.index ?? tailStart;
      if (at >= tailStart) break;
      // The next line is read too, even past a blank one, since a heading's verdict stands there.
      pattern.lastIndex = edgeAfter(report, edgeAfter(report, at) + "\r\n\r\n".length);
      stretches.push([edgeBefore(report, at), pattern.lastIndex]);
    }
  }
  return stretches.sort(byStart);
}

/** Finds the fenced blocks that reach into a stretch. */
function fencesAcross(report: string, stretches: readonly Stretch[]): Fence[] {
  let [next, reach] = [0, 0];
  return findFences(report, (start, end) => {
    for (let stretch = stretches[next]; stretch && stretch[0] <= end; stretch = stretches[++next])
      reach = Math.max(reach, stretch[1]);
    return start <= reach;
  });
}

function byStart([one]: Stretch, [other]: Stretch): number {
  return one - other;
}

/** Finds the start of the line that holds an offset, or else of its sentence, or else gives the offset back. */
function edgeBefore(report: string, at: number): number {
  const from = Math.max(0, at - REACH);
  const before = report.slice(from, at);
  if (before.includes("\n")) return from + before.lastIndexOf("\n") + 1;
  const stop = [...before.matchAll(SENTENCE_END)].at(-1);
  return stop ? from + stop.index + stop[0].length : at;
}

/** Finds the end of the line that holds an offset, or else of its sentence, or else stops within reach. */
function edgeAfter(report: string, at: number): number {
  const after = report.slice(at, at + REACH);
  if (after.includes("\n")) return at + after.indexOf("\n");
  const stop = after.length < REACH ? -1 : after.search(SENTENCE_END);
  return at + (stop < 0 ? after.length : stop + 1);
}
