import { expect, test } from "bun:test";
import { chmodSync, chownSync, existsSync, lstatSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { HOOK_TABLE } from "../../../src/hosts/claude/setup/hook-table.ts";
import { commandHook, IS_WINDOWS, SetupBox } from "../../setup/support.ts";

const PRETTY = JSON.stringify(
  { env: { WHO: "Zoë" }, hooks: { SubagentStop: [commandHook("notify")] }, model: "opus" },
  null,
  4,
);

test.each(
  Object.entries({
    "a BOM and CRLF": `\uFEFF${PRETTY.replaceAll("\n", "\r\n")}\r\n`,
    "one line": JSON.stringify(JSON.parse(PRETTY)),
    "UTF-16": Buffer.from(`\uFEFF${PRETTY}`, "utf16le"),
    "nothing at all": "",
    "an empty object": "{ }\n",
    "empty lists": '{"hooks": {"PreToolUse": [ ], "Stop": []}}',
    "two hooks keys": '{"hooks": {"Stop": []}, "hooks": {}}',
  }),
)("settings with %s work, and get their bytes back", async (_name, content) => {
  using box = new SetupBox();
  box.write(box.settings.global, content);
  await box.ok("install --global");
  expect((await box.status()).global).toMatchObject({ state: "installed", effective: true });
  await box.ok("uninstall --yes");
  expect(readFileSync(box.settings.global)).toEqual(Buffer.from(content));
});

test.each([
  ["a legacy code page", Buffer.from(PRETTY, "latin1")],
  ["big-endian UTF-16", Buffer.from(`\uFEFF${PRETTY}`, "utf16le").swap16()],
])("settings in %s are named as not valid text, and never rewritten", async (_name, content) => {
  using box = new SetupBox();
  box.write(box.settings.global, content);
  for (const command of ["install", "uninstall"])
    expect(await box.cli(`${command} --global --yes`)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("not valid UTF-8 text"),
    });
  expect(readFileSync(box.settings.global)).toEqual(content);
});

test("new entries follow the file's key order, indentation and line ends", async () => {
  using box = new SetupBox();
  const style = (value) => `${JSON.stringify(value, null, "\t").replaceAll("\n", "\r\n")}\r\n`;
  box.write(box.settings.global, style(JSON.parse(PRETTY)));
  await box.ok("install --global");
  const after = box.json(box.settings.global);
  expect(Object.keys(after)).toEqual(["env", "hooks", "model"]);
  expect(box.read(box.settings.global)).toBe(style(after));
});

test("uninstall keeps what was added since, even inside subrief's own group, and lines that only mention subrief", async () => {
  using box = new SetupBox();
  await box.ok("install --global");
  const others = [
    "lint && subrief hook --event Stop",
    "echo subrief hook --event Stop",
    "not-subrief hook --event Stop",
  ];
  box.edit(box.settings.global, (settings) => {
    settings.theme = "dark";
    settings.hooks.SubagentStop[0].hooks.push(...others.map((command) => ({ type: "command", command })));
  });
  await box.ok("uninstall --yes");
  expect(box.json(box.settings.global)).toEqual({
    hooks: { SubagentStop: [{ hooks: others.map((command) => ({ type: "command", command })) }] },
    theme: "dark",
  });
});

test.skipIf(IS_WINDOWS)("a write goes through a link and keeps the mode and the owner", async () => {
  using box = new SetupBox();
  const target = box.write(join(box.home, "dotfiles/claude.json"), PRETTY);
  chmodSync(target, 0o664);
  if (process.getuid?.() === 0) chownSync(target, 1234, 1234);
  const { mode, uid } = statSync(target);
  symlinkSync("../dotfiles/claude.json", box.settings.global);
  await box.ok("install --global");
  expect(lstatSync(box.settings.global).isSymbolicLink()).toBe(true);
  expect(box.hooks(target)).toHaveLength(HOOK_TABLE.length + 1);
  expect(statSync(target)).toMatchObject({ mode, uid });
});

test.skipIf(IS_WINDOWS)("a link to a file that is not there yet is followed", async () => {
  using box = new SetupBox();
  symlinkSync(join(box.home, "dotfiles/claude.json"), box.settings.global);
  await box.ok("install --global");
  expect(box.hooks(join(box.home, "dotfiles/claude.json"))).toHaveLength(HOOK_TABLE.length);
});

test("one backup is kept, of the last state, private and outside the project", async () => {
  using box = new SetupBox();
  const backups = () => Object.entries(box.snapshot()).filter(([path]) => path.endsWith(".bak"));
  box.write(box.settings.local, '{"model":"opus"}');
  await box.ok("install --local");
  const [[path, content]] = backups();
  expect([content, path.startsWith(box.config)]).toEqual(['{"model":"opus"}', true]);
  if (!IS_WINDOWS) expect(statSync(path).mode & 0o777).toBe(0o600);
  const installed = box.read(box.settings.local);
  await box.ok("uninstall --yes");
  expect(backups()).toEqual([[path, installed]]);
});

test.each([
  ['{\n  "model": "opus"\n  "env": {}\n}', "line 3, column 3"],
  ['{\n  // mine\n  "model": "opus"\n}', "comment at line 2, column 3. Claude Code ignores"],
  ['{\n  "model": "opus",\n}', "trailing comma at line 2, column 18. Claude Code ignores"],
  ["\f", "line 1, column 1"],
  ["[]", "not a JSON object"],
  ['{"hooks": []}', '"hooks" at line 1, column 11 must be an object'],
  ['{"hooks": {"SubagentStop": {}}}', "must be an array"],
  ['{"cleanupPeriodDays": "30"}', "column 23 must be a number. Claude Code ignores"],
])("the settings %j are left as they are, and so is the other scope", async (text, message) => {
  using box = new SetupBox();
  box.write(box.settings.project, text);
  const { code, stdout, stderr } = await box.cli("install --global --project --yes");
  expect([code, stdout]).toEqual([1, ""]);
  expect(stderr).toContain(box.settings.project);
  expect(stderr).toContain(message);
  expect(box.snapshot()).toEqual({ [box.settings.project]: text });
});

test("once settings have gained a comment, only disable succeeds", async () => {
  using box = new SetupBox();
  await box.ok("install --global");
  const text = `// mine\n${box.read(box.settings.global)}`;
  box.write(box.settings.global, text);
  for (const mode of ["upgrade", "enable", "uninstall", "purge"])
    expect((await box.cli(`${mode} --yes`)).code).toBe(1);
  await box.ok("disable");
  expect([box.read(box.settings.global), existsSync(box.configs.global)]).toEqual([text, true]);
});

test("a value of the wrong type stops enable and upgrade, but not a removal", async () => {
  using box = new SetupBox();
  await box.ok("install --global");
  box.edit(box.settings.global, (settings) => Object.assign(settings, { model: null }));
  for (const mode of ["upgrade", "enable"]) expect((await box.cli(mode)).stderr).toContain('"model"');
  await box.ok("uninstall --yes");
  expect(box.json(box.settings.global)).toEqual({ model: null });
});

test("faulty settings that subrief is not in do not hold up a removal", async () => {
  using box = new SetupBox();
  await box.ok("install --global");
  box.write(box.settings.project, "{ broken");
  await box.ok("uninstall --global --project --yes");
  expect([existsSync(box.settings.global), box.read(box.settings.project)]).toEqual([false, "{ broken"]);
});
