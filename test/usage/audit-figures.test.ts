import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "../support/sandbox.ts";
import { call, json, launch, result, run, shown, transcript, user, words } from "./records.ts";

const CONTRACT = "[subrief] Report budget: be brief.";

test("percentiles, the histogram and the share beyond the budget are those of the sizes", async () => {
  using box = new Sandbox();
  transcript(
    box,
    [100, 1000, 1001, 2500, 2501, 6000].map((tokens) => run(tokens)),
  );
  const { reports, histogram } = await json(box, "audit");
  expect(reports).toMatchObject({ p10: 550, p25: 1000, p50: 1751, p75: 2501, p90: 4251, max: 6000 });
  expect(reports).toMatchObject({ overBudget: 4, tokensBeyondBudget: 8002, shareBeyondBudget: 0.6107 });
  expect(histogram.map(({ to, count }) => `${to}:${count}`).join(" ")).toBe(
    "250:1 500:0 1000:1 1750:1 2500:1 5000:1 null:1",
  );
  expect(await shown(box, "audit")).not.toContain("passTokens");
  expect(await shown(box, "audit", "--details")).toMatch(
    /to 1,000 .*\n── passTokens 1,000: over 1,500 is[^f]*over 5,000/,
  );
  box.write(".claude/subrief.json", { overflow: "send-back" });
  expect(await shown(box, "audit", "--details")).toMatch(
    /to 1,000 .*\n── passTokens 1,000.*sent back.*\n.*\n.*to 2,500 .*\n── fileTokens 2,500/,
  );
});

test("the config's budgets apply, also one for a single agent type", async () => {
  using box = new Sandbox();
  box.write(".claude/subrief.json", {
    passTokens: 100,
    fileTokens: 50,
    agents: { roomy: { passTokens: 5000 } },
  });
  transcript(box, [run(300), run(3000, "roomy")]);
  const audit = await json(box, "audit");
  expect(audit).toMatchObject({
    budget: { passTokens: 100, fileTokens: 100 },
    reports: { tokensBeyondBudget: 200 },
  });
  expect(audit.presets.map(({ sentBack }) => sentBack)).toEqual([0, 0, 0, 1]);
  expect(audit.presets[0].command).toBe("subrief install --project --preset default");
});

test("a config key finds its agent type however it is spelled, as it does for the guard", async () => {
  using box = new Sandbox();
  box.write(".claude/subrief.json", {
    agents: { code_reviewer: { reports: false }, Roomy: { passTokens: 5000 } },
  });
  transcript(box, [run(4000, "code-reviewer"), run(3000, "roomy")]);
  const { agents, presets } = await json(box, "audit");
  expect(agents.map(({ exempt }) => exempt)).toEqual([true, false]);
  expect(presets.map(({ sentBack }) => sentBack)).toEqual([0, 0, 0, 0]);
});

test("a preset sends back neither a plan nor JSON, and its command applies it", async () => {
  using box = new Sandbox();
  const data = [call("j"), result("j", JSON.stringify([words(2000)]))];
  transcript(box, [run(76), run(900), run(1200), run(1600), run(4000, "Plan"), data]);
  const { presets } = await json(box, "audit");
  expect(presets.map(({ name, sentBack }) => `${name} ${sentBack}`)).toEqual([
    "default 2",
    "strict 3",
    "loose 1",
    "terse 4",
  ]);
  expect(presets.map(({ shortened }) => shortened)).toEqual([1, 1, 0, 4]);
  expect((await box.run([...presets[1].command.split(" ").slice(1), "--yes"])).code).toBe(0);
  expect((await json(box, "audit")).budget).toEqual({ passTokens: 800, fileTokens: 2000, digestAbove: 1200 });
});

test("each day has its median, its share within the budget and its share that carried the contract", async () => {
  using box = new Sandbox();
  const later = { timestamp: "2026-03-10T12:00:00Z" };
  const started = (agentId, content) => ({
    type: "attachment",
    agentId,
    attachment: { type: "hook_additional_context", hookEvent: "SubagentStart", content: [content] },
  });
  transcript(box, [
    launch("a1", "x", CONTRACT),
    launch("a2"),
    launch("a3"),
    run(10),
    run(10, "x", later),
    run(2000, "x", later),
  ]);
  transcript(box, [started("a2", CONTRACT)], { name: "s/subagents/agent-a2" });
  transcript(box, [started("a3", "Other words."), user(CONTRACT, { agentId: "a3" })], {
    name: "s/subagents/agent-a3",
  });
  expect((await json(box, "audit")).days).toMatchObject([
    { day: "2026-03-09", p50: 10, shareWithinBudget: 1, delegations: { count: 4, shareWithContract: 0.5 } },
    { day: "2026-03-10", p50: 1005, shareWithinBudget: 0.5, delegations: { count: 2, shareWithContract: 0 } },
  ]);
});

test("the definitions behind long reports are named by path, each from the project that it ran in", async () => {
  using box = new Sandbox();
  const define = (folder, name) =>
    box.write(join(folder, "agents", `${name}-file.md`), `---\nname: ${name}\n---\nTables.`);
  const other = join(box.home, "other");
  const paths = [
    define(join(other, ".claude"), "reviewer"),
    define(".claude", "reviewer"),
    define(box.config, "scout"),
  ];
  define(box.config, "reviewer");
  define(box.config, "brief");
  transcript(box, [run(3000, "reviewer"), run(2000, "scout"), run(10, "brief"), run(9000)]);
  transcript(box, [run(4000, "reviewer")], { cwd: other });
  expect((await json(box, "audit", "--all")).definitions.map(({ path }) => path)).toEqual(paths);
  expect(await shown(box, "audit")).toContain(join("~", "project", ".claude", "agents", "reviewer-file.md"));
});

test("the table lines up with wide characters, and no name can disturb the terminal", async () => {
  using box = new Sandbox();
  const names = [
    "調査係",
    "レビュー".repeat(30),
    "\x1b[31mred\x1b]0;title\x07\r\n\u202eevil\x9b2J",
    `${"p".repeat(9000)}:end`,
  ];
  transcript(
    box,
    names.map((name) => run(1500, name)),
  );
  const rows = (await shown(box, "audit"))
    .split("\n\n")
    .find((block) => block.startsWith("Agent type"))
    .split("\n");
  expect(rows.map((row) => Bun.stringWidth(row))).toEqual([80, 80, 80, 80, 80]);
  expect(rows).toContainEqual(expect.stringMatching(/^調査係 /));
});

test("with nothing to show it says where it looked and what to try, and it writes nothing", async () => {
  using box = new Sandbox();
  const everything = () => readdirSync(box.root, { recursive: true }).sort();
  expect(await shown(box, "audit", "--all")).toContain("CLAUDE_CONFIG_DIR");
  expect(await shown(box, "audit", "--since", "7d")).toMatch(/^No transcripts[\s\S]*Leave out --since/);
  transcript(box, [user("Hello.")]);
  const before = everything();
  expect(await shown(box, "audit")).toMatch(/No subagent reports in 1 transcript[\s\S]*--all/);
  expect(everything()).toEqual(before);
  expect(await box.run(["audit", "typo.jsonl"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("typo.jsonl does not exist"),
  });
});
