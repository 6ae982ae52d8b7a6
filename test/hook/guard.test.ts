import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { longReport } from "../support/client/replies.ts";
import { savedReports } from "../support/installed.ts";
import { pathIn, Session, TWO_TIERS } from "./session.ts";

const LONG = longReport("W");

test("the two tiers' contract states both numbers, and that they outrank the agent's definition", async () => {
  using session = new Session({ ...TWO_TIERS, passTokens: 640, fileTokens: 1700 });
  const contract = await session.start();
  for (const words of [
    "640 tokens",
    "1700 tokens",
    "outrank",
    "verdict first",
    "path:line",
    "send it whole",
  ]) {
    expect(contract).toContain(words);
  }
});

test.each([
  [4000, undefined],
  [4001, "the same answer again, shorter"],
  [10_000, "the same answer again, shorter"],
  [10_001, "only the verdict, the saved path and at most three lines"],
])("a report of %d characters gets the order %p on both routes", async (length, order) => {
  using session = new Session(TWO_TIERS);
  const report = longReport("W", length);
  for (const reason of [await session.stop(report), await session.handBack(report, { agent_id: "a2" })]) {
    expect(reason).toEqual(order && expect.stringContaining(order));
  }
});

test("what is announced is what is enforced, also for an agent type with a budget of its own", async () => {
  using session = new Session({ passTokens: 900, agents: { Explore: { passTokens: 50 } } });
  const explore = { agent_type: "Explore" };
  expect(await session.start(explore)).toContain("budget: 50 tokens");
  expect(await session.stop("x".repeat(200), explore)).toBeUndefined();
  expect(await session.stop("x".repeat(201), explore)).toContain("over the budget of 50");
});

test.each([
  ["for a summary", {}, ["only a summary", "stand alone", "saved path as its last line", "<report-whole/>"]],
  ["under the two tiers", TWO_TIERS, ["self-contained", "keep the verdict", "path:line"]],
])("the message that sends a report back %s says all that the subagent needs", async (_, config, order) => {
  using session = new Session(config);
  const reason = await session.stop(LONG);
  const needed = ["3000 tokens", "budget of 1000", "not from the user", ...order];
  for (const words of [...needed, "no new work", "next answer will be delivered"])
    expect(reason).toContain(words);
});

test("a saved report is exact, private, and in a folder named for its time, type and agent", async () => {
  using session = new Session();
  const report = `\uFEFF${LONG}\r\n\0 🙂  \n\n`;
  const agent = { agent_type: "My Team:Code_Reviewer!", agent_id: "AB-12cd34ef56" };
  await session.start(agent);
  const path = pathIn(await session.stop(report, agent));
  expect(session.read(path)).toBe(report);
  expect(dirname(dirname(path))).toBe(session.reportDir);
  expect(basename(dirname(path))).toMatch(/^\d{8}-\d{6}_my-team-code-reviewer-ab12cd34$/);
  if (process.platform !== "win32") expect(statSync(path).mode & 0o777).toBe(0o600);
});

test("a report is sent back once per run, across both routes", async () => {
  using session = new Session();
  await session.start();
  expect(await session.stop(LONG)).toBeString();
  expect(await session.stop(`${LONG} again`)).toBeUndefined();
  expect(await session.handBack(`${LONG} once more`)).toBeUndefined();
  await session.start();
  expect(await session.handBack(LONG)).toBeString();
  expect(await session.handBack(LONG, { tool_use_id: "toolu_next" })).toBeUndefined();
  expect(await session.stop(LONG)).toBeUndefined();
});

test("an agent that is resumed after being sent back on its last turn is guarded again", async () => {
  using session = new Session();
  for (const tag of ["ONE", "TWO", "THREE"]) {
    await session.start();
    expect(session.read(pathIn(await session.stop(longReport(tag))))).toBe(longReport(tag));
  }
  expect(savedReports(session)).toHaveLength(3);
});

test("stop_hook_active passes a report, unless the record of the run shows that it was never sent back", async () => {
  using session = new Session();
  expect(await session.stop(LONG, { stop_hook_active: true })).toBeUndefined();
  await session.start();
  expect(await session.stop(LONG, { stop_hook_active: true })).toBeString();
});

test.each([
  ["the compaction helper", LONG, { agent_type: "" }],
  ["the compaction helper under --agent", LONG, { agent_type: "boss" }],
  ["a workflow's agent", LONG, { agent_type: "workflow-subagent" }],
  ["structured output", undefined, {}],
  ["Plan", LONG, { agent_type: "Plan" }],
  ["plain text in auto mode", LONG, { permission_mode: "auto" }],
  ["one JSON value", JSON.stringify({ rows: [LONG] }, null, 1), {}],
  ["one JSON value in a fence", `\`\`\`json\n${JSON.stringify([LONG])}\n\`\`\`\n`, {}],
])("%s is left alone", async (_, report, fields) => {
  using session = new Session();
  expect(await session.stop(report, fields)).toBeUndefined();
  expect(savedReports(session)).toEqual([]);
});

test("JSON followed by prose is a report like any other", async () => {
  using session = new Session();
  expect(await session.stop(`{"ok":true}\n${LONG}`)).toBeString();
});

test("plain text is guarded in auto mode where the client shows that it gave no hand-back tool", async () => {
  using session = new Session();
  const snapshot = { type: "attachment", attachment: { type: "prompt_snapshot" } };
  session.write(session.agentFile("a1", "jsonl"), `${JSON.stringify(snapshot)}\n`);
  expect(await session.stop(LONG, { permission_mode: "auto" })).toBeString();
});

test("the message that sends a report back quotes none of it, on either route", async () => {
  using session = new Session();
  const report = "QUOTED words.\n".repeat(900);
  for (const reason of [await session.stop(report), await session.handBack(report, { agent_id: "a2" })]) {
    expect(reason).toContain("over the budget");
    expect(reason).not.toContain("QUOTED");
  }
});

test("the ledger has each report's size and fate, and none of its text", async () => {
  using session = new Session();
  await session.stop("Fine.", { agent_id: "a0" });
  await session.stop(LONG);
  await session.stop("W-VERDICT, briefly", { stop_hook_active: true });
  expect(session.ledger("report")).toMatchObject([
    { v: 1, fate: "passed", tokens: 2 },
    { v: 1, fate: "sent-back", tokens: 3000, passTokens: 1000 },
    { v: 1, fate: "second", tokens: 5 },
  ]);
  expect(JSON.stringify(session.ledger())).not.toContain("VERDICT");
});
