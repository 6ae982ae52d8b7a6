import { join } from "node:path";
import type { CopilotSandbox } from "../../support/copilot/client.ts";

export const SESSION = "conversation-1";
/** So old that no hook waits for the transcript. */
const TIMESTAMP = 1000;

export function record(type: string, data: object, agentId?: string) {
  return { type, data, agentId, id: crypto.randomUUID(), timestamp: new Date().toISOString() };
}

export function said(content: string, more: object = {}, agentId?: string) {
  return record("user.message", { content, transformedContent: `<clock/>${content}`, ...more }, agentId);
}

/** A call and its result, with the records that lie `between` them. */
export function called(
  name: string,
  input: unknown,
  content: string,
  between: (id: string) => object[] = () => [],
) {
  const toolCallId = crypto.randomUUID();
  return [
    record("assistant.message", { content: "", toolRequests: [{ toolCallId, name, arguments: input }] }),
    ...between(toolCallId),
    record("tool.execution_complete", { toolCallId, success: true, result: { content } }),
  ];
}

export function transcriptOf(sandbox: CopilotSandbox) {
  return join(sandbox.config, "session-state", SESSION, "events.jsonl");
}

/** Writes a conversation that began in the project. A string stands for itself, with no line end. */
export function writeTranscript(
  sandbox: CopilotSandbox,
  records: (object | string)[],
  copilotVersion = "1.0.102",
) {
  const opening = record("session.start", { copilotVersion, context: { cwd: sandbox.project } });
  const lines = [opening, ...records].map((each) =>
    typeof each === "string" ? each : `${JSON.stringify(each)}\n`,
  );
  return sandbox.write(transcriptOf(sandbox), lines.join(""));
}

/** Runs one hook, and returns its answer if it gives one. */
export async function fire(sandbox: CopilotSandbox, event: string, fields: object) {
  const stdin = JSON.stringify({ sessionId: SESSION, timestamp: TIMESTAMP, cwd: sandbox.project, ...fields });
  const { stdout } = await sandbox.run(["hook", "--event", event, "--host", "copilot"], { stdin });
  return stdout ? JSON.parse(stdout) : undefined;
}

/** Starts the subagent `agentId`, and returns the prompt that its model would be sent. */
export async function startAgent(
  sandbox: CopilotSandbox,
  agentId: string,
  prompt: string,
  more: object = {},
) {
  const agent = { agentId, agentType: "explore", parentAgentId: SESSION };
  await fire(sandbox, "subagentStart", { ...agent, transcriptPath: transcriptOf(sandbox) });
  const fields = { ...agent, sessionId: agentId, prompt, transformedPrompt: prompt, ...more };
  return (await fire(sandbox, "userPromptTransformed", fields))?.modifiedTransformedPrompt as string;
}

export function stopAgent(sandbox: CopilotSandbox, agentId: string, response: string) {
  const agent = { agentId, agentType: "explore", parentAgentId: SESSION };
  return fire(sandbox, "subagentStop", { ...agent, transcriptPath: transcriptOf(sandbox), response });
}
