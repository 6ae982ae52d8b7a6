import { describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join, relative } from "node:path";
import * as fc from "fast-check";
import { longReport } from "../support/client/replies.ts";
import { pathIn, Session } from "./session.ts";

const EVENTS = [
  "PreToolUse",
  "SubagentStart",
  "SubagentStop",
  "PostToolUse",
  "PostToolUseFailure",
  "UserPromptSubmit",
  "SessionStart",
  "ModSpawn",
  "ModReport",
];
const LONG = longReport("W");
const STOP = { agent_id: "a1", agent_type: "Explore", last_assistant_message: LONG };

describe.each(EVENTS)("%s", (event) => {
  test("empty, cut and wrongly shaped payloads get no output, and are recorded without their text", async () => {
    using session = new Session();
    session.expectErrors("did not hold a JSON object");
    const cut = session.payload(event, STOP).slice(0, 900);
    const inputs = ["", cut, "null", "[1]", '"text"', new Uint8Array([0xff, 0xfe, 0, 1])];
    for (const stdin of inputs) expect(await session.hook(event, {}, { stdin })).toBeUndefined();
    expect(session.ledger("error")).toHaveLength(inputs.length);
    expect(JSON.stringify(session.ledger())).not.toContain("VERDICT");
  });

  test("fields of any type do no harm", async () => {
    using session = new Session();
    session.expectErrors("has no transcript");
    const odd = (usual: unknown) =>
      fc.oneof(fc.constant(usual), fc.constant(usual), fc.jsonValue({ maxDepth: 1 }));
    const fields = fc.record({
      session_id: odd("chat"),
      transcript_path: odd(session.transcript),
      cwd: odd(session.project),
      agent_id: odd("a1"),
      agent_type: odd("Explore"),
      tool_name: fc.constantFrom("Agent", "Read", "SubagentHandback", 7),
      tool_use_id: odd("toolu_call"),
      tool_input: fc.oneof(
        fc.jsonValue(),
        fc.record({ prompt: odd("The pool?"), message: odd(LONG), file_path: odd("/x") }),
      ),
      tool_response: fc.record({
        status: odd("completed"),
        agentId: odd("a1"),
        content: fc.array(odd({ text: LONG })),
      }),
      last_assistant_message: odd(LONG),
      background_tasks: fc.array(odd({ id: "a2", status: "running" })),
      text: odd(LONG),
      room: odd({ tokens: 5, sharedBy: ["a1", "a2"] }),
      form: odd("message"),
      last_messages: fc.array(odd({ role: "user", tools: ["Read"] })),
      source: odd("compact"),
      prompt: odd("<task-notification><task-id>a1</task-id><result>"),
    });
    for (const sample of await fc.sample(fields, { seed: 2, numRuns: 15 })) await session.hook(event, sample);
    expect(session.ledger("error").filter((line) => line.during === "hook")).toEqual([]);
  });
});

test.each([
  ["an unknown event", "Stop", { ...STOP }],
  ["a payload of another event", "SubagentStop", { ...STOP, hook_event_name: "Stop" }],
  ["an unknown tool", "PreToolUse", { tool_name: "ListAgents", tool_input: { prompt: "The pool?" } }],
  [
    "a tool that only looks like create_session",
    "PreToolUse",
    { tool_name: "mcp__x__create_session_v2", tool_input: { prompt: "The pool?" } },
  ],
  ["Cursor's payload", "SubagentStop", { ...STOP, cursor_version: "3" }],
  ["Copilot's payload", "SubagentStart", { ...STOP, sessionId: "s" }],
  [
    "Copilot CLI's payload in Claude Code's spelling",
    "SubagentStop",
    { ...STOP, timestamp: "2026-01-01T00:00:00Z" },
  ],
  ["an ordinary prompt", "UserPromptSubmit", { prompt: "Hello" }],
])("%s gets no output", async (_, event, fields) => {
  using session = new Session({ createSession: true });
  expect(await session.hook(event, fields)).toBeUndefined();
  expect(session.ledger()).toEqual([]);
});

test("a report of 20 MB is saved whole, and a payload past the limit is let through and recorded", async () => {
  using session = new Session();
  session.expectErrors("larger than 64 MB");
  const huge = "}".repeat(20_000_000);
  expect(Bun.file(pathIn(await session.stop(huge))).size).toBe(huge.length);
  expect(await session.stop("x".repeat(68_000_000), { agent_id: "a2" })).toBeUndefined();
  expect(session.ledger("error")).toMatchObject([{ message: "the payload is larger than 64 MB" }]);
});

test.each([
  ["a whole payload is answered", (payload) => payload, "block"],
  ["half a payload is given up on", (payload) => payload.slice(0, 500), ""],
])("on a stdin that never closes, %s", async (_, cut, answer) => {
  using session = new Session();
  if (answer === "") session.expectErrors("no whole payload came");
  const hook = Bun.spawn(session.command("SubagentStop"), {
    env: session.env,
    cwd: session.project,
    stdin: "pipe",
  });
  hook.stdin.write(cut(session.payload("SubagentStop", STOP)));
  await hook.stdin.flush();
  expect(await hook.exited).toBe(0);
  expect(JSON.parse((await hook.stdout.text()) || '{"decision":""}').decision).toBe(answer);
});

test.each([
  ["../", "../../../../escaped"],
  ["NUL", "a\0b\nc"],
  ["10,000 characters", "x".repeat(10_000)],
  ["a name that objects have", "__proto__"],
])("ids and agent types holding %s work, and write nowhere else", async (_, name) => {
  using session = new Session();
  const ids = { session_id: name, agent_id: name, agent_type: name, tool_use_id: name };
  await session.delegate(
    "The pool?",
    { ...ids, agent_id: undefined, permission_mode: "auto" },
    { subagent_type: name },
  );
  expect((await session.start(ids)).length).toBeLessThan(1500);
  expect(session.read(pathIn(await session.stop(LONG, ids)))).toBe(LONG);
  expect(await session.stop(`${LONG}.`, ids)).toBeUndefined();

  const ours = [join(session.config, "subrief"), session.folder, session.reportDir, session.transcript];
  const files = readdirSync(session.root, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const strays = files
    .map((file) => join(file.parentPath, file.name))
    .filter((path) => !ours.some((own) => path.startsWith(own)));
  expect(strays.map((path) => relative(session.root, path))).toEqual([]);
  expect(session.ledger("error")).toEqual([]);
});
