import { prepareForCommands } from "../command-setup.ts";
import { TASK } from "../conversation.ts";

const SCOPED = ["--global", "--yes"];
const TRANSCRIPT = "../chat.jsonl";
const OUTSIDE_HELP = [[], ["--json"], ["help"], ["help", "install"]];

/** Records a working command line for each command and each flag that the release's help lists. */
export async function recordCommands(release, newMachine) {
  using blank = newMachine();
  const overview = await blank.succeed("--help");
  const commands = { subrief: [...OUTSIDE_HELP, ...flagsIn(overview).map((flag) => [flag])] };
  for (const [, command] of overview
    .split("Commands:")[1]
    .split("\n\n")[0]
    .matchAll(/^ {2}(\w+)/gm)) {
    commands[command] = linesFor(command, flagsIn(await blank.succeed(command, "--help")));
  }
  release.save("commands", blank, commands);

  // Every line must work with the release itself.
  for (const lines of Object.values(commands)) {
    using machine = newMachine();
    await prepareForCommands(release, machine);
    for (const args of lines) await machine.succeed(...args);
  }
}

function flagsIn(help: string) {
  return [...help.matchAll(/^ {2}(?:(-\w), )?(--[\w-]+)/gm)].flatMap((match) =>
    match.slice(1).filter(Boolean),
  );
}

function linesFor(command: string, flags: string[]) {
  const required = {
    setup: ["set up", ...SCOPED],
    show: ["last"],
    preview: ["--transcript", TRANSCRIPT, "--task", TASK],
    config: ["get", "passTokens"],
    hook: ["--event", "SubagentStart"],
    completions: ["bash"],
  };
  const base = required[command] ?? (flags.includes("--global") ? SCOPED : []);
  const prune = ["--prune", "--older-than", "2w"];
  // What follows a flag that cannot stand alone, once for each form that its value can take.
  const followers = {
    "--host": [["claude"]],
    "--sample": [["3"]],
    "--report": [],
    "--pass": [["150"]],
    "--file": [["3000"]],
    "--preset": [["default"], ["strict"], ["loose"], ["terse"]],
    "--ranker": [["local"]],
    "--since": [["12h"], ["7d"], ["2w"], ["2026-03-09"]],
    "--older-than": [["30d"]],
    "--limit": [["2"]],
    "--prune": [["--older-than", "2w", "--yes"]],
    "--budget": [["5000"]],
    "--agent": [["Explore"]],
    "--mode": [["hier"], ["flat"]],
    "--grep": [["sockets"]],
    // A scope's config need not set the key, so `set` and `unset` take the scopes below.
    ...(command === "config" && { "--global": [], "--project": [], "--local": [] }),
    ...(command === "reports" && { "--dry-run": [prune], "--yes": [prune] }),
  };
  const withArguments =
    {
      audit: [[TRANSCRIPT]],
      completions: [["zsh"], ["fish"]],
      config: [["list"], ["set", "passTokens", "800", "--project"], ["unset", "passTokens", "--local"]],
      preview: [["--report", TRANSCRIPT]],
    }[command] ?? [];
  const withFlags = flags
    .filter((flag) => !base.includes(flag))
    .flatMap((flag) => (followers[flag] ?? [[]]).map((rest) => [...base, flag, ...rest]));
  return [base, ...withArguments, ...withFlags].map((args) => [command, ...args]);
}
