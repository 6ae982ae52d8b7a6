import { dirname, join, resolve } from "node:path";
import {
  findPlaces,
  type HostFolders,
  type Places,
  projectStoreOf,
  repositoryRoot,
  type Workspace,
} from "../../config/workspace.ts";
import type { Abilities, Session } from "../../delegation/events.ts";
import { isSameFile } from "../../system/files.ts";
import { type Env, envValue } from "../../system/process.ts";
import { safeName } from "../../system/text.ts";

const CONVERSATIONS_FOLDER = "session-state";
export const TRANSCRIPT_FILE = "events.jsonl";

export const DEFAULT_AGENT_TYPE = "general-purpose";
const OTHER_AGENT_TYPES = ["explore", "task", "code-review", "research", "rubber-duck", "security-review"];

/** There is no `preToolUse`, at which a hook that fails would deny the delegation. */
export const HOOK_EVENTS = [
  "subagentStart",
  "userPromptTransformed",
  "subagentStop",
  "postToolUse",
  "postToolUseFailure",
] as const;

export type EventName = (typeof HOOK_EVENTS)[number];

/** Of a result above 20,480 bytes the host shows only 500 characters. The difference is for the lines around a background report. */
export const CUT_AT_BYTES = 19_000;

export const CAN: Abilities = { replaceReport: true, seeArrival: true, cutAt: CUT_AT_BYTES };

export const FOLDERS: HostFolders = {
  globalDir: (env, home) => resolve(envValue(env, "COPILOT_HOME") ?? join(home, ".copilot")),
  projectFolder: ".github",
};

/** Finds Copilot's home, and the project that `cwd` belongs to. */
export function findWorkspace(env: Env, cwd: string): Workspace {
  const places = placesOf(env, cwd);
  return {
    ...places,
    conversationsDir: join(places.globalDir, CONVERSATIONS_FOLDER),
    defaults: {
      reportDir: join(projectStoreOf(places).path, "reports"),
      agentTypes: [DEFAULT_AGENT_TYPE, ...OTHER_AGENT_TYPES],
      defaultAgentType: DEFAULT_AGENT_TYPE,
      agents: new Map(),
    },
    projectVariables: () => new Map(),
  };
}

/** The host reads only the `.github` at a repository's root, so one in a subfolder makes no project. */
function placesOf(env: Env, cwd: string): Places {
  const root = repositoryRoot(findPlaces(env, FOLDERS, { cwd }));
  return findPlaces(env, FOLDERS, { cwd: root ?? cwd });
}

/** Returns the file in which a conversation and all of its subagents are recorded. */
export function transcriptIn(globalDir: string, sessionId: string): string {
  return join(globalDir, CONVERSATIONS_FOLDER, safeName(sessionId), TRANSCRIPT_FILE);
}

/** Returns subrief's folder for a conversation. It lies beside the transcript, where only that conversation reads unasked. */
export function ownFolderOf(transcript: string): string {
  return join(dirname(transcript), "subrief");
}

/**
 * Describes a conversation that is held in `cwd`. Its agents read unasked only below that folder and beside their
 * transcript, so its reports go to the second place wherever the project's `.git` is not in the first.
 */
export function sessionOf(
  env: Env,
  { id, cwd, transcript }: Record<"id" | "cwd" | "transcript", string>,
): Session {
  const places = placesOf(env, cwd);
  const folder = ownFolderOf(transcript);
  const readsStore = !projectStoreOf(places).isClosed && isSameFile(cwd, places.projectRoot);
  return { id, cwd, folder, reportDir: readsStore ? undefined : join(folder, "reports") };
}
