import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { runClient } from "../support/client/client.ts";
import { call, delegate, openBrief, report } from "../support/client/replies.ts";
import { sandboxWithoutMod } from "../support/installed.ts";
import {
  expectKeptOut,
  expectSmoothRun,
  FACT,
  readFact,
  TASK,
  timesSentBack,
  wordySubagent,
} from "./story.ts";

const NOT_DELIVERED = "The brief did not reach agent";

function addHooks(sandbox, hooks) {
  sandbox.write(".claude/settings.json", { hooks });
}

test("a call that auto mode flags stays refused, and no later agent gets its brief", async () => {
  using sandbox = await sandboxWithoutMod();
  const script = {
    main: [readFact(sandbox), delegate("flagged", TASK), delegate("later", "Say hello. [no-context]")],
    later: [openBrief, report("Hello")],
  };
  const flags = (block) => JSON.stringify(block).includes("role:flagged");
  const { api } = await runClient(sandbox, { mode: "auto", script, flags });
  expect(api.seen("flagged")).toBe("");
  // The refusal shows only in the transcript, which is written on a timer. Until then an agent is sent to look in vain.
  const wasSentToLook = api.seen("later").includes("Before anything else");
  expect(api.seen("later").includes("There is no brief for your task")).toBe(wasSentToLook);
  expect(api.seen("later")).toContain("Say hello.");
  expect(api.seen("later")).not.toContain(FACT);
});

test("transcript text reaches a subagent as a tool result, never as a system message", async () => {
  using sandbox = await sandboxWithoutMod();
  const script = { main: [readFact(sandbox), delegate("worker", TASK)], worker: [openBrief, report("Fine")] };
  const { api } = await runClient(sandbox, { mode: "auto", script });
  const { messages } = api.turns.findLast((turn) => turn.role === "worker").body;
  const holders = messages.filter((message) => JSON.stringify(message).includes(FACT));
  expect(holders).toMatchObject([{ role: "user", content: [{ type: "tool_result" }] }]);
});

