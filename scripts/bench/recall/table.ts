import { formatCount } from "../../../src/system/text.ts";
import { factCount, median, type Outcome, recall } from "./score.ts";

const NAME_WIDTH = 44;
const CELL_WIDTH = 9;

export function printHeading(title: string, budgets: readonly number[]): void {
  console.log(`\n${row(title, budgets.map(formatCount))}`);
}

export function printRecall(name: string, outcomes: readonly Outcome[]): void {
  printByBudget(name, outcomes, (group) => `${(100 * recall(group)).toFixed(1)}%`);
}

export function printTokens(name: string, outcomes: readonly Outcome[]): void {
  printByBudget(name, outcomes, (group) => formatCount(median(group.map(({ tokens }) => tokens))));
}

/** Prints what the default brief finds, beside what it costs on each of a subagent's requests. */
export function printCosts(groups: Record<string, readonly Outcome[]>): void {
  console.log(`\n${row("With no budget given", ["found", "median", "mean", "largest"])}`);
  for (const [name, outcomes] of Object.entries(groups)) {
    if (outcomes.length === 0) continue;
    const found = factCount(outcomes) > 0 ? `${(100 * recall(outcomes)).toFixed(1)}%` : "";
    console.log(row(`  ${name}`, [found, ...sizeCells(outcomes.map(({ tokens }) => tokens))]));
  }
}

/** The median, the mean and the largest of some sizes. */
export function sizeCells(sizes: readonly number[]): string[] {
  return [median(sizes), sizes.reduce((a, b) => a + b) / sizes.length, Math.max(...sizes)].map(formatCount);
}

function printByBudget(name: string, outcomes: readonly Outcome[], cell: (group: Outcome[]) => string): void {
  const groups = [...Map.groupBy(outcomes, ({ budget }) => budget).values()];
  if (groups.length > 0) console.log(row(`  ${name}`, groups.map(cell)));
}

export function row(name: string, cells: readonly string[]): string {
  return name.padEnd(NAME_WIDTH) + cells.map((cell) => cell.padStart(CELL_WIDTH)).join("");
}
