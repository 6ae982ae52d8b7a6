// What keeps Claude Code from running subrief's hooks here, or from loading its mod. Without the mod the hooks still work.

import { dirname, join } from "node:path";
import { DeniedPaths } from "../../../brief/denied-paths.ts";
import { loadConfig } from "../../../config/load-config.ts";
import { repositoryRoot, resolveReportDir } from "../../../config/workspace.ts";
import { lastFired } from "../../../ledger/files.ts";
import { REPORT_FILE } from "../../../report/store.ts";
import { lastChange } from "../../../setup/activity.ts";
import { ownHooks } from "../../../setup/hook-file.ts";
import { type ManagedState, managedStates } from "../../../setup/managed-files.ts";
import {
  commandFor,
  fault,
  type Machine,
  type Problem,
  type Scope,
  warning,
} from "../../../setup/registrar.ts";
import { isInside, isSameFile } from "../../../system/files.ts";
import { type JsonFile, readJsonFile } from "../../../system/json-file.ts";
import { envValue } from "../../../system/process.ts";
import { OBJECT, read } from "../../../system/shape.ts";
import { deniedPathsIn, denyRulesOf } from "../limits.ts";
import { openTranscript } from "../transcript/read.ts";
import { ownerOf } from "../workspace.ts";
import { MOD_ID, modFiles } from "./hook-table.ts";
import {
  ASK_ADMINISTRATOR,
  adviseSetting,
  isOwnPlugin,
  type MergedSettings,
  transcriptFolder,
} from "./settings.ts";

export function checkSettings(merged: MergedSettings): Problem[] {
  const { hooksDisabledBy, policy, plugin, inherited } = merged;
  const findings: Problem[] = [];
  if (hooksDisabledBy) {
    const remedy = adviseSetting("disableAllHooks to false", hooksDisabledBy, merged);
    findings.push(fault("settings", `disableAllHooks is set in ${hooksDisabledBy}.`, remedy));
  }
  const shutOutBy = plugin ? policy.plugin : policy.hooks;
  if (shutOutBy && !inherited) {
    const remedy = policy.plugin
      ? ASK_ADMINISTRATOR
      : "Install subrief as a plugin, which that setting allows.";
    findings.push(fault("settings", `Claude Code does not run subrief's hooks: ${shutOutBy}.`, remedy));
  }
  return findings;
}

/** Says as a clause that the host misses a settings file. */
export function outOfReach(path: string, start: string): string {
  return `Claude Code does not load ${path} when it is started in ${start}`;
}

/** Names the settings that register subrief above the start folder, where the host does not look. */
export function checkReach({ scopes, loaded, start, plugin }: MergedSettings, machine: Machine): Problem[] {
  const { workspace } = machine;
  const root = repositoryRoot(workspace);
  const ofRoot = root ? [readJsonFile(join(root, workspace.projectFolder, "settings.json"), "json")] : [];
  const missed = [...scopes.flatMap(({ file, isInReach }) => (isInReach ? [] : file)), ...ofRoot].find(
    (file) => registersSubrief(file) && !isSameFile(dirname(dirname(file.path)), start),
  );
  if (missed === undefined || plugin || loaded.some(registersSubrief)) return [];
  // The host looks for a repository's local settings from any folder in it.
  const isLocalEnough = [root, start].some((folder) => folder && isSameFile(folder, workspace.projectRoot));
  const personal = commandFor(machine, isLocalEnough ? "install --local" : "install --global");
  const remedy = `Start it in ${dirname(dirname(missed.path))}, or register subrief for yourself: ${personal}`;
  return [fault("settings", `${outOfReach(missed.path, start)}.`, remedy)];
}

/** Whether a file has subrief's hooks, or enables its plugin. */
function registersSubrief({ content }: JsonFile): boolean {
  const plugins = Object.entries(read(OBJECT, content.enabledPlugins) ?? {});
  return ownHooks(content).length > 0 || plugins.some(([id, on]) => on && isOwnPlugin(id));
}

const LOSS = "so a long report costs its subagent a further turn";

interface Copy {
  scope: Scope;
  files: ManagedState[];
  isRegistered: boolean;
}

export function checkMod(merged: MergedSettings, machine: Machine): Problem[] {
  const copies = merged.scopes.map(({ scope, file }): Copy => {
    const isRegistered = ownHooks(file.content).length > 0;
    return { scope, files: managedStates(modFiles("portable"), scope.folder), isRegistered };
  });
  const whole = copies.filter(({ files }) =>
    files.every(({ state }) => state !== "missing" && state !== "displaced"),
  );
  const registered = copies.filter(({ isRegistered }) => isRegistered);
  if (registered.length === 0 && !merged.plugin) return checkLeftover(whole[0], merged, machine);
  // Where no hook runs either, that has its own finding, and no report is sent back.
  if (!runsHooks(merged)) return [];
  if (merged.policy.mod) {
    const message = `The mod is shut out, ${LOSS}: ${merged.policy.mod}.`;
    return [warning("route", message, ASK_ADMINISTRATOR)];
  }
  if (merged.plugin) return [];
  const switchedOffIn = findSwitch(merged);
  if (switchedOffIn) {
    const message = `The mod is switched off by enabledPlugins in ${switchedOffIn}, ${LOSS}.`;
    return [
      warning("route", message, adviseSetting(`enabledPlugins["${MOD_ID}"] to true`, switchedOffIn, merged)),
    ];
  }
  const loaded = whole.find(({ scope }) => scope.name === "global" || merged.startsAtRoot);
  if (loaded) return checkLoaded(loaded, machine);
  if (whole.length === 0) return registered.slice(0, 1).map((copy) => describeMissing(copy, machine));
  const message = `Claude Code does not load the project's mod when it is started in a subfolder, ${LOSS}.`;
  return [warning("route", message, `Start it in ${machine.workspace.projectRoot}.`)];
}

