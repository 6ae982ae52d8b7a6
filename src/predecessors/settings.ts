// The config file and the variables through which the predecessors were set up. They still apply.

import { join } from "node:path";
import { foldersUpFrom } from "../system/files.ts";
import type { JsonObject } from "../system/json.ts";

export const AGENT_RETURN_FILE = "agent-return.json";
/** The values that an `agent-return.json` can set, beside `enabled`. */
export const AGENT_RETURN_KEYS: readonly string[] = ["passTokens", "fileTokens", "reportDir"];
const FOLDERS_ABOVE_ROOT = 15;

/** Each variable with the config key that it sets when no config does. */
export const PREDECESSOR_VARIABLES = [
  ["AGENT_RETURN_PASS", "passTokens"],
  ["AGENT_RETURN_FILE", "fileTokens"],
  ["CONTEXT_FILTER_BUDGET", "contextBudget"],
  ["CONTEXT_FILTER_MIN_CHUNKS", "minChunks"],
  ["CONTEXT_FILTER_MODE", "jevMode"],
] as const;

/**
 * Finds the nearest `agent-return.json` from the folder `from` upwards, or else the global one. It applies alone and
 * is on only if it says so. Its values are unchecked.
 */
export function findAgentReturnConfig(
  read: (path: string) => JsonObject | undefined,
  from: string | undefined,
  { globalDir, projectFolder }: Record<"globalDir" | "projectFolder", string>,
): { path: string; isGlobal: boolean; values: JsonObject } | undefined {
  const globalPath = join(globalDir, AGENT_RETURN_FILE);
  const projectPaths = (from === undefined ? [] : foldersUpFrom(from))
    .slice(0, FOLDERS_ABOVE_ROOT + 1)
    .map((folder) => join(folder, projectFolder, AGENT_RETURN_FILE));
  for (const path of new Set([...projectPaths, globalPath])) {
    const content = read(path);
    if (content === undefined) continue;
    const known = Object.entries(content).filter(([key]) => AGENT_RETURN_KEYS.includes(key));
    const values = { ...Object.fromEntries(known), enabled: content.enabled === true, overflow: "send-back" };
    return { path, isGlobal: path === globalPath, values };
  }
  return undefined;
}
