import { describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, readlinkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { findTarget } from "../../build/targets.ts";
import { HOSTS } from "../../src/hosts/list.ts";
import { ANY_SHELL, canRun, Machine, standIn } from "./installer-rig.ts";

function machineOffering(version: string) {
  const machine = new Machine();
  machine.mirror.publish(version);
  return machine;
}

describe.skipIf(!canRun(ANY_SHELL))("install.sh", () => {
  test("announces the global scope, warns about PATH, and names a next command that works", async () => {
    using machine = machineOffering("1.0.0");
    const { code, stdout, stderr } = await machine.install();

    expect(code).toBe(0);
    expect(stdout).toContain("Registering the hooks globally");
    expect(stdout).toContain(`Installed subrief 1.0.0 at ${machine.binary}.`);
    expect(stderr).toContain(`${machine.dir} is not on your PATH`);
    await machine.sh(["-c", /^ {2}.* doctor$/m.exec(stdout)![0]]);
    await machine.sh(["-c", `${/export PATH=.*/.exec(stderr)![0]}; subrief status`]);
    expect(machine.calls()).toEqual(["install --global --yes --host claude", "doctor", "status"]);
    expect(machine.filesLeft()).toEqual(["subrief"]);
  });

  test("does not warn when the folder is on PATH, unless another subrief comes first", async () => {
    using machine = machineOffering("1.0.0");
    const env = { PATH: `${machine.tools}:${machine.dir}/` };
    expect(await machine.install([], { env })).toMatchObject({
      stderr: "",
      stdout: expect.stringContaining("\n  subrief doctor\n"),
    });
    await machine.fakeTool("subrief", "exit");
    expect((await machine.install([], { env })).stderr).toContain(`${machine.tools}/subrief comes first`);
  });

  test("--project registers in the folder that it was run from, and --no-register nowhere", async () => {
    using machine = new Machine();
    machine.mirror.publish("1.0.0", { content: standIn("1.0.0", 'echo "$PWD: $*" >>"$HOME/calls"') });
    expect((await machine.install(["--no-register"])).stdout).toMatch(/subrief' install\n$/);
    await machine.install(["--project"]);
    expect(machine.calls()).toEqual([`${machine.project}: install --project --yes --host claude`]);
  });

  test.each([
    [["--dir", "it's here"], "home/project/it's here"],
    [["--dir=~/apps/"], "my home/apps"],
  ])("%j chooses the folder", async (args, folder) => {
    using machine = machineOffering("1.0.0");
    const { stdout } = await machine.install(args);
    expect(stdout).toContain(`at ${join(machine.root, folder, "subrief")}.`);
    expect(await machine.sh(["-c", /^ {2}.* doctor$/m.exec(stdout)![0]])).toMatchObject({ code: 0 });
  });

  test.each([
    [["--dir"], "--dir needs a value"],
    [["--version", "--project"], "--version needs a value"],
    [["--host", "cursor"], "--host must be one of claude codex opencode copilot, not cursor"],
    [["--globl"], "unknown option --globl"],
  ])("%j is refused", async (args, message) => {
    using machine = machineOffering("1.0.0");
    expect(await machine.install(args)).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
    expect(existsSync(machine.dir)).toBe(false);
  });

  test("a releases page gives its latest version, or the one that --version names", async () => {
    using machine = new Machine();
    machine.mirror.publish("1.0.0-rc.1", { folder: "o/r/releases/download/v1.0.0-rc.1/" });
    machine.mirror.publish("2.0.0", { folder: "o/r/releases/latest/download/" });
    const env = { SUBRIEF_BASE_URL: `${machine.mirror.url}/o/r/releases/` };

    await machine.install([], { env });
    expect(await machine.installedVersion()).toBe("subrief 2.0.0");
    await machine.install(["--version", "v1.0.0-rc.1"], { env });
    expect(await machine.installedVersion()).toBe("subrief 1.0.0-rc.1");
  });

  test("a plain folder never gives another version than the one asked for", async () => {
    using machine = machineOffering("2.0.0");
    expect((await machine.install(["--version", "1.0.0"])).stderr).toContain("no archive of subrief 1.0.0");
    expect(await machine.install(["--version", "2.0.0"])).toMatchObject({ code: 0 });
  });

  test.each([
    ["darwin-arm64", { system: "Darwin", cpu: "arm64" }],
    ["darwin-x64", { system: "Darwin", cpu: "x86_64" }],
    ["darwin-arm64", { system: "Darwin", cpu: "x86_64", translated: 1 }],
    ["linux-x64", { system: "Linux", cpu: "x86_64", ldd: "ldd (GNU libc) 2.39" }],
    ["linux-arm64", { system: "Linux", cpu: "aarch64", ldd: "ldd (Debian GLIBC 2.36-9) 2.36" }],
    ["linux-x64-musl", { system: "Linux", cpu: "x86_64", ldd: "musl libc (x86_64)" }],
    ["linux-arm64-musl", { system: "Linux", cpu: "aarch64", ldd: "musl libc (aarch64)" }],
  ])("chooses %s for %j", async (name, { system, cpu, translated = 0, ldd = "" }: any) => {
    using machine = new Machine();
    machine.fakeUname(system, cpu);
    await machine.fakeTool("sysctl", `echo ${translated}`);
    await machine.fakeTool("ldd", `echo '${ldd}' >&2; exit 1`);
    machine.mirror.publish("1.0.0", { target: findTarget(name) });
    expect(await machine.install()).toMatchObject({ code: 0 });
  });

  test("a failed first install leaves no executable, and a failed upgrade puts a link back as a link", async () => {
    using machine = new Machine();
    machine.mirror.publish("2.0.0", { content: standIn("2.0.0", "exit 1") });
    expect(await machine.install()).toMatchObject({ code: 1 });
    expect(readdirSync(machine.dir)).toEqual([]);

    symlinkSync("../elsewhere/subrief", machine.binary);
    expect(await machine.install()).toMatchObject({ code: 1 });
    expect(readlinkSync(machine.binary)).toBe("../elsewhere/subrief");
  });

  test("the user's BUN_OPTIONS does not reach the executable", async () => {
    using machine = new Machine();
    machine.mirror.publish("1.0.0", { content: standIn("1.0.0", '[ -z "$BUN_OPTIONS" ]') });
    expect(await machine.install([], { env: { BUN_OPTIONS: "--hot" } })).toMatchObject({ code: 0 });
  });

  test("--uninstall removes the hooks, then the executable, and can be repeated", async () => {
    using machine = machineOffering("1.0.0");
    await machine.install(["--no-register"]);
    expect(await machine.install(["--uninstall", "--project"])).toMatchObject({ code: 0 });
    expect(await machine.install(["--uninstall"])).toMatchObject({ code: 0 });
    expect(machine.calls()).toEqual(["uninstall --global --project --yes --host claude"]);
    expect(machine.filesLeft()).toEqual([]);
  });

  test("--host registers with that host alone, and names it in the next command", async () => {
    using machine = machineOffering("1.0.0");
    const { stdout } = await machine.install(["--host", "codex"]);
    expect(stdout).toContain("start a new Codex CLI session");
    expect(stdout).toMatch(/Also found Claude Code, .* install --global\n/);
    await machine.sh(["-c", /^ {2}.* doctor.*/m.exec(stdout)![0]]);
    expect(machine.calls()).toEqual(["install --global --yes --host codex", "doctor --host codex"]);
  });

  test("mentions the hosts that it finds by folder or program, and unregisters them before it deletes the executable", async () => {
    using machine = machineOffering("1.0.0");
    expect((await machine.install()).stdout).not.toContain("Also found");
    machine.write(join(machine.userHome, ".codex/config.toml"), "");
    await machine.fakeTool("opencode", "exit");
    expect((await machine.install(["--no-register"])).stdout).toMatch(
      /Also found Codex CLI, .* --host codex\nAlso found OpenCode, .* --host opencode\n/,
    );
    await machine.install(["--uninstall"]);
    expect(machine.calls()).toEqual([
      "install --global --yes --host claude",
      "uninstall --global --yes --host claude",
      "uninstall --global --yes --host codex",
      "uninstall --global --yes --host opencode",
    ]);
  });

  test.each([...HOSTS])(
    "knows the host $name by the title and the folder that the executable does",
    async (host) => {
      using machine = machineOffering("1.0.0");
      mkdirSync(host.findWorkspace(machine.env, machine.project).globalDir, { recursive: true });
      const { stdout } = await machine.install([
        "--no-register",
        `--host=${host.name === "claude" ? "codex" : "claude"}`,
      ]);
      expect(stdout).toContain(`Also found ${host.title},`);
    },
  );

  test("knows Copilot CLI by its name and by COPILOT_HOME", async () => {
    using machine = machineOffering("1.0.0");
    expect((await machine.install(["--host", "copilot"])).stdout).toContain("a new Copilot CLI session");
    await machine.install(["--uninstall"], { env: { COPILOT_HOME: machine.project } });
    expect(machine.calls()).toEqual([
      "install --global --yes --host copilot",
      "uninstall --global --yes --host claude",
      "uninstall --global --yes --host copilot",
    ]);
  });

  test("an install stands although its temporary files cannot be deleted", async () => {
    using machine = machineOffering("1.0.0");
    await machine.fakeTool("rm", "exit 1");
    expect(await machine.install()).toMatchObject({ code: 0 });
    expect(await machine.installedVersion()).toBe("subrief 1.0.0");
  });

  test("--uninstall keeps the executable while its hooks cannot be removed", async () => {
    using machine = new Machine();
    machine.mirror.publish("1.0.0", { content: standIn("1.0.0", "exit 1") });
    await machine.install(["--no-register"]);
    expect(await machine.install(["--uninstall"])).toMatchObject({ code: 1 });
    expect(machine.filesLeft()).toEqual(["subrief"]);
    expect(await machine.install(["--uninstall", "--no-register"])).toMatchObject({ code: 0 });
    expect(machine.filesLeft()).toEqual([]);
  });
});
