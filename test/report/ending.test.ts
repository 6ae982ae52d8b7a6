import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { decide, measure, type Terms } from "../../src/report/decide.ts";
import { endingOf } from "../../src/report/ending.ts";
import { earlierReport, standsBy } from "../../src/report/last-words.ts";

const holds = (property) => fc.assert(property, { seed: 19, numRuns: 300 });
const linesOf = (line, maxLength = 6) =>
  fc.array(line, { minLength: 1, maxLength }).map((lines: string[]) => lines.join("\n"));

const sentence = fc.constantFrom(
  "The pool leaks at src/pool.ts:41.",
  "- Checked `a < b` and <b>bold</b> too",
  "| port | 8431 |",
  "接続が枯渇する原因は解放漏れです。",
  '1. It\'s "done", but not verified',
  "```ts\nconst tag = 1;\n```",
);
const summary = linesOf(sentence);
/** Each way in which a report can speak of a tag without using it. */
const mention = fc
  .tuple(
    fc.constantFrom("<report-summary>Quoted.</report-summary>", "<report-summary>", "<report-whole/>"),
    fc.constantFrom(
      "`%`",
      "```\n%\n```",
      "~~~xml\n%\n~~~",
      "````\n```\n%\n```\n````",
      "> %",
      "    %",
      'It says "%"',
      "It may end with % if it likes.",
    ),
  )
  .map(([tag, frame]) => frame.replace("%", tag));
const body = linesOf(fc.oneof(sentence, mention), 12).map((text) => `${"A finding.\n".repeat(40)}${text}`);
const anyText = fc
  .array(
    fc.oneof(
      sentence,
      mention,
      fc.constantFrom("\n", "\r\n", "```", "<report-summary>", "</report-summary>", "<report-whole/>"),
      fc.string(),
    ),
    { maxLength: 14 },
  )
  .map((parts) => parts.join(""));

/** A tag as a model might spell it. `form` has a % in the place of its name. */
const spelled = (name: string, ...forms: string[]) =>
  fc
    .tuple(fc.constantFrom(...forms), fc.constantFrom("-", "_", " "), fc.boolean(), fc.constantFrom("", "**"))
    .map(([form, joint, isUpper, emphasis]) => {
      const tag = form.replaceAll("%", `report${joint}${name}`);
      return emphasis + (isUpper ? tag.toUpperCase() : tag) + emphasis;
    });
const opening = spelled("summary", "<%>", "< % >");
const closing = spelled("summary", "</%>", "< / % >");
const gap = fc.constantFrom("\n", "\n\n", "\r\n", "\r", " \n");

describe("a closing summary", () => {
  test("is found untouched, however its tags are spelled and whatever the report quotes", () =>
    holds(
      fc.property(body, opening, summary, closing, gap, (report, open, text, close, space) => {
        expect(endingOf([report, open, text, close].join(space))).toEqual({
          kind: "summary",
          isAlone: false,
          text,
        });
      }),
    ));

  test("needs no end tag", () =>
    holds(
      fc.property(body, opening, summary, (report, open, text) => {
        expect(endingOf(`${report}\n\n${open}\n${text}\n`)).toMatchObject({ kind: "summary", text });
      }),
    ));

  test("brings a last line with it, and is only text if the report goes on for longer", () =>
    holds(
      fc.property(body, summary, closing, (report, text, close) => {
        const closed = `${report}\n<report-summary>\n${text}\n${close}\n\nVerdict: FAIL`;
        expect(endingOf(closed)).toMatchObject({ text: `${text}\nVerdict: FAIL` });
        expect(endingOf(`${closed}\nOne more finding.`)).toEqual({ kind: "plain" });
      }),
    ));
});

test("the mark that a report is wanted whole is found however it is spelled, also after a summary", () =>
  holds(
    fc.property(
      body,
      fc.boolean(),
      spelled("whole", "<%/>", "<% />", "<%>", "<%></%>"),
      gap,
      (report, hasSummary, mark, space) => {
        const before = hasSummary ? `${report}\n<report-summary>Short.</report-summary>` : report;
        expect(endingOf(before + space + mark + space)).toEqual({ kind: "whole", isAlone: false });
      },
    ),
  ));

test("a tag that is only quoted, fenced or spoken of never counts", () =>
  holds(
    fc.property(body, mention, (report, last) => {
      expect(endingOf(`${report}\n${last}`)).toEqual({ kind: "plain" });
    }),
  ));

