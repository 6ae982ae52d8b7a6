// What a host can tell subrief, and what subrief can ask of it, in no host's words.

import type { Workspace } from "../config/workspace.ts";
import type { Chunk, ConversationSource } from "../conversation/chunk.ts";
import type { Limits } from "../conversation/transcripts.ts";
import type { Unfinished } from "../report/wording.ts";

/** The conversation in which an event happens. */
export interface Session {
  id: string;
  /** The folder in which the agent works, if the host says. */
  cwd: string | undefined;
  /** subrief's folder for this conversation. */
  folder: string | undefined;
  /** An agent would have to ask before it read that folder, so it is not sent there. */
  isFolderClosed?: boolean;
  /** Where this project's reports go by default, if the conversation shows that better than the workspace does. */
  reportDir?: string | undefined;
}

/** What a host lets subrief do with a subagent's report. */
export interface Abilities {
  /** It offers the report for replacement on its way to the parent. */
  replaceReport: boolean;
  /** It raises `arrival` when the report reaches the root conversation. */
  seeArrival: boolean;
  /** It delivers only about this many characters. */
  cutAt?: number | undefined;
  /** The host's own command that shows the person a saved report, and sends it to no model. */
  showCommand?: string;
}

/** A subagent, as far as its host knows it. */
export interface Subagent {
  id: string;
  /** Blank if the host cannot tell, which happens when an agent is resumed. */
  type: string;
  can: Abilities;
  /** Ends the sentence "To resume it, …" for its parent. */
  howToResume: string;
  /** The tool call that started it. */
  callId?: string | undefined;
  /** The subagent that delegated to it, if the root conversation did not. */
  parentId?: string | undefined;
  /** Its call's description, from a host that still has it when the report comes. It is not redacted. */
  description?: string | undefined;
  /** What its parent has asked of it, oldest first, where that is known without reading its conversation. */
  tasks?: readonly string[] | undefined;
  /** Reads its own conversation, with any call that has no result yet. `toTheEnd` waits for what is yet to be written. */
  readChunks?(options?: { toTheEnd: boolean }): Promise<readonly Chunk[]>;
  /** Whether all of `texts` have entered its context. Undefined if the host has no evidence either way. */
  hasReceived?(texts: readonly string[]): boolean | undefined;
}

/** A parent starts a subagent, or gives one a further task. */
export interface Spawn {
  kind: "spawn";
  callId: string;
  /** The subagent that makes the call, if the root conversation does not. */
  callerId?: string | undefined;
  /** The new subagent, from a host that shows the call only once it has started. Its parent can then be told nothing. */
  agentId?: string;
  /** The host's name for the tool that was called. */
  tool: string;
  task: string;
  /** The parent's few words on the task, if the host asks for any. */
  description?: string | undefined;
  /** The type as the parent spelled it. */
  agentType: string;
  can: Abilities;
  /** How a brief can reach the subagent: in a rewritten task, or in a file that it is told to read. */
  channel: "prompt" | "file";
  /** The size of the files into which a brief is split, where a subagent reads less at once than is usual. */
  partBytes?: number;
  /** The most tokens that a brief may take, where a prompt that is too long fails the delegation. */
  maxBriefTokens?: number | undefined;
  /** Set if the work goes to another machine, either as a subagent or as a session of its own. */
  remote?: "agent" | "session" | undefined;
  /** The subagent is a fork or is being resumed, so it needs no brief. */
  hasContext: boolean;
  /** Finds the parent's conversation, once the host has written all of it. */
  findConversation(): Promise<ConversationSource | undefined>;
  /** Whether the subagent, or its parent, has a way to open a file. Without this, both have. */
  canReadFiles?(who: "subagent" | "parent", workspace: Workspace): Promise<boolean>;
  /** Finds what limits the text that the subagent may be sent. Without this, nothing does. */
  findLimits?(workspace: Workspace): Promise<Limits>;
}

/** A subagent starts, is resumed, or goes on after it waited for a child. */
export interface Start {
  kind: "start";
  agent: Subagent;
  /** Names the tool that opens a file, in a sentence for a subagent whose brief may be in one. */
  readTool?: string | undefined;
  /** The same as in `Report`. */
  turn?: string | undefined;
  /** Whether an earlier call was refused, so that no subagent will come for its brief. */
  wasRefused?(callId: string, callerId: string | undefined): boolean;
}

/** A subagent's text is on its way up. One report can raise this twice: as its agent stops, and as it is delivered. */
export interface Report {
  kind: "report";
  agent: Subagent;
  /**
   * - `stop`: its last message, as it stops.
   * - `handback`: the argument of a tool that hands the report back.
   * - `final`: what the host is about to deliver, now that the run is over.
   * - `message`: what it sends in the middle of a run.
   * - `pause`: it only waits for a child of its own, and will start again.
   */
  via: "stop" | "handback" | "final" | "message" | "pause";
  /** Undefined if the parent gets no text from here, as with structured output. */
  text: string | undefined;
  /** The answer to this event can put other text in its place. */
  isReplaceable?: boolean;
  /** Set if the answer to this event can make the subagent answer again. */
  sendBack?: SendBackTerms | undefined;
  unfinished?: Unfinished | undefined;
  room?: Room | undefined;
  /** Names the task that it answers, where the host can give an agent another task without raising `start`. */
  turn?: string | undefined;
}

interface SendBackTerms {
  /** Tells this attempt from the next, but not from the same attempt seen by a second hook. */
  attempt: string;
  /** The host shows the words that send it back this many times. */
  timesShown: number;
  /** Says why sending it back would be in vain, if it would. */
  obstacle?(workspace: Workspace): Promise<string | undefined>;
}

/** A parent's free context before it is compacted, in the model's own tokens. */
export interface Room {
  tokens: number;
  /** The agents whose reports will share it, this one among them. */
  sharedBy: readonly string[];
}

/** A parent hears back from its call, or gets a report from the background. */
export interface Arrival {
  kind: "arrival";
  callId: string | undefined;
  /** Undefined for a call that failed before it started any. */
  agent: Subagent | undefined;
  /** The subagent's own words. Undefined if the host only says that there are none, or that they came another way. */
  text?: string | undefined;
  /** The subagent is still at work, and its report will come later. */
  isLaunch?: boolean;
}

/** A parent can be told of its subagents. */
export interface ParentTurn {
  kind: "parentTurn";
  /** The subagent that is the parent, if the root conversation is not. */
  parentId: string | undefined;
  /** None of its calls is under way, so no result of one is still to come. */
  isIdle: boolean;
  /** Returns the name by which it knows a subagent, where that is not the id. */
  nameOf?(agentId: string): string | undefined;
}

/** An agent opens what may be its brief, or has read what may be a saved report. */
export interface Read {
  kind: "read";
  /** The subagent that reads, if the root conversation does not. */
  readerId: string | undefined;
  callId: string | undefined;
  target: { path: string } | { command: string };
  /** What it was shown. Undefined if it is only about to read. */
  content: string | undefined;
  /** Finds the call that started the reader. */
  findOwnCall?(): string | undefined;
}

/** The root conversation has been compacted, and may have lost the paths of saved reports. */
interface Compacted {
  kind: "compacted";
}

export type HookEvent = Spawn | Start | Report | Arrival | ParentTurn | Read | Compacted;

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
  /** Asks the host to offer this subagent's report for replacement. */
  takesReport?: boolean;
  /** One line for the person, which no model may see. */
  notice?: string | undefined;
  /** The same for a fault that the person must mend, which is worth showing on every route. */
  warning?: string | undefined;
}
