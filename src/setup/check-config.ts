// What `doctor` finds wrong with the config, and the change that would reach least far.

import type { Config } from "../config/load-config.ts";
import { type ConfigScope, configPlaces } from "../config/load-config.ts";
import { commandFor, type Finding, fault, type Machine, ok, warning } from "./registrar.ts";
import { findScopes } from "./registration.ts";
import type { Status } from "./status.ts";
import { hasWork } from "./status.ts";

/** `status` is undefined where subrief is not registered. */
export function checkConfig(config: Config, status: Status | undefined, machine: Machine): Finding[] {
  const findings = [
    ...configFaults(config.problems),
    ...checkThresholds(config),
    ...(status && config.problems.length === 0 ? checkSwitches(config, status, machine) : []),
  ];
  const isFine = findings.length === 0 && status;
  return isFine ? [ok("config", "The config is valid, and subrief is enabled.")] : findings;
}

export function configFaults(problems: Config["problems"]): Finding[] {
  return problems.map(({ source, message }) =>
    fault("config", `${source}: ${message}.`, `Correct ${source}`),
  );
}

function checkThresholds({ settings, agents }: Config): Finding[] {
  return [["", {}] as const, ...agents].flatMap(([type, overrides]) => {
    const { passTokens, fileTokens } = { ...settings, ...overrides };
    const isItsOwn = type === "" || "fileTokens" in overrides;
    if (passTokens <= fileTokens || !isItsOwn) return [];
    const message = `passTokens (${passTokens}) is above fileTokens (${fileTokens})${type && ` for ${type}`}, so there is no middle tier.`;
    return warning("config", message, "Make fileTokens at least as large as passTokens.");
  });
}

function checkSwitches(inForce: Config, status: Status, machine: Machine): Finding[] {
  const { basis, settings, sources } = inForce;
  const bare = status.scopes.find(({ state, config }) => state !== "absent" && config.state === "missing");
  const install = `Run: ${commandFor(machine, bare ? `install --${bare.scope}` : "install")}`;
  const advise = (words: string, source: string | undefined): string =>
    adviseChange(words, scopeOfConfig(source, machine) ?? "project", machine);
  if (basis === "none") return [fault("config", "No config applies, so the hooks do nothing.", install)];
  if (sources.enabled === "SUBRIEF")
    return [warning("config", "SUBRIEF=0 turns subrief off.", "Unset that variable.")];
  if (!settings.enabled)
    return [
      warning("config", `subrief is disabled in ${sources.enabled}.`, advise("enable", sources.enabled)),
    ];
  if (bare) return [warning("config", `${bare.config.path} is missing, so another config applies.`, install)];
  if (hasWork(inForce)) return [];
  const remedy = advise("config set reports true", sources.reports);
  return [warning("config", "Both reports and briefs are switched off.", remedy)];
}

/** Finds the scope of the config file that a value came from. It is undefined for any other source. */
export function scopeOfConfig(source: string | undefined, { workspace }: Machine): ConfigScope | undefined {
  return configPlaces(workspace).find(({ path }) => path === source)?.scope;
}

/** Advises a command that changes a value of `scope`. A team's value is overridden for one person first. */
export function adviseChange(words: string, scope: ConfigScope, machine: Machine): string {
  const command = (name: ConfigScope): string => commandFor(machine, `${words} --${name}`);
  const hasLocal = findScopes(machine).some(({ name }) => name === "local");
  if (scope !== "project" || !hasLocal) return `Run: ${command(scope)}`;
  return `For you alone: ${command("local")}. For all who clone this project: ${command("project")}`;
}
