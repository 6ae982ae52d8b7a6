// The one reader of OpenCode's messages, which have the same shape in its plugin interface, its database and its exports.

import * as v from "valibot";
import { describeCall, type ToolKind } from "../../../conversation/chunk.ts";
import { splitFrames } from "../../../conversation/frames.ts";
import type { Content, Item } from "../../../conversation/item.ts";
import { CONTRACT_MARK } from "../../../report/wording.ts";
import { parseObject } from "../../../system/json.ts";
import { ANY, type Checked, FLAG, list, NUMBER, OBJECT, read, shape, TEXT } from "../../../system/shape.ts";
import { patchedFile } from "../../common.ts";
import { DEFAULT_AGENT_TYPE } from "../workspace.ts";
import { unwrap } from "../wrapper.ts";
import { inShapeOfVersion1 } from "./version2.ts";

const PART = shape({
  type: TEXT,
  text: TEXT,
  /** It reaches the model and not the person. */
  synthetic: FLAG,
  /** It was shown to the person alone. */
  ignored: FLAG,
  tool: TEXT,
  callID: TEXT,
  state: shape({
    status: TEXT,
    input: OBJECT,
    output: TEXT,
    error: TEXT,
    metadata: shape({ sessionId: TEXT, background: FLAG, exit: NUMBER }),
  }),
});

const MESSAGES = list(
  v.object({
    info: v.object({
      role: v.string(),
      id: TEXT,
      sessionID: TEXT,
      summary: FLAG,
      error: ANY,
      finish: TEXT,
      time: shape({ created: NUMBER }),
      path: shape({ cwd: TEXT }),
      tokens: shape({ input: NUMBER, cache: shape({ read: NUMBER, write: NUMBER }) }),
    }),
    parts: list(PART),
  }),
);

type Message = Checked<typeof MESSAGES>[number];
type Part = Checked<typeof PART>;

interface SessionMessages {
  /** Oldest first, and not yet checked. */
  messages: unknown;
  id?: string;
  directory?: string;
  onlyNewest?: boolean;
  /** It is a subagent's, so what it was told is a task and not the user's words. */
  isOfSubagent?: boolean;
}

const TOOL_KINDS: ReadonlyMap<string, ToolKind> = new Map([
  ["read", "read"],
  ["write", "write"],
  ["edit", "edit"],
  ["apply_patch", "edit"],
  ["patch", "edit"],
  ["bash", "shell"],
  ["shell", "shell"],
  ["grep", "search"],
  ["glob", "search"],
  ["task", "agent"],
  ["subagent", "agent"],
  ["todowrite", "notes"],
]);

const FIELDS = {
  paths: ["filePath"],
  omitted: ["timeout", "replaceAll", "background", "task_id"],
  last: "oldString",
};
/** Tools whose results only acknowledge the call, or are instructions for the parent. */
const ACKNOWLEDGING = new Set(["write", "edit", "apply_patch", "patch", "todowrite", "skill"]);
const TASK_INPUT = shape({ prompt: TEXT, subagent_type: TEXT, task_id: TEXT });
const FEEDBACK = "The user rejected permission to use this specific tool call with the following feedback: ";
const ATTACHMENT = "Called the Read tool with the following input: ";
/** The first releases put this after a report, and nothing before it. */
const TASK_METADATA = /\s*<task_metadata>\nsession_id: \w+\n<\/task_metadata>$/;

/** Returns those of a list's items that are messages, of either version. */
export function checkMessages(messages: unknown): Message[] {
  return read(MESSAGES, Array.isArray(messages) ? messages.map(inShapeOfVersion1) : []);
}

