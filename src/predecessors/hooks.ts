// How the predecessors' hooks and plugins are recognised, and what to say of those that are left.
import type { Env } from "../system/process.ts";

/** When a hook runs: as a parent delegates, or as a subagent starts or stops. */
type Moment = "delegation" | "run";

/** `marks` stand in the hook's line or in its script. `habits` are the settings under which subrief does as it did. */
const PREDECESSORS = [
  {
    tool: "agent-return",
    moment: "run",
    script: /agent-return-(budget|contract|guard)\.mjs/,
    marks: [/agent-return/],
    habits: { overflow: "send-back" },
  },
  {
    tool: "delegating-with-context",
    moment: "delegation",
    script: /context_hook\.py/,
    marks: [/CONTEXT_FILTER_[A-Z]|context-filter/],
    habits: { briefStyle: "full" },
  },
  {
    tool: "report-cap",
    moment: "delegation",
    script: /(?:[\w-]{0,40}[-_])?report[-_]cap(\.\w+)?/,
    marks: [/\b300\b/, /updatedInput/],
    habits: {},
  },
] as const;

const HARMLESS_STEP = /^(?:true|:|exit\b.*|cd\s.*|test\s.*|\[.*\]|command -v\s.*|export\s.*|)$/s;

export interface PredecessorHook {
  tool: (typeof PREDECESSORS)[number]["tool"];
  command: string;
  habits: (typeof PREDECESSORS)[number]["habits"];
  /** The line also runs something else, so removing it would take that away. */
  isShared: boolean;
}

/** Recognises a predecessor's hook. A name is not enough, since a person's own script may have the same. */
export function recognizePredecessor(
  command: string,
  when: Moment,
  readScripts: () => string[],
): PredecessorHook | undefined {
  for (const { tool, moment, script, marks, habits } of PREDECESSORS) {
    const named = new RegExp(`(?:^|[\\s/\\\\"'])${script.source}(?:$|[\\s"';&|])`);
    if (moment !== when || !named.test(command)) continue;
    if (![command, ...readScripts()].some((text) => marks.every((mark) => mark.test(text)))) continue;
    const steps = command.split(/(?<![<>])&(?!>)|[|;\n`]|\$\(/).map((step) => step.trim());
    return {
      tool,
      command,
      habits,
      isShared: steps.some((step) => !named.test(step) && !HARMLESS_STEP.test(step)),
    };
  }
  return undefined;
}

export function isPredecessorPlugin(id: string): boolean {
  return /^(agent-return|delegating-with-context)@/.test(id);
}

/** Reads the variables that are set on a hook's command line, and would go with it. */
export function variablesSetBy({ command }: PredecessorHook): Env {
  return Object.fromEntries(
    [...command.matchAll(/\b([A-Z_]+)=["']?([^\s"';]+)/g)].map((found) => found.slice(1)),
  );
}

/** Whether these hooks held reports to report-cap's 300 characters, with no budget of agent-return's beside it. */
export function cappedReports(hooks: readonly PredecessorHook[]): boolean {
  const tools = hooks.map(({ tool }) => tool);
  return tools.includes("report-cap") && !tools.includes("agent-return");
}

/** Whether one of these hooks ranked with Jev and briefed remote sessions, which subrief does only when asked. */
export function sentTextAway(hooks: readonly PredecessorHook[]): boolean {
  return hooks.some(({ tool }) => tool === "delegating-with-context");
}
