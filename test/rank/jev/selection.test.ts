import { expect, test } from "bun:test";
import { join } from "node:path";
import { drawCases, leaks } from "../../../scripts/bench/redaction/cases.ts";
import { seededDraw } from "../../../scripts/bench/redaction/kinds.ts";
import { KEY } from "./double.ts";
import { FACT, Scene, story, TASK } from "./scene.ts";

test("the fact that these tests look for is one that the local ranker misses", async () => {
  using scene = await Scene.start({ config: { ranker: "local", briefStyle: "full" } });
  const { prompt } = await scene.delegate();
  expect(prompt).toContain("step");
  expect(prompt).not.toContain(FACT);
});

test.each(["direct", "cloudflare", "ollama"] as const)(
  "on the %s route Jev's choice reaches the subagent and the ledger counts the cost",
  async (mode) => {
    using scene = await Scene.start({ mode });
    const log = join(scene.sandbox.root, "log.jsonl");

    const { prompt, note, entry } = await scene.delegate(TASK, { CONTEXT_FILTER_LOG: log });

    expect(prompt).toContain(FACT);
    expect(note).not.toContain("failed");
    const inputTokens = scene.double.requests.reduce((sum, request) => sum + request.inputTokens!, 0);
    expect(entry).toMatchObject({
      ranker: "jev",
      remote: { calls: 2, windows: 2, blockedChunks: 0, inputTokens },
    });
    expect(JSON.parse(scene.sandbox.read(log))).toMatchObject({
      calls: 2,
      windows: 2,
      blocked_chunks: 0,
      jev_input_tokens: inputTokens,
    });
    expect(scene.double.requests[0].headers["user-agent"]).toStartWith("subrief/");
  },
);

test("two levels score every segment, then the chunks of the best 40%", async () => {
  using scene = await Scene.start({ turns: story(80, { 21: FACT, 40: { user: "Now the other half." } }) });
  await scene.delegate();
  expect(scene.double.items("s")).toHaveLength(10);
  expect(scene.double.items("c")).toHaveLength(32);
  for (const { state } of scene.double.requests) {
    expect(state).toMatchObject({ task: TASK, user_messages: ["Let us begin.", "Now the other half."] });
  }
});

test.each([
  ["the config", { jevMode: "flat" }, {}],
  ["the predecessor's variable", {}, { CONTEXT_FILTER_MODE: "flat" }],
])("flat selection, asked for by %s, scores every chunk and no segment", async (_, config, env) => {
  using scene = await Scene.start({ config });
  expect((await scene.delegate(TASK, env)).prompt).toContain(FACT);
  expect([scene.double.items("s").length, scene.double.items("c").length]).toEqual([0, 60]);
});

test("no call is made when everything fits the budget, and everything is sent", async () => {
  using scene = await Scene.start({ config: { contextBudget: 20_000 } });
  const { entry } = await scene.delegate();
  expect(entry).toMatchObject({ ranker: "jev", chunks: 60, keptChunks: 60, remote: { calls: 0 } });
  expect(scene.double.connections).toBe(0);
});

const MATCH = "The invoice export is slow because it sorts twice.";

test("Jev is shown the part of a long chunk that matches the task, and that part is kept", async () => {
  const [, long] = story(2, {}, 60_000) as string[];
  const turns = story(60, { 21: `${long.slice(0, 30_000)}\n${MATCH} marmalade\n${long.slice(30_000)}` });
  using scene = await Scene.start({ turns });
  expect((await scene.delegate()).prompt).toContain(MATCH);
  expect(scene.double.items("c").find((text) => text.includes(MATCH))!.length).toBeLessThan(7500);
});

test.each(["direct", "cloudflare"] as const)(
  "when all scores tie on the %s route, the local scores decide",
  async (mode) => {
    const draw = seededDraw(5);
    const turns = Array.from({ length: 60 }, () =>
      Array.from({ length: 50 }, () => draw("lower", 8)).join(" "),
    );
    using scene = await Scene.start({
      mode,
      turns: turns.with(21, `${MATCH} ${turns[21]}`),
      score: () => 0.5,
    });
    const { prompt, entry } = await scene.delegate();
    expect(entry.ranker).toBe("jev");
    expect(prompt).toContain(MATCH);
  },
);