/** An item's position is the index of its message. Of the message at `until`, the calls are left out. */
export function* readMessages(session: SessionMessages, until = Infinity): Generator<Item> {
  const messages = checkMessages(session.messages);
  const count = Array.isArray(session.messages) ? session.messages.length : 0;
  const gap = (reason: "oldest" | "damaged" | "foreign"): Item => ({
    kind: "gap",
    reason,
    mark: { position: 0 },
  });
  if (session.onlyNewest) yield gap("oldest");
  for (let lost = messages.length; lost < count; lost++) yield gap("damaged");
  if (count > 0 && messages.length === 0) yield gap("foreign");
  for (const [position, { info, parts: all }] of messages.slice(0, until + 1).entries()) {
    const parts = position < until ? all : all.filter(({ type }) => type !== "tool");
    // A fork gives its copies new ids and keeps their times, so the time is what shows a copy.
    const mark = { position, id: info.id, time: info.time.created, cwd: info.path.cwd ?? session.directory };
    const contents =
      info.role === "user" ? userContents(parts, session) : assistantContents({ info, parts }, position);
    for (const content of contents) yield { ...content, mark };
  }
}

/** Of the synthetic parts, only attached files and reports are conversation. The others are the host's or subrief's. */
function userContents(parts: readonly Part[], { id, isOfSubagent }: SessionMessages): Content[] {
  return parts.flatMap((part, index): Content[] => {
    if (part.type === "tool") return toolContents(part, "attached");
    const text = textOf(part);
    if (text === undefined) return [];
    if (!part.synthetic && isOfSubagent) return [{ kind: "message", content: { role: "task", text } }];
    if (!part.synthetic) {
      const { words, selection } = splitUserText(text);
      const said: Content[] = words ? [{ kind: "message", content: { role: "user", text: words } }] : [];
      return selection ? [...said, ...attached({ filePath: selection.path }, selection.lines)] : said;
    }
    const before = textOf(parts[index - 1]);
    if (before?.startsWith(ATTACHMENT)) return attached(parseObject(before.slice(ATTACHMENT.length)), text);
    // A wrapper that stands inside other tags is quoted, as by a brief.
    const wrapped = text.search(/<(?:task|subagent) /) === text.indexOf("<") ? unwrap(text) : undefined;
    if (wrapped?.state === "completed")
      return [
        { kind: "report", text: wrapped.report, arrived: { way: "notification", agentId: wrapped.agentId } },
      ];
    return id && text.includes(CONTRACT_MARK) ? [{ kind: "contract", agentId: id }] : [];
  });
}

/** Returns a file that came with the user's message, as the reading of it. */
function attached(input: unknown, output: string): Content[] {
  return toolContents(
    read(PART, { tool: "read", state: { status: "completed", input, output } }),
    "attached",
  );
}

function assistantContents({ info, parts }: Message, position: number): Content[] {
  const { input = 0, cache } = info.tokens;
  const usage = { freshTokens: input + (cache.write ?? 0), cachedTokens: cache.read ?? 0 };
  const contents = parts.flatMap((part, index): Content[] => {
    if (part.type === "tool") return toolContents(part, part.callID ?? `${position}.${index}`);
    const text = textOf(part);
    return text === undefined
      ? []
      : [{ kind: "message", content: { role: info.summary ? "summary" : "assistant", text } }];
  });
  // The host also writes assistant messages for the person's commands, and those have no step.
  if (parts.some(({ type }) => type === "step-start"))
    contents.unshift({ kind: "request", id: String(info.time.created ?? info.id), usage });
  return info.summary && !info.error ? [...contents, { kind: "compaction" }] : contents;
}

function textOf(part: Part | undefined): string | undefined {
  return part?.type === "text" && !part.ignored ? part.text : undefined;
}

