import type { Workspace } from "../config/workspace.ts";
import type { Host } from "../hosts/host.ts";
import { DEFAULT_HOST, HOSTS } from "../hosts/list.ts";
import { stableBinary } from "../setup/binary.ts";
import type { Machine, ScopeName } from "../setup/registrar.ts";
import { SCOPE_NAMES } from "../setup/registrar.ts";
import { localDay, suggest } from "../system/text.ts";
import { oneLine } from "./terminal.ts";

export interface Option {
  /** As cac spells it: `--json`, `--task <text>`. */
  flag: string;
  help: string;
  /** The values that completions offer. */
  choices?: readonly string[];
}

export const HELP_OPTION: Option = { flag: "-h, --help", help: "Show this help" };
export const HOST_OPTION: Option = {
  flag: "--host <name>",
  help: `The coding agent: ${HOSTS.map(({ name }) => name).join(", ")} (default ${DEFAULT_HOST.name})`,
  choices: HOSTS.map(({ name }) => name),
};
/** `--host` of a command that covers every host unless one is named. */
export const HOST_FILTER_OPTION: Option = {
  ...HOST_OPTION,
  help: `Only this coding agent: ${HOSTS.map(({ name }) => name).join(", ")}`,
};
export const SCOPE_OPTIONS: readonly Option[] = [
  { flag: "--global", help: "For every project of yours" },
  { flag: "--project", help: "For all who clone this project" },
  { flag: "--local", help: "For you alone in this project, kept out of git" },
  { flag: "-y, --yes", help: "Do not ask for confirmation" },
  { flag: "--dry-run", help: "Show the plan and the diff, and change nothing" },
];
export const JSON_OPTION: Option = { flag: "--json", help: "Print JSON" };

/** One verb of the command line. Help and completions are generated from these. */
export interface Command {
  /** As cac spells it: `show <id>`, `audit [...paths]`. */
  usage: string;
  summary: string;
  /** The arguments that completions offer. */
  choices?: readonly string[];
  options: readonly Option[];
  examples: readonly string[];
  /** Returns the exit code. A thrown error's message is printed on stderr, so it should name the remedy. */
  run(args: readonly string[], flags: Flags, host: Host): number | Promise<number>;
}

export function commandName({ usage }: Command): string {
  return usage.replace(/ .*/, "");
}

/** Returns the long name, without its dashes. */
export function optionName({ flag }: Option): string {
  return /--([\w-]+)/.exec(flag)?.[1] ?? flag;
}

/** The options given to a command, by their long name without dashes in front: `older-than`. */
export class Flags {
  readonly #values: ReadonlyMap<string, readonly (string | true)[]>;

  constructor(values: ReadonlyMap<string, readonly (string | true)[]>) {
    this.#values = values;
  }

  has(name: string): boolean {
    return this.#values.has(name);
  }

  /** Every value of a repeatable option, as typed. */
  texts(name: string): string[] {
    return (this.#values.get(name) ?? []).filter((value) => value !== true);
  }

  text(name: string): string | undefined {
    return this.texts(name).at(-1);
  }

  choice<Value extends string>(name: string, known: readonly Value[]): Value | undefined {
    const text = this.text(name);
    return text === undefined ? undefined : oneOf(`--${name}`, text, known);
  }

  get scopes(): ScopeName[] {
    return SCOPE_NAMES.filter((name) => this.has(name));
  }

  /** A whole number above 0. */
  count(name: string): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    const count = Number(text);
    if (/^\d+$/.test(text) && Number.isSafeInteger(count) && count > 0) return count;
    throw new Error(`--${name} must be a whole number above 0, not "${text}".`);
  }
}

/** `text` if it is one of `known`. Otherwise throws an error about `subject`. */
export function oneOf<Value extends string>(subject: string, text: string, known: readonly Value[]): Value {
  const value = known.find((candidate) => candidate === text);
  if (value !== undefined) return value;
  const meant = suggest(text, known);
  throw new Error(
    `${subject} must be one of ${known.join(", ")}, not "${text}".${meant ? ` Did you mean "${meant}"?` : ""}`,
  );
}

const HOUR = 3_600_000;
const UNITS: Readonly<Record<string, number>> = { h: HOUR, d: 24 * HOUR, w: 7 * 24 * HOUR };

/** The moment that an option names: an age such as `7d`, or the start of a local day such as `2026-03-09`. */
export function cutoff(flags: Flags, name: string): number | undefined {
  const text = flags.text(name);
  if (text === undefined) return undefined;
  const [, amount, unit = ""] = /^(\d{1,5})([hdw])$/.exec(text) ?? [];
  if (amount !== undefined) return Date.now() - Number(amount) * (UNITS[unit] ?? 0);
  const midnight = Date.parse(`${text}T00:00:00`);
  if (localDay(midnight) === text) return midnight;
  throw new Error(
    `--${name} must be an age such as 12h, 7d or 2w, or a day such as 2026-03-09, not "${oneLine(text)}".`,
  );
}

export function chosenHost(flags: Flags): Host {
  const name = flags.choice("host", HOST_OPTION.choices ?? []);
  return HOSTS.find((host) => host.name === name) ?? DEFAULT_HOST;
}

/** Finds the workspace of the folder that the command runs in. */
export function currentWorkspace(host: Host): Workspace {
  return host.findWorkspace(process.env, process.cwd());
}

/** Returns the value of `--host` that a command for `host` needs. The default host needs none. */
export function hostFlagOf(host: Host): string | undefined {
  return host === DEFAULT_HOST ? undefined : host.name;
}

/** Gathers what the set-up commands need to know of this machine and `host`. */
export async function findMachine(host: Host): Promise<Machine> {
  const { env } = process;
  const workspace = currentWorkspace(host);
  return {
    env,
    workspace,
    binary: stableBinary(env, workspace),
    title: host.title,
    can: host.can,
    folders: host.folders,
    registrar: await host.loadRegistrar(),
    cwd: process.cwd(),
    hostFlag: hostFlagOf(host),
  };
}