test("a strong local match is kept although its segment was pruned", async () => {
  const isOutline = (text: string) => text.split("Bash:").length > 2;
  const score = (text: string) => (text.includes(MATCH) ? (isOutline(text) ? 0 : 0.9) : 0.3);
  using scene = await Scene.start({ turns: story(80, { 21: MATCH }), score });
  expect((await scene.delegate()).prompt).toContain(MATCH);
  expect(scene.double.items("c").some((text) => text.includes(MATCH))).toBe(true);
  expect(scene.double.items("c").some((text) => text.includes("build 17 "))).toBe(false);
});

test("a 5,000-chunk transcript ends within the deadline, two calls at a time", async () => {
  const requests = Object.fromEntries(
    Array.from({ length: 500 }, (_, at) => [at * 10, { user: `Go on, ${at}. `.repeat(30) }]),
  );
  using scene = await Scene.start({ turns: story(5000, { ...requests, 2001: FACT }, 1000), latency: 20 });

  const { prompt, entry } = await scene.delegate();

  expect(entry).toMatchObject({ ranker: "jev", chunks: 5000 });
  expect(prompt).toContain(FACT);
  expect(entry.remote.calls).toBeLessThanOrEqual(44);
  expect(scene.double.mostAtOnce).toBe(2);
  expect(scene.double.requests.filter(({ status }) => status !== 200)).toEqual([]);
});

test("the window limits keep every call within a small local server's", async () => {
  const config = {
    jevModel: "nimble",
    jevWindowTokens: 7000,
    jevMaxQuestions: 10,
    jevMaxBodyBytes: 12_000,
    jevMode: "flat",
  };
  const turns = story(60, { 21: FACT, 30: "語".repeat(9000), 31: '"\n'.repeat(4000) }, 100);
  using scene = await Scene.start({
    mode: "ollama",
    limits: { tokens: 8000, questions: 10, bytes: 12_000 },
    config,
    turns,
  });
  expect((await scene.delegate(TASK + " Please.".repeat(100))).entry.ranker).toBe("jev");
  expect(new Set(scene.double.requests.map(({ status }) => status))).toEqual(new Set([200]));
  expect(scene.double.requests[0].headers.authorization).toBeUndefined();
});

test("a huge task, cut emoji, lone surrogates and control characters still make valid requests", async () => {
  const turns = story(60, {
    1: { user: `a${"😀".repeat(900)}` },
    21: `${FACT} \ud83d \0\u001b[0m`,
    22: "😀".repeat(9000),
  });
  using scene = await Scene.start({ turns });
  const { prompt } = await scene.delegate(`${TASK}[context-budget: 600] \udc00${"😀".repeat(60_000)}`);
  expect(prompt).toContain(FACT);
  expect(new Set(scene.double.requests.map(({ status }) => status))).toEqual(new Set([200]));
});

test.each(["direct", "cloudflare"] as const)(
  "no planted secret is in any request on the %s route",
  async (mode) => {
    const draw = seededDraw(3);
    const cases = drawCases(draw).filter(({ form }) => /env file|numbered Read|prose|key without/.test(form));
    const [inTask, inMessage, inVariable] = [
      `ghp_${draw("base62", 36)}`,
      draw("base62", 20),
      draw("lower", 20),
    ];
    const turns = [
      { user: `The password is ${inMessage}` },
      `${inVariable} ${KEY}`,
      ...cases.map(({ text }) => text),
    ];
    using scene = await Scene.start({ mode, turns, config: { jevMode: "flat" } });

    await scene.delegate(`${TASK} Use ${inTask}.`, { DEPLOY_TOKEN: inVariable });

    const sent = scene.double.requests.map(({ text }) => text).join();
    expect(scene.double.items("c").length).toBeGreaterThan(100);
    expect(cases.filter((one) => leaks(one, sent))).toEqual([]);
    for (const secret of [inTask, inMessage, inVariable, KEY]) expect(sent).not.toContain(secret);
  },
);