test.each(["auto", "default"] as const)(
  "in %s mode a subagent greps the archive without a prompt",
  async (mode) => {
    using sandbox = await sandboxWithoutMod();
    const grep = ({ text }) =>
      call("Bash", { command: `grep -n 'teapot' '${/: (\S+archive\.txt)/.exec(text)?.[1]}'` });
    const aside = readFact(
      sandbox,
      `${"nothing of note here. ".repeat(200)}\nthe teapot is 7712 years old`,
      "aside.txt",
    );
    const script = {
      main: [aside, readFact(sandbox), delegate("worker", `${TASK} [context-budget: 250]`)],
      worker: [openBrief, grep, report("Fine")],
    };
    const { api } = await runClient(sandbox, { mode, script });
    const [beforeGrep, afterGrep] = api.turns.filter((turn) => turn.role === "worker").slice(-2);
    expect(beforeGrep.text).not.toContain("7712");
    expect(afterGrep.latest).toMatch(/#\d+ .*the teapot is 7712 years old/);
  },
);

describe("a brief too large for one Read", () => {
  const lines = (file) =>
    Array.from(
      { length: 300 },
      (_, line) => `pool socket p${file}x${line} drained after ${file * 1000 + line} ms of waiting`,
    );
  async function delegateWith(sandbox, worker) {
    const reads = [1, 2, 3].map((file) => readFact(sandbox, lines(file).join("\n"), `pool-${file}.log`));
    const task =
      "List every pool socket drained in pool-1.log, pool-2.log and pool-3.log. [context-budget: 20000]";
    const script = { main: [reads, delegate("worker", task)], worker };
    return (await runClient(sandbox, { mode: "plan", script })).api;
  }

  test("comes in parts that each arrive whole", async () => {
    using sandbox = await sandboxWithoutMod();
    const openParts = ({ latest }) =>
      latest.match(/[^\s]+-\d\.md/g).map((file_path) => call("Read", { file_path }));
    const api = await delegateWith(sandbox, [openBrief, openParts, report("Fine")]);
    expect(api.seen("worker")).toContain("[subrief] Part 2");
    expect(api.seen("worker")).toContain("</subrief-context>");
    expect([1, 2, 3].flatMap(lines).filter((line) => !api.seen("worker").includes(line))).toEqual([]);
    expect(sandbox.ledger("delivery")).toMatchObject([{ arrived: true }]);
  });

  test("has not arrived if only its first part is read, and the parent is told", async () => {
    using sandbox = await sandboxWithoutMod();
    const api = await delegateWith(sandbox, [openBrief, report("Fine")]);
    expect(api.seen("worker")).toContain("[subrief] Part 1");
    expect(api.seen("main")).toContain(NOT_DELIVERED);
  });
});

test("the parent is told when its subagent leaves the brief unread", async () => {
  using sandbox = await sandboxWithoutMod();
  const script = { main: [readFact(sandbox), delegate("worker", TASK)], worker: [report("Fine")] };
  const { api } = await runClient(sandbox, { mode: "auto", script });
  expect(api.seen("main")).toContain(NOT_DELIVERED);
  expect(sandbox.ledger("delivery")).toMatchObject([{ arrived: false }]);
});

test("the parent is told when another hook's rewrite cancels the brief", async () => {
  using sandbox = await sandboxWithoutMod();
  const updatedInput = { description: "w", prompt: "Other words. (role:worker)", run_in_background: false };
  const answer = sandbox.write("answer.json", {
    hookSpecificOutput: { hookEventName: "PreToolUse", updatedInput },
  });
  // The last hook to finish wins.
  const command = `until grep -qs '"brief"' '${join(sandbox.config, "subrief", "ledger.jsonl")}'; do sleep 0.05; done; sleep 0.5; cat '${answer}'`;
  addHooks(sandbox, { PreToolUse: [{ matcher: "Agent", hooks: [{ type: "command", command }] }] });
  const { api } = await runClient(sandbox, {
    script: { main: [readFact(sandbox), delegate("worker", TASK)] },
  });
  expect(api.seen("worker")).not.toContain(FACT);
  expect(api.seen("main")).toContain(NOT_DELIVERED);
});

test("the parent of an agent that cannot read files is told that it got no brief", async () => {
  using sandbox = await sandboxWithoutMod();
  sandbox.write(
    ".claude/agents/web.md",
    "---\nname: web\ndescription: Use when: searching\ntools: WebSearch, WebFetch\n---\nSearch.\n",
  );
  const script = {
    main: [readFact(sandbox), delegate("worker", TASK, { subagent_type: "web" })],
    worker: [report("Fine")],
  };
  const { api } = await runClient(sandbox, { mode: "auto", script });
  expect(api.seen("main")).toMatch(/context-filter FAILED \(.*no tool to read/);
  expect(api.seen("worker")).toContain("Report budget");
  expect(api.seen("worker")).not.toContain("Before anything else");
});

test("with no transcript on disk the call goes on, and the parent is told why it had no brief", async () => {
  using sandbox = await sandboxWithoutMod();
  const script = { main: [readFact(sandbox), delegate("worker", TASK)], worker: wordySubagent("W") };
  const { api } = await runClient(sandbox, { script, args: ["--no-session-persistence"] });
  expect(api.seen("main")).toContain("context-filter FAILED (this conversation has no transcript");
  expectKeptOut(sandbox, api.seen("main"), "W");
});

test.each(["auto", "default"] as const)(
  "in %s mode hooks registered twice have the effect of once",
  async (mode) => {
    using sandbox = await sandboxWithoutMod();
    const { hooks } = JSON.parse(sandbox.read(join(sandbox.config, "settings.json")));
    // The client itself runs identical commands only once.
    addHooks(sandbox, JSON.parse(JSON.stringify(hooks).replaceAll('"command":"', '"command":": again; ')));
    const script = { main: [readFact(sandbox), delegate("worker", TASK)], worker: wordySubagent("W") };
    const { api } = await runClient(sandbox, { mode, script });
    const count = (role, words) => api.seen(role).split(words).length - 1;
    expect([count("worker", FACT), count("worker", "[subrief] Report budget")]).toEqual([1, 1]);
    expect([count("main", "context-filter: appended"), count("main", "is saved at")]).toEqual([1, 1]);
    expect(timesSentBack(api, "worker")).toBe(1);
    expect(sandbox.ledger("report").map((line) => line.fate)).toEqual(["sent-back", "second"]);
    expectKeptOut(sandbox, api.seen("main"), "W");
    expectSmoothRun(sandbox, api);
  },
);
