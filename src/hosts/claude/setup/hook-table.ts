import { hookCommand } from "../../../setup/hook-command.ts";
import type { HookEntry } from "../../../setup/hook-file.ts";
import type { EventName } from "../payload.ts";

/** Where a project install leaves a link, when the executable is in none of the usual folders. */
const LINK_FOLDER = `\${CLAUDE_CONFIG_DIR:-$HOME/.claude}/subrief/bin`;

// Matchers are anchored, because the client reads one that has regex characters as an unanchored regex.
const ENTRIES: readonly (Omit<HookEntry, "command"> & { event: EventName })[] = [
  // Long enough for the remote ranker's longest deadline.
  { event: "PreToolUse", matcher: "^(Agent|Task|SubagentHandback|mcp__.*__create_session)$", timeout: 30 },
  // Puts a brief in place as its subagent opens it.
  { event: "PreToolUse", matcher: "^Read$", if: "Read(//**/subrief/**)", timeout: 10 },
  { event: "SubagentStart", timeout: 10 },
  { event: "SubagentStop", timeout: 10 },
  // The last two are Codex's tools for subagents. Codex can import these hooks, and no other reaches a parent that waits.
  {
    event: "PostToolUse",
    matcher: "^(Agent|Task|SendMessage|collaboration.+|multi_agent_v1.+)$",
    formerMatcher: "^(Agent|Task|SendMessage)$",
    timeout: 10,
  },
  // Counts saved reports that are read back.
  { event: "PostToolUse", matcher: "^Read$", if: "Read(//**/full-report*.md)", timeout: 10 },
  { event: "PostToolUse", matcher: "^Bash$", if: "Bash(*full-report*)", timeout: 10 },
  { event: "PostToolUse", matcher: "^Bash$", if: "Bash(*subrief* show *)", timeout: 10 },
  // The only event that follows when a foreground agent dies after its report was sent back.
  { event: "PostToolUseFailure", matcher: "^(Agent|Task)$", timeout: 10 },
  { event: "UserPromptSubmit", timeout: 10 },
  // Lists the saved reports again after a compaction.
  { event: "SessionStart", matcher: "compact", timeout: 10, isOptional: true },
];

/** The entries that subrief registers with Claude Code. */
export const HOOK_TABLE: readonly (HookEntry & { event: EventName })[] = ENTRIES.map((entry) => ({
  ...entry,
  command: (launcher) => hookCommand(entry.event, launcher, { linkFolder: LINK_FOLDER }),
}));
