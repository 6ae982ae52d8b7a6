/** Where a secret lies in a text: from `start` up to, but not including, `end`. */
export type Span = readonly [start: number, end: number];

/** Adds the place of each secret of one family to `found`. Spans may overlap and come in any order. */
export type Finder = (text: string, found: Span[]) => void;

/** Runs a sticky or global pattern from `index`. */
export function matchFrom(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

export function endOf(match: RegExpExecArray): number {
  return match.index + match[0].length;
}
