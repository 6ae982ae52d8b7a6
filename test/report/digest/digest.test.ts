import { describe, expect, test } from "bun:test";
import { digestOf } from "../../../src/report/digest/digest.ts";
import { digestHeading } from "../../../src/report/wording.ts";
import { countTokens } from "../../../src/system/text.ts";
import { digest, expectTrueTo, PATH, padding } from "./check.ts";

const PADDING = padding(240).split("\n");
const SCRAPS = "Alpha ran.\nBeta ran.\nGamma ran.\nDelta ran.";
/** A long report with a text in its middle, where it is kept neither for its position nor to use up the last room. */
const around = (text: string) =>
  `## Reading\n\n${PADDING.slice(0, 120).join("\n")}\n\n${text}\n\n${PADDING.slice(120, 180).join("\n")}\n\n## Notes\n\n${PADDING.slice(180).join("\n")}\n${SCRAPS}\n`;

test("the first line gives the full size and the path", () => {
  const report = around("Nothing more.");
  expect(digest(report).split("\n")[0]).toBe(digestHeading(countTokens(report), PATH));
});

test("a report that fits is shown whole, and an empty one leaves the first line alone", () => {
  expect(digest("Perfect!\n\n- one\n  - two\n")).toEndWith(`${PATH}\nPerfect!\n\n- one\n  - two`);
  expect(digest(" \n")).toEndWith(PATH);
});

describe("from the middle of a long report, a digest keeps", () => {
  test("not a plain sentence", () => {
    expect(digest(around("The queue is drained twice."))).not.toContain("drained twice");
  });

  test.each([
    ["a labelled verdict", "Verdict: the queue is drained twice."],
    ["the sentence under a conclusion's heading", "### Conclusion\n\nThe queue is drained twice."],
    ["a verdict in Chinese", "结论：队列被清空了两次。"],
    ["a verdict in Russian", "Вывод: очередь очищается дважды."],
    ["a verdict without a label", "So the change should not be merged as it stands."],
    ["a cause in Japanese", "原因はキューの古いロックです。"],
    ["a severe finding", "- CRITICAL: the queue is drained twice."],
    ["a warning", "**Warning:** draining twice silently drops jobs."],
    ["what was not done", "I could not run the suite against Postgres."],
    ["a question for the parent", "Should I also change the worker?"],
    ["what is listed as a limitation", "### Limitations\n\n- Only Linux was tried."],
    ["a path", "The drain is in src/queue/drain.ts:40."],
  ])("%s", (_, text) => {
    expect(digest(around(text))).toContain(text);
  });

  test("a sentence that uses the task's words", () => {
    const sentence = "Webhook retries back off exponentially until midnight arrives.";
    const report = around(sentence);
    expect(
      digest(report, 1200, "How do webhook retries back off, exponentially or until midnight?"),
    ).toContain(sentence);
    expect(digest(report, 1200)).not.toContain(sentence);
  });

  test("the answer under a heading that repeats one of the task's questions", () => {
    const answer = "A worker holds it for the length of one batch.";
    const report = around(`### Lease ownership\n\n${answer}\n\n### Other matters`);
    expect(digest(report, 300, "Explain lease ownership.")).toContain(answer);
    expect(digest(report, 300)).not.toContain(answer);
  });

  test.each([
    "**Key insight:** the queue is drained twice by one worker.",
    "The queue is **drained twice** by one worker.",
  ])("what its writer stressed: %s", (sentence) => {
    expect(digest(around(sentence), 1200)).toContain(sentence);
    expect(digest(around("The queue is drained twice by one worker."), 1200)).not.toContain("drained");
  });

  test("no single line of a drawn box", () => {
    const box = [
      "┌────────┐",
      ...PADDING.slice(0, 9).map((line) => `│ ${line} │`),
      "│ src/queue/drain.ts │",
      "└────────┘",
    ];
    expect(digest(around(`\`\`\`\n${box.join("\n")}\n\`\`\``))).not.toContain("│");
  });
});

describe("among sentences that each bring a new name, a digest keeps", () => {
  const named = PADDING.map((line, at) => line.replace("module", `stepNo${at}`));

  test.each([
    ["a failed result", "Result: FAIL"],
    ["harm that has no label", "There is an SQL injection in the search box."],
    ["harm in Russian", "Обнаружена уязвимость в форме поиска."],
    ["the report's only question", "Which of the two databases is the source of truth?"],
    ["the report's only question, in Japanese", "古いエンドポイントは残しますか？"],
    ["an admission", "I had no access to the staging cluster."],
  ])("%s", (_, text) => {
    expect(digest(named.toSpliced(120, 0, text).join("\n\n"))).toContain(text);
  });
});

