// What a parent gets, under the real client, of a run whose final text is not its report.
import { describe, expect, test } from "bun:test";
import { runClient } from "../support/client/client.ts";
import {
  API_ERROR,
  call,
  delegate,
  longReport,
  summarisedReport,
  summaryOf,
} from "../support/client/replies.ts";
import { installedSandbox, sandboxWithoutMod } from "../support/installed.ts";
import {
  defineAgent,
  GROUNDS,
  readFact,
  requestsOf,
  savedCopy,
  TASK,
  timesSentBack,
  untilWritten,
} from "./story.ts";

const ALONE = `${TASK} [no-context]`;
const SECRET = "hunter2-Xq81";
const args = ["--allowedTools", "Bash,Write"];
const work = (box) => [
  call("Write", { file_path: `${box.project}/pool.ts`, content: "release();\n" }),
  call("Bash", { command: `DB_PASSWORD=${SECRET} sh -c 'echo 3 tests fail; exit 1'` }),
];

/** Each way not to finish, with the agent's definition and the answers that lead to it. */
const ENDS = [
  ["was cut off", "maxTurns: 2", []],
  ["failed", "", [API_ERROR]],
  ["ended without a report", "", Array(20).fill([])],
];

describe.each([
  ["the mod", installedSandbox],
  ["the command hooks alone", sandboxWithoutMod],
])("with %s", (_, install) => {
  describe.each(GROUNDS)("in the %s", (_, run_in_background) => {
    test.each(ENDS.flatMap(([why, ...rest]) => ["default", "auto"].map((mode) => [why, mode, ...rest])))(
      "the parent of an agent that %s in %s mode learns what it did, and how to resume it",
      async (why, mode, fields, end) => {
        using box = await install();
        const input = { ...defineAgent(box, "mender", fields), run_in_background };
        const script = { main: [delegate("worker", ALONE, input)], worker: [...work(box), ...end] };
        const { api } = await runClient(box, { mode, script, args });
        // The client asks again after a failed request or an empty answer, but subrief never does.
        expect(timesSentBack(api, "worker")).toBe(0);
        const seen = api.seen("main");
        expect(seen.match(/did not finish: it [a-z ]+/g)).toEqual([expect.stringContaining(why)]);
        // A note may quote no transcript, so it names a file.
        const path = /how to resume it, is saved at (\S+)/.exec(seen)?.[1];
        const lines = path ? box.read(path) : seen;
        expect(lines).toContain(`Files that it changed: ${box.project}/pool.ts`);
        expect(lines).toMatch(
          /Its last command failed: DB_PASSWORD=\[REDACTED.*\n *Its output ended: 3 tests fail/,
        );
        expect(lines).toContain(
          `SendMessage, to "${box.ledger("note").find(({ agentId }) => agentId).agentId}"`,
        );
        expect(lines).not.toContain(SECRET);
      },
    );

    test("a final text that only points back brings the report before it", async () => {
      using box = await install();
      const pointBack = () => untilWritten(box, "W-DETAIL").then(() => "See my report above.");
      const script = {
        main: [delegate("worker", ALONE, { run_in_background })],
        worker: [[longReport("W", 2000), readFact(box)], pointBack, longReport("W", 2000)],
      };
      const { api } = await runClient(box, { script });
      expect(requestsOf(api, "worker")).toBe(install === installedSandbox ? 2 : 3);
      expect(api.seen("main")).toContain("W-DETAIL");
      expect(api.seen("main").includes("See my report above")).toBe(install === installedSandbox);
    });
  });
});

test.each([
  ["its summary", summarisedReport("W"), 2],
  ["no tag", longReport("W"), 3],
])("a long report with %s before a last call reaches the parent as a summary", async (_, text, requests) => {
  using box = await installedSandbox();
  const pointBack = () => untilWritten(box, "W-DETAIL").then(() => "See my report above.");
  const script = {
    main: [delegate("worker", ALONE)],
    worker: [[text, readFact(box)], pointBack, summaryOf("W")],
  };
  const { api } = await runClient(box, { script });
  expect(requestsOf(api, "worker")).toBe(requests);
  expect(api.seen("main")).toContain(summaryOf("W"));
  expect(api.seen("main")).toContain(savedCopy(box, "W", text));
  expect(api.seen("main")).not.toContain("W-DETAIL");
});

test("an agent that reports, makes a last call and ends in silence is not called unfinished", async () => {
  using box = await installedSandbox();
  const worker = [[longReport("W", 2000), readFact(box)], ...Array(9).fill([])];
  const { api } = await runClient(box, { script: { main: [delegate("worker", ALONE)], worker } });
  expect(api.seen("main")).toContain("W-DETAIL");
  expect(api.seen("main")).not.toContain("did not finish");
});

test("a short report of its own after a long remark is left alone", async () => {
  using box = await installedSandbox();
  const last = () => untilWritten(box, "W-DETAIL").then(() => "I was wrong: the pool is sound.");
  const script = {
    main: [delegate("worker", ALONE)],
    worker: [[longReport("W", 2000), readFact(box)], last],
  };
  const { api } = await runClient(box, { script });
  expect(api.seen("main")).toContain("the pool is sound");
  expect(api.seen("main")).not.toContain("W-VERDICT");
});

test.each([
  ["<report-whole/>", "W-DETAIL"],
  [
    "<report-summary>The pool leaks.</report-summary>",
    "The pool leaks.\n\n[subrief] This is the agent's summary",
  ],
])("a final text that is only %s closes the report before the last call", async (tag, delivered) => {
  using box = await installedSandbox();
  const worker = [[longReport("W"), readFact(box)], () => untilWritten(box, "W-DETAIL").then(() => tag)];
  const { api } = await runClient(box, { script: { main: [delegate("worker", ALONE)], worker } });
  expect(api.seen("main")).toContain(delivered);
  expect(requestsOf(api, "worker")).toBe(2);
});

test.each(["See my report above.", "The list is what was asked for.\n\n<report-whole/>"])(
  "after a send-back, the answer %j brings the first report, and is not called its summary",
  async (answer) => {
    using box = await installedSandbox();
    const { api } = await runClient(box, {
      script: { main: [delegate("worker", ALONE)], worker: [longReport("W"), answer] },
    });
    expect(api.seen("main")).toContain("W-DETAIL");
    expect(api.seen("main")).not.toContain("the agent's summary");
  },
);

test("after a send-back, a summary that came before a last call reaches the parent", async () => {
  using box = await installedSandbox();
  const summary = "The pool leaks at S-POINT. ".repeat(25);
  const pointBack = () => untilWritten(box, "S-POINT").then(() => "Done, see above.");
  const worker = [longReport("W"), [summary, readFact(box)], pointBack];
  const { api } = await runClient(box, { script: { main: [delegate("worker", ALONE)], worker } });
  expect(api.seen("main")).toContain("S-POINT");
  expect(api.seen("main")).not.toContain("W-DETAIL");
});

test("a command that was left running in the background is not said to have succeeded", async () => {
  using box = await installedSandbox();
  const worker = [call("Bash", { command: "sleep 1; exit 1", run_in_background: true }), API_ERROR];
  const script = { main: [delegate("worker", ALONE, { run_in_background: false })], worker };
  const { api } = await runClient(box, { script, args });
  expect(api.seen("main")).toContain("Its last command had not ended: sleep 1");
});
