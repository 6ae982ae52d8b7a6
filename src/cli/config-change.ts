// Runs `config set` and `config unset`.
import { dirname } from "node:path";
import { keysFor } from "../config/agent-types.ts";
import { configPlaces } from "../config/config-files.ts";
import { findFault } from "../config/layer.ts";
import { type Config, readConfigFile } from "../config/load-config.ts";
import { isSettingKey, RULES } from "../config/settings.ts";
import { carryOut } from "../setup/carry-out.ts";
import { type ConfigEdit, type ConfigKey, editRequest, objectsFor, spellKey } from "../setup/config-edit.ts";
import { unconfirmedLink } from "../setup/links.ts";
import { makePlans } from "../setup/make-plans.ts";
import { changesNothing, type ScopePlan } from "../setup/plan.ts";
import { commandFor, type Machine, type Scope, type ScopeName } from "../setup/registrar.ts";
import { isRegistered, readStatus } from "../setup/status.ts";
import { shellQuote } from "../system/text.ts";
import type { Flags } from "./command.ts";
import { findScope, knownKey, lookUp, type Reading, valuesInForce } from "./config-values.ts";
import { readScopes } from "./install.ts";
import { describeSending } from "./remote-choices.ts";
import { askYesNo, canAsk, cancelled, print, printable, printJson } from "./terminal.ts";

/** Runs `set` or `unset`, and says what then holds in this folder. */
export async function change(edit: ConfigEdit, flags: Flags, machine: Machine): Promise<void> {
  const flagged = readScopes(flags);
  const scopes = (flagged.length > 0 ? flagged : [chooseScope(edit, machine)]).map((name) =>
    findScope(name, machine),
  );
  for (const scope of scopes) assertAllowed(edit, scope, machine);
  const request = editRequest(
    edit,
    scopes.map(({ name }) => name),
  );
  const plans = makePlans(request, machine);
  const dryRun = flags.has("dry-run");
  const changed = !dryRun && !changesNothing(plans);
  if (changed && !flags.has("yes")) await confirmLinks(plans, edit, flags);
  if (changed) await carryOut(request, plans, machine);

  const { key, agent = null, value = null } = edit;
  const config = valuesInForce(machine);
  const inForce = isSettingKey(key) ? lookUp(config, key, edit.agent) : null;
  const notes = [...whatIsSent(edit, machine), ...(dryRun ? [] : caveats(edit, scopes, config, machine))];
  if (flags.has("json")) {
    const files = scopes.map(({ name, configPath }) => ({ scope: name, path: configPath }));
    printJson({ formatVersion: 1, key, agent, value, files, changed, inForce, notes });
    return;
  }
  const lines = [...plans.flatMap((plan) => describePlan(plan, edit)), ...notes];
  print(...lines.map(printable), ...(dryRun ? ["Dry run: nothing was changed."] : []));
}

/** Shows a plan that follows a link out of the project, and throws unless the person agrees to it. */
async function confirmLinks(plans: readonly ScopePlan[], edit: ConfigEdit, flags: Flags): Promise<void> {
  const leaving = plans.filter(({ leavesProject }) => leavesProject);
  if (leaving.length === 0) return;
  if (flags.has("json")) throw unconfirmedLink();
  print(...leaving.flatMap((plan) => describePlan(plan, edit)).map(printable));
  if (!canAsk()) throw unconfirmedLink();
  if (!(await askYesNo("Go ahead?", false))) throw cancelled();
}

/** Picks the scope when no flag names one. That is never the project's, since its file is the whole team's. */
function chooseScope(edit: ConfigEdit, machine: Machine): ScopeName {
  const scopes = machine.registrar.scopes(machine.workspace);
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
  const { basis, sources } = valuesInForce(machine);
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

function whatIsSent({ key, value }: ConfigEdit, machine: Machine): string[] {
  const choices = {
    ...(key === "ranker" && value === "jev" && { ranker: "jev" as const }),
    ...(key === "createSession" && value === true && { createSession: true }),
  };
  return describeSending(choices, machine, machine.registrar.inspect(machine));
}

/** Says what holds after an edit, wherever that is not simply the value that was set. */
function caveats(edit: ConfigEdit, edited: readonly Scope[], config: Config, machine: Machine): string[] {
  const { key, agent } = edit;
  if (!isSettingKey(key)) return [];
  const spell = ({ value, source }: Reading): string =>
    `${JSON.stringify(value)}, from ${source === "default" ? "the defaults" : source}`;
  const now = lookUp(config, key, agent);
  if (edit.value === undefined)
    return now.value === null ? [] : [`Here ${spellKey(edit)} is now ${spell(now)}.`];

  const notes: string[] = [];
  if (now.value !== edit.value) {
    const winner = machine.registrar
      .scopes(machine.workspace)
      .find(({ configPath }) => configPath === now.source);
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
  const status = readStatus(machine);
  if (!isRegistered(status))
    notes.push(
      `subrief is not installed here for ${machine.registrar.title}. To install it: ${commandFor(machine, "install")}`,
    );
  else if (!status.effective && key !== "enabled") notes.push(`subrief does nothing here: ${status.reason}.`);
  return notes;
}

function shellWord(text: string): string {
  return /^[\w./:-]+$/.test(text) ? text : shellQuote(text);
}
