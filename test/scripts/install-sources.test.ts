import { describe, expect, test } from "bun:test";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { packArchive } from "../../build/archive.ts";
import { HOST } from "../../build/targets.ts";
import { hasTool } from "../support/tools.ts";
import { ANY_SHELL, canRun, INSTALLER, Machine, standIn } from "./installer-rig.ts";

const NO_MIRROR = { env: { SUBRIEF_BASE_URL: undefined } };
// In place of Node or Bun: "builds" by naming the file `built` of the checkout whose bootstrap it is given.
const BUILDER = 'echo "$(dirname "$1")/../built"';

function writeCheckout(machine: Machine, version: string) {
  const checkout = join(machine.root, "a checkout");
  machine.write(join(checkout, "scripts/install.sh"), readFileSync(INSTALLER));
  machine.write(join(checkout, "scripts/bootstrap.mjs"), "");
  machine.write(join(checkout, "built"), standIn(version));
  return checkout;
}

describe.skipIf(!canRun(ANY_SHELL))("where install.sh gets the executable", () => {
  test("piped with no address, it says so, even inside a checkout", async () => {
    using machine = new Machine();
    const cwd = join(writeCheckout(machine, "1.0.0"), "scripts");
    const { code, stderr } = await machine.install([], { ...NO_MIRROR, cwd });
    expect(stderr).toContain("no download address. Set SUBRIEF_BASE_URL");
    expect(code).toBe(1);
  });

  test("beside a release's files, it installs those", async () => {
    using machine = new Machine();
    machine.mirror.publish("1.0.0");
    for (const [name, content] of machine.mirror.files) machine.write(join(machine.root, name), content);
    await machine.sh([machine.script], NO_MIRROR);
    expect(await machine.installedVersion()).toBe("subrief 1.0.0");
  });

  test("a stamped copy takes the archive beside it, and goes to its address only without one", async () => {
    using machine = new Machine();
    const stamp = `RELEASE_URL='${machine.mirror.url}'`;
    machine.write(machine.script, machine.read(machine.script).replace("RELEASE_URL=''", stamp));
    const archive = machine.mirror.publish("1.0.0");
    for (const [name, content] of machine.mirror.files) machine.write(join(machine.root, name), content);
    machine.mirror.publish("2.0.0");

    await machine.sh([machine.script], NO_MIRROR);
    expect(await machine.installedVersion()).toBe("subrief 1.0.0");
    rmSync(join(machine.root, archive));
    await machine.sh([machine.script], NO_MIRROR);
    expect(await machine.installedVersion()).toBe("subrief 2.0.0");
  });

  test.each([[["node", "npm"]], [["bun"]]])("in a checkout, it builds with %j", async (tools) => {
    using machine = new Machine();
    for (const tool of tools) await machine.fakeTool(tool, BUILDER);
    await machine.sh(["scripts/install.sh"], { ...NO_MIRROR, cwd: writeCheckout(machine, "1.0.0") });
    expect(await machine.installedVersion()).toBe("subrief 1.0.0");
    expect(machine.calls()).toEqual(["install --global --yes --host claude"]);
  });

  test("a build that fails installs nothing", async () => {
    using machine = new Machine();
    await machine.fakeTool("bun", "echo type error >&2; exit 1");
    const { stderr } = await machine.sh(
      [join(writeCheckout(machine, "1.0.0"), "scripts/install.sh")],
      NO_MIRROR,
    );
    expect(stderr).toMatch(/type error\n.*the build failed/);
    expect(machine.filesLeft()).toEqual([]);
  });

  test("with neither Node nor Bun, it takes the pinned Bun from the user's registry and checks it", async () => {
    using machine = new Machine({ shell: "sh", tools: ["curl", "openssl"] });
    const checkout = writeCheckout(machine, "1.0.0");
    const name = `bun-${HOST.name.replace("arm64", "aarch64")}`;
    const content = Buffer.from(`#!/bin/sh\n${BUILDER}\n`);
    const tarball = packArchive("bun.tgz", [{ name: "package/bin/bun", content, mode: 0o755 }]);
    const entry = { version: "9.9.9", integrity: `sha512-${Bun.SHA512.hash(tarball, "base64")}` };
    machine.write(join(checkout, "package-lock.json"), {
      packages: { [`node_modules/@oven/${name}`]: entry },
    });
    const install = () => machine.sh([join(checkout, "scripts/install.sh")], NO_MIRROR);

    expect((await install()).stderr).toContain("building needs Node with npm, or Bun");
    machine.write(join(machine.userHome, ".npmrc"), `registry=${machine.mirror.url}/\n`);
    machine.mirror.files.set(`@oven/${name}/-/${name}-9.9.9.tgz`, "something else");
    expect((await install()).stderr).toContain("the checksum of Bun 9.9.9 is not the one in");
    machine.mirror.files.set(`@oven/${name}/-/${name}-9.9.9.tgz`, tarball);
    await install();
    expect(await machine.installedVersion()).toBe("subrief 1.0.0");
    expect(machine.filesLeft()).toEqual(["subrief"]);
  });

  test.skipIf(!hasTool("git"))("--git builds the default branch, or the tag of --version", async () => {
    using machine = new Machine();
    machine.addTool("git");
    await machine.fakeTool("bun", BUILDER);
    const commit = "git add -A && git -c user.name=test -c user.email=test@localhost commit -qm test";
    const cwd = writeCheckout(machine, "1.0.0");
    await machine.sh(["-c", `git init -q && ${commit} && git tag v1.0.0`], { cwd });
    writeCheckout(machine, "2.0.0");
    await machine.sh(["-c", commit], { cwd });

    await machine.install(["--git", `file://${cwd}`]);
    expect(await machine.installedVersion()).toBe("subrief 2.0.0");
    await machine.install(["--git", cwd, "--version", "1.0.0"]);
    expect(await machine.installedVersion()).toBe("subrief 1.0.0");
    expect((await machine.install(["--git", `${cwd}-gone`])).stderr).toContain("could not clone");
    expect(machine.filesLeft()).toEqual(["subrief"]);
  });
});
