import { describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Log } from "../../src/delegation/log.ts";
import { Run } from "../../src/delegation/run.ts";
import { runClient } from "../support/client/client.ts";
import { runInteractiveClient } from "../support/client/interactive.ts";
import { delegate, longReport, openBrief, report, resume } from "../support/client/replies.ts";
import { sandboxWithoutMod } from "../support/installed.ts";
import {
  expectKeptOut,
  expectSmoothRun,
  FACT,
  readFact,
  TASK,
  timesSentBack,
  until,
  wordySubagent,
} from "./story.ts";

const TOPICS = ["walrus", "kestrel", "marmot", "gazelle", "lobster", "python", "heron"];

describe.each(["auto", "default"] as const)("in %s mode", (mode) => {
  test.each([
    ["foreground", false],
    ["background", true],
  ])(
    "seven parallel %s agents each get their own brief and are sent back once",
    async (_, run_in_background) => {
      using sandbox = await sandboxWithoutMod();
      // Each file would fill the budget alone, so a brief is mostly about its own agent's topic.
      const factOf = (topic) =>
        Array.from({ length: 40 }, (_, colony) => `${topic} colony ${colony}-${topic} counted`).join("; ");
      const reads = TOPICS.map((topic) => readFact(sandbox, factOf(topic), `${topic}.txt`));
      const calls = TOPICS.map((topic) =>
        delegate(topic, `Verify ${topic}. [context-budget: 400]`, { run_in_background }),
      );
      const script = {
        main: [reads, calls],
        ...Object.fromEntries(TOPICS.map((topic) => [topic, wordySubagent(topic)])),
      };
      const { api } = await runClient(sandbox, { mode, script });

      for (const topic of TOPICS) {
        const mentions = (other) => api.seen(topic).split(`${other} colony`).length;
        expect(TOPICS.filter((other) => mentions(other) >= mentions(topic))).toEqual([topic]);
        expect(timesSentBack(api, topic)).toBe(1);
        expectKeptOut(sandbox, api.seen("main"), topic);
      }
      expectSmoothRun(sandbox, api);
    },
  );

  test("a nested agent is briefed from its caller's transcript, and each report stops one level up", async () => {
    using sandbox = await sandboxWithoutMod();
    const [long, done] = wordySubagent("OUTER").slice(1);
    const script = {
      main: [readFact(sandbox), delegate("outer", TASK)],
      outer: [
        openBrief,
        readFact(sandbox, "the retry timer waits 9203 ms", "timer.txt"),
        delegate("inner", "Check the retry timer."),
        long,
        done,
      ],
      inner: wordySubagent("INNER"),
    };
    const { api } = await runClient(sandbox, { mode, script });

    expect(api.seen("outer")).toContain(FACT);
    expect(api.seen("inner")).toContain("9203 ms");
    expect(api.seen("inner")).not.toContain(FACT);
    expect([timesSentBack(api, "outer"), timesSentBack(api, "inner")]).toEqual([1, 1]);
    expectKeptOut(sandbox, api.seen("outer"), "INNER");
    expectKeptOut(sandbox, api.seen("main"), "OUTER");
    expectSmoothRun(sandbox, api);
  });

  describe.skipIf(process.platform === "win32")("in the interactive client", () => {
    const nested = (sandbox, outer, inner) =>
      runInteractiveClient(
        sandbox,
        { mode, script: { main: [delegate("outer", TASK)], outer, inner } },
        (api) => api.seen("main").includes("All checked"),
      );

    test("a subagent that waits for its child learns the saved path, and its words meanwhile are left alone", async () => {
      using sandbox = await sandboxWithoutMod();
      const afterOuterStops = async () => void (await until(() => hasPaused(sandbox)));
      const outer = [delegate("inner", "Check it."), longReport("INTERIM"), report("All checked")];
      const { api } = await nested(sandbox, outer, [afterOuterStops, ...wordySubagent("INNER")]);
      expectKeptOut(sandbox, api.seen("outer"), "INNER");
      expect(timesSentBack(api, "outer")).toBe(0);
    });

    test("a subagent that is busy when its child reports knows the saved path too", async () => {
      using sandbox = await sandboxWithoutMod();
      const afterChildReports = async () => void (await until(() => sandbox.ledger("report").length === 2));
      const outer = [
        delegate("inner", "Check it."),
        afterChildReports,
        readFact(sandbox),
        report("All checked"),
      ];
      const { api } = await nested(sandbox, outer, wordySubagent("INNER"));
      expectKeptOut(sandbox, api.seen("outer"), "INNER");
    });

    test("a subagent that resumes its child and stays busy knows the path of each report", async () => {
      using sandbox = await sandboxWithoutMod();
      const afterReports = (count) => async () => {
        await until(() => sandbox.ledger("report").length === count);
        await Bun.sleep(500);
        return readFact(sandbox, FACT, `notes-${count}.txt`);
      };
      const outer = [
        delegate("inner", "Check it."),
        afterReports(2),
        resume,
        afterReports(4),
        report("All checked"),
      ];
      const { api } = await nested(sandbox, outer, [
        ...wordySubagent("ONE"),
        ...wordySubagent("TWO").slice(1),
      ]);
      for (const tag of ["ONE", "TWO"]) expectKeptOut(sandbox, api.seen("outer"), tag);
    });

    test("a subagent that is sent back and then waits for a child has its next answer delivered", async () => {
      using sandbox = await sandboxWithoutMod();
      const afterOuterWaits = async () => void (await until(() => hasPaused(sandbox)));
      const second = report(`All checked. ${longReport("SECOND")}`);
      const outer = [report(longReport("OUTER")), delegate("inner", "Check it."), "Waiting.", second];
      const { api } = await nested(sandbox, outer, [afterOuterWaits, ...wordySubagent("INNER")]);
      expect(timesSentBack(api, "outer")).toBe(1);
      expectKeptOut(sandbox, api.seen("outer"), "INNER");
      expectKeptOut(sandbox, api.seen("main"), "OUTER");
    });
  });
});

/** Whether a subagent has stopped to wait for its child. */
function hasPaused(sandbox) {
  const runs = join(sandbox.config, "subrief", "runs");
  return readdirSync(runs).some((id) => Run.current(new Log([join(runs, id)])).has("paused"));
}
