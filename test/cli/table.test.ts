import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { paragraph, table } from "../../src/cli/layout.ts";

const pieces = [
  "a",
  "word ",
  "語",
  "語語語語語語語",
  "한글",
  "👩‍👩‍👧",
  "🇯🇵",
  "e\u0301",
  "\x1b[1m",
  "\t",
  "\ud800",
];
const texts = fc
  .array(fc.constantFrom(...pieces), { maxLength: 80, size: "max" })
  .map((parts) => parts.join(""));

test("whatever the cells hold, a table's rows are equally wide and fit the screen", async () => {
  const property = fc.property(texts, texts, fc.constantFrom(0, 1), (one, two, elastic) => {
    const rows = ["Name", one, two].map((text) => [...(elastic ? ["id"] : []), text, "1"]);
    const widths = table(rows, { words: [elastic], elastic }).map((line) => Bun.stringWidth(line));
    expect(new Set(widths).size).toBe(1);
    expect(widths[0]).toBeLessThanOrEqual(80);
  });
  await fc.assert(property, { seed: 6, numRuns: 300 });
});

test("a paragraph fits the screen, even without a space to break at", async () => {
  const property = fc.property(texts, (text) => {
    for (const line of paragraph(text, "  ").split("\n"))
      expect(Bun.stringWidth(line)).toBeLessThanOrEqual(80);
  });
  await fc.assert(property, { seed: 6, numRuns: 300 });
});
