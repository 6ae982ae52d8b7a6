import { join } from "node:path";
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
import { read, TEXTS } from "../../../system/shape.ts";
import { readManagedSettings } from "../rules.ts";
import { conversationsOf } from "../transcript/history.ts";
import { DEFAULT_AGENT_TYPE, HOOK_EVENTS, transcriptIn } from "../workspace.ts";
import { HOOK_FILE, launchersIn } from "./hook-file.ts";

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