/** Returns a call, its result if it has one, and any words in that result which are a subagent's or the user's. */
function toolContents({ tool = "", state }: Part, callId: string): Content[] {
  const { status, input = {}, metadata } = state;
  const failed = status === "error";
  const text = (failed ? state.error : state.output) ?? "";
  const said = (words: string): Content => ({
    kind: "message",
    content: { role: "user", tool, text: words },
  });
  if (tool === "question" && !failed) return [said(text)];

  const filePath = input.filePath ?? patchedFile(read(TEXT, input.patchText));
  const content = describeCall(
    { tool, toolKind: TOOL_KINDS.get(tool), input: filePath ? { ...input, filePath } : input },
    FIELDS,
  );
  // A call that was refused, or named an unknown type, started no agent.
  const isDelegation = content.toolKind === "agent";
  const wrapped = isDelegation ? unwrap(text) : undefined;
  const agentId = isDelegation ? (metadata.sessionId ?? wrapped?.agentId) : undefined;
  const {
    prompt: task = "",
    subagent_type: agentType = DEFAULT_AGENT_TYPE,
    task_id,
  } = read(TASK_INPUT, input);
  const call: Content = {
    kind: "call",
    callId,
    content,
    spawn: agentId ? { agentType, task, takesNoBrief: task_id === agentId } : undefined,
  };
  const result = (output?: string): Content => ({
    kind: "result",
    callId,
    output,
    failed: failed || (metadata.exit ?? 0) !== 0,
    started: agentId ? { agentId } : undefined,
  });
  // An empty report holds the place of one that is still to come, so that later ids do not change when it does.
  const report = (words = "", hasArrived = false): Content[] =>
    isDelegation
      ? [
          {
            kind: "report",
            text: words,
            arrived: hasArrived && agentId ? { way: "foreground", agentId, callId } : undefined,
          },
        ]
      : [];
  if (!failed && status !== "completed") return [call, ...report()];
  if (failed && text.startsWith(FEEDBACK))
    return [call, result("The user rejected this call."), said(text.slice(FEEDBACK.length))];
  if (failed) return [call, result(text), ...report()];
  if (!isDelegation)
    return [call, result(ACKNOWLEDGING.has(tool) ? "" : tool === "read" ? fileContent(text) : text)];
  const words = wrapped ? wrapped.state === "completed" && wrapped.report : text.replace(TASK_METADATA, "");
  return [call, result(), ...report(metadata.background ? "" : words || "", !metadata.background)];
}

/** Takes a file's lines out of the host's wrapper and reminders, and numbers them with a tab, as `cat -n` does. */
function fileContent(output: string): string {
  const start = /^(?:<path>.*<\/path>\n<type>file<\/type>\n<content>|Read file .*, lines \d+-\d+)\n/.exec(
    output,
  )?.[0].length;
  if (start === undefined) return output;
  // Every line of the file has a number, so the first blank line is the host's.
  const end = output.indexOf("\n\n", start);
  return output.slice(start, end < 0 ? undefined : end).replace(/^(\d+): /gm, "$1\t");
}

const REMINDER = /^<(system-reminder)()>/gm;
/** A plugin that writes in the user's place marks the whole message, with a comment or with its first words. */
const FROM_PLUGIN = /<!-- [A-Z_]{1,40}_INTERNAL_INITIATOR -->|^\s*\[SYSTEM (?:DIRECTIVE|REMINDER)\b/;
/** An editor that speaks the Agent Client Protocol sends a selection under a line with its file and line number. */
const SELECTION = /^\[((?:\/|[A-Za-z]:\/)[^\n]{1,1000}?)(?::\d+)?\]\n/m;

/** Splits a text of a user's message into their words, and the lines of any file that their editor added. */
function splitUserText(text: string): { words: string; selection?: { path: string; lines: string } } {
  if (FROM_PLUGIN.test(text)) return { words: "" };
  const own = splitFrames(text, REMINDER).filter((piece) => typeof piece === "string");
  const words = own.length > 1 ? own.join("").trim() : text;
  const match = SELECTION.exec(words);
  if (!match) return { words };
  const [heading, path = ""] = match;
  const lines = words.slice(match.index + heading.length);
  return { words: words.slice(0, match.index).trim(), selection: { path, lines } };
}
