import { describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { longReport, summarisedReport } from "../support/client/replies.ts";
import { savedReports } from "../support/installed.ts";
import { FACT, pathIn, Session, TASK } from "./session.ts";

const LONG = longReport("W");
const DAY = 24 * 60 * 60 * 1000;
const count = (length: number) => Array.from({ length }, (_, index) => index);

describe("64 hooks at once on one conversation", () => {
  test("send one agent back once, whichever route and text each has", async () => {
    using session = new Session();
    await session.start();
    const report = (n) => longReport(`N${n % 32}`);
    const reasons = await Promise.all(
      count(64).map((n) => (n % 2 ? session.stop(report(n)) : session.handBack(report(n)))),
    );
    const [reason, ...others] = reasons.filter(Boolean);
    expect(others).toEqual([]);
    expect(session.read(pathIn(reason))).toBe(report(reasons.indexOf(reason)));
    expect(await session.notify("")).toContain(pathIn(reason));
  });

  test("save 32 agents' reports in one folder name, each once, and leave every ledger line whole", async () => {
    using session = new Session();
    const reasons = await Promise.all(
      count(64).map((n) => session.stop(longReport(`N${n % 32}`), { agent_id: `sameeight${n % 32}` })),
    );
    const saved = reasons.flatMap((reason, n) =>
      reason ? [session.read(pathIn(reason)) === longReport(`N${n % 32}`)] : [],
    );
    expect(saved).toEqual(Array(32).fill(true));
    expect(savedReports(session)).toHaveLength(32);
    expect(session.ledger("report")).toHaveLength(32);
  });

  test("deliver 32 agents' summaries, each once and with its own report in the index", async () => {
    using session = new Session();
    const textOf = (n) => summarisedReport(`N${n % 32}`);
    const answers = await Promise.all(
      count(64).map((n) => session.offer(textOf(n), { agent_id: `sameeight${n % 32}` })),
    );
    const saved = answers.flatMap(({ report }, n) =>
      report ? [session.read(pathIn(report)) === textOf(n)] : [],
    );
    expect(saved).toEqual(Array(32).fill(true));
    const index = session.read(join(session.reportDir, "index.md")).trimEnd().split("\n");
    expect(index.map((line) => line.split(" | ").at(-1)).sort()).toEqual(savedReports(session));
    expect(session.ledger("report")).toHaveLength(32);
  });

  test("each leave their own brief, and one whole archive", async () => {
    using session = new Session();
    const calls = count(64).map((n) => ({ tool: "Agent", input: {}, id: `toolu_${n}` }));
    session.writeTranscript([{ user: FACT }, ...calls]);
    await Promise.all(
      calls.map(({ id }) => session.delegate(TASK, { tool_use_id: id, permission_mode: "auto" })),
    );
    const texts = readdirSync(session.folder).map((name) => session.read(join(session.folder, name)));
    // The briefs, the archive and its cache.
    expect(texts.filter((text) => text.includes(FACT))).toHaveLength(66);
    expect(session.ledger("error")).toEqual([]);
  });
});

describe.skipIf(process.platform === "win32")("a cloned project cannot send reports out of itself", () => {
  test.each(["../out", "~/out", "/tmp/../out", "src/../../out"])("with reportDir %p", async (reportDir) => {
    using session = new Session();
    session.expectErrors("only the global config");
    session.write(".claude/subrief.json", { reportDir, agents: { "general-purpose": { reportDir } } });
    expect(pathIn(await session.stop(LONG))).toStartWith(session.reportDir);
    expect(session.ledger("error")[0].message).toContain("only the global config");
  });

  test.each([
    [".claude/reports", "out"],
    [".claude/reports", "out/not-there-yet"],
    [".claude", "out"],
  ])("with a link from %s to %s", async (link, target) => {
    using session = new Session({ reportDir: ".claude/reports" });
    session.expectErrors("a link leads it out");
    for (const folder of [join(session.home, "out"), join(session.project, link, "..")])
      mkdirSync(folder, { recursive: true });
    symlinkSync(join(session.home, target), join(session.project, link));
    expect(pathIn(await session.stop(LONG))).toStartWith(join(session.folder, "reports"));
    expect(readdirSync(join(session.home, "out"))).toEqual([]);
  });

  test("but the global config can", async () => {
    using session = new Session({ reportDir: "~/out" });
    expect(pathIn(await session.stop(LONG))).toStartWith(join(session.home, "out"));
  });
});

describe("corrupt files", () => {
  test("a ledger that ends in half a line still takes whole ones", async () => {
    using session = new Session();
    const ledger = session.write(
      join(session.config, "subrief", "ledger.jsonl"),
      '\0\0junk\n{"v":1,"kind":"rep',
    );
    expect(await session.stop(LONG)).toBeString();
    expect(JSON.parse(session.read(ledger).split("\n")[2])).toMatchObject({
      kind: "report",
      fate: "sent-back",
    });
  });

  test("damaged state neither sends a report back twice nor hides that it was saved", async () => {
    using session = new Session();
    await session.start();
    await session.stop(LONG);
    session.expectErrors("is unreadable");
    for (const state of ["state/chat", "runs/a1"].map((name) => join(session.config, "subrief", name))) {
      for (const name of readdirSync(state)) session.write(join(state, name), "\0{junk");
    }
    expect(await session.stop(`${LONG}.`)).toBeUndefined();
    expect(await session.notify("Done")).toContain("`subrief reports` lists it");
  });

  test("with a file in the place of subrief's folder, state goes beside the transcript", async () => {
    using session = new Session();
    session.write(join(session.config, "subrief"), "in the way");
    const path = pathIn(await session.stop(LONG));
    expect(await session.stop(`${LONG}.`)).toBeUndefined();
    expect(await session.notify("Done")).toContain(path);
  });
});

describe("the daily sweep", () => {
  async function agedSession(stateDays: number, sweepDays: number) {
    const session = new Session();
    await session.delegate(TASK, { permission_mode: "auto" });
    await session.stop(LONG);
    session.write(join(session.folder, "reports", "x", "full-report.md"), "kept");
    for (const [path, days] of [
      ["state/chat", stateDays],
      ["runs/a1", stateDays],
      ["swept", sweepDays],
    ] as const) {
      const time = new Date(Date.now() - days * DAY);
      utimesSync(join(session.config, "subrief", path), time, time);
    }
    await session.hook("UserPromptSubmit", { session_id: "other", prompt: "Hello" });
    return session;
  }

  test("removes the state, briefs and archive of an old conversation, and no report", async () => {
    using session = await agedSession(30, 2);
    expect(existsSync(join(session.config, "subrief", "state", "chat"))).toBe(false);
    expect(existsSync(join(session.config, "subrief", "runs", "a1"))).toBe(false);
    expect(readdirSync(session.folder)).toEqual(["reports"]);
    expect(savedReports(session)).toHaveLength(2);
  });

  test.each([
    ["forward", 3650],
    ["back", -3650],
  ])("takes no live conversation for old when the clock jumps %s", async (_, days) => {
    using session = await agedSession(days, days);
    expect(await session.stop(`${LONG}.`)).toBeUndefined();
    expect(await session.notify("Done")).toContain("is saved at");
  });
});
