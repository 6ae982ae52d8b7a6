import { expect } from "bun:test";
import { digestOf } from "../../../src/report/digest/digest.ts";

export const PATH = "/srv/app/reports/full-report.md";

export function digest(report: string, budget = 300, task = "") {
  return digestOf({ report, task, path: PATH, budget });
}

/** Sentences that say nothing of note, each with words of its own. */
export function padding(count: number, separator = "\n") {
  const word = (seed: number) => Bun.hash.xxHash32(String(seed)).toString(26).replace(/\d/g, "o");
  return Array.from(
    { length: count },
    (_, at) => `The ${word(3 * at)} module hands its ${word(3 * at + 1)} to the ${word(3 * at + 2)} one.`,
  ).join(separator);
}

const GAP = /\[… (\d+)(?:-(\d+))?\]/;

/**
 * Reads a digest as a parent would, against the saved file: the text between two gaps must stand word for word on the
 * lines between their ranges, and be all that those lines hold, but for blank lines and rules.
 */
export function expectTrueTo(report: string, text: string) {
  const lines = report
    .toWellFormed()
    .replace(/^\ufeff/, "")
    .replace(/\n$/, "")
    .split("\n");
  const body = text.slice(text.indexOf("\n"));
  const parts = body.split(GAP);
  const said = (all: string[]) =>
    all.map((line) => line.trimEnd()).filter((line) => !/^(?: {0,3}([-*_=])(?: ?\1){2,})?$/.test(line));
  let gapEnd = 0;
  for (let at = 0; at < parts.length; at += 3) {
    const isLast = at === parts.length - 1;
    const from = isLast ? lines.length + 1 : Number(parts[at + 1]);
    const to = Number(parts[at + 2] ?? from);
    const shown = `${parts[at]}${isLast ? "\n" : ""}`.split("\n");
    if (shown.length === 1) {
      expect(from).toBe(gapEnd);
      expect(lines[from - 1]).toContain(shown[0]!.trim());
    } else {
      const [tail, head] = [shown.shift()!.trim(), shown.pop()!.trim()];
      if (tail) expect(lines[gapEnd - 1]!.trimEnd()).toEndWith(tail);
      if (head) expect(lines[from - 1]!.trimStart()).toStartWith(head);
      expect(said(shown)).toEqual(said(lines.slice(gapEnd, from - 1)));
      expect(from).toBeGreaterThan(gapEnd);
    }
    if (!isLast) expect(to).toBeWithin(from, lines.length + 1);
    gapEnd = to;
  }
}
