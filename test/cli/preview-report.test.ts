import { expect, test } from "bun:test";
import { truncateSync } from "node:fs";
import { countTokens } from "../../src/system/text.ts";
import { pathIn, Session } from "../hook/session.ts";
import { fire, idOf } from "../hosts/codex/rollouts.ts";
import { expectTrueTo, padding } from "../report/digest/check.ts";
import { longReport, summarisedReport } from "../support/client/replies.ts";
import { CodexSandbox } from "../support/codex/client.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";

const REPORT = `${padding(100)}\n\nVerdict: the \x1b[31mqueue\x1b]0;title\x07 is drained twice.\n\n${padding(100)}\n`;

function preview(box: Sandbox, report: unknown, ...options: string[]) {
  box.write("report.md", report);
  return box.run(["preview", "--report", "report.md", ...options]);
}

test("--print gives a pipe the digest and nothing else, within the budget", async () => {
  using box = new Sandbox();
  const { stdout, stderr, code } = await preview(box, REPORT, "--budget", "200", "--print");
  expect([code, stderr]).toEqual([0, ""]);
  expect(stdout.split("\n")[0]).toEndWith(`${box.project}/report.md`);
  expect(stdout).toContain("is drained twice.");
  expect(stdout).not.toEndWith("\n");
  expect(countTokens(stdout)).toBeWithin(170, 201);
  expectTrueTo(REPORT, stdout);
});

test("--print lets no escape of the report's reach a terminal", async () => {
  using box = new Sandbox();
  const output: Uint8Array[] = [];
  const closed = Promise.withResolvers<void>();
  const child = Bun.spawn([BINARY, "preview", "--report", box.write("report.md", REPORT), "--print"], {
    cwd: box.project,
    env: box.env,
    terminal: { data: (_, bytes) => void output.push(Buffer.from(bytes)), exit: () => closed.resolve() },
  });
  await Promise.all([child.exited, closed.promise]);
  child.terminal?.close();
  expect(Buffer.concat(output).toString()).toContain("Verdict: the queue is drained twice.");
});

test("the screen gives both sizes and what the hook would do", async () => {
  using box = new Sandbox();
  const { stdout } = await preview(box, "word ".repeat(4000));
  expect(stdout).toMatch(/^Report {2}5,000 tokens\nDigest {2}[\d,]+ tokens, of a budget of 1,000$/m);
  expect(stdout).toContain("would save this report and send it back once, for a summary");
  expect((await preview(box, "")).stdout).toContain("would let this report pass whole");
});

test.each([
  ["of 1.5 times the budget passes whole", "x".repeat(600), "short"],
  ["just over that does not", "x".repeat(601), null],
  ["that is one JSON value passes whole", JSON.stringify(padding(100)), "json"],
])("--json says that a report %s", async (_, report, passesWhole) => {
  using box = new Sandbox();
  const result = JSON.parse((await preview(box, report, "--budget", "100", "--json")).stdout);
  expect(result).toEqual({
    formatVersion: 1,
    report: `${box.project}/report.md`,
    budget: 100,
    reportTokens: countTokens(report),
    digestTokens: countTokens(result.digest),
    fate: passesWhole ? "whole" : "send-back",
    passesWhole,
    summary: null,
    digest: (await preview(box, report, "--budget", "100", "--print")).stdout,
  });
});

test.each([
  ["a summary", "summary", summarisedReport("W"), "Explore", "Look."],
  ["no tag", "send-back", longReport("W"), "Explore", "Look."],
  ["the mark", "whole", `${longReport("W")}\n<report-whole/>`, "Explore", "Look."],
  ["Plan", "whole", summarisedReport("W"), "Plan", "Look."],
  ["a budget in the task", "whole", summarisedReport("W"), "Explore", "Look. [report-budget: 9000]"],
])("for %s it agrees with the hook on %p", async (_, fate, report, agent_type, task) => {
  using session = new Session();
  session.claimForMod();
  session.writeTranscript([{ user: task }], session.agentFile("a1", "jsonl"));
  const order = await session.stop(report, { agent_type });
  const summary = order ? undefined : (await session.offer(report, { agent_type })).report;
  expect(order ? "send-back" : summary ? "summary" : "whole").toBe(fate);
  const previewed = JSON.parse(
    (await preview(session, report, "--agent", agent_type, "--task", task, "--json")).stdout,
  );
  expect(previewed.fate).toBe(fate);
  if (summary) expect(previewed.summary).toBe(summary.replace(pathIn(summary), previewed.report));
});

test.each([
  ["a summary", true, summarisedReport("W")],
  ["1.2 budgets", true, longReport("W", 4800)],
  ["the mark", false, `${longReport("W")}\n<report-whole/>`],
])(
  "under Codex it agrees with the hook that a report with %s is sent back: %p",
  async (_, isSentBack, report) => {
    using box = await CodexSandbox.installed();
    const order = await fire(box, "SubagentStop", { agent_id: idOf(2), last_assistant_message: report });
    const { stdout } = await preview(box, report, "--host", "codex");
    expect([order !== "", stdout.includes("send it back")]).toEqual([isSentBack, isSentBack]);
    expect(stdout).not.toContain("deliver the");
  },
);

test("the budget is the config's, unless --budget is given", async () => {
  using box = new Sandbox();
  box.write(`${box.config}/subrief.json`, { passTokens: 400 });
  expect(JSON.parse((await preview(box, REPORT, "--json")).stdout).budget).toBe(400);
});

test.each([
  ["a missing file", ["missing.md"], "missing.md: there is no such file"],
  ["a folder", ["."], "is not a file"],
  ["a binary file", ["image.png"], "image.png is not UTF-8 text"],
  ["a huge file", ["huge.md"], "huge.md is over 64 MB"],
  ["an option that is for briefs", ["report.md", "--grep", "x"], "--grep is for a brief"],
  ["two tasks", ["report.md", "--task", "a", "--task", "b"], "give --task once"],
])("it refuses %s", async (_, args, message) => {
  using box = new Sandbox();
  box.write("report.md", REPORT);
  box.write("image.png", new Uint8Array([0x89, 0x50, 0x4e, 0x47, 0, 0]));
  truncateSync(box.write("huge.md", ""), 65 * 1024 * 1024);
  const { stdout, stderr, code } = await box.run(["preview", "--report", ...args]);
  expect([code, stdout]).toEqual([1, ""]);
  expect(stderr).toContain(message);
});
