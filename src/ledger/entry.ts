/** The format of a ledger line. */
export const LEDGER_VERSION = 1;

/** A brief that was built for a delegation. */
export interface BriefEntry {
  kind: "brief";
  agentType: string;
  toolUseId: string;
  route: "prompt" | "file";
  /** All that the brief adds to the subagent's context. */
  tokens: number;
  budget: number;
  chunks: number;
  keptChunks: number;
  milliseconds: number;
  ranker: "local" | "jev";
  /** Why the local ranker stood in for the configured one. */
  fallback?: string;
  remote?: RemoteUsage;
}

export interface RemoteUsage {
  calls: number;
  windows: number;
  blockedChunks: number;
  inputTokens: number;
}

/** Whether a brief was found in its subagent's transcript when that stopped. */
export interface DeliveryEntry {
  kind: "delivery";
  agentId: string;
  agentType: string;
  toolUseId: string;
  arrived: boolean;
}

/**
 * A report that the guard measured.
 * - `passed`: within the budget.
 * - `digested`: over it, saved at `path` and replaced by a digest of `deliveredTokens`.
 * - `sent-back`: over it, saved at `path` and sent back.
 * - `second`: the answer that followed, delivered whatever its size.
 * - `let-through`: over the budget but not sent back, for `reason`.
 */
export interface ReportEntry {
  kind: "report";
  agentId: string;
  agentType: string;
  /** `final` is a report that the host offered for replacement, and `message` such a text in the middle of a run. */
  route: "stop" | "handback" | "final" | "message";
  fate: "passed" | "digested" | "sent-back" | "second" | "let-through";
  tokens: number;
  passTokens: number;
  path?: string;
  reason?: string;
  deliveredTokens?: number;
}

/** What reached the parent of a report that was saved. */
export interface ArrivalEntry {
  kind: "arrival";
  agentId: string;
  agentType: string;
  firstTokens: number;
  /** The report's text as the parent got it; 0 if none came. */
  deliveredTokens: number;
  passTokens: number;
  /** subrief put a digest in the report's place. */
  replaced: boolean;
  /** Where the replaced text is saved. */
  path?: string;
}

/** Words of subrief's own that entered a model's context. */
export interface NoteEntry {
  kind: "note";
  agentType: string;
  about: "contract" | "send-back" | "brief" | "report";
  to: "parent" | "subagent";
  tokens: number;
}

/** A model opened a saved report with its host's tool for reading files. */
interface ReadBackEntry {
  kind: "read-back";
  /** The type of the agent that wrote the report. */
  agentType: string;
  path: string;
  tokens: number;
}

/** A failure that a hook swallowed, or a config value that it passed over. */
export interface ErrorEntry {
  kind: "error";
  event: string;
  during: "hook" | "config" | "brief" | "report";
  message: string;
}

/** Sizes, ids and paths only: never transcript or report text. */
export type Entry =
  BriefEntry | DeliveryEntry | ReportEntry | ArrivalEntry | NoteEntry | ReadBackEntry | ErrorEntry;

export interface EntrySource {
  session: string;
  /** The project's root folder. */
  project: string;
  /** The value of `--host`. The default host's lines have none. */
  host?: string | undefined;
  /** The subagent and the call that the event was about, and the subagent that delegated, as far as they were known. */
  agentId?: string | undefined;
  toolUseId?: string | undefined;
  parentId?: string | undefined;
}

/** An entry as it is stored. `ts` is an ISO 8601 time in UTC. */
export type LedgerLine = Entry & EntrySource & { v: number; ts: string };
