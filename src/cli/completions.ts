import { shellQuote } from "../system/text.ts";
import { type Command, commandName, HELP_OPTION, oneOf, optionName } from "./command.ts";
import { print } from "./terminal.ts";

const SCRIPTS = { bash: bashScript, zsh: zshScript, fish: fishScript };
const SHELLS = ["bash", "zsh", "fish"] as const;

/** The command that completes `others` and itself. */
export function completionsFor(others: readonly Command[]): Command {
  const completions: Command = {
    usage: "completions <shell>",
    summary: "Print the completion script for bash, zsh or fish",
    choices: SHELLS,
    options: [],
    examples: [
      'eval "$(subrief completions bash)"',
      'eval "$(subrief completions zsh)"',
      "subrief completions fish | source",
    ],
    run([shell = ""]) {
      print(SCRIPTS[oneOf("The shell", shell, SHELLS)](verbsOf([...others, completions])));
      return 0;
    },
  };
  return completions;
}

/** What may follow an option or a command: these words, a path, free text, or nothing. */
export type Value = readonly string[] | "path" | "text" | "none";

interface Verb {
  name: string;
  summary: string;
  argument: Value;
  options: { name: string; help: string; value: Value }[];
}

function verbsOf(commands: readonly Command[]): Verb[] {
  return commands.map((command) => ({
    name: commandName(command),
    summary: command.summary,
    argument: command.choices ?? kindOf(command.usage),
    options: [...command.options, HELP_OPTION].map((option) => ({
      name: optionName(option),
      help: option.help,
      value: option.choices ?? kindOf(option.flag),
    })),
  }));
}

function kindOf(spelling: string): Value {
  const placeholder = /[<[].*/.exec(spelling)?.[0];
  if (placeholder === undefined) return "none";
  return /file|path|folder|dir/i.test(placeholder) ? "path" : "text";
}

/** Runs on bash 3.2, which macOS ships. No words means paths, through `-o default`. */
function bashScript(verbs: readonly Verb[]): string {
  const afterOption = verbs.flatMap(({ name, options }) =>
    options
      .filter(({ value }) => value !== "none")
      .map((option) => `    ${name}:--${option.name}) words='${wordsOf(option.value)}' ;;`),
  );
  const afterVerb = verbs.flatMap(({ name, options, argument }) => {
    const flags = options.map((option) => `--${option.name}`).join(" ");
    if (argument === "path") return `    ${name}:*) [[ $current == -* ]] && words='${flags}' ;;`;
    return `    ${name}:*) words='${`${wordsOf(argument)} ${flags}`.trim()}' ;;`;
  });
  return `_subrief() {
  local current=\${COMP_WORDS[COMP_CWORD]} words='' word
  [[ $COMP_CWORD == 1 ]] && words='${verbs.map(({ name }) => name).join(" ")} --help --version'
  [[ $COMP_CWORD == 1 ]] || case \${COMP_WORDS[1]}:\${COMP_WORDS[COMP_CWORD - 1]} in
${[...afterOption, ...afterVerb].join("\n")}
  esac
  COMPREPLY=()
  for word in $words; do [[ $word == "$current"* ]] && COMPREPLY+=("$word"); done
  return 0
}
complete -o default -F _subrief subrief`;
}

function wordsOf(value: Value): string {
  return typeof value === "string" ? "" : value.join(" ");
}

/** Works both as a file on `fpath` and when sourced. */
function zshScript(verbs: readonly Verb[]): string {
  const names = verbs.map(({ name, summary }) => `      ${shellQuote(`${name}:${summary}`)}`);
  const cases = verbs.map(({ name, options, argument }) => {
    const specs = options.map(
      ({ name, help, value }) => `*--${name}[${help.replace(/[[\]:\\]/g, "\\$&")}]${action(value)}`,
    );
    if (argument !== "none") specs.push(`*${action(argument)}`);
    return `    ${name}) _arguments ${specs.map(shellQuote).join(" \\\n      ")} ;;`;
  });
  return `#compdef subrief
_subrief() {
  if (( CURRENT == 2 )); then
    local -a verbs=(
${names.join("\n")}
    )
    _describe command verbs
    return
  fi
  shift words
  (( CURRENT-- ))
  case $words[1] in
${cases.join("\n")}
  esac
}
if [[ $funcstack[1] == _subrief ]]; then _subrief "$@"; else compdef _subrief subrief; fi`;
}

function action(value: Value): string {
  if (typeof value !== "string") return `:value:(${value.join(" ")})`;
  return { none: "", path: ":path:_files", text: ":value: " }[value];
}

function fishScript(verbs: readonly Verb[]): string {
  const lines = verbs.flatMap(({ name, summary, options, argument }) => {
    const within = `-n '__fish_seen_subcommand_from ${name}'`;
    return [
      `-n __fish_use_subcommand -a ${name} -d ${quote(summary)}`,
      ...options.map(
        ({ name, help, value }) =>
          `${within} -l ${name}${value === "none" ? "" : ` -r${source(value)}`} -d ${quote(help)}`,
      ),
      ...(source(argument) === " -f" ? [] : [`${within}${source(argument)}`]),
    ];
  });
  return ["-f", ...lines].map((line) => `complete -c subrief ${line}`).join("\n");
}

function source(value: Value): string {
  if (typeof value !== "string") return ` -f -a ${quote(value.join(" "))}`;
  return value === "path" ? " -F" : " -f";
}

function quote(text: string): string {
  return `'${text.replace(/['\\]/g, "\\$&")}'`;
}
