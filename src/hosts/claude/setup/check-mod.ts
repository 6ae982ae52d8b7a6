// Whether the client will load the mod here. Without it subrief still works, through the command hooks.

import { lastFired } from "../../../ledger/files.ts";
import { lastChange } from "../../../setup/activity.ts";
import { ownHooks } from "../../../setup/hook-file.ts";
import { type ManagedState, managedStates } from "../../../setup/managed-files.ts";
import { commandFor, type Machine, type Problem, type Scope, warning } from "../../../setup/registrar.ts";
import { asObject } from "../../../system/json.ts";
import { MOD_ID, modFiles } from "./mod-files.ts";
import { ASK_ADMINISTRATOR, adviseSetting, type MergedSettings } from "./settings.ts";

const LOSS = "so a long report is sent back to be shortened, and not replaced by a digest";

interface Copy {
  scope: Scope;
  files: ManagedState[];
  isRegistered: boolean;
}

export function checkMod(client: MergedSettings, machine: Machine): Problem[] {
  const copies = client.scopes.map(({ scope, file }): Copy => {
    const isRegistered = ownHooks(file.content).length > 0;
    return { scope, files: managedStates(modFiles("portable"), scope.folder), isRegistered };
  });
  const whole = copies.filter(({ files }) =>
    files.every(({ state }) => state !== "missing" && state !== "displaced"),
  );
  const registered = copies.filter(({ isRegistered }) => isRegistered);
  if (registered.length === 0 && !client.plugin) return checkLeftover(whole[0], client, machine);
  // Where no hook runs either, that has its own finding, and no report is sent back.
  if (!runsHooks(client)) return [];
  if (client.policy.mod) {
    const message = `The mod is shut out, ${LOSS}: ${client.policy.mod}.`;
    return [warning("route", message, ASK_ADMINISTRATOR)];
  }
  if (client.plugin) return [];
  const switchedOffIn = findSwitch(client);
  if (switchedOffIn) {
    const message = `The mod is switched off by enabledPlugins in ${switchedOffIn}, ${LOSS}.`;
    return [
      warning("route", message, adviseSetting(`enabledPlugins["${MOD_ID}"] to true`, switchedOffIn, client)),
    ];
  }
  const loaded = whole.find(({ scope }) => scope.name === "global" || client.startsAtRoot);
  if (loaded) return checkActed(loaded, machine);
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
    on: asObject(content.enabledPlugins)?.[MOD_ID],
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
function checkActed({ files }: Copy, { workspace: { dataDir } }: Machine): Problem[] {
  const written = lastChange(files.map(({ path }) => path));
  const hasFiredSince = (name: string): boolean => (lastFired(dataDir, name)?.getTime() ?? 0) > written;
  if (!hasFiredSince("hooks") || hasFiredSince("ModSpawn")) return [];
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

/** Warns of a mod whose hooks were removed by hand, since it goes on working without them. */
function checkLeftover(copy: Copy | undefined, client: MergedSettings, machine: Machine): Problem[] {
  if (copy === undefined || client.inherited || findSwitch(client)) return [];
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
