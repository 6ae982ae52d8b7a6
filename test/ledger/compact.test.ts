import { expect, test } from "bun:test";
import { closeSync, cpSync, openSync, readdirSync, readFileSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { compactLedger } from "../../src/ledger/compact.ts";
import { readRecentEntries } from "../../src/ledger/files.ts";
import { sumLedger } from "../../src/ledger/tally.ts";
import { sumCounts } from "../../src/ledger/totals.ts";
import { Sandbox } from "../support/sandbox.ts";
import { arrival, dataDir, record, report } from "./lines.ts";

const total = (box) => sumCounts(sumLedger(dataDir(box)).totals.rows.map((row) => row.counts));
const history = (box, name = "") => join(dataDir(box), "history", name);
const SOURCE = join(import.meta.dir, "../../src/ledger");

function recordAndCompact(box, ...entries) {
  record(box, ...entries);
  compactLedger(dataDir(box), 1);
}

test("a small or missing ledger is left alone", () => {
  using box = new Sandbox();
  compactLedger(dataDir(box));
  record(box, report("passed", 5));
  compactLedger(dataDir(box));
  expect(readdirSync(dataDir(box))).toEqual(["ledger.jsonl"]);
});

test("wherever compactions fall, even inside a run, the totals are those of the whole ledger", async () => {
  const entry = fc.tuple(
    fc.constantFrom(
      ...["passed", "sent-back", "second", "let-through"].flatMap((fate) => [
        report(fate, 90),
        report(fate, 3000),
      ]),
      arrival(3000, 0),
      arrival(3000, 1200),
    ),
    fc.record({
      agentId: fc.constantFrom("a", "b"),
      ts: fc.constantFrom("1999-01-01T12:00Z", "2099-01-01T12:00Z"),
    }),
    fc.boolean(),
  );
  const property = fc.property(fc.array(entry, { minLength: 6, maxLength: 14 }), (steps) => {
    using whole = new Sandbox();
    using cut = new Sandbox();
    for (const [base, more, compacts] of steps) {
      record(whole, { ...base, ...more, project: "p" });
      (compacts ? recordAndCompact : record)(cut, { ...base, ...more, project: "p" });
    }
    expect(sumLedger(dataDir(cut)).totals.rows).toEqual(sumLedger(dataDir(whole)).totals.rows);
  });
  await fc.assert(property, { seed: 6, numRuns: 30 });
});

test("only one part and two totals files are kept, and the newest entries stay readable", () => {
  using box = new Sandbox();
  for (let tokens = 1; tokens <= 8; tokens++) recordAndCompact(box, report("passed", tokens));
  expect(readdirSync(history(box))).toHaveLength(3);
  expect(total(box)).toMatchObject({ passed: 8, firstTokens: 36 });
  const recent = [];
  readRecentEntries(dataDir(box), (line) => recent.push(line.tokens));
  expect(recent).toEqual([8]);
});

test("a hook that opened the ledger before a compaction loses nothing by writing after it", () => {
  using box = new Sandbox();
  record(box, report("passed", 5));
  const path = join(dataDir(box), "ledger.jsonl");
  const [line, file] = [readFileSync(path), openSync(path, "a")];
  compactLedger(dataDir(box), 1);
  compactLedger(dataDir(box), 1);
  writeSync(file, line);
  closeSync(file);
  recordAndCompact(box, report("passed", 5));
  expect(total(box).passed).toBe(3);
});

test("a part or a draft that a kill left behind is not counted, and goes later", () => {
  using box = new Sandbox();
  recordAndCompact(box, report("passed", 5));
  cpSync(history(box), join(box.root, "before"), { recursive: true });
  recordAndCompact(box, report("passed", 5));
  cpSync(join(box.root, "before"), history(box), { recursive: true });
  writeFileSync(history(box, "totals-2.json.x.tmp"), '{"v":1,');
  expect(total(box).passed).toBe(2);
  for (let turn = 0; turn < 3; turn++) recordAndCompact(box, report("passed", 5));
  expect(total(box).passed).toBe(5);
  expect(readdirSync(history(box))).toHaveLength(3);
});

test("damaged totals give way to the ones before, and a newer format is never overwritten", () => {
  using box = new Sandbox();
  for (const tokens of [1, 10, 100]) recordAndCompact(box, report("passed", tokens));
  writeFileSync(history(box, "totals-2.json"), '{"v":1,"rows":[null]}');
  expect(sumLedger(dataDir(box)).damaged).toEqual([history(box, "totals-2.json")]);
  recordAndCompact(box, report("passed", 1000));
  expect(total(box).firstTokens).toBe(1101);

  writeFileSync(history(box, "totals-9.json"), '{"v":2}');
  const before = readdirSync(history(box));
  expect(() => recordAndCompact(box, report("passed", 1))).toThrow("newer subrief");
  expect(readdirSync(history(box))).toEqual(before);
});

test("the oldest days are merged once there are too many, and the sum stays", () => {
  using box = new Sandbox();
  const days = Array.from({ length: 5200 }, (_, day) => new Date(Date.UTC(2000, 0, day, 12)).toISOString());
  recordAndCompact(box, ...days.map((ts) => report("passed", 2, { ts })));
  recordAndCompact(box, "\n");
  const { rows } = sumLedger(dataDir(box)).totals;
  expect(rows).toHaveLength(5001);
  expect(rows[0]).toMatchObject({ day: "earlier", agentType: "Explore", counts: { passed: 200 } });
  expect(total(box).firstTokens).toBe(10_400);
});

test("with writers at work and rival compactors being killed, every entry is counted once", async () => {
  using box = new Sandbox();
  const start = (code) =>
    Bun.spawn([process.execPath, "-e", code], { env: box.env, cwd: box.project, stderr: "inherit" });
  const [folder, source] = [JSON.stringify(dataDir(box)), (name) => JSON.stringify(join(SOURCE, name))];
  const write = `const { appendEntries } = require(${source("files.ts")});
    for (let i = 0; i < 400; i++) {
      appendEntries(${folder}, { session: "s", project: "p" }, [{ kind: "note", agentType: "x", tokens: 1 }]);
      Bun.sleepSync(3);
    }`;
  const compact = `const { compactLedger } = require(${source("compact.ts")});
    for (const end = Date.now() + 5000; Date.now() < end; Bun.sleepSync(1)) compactLedger(${folder}, 30_000);`;

  const writers = [start(write), start(write), start(write)];
  let seen = 0;
  for (let round = 0; writers.some((writer) => writer.exitCode === null); round++) {
    const rivals = [start(compact), start(compact)];
    await Bun.sleep(120 + (round % 5) * 37);
    expect(total(box).noteTokens).toBeGreaterThanOrEqual(seen);
    seen = total(box).noteTokens;
    for (const rival of rivals) rival.kill("SIGKILL");
    await Promise.all(rivals.map((rival) => rival.exited));
  }
  expect(total(box).noteTokens).toBe(1200);
  expect(readdirSync(history(box)).length).toBeGreaterThan(0);
});
