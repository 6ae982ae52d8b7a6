// What `audit` needs from a host's transcripts. A transcript is one agent's conversation, and its path is
// any name that the host's `scan` understands: a host with one database can name each conversation in it.

import type { Workspace } from "../config/workspace.ts";
import type { ConversationSource } from "../conversation/chunk.ts";
import type { Arrival } from "../delegation/events.ts";
import { errorMessage } from "../system/errors.ts";

export interface AuditedTranscripts {
  /** Tells `listener` what a transcript shows of delegation. Returns the number of lines that could not be read. */
  scan(path: string, listener: DelegationListener): number;
  /** Returns a name that a conversation's transcript shares with those of its subagents. */
  conversationOf(path: string): string;
  /** Finds the files that define custom agents for a conversation held in `cwd`, by agent type. */
  definitionsAt(cwd: string, workspace: Workspace): ReadonlyMap<string, { path: string }>;
  /** Whether the host can put a digest in a report's place. If it cannot, a long report is sent back. */
  canReplaceReports: boolean;
}

export interface TranscriptFile {
  path: string;
  bytes: number;
  modified: number;
}

export interface Unreadable {
  path: string;
  reason: string;
}

export interface FoundTranscripts {
  /** The oldest comes first, so that a record is met in its own conversation before any that repeats it. */
  files: TranscriptFile[];
  unreadable: Unreadable[];
}

/**
 * The ways in which a report reaches its parent, as `audit --json` names them. `teammate` is the last text of an
 * agent that lives on between tasks, and `message` is anything that an agent sends its parent while it works.
 */
export const ARRIVAL_WAYS = [
  "foreground",
  "notification",
  "handback",
  "taskOutput",
  "teammate",
  "message",
] as const;
export type ArrivalWay = (typeof ARRIVAL_WAYS)[number];

/** A report in a parent's transcript. */
export interface SeenReport extends Arrival {
  route: ArrivalWay;
  callId?: string | undefined;
}

/** A call in a transcript that started a subagent. */
export interface SeenCall {
  callId: string;
  agentId: string;
  agentType: string | undefined;
  hasContract: boolean;
  /** The transcript ends before the call's result. It would have had a brief, but is not counted as a delegation. */
  isUnanswered?: boolean;
  /** No brief goes to this subagent: it has its context already, as a fork does, or runs on another machine. */
  takesNoBrief?: boolean;
  /** What the parent wrote, before any hook added to it. It is empty if the transcript does not say. */
  task: string;
  /**
   * Opens the parent's conversation as it stood at this call. It is called after the scan and only for a sample
   * of the calls, so it should hold a position and no text. Without it, no brief is replayed for the call.
   */
  openConversation: (() => ConversationSource) | undefined;
  /** About how many bytes reading that conversation takes, if the host knows. It bounds the sample. */
  conversationBytes?: number;
}

/** Where in a transcript something happened. */
export interface Mark {
  uuid: string;
  /** Milliseconds since 1970, if the record says. */
  time: number | undefined;
  cwd: string;
  /** The record is a subagent's, although it lies in its parent's file. */
  isOfSubagent: boolean;
}

export interface DelegationListener {
  /** Comes at the end of the file, since a result may precede its call. */
  delegation(call: SeenCall, mark: Mark): void;
  report(report: SeenReport & { text: string }, mark: Mark): void;
  /** This subagent was told the contract as it started. */
  contract(agentId: string): void;
  /** The model answered a request. One answer may be spread over several records. */
  request(id: string, isOfSubagent: boolean): void;
  compaction(isOfSubagent: boolean): void;
  progress(offset: number): void;
}

/** Describes a file that could not be read, without repeating its path in the reason. */
export function unreadable(path: string, error: unknown): Unreadable {
  const reason = errorMessage(error)
    .replace(`${path} is `, "")
    .replace(/, \w+ '.*$/s, "");
  return { path, reason };
}
