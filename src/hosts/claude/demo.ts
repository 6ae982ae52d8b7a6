import { tmpdir } from "node:os";
import { join } from "node:path";
import { CONFIG_FILE } from "../../config/workspace.ts";
import { writeAtomic } from "../../system/files.ts";
import { type JsonObject, parseObject } from "../../system/json.ts";
import { read, TEXT } from "../../system/shape.ts";
import type { DemoOutcome, DemoSample } from "../host.ts";
import { agentTranscriptPath } from "./workspace.ts";

/** Plays the host's part in one delegation, against this executable's own hook. */
export function playDemo(
  { conversation, task, longReport, reportBudget }: DemoSample,
  folder: string,
): DemoOutcome {
  const steps = conversation.map(
    (step): Step =>
      "user" in step ? step : { tool: "Bash", input: { command: step.command }, result: step.output },
  );
  const call = {
    tool_name: "Agent",
    tool_use_id: "toolu_demo",
    tool_input: { prompt: task, subagent_type: "Explore" },
  };
  const agent = { agent_id: "a1b2c3d4", agent_type: "Explore" };
  const pending = { tool: "Agent", input: call.tool_input, id: call.tool_use_id };
  writeAtomic(join(folder, ".claude", CONFIG_FILE), JSON.stringify({ passTokens: reportBudget }));
  writeAtomic(transcriptIn(folder), toJsonl([...steps, pending]));

  const prompt = answerText(runHook(folder, "ModSpawn", call).task);
  writeAtomic(agentTranscriptPath(transcriptIn(folder), agent.agent_id), toJsonl([{ user: prompt }]));
  const delivered = answerText(runHook(folder, "ModReport", { ...agent, text: longReport }).report);
  return { transcript: toJsonl(steps), prompt, delivered };
}

function transcriptIn(folder: string): string {
  return join(folder, ".claude", "projects", "shop", "chat.jsonl");
}

function runHook(folder: string, event: string, fields: JsonObject): JsonObject {
  const common = {
    session_id: "demo",
    transcript_path: transcriptIn(folder),
  };
  const { stdout } = Bun.spawnSync([process.execPath, "hook", "--event", event], {
    cwd: folder,
    env: {
      HOME: folder,
      USERPROFILE: folder,
      CLAUDE_PROJECT_DIR: folder,
      SUBRIEF_MANAGED_SETTINGS_DIR: folder,
      TZ: process.env.TZ,
    },
    stdin: Buffer.from(JSON.stringify({ hook_event_name: event, ...common, ...fields })),
  });
  return parseObject(stdout.toString()) ?? {};
}

function answerText(value: unknown): string {
  const text = read(TEXT, value);
  if (text === undefined)
    throw new Error(`The hook gave no answer in ${tmpdir()}. Check that it has free space.`);
  return text;
}

/** One step of a made-up conversation. A call with no result is still under way. */
export type Step =
  { user: string } | { assistant: string } | { tool: string; input: object; result?: string; id?: string };

/** A conversation as the host would have written it. */
export function toJsonl(steps: readonly Step[]): string {
  const messages = steps.flatMap((step, index): { role: string; content: unknown }[] => {
    if ("user" in step) return [{ role: "user", content: step.user }];
    if ("assistant" in step)
      return [{ role: "assistant", content: [{ type: "text", text: step.assistant }] }];
    const { tool: name, input, result, id = `toolu_${index}` } = step;
    const call = { role: "assistant", content: [{ type: "tool_use", id, name, input }] };
    const answer = { role: "user", content: [{ type: "tool_result", tool_use_id: id, content: result }] };
    return result === undefined ? [call] : [call, answer];
  });
  const records = messages.map((message, index) => ({
    parentUuid: index === 0 ? null : `record-${index - 1}`,
    type: message.role,
    message,
    uuid: `record-${index}`,
  }));
  return records.map((record) => `${JSON.stringify(record)}\n`).join("");
}
