import { expect, test } from "bun:test";
import { appendFileSync, readdirSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { LONG_RECORDS_SKIPPED, ONLY_NEWEST_PART } from "../../src/brief/wording.ts";
import { toJsonl } from "../../src/hosts/claude/demo.ts";
import { FACT, Session, TASK } from "./session.ts";

const MB = 1024 * 1024;
const OLD = "the pool once held 12 sockets";
const said = (content: string) => `${JSON.stringify({ type: "user", message: { content } })}\n`;

/** A transcript of an old message, what `fill` appends, and a new message. */
function sessionWith(fill: (path: string) => void) {
  const session = new Session();
  fill(session.write(session.transcript, said(OLD)));
  appendFileSync(session.transcript, said(FACT) + toJsonl([{ tool: "Agent", input: {}, id: "toolu_call" }]));
  return session;
}

/** As a hole in the file, which takes no room on disk. */
function addLine(path: string, bytes: number) {
  truncateSync(path, statSync(path).size + bytes);
  appendFileSync(path, "\n");
}

async function briefWithWarning(session: Session, warning: string) {
  const { updatedInput, additionalContext } = await session.delegate();
  for (const text of [updatedInput.prompt, additionalContext]) expect(text).toContain(warning);
  expect(updatedInput.prompt).toContain(FACT);
  return updatedInput.prompt;
}

const preview = (session: Session) =>
  session.run(["preview", "--transcript", session.transcript, "--task", TASK, "--print"]);

test("of a transcript over 256 MB a hook uses the newest part, and preview refuses it", async () => {
  using session = sessionWith((path) => {
    for (let line = 0; line < 9; line++) addLine(path, 29 * MB);
  });
  expect(await briefWithWarning(session, ONLY_NEWEST_PART)).not.toContain(OLD);
  expect(await preview(session)).toMatchObject({ code: 1, stderr: expect.stringContaining("is over 256") });
});

test.each([
  ["400,000 lines", () => "{}\n".repeat(400_000)],
  ["40,000 chunks", () => said("x").repeat(40_000)],
  ["24 million characters", () => said("x".repeat(6_000_000)).repeat(4)],
])("of over %s a hook and preview use the newest, and say so", async (_, filler) => {
  using session = sessionWith((path) => appendFileSync(path, filler()));
  const prompt = await briefWithWarning(session, ONLY_NEWEST_PART);
  expect(prompt).not.toContain(OLD);
  const { stdout, stderr } = await preview(session);
  expect(stderr).toContain(ONLY_NEWEST_PART);
  expect(prompt).toBe(`${TASK}\n\n${stdout}`);
});

test("a line over 32 MB is skipped by a hook and by audit, and preview refuses the file", async () => {
  using session = sessionWith((path) => addLine(path, 32 * MB + 1));
  expect(await briefWithWarning(session, LONG_RECORDS_SKIPPED)).toContain(OLD);
  expect((await session.run(["audit", "--all"])).stdout).toMatch(/over 32 MB were skipped:\n.*chat\.jsonl/);
  expect(await preview(session)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("line of over 32"),
  });
});

test.each([
  [MB, "The whole pool."],
  [MB + 1, "big.txt\n\nA preview of the pool."],
])("tool output of %d bytes that the client moved to a file gives %p", async (bytes, words) => {
  using session = new Session();
  const path = session.write(
    join(session.folder, "..", "tool-results", "big.txt"),
    "The whole pool.".padEnd(bytes),
  );
  const result = `<persisted-output>\nSaved to: ${path}\n\nA preview of the pool.\n</persisted-output>`;
  session.writeTranscript([{ tool: "Bash", input: { command: "poolctl" }, result }]);
  expect((await session.delegate()).updatedInput.prompt).toContain(words);
});

test("a config over 1 MB leaves subrief off, and is recorded", async () => {
  using session = new Session();
  session.expectErrors("is over 1 MB");
  session.write(".claude/subrief.json", '{"passTokens": 321}'.padEnd(MB + 1));
  expect(await session.start()).toBeUndefined();
  expect(session.ledger("error")).toMatchObject([{ message: expect.stringContaining("is over 1 MB") }]);
  expect((await session.run(["doctor"])).stdout).toMatch(/over\s+1\s+MB/);
});

test("of a config's thousands of unknown keys, only the first are recorded", async () => {
  using session = new Session(Object.fromEntries(Array.from({ length: 3000 }, (_, n) => [`key${n}`, 1])));
  session.expectErrors("no such key");
  await session.start();
  expect(session.ledger("error")).toHaveLength(20);
  expect(readdirSync(join(session.config, "subrief", "state", "chat")).length).toBeLessThan(30);
});

test("set-up refuses a settings file over 8 MB", async () => {
  using session = new Session();
  session.write(join(session.config, "settings.json"), "{}".padEnd(8 * MB + 1));
  const outcome = await session.run(["install", "--global", "--yes"]);
  expect(outcome).toMatchObject({ code: 1, stderr: expect.stringContaining("is over 8 MB") });
  expect(outcome.stderr).not.toContain("ignores such a file");
});
