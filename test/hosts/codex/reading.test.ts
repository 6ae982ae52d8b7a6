import { describe, expect, test } from "bun:test";
import { appendFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { collectChunks } from "../../../src/conversation/collect.ts";
import { readRollout } from "../../../src/hosts/codex/rollout/read.ts";
import { CodexSandbox } from "../../support/codex/client.ts";
import {
  agentMessage,
  archive,
  call,
  event,
  idOf,
  notification,
  output,
  ROOT,
  said,
  spawned,
  user,
  writeRollout,
} from "./rollouts.ts";

function chunksOf(records: object[], meta?: object) {
  using sandbox = new CodexSandbox();
  return collectChunks(readRollout(writeRollout(sandbox, ROOT, records, meta))).chunks;
}

const wordsOf = (records: object[], meta?: object) =>
  chunksOf(records, meta).map(({ role, text }) => `${role}: ${text}`);
const action = (fields: object) => event({ type: "item_completed", item: fields });

describe("a rollout as a conversation", () => {
  test("has none of Codex's own texts, with labels or without", () => {
    const records = [
      said("Be careful.", "developer"),
      user("Project rules.", "agents_md.instructions"),
      user("# AGENTS.md instructions for /app"),
      user("<environment_context>bash</environment_context>"),
      user('<hook_prompt id="1">Shorter.</hook_prompt>', "unknown"),
      user("<skill> is a tag that I typed.", "user.text"),
      user("Fix it."),
      { type: "compacted", payload: { message: "Another language model started this:\nIt is half done." } },
    ];
    expect(wordsOf(records)).toEqual([
      "user: <skill> is a tag that I typed.",
      "user: Fix it.",
      "summary: It is half done.",
    ]);
  });

  test("shows the commands and patches of a script, and not the script", () => {
    const read = {
      command: ["sh", "-lc", "cat a.txt"],
      cwd: "file:///app",
      parsed_cmd: [{ type: "read", path: "a.txt" }],
    };
    const chunks = chunksOf([
      call("a", "exec", "await tools.exec_command({}); await tools.apply_patch('')"),
      action({ type: "CommandExecution", ...read, aggregated_output: "old", exit_code: 0 }),
      action({
        type: "FileChange",
        status: "completed",
        changes: { "/app/a.txt": { type: "update", unified_diff: "+new" } },
      }),
      output("a", "Script completed\nOutput:\nold"),
      call("b", "exec", "await tools.exec_command({}); text(await tools.mcp__wiki__find({}))"),
      action({ type: "CommandExecution", command: ["false"], exit_code: 1 }),
      output("b", "Script completed\nWall time 1 s\nOutput:\nA page."),
    ]);
    expect(chunks).toMatchObject([
      { toolKind: "read", path: "/app/a.txt", text: "$ cat a.txt\nold" },
      { toolKind: "edit", path: "/app/a.txt", text: "+new" },
      { toolKind: "shell", failed: true },
      { tool: "exec", text: expect.stringMatching(/\)\)\nA page\.$/) },
    ]);
  });

  test("keeps a script's result if it calls another tool by a quoted name", () => {
    const chunks = chunksOf([
      call("a", "exec", 'await tools.exec_command({}); text(await tools["mcp__wiki-2__find"]({}))'),
      action({ type: "CommandExecution", command: ["true"] }),
      output("a", "A page."),
    ]);
    expect(chunks.at(-1)?.text).toEndWith("A page.");
  });

  test("shows the calls of an older client, which records no actions", () => {
    const chunks = chunksOf([
      call("a", "shell", { command: ["bash", "-lc", "make"] }),
      output("a", "Exit code: 2\nWall time: 1 s\nOutput:\nNo rule."),
      call("b", "apply_patch", "*** Begin Patch\n*** Add File: Makefile\n+all:\n*** End Patch"),
      output("b", { output: "Success. Updated." }),
      user(
        "<user_shell_command>\n<command>\nls\n</command>\n<result>\nExit code: 0\nOutput:\nMakefile\n</result>",
      ),
      call("c", "exec_command", { cmd: "still running" }),
    ]);
    expect(chunks).toMatchObject([
      { toolKind: "shell", failed: true, text: "$ make\nNo rule." },
      { toolKind: "write", path: "Makefile", failed: false, text: "+all:" },
      { toolKind: "user-shell", text: "$ ls\nMakefile" },
    ]);
  });

  test("leaves out the turns that were rewound in place", () => {
    const rewind = event({ type: "thread_rolled_back", num_turns: 2 });
    expect(wordsOf([user("A"), said("a"), user("B"), said("b"), user("C"), rewind, user("D")])).toEqual([
      "user: A",
      "assistant: a",
      "user: D",
    ]);
  });

  test("tells a fork's task from the user's words that it inherited", () => {
    const meta = { ...spawned(), subagent_history_start_ordinal: 2 };
    expect(wordsOf([user("Fix it."), user("Test it.")], meta)).toEqual(["user: Fix it.", "task: Test it."]);
  });

  test("goes back to a file that has been archived, and from an archived one to a live one", () => {
    for (const moved of [0, 1]) {
      using sandbox = new CodexSandbox();
      const base = writeRollout(sandbox, ROOT, [user("Kept.")]);
      const history_base = { thread_id: ROOT, end_byte_offset: statSync(base).size };
      const paths = [base, writeRollout(sandbox, idOf(2), [user("New.")], { history_base })];
      paths[moved] = archive(sandbox, paths[moved]);
      expect(collectChunks(readRollout(paths[1])).chunks).toMatchObject([
        { text: "Kept." },
        { text: "New." },
      ]);
    }
  });

  test("goes back through the files that it continues, and says so if one is missing or they run in a circle", () => {
    using sandbox = new CodexSandbox();
    const end_byte_offset = statSync(writeRollout(sandbox, ROOT, [user("Kept.")])).size;
    writeRollout(sandbox, ROOT, [user("Kept."), user("Rewound.")]);
    const readFrom = (thread_id: string) =>
      collectChunks(
        readRollout(
          writeRollout(sandbox, idOf(2), [user("New.")], { history_base: { thread_id, end_byte_offset } }),
        ),
      );
    expect(readFrom(ROOT)).toMatchObject({
      chunks: [{ text: "Kept." }, { text: "New." }],
      onlyNewest: false,
    });
    for (const id of [idOf(9), idOf(2)])
      expect(readFrom(id)).toMatchObject({ chunks: [{ text: "New." }], onlyNewest: true });
  });
});

