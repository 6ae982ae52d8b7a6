// Runs `config set` and `config unset`, and finds the key, the scope and the value that any `config` command asks about.

import { dirname } from "node:path";
import { keysFor } from "../config/agent-types.ts";
import { findFault } from "../config/layer.ts";
import { type Config, configPlaces, readConfigFile } from "../config/load-config.ts";
import { isSettingKey, RULES, type Settings } from "../config/settings.ts";
import { carryOut } from "../setup/carry-out.ts";
import { objectsFor, spellKey } from "../setup/config-step.ts";
import { makePlans } from "../setup/make-plans.ts";
import { type ConfigEdit, type ConfigKey, changesNothing, type ScopePlan } from "../setup/plan.ts";
import type { HostView } from "../setup/registrar.ts";
import { commandFor, type Machine, type Scope, type ScopeName } from "../setup/registrar.ts";
import { findScopes, inspect, isRegistered } from "../setup/registration.ts";
import { configInForce, readStatus } from "../setup/status.ts";
import { shellQuote, suggest } from "../system/text.ts";
import { confirmPlans } from "./change.ts";
import type { Flags } from "./command.ts";
import { describeSending } from "./plan-screen.ts";
import { print, printable, printJson } from "./terminal.ts";

/** Runs `set` or `unset`, and says what then holds in this folder. */
export async function changeConfig(
  asked: ConfigKey & { value: unknown },
  flags: Flags,
  machine: Machine,
): Promise<void> {
  const edit: ConfigEdit = { ...asked, mode: "config", scopes: flags.scopes };
  if (edit.scopes.length === 0) edit.scopes = [chooseScope(edit, machine)];
  const scopes = edit.scopes.map((name) => findScope(name, machine));
  for (const scope of scopes) assertAllowed(edit, scope, machine);
  const plans = makePlans(edit, machine);
  const [dryRun, isJson] = [flags.has("dry-run"), flags.has("json")];
  const changed = !dryRun && !changesNothing(plans);
  if (!isJson) print(...plans.flatMap((plan) => describePlan(plan, edit)).map(printable));
  if (changed && !flags.has("yes")) await confirmPlans("config", plans);
  if (changed) await carryOut(edit, plans, machine);

  const { key, agent = null, value = null } = edit;
  const view = inspect(machine);
  const config = configInForce(machine, view);
  const inForce = isSettingKey(key) ? lookUp(config, key, edit.agent) : null;
  const sent = value === "local" ? [] : describeSending({ [key]: value }, machine, view);
  const notes = [...sent, ...(dryRun ? [] : caveats(edit, scopes, { config, machine, view }))];
  const files = scopes.map(({ name, configPath }) => ({ scope: name, path: configPath }));
  if (isJson) printJson({ formatVersion: 1, key, agent, value, files, changed, inForce, notes });
  else
    for (const line of [...notes, ...(dryRun ? ["Dry run: nothing was changed."] : [])])
      print(printable(line));
}

/** Picks the scope when no flag names one. That is never the project's, since its file is the whole team's. */
function chooseScope(edit: ConfigEdit, machine: Machine): ScopeName {
  const scopes = findScopes(machine);
  if (edit.value === undefined) {
    const holder = scopes.findLast((scope) => holdsKey(scope, edit))?.name;
    if (holder === "project") {
      throw new Error(
        `Nothing was changed. ${spellKey(edit)} is set in the project's config, which your team shares. To take it out of there, add --project.`,
      );
    }
    if (holder) return holder;
  }
  if (isSettingKey(edit.key) && RULES[edit.key].reach === "global") return "global";
  const { basis, sources } = configInForce(machine);
  const hasOwnLegacy = basis === "legacy" && dirname(sources.enabled ?? "") !== machine.workspace.globalDir;
  const hasOwnConfig =
    hasOwnLegacy ||
    configPlaces(machine.workspace).some(
      ({ scope, path }) => scope !== "global" && readConfigFile(path).state !== "missing",
    );
  const isInstalledHere = readStatus(machine).scopes.some(
    ({ scope, state }) => scope !== "global" && state !== "absent",
  );
  return (hasOwnConfig || isInstalledHere) && scopes.some(({ name }) => name === "local")
    ? "local"
    : "global";
}

function holdsKey({ configPath }: Scope, { key, agent }: ConfigKey): boolean {
  const file = readConfigFile(configPath);
  return (
    file.state === "read" && objectsFor(file.content, agent).some(({ values }) => Object.hasOwn(values, key))
  );
}

/** Throws if a hook would pass over this value in this scope. Any key that the file has may be unset, even a misspelt one. */
function assertAllowed(edit: ConfigEdit, scope: Scope, { workspace }: Machine): void {
  if (edit.value === undefined && (edit.key === "agents" || !holdsKey(scope, edit))) knownKey(edit);
  if (edit.value === undefined) return;
  const isGlobal = scope.name === "global";
  if (!isGlobal && RULES[knownKey(edit)].reach === "global") {
    throw new Error(`Nothing was changed. Only the global config may set ${edit.key}. Use --global.`);
  }
  const place = { path: scope.configPath, isGlobal, workspace, perAgent: edit.agent !== undefined };
  const fault = findFault(edit.key, edit.value, place);
  if (fault)
    throw new Error(`Nothing was changed. ${edit.key} is refused for ${scope.configPath}: ${fault}.`);
}