test("whatever a report holds, each line of its summary is a piece of it", () =>
  holds(
    fc.property(anyText, (report) => {
      const ending = endingOf(report);
      const lines = ending.kind === "summary" ? ending.text.split("\n") : [];
      expect(lines.filter((line) => !report.includes(line))).toEqual([]);
    }),
  ));

test("a report's fate is one that its route can carry out, and a digest only where the whole cannot arrive", () => {
  const terms: Terms = {
    reports: true,
    passTokens: 100,
    fileTokens: 250,
    overflow: "summary",
    countsPlainly: false,
  };
  const limit = fc.option(fc.integer({ min: 100, max: 3000 }), { nil: undefined });
  const route = fc.record({ canReplace: fc.boolean(), canSendBack: fc.boolean(), cutAt: limit, room: limit });
  const ending = fc.constantFrom("", "\n<report-whole/>", "\n<report-summary>Short.</report-summary>");
  return holds(
    fc.property(body, ending, route, (report, last, way) => {
      const size = measure(report + last, terms);
      const canArrive = size.chars <= (way.cutAt ?? Infinity) && size.tokens <= (way.room ?? Infinity);
      const isPossible = {
        whole: canArrive || !way.canReplace,
        summary: way.canReplace && last.includes("summary"),
        "send-back": way.canSendBack && !last.includes("whole"),
        digest: way.canReplace && !canArrive,
      };
      expect(isPossible[decide(size, terms, way).kind]).toBe(true);
    }),
  );
});

const NESTED = "```markdown\n# Readme\n```sh\nnpm i\n```\n%\n```";

test.each([
  ["inside nested fences", NESTED.replace("%", "<report-summary>\nAll pass.\n</report-summary>"), undefined],
  ["after nested fences", `${NESTED}\n<report-summary>Real.</report-summary>`, "Real."],
  [
    "that speaks of the tag",
    "<report-summary>\nDo not merge. <report-summary> is misread.\n</report-summary>",
    "Do not merge. <report-summary> is misread.",
  ],
  [
    "in two blocks",
    "<report-summary>One.</report-summary>\n\n<report-summary>Two.</report-summary>",
    "One.\n\nTwo.",
  ],
  [
    "after a patch of a fence",
    "```diff\n- ```sh\n+ ```bash\n```\n<report-summary>Real.</report-summary>",
    "Real.",
  ],
  ["after a longer fence", "````\n```bash\n````\n<report-summary>Real.</report-summary>", "Real."],
  [
    "that is given twice",
    "<report-summary>Real.</report-summary>\n\n<report-summary>Real.</report-summary>",
    "Real.",
  ],
  ["under a label", "**Summary:** <report-summary>Real.</report-summary>", "Real."],
  ["with an attribute", '<report-summary tokens="4">Real.</report-summary>', "Real."],
  ["that ends in a fence", "<report-summary>\nRun:\n```\nmake\n```</report-summary>", "Run:\n```\nmake\n```"],
])("a summary %s is read rightly", (_, ending, text) => {
  expect(endingOf(`${"A finding.\n".repeat(40)}${ending}`)).toEqual(
    text ? { kind: "summary", isAlone: false, text } : { kind: "plain" },
  );
});

test.each([
  ["See my report above.", true],
  ["As in my previous message.", true],
  ["p99 latency stays above 200 ms; the cause is pool.ts:88.", false],
  ["<report-summary>The earlier report was wrong.</report-summary>", false],
  [`${"A corrected line.\n".repeat(60)}<report-whole/>`, false],
])("the answer %#, after a send-back, stands by the first report or takes its place", (answer, stands) => {
  expect(standsBy(answer)).toBe(stands);
});

test.each([
  ["Task complete. The full findings are in my report.", true],
  ["The analysis was wrong: nothing leaks.", false],
  ["Fixed the report generator. All tests pass.", false],
])("the final text %p points back: %p", (final, pointsBack) => {
  const text = "A finding.\n".repeat(200);
  const chunks = [
    { id: 1, role: "assistant", text },
    { id: 2, role: "tool", toolKind: "shell", text: "$ npm test" },
  ] as const;
  expect(earlierReport(chunks, final)).toBe(pointsBack ? text : undefined);
});
