import { describe, expect, test } from "bun:test";
import { existsSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { FACT, pathIn, Session } from "../hook/session.ts";
import { SetupBox } from "../setup/support.ts";
import { longReport } from "../support/client/replies.ts";
import { hasTool } from "../support/tools.ts";

const isBriefed = async (session, id = "toolu_call", subagent_type = "Explore") =>
  JSON.stringify((await session.delegate(undefined, { tool_use_id: id }, { subagent_type })) ?? "").includes(
    FACT,
  );

describe("a faulty config", () => {
  test.each([
    '{"briefs": false\n "passTokens": 800}',
    '{\n<<<<<<< ours\n"briefs": false\n=======\n"briefs": true\n>>>>>>> theirs\n}',
    '{"briefs": "false"}',
    '{"breifs": false}',
    '{"enabled": 0}',
    '{"disabled": true}',
    '{"agnets": {"Explore": {"briefs": false}}}',
    '{"agents": [{"Explore": {"briefs": false}}]}',
    '{"agents": {"Explore": false}}',
    '{"agents": {"Explore": {"brief": "no"}}}',
  ])("%j sends no brief, and the person is told once", async (text) => {
    using session = new Session({ briefs: true });
    session.expectErrors("subrief.json");
    const path = session.write(".claude/subrief.json", text);
    expect((await session.hook("UserPromptSubmit", { prompt: "Hello." })).systemMessage).toContain(path);
    expect(await session.hook("UserPromptSubmit", { prompt: "Again." })).toBeUndefined();
    expect(await isBriefed(session)).toBe(false);
  });

  test.each([
    '{"passTokens": "800"}',
    '{"breifs": true}',
    '{"agents": {"Plan": false}}',
    "",
    "// Nothing yet.\n",
  ])("%j, which could have switched no brief of this agent off, still sends one", async (text) => {
    using session = new Session();
    session.expectErrors("subrief.json");
    session.write(".claude/subrief.json", text);
    expect(await isBriefed(session)).toBe(true);
  });
});

describe("an off switch", () => {
  test("outlasts an upgrade of a project that has no config", async () => {
    using box = new SetupBox();
    await box.ok("install --global --project");
    rmSync(box.configs.project);
    await box.ok("disable --global");
    expect(await box.ok("upgrade --project")).toContain("Effective: no");
  });

  test("that is borrowed from another host outlasts this host's first setting", async () => {
    using box = new SetupBox();
    await box.ok("config set enabled false --global --host codex");
    await box.ok("config set gist true --global");
    expect(await box.ok("config get enabled")).toBe("false\n");
  });

  test("that is misspelt for one agent type is not overwritten by a setting for it", async () => {
    using box = new SetupBox();
    box.write(box.configs.global, { agents: { rev: false } });
    expect((await box.cli("config set passTokens 500 --agent rev")).stderr).toContain("is not an object");
  });
});

test("a config that holds only a comment takes a setting, and keeps the comment", async () => {
  using box = new SetupBox();
  box.write(box.configs.global, "// Mine.");
  await box.ok("config set passTokens 500");
  expect(box.read(box.configs.global)).toMatch(/^\/\/ Mine.\n\{\n {2}"passTokens": 500/);
});

describe("the terse preset", () => {
  const habits = async (box) => {
    const { overflow, gist } = JSON.parse(await box.ok("config list --json")).values;
    return [overflow.value, gist.value];
  };

  test("writes all that it means, and another budget takes that back", async () => {
    using box = new SetupBox();
    await box.ok("install --global --preset terse");
    expect(box.json(box.configs.global)).toMatchObject({ passTokens: 75, overflow: "send-back", gist: true });
    await box.ok("install --global --preset loose");
    expect(await habits(box)).toEqual(["summary", false]);
  });

  test("is not implied by a budget of 75", async () => {
    using box = new SetupBox();
    await box.ok("install --global --pass 75 --file 75");
    expect(await habits(box)).toEqual(["summary", false]);
  });

  test("holds in a config that 0.2.0 wrote, before and after an upgrade stamps it", async () => {
    using box = new SetupBox();
    await box.ok("install --global");
    box.write(box.configs.global, { passTokens: 75, fileTokens: 75, formatVersion: 1, version: "0.2.0" });
    expect(await habits(box)).toEqual(["send-back", true]);
    await box.ok("upgrade");
    expect(box.json(box.configs.global)).toMatchObject({ overflow: "send-back", gist: true });
  });
});

describe.skipIf(!hasTool("git"))("a repository and its worktree", () => {
  async function withWorktree() {
    const session = new Session();
    const tree = join(session.home, "tree");
    for (const line of ["init", "commit --allow-empty -m first", `worktree add ${tree}`]) {
      const git = [Bun.which("git"), "-c", "user.name=t", "-c", "user.email=t@t", ...line.split(" ")];
      expect((await session.spawn(git)).code).toBe(0);
    }
    const run = async (line, cwd) =>
      (await session.run(line.split(" "), { cwd, env: { CLAUDE_PROJECT_DIR: undefined } })).stdout;
    return Object.assign(session, { tree, in: run });
  }

  test.each(["project", "tree"])("share a local setting that is made in the %s", async (where) => {
    using session = await withWorktree();
    await session.in("config set briefs false --local", session[where]);
    for (const folder of [session.project, session.tree]) {
      session.env.CLAUDE_PROJECT_DIR = folder;
      expect(await isBriefed(session, crypto.randomUUID())).toBe(false);
    }
    expect(existsSync(join(session.tree, ".claude/subrief.local.json"))).toBe(false);
  });

  test("are one project to log, reports and stats", async () => {
    using session = await withWorktree();
    session.env.CLAUDE_PROJECT_DIR = session.tree;
    await session.start();
    const path = pathIn(await session.stop(longReport("W")));
    for (const folder of [session.project, session.tree]) {
      expect(JSON.parse(await session.in("reports --json", folder)).reports).toMatchObject([{ path }]);
      expect(JSON.parse(await session.in("log --json", folder)).delegations).toMatchObject([{ path }]);
      expect(JSON.parse(await session.in("stats --project --json", folder)).reports.count).toBe(1);
    }
  });

  test("do not follow a committed link from the main checkout's local config", async () => {
    using session = await withWorktree();
    const target = join(session.root, "outside.json");
    symlinkSync(target, join(session.write(".claude/keep", ""), "../subrief.local.json"));
    await session.spawn([Bun.which("git"), "add", "."]);
    await session.in("disable --local --yes", session.tree);
    expect(existsSync(target)).toBe(false);
  });

  test("do not take in a folder that only claims to be a worktree", async () => {
    using session = await withWorktree();
    await session.in("config set passTokens 432 --local", session.project);
    const stranger = join(session.write("../stranger/.git", session.read(join(session.tree, ".git"))), "..");
    expect(await session.in("config get passTokens", stranger)).toBe("1000\n");
  });
});
