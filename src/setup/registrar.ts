// What set-up needs from a host, and what it knows of the place where it runs.

import { join, parse as parsePath } from "node:path";
import type { HostFolders, Workspace } from "../config/workspace.ts";
import type { Abilities } from "../delegation/events.ts";
import type { PredecessorHook } from "../predecessors/hooks.ts";
import type { JsonObject } from "../system/json.ts";
import type { JsonFile } from "../system/json-file.ts";
import type { Env } from "../system/process.ts";
import type { Launcher } from "./hook-command.ts";
import type { HookEntry, RegisteredHook } from "./hook-file.ts";

/** A later scope's settings override an earlier one's. */
export const SCOPE_NAMES = ["global", "project", "local"] as const;
export type ScopeName = (typeof SCOPE_NAMES)[number];

export interface Scope {
  name: ScopeName;
  /** Holds the skills and the config, which `project` and `local` therefore share. */
  folder: string;
  /** The host's file in which subrief is registered. */
  settingsPath: string;
  configPath: string;
}

/** One host, as a command finds it on this machine. */
export interface Machine {
  env: Env;
  /** The folder that the command runs in. */
  cwd: string;
  workspace: Workspace;
  /** The running executable, by a path that survives an upgrade. */
  binary: string;
  /** The host's name for a person. */
  title: string;
  /** The value of `--host` that advised commands need. The default host has none. */
  hostFlag: string | undefined;
  can: Abilities;
  folders: HostFolders;
  registrar: Registrar;
}

/** Spells a command for a person to run, with `--host` where it needs one. `words` are those after `subrief`. */
export function commandFor({ hostFlag }: Pick<Machine, "hostFlag">, words: string): string {
  return `subrief ${words}${hostFlag ? ` --host ${hostFlag}` : ""}`;
}

/** How subrief is registered with a host. Only `inspect`, `beforeInstall` and `examine` are code. */
export interface Registrar {
  install: HookFile | OwnFile;
  /** The file that registers subrief, by its path in a scope's folder. Without one, the local scope holds only a config. */
  files: { global: string; project: string; local?: string };
  /** The versions of the host that subrief has been tried with, as a range. */
  knownVersions: string;
  /** The events whose last firing `doctor` shows. */
  events: readonly string[];
  /** Each way by which this host's events can come, by its name in `Exchange`, with the words for a person. */
  routes: Readonly<Record<string, string>>;
  /** A route that does the work of these events' hooks where it is active, so that they need never fire. */
  standIn?: { route: string; events: readonly string[] };
  /** For the skill: the name of the tool that delegates, and what a parent must know under this host alone. */
  skill: { tool: string; notes: readonly string[] };
  /** Lists the files that subrief writes into a scope's folder besides the skills. */
  moreFiles?(scope: Scope, launcher: Launcher): ManagedFile[];
  /** Returns the payloads on which `doctor` tries the executable, in order, for an agent that works in `project`. */
  samples(project: string): Sample[];
  /** Adds what only this host's own settings tell. */
  inspect?(machine: Machine, scopes: ScopeView[]): Partial<HostView>;
  /** Lists what a person should know before subrief is registered in this scope. Throws if it cannot work here. */
  beforeInstall?(scope: Scope, machine: Machine): string[];
  /** Runs the checks that only `doctor` makes. It leaves no trace in the user's files. */
  examine?(machine: Machine): Finding[];
}

/** A JSON file of the user's, in which subrief's entries stand among others. */
interface HookFile {
  entries: readonly HookEntry[];
  /** Says why the host would skip every hook in a file. */
  findFault(file: JsonFile): SettingsFault | undefined;
  findPredecessors?(content: JsonObject, workspace: Workspace): (RegisteredHook & PredecessorHook)[];
}

export interface SettingsFault {
  clause: string;
  /** A later version of the host may accept the file. */
  isDoubtful?: boolean;
}

/** A file that is subrief's alone, and that the host loads from where it lies. Its text must hold `MANAGED_MARK`. */
export interface OwnFile {
  text(launcher: Launcher): string;
  /** Reads how such a file reaches the executable. Returns undefined if the text is not subrief's. */
  launcherIn(text: string): Launcher | undefined;
}

