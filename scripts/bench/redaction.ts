// Measures what the redactor removes, what it costs a brief, and how long it takes.

import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { openTranscript } from "../../src/hosts/claude/transcript/read.ts";
import { createRedactor } from "../../src/redact/redactor.ts";
import { errorMessage } from "../../src/system/errors.ts";
import { formatCount } from "../../src/system/text.ts";
import { missedFacts, readTasks } from "./recall/tasks.ts";
import { drawCases, leaks } from "./redaction/cases.ts";
import { ORDINARY_FORMS, SECRET_FORMS } from "./redaction/held-out.ts";
import { seededDraw } from "./redaction/kinds.ts";
import { NEAR_SECRETS, nearSecretLines } from "./redaction/near-secrets.ts";
import { type Filled, fillSlots } from "./redaction/slots.ts";

const USAGE = "usage: npm run bench:redaction -- [TASKS.jsonl TRANSCRIPTS_FOLDER] [--seed N] [--leaks]";
const ROUNDS = 25;
const TARGET = { removed: 0.99, lostFacts: 1 };

// No variable's value is known, so only names and shapes count.
const redact = createRedactor({});

/** Unlike the clock, this does not count time that other processes took. */
function cpuMilliseconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

function measureSecrets(seed: number, showLeaks: boolean): boolean {
  const draw = seededDraw(seed);
  const cases = Array.from({ length: ROUNDS }, () => drawCases(draw)).flat();
  const leaked = cases.filter((one) => leaks(one, redact(one.text)));
  const removed = 1 - leaked.length / cases.length;
  const count = (field: "kind" | "form"): number => new Set(cases.map((one) => one[field])).size;
  console.log(
    `secrets: ${(removed * 100).toFixed(2)}% removed; ${leaked.length} of ${formatCount(cases.length)} leaked (${count("kind")} kinds, ${count("form")} forms)`,
  );
  for (const [place, group] of Map.groupBy(leaked, ({ kind, form }) => `${kind} in ${form}`)) {
    console.log(
      `  ${group.length} ${place}${showLeaks ? `: ${JSON.stringify(redact(group[0]?.text ?? ""))}` : ""}`,
    );
  }
  return removed >= TARGET.removed;
}

/** Has no target, since a rule that is made to reach one would spoil the measure. */
function measureHeldOut(seed: number, showLeaks: boolean): void {
  const sets: [label: string, forms: readonly string[], isWrong: (filled: Filled) => boolean][] = [
    [
      "secrets removed",
      SECRET_FORMS,
      ({ text, values }) => values.some((secret) => leaks({ secret }, redact(text))),
    ],
    ["ordinary texts kept", ORDINARY_FORMS, ({ text }) => redact(text) !== text],
  ];
  for (const [label, forms, isWrong] of sets) {
    const draw = seededDraw(seed);
    const misses = forms
      .map((form) => Array.from({ length: ROUNDS }, () => fillSlots(form, draw)).filter(isWrong))
      .filter((wrong) => wrong.length > 0);
    const right = 1 - misses.flat().length / (forms.length * ROUNDS);
    console.log(
      `held-out ${label}: ${(right * 100).toFixed(1)}%; ${forms.length - misses.length} of ${forms.length} forms in all ${ROUNDS} draws`,
    );
    for (const [first] of showLeaks ? misses : [])
      console.log(`  ${JSON.stringify(redact(first?.text ?? ""))}`);
  }
}

function measureFacts(tasksPath: string, folder: string): boolean {
  const totals = { facts: 0, present: 0, lost: 0, chars: 0, milliseconds: 0 };
  for (const [transcript, group] of Map.groupBy(readTasks(tasksPath), (task) => task.transcript)) {
    const { chunks } = openTranscript(join(folder, transcript)).read();
    const texts = chunks.map((chunk) => chunk.text);
    const started = cpuMilliseconds();
    const redacted = chunks.map(({ text, path }) => redact(text, path));
    totals.milliseconds += cpuMilliseconds() - started;
    totals.chars += texts.join("").length;
    for (const task of group) {
      const absent = missedFacts(task, texts.join("\n"));
      const lost = missedFacts(task, redacted.join("\n")).filter((fact) => !absent.includes(fact));
      totals.facts += task.facts.length;
      totals.present += task.facts.length - absent.length;
      totals.lost += lost.length;
      for (const { what } of lost) console.log(`  lost: ${what}`);
    }
  }
  console.log(
    `facts: ${totals.lost} of ${totals.facts} lost (${totals.present} were there before redaction)`,
  );
  console.log(
    `speed: ${formatCount(totals.chars)} characters in ${totals.milliseconds.toFixed(0)} ms of CPU`,
  );
  return totals.present > 0 && totals.lost <= TARGET.lostFacts;
}

function measureWorstCase(): void {
  const times = NEAR_SECRETS.flatMap((beginning) =>
    nearSecretLines(beginning, 1_000_000).map((line) => {
      const started = cpuMilliseconds();
      redact(line);
      return { line, milliseconds: cpuMilliseconds() - started };
    }),
  ).sort((a, b) => b.milliseconds - a.milliseconds);
  console.log(`near-secrets: the slowest of ${times.length} megabyte lines`);
  for (const { line, milliseconds } of times.slice(0, 3)) {
    console.log(`  ${milliseconds.toFixed(0)} ms ${JSON.stringify(line.slice(0, 40))}`);
  }
}

try {
  const { values, positionals } = parseArgs({
    options: { seed: { type: "string", default: "1" }, leaks: { type: "boolean", default: false } },
    allowPositionals: true,
  });
  const [tasksPath, folder] = positionals.map((path) => resolve(process.env.INIT_CWD ?? "", path));
  if (![0, 2].includes(positionals.length) || !/^\d+$/.test(values.seed)) throw new Error("wrong arguments");
  const keepsFacts = !tasksPath || !folder || measureFacts(tasksPath, folder);
  const removesSecrets = measureSecrets(Number(values.seed), values.leaks);
  measureHeldOut(Number(values.seed), values.leaks);
  measureWorstCase();
  process.exitCode = keepsFacts && removesSecrets ? 0 : 1;
} catch (error) {
  console.error(`${errorMessage(error)}\n${USAGE}`);
  process.exitCode = 2;
}
