// The `/subrief` command. It shows the person what `log` and `show` print, and no model is sent any of that.

import type { CommandAnswer, CommandSpec, Finished } from "./engine.ts";

// It is not marked to run in the middle of a turn, since the host may then send its output to the model.
export const COMMAND: CommandSpec = {
  name: "subrief",
  description: "See the delegations, a full report or a brief. No model is sent the output",
  argumentHint: "[log | show [id] [--delivered] | brief [id]]",
};

/** Longer than any fence that a quoted text is likely to hold. */
const FENCE = "`".repeat(12);

type Run = (args: string[]) => Promise<Finished | undefined>;

/** Answers the words that were typed after the command. It never throws, since the host would hide the reason. */
export async function answerCommand(typed: string, run: Run): Promise<CommandAnswer> {
  const text = await outputFor(typed, run).catch(
    (error) => `The executable failed (${error.message}). Run: subrief doctor`,
  );
  return { text: text.trimEnd(), isTextDisplayOnly: true };
}

async function outputFor(typed: string, run: Run): Promise<string> {
  const [verb = "log", ...words] = typed.match(/\S+/g) ?? [];
  if (!["log", "show", "brief"].includes(verb)) return `Usage: /subrief ${COMMAND.argumentHint}`;
  const id = words.every((word) => word.startsWith("-")) ? ["last"] : [];
  const show = ["show", ...id, ...(verb === "brief" ? ["--brief"] : [])];
  const args = [...(verb === "log" ? ["log"] : show), ...words];
  const child = await run(args);
  if (child === undefined) return "The subrief executable is not installed.";
  // The host draws the text as Markdown. That suits a report, but would drop characters from the code in a brief.
  if (args.includes("--brief") && child.stdout) return `\n${FENCE}\n${child.stdout}\n${FENCE}`;
  if (verb !== "log" && child.stdout) return `\n${child.stdout}`;
  // Advice names this command, so that nobody asks a model to run the executable.
  const advice = (child.stdout + child.stderr).replace(/`(?=subrief (?:show|log))/g, "`/");
  return child.stdout ? `\n${advice}` : advice.replace(/^subrief: /, "");
}