function runsHooks({ hooksDisabledBy, plugin, policy, inherited, loaded }: MergedSettings): boolean {
  if (hooksDisabledBy) return false;
  if (inherited || (plugin && !policy.plugin)) return true;
  return !policy.hooks && loaded.some(({ content }) => ownHooks(content).length > 0);
}

/** Finds the settings file that switches the mod off. */
function findSwitch({ loaded }: MergedSettings): string | undefined {
  const choices = loaded.map(({ path, content }) => ({
    path,
    on: read(OBJECT, content.enabledPlugins)?.[MOD_ID],
  }));
  const last = choices.findLast(({ on }) => on !== undefined);
  return last?.on === false ? last.path : undefined;
}

function describeMissing({ scope, files: [manifest] }: Copy, machine: Machine): Problem {
  const folder = manifest?.bundle?.folder;
  const upgrade = commandFor(machine, `upgrade --${scope.name}`);
  return manifest?.state === "displaced"
    ? warning(
        "route",
        `The mod is missing because ${folder} is not subrief's, ${LOSS}.`,
        `Rename that folder, then run: ${upgrade}`,
      )
    : warning("route", `The mod is missing from ${folder}, ${LOSS}.`, `Run: ${upgrade}`);
}

/** Warns if the command hooks have served a delegation since the mod was written, and the mod none. */
function checkLoaded({ scope, files }: Copy, machine: Machine): Problem[] {
  const { dataDir } = machine.workspace;
  const written = lastChange(files.map(({ path }) => path));
  const hasFiredSince = (name: string): boolean => (lastFired(dataDir, name)?.getTime() ?? 0) > written;
  if (!hasFiredSince("hooks") || hasFiredSince("ModSpawn")) return [];
  if (scope.name !== "global" && !isTrustedFolder(machine)) {
    const message = `Claude Code does not load a project's mod in a folder that you have not trusted, ${LOSS}.`;
    return [
      warning(
        "route",
        message,
        `Start it here once and trust the folder, or run: ${commandFor(machine, "install --global")}`,
      ),
    ];
  }
  const remedy =
    "Start a new session. If this stays, that Claude Code is too old for the mod, or has mods switched off.";
  return [
    warning(
      "route",
      "The mod is in place, but only the command hooks have acted since it was written.",
      remedy,
    ),
  ];
}

/** Whether the person has trusted this project, or a folder above it, when the host asked. */
function isTrustedFolder({ env, workspace }: Machine): boolean {
  const state = join(envValue(env, "CLAUDE_CONFIG_DIR") ?? workspace.home, ".claude.json");
  const projects = Object.entries(read(OBJECT, readJsonFile(state, "json", Infinity).content.projects) ?? {});
  return projects.some(
    ([folder, project]) =>
      read(OBJECT, project)?.hasTrustDialogAccepted === true &&
      (isInside(folder, workspace.projectRoot) || isInside(folder, workspace.project)),
  );
}

/** Warns of a mod whose hooks were removed by hand, since it goes on working without them. */
function checkLeftover(copy: Copy | undefined, merged: MergedSettings, machine: Machine): Problem[] {
  if (copy === undefined || merged.inherited || findSwitch(merged)) return [];
  const message = `No hooks are registered, but the mod in ${copy.files[0]?.bundle?.folder} still acts where a config applies.`;
  const command = (verb: string): string => commandFor(machine, `${verb} --${copy.scope.name}`);
  return [
    warning(
      "route",
      message,
      `To register them: ${command("install")}. To remove it: ${command("uninstall")}`,
    ),
  ];
}

/** Finds permission rules that keep an agent from opening the files that subrief points it to. */
export function checkDenyRules({ loaded, env, start, plugin }: MergedSettings, machine: Machine): Problem[] {
  const { workspace } = machine;
  const { settings } = loadConfig(env, workspace, { plugin: plugin !== undefined });
  const reportDir = resolveReportDir(settings.reportDir, {
    ...workspace,
    projectRoot: start,
    routeToStart: "",
  });
  const transcript = join(transcriptFolder(start, machine), "session.jsonl");
  const needs = [
    {
      isOn: settings.briefs,
      samples: [join(ownerOf(transcript).folder, "agent.md"), openTranscript(transcript).archivePath],
      loss: `the briefs' folder under ${workspace.conversationsDir}, so a subagent cannot open its brief's file or the archive`,
      remedy: "Narrow that rule to the files that it should guard.",
    },
    {
      isOn: settings.reports,
      samples: [join(reportDir, "run", REPORT_FILE)],
      loss: `${reportDir}, so a parent cannot read a saved report`,
      remedy: "Narrow that rule, or set reportDir to another folder.",
    },
  ].filter(({ isOn }) => isOn && settings.enabled);

  const covers = (rule: string, path: string, files: readonly string[]): boolean => {
    const patterns = deniedPathsIn({ path, rules: [rule] }, { globalDir: workspace.globalDir, start });
    // The host applies a relative pattern only below the folder that it began in.
    const anchored = patterns.map((pattern) =>
      /^(?:~?\/|\w:)/.test(pattern) ? pattern : join(start, "**", pattern),
    );
    const denied = new DeniedPaths(anchored, workspace.home, [start]);
    return files.some((file) => denied.has(file));
  };
  return loaded.flatMap(({ path, content }) =>
    needs.flatMap(({ samples, loss, remedy }) => {
      const rule = denyRulesOf(content).find((candidate) => covers(candidate, path, samples));
      return rule ? warning("settings", `The deny rule ${rule} in ${path} covers ${loss}.`, remedy) : [];
    }),
  );
}
