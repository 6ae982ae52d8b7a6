import { parseArgs } from "node:util";
import { cac } from "cac";
import { DEFAULT_HOST } from "../hosts/list.ts";
import { errorCode, errorMessage } from "../system/errors.ts";
import { VERSION } from "../system/process.ts";
import { suggest } from "../system/text.ts";
import { AUDIT } from "./audit.ts";
import {
  type Command,
  chosenHost,
  commandName,
  Flags,
  HELP_OPTION,
  HOST_OPTION,
  optionName,
} from "./command.ts";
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

/**
 * Reads a command's arguments and options exactly as they were typed. cac prints the help, but cannot parse: it
 * turns the values `007`, `1e3` and an empty one into numbers, and reads `--task "- fix it"` as a row of short flags.
 * No option of cac's prevents that, as test/cli/cac.test.ts shows.
 */
function parseCommandLine(command: Command, args: string[]): { positionals: string[]; flags: Flags } {
  const known = [...command.options, HELP_OPTION];
  const options = Object.fromEntries(
    known.map((option) => {
      const short = /^-(\w),/.exec(option.flag)?.[1];
      return [
        optionName(option),
        { type: option.flag.includes("<") ? "string" : "boolean", ...(short && { short }) } as const,
      ];
    }),
  );
  const { tokens, positionals } = parseArgs({ args, options, strict: false, tokens: true });
  const help = `See: subrief ${commandName(command)} --help`;
  const isOption = (word: string): boolean => word.startsWith("--") && Object.hasOwn(options, word.slice(2));

  const values = new Map<string, (string | true)[]>();
  for (const token of tokens) {
    if (token.kind !== "option") continue;
    const { name, rawName, value, inlineValue } = token;
    const type = Object.hasOwn(options, name) ? options[name]?.type : undefined;
    if (type === undefined) {
      const typed = rawName.startsWith("--") ? rawName : (args[token.index] ?? rawName);
      const meant = typed.length > 2 ? suggest(typed.replace(/^-+/, ""), Object.keys(options)) : undefined;
      throw new Error(`Unknown option ${typed}. ${meant ? `Did you mean --${meant}?` : help}`);
    }
    if (type === "boolean" && value !== undefined) throw new Error(`${rawName} takes no value. ${help}`);
    if (type === "string" && (value === undefined || (!inlineValue && isOption(value)))) {
      throw new Error(`${rawName} needs a value. ${help}`);
    }
    values.set(name, [...(values.get(name) ?? []), value ?? true]);
  }
  if (!values.has("help")) checkCount(command, positionals, Object.keys(options));
  return { positionals, flags: new Flags(values) };
}

function checkCount({ usage }: Command, positionals: readonly string[], options: readonly string[]): void {
  const slots = usage.split(" ").slice(1);
  const missing = slots.filter((slot) => slot.startsWith("<"))[positionals.length];
  if (missing) throw new Error(`${missing} is missing. Usage: subrief ${usage}`);
  const extra = usage.includes("...") ? undefined : positionals[slots.length];
  if (extra === undefined) return;
  const hint = options.includes(extra) ? `Did you mean --${extra}?` : `Usage: subrief ${usage}`;
  throw new Error(`Unexpected argument "${extra}". ${hint}`);
}

interface Section {
  title?: string;
  body: string;
}

const ABOUT =
  "Briefs a coding agent's subagents from its conversation, and holds their\nreports to a budget. With no command it shows the status.";
const EXAMPLES = ["subrief demo", "subrief install --global", "subrief doctor", "subrief <command> --help"];

function printOverview(commands: readonly Command[]): void {
  const cli = cac("subrief").usage("[command] [options]");
  for (const { usage, summary } of commands) cli.command(usage, summary);
  for (const example of EXAMPLES) cli.example(`  ${example}`);
  cli
    .help(under(`subrief ${VERSION}\n${ABOUT}`))
    .version(VERSION)
    .outputHelp();
}

function printCommandHelp({ usage, summary, options, examples }: Command): void {
  const cli = cac("subrief");
  cli.globalCommand.helpCallback = under(`${summary}.`);
  const verb = cli.command(usage, summary);
  for (const { flag, help } of [...options, HELP_OPTION]) verb.option(flag, help);
  for (const example of examples) verb.example(`  ${example}`);
  verb.outputHelp();
}

/** Puts `heading` in place of cac's, and drops its second list of commands and the default it assumes for `--no-`. */
function under(heading: string): (sections: Section[]) => Section[] {
  return (sections) => [
    { body: heading },
    ...sections
      .filter(({ title }) => title !== undefined && !title.startsWith("For more info"))
      .map(({ title, body }) => ({ title, body: body.replace(/ (\(default: true\))?$/gm, "") })),
  ];
}
