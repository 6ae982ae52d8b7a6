// Under the real Claude Code: a report travels from one agent to the next, and a brief stays within an agent's limits.
import { describe, expect, test } from "bun:test";
import { runClient } from "../support/client/client.ts";
import { call, delegate, openBrief, report } from "../support/client/replies.ts";
import { installedSandbox, sandboxWithoutMod, savedReports } from "../support/installed.ts";

const LINES = Array.from(
  { length: 200 },
  (_, n) => `- Finding ${n}: src/step${n}.ts holds a socket for ${n * 7} ms.`,
);
const SUMMARY = "The pool leaks in many steps.";
const FOREGROUND = { run_in_background: false };
const EXPLORE = delegate("first", "Find out why the pool runs dry.", {
  subagent_type: "Explore",
  ...FOREGROUND,
});

const missingIn = (text: string) => LINES.filter((line) => !text.includes(line));

describe.each([
  [
    "the mod",
    "default",
    installedSandbox,
    [`${LINES.join("\n")}\n<report-summary>${SUMMARY}</report-summary>`],
  ],
  ["command hooks alone", "auto", sandboxWithoutMod, [LINES.join("\n"), SUMMARY]],
] as const)("with %s, in %s mode", (_, mode, install, answers) => {
  test("a second agent gets every line of a report by its path, by being spoken of, and in a new conversation", async () => {
    using sandbox = await install();
    const byPath = () =>
      delegate("named", `Fix all that is listed in ${savedReports(sandbox)[0]}.`, FOREGROUND);
    const reader = [openBrief, report("Done")];
    const script = {
      main: [EXPLORE, delegate("spoken", "Implement what the explorer found.", FOREGROUND), byPath],
      first: answers.map(report),
      spoken: reader,
      named: reader,
    };
    const { api } = await runClient(sandbox, { mode, script });
    expect(api.seen("spoken")).toMatch(/\[#\d+ report from Explore\]/);
    expect(missingIn(api.seen("spoken"))).toEqual([]);
    expect(missingIn(api.seen("named"))).toEqual([]);
    expect(api.seen("named").split(LINES[0])).toHaveLength(2);
    expect(api.seen("main")).toContain(SUMMARY);
    expect(sandbox.ledger("report")[0].fate).toBe(answers.length === 1 ? "summarised" : "sent-back");
    expect(missingIn(api.seen("main"))).toEqual(LINES);

    const later = await runClient(sandbox, { mode, script: { main: [byPath], named: reader } });
    expect(missingIn(later.api.seen("named"))).toEqual([]);
    expect(later.api.seen("main")).toContain("sent whole: 1");
    expect(missingIn(later.api.seen("main"))).toEqual(LINES);
    expect(sandbox.ledger("error")).toEqual([]);
  });
});

test("a file that the parent read before a rule denied it reaches no subagent, and neither does the archive", async () => {
  using sandbox = await installedSandbox();
  const file_path = sandbox.write("private/customers.csv", "name,plan\nPRIVATE_ANNA,gold\n");
  const ask = delegate("worker", "Import the customers as we discussed.", FOREGROUND);
  const prompt = "Import the customers into the billing table.";
  const before = await runClient(sandbox, { prompt, script: { main: [call("Read", { file_path }), ask] } });
  expect(before.api.seen("worker")).toContain("PRIVATE_ANNA");

  sandbox.write(".claude/settings.json", { permissions: { deny: ["Read(./private/**)"] } });
  const script = { main: [ask], worker: [call("Read", { file_path })] };
  const { api } = await runClient(sandbox, { script, args: ["--continue"] });
  expect(api.turns.findLast(({ role }) => role === "worker").latest).toMatch(/denied/i);
  expect(api.seen("worker")).toContain(prompt);
  expect(api.seen("worker")).not.toMatch(/PRIVATE_ANNA|archive\.txt/);
});

test.each([
  ["the mod", installedSandbox],
  ["command hooks alone", sandboxWithoutMod],
])(
  "with %s an agent whose definition makes it remote gets no brief, and that is no failure",
  async (_, install) => {
    using sandbox = await install();
    sandbox.write(
      ".claude/agents/cloud.md",
      "---\nname: cloud\ndescription: Works far away\nisolation: remote\n---\nWork.\n",
    );
    const ask = (role: string, subagent_type: string) =>
      delegate(role, "Check the port that we discussed.", { subagent_type, ...FOREGROUND });
    const script = { main: [ask("near", "general-purpose"), ask("far", "cloud")] };
    const { api } = await runClient(sandbox, { prompt: "The deploy port is 8431.", script });
    expect(api.seen("near")).toContain("8431");
    expect(api.seen("far")).not.toContain("8431");
    expect(api.seen("main")).toContain("sent no brief, as intended: this agent runs on another machine");
    expect(sandbox.ledger("brief")).toMatchObject([{ agentType: "general-purpose" }]);
    expect(sandbox.ledger("error")).toEqual([]);
  },
);