function describePlan({ scope, changes, notes }: ScopePlan, edit: ConfigEdit): string[] {
  if (changes.length === 0) {
    const state = edit.value === undefined ? "does not set" : "already has that value of";
    return [`Nothing to change: ${scope.configPath} ${state} ${spellKey(edit)}.`];
  }
  const heading = (path: string): string =>
    path === scope.configPath ? `${path} (${scope.name} scope)` : path;
  return [
    ...changes.flatMap(({ path, details }) => [heading(path), ...details.map((line) => `  ${line}`)]),
    ...notes,
  ];
}

/** Says what holds after an edit, wherever that is not simply the value that was set. */
function caveats(
  edit: ConfigEdit,
  edited: readonly Scope[],
  { config, machine, view }: { config: Config; machine: Machine; view: HostView },
): string[] {
  const { key, agent } = edit;
  if (!isSettingKey(key)) return [];
  const spell = ({ value, source }: Reading): string =>
    `${JSON.stringify(value)}, from ${source === "default" ? "the defaults" : source}`;
  const now = lookUp(config, key, agent);
  if (edit.value === undefined)
    return now.value === null ? [] : [`Here ${spellKey(edit)} is now ${spell(now)}.`];

  const notes: string[] = [];
  if (now.value !== edit.value) {
    const winner = findScopes(machine).find(({ configPath }) => configPath === now.source);
    const isOffForAll = key === "enabled" && !config.settings.enabled;
    const flag = winner?.name === "global" ? "--global" : "--local";
    const words = [
      key,
      shellWord(String(edit.value)),
      ...(agent && !isOffForAll ? ["--agent", shellWord(agent)] : []),
      flag,
    ];
    const isWithinReach = winner && (isOffForAll || !edited.some(({ name }) => name === "local"));
    const remedy = isWithinReach
      ? ` To change that: ${commandFor(machine, `config set ${words.join(" ")}`)}`
      : "";
    notes.push(`It is overridden here: ${spellKey(edit)} is ${spell(now)}.${remedy}`);
  }
  for (const type of config.agents.keys()) {
    const own = lookUp(config, key, type);
    const isCovered = agent === undefined || keysFor(type, [agent]).length > 0;
    if (isCovered && own.value !== now.value) notes.push(`For ${type} it stays ${spell(own)}.`);
  }
  const [pass, file] = (["passTokens", "fileTokens"] as const).map(
    (name) => lookUp(config, name, agent).value,
  );
  if ((key === "passTokens" || key === "fileTokens") && Number(file) < Number(pass)) {
    notes.push(`fileTokens (${file}) is below passTokens (${pass}), and counts as equal to it.`);
  }
  const status = readStatus(machine, view);
  if (!isRegistered(view))
    notes.push(
      `subrief is not installed here for ${machine.title}. To install it: ${commandFor(machine, "install")}`,
    );
  else if (!status.effective && key !== "enabled") notes.push(`subrief does nothing here: ${status.reason}.`);
  return notes;
}

function shellWord(text: string): string {
  return /^[\w./:-]+$/.test(text) ? text : shellQuote(text);
}

export const KEYS = Object.keys(RULES).filter(isSettingKey);

export function knownKey({ key, agent }: ConfigKey): keyof Settings {
  if (!isSettingKey(key)) {
    const hint = key.startsWith("agents") ? "Name an agent type with --agent." : "See: subrief config list";
    const meant = suggest(key, KEYS);
    throw new Error(`There is no key "${key}". ${meant ? `Did you mean "${meant}"?` : hint}`);
  }
  if (agent !== undefined && RULES[key].reach !== "agent") {
    throw new Error(`${key} is the same for every agent type. Leave out --agent.`);
  }
  return key;
}

/** A value with the file or variable behind it, or `default`. It is null for a key that has no value. */
export interface Reading {
  value: unknown;
  source: string;
}

/** What `list` and `get` read from: the config in force, or one scope's file alone. */
export type Values = Pick<Config, "sources" | "agents" | "agentSources" | "problems"> & {
  settings: Partial<Settings>;
};

export function findScope(name: ScopeName, machine: Machine): Scope {
  const scope = findScopes(machine).find((known) => known.name === name);
  if (scope) return scope;
  throw new Error(
    `${machine.workspace.projectRoot} has no ${name} config. Run this in a project's folder, or use --global.`,
  );
}

/** Finds the value of a key for an agent type, as a hook would. */
export function lookUp(values: Values, key: keyof Settings, agent: string | undefined): Reading {
  const isOffForAll = key === "enabled" && values.settings.enabled === false;
  const types = agent === undefined || isOffForAll ? [] : keysFor(agent, [...values.agents.keys()]);
  for (const type of types.toReversed()) {
    const own: Partial<Settings> = values.agents.get(type) ?? {};
    if (key in own) return { value: own[key], source: values.agentSources.get(type)?.[key] ?? "default" };
  }
  return { value: values.settings[key] ?? null, source: values.sources[key] ?? "default" };
}
