import { describe, expect, test } from "bun:test";
import { cpSync, existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { PROJECT_ROOT } from "../../build/compile.ts";
import { writeIndex } from "../../build/release-files.ts";
import { HOST } from "../../build/targets.ts";
import { useHostRelease } from "../scripts/host-release.ts";
import { ANY_SHELL, canRun, INSTALLER, Machine, SHELLS } from "../scripts/installer-rig.ts";
import { Sandbox } from "../support/sandbox.ts";
import { hasTool } from "../support/tools.ts";
import { delegateOnce, expectBothDirections } from "./delegate-once.ts";

describe.skipIf(!canRun(ANY_SHELL))("a release of the real executable", () => {
  const release = useHostRelease();

  function machineWithRelease(shell = ANY_SHELL) {
    const machine = new Machine(shell);
    writeIndex(release.folder, machine.mirror.url);
    machine.mirror.serveFolder(release.folder);
    return machine;
  }

  test("curl | sh installs for an ordinary user, the host runs both directions, and --uninstall undoes it", async () => {
    using machine = machineWithRelease();
    delete machine.env.SUBRIEF_BASE_URL;
    const original = '{ "permissions": { "allow": ["Bash(ls)"] } }\n';
    machine.write(machine.settings, original);
    const pipeline = `curl -fsSL ${machine.mirror.url}/install.sh | sh`;

    expect(await machine.sh(["-c", pipeline])).toMatchObject({ code: 0 });
    expect(statSync(machine.binary).uid).not.toBe(0);
    expect(machine.read(machine.settings)).toContain(machine.binary);
    expectBothDirections(machine, await delegateOnce(machine, { mode: "auto" }));

    expect(await machine.sh(["-c", `${pipeline} -s -- --uninstall`])).toMatchObject({ code: 0 });
    expect(existsSync(machine.binary)).toBe(false);
    expect(machine.read(machine.settings)).toBe(original);
  });

  test("--uninstall names the config that stays, and no command of the executable that it deleted", async () => {
    using machine = machineWithRelease();
    await machine.install();
    const config = machine.write(join(machine.config, "subrief.json"), { enabled: true });

    const { code, stdout } = await machine.install(["--uninstall"]);
    expect(code).toBe(0);
    expect(stdout).toContain(`Delete ${config} if`);
    expect(stdout).not.toContain("purge");
  });

  test("the demo runs after an install from a release's folder, whose address does not answer", async () => {
    using machine = new Machine();
    delete machine.env.SUBRIEF_BASE_URL;
    writeIndex(release.folder, machine.mirror.url);
    cpSync(release.folder, join(machine.root, "release"), { recursive: true });

    expect(await machine.sh([join(machine.root, "release/install.sh")])).toMatchObject({ code: 0 });
    expect(await machine.spawn([machine.binary, "demo"])).toMatchObject({ code: 0, stderr: "" });
  });

  test("running it again keeps the config and a disabled state", async () => {
    using machine = machineWithRelease();
    await machine.install();
    const config = join(machine.config, "subrief.json");
    machine.write(config, { enabled: false, passTokens: 777 });

    expect(await machine.install()).toMatchObject({ code: 0 });
    expect(JSON.parse(machine.read(config))).toMatchObject({ enabled: false, passTokens: 777 });
  });

  for (const shell of SHELLS) {
    test.skipIf(!canRun(shell))(
      `under ${shell.shell}, no hook fails during an upgrade, or one that broken settings stop`,
      async () => {
        using machine = machineWithRelease(shell);
        expect(await machine.install()).toMatchObject({ code: 0 });
        const first = statSync(machine.binary).ino;
        await using hooks = await keepCallingHook(machine);

        expect(await machine.install()).toMatchObject({ code: 0 });
        const second = statSync(machine.binary).ino;
        machine.write(machine.settings, '{ "hooks": ');
        const refused = await machine.install();
        const answers = await hooks.stop();

        expect(second).not.toBe(first);
        expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining(machine.settings) });
        expect(machine.read(machine.settings)).toBe('{ "hooks": ');
        expect(statSync(machine.binary).ino).toBe(second);
        expect(answers.length).toBeGreaterThan(2);
        for (const answer of answers) {
          expect(answer).toEqual({
            code: 0,
            stderr: "",
            stdout: expect.stringContaining("[subrief] Report budget"),
          });
        }
      },
    );
  }

  test.skipIf(!hasTool("ruby") || HOST.musl)(
    "the formula is valid Ruby, installs, and passes its own test",
    async () => {
      using box = new Sandbox();
      writeIndex(release.folder, undefined);
      const [ruby, formula] = [Bun.which("ruby")!, join(release.folder, "subrief.rb")];
      expect(await box.spawn([ruby, "-wc", formula])).toEqual({ code: 0, stdout: "Syntax OK\n", stderr: "" });

      const standIn = join(PROJECT_ROOT, "test/build/homebrew-stand-in.rb");
      const brew = await box.spawn([ruby, standIn, formula, box.home, HOST.os, HOST.cpu]);
      expect(brew).toMatchObject({
        code: 0,
        stdout: expect.stringContaining("found [subrief] Report budget"),
      });
      expect(brew.stdout).toContain("subrief install");
      expect(box.read(join(box.home, "completions/zsh"))).toStartWith("#compdef subrief");
    },
  );
});

test.skipIf(!canRun(ANY_SHELL))(
  "run from this checkout with only Bun, the installer builds and installs it",
  async () => {
    using machine = new Machine();
    machine.addTool("bun", process.execPath);
    delete machine.env.SUBRIEF_BASE_URL;

    expect(await machine.spawn(["sh", INSTALLER])).toMatchObject({ code: 0 });
    expectBothDirections(machine, await delegateOnce(machine));
  },
);

/** Runs the registered SubagentStart command back to back until stopped, and collects the answers. */
async function keepCallingHook(machine: Machine) {
  const { command } = JSON.parse(machine.read(machine.settings)).hooks.SubagentStart[0].hooks[0];
  const shell = [...(await machine.asOrdinaryUser()), "/bin/sh", "-c", command];
  const payload = {
    hook_event_name: "SubagentStart",
    session_id: "session",
    transcript_path: join(machine.config, "session.jsonl"),
    cwd: machine.project,
    agent_type: "general-purpose",
  };
  const answers: unknown[] = [];
  let isRunning = true;
  const calls = (async () => {
    while (isRunning) {
      answers.push(
        await machine.spawn(shell, { stdin: JSON.stringify({ ...payload, agent_id: `a${answers.length}` }) }),
      );
    }
  })();
  const stop = async () => {
    isRunning = false;
    await calls;
    return answers;
  };
  return { stop, [Symbol.asyncDispose]: stop };
}
