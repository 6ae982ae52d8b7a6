import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { digestOf } from "../../../src/report/digest/digest.ts";
import { countTokens } from "../../../src/system/text.ts";
import { fuzzRuns } from "../../fuzz/damage.ts";
import { digest, expectTrueTo, PATH, padding } from "./check.ts";

const word = fc.oneof(
  fc.stringMatching(/^[a-z]{1,9}$/),
  fc.constantFrom(
    "src/queue/retry.ts:12",
    "`drainQueue()`",
    "**never**",
    "CRITICAL",
    "However,",
    "This",
    "e.g.",
  ),
  fc.constantFrom(
    "Verdict:",
    "done.",
    "why?",
    "缓存没有失效。",
    "найдено",
    "😀",
    "\ud83d",
    "\udc00",
    "\0",
    "\t",
  ),
);
const words = (maxLength: number) =>
  fc.array(word, { minLength: 1, maxLength, size: "max" }).map((all) => all.join(" "));
const indent = fc.constantFrom("", "", "  ", "    ", "\t");
const lines = (line: fc.Arbitrary<string>) =>
  fc.array(line, { minLength: 1, maxLength: 12 }).map((all) => all.join("\n"));
const joined = (...parts: (string | fc.Arbitrary<string>)[]) =>
  fc
    .tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part)))
    .map((all) => all.join(""));

const wellFormedBlock = fc.oneof(
  joined(fc.constantFrom("# ", "## ", "### 1. ", "## Summary "), words(4)),
  joined("**", words(3), fc.constantFrom("**", ":**")),
  words(120),
  lines(words(20)),
  lines(joined(indent, fc.constantFrom("- ", "1. "), words(15))),
  joined("| name | note |\n|---|:-:|\n", lines(joined("| ", words(3), " | ", words(8), " |"))),
  joined(fc.constantFrom("```", "```ts", "```json"), "\n", lines(joined(indent, words(10))), "\n```"),
);
const oddLine = fc.oneof(
  fc.constantFrom(
    "```",
    "````md",
    "~~~",
    "```ts",
    "---",
    "===",
    "* * *",
    " ",
    "|",
    "|-|",
    "#",
    "x".repeat(900),
    "😀".repeat(400),
  ),
  joined(
    words(5),
    fc.constantFrom(" [… 3-9] ", "\n[… 12]\n", "\n| [… 4-5] |\n", " [… 1-2, 3 sections] "),
    words(5),
  ),
  fc.string({ unit: "binary", maxLength: 30 }),
);
const wellFormed = fc
  .array(wellFormedBlock, { minLength: 1, maxLength: 25, size: "max" })
  .map((all) => all.join("\n\n"));
const anyReport = fc
  .tuple(
    fc.constantFrom("", "\ufeff", "\n\n"),
    fc.array(joined(fc.oneof(wellFormedBlock, oddLine), fc.constantFrom("\n", "\n\n", " \n\n\n")), {
      maxLength: 30,
      size: "max",
    }),
    fc.constantFrom("End.", "End.\n", "End.\n\n"),
    fc.constantFrom("\n", "\r\n"),
  )
  .map(([start, blocks, end, lineBreak]) => `${start}${blocks.join("")}${end}`.replaceAll("\n", lineBreak));
const budget = fc.integer({ min: 50, max: 1200 });

test("a digest fits its budget and names the path, unless the path alone is over the budget", () => {
  const path = fc.constantFrom(PATH, `/${"报告/".repeat(20)}r.md`, `/${"long/".repeat(50)}r.md`);
  fc.assert(
    fc.property(
      fc.oneof(anyReport, wellFormed),
      words(10),
      path,
      fc.oneof(budget, fc.nat(90)),
      (report, task, path, budget) => {
        const text = digestOf({ report, task, path, budget });
        if (countTokens(path) > budget) expect(text).toBe(path);
        else expect(countTokens(text)).toBeLessThanOrEqual(budget);
        expect(text.split("\n")[0]).toEndWith(path);
        expect(text.isWellFormed()).toBe(true);
      },
    ),
    fuzzRuns(300),
  );
});

test("a digest is verbatim and in order, and its gaps give exactly the lines that it lacks", () => {
  fc.assert(
    fc.property(fc.oneof(anyReport, wellFormed), words(10), budget, (report, task, budget) => {
      expectTrueTo(report, digest(report, budget, task));
    }),
    fuzzRuns(400),
  );
});

test("the gaps are true also where only a part of a huge report is read", () => {
  const filler = `${padding(4400)}\n`;
  fc.assert(
    fc.property(
      anyReport,
      anyReport,
      anyReport,
      fc.constantFrom("\n", " "),
      (head, middle, tail, lineBreak) => {
        const report = [head, middle.replace(/^\ufeff/, ""), tail.replace(/^\ufeff/, "")].join(
          `\n${filler.replaceAll("\n", lineBreak)}\n`,
        );
        expectTrueTo(report, digest(report, 1000));
      },
    ),
    fuzzRuns(4),
  );
});

test("every fence in a digest is closed, and every row stands under its table's head", () => {
  fc.assert(
    fc.property(wellFormed, budget, (report, budget) => {
      const outside = digest(report, budget).replace(/^```\w*\n[\s\S]*?^```$/gm, "code");
      expect(outside).not.toContain("```");
      const table = /^\| name \| note \|\n\|---\|:-:\|(?:\n\|.*\||\n\[… [\d-]+\])+/gm;
      expect(outside.replace(table, "")).not.toContain("|");
    }),
    fuzzRuns(200),
  );
});

test("a block of code is in a digest whole or not at all", () => {
  fc.assert(
    fc.property(wellFormed, budget, (report, budget) => {
      for (const block of digest(report, budget).match(/^```(?:ts|json)\n[\s\S]*?^```$/gm) ?? [])
        expect(report).toContain(block);
    }),
    fuzzRuns(200),
  );
});

test("a report's last sentence is the last of its digest", () => {
  fc.assert(
    fc.property(wellFormed, fc.integer({ min: 70, max: 1200 }), (report, budget) => {
      expect(digest(`${report}\n\nNothing else came up.`, budget)).toEndWith("\nNothing else came up.");
    }),
    fuzzRuns(200),
  );
});
