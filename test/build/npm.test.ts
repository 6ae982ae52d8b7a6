import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { tarballName, writeLauncherPackage, writePlatformPackage } from "../../build/npm/packages.ts";
import { HOST, TARGETS } from "../../build/targets.ts";
import { version } from "../../package.json";
import { delegateOnce, expectBothDirections } from "../e2e/delegate-once.ts";
import { FACT, savedCopy } from "../e2e/story.ts";
import { CLIENTS } from "../support/client/client.ts";
import { summarisedReport } from "../support/client/replies.ts";
import { throughRelay } from "../support/isolation.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { hasTool } from "../support/tools.ts";

let release: Sandbox;

/** A user who has Node and npm, and a registry that holds only the release. */
class NodeUser extends Sandbox {
  /** Runs a command with Node on its PATH. Other commands get the sandbox's PATH, where `node` only fails. */
  withRegistry(...command: string[]) {
    const PATH = `${join(this.root, "node")}:/usr/bin:/bin`;
    const env = { PATH, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1", DISABLE_AUTOUPDATER: "1" };
    return this.spawn(throughRelay(join(import.meta.dir, "registry.ts"), release.project, ...command), {
      env,
    });
  }

  constructor() {
    super();
    for (const folder of ["node", "no-node"]) mkdirSync(join(this.root, folder));
    for (const tool of ["node", "npm", "npx"]) symlinkSync(Bun.which(tool)!, join(this.root, "node", tool));
    symlinkSync(Bun.which("false")!, join(this.root, "no-node", "node"));
    this.env.PATH = `${join(this.root, "no-node")}:${this.env.PATH}`;
  }

  /** Installs the plugin from the release's marketplace, and returns its folder. */
  async installPlugin() {
    for (const args of [
      ["marketplace", "add", release.project],
      ["install", "subrief@subrief"],
    ]) {
      expect(await this.withRegistry(CLIENTS.current, "plugin", ...args)).toMatchObject({ code: 0 });
    }
    const { plugins } = JSON.parse(this.read(join(this.config, "plugins/installed_plugins.json")));
    return plugins["subrief@subrief"][0].installPath;
  }
}

describe.skipIf(process.platform === "win32" || !hasTool("npm"))("the npm packages", () => {
  beforeAll(() => {
    release = new Sandbox();
    const standIn = release.write("../stand-in", "another platform's executable");
    for (const target of TARGETS) {
      writePlatformPackage(release.project, target, target.name === HOST.name ? BINARY : standIn, {
        isQuick: true,
      });
    }
    writeLauncherPackage(release.project, TARGETS);
  });
  afterAll(() => release[Symbol.dispose]());

  test("none has a script, the launcher is small, and its lock file names no registry", async () => {
    const tarballs = readdirSync(release.project).filter((name) => name.endsWith(".tgz"));
    const open = (name: string) =>
      new Bun.Archive(readFileSync(join(release.project, name))).files("**/*.json");
    expect(tarballs).toHaveLength(TARGETS.length + 1);
    for (const name of tarballs) {
      const manifest = await (await open(name)).get("package/package.json")!.json();
      expect(tarballName(manifest.name)).toBe(name);
      expect(manifest).not.toHaveProperty("scripts");
    }
    const launcher = tarballName("subrief");
    expect(Bun.file(join(release.project, launcher)).size).toBeLessThan(50_000);
    expect(await (await open(launcher)).get("package/npm-shrinkwrap.json")!.text()).not.toContain("://");
  });

  test("npx runs the demo outside the checkout", async () => {
    using user = new NodeUser();
    const demo = await user.withRegistry("npx", "--yes", "--ignore-scripts", "subrief", "demo");
    expect(demo).toMatchObject({ code: 0, stdout: expect.stringContaining("report") });
  });

  test("they install from files, and the launcher passes on arguments, input and the exit status", async () => {
    using user = new NodeUser();
    const files = ["subrief", `subrief-${HOST.name}`].map((name) => join(release.project, tarballName(name)));
    expect(await user.withRegistry("npm", "install", "--offline", "--prefix", ".", ...files)).toMatchObject({
      code: 0,
    });
    const launcher = [Bun.which("node")!, join(user.project, "node_modules/.bin/subrief")];

    const env = { BUN_BE_BUN: "1" };
    expect((await user.spawn([...launcher, "--version"], { env })).stdout).toContain(version);
    expect(await user.spawn([...launcher, "no such command"])).toEqual(await user.run(["no such command"]));
    const executable = user.write(
      `node_modules/subrief-${HOST.name}/bin/subrief`,
      "#!/bin/sh\ncat; exit 7\n",
    );
    expect(await user.spawn(launcher, { stdin: "input" })).toEqual({ code: 7, stdout: "input", stderr: "" });

    rmSync(executable);
    expect(await user.spawn(launcher)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`the package subrief-${HOST.name} is missing`),
    });
  });

  test("the plugin carries this platform's executable, and works with neither subrief nor Node on PATH", async () => {
    using user = new NodeUser();
    const plugin = await user.installPlugin();
    const carried = readdirSync(join(plugin, "node_modules")).filter((name) => !name.startsWith("."));
    expect(carried).toEqual([`subrief-${HOST.name}`]);
    expect(existsSync(join(user.home, ".local/bin/subrief"))).toBe(false);
    expectBothDirections(user, await delegateOnce(user));
  });

  test("the plugin's command hooks work without the mod, and are silent without the executable", async () => {
    using user = new NodeUser();
    const plugin = await user.installPlugin();
    const hooksFile = join(plugin, "hooks/hooks.json");
    const { hooks } = JSON.parse(user.read(hooksFile));
    user.write(hooksFile, { hooks });

    const api = await delegateOnce(user);
    expect(api.seen("worker")).toContain(FACT);
    expect(api.seen("main")).not.toContain("POOL-DETAIL");
    expect(api.seen("main")).toContain(savedCopy(user, "POOL", summarisedReport("POOL")));

    rmSync(join(plugin, "node_modules"), { recursive: true });
    const line = ["/bin/sh", "-c", hooks.SubagentStart[0].hooks[0].command];
    const options = { stdin: "{}", env: { CLAUDE_PLUGIN_ROOT: plugin } };
    expect(await user.spawn(line, options)).toEqual({ code: 0, stdout: "", stderr: "" });
  });
});
