import { describe, expect, test } from "bun:test";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DEFAULT_HOST, HOSTS } from "../../../src/hosts/list.ts";
import { IS_WINDOWS, SetupBox } from "../../setup/support.ts";
import { converse } from "./terminal.ts";

const OTHERS = HOSTS.filter((host) => host !== DEFAULT_HOST);
const ADVICE = /subrief (?:install|upgrade|enable|disable|uninstall|doctor|status|config)\b(?: [-\w]+)*/g;

describe.skipIf(IS_WINDOWS).each(OTHERS)("for $title", (host) => {
  const folderIn = (box: SetupBox) => host.findWorkspace(box.env, box.project).globalDir;

  test("a bare subrief offers to set it up, and not a default host that is not there", async () => {
    using box = new SetupBox();
    rmSync(box.config, { recursive: true, force: true });
    mkdirSync(folderIn(box), { recursive: true });
    const { raw } = await converse(box, [], { answers: [["Install it now?", "n"]] });
    expect(raw).toContain(`--host ${host.name}`);
    expect(raw).not.toContain(DEFAULT_HOST.title);
  });

  test("plain status and doctor show it once it is set up, and never say that subrief is not installed", async () => {
    using box = new SetupBox();
    await box.ok(`install --global --yes --host ${host.name}`);
    expect(await box.ok("config set passTokens 640 --global")).toContain(`here for ${DEFAULT_HOST.title}.`);
    expect((await box.status()).host).toBe(host.name);
    for (const command of ["status", "doctor"]) {
      const { stdout } = await box.cli(command);
      expect(stdout).toContain(host.title);
      expect(stdout).not.toContain("not installed");
    }
    await box.ok("install --global");
    expect((await box.ok("status")).match(/^Effective/gm)).toHaveLength(2);
  });

  test("every command that is advised carries --host", async () => {
    using box = new SetupBox();
    const advised: string[] = [];
    const run = async (...lines: string[]) => {
      for (const line of lines) {
        const { stdout, stderr } = await box.cli(`${line} --host ${host.name}`);
        const ownLines = `${stdout}${stderr}`.replace(/^Also found.*/gm, "");
        expect(ownLines).not.toContain(DEFAULT_HOST.title);
        advised.push(...(ownLines.match(ADVICE) ?? []));
      }
    };
    await run(
      "stats",
      "status",
      "doctor",
      "enable",
      "upgrade --global",
      "install --global --project",
      "doctor",
    );
    await run("disable --project", "enable --global", "install --project", "doctor");
    rmSync(join(folderIn(box), "skills"), { recursive: true });
    await run("status", "doctor");
    expect(new Set(advised.map((command) => command.split(" ")[1]))).toEqual(
      new Set(["status", "install", "doctor", "disable", "enable", "upgrade", "config"]),
    );
    expect(advised.filter((command) => !command.endsWith(` --host ${host.name}`))).toEqual([]);
  });

  test("status and audit mention it once it is there, and change nothing", async () => {
    using box = new SetupBox();
    await box.ok("install --global");
    for (const command of ["status", "audit"]) expect(await box.ok(command)).not.toContain(host.title);
    mkdirSync(folderIn(box), { recursive: true });
    const before = box.snapshot();
    const advice = new RegExp(`Also found: ${host.title}, without subrief. To add it: subrief (.*)`).exec(
      await box.ok("status"),
    );
    expect(await box.ok("audit")).toContain(`To audit it: subrief audit --host ${host.name}`);
    expect(box.snapshot()).toEqual(before);

    await box.ok(advice![1]);
    expect(await box.status()).toMatchObject({
      host: DEFAULT_HOST.name,
      otherHosts: [{ name: host.name, title: host.title, registered: true }],
    });
  });

  test("its program on PATH is enough to be mentioned", async () => {
    using box = new SetupBox();
    box.script(join(box.root, "bin", host.name), "exit 1");
    const { otherHosts } = await box.status({ env: { PATH: join(box.root, "bin") } });
    expect(otherHosts).toEqual([{ name: host.name, title: host.title, registered: false }]);
  });
});
