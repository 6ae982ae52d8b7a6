import type { AuditedTranscripts, FoundTranscripts } from "../audit/transcripts.ts";
import type { Workspace } from "../config/workspace.ts";
import type { ConversationSource } from "../conversation/chunk.ts";
import type { Effect, HookEvent, Session } from "../delegation/events.ts";
import type { ModelRequest } from "../ledger/re-reading.ts";
import type { Registrar } from "../setup/registrar.ts";
import type { JsonObject } from "../system/json.ts";
import type { Env } from "../system/process.ts";

/** All that differs between clients. The larger parts are loaded on demand, so that a hook never pays for them. */
export interface Host {
  /** The value of `--host` that chooses it. */
  name: string;
  /** Its name for a person, such as "Claude Code". */
  title: string;
  /** The variable that moves its config folder. */
  folderVariable: string;
  /** The values that `subrief hook --event` takes. */
  events: readonly string[];
  findWorkspace(env: Env, cwd: string): Workspace;
  /** Checks a hook's payload. Returns undefined if this host did not send it, or if another route has claimed it. */
  decode(eventName: string, payload: JsonObject, env: Env): Exchange | undefined;
  /** Whether it sent this payload to a hook that names no host. Some hosts load the default host's hooks. */
  recognizes?(payload: JsonObject, env: Env): boolean;
  /** Stands in for `decode` on a payload that it has recognized. The default host's hooks may get fewer events than its own. */
  decodeAdopted?: Host["decode"];
  loadRegistrar(): Promise<Registrar>;
  loadTranscripts(): Promise<Transcripts>;
  /** Plays the host's part in one delegation against this executable's own hook, in an empty `folder`. Only the default host needs it. */
  playDemo?(sample: DemoSample, folder: string): Promise<DemoOutcome>;
}

/** One payload from a host, and the way to answer it. */
export interface Exchange {
  session: Session;
  /** The way by which it came, as one of the names in the registrar's `routes`. */
  route: string;
  /** Says what has happened, or undefined if it is nothing that subrief acts on. It may read the host's files. */
  readEvent(): Promise<HookEvent | undefined>;
  /** Returns the JSON that asks the host for `effect`, or undefined if there is nothing to ask. */
  encode(effect: Effect): JsonObject | undefined;
}

/** A host's past conversations, for `audit`, `preview` and `reports`. */
export interface Transcripts extends AuditedTranscripts {
  /** Lists the paths that hold this project's transcripts. */
  ofProject(workspace: Workspace): string[];
  /** Finds the transcripts at or under `paths`, each once. */
  find(paths: readonly string[]): FoundTranscripts;
  /** Finds the transcript of the session that this process runs in, or else the project's newest. */
  current(env: Env, workspace: Workspace): CurrentTranscript | undefined;
  open(path: string): ConversationSource;
  /** Lists subrief's folder in each of this project's conversations. */
  sessionFolders(workspace: Workspace): string[];
  /** Lists the model requests of a conversation or of one of its subagents. Undefined if that transcript is gone. */
  requests?(
    workspace: Workspace,
    ids: { session: string; agentId: string | undefined },
  ): ModelRequest[] | undefined;
  /** The variable that names the session in which a command runs. */
  sessionVariable: string;
  /** The largest transcript, and the longest line, that are read whole. */
  limits: { fileBytes: number; lineBytes: number };
}

export interface CurrentTranscript {
  path: string;
  foundBy: "session" | "newest";
}

export interface DemoSample {
  conversation: readonly ({ user: string } | { command: string; output: string })[];
  task: string;
  longReport: string;
  reportBudget: number;
}

/** What the hooks answered at each step of the sample delegation. */
export interface DemoOutcome {
  transcript: string;
  prompt: string;
  digest: string;
}
