import { describe, expect, test } from "bun:test";
import { digestOf } from "../../../src/report/digest/digest.ts";
import { digestHeading } from "../../../src/report/wording.ts";
import { countTokens } from "../../../src/system/text.ts";
import { digest, expectTrueTo, PATH, padding } from "./check.ts";

const PADDING = padding(240).split("\n");
const NAMED = PADDING.map((line, at) => line.replace("module", `stepNo${at}`));
const PLAIN = "The queue module hands its jobs to the second one.";
const SCRAPS = "Alpha ran.\nBeta ran.\nGamma ran.\nDelta ran.";
/** A long report with a text in its middle, where it is kept neither for its position nor to use up the last room. */
const around = (text: string) =>
  `## Reading\n\n${PADDING.slice(0, 120).join("\n")}\n\n${text}\n\n${PADDING.slice(120, 180).join("\n")}\n\n## Notes\n\n${PADDING.slice(180).join("\n")}\n${SCRAPS}\n`;

test("the first line gives the full size and the path, and says that the digest is incomplete", () => {
  const report = around("Nothing more.");
  const [firstLine] = digest(report).split("\n");
  expect(firstLine).toBe(digestHeading(countTokens(report), PATH));
  expect(firstLine).toContain("incomplete");
});

test("a report that fits is shown whole, and an empty one leaves the first line alone", () => {
  expect(digest("Perfect!\n\n- one\n  - two\n")).toEndWith(`${PATH}\nPerfect!\n\n- one\n  - two`);
  expect(digest(" \n")).toEndWith(PATH);
});

describe("from the middle of a long report, a digest keeps", () => {
  test("not a plain sentence", () => {
    expect(digest(around(PLAIN))).not.toContain(PLAIN);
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
    const report = around(PLAIN);
    expect(digest(report, 300, "Which queue gets the second set of jobs?")).toContain(PLAIN);
  });

  test("the answer under a heading that repeats one of the task's questions", () => {
    const answer = "A worker holds it for the length of one batch.";
    const report = around(`### Lease ownership\n\n${answer}\n\n### Other matters`);
    expect(digest(report, 300, "Explain lease ownership.")).toContain(answer);
    expect(digest(report, 300)).not.toContain(answer);
  });
});

