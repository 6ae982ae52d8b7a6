import { describe, expect, test } from "bun:test";
import { appendFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { agentMessage, foreground, notification } from "../hosts/claude/framing.ts";
import { Sandbox } from "../support/sandbox.ts";
import { answer, call, json, result, run, shown, transcript, user, words } from "./records.ts";

const TASK = "Why does the pool run dry, as we discussed? [context-budget: 5000]";
const lines = (count, about) =>
  Array.from({ length: count }, (_, index) => `${about} ${index} has a pool.`).join("\n");
const history = (count = 20) => [user(`Look into the pool.\n${lines(count, "Server")}`), answer()];

function delegation(type = "Explore", task = TASK, report = "Done.") {
  const id = crypto.randomUUID();
  return [call(id, type, "Agent", task), result(id, foreground(id, report))];
}

const projected = async (box, ...args) => (await json(box, "audit", ...args)).projection;
const byType = ({ agents }, figure) =>
  Object.fromEntries(agents.map((agent) => [agent.agentType, agent[figure]]));

describe("what would have been kept out", () => {
  test.each([
    ["summary", "summarised"],
    ["digest", "digested"],
  ])(
    "with overflow: %s a long report is taken to shrink to its budget, and every other kind passes whole",
    async (overflow, figure) => {
      using box = new Sandbox();
      box.write(".claude/subrief.json", { overflow });
      transcript(box, [
        delegation("long", TASK, lines(500, "Finding").padEnd(12_000, ".")),
        run(1500, "near"),
        run(4000, "Plan"),
        delegation("marked", TASK, `${words(4000)}\n<report-whole/>`),
        delegation("data", TASK, JSON.stringify([words(4000)])),
      ]);
      const projection = await projected(box);
      expect(byType(projection, figure)).toMatchObject({ long: 1, near: 0, Plan: 0, data: 0 });
      expect(byType(projection, figure).marked).toBe(overflow === "digest" ? 1 : 0);
      expect(byType(projection, "keptOutTokens").long).toBe(3000 - 1000);
    },
  );

  test("a long message from a working agent can be summarised too, but is never sent back", async () => {
    using box = new Sandbox();
    transcript(box, [user(agentMessage("a1", lines(500, "Finding")))]);
    expect(await projected(box)).toMatchObject({ summarised: 1 });
    box.write(".claude/subrief.json", { overflow: "send-back" });
    expect(await projected(box)).toMatchObject({ keptOutTokens: 0, sentBack: 0 });
  });

  test("a budget that a task names takes the place of the config's, under every preset", async () => {
    using box = new Sandbox();
    const asking = (type, budget, tokens) =>
      delegation(type, `Look. [report-budget: ${budget}]`, lines(500, "Finding").slice(0, tokens * 4));
    transcript(box, [asking("roomy", "5,000", 2500), asking("tight", 200, 2500), asking("tiny", 100, 600)]);
    const { projection, presets } = await json(box, "audit");
    expect(byType(projection, "summarised")).toEqual({ roomy: 0, tight: 1, tiny: 1 });
    expect(byType(projection, "keptOutTokens").tight).toBeWithin(2300, 2500);
    expect(byType(projection, "keptOutTokens").tiny).toBeWithin(500, 600);
    expect(presets.map(({ shortened }) => shortened)).toEqual([2, 2, 2, 2]);
  });

  test("a task's budget holds for its run's messages and report, and not after the agent is resumed", async () => {
    using box = new Sandbox();
    box.write(".claude/subrief.json", { overflow: "send-back" });
    const says = (tokens) => user(notification("a1", words(tokens)));
    const launched = result("c1", "Launched.", { status: "async_launched", agentId: "a1" });
    const start = [call("c1", "Explore", "Agent", "Look. [report-budget: 100]"), launched];
    transcript(box, [start, user(agentMessage("a1", "Under way.")), says(300), says(700)]);
    expect(await projected(box)).toMatchObject({ sentBack: 1, keptOutTokens: 200 });
  });

  test("where reports are sent back, it is all that lies beyond each one's budget", async () => {
    using box = new Sandbox();
    box.write(".claude/subrief.json", { overflow: "send-back", agents: { roomy: { passTokens: 2000 } } });
    transcript(box, [run(1200), run(2500, "roomy"), run(900)]);
    expect(await projected(box)).toMatchObject({ keptOutTokens: 700, sentBack: 2, digested: 0 });
    expect(await shown(box, "audit")).toMatch(/at most 700 tokens kept out.*\n +2 long reports sent back/);
  });
});

describe("what briefs would have added", () => {
  test.each([20, 200])(
    "after %d lines it is what the hook adds at that call, whatever came later",
    async (size) => {
      using box = new Sandbox();
      box.write(join(box.config, "subrief.json"), { reports: false });
      const path = transcript(box, [history(size), call("c1", "Explore", "Agent", TASK)], { name: "chat" });
      const payload = {
        ...{ hook_event_name: "PreToolUse", session_id: "chat", transcript_path: path, cwd: box.project },
        ...{ permission_mode: "default", tool_name: "Agent", tool_use_id: "c1" },
        tool_input: { prompt: TASK, subagent_type: "Explore" },
      };
      const { stdout } = await box.run(["hook", "--event", "PreToolUse"], { stdin: JSON.stringify(payload) });
      const { prompt } = JSON.parse(stdout).hookSpecificOutput.updatedInput;
      const [brief] = /<subrief-context>.*<\/subrief-context>/s.exec(prompt);
      const repeated = prompt.endsWith(TASK) ? TASK : "";
      expect(repeated === "").toBe(size === 20);
      const expected = {
        calls: 1,
        briefTokens: Math.ceil(brief.length / 4) + Math.ceil(repeated.length / 4),
      };
      expect(await json(box, "audit")).toMatchObject({ projection: expected, delegations: { count: 0 } });

      for (const record of [result("c1", "Done."), ...history(300)])
        appendFileSync(path, `${JSON.stringify(record)}\n`);
      expect(await json(box, "audit")).toMatchObject({ projection: expected, delegations: { count: 1 } });
    },
  );

  test("a call that declines a brief, a type that gets none, a fork and an old call add nothing", async () => {
    using box = new Sandbox();
    box.write(".claude/subrief.json", { agents: { "*-bare": { briefs: false } } });
    const calls = [
      delegation("declines", `${TASK} [no-context]`),
      delegation("x-bare"),
      delegation("fork"),
      delegation("briefed"),
    ];
    transcript(box, [history(), ...calls]);
    const { briefed, ...others } = byType(await projected(box), "briefTokens");
    expect([briefed > 0, others]).toEqual([true, { declines: 0, "x-bare": 0, fork: 0 }]);
    expect(await projected(box, "--since", "1h")).toMatchObject({ briefTokens: 0, calls: 0 });
  });

  test("no service is called and nothing is written, though the config names a ranker", async () => {
    using box = new Sandbox();
    let requests = 0;
    using server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response(`${++requests}`) });
    box.write(join(box.config, "subrief.json"), { ranker: "jev", jevBaseUrl: server.url.origin });
    box.env.TYPESAFE_API_KEY = "made-up";
    transcript(box, [history(3000), delegation("Explore", TASK, lines(500, "Finding"))]);
    const everything = () => readdirSync(box.root, { recursive: true }).sort();
    const before = everything();
    expect((await projected(box)).briefTokens).toBeGreaterThan(0);
    expect([requests, everything()]).toEqual([0, before]);
  });
});

