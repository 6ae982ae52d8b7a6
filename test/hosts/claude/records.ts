// Transcript records, and the conversation that is read from them.
import { openTranscript } from "../../../src/hosts/claude/transcript/read.ts";
import { Sandbox } from "../../support/sandbox.ts";

export const user = (content, fields = {}) => ({
  type: "user",
  message: { role: "user", content },
  ...fields,
});
export const assistant = (block, fields = {}) => ({
  type: "assistant",
  message: {
    role: "assistant",
    content: [typeof block === "string" ? { type: "text", text: block } : block],
  },
  ...fields,
});
export const use = (id, name, input, fields = {}) => assistant({ type: "tool_use", id, name, input }, fields);
export const bash = (id, command, fields = {}) => use(id, "Bash", { command }, fields);
export const result = (id, content, fields = {}) =>
  user([{ type: "tool_result", tool_use_id: id, content }], fields);
export const attachment = (fields) => ({ type: "attachment", attachment: fields });

/** Each record follows the one before it, unless it says otherwise. Its uuid is its index. */
export function jsonl(records) {
  const links = (index) => ({
    parentUuid: index ? `${index - 1}` : null,
    isSidechain: false,
    uuid: `${index}`,
  });
  return records.map((record, index) => `${JSON.stringify({ ...links(index), ...record })}\n`).join("");
}

export const readChunks = (path) => openTranscript(path).read();

export function read(records, { name = "chat.jsonl", tail = "" } = {}) {
  using sandbox = new Sandbox();
  return readChunks(sandbox.write(name, jsonl(records) + tail));
}

export const said = (records, options = {}) =>
  read(records, options).chunks.map(({ role, text }) => `${role}: ${text}`);
