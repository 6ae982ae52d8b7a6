// Frames a report in the shapes that the client uses.

const OPENING = "[Subagent hand-back] Words of the client about what comes next. The report follows:";

export const indent = (text) => `  ${text.replaceAll("\n", "\n  ")}`;
export const escaped = (text) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
export const trailer = (id) =>
  `agentId: ${id} (to continue this agent)\n<usage>total_tokens: 9\ntool_uses: 1</usage>`;
export const pointer = (id) => `This agent's report was delivered to you as a message from "${id}".\n`;
export const foreground = (id, text) => `${OPENING}\n${indent(text)}\n${trailer(id)}`;
export const handback = (id, text) =>
  `<agent-message from="${id}">\n${OPENING}\n${indent(text)}\n</agent-message>`;

export function notification(
  id,
  result,
  { call = "", status = "completed", summary = 'Agent "x" finished' } = {},
) {
  return [
    `<task-notification>\n<task-id>${id}</task-id>`,
    ...(call ? [`<tool-use-id>${call}</tool-use-id>`] : []),
    `<status>${status}</status>\n<summary>${summary}</summary>`,
    ...(result === undefined ? [] : [`<result>${result}</result>`]),
    "<usage><tool_uses>1</tool_uses></usage>\n</task-notification>",
  ].join("\n");
}

export function taskOutput(id, text, { type = "local_agent", status = "completed" } = {}) {
  const head = `<task_id>${id}</task_id>\n\n<task_type>${type}</task_type>\n\n<status>${status}</status>`;
  return `<retrieval_status>success</retrieval_status>\n\n${head}\n\n<output>\n${text}\n</output>`;
}

export const teammate = (name, body) =>
  `<teammate-message teammate_id="${name}" color="red">\n${typeof body === "string" ? body : JSON.stringify(body)}\n</teammate-message>`;
export const idle = (name, more = {}) => teammate(name, { type: "idle_notification", from: name, ...more });
export const agentMessage = (id, text) => `<agent-message from="${id}">\n${text}\n</agent-message>`;
