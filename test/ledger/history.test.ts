import { expect, test } from "bun:test";
import { closeSync, mkdirSync, openSync, readdirSync, readFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { rotateLedger } from "../../src/ledger/files.ts";
import { sumLedgers } from "../../src/ledger/tally.ts";
import { sumCounts } from "../../src/ledger/totals.ts";
import { Sandbox } from "../support/sandbox.ts";
import { arrival, dataDir, record, report } from "./lines.ts";

const sums = (box) => sumLedgers([dataDir(box)]);
const total = (box) => sumCounts(sums(box).rows.map((row) => row.counts));
const history = (box, name = "") => join(dataDir(box), "history", name);
const SOURCE = join(import.meta.dir, "../../src/ledger/files.ts");

function totals(counts, parts = []) {
  const rows = [{ day: "earlier", agentType: "Explore", project: "", counts }];
  return { v: 1, parts, rows, runs: [], saved: [], skippedLines: 0 };
}

test("a missing ledger, or a small one of this month, is left alone", () => {
  using box = new Sandbox();
  rotateLedger(dataDir(box));
  record(box, report("passed", 5, { ts: new Date().toISOString() }));
  rotateLedger(dataDir(box));
  expect(readdirSync(dataDir(box))).toEqual(["ledger.jsonl"]);
});

test("a ledger of an earlier month moves into the history, and every line of it stays readable", () => {
  using box = new Sandbox();
  for (let month = 1; month <= 8; month++) {
    record(box, report("passed", month, { ts: `2025-0${month}-09T12:00:00.000Z` }));
    rotateLedger(dataDir(box));
  }
  expect(readdirSync(history(box))).toHaveLength(8);
  expect(sums(box).lines.map((line) => line.tokens)).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
});

test("wherever a file ends, even inside a run, the sums are those of the whole ledger", async () => {
  const fates = ["passed", "sent-back", "second", "let-through", "summarised", "marked-whole"];
  const entry = fc.tuple(
    fc.constantFrom(
      ...fates.flatMap((fate) => [report(fate, 90), report(fate, 3000)]),
      arrival(3000, 0),
      arrival(3000, 1200),
    ),
    fc.constantFrom("a", "b"),
    fc.boolean(),
  );
  const property = fc.property(fc.array(entry, { minLength: 6, maxLength: 14 }), (steps) => {
    using whole = new Sandbox();
    using cut = new Sandbox();
    for (const [index, [base, agentId, rotates]] of steps.entries()) {
      const line = { ...base, agentId, project: "p", ts: new Date(index * 1000).toISOString() };
      for (const box of [whole, cut]) record(box, line);
      if (rotates) rotateLedger(dataDir(cut));
    }
    expect(sums(cut).rows).toEqual(sums(whole).rows);
  });
  await fc.assert(property, { seed: 6, numRuns: 30 });
});

test("a hook that opened the ledger before it moved loses nothing by writing afterwards", () => {
  using box = new Sandbox();
  record(box, report("passed", 5));
  const path = join(dataDir(box), "ledger.jsonl");
  const [line, file] = [readFileSync(path), openSync(path, "a")];
  rotateLedger(dataDir(box));
  writeSync(file, line);
  closeSync(file);
  record(box, report("passed", 5));
  expect(total(box).passed).toBe(3);
});

test("stored totals are an opening balance, and a part that they hold is not counted again", () => {
  using box = new Sandbox();
  record(box, report("passed", 5));
  rotateLedger(dataDir(box));
  box.write(history(box, "totals-1.json"), totals({ passed: 40 }, readdirSync(history(box))));
  box.write(history(box, "totals-2.json.x.tmp"), '{"v":1,');
  record(box, report("passed", 5));
  expect(total(box).passed).toBe(41);
});

test("damaged totals give way to the ones before, and a newer format is named", () => {
  using box = new Sandbox();
  mkdirSync(history(box), { recursive: true });
  box.write(history(box, "totals-1.json"), totals({ passed: 7 }));
  box.write(history(box, "totals-2.json"), '{"v":1,"rows":[null]}');
  expect(sums(box).damagedFiles).toEqual([history(box, "totals-2.json")]);
  expect(total(box).passed).toBe(7);
  box.write(history(box, "totals-9.json"), '{"v":2}');
  expect(() => sums(box)).toThrow("newer subrief");
});

test("with writers at work and rival hooks being killed as they move the ledger, every entry is counted once", async () => {
  using box = new Sandbox();
  const start = (code) =>
    Bun.spawn([process.execPath, "-e", code], { env: box.env, cwd: box.project, stderr: "inherit" });
  const [folder, source] = [JSON.stringify(dataDir(box)), JSON.stringify(SOURCE)];
  // Long lines fill a file quickly.
  const write = `const { appendEntries } = require(${source});
    for (let i = 0; i < 400; i++) {
      appendEntries(${folder}, { session: "s".repeat(9000), project: "p" }, [{ kind: "note", agentType: "x", tokens: 1 }]);
      Bun.sleepSync(3);
    }`;
  const rotate = `const { rotateLedger } = require(${source});
    for (const end = Date.now() + 5000; Date.now() < end; Bun.sleepSync(1)) rotateLedger(${folder});`;

  const writers = [start(write), start(write), start(write)];
  let seen = 0;
  for (let round = 0; writers.some((writer) => writer.exitCode === null); round++) {
    const rivals = [start(rotate), start(rotate)];
    await Bun.sleep(120 + (round % 5) * 37);
    expect(total(box).noteTokens).toBeGreaterThanOrEqual(seen);
    seen = total(box).noteTokens;
    for (const rival of rivals) rival.kill("SIGKILL");
    await Promise.all(rivals.map((rival) => rival.exited));
  }
  expect(total(box).noteTokens).toBe(1200);
  expect(readdirSync(history(box)).length).toBeGreaterThan(0);
});