/** A report for a sample, which is over any default budget. */
export const LONG_SAMPLE: string = "A long report.\n".repeat(1000);

interface Sample {
  event: string;
  payload: object;
  /** What the answer must hold: the contract, or the words that send a long report back. */
  expects?: "contract" | "send-back";
}

/** The settings of all scopes, merged as the host merges them. */
export interface HostView {
  scopes: ScopeView[];
  /** The environment that hooks get. */
  env: Env;
  /** Why the host runs no hook at all, or keeps every hook from its work, as a clause. */
  switchedOff?: string;
  /** The version of the host that last ran here, if that is on record. */
  version?: string;
  /** The id of subrief's own plugin, if that is enabled. */
  plugin?: string;
  /** The executable that came with that plugin. */
  pluginBinary?: string;
  /** Why the host does not run that plugin's hooks, as a clause. */
  pluginNotRun?: string;
  /** A file outside the scopes whose entries for subrief the host runs here. */
  inherited?: Pick<ScopeView, "launchers" | "hooks"> & { path: string };
  /** When the latest conversation began here, of those in which a hook should have fired. */
  lastConversation?: Date;
  predecessorPlugins: { id: string; disableCommand: string }[];
  /** What keeps subrief from doing all of its work here. Both `status` and `doctor` show these. */
  caveats: Problem[];
}

export interface ScopeView {
  scope: Scope;
  /** Why the host ignores the settings file, as a clause. */
  ignored: string | undefined;
  /** A later version of the host may accept that file. */
  isDoubtful?: boolean;
  /** Why the host does not run this scope's hooks here although the file is sound, as a clause. */
  notRun?: string;
  /** How each of subrief's entries reaches the executable. It is empty where subrief is not registered. */
  launchers: Launcher[];
  hooks: { wired: number; expected: number };
  /** Some entry is doubled, or is not what this release would write. */
  isOutdated: boolean;
  predecessors: (RegisteredHook & PredecessorHook)[];
}

export interface ManagedFile {
  /** Relative to a scope's folder or a plugin's root. */
  path: string;
  content: string;
  bundle?: Bundle;
}

/** Managed files that share a folder and work only together. The first of them is the manifest that names the folder. */
export interface Bundle {
  folder: string;
  /** Its name for a person, as it stands inside a sentence. */
  title: string;
}

/** One file's content before and after, where undefined stands for no file. */
export interface FileChange {
  path: string;
  before: Buffer | undefined;
  after: Buffer | undefined;
  /** `kept` files are subrief's own backup and record. */
  kind: "settings" | "config" | "managed" | "kept";
  /** When the file is deleted, so is each folder between it and this one that is left empty. */
  within?: string;
  /** The plan shows the files of one bundle as one line. */
  bundle?: Bundle;
  /** A line for each entry or key that changes. */
  details: string[];
}

/** Returns the workspace in which to resolve a scope's own config. The global scope is seen from outside any project. */
export function workspaceSeenBy(scope: Scope, workspace: Workspace): Workspace {
  if (scope.name !== "global") return workspace;
  const projectRoot = parsePath(workspace.globalDir).root;
  return {
    ...workspace,
    projectRoot,
    project: projectRoot,
    projectDir: join(projectRoot, workspace.projectFolder),
  };
}

/** One result of `doctor`. A fault means that subrief does not work as it was set up to. */
export type Finding = { level: "ok"; check: Check; message: string } | Problem;

export interface Problem {
  level: "fault" | "warning";
  check: Check;
  message: string;
  remedy: string;
}

/** The stable names of `doctor --json`. */
export type Check =
  | "settings"
  | "registration"
  | "binary"
  | "route"
  | "probe"
  | "config"
  | "folders"
  | "other-hooks"
  | "predecessors"
  | "jev"
  | "activity"
  | "errors";

export function ok(check: Check, message: string): Finding {
  return { level: "ok", check, message };
}

export function warning(check: Check, message: string, remedy: string): Problem {
  return { level: "warning", check, message, remedy };
}

export function fault(check: Check, message: string, remedy: string): Problem {
  return { level: "fault", check, message, remedy };
}
