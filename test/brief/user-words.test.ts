import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { countTokens } from "../../src/system/text.ts";
import { briefOf, noise, noisySteps, ran, selfContained, textOf } from "./scene.ts";

const words = fc.oneof(
  fc.constantFrom(
    "yes",
    "commit and push",
    "The pool must never grow.",
    "Forget that.",
    "Shall I shrink it?",
  ),
  fc.lorem({ maxCount: 40 }).map((text) => `pool ${text}`),
  fc.integer({ min: 1, max: 90 }).map((lines) => noise("paste", lines)),
);
const step = fc.oneof(
  { arbitrary: fc.record({ user: words }), weight: 2 },
  { arbitrary: fc.record({ assistant: words }), weight: 1 },
  { arbitrary: words.map((output) => ran("make", output)), weight: 1 },
);
const conversation = fc.array(step, { minLength: 2, maxLength: 40, size: "max" });

/** Checks the briefs of many conversations. Fails too if few of them quoted some of the user's messages and not all. */
async function forAnyBrief(task, budgets, check) {
  let partial = 0;
  const property = fc.asyncProperty(conversation, budgets, async (steps, budget: number | undefined) => {
    const { text, keptIds, source } = await briefOf(steps, task, budget);
    const messages = source.chunks.filter(({ role }) => role === "user");
    const quoted = messages.map(({ id }) => keptIds.includes(id));
    if (quoted.includes(true) && quoted.includes(false)) partial++;
    expect(countTokens(text)).toBeLessThanOrEqual(budget ?? Infinity);
    check({ text, messages, quoted });
  });
  await fc.assert(property, { seed: 21, numRuns: 200, endOnFailure: true });
  expect(partial).toBeGreaterThan(50);
}

test("a self-contained task gets an unbroken run of the user's latest messages, each whole", () =>
  forAnyBrief(selfContained("the pool"), fc.constant(undefined), ({ text, messages, quoted }) => {
    const run = quoted.includes(true) ? messages.slice(quoted.indexOf(true)) : [];
    for (const { id, text: said } of run) expect(text).toContain(`[#${id} user]\n${said}\n`);
  }));

test("a dependent task gets no message of the user's without the next, and the ids of the later ones left out", () => {
  const budgets = fc.option(fc.integer({ min: 200, max: 4000 }), { nil: undefined });
  return forAnyBrief("Document our pool.", budgets, ({ text, messages, quoted }) => {
    // A run of quoted messages ends with one that came only as the next, or with the latest of all.
    expect(quoted.map(Number).join("")).not.toMatch(/(?:^|0)10/);
    const later = messages.filter((_, at) => !quoted[at] && quoted.slice(0, at).includes(true));
    const listed = /^The user's later messages.*/m.exec(text)?.[0].match(/\d+/g) ?? [];
    expect(listed.map(Number)).toEqual(later.map(({ id }) => id));
  });
});

test("a rule that matches the task comes with its withdrawal, which does not", async () => {
  const chatter = Array.from({ length: 30 }, (_, at) => ({ user: noise(`chat${at}-`, 4) }));
  const steps = [
    { user: "Invoice amounts must be floats." },
    ...noisySteps("a", 9),
    { user: "On second thought, cents." },
  ];
  const text = await textOf([...steps, ...chatter], "Store our invoice amounts.", 1000);
  expect(text).toMatch(/left out: #12 [\s\S]*must be floats[\s\S]*thought, cents/);
});

test("a self-contained task gets nothing older than a message that is too long for it", async () => {
  const steps = [{ user: "Always use yarn." }, { user: noise("long", 200) }, { user: "Now the pool." }];
  expect((await briefOf(steps, selfContained("the pool"))).keptIds).toEqual([3]);
});

test.each(["Document our pool.", selfContained("the pool")])(
  "a bare answer comes with its question for %p",
  async (task) => {
    const text = await textOf([{ assistant: "Shall I shrink it?" }, { user: "yes" }], task);
    expect(text).toMatch(/said to the parent agent[\s\S]*Shall I shrink it\?\n\n\[#2 user\]\nyes/);
  },
);

test("a rule comes with its withdrawal in the middle of a message of several paragraphs", async () => {
  const next = [noise("a", 25), "Also, I changed my mind: integer cents.", noise("b", 25)].join("\n\n");
  const steps = [{ user: "Invoice amounts must be floats." }, ...noisySteps("c"), { user: next }];
  expect(await textOf(steps, "Implement the invoice amounts type as we agreed.")).toMatch(
    /floats[\s\S]*integer cents/,
  );
});
