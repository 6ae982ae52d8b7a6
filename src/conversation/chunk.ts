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
 * `user-shell` is a command that the user ran, or its output.
 */
export type ToolKind = "read" | "write" | "edit" | "shell" | "user-shell" | "search" | "agent";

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
  /** The call ended in an error. */
  failed?: boolean;
  /** The id of a later chunk that changed the file which this one shows. */
  changedIn?: number;
  /** The id of a later command, such as a pull, that may have changed that file without naming it. */
  mayBeChangedIn?: number;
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

const LABEL_PATH_CHARS = 200;

/** Returns the line that names a chunk. A subject is needed only where the text that opens with it was cut. */
export function label(chunk: Chunk, opensWithCut: boolean): string {
  const about = chunk.path?.slice(-LABEL_PATH_CHARS) ?? (opensWithCut ? chunk.subject : undefined);
  const words = [`#${chunk.id}`, chunk.role, chunk.tool, chunk.failed && "(failed)", about].filter(Boolean);
  if (chunk.changedIn !== undefined) words.push(`(out of date: changed in #${chunk.changedIn})`);
  if (chunk.mayBeChangedIn !== undefined) words.push(`(may be out of date: see #${chunk.mayBeChangedIn})`);
  return `[${words.join(" ").replace(/\s+/g, " ").toWellFormed()}]`;
}