describe("audit", () => {
  const REPORT = "word".repeat(1500);
  const audit = async (sandbox: CodexSandbox) => JSON.parse(await sandbox.subrief("audit", "--json"));

  test.each([
    ["a newer", { subagent_history_start_ordinal: 99 }],
    ["an older", {}],
  ])("counts a report of v1 once, although it comes three times and %s fork copies it", async (_, meta) => {
    using sandbox = new CodexSandbox();
    const records = [
      call("a", "spawn_agent", { message: "Look.", agent_type: "explorer" }),
      output("a", { agent_id: idOf(2) }),
      call("b", "wait_agent", {}),
      output("b", { status: { [idOf(2)]: { completed: REPORT } } }),
      notification(idOf(2), REPORT),
      call("c", "close_agent", { target: idOf(2) }),
      output("c", { previous_status: { completed: REPORT } }),
    ];
    writeRollout(sandbox, ROOT, records);
    writeRollout(sandbox, idOf(3), [said("Later."), ...records], { ...spawned(), ...meta });
    expect(await audit(sandbox)).toMatchObject({
      delegations: { count: 1 },
      reports: { count: 1, totalTokens: 1500, overBudget: 1 },
      agents: [{ agentType: "explorer" }],
    });
  });

  test("counts no refused call, failure or parent's message of v2, and nothing of another project", async () => {
    using sandbox = new CodexSandbox();
    const records = [
      call("a", "spawn_agent", { task_name: "leaf", fork_turns: "none" }),
      output("a", { task_name: "/root/middle/leaf" }),
      call("b", "spawn_agent", { task_name: "one_too_many" }),
      output("b", "The limit is reached."),
      agentMessage("/root", "Hurry.", "MESSAGE"),
      agentMessage("/root/middle/leaf", "Agent errored: no answer"),
      agentMessage("/root/middle/leaf", REPORT),
    ];
    writeRollout(sandbox, idOf(2), records, spawned("/root/middle"));
    writeRollout(sandbox, idOf(3), [agentMessage("/root/other", REPORT)], { cwd: `${sandbox.project}-old` });
    expect(await audit(sandbox)).toMatchObject({
      delegations: { count: 1 },
      reports: { count: 1, totalTokens: 1500 },
    });
  });

  test("reads archived conversations with --all and from Codex's home, and none of the home's other files", async () => {
    using sandbox = await CodexSandbox.installed();
    archive(sandbox, writeRollout(sandbox, ROOT, [agentMessage("/root/one", REPORT)]));
    sandbox.write(join(sandbox.config, "history.jsonl"), "{}\n");
    for (const scope of [[], ["--all"], [sandbox.config]]) {
      const { files, reports } = JSON.parse(await sandbox.subrief("audit", "--json", ...scope));
      expect([files.count, reports.count]).toEqual([1, 1]);
    }
  });

  test("reads past a damaged line, and names it and a damaged compressed file", async () => {
    using sandbox = new CodexSandbox();
    const path = writeRollout(sandbox, ROOT, []);
    appendFileSync(path, `{"type":"resp\n${JSON.stringify(agentMessage("/root/one", REPORT))}\n{"half`);
    const packed = sandbox.write(`${path}.zst`, "cut short");
    expect(JSON.parse(await sandbox.subrief("audit", "--all", "--json"))).toMatchObject({
      reports: { count: 1 },
      files: {
        skippedLines: [{ path, count: 1 }],
        unreadable: [{ path: packed, reason: expect.stringContaining("unpack") }],
      },
    });
  });
});
