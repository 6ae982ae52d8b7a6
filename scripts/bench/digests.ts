// How much of what a parent needed from real reports is in their digests.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { digestOf } from "../../src/report/digest/digest.ts";
import { WEIGHTS, type Weights } from "../../src/report/digest/worth.ts";
import { errorMessage } from "../../src/system/errors.ts";
import { OBJECTS, read, TEXTS } from "../../src/system/shape.ts";
import { CHARS_PER_TOKEN, countTokens } from "../../src/system/text.ts";

const USAGE = `Usage: npm run bench:digests -- <folder> [--budget N] [--draws N]
  <folder>     holds delegations.jsonl and points.jsonl
  --budget N   the size of each digest in tokens (default 1000)
  --draws N    how many random sets of weights to choose from when a repository is left out (default 40)`;

/** Only reports of more characters than this are scored. */
const LONG_REPORT = 8000;
const SAVED_PATH = "/home/dev/project/.claude/subrief/full-report.md";
const NAMES = Object.keys(WEIGHTS) as (keyof Weights)[];

interface Case {
  repository: string;
  task: string;
  report: string;
  /** The paths and identifiers that the parent first saw in the report, and then used. */
  strings: string[];
  /** What the parent must not miss. Each point is a list of quotations, of which any one will do. */
  points: string[][];
}

/** Whether each point and each string of one report is in its shortened form. */
interface Outcome {
  repository: string;
  points: boolean[];
  strings: boolean[];
}

function main(): void {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { budget: { type: "string", default: "1000" }, draws: { type: "string", default: "40" } },
  });
  const [folder, budget, draws] = [positionals[0], Number(values.budget), Number(values.draws)];
  if (!folder || ![budget, draws].every((count) => Number.isSafeInteger(count) && count > 0))
    throw new Error(USAGE);
  const cases = readCases(resolve(process.env.INIT_CWD ?? "", folder));
  const repositories = [...new Set(cases.map(({ repository }) => repository))].sort();
  const run = (weights: Weights): Outcome[] =>
    judge(cases, ({ report, task }) => {
      const digest = digestOf({ report, task, path: SAVED_PATH, budget }, weights);
      if (countTokens(digest) > budget) throw new Error(`A digest is over the budget of ${budget} tokens.`);
      return digest;
    });

  const shipped = run(WEIGHTS);
  const half = (budget * CHARS_PER_TOKEN) / 2;
  printHeading(`At ${budget} tokens`);
  printRow("the digest", shipped);
  printRow(
    "the digest, without the task",
    judge(cases, ({ report }) => digestOf({ report, task: "", path: SAVED_PATH, budget })),
  );
  printRow(
    "the report's head",
    judge(cases, ({ report }) => report.slice(0, 2 * half)),
  );
  printRow(
    "its head and tail",
    judge(cases, ({ report }) => `${report.slice(0, half)}\n${report.slice(-half)}`),
  );

  printHeading("By repository");
  for (const name of repositories)
    printRow(
      name,
      shipped.filter(({ repository }) => repository === name),
    );

  printHeading("With one weight at 0");
  for (const name of NAMES) printRow(name, run({ ...WEIGHTS, [name]: 0 }));
  printRow("all", run(scaled(() => 0)));

  // The shipped weights are not among the draws, though each draw lies between none and twice of them.
  const runs = Array.from({ length: draws }, (_, draw) =>
    run(scaled((name) => Bun.hash.xxHash32(`${draw} ${name}`) / 2 ** 31)),
  );
  printHeading("Weights chosen on the other repositories");
  const heldOut = repositories.flatMap((name) => {
    const onOthers = (outcomes: Outcome[]): number => {
      const others = outcomes.filter(({ repository }) => repository !== name);
      return (shareHeld(others, "points") ?? 0) + (shareHeld(others, "strings") ?? 0);
    };
    const best = runs.reduce((one, other) => (onOthers(other) > onOthers(one) ? other : one));
    const outcomes = best.filter(({ repository }) => repository === name);
    printRow(name, outcomes);
    return outcomes;
  });
  printRow("all, each left out in turn", heldOut);
}

function scaled(factor: (name: keyof Weights) => number): Weights {
  return { ...WEIGHTS, ...Object.fromEntries(NAMES.map((name) => [name, WEIGHTS[name] * factor(name)])) };
}

function judge(cases: readonly Case[], shorten: (one: Case) => string): Outcome[] {
  const evenlySpaced = (text: string): string => text.trim().replace(/\s+/g, " ");
  return cases.map((one) => {
    const text = evenlySpaced(shorten(one));
    const has = (quotation: string): boolean => text.includes(evenlySpaced(quotation));
    const points = one.points.map((quotations) => quotations.some(has));
    return { repository: one.repository, points, strings: one.strings.map(has) };
  });
}

function shareHeld(outcomes: readonly Outcome[], kind: "points" | "strings"): number | undefined {
  const all = outcomes.flatMap((outcome) => outcome[kind]);
  return all.length === 0 ? undefined : all.filter(Boolean).length / all.length;
}

function printHeading(title: string): void {
  console.log(`\n${row(title, ["reports", "points", "strings"])}`);
}

function printRow(name: string, outcomes: readonly Outcome[]): void {
  const cells = (["points", "strings"] as const).map((kind) => {
    const share = shareHeld(outcomes, kind);
    const count = outcomes.flatMap((outcome) => outcome[kind]).length;
    return share === undefined ? "-" : `${(100 * share).toFixed(1)}% of ${count}`;
  });
  console.log(row(`  ${name}`, [String(outcomes.length), ...cells]));
}

function row(name: string, cells: readonly string[]): string {
  return name.padEnd(42) + cells.map((cell) => cell.padStart(15)).join("");
}

function readCases(folder: string): Case[] {
  const pointsById = new Map(readRecords(join(folder, "points.jsonl")).map(({ id, points }) => [id, points]));
  return readRecords(join(folder, "delegations.jsonl")).flatMap(({ id, repo, task, report, report_used }) => {
    if (typeof repo !== "string" || typeof task !== "string" || typeof report !== "string")
      throw new Error(`A delegation in ${folder} lacks its repo, task or report.`);
    const points = read(OBJECTS, pointsById.get(id)).map(({ any }) => read(TEXTS, any));
    return report.length > LONG_REPORT
      ? { repository: repo, task, report, strings: read(TEXTS, report_used), points }
      : [];
  });
}

function readRecords(path: string): Record<string, unknown>[] {
  return read(OBJECTS, Bun.JSONL.parse(readFileSync(path, "utf8")));
}

try {
  main();
} catch (error) {
  console.error(errorMessage(error));
  process.exitCode = 1;
}
