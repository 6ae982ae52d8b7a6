import { TASK } from "../conversation.ts";
import { fieldsOf } from "../json-fields.ts";

/** The fixtures that each command runs on leave as few of its lists empty as they can. */
const OUTPUTS = [
  { on: ["settings/global", "usage"], args: ["status"] },
  { on: ["settings/plugin", "configs/every-key"], args: ["status"] },
  { on: ["settings/global", "usage"], args: ["doctor"] },
  { on: ["usage"], args: ["audit", "--since", "2026-03-01"] },
  { on: ["usage"], args: ["audit", "../.claude/projects"] },
  { on: ["usage"], args: ["stats", "--project", "--since", "2026-03-01"] },
  { on: ["usage"], args: ["reports"] },
  { on: ["usage"], args: ["log", "--all"] },
  { on: ["configs/every-key"], args: ["config", "list"] },
  { on: ["configs/every-key"], args: ["config", "set", "passTokens", "800", "--global"] },
  { on: ["usage"], args: ["preview", "--report", "../chat.jsonl"] },
  // A day that lies after every report, whatever the clock says.
  { on: ["usage"], args: ["reports", "--prune", "--older-than", "2999-01-01", "--dry-run"] },
  { on: ["usage"], args: ["show", "last"] },
  { on: ["usage"], args: ["preview", "--transcript", "../chat.jsonl", "--task", TASK, "--grep", "sockets"] },
];

/** Records the fields of each command's `--json`. */
export async function recordJsonFields(release, newMachine) {
  for (const [command, lines] of Object.entries<string[][]>(release.notes("commands"))) {
    const hasJson = command !== "subrief" && lines.some((line) => line.includes("--json"));
    if (hasJson && !OUTPUTS.some(({ args }) => args[0] === command)) {
      throw new Error(`${command} takes --json, so add it to the list in ${import.meta.path}.`);
    }
  }

  const recorded = [];
  for (const { on, args } of OUTPUTS) {
    using machine = newMachine();
    for (const fixture of on) release.restore(fixture, machine);
    const { stdout } = await machine.run([...args, "--json"]);
    recorded.push({ on, args, fields: fieldsOf(JSON.parse(stdout)) });
  }
  using blank = newMachine();
  release.save("json-fields", blank, recorded);
}
