// Whether the hooks really fire. That decides where the settings look sound, since a host has reasons that subrief cannot see.

import { statSync } from "node:fs";
import { configPlaces } from "../config/load-config.ts";
import { lastFired } from "../ledger/files.ts";
import { isWritableFolder } from "../system/files.ts";
import { commandFor, type Finding, fault, type HostView, type Machine, ok, warning } from "./registrar.ts";

/** A prompt's hook can fire a little before the prompt is recorded. */
const SLACK_MILLISECONDS = 60_000;

export interface Activity {
  /** Whether a hook has fired since the settings that register it last changed. */
  isConfirmed: boolean;
  /** Set if a conversation has gone by without a hook. It is a clause. */
  silence: string | undefined;
}

export function readActivity(machine: Machine, { scopes, lastConversation }: HostView): Activity {
  const { workspace } = machine;
  const registered = scopes.filter(({ launchers }) => launchers.length > 0);
  const settingsOf = (views: HostView["scopes"]): string[] => views.map(({ scope }) => scope.settingsPath);
  const fired = lastHookTime(machine);
  const changed = lastChange(settingsOf(registered.length > 0 ? registered : scopes));
  const isConfirmed = fired > 0 && fired >= changed;

  // Any later edit may have been the cure. The folder's own time tells of a file that was deleted.
  const edited = lastChange([
    ...settingsOf(scopes),
    ...configPlaces(workspace).map(({ path }) => path),
    ...(workspace.projectDir === workspace.globalDir ? [] : [workspace.projectDir]),
  ]);
  const began = lastConversation?.getTime() ?? 0;
  // The record of firings is one for all projects, so it vouches for a project's hooks only around a conversation here.
  const isGlobal = registered.some(({ scope }) => scope.name === "global");
  const hasFired = isConfirmed && (isGlobal || fired >= began - SLACK_MILLISECONDS);
  const isSilent = began > edited && !hasFired && isWritableFolder(workspace.dataDir);
  const silence = `no hook fired in the conversation that began here ${spellTime(new Date(began))}`;
  return { isConfirmed, silence: isSilent ? silence : undefined };
}

/** Whether a hook fired in a conversation that began after `path` last changed. An older session may hold older settings. */
export function hasFiredUnder(path: string, conversation: Date | undefined, machine: Machine): boolean {
  const [began, changed] = [conversation?.getTime() ?? 0, lastChange([path])];
  return began > changed && lastHookTime(machine) > Math.max(changed, began - SLACK_MILLISECONDS);
}

function lastHookTime({ workspace, registrar }: Machine): number {
  return Math.max(0, ...registrar.events.map((event) => lastFired(workspace.dataDir, event)?.getTime() ?? 0));
}

/** Returns the time at which the latest of these files changed, or 0 if there is none. */
export function lastChange(paths: readonly string[]): number {
  const timeOf = (path: string): number => {
    try {
      return Math.floor(statSync(path).mtimeMs);
    } catch {
      return 0;
    }
  };
  return Math.max(0, ...paths.map(timeOf));
}

/** Says for `doctor` when each hook last fired, and what it means if none has. */
export function checkActivity({ isConfirmed, silence }: Activity, machine: Machine): Finding[] {
  const { events, routes, standIn } = machine.registrar;
  const { title } = machine;
  const timeOf = (name: string): Date | undefined => lastFired(machine.workspace.dataDir, name);
  const activeStandIn = standIn && timeOf(standIn.route) ? standIn : undefined;
  const times = events.map((event) => {
    const time = timeOf(event);
    if (time) return ok("activity", `${event} last fired ${spellTime(time)}.`);
    return activeStandIn?.events.includes(event)
      ? ok("activity", `${event} stands down for ${routes[activeStandIn.route]}.`)
      : ok("activity", `${event} has never fired.`);
  });
  const retry = `Start a new ${title} session, send a prompt, and run: ${commandFor(machine, "doctor")}`;
  const shown = activeStandIn || events.some(timeOf) ? times : [];
  if (silence) {
    const remedy = `${title} may be ignoring its settings over a value, or a policy may forbid hooks; it names such faults as it starts. ${retry}`;
    return [fault("activity", `The settings look sound, but ${silence}.`, remedy), ...shown];
  }
  if (shown.length === 0) return [warning("activity", "No hook has fired yet.", retry)];
  if (isConfirmed || !events.some(timeOf)) return shown;
  return [warning("activity", "No hook has fired since the settings last changed.", retry), ...shown];
}

export function spellTime(time: Date): string {
  return `${time.toISOString().slice(0, 16).replace("T", " ")} UTC`;
}
