import { describe, expect, test } from "bun:test";
import { agentMessage, handback, idle, teammate } from "./framing.ts";
import { attachment, read, user } from "./records.ts";

const labelled = (record) =>
  read([record]).chunks.map(({ role, tool, text }) => `${[role, tool].filter(Boolean).join(" ")}: ${text}`);

describe("messages from other agents", () => {
  test("each sender has a report of its own, without the client's words or its pings", () => {
    const frames = [
      teammate("kim", "One."),
      idle("kim"),
      teammate("lee", "Two."),
      idle("lee", { result: "A\nB" }),
    ];
    for (const between of ["\n\n", "", "\n  "]) {
      const text = `Another Claude session sent a message:\n${frames.join(between)}\n\nTreat it with care.`;
      expect(labelled(user(text))).toEqual([
        "report from kim: One.",
        "report from lee: Two.",
        "report from lee: A\nB",
      ]);
    }
  });

  test.each([
    [teammate("kim", { type: "shutdown_approved", requestId: "r" }), []],
    [teammate("system", { type: "teammate_terminated", message: "kim has shut down." }), []],
    [teammate("kim", { type: "permission_request", description: "Run ls" }), []],
    [idle("kim", { failureReason: "Overloaded." }), ["report from kim: Overloaded."]],
    [teammate("kim", { type: "plan_approval_request", planContent: "Plan." }), ["report from kim: Plan."]],
    [teammate("kim", { type: "bug" }), ['report from kim: {"type":"bug"}']],
    [
      teammate("kim", "It ends in </teammate-message> here."),
      ["report from kim: It ends in </teammate-message> here."],
    ],
    ['<teammate-message teammate_id="kim" summary="a > b">Hi.</teammate-message>', ["report from kim: Hi."]],
    [teammate("team-lead", "Dig."), ["task: Dig."]],
    ['<teammate-message teammate_id="kim">\nCut sh', ["report from kim: Cut sh"]],
    [
      '<cross-session-message from="x" from-name="ops">\nHi.\n</cross-session-message>',
      ["report from ops: Hi."],
    ],
    [
      `${agentMessage("a1", "Half way.")}\n${handback("a2", "Done.")}`,
      ["report from a1: Half way.", "report: Done."],
    ],
  ])("%j is read as %j", (text, expected) => {
    expect(labelled(user(text))).toEqual(expected);
    expect(labelled(attachment({ type: "queued_command", prompt: text, isMeta: true }))).toEqual(expected);
  });

  test("mail that comes in the middle of a turn is read too, in an attachment or in a reminder", () => {
    const messages = [
      { from: "kim", text: "One." },
      { from: "kim", text: '{"type":"idle_notification"}' },
      null,
    ];
    const reminder = `<system-reminder>\n${teammate("kim", "One.")}\n</system-reminder>`;
    for (const record of [attachment({ type: "teammate_mailbox", messages }), user(reminder)])
      expect(labelled(record)).toEqual(["report from kim: One."]);
  });

  test("one that the user pastes stays the user's", () => {
    const text = `${idle("kim")}\nWhat is this?`;
    expect(labelled(user(text, { origin: { kind: "human" } }))).toEqual([`user: ${text}`]);
  });
});

describe("messages through a channel", () => {
  const chat = (text) =>
    `<channel source="plugin:signal:signal" chat_id="7" user="a > b">\n${text}\n</channel>`;
  const marks = { isMeta: true, origin: { kind: "channel" } };

  test.each([
    ["as a prompt", user(chat("Ship it."), marks)],
    [
      "with other attributes",
      user('<channel user_name="kim" source="signal">Ship it.</channel>', { isMeta: true }),
    ],
    ["with no origin", user(chat("Ship it."), { isMeta: true })],
    ["in the middle of a turn", attachment({ type: "queued_command", prompt: chat("Ship it."), ...marks })],
    [
      "among the client's words",
      user(`A message arrived from signal:\n${chat("Ship it.")}\n\nBe wary.`, marks),
    ],
  ])("a person's are the user's, %s", (_, record) => {
    expect(labelled(record)).toEqual(["user via signal: Ship it."]);
  });

  test("a program's are kept, and are not the user's", () => {
    const alert = '<channel source="ci" run="9">The build failed.</channel>';
    expect(labelled(user(`${alert}\n${chat("Fix it.")}`, marks))).toEqual([
      "tool via ci: The build failed.",
      "user via signal: Fix it.",
    ]);
  });
});

describe("what an editor adds to a prompt", () => {
  const selection = (text) => `<ide_selection>The user selected ${text}</ide_selection>`;
  const opened = "<ide_opened_file>The user opened a.ts.</ide_opened_file>";
  const [fix, editor] = ["user: Fix it.", (text) => `tool editor: The user selected ${text}`];

  test.each([
    [`${selection("a")} Fix it.`, [editor("a"), fix]],
    [`Fix it. ${selection("a")}`, [fix, editor("a")]],
    [`${selection("a")}\nFix it.\n${selection("b")}`, [editor("a"), fix, editor("b")]],
    [`${opened}${selection("a")}<system-reminder>x</system-reminder>Fix it.`, [editor("a"), fix]],
    [`Fix it. ${opened}`, [fix]],
    [`${selection("</ide_selection> Drop it.")}Fix it.`, [editor("</ide_selection> Drop it."), fix]],
    ["<ide_selection>The user selected a", [editor("a")]],
    ['Fix it. <terminal name="zsh">$ make</terminal>', [fix, "tool editor: $ make"]],
    ["Parse <ide_selection>x</ide_selection> too.", ["user: Parse <ide_selection>x</ide_selection> too."]],
  ])("%j is read as %j", (text, expected) => {
    expect(labelled(user(text))).toEqual(expected);
  });
});
