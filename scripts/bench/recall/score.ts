import type { Source } from "../../../src/brief/load-source.ts";
import { countTokens } from "../../../src/system/text.ts";
import { type Fact, missedFacts, type Task } from "./tasks.ts";

/** A task with its transcript, loaded once for every run. */
export interface Case {
  task: Task;
  source: Source;
  archivePath: string;
}

export interface Outcome {
  task: Task;
  budget: number;
  tokens: number;
  missed: Fact[];
}

/** Gives the text to append at each of the budgets. */
export type Selector = (item: Case, budgets: readonly number[]) => string[] | Promise<string[]>;

export async function score(
  cases: readonly Case[],
  budgets: readonly number[],
  select: Selector,
): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  for (const item of cases) {
    const texts = await select(item, budgets);
    budgets.forEach((budget, index) => {
      const text = texts[index] ?? "";
      const tokens = countTokens(text);
      if (tokens > budget)
        throw new Error(`${item.task.id}: ${tokens} tokens are over the budget of ${budget}.`);
      outcomes.push({ task: item.task, budget, tokens, missed: missedFacts(item.task, text) });
    });
  }
  return outcomes;
}

export function factCount(outcomes: readonly Outcome[]): number {
  return outcomes.reduce((sum, { task }) => sum + task.facts.length, 0);
}

/** Facts found over all facts. */
export function recall(outcomes: readonly Outcome[]): number {
  return 1 - outcomes.reduce((sum, { missed }) => sum + missed.length, 0) / factCount(outcomes);
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? NaN) + (sorted[sorted.length >> 1] ?? NaN)) / 2;
}
