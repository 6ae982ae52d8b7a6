import { expect, test } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  agentMessage,
  escaped,
  handback,
  idle,
  notification,
  pointer,
  taskOutput,
  teammate,
  trailer,
} from "../hosts/claude/framing.ts";
import { Sandbox } from "../support/sandbox.ts";
import {
  answer,
  call,
  compaction,
  json,
  launch,
  queued,
  result,
  run,
  shown,
  transcript,
  user,
  words,
} from "./records.ts";

const found = ({ items }) => items.map(({ route, agentType, tokens }) => [route, agentType, tokens]);

test("a report is found on every route, without its framing, under its agent type", async () => {
  using box = new Sandbox();
  transcript(box, [
    run(70, "front"),
    call("old", "old-client", "Task"),
    result(
      "old",
      [words(60), trailer("a0")].map((text) => ({ type: "text", text })),
    ),
    ["a1", "a2", "a3", "a4", "a5"].flatMap((id) => launch(id, `type-${id}`)),
    user(`${notification("a1", escaped("<".repeat(200)))}\n${notification("a2", words(40))}`),
    queued(notification("a3", words(30))),
    user(`Another Claude session sent a message:\n${handback("a4", words(20))}`, { isMeta: true }),
    user(notification("a4", pointer("a4"))),
    result("fetch", taskOutput("a5", words(10))),
  ]);
  const audit = await json(box, "audit");
  expect(found(audit)).toEqual([
    ["foreground", "front", 70],
    ["foreground", "old-client", 60],
    ["notification", "type-a1", 50],
    ["notification", "type-a2", 40],
    ["notification", "type-a3", 30],
    ["handback", "type-a4", 20],
    ["taskOutput", "type-a5", 10],
  ]);
  expect(audit.reports).toMatchObject({ count: 7, p50: 40, totalTokens: 280 });
  expect(audit.delegations.count).toBe(7);
});

test("teammates' results and messages to a parent are counted, and pings and talk in other directions are not", async () => {
  using box = new Sandbox();
  transcript(box, [
    call("t", "mate"),
    result("t", "Spawned successfully.", { status: "teammate_spawned", name: "kim" }),
    launch("a1", "helper"),
    user([teammate("kim", words(40)), idle("kim"), idle("kim", { result: words(30) })].join("\n\n")),
    {
      type: "attachment",
      attachment: { type: "teammate_mailbox", messages: [{ from: "kim", text: words(25) }] },
    },
    queued(agentMessage("a1", words(20)), { origin: { kind: "peer" } }),
    user(`<cross-session-message from="x">\n${words(9)}\n</cross-session-message>`, {
      origin: { kind: "peer" },
    }),
  ]);
  const received = [
    teammate("team-lead", words(9)),
    teammate("lee", words(9)),
    agentMessage("main", words(9)),
  ];
  transcript(
    box,
    received.map((text) => user(text, { isSidechain: true })),
    { name: "s/subagents/agent-kim" },
  );
  expect(found(await json(box, "audit"))).toEqual([
    ["message", "mate", 40],
    ["teammate", "mate", 30],
    ["message", "mate", 25],
    ["message", "helper", 20],
  ]);
});

test("what only looks like a report is not counted", async () => {
  using box = new Sandbox();
  const frame = notification("a1", words(9));
  transcript(box, [
    { type: "queue-operation", content: frame },
    { type: "api-request-blob", message: { role: "user", content: frame } },
    { type: "progress", data: { message: user(frame) } },
    user(`What does this mean?\n${frame}`),
    user(frame, { origin: { kind: "human" } }),
    user(frame, { isCompactSummary: true }),
    answer("m", [{ type: "text", text: frame }]),
    result("read", frame),
    user(notification("b1", "exit 0", { summary: "Background command ended" })),
    call("todo", "x", "TaskCreate"),
    result("todo", "Created."),
    call("refused"),
    result("refused", "The user said no.", "Error", { is_error: true }),
  ]);
  transcript(box, [run(9)], { name: "s/subagents/agent-acompact-1" });
  expect(await json(box, "audit")).toMatchObject({
    reports: { count: 0, p50: null },
    delegations: { count: 0 },
  });
});

test("a result that precedes its call, and a nested report, are found", async () => {
  using box = new Sandbox();
  const early = result("c1", words(8), { agentId: "a1", totalToolUseCount: 1 });
  const path = transcript(box, [early, call("c1", "outer")], { name: "s" });
  transcript(box, [run(5, "inner")], { name: "s/subagents/agent-a1" });
  const audit = await json(box, "audit", path, dirname(path));
  expect(found(audit)).toEqual([
    ["foreground", "outer", 8],
    ["foreground", "inner", 5],
  ]);
  expect(audit.reports.conversations).toBe(1);
});

