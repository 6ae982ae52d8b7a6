import { expect, test } from "bun:test";
import { readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { toJsonl } from "../../src/hosts/claude/demo.ts";
import { noise, noisySteps, ran } from "../brief/scene.ts";
import { Sandbox } from "../support/sandbox.ts";

const STEPS = [
  { user: "Look into the 连接池 \u001b[31mpool." },
  ran("poolctl", "the pool holds 4817 sockets"),
  ...noisySteps("a", 10),
  ran("cat log", `${noise("top")}\nan aside\n${noise("bottom")}`),
  ...noisySteps("b", 10),
];

function writeTranscript(sandbox: Sandbox, session: string, steps = STEPS) {
  const folder = sandbox.project.replace(/[^a-zA-Z0-9]/g, "-");
  return sandbox.write(join(sandbox.config, "projects", folder, `${session}.jsonl`), toJsonl(steps));
}

async function preview(sandbox: Sandbox, args: string[], env = {}) {
  return JSON.parse((await sandbox.run(["preview", "--json", ...args], { env })).stdout);
}

test("it takes this session's transcript, else the project's newest, and says which", async () => {
  using sandbox = new Sandbox();
  const [older, newer] = [writeTranscript(sandbox, "older"), writeTranscript(sandbox, "newer")];
  utimesSync(older, 1, 1);
  expect(await preview(sandbox, ["--task", "pool"])).toMatchObject({ transcript: newer, foundBy: "newest" });
  expect(await preview(sandbox, ["--task", "pool"], { CLAUDE_CODE_SESSION_ID: "older" })).toMatchObject({
    transcript: older,
    foundBy: "session",
  });
});

test("each task gets its tokens and a row for each kept chunk, in 80 clean columns, and nothing is written", async () => {
  using sandbox = new Sandbox();
  const path = writeTranscript(sandbox, "chat");
  const tasks = ["--task", "Size the pool.", "--task", "Review it. [no-context]"];
  const { stdout } = await sandbox.run(["preview", ...tasks, "--budget", "500"]);
  const [first, ...lines] = stdout.split("\n");
  expect(first).toBe(`This project's newest transcript: ${path}`);
  expect(stdout).toMatch(/\d+ of 500 tokens, from \d+ of 23 chunks/);
  expect(stdout).toMatch(/#2 +[01]\.\d\d +10 +tool Bash +\$ poolctl the pool holds 4817 sockets/);
  expect(stdout).toContain("No brief: the task says [no-context].");
  expect(lines.filter((line) => Bun.stringWidth(line) > 80 || line.includes("\u001b"))).toEqual([]);
  expect(readdirSync(join(path, ".."))).toEqual(["chat.jsonl"]);
});

test("--grep says whether text was kept, and names a budget that does keep it", async () => {
  using sandbox = new Sandbox();
  writeTranscript(sandbox, "chat");
  const task = ["--task", "Size our pool."];
  const greps = ["4817  Sockets", "an aside", "not there"].flatMap((text) => ["--grep", text]);
  const [kept, cut, absent] = (await preview(sandbox, [...task, "--budget", "500", ...greps])).tasks[0].grep;
  expect(kept).toMatchObject({ kept: true, chunkIds: [2] });
  expect(cut).toMatchObject({ kept: false, chunkIds: [13] });
  expect(absent).toMatchObject({ kept: false, chunkIds: [], keptAtBudget: null });
  const { tasks } = await preview(sandbox, [...task, "--budget", `${cut.keptAtBudget}`]);
  expect(tasks[0].brief).toContain("an aside");
});

test.each([
  ["no task", [], "--task"],
  ["no transcript", ["--task", "x"], "Name one with --transcript"],
  ["a missing file", ["--task", "x", "--transcript", "gone.jsonl"], "gone.jsonl: there is no such file"],
  [
    "another kind of file",
    ["--task", "x", "--transcript", "notes.txt"],
    "notes.txt is not a Claude Code transcript",
  ],
  ["a bad budget", ["--task", "x", "--budget", "lots"], "--budget"],
])("%s is an error that says what to do", async (_, args, words) => {
  using sandbox = new Sandbox();
  sandbox.write("notes.txt", "Some notes.\n");
  const { code, stdout, stderr } = await sandbox.run(["preview", ...args]);
  expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
  expect(stderr).toContain(words);
});
