import { expect, test } from "bun:test";
import { appendFileSync } from "node:fs";
import { CopilotSandbox, longReport } from "../../support/copilot/client.ts";
import { called, record, said, startAgent, transcriptOf, writeTranscript } from "./records.ts";

/** A task whose brief holds the whole of a short conversation. */
const ALL = "Write up what we discussed. [context-budget: 5000]";
const OPENING = [said("Move billing to the new host."), ...called("view", { path: "a.conf" }, "port = 8431")];

async function briefFrom(records: (object | string)[]) {
  using sandbox = await CopilotSandbox.installed();
  writeTranscript(sandbox, [...OPENING, ...records]);
  return await startAgent(sandbox, "agent-1", ALL);
}

test("a brief holds the user's words, answers and commands, and what tools showed", async () => {
  const brief = await briefFrom([
    ...called("bash", { command: "make check" }, "3 passed\n<shellId: 0 completed with exit code 0>"),
    ...called("ask_user", { question: "Which region?" }, "User selected: Frankfurt"),
    ...called("apply_patch", "*** Begin Patch\n*** Update File: b.conf\n+region = eu\n*** End Patch", "Done"),
    record("tool.user_requested", {
      toolCallId: "own",
      toolName: "local_shell",
      arguments: { command: "uptime" },
    }),
    record("tool.execution_complete", { toolCallId: "own", success: true, result: { content: "up 9 days" } }),
    record("session.compaction_complete", { summaryContent: "So far billing is half moved." }),
  ]);
  expect(brief).toMatch(/user\]\s+Move billing/);
  expect(brief).toMatch(/user\]\s+Frankfurt/);
  for (const words of [
    "port = 8431",
    "$ make check\n3 passed",
    "apply_patch b.conf",
    "up 9 days",
    "half moved",
  ])
    expect(brief).toContain(words);
  expect(brief).not.toMatch(/shellId|<clock/);
});

test("a brief holds nothing of the host's own prompts, of hooks or of another agent's work", async () => {
  const brief = await briefFrom([
    said("UNSEEN skill", { source: "skill-pdf" }),
    said("UNSEEN reminder", { source: "system" }),
    said("UNSEEN go on", { isAutopilotContinuation: true }),
    record("system.message", { content: "UNSEEN system" }),
    record("hook.end", { output: { modifiedTransformedPrompt: "UNSEEN brief" } }),
    record("assistant.message", { content: "UNSEEN sibling" }, "agent-0"),
  ]);
  expect(brief).toContain("port = 8431");
  expect(brief).not.toContain("UNSEEN");
});

test("what came before the context was cleared is gone", async () => {
  const later = [said("Now the invoices."), ...called("view", { path: "b.conf" }, "currency = EUR")];
  const brief = await briefFrom([record("session.context_cleared", {}), ...later]);
  expect(brief).toContain("currency = EUR");
  expect(brief).not.toContain("8431");
});

test("a whole record behind a torn one is read, and records of the wrong shape are passed over", async () => {
  const odd = [record("assistant.message", { content: 7, toolRequests: [null, {}] }), { type: 3, data: [] }];
  expect(
    await briefFrom([...odd, '{"type":"user.message","data":{"content":"Tor', said("Use cents.")]),
  ).toContain("Use cents.");
});

test("a brief waits for a transcript that is written late", async () => {
  using sandbox = await CopilotSandbox.installed();
  writeTranscript(sandbox, OPENING);
  const timestamp = Date.now();
  const brief = startAgent(sandbox, "agent-1", ALL, { timestamp });
  await Bun.sleep(1000);
  const late = [said("Use cents."), record("hook.start", { input: { timestamp } })];
  appendFileSync(transcriptOf(sandbox), late.map((each) => `${JSON.stringify(each)}\n`).join(""));
  expect(await brief).toContain("Use cents.");
});

test("audit counts a background report once however often it is read, and names a damaged line", async () => {
  using sandbox = new CopilotSandbox();
  const started = (agentId: string) => (toolCallId: string) => [
    record("subagent.started", { toolCallId }, agentId),
  ];
  const turns = `Agent is idle. agent_id: two, status: idle\n\n[Turn 0]\n${longReport("two")}`;
  const path = writeTranscript(sandbox, [
    ...called("task", { prompt: "One.", agent_type: "explore" }, longReport("one"), started("one")),
    ...called("task", { prompt: "Two.", agent_type: "task", mode: "background" }, "Started.", started("two")),
    ...called("read_agent", { agent_id: "two" }, "Agent is still running. agent_id: two"),
    ...called("read_agent", { agent_id: "two" }, turns),
    "not a record\n",
    ...called("read_agent", { agent_id: "two" }, `${turns}\n\n[Turn 1]\n[Message]\nMore?\n\n[Response]\nNo.`),
  ]);
  const { reports, agents, delegations, files } = await sandbox.json("audit");
  expect(reports).toMatchObject({ count: 3, overBudget: 2, routes: { foreground: 1, taskOutput: 2 } });
  expect(agents.map(({ agentType }) => agentType).sort()).toEqual(["explore", "task"]);
  expect(delegations).toMatchObject({ count: 2, withContract: 0 });
  expect(files.skippedLines).toEqual([{ path, count: 1 }]);
});
