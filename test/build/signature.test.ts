import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { compile } from "../../build/compile.ts";
import { checkSignature } from "../../build/signature.ts";
import { findTarget } from "../../build/targets.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";

const ON_LINUX = test.skipIf(process.platform !== "linux");
// The first build for a target downloads its runtime.
const BUILD_TIMEOUT_MS = 300_000;

function withByteChanged(content: Buffer, ...offsets: number[]) {
  const copy = Buffer.from(content);
  for (const offset of offsets) copy[offset] ^= 1;
  return copy;
}

ON_LINUX.each(["darwin-arm64", "darwin-x64"])(
  "built on Linux, %s has the right hash for every page, and a change to it is noticed",
  async (name) => {
    using box = new Sandbox();
    const built = readFileSync(await compile(findTarget(name), join(box.project, name), { aot: false }));

    expect(() => checkSignature(built)).not.toThrow();
    const changed = withByteChanged(built, built.length >> 2, built.length >> 1);
    expect(() => checkSignature(changed)).toThrow(/wrong hash for 2 of \d+ pages/);
    expect(() => checkSignature(Buffer.concat([built, Buffer.alloc(1)]))).toThrow("does not end where");
  },
  BUILD_TIMEOUT_MS,
);

ON_LINUX("another system's executable does not pass for signed", () => {
  expect(() => checkSignature(readFileSync(BINARY))).toThrow("not a 64-bit Mach-O");
});
