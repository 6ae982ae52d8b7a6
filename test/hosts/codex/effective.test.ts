import { expect, test } from "bun:test";
import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { findFault } from "../../../src/hosts/codex/setup/hooks-fault.ts";
import { readJsonFile } from "../../../src/system/json-file.ts";
import { CodexSandbox } from "../../support/codex/client.ts";
import { HARMLESS, PROFILES, SWITCHES, VOIDING, withMember } from "../../support/codex/faults.ts";
import { addWorktree, statusOf, writeConfigs } from "../../support/codex/standing.ts";
import { CAN_ISOLATE } from "../../support/isolation.ts";
import { BINARY } from "../../support/sandbox.ts";
import { fire } from "./rollouts.ts";

/** Returns the status once a hook has fired, which stands for the user's trust. */
async function trustedStatus(sandbox: CodexSandbox, cwd?: string) {
  await Bun.sleep(20);
  await fire(sandbox, "UserPromptSubmit", {});
  return statusOf(sandbox, cwd);
}

test.each([...VOIDING, ...HARMLESS])("a file is void only if Codex refuses its member %s", (member) => {
  using sandbox = new CodexSandbox();
  const path = sandbox.write("hooks.json", withMember('{ "hooks": { "SessionEnd": [] } }', member));
  expect(findFault(readJsonFile(path, "json")) !== undefined).toBe(VOIDING.includes(member));
});

test("status names the place of another tool's value that voids the file", async () => {
  using sandbox = await CodexSandbox.installed();
  const path = join(sandbox.config, "hooks.json");
  sandbox.write(path, withMember(sandbox.read(path), VOIDING[0]));
  const reason = expect.stringContaining('"hooks.Stop.0.hooks.0.timeout" (write a whole number');
  expect(await trustedStatus(sandbox)).toMatchObject({ effective: false, reason });
});

test.each(SWITCHES)("status weighs the switches in $files as Codex does", async ({ files, reason }) => {
  using sandbox = await CodexSandbox.installed();
  writeConfigs(sandbox, files);
  const expected = { effective: !reason, reason: expect.stringContaining(reason ?? "enabled") };
  expect(await trustedStatus(sandbox)).toMatchObject(expected);
});

test("a project that is not trusted cannot turn the hooks off", async () => {
  using sandbox = await CodexSandbox.installed();
  sandbox.write(".codex/config.toml", "[features]\nhooks = false\n");
  expect((await trustedStatus(sandbox)).effective).toBe(true);
});

test.each(PROFILES)("status knows whether a brief can be read under %j", async (profile, isHiding) => {
  using sandbox = await CodexSandbox.installed();
  writeConfigs(sandbox, { user: `default_permissions = "mine"\n${profile}` });
  const reason = expect.stringContaining(isHiding ? "hides briefs" : "enabled");
  expect(await trustedStatus(sandbox)).toMatchObject({ effective: !isHiding, reason });
});

test("a narrow profile is no fault once briefs are off and reports are saved in the project", async () => {
  using sandbox = await CodexSandbox.installed();
  writeConfigs(sandbox, { user: `default_permissions = "mine"\n${PROFILES[0][0]}` });
  await sandbox.subrief("config", "set", "briefs", "false", "--global");
  expect((await trustedStatus(sandbox)).reason).toContain("hides saved reports");
  await sandbox.subrief("config", "set", "reportDir", "reports", "--global");
  expect((await trustedStatus(sandbox)).effective).toBe(true);
});

test("in a linked worktree, only the main checkout's hooks count", async () => {
  using sandbox = new CodexSandbox();
  sandbox.env.PATH += `:${sandbox.root}`;
  symlinkSync(BINARY, join(sandbox.root, "subrief"));
  await sandbox.subrief("install", "--project", "--yes");
  sandbox.write(join(sandbox.config, "subrief.json"), {});
  writeConfigs(sandbox, {});
  const side = await addWorktree(sandbox);
  const path = join(sandbox.project, ".codex/hooks.json");
  expect(await trustedStatus(sandbox, side)).toMatchObject({ effective: true, inherited: path });
  sandbox.write(path, withMember(sandbox.read(path), VOIDING[0]));
  expect((await trustedStatus(sandbox, side)).reason).toContain(`ignores ${path}`);
  rmSync(path);
  expect((await trustedStatus(sandbox, side)).reason).toContain("only the main checkout's hooks");
});

test("the version in the newest rollout is named if it is untested", async () => {
  using sandbox = await CodexSandbox.installed();
  const caveatsAfter = async (day: string, cli_version: string) => {
    const record = { type: "session_meta", payload: { id: day, cli_version } };
    const path = `sessions/2026/01/${day}/rollout-2026-01-${day}T10-00-00-${day}.jsonl`;
    sandbox.write(join(sandbox.config, path), `${JSON.stringify(record)}\n`);
    return (await trustedStatus(sandbox)).caveats.map(({ message }) => message);
  };
  expect(await caveatsAfter("01", "9.0.0")).toEqual([expect.stringContaining("9.0.0 is untested")]);
  expect(await caveatsAfter("02", "0.177.3")).toEqual([]);
});

test.skipIf(!CAN_ISOLATE).each([
  ["codex", "CODEX_THREAD_ID"],
  ["claude", "CLAUDE_CODE_SESSION_ID"],
  ["claude", "CODEX_THREAD_ID"],
])("doctor for %s blames a read-only disk only where %s names no agent", async (host, variable) => {
  using sandbox = new CodexSandbox();
  await sandbox.run(["install", "--global", "--yes", "--host", host]);
  const seal = ["unshare", "-m", "sh", "-c", 'mount -o bind,ro "$0" "$0" && exec "$@"', sandbox.root];
  const faultsUnder = async (env: Record<string, string>) => {
    const { stdout } = await sandbox.spawn([...seal, BINARY, "doctor", "--json", "--host", host], { env });
    return JSON.parse(stdout).findings.flatMap(({ level, check }) => (level === "fault" ? check : []));
  };
  expect(await faultsUnder({})).toEqual(expect.arrayContaining(["probe", "folders"]));
  expect(await faultsUnder({ [variable]: "a" })).not.toContainAnyValues(["probe", "folders"]);
});
