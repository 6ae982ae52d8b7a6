import type { AgentSettings } from "../config/settings.ts";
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

/** How much a brief may take, and whether it is to take all of that. */
export interface Allowance {
  budget: number;
  style: AgentSettings["briefStyle"];
}

/**
 * Returns a task's allowance. A budget that the task names, or that is `given`, asks for a full brief.
 * A long task brings its own background, so its full brief gets less of the configured budget.
 */
export function allowanceFor(
  task: string,
  { contextBudget, briefStyle: style }: Pick<AgentSettings, "contextBudget" | "briefStyle">,
  given?: number,
): Allowance {
  const digits = BUDGET.exec(task)?.[1];
  const named = digits === undefined ? given : Number(digits.replace(/\D/g, ""));
  if (named !== undefined) return { budget: named, style: "full" };
  const share = style === "full" && task.length > LONG_TASK_CHARS ? LONG_TASK_SHARE : 1;
  return { budget: Math.floor(contextBudget * share), style };
}

/** The task without its budget markers, whose words say nothing about what it needs. */
export function withoutMarkers(task: string): string {
  return task.replace(/\[(?:context|report)-budget:[^\]\n]{0,40}\]/gi, " ");
}
