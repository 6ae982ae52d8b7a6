import { describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { longReport } from "../support/client/replies.ts";
import { pathIn, Session, TASK } from "./session.ts";

const DAY = 24 * 60 * 60 * 1000;
const LONG = longReport("W");

function age(path: string, days: number) {
  const time = new Date(Date.now() - days * DAY);
  utimesSync(path, time, time);
}

/** Makes every conversation a month old, and lets the next hook of another one sweep. */
async function sweep(session: Session) {
  const data = join(session.config, "subrief");
  for (const name of readdirSync(join(data, "state"))) age(join(data, "state", name), 30);
  age(join(data, "swept"), 2);
  await session.hook("UserPromptSubmit", { session_id: "new", prompt: "Hello" });
}

test("a folder that cannot be deleted stops neither the sweep of the others nor the ledger's compaction", async () => {
  using session = new Session();
  session.expectErrors(/stuck\.md/);
  const names = ["a", "b", "c"];
  const folderOf = (name) => join(dirname(session.transcript), name, "subrief");
  for (const name of names) {
    const transcript_path = join(dirname(session.transcript), `${name}.jsonl`);
    session.writeTranscript([{ user: "The pool is dry." }], transcript_path);
    await session.delegate(TASK, { session_id: name, transcript_path });
  }
  mkdirSync(join(folderOf("b"), "stuck.md"));
  const ledger = join(session.config, "subrief", "ledger.jsonl");
  session.write(ledger, session.read(ledger).repeat(1000));
  await sweep(session);
  for (const name of ["a", "c"]) expect(readdirSync(folderOf(name))).toEqual([]);
  expect(readdirSync(join(session.config, "subrief", "history"))).toHaveLength(1);
  expect(session.ledger("error")).toHaveLength(1);
});

test("briefs and archives still go after their week when subrief is disabled", async () => {
  using session = new Session();
  await session.delegate();
  session.write(join(session.config, "subrief.json"), { enabled: false });
  await sweep(session);
  expect(readdirSync(session.folder)).toEqual([]);
  expect(existsSync(join(session.config, "subrief", "state", "chat"))).toBe(false);
});

test("prune deletes the drafts of a killed hook, alone in their folder or beside a report, and says so", async () => {
  using session = new Session();
  const folders = [
    dirname(pathIn(await session.stop(LONG))),
    join(session.project, ".claude/reports/20200101-000000_explore-a7654321"),
  ];
  session.write(join(folders[0], ".draft-41"), LONG);
  session.write(join(folders[1], ".draft-42.42.tmp"), LONG);
  const { stdout } = await session.run(["reports", "--prune", "--older-than", "2999-01-01", "--yes"]);
  expect(stdout).toContain("Deleted 1 report and 2 unfinished drafts");
  expect(folders.filter(existsSync)).toEqual([]);
});

test("a brief of which the subagent read only the start does not count as delivered", async () => {
  using session = new Session();
  for (const [id, share] of [
    ["part", 0.7],
    ["whole", 1],
  ] as const) {
    await session.delegate(TASK, { permission_mode: "auto", tool_use_id: id });
    const brief = session.read(join(session.folder, `waiting-${id}.md`));
    const read = { tool: "Read", input: {}, result: brief.slice(0, brief.length * share) };
    session.writeTranscript([{ user: TASK }, read], session.agentFile(id, "jsonl"));
    session.write(session.agentFile(id, "meta.json"), { toolUseId: id });
    await session.handBack("Fine.", { agent_id: id });
  }
  expect(session.ledger("delivery")).toMatchObject([{ arrived: false }, { arrived: true }]);
});

describe.skipIf(process.platform === "win32")("on a system with links, pipes and modes", () => {
  test("the data folder is private from the first hook on", async () => {
    using session = new Session();
    const mode = () => statSync(join(session.config, "subrief")).mode & 0o777;
    await session.hook("UserPromptSubmit", { prompt: "Hello" });
    expect(mode()).toBe(0o700);
  });

  test.each(["context-filter-log.jsonl", "subrief/fired/PreToolUse", "subrief/fired/hooks", "subrief/swept"])(
    "a pipe in the place of %s does not hold up a hook",
    async (name) => {
      using session = new Session();
      session.expectErrors(/ENXIO/);
      mkdirSync(join(session.config, "subrief", "fired"), { recursive: true });
      await session.spawn(["mkfifo", join(session.config, name)]);
      expect((await session.delegate()).updatedInput.prompt).toContain("subrief-context");
    },
  );

  test("show and reports do not read through a link that leads out of the project", async () => {
    using session = new Session();
    session.write(join(session.home, "private", "20260101-000000_notes-a1234567", "diary.md"), "PRIVATE");
    mkdirSync(join(session.project, ".claude"));
    symlinkSync(join(session.home, "private"), join(session.project, ".claude", "reports"));
    for (const args of [["show", "last"], ["reports"], ["reports", "--grep", "PRIV", "--json"]]) {
      expect((await session.run(args)).stdout).not.toContain("PRIVATE");
    }
  });

  test("no report is saved through a link into .git", async () => {
    using session = new Session({ reportDir: ".claude/reports" });
    session.expectErrors("a link leads it");
    for (const folder of [".git/hooks", ".claude"])
      mkdirSync(join(session.project, folder), { recursive: true });
    symlinkSync("../.git/hooks", join(session.project, ".claude", "reports"));
    expect(pathIn(await session.stop(LONG))).toStartWith(session.folder);
  });
});

test.each(["uninstall", "purge"])(
  "%s deletes briefs and archives, says so, and keeps every report",
  async (command) => {
    using session = new Session(null);
    await session.run(["install", "--global"]);
    await session.delegate(TASK, { permission_mode: "auto" });
    const path = pathIn(await session.stop(LONG));
    await session.run([command, "--dry-run"]);
    expect(readdirSync(session.folder)).toContain("archive.txt");
    expect((await session.run([command, "--yes"])).stdout).toContain("archives will be deleted");
    expect(readdirSync(session.folder)).toEqual([]);
    expect(readdirSync(join(session.config, "subrief", "state"))).toEqual([]);
    expect(session.read(path)).toBe(LONG);
  },
);
