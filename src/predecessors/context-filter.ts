// What the users of delegating-with-context rely on: its log, and that its briefs are recognised.
import { closeSync, constants, existsSync, mkdirSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import { openRegularFile } from "../system/files.ts";
import { type Env, envValue } from "../system/process.ts";

// The predecessor appends a rule, context from the parent's session labelled as reference data, and the task again.
const RULE = "\n\n---\n";
const HEADING_CHARS = 600;
const SHORTEST_BRIEF = 100;

/**
 * Returns where the predecessor's brief starts in a prompt, or -1. A rule is ordinary Markdown, so it counts
 * only under the predecessor's heading, or under half of that heading if the whole task is there again.
 */
export function contextFilterBriefStart(prompt: string): number {
  for (let rule = prompt.indexOf(RULE); rule >= 0; rule = prompt.indexOf(RULE, rule + 1)) {
    const heading = prompt.slice(rule, rule + HEADING_CHARS);
    const signs = [/parent[- ]session/i, /reference data/i].filter((sign) => sign.test(heading)).length;
    if (signs === 2 || (signs === 1 && prompt.includes(prompt.slice(0, rule), rule + SHORTEST_BRIEF)))
      return rule;
  }
  return -1;
}

interface LoggedBrief {
  chunkCount: number;
  keptIds: readonly number[];
  tokens: number;
  remote?: { windows: number; calls: number; blockedChunks: number; inputTokens: number };
}

interface LoggedDelegation {
  tool: string;
  session: string;
  budget: number;
  milliseconds: number;
  outcome: { ok: true; brief: LoggedBrief } | { ok: false; reason: string };
}

/** Adds a line to the predecessor's log, for those who keep one: the file exists, or `CONTEXT_FILTER_LOG` names it. */
export function appendContextFilterLog(env: Env, globalDir: string, delegation: LoggedDelegation): void {
  const named = envValue(env, "CONTEXT_FILTER_LOG");
  const path = named ?? join(globalDir, "context-filter-log.jsonl");
  if (named === undefined && !existsSync(path)) return;
  const { tool, session, budget, milliseconds, outcome } = delegation;
  const common = { ts: new Date().toISOString(), tool, session, budget, seconds: milliseconds / 1000 };
  const line = { ...common, ...(outcome.ok ? briefFields(outcome.brief) : { error: outcome.reason }) };
  mkdirSync(dirname(path), { recursive: true });
  const file = openRegularFile(path, constants.O_WRONLY | constants.O_APPEND);
  writeSync(file, `${JSON.stringify(line)}\n`);
  closeSync(file);
}

function briefFields({ chunkCount, keptIds, tokens, remote }: LoggedBrief): object {
  return {
    chunks: chunkCount,
    kept_ids: keptIds,
    context_tokens: tokens,
    windows: remote?.windows,
    calls: remote?.calls,
    blocked_chunks: remote?.blockedChunks,
    jev_input_tokens: remote?.inputTokens,
  };
}
