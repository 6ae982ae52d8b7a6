import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { NEAR_SECRETS } from "../../scripts/bench/redaction/near-secrets.ts";
import { createRedactor, MASK } from "../../src/redact/redactor.ts";
import { isMarkedCopy } from "../support/is-marked-copy.ts";
import { fuzzRuns } from "./damage.ts";

const SECRET = "Zq81xKt0mPw4Lr7vNc2Hd9Js5Bg3Fy6Ea1Uo";
const redact = createRedactor({ DEPLOY_TOKEN: "made-up/value+4817" });

const text = fc
  .array(
    fc.oneof(
      fc.constantFrom(...NEAR_SECRETS, "\n", "Xk29vLq84Tn1Rb7wZp3Ms6Hd"),
      fc.string({ unit: "grapheme", maxLength: 6 }),
    ),
    {
      maxLength: 40,
      size: "max",
    },
  )
  .map((parts) => parts.join(""));

test("any text comes back well-formed, with only stretches of it masked", async () => {
  const property = fc.property(text, (original) => {
    const redacted = redact(original);
    expect(redacted.isWellFormed()).toBe(true);
    expect(isMarkedCopy(redacted, original, MASK)).toBe(true);
  });
  await fc.assert(property, fuzzRuns(500));
});

test("no text around a secret's line hides it", async () => {
  const line = fc.constantFrom(
    `ghp_${SECRET}`,
    `DB_PASSWORD=${SECRET}`,
    `"apiKey": "${SECRET}"`,
    `Authorization: Bearer ${SECRET}`,
    `postgres://app:${SECRET}@db/shop`,
    `{"name": "DB_PASSWORD", "type": "plain", "value": "${SECRET}"}`,
    `["--password", "${SECRET}"]`,
    `密码：${SECRET}`,
    "made-up/value+4817",
  );
  const property = fc.property(text, line, text, (before, secret, after) => {
    expect(redact(`${before}\n${secret}\n${after}`)).not.toMatch(/Zq81xKt0|value\+4817/);
  });
  await fc.assert(property, fuzzRuns(500));
});

test("a file's path adds nothing to its text, and hides no secret in it", async () => {
  const path = fc.oneof(fc.constantFrom(".env", "secrets/password.txt", "src/main.ts"), text);
  const property = fc.property(path, text, (file, rest) => {
    const original = `DB_PASSWORD=${SECRET}\n${rest}`;
    const redacted = redact(original, file);
    expect(isMarkedCopy(redacted, original, MASK)).toBe(true);
    expect(redacted).not.toContain(SECRET);
  });
  await fc.assert(property, fuzzRuns(500));
});
