/** Where a secret lies in a text: from `start` up to, but not including, `end`. */
export type Span = readonly [start: number, end: number];

/** Adds the place of each secret of one family to `found`. Spans may overlap and come in any order. */
export type Finder = (text: string, found: Span[]) => void;

/** Runs a sticky or global pattern from `index`. */
export function matchFrom(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** Returns every match of a global pattern. `matchAll` would copy the pattern for each text. */
export function allMatches(pattern: RegExp, text: string): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  for (let match = matchFrom(pattern, text, 0); match; match = pattern.exec(text)) matches.push(match);
  return matches;
}

/** Tries a sticky pattern wherever `sign` stands. For a rare sign, that is several times faster than a global pattern. */
export function matchesAt(pattern: RegExp, text: string, sign: string): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  for (let at = text.indexOf(sign); at >= 0; at = text.indexOf(sign, at + 1)) {
    const match = matchFrom(pattern, text, at);
    if (!match) continue;
    matches.push(match);
    at = Math.max(at, endOf(match) - 1);
  }
  return matches;
}

export function endOf(match: RegExpExecArray): number {
  return match.index + match[0].length;
}
