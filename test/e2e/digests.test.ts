// Each way by which a report reaches its parent, under the real client with the mod and `"overflow": "digest"`.
import { describe, expect, test } from "bun:test";
import { statSync } from "node:fs";
import { join } from "node:path";
import { runClient } from "../support/client/client.ts";
import { runInteractiveClient } from "../support/client/interactive.ts";
import { API_ERROR, call, delegate, longReport, report, resume } from "../support/client/replies.ts";
import { installedSandbox, savedReports, withConfig } from "../support/installed.ts";
import {
  defineAgent,
  expectDigested,
  expectSmoothRun,
  FACT,
  GROUNDS,
  NO_BACKGROUND,
  readFact,
  requestsOf,
  TASK,
  timesSentBack,
} from "./story.ts";

const digestingSandbox = async () => withConfig(await installedSandbox(), { overflow: "digest" });
const wordy = (tag: string) => [report(longReport(tag))];

describe.each(["auto", "default"] as const)("in %s mode", (mode) => {
  test.each(GROUNDS)(
    "a %s agent has its brief in the prompt, and makes one request",
    async (_, run_in_background) => {
      using box = await digestingSandbox();
      const main = [
        readFact(box),
        ["The pool leaks only on port 7443.", delegate("worker", TASK, { run_in_background })],
      ];
      const { api } = await runClient(box, { mode, script: { main, worker: wordy("W") } });
      expect(requestsOf(api, "worker")).toBe(1);
      for (const words of [FACT, "port 7443", "gets a digest"]) expect(api.seen("worker")).toContain(words);
      expect(api.seen("worker")).not.toMatch(/sent back|Before anything else/);
      expect(api.seen("main").match(/context-filter: appended/g)).toHaveLength(1);
      expect(api.seen("main")).not.toContain("subrief show");
      expectDigested(box, api, "W");
      expect(box.ledger("brief")).toMatchObject([{ route: "prompt" }]);
      expect(box.ledger("report")).toMatchObject([{ fate: "digested", tokens: 3000 }]);
      expectSmoothRun(box, api);
    },
  );

  test.each(GROUNDS)(
    "a nested %s agent's digest goes to the agent that asked",
    async (_, run_in_background) => {
      using box = await digestingSandbox();
      const pause = call("Bash", { command: "sleep 2" });
      const script = {
        main: [delegate("outer", TASK)],
        outer: [delegate("inner", TASK, { run_in_background }), pause, ...wordy("OUT")],
        inner: wordy("IN"),
      };
      const { api } = await runClient(box, { mode, script, args: ["--allowedTools", "Bash"] });
      expect(requestsOf(api, "inner")).toBe(1);
      expectDigested(box, api, "IN", "outer");
      expectDigested(box, api, "OUT");
    },
  );

  test.each([
    ["background", {}],
    ["foreground", NO_BACKGROUND],
  ])("an agent resumed in the %s gives a digest each time", async (_, env) => {
    using box = await digestingSandbox();
    const script = {
      main: [delegate("worker", TASK, { run_in_background: false }), resume],
      worker: [...wordy("ONE"), ...wordy("TWO")],
    };
    const { api } = await runClient(box, { mode, script, env });
    expect(requestsOf(api, "worker")).toBe(2);
    for (const tag of ["ONE", "TWO"]) expectDigested(box, api, tag);
  });

  test("a fork gets no brief, and gives a digest", async () => {
    using box = await digestingSandbox();
    const script = {
      main: [readFact(box), delegate("twin", TASK, { subagent_type: "fork" })],
      twin: wordy("F"),
    };
    const { api } = await runClient(box, { mode, script, env: { CLAUDE_CODE_FORK_SUBAGENT: "1" } });
    expect(requestsOf(api, "twin")).toBe(1);
    expectDigested(box, api, "F");
    expect(box.ledger("brief")).toEqual([]);
  });

  test.each(GROUNDS)("a %s agent on its last turn gives a digest", async (_, run_in_background) => {
    using box = await digestingSandbox();
    const input = { ...defineAgent(box, "hasty", "maxTurns: 1"), run_in_background };
    const { api } = await runClient(box, {
      mode,
      script: { main: [delegate("worker", TASK, input)], worker: wordy("W") },
    });
    expectDigested(box, api, "W");
    expect(api.seen("main")).not.toContain("PARTIAL");
  });

  test("a long message to the parent becomes a digest, and one going down stays whole", async () => {
    using box = await digestingSandbox();
    const down = ({ text }) =>
      call("SendMessage", {
        to: /agentId: (\w+)/.exec(text)?.[1],
        summary: "s",
        message: longReport("DOWN"),
      });
    const script = {
      main: [delegate("worker", TASK, { run_in_background: true }), "Waiting.", down],
      worker: [call("SendMessage", { to: "main", summary: "s", message: longReport("UP") }), report("Done")],
    };
    const { api } = await runClient(box, { mode, script });
    expectDigested(box, api, "UP");
    expect(api.seen("worker")).toContain("DOWN-DETAIL");
    expect(savedReports(box)).toHaveLength(1);
  });
});

