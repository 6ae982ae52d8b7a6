// Plays the plugin's part against the built binary.
import { expect, test } from "bun:test";
import { join } from "node:path";
import { longReport } from "../../support/client/replies.ts";
import { OpenCodeSandbox } from "../../support/opencode/client.ts";
import { text, user } from "./messages.ts";

async function hook(sandbox: OpenCodeSandbox, event: string, fields: object = {}, env = {}) {
  const ids = {
    directory: sandbox.project,
    sessionId: "ses_a",
    agentId: "ses_b",
    agentType: "general",
    callId: "prt_1",
  };
  const stdin = JSON.stringify({ ...ids, ...fields });
  const { stdout, code } = await sandbox.run(["hook", "--event", event, "--host", "opencode"], {
    stdin,
    env,
  });
  expect(code).toBe(0);
  return JSON.parse(stdout || "{}");
}

function configured(config: object = {}) {
  const sandbox = new OpenCodeSandbox();
  sandbox.write(join(sandbox.globalDir, "subrief.json"), config);
  return sandbox;
}

test("the brief comes without the task, and [no-context] gives none", async () => {
  using sandbox = configured();
  const messages = [user(text("Never use port 80."))];
  const answer = await hook(sandbox, "TaskCall", { task: " Check that port.\n", messages });
  expect(answer.brief).toMatch(/^<subrief-context>.*Never use port 80/s);
  expect(answer.task).toBeUndefined();
  expect(
    (await hook(sandbox, "TaskCall", { task: "[no-context] Check.", callId: "prt_2", messages })).brief,
  ).toBeUndefined();
});

test("a run keeps the route that it was told, although the config changes", async () => {
  using sandbox = configured();
  await hook(sandbox, "TaskStart");
  sandbox.write(join(sandbox.globalDir, "subrief.json"), { overflow: "send-back" });
  const report = longReport("A");
  const offer = (agentId: string) => hook(sandbox, "TaskReport", { agentId, report, canSendBack: true });
  expect((await offer("ses_b")).sendBack).toContain("only a summary");
  expect((await offer("ses_c")).sendBack).toContain("only the verdict");
});

test("a budget that was set for Claude Code holds here too, and its report folder does not", async () => {
  using sandbox = configured();
  sandbox.write(join(sandbox.config, "subrief.json"), { passTokens: 300, reportDir: ".claude/kept" });
  sandbox.addProject("project");
  const { sendBack } = await hook(sandbox, "TaskReport", { report: longReport("A"), canSendBack: true });
  expect(sendBack).toContain("over the budget of 300");
  expect(sendBack).toContain(join(sandbox.project, ".git", "subrief", "reports"));
});

test.each([
  ["many short lines", "x\n".repeat(3500)],
  ["many bytes in few characters", "語 ".repeat(15_000)],
])("a report that the host would cut for its %s becomes a digest", async (_, text) => {
  using sandbox = configured();
  const report = `${text}<report-whole/>`;
  expect((await hook(sandbox, "TaskReport", { report })).report).toContain("is incomplete");
  const inBackground = await hook(sandbox, "TaskReport", { agentId: "ses_c", report, isBackground: true });
  expect(inBackground.report).toBeUndefined();
});

test("a payload that lacks a field changes nothing, and the ledger says which", async () => {
  using sandbox = configured();
  expect(await hook(sandbox, "TaskReport", { report: 7 })).toEqual({
    notice: expect.stringContaining("no report"),
  });
  expect(sandbox.ledger("error")).toMatchObject([
    { event: "TaskReport", message: expect.stringContaining("upgrade") },
  ]);
});

test("under data rules Jev is not asked", async () => {
  using sandbox = configured({ ranker: "jev" });
  const call = { task: "Check that port.", messages: [user(text("Never use port 80."))] };
  await hook(sandbox, "TaskCall", call, { SUBRIEF_DATA_RULES: "1" });
  expect(
    sandbox
      .ledger()
      .filter(({ kind }) => kind === "brief")
      .map(({ ranker, fallback }) => [ranker, fallback]),
  ).toEqual([["local", undefined]]);
});
