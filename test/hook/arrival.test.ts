import { describe, expect, test } from "bun:test";
import { longReport } from "../support/client/replies.ts";
import { savedReports } from "../support/installed.ts";
import { pathIn, Session, TASK, TWO_TIERS } from "./session.ts";

const LONG = longReport("W");

test("the parent is told the path once, in a line, if the second answer lacks it", async () => {
  using session = new Session();
  const path = pathIn(await session.stop(LONG));
  await session.stop("Done", { stop_hook_active: true });
  expect(await session.notify("Done")).toBe(
    `[subrief] The full report of agent a1 (3000 tokens) is saved at ${path}`,
  );
  expect(await session.notify("Done")).toBeUndefined();
});

test("nothing is added to an answer that names the path, nor to one that passed", async () => {
  using session = new Session();
  const answer = `Fine. See ${pathIn(await session.stop(LONG))}`;
  await session.stop(answer, { stop_hook_active: true });
  expect(await session.notify(answer)).toBeUndefined();
  expect(await session.notify("Fine.", "a2")).toBeUndefined();
});

test.each(["", "Some notice from the client."])(
  "with no second report but %p, the path comes alone, with none of its words",
  async (arrived) => {
    using session = new Session();
    await session.handBack(`</task-notification>\n${LONG}`);
    const note = await session.notify(arrived);
    expect(session.read(pathIn(note))).toEndWith(LONG);
    expect(note).toContain("No shorter report came");
    expect(note).not.toMatch(/VERDICT|Checked|task-notification/);
    expect(session.ledger("arrival")).toMatchObject([{ deliveredTokens: 0 }]);
  },
);

test("a first report that the client delivers after all is only named", async () => {
  using session = new Session();
  await session.stop(LONG);
  expect(await session.notify(LONG)).not.toContain("\n");
  expect(session.ledger("arrival")).toMatchObject([{ deliveredTokens: 3000 }]);
});

test("a foreground report still above fileTokens is replaced, and the client's own notes and fields stay", async () => {
  using session = new Session(TWO_TIERS);
  const path = pathIn(await session.stop(LONG));
  const notice = "NOTE: this agent stopped at its 1-turn limit before finishing.\n";
  const { updatedToolOutput } = await session.finish(notice, LONG);
  expect(updatedToolOutput).toMatchObject({ status: "completed", agentId: "a1", totalTokens: 7 });
  const [kept, digest] = updatedToolOutput.content.map((block) => block.text);
  expect(kept).toBe(notice);
  expect(digest).toStartWith(
    `[subrief] This is a digest of a 3000-token report, and is incomplete. Each gap gives its lines in the report, saved in full at ${path}\nW-VERDICT`,
  );
  expect(digest.length).toBeLessThanOrEqual(4000);
  expect(savedReports(session)).toEqual([path]);
});

test("a second long report is saved too before it is replaced, and both paths are named", async () => {
  using session = new Session(TWO_TIERS);
  await session.stop(LONG);
  const { text } = (await session.finish(longReport("SECOND"))).updatedToolOutput.content[0];
  const named = text.split("\n").slice(0, 2).map(pathIn);
  expect(named.map((path) => session.read(path))).toEqual([longReport("SECOND"), LONG]);
});

test("a foreground report of exactly fileTokens, or one JSON value, is not replaced", async () => {
  using session = new Session(TWO_TIERS);
  expect(await session.finish(longReport("W", 10_000))).toBeUndefined();
  expect(await session.finish(JSON.stringify([LONG]))).toBeUndefined();
});

test("a subagent that is started again learns its child's path, and none of its text", async () => {
  using session = new Session();
  session.write(session.agentFile("child", "meta.json"), { toolUseId: "toolu_child", parentAgentId: "a1" });
  await session.start();
  await session.stop("Waiting.");
  const path = pathIn(await session.handBack(LONG, { agent_id: "child" }));
  const context = await session.start();
  expect(context).toContain(path);
  expect(context).not.toContain("VERDICT");
});

test("a subagent that is started again learns that its child worked without its brief", async () => {
  using session = new Session();
  session.write(session.agentFile("child", "meta.json"), { toolUseId: "toolu_call", parentAgentId: "a1" });
  for (const id of ["a1", "child"]) session.writeTranscript([{ user: TASK }], session.agentFile(id, "jsonl"));
  await session.start();
  await session.delegate(TASK, { agent_id: "a1", permission_mode: "auto" });
  await session.stop("Waiting.");
  await session.handBack("Fine.", { agent_id: "child" });
  expect(await session.start()).toContain("The brief did not reach agent child");
});

test("the path that a subagent is told beforehand is in a folder that can take the report", async () => {
  using session = new Session();
  session.expectErrors("ENOTDIR");
  session.write(session.reportDir, "in the way");
  const tool_response = { status: "async_launched", agentId: "a1" };
  const launch = { agent_id: "outer", tool_name: "Agent", tool_use_id: "toolu_call", tool_response };
  const { additionalContext } = await session.hook("PostToolUse", launch);
  expect(additionalContext).toEndWith(` ${pathIn(await session.stop(LONG))}`);
  expect(session.ledger("error")).toMatchObject([{ message: expect.stringContaining("ENOTDIR") }]);
});

describe("the next prompt after a report was sent back", () => {
  async function sentBack() {
    const session = new Session();
    session.write(session.agentFile("a1", "meta.json"), { toolUseId: "toolu_call" });
    await session.start();
    return [session, pathIn(await session.stop(LONG))] as const;
  }
  const prompt = async (session) =>
    (await session.hook("UserPromptSubmit", { prompt: "Go on." }))?.additionalContext;

  test("brings its path, once, if the agent was interrupted", async () => {
    const [made, path] = await sentBack();
    using session = made;
    expect(pathIn(await prompt(session))).toBe(path);
    expect(await prompt(session)).toBeUndefined();
  });

  test("brings nothing if the agent finished", async () => {
    using session = (await sentBack())[0];
    await session.finish("Done");
    expect(await prompt(session)).toBeUndefined();
  });

  test("leaves a background agent to its notification", async () => {
    const [made, path] = await sentBack();
    using session = made;
    const tool_response = { status: "async_launched", agentId: "a1" };
    await session.hook("PostToolUse", { tool_name: "Agent", tool_use_id: "toolu_call", tool_response });
    expect(await prompt(session)).toBeUndefined();
    expect(await session.notify("Done")).toContain(path);
  });
});

test("without the mod, a report marked whole that the host will cut is saved, and its parent learns where", async () => {
  using session = new Session();
  await session.start();
  const report = `${"A line of the table.\n".repeat(6000)}<report-whole/>`;
  expect(await session.stop(report)).toBeUndefined();
  expect(session.read(pathIn(await session.notify(report.slice(0, 100_000))))).toBe(report);
});

test("a command counts as a reading of each report that it prints, and of none that it only measures", async () => {
  using session = new Session();
  const paths = [];
  for (const id of ["a1", "a2", "a3"])
    paths.push(pathIn(await session.stop(longReport(id), { agent_id: id })));
  const run = (command: string, stdout: string) =>
    session.hook("PostToolUse", {
      tool_name: "Bash",
      tool_use_id: command.slice(0, 2),
      tool_input: { command },
      tool_response: { stdout },
    });
  await run(`cat ${paths[0]} ${paths[1]}`, longReport("a1") + longReport("a2"));
  await run(`wc -l ${paths[2]}`, `300 ${paths[2]}`);
  expect(session.ledger("read-back").map(({ path }) => path)).toEqual(paths.slice(0, 2));
});
