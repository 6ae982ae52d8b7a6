// What each way of registering subrief, or of removing it, does under the real Copilot CLI.

import { expect, test } from "bun:test";
import { copyFileSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { CopilotSandbox, longReport, withSummary } from "../support/copilot/client.ts";
import { task } from "../support/copilot/mock-api.ts";
import { BINARY } from "../support/sandbox.ts";

/** Delegates once, and expects the task and its long report to pass as they were written. */
async function expectUntouched(sandbox: CopilotSandbox) {
  const api = await sandbox.play({ root: [task("one", "Look.")], one: [withSummary("one")] });
  expect(api.seen("one", "user")[0]).toEndWith("(role:one) Look.");
  expect(api.seen("root", "tool")).toEqual([withSummary("one")]);
  expect(JSON.stringify(api.requests)).not.toContain("[subrief]");
  expect(api.output).not.toMatch(/hook/i);
  expect(sandbox.ledger()).toEqual([]);
}

test("a missing executable harms nothing", async () => {
  using sandbox = new CopilotSandbox();
  const copy = join(sandbox.home, "subrief");
  copyFileSync(BINARY, copy);
  await sandbox.spawn([copy, "install", "--global", "--yes", "--host", "copilot"]);
  rmSync(copy);
  await expectUntouched(sandbox);
  expect(await sandbox.json("status")).toMatchObject({
    effective: false,
    reason: `the binary is not at ${copy}`,
  });
});

test("after uninstall nothing fires", async () => {
  using sandbox = await CopilotSandbox.installed();
  await sandbox.subrief("uninstall", "--global", "--yes");
  await expectUntouched(sandbox);
});

test("a project's hooks for Claude Code are run, and stay silent", async () => {
  using sandbox = new CopilotSandbox();
  sandbox.trust();
  const ran = join(sandbox.root, "ran");
  await sandbox.run(["install", "--project", "--yes"]);
  // The hooks search for the executable, and find this first.
  const spy = sandbox.write(
    "../.local/bin/subrief",
    `#!/bin/sh\necho "$3" >>'${ran}'\nexec '${BINARY}' "$@"\n`,
  );
  await sandbox.spawn(["chmod", "+x", spy]);
  await expectUntouched(sandbox);
  expect(sandbox.read(ran)).toContain("SubagentStop");
  expect(existsSync(join(sandbox.home, ".claude", "subrief", "ledger.jsonl"))).toBe(false);
});

test("status says that a project's hooks work only once they do, in a trusted folder with hooks on", async () => {
  using sandbox = new CopilotSandbox();
  await sandbox.subrief("install", "--project", "--yes");
  await expectUntouched(sandbox);
  expect(await sandbox.json("status")).toMatchObject({
    effective: false,
    reason: expect.stringContaining("trusted"),
  });

  sandbox.trust(sandbox.home);
  const settings = sandbox.write(".github/copilot/settings.json", { disableAllHooks: true });
  await expectUntouched(sandbox);
  expect((await sandbox.json("status")).reason).toBe(`disableAllHooks is set in ${settings}`);

  rmSync(settings);
  const api = await sandbox.play({ root: [task("one")], one: [withSummary("one")] });
  expect(api.seen("root", "tool")[0]).toStartWith("In short");
  expect(await sandbox.json("status")).toMatchObject({ effective: true, confirmed: true });
});

test("registered in two scopes, it acts once, and a fault in the config is shown to the person alone", async () => {
  using sandbox = await CopilotSandbox.installed();
  sandbox.trust();
  await sandbox.subrief("install", "--local", "--yes");
  sandbox.write(".github/subrief.json", { pasTokens: 5 });
  const api = await sandbox.play({
    root: [["I will delegate.", task("plain"), task("summed")]],
    plain: [longReport("plain"), "It is sound."],
    summed: [withSummary("summed")],
  });
  expect(api.counts).toEqual({ root: 2, plain: 2, summed: 1 });
  expect(api.seen("plain", "user").join().split("[subrief] Report budget")).toHaveLength(2);
  for (const result of api.seen("root", "tool")) expect(result.split("saved in full at")).toHaveLength(2);
  expect(
    sandbox
      .ledger("report")
      .map(({ fate }) => fate)
      .sort(),
  ).toEqual(["second", "sent-back", "summarised"]);
  expect(api.output).toContain("pasTokens");
  expect(JSON.stringify(api.requests)).not.toContain("pasTokens");
});
