// What passes between the plugin and the executable.

import type { Effect } from "../../../delegation/events.ts";

/** How the plugin reaches the executable: by its path, or by searching PATH and some folders. `install` writes it in. */
export type Launch = { binary: string; folders?: undefined } | { binary?: undefined; folders: string[] };

/** Where something happens: in the root conversation, at every depth, and below that in the subagent `callerId`. */
export interface Place {
  sessionId: string;
  callerId?: string;
}

/** A subagent's run, in its parent's place. */
export interface RunIds extends Place {
  agentId: string;
  agentType: string;
  callId: string;
}

/** A session's newest messages, in the host's own shape. */
export interface Messages {
  messages?: unknown[];
  onlyNewest?: boolean;
}

/** What is known of a call as its subagent starts. The messages are the parent's. */
export interface CallFacts extends Messages {
  task: string;
  description: string | undefined;
  isResumed: boolean;
  /** The permission rules in effect for the subagent, and for its parent, in the host's own shape. */
  rules: unknown[];
  parentRules: unknown[];
  /** Who serves the subagent's model, and its parent's. */
  provider: string | undefined;
  parentProvider: string | undefined;
}

/** A parent's model, and its use of that model's context. */
export interface Fill {
  context?: number;
  input?: number;
  output?: number;
  used: number | undefined;
  /** The subagents whose reports are on their way into it. */
  sharedBy: string[];
}

export interface Payloads {
  TaskCall: RunIds & CallFacts;
  TaskStart: RunIds;
  /** `messages` are the subagent's own. */
  TaskReport: RunIds &
    Messages & {
      report: string;
      status: "completed" | "failed" | "stopped";
      canSendBack: boolean;
      isBackground: boolean;
      fill: Fill | undefined;
    };
  UserPrompt: Place;
  FileRead: Place & { callId: string; content: string } & ({ path: string } | { command: string });
  Compacted: Place;
  PluginFault: Place & { message: string };
}

/** `brief` is all that follows the task. */
export type Answer = Pick<Effect, "notes" | "sendBack" | "report" | "notice"> & {
  brief?: string | undefined;
};
