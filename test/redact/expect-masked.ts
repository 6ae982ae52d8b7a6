import { expect } from "bun:test";
import { createRedactor, MASK } from "../../src/redact/redactor.ts";

const redact = createRedactor({});

/** Each `§` marks a place where a secret must go while all else stays, but for terminal escapes. */
export function expectMasked(template: string, secret: string) {
  expect(redact(template.split("§").join(secret))).toBe(Bun.stripANSI(template).split("§").join(MASK));
}
