// One file is all of a registration, since Copilot loads whatever lies in a `hooks` folder.

import { hookCommand, type Launcher, readHookCommand } from "../../../setup/hook-command.ts";
import { MANAGED_MARK } from "../../../setup/managed-files.ts";
import type { OwnFile } from "../../../setup/registrar.ts";
import { list, OBJECT, read, readJson, shape, TEXT } from "../../../system/shape.ts";
import { type EventName, HOOK_EVENTS } from "../workspace.ts";

/** Each time allows for the wait for the transcript. A prompt's must also outlast the remote ranker's longest deadline. */
const ENTRIES: Readonly<Record<EventName, { matcher?: string; timeoutSec: number }>> = {
  subagentStart: { timeoutSec: 10 },
  userPromptTransformed: { timeoutSec: 40 },
  subagentStop: { timeoutSec: 20 },
  postToolUse: { matcher: "view|bash|powershell", timeoutSec: 10 },
  postToolUseFailure: { matcher: "task", timeoutSec: 20 },
};

const FILE = shape({ hooks: OBJECT });
const COMMANDS = list(shape({ bash: TEXT }));

export const HOOK_FILE: OwnFile = {
  text(launcher) {
    const hooks = Object.fromEntries(HOOK_EVENTS.map((event) => [event, [entryFor(event, launcher)]]));
    return `${JSON.stringify({ description: MANAGED_MARK, version: 1, hooks }, null, 2)}\n`;
  },
  launcherIn: (text) => launchersIn(text)[0],
};

function entryFor(event: EventName, launcher: Launcher): object {
  const commandFor = (mayUsePowerShell: boolean): string =>
    hookCommand(event, launcher, {
      configFolder: ["COPILOT_HOME", ".copilot"],
      host: "copilot",
      mayUsePowerShell,
    });
  const [bash, powershell] = [commandFor(false), commandFor(true)];
  // The two are the same for a path that is not one of Windows.
  return { type: "command", ...ENTRIES[event], bash, ...(powershell !== bash && { powershell }) };
}

/** Returns a launcher for each event at which a file runs subrief. */
export function launchersIn(text: string): Launcher[] {
  const { hooks } = readJson(FILE, text);
  return HOOK_EVENTS.flatMap((event) =>
    read(COMMANDS, hooks?.[event])
      .flatMap(
        ({ bash = "" }) => (bash.includes(`--event ${event} --host copilot`) && readHookCommand(bash)) || [],
      )
      .slice(0, 1),
  );
}
