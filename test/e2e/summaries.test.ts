// Each fate of a report on each route, under the real client and the default config.
import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { runClient } from "../support/client/client.ts";
import type { MockApi } from "../support/client/mock-api.ts";
import {
  API_ERROR,
  call,
  delegate,
  longReport,
  report,
  summarisedReport,
  summaryOf,
} from "../support/client/replies.ts";
import { installedSandbox, sandboxWithoutMod, savedReports } from "../support/installed.ts";
import { BINARY, type Sandbox } from "../support/sandbox.ts";
import { json } from "../usage/records.ts";
import {
  defineAgent,
  expectKeptOut,
  expectSmoothRun,
  expectSummarised,
  GROUNDS,
  NO_BACKGROUND,
  requestsOf,
  savedCopy,
  TASK,
  until,
} from "./story.ts";

const ALONE = `${TASK} [no-context]`;
const FOREGROUND = { run_in_background: false };

/** What each subagent answers, and then answers again if it is sent back. */
const ANSWERS = {
  fits: [longReport("FITS", 4000)],
  near: [longReport("NEAR", 6000), summaryOf("NEAR")],
  data: [JSON.stringify([longReport("DATA")])],
  marked: [`${longReport("MARKED")}\n<report-whole/>`],
  summary: [summarisedReport("SUM"), summaryOf("SUM")],
  asked: [longReport("ASKED"), summaryOf("ASKED")],
  stubborn: [longReport("FIRST"), longReport("AGAIN")],
};
const WITH_MOD = { fits: 1, near: 1, data: 1, marked: 1, summary: 1, asked: 2, stubborn: 2 };
const WITHOUT_MOD = { ...WITH_MOD, near: 2, summary: 2 };
const ROLES = Object.keys(ANSWERS);

const scriptOf = (stepsOf: (answers: string[]) => any[]) =>
  Object.fromEntries(Object.entries(ANSWERS).map(([role, answers]) => [role, stepsOf(answers)]));

/** `before` is the number of requests that each subagent made in an earlier run. */
async function expectFates(box: Sandbox, api: MockApi, { hasMod, before = 0 }) {
  const seen = api.seen("main");
  const requests = Object.fromEntries(ROLES.map((role) => [role, requestsOf(api, role) - before]));
  expect(requests).toEqual(hasMod ? WITH_MOD : WITHOUT_MOD);
  for (const tag of ["FITS", "DATA", "MARKED", "AGAIN"]) expect(seen).toContain(`${tag}-DETAIL`);
  for (const tag of ["ASKED", "FIRST"]) expectKeptOut(box, seen, tag);
  for (const tag of ["ASKED", "SUM"]) expect(seen).toContain(summaryOf(tag));
  expect(seen).toContain(savedCopy(box, "SUM", ANSWERS.summary[0]));
  expect(seen).not.toMatch(/SUM-VERDICT|This is a digest|did not finish/);
  expect(seen.includes("NEAR-DETAIL")).toBe(hasMod);
  expect(api.seen("fits").includes("<report-summary>")).toBe(hasMod);
  for (const path of savedReports(box)) expect(seen.split(path)).toHaveLength(2);
  expectSmoothRun(box, api);
  const ofRoute = hasMod ? { summarised: 1, sentBack: 2 } : { summarised: 0, sentBack: 4 };
  const { reports } = await json(box, "stats");
  expect(reports).toMatchObject({ ...ofRoute, markedWhole: 1, letThrough: 1, stillOver: 1, unanswered: 0 });
  expect(reports.count).toBe(ROLES.length * (before + 1));
}