test("a sample stands for the rest, is the same on every run, and is announced", async () => {
  using box = new Sandbox();
  for (let count = 0; count < 12; count++)
    transcript(box, [history(), delegation("Explore", TASK, lines(500, "Finding"))]);
  const [whole, sampled] = [await projected(box), await projected(box, "--sample", "3")];
  expect(sampled.sample).toEqual({ digests: { replayed: 0, of: 0 }, briefs: { replayed: 3, of: 12 } });
  for (const figure of ["keptOutTokens", "briefTokens"])
    expect(sampled[figure] / whole[figure]).toBeCloseTo(1, 1);
  expect(await projected(box, "--sample", "3")).toEqual(sampled);
  expect(await shown(box, "audit", "--sample", "3")).toMatch(/12\s+calls\s+\(from\s+a\s+sample\s+of\s+3\)/);
  expect(await shown(box, "audit")).not.toContain("sample");
});

test("briefs are given as a share of the input that subagents used", async () => {
  using box = new Sandbox();
  transcript(box, [history(), delegation()], { name: "chat" });
  const requests = [answer(), answer()];
  for (const { message } of requests) message.usage = { input_tokens: 100, cache_read_input_tokens: 900 };
  transcript(box, requests, { name: "chat/subagents/agent-a1" });
  const { briefTokens, subagents } = await projected(box);
  expect(subagents).toEqual({ count: 1, inputTokens: 2000, briefShare: (2 * briefTokens) / 2000 });
  expect(await shown(box, "audit")).toMatch(/of\s+the\s+input[\s\S]*Briefs\s+would\s+cost/);
});

