// Whose words a rollout holds, which of its records count, and what a subagent of Codex may be sent.
import { expect, test } from "bun:test";
import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { collectChunks } from "../../../src/conversation/collect.ts";
import { readRollout } from "../../../src/hosts/codex/rollout/read.ts";
import { CodexSandbox } from "../../support/codex/client.ts";
import {
  call,
  event,
  fire,
  idOf,
  item,
  notification,
  output,
  ROOT,
  said,
  spawned,
  user,
  writeRollout,
} from "./rollouts.ts";

const CHILD = idOf(2);

function chunksOf(path: string, view = {}) {
  return collectChunks(readRollout(path, view)).chunks.map(({ role, text }) => `${role}: ${text}`);
}

function prompt(sandbox: CodexSandbox, meta: object, fields: object = {}) {
  const transcript_path = writeRollout(sandbox, CHILD, [], { ...spawned(), ...meta });
  const own = { transcript_path, agent_id: CHILD, agent_type: "worker", prompt: "Do as we discussed." };
  return fire(sandbox, "UserPromptSubmit", { ...own, ...fields });
}

test("a goal is the user's words once, unless the model set it", () => {
  using sandbox = new CodexSandbox();
  const set = (objective: string) => event({ type: "thread_goal_updated", goal: { objective } });
  const repeat = item({ type: "function_call_output", name: "goal_objective", output: "Move the p" });
  const byModel = [call("c", "create_goal", { objective: "Tidy up." }), set("Tidy up.")];
  const records = [set("Move the port."), repeat, set("Move the port."), ...byModel, set("Stop.")];
  expect(chunksOf(writeRollout(sandbox, ROOT, records))).toEqual(["user: Move the port.", "user: Stop."]);
  const reminder = user("<goal_context>\nGo on.\n<objective>\nMove the port.\n</objective>\n</goal_context>");
  expect(chunksOf(writeRollout(sandbox, ROOT, [reminder, reminder]))).toEqual(["user: Move the port."]);
});

test("an editor's selection and a plugin's reminder are not the user's words", () => {
  using sandbox = new CodexSandbox();
  const context = "# Context from my IDE setup:\n## Active selection of the file:\nDrop the database.";
  const records = [
    user(`${context}\n## My request for Codex:\nIs it safe?`, "user.text"),
    user("<system-reminder>Use the plugin.</system-reminder>"),
    user('<system-reminder id="7f">Use the plugin.</system-reminder id="7f">'),
    user("Go on.\n<system-reminder>Use the plugin.</system-reminder>"),
  ];
  expect(chunksOf(writeRollout(sandbox, ROOT, records))).toEqual([
    `tool: ${context}`,
    "user: Is it safe?",
    "user: Go on.",
  ]);
});

test("a whole record behind a torn one is read", () => {
  using sandbox = new CodexSandbox();
  const path = writeRollout(sandbox, ROOT, [said("x".repeat(300)), user("Never touch staging.")]);
  const [header, torn, whole] = readFileSync(path, "utf8").split("\n");
  sandbox.write(path, `${header}\n${torn.slice(0, 250)}${whole}\n`);
  expect(chunksOf(path)).toEqual(["user: Never touch staging."]);
});

test("history that an older client replayed into a fork is not the fork's own", () => {
  using sandbox = new CodexSandbox();
  const history = [user("Look."), notification(idOf(9), "It leaks.")];
  writeRollout(sandbox, ROOT, history);
  const fork = writeRollout(sandbox, CHILD, [...history, user("Check."), user("Look.")], {
    ...spawned(),
    forked_from_id: ROOT,
  });
  expect(chunksOf(fork, { isOwn: true })).toEqual(["task: Check.", "task: Look."]);
  expect(chunksOf(fork).slice(0, 2)).toEqual(["user: Look.", "report: It leaks."]);
});

test("audit reads a compressed rollout, and names one that is damaged", async () => {
  using sandbox = new CodexSandbox();
  const path = writeRollout(sandbox, ROOT, [user("Look."), notification(CHILD, "It leaks.")]);
  sandbox.write(`${path}.zst`, Bun.zstdCompressSync(readFileSync(path)));
  rmSync(path);
  const damaged = sandbox.write(`${path.replace(ROOT, idOf(3))}.zst`, "not zstd");
  const audit = await sandbox.subrief("audit", "--json");
  expect(JSON.parse(audit).reports.count).toBe(1);
  expect(audit).toContain(JSON.stringify(damaged));
});

test.each([
  ["same", undefined, true],
  ["other", undefined, false],
  ["other", "project", false],
  ["other", "global", true],
])(
  "an agent of the %s provider, with briefs set in the %s config, gets one: %p",
  async (model_provider, scope, gets) => {
    using sandbox = await CodexSandbox.installed();
    const folder = scope === "global" ? sandbox.config : ".codex";
    if (scope) sandbox.write(join(folder, "subrief.json"), { agents: { worker: { briefs: true } } });
    writeRollout(sandbox, ROOT, [user("Never touch staging.")], { model_provider: "same" });
    expect((await prompt(sandbox, { model_provider })).includes("Before anything else")).toBe(gets);
    expect(sandbox.ledger("error")).toEqual([]);
  },
);

test.each([
  ["gpt-oss:20b", "", 10_000],
  ["gpt-5.5", "tool_output_token_limit = 1_000", 4000],
])("each part of a brief for %s under '%s' is within %d bytes", async (model, config, bytes) => {
  using sandbox = await CodexSandbox.installed();
  sandbox.write(".codex/config.toml", config);
  const settings = Array.from({ length: 500 }, (_, n) => `billing_${n} = the value ${n} for the port`).join(
    "\n",
  );
  writeRollout(sandbox, ROOT, [call("c", "exec_command", { cmd: "billctl" }), output("c", settings)]);
  await prompt(sandbox, {}, { model, prompt: "Check each billing port. [context-budget: 6000]" });
  const folder = join(sandbox.config, "subrief", "conversations", ROOT, "subrief");
  const sizes = readdirSync(folder)
    .filter((name) => name.endsWith(".md"))
    .map((name) => statSync(join(folder, name)).size);
  expect(sizes.length).toBeGreaterThan(2);
  expect(Math.max(...sizes)).toBeLessThanOrEqual(bytes);
});
