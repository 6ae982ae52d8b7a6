import { parseArgs } from "node:util";
import { cac } from "cac";
import { VERSION } from "../system/process.ts";
import { suggest } from "../system/text.ts";
import { type Command, commandName, Flags, HELP_OPTION, optionName } from "./command.ts";

/**
 * Reads a command's arguments and options exactly as they were typed. cac prints the help, but cannot parse: it
 * turns the values `007`, `1e3` and an empty one into numbers, and reads `--task "- fix it"` as a row of short flags.
 * No option of cac's prevents that, as test/cli/cac.test.ts shows.
 */
export function parseCommandLine(command: Command, args: string[]): { positionals: string[]; flags: Flags } {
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

export function printOverview(commands: readonly Command[]): void {
  const cli = cac("subrief").usage("[command] [options]");
  for (const { usage, summary } of commands) cli.command(usage, summary);
  for (const example of EXAMPLES) cli.example(`  ${example}`);
  cli
    .help(under(`subrief ${VERSION}\n${ABOUT}`))
    .version(VERSION)
    .outputHelp();
}

export function printCommandHelp({ usage, summary, options, examples }: Command): void {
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
