// Delegations under the real Copilot CLI, as `install` registers subrief with it.

import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { join } from "node:path";
import { countTokens } from "../../src/system/text.ts";
import { CopilotSandbox, longReport, pathIn, withSummary } from "../support/copilot/client.ts";
import {
  API_ERROR,
  type MockApi,
  task,
  toBackgroundAgent,
  USAGE,
  view,
} from "../support/copilot/mock-api.ts";

const CONTRACT = "[subrief] Report budget";
const WHOLE = `${longReport("whole")}\n<report-whole/>`;
const ABOUT_PORT = "Document the billing port that we discussed.";

describe("in one conversation with parallel, nested, background and resumed agents", () => {
  let sandbox: CopilotSandbox;
  let api: MockApi;
  let results: Record<string, string>;

  beforeAll(async () => {
    sandbox = await CopilotSandbox.installed();
    sandbox.write("billing.conf", "billing port = 8431\n");
    const names = ["summed", "plain", "whole", "outer"];
    api = await sandbox.play({
      root: [
        view("billing.conf"),
        ["I will delegate.", ...names.map((name) => task(name, ABOUT_PORT))],
        task("back", ABOUT_PORT, { mode: "background" }),
        toBackgroundAgent("read_agent", { wait: true }),
        toBackgroundAgent("write_agent", { message: "And the second half?" }),
        toBackgroundAgent("read_agent", { wait: true, since_turn: 1 }),
      ],
      summed: [withSummary("summed", 3000)],
      plain: [longReport("plain"), "Asked again, plain is sound."],
      whole: [WHOLE],
      outer: [
        ["The audit key is in vault seven.", task("inner", "Find the audit key we discussed.")],
        "Done.",
      ],
      inner: [withSummary("inner")],
      back: [withSummary("back"), longReport("again"), "Asked again, the second half is sound."],
    });
    const [, summed, plain, whole, outer, , back, , again] = api.seen("root", "tool");
    results = { summed, plain, whole, outer, back, again };
  }, 120_000);
  afterAll(() => sandbox[Symbol.dispose]());

  test("a fact from the conversation and the contract reach each subagent, once, and never its parent", () => {
    for (const name of ["summed", "plain", "whole", "outer", "back"]) {
      const [first, ...later] = api.seen(name, "user");
      for (const words of ["billing port = 8431", "Never touch staging.", CONTRACT])
        expect(first).toContain(words);
      expect([...later, ...api.seen(name, "system")].join()).not.toContain("8431");
    }
    expect(JSON.stringify(api.requests.root)).not.toContain(CONTRACT);
    expect(sandbox.ledger("delivery").map(({ arrived }) => arrived)).toEqual(Array(6).fill(true));
    expect(sandbox.ledger("error")).toEqual([]);
  });

  test("a summary replaces a report that the host would have cut, with no further request", () => {
    expect(results.summed).toStartWith("In short, summed is sound.\n\n[subrief]");
    expect(api.counts.summed).toBe(1);
    expect(pathIn(results.summed)).toStartWith(join(sandbox.project, ".git", "subrief", "reports"));
    expect(sandbox.read(pathIn(results.summed))).toBe(withSummary("summed", 3000));
  });

  test("a report without a summary is sent back once, and the answer names its path", () => {
    expect(api.counts.plain).toBe(2);
    expect(api.seen("plain", "user")[1]).toContain("the report guard");
    expect(api.seen("plain", "user")[1]).not.toContain(CONTRACT);
    expect(results.plain).toStartWith("Asked again, plain is sound.");
    expect(sandbox.read(pathIn(results.plain))).toBe(longReport("plain"));
  });

  test("a report that is marked whole, and a short one, arrive as they are", () => {
    expect([results.whole, results.outer]).toEqual([WHOLE, "Done."]);
    expect(api.counts.whole).toBe(1);
  });

  test("a nested agent is briefed from its own parent, which gets its summary", () => {
    expect(api.seen("inner", "user")[0]).toContain("vault seven");
    expect(api.seen("inner", "user")[0]).not.toContain("Never touch staging.");
    expect(api.seen("outer", "tool")[0]).toStartWith("In short, inner is sound.");
    expect(api.counts).toMatchObject({ outer: 2, inner: 1 });
  });

  test("a background agent's report is summarised, and its follow-up is a run with a send-back of its own", () => {
    expect(results.back).toContain("In short, back is sound.");
    expect(results.again).toContain("Asked again, the second half is sound.");
    expect(results.back + results.again).not.toContain("finding number");
    expect(sandbox.read(pathIn(results.again))).toBe(longReport("again"));
    expect(api.counts.back).toBe(3);
  });

  test("audit agrees with the mock", async () => {
    const audit = await sandbox.json("audit");
    const delivered = [
      results.summed,
      results.plain,
      results.whole,
      results.outer,
      api.seen("outer", "tool")[0],
    ];
    const fetched = [results.back, results.again].map(
      (text) => text.split(/\[Turn 0\]\n|\[Response\]\n/).at(-1)!,
    );
    const tokens = [...delivered, ...fetched].reduce((sum, text) => sum + countTokens(text), 0);
    expect(audit.reports).toMatchObject({ count: 7, totalTokens: tokens, conversations: 1 });
    expect(audit.reports.routes).toMatchObject({ foreground: 5, taskOutput: 2 });
    expect(audit.delegations).toMatchObject({ count: 6, withContract: 6 });
    const requests = Object.values(api.requests).flat().length - api.counts.root;
    expect(audit.projection.subagents).toMatchObject({
      count: 6,
      inputTokens: requests * USAGE.prompt_tokens,
    });
  });

  test("log, stats, preview, status and doctor show what happened", async () => {
    const { delegations } = await sandbox.json("log");
    expect(delegations.map(({ description, delivered }) => `${description}: ${delivered}`).sort()).toEqual([
      "About back: shortened",
      "About back: summary",
      "About inner: summary",
      "About outer: whole",
      "About plain: shortened",
      "About summed: summary",
      "About whole: whole",
    ]);
    expect(await sandbox.subrief("stats")).toContain("1 fitted, 3 summarised, 1 marked whole, 2 sent back");
    expect(await sandbox.subrief("preview", "--task", ABOUT_PORT)).toContain("billing port = 8431");
    expect(await sandbox.json("status")).toMatchObject({ effective: true, confirmed: true });
    expect(await sandbox.subrief("doctor")).toContain("Faults: 0.");
  });

  test("a conversation that is continued still briefs its agents from what came before", async () => {
    const resumed = await sandbox.play(
      { root: [task("next", ABOUT_PORT)] },
      { prompt: "Go on.", args: ["--continue"] },
    );
    expect(resumed.seen("next", "user")[0]).toContain("billing port = 8431");
    expect(JSON.stringify(resumed.requests.root)).not.toContain("on summed.");
  });

  test("a new conversation hands a saved report on whole, unless it would not fit the model", async () => {
    const handOn = (name: string, result: string) => task(name, `Act on the report at ${pathIn(result)}`);
    const later = await sandbox.play({
      root: [[handOn("fits", results.plain), handOn("big", results.summed)]],
    });
    expect(later.seen("fits", "user")[0]).toContain(longReport("plain"));
    expect(later.seen("big", "user")[0]).not.toContain("finding number");
    expect(later.counts).toEqual({ root: 2, fits: 1, big: 1 });
  });

  test("a later conversation reads a saved report without a prompt, and another project's cannot", async () => {
    const path = pathIn(results.plain);
    const later = await sandbox.play({
      root: [view(path), { tool: "bash", input: { command: `cat ${path}`, description: "Read" } }],
    });
    for (const shown of later.seen("root", "tool")) expect(shown).toContain("finding number 299 on plain");
    expect(sandbox.ledger("read-back").map((line) => line.path)).toEqual([path, path]);

    const elsewhere = join(sandbox.write("../other/a.txt", ""), "..");
    const other = await sandbox.play({ root: [view(path)] }, { args: ["-C", elsewhere] });
    expect(other.seen("root", "tool")[0]).toContain("Permission denied");
  });
});

