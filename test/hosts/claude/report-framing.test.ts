import { expect, test } from "bun:test";
import * as fc from "fast-check";
import {
  foregroundReport,
  parseHandbacks,
  parseNotifications,
  parseTaskOutput,
} from "../../../src/hosts/claude/report-framing.ts";
import {
  escaped,
  foreground,
  handback,
  indent,
  notification,
  pointer,
  taskOutput,
  trailer,
} from "./framing.ts";

const blocks = (...texts) => texts.map((text) => ({ type: "text", text }));

test("any report comes out of each frame as it went in", async () => {
  const pieces = [
    "a",
    "語",
    "\n",
    "  ",
    "&",
    "&lt;",
    "</result>",
    "</agent-message>",
    "</output>",
    "agentId: x (",
  ];
  const reports = fc
    .array(fc.constantFrom(...pieces), { maxLength: 12 })
    .map((parts) => `Verdict${parts.join("")}`);
  const property = fc.property(reports, (text) => {
    expect(parseNotifications(notification("a1", escaped(text)))[0].text).toBe(text);
    expect(parseHandbacks(`Before:\n${handback("a1", text)}\n\nAfter.`)).toEqual([{ agentId: "a1", text }]);
    expect(foregroundReport(blocks(foreground("a1", text)))).toBe(text);
    expect(foregroundReport(blocks(text, trailer("a1")))).toBe(text);
    expect(parseTaskOutput(taskOutput("a1", text))).toEqual({ agentId: "a1", text });
  });
  await fc.assert(property, { seed: 6, numRuns: 500 });
});

test("one message may hold several notifications, of agents and of commands", () => {
  const message = [
    notification("a1", "One.", { call: "toolu_1" }),
    notification("b2", undefined, { summary: "Background command ended", status: "failed" }),
    notification("a3", "Three."),
  ].join("\n");
  expect(parseNotifications(message)).toEqual([
    { agentId: "a1", toolUseId: "toolu_1", status: "completed", isAgent: true, text: "One." },
    { agentId: "b2", toolUseId: undefined, status: "failed", isAgent: false, text: undefined },
    { agentId: "a3", toolUseId: undefined, status: "completed", isAgent: true, text: "Three." },
  ]);
});

test("an older client's unescaped report is kept as it is", () => {
  const text = "Use &lt; for <, and close with </result> or <task-notification><task-id>z</task-id>.";
  expect(parseNotifications(notification("a1", text)).map((found) => found.text)).toEqual([text]);
});

test("the client's own notes are not the report", () => {
  const note = "NOTE: this agent stopped at its 2-turn limit before finishing.\n";
  const none = "The subagent ended without delivering a report through SubagentHandback.\n";
  expect(parseNotifications(notification("a1", pointer("a1")))[0].text).toBeUndefined();
  expect(parseNotifications(notification("a1", `${note}\n${none}`))[0].text).toBeUndefined();
  expect(parseNotifications(notification("a1", `${note}\n  Half.`))[0].text).toBe("  Half.");
  expect(foregroundReport(blocks(note, "Half."))).toBe("Half.");
  expect(foregroundReport("Note: some-model (the safety classifier) was unavailable.\n\nAll.")).toBe("All.");
  expect(foregroundReport("Note: the build is red.")).toBe("Note: the build is red.");
  expect(foregroundReport(`${indent(note)}\n${foreground("a1", "Half.")}`)).toBe("Half.");
  expect(foregroundReport(`${indent(pointer("a1"))}\n${trailer("a1")}`)).toBeUndefined();
  expect(
    foregroundReport(blocks("Async agent launched successfully.\nagentId: a1 (internal)")),
  ).toBeUndefined();
});

test("talk between agents, a command's output and an unfinished agent are not reports", () => {
  expect(parseHandbacks('<agent-message from="a1">\nHow far are you?\n</agent-message>')).toEqual([]);
  expect(parseTaskOutput(taskOutput("b1", "ok", { type: "local_bash" }))).toBeUndefined();
  expect(parseTaskOutput(taskOutput("a1", "so far", { status: "running" }))).toBeUndefined();
});

test("megabytes of unclosed frames end without a report being invented", () => {
  expect(parseNotifications("<task-notification><task-id>a</task-id>".repeat(50_000))).toHaveLength(1);
  expect(parseHandbacks('<agent-message from="a">\n'.repeat(50_000))).toEqual([]);
  expect(foregroundReport("[harness: x]\n".repeat(50_000))).toBeUndefined();
});