describe("an agent that does not finish", () => {
  const busy = (box) => [longReport("W"), readFact(box)];

  test("because it runs out of turns in a tool call gives a digest", async () => {
    using box = await digestingSandbox();
    const main = [delegate("worker", TASK, defineAgent(box, "hasty", "maxTurns: 1"))];
    const { api } = await runClient(box, { script: { main, worker: [busy(box)] } });
    expectDigested(box, api, "W");
  });

  test("because it fails in the background gives a digest", async () => {
    using box = await digestingSandbox();
    const { api } = await runClient(box, {
      script: { main: [delegate("worker", TASK)], worker: [busy(box), API_ERROR] },
    });
    expectDigested(box, api, "W");
  });

  test("because it is stopped gives a digest", async () => {
    using box = await digestingSandbox();
    const atWork = Promise.withResolvers();
    const stop = async ({ text }) => {
      await atWork.promise;
      return call("TaskStop", { task_id: /agentId: (\w+)/.exec(text)?.[1] });
    };
    const linger = async () => {
      atWork.resolve();
      await Bun.sleep(5000);
      return "Too late.";
    };
    const script = {
      main: [delegate("worker", TASK), stop, call("Bash", { command: "sleep 1" })],
      worker: [busy(box), linger],
    };
    const { api } = await runClient(box, { script, args: ["--allowedTools", "Bash"] });
    expectDigested(box, api, "W");
  });
});

test("auto mode's warning stays above a digest, and a call that it refuses stays refused", async () => {
  using box = await digestingSandbox();
  const flags = (block) => block.name === "SubagentHandback" || block.input?.description === "refused";
  const script = { main: [[delegate("worker", TASK), delegate("refused", TASK)]], worker: wordy("W") };
  const { api } = await runClient(box, { mode: "auto", script, flags });
  expect(api.seen("main")).toMatch(/SECURITY WARNING[\s\S]*This is a digest/);
  expectDigested(box, api, "W");
  expect(requestsOf(api, "refused")).toBe(0);
});

test("Plan, one JSON value, a forked skill and a report of one and a half budgets arrive whole", async () => {
  using box = await digestingSandbox();
  box.write(
    ".claude/skills/dig/SKILL.md",
    "---\nname: dig\ndescription: Digs.\ncontext: fork\n---\nDig. (role:digger)",
  );
  const calls = [
    delegate("planner", TASK, { subagent_type: "Plan" }),
    delegate("data", TASK),
    delegate("modest", TASK),
  ];
  const script = {
    main: [calls, call("Skill", { skill: "dig" })],
    planner: [longReport("PLAN")],
    data: [JSON.stringify([longReport("DATA")])],
    modest: [longReport("MODEST", 6000)],
    digger: [longReport("SKILL")],
  };
  const { api } = await runClient(box, { script, args: ["--allowedTools", "Skill"] });
  for (const tag of ["PLAN", "DATA", "MODEST", "SKILL"]) expect(api.seen("main")).toContain(`${tag}-DETAIL`);
  expect(savedReports(box)).toEqual([]);
  expect(api.seen("digger")).not.toContain("Report budget");
});

test("[report-budget: N] lets that run's report through whole, and no other", async () => {
  using box = await digestingSandbox();
  const main = [
    delegate("whole", `${TASK} [report-budget: 5000]`, { run_in_background: false }),
    resume,
    delegate("other", TASK),
  ];
  const { api } = await runClient(box, {
    script: { main, whole: [...wordy("WHOLE"), ...wordy("AGAIN")], other: wordy("OTHER") },
  });
  expect(api.seen("main")).toContain("WHOLE-DETAIL");
  for (const tag of ["AGAIN", "OTHER"]) expectDigested(box, api, tag);
});

