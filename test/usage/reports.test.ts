import { describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, symlinkSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { deleteReportFolder, readReportFolder } from "../../src/report/listing.ts";
import { reportFolderName, writeReport } from "../../src/report/store.ts";
import { dataDir, record, report } from "../ledger/lines.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { json, shown, transcript } from "./records.ts";

const PRUNE = ["reports", "--prune", "--older-than", "30d"];

function save(
  box,
  agentId,
  { text = `Report of ${agentId}.`, days = 0, under = join(box.project, ".claude", "reports") } = {},
) {
  const time = new Date(Date.now() - days * 86_400_000);
  const path = writeReport(
    join(under, reportFolderName({ agentType: "Explore", agentId, sessionId: "s" }, time)),
    text,
  );
  utimesSync(path, time, time);
  return path;
}

const ids = async (box, ...args) => (await json(box, "reports", ...args)).reports.map(({ id }) => id);

test("reports are listed newest first, from the project, the fallback, the ledger and agent-return", async () => {
  using box = new Sandbox();
  const session = transcript(box, []).replace(".jsonl", "");
  save(box, "aaaa1111", { days: 1, text: `\n結論\x1b[31m: ${"良い".repeat(99)}` });
  save(box, "bbbb2222", { days: 2, under: join(session, "subrief", "reports") });
  record(
    box,
    report("sent-back", 9, { path: save(box, "cccc3333", { days: 3, under: join(box.home, "far") }) }),
  );
  record(
    box,
    report("sent-back", 9, {
      path: save(box, "dddd4444", { days: 4, under: join(box.home, "b") }),
      project: "/b",
    }),
  );
  record(
    box,
    report("sent-back", 9, { path: join(box.home, "20200101-000000_gone-eeee5555", "full-report.md") }),
  );
  box.write(".claude/reports/20200101-000000_explore-ffff6666/findings.md", "Old.");
  box.write(".claude/reports/20200101-000000_code-review/notes.md", "Another tool's.");

  expect(await ids(box)).toEqual(["aaaa1111", "bbbb2222", "cccc3333", "ffff6666"]);
  expect(await ids(box, "--all", "--older-than", "60h", "--limit", "2")).toEqual(["cccc3333", "dddd4444"]);
  expect(await shown(box, "reports")).toMatch(/aaaa1111 .* 202 {2}結論: 良い[\s\S]*--all adds 1 report /);
});

test("show finds a report by last, id, the start of an id, agent id or path", async () => {
  using box = new Sandbox();
  const path = save(box, "abc11111ffff", { days: 3, text: "First." });
  save(box, "abd22222", { days: 2, text: "Second." });
  save(box, "abd22222", { days: 1, text: "Resumed." });
  const named = {
    last: "Resumed.",
    abd22222: "Second.",
    "abd22222-2": "Resumed.",
    abc: "First.",
    abc11111ffff: "First.",
    [path]: "First.",
  };
  for (const [name, text] of Object.entries(named)) expect(await shown(box, "show", name)).toBe(text);
  expect(await json(box, "show", "abc")).toMatchObject({ id: "abc11111", path, tokens: 2, text: "First." });
  expect((await box.run(["show", "ab"])).stderr).toContain("fits 3 reports");
  const secret = box.write("secret.md", "No.");
  for (const name of ["zzz", "", secret])
    expect(await box.run(["show", name])).toMatchObject({ code: 1, stdout: "" });
});

test("show strips control sequences, and --raw gives every byte", async () => {
  using box = new Sandbox();
  const text = `a\x1b[2Jb\x1b]0;open\r\n\tc\rd\n${"語".repeat(200_000)}`;
  save(box, "a1", { text });
  expect((await box.run(["show", "last"])).stdout).toBe(`ab\r\n\tcd\n${"語".repeat(200_000)}`);
  expect((await box.run(["show", "last", "--raw"])).stdout).toBe(text);
});

test("with no report both say so, and a ledger that cannot be read hides none of the project's", async () => {
  using box = new Sandbox();
  expect(await shown(box, "reports")).toContain("No saved reports");
  expect(await box.run(["show", "last"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("No report has been saved"),
  });
  save(box, "a1");
  mkdirSync(join(dataDir(box), "ledger.jsonl"), { recursive: true });
  expect(await box.run(["show", "last"])).toMatchObject({
    stdout: "Report of a1.",
    stderr: expect.stringContaining("only this project"),
  });
});

describe("pruning", () => {
  test("deletes only what is old and in this project, and only once told to", async () => {
    using box = new Sandbox();
    const paths = [
      save(box, "a1", { days: 31 }),
      save(box, "a2", { days: 29 }),
      save(box, "a3", { days: 40, under: box.home }),
    ];
    record(box, report("sent-back", 3000, { path: paths[2], project: "/other" }));
    const left = () => paths.map((path) => existsSync(dirname(path)));

    expect((await box.run(["reports", "--prune", "--yes"])).stderr).toContain("needs an age");
    expect(await box.run(PRUNE)).toMatchObject({ code: 1, stderr: expect.stringContaining("--yes") });
    expect(await json(box, ...PRUNE, "--dry-run", "--yes")).toMatchObject({
      dryRun: true,
      deleted: [dirname(paths[0])],
    });
    expect(left()).toEqual([true, true, true]);
    expect(await shown(box, ...PRUNE, "--yes")).toContain("Deleted 1 report.");
    expect(left()).toEqual([false, true, true]);
    await shown(box, ...PRUNE, "--yes", "--all");
    expect(left()).toEqual([false, true, false]);
    expect((await json(box, "stats")).reports.sentBack).toBe(1);
  });

  test("leaves a folder that holds another's file or a newer report, also one added while it asked", async () => {
    using box = new Sandbox();
    const [noted, added, late] = ["a1", "a2", "a3"].map((id) => save(box, id, { days: 40 }));
    const listed = readReportFolder(dirname(late), box.project);
    for (const path of [noted, late]) box.write(join(dirname(path), "mine.md"), "Mine.");
    writeReport(dirname(added), "Newer.");
    const foreign = box.write(".claude/reports/20200101-000000_explore-ffff6666/findings.md", "Old.");
    expect(() => deleteReportFolder(listed)).toThrow("changed");
    expect(await json(box, ...PRUNE, "--yes")).toMatchObject({ deleted: [], kept: { length: 3 } });
    expect([noted, added, late, foreign].every(existsSync)).toBe(true);
  });

  test.skipIf(process.platform === "win32")("never goes through a link", async () => {
    using box = new Sandbox();
    const outside = save(box, "a1", { days: 40, under: join(box.root, "outside", "reports") });
    box.write(join(box.config, "subrief.json"), { reportDir: "kept" });
    mkdirSync(join(box.project, "kept", "20200101-000000_x-a3"), { recursive: true });
    symlinkSync(join(box.root, "outside"), join(box.project, ".claude"));
    symlinkSync(dirname(outside), join(box.project, "kept", "20200101-000000_x-a2"));
    symlinkSync(outside, join(box.project, "kept", "20200101-000000_x-a3", "full-report.md"));
    expect(await ids(box)).toEqual([]);
    expect((await json(box, ...PRUNE, "--yes", "--all")).deleted).toEqual([]);
    expect(existsSync(outside)).toBe(true);
  });

  test.skipIf(process.platform === "win32").each([
    ["\r", true],
    ["y", false],
  ])("on a terminal it asks, and the key %j leaves the report: %p", async (key, stays) => {
    using box = new Sandbox();
    const path = save(box, "a1", { days: 40 });
    let screen = "";
    const data = (terminal, bytes) => {
      const wasAsked = screen.includes("Delete them?");
      screen += Buffer.from(bytes);
      if (!wasAsked && screen.includes("Delete them?")) terminal.write(key);
    };
    const child = Bun.spawn([BINARY, ...PRUNE], { cwd: box.project, env: box.env, terminal: { data } });
    expect(await child.exited).toBe(0);
    child.terminal.close();
    expect(existsSync(path)).toBe(stays);
  });
});
