import { expect, test } from "bun:test";
import { focused, sentencesOf } from "../../src/rank/local/focus.ts";
import { termsOf } from "../../src/rank/local/terms.ts";

/** Weighs a sentence beside one of four words, in a conversation where one passage has all of the `known` words. */
function weightOf(sentence, known) {
  const best = "gateway socket lease timer";
  const found = new Map(termsOf(`${best} ${known}`).map(({ hash }) => [hash, { passages: [0], paths: [] }]));
  return focused([best, sentence].flatMap(sentencesOf), found, 100)[1].weight;
}

test("a sentence that matches nearly as well as the best keeps its weight, and a weak one loses most", () => {
  expect(weightOf("ledger invoice refund", "ledger invoice refund")).toBe(1);
  expect(weightOf("ledger invoice refund", "ledger")).toBeLessThan(0.2);
});

test("a sentence about the shared work keeps its weight, however weakly it matches", () => {
  expect(weightOf("Use the limit that we chose.", "")).toBe(1);
  expect(weightOf("Use a sensible limit.", "")).toBe(0.1);
});
