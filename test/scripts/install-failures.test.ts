import { describe, expect, test } from "bun:test";
import { chmodSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { canRun, INSTALLER, Machine, SHELLS, standIn } from "./installer-rig.ts";

for (const shell of SHELLS) {
  describe.skipIf(!canRun(shell))(
    `under ${shell.shell}, a failed upgrade says why and changes nothing`,
    () => {
      const fails = (name: string, reason: RegExp, spoil: (machine: Machine, archive: string) => unknown) =>
        test(name, async () => {
          using machine = new Machine(shell);
          machine.mirror.publish("1.0.0");
          expect(await machine.install()).toMatchObject({ code: 0 });
          await spoil(machine, machine.mirror.publish("2.0.0"));

          const { code, stdout, stderr } = await machine.install();
          chmodSync(machine.dir, 0o755);

          expect(stderr).toMatch(reason);
          expect(code).toBe(1);
          expect(stdout).not.toContain("Installed");
          expect(await machine.installedVersion()).toBe("subrief 1.0.0");
          expect(machine.calls()).toEqual(["install --global --yes --host claude"]);
          expect(machine.filesLeft()).toEqual(["subrief"]);
        });

      fails(
        "a wrong checksum",
        /checksum of subrief-2\.0\.0.* is [0-9a-f]{64}, not 0{64}/,
        ({ mirror }, archive) => mirror.files.set("SHA256SUMS", `${"0".repeat(64)}  ${archive}\n`),
      );
      fails("a cut download", /could not download http.*\.tar\.gz/, ({ mirror }, archive) =>
        mirror.cutShort.add(archive),
      );
      fails("a 404 for the archive", /could not download http.*\.tar\.gz.*404/s, ({ mirror }, archive) =>
        mirror.files.delete(archive),
      );
      fails("a 404 for the checksums", /could not download http.*SHA256SUMS.*404/s, ({ mirror }) =>
        mirror.files.delete("SHA256SUMS"),
      );
      fails("a login page in place of the checksums", /lists no archive of subrief for/, ({ mirror }) =>
        mirror.files.set("SHA256SUMS", "<html>Please sign in</html>"),
      );
      fails("an unknown system", /no build for Plan9/, (machine) => machine.fakeUname("Plan9", "x86_64"));
      fails("an unknown CPU", /no build for Linux on riscv64/, (machine) =>
        machine.fakeUname("Linux", "riscv64"),
      );
      fails("Windows", /run install\.ps1/, (machine) => machine.fakeUname("MINGW64_NT", "x86_64"));
      fails("an unwritable folder", /cannot write to .*my home\/\.local\/bin.*--dir/, ({ dir }) =>
        chmodSync(dir, 0o555),
      );
      fails("an executable that does not start", /does not run on this machine: no loader/, ({ mirror }) =>
        mirror.publish("2.0.0", { content: "#!/bin/sh\necho no loader >&2; exit 127\n" }),
      );
      fails("a registration that fails", /refused\n.*could not be registered.*back in place/s, ({ mirror }) =>
        mirror.publish("2.0.0", { content: standIn("2.0.0", "echo refused >&2; exit 1") }),
      );
      fails("a signal during registration", /interrupted.*back in place/s, ({ mirror }) =>
        mirror.publish("2.0.0", { content: standIn("2.0.0", 'kill -TERM "$PPID"') }),
      );
      // A BusyBox may find its own programs without PATH.
      if (shell.shell === "busybox") return;
      fails("no downloader", /install curl or wget/, ({ tools }) => rmSync(join(tools, shell.tools[0])));
      fails("no checksum program", /cannot verify/, ({ tools }) => rmSync(join(tools, shell.tools[1])));
    },
  );

  test.skipIf(!canRun(shell))(`under ${shell.shell}, a script that is cut off runs nothing`, async () => {
    using machine = new Machine(shell);
    machine.mirror.publish("1.0.0");
    const script = readFileSync(INSTALLER, "utf8").trimEnd();
    const spread = Array.from({ length: 20 }, (_, step) => Math.floor((script.length * step) / 20));
    const lastLines = Array.from({ length: 16 }, (_, back) => script.length - 1 - back);

    for (const length of [...spread, ...lastLines]) {
      const { stdout } = await machine.spawn([join(machine.tools, "sh")], { stdin: script.slice(0, length) });
      expect(stdout).toBe("");
    }
    expect(existsSync(machine.dir)).toBe(false);
    expect(await machine.install([], { stdin: script })).toMatchObject({ code: 0 });
  });
}
