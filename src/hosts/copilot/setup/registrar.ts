// How subrief is registered with Copilot: by one file, since it loads whatever lies in a `hooks` folder.

import { join } from "node:path";
import { hookCommand, type Launcher, readHookCommand } from "../../../setup/hook-command.ts";
import { MANAGED_MARK } from "../../../setup/managed-files.ts";
import type { OwnFile } from "../../../setup/registrar.ts";
import {
  fault,
  type HostView,
  LONG_SAMPLE,
  type Machine,
  type Problem,
  type Registrar,
  type ScopeView,
  warning,
} from "../../../setup/registrar.ts";
import { followLinks, isInside } from "../../../system/files.ts";
import { type JsonFile, readJsonFile } from "../../../system/json-file.ts";
import { list, OBJECT, read, readJson, shape, TEXT, TEXTS } from "../../../system/shape.ts";
import { readManagedSettings } from "../rules.ts";
import { conversationsOf } from "../transcript/history.ts";
import { DEFAULT_AGENT_TYPE, type EventName, HOOK_EVENTS, transcriptIn } from "../workspace.ts";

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

const HOOK_FILE: OwnFile = {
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
function launchersIn(text: string): Launcher[] {
  const { hooks } = readJson(FILE, text);
  return HOOK_EVENTS.flatMap((event) =>
    read(COMMANDS, hooks?.[event])
      .flatMap(
        ({ bash = "" }) => (bash.includes(`--event ${event} --host copilot`) && readHookCommand(bash)) || [],
      )
      .slice(0, 1),
  );
}

const HOW_TO_TRUST = "Start copilot in the project's folder, and choose to trust it in future sessions too.";

/** A project's files of settings, weakest first. The host reads those of Claude Code too. */
const PROJECT_SETTINGS = [".claude", ".github/copilot"].flatMap((folder) => [
  `${folder}/settings.json`,
  `${folder}/settings.local.json`,
]);

export const REGISTRAR: Registrar = {
  install: HOOK_FILE,
  files: { global: "hooks/subrief.json", project: "hooks/subrief.json", local: "hooks/subrief.local.json" },
  // Its releases differ only in their last number, so no range says which are alike.
  knownVersions: "1.0.102",
  events: HOOK_EVENTS,
  routes: { hooks: "the command hooks" },
  skill: {
    tool: "the task tool",
    notes: ["An agent that you resume with `write_agent` gets no new brief, so tell it what has changed."],
  },

  samples(cwd) {
    // With so old a timestamp, no hook waits for the transcript.
    const agent = {
      timestamp: 0,
      cwd,
      agentId: "check",
      agentType: DEFAULT_AGENT_TYPE,
      parentAgentId: "doctor",
    };
    const ends = { ...agent, sessionId: "doctor", transcriptPath: transcriptIn(cwd, "doctor") };
    return [
      { event: "subagentStart", payload: ends },
      { event: "userPromptTransformed", payload: { ...agent, sessionId: "check" }, expects: "contract" },
      { event: "subagentStop", payload: { ...ends, response: LONG_SAMPLE }, expects: "send-back" },
    ];
  },

  beforeInstall: ({ name }, machine) =>
    name === "global" || isTrusted(machine)
      ? []
      : [`Copilot CLI runs a project's hooks only in a folder that you trust. ${HOW_TO_TRUST}`],

  inspect,
};

function inspect(machine: Machine, views: ScopeView[]): Partial<HostView> {
  const { env, workspace } = machine;
  const [latest] = conversationsOf(workspace)
    .map(({ opening }) => ({
      time: Date.parse(opening.timestamp ?? "") || 0,
      version: opening.data.copilotVersion,
    }))
    .sort((a, b) => b.time - a.time);
  const lastConversation = latest && new Date(latest.time);
  const trusted = isTrusted(machine);
  const caveats: Problem[] = [];

  const scopes = views.map((view): ScopeView => {
    if (view.launchers.length === 0) return view;
    const { name, settingsPath } = view.scope;
    const { text, content } = readJsonFile(settingsPath, "json");
    const isSkipped = name !== "global" && !trusted;
    const distrust = isSkipped ? "you have not trusted this folder in Copilot CLI" : undefined;
    if (distrust)
      caveats.push(fault("registration", `The ${name} hooks do not run: ${distrust}.`, HOW_TO_TRUST));
    return {
      ...view,
      hooks: { wired: launchersIn(text).length, expected: HOOK_EVENTS.length },
      ignored: content.disableAllHooks === true ? "it sets disableAllHooks" : undefined,
      notRun: distrust,
    };
  });

  const settings = [
    ...["config.json", "settings.json"].map((name) => join(workspace.globalDir, name)),
    ...(trusted ? PROJECT_SETTINGS : []).map((name) => join(workspace.projectRoot, name)),
  ].map((path) => readJsonFile(path, "jsonc"));
  const switchedOff = findSwitch(settings, readManagedSettings(env));
  if (switchedOff) caveats.push(fault("settings", `${switchedOff}.`, "Remove that key, or set it to false."));
  // That list holds hashes, from which subrief cannot tell its own hooks.
  for (const { path } of settings.filter(({ content }) => read(TEXTS, content.disabledHooks).length > 0)) {
    const message = `disabledHooks in ${path} turns some hooks off, and may name subrief's.`;
    caveats.push(warning("settings", message, "See in Copilot CLI that all of subrief's hooks are on."));
  }
  return { scopes, switchedOff, version: latest?.version, lastConversation, caveats };
}

/** Names the key that turns subrief's hooks off, in a clause. Of `settings`, the last that has the key decides. */
function findSwitch(settings: readonly JsonFile[], managed: JsonFile): string | undefined {
  if (managed.content.allowManagedHooksOnly === true)
    return `allowManagedHooksOnly is set in ${managed.path}`;
  const deciding = [...settings, managed].findLast(
    ({ content }) => typeof content.disableAllHooks === "boolean",
  );
  return deciding?.content.disableAllHooks ? `disableAllHooks is set in ${deciding.path}` : undefined;
}

/** Whether the user has trusted, for good, the folder in which this runs or one above it. */
function isTrusted({ workspace, cwd }: Machine): boolean {
  const { content } = readJsonFile(join(workspace.globalDir, "config.json"), "jsonc");
  return read(TEXTS, content.trustedFolders).some((folder) =>
    isInside(followLinks(folder), followLinks(cwd)),
  );
}
