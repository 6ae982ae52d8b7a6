import { expect, test } from "bun:test";
import { join } from "node:path";
import { HOOK_TABLE } from "../../../src/hosts/claude/setup/hook-table.ts";
import { commandHook, SetupBox } from "../../setup/support.ts";

const GUARD = 'node "$CLAUDE_PROJECT_DIR/.claude/hooks/agent-return-guard.mjs"';
const CONTEXT =
  "CONTEXT_FILTER_BUDGET=9000 CONTEXT_FILTER_MODE=flat python3 ~/skills/context_hook.py || true";
const AGENT_RETURN = {
  SubagentStart: [
    { hooks: [{ type: "command", command: "node", args: ["/p/.claude/hooks/agent-return-contract.mjs"] }] },
  ],
  SubagentStop: [{ hooks: ["before", GUARD, "after"].map((command) => ({ type: "command", command })) }],
};

const foreignCommands = (box, path) =>
  box
    .hooks(path)
    .map(({ command }) => command)
    .filter((command) => !command.includes("hook --event"));

function withAgentReturn() {
  const box = new SetupBox();
  box.write(box.settings.project, { hooks: AGENT_RETURN });
  box.write(".claude/agent-return.json", {
    enabled: true,
    passTokens: 700,
    fileTokens: 1.7,
    reportDir: "notes",
    briefs: false,
  });
  return box;
}

test("agent-return's entries are shown, confirmed and removed alone, and its valid values are carried over", async () => {
  using box = withAgentReturn();
  const before = box.snapshot();
  expect(await box.cli("install --project")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(GUARD),
  });
  expect(box.snapshot()).toEqual(before);

  expect(await box.ok("install --project --yes")).toContain("passTokens 700, fileTokens 2500");
  expect(foreignCommands(box, box.settings.project)).toEqual(["before", "after"]);
  expect(box.json(box.configs.project)).toMatchObject({
    passTokens: 700,
    reportDir: "notes",
    overflow: "send-back",
  });
  expect(box.read(box.configs.project)).not.toMatch(/fileTokens|briefs/);
});

test("the backup that holds a predecessor's entries outlasts later edits", async () => {
  using box = withAgentReturn();
  const original = box.read(box.settings.project);
  await box.ok("install --project --yes");
  await box.ok("uninstall --yes");
  expect(Object.values(box.snapshot())).toContain(original);
});

test("--keep-legacy leaves the entries, and a flag beats a carried value", async () => {
  using box = withAgentReturn();
  await box.ok("install --project --keep-legacy --pass 900");
  expect(foreignCommands(box, box.settings.project)).toEqual(["node", "before", GUARD, "after"]);
  expect(box.json(box.configs.project)).toMatchObject({ passTokens: 900, reportDir: "notes" });
});

test("a global install leaves a project's predecessor alone, and says what remains", async () => {
  using box = withAgentReturn();
  const output = await box.ok("install --global --yes");
  expect(output).toContain("To replace it: subrief install --project");
  expect(output).toContain("agent-return.json does not");
  expect(box.json(box.settings.project)).toEqual({ hooks: AGENT_RETURN });
  expect(box.json(box.configs.global)).not.toContainKey("passTokens");
  await box.ok("enable --project");
  expect((await box.status()).values.passTokens.value).toBe(700);
});

test("a project takes over the global agent-return.json that it hides, without a folder outside itself", async () => {
  using box = new SetupBox();
  box.write(join(box.config, "agent-return.json"), {
    enabled: true,
    passTokens: 600,
    reportDir: "~/reports",
  });
  await box.ok("install --project");
  expect(await box.status()).toMatchObject({ values: { passTokens: { value: 600 } }, configProblems: [] });
});

test("Jev and create_session are offered, and not assumed even with --yes and a key", async () => {
  using box = new SetupBox();
  box.write(box.settings.global, {
    hooks: { PreToolUse: [commandHook(CONTEXT, "Agent|Task|mcp__.*__create_session")] },
  });
  const plan = await box.ok("install --global --yes", { env: { TYPESAFE_API_KEY: "made-up" } });
  expect(plan).toContain("subrief install --global --ranker jev");
  expect(plan).toContain("subrief install --global --create-session");
  expect(box.hooks(box.settings.global)).toHaveLength(HOOK_TABLE.length);
  expect(box.json(box.configs.global)).toMatchObject({
    contextBudget: 9000,
    jevMode: "flat",
    briefStyle: "full",
  });
  expect(box.read(box.configs.global)).not.toMatch(/ranker|createSession/);
});

test.each([
  ["", 75, 75],
  ["--pass 500", 500, undefined],
])("the report-cap hook with flags %j gives %p and %p", async (flags, passTokens, fileTokens) => {
  using box = new SetupBox();
  box.script(
    "../.claude/hooks/subagent-report-cap.sh",
    `jq '{updatedInput: {prompt: "At most 300 characters."}}'`,
  );
  box.write(box.settings.global, {
    hooks: { PreToolUse: [commandHook("~/.claude/hooks/subagent-report-cap.sh", "Agent")] },
  });
  await box.ok(`install --global --yes ${flags}`);
  const config = box.json(box.configs.global);
  expect([config.passTokens, config.fileTokens, foreignCommands(box, box.settings.global)]).toEqual([
    passTokens,
    fileTokens,
    [],
  ]);
});

test("a person's own script stays, and sets nothing, although it has a predecessor's name", async () => {
  using box = new SetupBox();
  const own = [
    box.script("context_hook.py", "# Guards production."),
    box.script("expense-report-cap.sh", "# At most 300 a month."),
    "~/gone/report-cap.sh",
  ];
  box.write(box.settings.global, {
    hooks: { PreToolUse: own.map((command) => commandHook(command, "Agent")) },
  });
  await box.ok("install --global --yes");
  expect(foreignCommands(box, box.settings.global)).toEqual(own);
  expect(box.read(box.configs.global)).not.toMatch(/passTokens|briefStyle/);
});

test("hooks that only resemble a predecessor's, or that do other work too, stay", async () => {
  using box = new SetupBox();
  const hooks = {
    PreToolUse: [
      commandHook("python3 git_context_hook.py", "Agent"),
      commandHook("python3 context_hook.py", "Bash"),
      commandHook("./report-capture.sh"),
    ],
    SubagentStop: [commandHook(`${GUARD} && notify-send done`), commandHook(`notify-me & ${GUARD}`)],
    SessionStart: [commandHook("python3 context_hook.py")],
  };
  box.write(box.settings.global, { hooks });
  expect(await box.ok("install --global --yes")).toContain("runs something else too");
  expect(foreignCommands(box, box.settings.global)).toHaveLength(6);
});

test.each([
  ["", {}, { overflow: "send-back", briefStyle: "full" }],
  ["", { overflow: "digest", briefStyle: "lean" }, { overflow: "digest", briefStyle: "lean" }],
  ["--keep-legacy", {}, {}],
])("install %j over the predecessors' hooks and the config %j leaves %j", async (flag, config, expected) => {
  using box = new SetupBox();
  box.write(box.configs.global, config);
  box.write(box.settings.global, { hooks: { ...AGENT_RETURN, PreToolUse: [commandHook(CONTEXT, "Agent")] } });
  await box.ok(`install --global --yes ${flag}`);
  const { overflow, briefStyle } = box.json(box.configs.global);
  expect<object>({ overflow, briefStyle }).toEqual(expected);
});
