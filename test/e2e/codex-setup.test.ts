import { expect, test } from "bun:test";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { PROJECT_ROOT } from "../../build/compile.ts";
import { startAppServer } from "../support/codex/app-server.ts";
import { CodexSandbox, runClient } from "../support/codex/client.ts";
import { API_ERROR, MockApi } from "../support/codex/mock-api.ts";
import { longReport, readBrief, Scene } from "../support/codex/scene.ts";
import { VERSIONS } from "../support/codex/versions.ts";
import { savedReports } from "../support/installed.ts";
import { BINARY } from "../support/sandbox.ts";

const { v1, v2 } = VERSIONS;

/** Asks for briefs, which an agent of v2 that starts with no history does not get by default. */
function askForBriefs(sandbox: CodexSandbox) {
  sandbox.write(".codex/subrief.local.json", { agents: { default: { briefs: true } } });
}

test("doctor names missing trust until the user gives it, and then a session with a rewind and a compaction is served", async () => {
  using sandbox = await CodexSandbox.installed();
  askForBriefs(sandbox);
  const scene = new Scene(sandbox, v2);
  const api = scene.load({
    root: [
      v2.shell("cat billing.conf"),
      "I have read it.",
      "Noted.",
      v2.spawn("port"),
      ...scene.waitUntil("port", "It is 8431."),
      "Done.",
    ],
    port: [readBrief(v2), longReport("port"), "It is 8431."],
  });
  const untrusted = await sandbox.run(["doctor", "--host", "codex"]);
  expect(untrusted).toMatchObject({ code: 1, stdout: expect.stringContaining("Hooks need review") });

  await using server = await startAppServer(sandbox, api);
  await server.trustHooks();
  expect(await sandbox.subrief("doctor")).not.toContain("Hooks need review");
  const [{ skills }] = (await server.ask("skills/list", { cwds: [sandbox.project] })).data;
  expect(skills.map(({ name }) => name)).toContainValues(["subrief-delegate", "subrief-setup"]);

  const { thread } = await server.ask("thread/start", { cwd: sandbox.project, model: v2.model });
  await server.prompt(thread.id, "Read the billing settings.");
  const mistake = await server.prompt(thread.id, "The billing port must always be 9999.");
  await server.ask("thread/revert", { threadId: thread.id, beforeTurnId: mistake });
  await server.prompt(thread.id, "Have the billing port documented, and never touch staging.");
  expect(api.seen("port", "tool")).toContain("port = 8431");
  expect(api.seen("port", "tool")).toContain("never touch staging");
  expect(api.seen("port", "tool")).not.toContain("be 9999");

  await server.ask("thread/compact/start", { threadId: thread.id });
  await server.next(({ method, params }) => method === "turn/completed" && params.threadId === thread.id);
  await server.prompt(thread.id, "Go on.");
  expect(api.seen("root")).not.toContain("The full report of agent");
  expect(api.seen("root", "developer")).toContain(savedReports(sandbox)[0]);
});

/** Has a subagent give a long report, and returns all that any agent saw. */
async function delegateLongReport(sandbox: CodexSandbox) {
  const scene = new Scene(sandbox, v2);
  const api = await scene.play({
    root: [v2.spawn("port"), ...scene.waitUntil("port", "finding number")],
    port: [longReport("port")],
  });
  expect(api.seen("root")).toContain(longReport("port"));
  return api.seen("root") + api.seen("port");
}

test("hooks whose executable is missing harm nothing", async () => {
  using sandbox = await CodexSandbox.installed();
  const hooks = join(sandbox.config, "hooks.json");
  sandbox.write(hooks, sandbox.read(hooks).replaceAll(BINARY, join(sandbox.root, "gone", "subrief")));
  expect(await delegateLongReport(sandbox)).not.toContain("[subrief]");
});

test("after uninstall nothing fires", async () => {
  using sandbox = await CodexSandbox.installed();
  await sandbox.subrief("uninstall", "--global", "--yes");
  expect(await delegateLongReport(sandbox)).not.toContain("subrief");
  expect(existsSync(join(sandbox.config, "subrief", "fired"))).toBe(false);
});