test("an agent type whose overflow is send-back is sent back, and the others are not", async () => {
  using box = await digestingSandbox();
  box.write(join(box.config, "subrief.json"), {
    overflow: "digest",
    agents: { Explore: { overflow: "send-back" } },
  });
  const script = {
    main: [[delegate("scout", TASK, { subagent_type: "Explore" }), delegate("worker", TASK)]],
    scout: [...wordy("S"), "Done"],
    worker: wordy("W"),
  };
  const { api } = await runClient(box, { script });
  expect([timesSentBack(api, "scout"), timesSentBack(api, "worker")]).toEqual([1, 0]);
  expect(api.seen("scout")).toContain("may be sent back");
  expect(savedReports(box)).toHaveLength(2);
  for (const path of savedReports(box)) expect(api.seen("main")).toContain(path);
});

test("an agent in a worktree of its own gives a digest, saved beside the project's transcripts", async () => {
  using box = await digestingSandbox();
  const commit = "git -c user.name=t -c user.email=t@example.invalid commit -q --allow-empty -m start";
  await box.spawn(["sh", "-c", `git init -q && ${commit}`]);
  const script = { main: [delegate("worker", TASK, { isolation: "worktree" })], worker: wordy("W") };
  expectDigested(box, (await runClient(box, { script })).api, "W");
  expect(savedReports(box)[0]).toStartWith(join(box.config, "projects"));
});

test.each(GROUNDS)(
  "15 long %s reports fit in half of what a nearly full parent has left",
  async (_, run_in_background) => {
    using box = await digestingSandbox();
    const tags = Array.from({ length: 15 }, (_, n) => `N${n}N`);
    const varied = (tag) =>
      Array.from(
        { length: 200 },
        (_, n) => `- ${tag} warning: src/part${n}/file${n}.ts:${n} is not closed.`,
      ).join("\n");
    const script = {
      main: [tags.map((tag) => delegate(tag, `${TASK} [no-context]`, { run_in_background }))],
      ...Object.fromEntries(tags.map((tag) => [tag, [() => Bun.sleep(3000).then(() => varied(tag))]])),
    };
    // The client compacts at 167,000 tokens of this window.
    const options = { env: { CLAUDE_CODE_AUTO_COMPACT_WINDOW: "200000" }, inputTokens: { main: 152_000 } };
    const { api } = await runClient(box, { script, ...options });
    const sizes = box.ledger("report").map(({ deliveredTokens }) => deliveredTokens);
    expect(sizes).toHaveLength(15);
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(7500);
    expect(
      savedReports(box)
        .map((path) => box.read(path))
        .sort(),
    ).toEqual(tags.map(varied).sort());
    for (const path of savedReports(box)) expect(api.seen("main")).toContain(path);
    expect(tags.map((tag) => requestsOf(api, tag))).toEqual(tags.map(() => 1));
  },
);

test("the person sees one line for a digest, and status names the mod", async () => {
  using box = await digestingSandbox();
  const script = { main: [delegate("worker", TASK)], worker: wordy("W") };
  const { api, screen } = await runInteractiveClient(
    box,
    { mode: "auto", script },
    (api, _, screen) => api.seen("main").includes("W-VERDICT") && /subrief\s*show/.test(screen()),
  );
  expect(screen).toMatch(/general-purpose\s*report\s*on\s*"worker":\s*3,000\s*→\s*[\d,]+\s*tokens/);
  expect(api.turns.filter(({ text }) => text.includes("subrief show"))).toEqual([]);
  for (const command of ["status", "doctor"])
    expect((await box.run([command])).stdout).toContain("through the mod");
});

test("the calls of a fan-out share one reading of the conversation, although it grows as they start", async () => {
  using box = await digestingSandbox();
  const roles = Array.from({ length: 14 }, (_, n) => `w${n}`);
  const main = [readFact(box), ["I will split this.", ...roles.map((role) => delegate(role, TASK))]];
  const writes = new Set();
  const noteArchive = ({ text }) => {
    writes.add(statSync(/\S+archive\.txt/.exec(text)![0]).mtimeMs);
    return "Fine.";
  };
  const { api } = await runClient(box, {
    script: { main, ...Object.fromEntries(roles.map((role) => [role, [noteArchive]])) },
  });
  for (const role of roles) expect(api.seen(role)).toContain(FACT);
  expect(writes.size).toBe(1);
});
