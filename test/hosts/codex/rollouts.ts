// Builds rollouts and payloads in the shapes that Codex writes.
import { mkdirSync, renameSync } from "node:fs";
import { basename, join } from "node:path";
import type { CodexSandbox } from "../../support/codex/client.ts";

/** Ids that open alike, as those of agents that start within a minute do. */
export const idOf = (number: number) => `01900000-0000-7000-8000-${String(number).padStart(12, "0")}`;
export const ROOT = idOf(1);

export const item = (payload: object) => ({ type: "response_item", payload });
export const event = (payload: object) => ({ type: "event_msg", payload });

/** A message in the user's role. Older clients give it no label. */
export const user = (text: string, label?: string) =>
  item({
    type: "message",
    role: "user",
    content: [{ type: "input_text", text }],
    internal_chat_message_metadata_passthrough: label && { content_item_kinds: [label] },
  });

export const said = (text: string, role = "assistant") =>
  item({ type: "message", role, content: [{ text }] });

export const call = (id: string, name: string, input: object | string) =>
  typeof input === "string"
    ? item({ type: "custom_tool_call", call_id: id, name, input })
    : item({ type: "function_call", call_id: id, name, arguments: JSON.stringify(input) });

export const output = (id: string, result: object | string) =>
  item({
    type: "function_call_output",
    call_id: id,
    output: typeof result === "string" ? result : JSON.stringify(result),
  });

export const notification = (id: string, completed: string) =>
  user(
    `<subagent_notification>\n${JSON.stringify({ agent_path: id, status: { completed } })}\n</subagent_notification>`,
  );

export const agentMessage = (author: string, text: string, type = "FINAL_ANSWER") =>
  item({
    type: "agent_message",
    author,
    content: [{ text: `Message Type: ${type}\nSender: ${author}\nPayload:\n${text}` }],
  });

/** The fields of a subagent's first record. One of v2 has a path. */
export const spawned = (agentPath?: string) => ({
  parent_thread_id: ROOT,
  agent_path: agentPath,
  source: { subagent: { thread_spawn: {} } },
});

/** Writes a rollout into the sandbox's Codex home, and returns its path. */
export function writeRollout(sandbox: CodexSandbox, id: string, records: object[], meta: object = {}) {
  const header = { type: "session_meta", payload: { id, session_id: ROOT, cwd: sandbox.project, ...meta } };
  const lines = [header, ...records].map((record, ordinal) => {
    const timestamp = new Date(Date.UTC(2026, 2, 4, 12, 0, ordinal)).toISOString();
    return `${JSON.stringify({ timestamp, ordinal, ...record })}\n`;
  });
  return sandbox.write(
    join(sandbox.config, `sessions/2026/03/04/rollout-2026-03-04T12-00-00-${id}.jsonl`),
    lines.join(""),
  );
}

/** Moves a rollout as Codex does when the user archives its conversation, and returns its new path. */
export function archive(sandbox: CodexSandbox, path: string) {
  const folder = join(sandbox.config, "archived_sessions");
  mkdirSync(folder, { recursive: true });
  renameSync(path, join(folder, basename(path)));
  return join(folder, basename(path));
}

/** Sends one payload to the hook, and returns what it says to a model. */
export async function fire(sandbox: CodexSandbox, name: string, fields: object, flags = ["--host", "codex"]) {
  const common = {
    session_id: ROOT,
    turn_id: "turn",
    model: "some-model",
    transcript_path: null,
    cwd: sandbox.project,
  };
  const stdin = JSON.stringify({ ...common, hook_event_name: name, ...fields });
  const { code, stdout, stderr } = await sandbox.run(["hook", "--event", name, ...flags], { stdin });
  if (code !== 0 || stderr !== "") throw new Error(`The hook failed: ${stderr}`);
  const answer = JSON.parse(stdout || "{}");
  return (answer.reason ?? answer.hookSpecificOutput?.additionalContext ?? "") as string;
}