describe("among sentences that each bring a new name, a digest keeps", () => {
  test.each([
    ["a failed result", "Result: FAIL"],
    ["harm that has no label", "There is an SQL injection in the search box."],
    ["harm in Russian", "Обнаружена уязвимость в форме поиска."],
    ["the report's only question", "Which of the two databases is the source of truth?"],
    ["the report's only question, in Japanese", "古いエンドポイントは残しますか？"],
    ["an admission", "I had no access to the staging cluster."],
  ])("%s", (_, text) => {
    expect(digest(NAMED.toSpliced(120, 0, text).join("\n\n"))).toContain(text);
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
    ["the question that it answers", "Does the worker wait for the pool? No, see src/queue/drain.ts."],
    [
      "the rest of a wrapped sentence",
      "The drain that lives in src/queue/drain.ts is safe to call from\nany thread but the main one.",
    ],
    [
      "the steps before it",
      "The order is:\n1. Stop the worker.\n2. Wait a while.\n3. Run src/queue/drain.ts.",
    ],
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

  test("its table's head", () => {
    const rows = (count: number) => "| same | same |\n".repeat(count);
    const report = around(
      `| file | state |\n|---|---|\n${rows(40)}| src/queue/drain.ts | CRITICAL |\n${rows(40)}`,
    );
    const text = digest(report);
    expectTrueTo(report, text);
    expect(text).toMatch(/\| file \| state \|\n\|---\|---\|\n(\| same.*\n|\[….*\n)*\| src\/queue/);
  });
});

describe("a verdict comes with the words that take it back", () => {
  test.each([
    "Correction: the cron job needs that flag.",
    "I take that back. The cron job needs that flag.",
    "It turns out that the cron job needs that flag.",
    "### Update:\n\nThe cron job needs that flag.",
  ])("%j", (correction) => {
    const text = digest(`Verdict: the flag can go.\n\n${NAMED.toSpliced(150, 0, correction).join("\n\n")}`);
    expect(text).toContain("the flag can go");
    expect(text).toContain(correction);
  });
});

describe("among rows that are alike, a digest keeps the one that differs", () => {
  test.each([
    ["in a test run", "```\n", "PASS suite_#", "FAIL suite_x", "\n```"],
    ["in a run that is labelled as a shell's", "```sh\n", "ok # - case_#", "not ok 7 - case_x", "\n```"],
    ["in output with no fence", "", "copied part_# in full", "skipped part_x", ""],
    ["in a list", "", "- host_# is healthy", "- host_x is unreachable", ""],
    ["in a table", "| host | state |\n|---|---|\n", "| host_# | current |", "| host_x | stale |", ""],
    ["by a number alone", "| route | status |\n|---|---|\n", "| /v# | 200 |", "| /v999 | 503 |", ""],
    ["among rows of two kinds", "", "- left_# is MIT\n- right_# is BSD", "- left_999 is GPL", ""],
  ])("%s", (_, head, usual, odd, foot) => {
    const rows = Array.from({ length: 300 }, (_, at) => usual.replaceAll("#", String(at)));
    for (const at of [1, 140, 290])
      expect(digest(`${head}${rows.toSpliced(at, 0, odd).join("\n")}${foot}\n\nThat was all.`)).toContain(
        odd,
      );
  });

  test("and every failure, but no test that passed except at the end", () => {
    const rows = Array.from({ length: 300 }, (_, at) => `${at % 10 === 5 ? "FAIL" : "PASS"} suite_${at}`);
    const text = digest(`\`\`\`\n${rows.join("\n")}\n\`\`\``, 600);
    expect(text.match(/FAIL/g)).toHaveLength(30);
    expect(text.match(/PASS.*/g)).toEqual(["PASS suite_299"]);
  });
});

describe("a digest keeps whole or not at all", () => {
  const many = (text: string) => Array.from({ length: 60 }, (_, at) => text.replaceAll("#", String(at)));
  const updates = many("UPDATE shard_# SET open = 0\nWHERE owner = 9;").join("\n\n");
  const hunks = many("--- a/part#.c\n+++ b/part#.c\n@@ -1 +1 @@\n- free(slot_#)\n+ release(slot_#)").join(
    "\n\n",
  );

  test.each([
    ["a script", `\`\`\`sql\n${updates}\n\`\`\``, /UPDATE/g, /WHERE/g],
    ["a script that names no language", `\`\`\`\n${updates}\n\`\`\``, /UPDATE/g, /WHERE/g],
    [
      "one long statement",
      `\`\`\`\nDELETE FROM t\nWHERE id IN (\n${many("#1,\n#2,\n#3,\n#4,").join("\n").repeat(9)}\n1)\n\`\`\``,
      /DELETE/g,
      /^303,/gm,
    ],
    ["a statement with no fence", updates, /UPDATE/g, /WHERE/g],
    ["a shell script", `\`\`\`\n${many("cd /srv/app#/tmp\nrm old_#").join("\n")}\n\`\`\``, /^cd/gm, /^rm/gm],
    ["a patch", `\`\`\`diff\n${hunks}\n\`\`\``, /free/g, /release/g],
    ["a hunk with no fence", hunks, /free/g, /release/g],
    ["a short list", many("Step #:\n- stop src/unit#/run.ts\n- then wait").join("\n\n"), /stop/g, /wait/g],
  ])("%s", (_, text, first, second) => {
    const kept = digest(`${text}\n\nThat was all.`);
    expect(kept).toContain("[… ");
    expect(kept.match(first)?.length).toBe(kept.match(second)?.length);
  });
});

test("the faults that a summary lists are kept with its praise", () => {
  const faults = PADDING.slice(0, 5).map((line) => `- ${line}`);
  const summary = `## Summary\n\nThe design is clean and a pleasure to read.\n\n${faults.join("\n")}`;
  expect(digest(`${summary}\n\n## Details\n\n${NAMED.slice(5).join("\n\n")}`)).toContain(faults.join("\n"));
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
  expect(digest(report, 70)).toContain("Verdict: no.");
  expectTrueTo(report, digest(report, 70));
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
  const report = `${padding(50)}\n\n## A long heading over the outcome of it all\n\nDo not merge, as the queue is drained twice.`;
  const at = (path: string) => digestOf({ report, task: "", path, budget: 75 });

  test("keeps the last sentence without its heading", () => {
    expect(at(`/${"a".repeat(90)}`)).toEndWith("]\nDo not merge, as the queue is drained twice.");
  });

  test("gives the bare path and the last sentence if the first line does not fit", () => {
    const path = `/${"a".repeat(200)}`;
    expect(at(path)).toStartWith(`${path}\n`);
    expect(at(path)).toContain("Do not merge");
  });
});

test("a failure is found in the middle of 400,000 characters of output", () => {
  const passes = "PASS the queue is drained just once\n".repeat(5600);
  expect(digest(`\`\`\`\n${passes}FAIL the lock is freed\n${passes}\`\`\``)).toContain(
    "FAIL the lock is freed",
  );
});

describe("a report of 5 MB keeps its verdict and its end", () => {
  test.each([
    ["in lines", "\n"],
    ["as one line", " "],
  ])("%s", (_, separator) => {
    const body = `${padding(200, separator)}${separator}`.repeat(450);
    const report = `Verdict: the queue is drained twice.${separator}${body}Nothing else came up.`;
    const text = digest(report, 1000);
    expect(text).toContain("Verdict: the queue is drained twice.");
    expect(text).toEndWith("Nothing else came up.");
    expectTrueTo(report, text);
  });
});
