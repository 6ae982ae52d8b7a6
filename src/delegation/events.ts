// What a host can tell subrief, and what subrief can ask of it, in no host's words.

import type { Workspace } from "../config/workspace.ts";
import type { ConversationSource } from "../conversation/chunk.ts";
import type { ReportEntry } from "../ledger/entry.ts";

/** The conversation in which an event happens. */
export interface Session {
  id: string;
  /** The folder in which the agent works, if the host says. */
  cwd: string | undefined;
  /** subrief's folder for this conversation, which every agent in it may read without a prompt. */
  folder: string | undefined;
}

/** A subagent, as far as its host knows it. */
export interface Subagent {
  id: string;
  /** Blank if the host cannot tell, which happens when an agent is resumed. */
  type: string;
  /** The tool call that started it. */
  callId?: string | undefined;
  /** The subagent that delegated to it, if the root conversation did not. */
  parentId?: string | undefined;
  /** Whether all of `texts` have entered its context. Undefined if the host has no evidence either way. */
  hasReceived?(texts: readonly string[]): boolean | undefined;
}

/** A parent is about to start a subagent. */
export interface Delegating {
  kind: "delegating";
  callId: string;
  /** The host's name for the tool that was called. */
  tool: string;
  task: string;
  /** The type as the parent spelled it. */
  agentType: string;
  /** How a brief can reach the subagent: in a rewritten task, or in a file that it is told to read. */
  channel: "prompt" | "file";
  /** Set if the work goes to another machine, either as a subagent or as a session of its own. */
  remote?: "agent" | "session" | undefined;
  /** Finds the parent's conversation, once the host has written all of it. */
  findConversation(): Promise<ConversationSource | undefined>;
  canReadFiles(workspace: Workspace): Promise<boolean>;
}

/** A subagent starts, is resumed, or goes on after it waited for a child. */
export interface Starting {
  kind: "starting";
  agent: Subagent;
  /** It is a fork, so it has its parent's conversation already. */
  inheritsContext: boolean;
  /** How to name the tool that opens a file, in a sentence for the subagent. */
  readTool: string;
}

/** A subagent is about to open a file that may be its brief. */
export interface OpeningFile {
  kind: "opening-file";
  agentId: string;
  path: string;
  findCallId(): string | undefined;
}

/** A subagent stops or hands in a report, and can still be sent back. */
export interface Reporting {
  kind: "reporting";
  agent: Subagent;
  /** Whether the report is the agent's last message or the argument of a tool that hands it back. */
  via: ReportEntry["route"];
  /** Undefined if it has no text, as with structured output. */
  report: string | undefined;
  /** Tells this attempt from the next, but not from the same attempt seen by a second hook. */
  attempt: string;
  /** The host shows the words that send it back this many times. */
  timesShown: number;
  /** The host says that some hook may have sent it back already. */
  mayBeRetry: boolean;
  /** It is one of the host's own helpers, unless subrief saw it start. */
  mayBeHelper: boolean;
  /** It only pauses for a child of its own: nobody sees this message, and it will start again. */
  isWaiting: boolean;
  /** Whether the parent will get this text. The host may look harder for a long one. */
  willBeDelivered(isLong: boolean): boolean;
}

/** A call has started or resumed its subagent, and has returned without a report. */
export interface Launched {
  kind: "launched";
  agent: Subagent;
  callId: string | undefined;
  /** The subagent that made the call, if the root conversation did not. */
  callerId: string | undefined;
  /** The report will come later as a message. */
  inBackground: boolean;
}

/** A call has waited for its subagent, and now returns. */
export interface Returned {
  kind: "returned";
  agent: Subagent;
  callId: string | undefined;
  report: string | undefined;
  isReplaceable: boolean;
}

/** A call has failed, and its parent gets only an error. The host knows either the call or its agent. */
export type Failed = { kind: "failed"; callId: string | undefined; agentId?: string };

/** A report as it reached the parent. */
export interface Arrival {
  agentId: string;
  /** The subagent's own words. Undefined if the host only says that there are none, or that they came another way. */
  text: string | undefined;
}

/** Reports of background agents reach the root conversation. */
export type Arrived = { kind: "arrived"; arrivals: readonly Arrival[] };

/** The user has written something. */
type Prompted = { kind: "prompted" };

/** An agent has read a file that may be a saved report. */
export type FileRead = { kind: "file-read"; callId: string | undefined; path: string; content: string };

export type HookEvent =
  | Delegating
  | Starting
  | OpeningFile
  | Reporting
  | Launched
  | Returned
  | Failed
  | Arrived
  | Prompted
  | FileRead;

/** What subrief asks of the host. There is no way to spell "allow", because subrief never grants a permission. */
export interface Effect {
  /** Lines for the context of the agent that the event concerns. They hold only subrief's own words and paths. */
  notes?: readonly string[];
  /** The task to use in place of the one that the parent wrote. */
  task?: string | undefined;
  /** The words with which to send a report back. */
  sendBack?: string | undefined;
  /** The text to deliver in place of the report. */
  report?: string | undefined;
}
