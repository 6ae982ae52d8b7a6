// Transcript records, cut down to the fields that an audit reads.
import { expect } from "bun:test";
import { join } from "node:path";
import { foreground } from "../hosts/claude/framing.ts";

export const words = (tokens) => "w".repeat(tokens * 4);

const record = (type, fields) => ({
  type,
  uuid: crypto.randomUUID(),
  timestamp: "2026-03-09T12:00:00.000Z",
  ...fields,
});

export const user = (content, more = {}) => record("user", { message: { role: "user", content }, ...more });
export const queued = (prompt, more = {}) =>
  record("attachment", { attachment: { type: "queued_command", prompt, ...more } });
export const compaction = () => record("system", { subtype: "compact_boundary" });

export function answer(id = crypto.randomUUID(), content = [{ type: "text", text: "Yes." }], more = {}) {
  return record("assistant", { message: { id, role: "assistant", content }, ...more });
}

export function call(id, type = "Explore", name = "Agent", prompt = "Look.") {
  return answer(`msg_${id}`, [{ type: "tool_use", id, name, input: { prompt, subagent_type: type } }]);
}

export function result(id, content, toolUseResult = undefined, more = {}) {
  return user([{ type: "tool_result", tool_use_id: id, content, ...more }], { toolUseResult });
}

export function launch(agentId, type = "Explore", prompt = "Look.") {
  const details = { status: "async_launched", agentId, prompt };
  return [
    call(`call_${agentId}`, type),
    result(`call_${agentId}`, "Async agent launched successfully.", details),
  ];
}

/** A foreground delegation with a report of `tokens`. */
export function run(tokens, type = "Explore", more = {}) {
  const id = crypto.randomUUID();
  return [
    call(id, type),
    { ...result(id, [{ type: "text", text: foreground(id, words(tokens)) }]), ...more },
  ];
}

/** Writes a transcript where the client would keep it for a conversation in `cwd`. */
export function transcript(box, records, { name = crypto.randomUUID(), cwd = box.project } = {}) {
  const lines = records
    .flat()
    .map((one) => (typeof one === "string" ? one : `${JSON.stringify({ cwd, ...one })}\n`));
  return box.write(
    join(box.config, "projects", cwd.replace(/[^a-zA-Z0-9]/g, "-"), `${name}.jsonl`),
    lines.join(""),
  );
}

export async function json(box, ...args) {
  const { stdout, stderr, code } = await box.run([...args, "--json"], { env: { TZ: "UTC" } });
  expect({ stderr, code }).toEqual({ stderr: "", code: 0 });
  return JSON.parse(stdout);
}

/** What a command prints, once it is seen to fit the screen and to hold no control character. */
export async function shown(box, ...args) {
  const { stdout, stderr, code } = await box.run(args, { env: { TZ: "UTC" } });
  expect({ stderr, code }).toEqual({ stderr: "", code: 0 });
  expect(stdout.split("\n").filter((line) => Bun.stringWidth(line) > 80)).toEqual([]);
  expect(stdout).not.toMatch(/[^\P{Cc}\n]|\p{Bidi_Control}|NaN|undefined/u);
  return stdout;
}
