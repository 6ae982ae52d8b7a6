import { commandFor, type Machine } from "../setup/registrar.ts";
import {
  isRegistered,
  readStatus,
  SHOWN_KEYS,
  type Sourced,
  type Status,
  type Verdict,
} from "../setup/status.ts";
import { type Command, findMachine, JSON_OPTION } from "./command.ts";
import { localMinute } from "./layout.ts";
import { describeOtherSetups, inspectOtherHosts } from "./other-hosts.ts";
import { paint, print, printable, printJson } from "./terminal.ts";

export const STATUS: Command = {
  usage: "status",
  summary: "Show what is installed and whether it is effective here",
  options: [JSON_OPTION],
  examples: ["subrief status", "subrief status --json | jq .effective"],
  async run(_args, flags, host) {
    const machine = await findMachine(host);
    if (flags.has("json"))
      printJson({ ...readStatus(machine), host: host.name, otherHosts: await inspectOtherHosts(host) });
    else showStatus(machine, await describeOtherSetups(host));
    return 0;
  },
};

/** Prints the status and the lines on other hosts, and returns whether subrief is registered anywhere. */
export function showStatus(machine: Machine, otherHosts: readonly string[] = []): boolean {
  const current = readStatus(machine);
  printStatus(current, machine);
  if (otherHosts.length > 0) print("", ...otherHosts);
  if (!isRegistered(current))
    print("", `To install it: ${commandFor(machine, "install")}    All commands: subrief --help`);
  return isRegistered(current);
}

type Row = [label: string, text: string];

export function spellVerdict({ effective, reason }: Verdict): string {
  return `Effective: ${effective ? paint("green", "yes") : paint("red", "no")} (${printable(reason)})`;
}

function printStatus(status: Status, machine: Machine): void {
  print(
    `subrief ${status.version}${machine.hostFlag ? `, for ${machine.registrar.title}` : ""}`,
    spellVerdict(status),
  );
  if (status.effective && !status.confirmed)
    print("Not yet confirmed: no hook has fired since the settings last changed.");
  if (status.lastRoute)
    print(`Last acted: ${localMinute(status.lastRoute.time)}, through ${status.lastRoute.title}`);
  for (const { message, remedy } of status.caveats) print(`Note: ${printable(`${message} ${remedy}`)}`);
  for (const scope of status.scopes) {
    const state = scope.state === "absent" ? "not installed" : scope.state;
    printBlock(`${scope.scope}: ${state}${scope.stale ? ", stale" : ""}`, scopeRows(scope, machine));
  }
  const { plugin, values, configProblems } = status;
  if (plugin) printBlock(`plugin: ${plugin.id}`, [["binary", plugin.binary ?? "not found"]]);
  if (!status.effective && configProblems.length === 0) return;
  printBlock("in force here", [
    ...valueRows(
      values,
      SHOWN_KEYS.filter((key) => key !== "enabled"),
    ),
    ...agentRows(status),
    ...configProblems.map(({ source, message }): Row => ["problem", `${source}: ${message}`]),
  ]);
}

function scopeRows(scope: Status["scopes"][number], machine: Machine): Row[] {
  const { title } = machine.registrar;
  const { settings, hooks, binary, config } = scope;
  const stamp = config.state === "read" ? `version ${config.version ?? "unknown"}` : config.state;
  const configRow: Row = ["config", `${config.path} (${stamp})`];
  if (binary === null) {
    const ignored: Row[] = settings.ignored
      ? [["settings", `${title} ignores ${settings.path}: ${settings.ignored}`]]
      : [];
    return config.state === "missing" ? ignored : [...ignored, configRow];
  }
  const rows: Row[] = [
    ["hooks", `${hooks.wired}/${hooks.expected} wired in ${settings.path}`],
    ["binary", `${binary.found ? "found" : "not found"}${binary.path ? ` at ${binary.path}` : ""}`],
    configRow,
    ...valueRows(scope.values, ["passTokens", "fileTokens"]),
  ];
  if (scope.stale)
    rows.push([
      "stale",
      `${scope.staleReasons.join("; ")}. Run: ${commandFor(machine, `upgrade --${scope.scope}`)}`,
    ]);
  return [...rows, ["effective", scope.effective ? "yes" : `no: ${scope.reason}`]];
}

function valueRows(values: Sourced, keys: readonly (keyof Sourced)[]): Row[] {
  return keys.map((key) => [key, spellValue(values[key].value, values[key].source)]);
}

function agentRows({ agents, agentSources }: Status): Row[] {
  return Object.entries(agents).flatMap(([type, own]) =>
    Object.entries(own).map(
      ([key, value]): Row => ["agent", `${type}: ${key} ${spellValue(value, agentSources[type]?.[key])}`],
    ),
  );
}

function spellValue(value: unknown, source = "default"): string {
  return `${typeof value === "boolean" ? (value ? "on" : "off") : value} (${source})`;
}

function printBlock(title: string, rows: readonly Row[]): void {
  print(
    "",
    paint("bold", printable(title)),
    ...rows.map(([label, text]) => `  ${label.padEnd(14)} ${printable(text)}`),
  );
}
