import { dirname } from "node:path";
import { keysFor } from "../config/agent-types.ts";
import { configPlaces } from "../config/config-files.ts";
import { fileLayer, findFault } from "../config/layer.ts";
import { type Config, readConfigFile } from "../config/load-config.ts";
import { isSettingKey, RULES, type Settings } from "../config/settings.ts";
import { carryOut } from "../setup/carry-out.ts";
import { type ConfigEdit, type ConfigKey, editRequest, objectsFor, spellKey } from "../setup/config-edit.ts";
import { makePlans } from "../setup/make-plans.ts";
import { changesNothing, type ScopePlan } from "../setup/plan.ts";
import type { Machine, Scope, ScopeName } from "../setup/registrar.ts";
import { commandFor } from "../setup/registrar.ts";
import { configInForce, isRegistered, readStatus } from "../setup/status.ts";
import { shellQuote, suggest } from "../system/text.ts";
import { type Command, type Flags, findMachine, JSON_OPTION, oneOf } from "./command.ts";
import { readScopes } from "./install.ts";
import { fromHome } from "./layout.ts";
import { describeSending } from "./remote-choices.ts";
import { paint, print, printable, printJson } from "./terminal.ts";

const ARGUMENTS = { list: [], get: ["KEY"], set: ["KEY", "VALUE"], unset: ["KEY"] } as const;
const ACTIONS = ["list", "get", "set", "unset"] as const;
const KEYS = Object.keys(RULES).filter(isSettingKey);

export const CONFIG: Command = {
  usage: "config [action] [key] [value]",
  summary: "List, get, set or unset a setting",
  choices: [...ACTIONS, ...KEYS],
  options: [
    { flag: "--global", help: "Your config for every project" },
    { flag: "--project", help: "The config of all who clone this project" },
    { flag: "--local", help: "Your own config for this project, kept out of git" },
    { flag: "--agent <type>", help: "For one agent type, or a glob such as '*-reviewer'" },
    { flag: "--dry-run", help: "Show what would be written, and change nothing" },
    JSON_OPTION,
  ],
  examples: [
    "subrief config list",
    "subrief config get passTokens --agent Explore",
    "subrief config set briefs false --agent '*-reviewer'",
    "subrief config set passTokens 800 --project",
    "subrief config unset passTokens --local",
  ],
  async run([typed = "list", ...args], flags, host) {
    const action = oneOf("The action", typed, ACTIONS);
    if (args.length !== ARGUMENTS[action].length) {
      throw new Error(`Usage: ${["subrief config", action, ...ARGUMENTS[action]].join(" ")}`);
    }
    const machine = await findMachine(host);
    const [key = "", text = ""] = args;
    const target = { key, agent: readAgent(flags) };
    if (action === "list") list(target.agent, flags, machine);
    else if (action === "get") get(target, flags, machine);
    else
      await change(
        { ...target, value: action === "set" ? readValue(target, text) : undefined },
        flags,
        machine,
      );
    return 0;
  },
};

function readAgent(flags: Flags): string | undefined {
  const [agent, second] = flags.texts("agent").map((text) => text.trim());
  if (agent === "" || /[,{}|[\]]/.test(agent ?? "") || second !== undefined) {
    throw new Error(
      "--agent takes one agent type, or one glob such as '*-reviewer'. Only * and ? are special.",
    );
  }
  return agent;
}

