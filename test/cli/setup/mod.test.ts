import { describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { markFired } from "../../../src/ledger/files.ts";
import { Release } from "../../compat/fixture.ts";
import { Machine } from "../../compat/machine.ts";
import { IS_WINDOWS, SetupBox } from "../../setup/support.ts";

const MOD = ".claude/skills/subrief";
const MOD_FILES = [
  ".claude-plugin",
  ".claude-plugin/plugin.json",
  "hooks",
  "hooks/hooks.json",
  "hooks/register.js",
];
const treeOf = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((path) => path.replaceAll("\\", "/"))
    .sort();

describe.skipIf(IS_WINDOWS)("an install of 0.1.0", () => {
  test.each(["global", "project", "local"])(
    "in the %s scope gets the mod from upgrade, and loses it to uninstall",
    async (scope) => {
      using machine = new Machine();
      machine.env.SUBRIEF_MANAGED_SETTINGS_DIR = machine.root;
      new Release("0.1.0").restore(`settings/${scope}`, machine);
      const skills = join(dirname(machine.settings[scope]), "skills");
      expect(await machine.succeed("status")).toMatch(
        new RegExp(`the mod is missing.*upgrade --${scope}`, "s"),
      );

      await machine.succeed("upgrade");
      expect(treeOf(join(skills, "subrief"))).toEqual(MOD_FILES);
      expect(machine.read(join(skills, "subrief/hooks/register.js")).includes(machine.home)).toBe(
        scope === "global",
      );
      expect(await machine.json("status")).toMatchObject({ effective: true, caveats: [] });

      await machine.succeed("uninstall", "--yes");
      expect(existsSync(skills)).toBe(false);
    },
  );
});

test("the plan gives the mod one line, and purge leaves no folder in the project", async () => {
  using box = new SetupBox();
  const linesOnMod = (plan: string) => plan.match(/^.*skills[\\/]subrief(?![-\w]).*$/gm);
  const folder = join(box.project, MOD);
  expect(linesOnMod(await box.ok("install --project"))).toEqual([`  create  the mod, in ${folder}`]);
  expect(linesOnMod(await box.ok("purge --yes"))).toEqual([`  delete  the mod, in ${folder}`]);
  expect(treeOf(box.project)).toEqual([".git"]);
});

test("uninstall keeps a person's files in the mod's folder, and their other skills", async () => {
  using box = new SetupBox();
  box.write(".claude/skills/deploy/SKILL.md", "mine");
  await box.ok("install --project");
  box.write(`${MOD}/hooks/notes.md`, "mine");
  expect(await box.ok("upgrade")).toContain("Nothing to change.");
  await box.ok("uninstall --yes");
  expect(treeOf(join(box.project, ".claude/skills"))).toEqual([
    "deploy",
    "deploy/SKILL.md",
    "subrief",
    "subrief/hooks",
    "subrief/hooks/notes.md",
  ]);
});

test("a module that its owner took over is kept, and no longer loaded after uninstall", async () => {
  using box = new SetupBox();
  await box.ok("install --project");
  box.write(`${MOD}/hooks/register.js`, "// mine");
  await box.ok("upgrade");
  await box.ok("uninstall --yes");
  expect(treeOf(join(box.project, MOD))).toEqual(["hooks", "hooks/register.js"]);
  expect(box.read(`${MOD}/hooks/register.js`)).toBe("// mine");
});

test.each([
  ["a skill", { "/SKILL.md": "mine" }],
  ["a plugin", { "/.claude-plugin/plugin.json": '{"name":"subrief"}' }],
  ["a set of hooks", { "/hooks/hooks.json": "{}" }],
  [
    "a copy of subrief's plugin",
    {
      "/.claude-plugin/plugin.json": '{"name":"subrief"}',
      "/hooks/register.js": "// Managed by subrief. Delete this line to keep your own edits.",
    },
  ],
  ["a plain file", { "": "mine" }],
])("%s in the mod's place is left exactly as it is, and status says what that costs", async (_, files) => {
  using box = new SetupBox();
  for (const [name, content] of Object.entries(files)) box.write(`${MOD}${name}`, content);
  const theirs = () =>
    Object.entries(box.snapshot()).filter(([path]) => /skills[\\/]subrief(?![-\w])/.test(path));
  const before = theirs();

  expect(await box.ok("install --project")).toContain(
    "is not subrief's, and stays as it is, so the mod is left out",
  );
  expect(theirs()).toEqual(before);
  expect(await box.status()).toMatchObject({
    effective: true,
    project: { stale: false },
    caveats: [
      { message: expect.stringContaining("The mod is missing"), remedy: expect.stringContaining("Rename") },
    ],
  });
  await box.ok("purge --yes");
  expect(theirs()).toEqual(before);
});

test.skipIf(IS_WINDOWS)("a link that leads nowhere is not written through", async () => {
  using box = new SetupBox();
  mkdirSync(join(box.config, "skills"));
  symlinkSync(join(box.root, "unmounted"), join(box.config, "skills/subrief"));
  await box.ok("install --global");
  expect(existsSync(join(box.root, "unmounted"))).toBe(false);
});

test("what a killed install left is not taken for somebody's folder", async () => {
  using box = new SetupBox();
  box.write(`${MOD}/.claude-plugin/plugin.json.99999999.tmp`, "{");
  await box.ok("install --project");
  expect(treeOf(join(box.project, MOD))).toEqual(MOD_FILES);
});

test("status and doctor name the file that switches the mod off, and a later scope switches it on again", async () => {
  using box = new SetupBox();
  await box.ok("install --global");
  box.write(box.settings.project, { enabledPlugins: { "subrief@skills-dir": false } });
  for (const command of ["status", "doctor"]) {
    const output = await box.ok(command);
    expect(output).toContain(`The mod is switched off by enabledPlugins in ${box.settings.project}`);
    expect(output).toContain(`to true in ${box.settings.local}`);
  }
  box.write(box.settings.local, { enabledPlugins: { "subrief@skills-dir": true } });
  expect(await box.status()).toMatchObject({ caveats: [], plugin: null });
});

test("a mod that lacks one file is missing, unless another scope has it whole", async () => {
  using box = new SetupBox();
  await box.ok("install --project");
  rmSync(join(box.project, MOD, "hooks/hooks.json"));
  expect(await box.ok("doctor")).toContain("The mod is missing");
  await box.ok("install --global");
  expect(await box.status()).toMatchObject({
    caveats: [],
    project: { staleReasons: ["the mod is missing"] },
  });
});

test("a mod whose hooks were removed by hand is pointed out, and the advised command removes it", async () => {
  using box = new SetupBox();
  await box.ok("install --global");
  box.write(box.settings.global, {});
  expect(await box.ok("status")).toMatch(/the mod in .* still acts.*subrief uninstall --global/);
  await box.ok("uninstall --global --yes");
  expect((await box.status()).caveats).toEqual([]);
});

test.skipIf(IS_WINDOWS)(
  "doctor notices a mod that the client passes over, and excuses the hooks once it acts",
  async () => {
    using box = new SetupBox();
    await box.ok("install --global");
    box.age(...Object.keys(box.snapshot()));
    const fire = (...names: string[]) => names.map((name) => markFired(join(box.config, "subrief"), name));
    fire("SubagentStart", "hooks");
    expect(await box.ok("doctor")).toContain("only the command hooks have acted");
    fire("ModSpawn", "mod");
    expect(await box.ok("doctor")).toMatch(/SubagentStop stands down for the mod.*Warnings: 0/s);
  },
);
