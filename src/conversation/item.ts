// What a host's one reader yields. Briefs, `audit` and `stats` all work from these, and know no host's format.

import type { ChunkContent } from "./chunk.ts";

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

/** Where in a transcript an item stands. */
export interface Mark {
  /** Rises through the transcript. */
  position: number;
  /** The same for a copy of the record in another transcript, if the host gives ids. */
  id?: string | undefined;
  /** Milliseconds since 1970. */
  time?: number | undefined;
  cwd?: string | undefined;
  /** The record is a subagent's, although it lies in its parent's file. */
  isOfSubagent?: boolean;
}

/** What a call that starts a subagent asks for. */
export interface Asked {
  agentType: string;
  /** What the parent wrote, before any hook added to it. */
  task: string;
  /** The subagent has its context already, as a fork does, or runs on another machine. */
  takesNoBrief: boolean;
  /** The same as in `Limits`. */
  declinesContext?: boolean;
}

/** What the result of such a call says of its subagent. */
export interface Started {
  agentId: string;
  agentType?: string | undefined;
  /** The prompt as hooks left it, if the result repeats it. */
  prompt?: string | undefined;
}

/** How a report reached its parent. */
export interface Arrived {
  way: ArrivalWay;
  agentId: string;
  callId?: string | undefined;
}

/** The input of one request to a model, as its API counted it. */
export interface Usage {
  /** What was not read from the cache. */
  freshTokens: number;
  cachedTokens: number;
}

/** An item that has no place yet. */
export type Content =
  | { kind: "message"; content: ChunkContent }
  /** A tool call. Its `content` opens a chunk, to which the result adds its `output`. */
  | { kind: "call"; callId: string; content?: ChunkContent; spawn?: Asked | undefined }
  | {
      kind: "result";
      callId: string;
      output?: string | undefined;
      /** Undefined for a command that was only started, and runs on in the background. */
      failed: boolean | undefined;
      started?: Started | undefined;
    }
  /** Another agent's words. Without `arrived`, they did not come up from a subagent of this one. */
  | { kind: "report"; text: string; label?: string | undefined; arrived?: Arrived | undefined }
  /** The model answered. A request may come a second time under its id, with its usage. */
  | { kind: "request"; id: string; usage?: Usage | undefined }
  /** A subagent was told subrief's contract. */
  | { kind: "contract"; agentId: string }
  | { kind: "compaction" }
  /** The user took back what stands at some earlier positions. */
  | { kind: "rewind"; takesBack(position: number): boolean }
  /** Something was not read: a `damaged` or `overlong` line, the `oldest` part, or a `foreign` file altogether. */
  | { kind: "gap"; reason: "damaged" | "overlong" | "oldest" | "foreign" };

export type Item = Content & { mark: Mark };

/**
 * The part of a transcript to read. By default that is what its agent has seen: inherited history too, within the
 * limit on size, and with the turns that were taken back marked.
 */
export interface View {
  /** Reads all that the transcript itself records and nothing else, however large it is. */
  isOwn?: boolean;
  /** Reads the conversation as it stood at this position. */
  until?: number;
}

/** Of a larger transcript, only the newest part goes into a brief. */
export const MAX_TRANSCRIPT_BYTES: number = 256 * 1024 * 1024;

/** A replay reads no more than this before its call, which bounds the memory that an audit takes. */
const REPLAYED_BYTES = 8 * 1024 * 1024;

/** Returns the byte of a file from which a conversation is read as it stood at the byte `until`. */
export function startOfReplay(until: number): number {
  return Math.max(0, until - REPLAYED_BYTES);
}
