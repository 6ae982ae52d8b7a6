import { expect, test } from "bun:test";
import { join } from "node:path";
import { longReport } from "../support/client/replies.ts";
import { savedReports } from "../support/installed.ts";
import { pathIn, Session, TASK } from "./session.ts";

const LONG = longReport("W");
const JAPANESE = "接続が枯渇する原因は解放漏れです。".repeat(200);

/** Offers a report for replacement, as the mod does. */
const deliver = (session: Session, text: string, fields = {}) =>
  session.hook("ModReport", { agent_id: "a1", agent_type: "Explore", text, ...fields });

test.each([
  [5000, LONG, undefined],
  [100, "x ".repeat(400), "budget of 100"],
])(
  "[report-budget: %d] is announced in the task, and is what the guard enforces",
  async (budget, report, order) => {
    using session = new Session();
    const { prompt } = (await session.delegate(`${TASK} [report-budget: ${budget}]`)).updatedInput;
    expect(prompt).toContain(`within ${budget} tokens`);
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
  ["the terse budget", { passTokens: 75, fileTokens: 75 }, false],
  ["the terse budget with overflow: digest", { passTokens: 75, fileTokens: 75, overflow: "digest" }, true],
  ["agent-return.json", null, false],
])("under %s, whether the mod takes the report follows the config", async (_, config, takesReport) => {
  using session = new Session(config);
  session.write(".claude/agent-return.json", { enabled: true });
  const answer = await session.hook("ModSpawn", { tool_input: { prompt: `${TASK} [no-context]` } });
  expect(answer.takesReport).toBe(takesReport);
});

test("a report of one and a half budgets passes whole, and one token more becomes a digest", async () => {
  using session = new Session();
  expect((await deliver(session, longReport("W", 6000))).report).toBeUndefined();
  const { report } = await deliver(session, longReport("W", 6001));
  expect(report.length).toBeLessThanOrEqual(4000);
  expect(session.read(pathIn(report))).toBe(longReport("W", 6001));
});

test.each([
  [{ tokens: 9000, reports: 1 }, 1000],
  [{ tokens: 12_000, reports: 10 }, 400],
  [{ tokens: -50, reports: 3 }, 200],
])("in a room of %j a digest takes about %d tokens", async (room, budget) => {
  using session = new Session();
  const { report } = await deliver(session, LONG, { rooms: [{ tokens: 1e6, reports: 1 }, room] });
  expect(report.length).toBeWithin(budget * 3, budget * 4 + 1);
});

test("a second copy of the mod does nothing to a report, or to the first one's digest", async () => {
  using session = new Session();
  const { report } = await deliver(session, LONG);
  for (const text of [LONG, report]) expect((await deliver(session, text)).report).toBeUndefined();
  expect(savedReports(session)).toHaveLength(1);
  expect(session.ledger("report")).toHaveLength(1);
});

test("a report that cannot be saved is not replaced, and the person is told why", async () => {
  using session = new Session();
  session.expectErrors("ENOTDIR");
  for (const path of [".claude/reports", join(session.folder, "reports")]) session.write(path, "in the way");
  expect(await deliver(session, LONG)).toEqual({ notice: expect.stringContaining("ENOTDIR") });
});

test("the command hooks do nothing for a call or an agent that the mod has claimed", async () => {
  using session = new Session();
  session.env.SUBRIEF_MOD_CLAIMS = "toolu_call a1";
  const answers = [
    await session.delegate(),
    await session.stop(LONG),
    await session.handBack(LONG),
    await session.finish(LONG),
  ];
  expect(answers.filter(Boolean)).toEqual([]);
  expect(session.ledger()).toEqual([]);
  expect(await session.stop(LONG, { agent_id: "a2" })).toBeString();
});
