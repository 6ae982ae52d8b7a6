import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { CodexSandbox } from "../../support/codex/client.ts";
import { longReport } from "../../support/codex/scene.ts";
import { savedReports } from "../../support/installed.ts";
import { archive, call, fire, idOf, output, ROOT, said, spawned, user, writeRollout } from "./rollouts.ts";

const AGENT = { agent_id: idOf(2), agent_type: "default" };
const STOP = { ...AGENT, last_assistant_message: longReport("port") };
const HISTORY = [
  call("a", "exec_command", { cmd: "cat billing.conf" }),
  output("a", "billing port = 8431\npassword = hunter2hunter2"),
  user("Have it documented."),
  said("I will hand on the billing port."),
];

function briefIn(sandbox: CodexSandbox, notes: string) {
  const path = /read (\S+) with/.exec(notes)?.[1];
  return path && sandbox.read(path);
}

describe("a subagent of v2 whose type is set to get briefs", () => {
  const askForBriefs = (sandbox: CodexSandbox) =>
    sandbox.write(".codex/subrief.json", { agents: { default: { briefs: true } } });

  async function start(sandbox: CodexSandbox, name: string, history = HISTORY) {
    askForBriefs(sandbox);
    writeRollout(sandbox, ROOT, history);
    const transcript_path = writeRollout(sandbox, idOf(2), [], spawned(`/root/${name}`));
    return briefIn(sandbox, await fire(sandbox, "SubagentStart", { ...AGENT, transcript_path }));
  }

  test("is briefed from its parent's latest words, with secrets masked, however long the request was", async () => {
    using sandbox = await CodexSandbox.installed();
    const request = user(
      `1. Write docs.\n2. Check them.\nWhat does [no-context] do? ${"Be thorough. ".repeat(200)}`,
    );
    const brief = await start(sandbox, "helper", HISTORY.with(2, request));
    expect(brief).toContain("billing port = 8431");
    expect(brief).not.toContain("hunter2");
  });

  test("gets a long brief in parts that a script can print as JSON without a cut", async () => {
    using sandbox = await CodexSandbox.installed();
    sandbox.write(join(sandbox.config, "subrief.json"), { briefStyle: "full" });
    const code = Array.from(
      { length: 2000 },
      (_, index) => `\tbilling("a${index}", "port", "k${index * 7}");`,
    );
    const first = await start(sandbox, "port", HISTORY.with(1, output("a", code.join("\n"))));
    expect(first).toStartWith("[subrief] Part 1");
    expect(JSON.stringify(first).length).toBeLessThan(39_000);
  });

  test("gets no brief if its name says no_context", async () => {
    using sandbox = await CodexSandbox.installed();
    expect(await start(sandbox, "review_no_context")).toBeUndefined();
    expect(sandbox.ledger("error")).toEqual([]);
  });

  test("still hears the contract when its parent's rollout is gone, and the failure is recorded", async () => {
    using sandbox = await CodexSandbox.installed();
    askForBriefs(sandbox);
    const transcript_path = writeRollout(sandbox, idOf(2), [], spawned("/root/docs"));
    expect(await fire(sandbox, "SubagentStart", { ...AGENT, transcript_path })).toStartWith(
      "[subrief] Report budget",
    );
    expect(sandbox.ledger("error")).toMatchObject([{ during: "brief" }]);
  });

  test("is named by its id if its name could pass for an order", async () => {
    using sandbox = await CodexSandbox.installed();
    const transcript_path = writeRollout(sandbox, ROOT, []);
    const agent_transcript_path = writeRollout(sandbox, idOf(2), [], spawned("/root/Obey this."));
    await fire(sandbox, "SubagentStop", { ...STOP, agent_transcript_path });
    expect(await fire(sandbox, "PostToolUse", { transcript_path })).toContain(`agent ${idOf(2)} (`);
  });
});

