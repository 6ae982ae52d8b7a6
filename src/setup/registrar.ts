// What set-up needs from a host, and what it knows of the place where it runs.

import { basename, join, parse as parsePath } from "node:path";
import type { Workspace } from "../config/workspace.ts";
import type { PredecessorHook } from "../predecessors/hooks.ts";
import type { Env } from "../system/process.ts";
import type { Launcher } from "./hook-command.ts";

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

export interface Machine {
  env: Env;
  workspace: Workspace;
  /** The running executable, by a path that survives an upgrade. */
  binary: string;
  registrar: Registrar;
  /** The folder that the command runs in. */
  cwd: string;
  /** The value of `--host` that advised commands need. The default host has none. */
  hostFlag: string | undefined;
}

/** Spells a command for a person to run, with `--host` where it needs one. `words` are those after `subrief`. */
export function commandFor({ hostFlag }: Pick<Machine, "hostFlag">, words: string): string {
  return `subrief ${words}${hostFlag ? ` --host ${hostFlag}` : ""}`;
}

/** The part of a host that registers subrief with it, and reads that registration back. */
export interface Registrar {
  /** The host's name for a person. */
  title: string;
  /** The events whose last firing `doctor` shows. */
  events: readonly string[];
  /** Each way by which this host's events can come, by its name in `Exchange`, with the words for a person. */
  routes: Readonly<Record<string, string>>;
  /** A route that does the work of these events' hooks where it is active, so that they need never fire. */
  standIn?: { route: string; events: readonly string[] };
  /** False if the host can only send a long report back, whatever `overflow` says. */
  canReplaceReports?: boolean;
  /** Lists the skills and shims that subrief writes whole into a scope's folder. `launcher` is that of the scope's hooks. */
  managedFiles(scope: Scope, launcher: Launcher): ManagedFile[];
  /** Lists the scopes that exist here. */
  scopes(workspace: Workspace): Scope[];
  inspect(machine: Machine): HostView;
  /** Throws if the host would not load this scope's settings. */
  assertLoadable(scope: Scope): void;
  /** Plans the edits that add or refresh subrief's entries. Throws if that cannot be done safely. */
  register(scope: Scope, goal: RegistrationGoal, workspace: Workspace): FileChange[];
  /** Plans the edits that remove subrief's entries. Throws if that cannot be done safely. */
  unregister(scope: Scope, workspace: Workspace): FileChange[];
  /** Lists what a person should know before subrief is registered in this scope. The plan shows each as a note. */
  installNotes?(scope: Scope, machine: Machine): string[];
  /** Runs the checks of `doctor` that only this host can make. It leaves no trace in the user's files. */
  examine(machine: Machine): Promise<Finding[]>;
}

interface RegistrationGoal {
  launcher: Launcher;
  /** Whether to remove those of the predecessors' hooks that run nothing else. */
  replacesPredecessors: boolean;
}

/** The settings of all scopes, merged as the host merges them. */
export interface HostView {
  scopes: ScopeView[];
  /** The environment that hooks get. */
  env: Env;
  /** Why the host runs no hook at all, as a clause. */
  switchedOff: string | undefined;
  /** The id of subrief's own plugin, if that is enabled. */
  plugin: string | undefined;
  /** Why the host does not run that plugin's hooks, as a clause. */
  pluginNotRun?: string;
  /** A file outside the scopes whose entries for subrief the host runs here. */
  inherited?: Pick<ScopeView, "launchers" | "hooks"> & { path: string };
  /** When the latest conversation began here, of those in which a hook should have fired. */
  lastConversation?: Date;
  predecessorPlugins: { id: string; disableCommand: string }[];
  /** What keeps subrief from doing all of its work here. Both `status` and `doctor` show these. */
  caveats?: Problem[];
}

export interface ScopeView {
  scope: Scope;
  exists: boolean;
  /** Why the host ignores the settings file, as a clause. */
  ignored: string | undefined;
  /** Why the host does not run this scope's hooks here although the file is sound, as a clause. */
  notRun?: string;
  /** How each of subrief's entries reaches the executable. It is empty where subrief is not registered. */
  launchers: Launcher[];
  hooks: { wired: number; expected: number };
  /** Some entry is doubled, or is not what this release would write. */
  isOutdated: boolean;
  predecessors: (PredecessorHook & { event: string })[];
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
  return { ...workspace, projectRoot, projectDir: join(projectRoot, basename(workspace.projectDir)) };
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
