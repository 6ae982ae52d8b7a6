import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { HOOK_TABLE } from "../../../src/hosts/claude/setup/hook-table.ts";
import { VERSION } from "../../../src/system/process.ts";
import { SetupBox } from "../../setup/support.ts";

test.each(["global", "project", "local"])(
  "install --%s registers the table there and nowhere else",
  async (scope) => {
    using box = new SetupBox();
    const plan = await box.ok(`install --${scope} --yes`);
    const config = box.configs[scope];

    expect(box.hooks(box.settings[scope])).toMatchObject(
      HOOK_TABLE.map(({ command: _, isOptional: __, formerMatcher: ___, ...entry }) => entry),
    );
    expect(Object.values(box.settings).filter(existsSync)).toEqual([box.settings[scope]]);
    expect(box.json(config)).toEqual({
      enabled: true,
      formatVersion: 1,
      version: VERSION,
      generated_by: "subrief",
      last_updated: expect.stringMatching(/^\d{4}-\d\d-\d\d$/),
    });
    expect(box.hasSkills(join(config, ".."))).toBe(true);
    for (const part of [
      `install, ${scope} scope`,
      box.settings[scope],
      config,
      "passTokens 1000, fileTokens 2500",
      "add SubagentStop",
    ]) {
      expect(plan).toContain(part);
    }
  },
);

test("a second install changes nothing, and neither does an upgrade", async () => {
  using box = new SetupBox();
  await box.ok("install --global --project --preset strict --yes");
  box.edit(box.configs.global, (config) => Object.assign(config, { last_updated: "2020-01-01" }));
  const before = box.snapshot();
  for (const line of ["install", "install --preset strict", "upgrade", "enable"]) {
    expect(await box.ok(`${line} --global --project`)).toContain("Nothing to change.");
  }
  expect(box.snapshot()).toEqual(before);
});

test("--dry-run shows the diff of each mode and writes nothing", async () => {
  using box = new SetupBox();
  box.write(box.settings.global, { model: "opus" });
  let before = box.snapshot();
  expect(await box.ok("install --global --dry-run")).toContain(
    '-  "model": "opus"\n+  "model": "opus",\n+  "hooks": {',
  );
  expect(box.snapshot()).toEqual(before);

  await box.ok("install --global");
  before = box.snapshot();
  expect(await box.ok("disable --dry-run")).toContain('-  "enabled": true,\n+  "enabled": false,');
  expect(await box.ok("uninstall --dry-run")).toContain('-    "SubagentStop": [');
  expect(await box.ok("purge --dry-run --yes")).toContain(`--- ${box.configs.global}\n+++ /dev/null`);
  expect(box.snapshot()).toEqual(before);
});

test("the scope is never guessed", async () => {
  using box = new SetupBox();
  expect(await box.cli("install --yes")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--project"),
  });
  await box.ok("install --project");
  expect((await box.cli("install --yes")).code).toBe(1);
  await box.ok("disable");
  expect(box.json(box.configs.project).enabled).toBe(false);

  await box.ok("install --global");
  const before = box.snapshot();
  for (const mode of ["upgrade", "enable", "disable", "uninstall", "purge"]) {
    expect(await box.cli(`${mode} --yes`)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/--global.*--project/),
    });
  }
  expect(box.snapshot()).toEqual(before);
});

test("in the home folder there is no project scope", async () => {
  using box = new SetupBox();
  expect(await box.cli("install --project", { cwd: box.home })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--global"),
  });
  await box.ok("install --global --project", { cwd: box.home });
  expect((await box.status({ cwd: box.home })).scopes).toHaveLength(1);
});

