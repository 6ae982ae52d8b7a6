import { type Config, loadConfig, settingsFor } from "../config/load-config.ts";
import type { AgentSettings } from "../config/settings.ts";
import type { Workspace } from "../config/workspace.ts";
import type { Entry, ErrorEntry, NoteEntry } from "../ledger/entry.ts";
import { errorMessage } from "../system/errors.ts";
import type { Env } from "../system/process.ts";
import { countTokens } from "../system/text.ts";
import type { Session } from "./events.ts";
import { Journal } from "./journal.ts";
import { Runs } from "./runs.ts";

const MAX_MESSAGE_CHARS = 500;

interface ContextOptions {
  /** The host's name for the event, which goes into the ledger with any error. */
  eventName: string;
  env: Env;
  session: Session;
  workspace: Workspace;
  /** The hook was registered by the plugin, which turns subrief on without a config. */
  plugin: boolean;
}

/** All that the answer to one event may use: the config, the folders, the runs, and the lines for the ledger. */
export class EventContext {
  readonly eventName: string;
  readonly env: Env;
  readonly session: Session;
  readonly workspace: Workspace;
  readonly config: Config;
  readonly runs: Runs;
  readonly journal: Journal;
  readonly entries: Entry[] = [];

  constructor({ eventName, env, session, workspace, plugin }: ContextOptions) {
    this.eventName = eventName;
    this.env = env;
    this.session = session;
    this.workspace = workspace;
    this.config = loadConfig(env, workspace, { plugin });
    this.runs = new Runs(workspace.dataDir, session);
    this.journal = new Journal(workspace.dataDir, session.id);
  }

  settingsFor(agentType: string): AgentSettings {
    return settingsFor(this.config, agentType);
  }

  record(entry: Entry): void {
    this.entries.push(entry);
  }

  /** Records the size of words that are about to enter a model's context, and returns them. */
  recordNote(text: string, note: Omit<NoteEntry, "kind" | "tokens">): string {
    this.record({ kind: "note", ...note, tokens: countTokens(text) });
    return text;
  }

  recordError(during: ErrorEntry["during"], error: unknown): void {
    const message = errorMessage(error).slice(0, MAX_MESSAGE_CHARS);
    this.record({ kind: "error", event: this.eventName, during, message });
  }
}