describe.each([
  ["the mod", true],
  ["the command hooks alone", false],
])("with %s", (_, hasMod) => {
  const install = hasMod ? installedSandbox : sandboxWithoutMod;

  describe.each(["auto", "default"] as const)("in %s mode", (mode) => {
    test.each(GROUNDS)("each %s report meets its fate", async (_, run_in_background) => {
      using box = await install();
      const main = [ROLES.map((role) => delegate(role, ALONE, { run_in_background }))];
      const script = { main, ...scriptOf((answers) => answers.map(report)) };
      await expectFates(box, (await runClient(box, { mode, script })).api, { hasMod });
    });

    test.each([
      ["background", {}],
      ["foreground", NO_BACKGROUND],
    ])("so does that of each agent that is resumed in the %s", async (_, env) => {
      using box = await install();
      const resumeAll = ({ text }) =>
        [...text.matchAll(/agentId: (\w+)/g)].map(([, to]) =>
          call("SendMessage", { to, summary: "more", message: "More." }),
        );
      const main = [ROLES.map((role) => delegate(role, ALONE, FOREGROUND)), resumeAll];
      const script = { main, ...scriptOf((answers) => ["Fine.", ...answers].map(report)) };
      await expectFates(box, (await runClient(box, { mode, script, env })).api, { hasMod, before: 1 });
    });

    test("the report of Plan, and of an agent with no turn left, arrives whole", async () => {
      using box = await install();
      const calls = [
        delegate("planner", ALONE, { subagent_type: "Plan" }),
        delegate("hasty", ALONE, defineAgent(box, "hasty", "maxTurns: 1")),
      ];
      const script = {
        main: [calls],
        planner: [report(summarisedReport("PLAN"))],
        hasty: [report(longReport("LAST"))],
      };
      const { api } = await runClient(box, { mode, script });
      expect([requestsOf(api, "planner"), requestsOf(api, "hasty")]).toEqual([1, 1]);
      for (const tag of ["PLAN", "LAST"]) expect(api.seen("main")).toContain(`${tag}-DETAIL`);
      expect(api.seen("main")).not.toContain("did not finish");
    });
  });

  test("a parent that cannot open files gets every report whole, and its subagent is promised nothing", async () => {
    using box = await install();
    defineAgent(box, "boss", "tools: Agent");
    const script = {
      main: [["summary", "asked"].map((role) => delegate(role, ALONE))],
      summary: ANSWERS.summary,
      asked: ANSWERS.asked,
    };
    const { api } = await runClient(box, { script, args: ["--agent", "boss"] });
    expect([requestsOf(api, "summary"), requestsOf(api, "asked")]).toEqual([1, 1]);
    for (const tag of ["SUM", "ASKED"]) expect(api.seen("main")).toContain(`${tag}-DETAIL`);
    expect(api.seen("summary")).not.toContain("Report budget");
  });

  test("so does a subagent that cannot, while its own parent gets a summary", async () => {
    using box = await install();
    const script = {
      main: [delegate("outer", ALONE, defineAgent(box, "boss", "tools: Agent"))],
      outer: [delegate("asked", ALONE, FOREGROUND), longReport("OUT"), summaryOf("OUT")],
      asked: ANSWERS.asked,
    };
    const { api } = await runClient(box, { script });
    expect([requestsOf(api, "outer"), requestsOf(api, "asked")]).toEqual([3, 1]);
    expect(api.seen("outer")).toContain("ASKED-DETAIL");
    expectKeptOut(box, api.seen("main"), "OUT");
  });
});

