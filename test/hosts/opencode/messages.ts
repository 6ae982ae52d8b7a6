// Made-up messages in the client's shape, and a database that holds them.
import { Database } from "bun:sqlite";
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";

export const text = (text: string, more = {}) => ({ type: "text", text, ...more });
export const hidden = (words: string) => text(words, { synthetic: true });
export const user = (...parts: object[]) => ({ info: { role: "user" }, parts });
export const assistant = (...parts: object[]) => ({
  info: { role: "assistant" },
  parts: [{ type: "step-start" }, ...parts],
});

export function tool(name: string, input: object, state: object) {
  return { type: "tool", tool: name, callID: "call_1", state: { status: "completed", input, ...state } };
}

export function wrapped(agentId: string, report: string) {
  return `<task id="${agentId}" state="completed">\n<task_result>\n${report}\n</task_result>\n</task>`;
}

export function task(agentId: string, report: string, state: object = {}) {
  const input = { prompt: "Look.", subagent_type: "explore" };
  return tool("task", input, {
    output: wrapped(agentId, report),
    metadata: { sessionId: agentId },
    ...state,
  });
}

export function fileOutput(path: string, lines: string[]) {
  const numbered = lines.map((line, index) => `${index + 1}: ${line}`).join("\n");
  return `<path>${path}</path>\n<type>file</type>\n<content>\n${numbered}\n\n(End of file)\n</content>`;
}

interface MadeSession {
  id: string;
  directory: string;
  messages: { info: object; parts: object[] }[];
  parent?: string;
  /** The index of the first message that was undone. */
  undoneFrom?: number;
}

/** Writes the columns that subrief reads, and returns the open connection. */
export function writeDatabase(path: string, sessions: MadeSession[]) {
  mkdirSync(dirname(path), { recursive: true });
  const database = new Database(path);
  database.run(`pragma journal_mode = wal;
    create table session (id, parent_id, directory, revert, time_created, time_updated);
    create table message (id, session_id, time_created, data);
    create table part (id, message_id, session_id, data)`);
  let time = Date.now();
  for (const { id, directory, messages, parent = null, undoneFrom } of sessions) {
    const revert = undoneFrom === undefined ? null : JSON.stringify({ messageID: `${id}-${undoneFrom}` });
    database.run("insert into session values (?, ?, ?, ?, ?, ?)", [
      id,
      parent,
      directory,
      revert,
      time,
      time,
    ]);
    for (const [index, { info, parts }] of messages.entries()) {
      const [messageId, data] = [`${id}-${index}`, JSON.stringify({ ...info, time: { created: ++time } })];
      database.run("insert into message values (?, ?, ?, ?)", [messageId, id, time, data]);
      for (const [at, part] of parts.entries())
        database.run("insert into part values (?, ?, ?, ?)", [
          `${messageId}-${at}`,
          messageId,
          id,
          JSON.stringify(part),
        ]);
    }
  }
  return database;
}