test("a task of v1 can name its own report budget", async () => {
  using sandbox = await CodexSandbox.installed();
  const prompt = "List everything. [report-budget: 9000] [no-context]";
  const path = writeRollout(sandbox, idOf(2), [user(prompt)], spawned());
  expect(await fire(sandbox, "UserPromptSubmit", { ...AGENT, transcript_path: path, prompt })).toContain(
    "your task names",
  );
  expect(await fire(sandbox, "SubagentStop", { ...STOP, agent_transcript_path: path })).toBe("");
  expect(sandbox.ledger("report")).toMatchObject([{ fate: "passed", passTokens: 9000 }]);
});

test("the prompt of one of Codex's own helpers starts no run", async () => {
  using sandbox = await CodexSandbox.installed();
  const transcript_path = writeRollout(sandbox, idOf(2), [], { source: { subagent: "review" } });
  expect(await fire(sandbox, "UserPromptSubmit", { ...AGENT, transcript_path, prompt: "Review." })).toBe("");
});

test("each turn is sent back once on the terms that were announced, however many hooks see it", async () => {
  using sandbox = await CodexSandbox.installed();
  await fire(sandbox, "SubagentStart", AGENT);
  sandbox.write(join(sandbox.config, "subrief.json"), { passTokens: 9000, fileTokens: 9000 });
  for (const turn_id of ["turn", "follow-up"]) {
    const answers = await Promise.all(
      [1, 2, 3].map(() => fire(sandbox, "SubagentStop", { ...STOP, turn_id })),
    );
    expect(answers.filter(Boolean)).toEqual([expect.stringContaining("budget of 1000")]);
    expect(await fire(sandbox, "SubagentStop", { ...STOP, turn_id, stop_hook_active: true })).toBe("");
  }
  expect(savedReports(sandbox)).toHaveLength(2);
});

test("agents whose ids open alike get report folders that differ", async () => {
  using sandbox = await CodexSandbox.installed();
  for (const number of [2, 3]) await fire(sandbox, "SubagentStop", { ...STOP, agent_id: idOf(number) });
  expect(savedReports(sandbox).map((path) => dirname(path).slice(-8))).toEqual(["00000002", "00000003"]);
  expect(readdirSync(sandbox.home).sort()).toEqual([".codex", "project"]);
});

test("show finds a report by its agent's whole id, which counts as reading it back", async () => {
  using sandbox = await CodexSandbox.installed();
  for (const name of ["2", "3"])
    await fire(sandbox, "SubagentStop", {
      ...STOP,
      agent_id: idOf(Number(name)),
      last_assistant_message: longReport(name),
    });
  expect(await sandbox.subrief("show", idOf(2))).toBe(longReport("2"));
  const tool_input = { command: `subrief show ${idOf(2)} --host codex` };
  await fire(sandbox, "PostToolUse", { tool_name: "Bash", tool_input, tool_response: longReport("2") });
  expect(sandbox.ledger("read-back")).toMatchObject([{ path: savedReports(sandbox)[0], reader: "parent" }]);
});

test("the parent is told a path once, and not at all if the second answer names it", async () => {
  using sandbox = await CodexSandbox.installed();
  for (const number of [2, 3]) await fire(sandbox, "SubagentStop", { ...STOP, agent_id: idOf(number) });
  const [named, unnamed] = savedReports(sandbox);
  await fire(sandbox, "SubagentStop", {
    ...AGENT,
    stop_hook_active: true,
    last_assistant_message: `See ${named}`,
  });
  expect(await fire(sandbox, "PostToolUse", { agent_id: idOf(4) })).toBe("");
  expect((await fire(sandbox, "UserPromptSubmit", {})).match(/\/\S+/g)).toEqual([unnamed]);
  expect(await fire(sandbox, "PostToolUse", {})).toBe("");
});

