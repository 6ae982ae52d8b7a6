import { DEFAULT_HOST } from "../hosts/list.ts";
import { errorCode, errorMessage } from "../system/errors.ts";
import { VERSION } from "../system/process.ts";
import { suggest } from "../system/text.ts";
import { parseCommandLine, printCommandHelp, printOverview } from "./arguments.ts";
import { AUDIT } from "./audit.ts";
import { type Command, chosenHost, commandName, HOST_OPTION } from "./command.ts";
import { completionsFor } from "./completions.ts";
import { CONFIG } from "./config.ts";
import { DEMO } from "./demo.ts";
import { INSTALL, MODE_COMMANDS, SETUP, statusWithOffer } from "./install.ts";
import { LOG } from "./log.ts";
import { PREVIEW } from "./preview.ts";
import { REPORTS } from "./reports.ts";
import { SHOW } from "./show.ts";
import { STATS } from "./stats.ts";
import { DOCTOR, STATUS } from "./status.ts";
import { print, printable } from "./terminal.ts";

/** Runs one command and returns its exit code. The command line's only error boundary. */
export async function runCli(args: string[]): Promise<number> {
  // A reader that has left, such as `head`, is no failure, and must not cut an install short.
  process.stdout.on("error", (error) => errorCode(error) === "EPIPE" || process.exit(fail(error)));
  process.on("uncaughtException", (error) => process.exit(fail(error)));
  try {
    return await dispatch(args);
  } catch (error) {
    return fail(error);
  }
}

async function dispatch([first, ...rest]: string[]): Promise<number> {
  if (first === undefined) return statusWithOffer();
  if (first === "--json") return dispatch(["status", first, ...rest]);
  if (first === "--version" || first === "-v") print(`subrief ${VERSION}`);
  else if (first === "help" && rest[0] !== undefined && !rest[0].startsWith("-"))
    printCommandHelp(findCommand(rest[0]));
  else if (["help", "--help", "-h"].includes(first)) printOverview(COMMANDS);
  else {
    const command = findCommand(first);
    const { positionals, flags } = parseCommandLine(command, rest);
    if (!flags.has("help")) return command.run(positionals, flags, chosenHost(flags));
    printCommandHelp(command);
  }
  return 0;
}

function findCommand(typed: string): Command {
  const command = COMMANDS.find((known) => commandName(known) === typed);
  if (command) return command;
  const meant = suggest(typed, [...COMMANDS.map(commandName), "help", "--help", "--version"]);
  const problem = typed.startsWith("-")
    ? `A command must come before ${typed}.`
    : `Unknown command "${typed}".`;
  throw new Error(`${problem} ${meant ? `Did you mean "${meant}"?` : "See: subrief --help"}`);
}

function fail(error: unknown): number {
  if (errorCode(error) === "EPIPE") return 0;
  // Not console.error, which colours its text.
  process.stderr.write(`subrief: ${errorMessage(error).split("\n").map(printable).join("\n")}\n`);
  return 1;
}

/** This only describes `hook`, which main.ts runs without loading the command line. */
const HOOK: Command = {
  usage: "hook",
  summary: "Answer a hook's payload on stdin; the coding agent calls this",
  options: [
    { flag: "--event <name>", help: DEFAULT_HOST.events.join(", "), choices: DEFAULT_HOST.events },
    { flag: "--plugin", help: "Be on even where no config applies, as the plugin is" },
  ],
  examples: ["subrief hook --event SubagentStart < payload.json"],
  run() {
    throw new Error("hook takes only --event, --plugin and --host. See: subrief hook --help");
  },
};

const VERBS: readonly Command[] = [
  INSTALL,
  STATUS,
  DOCTOR,
  ...MODE_COMMANDS,
  SETUP,
  CONFIG,
  AUDIT,
  STATS,
  LOG,
  REPORTS,
  SHOW,
  PREVIEW,
  DEMO,
  HOOK,
].map((command) =>
  command === DEMO || command.options.some(({ flag }) => flag === HOST_OPTION.flag)
    ? command
    : { ...command, options: [...command.options, HOST_OPTION] },
);

export const COMMANDS: readonly Command[] = [...VERBS, completionsFor(VERBS)];
