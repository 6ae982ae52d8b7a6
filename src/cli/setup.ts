import type { SpokenMode } from "../setup/spoken/phrases.ts";
import { assertUnderstood, describeUndone } from "../setup/spoken/refusal.ts";
import { asksForDryRun, resolveMode, resolveScopes, resolveThresholds } from "../setup/spoken/resolve.ts";
import { change } from "./change.ts";
import { type Command, findMachine } from "./command.ts";
import { CHANGE_OPTIONS, readChangeOptions, readScopes } from "./install.ts";
import { showStatus } from "./status.ts";
import { askChoice, canAsk, print } from "./terminal.ts";

export const SETUP: Command = {
  usage: "setup [...words]",
  summary: "Do one of the above, asked for in English or Russian",
  options: CHANGE_OPTIONS,
  examples: [
    'subrief setup "set up globally, strict"',
    'subrief setup "800 2000" --project',
    'subrief setup "выключи"',
  ],
  async run(args, flags, host) {
    const machine = await findMachine(host);
    const text = args.join(" ");
    const { modes, matched } = resolveMode(text);
    assertUnderstood(text, modes, machine.hostFlag);
    const mode = await chooseMode(modes);
    const flagged = readScopes(flags);
    const place = mode === "status" || flagged.length > 0 ? undefined : resolveScopes(text);
    if (place) matched.push(...place.matched);
    const budget = mode === "install" ? resolveThresholds(text) : undefined;
    if (budget) matched.push(`"${budget.matched}" → budget`);
    print(`Matched: ${matched.join(", ") || "nothing"}. Mode: ${mode}.`, ...describeUndone(text, mode), "");
    if (mode === "status") {
      showStatus(machine);
      return 0;
    }
    const options = readChangeOptions(flags);
    return change(
      machine,
      { mode, scopes: place?.scopes ?? flagged, choices: budget?.thresholds ?? {}, keepLegacy: false },
      { ...options, dryRun: options.dryRun || asksForDryRun(text) },
    );
  },
};

async function chooseMode(modes: readonly SpokenMode[]): Promise<SpokenMode> {
  if (modes.length < 2) return modes[0] ?? "status";
  if (!canAsk())
    throw new Error(`That could mean ${modes.join(" or ")}. Say it again with just one of those words.`);
  return askChoice(
    "Which did you mean?",
    modes.map((mode) => ({ value: mode, label: mode })),
  );
}
