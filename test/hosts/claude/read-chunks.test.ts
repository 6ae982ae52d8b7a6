import { describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { MAX_CHUNKS } from "../../../src/conversation/collect.ts";
import { Sandbox } from "../../support/sandbox.ts";
import { foreground, handback, notification, pointer, taskOutput } from "./framing.ts";
import { assistant, attachment, bash, jsonl, read, readChunks, result, said, use, user } from "./records.ts";

describe("the shape of a conversation", () => {
  test("parallel results stay with their calls, though they are off the path to the last record", () => {
    const records = [
      user("Go."),
      bash("a", "one"),
      bash("b", "two"),
      result("a", "first", { parentUuid: "1" }),
      result("b", "second", { parentUuid: "2" }),
    ];
    expect(said(records)).toEqual(["user: Go.", "tool: $ one\nfirst", "tool: $ two\nsecond"]);
  });

  test("a result may come before its call, and a call with no result is left out", () => {
    expect(said([result("a", "early"), bash("a", "one"), bash("b", "two")])).toEqual(["tool: $ one\nearly"]);
  });

  test("a branch that the user rewound is left out, and later ids do not move", () => {
    const records = [
      user("Start."),
      assistant("Started."),
      user("Use Redis."),
      bash("a", "redis-cli"),
      result("a", "PONG"),
      user("Use SQLite.", { parentUuid: "1" }),
    ];
    expect(read(records).chunks.map(({ id, text }) => [id, text])).toEqual([
      [1, "Start."],
      [2, "Started."],
      [5, "Use SQLite."],
    ]);
  });

  test("a rewind to the first prompt leaves out all that came before, and another session's start does not", () => {
    const after = (fields) =>
      said([
        user("Use Redis.", { sessionId: "chat" }),
        assistant("Done."),
        user("Use SQLite.", { parentUuid: null, sessionId: "chat", ...fields }),
      ]);
    expect(after({})).toEqual(["user: Use SQLite."]);
    expect(after({ sessionId: "next" })).toHaveLength(3);
    expect(after({ isCompactSummary: true })).toHaveLength(3);
  });

  test("text from before a compaction stays, even when the boundary names a record that is not there", () => {
    const boundary = {
      type: "system",
      subtype: "compact_boundary",
      parentUuid: null,
      logicalParentUuid: "gone",
    };
    const records = [user("Old."), boundary, user("So far.", { isCompactSummary: true }), user("New.")];
    expect(said(records)).toEqual(["user: Old.", "summary: So far.", "user: New."]);
  });

  test("a record that is written twice counts once, and damaged or half-written lines are passed over", () => {
    const tail = `not json\n[1]\n${JSON.stringify(user("Kept."))}\n${JSON.stringify(user("Half")).slice(0, -9)}`;
    expect(said([user("Once."), user("Once.", { uuid: "0" })], { tail })).toEqual([
      "user: Once.",
      "user: Kept.",
    ]);
  });

  test("an old client's subagent records are not the parent's, but are a subagent's own", () => {
    const side = [user("Dig.", { isSidechain: true }), assistant("Dug.", { isSidechain: true })];
    expect(said([user("Go."), ...side])).toEqual(["user: Go."]);
    expect(said(side, { name: "agent-a1.jsonl" })).toEqual(["task: Dig.", "assistant: Dug."]);
  });

  test("past the limit on chunks the newest are kept, and the result says so", () => {
    const { chunks, onlyNewest } = read(
      Array.from({ length: MAX_CHUNKS + 1 }, (_, index) => user(`m${index}`)),
    );
    expect([onlyNewest, chunks.at(-1)?.text]).toEqual([true, `m${MAX_CHUNKS}`]);
    expect(chunks.length).toBeWithin(MAX_CHUNKS * 0.9, MAX_CHUNKS + 1);
  });
});

describe("whose words they are", () => {
  test("a message typed mid-turn is the user's", () => {
    const queued = attachment({ type: "queued_command", prompt: "Also this.", origin: { kind: "human" } });
    expect(said([queued, { type: "queue-operation", content: "Also this." }])).toEqual(["user: Also this."]);
  });

  test.each([
    ["a skill's body", user("Base directory for this skill: /x", { isMeta: true })],
    ["a reminder", user("<system-reminder>Be brief.</system-reminder>")],
    ["a built-in command", user("<command-name>/clear</command-name>\n<command-args></command-args>")],
    ["its output", user("<local-command-stdout>Cleared</local-command-stdout>")],
    ["an interruption", user("[Request interrupted by user for tool use]")],
    ["thinking", assistant({ type: "thinking", thinking: "Hmm." })],
    ["an image", user([{ type: "image", source: { data: "AAAA" } }])],
    ["an API error", { type: "assistant", message: { model: "<synthetic>", content: "API Error" } }],
    ["a copy of a request", { type: "api-request-blob", message: { role: "user", content: "Again." } }],
    ["a subagent's progress", { type: "progress", data: { message: user("Inner.") } }],
  ])("%s is left out", (_, record) => {
    expect(said([user("Go."), record])).toEqual(["user: Go."]);
  });

  test.each([
    ["<system-reminder>x</system-reminder>\nFix it.", "user: Fix it."],
    ["[Request interrupted by user] Stop that.", "user: Stop that."],
    ["Why is <system-reminder> here?", "user: Why is <system-reminder> here?"],
    ["<command-name>/review</command-name><command-args>the pool</command-args>", "user: /review the pool"],
    ["<bash-input>ls</bash-input>", "tool: $ ls"],
    ["<bash-stdout>a.txt</bash-stdout><bash-stderr></bash-stderr>", "tool: a.txt"],
  ])("%j is read as %j", (message, expected) => {
    expect(said([user(message)])).toEqual([expected]);
  });

  test.each([
    "If you need specific details from before compaction, read: /chat.jsonl\n\nMore words.",
    "Please continue the conversation from where we left off.",
  ])("a summary comes without the client's order %j", (order) => {
    const message = `This session is being continued from a previous one.\n\nSummary:\nPort 9.\n\n${order}`;
    for (const fields of [{}, { isCompactSummary: true }])
      expect(said([user(message, fields)])).toEqual(["summary: Summary:\nPort 9."]);
  });

  test("the client's rules for a fork are not its task", () => {
    const prompt = "<fork-boilerplate>\nDo NOT spawn subagents.\n</fork-boilerplate>\n\nYour directive: dig.";
    expect(said([user(prompt, { isSidechain: true })])).toEqual(["task: Your directive: dig."]);
  });

  test("the reason for refusing a call is the user's", () => {
    const content =
      "The user doesn't want to proceed with this tool use. To tell you how, the user said:\nKeep it.";
    const refusal = user([{ type: "tool_result", tool_use_id: "a", content, is_error: true }]);
    expect(said([bash("a", "rm x"), refusal]).at(-1)).toBe("user: Keep it.");
  });

  const launch = use("a", "Agent", {});
  test.each([
    ["a result", [launch, result("a", foreground("a1", "Found."))]],
    ["a notification", [launch, result("a", "Async agent launched."), user(notification("a1", "Found."))]],
    ["a queued one", [attachment({ type: "queued_command", prompt: notification("a1", "Found.") })]],
    ["a hand-back", [launch, result("a", pointer("a1")), user(handback("a1", "Found."), { isMeta: true })]],
    ["TaskOutput", [use("a", "TaskOutput", {}), result("a", taskOutput("a1", "Found."))]],
    [
      "a resumption",
      [use("a", "SendMessage", {}), result("a", '{"success":true}\n[Subagent hand-back] Next:\n  Found.')],
    ],
  ])("a report in %s is a report, without the client's framing", (_, records) => {
    expect(said(records)).toEqual(["report: Found."]);
  });
});

describe("tool output", () => {
  test("is read once, whatever shape its copy in toolUseResult has", () => {
    for (const toolUseResult of [{ stdout: "copy".repeat(999) }, "copy".repeat(999), ["copy"]])
      expect(said([bash("a", "x"), result("a", "out", { toolUseResult })])).toEqual(["tool: $ x\nout"]);
  });

  test("that the client moved to a file is read from this session's folder, and from nowhere else", () => {
    using sandbox = new Sandbox();
    sandbox.write("chat/tool-results/big.txt", "All of it.");
    const outside = sandbox.write("other/tool-results/private.txt", "Private.");
    symlinkSync(outside, `${sandbox.project}/chat/tool-results/link.txt`);
    const textFor = (path) => {
      const stub = `<persisted-output>\nSaved to: ${path}\n\nPreview.\n</persisted-output>`;
      return readChunks(sandbox.write("chat.jsonl", jsonl([bash("a", "x"), result("a", stub)]))).chunks[0]
        ?.text;
    };
    expect(textFor("/moved/chat/tool-results/big.txt")).toBe("$ x\nAll of it.");
    for (const path of [outside, "/chat/tool-results/link.txt"]) expect(textFor(path)).toContain("Preview.");
  });
});
