import { describe, expect, test } from "bun:test";
import { mkdirSync, readdirSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { PROJECT_ROOT } from "../../build/compile.ts";
import { renderFormula } from "../../build/formula.ts";
import { writePlatformPackage } from "../../build/npm/packages.ts";
import { writeArchive } from "../../build/release-files.ts";
import { enforceSizeLimit } from "../../build/size-limit.ts";
import { archiveName, findTarget, TARGETS } from "../../build/targets.ts";
import { version } from "../../package.json";
import { Sandbox } from "../support/sandbox.ts";
import { hasTool } from "../support/tools.ts";

const IS_WINDOWS = process.platform === "win32";
const WORKFLOW = { GITHUB_SERVER_URL: "https://git.example", GITHUB_REPOSITORY: "owner/name" };

/** Fills the sandbox's project with an archive for each target, whose "executable" is the target's name. */
function writeStandIns(box: Sandbox, targets = TARGETS) {
  for (const target of targets) {
    const executable = box.write("../built", target.name);
    writeArchive(box.project, target, executable);
    writePlatformPackage(box.project, target, executable);
  }
}

function release(box: Sandbox, args: string[], env = {}) {
  return box.spawn([process.execPath, join(PROJECT_ROOT, "build/release.ts"), "--out", ".", ...args], {
    env,
  });
}

describe.skipIf(IS_WINDOWS)("the files of a release", () => {
  test.skipIf(!hasTool("shasum"))("SHA256SUMS covers the seven archives of this version", async () => {
    using box = new Sandbox();
    writeStandIns(box);
    box.write(archiveName(findTarget("linux-x64"), "0.0.1"), "left by an earlier release");
    await release(box, ["--index-only"]);

    const { stdout, code } = await box.spawn([Bun.which("shasum")!, "-a", "256", "-c", "SHA256SUMS"]);
    expect(stdout.match(/: OK$/gm)).toHaveLength(7);
    expect(code).toBe(0);
  });

  test.skipIf(!hasTool("unzip")).each([
    ["linux-arm64", "subrief", "tar -xzf"],
    ["windows-x64", "subrief.exe", "unzip -q"],
  ])("the %s archive holds %s and the licences", async (name, executable, unpack) => {
    using box = new Sandbox();
    writeStandIns(box, [findTarget(name)]);
    const cwd = join(box.root, "unpacked");
    mkdirSync(cwd);
    const archive = join(box.project, archiveName(findTarget(name), version));

    expect(await box.spawn([...unpack.split(" "), archive], { cwd })).toMatchObject({ code: 0, stderr: "" });
    expect(readdirSync(cwd).sort()).toEqual(["LICENSE", "THIRD-PARTY-NOTICES", executable]);
    expect(box.read(join(cwd, executable))).toBe(name);
    expect(statSync(join(cwd, executable)).mode & 0o100).toBe(0o100);
    expect(box.read(join(cwd, "THIRD-PARTY-NOTICES"))).toMatch(/^jsonc-parser \d.*Permission is hereby/ms);
    expect(box.read(join(cwd, "THIRD-PARTY-NOTICES"))).not.toMatch(/^typescript \d/m);
  });

  test("the formula pairs each system and CPU with its own archive and checksum", async () => {
    using box = new Sandbox();
    writeStandIns(box);
    await release(box, ["--index-only", "--base-url", "https://files.example/subrief/"]);

    const [, macos, linux] = box.read("subrief.rb").split(/on_macos|on_linux/);
    for (const [block, os] of [
      [macos, "darwin"],
      [linux, "linux"],
    ]) {
      for (const [clause, cpu] of [
        ["on_arm", "arm64"],
        ["on_intel", "x64"],
      ]) {
        const name = `subrief-${version}-${os}-${cpu}.tar.gz`;
        const sum = Bun.SHA256.hash(await Bun.file(join(box.project, name)).bytes(), "hex");
        expect(block).toContain(
          `${clause} do\n      url "https://files.example/subrief/${name}"\n      sha256 "${sum}"`,
        );
      }
    }
    expect(box.read("install.sh")).toContain("\nRELEASE_URL='https://files.example/subrief'\n");
    expect(box.read("install.ps1")).toContain("$ReleaseUrl = 'https://files.example/subrief'\n");
  });

  test("in a workflow, the address is the repository's releases page", async () => {
    using box = new Sandbox();
    writeStandIns(box);
    await release(box, ["--index-only"], {
      ...WORKFLOW,
      GITHUB_REF_TYPE: "tag",
      GITHUB_REF_NAME: `v${version}`,
    });
    expect(box.read("install.sh")).toContain("RELEASE_URL='https://git.example/owner/name/releases'");
    expect(box.read("subrief.rb")).toContain('homepage "https://git.example/owner/name"');
    expect(box.read("subrief.rb")).toContain(
      `"https://git.example/owner/name/releases/download/v${version}/subrief-`,
    );
  });

  test("without an address, none is invented", async () => {
    using box = new Sandbox();
    writeStandIns(box);
    expect((await release(box, ["--index-only"])).stdout).toContain("Without --base-url");
    expect(box.read("install.sh")).toContain("RELEASE_URL=''");
    expect(box.read("subrief.rb")).toContain(`url "file://${box.project}/subrief-`);
    expect(box.read("subrief.rb")).not.toContain("http");
  });

  test.each([
    [["--base-url", "https://files.example/it's"], {}, "--base-url must be"],
    [["--base-url", "files.example"], {}, "--base-url must be"],
    [["--target", "linux-riscv"], {}, 'no target "linux-riscv"'],
    [["--target", "windows-x64", "--aot"], {}, "--aot works only for this machine's own target"],
    [["--index-only"], {}, "has no archive"],
    [[], { GITHUB_REF_TYPE: "tag", GITHUB_REF_NAME: "v99.0.0" }, "The tag is v99.0.0 but package.json says"],
  ])("%j with %j is refused before anything is written", async (args, env, message) => {
    using box = new Sandbox();
    expect(await release(box, args, env)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(message),
    });
    expect(readdirSync(box.project)).toEqual([]);
  });
});

