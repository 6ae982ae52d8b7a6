// What a host can tell subrief, and what subrief can ask of it, in no host's words.

import type { Workspace } from "../config/workspace.ts";
import type { ConversationSource } from "../conversation/chunk.ts";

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
  /** The subagent that delegated to it. The root conversation is named only by a host that raises `listening`. */
  parentId?: string | undefined;
  /** Its call's description, from a host that still has it when the report comes. It is not redacted. */
  description?: string | undefined;
  /** Reads what its parent has asked of it, oldest first, with any brief still attached. */
  readTasks?(): Promise<string[]>;
  /** Whether all of `texts` have entered its context. Undefined if the host has no evidence either way. */
  hasReceived?(texts: readonly string[]): boolean | undefined;
}

/** A parent is about to start a subagent. */
export interface Delegating {
  kind: "delegating";
  callId: string;
  /** The subagent that makes the call, if the root conversation does not. */
  callerId?: string | undefined;
  /** The host's name for the tool that was called. */
  tool: string;
  task: string;
  /** The parent's few words on the task, if the host asks for any. */
  description?: string | undefined;
  /** The type as the parent spelled it. */
  agentType: string;
  /** How a brief can reach the subagent: in a rewritten task, or in a file that it is told to read. */
  channel: "prompt" | "file";
  /** The size of the files into which a brief is split, where a subagent reads less at once than is usual. */
  partBytes?: number;
  /** Set if the work goes to another machine, either as a subagent or as a session of its own. */
  remote?: "agent" | "session" | undefined;
  /** The subagent is a fork or is being resumed, so it needs no brief. */
  hasContext?: boolean;
  /** The host will offer its report for replacement, if `takesReport` in the effect asks for that. */
  canReplaceReport?: boolean;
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
  /** The host will offer its report for replacement. */
  canReplaceReport?: boolean;
  /** The call that started it, from a host that lets a brief be built only now. Its channel is `file`. */
  delegation?: Delegating | undefined;
  /** The same as in `Reporting`. */
  turn?: string | undefined;
  /** The same as in `Listening`. */
  hearsLate?: boolean;
  /** The same as in `Reporting`. */
  cutAt?: number | undefined;
  /** Whether an earlier call was refused, so that no subagent will come for its brief. */
  wasRefused?(callId: string, callerId: string | undefined): boolean;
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
  via: "stop" | "handback";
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
  /** The host delivers only about this many characters, and raises no event when they arrive. */
  cutAt?: number | undefined;
  /** The host raises no event when the report arrives, although it delivers all of it. */
  arrivesUnseen?: boolean;
  /** Names the task that it answers, where the host can give an agent another task without raising `starting`. */
  turn?: string | undefined;
  /** Whether the agent has used up its turns, so that it could not answer again. */
  isLastTurn?(workspace: Workspace): Promise<boolean>;
  /** Whether the parent will get this text. The host may look harder for a long one. */
  willBeDelivered(isLong: boolean): boolean;
}

/** A parent's free context before it is compacted, in the model's own tokens, and how many reports will share it. */
export interface Room {
  tokens: number;
  reports: number;
}

/** A text is on its way up from a subagent, and can be replaced with no further turn. */
export interface Delivering {
  kind: "delivering";
  agent: Subagent;
  report: string;
  /** It is a message in the middle of a run, and not the report that ends one. */
  isMessage?: boolean;
  /** The host delivers only about this many characters of it, or of its replacement. */
  cutAt?: number | undefined;
  /** Each measure of the room that the host has. The tightest one decides. */
  rooms: readonly Room[];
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
  callerId?: string | undefined;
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

/** An agent, or the root conversation, can now be told of its subagents' reports, whose arrival raises no event. */
export interface Listening {
  kind: "listening";
  /** The `parentId` of its subagents. */
  agentId: string;
  /** The host may give subrief no other way to reach it before those reports come. */
  hearsLate?: boolean;
  /** Returns the name by which it knows a subagent, where that is not the id. */
  nameOf?(agentId: string): string | undefined;
  /** What it has just read. */
  read?: FileRead | undefined;
}

/** The root conversation has been compacted, and may have lost the paths of saved reports. */
type Compacted = { kind: "compacted" };

/** An agent has read a file that may be a saved report. */
export type FileRead = {
  kind: "file-read";
  callId: string | undefined;
  callerId?: string | undefined;
  path: string;
  content: string;
};

export type HookEvent =
  | Delegating
  | Starting
  | OpeningFile
  | Reporting
  | Delivering
  | Launched
  | Returned
  | Failed
  | Arrived
  | Prompted
  | Listening
  | Compacted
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
  /** Asks the host to raise `delivering` for this subagent's report. */
  takesReport?: boolean;
  /** One line for the person, which no model may see. */
  notice?: string | undefined;
}
