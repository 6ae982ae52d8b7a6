import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { CUT, FRAME_CLOSE, splitIntoParts } from "../../src/brief/render.ts";
import { countTokens, weightOf } from "../../src/system/text.ts";
import { isMarkedCopy } from "../support/is-marked-copy.ts";
import { awkwardSteps, awkwardText } from "./generated.ts";
import { briefOf, noisySteps } from "./scene.ts";

const LABEL = /\n\n\[#(\d+) [^\n]*\]\n/;

/** Checks every brief of many generated conversations. Fails too if hardly any had text. */
async function forAnyBrief(check) {
  let withText = 0;
  const budgets = fc.oneof(fc.integer({ min: 0, max: 600 }), fc.integer({ min: 600, max: 6000 }));
  const property = fc.asyncProperty(awkwardSteps, awkwardText, budgets, async (steps, task, budget) => {
    const brief = await briefOf(steps, task, budget);
    if (brief.text === "") return;
    withText++;
    check(brief, budget);
  });
  // Shrinking a whole conversation takes minutes.
  await fc.assert(property, { seed: 4, numRuns: 150, endOnFailure: true });
  expect(withText).toBeGreaterThan(75);
}

test("a brief never exceeds its budget", () =>
  forAnyBrief(({ text }, budget) => expect(countTokens(text)).toBeLessThanOrEqual(budget)));

test("a brief is well-formed Unicode", () =>
  forAnyBrief(({ text }) => expect(text.isWellFormed()).toBe(true)));

test("nothing in a brief can close it, or pose as one of its labels", () =>
  forAnyBrief(({ text, keptIds }) => {
    expect(text.match(/<[\s/]*(?:subrief-context|system-reminder)/gi)).toHaveLength(2);
    expect(text).toEndWith(`\n${FRAME_CLOSE}`);
    expect([...text.matchAll(/^\[#(\d+) \w/gm)].map((label) => Number(label[1]))).toEqual(keptIds);
  }));

test("under each label stands that chunk's text, in order, with a mark wherever some is missing", () =>
  forAnyBrief(({ text, source }) => {
    const [, ...parts] = text.slice(0, -FRAME_CLOSE.length).split(LABEL);
    for (let at = 0; at < parts.length; at += 2) {
      const chunk = source.chunks.find(({ id }) => id === Number(parts[at]));
      const runs = parts[at + 1].split(/\[…(?: \d+ lines? of #\d+)?\]/).map((run) => run.trim());
      const whole = chunk.text.trim();
      expect(isMarkedCopy(runs.join(CUT), whole, CUT)).toBe(true);
      expect(whole).toStartWith(runs[0]);
      expect(whole).toEndWith(runs.at(-1));
    }
  }));

test("a chunk is the transcript's own text, but for masked secrets and marked cuts", async () => {
  const property = fc.asyncProperty(awkwardText, async (output) => {
    const { source } = await briefOf([{ assistant: `Said: ${output}` }], "x");
    const original = `Said: ${output}`.toWellFormed();
    expect(isMarkedCopy(source.chunks[0].text, original, /\[…\]|\[REDACTED\]/)).toBe(true);
  });
  await fc.assert(property, { seed: 4, numRuns: 200 });
});

test.each([
  ["English", noisySteps("a", 120)],
  [
    "Chinese",
    noisySteps("a", 120).map(({ result }) => ({
      assistant: result.replace(/\d/g, (digit) => "零一二三四五六七八九"[digit]),
    })),
  ],
  [
    "very short lines",
    [{ assistant: Array.from({ length: 60_000 }, (_, at) => (at % 50 ? "x" : at)).join("\n") }],
  ],
])("a brief in %s is within its budget also once it is split into files", async (_, steps) => {
  const { text } = await briefOf(steps, "Sum up what we did.", 20_000);
  const parts = splitIntoParts(text, (part) => `/chats/chat/subrief/toolu_${"x".repeat(24)}-${part}.md`);
  expect(parts.length).toBeGreaterThan(1);
  expect(weightOf(parts.join(""))).toBeWithin(70_000, 80_001);
  expect(parts.map((part) => part.replace(/^\[subrief\] Part .*\n(?:\/chats.*\n)*/, "")).join("")).toBe(text);
});
