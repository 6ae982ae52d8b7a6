// `status` and `doctor`. Without `--host` they cover each host that subrief is set up with.

import { existsSync } from "node:fs";
import type { Host } from "../hosts/host.ts";
import { DEFAULT_HOST, HOSTS } from "../hosts/list.ts";
import { isReplacedUnder } from "../report/decide.ts";
import { examine } from "../setup/doctor.ts";
import type { Finding, Machine } from "../setup/registrar.ts";
import { commandFor } from "../setup/registrar.ts";
import { inspect, isRegistered } from "../setup/registration.ts";
import type { Status, Verdict } from "../setup/status.ts";
import { readStatus } from "../setup/status.ts";
import { formatCount } from "../system/text.ts";
import type { Command } from "./command.ts";
import { currentWorkspace, findMachine, HOST_FILTER_OPTION, JSON_OPTION } from "./command.ts";
import { localMinute, screen } from "./layout.ts";
import { paint, print, printable, printJson } from "./terminal.ts";

export const STATUS: Command = {
  usage: "status",
  summary: "Show whether subrief is effective here, and what it does",
  options: [JSON_OPTION, HOST_FILTER_OPTION],
  examples: ["subrief status", "subrief status --json | jq .effective"],
  async run(_args, flags, host) {
    const { chosen, others } = await findHosts(flags.has("host") ? host : undefined);
    const [first] = chosen;
    if (!flags.has("json")) showStatus(chosen, others);
    else if (first) {
      const rest = [...chosen.slice(1), ...others];
      const otherHosts = rest.map(({ name, machine, registered }) => ({
        name,
        title: machine.title,
        registered,
      }));
      printJson({ ...readStatus(first.machine), host: first.name, otherHosts });
    }
    return 0;
  },
};

export const DOCTOR: Command = {
  usage: "doctor",
  summary: "Try the hooks and look for faults; exit 1 on one",
  options: [
    { flag: "--online", help: "Also put one test question to the Jev ranker, if that is on" },
    JSON_OPTION,
    HOST_FILTER_OPTION,
  ],
  examples: ["subrief doctor", "subrief doctor --online"],
  async run(_args, flags, host) {
    const { chosen } = await findHosts(flags.has("host") ? host : undefined);
    const transcripts = await Promise.all(HOSTS.map((each) => each.loadTranscripts()));
    const isRunByAgent = transcripts.some(({ sessionVariable }) => process.env[sessionVariable]);
    const findings: (Finding & { host: string })[] = [];
    for (const { name, machine } of chosen) {
      const own = await examine(machine, { online: flags.has("online"), isRunByAgent });
      findings.push(...own.map((finding) => ({ ...finding, host: name })));
      if (!flags.has("json")) print(paint("bold", machine.title), ...spellFindings(own), "");
    }
    const count = (level: string): number => findings.filter((found) => found.level === level).length;
    if (flags.has("json")) printJson({ formatVersion: 1, ok: count("fault") === 0, findings });
    else print(`Faults: ${count("fault")}. Warnings: ${count("warning")}.`);
    return count("fault") === 0 ? 0 : 1;
  },
};

const COLOURS = { ok: "green", warning: "yellow", fault: "red" } as const;

export function spellFindings(findings: readonly Finding[]): string[] {
  return findings.flatMap((finding) => [
    `${paint(COLOURS[finding.level], finding.level.padEnd(7))}  ${printable(finding.message)}`,
    ...(finding.level === "ok" ? [] : [`         → ${printable(finding.remedy)}`]),
  ]);
}

interface FoundHost {
  name: string;
  machine: Machine;
  /** Whether subrief is registered with it, globally or in this project. */
  registered: boolean;
}

/** Whether a host's config folder exists, or its program is on PATH. */
export function isPresent(host: Host): boolean {
  return (
    existsSync(currentWorkspace(host).globalDir) ||
    Bun.which(host.name, { PATH: process.env.PATH ?? "" }) !== null
  );
}

