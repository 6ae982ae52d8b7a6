import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { readTranscript } from "../../src/hosts/claude/transcript/read.ts";
import {
  agentMessage,
  foreground,
  handback,
  idle,
  notification,
  taskOutput,
  teammate,
} from "../hosts/claude/framing.ts";
import { readChunks } from "../hosts/claude/records.ts";
import { Sandbox } from "../support/sandbox.ts";
import { damaged, fuzzRuns, splice } from "./damage.ts";

const FRAGMENTS = [
  ...[foreground, handback, notification, taskOutput, teammate, agentMessage].map((frame) =>
    frame("a1", "Found."),
  ),
  ...[idle("a1", { result: "Found." }), '<channel source="chat" user="a">', "</channel>"],
  ...["system-reminder", "command-name", "command-args", "bash-input", "result", "ide_selection"].flatMap(
    (tag) => [`<${tag}>`, `</${tag}>`],
  ),
  ...[
    "This session is being continued from a",
    "Summary:",
    "<persisted-output>\n/tool-results/..\n",
    "\n",
    "\ud83d",
  ],
  ...['{"success":true', ',"toolUseResult":', "The user doesn't want to proceed with this tool use."],
];

/** Usually of the right type, and now and then anything at all. */
const loose = (right) => fc.oneof({ arbitrary: right, weight: 9 }, fc.jsonValue({ maxDepth: 2 }));
const oneOf = (...values) => loose(fc.constantFrom(...values));
const some = (fields) => loose(fc.record(fields, { requiredKeys: "type" in fields ? ["type"] : [] }));

const text = loose(
  fc
    .array(fc.oneof(fc.constantFrom(...FRAGMENTS), fc.string()), { maxLength: 4 })
    .map((parts) => parts.join("")),
);
const id = oneOf("a", "b", "c", "d", "__proto__");
const textBlock = fc.record({ type: fc.constant("text"), text });
const block = fc.oneof(
  textBlock,
  fc.record({
    type: fc.constant("tool_use"),
    id,
    name: oneOf("Agent", "Bash", "Read", "Edit", "TaskOutput", "SendMessage", "AskUserQuestion"),
    input: some({ command: text, file_path: text, prompt: text, subagent_type: text }),
  }),
  fc.record({
    type: fc.constant("tool_result"),
    tool_use_id: id,
    is_error: oneOf(false, true),
    content: fc.oneof(text, fc.array(textBlock)),
  }),
);
const record = fc.record(
  {
    type: oneOf("user", "assistant", "user", "assistant", "attachment", "system"),
    message: loose(fc.record({ content: fc.oneof(text, fc.array(loose(block), { maxLength: 3 })) })),
    uuid: fc.oneof(id, fc.uuid()),
    parentUuid: id,
    isMeta: oneOf(false, true),
    isSidechain: oneOf(false, false, true),
    timestamp: oneOf("2026-01-01T00:00:00Z"),
    origin: some({ kind: oneOf("human", "peer", "task-notification", "channel") }),
    attachment: some({
      type: oneOf("queued_command", "file", "edited_text_file"),
      prompt: text,
      content: text,
      filename: text,
    }),
    toolUseResult: some({ agentId: id, status: oneOf("completed", "async_launched"), content: text }),
  },
  { requiredKeys: ["type", "message"] },
);
const line = record.map((item) => JSON.stringify(item));
const ending = fc.oneof({ arbitrary: fc.constant(Buffer.from("\n")), weight: 4 }, splice(line));
const lines = fc
  .array(fc.tuple(line, ending), { maxLength: 12 })
  .map((pairs) => Buffer.concat(pairs.flatMap(([text, end]) => [Buffer.from(text), end])));

/** The texts of the reports that an audit counts. */
const audited = (path) =>
  [...readTranscript(path, { isOwn: true })].flatMap((item) => (item.arrived ? [item.text] : []));

test("no damage stops a transcript from being read, and a whole message after it is still found", async () => {
  using sandbox = new Sandbox();
  const last = JSON.stringify({ type: "user", message: { content: "The last word." } });
  const property = fc.property(damaged(lines, ["\n", '"', "}", "\\", ',"toolUseResult":']), (bytes) => {
    const path = sandbox.write("chat.jsonl", Buffer.concat([bytes, Buffer.from(`\n${last}\n`)]));
    const { chunks } = readChunks(path);
    expect(chunks.at(-1)).toMatchObject({ role: "user", text: "The last word." });
    chunks.forEach((chunk, index) => {
      expect(chunk.id).toBeGreaterThan(chunks[index - 1]?.id ?? 0);
      for (const field of [chunk.text, chunk.tool ?? "", chunk.path ?? "", chunk.subject ?? ""])
        expect(field).toBeString();
    });

    for (const text of audited(path)) expect(text).toBeString();
  });
  await fc.assert(property, fuzzRuns(300));
});

test("every whole record is read, for a brief and for an audit, whatever is spliced around it", async () => {
  using sandbox = new Sandbox();
  const whole = fc.record({
    debris: splice(line),
    copy: fc.option(fc.tuple(fc.jsonValue(), fc.constantFrom("", "long".repeat(500))), { nil: undefined }),
  });
  const property = fc.property(
    fc.array(whole, { minLength: 1, maxLength: 6 }),
    splice(line),
    (records, tail) => {
      const reports = records.map((_, index) => `Whole ${index}.`);
      const pieces = records.flatMap(({ debris, copy }, index) => {
        const links = { parentUuid: `w${index - 1}`, isSidechain: false, uuid: `w${index}` };
        const message = { content: notification(`w${index}`, reports[index]) };
        return [
          debris,
          Buffer.from(JSON.stringify({ ...links, type: "user", message, toolUseResult: copy })),
        ];
      });
      const path = sandbox.write("chat.jsonl", Buffer.concat([...pieces, tail]));
      for (const texts of [audited(path), readChunks(path).chunks.map((chunk) => chunk.text)])
        expect(texts.filter((text) => text.startsWith("Whole "))).toEqual(reports);
    },
  );
  await fc.assert(property, fuzzRuns(300));
});
