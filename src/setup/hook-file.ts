// The JSON format in which a host lists command hooks: under `hooks`, a list of groups for each event.

import * as v from "valibot";
import type { JsonObject } from "../system/json.ts";
import { OBJECT, read, shape, TEXT, TEXTS } from "../system/shape.ts";
import { isInCellar } from "./binary.ts";
import { type Launcher, readHookCommand } from "./hook-command.ts";
import type { ScopeName, ScopeView } from "./registrar.ts";

/** One entry that subrief registers. Each runs `subrief hook --event <event>`. */
export interface HookEntry {
  event: string;
  /** A pattern for the tools whose calls the hook gets. */
  matcher?: string;
  /** A permission rule that spares the hook every other call of the tool. */
  if?: string;
  /** In seconds. */
  timeout: number;
  command(launcher: Launcher): string;
}

/** An element of an event's list, as a settings file and a plugin's hooks.json spell it. */
interface HookGroup {
  matcher?: string;
  hooks: [{ type: "command"; command: string; if?: string; timeout: number }];
}

export function hookGroup(entry: HookEntry, launcher: Launcher): HookGroup {
  const command = entry.command(launcher);
  return {
    ...(entry.matcher && { matcher: entry.matcher }),
    hooks: [{ type: "command", command, ...(entry.if && { if: entry.if }), timeout: entry.timeout }],
  };
}

/** The whole table as the value of a `hooks` key. */
export function hookGroups(table: readonly HookEntry[], launcher: Launcher): Record<string, HookGroup[]> {
  const groups: Record<string, HookGroup[]> = {};
  for (const entry of table) {
    groups[entry.event] = [...(groups[entry.event] ?? []), hookGroup(entry, launcher)];
  }
  return groups;
}

/** One command in a `hooks` object, whoever put it there. */
export interface RegisteredHook {
  event: string;
  matcher: string | undefined;
  /** With the arguments of the exec form appended. */
  command: string;
  /** The hook's own object. */
  fields: JsonObject;
  path: ["hooks", string, number, "hooks", number];
  /** Set if the command is subrief's. */
  launcher: Launcher | undefined;
}

/** Reads a list with every item in its place, since a hook is edited by its position. */
const GROUPS = v.fallback(v.array(shape({ matcher: TEXT, hooks: v.fallback(v.array(OBJECT), []) })), []);

/** Lists every command hook of a settings file or a plugin's hooks.json, in the file's order within each event. */
export function registeredHooks(settings: JsonObject): RegisteredHook[] {
  return Object.entries(read(OBJECT, settings.hooks) ?? {}).flatMap(([event, groups]) =>
    read(GROUPS, groups).flatMap(({ matcher, hooks }, groupIndex) =>
      hooks.flatMap((fields, index): RegisteredHook[] => {
        if (typeof fields?.command !== "string") return [];
        const command = Array.isArray(fields.args)
          ? [`"${fields.command}"`, ...read(TEXTS, fields.args)].join(" ")
          : fields.command;
        const path: RegisteredHook["path"] = ["hooks", event, groupIndex, "hooks", index];
        return [
          { event, matcher: matcher || undefined, command, fields, path, launcher: readHookCommand(command) },
        ];
      }),
    ),
  );
}

export function ownHooks(settings: JsonObject): RegisteredHook[] {
  return registeredHooks(settings).filter((hook) => hook.launcher !== undefined);
}

/** Whether one of subrief's hooks gets the calls that `entry` is for. */
export function serves(hook: RegisteredHook, entry: HookEntry): boolean {
  const named = /hook +--event[ =](\w+)/.exec(hook.command)?.[1];
  const isSameCalls = hook.matcher === entry.matcher && hook.fields.if === entry.if;
  const isAwaited = hook.fields.type === "command" && hook.fields.async !== true;
  return hook.event === entry.event && named === entry.event && isSameCalls && isAwaited;
}

/** Whether it is also just what this release would write. */
export function isCurrent(hook: RegisteredHook, entry: HookEntry, launcher: Launcher): boolean {
  const isSameCommand = hook.command === entry.command(launcher);
  return serves(hook, entry) && isSameCommand && hook.fields.timeout === entry.timeout;
}

/** Sums up subrief's own entries in a scope's hook file. */
export function describeOwnHooks(
  content: JsonObject,
  table: readonly HookEntry[],
  scope: ScopeName,
): Pick<ScopeView, "launchers" | "hooks" | "isOutdated"> {
  const own = ownHooks(content);
  const isOutdated = (hook: RegisteredHook): boolean => {
    const launcher = scope === "project" ? "portable" : (hook.launcher ?? "portable");
    if (typeof launcher === "object" && isInCellar(launcher.binary)) return true;
    return !table.some(
      (entry) => isCurrent(hook, entry, launcher) && own.find((first) => serves(first, entry)) === hook,
    );
  };
  const wired = table.filter((entry) => own.some((hook) => serves(hook, entry))).length;
  return {
    launchers: own.flatMap(({ launcher }) => launcher ?? []),
    hooks: { wired, expected: table.length },
    isOutdated: wired < table.length || own.some(isOutdated),
  };
}