/** Chooses the `named` host, else each that is set up, else the first on this machine. `others` are the rest that are here. */
export async function findHosts(named: Host | undefined): Promise<Record<"chosen" | "others", FoundHost[]>> {
  const found: FoundHost[] = [];
  for (const host of HOSTS) {
    const machine = await findMachine(host);
    const registered = isRegistered(inspect(machine));
    if (registered || host === named || isPresent(host)) found.push({ name: host.name, machine, registered });
  }
  const wanted = found.filter(({ name, registered }) => (named ? name === named.name : registered));
  const first = found[0] ?? {
    name: DEFAULT_HOST.name,
    machine: await findMachine(DEFAULT_HOST),
    registered: false,
  };
  const chosen = wanted.length > 0 ? wanted : [first];
  return { chosen, others: found.filter((host) => !chosen.includes(host)) };
}

export function showStatus(chosen: readonly FoundHost[], others: readonly FoundHost[]): void {
  const describe = ({ machine, registered }: FoundHost): string =>
    registered
      ? `Also found: ${machine.title}, with subrief. See: ${commandFor(machine, "status")}`
      : `Also found: ${machine.title}, without subrief. To add it: ${commandFor(machine, "install --global")}`;
  print(screen(...chosen.map(statusLines), others.map(describe)));
}

export function spellVerdict({ effective, reason }: Verdict): string {
  return `Effective: ${effective ? paint("green", "yes") : paint("red", "no")} (${printable(reason)})`;
}

function statusLines({ machine, registered }: FoundHost): string[] {
  const status = readStatus(machine);
  const { effective, confirmed, lastRoute, plugin } = status;
  const lines = [
    ...(effective ? describeWork(status, machine) : []),
    effective && !confirmed && "Not yet confirmed: no hook has fired since the settings last changed.",
    lastRoute && `Last acted: ${localMinute(lastRoute.time)}, through ${lastRoute.title}`,
    ...status.scopes.flatMap((scope) => describeScope(scope, status, machine)),
    plugin && `Installed (plugin): ${plugin.id}`,
    ...status.configProblems.map(({ source, message }) => `Problem in ${source}: ${message}`),
    ...status.caveats.map(({ message, remedy }) => `Note: ${message} ${remedy}`),
    registered
      ? `Every setting: ${commandFor(machine, "config list")}`
      : `To install it: ${commandFor(machine, "install")}    All commands: subrief --help`,
  ];
  const heading = paint("bold", `subrief ${status.version}, for ${machine.title}`);
  return [heading, spellVerdict(status), ...lines.flatMap((line) => (line ? printable(line) : []))];
}

/** Says what subrief does to a delegation here, in each direction. */
function describeWork({ values, agents }: Status, { can }: Machine): string[] {
  const { briefs, reports, overflow, passTokens } = values;
  const isReplaced = isReplacedUnder({ overflow: overflow.value }, can);
  const fate = isReplaced ? `arrives as a ${overflow.value}` : "is sent back once to be shortened";
  const types = Object.keys(agents).join(", ");
  return [
    briefs.value ? "Briefs: on." : `Briefs: off, by ${briefs.source}.`,
    reports.value
      ? `Reports: the budget is ${formatCount(passTokens.value)} tokens. A long one is saved, and ${fate}.`
      : `Reports: left as they are, by ${reports.source}.`,
    ...(types ? [`With settings of their own: ${types}.`] : []),
  ];
}

function describeScope(own: Status["scopes"][number], { reason }: Status, machine: Machine): string[] {
  const { scope, state, settings, config, lacks, stale, staleReasons } = own;
  const notes = [
    settings.ignored && `Note: ${machine.title} ignores ${settings.path}: ${settings.ignored}`,
    config.state !== "missing" && `Config (${scope}): ${config.path}`,
  ];
  if (state === "absent") return notes.flatMap((note) => note || []);
  const problem = own.effective ? lacks : own.reason;
  return [
    `Installed (${scope}): ${settings.path}`,
    ...(problem && problem !== reason ? [`  But ${problem}.`] : []),
    ...(stale
      ? [`  It is stale: ${staleReasons.join("; ")}. Run: ${commandFor(machine, `upgrade --${scope}`)}`]
      : []),
  ];
}
