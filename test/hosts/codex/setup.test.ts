import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { CodexSandbox } from "../../support/codex/client.ts";
import { fire } from "./rollouts.ts";

const THEIRS =
  '{\r\n\t"description": "Mine",\r\n\t"hooks": { "SubagentStop": [{ "hooks": [{ "type": "command", "command": "notify" }] }] }\r\n}';
const INSTALL = ["install", "--global", "--yes"];

test("install appends to the user's hooks and leaves trust to them, upgrade changes none, and uninstall restores the bytes", async () => {
  using sandbox = new CodexSandbox();
  const path = sandbox.write(join(sandbox.config, "hooks.json"), THEIRS);
  expect(await sandbox.subrief(...INSTALL)).toContain("until you trust them");
  const installed = sandbox.read(path);
  expect(JSON.parse(installed).hooks.SubagentStop.map(({ hooks }) => hooks[0].command)).toEqual([
    "notify",
    expect.stringContaining("--host codex"),
  ]);
  expect(existsSync(join(sandbox.config, "config.toml"))).toBe(false);
  await sandbox.subrief("upgrade", "--global", "--yes");
  expect(sandbox.read(path)).toBe(installed);
  await sandbox.subrief("uninstall", "--global", "--yes");
  expect(sandbox.read(path)).toBe(THEIRS);
});

test.each([
  ["trailing comma", '{ "hooks": {}, }'],
  ["unknown key", '{ "model": "x" }'],
  ["byte order mark", "\ufeff{}"],
])("install leaves a file alone that Codex ignores for its %s", async (reason, text) => {
  using sandbox = new CodexSandbox();
  const path = sandbox.write(join(sandbox.config, "hooks.json"), text);
  const { code, stderr } = await sandbox.run([...INSTALL, "--host", "codex"]);
  expect({ code, text: sandbox.read(path) }).toEqual({ code: 1, text });
  expect(stderr).toContain(path);
  expect(stderr).toContain(reason);
});

test("install --local names the scopes that Codex has", async () => {
  using sandbox = new CodexSandbox();
  const result = await sandbox.run(["install", "--local", "--yes", "--host", "codex"]);
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining("--project or --global") });
});

test("hooks count as trusted once one has fired, although no record says so", async () => {
  using sandbox = await CodexSandbox.installed();
  expect(await sandbox.subrief("status")).toContain("Effective: no (Codex skips");
  await fire(sandbox, "UserPromptSubmit", {});
  expect(await sandbox.subrief("status")).toContain("Effective: yes");
});

test("status says when Codex's config turns all hooks off, or does not trust the project", async () => {
  using sandbox = new CodexSandbox();
  await sandbox.subrief("install", "--project", "--yes");
  expect(await sandbox.subrief("status")).toContain("not trusted this project");
  sandbox.write(join(sandbox.config, "config.toml"), "[features]\nhooks = false\n");
  expect(await sandbox.subrief("status")).toContain("features.hooks is false");
});
