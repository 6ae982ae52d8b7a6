import { fileLayer } from "../config/layer.ts";
import { readConfigFile } from "../config/load-config.ts";
import { isSettingKey, RULES, type Settings } from "../config/settings.ts";
import { spellKey } from "../setup/config-step.ts";
import type { ConfigKey } from "../setup/plan.ts";
import type { Machine } from "../setup/registrar.ts";
import { configInForce } from "../setup/status.ts";
import { type Command, type Flags, findMachine, JSON_OPTION, oneOf, SCOPE_OPTIONS } from "./command.ts";
import {
  changeConfig,
  findScope,
  KEYS,
  knownKey,
  lookUp,
  type Reading,
  type Values,
} from "./config-change.ts";
import { fromHome } from "./layout.ts";
import { paint, print, printable, printJson } from "./terminal.ts";

const ARGUMENTS = { list: [], get: ["KEY"], set: ["KEY", "VALUE"], unset: ["KEY"] } as const;
const ACTIONS = ["list", "get", "set", "unset"] as const;

export const CONFIG: Command = {
  usage: "config [action] [key] [value]",
  summary: "List, get, set or unset a setting",
  choices: [...ACTIONS, ...KEYS],
  options: [
    ...SCOPE_OPTIONS,
    { flag: "--agent <type>", help: "For one agent type, or a glob such as '*-reviewer'" },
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
      await changeConfig(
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

function valuesToRead(flags: Flags, machine: Machine): Values {
  const [name, second] = flags.scopes;
  if (second) throw new Error("Name one scope, or none to see what is in force here.");
  if (!name) return configInForce(machine);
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
