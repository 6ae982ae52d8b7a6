import { PRESET_NAMES, PRESETS } from "../config/settings.ts";
import { DEFAULT_HOST } from "../hosts/list.ts";
import type { Choices, Mode, SetupRequest } from "../setup/plan.ts";
import { type Machine, SCOPE_NAMES, type ScopeName } from "../setup/registrar.ts";
import { type ChangeOptions, change } from "./change.ts";
import { type Command, type Flags, findMachine, type Option } from "./command.ts";
import { describeOtherSetups, hasOnlyOtherHosts } from "./other-hosts.ts";
import { showStatus } from "./status.ts";
import { askYesNo, canAsk } from "./terminal.ts";

const RANKERS = ["local", "jev"] as const;

export const CHANGE_OPTIONS: readonly Option[] = [
  { flag: "--global", help: "For every project: the settings in your config folder" },
  { flag: "--project", help: "For all who clone this project: its shared settings" },
  { flag: "--local", help: "For this project and you alone: your own settings in it" },
  { flag: "-y, --yes", help: "Do not ask for confirmation" },
  { flag: "--dry-run", help: "Show the plan and the diff, and change nothing" },
];

const INSTALL_OPTIONS: readonly Option[] = [
  { flag: "--pass <tokens>", help: "The largest report that passes as it is" },
  { flag: "--file <tokens>", help: "Above this, only the verdict and the path are asked for" },
  { flag: "--preset <name>", help: `Both at once: ${PRESET_NAMES.join(", ")}`, choices: PRESET_NAMES },
  {
    flag: "--ranker <name>",
    help: "local, or jev, which sends text to a service (--global)",
    choices: RANKERS,
  },
  { flag: "--create-session", help: "Brief MCP create_session calls, off this machine (--global)" },
  { flag: "--no-create-session", help: "Stop doing so (--global)" },
  { flag: "--keep-legacy", help: "Leave the predecessors' hooks registered" },
];

function readRequest(mode: Mode, flags: Flags): SetupRequest {
  return {
    mode,
    scopes: readScopes(flags),
    choices: readChoices(flags),
    keepLegacy: flags.has("keep-legacy"),
  };
}

export function readScopes(flags: Flags): ScopeName[] {
  return SCOPE_NAMES.filter((name) => flags.has(name));
}

export function readChangeOptions(flags: Flags): ChangeOptions {
  return { yes: flags.has("yes"), dryRun: flags.has("dry-run") };
}

function readChoices(flags: Flags): Choices {
  const preset = flags.choice("preset", PRESET_NAMES);
  if (preset && (flags.has("pass") || flags.has("file")))
    throw new Error("Give --preset, or --pass and --file, not both.");
  const [on, off] = [flags.has("create-session"), flags.has("no-create-session")];
  if (on && off) throw new Error("Give --create-session or --no-create-session, not both.");
  return {
    ...(preset ? PRESETS[preset] : { passTokens: flags.count("pass"), fileTokens: flags.count("file") }),
    ranker: flags.choice("ranker", RANKERS),
    createSession: on || off ? on : undefined,
  };
}

function modeCommand(mode: Mode, summary: string, exampleFlags: readonly string[]): Command {
  return {
    usage: mode,
    summary,
    options: mode === "install" ? [...CHANGE_OPTIONS, ...INSTALL_OPTIONS] : CHANGE_OPTIONS,
    examples: exampleFlags.map((flags) => `subrief ${mode} ${flags}`.trim()),
    run: async (_args, flags, host) =>
      change(await findMachine(host), readRequest(mode, flags), readChangeOptions(flags)),
  };
}

export const INSTALL: Command = modeCommand(
  "install",
  "Register subrief, write the config and add the skills",
  ["--global", "--project --preset strict --yes", "--local --pass 600 --file 1800 --dry-run"],
);

/** The other commands that change the set-up. */
export const MODE_COMMANDS: readonly Command[] = [
  modeCommand("upgrade", "Refresh all that install wrote, and keep the config", ["", "--global --yes"]),
  modeCommand("enable", "Turn subrief back on", ["", "--project"]),
  modeCommand("disable", "Turn subrief off, and leave it installed", ["", "--project"]),
  modeCommand("uninstall", "Remove all that install wrote, except the config", [
    "--dry-run",
    "--global --yes",
  ]),
  modeCommand("purge", "Uninstall, and delete the config too; never reports", ["--project --global"]),
];

/** Answers a bare `subrief`: shows the status, and offers to install where nothing is. */
export async function statusWithOffer(machine: Machine): Promise<number> {
  const isInstalled = showStatus(machine, await describeOtherSetups(DEFAULT_HOST));
  if (isInstalled || !canAsk()) return 0;
  // A person who has only other hosts would get a folder for a client that they do not use.
  if (hasOnlyOtherHosts(DEFAULT_HOST)) return 0;
  if (!(await askYesNo("Install it now?", true))) return 0;
  return change(
    machine,
    { mode: "install", scopes: [], choices: {}, keepLegacy: false },
    { yes: false, dryRun: false },
  );
}
