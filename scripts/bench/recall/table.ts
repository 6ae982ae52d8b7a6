import { formatCount } from "../../../src/system/text.ts";
import { median, type Outcome, recall } from "./score.ts";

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

function printByBudget(name: string, outcomes: readonly Outcome[], cell: (group: Outcome[]) => string): void {
  const groups = [...Map.groupBy(outcomes, ({ budget }) => budget).values()];
  if (groups.length > 0) console.log(row(`  ${name}`, groups.map(cell)));
}

function row(name: string, cells: readonly string[]): string {
  return name.padEnd(NAME_WIDTH) + cells.map((cell) => cell.padStart(CELL_WIDTH)).join("");
}
