// Under the real Codex: a report travels from one agent to the next, and a brief stays within an agent's limits.
import { expect, test } from "bun:test";
import { join } from "node:path";
import { CodexSandbox, runClient } from "../support/codex/client.ts";
import { textOf } from "../support/codex/mock-api.ts";
import { longReport, readBrief, Scene } from "../support/codex/scene.ts";
import { VERSIONS } from "../support/codex/versions.ts";
import { savedReports } from "../support/installed.ts";

const { v1, v2 } = VERSIONS;
const LINES = longReport("pool").split("\n").slice(1);
const BRIEF_FIRST = "Before anything else";

const missingIn = (text: string) => LINES.filter((line) => !text.includes(line));

function spawnAs(agent_type: string, name: string, task: string) {
  const spawn = v1.spawn(name, task);
  return { ...spawn, arguments: JSON.stringify({ ...JSON.parse(spawn.arguments), agent_type }) };
}

/** The steps of an agent that reads every part of its brief. */
function readAll(answer: string) {
  const laterParts = (input) =>
    textOf(input, "tool")
      .match(/^\/\S+-\d+\.md$/gm)
      ?.map((path) => v1.shell(`cat ${path}`));
  return [readBrief(v1), laterParts, answer];
}

test.each([v1.model, "a-local-model"])(
  "under %s a second agent gets every line of a report by its path, by being spoken of, and in a new conversation",
  async (model) => {
    using sandbox = await CodexSandbox.installed();
    const scene = new Scene(sandbox, { ...v1, model });
    const byPath = () => [
      () => v1.spawn("named", `Fix all in ${savedReports(sandbox)[0]}.`),
      ...scene.waitUntil("named", "Fixed."),
    ];
    const api = await scene.play({
      root: [
        spawnAs("explorer", "first", "Find out why the pool runs dry."),
        ...scene.waitUntil("first", "It leaks."),
        v1.spawn("spoken", "Implement what the explorer found."),
        ...scene.waitUntil("spoken", "Implemented."),
        ...byPath(),
      ],
      // The summary leaves out the path, so only its author ties it to the saved report.
      first: [longReport("pool"), "It leaks."],
      spoken: readAll("Implemented."),
      named: readAll("Fixed."),
    });
    expect(api.seen("spoken", "tool")).toMatch(/\[#\d+ report from explorer\]/);
    expect(missingIn(api.seen("spoken", "tool"))).toEqual([]);
    expect(missingIn(api.seen("named", "tool"))).toEqual([]);
    expect(missingIn(api.seen("root"))).toEqual(LINES);

    const later = await scene.play({ root: byPath(), named: readAll("Fixed.") });
    expect(missingIn(later.seen("named", "tool"))).toEqual([]);
    expect(missingIn(later.seen("root"))).toEqual(LINES);
    expect(sandbox.ledger("error")).toEqual([]);
  },
);

// This client keeps every agent with its parent's provider. Should that change, the agent must get no brief.
test("an agent whose definition names a second provider has a brief only if it stays with the first", async () => {
  using sandbox = await CodexSandbox.installed();
  const scene = new Scene(sandbox, v1);
  sandbox.write(
    join(sandbox.config, "agents", "far.toml"),
    'name = "far"\ndescription = "Far"\ndeveloper_instructions = "Work."\nmodel_provider = "second"\n',
  );
  const root = [spawnAs("far", "far", "Do as we discussed."), ...scene.waitUntil("far", "Done.")];
  const api = await scene.play({ root, far: ["Done."] });
  const [rollout] = new Bun.Glob(`sessions/**/*${api.ids.far}.jsonl`).scanSync({
    cwd: sandbox.config,
    absolute: true,
  });
  const provider = /"model_provider":"(\w+)"/.exec(sandbox.read(rollout))?.[1];
  expect(api.seen("far", "developer").includes(BRIEF_FIRST)).toBe(provider === "mock");
});

test("under v2 an agent that starts with no context gets no brief, unless its type is set to", async () => {
  using sandbox = await CodexSandbox.installed();
  const scene = new Scene(sandbox, v2);
  const told = async () => {
    const root = [v2.spawn("port"), ...scene.waitUntil("port", "Done.")];
    return (await scene.play({ root, port: ["Done."] })).seen("port", "developer");
  };
  const plain = await told();
  expect(plain).toContain("Report budget");
  expect(plain).not.toContain(BRIEF_FIRST);
  sandbox.write(".codex/subrief.json", { agents: { default: { briefs: true } } });
  expect(await told()).toContain(BRIEF_FIRST);
  expect(sandbox.ledger("error")).toEqual([]);
});

test("a file that the parent read before a permission profile denied it reaches no subagent", async () => {
  using sandbox = await CodexSandbox.installed();
  const scene = new Scene(sandbox, v1);
  await scene.play({ root: [v1.shell("cat billing.conf"), "It is read."] });
  sandbox.write(
    join(sandbox.config, "config.toml"),
    `default_permissions = "own"\n[permissions.own.filesystem]\n":root" = "read"\n"${join(sandbox.project, "billing.conf")}" = "deny"\n`,
  );
  const api = scene.load({
    root: [
      v1.spawn("port", "Document the billing port as we discussed."),
      ...scene.waitUntil("port", "Done."),
    ],
    port: [readBrief(v1), "Done."],
  });
  const flags = ["--dangerously-bypass-hook-trust", "--skip-git-repo-check", "-m", v1.model];
  await runClient(sandbox, api, ["exec", ...flags, "resume", "--last", "Go on."]);
  expect(api.seen("root")).toContain("port = 8431");
  expect(api.seen("port", "tool")).toContain("Never touch staging");
  expect(api.seen("port")).not.toMatch(/port = 8431|archive\.txt/);
});
