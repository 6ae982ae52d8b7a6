import { expect, test } from "bun:test";
import { notification, teammate } from "./framing.ts";
import { assistant, attachment, said, user } from "./records.ts";

const at = (parent, fields = {}) => ({ parentUuid: parent === null ? null : `${parent}`, ...fields });
const system = (subtype, fields = {}) => ({ type: "system", subtype, ...fields });
const apiError = {
  type: "assistant",
  isApiErrorMessage: true,
  message: { model: "<synthetic>", content: "529" },
};

/** Records 0 to 4. A prompt that links to record 2 takes the place of "Use Redis." */
const history = [
  user("Start."),
  assistant("Started."),
  system("turn_duration"),
  user("Use Redis."),
  assistant("In use."),
];
const keepsRedis = (records) =>
  said(records.map((record) => ({ sessionId: "chat", ...record }))).includes("user: Use Redis.");

test.each([
  ["a typed prompt", [user("Use SQLite.", at(2))]],
  [
    "the same prompt, after it was answered",
    [user("Other.", at(2)), assistant("No."), user("Other.", at(2))],
  ],
  ["a prompt that resumes at an answer", [user("Use SQLite.", at(1))]],
  [
    "a prompt behind a hook's output",
    [{ ...attachment({ type: "hook_success" }), ...at(2) }, user("Use SQLite.")],
  ],
  [
    "a skill's command",
    [user("<command-message>go</command-message><command-name>/go</command-name>", at(2))],
  ],
  [
    "a prompt, though late progress links to the old branch",
    [user("New.", at(2)), { type: "progress", ...at(4) }],
  ],
])("a turn is taken back by %s in its place", (_, later) => {
  expect(keepsRedis([...history, ...later])).toBe(false);
});

test.each([
  ["a shell command", [user("<bash-input>ls</bash-input>", at(2)), user("Go on.")]],
  ["a local command", [user("<command-name>/model</command-name><command-args>x</command-args>", at(2))]],
  ["a notice of the client's", [user("Caveat.", at(null, { isMeta: true })), user("Go on.")]],
  ["a notification", [user(notification("a1", "Done."), at(2))]],
  ["a teammate's message", [user(teammate("kim", "Done."), at(2))]],
  ["an answer", [assistant("No response requested.", at(1)), user("Go on.")]],
  ["a late hook summary", [system("stop_hook_summary", at(1)), user("Go on.")]],
  ["a late note of an API error", [system("api_error", at(2)), user("Go on.")]],
  ["a prompt after an API error", [apiError, user("Go on.", at(2))]],
  ["other words after a prompt that got no answer", [user("Test it."), user("Try again.", at(2))]],
  ["a prompt that is sent again", [user("Test it."), user("Test it.", at(2))]],
  ["a prompt that links to the first prompt", [user("Go on.", at(0))]],
  ["a prompt that has lost its link", [user("Go on.", at(null))]],
  ["a prompt from before a compaction", [system("compact_boundary", at(null)), user("Go on.", at(2))]],
  ["a second terminal", [user("Elsewhere.", at(2)), user("Here.", at(4)), assistant("There.", at(5))]],
])("nothing is taken back by %s that links far back", (_, later) => {
  expect(keepsRedis([...history, ...later])).toBe(true);
});

test.each([
  ["old progress", { type: "progress" }],
  ["the client's notice about local commands", user("Caveat.", { isMeta: true })],
])("a prompt that links to %s takes nothing back", (_, record) => {
  expect(keepsRedis([...history.with(2, record), user("Go on.", at(2))])).toBe(true);
});

test("a prompt that was sent again is read once", () => {
  expect(said([...history, user("Test it."), user("Test it.", at(1))]).slice(3)).toEqual([
    "assistant: In use.",
    "user: Test it.",
  ]);
});

test("a rewind takes back every later turn, also past a broken link", () => {
  const later = [user("More.", at("gone")), assistant("Done."), user("Use SQLite.", at(2))];
  expect(said([...history, ...later])).toEqual(["user: Start.", "assistant: Started.", "user: Use SQLite."]);
});

/** What the host writes after the first prompt that follows a rewind. */
const mark = {
  type: "last-prompt",
  leafUuid: "00000000-0000-0000-0000-000000000000",
  explicit: true,
  uuid: undefined,
  parentUuid: undefined,
};

test.each([
  ["after an API error", [apiError]],
  ["after a prompt that was interrupted", [user("Be quick.")]],
  ["after both", [user("Be quick."), apiError]],
])("a marked rewind %s takes the turns back", (_, between) => {
  expect(said([...history, ...between, user("Use SQLite.", at(2)), mark])).toEqual([
    "user: Start.",
    "assistant: Started.",
    "user: Use SQLite.",
  ]);
});

test.each([
  ["has no link", at(null)],
  ["links to the end of what was taken back", {}],
])("a marked rewind to the first prompt takes everything back when the new prompt %s", (_, link) => {
  const records = [...history, user("Use SQLite.", link), attachment({ type: "date" }), mark];
  expect(said(records.map((record) => ({ sessionId: "chat", ...record })))).toEqual(["user: Use SQLite."]);
});

test("a marked rewind to the first prompt after a compaction keeps what was compacted", () => {
  const compacted = [...history, system("compact_boundary", at(null)), user("Drop it."), assistant("Gone.")];
  expect(said([...compacted, user("Keep it."), mark]).slice(2)).toEqual([
    "user: Use Redis.",
    "assistant: In use.",
    "user: Keep it.",
  ]);
});

test.each([
  ["follows an answer", [mark]],
  ["names a leaf", [user("Go on."), { ...mark, leafUuid: "5a" }]],
  ["is not explicit", [user("Go on."), { ...mark, explicit: undefined }]],
])("nothing is taken back by a record like the mark that %s", (_, later) => {
  expect(keepsRedis([...history, ...later])).toBe(true);
});