function knownKey({ key, agent }: ConfigKey): keyof Settings {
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

/** Reads typed text as the kind of value that the key takes. */
function readValue(target: ConfigKey, text: string): unknown {
  const { accepts, expected } = RULES[knownKey(target)];
  const readings = [
    ...(/^(?:true|on|yes)$/i.test(text) ? [true] : []),
    ...(/^(?:false|off|no)$/i.test(text) ? [false] : []),
    ...(/^\d+(?:\.\d+)?$/.test(text) ? [Number(text)] : []),
    text,
  ];
  const value = readings.find(accepts);
  if (value === undefined)
    throw new Error(`Nothing was changed. ${target.key} must be ${expected}, not "${text}".`);
  return value;
}

/** A value with the file or variable behind it, or `default`. It is null for a key that has no value. */
interface Reading {
  value: unknown;
  source: string;
}

/** What `list` and `get` read from: the config in force, or one scope's file alone. */
type Values = Pick<Config, "sources" | "agents" | "agentSources" | "problems"> & {
  settings: Partial<Settings>;
};

function valuesInForce(machine: Machine): Config {
  return configInForce(machine, machine.registrar.inspect(machine));
}

function valuesToRead(flags: Flags, machine: Machine): Values {
  const [name, second] = readScopes(flags);
  if (second) throw new Error("Name one scope, or none to see what is in force here.");
  if (!name) return valuesInForce(machine);
  const path = findScope(name, machine).configPath;
  const file = readConfigFile(path);
  if (file.state === "broken") throw new Error(`${path}: ${file.reason}. Fix or delete it.`);
  const context = { path, isGlobal: name === "global", workspace: machine.workspace };
  const { settings, agents, problems } = fileLayer(file.state === "read" ? file.content : {}, context);
  const sources = Object.fromEntries(KEYS.map((key) => [key, path]));
  return {
    settings,
    agents,
    problems,
    sources,
    agentSources: new Map(agents.keys().map((type) => [type, sources])),
  };
}

function findScope(name: ScopeName, { registrar, workspace }: Machine): Scope {
  const scope = registrar.scopes(workspace).find((known) => known.name === name);
  if (scope) return scope;
  throw new Error(
    `${workspace.projectRoot} has no ${name} config. Run this in a project's folder, or use --global.`,
  );
}

/** Finds the value of a key for an agent type, as a hook would. */
function lookUp(values: Values, key: keyof Settings, agent: string | undefined): Reading {
  const isOffForAll = key === "enabled" && values.settings.enabled === false;
  const types = agent === undefined || isOffForAll ? [] : keysFor(agent, [...values.agents.keys()]);
  for (const type of types.toReversed()) {
    const own: Partial<Settings> = values.agents.get(type) ?? {};
    if (key in own) return { value: own[key], source: values.agentSources.get(type)?.[key] ?? "default" };
  }
  return { value: values.settings[key] ?? null, source: values.sources[key] ?? "default" };
}

function get(target: ConfigKey, flags: Flags, machine: Machine): void {
  const reading = lookUp(valuesToRead(flags, machine), knownKey(target), target.agent);
  if (flags.has("json"))
    printJson({ formatVersion: 1, key: target.key, agent: target.agent ?? null, ...reading });
  else if (reading.value !== null) print(printable(String(reading.value)));
  else if (reading.source === "default") throw new Error(`${target.key} is not set.`);
  else
    throw new Error(
      `${reading.source} does not set ${spellKey(target)}. Leave out the scope to see what is in force.`,
    );
}

function list(agent: string | undefined, flags: Flags, machine: Machine): void {
  const read = valuesToRead(flags, machine);
  const readings = (keys: readonly (keyof Settings)[], type: string | undefined): Record<string, Reading> =>
    Object.fromEntries(
      keys.map((key) => [key, lookUp(read, key, type)] as const).filter(([, { value }]) => value !== null),
    );
  const values = readings(
    agent === undefined ? KEYS : KEYS.filter((key) => RULES[key].reach === "agent"),
    agent,
  );
  const agents = [...(agent === undefined ? read.agents : [])].map(
    ([type, own]) => [type, readings(Object.keys(own).filter(isSettingKey), type)] as const,
  );
  if (flags.has("json")) {
    const { problems } = read;
    printJson({
      formatVersion: 1,
      agent: agent ?? null,
      values,
      agents: Object.fromEntries(agents),
      problems,
    });
    return;
  }
  const rows = [[undefined, values] as const, ...agents].flatMap(([type, own]) =>
    Object.entries(own).map(([key, { value, source }]) => ({
      name: printable(spellKey({ key, agent: type })),
      value: printable(String(value)),
      source: printable(source === "default" ? source : nameOfSource(source, machine)),
    })),
  );
  const [nameWidth = 0, valueWidth = 0] = (["name", "value"] as const).map((column) =>
    rows.reduce((widest, row) => Math.min(32, Math.max(widest, row[column].length)), 0),
  );
  print(
    ...rows.map(
      ({ name, value, source }) =>
        `${name.padEnd(nameWidth)}  ${value.padEnd(valueWidth)}  ${paint("dim", source)}`,
    ),
    ...(rows.length === 0 ? ["This scope's config sets nothing."] : []),
    ...read.problems.map(({ source, message }) => printable(`Problem in ${source}: ${message}`)),
  );
}

/** Shortens a file's path, and leaves a variable's name as it is. */
function nameOfSource(source: string, { workspace }: Machine): string {
  return /[\\/]/.test(source) ? fromHome(source, workspace.home) : source;
}

/** Runs `set` or `unset`, and says what then holds in this folder. */
async function change(edit: ConfigEdit, flags: Flags, machine: Machine): Promise<void> {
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
  if (changed) await carryOut(request, plans, machine);

  const { key, agent = null, value = null } = edit;
  const inForce = isSettingKey(key) ? lookUp(valuesInForce(machine), key, edit.agent) : null;
  const notes = [...whatIsSent(edit, machine), ...(dryRun ? [] : caveats(edit, scopes, machine))];
  if (flags.has("json")) {
    const files = scopes.map(({ name, configPath }) => ({ scope: name, path: configPath }));
    printJson({ formatVersion: 1, key, agent, value, files, changed, inForce, notes });
    return;
  }
  const lines = [...plans.flatMap((plan) => describePlan(plan, edit)), ...notes];
  print(...lines.map(printable), ...(dryRun ? ["Dry run: nothing was changed."] : []));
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
function caveats(edit: ConfigEdit, edited: readonly Scope[], machine: Machine): string[] {
  const { key, agent } = edit;
  if (!isSettingKey(key)) return [];
  const config = valuesInForce(machine);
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
