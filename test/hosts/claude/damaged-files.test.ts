import { expect, test } from "bun:test";
import { Sandbox } from "../../support/sandbox.ts";
import { json, run, transcript } from "../../usage/records.ts";
import { assistant, bash, jsonl, readChunks, result, user } from "./records.ts";

function textsIn(content) {
  using box = new Sandbox();
  return readChunks(box.write("chat.jsonl", content)).chunks.map(({ text }) => text);
}

const linesOf = (records) => jsonl(records).split("\n");
const [call, output, request] = linesOf([
  bash("a", "ls"),
  result("a", "a.txt", { toolUseResult: { stdout: "a.txt".repeat(1000) } }),
  user('Keep {"a": "}\\"}.'),
]);
const ALL = ["$ ls\na.txt", 'Keep {"a": "}\\"}.'];

test.each([
  ["with no line ending", `${call}${output}${request}`],
  ["behind NUL bytes", `${call}\n${"\0".repeat(5000)}${output}\0\0${request}\0\0`],
  ["behind a result that was torn in its copy", `${call}\n${output.slice(0, -9)}${request}\n`],
  ["between two torn ones", `${call}\n${output}\n${call.slice(0, 70)}${request}${call.slice(0, 30)}`],
  ["behind torn bookkeeping", `${call}\n${output}\n{"type":"queue-operation","content":"Ke${request}\n`],
  ["behind a second file's BOM", `${call}\n${output}\n\uFEFF${request}\n`],
  ["on lines that end in CR", `${call}\r${output}\r${request}\r`],
])("records %s are read", (_, content) => {
  expect(textsIn(content)).toEqual(ALL);
});

test("a record is read wherever the one before it was torn, and nothing inside the torn one is taken for a record", () => {
  const [progress] = linesOf([
    { type: "progress", data: { message: user("Inner."), list: [assistant("Also.")] } },
  ]);
  for (let length = 1; length < progress.length; length++)
    expect(textsIn(`${progress.slice(0, length)}${request}\n`)).toEqual(ALL.slice(1));
});

test("a result whose call was torn is kept, and so is a call whose result was", () => {
  expect(textsIn(`${call.slice(0, 90)}${output}\n`)).toEqual(["a.txt"]);
  expect(textsIn(`${call}\n${output.slice(0, 90)}${request}\n`)).toEqual(["$ ls", ALL[1]]);
});

test("a line of endless nesting does not stop the lines after it from being read", () => {
  expect(textsIn(`${'{"a":'.repeat(400_000)}\n${request}\n`)).toEqual(ALL.slice(1));
});

test("audit reads spliced records, and counts only the line on which something was lost", async () => {
  using box = new Sandbox();
  const [a, b, c, d] = [...run(10), ...run(100)].map((record) => JSON.stringify(record));
  const path = transcript(box, [`${a}\0\0${b}\n${a.slice(0, 40)}${c}${d}\n`]);
  expect(await json(box, "audit")).toMatchObject({
    reports: { totalTokens: 110 },
    files: { skippedLines: [{ path, count: 1 }] },
  });
});

const utf16 = (text) => Buffer.from(text, "utf16le");

test.each([
  ["gzip", "chat.jsonl.gz", Bun.gzipSync(request)],
  ["zstd", "chat.jsonl", Bun.zstdCompressSync(request)],
  ["UTF-16", "chat.jsonl", utf16(`\uFEFF${request}`)],
  ["UTF-16", "no-bom.jsonl", utf16(request)],
  ["UTF-16", "big-endian.jsonl", utf16(`\uFEFF${request}`).swap16()],
])("a file in %s, %s, is refused, with what to do about it", async (_, name, bytes) => {
  using box = new Sandbox();
  const path = box.write(`old/${name}`, Buffer.from(bytes));
  const named = expect.stringContaining("unpack or convert it");
  expect(await box.run(["preview", "--transcript", path, "--task", "Go."])).toMatchObject({
    code: 1,
    stderr: named,
  });
  expect((await json(box, "audit", "old")).files.unreadable).toEqual([{ path, reason: named }]);
});
