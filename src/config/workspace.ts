import { resolve } from "node:path";
import { type Env, envValue } from "../system/process.ts";
import type { AgentSettings } from "./settings.ts";

export const CONFIG_FILE = "subrief.json";

/** What a host brings where no config says otherwise. */
export interface HostDefaults {
  reportDir: string;
  /** The host's built-in agent types, as it spells them. */
  agentTypes: readonly string[];
  /** The type that a call gets when it names none. */
  defaultAgentType: string;
  agents: ReadonlyMap<string, Partial<AgentSettings>>;
}

/** The user and the project that subrief works for, as one host sees them. */
export interface Workspace {
  home: string;
  /** The host's config folder, which holds the global config. */
  globalDir: string;
  /** Where subrief keeps its ledger and state. */
  dataDir: string;
  /** The folder under which each conversation's briefs and archive are written. */
  conversationsDir: string;
  projectRoot: string;
  /** The host's folder in the project, which holds the project's config. */
  projectDir: string;
  defaults: HostDefaults;
  /** Finds the variables that the project's own files hand to hooks, each with the file that sets it. */
  projectVariables(): ReadonlyMap<string, string>;
}

export function homeFolder(env: Env): string {
  const named = envValue(env, process.platform === "win32" ? "USERPROFILE" : "HOME");
  // The module is loaded only when needed, in a form that the compiler can follow when it trims the runtime.
  return resolve(named ?? require("node:os").homedir());
}

/** Returns the absolute folder that a `reportDir` names. It may be absolute, start with `~/`, or lie in the project. */
export function resolveReportDir(reportDir: string, { home, projectRoot }: Workspace): string {
  return /^~(?:[\\/]|$)/.test(reportDir)
    ? resolve(home, reportDir.slice(2))
    : resolve(projectRoot, reportDir);
}
