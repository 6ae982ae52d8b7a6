// Gives a message of OpenCode 2 the shape that it has under OpenCode 1, so that one reader serves both.

import type { JsonObject } from "../../../system/json.ts";
import { ANY, type Checked, list, NUMBER, OBJECT, read, shape, TEXT } from "../../../system/shape.ts";

const PART = shape({
  type: TEXT,
  text: TEXT,
  id: TEXT,
  name: TEXT,
  state: shape({
    status: TEXT,
    input: OBJECT,
    content: list(shape({ text: TEXT })),
    error: shape({ message: TEXT }),
    metadata: OBJECT,
  }),
});

const MESSAGE = shape({
  type: TEXT,
  id: TEXT,
  time: ANY,
  tokens: ANY,
  finish: TEXT,
  text: TEXT,
  /** `subriefFrom` is where the plugin's addition to a task begins. */
  metadata: shape({ subriefFrom: NUMBER }),
  files: list(shape({ data: TEXT, mime: TEXT, name: TEXT, source: shape({ uri: TEXT }) })),
  content: list(PART),
  status: TEXT,
  summary: TEXT,
  command: TEXT,
  output: shape({ output: TEXT }),
});

/** Returns any other value as it is, which includes a message of OpenCode 1. */
export function inShapeOfVersion1(value: unknown): unknown {
  const { type, id, time, tokens, finish, text = "", ...message } = read(MESSAGE, value);
  const as = (role: string, parts: JsonObject[], summary = false): JsonObject => ({
    info: { role, id, time, tokens, finish, summary },
    parts,
  });
  switch (type) {
    case undefined:
      return value;
    case "user": {
      const { subriefFrom = text.length } = message.metadata;
      const words = { type: "text", text: text.slice(0, subriefFrom) };
      return as("user", [words, hidden(text.slice(subriefFrom)), ...message.files.flatMap(attachment)]);
    }
    case "synthetic":
      return as("user", [hidden(text)]);
    case "assistant":
      return as("assistant", [{ type: "step-start" }, ...message.content.map(partOf)]);
    case "compaction":
      return message.status === "completed"
        ? as("assistant", [{ type: "step-start" }, { type: "text", text: message.summary }], true)
        : as("user", []);
    case "shell": {
      const state = {
        status: "completed",
        input: { command: message.command },
        output: message.output.output,
      };
      return as("assistant", [{ type: "tool", tool: "shell", state }]);
    }
    default:
      return as("user", []);
  }
}

function partOf({ type, text, id, name, state }: Checked<typeof PART>): JsonObject {
  const { status, input = {}, content, error, metadata = {} } = state;
  if (type !== "tool") return { type, text };
  // The spread fields come last, since a session that OpenCode 1 began keeps that version's names.
  const { agent, sessionID, path, ...others } = input;
  const isOnFile = name === "read" || name === "write" || name === "edit";
  return {
    type,
    tool: name,
    callID: id,
    state: {
      status,
      input:
        name === "subagent"
          ? { subagent_type: agent, task_id: sessionID, ...others }
          : isOnFile
            ? { filePath: path, ...others }
            : input,
      output: content.flatMap((piece) => piece.text ?? []).join("\n"),
      error: error.message,
      metadata: { sessionId: metadata.sessionID, background: metadata.status === "running", ...metadata },
    },
  };
}

/** Returns an attached text file as the reading of it. */
function attachment({
  data = "",
  mime,
  name,
  source,
}: Checked<typeof MESSAGE>["files"][number]): JsonObject[] {
  if (mime !== "text/plain") return [];
  const url = URL.parse(source.uri ?? "");
  // No path can be made of an address with a host or an escaped slash.
  const isLocal = url?.protocol === "file:" && url.host === "" && !/%2f|%5c/i.test(url.pathname);
  const filePath = isLocal ? Bun.fileURLToPath(url) : name;
  const output = Buffer.from(data, "base64").toString();
  return [{ type: "tool", tool: "read", state: { status: "completed", input: { filePath }, output } }];
}

function hidden(text: string): JsonObject {
  return { type: "text", synthetic: true, text };
}
