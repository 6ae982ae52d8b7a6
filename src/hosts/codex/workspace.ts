import { join, resolve } from "node:path";
import { findPlaces, type HostFolders, projectName, type Workspace } from "../../config/workspace.ts";
import type { Abilities } from "../../delegation/events.ts";
import { type Env, envValue } from "../../system/process.ts";
import { safeName } from "../../system/text.ts";

export const DEFAULT_AGENT_TYPE = "default";
export const HOOK_EVENTS = [
  "SubagentStart",
  "SubagentStop",
  "PostToolUse",
  "UserPromptSubmit",
  "SessionStart",
];
export const HOOKS_FILE = "hooks.json";

export const CAN: Abilities = { replaceReport: false, seeArrival: false };

export const FOLDERS: HostFolders = {
  globalDir: (env, home) => resolve(envValue(env, "CODEX_HOME") ?? join(home, ".codex")),
  projectFolder: ".codex",
};

/** Finds Codex's home, and the project that `cwd` belongs to. */
export function findWorkspace(env: Env, cwd: string): Workspace {
  const places = findPlaces(env, FOLDERS, { cwd });
  return {
    ...places,
    // Rollouts lie in two of its folders.
    conversationsDir: places.globalDir,
    defaults: {
      // An agent of Codex may read the whole disk, so no folder is one project's alone. This one is at least never packed.
      reportDir: join(places.dataDir, "reports", projectName(places)),
      formerReportDir: ".codex/reports",
      agentTypes: [DEFAULT_AGENT_TYPE, "explorer", "worker"],
      defaultAgentType: DEFAULT_AGENT_TYPE,
      agents: new Map(),
    },
    // A project's config can set variables for the agent's commands, but not for hooks.
    projectVariables: () => new Map(),
  };
}

/** Returns subrief's folder for a conversation and its subagents. It is not among the rollouts, which Codex lists and moves. */
export function ownFolderOf(codexHome: string, sessionId: string): string {
  return join(codexHome, "subrief", "conversations", safeName(sessionId), "subrief");
}
