import { expect, test } from "bun:test";
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { HOOK_TABLE } from "../../../src/hosts/claude/setup/hook-table.ts";
import { VERSION } from "../../../src/system/process.ts";
import { HAS_SYSTEM_COPY, IS_WINDOWS, SetupBox } from "../../setup/support.ts";

const ALL = HOOK_TABLE.length;

test("a bare subrief shows the status, and points to install only where nothing is", async () => {
  using box = new SetupBox();
  expect(await box.ok("")).toMatch(/Effective: no \(it is not installed\).*subrief install/s);
  await box.ok("install --global");
  const output = await box.ok("");
  expect(output).toBe(await box.ok("status"));
  expect(output).toMatch(
    new RegExp(`subrief ${VERSION}.*Effective: yes.*1,000 tokens.*Installed .global`, "s"),
  );
  expect(output).not.toContain("subrief install");
});

test("each threshold has its source, for each scope and in all", async () => {
  using box = new SetupBox();
  await box.ok("install --global --pass 900");
  await box.ok("install --local --pass 500");
  box.edit(box.settings.global, (settings) =>
    Object.assign(settings, { env: { AGENT_RETURN_FILE: "3000" } }),
  );
  const status = await box.status();
  expect(status.values).toMatchObject({
    passTokens: { value: 500, source: box.configs.local },
    fileTokens: { value: 3000, source: "AGENT_RETURN_FILE" },
    contextBudget: { value: 20_000, source: "default" },
  });
  expect(status.global.values.passTokens).toEqual({ value: 900, source: box.configs.global });
  expect(status.local).toMatchObject({
    hooks: { wired: ALL, expected: ALL },
    binary: { found: true },
    stale: false,
  });
  expect(status.project.state).toBe("absent");
});

const merge = (extra) => (content) => Object.assign(content, extra);

test.each<[string, string, (box: SetupBox) => unknown]>([
  [
    `only ${ALL - 1} of ${ALL}`,
    "incomplete",
    (box) => box.edit(box.settings.global, ({ hooks }) => hooks.SubagentStop.pop()),
  ],
  [
    `only ${ALL - 1} of`,
    "incomplete",
    (box) => box.edit(box.settings.global, ({ hooks }) => merge({ matcher: "Bash" })(hooks.PreToolUse[0])),
  ],
  ["no config applies", "incomplete", (box) => rmSync(box.configs.global)],
  ["disabled in", "incomplete", (box) => box.write(box.configs.global, "{")],
  [
    "has a comment",
    "incomplete",
    (box) => box.write(box.settings.global, `${box.read(box.settings.global)}// x`),
  ],
  [
    '"permissions.allow" at line',
    "incomplete",
    (box) => box.edit(box.settings.global, merge({ permissions: { allow: "Bash" } })),
  ],
  [
    "not installed",
    "absent",
    (box) => box.write(box.settings.global, { note: box.read(box.settings.global) }),
  ],
  ["disableAllHooks", "installed", (box) => box.write(box.settings.local, { disableAllHooks: true })],
  ["SUBRIEF=0", "installed", (box) => box.write(box.settings.project, { env: { SUBRIEF: "0" } })],
  ["both reports and briefs", "installed", (box) => box.ok("config set enabled false --agent *")],
  ["disabled in", "installed", (box) => box.ok("disable --project")],
  [
    "both reports and briefs",
    "installed",
    (box) => box.edit(box.configs.global, merge({ reports: false, briefs: false })),
  ],
])("it is not effective for the reason %j, and the scope is %s", async (reason, state, spoil) => {
  using box = new SetupBox();
  await box.ok("install --global");
  await spoil(box);
  expect(await box.status()).toMatchObject({
    effective: false,
    reason: expect.stringContaining(reason),
    global: { state, effective: false },
  });
});

test.skipIf(HAS_SYSTEM_COPY || IS_WINDOWS)(
  "the plugin is effective with no config, given the binary, until something turns it off",
  async () => {
    using box = new SetupBox();
    box.write(box.settings.global, { enabledPlugins: { "subrief@any": true } });
    expect(await box.status()).toMatchObject({
      effective: false,
      plugin: { id: "subrief@any", binary: null },
    });
    box.placeBinary(join(box.home, ".local/bin/subrief"));
    expect((await box.status()).effective).toBe(true);
    expect(await box.ok("doctor")).toContain("The plugin hooks' executable answered");
    expect(await box.ok("disable --global")).toContain("Effective: no");
    expect(await box.ok("enable")).toContain("Effective: yes");
    box.write(box.settings.local, { enabledPlugins: { "subrief@any": false } });
    expect(await box.status()).toMatchObject({ effective: false, plugin: null });
  },
);

test.skipIf(IS_WINDOWS)("a transcript that is a looping link does not stop status", async () => {
  using box = new SetupBox();
  const folder = join(box.config, "projects", box.project.replace(/[^a-zA-Z0-9]/g, "-"));
  mkdirSync(folder, { recursive: true });
  symlinkSync("loop.jsonl", join(folder, "loop.jsonl"));
  expect(await box.ok("status")).toContain("Effective: no");
});

test.each([
  ["2.1.400", []],
  ["3.0.1", [expect.stringContaining("Claude Code 3.0.1 is untested")]],
])("after a conversation under version %s, the notes are %j", async (version, notes) => {
  using box = new SetupBox();
  await box.ok("install --global");
  const records = ["user", "assistant"].map((type) =>
    JSON.stringify({ type, version, timestamp: "2026-01-01T00:00:00Z" }),
  );
  box.write(
    join(box.config, "projects", box.project.replace(/[^a-zA-Z0-9]/g, "-"), "chat.jsonl"),
    records.join("\n"),
  );
  expect((await box.status()).caveats.map(({ message }) => message)).toEqual(notes);
});
