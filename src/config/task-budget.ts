// The report budget that a task names for itself. It outranks every config.

const OWN_BUDGET = /\[report-budget:[ \t]{0,8}([1-9][\d,_]{0,11})[ \t]{0,8}\]/gi;

/** Reads the last `[report-budget: N]` in a task. */
export function ownBudgetOf(task: string): number | undefined {
  const digits = [...task.matchAll(OWN_BUDGET)].at(-1)?.[1];
  return digits === undefined ? undefined : Number(digits.replace(/\D/g, ""));
}
