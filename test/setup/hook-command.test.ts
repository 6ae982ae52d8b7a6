import { describe, expect, test } from "bun:test";
import { mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { HOOK_TABLE } from "../../src/hosts/claude/setup/hook-table.ts";
import { BINARY } from "../support/sandbox.ts";
import { hasTool } from "../support/tools.ts";
import { CONTRACT, HAS_SYSTEM_COPY, IS_WINDOWS, SetupBox } from "./support.ts";

const ANSWERED = { code: 0, stdout: expect.stringContaining(CONTRACT), stderr: "" };
const SILENT = { code: 0, stdout: "", stderr: "" };

describe.skipIf(IS_WINDOWS)("a registered command", () => {
  for (const [tool, ...args] of [["dash"], ["bash"], ["zsh"], ["busybox", "sh"]]) {
    test.skipIf(!hasTool(tool))(
      `works under ${tool} with no PATH, an odd path and Bun's variables set`,
      async () => {
        using box = new SetupBox();
        const binary = box.placeBinary(join(box.home, `it's "my" $HOME \`x\` \\ é`, "subrief"));
        expect((await box.spawn([binary, "install", "--global", "--project"])).code).toBe(0);
        const env = { BUN_BE_BUN: "1", BUN_OPTIONS: "--preload /nowhere.js" };
        for (const scope of ["global", "project"]) {
          expect(await box.startSubagent(box.settings[scope], env, [Bun.which(tool)!, ...args])).toEqual(
            ANSWERED,
          );
        }
      },
    );
  }

  test.each(["bin/subrief", "opt/subrief"])(
    "outlives a Homebrew upgrade that moves the link %s",
    async (link) => {
      using box = new SetupBox();
      const prefix = join(box.root, "brew");
      const pour = (version: string) => {
        const keg = join(prefix, "Cellar/subrief", version);
        const binary = box.placeBinary(join(keg, "bin/subrief"));
        mkdirSync(dirname(join(prefix, link)), { recursive: true });
        rmSync(join(prefix, link), { force: true });
        symlinkSync(link.startsWith("bin") ? binary : keg, join(prefix, link));
        return binary;
      };
      const old = pour("1.0.0");
      await box.spawn([old, "install", "--global", "--project"], { env: { PATH: "/nowhere" } });
      expect(box.read(box.settings.global)).not.toContain("Cellar");
      const upgraded = pour("1.1.0");
      rmSync(join(prefix, "Cellar/subrief/1.0.0"), { recursive: true });
      for (const scope of ["global", "project"])
        expect(await box.startSubagent(box.settings[scope])).toEqual(ANSWERED);
      expect((await box.spawn([upgraded, "upgrade", "--global"])).stdout).toContain("Nothing to change.");
    },
  );

  test("is silent once its binary has moved, and is still known as subrief's under any name", async () => {
    using box = new SetupBox();
    const binary = box.placeBinary(join(box.root, "downloads", "tool-v1"));
    await box.spawn([binary, "install", "--global"]);
    const moved = join(box.root, "tool-v2");
    renameSync(binary, moved);
    expect(await box.startSubagent(box.settings.global)).toEqual(SILENT);
    expect((await box.status()).global).toMatchObject({
      state: "incomplete",
      binary: { path: binary, found: false },
    });
    await box.spawn([moved, "upgrade"]);
    expect(box.hooks(box.settings.global)).toHaveLength(HOOK_TABLE.length);
    expect(await box.startSubagent(box.settings.global)).toEqual(ANSWERED);
  });

  test("in a project works with no PATH, although the binary was on the PATH that installed it", async () => {
    using box = new SetupBox();
    const binary = box.placeBinary(join(box.root, "tools/subrief"));
    await box.spawn([binary, "install", "--project"], { env: { PATH: dirname(binary) } });
    expect(await box.startSubagent(box.settings.project)).toEqual(ANSWERED);
  });

  test.skipIf(HAS_SYSTEM_COPY)(
    "in a project holds no path of this machine, and is silent for a teammate until they have the binary",
    async () => {
      using box = new SetupBox();
      await box.ok("install --project");
      const shared = Object.entries(box.snapshot()).filter(([path]) => path.startsWith(box.project));
      for (const [, content] of shared)
        for (const path of [box.root, dirname(BINARY)]) expect(content).not.toContain(path);

      const teammate = { HOME: join(box.root, "teammate"), CLAUDE_CONFIG_DIR: undefined };
      // A file of that name in the project is not the binary.
      box.script("subrief", "echo from the project");
      expect(await box.startSubagent(box.settings.project, { ...teammate, PATH: "" })).toEqual(SILENT);
      expect(
        await box.startSubagent(box.settings.project, {
          ...teammate,
          PATH: dirname(box.placeBinary(join(box.root, "bin/subrief"))),
        }),
      ).toEqual(ANSWERED);
      box.placeBinary(join(teammate.HOME, ".local/bin/subrief"));
      expect(await box.startSubagent(box.settings.project, teammate)).toEqual(ANSWERED);
    },
  );
});

test.skipIf(IS_WINDOWS)("run from among npm's packages, install pins a copy that outlives them", async () => {
  using box = new SetupBox();
  const cache = join(box.home, ".npm/_npx/1/node_modules");
  const binary = box.placeBinary(join(cache, "subrief-any/bin/subrief"));
  expect((await box.spawn([binary, "install", "--global", "--project"])).stdout).toContain("  copy  ");
  expect((await box.spawn([binary, "upgrade", "--global"])).stdout).toContain("Nothing to change.");
  rmSync(cache, { recursive: true });
  for (const scope of ["global", "project"])
    expect(await box.startSubagent(box.settings[scope])).toEqual(ANSWERED);
});
