import { hookCommand } from "../../../setup/hook-command.ts";
import type { HookEntry } from "../../../setup/hook-file.ts";

/** Where a project install leaves a link, when the executable is in none of the usual folders. */
const LINK_FOLDER = `\${CODEX_HOME:-$HOME/.codex}/subrief/bin`;

// Codex skips an entry after any change to it, until the user trusts it again. So these must stay as they are.
const ENTRIES: readonly Omit<HookEntry, "command">[] = [
  // These two build briefs, and must outlast the remote ranker's longest deadline.
  { event: "SubagentStart", timeout: 30 },
  { event: "UserPromptSubmit", timeout: 30 },
  { event: "SubagentStop", timeout: 10 },
  // It has no matcher, because a report can reach its parent after a call of any tool.
  { event: "PostToolUse", timeout: 10 },
  { event: "SessionStart", matcher: "compact", timeout: 10 },
];

/** The entries that subrief registers with Codex. */
export const HOOK_TABLE: readonly HookEntry[] = ENTRIES.map((entry) => ({
  ...entry,
  command: (launcher) => hookCommand(entry.event, launcher, { linkFolder: LINK_FOLDER, host: "codex" }),
}));
