import { expect, test } from "bun:test";
import { chmodSync, existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { OpenCodeSandbox } from "../../support/opencode/client.ts";
import { BINARY } from "../../support/sandbox.ts";

import { writeDatabase } from "./messages.ts";

const PROJECT_PLUGIN = ".opencode/plugins/subrief.js";
const LOCAL_PLUGIN = ".opencode/plugins/subrief.local.js";

const filesIn = (folder: string) => readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
const statusOf = async (sandbox: OpenCodeSandbox, env = {}) =>
  JSON.parse((await sandbox.run(["status", "--json", "--host", "opencode"], { env })).stdout);

test("install warns of the slow start until the client has its package, and a dry run writes nothing", async () => {
  using sandbox = new OpenCodeSandbox();
  expect(await sandbox.subrief(["install", "--global", "--dry-run"])).toContain("npm_config_offline=true");
  expect(existsSync(sandbox.globalDir)).toBe(false);
  sandbox.write(join(sandbox.globalDir, "node_modules/@opencode-ai/plugin/package.json"), {});
  expect(await sandbox.subrief(["install", "--global", "--dry-run"])).not.toContain("npm_config_offline");
});

test("purge leaves the client's folder as install found it, even with a config that does not parse", async () => {
  using sandbox = new OpenCodeSandbox();
  const config = sandbox.write(join(sandbox.globalDir, "opencode.json"), "{ broken");
  sandbox.write(join(sandbox.globalDir, "plugins", "mine.js"), "");
  const before = filesIn(sandbox.globalDir);
  await sandbox.subrief(["install", "--global", "--yes"]);
  expect((await statusOf(sandbox)).effective).toBe(true);
  expect(await sandbox.subrief(["install", "--global", "--yes"])).toContain("Nothing to change.");
  await sandbox.subrief(["purge", "--global", "--yes"]);
  expect([filesIn(sandbox.globalDir), sandbox.read(config), filesIn(sandbox.config)]).toEqual([
    before,
    "{ broken",
    [],
  ]);
});

test("a project's plugin holds no path of this machine, and stays when the local one goes", async () => {
  using sandbox = new OpenCodeSandbox();
  await sandbox.subrief(["install", "--project", "--local", "--yes"]);
  const holdsPath = (file: string) => /sbx-|"binary"/.test(sandbox.read(file));
  expect([holdsPath(PROJECT_PLUGIN), holdsPath(LOCAL_PLUGIN)]).toEqual([false, true]);
  await sandbox.subrief(["uninstall", "--local", "--yes"]);
  expect(filesIn(join(sandbox.project, ".opencode", "plugins"))).toEqual(["subrief.js"]);
  expect((await statusOf(sandbox)).scopes).toMatchObject([
    { state: "absent" },
    { state: "installed", stale: false },
    { state: "absent" },
  ]);
});

test("git is offered a project's plugin, and nothing that holds a path of this machine", async () => {
  using sandbox = new OpenCodeSandbox();
  sandbox.addProject("project");
  await sandbox.subrief(["install", "--project", "--local", "--yes"]);
  const { stdout } = await sandbox.spawn(["git", "ls-files", "--others", "--exclude-standard"]);
  const offered = stdout.trim().split("\n");
  expect(offered.filter((file) => file.includes("plugins"))).toEqual([PROJECT_PLUGIN]);
  expect(
    offered.filter((file) => [BINARY, sandbox.root].some((path) => sandbox.read(file).includes(path))),
  ).toEqual([]);
});

test("a project's own .gitignore beside its plugins is left alone", async () => {
  using sandbox = new OpenCodeSandbox();
  const own = sandbox.write(".opencode/plugins/.gitignore", "*.log\n");
  expect(await sandbox.subrief(["install", "--local", "--yes"])).toContain("subrief.local.js out of git");
  await sandbox.subrief(["uninstall", "--local", "--yes"]);
  expect(sandbox.read(own)).toBe("*.log\n");
});

test("the home folder is no project, since the client loads its .opencode everywhere", async () => {
  using sandbox = new OpenCodeSandbox();
  await expect(sandbox.subrief(["install", "--project", "--yes"], sandbox.home)).rejects.toThrow("--global");
});

test("a plugin of another release is stale until it is upgraded, and other line ends are not", async () => {
  using sandbox = new OpenCodeSandbox();
  await sandbox.subrief(["install", "--project", "--yes"]);
  const written = sandbox.read(PROJECT_PLUGIN);
  sandbox.write(PROJECT_PLUGIN, written.replaceAll("\n", "\r\n"));
  expect((await statusOf(sandbox)).scopes[1].stale).toBe(false);
  sandbox.write(PROJECT_PLUGIN, `${written}// Older.\n`);
  expect((await statusOf(sandbox)).scopes[1].stale).toBe(true);
  await sandbox.subrief(["upgrade", "--project", "--yes"]);
  expect(sandbox.read(PROJECT_PLUGIN)).toBe(written);
});

test("someone else's file of the same name, and a plugin that the person has taken over, are left alone", async () => {
  using sandbox = new OpenCodeSandbox();
  sandbox.write(PROJECT_PLUGIN, "// Mine.\n");
  await expect(sandbox.subrief(["install", "--project", "--yes"])).rejects.toThrow(
    "subrief.js: it is not subrief's file",
  );
  expect(filesIn(join(sandbox.project, ".opencode"))).toHaveLength(2);

  await sandbox.subrief(["install", "--local", "--yes"]);
  const edited = sandbox.read(LOCAL_PLUGIN).replace(/.*\n/, "");
  sandbox.write(LOCAL_PLUGIN, edited);
  await sandbox.subrief(["upgrade", "--local", "--yes"]);
  await expect(sandbox.subrief(["uninstall", "--local", "--yes"])).rejects.toThrow("it holds your own edits");
  expect(sandbox.read(LOCAL_PLUGIN)).toBe(edited);
});

test.each(["OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG"])(
  "status says that %s keeps the plugin from loading",
  async (name) => {
    using sandbox = new OpenCodeSandbox();
    await sandbox.subrief(["install", "--project", "--yes"]);
    expect(await statusOf(sandbox, { [name]: "1" })).toMatchObject({
      effective: false,
      reason: expect.stringContaining(name),
    });
  },
);

test.skipIf(process.platform === "win32")(
  "doctor finds an executable that does not answer, and runs none from the project",
  async () => {
    using sandbox = new OpenCodeSandbox();
    await sandbox.subrief(["install", "--local", "--yes"]);
    const written = sandbox.read(LOCAL_PLUGIN);
    const doctorWith = async (path: string) => {
      chmodSync(sandbox.write(path, `#!/bin/sh\n: >'${path}.ran'\n`), 0o755);
      sandbox.write(LOCAL_PLUGIN, written.replace(BINARY, path));
      const { stdout } = await sandbox.run(["doctor", "--host", "opencode"]);
      return [stdout.replace(/\s+/g, " "), existsSync(`${path}.ran`)];
    };
    expect(await doctorWith(join(sandbox.home, "old"))).toEqual([
      expect.stringContaining("lacks the report budget"),
      true,
    ]);
    expect(await doctorWith(join(sandbox.project, "tool"))).toEqual([
      expect.stringContaining("was not run"),
      false,
    ]);
  },
);

test("a command that names no host says that subrief is set up for this one", async () => {
  using sandbox = new OpenCodeSandbox();
  await sandbox.subrief(["install", "--global", "--yes"]);
  for (const command of ["uninstall", "upgrade"]) {
    const { stdout, stderr } = await sandbox.run([command, "--yes"]);
    expect(stdout + stderr).toContain(`subrief ${command} --host opencode`);
  }
});

test("under OpenCode 2, a plugin file with only the hooks of version 1 is not effective until the upgrade", async () => {
  using sandbox = new OpenCodeSandbox();
  await sandbox.subrief(["install", "--project", "--yes"]);
  using database = writeDatabase(join(sandbox.home, ".local/share/opencode/opencode.db"), [
    { id: "ses_a", directory: "/elsewhere", messages: [] },
  ]);
  database.run("alter table session add version default '2.2.5'");
  const [mark, launch] = sandbox.read(PROJECT_PLUGIN).split("\n");
  sandbox.write(PROJECT_PLUGIN, `${mark}\n${launch}\nexport const Subrief = async () => ({});\n`);
  const binary = { PATH: dirname(BINARY) };
  expect(await statusOf(sandbox, binary)).toMatchObject({
    effective: false,
    reason: expect.stringContaining("subrief upgrade"),
  });
  await sandbox.subrief(["upgrade", "--project", "--yes"]);
  expect((await statusOf(sandbox, binary)).effective).toBe(true);
});
