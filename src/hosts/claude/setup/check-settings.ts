// Finds what makes the client skip the hooks of one settings file, or all hooks.

import { basename, dirname, join } from "node:path";
import { repositoryRoot } from "../../../config/workspace.ts";
import { ownHooks } from "../../../setup/hook-file.ts";
import { commandFor, fault, type Machine, type Problem, warning } from "../../../setup/registrar.ts";
import { isSameFile } from "../../../system/files.ts";
import { asObject } from "../../../system/json.ts";
import { type JsonFile, readJsonFile } from "../../../system/json-file.ts";
import { ASK_ADMINISTRATOR, adviseSetting, isOwnPlugin, type MergedSettings } from "./settings.ts";

export function checkSettings(client: MergedSettings): Problem[] {
  const { scopes, hooksDisabledBy, policy, plugin, inherited } = client;
  const findings = scopes.flatMap(({ file, ignored }) => {
    if (!ignored) return [];
    const level = ignored.isDoubtful && !registersSubrief(file) ? warning : fault;
    return level(
      "settings",
      `Claude Code ignores ${file.path}: ${ignored.clause}.`,
      "Correct the file by hand.",
    );
  });
  if (hooksDisabledBy) {
    const remedy = adviseSetting("disableAllHooks to false", hooksDisabledBy, client);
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

/** Says as a clause that the client misses a settings file. */
export function outOfReach(path: string, start: string): string {
  return `Claude Code does not load ${path} when it is started in ${start}`;
}

/** Names the settings that register subrief above the start folder, where the client does not look. */
export function checkReach({ scopes, loaded, start, plugin }: MergedSettings, machine: Machine): Problem[] {
  const { workspace } = machine;
  const root = repositoryRoot(workspace);
  const ofRoot = root
    ? [readJsonFile(join(root, basename(workspace.projectDir), "settings.json"), "json")]
    : [];
  const missed = [...scopes.flatMap(({ file, isInReach }) => (isInReach ? [] : file)), ...ofRoot].find(
    (file) => registersSubrief(file) && !isSameFile(dirname(dirname(file.path)), start),
  );
  if (missed === undefined || plugin || loaded.some(registersSubrief)) return [];
  // The client looks for a repository's local settings from any folder in it.
  const isLocalEnough = [root, start].some((folder) => folder && isSameFile(folder, workspace.projectRoot));
  const personal = commandFor(machine, isLocalEnough ? "install --local" : "install --global");
  const remedy = `Start it in ${dirname(dirname(missed.path))}, or register subrief for yourself: ${personal}`;
  return [fault("settings", `${outOfReach(missed.path, start)}.`, remedy)];
}

/** Whether a file has subrief's hooks, or enables its plugin. */
function registersSubrief({ content }: JsonFile): boolean {
  const plugins = Object.entries(asObject(content.enabledPlugins) ?? {});
  return ownHooks(content).length > 0 || plugins.some(([id, on]) => on && isOwnPlugin(id));
}
