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
  const answers = [await hook(sandbox, "TaskStart"), await hook(sandbox, "TaskStart", { agentId: "ses_c" })];
  expect(answers.map(({ takesReport }) => takesReport)).toEqual([true, false]);
});

test("a budget that was set for Claude Code holds here too, and its report folder does not", async () => {
  using sandbox = configured();
  sandbox.write(join(sandbox.config, "subrief.json"), { passTokens: 300, reportDir: ".claude/kept" });
  const data = join(sandbox.root, "data");
  const { report } = await hook(
    sandbox,
    "TaskReport",
    { takesReport: true, report: longReport("A") },
    { XDG_DATA_HOME: data },
  );
  expect(report.length).toBeLessThanOrEqual(1200);
  expect(report).toContain(join(data, "opencode", "tool-output", "subrief", "reports"));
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
