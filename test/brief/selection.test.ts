import { expect, test } from "bun:test";
import { allowanceFor } from "../../src/brief/task.ts";
import { briefOf, noise, noisySteps, ran } from "./scene.ts";

const SMALL = 600;

/** The steps, deep in a conversation twenty times the small budget. */
const buried = (...steps) => [...noisySteps("before", 15), ...steps, ...noisySteps("after", 15)];
const inLog = (line) => ran("cat log", `${noise("top")}\n${line}\n${noise("bottom")}`);

test.each([
  ["an identifier by its words", "Why does parsing HTTP headers fail?", "parseHTTPHeader() threw"],
  ["words by their identifier", "Document max_retry_count.", "the max retry count is 7"],
  ["a word in another form", "List the migrations that we stopped.", "stop: migrating users"],
  ["Russian in another case", "Проверь настройки соединения", "настройка соединений: 7"],
  ["Chinese", "检查连接池为什么耗尽", "连接池上限是七个"],
  ["Japanese", "接続プールの上限を調べて", "接続プールは七つまで"],
  ["Korean", "연결 풀의 한도를 확인해줘", "연결이 일곱 개면 한도에 닿는다"],
  ["English for a task in Chinese", "为什么数据库缓存会超时", "database cache timeout: 7"],
])("the task finds %s in the middle of a long result", async (_, task, line) => {
  expect((await briefOf(buried(inLog(line)), task, SMALL)).text).toContain(line);
});

test("the step that fixed an error comes with it, though it shares no word with the task", async () => {
  const steps = buried(
    ran("make", "linker error: undefined symbol"),
    ran("export LDFLAGS=-lm", noise("fix", 10)),
  );
  expect((await briefOf(steps, "Explain the linker error.", 2 * SMALL)).text).toContain("LDFLAGS=-lm");
});

test("a task that only points back gets the last steps", async () => {
  const steps = [...noisySteps("a"), ran("mv alpha beta", noise("moved", 10)), ...noisySteps("b", 1)];
  expect((await briefOf(steps, "Review what we just did.", SMALL)).text).toContain("mv alpha beta");
});

test("a file that was read twice is sent once, as it was last", async () => {
  const read = (limit) => ({
    tool: "Read",
    input: { file_path: "/app/pool.ini" },
    result: `${noise("ini", 6)}\nlimit = ${limit}\n${noise("end", 4)}`,
  });
  const { text } = await briefOf(
    buried(read(4), ...noisySteps("between", 3), read(9)),
    "Check pool.ini",
    300,
  );
  expect(text).toContain("limit = 9");
  expect(text).not.toContain("limit = 4");
});

test("the user's messages are kept whatever the task, clipped to a quarter of the budget", async () => {
  const steps = [
    { user: "Never touch main." },
    { user: `Here:\n${noise("paste", 400)}\nWhy?` },
    ...noisySteps("a"),
  ];
  const { text } = await briefOf(steps, "Sum up this work.", 2000);
  const spoken = text.split(/^(?=\[#)/m).filter((block) => /^\[#\d+ user/.test(block));
  for (const words of ["Never touch main.", "Here:", "Why?"]) expect(spoken.join("")).toContain(words);
  expect(spoken.join("").length).toBeLessThanOrEqual(2000);
});

test("a task that needs nothing of the conversation leaves most of the budget unused", async () => {
  const steps = noisySteps("a", 80);
  expect(
    (await briefOf(steps, "Compose a limerick about a lighthouse keeper.", 20_000)).tokens,
  ).toBeLessThanOrEqual(2000);
  for (const task of [
    "Compose a limerick about our work.",
    "Write the changelog entry.",
    "总结一下目前的进展。",
  ])
    expect((await briefOf(steps, task, 20_000)).tokens).toBeGreaterThan(15_000);
});

test("earlier briefs, subrief's notes and a preview's own call are never passed on", async () => {
  const earlier = (await briefOf([{ assistant: "pool OLD-BRIEF" }], "pool")).text;
  const steps = [
    { user: `Check the pool.\n\n${earlier}` },
    ran('subrief preview --task "pool"', "pool OWN-OUTPUT"),
    { tool: "Read", input: { file_path: "/chats/chat/subrief/a1.md" }, result: "pool OLD-FILE" },
    { tool: "Read", input: { file_path: "/code/subrief/notes.md" }, result: "pool PROJECT-FILE" },
    ran("x", "[subrief] pool OWN-NOTE\npool OUTPUT"),
  ];
  const { text } = await briefOf(steps, "pool", 20_000);
  expect(text).not.toMatch(/OLD-|OWN-/);
  for (const words of ["Check the pool.", "PROJECT-FILE", "pool OUTPUT"]) expect(text).toContain(words);
});

test("megabytes of a command that looks like a preview are read in good time", async () => {
  const start = process.cpuUsage();
  const { text } = await briefOf([ran(`${"preview ".repeat(1_000_000)}; x --task`, "pool OUTPUT")], "pool");
  expect(text).toContain("pool OUTPUT");
  expect(process.cpuUsage(start).user / 1000).toBeLessThan(1500);
});

test("a password in a tool's list of arguments is masked", async () => {
  const call = { tool: "mcp__db__run", input: { args: ["--password", "Zq8vT2mLx91a"] }, result: "pool" };
  expect((await briefOf([call], "pool")).text).toContain("args: --password [REDACTED]");
});

test.each([
  ["a short task", "Check it.", 20_000],
  ["a task of 1,000 characters", "x".repeat(1000), 20_000],
  ["a longer one", "x".repeat(1001), 5000],
  ["one that names its own", `${"x".repeat(1001)} [context-budget: 30,000]`, 30_000],
])("the full budget of %s", (_, task, budget) => {
  expect(allowanceFor(task, { contextBudget: 20_000, briefStyle: "full" }).budget).toBe(budget);
});
