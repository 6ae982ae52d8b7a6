// What a Windows user does, from install.ps1 to a delegation under the real Claude Code. run.ts starts it, and its
// name keeps it out of `npm test`.
import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { tarballName } from "../../build/npm/packages.ts";
import { FACT, readFact, TASK, wordySubagent } from "../e2e/story.ts";
import type { MockApi } from "../support/client/mock-api.ts";
import { delegate, longReport } from "../support/client/replies.ts";
import { HAS_GIT_BASH, RELEASE, WindowsUser } from "./windows-user.ts";

async function userWhoInstalled(...options: string[]): Promise<WindowsUser> {
  const user = new WindowsUser();
  expect(await user.installer(...options)).toMatchObject({ code: 0 });
  return user;
}

/** Unpacks the npm tarballs as Claude Code would install them, and returns the plugin's folder. */
async function unpackPlugin(user: WindowsUser): Promise<string> {
  const plugin = join(user.home, "plugin");
  const folders = {
    subrief: plugin,
    "subrief-windows-x64": join(plugin, "node_modules", "subrief-windows-x64"),
  };
  for (const [name, folder] of Object.entries(folders)) {
    const files = await new Bun.Archive(readFileSync(join(RELEASE, tarballName(name)))).files();
    for (const [path, file] of files) user.write(join(folder, relative("package", path)), await file.bytes());
  }
  return plugin;
}

async function delegateOnce(user: WindowsUser, ...args: string[]): Promise<MockApi> {
  const api = await user.runHost(
    { main: [readFact(user), delegate("worker", TASK)], worker: wordySubagent("POOL") },
    args,
  );
  // The host offers its Bash tool only if it found Git Bash, so this shows which of the two runs this is.
  const tools = api.turns.find((turn) => turn.role === "main")!.body.tools;
  expect(tools.some((tool) => tool.name === "Bash")).toBe(HAS_GIT_BASH);
  return api;
}

function expectBothDirections(user: WindowsUser, api: MockApi): void {
  expect(api.seen("worker")).toContain(FACT);
  expect(api.seen("worker")).toContain("[subrief] Report budget");
  const saved = filesIn(join(user.config, "projects")).filter(
    (path) => user.read(path) === longReport("POOL"),
  );
  expect(saved).toHaveLength(1);
  expect(api.seen("main")).toContain(saved[0]);
  expect(api.seen("main")).not.toContain("POOL-DETAIL");
  expect(user.ledger("error")).toEqual([]);
  expect(failedHooks(user)).toEqual([]);
}

/** Lists the files under a folder. Under Wine, Bun's own recursive listing skips each folder with a dot in its name. */
function filesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? filesIn(join(folder, entry.name)) : [join(folder, entry.name)],
  );
}

/** Returns what the host recorded of each hook that it would show as an error. */
function failedHooks(user: WindowsUser): string[] {
  const transcripts = filesIn(join(user.config, "projects")).filter((path) => path.endsWith(".jsonl"));
  expect(transcripts).not.toEqual([]);
  return transcripts
    .flatMap((path): any[] => Bun.JSONL.parse(user.read(path)))
    .filter(({ attachment }) => attachment?.type === "hook_non_blocking_error")
    .map(({ attachment }) => `${attachment.hookName}: ${attachment.stderr.slice(0, 200)}`);
}