test.each([
  [[900, 1400], "Nothing to gain"],
  [[900, 2000], "Little to gain"],
  [[900, 9000], "Worth trying"],
])("for reports of %j tokens the verdict is %p", async (sizes, verdict) => {
  using box = new Sandbox();
  transcript(
    box,
    sizes.map((tokens) => run(tokens)),
  );
  expect((await json(box, "audit")).verdict).toStartWith(verdict);
  expect(await shown(box, "audit")).toContain(`\n${verdict}`);
});

describe("what to run", () => {
  async function commandsFor(types, config = undefined, size = 20) {
    using box = new Sandbox();
    if (config) {
      box.write(".claude/subrief.json", config);
      await box.run(["install", "--project"]);
    }
    transcript(box, [history(size), ...types.map((type) => delegation(type))]);
    await shown(box, "audit");
    return (await json(box, "audit")).advice.map(({ command }) => command.replace("subrief ", ""));
  }
  const briefsOff = (agent, scope = "--global") => `config set briefs false --agent ${agent} ${scope}`;
  const INSTALL = "install --global";

  test.each([
    [["Explore"], [INSTALL]],
    [["code-reviewer"], [INSTALL, briefsOff("code-reviewer")]],
    [
      ["a-reviewer", "review:b"],
      [INSTALL, briefsOff("'*review*'")],
    ],
    [[`${"long-".repeat(8)}reviewer`], [INSTALL, briefsOff(`${"long-".repeat(8)}reviewer`)]],
    [["previewer"], [INSTALL]],
    [["reviewer; ls"], [INSTALL]],
  ])("for the agents %j it is %j", async (types, commands) => {
    expect(await commandsFor(types)).toEqual(commands);
  });

  test("large briefs that outweigh a type's savings are named, in the scope of the config in force", async () => {
    expect(await commandsFor(["scout", "scout", "scout"], { briefStyle: "full" }, 600)).toEqual([
      "stats",
      briefsOff("scout", "--project"),
    ]);
  });

  test("the first step goes by whether subrief is installed, and not by whether it has a config", async () => {
    using box = new Sandbox();
    transcript(box, [delegation()]);
    const firstStep = async () => (await json(box, "audit")).advice[0].command;
    box.write(join(box.config, "settings.json"), { enabledPlugins: { "subrief@somewhere": true } });
    expect(await firstStep()).toBe("subrief stats");
    box.write(join(box.config, "settings.json"), {});
    await box.run(["config", "set", "passTokens", "700"]);
    expect(await firstStep()).toBe("subrief install --global");
  });

  test("a choice that the config has made is not advised against", async () => {
    for (const briefs of [true, false])
      expect(await commandsFor(["reviewer"], { agents: { reviewer: { briefs } } })).toEqual(["stats"]);
  });
});
