import { expect, test } from "bun:test";
import { chmodSync, readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { HOOK_TABLE } from "../../../src/hosts/claude/setup/hook-table.ts";
import { IS_WINDOWS, SetupBox } from "../../setup/support.ts";
import { BINARY } from "../../support/sandbox.ts";

const ORIGINAL = '{\n  "model": "opus",\n  "hooks": {}\n}\n';
const IS_ROOT = process.getuid?.() === 0;
// Root may write anywhere, unless it gives up that right.
const AS_USER = IS_ROOT ? ["setpriv", "--bounding-set=-dac_override"] : [];
const CAN_DENY =
  !IS_WINDOWS && (!IS_ROOT || Bun.spawnSync(["sh", "-c", `${AS_USER.join(" ")} true`]).success);

test.concurrent("ten installs at once leave one valid registration", async () => {
  using box = new SetupBox();
  box.write(box.settings.global, ORIGINAL);
  await Promise.all(Array.from({ length: 10 }, () => box.ok("install --global --project --yes")));
  for (const scope of ["global", "project"])
    expect(box.hooks(box.settings[scope])).toMatchObject(
      HOOK_TABLE.map(({ command: _, isOptional: __, formerMatcher: ___, ...entry }) => entry),
    );
  expect(readdirSync(box.config).sort()).toEqual(["settings.json", "skills", "subrief", "subrief.json"]);
  await box.ok("uninstall --global --yes");
  expect(box.read(box.settings.global)).toBe(ORIGINAL);
});

test.concurrent.skipIf(IS_WINDOWS)(
  "an install killed at any point of its writing damages nothing and blocks nobody",
  async () => {
    let interrupted = 0;
    for (let filesSeen = 1; filesSeen <= 12; filesSeen++) {
      using box = new SetupBox();
      box.write(box.settings.global, ORIGINAL);
      const child = Bun.spawn([BINARY, "install", "--global"], {
        cwd: box.project,
        env: box.env,
        stdout: "ignore",
      });
      const count = () =>
        [...new Bun.Glob("**").scanSync({ cwd: box.config, dot: true, onlyFiles: false })].length - 1;
      const isThere = () => count() >= filesSeen || box.read(box.settings.global) !== ORIGINAL;
      for (const limit = performance.now() + 10_000; !isThere() && performance.now() < limit; );
      child.kill("SIGKILL");
      await child.exited;
      if (readdirSync(box.config).some((name) => name.includes("lock"))) interrupted++;

      expect([0, HOOK_TABLE.length]).toContain(box.hooks(box.settings.global).length);
      expect(await box.ok("install --global")).toContain("Effective: yes");
      await box.ok("uninstall --yes");
      expect(box.read(box.settings.global)).toBe(ORIGINAL);
      expect(
        Object.keys(box.snapshot()).filter((path) => /lock|\.tmp$/.test(path.slice(box.root.length))),
      ).toEqual([]);
    }
    expect(interrupted).toBeGreaterThan(0);
  },
  60_000,
);

test.concurrent("a claim with a reused pid and a time in the future is waited out", async () => {
  using box = new SetupBox();
  const claim = box.write(join(box.config, `.subrief-lock-${process.pid}-stale`), "");
  utimesSync(claim, new Date("2099-01-01"), new Date("2099-01-01"));
  expect(await box.ok("install --global")).toContain("Effective: yes");
  expect(box.snapshot()).not.toContainKey(claim);
}, 60_000);

test.concurrent.skipIf(IS_WINDOWS)(
  "when the last write finds no room, the earlier ones are undone",
  async () => {
    using box = new SetupBox();
    // The backup fits under the limit, in blocks of 512 bytes or of 1,024; the settings with the hooks do not.
    const blocks = 64;
    const probe = `trap '' XFSZ; ulimit -f ${blocks}; head -c 99999 /dev/zero >"$TMPDIR/probe"; wc -c <"$TMPDIR/probe"`;
    const limit = Number((await box.spawn(["/bin/sh", "-c", probe])).stdout);
    box.write(box.settings.global, { note: "x".repeat(limit - 100) });
    const before = box.snapshot();
    const { code, stderr } = await box.spawn([
      "/bin/sh",
      "-c",
      `trap '' XFSZ; ulimit -f ${blocks}; exec "$0" install --global`,
      BINARY,
    ]);
    expect(code).toBe(1);
    expect(stderr).toMatch(/^subrief: Cannot write .*settings\.json: .* Nothing was changed\./);
    expect(box.snapshot()).toEqual(before);
  },
);

test.concurrent.skipIf(!CAN_DENY)(
  "a read-only home refuses a global install and allows a local one",
  async () => {
    using box = new SetupBox();
    const run = (line: string) => box.spawn([...AS_USER, BINARY, ...line.split(" ")]);
    box.write(box.settings.local, ORIGINAL);
    chmodSync(box.config, 0o555);
    expect(await run("install --global")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`${box.config}: permission is denied`),
    });
    expect((await run("install --local")).code).toBe(0);
    expect((await run("doctor")).stdout).toContain(`${join(box.config, "subrief")} is not writable`);
    expect((await run("uninstall --yes")).code).toBe(0);
    expect(box.read(box.settings.local)).toBe(ORIGINAL);
  },
);

test.concurrent.skipIf(!CAN_DENY)("a read-only settings file is not replaced", async () => {
  using box = new SetupBox();
  chmodSync(box.write(box.settings.global, ORIGINAL), 0o444);
  const result = await box.spawn([...AS_USER, BINARY, "install", "--global"]);
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining("it is read-only") });
  expect(box.snapshot()).toEqual({ [box.settings.global]: ORIGINAL });
});
