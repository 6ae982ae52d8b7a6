import { expect, test } from "bun:test";
import { CopilotSandbox, longReport, pathIn, withSummary } from "../../support/copilot/client.ts";
import { called, fire, record, said, startAgent, stopAgent, writeTranscript } from "./records.ts";

const ALL = "Write up what we discussed. [context-budget: 5000]";
const CONVERSATION = [
  said("Move billing to the new host."),
  ...called("view", { path: "a.conf" }, "port = 8431"),
  ...called("view", { path: "vault/notes.txt" }, "The door opens at half past nine."),
];
const STARTED = record("subagent.started", { agentName: "explore", model: "small" }, "agent-1");

async function userPrompt(sandbox: CopilotSandbox) {
  const answer = await fire(sandbox, "userPromptTransformed", {
    prompt: "Go on.",
    transformedPrompt: "Go on.",
  });
  return answer?.modifiedTransformedPrompt;
}

test("a file that an organisation denies stays out of a brief", async () => {
  using sandbox = await CopilotSandbox.installed();
  sandbox.write("../../managed/managed-settings.json", { permissions: { deny: ["Read(./vault/**)"] } });
  writeTranscript(sandbox, CONVERSATION);
  const brief = await startAgent(sandbox, "agent-1", ALL);
  expect(brief).toContain("port = 8431");
  expect(brief).not.toContain("half past nine");
});

test.each([
  ["plain", "---\nname: Thinker\ntools:\n  - web\n---\nThink.\n"],
  ["saved on Windows", "\uFEFF---\r\nname: Thinker\r\ntools:\r\n  - web\r\n---\r\nThink.\r\n"],
  ["loosely written", "---\nname: Thinker\ndescription: Use when: unsure\ntools: web\n---\nThink.\n"],
])(
  "preview shows no tool's output for an agent whose definition, %s, has no tool that reads",
  async (_, text) => {
    using sandbox = await CopilotSandbox.installed();
    sandbox.write(".github/agents/a.agent.md", text);
    writeTranscript(sandbox, CONVERSATION);
    const preview = (agent: string) => sandbox.subrief("preview", "--task", ALL, "--agent", agent, "--print");
    expect(await preview("explore")).toContain("port = 8431");
    expect(await preview("Thinker")).not.toContain("port = 8431");
  },
);

test.each([
  ["another provider serves", [record("session.model_change", { providerId: "far" }, "agent-1")]],
  ["has no room", [record("session.usage_record", { usage: { model: "small", maxPromptTokens: 12_000 } })]],
])("a subagent whose model %s gets its contract and no brief", async (_, records) => {
  using sandbox = await CopilotSandbox.installed();
  const near = record("session.model_change", { providerId: "near" });
  writeTranscript(sandbox, [near, ...CONVERSATION, STARTED, ...records]);
  const prompt = await startAgent(sandbox, "agent-1", ALL);
  expect(prompt).toStartWith(`${ALL}\n\n[subrief] Report budget`);
});

test("a parent that cannot open files gets a long report whole", async () => {
  using sandbox = await CopilotSandbox.installed();
  writeTranscript(sandbox, [record("subagent.selected", { tools: ["agent"] }), ...CONVERSATION]);
  await startAgent(sandbox, "agent-1", ALL);
  expect(await stopAgent(sandbox, "agent-1", withSummary("one"))).toBeUndefined();
});

test("a whole report for which its parent lacks the room becomes a digest", async () => {
  using sandbox = await CopilotSandbox.installed();
  const usage = record("session.usage_record", { usage: { inputTokens: 50_000, maxPromptTokens: 64_000 } });
  writeTranscript(sandbox, [usage, STARTED]);
  const answer = await stopAgent(sandbox, "agent-1", `${longReport("one")}\n<report-whole/>`);
  expect(answer.modifiedResponse).toStartWith("[subrief] This is a digest");
});

test("the user's first prompt after a compaction names the saved reports", async () => {
  using sandbox = await CopilotSandbox.installed();
  writeTranscript(sandbox, CONVERSATION);
  const path = pathIn((await stopAgent(sandbox, "agent-1", withSummary("one"))).modifiedResponse);
  expect(await userPrompt(sandbox)).toBeUndefined();
  writeTranscript(sandbox, [
    ...CONVERSATION,
    record("session.compaction_complete", { summaryContent: "So far." }),
  ]);
  expect(await userPrompt(sandbox)).toContain(path);
});

test("the user's next prompt tells once of an agent that died in the background", async () => {
  using sandbox = await CopilotSandbox.installed();
  writeTranscript(sandbox, [...CONVERSATION, STARTED]);
  await startAgent(sandbox, "agent-1", ALL);
  writeTranscript(sandbox, [
    ...CONVERSATION,
    STARTED,
    record("subagent.failed", { error: "400" }, "agent-1"),
  ]);
  expect(await userPrompt(sandbox)).toStartWith("Go on.\n\n[subrief] Agent agent-1 did not finish");
  expect(await userPrompt(sandbox)).toBeUndefined();
});

test("an editor that loads the same file, and spells its payloads in another way, gets no answer", async () => {
  using sandbox = await CopilotSandbox.installed();
  const fields = { timestamp: "2026-03-04T12:00:00Z", agentId: "agent-1", response: longReport("one") };
  expect(
    await fire(sandbox, "subagentStop", { ...fields, transcriptPath: writeTranscript(sandbox, []) }),
  ).toBeUndefined();
  expect(sandbox.ledger()).toEqual([]);
});