test.each([
  ["https://github.com/owner/name/releases", "1.2.3", false],
  ["https://github.com/owner/name/releases/download/v1.2.3", "1.2.3", false],
  ["https://files.example/subrief", "1.2.3-rc.1", false],
  ["https://github.com/owner/name/releases", "1.2.3-nightly", true],
  ["https://git.example/owner/name/releases", "1.2.3", true],
  ["https://files.example/subrief", "1.2.3", true],
])(
  "from %s, a formula for %s states its version only if Homebrew would misread it (%p)",
  (baseUrl, version, isStated) => {
    expect(renderFormula({ version, baseUrl, checksums: new Map() }).includes(`version "${version}"`)).toBe(
      isStated,
    );
  },
);

test.each([
  ["darwin-x64", 38e6],
  ["windows-x64", 48e6],
])("an archive for %s may have %d bytes, and a larger one is deleted with its tarball", (name, limit) => {
  using box = new Sandbox();
  const paths = [box.write("archive", ""), box.write("tarball", "")];
  truncateSync(paths[1], limit);
  enforceSizeLimit(findTarget(name), paths);
  truncateSync(paths[1], limit + 1);
  expect(() => enforceSizeLimit(findTarget(name), paths)).toThrow("over its limit");
  expect(readdirSync(box.project)).toEqual([]);
});

test("the release workflow builds every target, and publishes only a pushed tag", async () => {
  const workflow: any = Bun.YAML.parse(
    await Bun.file(join(PROJECT_ROOT, ".github/workflows/release.yml")).text(),
  );
  const built = workflow.jobs.build.strategy.matrix.include.map((job: any) => job.target);
  expect(built.sort()).toEqual(TARGETS.map(({ name }) => name).sort());
  // A rehearsal can be started on a tag too.
  expect(workflow.jobs.publish.if).toBe("github.event_name == 'push'");
});
