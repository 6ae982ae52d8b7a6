import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { Sandbox } from "../support/sandbox.ts";

test("the demo shows both directions on one screen, with no config, and leaves nothing behind", async () => {
  using sandbox = new Sandbox();
  const { code, stdout } = await sandbox.run(["demo"], { env: { SUBRIEF: "0" } });
  expect(code).toBe(0);
  for (const words of [
    "Do not raise the timeout",
    "4 of 4 sockets",
    "[REDACTED",
    "end a long report with a summary",
    "This is the agent's summary",
    "not verified",
    "full-report.md",
  ])
    expect(stdout).toContain(words);
  expect(stdout).not.toContain("style warnings");
  const lines = stdout.trimEnd().split("\n");
  expect(lines.length).toBeLessThanOrEqual(30);
  expect(lines.filter((line) => Bun.stringWidth(line) > 80)).toEqual([]);
  expect(
    [sandbox.config, sandbox.project, sandbox.env.TMPDIR].flatMap((folder) => readdirSync(folder)),
  ).toEqual([]);
});
