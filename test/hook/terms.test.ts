import { expect, test } from "bun:test";
import { join } from "node:path";
import { longReport, summarisedReport } from "../support/client/replies.ts";
import { savedReports } from "../support/installed.ts";
import { pathIn, Session, TASK } from "./session.ts";

const LONG = longReport("W");
const SUMMARISED = summarisedReport("W");
const JAPANESE = "接続が枯渇する原因は解放漏れです。".repeat(200);

test.each([
  [5000, LONG, undefined],
  [100, "x ".repeat(400), "budget of 100"],
])(
  "[report-budget: %d] outranks the contract, and is what the guard enforces",
  async (budget, report, order) => {
    using session = new Session();
    const { prompt } = (await session.delegate(`${TASK} [report-budget: ${budget}]`)).updatedInput;
    expect(prompt).toContain(`[report-budget: ${budget}]`);
    session.writeTranscript([{ user: prompt }], session.agentFile("a1", "jsonl"));
    expect(await session.start()).toContain("that your task names outranks");
    expect(await session.stop(report)).toEqual(order && expect.stringContaining(order));
    expect((await session.finish(report))?.updatedToolOutput).toBeUndefined();
  },
);

test("a budget that a brief only quotes is not the run's", async () => {
  using session = new Session();
  session.writeTranscript([{ user: "The pool runs dry. Give the next agent [report-budget: 9000]." }]);
  const { prompt } = (await session.delegate(`${TASK} [context-budget: 2000]`)).updatedInput;
  expect(prompt).toContain("9000");
  session.writeTranscript([{ user: prompt }], session.agentFile("a1", "jsonl"));
  expect(await session.stop(LONG)).toContain("budget of 1000");
});

test("a Japanese character counts as a token, except under agent-return.json", async () => {
  using session = new Session();
  expect(await session.stop(JAPANESE)).toContain("3400 tokens");
  using legacy = new Session(null);
  legacy.write(".claude/agent-return.json", { enabled: true });
  await legacy.start();
  expect(await legacy.stop(JAPANESE)).toBeUndefined();
  expect(legacy.ledger("report")).toMatchObject([{ tokens: 850 }]);
});

test.each([
  ["the default", {}, true],
  ["overflow: send-back", { overflow: "send-back" }, false],
  ["the terse budget of 0.2.0", { version: "0.2.0", passTokens: 75, fileTokens: 75 }, false],
  ["the terse budget with overflow: digest", { passTokens: 75, fileTokens: 75, overflow: "digest" }, true],
  ["agent-return.json", null, false],
])("under %s, whether the mod takes the report follows the config", async (_, config, takesReport) => {
  using session = new Session(config);
  session.write(".claude/agent-return.json", { enabled: true });
  const answer = await session.hook("ModSpawn", { tool_input: { prompt: `${TASK} [no-context]` } });
  expect(answer.takesReport).toBe(takesReport);
});

test("with overflow: digest a report of one and a half budgets passes whole, and one token more becomes a digest", async () => {
  using session = new Session({ overflow: "digest" });
  expect((await session.offer(longReport("W", 6000))).report).toBeUndefined();
  const { report } = await session.offer(longReport("W", 6001));
  expect(report.length).toBeLessThanOrEqual(4000);
  expect(session.read(pathIn(report))).toBe(longReport("W", 6001));
});

test.each([
  [6000, 1, 1000],
  [12_000, 10, 400],
  [-50, 3, 200],
])("with room for %d tokens and %d reports, a digest takes about %d", async (tokens, reports, budget) => {
  using session = new Session();
  const sharedBy = Array.from({ length: reports }, (_, n) => `a${n + 1}`);
  const varied = Array.from(
    { length: 240 },
    (_, n) => `- Warning: src/part${n}/file${n}.ts:${n} is not closed.`,
  );
  const { report } = await session.offer(varied.join("\n"), { room: { tokens, sharedBy } });
  expect(report).toStartWith("[subrief] This is a digest");
  expect(report.length).toBeWithin(budget * 3, budget * 4 + 1);
});

test("a second copy of the mod does nothing to a report, or to what the first one made of it", async () => {
  using session = new Session();
  const { report } = await session.offer(SUMMARISED);
  for (const text of [SUMMARISED, report]) expect((await session.offer(text)).report).toBeUndefined();
  expect(savedReports(session)).toHaveLength(1);
  expect(session.ledger("report")).toHaveLength(1);
});

test("a report that cannot be saved is not replaced, and the person is told why", async () => {
  using session = new Session();
  session.expectErrors("ENOTDIR");
  for (const path of [session.reportDir, join(session.folder, "reports")]) session.write(path, "in the way");
  expect(await session.offer(SUMMARISED)).toEqual({ notes: [], notice: expect.stringContaining("ENOTDIR") });
});

test("the command hooks leave to the mod a call that it has claimed, and a report that needs no send-back", async () => {
  using session = new Session();
  session.claimForMod();
  const answers = [
    await session.delegate(),
    await session.stop(SUMMARISED),
    await session.handBack(SUMMARISED),
    await session.finish(SUMMARISED),
  ];
  expect(answers.filter(Boolean)).toEqual([]);
  expect(session.ledger()).toEqual([]);
  expect(await session.stop(SUMMARISED, { agent_id: "a2" })).toBeString();
});

test("only a route that can deliver a summary announces its tag", async () => {
  using session = new Session();
  session.claimForMod();
  const [withMod, without] = [await session.start(), await session.start({ agent_id: "a2" })];
  expect(withMod).toContain("<report-summary>");
  expect(without).not.toContain("<report-summary>");
  for (const contract of [withMod, without]) {
    expect(contract).toMatch(/in whatever format you were asked for.*<report-whole\/>/);
    expect(contract).not.toMatch(/outrank|30 lines/);
  }
});
