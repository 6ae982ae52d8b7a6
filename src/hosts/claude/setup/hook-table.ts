// What subrief registers with Claude Code: its hook entries, and the files of its mod.

import modSource from "../../../../build/shims/claude.js.txt" with { type: "text" };
import { hookCommand, INSTALL_FOLDERS, type Launcher } from "../../../setup/hook-command.ts";
import type { HookEntry } from "../../../setup/hook-file.ts";
import { MANAGED_MARK } from "../../../setup/managed-files.ts";
import type { Bundle, ManagedFile } from "../../../setup/registrar.ts";
import type { Launch } from "../mod/wire.ts";
import { CLAIM_VARIABLES, type EventName } from "../payload.ts";

// Matchers are anchored, because the host reads one that has regex characters as an unanchored regex.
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
  { event: "SessionStart", matcher: "compact", timeout: 10 },
];

/** The entries that subrief registers with Claude Code. */
export const HOOK_TABLE: readonly (HookEntry & { event: EventName })[] = ENTRIES.map((entry) => ({
  ...entry,
  command: (launcher) =>
    hookCommand(entry.event, launcher, {
      configFolder: ["CLAUDE_CONFIG_DIR", ".claude"],
      mayUsePowerShell: true,
    }),
}));

/** The mod is a plugin of its own, which the host loads from a scope's skills folder. */
const MOD: Bundle = { folder: "skills/subrief", title: "the mod" };
/** Its name among the `enabledPlugins` of a settings file. */
export const MOD_ID = "subrief@skills-dir";
export const MOD_MODULE = "register.js";

/** Returns the mod's module, with the way to the executable written in. Only a pinned launcher gives it a path of this machine. */
export function modModule(launcher: Launcher): string {
  const searched = [
    "subrief",
    ...[...INSTALL_FOLDERS, "$CONFIG/subrief/bin"].map((folder) => `${folder}/subrief`),
  ];
  const launch: Launch =
    typeof launcher === "object"
      ? { paths: [launcher.binary], flags: [], isOptional: false }
      : { paths: searched, flags: launcher === "plugin" ? ["--plugin"] : [], isOptional: true };
  const [installedClaims, pluginClaims] = CLAIM_VARIABLES;
  const source = modSource.replaceAll(
    installedClaims,
    launcher === "plugin" ? pluginClaims : installedClaims,
  );
  return `// ${MANAGED_MARK}\nconst LAUNCH = ${JSON.stringify(launch)};\n${source}`;
}

export function modFiles(launcher: Launcher): ManagedFile[] {
  const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
  const manifest = {
    name: "subrief",
    description: `Briefs subagents and shortens their reports. ${MANAGED_MARK}`,
  };
  // The list of modules comes last, because an open session loads them as soon as it is there.
  return Object.entries({
    ".claude-plugin/plugin.json": json(manifest),
    [`hooks/${MOD_MODULE}`]: modModule(launcher),
    "hooks/hooks.json": json({ description: MANAGED_MARK, modules: [`./${MOD_MODULE}`] }),
  }).map(([name, content]) => ({ path: `${MOD.folder}/${name}`, content, bundle: MOD }));
}
