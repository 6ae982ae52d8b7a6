// Agents that no Agent call waits for: teammates, and the agents of a workflow.
import { expect, test } from "bun:test";
import { runClient } from "../support/client/client.ts";
import { runInteractiveClient } from "../support/client/interactive.ts";
import { call, delegate, longReport, summarisedReport, summaryOf } from "../support/client/replies.ts";
import { installedSandbox, sandboxWithoutMod, savedReports, withConfig } from "../support/installed.ts";
import { expectDigested, expectKeptOut, expectSummarised, requestsOf, savedCopy, TASK } from "./story.ts";

const env = { CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: "1" };
const main = [delegate("ann", TASK, { name: "ann" })];
const isIdle = (api) => api.seen("main").includes("idle_notification");

test("each teammate's last text meets its fate, and is a digest only where the client would cut it", async () => {
  using box = await installedSandbox();
  const teammates = {
    fit: [longReport("FIT", 3400)],
    marked: [`${longReport("MARKED")}\n<report-whole/>`],
    summary: [summarisedReport("SUM")],
    asked: [longReport("ASKED"), summaryOf("ASKED")],
    stubborn: [longReport("STUB"), longReport("STUB")],
  };
  const names = Object.keys(teammates);
  const script = { main: [names.map((name) => delegate(name, TASK, { name }))], ...teammates };
  const isDone = (api) => api.seen("main").split("idle_notification").length > names.length;
  const { api } = await runInteractiveClient(box, { env, script }, isDone);
  expect(names.map((name) => requestsOf(api, name))).toEqual([1, 1, 1, 2, 2]);
  expect(api.seen("summary")).toContain("<report-summary>");
  expect(api.seen("main")).toContain("FIT-DETAIL");
  expectSummarised(box, api, "SUM");
  expect(api.seen("main")).toContain(summaryOf("ASKED"));
  expectKeptOut(box, api.seen("main"), "ASKED");
  expectDigested(box, api, "STUB");
  expect(api.seen("main")).toContain(savedCopy(box, "MARKED", teammates.marked[0]));
  expect(api.seen("main")).not.toContain("result truncated");
});

test("a teammate's long message reaches its lead as its summary, and without one whole", async () => {
  using box = await installedSandbox();
  const send = (message) => call("SendMessage", { to: "team-lead", summary: "s", message });
  const ann = [[send(summarisedReport("SUM")), send(longReport("PLAIN"))], "Done"];
  const { api } = await runInteractiveClient(box, { env, script: { main, ann } }, isIdle);
  expect(requestsOf(api, "ann")).toBe(2);
  expectSummarised(box, api, "SUM");
  expect(api.seen("main")).toContain("PLAIN-DETAIL");
});

test("with overflow: digest a teammate's long last text is saved whole, and its lead gets a digest", async () => {
  using box = withConfig(await installedSandbox(), { overflow: "digest" });
  const { api } = await runInteractiveClient(box, { env, script: { main, ann: [longReport("T")] } }, isIdle);
  expect(requestsOf(api, "ann")).toBe(1);
  expect(api.seen("ann")).toMatch(/budget: 975 tokens.*gets a digest/);
  expectDigested(box, api, "T");
});

test("a teammate's text that would pass whole, but for the client's cut, becomes a digest too", async () => {
  using box = withConfig(await installedSandbox(), { overflow: "digest" });
  const { api } = await runInteractiveClient(
    box,
    { env, script: { main, ann: [longReport("T", 5500)] } },
    isIdle,
  );
  expect(savedReports(box).map((path) => box.read(path))).toEqual([longReport("T", 5500)]);
  expect(api.seen("main")).toContain(savedReports(box)[0]);
  expect(api.seen("main")).not.toContain("result truncated");
});

test("a teammate's long message to its lead becomes a digest, and one to a peer stays whole", async () => {
  using box = withConfig(await installedSandbox(), { overflow: "digest" });
  const send = (to, tag) => call("SendMessage", { to, summary: "s", message: longReport(tag) });
  const script = {
    main: [delegate("bob", TASK, { name: "bob" }), ...main],
    ann: [send("bob", "SIDE"), send("team-lead", "UP"), "Done"],
  };
  const isDone = (api) => api.seen("main").includes("UP-VERDICT") && api.seen("bob").includes("SIDE-VERDICT");
  const { api } = await runInteractiveClient(box, { env, script }, isDone);
  expectDigested(box, api, "UP");
  expect(api.seen("bob")).toContain("SIDE-DETAIL");
});

test("without the mod a teammate is sent back once, and its lead learns the path even if the answer lacks it", async () => {
  using box = await sandboxWithoutMod();
  let hasAsked = false;
  const script = { main, ann: [longReport("T"), "Done"] };
  const { api } = await runInteractiveClient(box, { env, script }, (api, type) => {
    if (isIdle(api) && !hasAsked) {
      hasAsked = true;
      type("And now?");
      setTimeout(() => type("\r"), 500);
    }
    return api.seen("main").includes("And now?");
  });
  expect(api.seen("ann")).toContain(savedCopy(box, "T"));
  expectKeptOut(box, api.seen("main"), "T");
});

test("without the mod a teammate's text that fits or is marked whole is not sent back, and one with a summary is", async () => {
  using box = await sandboxWithoutMod();
  const teammates = {
    fit: [longReport("FIT", 3400)],
    marked: [`${longReport("MARKED")}\n<report-whole/>`],
    summary: [summarisedReport("SUM"), summaryOf("SUM")],
  };
  const names = Object.keys(teammates);
  const script = { main: [names.map((name) => delegate(name, TASK, { name }))], ...teammates };
  const isDone = (api) => api.seen("main").split("idle_notification").length > names.length;
  const { api } = await runInteractiveClient(box, { env, script }, isDone);
  expect(names.map((name) => requestsOf(api, name))).toEqual([1, 1, 2]);
  for (const words of ["FIT-DETAIL", summaryOf("SUM")]) expect(api.seen("main")).toContain(words);
  // The client cuts the marked one short, so it is saved too.
  const saved = savedReports(box).map((path) => box.read(path));
  expect(saved.sort()).toEqual([teammates.marked[0], teammates.summary[0]]);
});

test("a workflow's agent is promised nothing, and its result is left alone", async () => {
  using box = await installedSandbox();
  const script = `export const meta = { name: "dig", description: "Digs" };\nreturn await agent("Dig. (role:digger)", { agentType: "Explore" });`;
  const { api } = await runClient(box, {
    script: { main: [call("Workflow", { script })], digger: [longReport("D")] },
    args: ["--allowedTools", "Workflow"],
  });
  expect(requestsOf(api, "digger")).toBe(1);
  expect(api.seen("digger")).not.toContain("[subrief]");
  expect(savedReports(box)).toEqual([]);
});

test("a teammate has the settings of its type, not of its name", async () => {
  using box = await installedSandbox();
  box.write(`${box.config}/subrief.json`, { agents: { "general-purpose": { passTokens: 333 } } });
  const { api } = await runInteractiveClient(box, { env, script: { main, ann: ["Fine."] } }, isIdle);
  expect(api.seen("ann")).toContain("budget: 333 tokens");
});
