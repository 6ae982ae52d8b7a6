import { hookCommand } from "../../../setup/hook-command.ts";
import type { HookEntry } from "../../../setup/hook-file.ts";
import type { EventName } from "../payload.ts";

/** Where a project install leaves a link, when the executable is in none of the usual folders. */
const LINK_FOLDER = `\${CODEX_HOME:-$HOME/.codex}/subrief/bin`;

// Codex asks the user to trust an entry again after any change to it, so these must stay as they are.
const TIMEOUTS: Readonly<Record<EventName, number>> = {
  // These two build briefs, and must outlast the remote ranker's longest deadline.
  SubagentStart: 30,
  UserPromptSubmit: 30,
  SubagentStop: 10,
  // It has no matcher, because a report can reach its parent after a call of any tool.
  PostToolUse: 10,
};

/** The entries that subrief registers with Codex. */
export const HOOK_TABLE: readonly HookEntry[] = Object.entries(TIMEOUTS).map(([event, timeout]) => ({
  event,
  timeout,
  command: (launcher) => hookCommand(event, launcher, { linkFolder: LINK_FOLDER, host: "codex" }),
}));
