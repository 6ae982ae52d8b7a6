import { expect, test } from "bun:test";
import { join } from "node:path";
import * as fc from "fast-check";
import { linesOf as readLines } from "../../src/system/lines.ts";
import { recordsIn } from "../../src/system/records.ts";
import { Sandbox } from "../support/sandbox.ts";

function linesOf(content, options = {}) {
  using box = new Sandbox();
  const all = Array.from(readLines(box.write("t.jsonl", content), options), ({ bytes, offset }) => ({
    text: bytes?.toString(),
    offset,
  }));
  const kept = all.filter(({ text }) => text !== undefined);
  return {
    overlongLines: all.length - kept.length,
    lines: kept.map(({ text }) => text),
    offsets: kept.map(({ offset }) => offset),
  };
}

test("a BOM, CRLF endings and blank lines are taken off", () => {
  expect(linesOf('\uFEFF{"a":1}\r\n\r\n\n{"b":"é"}\n').lines).toEqual(['{"a":1}', '{"b":"é"}']);
  expect(linesOf("").lines).toEqual([]);
});

test("a last line without an ending is read only if it is whole", () => {
  using box = new Sandbox();
  expect([...recordsIn(box.write("t.jsonl", '{"a":1}\n{"b":2}'))]).toEqual([{ a: 1 }, { b: 2 }]);
  expect([...recordsIn(box.write("t.jsonl", '{"a":1}\n{"b":{"c":2}'))]).toEqual([{ a: 1 }]);
});

test("a line of many blocks arrives whole", () => {
  const long = "語".repeat(700_000);
  expect(linesOf(`a\n${long}\nb\n`).lines).toEqual(["a", long, "b"]);
});

test("from any offset, each later line within the limit is visited and each longer one is counted", async () => {
  const lengths = fc.array(fc.integer({ min: 1, max: 40 }), { maxLength: 20 });
  const property = fc.property(lengths, fc.nat(200), fc.integer({ min: 1, max: 45 }), (sizes, start, max) => {
    let offset = 0;
    const all = sizes.map((size, index) => {
      offset += size + 1;
      return { text: String(index % 10).repeat(size), offset: offset - size - 1 };
    });
    const later = all.filter((line) => line.offset >= start);
    const kept = later.filter((line) => line.text.length <= max);
    expect(linesOf(all.map((line) => `${line.text}\n`).join(""), { start, maxLineBytes: max })).toEqual({
      overlongLines: later.length - kept.length,
      lines: kept.map((line) => line.text),
      offsets: kept.map((line) => line.offset),
    });
  });
  await fc.assert(property, { seed: 6, numRuns: 200 });
});

test.skipIf(process.platform === "win32")("a folder or a pipe is refused at once", async () => {
  using box = new Sandbox();
  await box.spawn(["mkfifo", "pipe"]);
  expect(() => [...readLines(join(box.project, "pipe"))]).toThrow("pipe is not a regular file");
  expect(() => [...readLines(box.project)]).toThrow("not a regular file");
});
