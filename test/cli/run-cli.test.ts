import { expect, test } from "bun:test";
import { join } from "node:path";
import { commandName } from "../../src/cli/command.ts";
import { COMMANDS } from "../../src/cli/run-cli.ts";
import { VERSION } from "../../src/system/process.ts";
import { IS_WINDOWS, SetupBox } from "../setup/support.ts";
import { BINARY } from "../support/sandbox.ts";

test("--help lists every command, and each has its own help with its options and examples", async () => {
  using box = new SetupBox();
  const overview = await box.ok("--help");
  for (const command of COMMANDS) {
    expect(overview).toContain(command.summary);
    const help = await box.ok(`${commandName(command)} --help`);
    expect(command.examples).not.toBeEmpty();
    for (const part of [...command.examples, ...command.options.map(({ flag }) => flag)])
      expect(help).toContain(part);
  }
  expect(await box.ok("help install")).toBe(await box.ok("install -h"));
  expect(await box.ok("--version")).toBe(`subrief ${VERSION}\n`);
  expect(box.snapshot()).toEqual({});
});

test("help names a default host only for a command that has one", async () => {
  using box = new SetupBox();
  expect(await box.ok("install --help")).toContain("(default claude)");
  for (const name of ["log", "stats", "status", "doctor"]) {
    expect((await box.ok(`${name} --help`)).match(/--host <name> +\w+/g)).toEqual([
      expect.stringMatching(/Only$/),
    ]);
  }
});

test("show last --brief says so when nothing was delegated yet", async () => {
  using box = new SetupBox();
  expect(await box.cli("show last --brief")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("No delegation is recorded yet."),
  });
});

test("docs/commands.md names every command", async () => {
  const page = await Bun.file(join(import.meta.dir, "../../docs/commands.md")).text();
  for (const command of COMMANDS) expect(page).toContain(`| \`subrief ${commandName(command)}`);
});

test.each([
  ["instal", 'Unknown command "instal". Did you mean "install"?'],
  ["frobnicate", 'Unknown command "frobnicate". See: subrief --help'],
  ["--global install", "A command must come before --global. See: subrief --help"],
  ["install --globl", "Unknown option --globl. Did you mean --global?"],
  ["install -global", "Unknown option -global. Did you mean --global?"],
  ["install --constructor", "Unknown option --constructor. See: subrief install --help"],
  ["install global", 'Unexpected argument "global". Did you mean --global?'],
  ["install --pass --global", "--pass needs a value. See: subrief install --help"],
  ["purge --global --yes=false", "--yes takes no value. See: subrief purge --help"],
  ["completions", "<shell> is missing. Usage: subrief completions <shell>"],
  ["completions bsh", 'The shell must be one of bash, zsh, fish, not "bsh". Did you mean "bash"?'],
])("subrief %s gives one line on stderr", async (line, message) => {
  using box = new SetupBox();
  expect(await box.cli(line)).toEqual({ code: 1, stdout: "", stderr: `subrief: ${message}\n` });
});

test.skipIf(IS_WINDOWS)(
  "a reader that has left causes no noise, and does not cut an install short",
  async () => {
    using box = new SetupBox();
    const toClosedPipe =
      'mkfifo "$TMPDIR/p"; : <"$TMPDIR/p" & exec >"$TMPDIR/p"; wait; "$0" --help && "$0" install --global';
    expect(await box.spawn(["/bin/sh", "-c", toClosedPipe, BINARY])).toEqual({
      code: 0,
      stdout: "",
      stderr: "",
    });
    expect((await box.status()).effective).toBe(true);
  },
);