describe(`on Windows ${HAS_GIT_BASH ? "with" : "without"} Git Bash`, () => {
  test("a subagent gets its brief and its budget, and its long report is kept out", async () => {
    using user = await userWhoInstalled();
    expectBothDirections(user, await delegateOnce(user));
  });

  test("the command hooks do the same when the mod is off", async () => {
    using user = await userWhoInstalled();
    const path = join(user.config, "settings.json");
    user.write(path, { ...JSON.parse(user.read(path)), enabledPlugins: { "subrief@skills-dir": false } });
    expectBothDirections(user, await delegateOnce(user));
  });

  test("a project's set-up works for the person who made it", async () => {
    using user = await userWhoInstalled("-Project");
    expectBothDirections(user, await delegateOnce(user));
  });

  test("a project's committed hooks show no error to someone without subrief", async () => {
    using user = await userWhoInstalled("-Project");
    rmSync(user.binary);
    expect((await delegateOnce(user)).seen("main")).toContain("POOL-DETAIL");
    expect(failedHooks(user)).toEqual([]);
  });

  test("the plugin works with no subrief installed", async () => {
    using user = new WindowsUser();
    expectBothDirections(user, await delegateOnce(user, "--plugin-dir", await unpackPlugin(user)));
    expect(user.ledger("report")).toMatchObject([{ fate: "sent-back" }, { fate: "second" }]);
  });

  test("the plugin's command hooks work without the mod, and show no error without the executable", async () => {
    using user = new WindowsUser();
    const plugin = await unpackPlugin(user);
    const path = join(plugin, "hooks", "hooks.json");
    user.write(path, { hooks: JSON.parse(user.read(path)).hooks });
    expectBothDirections(user, await delegateOnce(user, "--plugin-dir", plugin));

    rmSync(join(plugin, "node_modules", "subrief-windows-x64", "bin", "subrief.exe"));
    expect((await delegateOnce(user, "--plugin-dir", plugin)).seen("main")).toContain("POOL-DETAIL");
    expect(failedHooks(user)).toEqual([]);
  });

  test("preview finds the conversation whatever the case of the drive letter", async () => {
    using user = await userWhoInstalled("-NoRegister");
    await delegateOnce(user);
    const lowered = user.project.replace(/^[A-Z]:/, (drive) => drive.toLowerCase());
    for (const cwd of [user.project, lowered]) {
      expect(await user.run(["preview", "--print", "--task", TASK], { cwd })).toMatchObject({
        code: 0,
        stdout: expect.stringContaining(FACT),
      });
    }
  });

  test.each(["demo", "doctor"])("%s succeeds", async (command) => {
    using user = await userWhoInstalled();
    expect(await user.run([command])).toMatchObject({ code: 0 });
  });

  test("the installer downloads a release, and refuses one with the wrong hash", async () => {
    using user = new WindowsUser();
    let sums = readFileSync(join(RELEASE, "SHA256SUMS"), "utf8");
    using mirror = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      fetch: ({ url }) =>
        new Response(url.endsWith("/SHA256SUMS") ? sums : Bun.file(join(RELEASE, basename(url)))),
    });
    user.env.SUBRIEF_BASE_URL = mirror.url.origin;
    expect(await user.pipedInstaller()).toMatchObject({ code: 0 });
    const installed = statSync(user.binary).birthtimeMs;

    sums = sums.replace(/^\w{64}/gm, "0".repeat(64));
    expect(await user.installer()).toMatchObject({ code: 1, stderr: expect.stringContaining("checksum") });
    expect(statSync(user.binary).birthtimeMs).toBe(installed);
    expect(readdirSync(dirname(user.binary))).toEqual(["subrief.exe"]);
  });

  test("the installer upgrades while a hook runs, and uninstalls without a trace in the settings", async () => {
    using user = new WindowsUser();
    const original = '{ "permissions": { "allow": ["Read"] } }\n';
    const settings = user.write(join(user.config, "settings.json"), original);
    expect(await user.installer()).toMatchObject({ code: 0 });
    expect(user.read(settings)).toContain("subrief.exe");

    // A hook waits for its payload, and keeps its file open until then.
    const hook = Bun.spawn([user.binary, "hook", "--event", "SubagentStart"], {
      env: user.env,
      cwd: user.project,
      stdin: "pipe",
    });
    const upgrade = await user.installer();
    await hook.stdin.end();
    expect(await hook.exited).toBe(0);
    expect(upgrade).toMatchObject({ code: 0 });

    expect(await user.installer("-Uninstall")).toMatchObject({ code: 0 });
    expect(existsSync(user.binary)).toBe(false);
    expect(readdirSync(dirname(user.binary))).toEqual([]);
    expect(user.read(settings)).toBe(original);
  });
});