describe.each(["auto", "default"] as const)("with the mod in %s mode", (mode) => {
  test("a message to the parent arrives as its summary, and is never sent back", async () => {
    using box = await installedSandbox();
    const messages = ["fits", "marked", "summary", "asked"].map((role) =>
      call("SendMessage", { to: "main", summary: "s", message: ANSWERS[role][0] }),
    );
    const script = { main: [delegate("worker", ALONE)], worker: [messages, report("Done")] };
    const { api } = await runClient(box, { mode, script });
    expect(requestsOf(api, "worker")).toBe(2);
    for (const tag of ["FITS", "MARKED", "ASKED"]) expect(api.seen("main")).toContain(`${tag}-DETAIL`);
    expectSummarised(box, api, "SUM");
  });

  test.each(GROUNDS)(
    "a nested %s agent's summary goes to the agent that asked",
    async (_, run_in_background) => {
      using box = await installedSandbox();
      const waitForIt = ({ text }) =>
        text.includes("IN-SUMMARY") ? undefined : call("Bash", { command: "sleep 0.2" });
      const script = {
        main: [delegate("outer", ALONE)],
        outer: [
          delegate("inner", ALONE, { run_in_background }),
          ...Array(30).fill(waitForIt),
          report(summarisedReport("OUT")),
        ],
        inner: [report(summarisedReport("IN"))],
      };
      const { api } = await runClient(box, { mode, script, args: ["--allowedTools", "Bash"] });
      expect(requestsOf(api, "inner")).toBe(1);
      expectSummarised(box, api, "IN", "outer");
      expectSummarised(box, api, "OUT");
    },
  );

  test("a report that is too long for the client becomes a digest, even if it is marked whole", async () => {
    using box = await installedSandbox();
    const huge = `${longReport("W", 120_000)}\n<report-whole/>`;
    const { api } = await runClient(box, {
      mode,
      script: { main: [delegate("worker", ALONE)], worker: [report(huge)] },
    });
    expect(requestsOf(api, "worker")).toBe(1);
    expect(api.seen("main")).toMatch(/This is a digest.*is incomplete/);
    expect(api.seen("main")).toContain(savedCopy(box, "W", huge));
  });

  test.each(GROUNDS)(
    "a %s agent that dies after being sent back loses nothing",
    async (_, run_in_background) => {
      using box = await installedSandbox();
      const script = {
        main: [delegate("worker", ALONE, { run_in_background })],
        worker: [report(longReport("W")), API_ERROR],
      };
      const { api } = await runClient(box, { mode, script });
      expect(api.seen("main")).toContain(savedCopy(box, "W"));
      expect((await json(box, "stats")).reports).toMatchObject({ count: 1, sentBack: 1, unanswered: 0 });
    },
  );
});

test("an agent that answers a send-back with only the mark has its first report delivered", async () => {
  using box = await installedSandbox();
  const script = { main: [delegate("worker", ALONE)], worker: [longReport("W"), "<report-whole/>"] };
  const { api } = await runClient(box, { script });
  expect(requestsOf(api, "worker")).toBe(2);
  expect(api.seen("main")).toContain(longReport("W"));
});

test("a report that its parent reads by Read, cat or subrief show is charged to it, and a subagent's reading is not", async () => {
  using box = await installedSandbox();
  const path = () => savedReports(box)[0];
  const script = {
    main: [
      delegate("worker", ALONE, FOREGROUND),
      () => call("Read", { file_path: path() }),
      () => call("Bash", { command: `cat ${path()}` }),
      call("Bash", { command: `${BINARY} show last` }),
      delegate("next", ALONE, FOREGROUND),
    ],
    worker: [summarisedReport("W")],
    next: [() => call("Read", { file_path: path() }), "Fine."],
  };
  const { api } = await runClient(box, { script, args: ["--allowedTools", "Bash"] });
  expect(api.seen("main").match(/W-DETAIL/g)).toHaveLength(3);
  expect(api.seen("next")).toContain("W-DETAIL");
  const { reports, accounts, tokens } = await json(box, "stats");
  const [{ tokens: size }] = box.ledger("report");
  expect(reports).toMatchObject({ readBacks: 3, handedOn: 1 });
  expect([accounts.parents.readBack, tokens.added.handedOn]).toEqual([3 * size, size]);
});

test("a saved report outlives the client's clean-up, and opens without a prompt in its own project alone", async () => {
  using box = await installedSandbox();
  await runClient(box, { script: { main: [delegate("worker", ALONE)], worker: [summarisedReport("W")] } });
  const [file_path] = savedReports(box);
  const projects = join(box.config, "projects");
  const old = readdirSync(projects, { recursive: true, encoding: "utf8" }).map((name) =>
    join(projects, name),
  );
  for (const path of old) utimesSync(path, new Date(2020, 0), new Date(2020, 0));
  const read = call("Read", { file_path });
  const afterCleanUp = () => until(() => existsSync(join(box.config, ".last-cleanup"))).then(() => read);
  const { api } = await runClient(box, { script: { main: [afterCleanUp] } });
  expect(old.filter((path) => path.endsWith(".jsonl") && existsSync(path))).toEqual([]);
  expect(api.seen("main")).toContain("W-DETAIL");

  const wrapper = ["env", "-C", dirname(box.write(join(box.home, "other", "file"), ""))];
  const stranger = await runClient(box, { script: { main: [read] }, wrapper });
  expect(stranger.api.seen("main")).toContain("permission");
  expect(stranger.api.seen("main")).not.toContain("W-DETAIL");
});
