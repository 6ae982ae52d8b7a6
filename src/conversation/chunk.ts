import { isObject, type JsonObject } from "../system/json.ts";
import { read, TEXT } from "../system/shape.ts";

/**
 * Whose words a chunk holds.
 * - `user`: typed by the user, or their answer to a question.
 * - `task`: in a subagent's transcript, what its parent asked of it.
 * - `tool`: a call with its result, a command that the user ran, or an attached file.
 * - `report`: what another agent sent.
 * - `summary`: what the host wrote at a compaction.
 */
export const ROLES = ["user", "task", "assistant", "tool", "report", "summary"] as const;
export type Role = (typeof ROLES)[number];

/**
 * What a tool does, whatever its host calls it. `write` replaces a whole file, and `edit` a part of one.
 * `user-shell` is a command that the user ran, or its output, and `notes` keeps the agent's own list of things to do.
 */
export const TOOL_KINDS = [
  "read",
  "write",
  "edit",
  "shell",
  "user-shell",
  "search",
  "agent",
  "notes",
] as const;
export type ToolKind = (typeof TOOL_KINDS)[number];

/** One message, or one tool call with its result. */
export interface Chunk {
  /** Rises through the transcript, with gaps, and stays the same as the transcript grows. */
  id: number;
  role: Role;
  /** The host's name for the tool, which only labels show. */
  tool?: string;
  toolKind?: ToolKind;
  /** The file that the tool read or changed. */
  path?: string;
  /** What a call without a file was about, such as its command. The text begins with it. */
  subject?: string;
  /** Whether the call ended in an error. It is undefined while the call has no result. */
  failed?: boolean;
  /** The id of a later chunk that changed the file which this one shows. */
  changedIn?: number;
  /** The id of a later command, such as a pull, that may have changed that file without naming it. */
  mayBeChangedIn?: number;
  /** The subagent that wrote this report, or that this call started. */
  agentId?: string;
  /** The saved report whose text stands here, in the place of what the parent got. */
  savedAt?: string;
  text: string;
}

/** A chunk that has no id yet. */
export type ChunkContent = Omit<Chunk, "id">;

/** What one agent has seen and said, as a host's reader gives it. */
export interface Conversation {
  chunks: Chunk[];
  /** Where the agent last worked, which is where its subagents start. */
  workingFolder: string | undefined;
  /** A limit left the oldest part out. */
  onlyNewest: boolean;
  /** The number of records that were skipped for being too long. */
  longLines: number;
  /** The source has content, and none of it is in this host's format. */
  isForeign: boolean;
}

/** A conversation that has been found and not yet read. */
export interface ConversationSource {
  /** Throws if it cannot be read. */
  read(): Conversation;
  /** The name of the folder that holds subrief's folder for this conversation. */
  sessionName: string;
  archivePath: string;
  /** A value that is the same only for calls whose parent had seen the same things. With it, calls that start together share one reading. */
  revision?(): string;
}

/** Whether a chunk holds the words of whoever set this agent its work. */
export function isRequest({ role }: Chunk): boolean {
  return role === "user" || role === "task";
}

/** Whether a chunk is the output of a command that the user ran, which stands in the chunk before it. */
export function isUserOutput({ toolKind, subject }: Chunk): boolean {
  return toolKind === "user-shell" && subject === undefined;
}

const LABEL_PATH_CHARS = 200;

/** Returns the line that names a chunk. A subject is needed only where the text that opens with it was cut. */
export function label(chunk: Chunk, opensWithCut: boolean): string {
  const about = chunk.path?.slice(-LABEL_PATH_CHARS) ?? (opensWithCut ? chunk.subject : undefined);
  const words = [`#${chunk.id}`, chunk.role, chunk.tool, chunk.failed && "(failed)", about].filter(Boolean);
  if (chunk.changedIn !== undefined) words.push(`(out of date: changed in #${chunk.changedIn})`);
  if (chunk.mayBeChangedIn !== undefined) words.push(`(may be out of date: see #${chunk.mayBeChangedIn})`);
  return `[${words.join(" ").replace(/\s+/g, " ").toWellFormed()}]`;
}

/** Returns words for a chunk's label. A label is not redacted, so it takes only the short, plain start of a name. */
export function labelled(preposition: string, name = ""): string | undefined {
  const plain = /^[\p{L}\p{N}_.-]{1,24}/u.exec(name)?.[0];
  return plain && `${preposition} ${plain}`;
}

const DEEPEST_INPUT = 8;

/** How a host names the fields of its tools' input. */
interface Spelling {
  /** Those that name the file which a tool reads or changes. */
  paths: readonly string[];
  /** Those that steer a tool or its display, and say nothing about the work. */
  omitted: readonly string[];
  /** The one with an edit's old text. It goes last, so that a cut takes what is no longer in the file. */
  last: string;
}

/** Returns a call as the opening of its chunk. */
export function describeCall(
  { tool, toolKind, input }: { tool: string; toolKind: ToolKind | undefined; input: JsonObject },
  spelling: Spelling,
): ChunkContent {
  const call = { role: "tool", tool, toolKind } as const;
  const path = spelling.paths.map((field) => read(TEXT, input[field])).find(Boolean);
  const command = read(TEXT, input.command);
  if (toolKind === "shell" && command !== undefined)
    return { ...call, subject: command, text: `$ ${command}` };
  if (toolKind === "read" && path) return { ...call, path, text: "" };
  const text = spellFields(input, { ...spelling, omitted: [...spelling.paths, ...spelling.omitted] });
  return path ? { ...call, path, text } : { ...call, subject: text.split("\n", 1)[0], text };
}

/** Spells a tool's input as a line for each field. Strings are given as written, not as JSON, so that they can be quoted. */
function spellFields(input: JsonObject, { omitted, last }: Spelling): string {
  const linesOf = (value: unknown, depth: number, name?: string): string[] => {
    if (depth > DEEPEST_INPUT || value === null || value === "") return [];
    // Kept on one line, a list of arguments reads as a command, and `--password` still gives away the next word.
    if (Array.isArray(value) && isArgumentList(value)) return [`${name}: ${value.join(" ")}`];
    if (Array.isArray(value)) return value.flatMap((item) => linesOf(item, depth + 1, name));
    if (!isObject(value)) return [`${name}: ${value}`];
    const fields = Object.entries(value).sort(([a], [b]) => Number(a === last) - Number(b === last));
    return fields.flatMap(([key, item]) => (omitted.includes(key) ? [] : linesOf(item, depth + 1, key)));
  };
  return linesOf(input, 0).join("\n");
}

function isArgumentList(items: readonly unknown[]): boolean {
  return items.every((item) => typeof item === "string") && items.some((item) => /^--?\w/.test(item));
}