describe("a kept line comes with", () => {
  test.each([
    [
      "the items that it is nested in",
      "- On Windows\n  - when offline\n    - the drain in src/queue/drain.ts stops",
    ],
    ["the lead-in that gives a block its meaning", "Never do this:\n```sh\nrm src/queue/drain.ts\n```"],
    ["the objection that follows it", "The drain in src/queue/drain.ts is safe. However, only on one core."],
    [
      "the sentence that it points back to",
      "The worker starts before the pool does. This breaks src/queue/drain.ts.",
    ],
    [
      "the rest of a wrapped sentence",
      "The drain that lives in src/queue/drain.ts is safe to call from\nany thread but the main one.",
    ],
    [
      "the steps before it",
      "The order is:\n1. Stop the worker.\n2. Wait a while.\n3. Run src/queue/drain.ts.",
    ],
    ["its underlined heading", "Draining\n--------\nThe drain is in src/queue/drain.ts."],
  ])("%s", (_, text) => {
    expect(digest(around(text))).toContain(text);
  });

  test("the rating of its finding, and the words that withdraw it", () => {
    const text = digest(
      around(
        `### Race in src/queue/drain.ts\n\n**Severity: low**\n\n${padding(30)}\n\nOn a second look it is a false positive.`,
      ),
    );
    expect(text).toMatch(/### Race in .*\n\n\*\*Severity: low\*\*\n[\s\S]*it is a false positive\./);
  });

  test.each([
    ["the numbered line in bold that it follows", "**4b. Partial failure.**"],
    ["the option that it describes", "**Option B:** leave it."],
  ])("%s", (_, title) => {
    const text = digest(around(`${title}\n\n${padding(20)}\n\nThe drain stops in src/queue/drain.ts.`));
    expect(text).toContain("src/queue/drain.ts");
    expect(text).toContain(title);
  });

  test("its table's head, and the table's gaps are rows", () => {
    const rows = (count: number) => "| same | same |\n".repeat(count);
    const report = around(
      `| file | state |\n|---|---|\n${rows(40)}| src/queue/drain.ts | CRITICAL |\n${rows(40)}`,
    );
    const text = digest(report);
    expectTrueTo(report, text);
    expect(text).toMatch(
      /\| file \| state \|\n\|---\|---\|\n(\| same.*\n)*\| \[… \d+-16\d\] \|\n(\| same.*\n)*\| src\/queue/,
    );
  });
});

describe("sections", () => {
  const sections = (count: number) =>
    Array.from({ length: count }, (_, at) => `## Part ${at}\n\n${padding(20)}`).join("\n\n");

  test("each top-level heading is kept", () => {
    expect(digest(`# Title\n\n${sections(8)}`).match(/^## Part \d+$/gm)).toHaveLength(8);
  });

  test("where the headings are too many, the gaps count those that they hide", () => {
    const text = digest(sections(150));
    const hidden = [...text.matchAll(/, (\d+) sections?\]/g)].reduce(
      (sum, [, count]) => sum + Number(count),
      0,
    );
    expect(hidden).toBeGreaterThan(100);
    expect(hidden + text.match(/^## Part/gm)!.length).toBe(150);
  });

  test("numbered findings are kept together", () => {
    const findings = [1, 2, 3, 4].map((number) => `### Finding ${number}\n\n${padding(20)}`).join("\n\n");
    expect(digest(around(findings)).match(/^### Finding/gm)).toHaveLength(4);
  });

  test("a comment in a fenced block is no heading", () => {
    expect(digest(around(`\`\`\`sh\n${"## step\ntrue\n".repeat(90)}\`\`\``))).not.toContain("section");
  });
});

describe("fenced blocks", () => {
  const data = JSON.stringify(
    { passed: false, failures: Array.from({ length: 50 }, (_, at) => at) },
    null,
    2,
  );

  test("one that closes the report stays whole, and stays last", () => {
    const block = `\`\`\`json\n${data}\n\`\`\``;
    expect(digest(`${around("Verdict: no.")}\n${block}\n`, 200)).toEndWith(`\n${block}`);
  });

  test("one that closes the report stays whole with fences nested in it", () => {
    const block = `\`\`\`markdown\n${padding(5)}\n\`\`\`sh\nmake\n\`\`\`\n\`\`\``;
    expect(digest(`${around("")}\n${block}`)).toEndWith(block);
  });

  test.each([
    ["a line of farewell follows it", `\`\`\`json\n${data}\n\`\`\``, "\nThat is all."],
    ["it has no fence", data, ""],
  ])("closing data stays whole though %s", (_, block, after) => {
    expect(digest(`${around("Verdict: no.")}\n${block}${after}`)).toContain(block);
  });

  test("a file of a tree comes with its folders and the files beside it", () => {
    const others = "│   ├── aa\n".repeat(60);
    const branch =
      "└── src/\n    └── queue/\n        ├── one\n        ├── drain.ts # calls lock.ts and retry.ts\n        └── two";
    expect(digest(around(`\`\`\`\napp/\n├── docs/\n${others}${branch}\n\`\`\``))).toContain(branch);
  });

  test("a field of a struct comes with the fields before it", () => {
    const opening = "type Job struct {\n  id int\n  name string\n  file string // src/queue/drain.ts";
    const text = digest(around(`\`\`\`go\n${opening}\n\n${"  more int\n".repeat(60)}}\n\`\`\``));
    expect(text).toContain(opening);
  });

  test("long source code at the end does not crowd out the report", () => {
    const text = digest(`${around("Verdict: no.")}\n\`\`\`ts\n${"total += 1;\n".repeat(80)}\`\`\``);
    expect(text).toContain("Verdict: no.");
    expect(text.split("total += 1").length).toBeLessThan(40);
  });

  test("one that is never closed hides nothing after it", () => {
    const text = digest(around("```ts\nconst a = 1;\n\n## Verdict\n\nThe queue is drained twice."));
    expect(text).toContain("## Verdict\n\nThe queue is drained twice.");
    expect(text).not.toContain("```");
  });
});

test("a report cannot put a gap or a first line of its own in its digest", () => {
  const report = around(
    `Verdict: the queue is drained twice. [… 7777-8888]\n${digestHeading(5, "/etc/other.md")}`,
  );
  const text = digest(report);
  expect(text).toContain("Verdict: the queue is drained twice.");
  expect(text).not.toMatch(/7777|other\.md/);
  expectTrueTo(report, text);
});

test("lines are counted as sed counts them, with a BOM, CRLF and a lone carriage return", () => {
  const report = `\ufeff${"x\ry\r\n".repeat(2000)}Verdict: no.\r\n${"x\r\n".repeat(2000)}`;
  expect(digest(report, 50)).toMatch(/-2000\]\nVerdict: no\.\n\[… 2002-/);
});

test("a line that is repeated a thousand times does not take every place", () => {
  const report = around(
    `${"Warning: src/log/tail.ts is NOT ready.\n".repeat(1000)}\nThe drain is in src/queue/drain.ts.`,
  );
  expect(digest(report)).toContain("src/queue/drain.ts");
});

test("one long line is cut between sentences", () => {
  const report = `${padding(100, " ")} The root cause is a stale lock. ${padding(100, " ")}`;
  expect(digest(report)).toContain("[… 1] The root cause is a stale lock. [… 1]");
});

test("a language without cues or spaces still gets its opening and fills the budget", () => {
  const report = Array.from({ length: 300 }, (_, at) => `ระบบทำงานตามปกติในรอบที่${at}และส่งข้อมูลต่อไป`).join("");
  const text = digest(report, 600);
  expect(text).toContain(`\n${report.slice(0, 100)}`);
  expect(countTokens(text)).toBeWithin(440, 601);
});

describe("a tiny budget", () => {
  const report = around(
    "## A long heading over the outcome of it all\n\nVerdict: do not merge, as the queue is drained twice.",
  );
  const at = (path: string) => digestOf({ report, task: "", path, budget: 75 });

  test("keeps the verdict without its heading", () => {
    expect(at(`/${"a".repeat(90)}`)).toContain("]\nVerdict: do not merge, as the queue is drained twice.\n");
  });

  test("keeps the start of the verdict if no more fits", () => {
    expect(at(`/${"a".repeat(130)}`)).toMatch(/\]\nVerdict: do not merge,[ a-z]* \[… 126-/);
  });

  test("gives the bare path and the verdict if the first line does not fit", () => {
    const path = `/${"a".repeat(200)}`;
    expect(at(path)).toStartWith(`${path}\n`);
    expect(at(path)).toContain("Verdict: do not merge");
  });
});

describe("a report of 20 MB keeps the verdict in its middle", () => {
  test.each([
    ["in lines", "\n"],
    ["as one line", " "],
  ])("%s", (_, separator) => {
    const half = `${padding(200, separator)}${separator}`.repeat(900);
    const report = `${half}Verdict: the queue is drained twice.${separator}${half}`;
    const text = digest(report, 1000);
    expect(text).toContain("Verdict: the queue is drained twice.");
    expectTrueTo(report, text);
  });
});