test("what the host would cut becomes a digest, also where only its bytes are too many", async () => {
  using sandbox = await CopilotSandbox.installed();
  const wide = Array.from(
    { length: 400 },
    (_, index) => `第${index}项：结算服务的端口配置已经检查完毕，没有问题。`,
  ).join("\n");
  const reports = [longReport("huge", 1000), wide].map((text) => `${text}\n<report-whole/>`);
  const api = await sandbox.play({
    root: [[task("huge"), task("wide")]],
    huge: [reports[0]],
    wide: [reports[1]],
  });
  expect(wide.length).toBeLessThan(15_000);
  api.seen("root", "tool").forEach((result, index) => {
    expect(result).toStartWith("[subrief] This is a digest");
    expect(sandbox.read(pathIn(result))).toBe(reports[index]);
  });
  expect(api.counts).toEqual({ root: 2, huge: 1, wide: 1 });
});

test("a parent learns what an agent left that died or said nothing, and where a report is whose summary never came", async () => {
  using sandbox = await CopilotSandbox.installed();
  const create = (path: string) => ({
    tool: "create",
    input: { path: join(sandbox.project, path), file_text: "x" },
  });
  const api = await sandbox.play(
    {
      root: [task("mute"), task("dies"), task("late")],
      mute: [create("mute.txt"), ""],
      dies: [create("half.txt"), API_ERROR],
      late: [longReport("late"), API_ERROR],
    },
    { args: ["--allow-tool", "write"] },
  );
  expect(api.seen("root", "tool")[0]).toMatch(/did not finish: it ended without a report.*mute\.txt/s);
  const [, died, late] = api.seen("root", "user");
  expect(died).toContain("did not finish: it failed");
  expect(died).not.toContain("half.txt");
  expect(sandbox.read(pathIn(died))).toContain("half.txt");
  expect(late).not.toContain("did not finish");
  expect(sandbox.read(pathIn(late))).toBe(longReport("late"));
});

