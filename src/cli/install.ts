import { PRESET_NAMES, PRESETS } from "../config/settings.ts";
import type { Choices, Mode } from "../setup/plan.ts";
import { commandFor } from "../setup/registrar.ts";
import { budgetIn, readRequest, scopesIn } from "../setup/spoken.ts";
import { change } from "./change.ts";
import { type Command, type Flags, findMachine, type Option, SCOPE_OPTIONS } from "./command.ts";
import { findHosts, STATUS, showStatus } from "./status.ts";
import { askChoice, askYesNo, canAsk, print } from "./terminal.ts";

const RANKERS = ["local", "jev"] as const;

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
    options: mode === "install" ? [...SCOPE_OPTIONS, ...INSTALL_OPTIONS] : SCOPE_OPTIONS,
    examples: exampleFlags.map((flags) => `subrief ${mode} ${flags}`.trim()),
    async run(_args, flags, host) {
      const request = {
        mode,
        scopes: flags.scopes,
        choices: readChoices(flags),
        keepLegacy: flags.has("keep-legacy"),
      };
      return change(await findMachine(host), request, {
        yes: flags.has("yes"),
        dryRun: flags.has("dry-run"),
      });
    },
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

export const SETUP: Command = {
  usage: "setup [...words]",
  summary: "Do one of the above, asked for in English or Russian",
  options: SCOPE_OPTIONS,
  examples: [
    'subrief setup "set up globally, strict"',
    'subrief setup "800 2000" --project',
    'subrief setup "выключи"',
  ],
  async run(args, flags, host) {
    const [machine, text] = [await findMachine(host), args.join(" ")];
    const otherWays = [
      "To act on all of subrief, say only: install, upgrade, enable, disable, uninstall or purge",
      `To change one setting: ${commandFor(machine, "config set KEY VALUE [--agent TYPE]")}`,
    ];
    const { modes, undone, dryRun, matched, doubt } = readRequest(text);
    if (doubt) throw new Error([`Nothing was changed: ${doubt}.`, ...otherWays].join("\n"));
    if (modes.length > 1 && !canAsk())
      throw new Error(`That could mean ${modes.join(" or ")}. Say it again with just one of those words.`);
    const choices = modes.map((mode) => ({ value: mode, label: mode }));
    const mode = modes.length > 1 ? await askChoice("Which did you mean?", choices) : (modes[0] ?? "status");
    print(`Matched: ${matched.join(", ") || "nothing"}. Mode: ${mode}.`);
    if (undone.length > 0) print(`Not done: ${undone.join(", ")}. setup does one thing at a time.`);
    if (text.trim() !== "" && !matched.some((match) => match.endsWith(mode)))
      print("None of those words is an order, so nothing was changed.", ...otherWays);
    print("");
    if (mode === "status") return STATUS.run([], flags, host);
    const scopes = flags.scopes.length > 0 ? flags.scopes : scopesIn(text);
    const request = { mode, scopes, choices: mode === "install" ? budgetIn(text) : {}, keepLegacy: false };
    return change(machine, request, { yes: flags.has("yes"), dryRun: dryRun || flags.has("dry-run") });
  },
};

/** Answers a bare `subrief`: shows the status, and offers to install where nothing is. */
export async function statusWithOffer(): Promise<number> {
  const { chosen, others } = await findHosts(undefined);
  showStatus(chosen, others);
  const [first] = chosen;
  if (!first || first.registered || !canAsk() || !(await askYesNo("Install it now?", true))) return 0;
  const request = { mode: "install", scopes: [], choices: {}, keepLegacy: false } as const;
  return change(first.machine, request, { yes: false, dryRun: false });
}
