import { type BriefRequest, selectBrief } from "../../src/brief/compose.ts";
import { loadSource } from "../../src/brief/load-source.ts";
import { allowanceFor } from "../../src/brief/task.ts";
import { DEFAULT_SETTINGS } from "../../src/config/settings.ts";
import { type Step, toJsonl } from "../../src/hosts/claude/demo.ts";
import { openTranscript } from "../../src/hosts/claude/transcript/read.ts";
import { findWorkspace } from "../../src/hosts/claude/workspace.ts";
import { Sandbox } from "../support/sandbox.ts";

/** The brief that a conversation gives for a task, with the source that it was made from. With a budget it is a full one. */
export async function briefOf(
  steps: Step[] | undefined,
  task: string,
  budget?: number,
  more: Partial<BriefRequest> = {},
) {
  using sandbox = new Sandbox();
  const source = steps && loadSource(openTranscript(sandbox.write("chat.jsonl", toJsonl(steps))), {});
  const { brief } = await selectBrief(source, {
    task,
    ...allowanceFor(task, DEFAULT_SETTINGS, budget),
    archivePath: openTranscript("/chats/chat.jsonl").archivePath,
    settings: DEFAULT_SETTINGS,
    env: {},
    workspace: findWorkspace(sandbox.env, sandbox.project),
    ...more,
  });
  return { ...brief, source: source! };
}

export function ran(command: string, result: string): Step {
  return { tool: "Bash", input: { command }, result };
}

/** Lines that never repeat and are about nothing. */
export function noise(seed: string, lines = 40) {
  const word = (at) => `zq${Bun.hash.crc32(`${seed}${at}`)}`;
  return Array.from({ length: lines }, (_, line) => `${word(line)} ${word(-line)} ${word(line + 0.5)}`).join(
    "\n",
  );
}

/** Steps of about 400 tokens each. */
export function noisySteps(seed: string, count = 30) {
  return Array.from({ length: count }, (_, index) => ran(`zq ${index}`, noise(`${seed}-${index}-`)));
}

export const read = (file_path, result) => ({ tool: "Read", input: { file_path }, result });
export const agent = (prompt, result, subagent_type = "general-purpose") => ({
  tool: "Agent",
  input: { prompt, subagent_type },
  result,
});
export const selfContained = (about) => `Explore ${about} and report:\n1. What it does\n2. What calls it`;
export const textOf = async (...args: Parameters<typeof briefOf>) => (await briefOf(...args)).text;
