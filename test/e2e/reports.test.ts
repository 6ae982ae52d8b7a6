import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { runClient } from "../support/client/client.ts";
import { API_ERROR, call, delegate, longReport, report, resume } from "../support/client/replies.ts";
import { sandboxWithoutMod, savedReports, withConfig } from "../support/installed.ts";
import {
  defineAgent,
  expectKeptOut,
  expectSmoothRun,
  GROUNDS,
  NO_BACKGROUND,
  readFact,
  savedCopy,
  TASK,
  timesSentBack,
  wordySubagent,
} from "./story.ts";

async function commitProject(sandbox) {
  const commit = "git -c user.name=t -c user.email=t@example.invalid commit -q --allow-empty -m start";
  expect((await sandbox.spawn(["sh", "-c", `git init -q && ${commit}`])).code).toBe(0);
}

describe.each(["auto", "default"] as const)("in %s mode", (mode) => {
  test.each(GROUNDS)(
    "a %s agent on its last turn is not sent back, so its report is not called partial",
    async (_, run_in_background) => {
      using sandbox = await sandboxWithoutMod();
      const input = { ...defineAgent(sandbox, "hasty", "maxTurns: 1"), run_in_background };
      const script = {
        main: [delegate("worker", `${TASK} [no-context]`, input)],
        worker: [report(longReport("W"))],
      };
      const { api } = await runClient(sandbox, { mode, script });
      expect(sandbox.ledger("report")).toMatchObject([{ reason: "its agent has no turn left" }]);
      expect(api.seen("main")).toContain("W-VERDICT");
      expect(api.seen("main")).not.toMatch(/PARTIAL|stopped at its/);
    },
  );

  test.each(GROUNDS)(
    "a %s agent that dies on an API error after being sent back loses nothing",
    async (_, run_in_background) => {
      using sandbox = await sandboxWithoutMod();
      const script = {
        main: [delegate("worker", TASK, { run_in_background })],
        worker: [report(longReport("W")), API_ERROR],
      };
      const { api } = await runClient(sandbox, { mode, script });
      expect(api.seen("main")).toContain(savedCopy(sandbox, "W"));
    },
  );

  test("Explore and a custom agent are guarded, and Plan is not", async () => {
    using sandbox = await sandboxWithoutMod();
    const calls = [
      delegate("scout", TASK, { subagent_type: "Explore" }),
      delegate("custom", TASK, defineAgent(sandbox, "reviewer", "tools: Read")),
      delegate("planner", TASK, { subagent_type: "Plan" }),
    ];
    const script = {
      main: [calls],
      scout: wordySubagent("S"),
      custom: wordySubagent("C"),
      planner: wordySubagent("P"),
    };
    const { api } = await runClient(sandbox, { mode, script });
    expectKeptOut(sandbox, api.seen("main"), "S");
    expectKeptOut(sandbox, api.seen("main"), "C");
    expect(api.seen("main")).toContain("P-DETAIL");
    expect(api.seen("planner")).not.toContain("Report budget");
  });

  test("a fork gets no brief, and its report is guarded", async () => {
    using sandbox = await sandboxWithoutMod();
    const script = {
      main: [readFact(sandbox), delegate("twin", TASK, { subagent_type: "fork" })],
      twin: wordySubagent("F"),
    };
    const { api } = await runClient(sandbox, { mode, script, env: { CLAUDE_CODE_FORK_SUBAGENT: "1" } });
    expectKeptOut(sandbox, api.seen("main"), "F");
    expect(sandbox.ledger("brief")).toEqual([]);
  });

  test.each([
    ["background", {}],
    ["foreground", NO_BACKGROUND],
  ])("an agent resumed in the %s is a new run, and is sent back once more", async (_, env) => {
    using sandbox = await sandboxWithoutMod();
    const script = {
      main: [delegate("worker", TASK, { run_in_background: false }), resume],
      worker: [...wordySubagent("ONE"), ...wordySubagent("TWO").slice(1)],
    };
    const { api } = await runClient(sandbox, { mode, script, env });
    expect(timesSentBack(api, "worker")).toBe(2);
    expectKeptOut(sandbox, api.seen("main"), "ONE");
    expectKeptOut(sandbox, api.seen("main"), "TWO");
  });

  test("a forked skill is left alone", async () => {
    using sandbox = await sandboxWithoutMod();
    sandbox.write(
      ".claude/skills/dig/SKILL.md",
      "---\nname: dig\ndescription: Digs.\ncontext: fork\n---\nDig. (role:digger)",
    );
    const script = { main: [call("Skill", { skill: "dig" })], digger: [longReport("D")] };
    const { api } = await runClient(sandbox, { mode, script, args: ["--allowedTools", "Skill"] });
    expect(api.seen("main")).toContain("D-DETAIL");
    expect(savedReports(sandbox)).toEqual([]);
  });
});

