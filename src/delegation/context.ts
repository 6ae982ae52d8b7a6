import { join } from "node:path";
import { type Config, loadConfig, settingsFor } from "../config/load-config.ts";
import type { AgentSettings } from "../config/settings.ts";
import type { Workspace } from "../config/workspace.ts";
import type { Concerns, Entry, EntryOf } from "../ledger/entry.ts";
import { errorMessage } from "../system/errors.ts";
import type { Env } from "../system/process.ts";
import { countTokens, safeName } from "../system/text.ts";
import type { Session } from "./events.ts";
import { Journal } from "./journal.ts";
import { Log, STATE_FOLDERS } from "./log.ts";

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

/** All that the answer to one hook may use: the config, the folders, the logs, and the lines for the ledger. */
export class EventContext {
  readonly eventName: string;
  readonly env: Env;
  readonly session: Session;
  readonly workspace: Workspace;
  readonly config: Config;
  readonly journal: Journal;
  readonly entries: (Entry & Concerns)[] = [];
  /** The delegation that the next entries are about. */
  concerns: Concerns = {};
  readonly #logs = new Map<string, Log>();

  constructor({ eventName, env, session, workspace, plugin }: ContextOptions) {
    const { reportDir = workspace.defaults.reportDir } = session;
    this.eventName = eventName;
    this.env = env;
    this.session = session;
    this.workspace = { ...workspace, defaults: { ...workspace.defaults, reportDir } };
    this.config = loadConfig(env, this.workspace, { plugin });
    this.journal = new Journal(workspace.dataDir, session);
  }

  settingsFor(agentType: string): AgentSettings {
    return settingsFor(this.config, agentType);
  }

  /** Returns an agent's log, or without an id the root conversation's. An agent can outlive its conversation, so it has its own. */
  logOf(agentId: string | undefined): Log {
    if (agentId === undefined) return this.journal.log;
    const { id, folder } = this.session;
    const name = safeName(agentId || id);
    const own = join(this.workspace.dataDir, STATE_FOLDERS.agents, name);
    return this.#logs.getOrInsert(name, new Log(folder ? [own, join(folder, "state", name)] : [own]));
  }

  record(entry: Entry): void {
    this.entries.push({ ...this.concerns, ...entry });
  }

  /** Records the size of words that are about to enter a model's context, and returns them. */
  recordNote(text: string, note: Omit<EntryOf<"note">, "kind" | "tokens">): string {
    this.record({ kind: "note", ...note, tokens: countTokens(text) });
    return text;
  }

  recordError(during: "hook" | "config" | "brief" | "report", error: unknown): void {
    const message = errorMessage(error).slice(0, MAX_MESSAGE_CHARS);
    this.record({ kind: "error", event: this.eventName, during, message });
  }
}
