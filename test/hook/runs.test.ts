import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { longReport } from "../support/client/replies.ts";
import { pathIn, Session } from "./session.ts";

const LONG = longReport("W");

describe("a config that is edited in the middle of a run", () => {
  async function startedUnder(before: object, after: object) {
    const session = new Session(before);
    await session.start();
    session.write(join(session.config, "subrief.json"), after);
    return session;
  }

  test("does not send back or replace a report that obeyed its contract, and holds from the next run", async () => {
    using session = await startedUnder(
      { passTokens: 3000, fileTokens: 3000 },
      { passTokens: 50, fileTokens: 50 },
    );
    expect(await session.stop(LONG)).toBeUndefined();
    expect(await session.finish(LONG)).toBeUndefined();
    expect(await session.start()).toContain("budget: 50 tokens");
    expect(await session.stop(LONG)).toContain("budget of 50");
  });

  test("does not loosen the budget that was announced", async () => {
    using session = await startedUnder({ passTokens: 700 }, { passTokens: 9000 });
    expect(await session.stop(LONG)).toContain("budget of 700");
  });

  test("does not guard an agent that was told of no budget", async () => {
    using session = await startedUnder({ reports: false }, {});
    expect(await session.stop(LONG)).toBeUndefined();
  });
});

describe("an agent that outlives /clear", () => {
  const cleared = (session) => ({
    session_id: "next",
    transcript_path: join(session.transcript, "..", "next.jsonl"),
  });

  test("is not sent back twice, and its path reaches the new conversation", async () => {
    using session = new Session();
    await session.start();
    const path = pathIn(await session.handBack(LONG));
    expect(
      await session.handBack(`${LONG}.`, { ...cleared(session), tool_use_id: "toolu_2" }),
    ).toBeUndefined();
    const prompt = "<task-notification><task-id>a1</task-id><result>Done</result></task-notification>";
    expect(
      (await session.hook("UserPromptSubmit", { ...cleared(session), prompt })).additionalContext,
    ).toContain(path);
  });

  test("keeps its terms, and learns the path of a child that reported before", async () => {
    using session = new Session({ passTokens: 700 });
    session.write(session.agentFile("child", "meta.json"), { toolUseId: "toolu_child", parentAgentId: "a1" });
    await session.start();
    const path = pathIn(await session.handBack(LONG, { agent_id: "child" }));
    session.write(join(session.config, "subrief.json"), { passTokens: 9000 });
    expect(await session.stop(LONG, cleared(session))).toContain("budget of 700");
    expect(await session.start(cleared(session))).toContain(path);
  });
});
