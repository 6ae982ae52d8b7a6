import { describe, expect, test } from "bun:test";
import { existsSync, lstatSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { IS_WINDOWS, SetupBox } from "../../setup/support.ts";
import { hasTool } from "../../support/tools.ts";

const OTHER = '{"name":"other"}';

function link(box: SetupBox, name: string, target: string) {
  const path = join(box.project, name);
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(relative(dirname(path), target), path);
  return path;
}

async function commit(box: SetupBox) {
  for (const words of ["init -q", "add -f ."]) await box.spawn([Bun.which("git")!, ...words.split(" ")]);
}

const WRITES = [
  ["install --project", ".claude/settings.json", "file.json"],
  ["install --local", ".claude/settings.local.json", "file.json"],
  ["install --project", ".claude/subrief.json", "new.json"],
  ["disable --local", ".claude/subrief.local.json", "file.json"],
  ["install --project", ".claude/skills/subrief-setup/SKILL.md", "new.md"],
  ["install --project", ".claude/skills", ""],
  ["install --project", ".claude", ""],
  ["config set briefs false --project", ".claude/subrief.json", "file.json"],
  ["config set passTokens 700", ".claude/subrief.local.json", "file.json"],
];

describe.skipIf(IS_WINDOWS)("a link that leads out of the project", () => {
  test.skipIf(!hasTool("git")).each(WRITES)(
    "stops `%s` at %s if it came with the repository, even with --yes",
    async (line, name, leaf) => {
      using box = new SetupBox();
      const outside = dirname(box.write(join(box.home, "outside/file.json"), OTHER));
      const path = link(box, name, join(outside, leaf));
      await commit(box);
      const before = box.snapshot();
      const { code, stderr } = await box.cli(`${line} --yes`);
      expect(stderr).toContain(`${path}: it is a link that came with the repository`);
      expect(stderr).toContain(join(outside, leaf));
      expect([code, box.snapshot()]).toEqual([1, before]);
    },
  );

  test.each(WRITES)(
    "is named by `%s` at %s, and followed after a yes, if it is the person's own",
    async (line, name, leaf) => {
      using box = new SetupBox();
      const outside = dirname(box.write(join(box.home, "outside/file.json"), OTHER));
      const path = link(box, name, join(outside, leaf));
      const before = box.snapshot();
      expect(await box.cli(line)).toMatchObject({
        code: 1,
        stdout: expect.stringContaining(`through a link, this is ${join(outside, leaf)}`),
        stderr: expect.stringContaining("add --yes"),
      });
      expect(box.snapshot()).toEqual(before);

      await box.ok(`${line} --yes`);
      expect(lstatSync(path).isSymbolicLink()).toBe(true);
      expect([readdirSync(outside), box.read(join(outside, "file.json"))]).not.toEqual([
        ["file.json"],
        OTHER,
      ]);
    },
  );

  test("counts as one if it leads into .git", async () => {
    using box = new SetupBox();
    const hook = join(box.project, ".git/hooks/pre-commit");
    link(box, ".claude/settings.json", hook);
    expect((await box.cli("install --project")).code).toBe(1);
    expect(existsSync(hook)).toBe(false);
  });

  test.skipIf(!hasTool("git"))("does not keep uninstall from taking subrief's entries out", async () => {
    using box = new SetupBox();
    const target = box.write(join(box.home, "outside/file.json"), OTHER);
    link(box, ".claude/settings.json", target);
    await box.ok("install --project --yes");
    await commit(box);
    expect(await box.ok("uninstall --yes")).toContain(`${target}, outside the project`);
    expect(box.read(target)).toBe(OTHER);
  });
});

test.skipIf(IS_WINDOWS)(
  "a link within the project, or in the global folder, is named and needs no yes",
  async () => {
    using box = new SetupBox();
    const [shared, dotfile] = [box.write("config/claude.json", {}), box.write("../dotfiles/claude.json", {})];
    link(box, ".claude/settings.json", shared);
    symlinkSync(dotfile, box.settings.global);
    const plan = await box.ok("install --project --global");
    for (const target of [shared, dotfile]) expect(plan).toContain(`through a link, this is ${target}\n`);
  },
);