test("a brief stays within a small model's budget, and an agent that cannot read files gets no tool's output", async () => {
  using sandbox = await CopilotSandbox.installed();
  sandbox.trust();
  sandbox.write(".github/agents/blind.agent.md", "---\ndescription: Thinks\ntools: []\n---\nThink.\n");
  const files = ["a", "b", "c"].map((name) => sandbox.write(`${name}.txt`, longReport(`billing ${name}`)));
  // The task fits the model with a short brief, and not with all that it asks for.
  const greedy = `${ABOUT_PORT} [context-budget: 100000]\n${"Mind every detail of it. ".repeat(1000)}`;
  const api = await sandbox.play(
    { root: [files.map(view), [task("greedy", greedy), task("blind", ABOUT_PORT, { agent_type: "blind" })]] },
    { env: { COPILOT_PROVIDER_MAX_PROMPT_TOKENS: "36000" } },
  );
  expect(api.seen("root", "tool").slice(3)).toEqual(["Nothing more.", "Nothing more."]);
  expect(api.seen("greedy", "user")[0]).toContain("finding number");
  expect(api.seen("blind", "user")[0]).toContain("Never touch staging.");
  expect(api.seen("blind", "user")[0]).not.toContain("finding number");
});

test("begun in a subfolder, a conversation keeps its reports where it can read them", async () => {
  using sandbox = await CopilotSandbox.installed();
  sandbox.write("src/a.txt", "");
  const readBack = (messages: any[]) => view(pathIn(messages.at(-1).content));
  const api = await sandbox.play(
    { root: [task("one"), readBack], one: [withSummary("one")] },
    { args: ["-C", "src"] },
  );
  const [result, shown] = api.seen("root", "tool");
  expect(pathIn(result)).toStartWith(join(sandbox.config, "session-state"));
  expect(shown).toContain("finding number 299");
  expect(await sandbox.subrief("show", "last")).toContain("finding number 299");
});
