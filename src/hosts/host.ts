import type { HostFolders, Workspace } from "../config/workspace.ts";
import type { Transcripts } from "../conversation/transcripts.ts";
import type { Abilities, Effect, HookEvent, Session } from "../delegation/events.ts";
import type { Registrar } from "../setup/registrar.ts";
import type { JsonObject } from "../system/json.ts";
import type { Env } from "../system/process.ts";

/** All that differs between hosts. The larger parts are loaded on demand, so that a hook never pays for them. */
export interface Host {
  /** The value of `--host` that chooses it. */
  name: string;
  /** Its name for a person, such as "Claude Code". */
  title: string;
  folders: HostFolders;
  /** The variable that moves the folder of its conversations. */
  folderVariable: string;
  /** What it lets subrief do with a report when it is set up in full. An event can say less of its own agent. */
  can: Abilities;
  /** The values that `subrief hook --event` takes. */
  events: readonly string[];
  findWorkspace(env: Env, cwd: string): Workspace;
  /** Checks a hook's payload. Returns undefined if this host did not send it, or if another route has claimed it. */
  decode(eventName: string, payload: JsonObject, env: Env): Exchange | undefined;
  /** Whether it sent this payload to a hook that names no host. Some hosts load the default host's hooks. */
  recognizes?(payload: JsonObject, env: Env): boolean;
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
  /** Says what has happened, in order. It may read the host's files. */
  readEvents(known: Known): Promise<HookEvent[]>;
  /** Returns the JSON that asks the host for `effect`, or undefined if there is nothing to ask. */
  encode(effect: Effect): JsonObject | undefined;
}

/** What subrief remembers, for a payload that means one thing or another by what came before it. */
export interface Known {
  hasStarted(agentId: string): boolean;
  /** Whether the end of its current run has been seen. */
  hasStopped(agentId: string): boolean;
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
  delivered: string;
}