test("under the two tiers, a foreground agent that repeats its long report is replaced by a digest and the path", async () => {
  using sandbox = withConfig(await sandboxWithoutMod(), { overflow: "send-back" });
  const script = {
    main: [delegate("worker", TASK, { run_in_background: false })],
    worker: [longReport("W"), longReport("W")],
  };
  const { api } = await runClient(sandbox, { script });
  expectKeptOut(sandbox, api.seen("main"), "W");
  expect(api.seen("main")).toMatch(/This is a digest[^\n]*\n *W-VERDICT: the cause is at src\/pool\.ts:41/);
  expectSmoothRun(sandbox, api);
});

test.each([
  ["repeats its long report", longReport("W"), "This is a digest"],
  ["dies", API_ERROR, "No shorter report came"],
])(
  "under the two tiers, an agent resumed in the foreground that %s leaves the path",
  async (_, last, words) => {
    using sandbox = withConfig(await sandboxWithoutMod(), { overflow: "send-back" });
    const script = { main: [delegate("worker", TASK), resume], worker: ["Fine.", longReport("W"), last] };
    const { api } = await runClient(sandbox, { script, env: NO_BACKGROUND });
    expectKeptOut(sandbox, api.seen("main"), "W");
    expect(api.seen("main")).toContain(words);
    expect(api.seen("main")).not.toMatch(/SECURITY WARNING|UNREVIEWED/);
  },
);

test("long plain text before a hand-back does not use up the one chance", async () => {
  using sandbox = await sandboxWithoutMod();
  const worker = [longReport("PLAIN"), report(longReport("W")), report("Done")];
  const { api } = await runClient(sandbox, {
    mode: "auto",
    script: { main: [delegate("worker", TASK)], worker },
  });
  expectKeptOut(sandbox, api.seen("main"), "W");
  expect(savedReports(sandbox)).toHaveLength(1);
});

test("an agent that never hands back again leaves its parent the path", async () => {
  using sandbox = await sandboxWithoutMod();
  const script = { main: [delegate("worker", TASK)], worker: [report(longReport("W"))] };
  const { api } = await runClient(sandbox, { mode: "auto", script });
  expectKeptOut(sandbox, api.seen("main"), "W");
  expect(api.seen("main")).toContain("No shorter report came");
});

test("a path at the end of a second report that the client cuts short still reaches the parent", async () => {
  using sandbox = await sandboxWithoutMod();
  const longer = () =>
    call("SubagentHandback", { message: `${longReport("X", 60_000)}\n${savedCopy(sandbox, "W")}` });
  const main = [delegate("worker", TASK, { run_in_background: false })];
  const script = { main, worker: [report(longReport("W")), longer] };
  const { api } = await runClient(sandbox, { mode: "auto", script });
  expect(api.seen("main")).not.toContain("X-DETAIL");
  expectKeptOut(sandbox, api.seen("main"), "W");
});

test("an agent in a worktree of its own saves beside the project's transcripts, out of the working tree", async () => {
  using sandbox = await sandboxWithoutMod();
  await commitProject(sandbox);
  const script = { main: [delegate("worker", TASK, { isolation: "worktree" })], worker: wordySubagent("W") };
  const { api } = await runClient(sandbox, { script });
  expectKeptOut(sandbox, api.seen("main"), "W");
  expect(savedCopy(sandbox, "W")).toMatch(
    /projects.[^\\/]+-project.subrief.reports.\d{8}-\d{6}_general-purpose-\w{8}.full-report\.md$/,
  );
  expect((await sandbox.spawn(["git", "status", "--porcelain", "-uall"])).stdout).not.toContain("reports");
});

test("a conversation in a worktree saves beside its transcript, so the report outlives the worktree", async () => {
  using sandbox = await sandboxWithoutMod();
  await commitProject(sandbox);
  const script = { main: [delegate("worker", TASK)], worker: wordySubagent("W") };
  const { api } = await runClient(sandbox, { script, args: ["--worktree", "side"] });
  await sandbox.spawn(["git", "worktree", "remove", "-f", "-f", ".claude/worktrees/side"]);
  expect(existsSync(`${sandbox.project}/.claude/worktrees/side`)).toBe(false);
  expectKeptOut(sandbox, api.seen("main"), "W");
});

test("a saved report that the parent reads after all is counted", async () => {
  using sandbox = await sandboxWithoutMod();
  const readSaved = () => call("Read", { file_path: savedReports(sandbox)[0] });
  const main = [delegate("scout", TASK, { subagent_type: "Explore", run_in_background: false }), readSaved];
  const { api } = await runClient(sandbox, { script: { main, scout: wordySubagent("S") } });
  expect(api.seen("main")).toContain("S-DETAIL");
  expect(sandbox.ledger("read-back")).toMatchObject([{ agentType: "Explore", tokens: 3000 }]);
});
