import { expect, test } from "bun:test";
import { mkdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { arrival, dataDir, record, report } from "../ledger/lines.ts";
import { installedSandbox } from "../support/installed.ts";
import { Sandbox } from "../support/sandbox.ts";
import { json, shown } from "./records.ts";

const brief = (tokens, more = {}) => ({ kind: "brief", tokens, ...more });
const failure = (message) => ({ kind: "error", event: "SubagentStop", during: "report", message });

test("what was kept out stands beside all that was added, and the net may be negative", async () => {
  using box = new Sandbox();
  record(box, report("passed", 300), report("sent-back", 3000), report("second", 200), arrival(3000, 200));
  record(
    box,
    brief(5000),
    brief(1),
    brief(1),
    { kind: "delivery", arrived: true },
    { kind: "delivery", arrived: false },
  );
  record(box, { kind: "note", tokens: 40 }, { kind: "read-back", tokens: 700 });
  expect(await json(box, "stats")).toMatchObject({
    reports: { count: 2, passed: 1, sentBack: 1, stillOver: 0, firstTokens: 3300, deliveredTokens: 500 },
    briefs: { count: 3, tokens: 5002, arrived: 1, missed: 1, unchecked: 1 },
    tokens: {
      keptOut: 2800,
      added: { briefs: 5002, notes: 40, secondAnswers: 200, readBack: 700 },
      net: -3142,
    },
  });
  expect(await shown(box, "stats")).toContain("-3,142  in all: subrief spent more tokens than it saved");
});

test.each([
  ["nothing follows", [], { deliveredTokens: 3000, unanswered: 1, stillOver: 0 }],
  ["no arrival is seen", [report("second", 1500)], { deliveredTokens: 1500, unanswered: 0, stillOver: 1 }],
  [
    "the first is delivered anyway",
    [report("second", 0), arrival(3000, 3000)],
    { deliveredTokens: 3000, stillOver: 1 },
  ],
  [
    "the second is longer",
    [report("second", 4000), arrival(3000, 4000)],
    { deliveredTokens: 4000, stillOver: 1 },
  ],
  [
    "an extract replaces it",
    [report("second", 4000), arrival(3000, 900, { replaced: true })],
    { deliveredTokens: 900, stillOver: 1, replaced: 1 },
  ],
  ["no report comes", [arrival(3000, 0)], { deliveredTokens: 0, undelivered: 1, unanswered: 0 }],
  [
    "another agent answers",
    [report("second", 5, { agentId: "other" })],
    { deliveredTokens: 3000, unanswered: 1 },
  ],
])("a report that is sent back counts at what reached the parent when %s", async (_, after, expected) => {
  using box = new Sandbox();
  record(box, report("sent-back", 3000), ...after);
  expect((await json(box, "stats")).reports).toMatchObject({ count: 1, firstTokens: 3000, ...expected });
});

test("figures are split by day and agent type, and a run stays on the day that it began", async () => {
  using box = new Sandbox();
  const [next, wide] = [{ ts: "2026-03-10T00:00:01Z" }, "調査\x1b[2J".repeat(40)];
  record(box, report("sent-back", 3000), report("second", 100, next));
  record(
    box,
    brief(7, { ...next, agentType: wide, project: "/elsewhere" }),
    failure(`disk\x1b[H full ${"x".repeat(200)}`),
  );
  const stats = await json(box, "stats");
  expect(stats.days.map(({ day, tokens, failures }) => [day, tokens.net, failures])).toEqual([
    ["2026-03-09", 2800, 1],
    ["2026-03-10", -7, 0],
  ]);
  expect(stats.agents.map(({ tokens }) => tokens.net)).toEqual([2800, -7, 0]);
  expect((await json(box, "stats", "--project")).tokens.net).toBe(2800);
  expect((await json(box, "stats", "--since", "2026-03-10")).tokens.net).toBe(-7);
  expect(await shown(box, "stats")).toContain("2026-03-09 12:00 SubagentStop: disk full");
});

test("damaged and unknown lines are counted, and cost no good entry", async () => {
  using box = new Sandbox();
  const odd = [
    report("passed", "9"),
    report("passed", -1),
    report("passed", 1, { v: 2 }),
    report("passed", 1, { ts: "soon" }),
  ];
  record(box, "\0\0\0\n", "[]\n", ...odd, { kind: "constructor" }, `${"x".repeat(2_000_000)}\n`);
  record(box, '{"v":1,"ts":"20', report("passed", 5), '{"v":1,"ki');
  expect(await json(box, "stats")).toMatchObject({
    reports: { count: 1, firstTokens: 5 },
    ledger: { skippedLines: 9 },
  });
  expect(await shown(box, "stats")).toContain("9 ledger lines");
});

test("an empty ledger points to what fills it, and one that cannot be read is named", async () => {
  using box = new Sandbox();
  expect(await shown(box, "stats")).toContain("subrief audit");
  expect(await json(box, "stats")).toMatchObject({ reports: { count: 0 }, tokens: { net: 0 }, days: [] });
  mkdirSync(join(dataDir(box), "ledger.jsonl"), { recursive: true });
  expect(await box.run(["stats"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/ledger\.jsonl.*move it away/),
  });
});

test("hooks clear out a full ledger whichever way the clock has jumped, and totals and reports survive", async () => {
  using box = await installedSandbox();
  const path = box.write(
    join(box.home, "far", "20260309-120000_explore-a1b2c3d4", "full-report.md"),
    "Kept.",
  );
  const stdin = JSON.stringify({
    hook_event_name: "SubagentStart",
    session_id: "s",
    cwd: box.project,
    agent_id: "a9",
    agent_type: "Plan",
  });
  record(box, report("sent-back", 3000, { path }));
  for (const year of ["2001", "2099", "2002"]) {
    record(box, ...Array(8000).fill(report("passed", 1, { agentId: "b", ts: `${year}-06-01T12:00:00Z` })));
    utimesSync(box.write(join(dataDir(box), "swept"), ""), new Date(year), new Date(year));
    await box.run(["hook", "--event", "SubagentStart"], { stdin });
    expect(box.ledger().length).toBeLessThan(3);
  }
  expect(await json(box, "stats")).toMatchObject({
    reports: { passed: 24_000, firstTokens: 27_000 },
    failures: 0,
  });
  expect(await shown(box, "show", "last")).toBe("Kept.");
});

const thrice = (...entries) => [...entries, ...entries, ...entries];
const SUMMARISED = report("summarised", 3000, { deliveredTokens: 500 });
const readBy = (reader) => ({ kind: "read-back", tokens: 3000, reader });

test("each agent type's row shows how its reports arrived, and how often their parent read them back", async () => {
  using box = new Sandbox();
  const fates = [
    report("passed", 9),
    ...thrice(SUMMARISED),
    report("marked-whole", 3000),
    report("digested", 3000),
  ];
  record(
    box,
    ...fates,
    report("sent-back", 3000),
    report("second", 90),
    readBy("parent"),
    ...thrice(readBy("other")),
  );
  expect(await shown(box, "stats")).toMatch(
    /Fitted +Summary +Sent back +Whole +Digest +Read back\n[\s\S]*^Explore +1 +3 +1 +1 +1 +1$/m,
  );
  expect((await json(box, "stats")).accounts.parents.readBack).toBe(3000);
});

test.each([
  [
    "summaries that are read back",
    {},
    thrice(SUMMARISED, readBy("parent")),
    "passTokens 3000 --agent 'Explore'",
  ],
  [
    "digests that are read back",
    { overflow: "digest" },
    thrice(report("digested", 3000), readBy("parent")),
    "overflow summary --agent 'Explore'",
  ],
  [
    "reports that are marked whole",
    {},
    thrice(report("marked-whole", 3000)),
    "reports false --agent 'Explore'",
  ],
  ["reports that are sent back", {}, thrice(report("sent-back", 3000)), "passTokens 3000 --agent 'Explore'"],
  [
    "a custom agent that is sent back",
    {},
    thrice(report("sent-back", 3000, { agentType: "scout" })),
    "scout.md",
  ],
  ["summaries that other agents read", {}, thrice(SUMMARISED, readBy("other")), undefined],
  ["too few reports to judge", {}, [SUMMARISED, readBy("parent")], undefined],
])("for %s under %j the advice names what to change, if anything", async (_, config, entries, remedy) => {
  using box = new Sandbox();
  box.write(".claude/subrief.json", config);
  box.write(".claude/agents/scout.md", "---\nname: scout\n---\nTables.");
  record(box, ...entries);
  const { advice } = await json(box, "stats");
  expect(advice.map((one) => one.remedy)).toEqual(remedy ? [expect.stringContaining(remedy)] : []);
  expect(await shown(box, "stats")).toContain(remedy ?? "Read back");
});
