// What a person and a parent can look up after a delegation under the real client.
import { expect, test } from "bun:test";
import { runClient } from "../support/client/client.ts";
import { delegate, longReport, report, summarisedReport } from "../support/client/replies.ts";
import { installedSandbox, sandboxWithoutMod } from "../support/installed.ts";
import { json } from "../usage/records.ts";
import { readFact, requestsOf, savedCopy, TASK, untilWritten, wordySubagent } from "./story.ts";

const tokens = (text) => Math.ceil(text.length / 4);
const FOREGROUND = { run_in_background: false };
/** A pause before a step, as a real model makes, so that no request shares a millisecond with a ledger line. */
const later = (reply) => () => Bun.sleep(30).then(() => reply);

test("both accounts of stats agree with the requests that the API saw", async () => {
  using box = await installedSandbox();
  const reads = (count) => Array.from({ length: count }, () => later(readFact(box)));
  const script = {
    main: [readFact(box), delegate("worker", TASK, FOREGROUND), ...reads(4)],
    worker: [...reads(2), report(summarisedReport("W"))],
  };
  const { api } = await runClient(box, { script, cachedTokens: 500 });
  const summary = /W-SUMMARY[\s\S]*?full-report\.md/.exec(api.seen("main"))![0].replaceAll("\n  ", "\n");
  const note = /context-filter: appended.*/.exec(api.seen("main"))![0];
  const brief = /<subrief-context>[\s\S]*<\/subrief-context>/.exec(api.seen("worker"))![0];
  const contract = /\[subrief\] Report budget.*/.exec(api.seen("worker"))![0];
  const keptFree = tokens(summarisedReport("W")) - tokens(summary) - tokens(note);
  const weightIn = (role, text) =>
    0.9 + 0.1 * api.turns.filter((turn) => turn.role === role && turn.text.includes(text)).length;
  const saved =
    keptFree * weightIn("main", "W-SUMMARY") - (tokens(brief) + tokens(contract)) * weightIn("worker", brief);

  const { accounts } = await json(box, "stats", "--session");
  expect(accounts.parents.keptFree).toBe(keptFree);
  expect(Math.abs(accounts.overall.saved - saved)).toBeLessThanOrEqual(1);
  expect(accounts.overall.notFollowed).toBe(0);
});

test("a report that was sent back costs the real input of its extra request", async () => {
  using box = await sandboxWithoutMod();
  const script = { main: [delegate("worker", TASK)], worker: [longReport("W"), later("Done")] };
  const { api } = await runClient(box, { script, inputTokens: { worker: 3300 }, cachedTokens: 20_000 });
  expect(requestsOf(api, "worker")).toBe(2);
  const order = /\[subrief\] This comes from.*\n.*\n.*/.exec(api.seen("worker"))![0];
  // The order is in that input twice, and is counted among the notes.
  expect((await json(box, "stats")).accounts.overall.extraTurns).toBe(3300 + 2000 - 2 * tokens(order));
});

test.each([
  ["the mod", installedSandbox, "auto", "shortened"],
  ["the command hooks, in the prompt", sandboxWithoutMod, "default", "shortened"],
  ["the command hooks, by file", sandboxWithoutMod, "auto", "shortened"],
] as const)(
  "with %s, log has a line for the delegation and show prints its brief",
  async (_, install, mode, delivered) => {
    using box = await install();
    const script = { main: [readFact(box), delegate("worker", TASK)], worker: wordySubagent("W") };
    const { api } = await runClient(box, { script, mode });
    const { delegations } = await json(box, "log");
    expect(delegations).toMatchObject([
      {
        description: "worker",
        agentType: "general-purpose",
        reportTokens: 3000,
        delivered,
        path: savedCopy(box, "W"),
      },
    ]);
    const seen = /<subrief-context>[\s\S]*<\/subrief-context>/.exec(api.seen("worker"))![0];
    // The Read tool numbers the lines of a brief that comes by file.
    const told = box.ledger("brief")[0].route === "file" ? seen.replace(/^ *\d+\t/gm, "") : seen;
    for (const id of ["last", delegations[0].id])
      expect((await box.run(["show", id, "--brief"])).stdout).toBe(told);
    expect((await box.run(["show", delegations[0].id])).stdout).toBe(longReport("W"));
  },
);

test("after a compaction the parent is given the paths of the saved reports", async () => {
  using box = await installedSandbox();
  await runClient(box, {
    script: { main: [delegate("worker", TASK)], worker: [longReport("W"), "In short."] },
  });
  await runClient(box, { prompt: "/compact", args: ["--continue"] });
  const { api } = await runClient(box, { args: ["--continue"] });
  expect(api.seen("main")).not.toContain("In short.");
  expect(api.seen("main")).toContain(savedCopy(box, "W"));
});

test("without the mod, the brief of a call that auto mode refuses costs a later agent no Read", async () => {
  using box = await sandboxWithoutMod();
  const main = [
    readFact(box),
    delegate("refused", TASK),
    () => untilWritten(box, '"is_error":true').then(() => delegate("next", `${TASK} [no-context]`)),
  ];
  const flags = (block) => block.input?.description === "refused";
  const { api } = await runClient(box, { mode: "auto", script: { main, next: [report("Fine.")] }, flags });
  expect(box.ledger("brief")).toHaveLength(1);
  expect(api.seen("next")).toContain("Report budget");
  expect(api.seen("next")).not.toContain("Before anything else");
});
