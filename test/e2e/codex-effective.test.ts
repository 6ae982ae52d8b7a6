// What `status` says, beside what the real client does.
import { expect, test } from "bun:test";
import { existsSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { PROJECT_ROOT } from "../../build/compile.ts";
import { startAppServer } from "../support/codex/app-server.ts";
import { CodexSandbox, clientPath, execArgs, prepareClient, runClient } from "../support/codex/client.ts";
import { HARMLESS, PROFILES, SWITCHES, VOIDING, withMember } from "../support/codex/faults.ts";
import { MockApi } from "../support/codex/mock-api.ts";
import { addWorktree, statusOf, writeConfigs } from "../support/codex/standing.ts";
import { VERSIONS } from "../support/codex/versions.ts";
import { CAN_ISOLATE } from "../support/isolation.ts";
import { BINARY } from "../support/sandbox.ts";

const { v1 } = VERSIONS;
const hasFired = (sandbox: CodexSandbox) => existsSync(join(sandbox.config, "subrief", "fired"));

function sandboxWithExecutable() {
  const sandbox = new CodexSandbox();
  sandbox.env.PATH += `:${sandbox.root}`;
  symlinkSync(BINARY, join(sandbox.root, "subrief"));
  return sandbox;
}

test("the client loads no hook beside a voiding member, and all of them beside a harmless one", async () => {
  using sandbox = await CodexSandbox.installed();
  await using server = await startAppServer(sandbox, new MockApi({}));
  const path = join(sandbox.config, "hooks.json");
  const sound = sandbox.read(path);
  const loaded: string[] = [];
  for (const member of [...VOIDING, ...HARMLESS]) {
    sandbox.write(path, withMember(sound, member));
    const [{ hooks }] = (await server.ask("hooks/list", { cwds: [sandbox.project] })).data;
    if (hooks.length > 0) loaded.push(member);
  }
  expect(loaded).toEqual(HARMLESS);
});

test.skipIf(!CAN_ISOLATE).each(SWITCHES)(
  "under $files, hooks fire only if status says so",
  async ({ files }) => {
    using sandbox = await CodexSandbox.installed();
    // The client alone sees this folder laid over /etc, in a mount namespace of its own.
    const overlay = join(sandbox.root, "etc");
    sandbox.env.SUBRIEF_MANAGED_SETTINGS_DIR = join(overlay, "codex");
    writeConfigs(sandbox, { "config.toml": "", ...files });
    using launch = prepareClient(sandbox, new MockApi({}), execArgs(v1.model, "Go on."));
    const mount = 'mount -t overlay -o "lowerdir=$0:/etc" overlay /etc && exec "$@"';
    await sandbox.spawn(["unshare", "-m", "sh", "-c", mount, overlay, ...launch.command], {
      env: launch.env,
    });
    const { effective, reason } = await statusOf(sandbox);
    expect(effective).toBe(hasFired(sandbox));
    expect(effective).toBe(!SWITCHES.find((each) => each.files === files)?.reason);
    expect(reason).not.toContain("no hook fired");
  },
);

test.skipIf(!CAN_ISOLATE).each(PROFILES)(
  "an agent under %j reads a brief only if status says so",
  async (profile, isHiding) => {
    using sandbox = await CodexSandbox.installed();
    const brief = sandbox.write(join(sandbox.config, "subrief/conversations/a/subrief/a.md"), "port = 8431");
    writeConfigs(sandbox, {
      user: `default_permissions = "mine"\n${profile.replace("/client", clientPath())}`,
    });
    const api = new MockApi({ root: [v1.shell(`cat ${brief}`)] });
    await runClient(
      sandbox,
      api,
      execArgs(v1.model, "Go on.").filter((word) => !["-s", "read-only"].includes(word)),
    );
    expect(api.seen("root", "tool")).toContain(isHiding ? `cat: ${brief}` : "port = 8431");
    expect((await statusOf(sandbox)).effective).toBe(!isHiding);
  },
);

test("a linked worktree runs the main checkout's hooks under their trust, and never its own", async () => {
  using sandbox = sandboxWithExecutable();
  await sandbox.subrief("install", "--project", "--yes");
  writeConfigs(sandbox, {});
  const side = await addWorktree(sandbox);
  await using server = await startAppServer(sandbox, new MockApi({}));
  const listed = async () => (await server.ask("hooks/list", { cwds: [side] })).data[0].hooks;
  expect((await statusOf(sandbox, side)).reason).toContain("you have not trusted");
  await server.trustHooks();
  expect((await listed()).map(({ trustStatus }) => trustStatus)).toEqual(Array(5).fill("trusted"));
  expect((await statusOf(sandbox, side)).effective).toBe(true);
  rmSync(join(sandbox.project, ".codex"), { recursive: true });
  expect(await listed()).toEqual([]);
  expect((await statusOf(sandbox, side)).effective).toBe(false);
});

test("a conversation in which no hook fired is noticed, unless trust was given since", async () => {
  using sandbox = await CodexSandbox.installed();
  const converse = (...args: string[]) =>
    runClient(sandbox, new MockApi({}), ["exec", "--skip-git-repo-check", "-m", v1.model, ...args, "Go on."]);
  await converse();
  await using server = await startAppServer(sandbox, new MockApi({}));
  await server.trustHooks();
  await server.ask("thread/start", { cwd: sandbox.project, model: v1.model });
  expect(await statusOf(sandbox)).toMatchObject({ effective: true, caveats: [] });
  await converse("--disable", "hooks");
  expect((await statusOf(sandbox)).reason).toContain("no hook fired");
  await converse();
  expect(await statusOf(sandbox)).toMatchObject({ effective: true, confirmed: true });
});

test("the plugin is effective only once its hooks are trusted, and while plugins are on", async () => {
  using sandbox = sandboxWithExecutable();
  await runClient(sandbox, new MockApi({}), ["plugin", "marketplace", "add", PROJECT_ROOT]);
  await runClient(sandbox, new MockApi({}), ["plugin", "add", "subrief@subrief"]);
  expect((await statusOf(sandbox)).reason).toContain("not trusted");
  await using server = await startAppServer(sandbox, new MockApi({}));
  await server.trustHooks();
  expect((await statusOf(sandbox)).effective).toBe(true);
  const path = join(sandbox.config, "config.toml");
  sandbox.write(path, `${sandbox.read(path)}\n[features]\nplugins = false\n`);
  await runClient(sandbox, new MockApi({}), execArgs(v1.model, "Go on."));
  expect(hasFired(sandbox)).toBe(false);
  expect((await statusOf(sandbox)).reason).toContain("features.plugins is false");
});

test.skipIf(!CAN_ISOLATE)("doctor, run by an agent in the read-only sandbox, finds no fault", async () => {
  using sandbox = await CodexSandbox.installed();
  const api = new MockApi({ root: [v1.shell(`${BINARY} doctor --host codex`)] });
  await runClient(sandbox, api, execArgs(v1.model, "Go on."));
  expect(api.seen("root", "tool")).toContain("Process exited with code 0");
  expect(api.seen("root", "tool")).toContain("this agent's sandbox");
});
