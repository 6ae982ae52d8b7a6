import type { Settings, Thresholds } from "../config/settings.ts";
import type { FileChange, Scope, ScopeName } from "./registrar.ts";

export type Mode = "install" | "upgrade" | "enable" | "disable" | "uninstall" | "purge";

/** The config values that `install` can be given. */
export type Choices = Partial<Settings>;

export interface SetupRequest {
  mode: Mode;
  scopes: readonly ScopeName[];
  choices: Choices;
  keepLegacy: boolean;
}

/** One key of a config, at the top level or under an agent type. */
export interface ConfigKey {
  key: string;
  agent: string | undefined;
}

/** What `config set` and `config unset` ask for. Without a `value`, the key is taken out. */
export interface ConfigEdit extends ConfigKey {
  mode: "config";
  scopes: readonly ScopeName[];
  value: unknown;
}

/** The changes to one kind of file, and what the user should know about them. */
export interface Step {
  changes: FileChange[];
  notes: string[];
}

export interface ScopePlan extends Step {
  scope: Scope;
  /** The budget that the scope has afterwards. */
  thresholds?: Thresholds;
  /** A way to the executable for the hooks to take. */
  link?: { path: string; target: string; isCopy: boolean };
  /** It takes away hooks or files, so it needs a yes. */
  removes: boolean;
  /** It changes a file outside the project through a link, so it needs a yes. */
  leavesProject?: boolean;
}

export function isRemoval(mode: Mode | "config"): boolean {
  return mode === "uninstall" || mode === "purge";
}

export function changesNothing(plans: readonly ScopePlan[]): boolean {
  return plans.every((plan) => plan.changes.length === 0 && plan.link === undefined);
}

export function isSameContent(one: Buffer | undefined, other: Buffer | undefined): boolean {
  return one === undefined || other === undefined ? one === other : one.equals(other);
}

/** The error for a file that set-up will not touch. `fault` is a clause. */
export function refusal(path: string, fault: string, remedy = "Fix it, then run this again."): Error {
  return new Error(`Nothing was changed. ${path}: ${fault}. ${remedy}`);
}