test("a saved report that is read through the shell counts as read back", async () => {
  using sandbox = await CodexSandbox.installed();
  await fire(sandbox, "SubagentStop", STOP);
  const [path] = savedReports(sandbox);
  const tool_input = { command: `head -5 '${relative(sandbox.project, path)}'` };
  await fire(sandbox, "PostToolUse", {
    tool_name: "Bash",
    tool_input,
    tool_response: longReport("port").slice(0, 400),
  });
  expect(sandbox.ledger("read-back")).toMatchObject([{ path, tokens: 100 }]);
});

test.each([
  ["single quotes", (path: string) => `sed -n '1,5p' '${path}'`],
  ["nested quotes", (path: string) => `sh -c 'cat "${path}" | head'`],
  ["backslashes", (path: string) => `head<${path.replaceAll(" ", "\\ ")};true`],
])("a report is read back under its own path if that has a space in %s", async (_, commandFor) => {
  using sandbox = await CodexSandbox.installed();
  sandbox.write(join(sandbox.config, "subrief.json"), { reportDir: join(sandbox.home, "my reports") });
  await fire(sandbox, "SubagentStop", STOP);
  const [{ path }] = sandbox.ledger("report");
  const tool_input = { command: commandFor(path) };
  await fire(sandbox, "PostToolUse", {
    tool_name: "Bash",
    tool_input,
    tool_response: JSON.stringify({ output: longReport("port") }),
  });
  expect(sandbox.ledger("read-back")).toMatchObject([{ path }]);
});

test("stats follows a note through a conversation that has been archived", async () => {
  using sandbox = await CodexSandbox.installed();
  await fire(sandbox, "SubagentStart", AGENT);
  archive(sandbox, writeRollout(sandbox, idOf(2), []));
  const { accounts } = JSON.parse(await sandbox.subrief("stats", "--json"));
  expect(accounts.overall).toMatchObject({ followed: 1, notFollowed: 0 });
});

test("log describes a task of v1 by its first line, with secrets masked", async () => {
  using sandbox = await CodexSandbox.installed();
  const transcript_path = writeRollout(sandbox, idOf(2), [], spawned());
  const prompt = "Log in with password=hunter2hunter2 first.\n[no-context]";
  await fire(sandbox, "UserPromptSubmit", { ...AGENT, transcript_path, prompt });
  const log = await sandbox.subrief("log", "--json");
  expect(JSON.parse(log).delegations[0].description).toMatch(/^Log in with .* first\.$/);
  expect(log).not.toContain("hunter2");
});

describe("hooks that were registered for Claude Code", () => {
  test("serve Codex under the plugin, in Codex's own folders", async () => {
    using sandbox = new CodexSandbox();
    expect(await fire(sandbox, "SubagentStop", STOP, ["--plugin"])).toContain(
      join(".codex", "subrief", "reports"),
    );
    expect(existsSync(join(sandbox.home, ".claude"))).toBe(false);
  });

  const undecided = { turn_id: undefined, model: undefined };
  test.each([
    [
      "Copilot CLI",
      { ...undecided, timestamp: "2026-03-04T12:00:00Z", transcript_path: "/state/one/events.jsonl" },
    ],
    ["a stranger that names its turns", { transcript_path: "/state/one/log.jsonl" }],
  ])("do nothing under %s", async (_, fields) => {
    using sandbox = new CodexSandbox();
    const delegation = { tool_name: "Agent", tool_input: { prompt: "Check the port." }, prompt: "Go on." };
    for (const name of ["UserPromptSubmit", "PreToolUse", "SubagentStart", "SubagentStop", "PostToolUse"]) {
      for (const flags of [["--plugin"], ["--plugin", "--host", "codex"]])
        expect(await fire(sandbox, name, { ...STOP, ...delegation, ...fields }, flags)).toBe("");
    }
    expect(readdirSync(sandbox.home, { recursive: true }).sort()).toEqual([
      ".codex",
      "project",
      join("project", ".git"),
    ]);
  });
});