test.each(["upgrade", "install --global"])(
  "%s refreshes what is stale and keeps thresholds and a disabled state",
  async (line) => {
    using box = new SetupBox();
    await box.ok("install --global --preset loose");
    await box.ok("disable");
    const fresh = box.hooks(box.settings.global);
    const skill = join(box.config, "skills/subrief-setup/SKILL.md");
    const freshSkill = box.read(skill);
    box.write(skill, freshSkill.replace("subrief setup", "an older wording"));
    box.edit(box.configs.global, (config) => Object.assign(config, { version: "0.0.1" }));
    box.edit(box.settings.global, ({ hooks }) => {
      hooks.SubagentStop[0].hooks[0].timeout = 99;
      hooks.SubagentStart.push(hooks.SubagentStart[0]);
      hooks.Stop = [
        { hooks: [{ type: "command", command: "/old/subrief", args: ["hook", "--event", "Stop"] }] },
      ];
    });
    expect((await box.status()).global.staleReasons).toHaveLength(3);

    await box.ok(`${line} --yes`);
    expect(box.hooks(box.settings.global)).toEqual(fresh);
    expect(box.read(skill)).toBe(freshSkill);
    expect(box.json(box.configs.global)).toMatchObject({
      enabled: false,
      passTokens: 1500,
      version: VERSION,
    });
    expect((await box.status()).global.stale).toBe(false);
  },
);

test("uninstall keeps the config, purge deletes it, and both keep reports and the other scope", async () => {
  using box = new SetupBox();
  await box.ok("install --global --project");
  const report = box.write(".claude/reports/20260101-000000_explore-a1/full-report.md", "findings");
  const before = box.snapshot();
  const unconfirmed = await box.cli("uninstall --project");
  expect(unconfirmed).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("remove SubagentStop"),
    stderr: expect.stringContaining("--yes"),
  });
  expect(box.snapshot()).toEqual(before);

  await box.ok("uninstall --project --yes");
  expect(
    [box.settings.project, join(box.project, ".claude/skills"), box.configs.project].map(existsSync),
  ).toEqual([false, false, true]);
  await box.ok("purge --project --yes");
  expect(existsSync(box.configs.project)).toBe(false);
  expect(box.read(report)).toBe("findings");
  expect((await box.status()).global.state).toBe("installed");
});

test("with nothing installed, removal succeeds and upgrade and enable point to install", async () => {
  using box = new SetupBox();
  for (const line of ["uninstall", "purge --global --project"])
    expect(await box.ok(line)).toContain("Nothing to remove.");
  for (const line of ["upgrade", "upgrade --global", "enable --global"]) {
    expect(await box.cli(line)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("subrief install"),
    });
  }
  expect(box.snapshot()).toEqual({});
});

test("the skills that project and local share go with the last of them", async () => {
  using box = new SetupBox();
  await box.ok("install --project --local");
  await box.ok("purge --local --yes");
  expect((await box.status()).project).toMatchObject({ state: "installed", stale: false });
  await box.ok("install --local");
  await box.ok("purge --project --local --yes");
  expect(Object.keys(box.snapshot()).filter((path) => path.startsWith(box.project))).toEqual([]);
});

test("a skill of the user's own is neither overwritten nor removed", async () => {
  using box = new SetupBox();
  const skill = box.write(".claude/skills/subrief-delegate/SKILL.md", "mine");
  expect(await box.ok("install --project")).toContain("is not subrief's");
  await box.ok("purge --yes");
  expect(box.read(skill)).toBe("mine");
});

test("a bare purge finds the local config that uninstall left, and status shows it until then", async () => {
  using box = new SetupBox();
  await box.ok("install --local");
  await box.ok("uninstall --yes");
  expect(await box.ok("status")).toContain(box.configs.local);
  await box.ok("purge --yes");
  expect(existsSync(box.configs.local)).toBe(false);
});

test("purge names the config of another scope that it leaves", async () => {
  using box = new SetupBox();
  await box.ok("install --global");
  await box.ok("disable --local");
  expect(await box.ok("purge --yes")).toContain(
    `${box.configs.local} stays. To delete it: subrief purge --local`,
  );
});

test("a disable that changes the team's config says so, and names the personal way", async () => {
  using box = new SetupBox();
  await box.ok("install --project");
  expect(await box.ok("disable --local --dry-run")).not.toContain("all who clone");
  expect(await box.ok("disable")).toMatch(/all who clone.*subrief disable --local/);
});
