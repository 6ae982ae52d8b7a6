import { expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { CodexSandbox } from "../../support/codex/client.ts";
import { BINARY } from "../../support/sandbox.ts";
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

test("upgrade rewrites an outdated entry in its place, so that the hooks behind it keep their trust", async () => {
  using sandbox = await CodexSandbox.installed();
  const path = join(sandbox.config, "hooks.json");
  const file = JSON.parse(sandbox.read(path));
  file.hooks.SubagentStop.push({ hooks: [{ type: "command", command: "notify" }] });
  const current = JSON.stringify(file);
  sandbox.write(
    path,
    current.replaceAll(BINARY, "/old/place/subrief").replaceAll('"timeout":10', '"timeout":5'),
  );
  expect(await sandbox.subrief("upgrade", "--global", "--yes")).not.toContain("may move up");
  expect(sandbox.read(path)).toBe(current);
});

test("install --local, which audit can advise, sets a budget for the global hooks and writes only its config", async () => {
  using sandbox = await CodexSandbox.installed();
  const plan = await sandbox.subrief("install", "--local", "--pass", "300", "--yes");
  expect(plan).not.toContain("hooks.json");
  expect(readdirSync(join(sandbox.project, ".codex"))).toEqual(["subrief.local.json"]);
  expect(JSON.parse(await sandbox.subrief("status", "--json")).values.passTokens.value).toBe(300);
});

test("status shows that long reports are sent back, although the config asks for digests", async () => {
  using sandbox = await CodexSandbox.installed();
  await sandbox.subrief("config", "set", "overflow", "digest", "--global");
  await fire(sandbox, "UserPromptSubmit", {});
  expect(await sandbox.subrief("status")).toContain("is sent back once to be shortened");
});

test("an empty audit advises a command for the same host", async () => {
  using sandbox = new CodexSandbox();
  expect(await sandbox.subrief("audit")).toContain("subrief audit --all --host codex");
});
