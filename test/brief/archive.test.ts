import { expect, test } from "bun:test";
import { mkdirSync, readdirSync, statSync, truncateSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { FACT, Session, TASK } from "../hook/session.ts";
import { noise, ran } from "./scene.ts";

const fileIn = (session, name = "archive.txt") => join(session.folder, name);
const promptOf = async (session, task = TASK) => (await session.delegate(task)).updatedInput.prompt;

async function archiveOf(steps) {
  using session = new Session();
  session.writeTranscript(steps);
  await session.delegate();
  return session.read(fileIn(session));
}

test("the archive has no terminal escapes, no long lines, and a line that says what each chunk is", async () => {
  const words = noise("long", 100).replaceAll("\n", " ");
  const archive = await archiveOf([
    ran("make", `\u001b[31mred\u001b[0m \u001b]0;title\u0007\u001b[2Kplain\n${words}`),
  ]);
  expect(archive).toContain("#1 [#1 tool Bash $ make]\n#1 $ make\n#1 red plain\n");
  const own = archive.split("\n").filter((line) => line.startsWith("#1 "));
  expect(Math.max(...own.map((line) => line.length))).toBeLessThan(500);
  expect(
    own
      .slice(3)
      .map((line) => line.slice(3))
      .join(""),
  ).toBe(words);
});

test("an older reading of a file keeps only the lines that a later one lacks", async () => {
  const read = (limit) => ({
    tool: "Read",
    input: { file_path: "/app/a.ini" },
    result: `one\ntwo\nthree\nlimit = ${limit}`,
  });
  const archive = await archiveOf([read(4), read(9)]);
  expect(archive).toContain("#1 [… 3 lines, as read again in #2 or later]\n#1 limit = 4\n");
  expect(archive.match(/^#\d+ two$/gm)).toEqual(["#2 two"]);
});

test("a second call on the same conversation gets the same brief, and writes nothing again", async () => {
  using session = new Session();
  const read = { tool: "Read", input: { file_path: "/app/池.ts" }, result: `连接 pool 😀\n${noise("a")}` };
  session.writeTranscript([
    { user: "Look into the pool." },
    read,
    { tool: "Write", input: { file_path: "/app/池.ts", content: "pool" }, result: "ok" },
  ]);
  const first = await promptOf(session, `${TASK} [context-budget: 400]`);
  const inodes = () => readdirSync(session.folder).map((name) => statSync(fileIn(session, name)).ino);
  const before = inodes();
  expect(await promptOf(session, `${TASK} [context-budget:400]`)).toBe(first.replace(": 400", ":400"));
  expect(inodes()).toEqual(before);
  expect(statSync(fileIn(session, "cache-archive.txt")).mode & 0o077).toBe(0);
});

test("what was cached gives way to a longer conversation, and to a new secret in the environment", async () => {
  using session = new Session();
  await session.delegate();
  session.writeTranscript([{ user: "The pool logs in with plain words here." }]);
  expect(await promptOf(session, `${TASK} Again.`)).toContain("plain words here");
  session.env.POOL_API_TOKEN = "plain words here";
  expect(await promptOf(session, `${TASK} Once more.`)).not.toContain("plain words here");
  for (const name of readdirSync(session.folder))
    expect(session.read(fileIn(session, name))).not.toContain("plain words here");
});

test("a cache that was cut short, and the claim of a hook that was killed, do no harm", async () => {
  using session = new Session();
  await session.delegate();
  const cache = fileIn(session, "cache-archive.txt");
  truncateSync(cache, statSync(cache).size - 9);
  utimesSync(session.write(`${cache}.tmp`, ""), 1, 1);
  expect(await promptOf(session, `${TASK} Again.`)).toContain(FACT);
  expect(readdirSync(session.folder).sort()).toEqual(["archive.txt", "cache-archive.txt"]);
});

test("a brief does not name an archive that could not be written", async () => {
  using session = new Session();
  session.expectErrors("archive.txt");
  mkdirSync(fileIn(session), { recursive: true });
  const prompt = await promptOf(session);
  expect(prompt).toContain(FACT);
  expect(prompt).not.toContain("archive.txt");
});
