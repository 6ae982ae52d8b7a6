import { expect } from "bun:test";
import { createRedactor, MASK } from "../../src/redact/redactor.ts";

const redact = createRedactor({});

/** Each `§` marks a place where a secret must go while all else stays. */
export function expectMasked(template: string, secret: string) {
  expect(redact(template.split("§").join(secret))).toBe(template.split("§").join(MASK));
}
