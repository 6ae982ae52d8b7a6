import { contextFilterBriefStart } from "../predecessors/context-filter.ts";
import { findFrame } from "./frame.ts";

const LONG_TASK_CHARS = 1000;
const LONG_TASK_SHARE = 1 / 4;

const NO_CONTEXT = /\[no-context\]/i;
const BUDGET = /\[context-budget:[ \t]{0,8}(\d[\d,_]{0,14})[ \t]{0,8}\]/i;

export function wantsNoContext(prompt: string): boolean {
  return NO_CONTEXT.test(prompt);
}

/** Where the brief starts in a prompt that has one, subrief's or its predecessor's; else -1. */
export function briefStart(prompt: string): number {
  return findFrame(prompt)?.start ?? contextFilterBriefStart(prompt);
}

export function hasBrief(prompt: string): boolean {
  return briefStart(prompt) >= 0;
}

/** The tokens that a task's brief may take. A long task brings its own background, so it gets less. */
export function budgetFor(task: string, configured: number): number {
  return (
    markedBudget(task) ??
    (task.length > LONG_TASK_CHARS ? Math.floor(configured * LONG_TASK_SHARE) : configured)
  );
}

/** The budget that the task itself names. */
export function markedBudget(task: string): number | undefined {
  const digits = BUDGET.exec(task)?.[1];
  return digits === undefined ? undefined : Number(digits.replace(/\D/g, ""));
}

/** The task without its budget marker, whose words say nothing about what it needs. */
export function withoutMarkers(task: string): string {
  return task.replace(BUDGET, " ");
}
