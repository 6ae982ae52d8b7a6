import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { HOOK_TABLE } from "../../../src/hosts/claude/setup/hook-table.ts";
import { appendEntries } from "../../../src/ledger/files.ts";
import { hookGroups } from "../../../src/setup/hook-file.ts";
import { commandHook, IS_WINDOWS, SetupBox } from "../../setup/support.ts";
import { BINARY } from "../../support/sandbox.ts";

async function installed() {
  const box = new SetupBox();
  await box.ok("install --global");
  return box;
}

const merge = (box, path, extra) => box.edit(path, (content) => Object.assign(content, extra));
const pinTo = (box, binary) => box.write(box.settings.global, { hooks: hookGroups(HOOK_TABLE, { binary }) });
const impostor = (body) => (box) => pinTo(box, box.script(join(box.root, "impostor"), body));
const ORIGIN = { session: "s", project: "p" };

describe.skipIf(IS_WINDOWS)("doctor", () => {
  test("passes a fresh install, leaves no trace, and later tells when each hook fired", async () => {
    using box = await installed();
    const before = box.snapshot();
    expect(await box.ok("doctor")).toMatch(/executable answered.*No hook has fired yet.*Faults: 0/s);
    expect([box.snapshot(), readdirSync(box.env.TMPDIR)]).toEqual([before, []]);
    await box.startSubagent(box.settings.global);
    expect(await box.ok("doctor")).toMatch(/SubagentStart last fired \d{4}.*SubagentStop has never fired/s);
  });

  test.each<[string, string, string, (box: SetupBox) => unknown]>([
    ["fault", "registration", "not installed", (box) => box.ok("uninstall --yes")],
    [
      "fault",
      "registration",
      `${HOOK_TABLE.length - 1}/${HOOK_TABLE.length}`,
      (box) => box.edit(box.settings.global, ({ hooks }) => hooks.SubagentStop.pop()),
    ],
    ["fault", "binary", "missing, moved", (box) => pinTo(box, join(box.root, "gone"))],
    ["fault", "probe", "code 3 (no luck)", impostor("echo no luck >&2; exit 3")],
    ["fault", "probe", "lacks the report budget", impostor(`"${BINARY}" "$@" >/dev/null`)],
    ["fault", "probe", "could not be tried", (box) => rmSync(box.env.TMPDIR, { recursive: true })],
    [
      "fault",
      "config",
      "UTF-8",
      (box) => box.write(box.configs.global, Buffer.from('{"reportDir":"café"}', "latin1")),
    ],
    ["fault", "probe", "at SubagentStart: its answer lacks", impostor("echo hello")],
    ["fault", "probe", "lacks the order to shorten", impostor("echo '[subrief] Report budget'")],
    ["fault", "settings", "trailing comma at line 1", (box) => box.write(box.settings.project, '{"a":1,}')],
    [
      "fault",
      "settings",
      '"hooks.PreToolUse.0.hooks"',
      (box) => box.write(box.settings.local, { hooks: { PreToolUse: [{ command: "x" }] } }),
    ],
    [
      "fault",
      "settings",
      "disableAllHooks",
      (box) => merge(box, box.settings.global, { disableAllHooks: true }),
    ],
    ["fault", "config", "whole number", (box) => merge(box, box.configs.global, { passTokens: "800" })],
    [
      "fault",
      "config",
      'did you mean "passTokens"',
      (box) => merge(box, box.configs.global, { pasTokens: 800 }),
    ],
    [
      "fault",
      "folders",
      "reports is not writable",
      (box) => merge(box, box.configs.global, { reportDir: box.write("reports", "a file") }),
    ],
    ["fault", "jev", "TYPESAFE_API_KEY", (box) => merge(box, box.configs.global, { ranker: "jev" })],
    ["warning", "config", "no middle tier", (box) => merge(box, box.configs.global, { passTokens: 9000 })],
    ["warning", "config", "disabled", (box) => box.ok("disable")],
    ["warning", "registration", "Double registration (global, local)", (box) => box.ok("install --local")],
    [
      "warning",
      "predecessors",
      "agent-return",
      (box) =>
        box.write(box.settings.project, {
          hooks: { SubagentStop: [commandHook("node agent-return-guard.mjs")] },
        }),
    ],
    [
      "warning",
      "errors",
      "failed 2 times",
      (box) => {
        const error = { kind: "error", event: "PreToolUse", during: "brief", message: "no room" } as const;
        appendEntries(join(box.config, "subrief"), ORIGIN, [error, error]);
      },
    ],
  ])("reports a %s of %s: %s", async (level, check, message, spoil) => {
    using box = await installed();
    await spoil(box);
    const { code, stdout } = await box.cli("doctor --json");
    expect(JSON.parse(stdout).findings).toContainEqual({
      level,
      check,
      message: expect.stringContaining(message),
      remedy: expect.any(String),
      host: "claude",
    });
    expect(code).toBe(level === "fault" ? 1 : 0);
  });

  test("names the hooks of settings and plugins that rewrite Agent calls, and no others", async () => {
    using box = await installed();
    box.script("my hooks/rewrite.sh", "jq '{hookSpecificOutput: {updatedInput: .tool_input}}'");
    const rewrite = '"$CLAUDE_PROJECT_DIR/my hooks/rewrite.sh"';
    const PreToolUse = [
      commandHook(rewrite, "*"),
      commandHook(`${rewrite} -b`, "Bash"),
      commandHook("log-all"),
      commandHook("router", "Task"),
    ];
    box.write(box.settings.project, { hooks: { PreToolUse }, enabledPlugins: { "other@market": true } });
    box.write(join(box.config, "plugins/installed_plugins.json"), {
      plugins: { "other@market": [{ installPath: box.root }] },
    });
    box.write(join(box.root, "hooks/hooks.json"), {
      hooks: { PreToolUse: [commandHook("echo updatedInput", "Agent")] },
    });
    const { findings } = JSON.parse(await box.ok("doctor --json"));
    expect(
      findings
        .filter(({ check }) => check === "other-hooks")
        .map(({ message }) => message.replace(/.*json /, "")),
    ).toEqual([
      `rewrites Agent calls: ${rewrite}`,
      "may rewrite Agent calls: router",
      "rewrites Agent calls: echo updatedInput",
    ]);
  });

  test("does not run a program that came with the project", async () => {
    using box = await installed();
    const mark = join(box.root, "ran");
    box.write(box.settings.local, {
      hooks: hookGroups(HOOK_TABLE, { binary: box.script("tools/subrief", `: >"${mark}"`) }),
    });
    expect((await box.cli("doctor")).stdout).toContain("was not run");
    expect(existsSync(mark)).toBe(false);
  });
});