test("a project's hooks serve an agent that delegates in its turn, and both parents learn their paths", async () => {
  using sandbox = new CodexSandbox();
  await sandbox.subrief("install", "--project", "--yes");
  askForBriefs(sandbox);
  sandbox.write(
    join(sandbox.config, "config.toml"),
    `[projects."${sandbox.project}"]\ntrust_level = "trusted"\n`,
  );
  const scene = new Scene(sandbox, v2);
  const api = await scene.play({
    root: [v2.spawn("middle"), ...scene.waitUntil("middle", "All is well.")],
    middle: [
      v2.shell("cat billing.conf"),
      v2.spawn("billing_port"),
      ...scene.waitUntil("billing_port", "It broke"),
      longReport("middle"),
      "All is well.",
    ],
    billing_port: [readBrief(v2), longReport("leaf"), API_ERROR],
  });
  expect(api.seen("billing_port", "tool")).toContain("port = 8431");
  const pathOf = (name: string) =>
    savedReports(sandbox).find((path) => readFileSync(path, "utf8") === longReport(name))!;
  expect(api.seen("middle", "developer")).toMatch(new RegExp(`agent billing_port .* ${pathOf("leaf")}`));
  expect(api.seen("root", "developer")).toContain(pathOf("middle"));
  expect(api.seen("root", "developer")).not.toContain(pathOf("leaf"));
});

/** Installs subrief for Claude Code, and has Codex import that. */
async function importFromClaude(sandbox: CodexSandbox) {
  await sandbox.run(["install", "--global", "--yes"]);
  await using server = await startAppServer(sandbox, new MockApi({}));
  const { items } = await server.ask("externalAgentConfig/detect", { includeHome: true });
  await server.ask("externalAgentConfig/import", { migrationItems: items });
  await server.next(({ method }) => method === "externalAgentConfig/import/completed");
}

test.each([v1, v2])(
  "hooks that Codex imported from Claude Code brief, save and tell the parent under $name",
  async (version) => {
    using sandbox = new CodexSandbox();
    await importFromClaude(sandbox);
    askForBriefs(sandbox);
    const scene = new Scene(sandbox, version);
    const api = await scene.play({
      root: [
        version.shell("cat billing.conf"),
        version.spawn("port", "Document the billing port."),
        ...scene.waitUntil("port", "It broke"),
      ],
      port: [readBrief(version), longReport("port"), API_ERROR],
    });
    const [path] = savedReports(sandbox);
    expect(api.seen("port", "tool")).toContain("port = 8431");
    expect(readFileSync(path, "utf8")).toBe(longReport("port"));
    expect(api.seen("root", "developer")).toContain(path);
  },
);

test.each([v1, v2])(
  "hooks that Codex imported from 0.1.0 tell the parent the path by its next prompt under $name",
  async (version) => {
    using sandbox = new CodexSandbox();
    await importFromClaude(sandbox);
    const hooks = join(sandbox.config, "hooks.json");
    sandbox.write(hooks, sandbox.read(hooks).replace(/\|collaboration[^)]+/, ""));
    const scene = new Scene(sandbox, version);
    const api = await scene.play({
      root: [version.spawn("port"), ...scene.waitUntil("port", "It broke")],
      port: [longReport("port"), API_ERROR],
    });
    const [path] = savedReports(sandbox);
    expect((await scene.play({}, "resume", api.ids.root)).seen("root", "developer")).toContain(path);
  },
);

test("imported hooks and subrief's own do nothing twice side by side", async () => {
  using sandbox = new CodexSandbox();
  await importFromClaude(sandbox);
  await sandbox.subrief("install", "--project", "--yes");
  sandbox.write(
    join(sandbox.config, "config.toml"),
    `[projects."${sandbox.project}"]\ntrust_level = "trusted"\n`,
  );
  const scene = new Scene(sandbox, v1);
  const api = await scene.play({
    root: [v1.spawn("port"), ...scene.waitUntil("port", "It is 8431.")],
    port: [readBrief(v1), longReport("port"), "It is 8431."],
  });
  const notesTo = (name: string) =>
    api
      .seen(name)
      .match(/\[subrief\] (?!Reference)\w+ \w+/g)
      ?.sort();
  expect(notesTo("port")).toEqual([
    "[subrief] Before anything",
    "[subrief] Report budget",
    "[subrief] This comes",
  ]);
  expect(notesTo("root")).toEqual(["[subrief] The full"]);
  expect(savedReports(sandbox)).toHaveLength(1);
});

test("the plugin brings Codex its own hooks, which tell the parent the path at once", async () => {
  using sandbox = new CodexSandbox();
  sandbox.env.PATH = `${join(sandbox.root, "tmp")}:${sandbox.env.PATH}`;
  symlinkSync(BINARY, join(sandbox.root, "tmp", "subrief"));
  await runClient(sandbox, new MockApi({}), ["plugin", "marketplace", "add", PROJECT_ROOT]);
  await runClient(sandbox, new MockApi({}), ["plugin", "add", "subrief@subrief"]);
  const scene = new Scene(sandbox, v2);
  const api = await scene.play({
    root: [v2.spawn("port"), ...scene.waitUntil("port", "It broke")],
    port: [longReport("port"), API_ERROR],
  });
  expect(api.seen("root", "developer")).toContain(savedReports(sandbox)[0]);
});
