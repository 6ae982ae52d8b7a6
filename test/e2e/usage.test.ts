import { expect, test } from "bun:test";
import { runClient } from "../support/client/client.ts";
import { call, delegate, longReport, openBrief, report } from "../support/client/replies.ts";
import { sandboxWithoutMod, savedReports } from "../support/installed.ts";
import { Sandbox } from "../support/sandbox.ts";
import { json } from "../usage/records.ts";
import { readFact, TASK } from "./story.ts";

const tokens = (text) => Math.ceil(text.length / 4);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const oneLine = (tag, length) => `${tag}:`.padEnd(length - 1, "x").concat("!");

/** The size of each one-line report in a context, by its tag. */
const reportsIn = (text) => [...text.matchAll(/[A-Z]\d:x+!/g)].map(([found]) => tokens(found));

test.each([
  ["default", false],
  ["default", true],
  ["auto", false],
  ["auto", true],
] as const)(
  "in %s mode (background: %p) stats and audit match what the API saw",
  async (mode, run_in_background) => {
    using sandbox = await sandboxWithoutMod();
    const roles = ["fine", "obedient", "stubborn"];
    const script = {
      main: [readFact(sandbox), roles.map((role) => delegate(role, TASK, { run_in_background }))],
      fine: [openBrief, report(oneLine("F1", 400))],
      obedient: [openBrief, report(oneLine("O1", 12_000)), report(oneLine("O2", 200))],
      stubborn: [report(oneLine("S1", 8000)), report(oneLine("S2", 6000))],
    };
    const { api } = await runClient(sandbox, { mode, script });
    const readBack = {
      main: [
        call("Read", {
          file_path: savedReports(sandbox).find((path) => sandbox.read(path).startsWith("S1")),
        }),
      ],
    };
    const later = await runClient(sandbox, { mode, script: readBack });

    const delivered = reportsIn(api.seen("main"));
    const briefs = roles.flatMap(
      (role) => /<subrief-context>[\s\S]*<\/subrief-context>/.exec(api.seen(role))?.[0] ?? [],
    );
    const stats = await json(sandbox, "stats");
    expect(delivered.toSorted((a, b) => a - b)).toEqual([50, 100, 1500]);
    expect(stats).toMatchObject({
      reports: {
        count: 3,
        passed: 1,
        sentBack: 2,
        stillOver: 1,
        firstTokens: 5100,
        deliveredTokens: sum(delivered),
      },
      briefs: { count: 3, arrived: briefs.length, missed: 3 - briefs.length },
      tokens: { added: { secondAnswers: 1550, readBack: sum(reportsIn(later.api.seen("main"))) } },
      failures: 0,
    });

    // The client's wrapping is not counted, so these two agree closely and not to the token.
    const briefSize = sum(briefs.map(tokens)) / briefs.length;
    expect(Math.abs(stats.briefs.tokens / 3 - briefSize)).toBeLessThan(30);
    const noteTokens = sum(["main", ...roles].map((role) => tokens(ownWords(api.seen(role)))));
    expect(Math.abs(stats.tokens.added.notes / noteTokens - 1)).toBeLessThan(0.05);

    const audit = await json(sandbox, "audit");
    const requests = api.turns.filter((turn) => turn.role === "main");
    expect(audit.reports).toMatchObject({
      count: 3,
      totalTokens: sum(delivered),
      reReadTokens: sum(requests.flatMap((turn) => reportsIn(turn.text))),
    });
    expect(audit.delegations).toMatchObject({ count: 3, withContract: 3 });
  },
);

/** subrief's notes in a context: each runs from its mark to the first line that is the client's or the model's. */
function ownWords(context) {
  const others = /<subrief-context>[\s\S]*<\/subrief-context>|^- .*/gm;
  const note = /(?:\[subrief\]|context-filter:)[\s\S]*?(?=\n(?:\n|<|\{|[A-Z]\d:|Nothing more|\S+ hook )|$)/g;
  return [...context.replace(others, "").matchAll(note)].join("");
}

test.each(["current", "previous"] as const)(
  "audit reads what the %s client wrote without subrief",
  async (client) => {
    using sandbox = new Sandbox();
    const awkward = `${longReport("A", 5000)}\n  <b> &amp; </result>\nagentId: x (y)`;
    const script = {
      main: [delegate("outer", TASK)],
      outer: [
        delegate("inner", TASK, { subagent_type: "Explore", run_in_background: false }),
        report(awkward),
      ],
      inner: [report(oneLine("I1", 800))],
    };
    await runClient(sandbox, { client, script });
    expect(await json(sandbox, "audit")).toMatchObject({
      items: [
        { agentType: "general-purpose", tokens: tokens(awkward) },
        { agentType: "Explore", tokens: 200 },
      ],
      delegations: { count: 2, withContract: 0 },
    });
  },
);

test("audit finds the report of an agent resumed in the foreground, and not again in a forked conversation", async () => {
  using sandbox = new Sandbox();
  const resume = ({ text }) =>
    call("SendMessage", { to: /agentId: (\w+)/.exec(text)[1], summary: "More", message: "More." });
  const script = { main: [delegate("worker", TASK), resume], worker: [oneLine("W1", 40), oneLine("W2", 80)] };
  await runClient(sandbox, { script, env: { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1" } });
  await runClient(sandbox, { args: ["--continue", "--fork-session"] });
  expect((await json(sandbox, "audit")).items).toMatchObject([
    { agentType: "general-purpose", tokens: 20, laterRequests: 2 },
    { agentType: "general-purpose", tokens: 10, laterRequests: 3 },
  ]);
});