test("a report counts once, however often it is fetched; a resumed agent's counts anew", async () => {
  using box = new Sandbox();
  transcript(box, [
    launch("a1"),
    call("f1", "", "TaskOutput"),
    result("f1", taskOutput("a1", "a < b")),
    user(notification("a1", escaped("a < b"))),
    call("f2", "", "TaskOutput"),
    result("f2", taskOutput("a1", "a < b")),
    launch("a2"),
    user(notification("a2", "Done")),
    user(notification("a2", "Done"), { timestamp: "2026-03-09T13:00:00Z" }),
  ]);
  expect((await json(box, "audit")).reports.routes).toMatchObject({ taskOutput: 1, notification: 2 });
});

test("a resumed conversation adds only its own reports, delegations and requests", async () => {
  using box = new Sandbox();
  const before = [...run(100), answer(), answer()];
  transcript(box, before);
  transcript(box, [before, answer(), run(7), answer()]);
  transcript(
    box,
    before.map((record) => ({ ...record, uuid: crypto.randomUUID() })),
  );
  const audit = await json(box, "audit");
  expect(audit.reports).toMatchObject({ count: 2, reReadTokens: 100 * 5 + 7 });
  expect(audit.delegations.count).toBe(2);
});

test("a report is re-read by each request of its own parent, until a compaction", async () => {
  using box = new Sandbox();
  const [asking, report] = run(100);
  const made = { message: { id: "local", model: "<synthetic>", content: [] } };
  transcript(box, [
    [asking, report, answer(asking.message.id)],
    [
      answer("split"),
      answer("split"),
      answer("side", [], { isSidechain: true }),
      answer("x", [], made),
      answer(),
    ],
    [compaction(), answer(), ...run(10), answer()],
  ]);
  expect((await json(box, "audit")).reports.reReadTokens).toBe(100 * 2 + 10);
});

test("this project has its subfolders and worktrees, and not a neighbour of a like name", async () => {
  using box = new Sandbox();
  const below = join(box.project, ".claude", "worktrees", "w");
  mkdirSync(below, { recursive: true });
  transcript(box, [run(1)]);
  transcript(box, [run(10)], { cwd: below });
  transcript(box, [run(100)], { cwd: `${box.project}-old` });
  expect((await json(box, "audit")).reports.totalTokens).toBe(11);
  expect((await json(box, "audit", "--all")).reports.totalTokens).toBe(111);
});

test("--since goes by the time of each report", async () => {
  using box = new Sandbox();
  const ago = (days) => ({ timestamp: new Date(Date.now() - days * 86_400_000).toISOString() });
  transcript(box, [
    run(1, "x", { timestamp: "2001-01-01T12:00:00Z" }),
    run(10, "x", ago(8)),
    run(100, "x", ago(6)),
  ]);
  expect((await json(box, "audit", "--since", "7d")).reports.totalTokens).toBe(100);
  expect((await json(box, "audit", "--since", "2001-01-02")).reports.totalTokens).toBe(110);
  for (const wrong of ["7", "3m", "2026-02-30", "NaN-NaN-NaN"]) {
    const { code, stderr } = await box.run(["audit", "--since", wrong]);
    expect([code, stderr]).toEqual([1, expect.stringContaining("such as 12h, 7d or 2w")]);
  }
});

test.skipIf(process.platform === "win32")(
  "what cannot be read is named, and the rest is audited",
  async () => {
    using box = new Sandbox();
    const wrongTypes = [
      user(7),
      user([null, { type: "tool_result" }]),
      answer(1, { a: 1 }),
      queued([3], { origin: 1 }),
    ];
    const path = transcript(box, [
      "not json\n",
      '{"type":"assistant"}}\n',
      wrongTypes,
      run(5),
      '{"type":"us',
    ]);
    const beside = (name) => join(dirname(path), name);
    symlinkSync("nowhere", beside("gone.jsonl"));
    symlinkSync("..", beside("loop"));
    await box.spawn(["mkfifo", beside("pipe.jsonl")]);

    const { reports, files } = await json(box, "audit");
    expect(reports.count).toBe(1);
    expect(files.skippedLines).toEqual([{ path, count: 2 }]);
    expect(files.unreadable).toEqual([
      { path: beside("gone.jsonl"), reason: "ENOENT: no such file or directory" },
      { path: beside("pipe.jsonl"), reason: "not a regular file" },
    ]);
    expect((await shown(box, "audit")).replace(/\n +/g, "")).toMatch(
      /2 files could not be read.*pipe\.jsonl/,
    );
  },
);
