// Finds the key, the scope and the value that a `config` command asks about.
import { keysFor } from "../config/agent-types.ts";
import { asEnforced } from "../config/enforced.ts";
import type { Config } from "../config/load-config.ts";
import { isSettingKey, RULES, type Settings } from "../config/settings.ts";
import type { ConfigKey } from "../setup/config-edit.ts";
import type { Machine, Scope, ScopeName } from "../setup/registrar.ts";
import { configInForce } from "../setup/status.ts";
import { suggest } from "../system/text.ts";

export const KEYS = Object.keys(RULES).filter(isSettingKey);

export function knownKey({ key, agent }: ConfigKey): keyof Settings {
  if (!isSettingKey(key)) {
    const hint = key.startsWith("agents") ? "Name an agent type with --agent." : "See: subrief config list";
    const meant = suggest(key, KEYS);
    throw new Error(`There is no key "${key}". ${meant ? `Did you mean "${meant}"?` : hint}`);
  }
  if (agent !== undefined && RULES[key].reach !== "agent") {
    throw new Error(`${key} is the same for every agent type. Leave out --agent.`);
  }
  return key;
}

/** A value with the file or variable behind it, or `default`. It is null for a key that has no value. */
export interface Reading {
  value: unknown;
  source: string;
}

/** What `list` and `get` read from: the config in force, or one scope's file alone. */
export type Values = Pick<Config, "sources" | "agents" | "agentSources" | "problems"> & {
  settings: Partial<Settings>;
};

export function valuesInForce(machine: Machine): Config {
  return asEnforced(configInForce(machine, machine.registrar.inspect(machine)), machine.registrar);
}

export function findScope(name: ScopeName, { registrar, workspace }: Machine): Scope {
  const scope = registrar.scopes(workspace).find((known) => known.name === name);
  if (scope) return scope;
  throw new Error(
    `${workspace.projectRoot} has no ${name} config. Run this in a project's folder, or use --global.`,
  );
}

/** Finds the value of a key for an agent type, as a hook would. */
export function lookUp(values: Values, key: keyof Settings, agent: string | undefined): Reading {
  const isOffForAll = key === "enabled" && values.settings.enabled === false;
  const types = agent === undefined || isOffForAll ? [] : keysFor(agent, [...values.agents.keys()]);
  for (const type of types.toReversed()) {
    const own: Partial<Settings> = values.agents.get(type) ?? {};
    if (key in own) return { value: own[key], source: values.agentSources.get(type)?.[key] ?? "default" };
  }
  return { value: values.settings[key] ?? null, source: values.sources[key] ?? "default" };
}
