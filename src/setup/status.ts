import { type Config, loadConfig, readConfigFile, settingsFor } from "../config/load-config.ts";
import type { Settings } from "../config/settings.ts";
import { lastFired } from "../ledger/files.ts";
import { VERSION } from "../system/process.ts";
import { read, TEXT } from "../system/shape.ts";
import { readActivity } from "./activity.ts";
import { findBinary, needsCopy } from "./binary.ts";
import { isOlderStamp } from "./config-step.ts";
import type { Launcher } from "./hook-command.ts";
import { describeStale, managedStates } from "./managed-files.ts";
import {
  type HostView,
  type Machine,
  type Problem,
  type ScopeName,
  type ScopeView,
  warning,
  workspaceSeenBy,
} from "./registrar.ts";
import { inspect, managedFiles } from "./registration.ts";

const SHOWN_KEYS = [
  "enabled",
  "reports",
  "briefs",
  "passTokens",
  "fileTokens",
  "overflow",
  "contextBudget",
  "briefStyle",
  "reportDir",
  "ranker",
  "createSession",
] as const;

/** Each value with its source: a file, a variable or `default`. */
type Sourced = { [Key in (typeof SHOWN_KEYS)[number]]: { value: Settings[Key]; source: string } };

export interface Verdict {
  effective: boolean;
  reason: string;
}

/** The shape of `status --json`. The top level is what applies in this folder. */
export interface Status extends Verdict {
  formatVersion: 1;
  version: string;
  /** Whether a hook has fired since the settings last changed. */
  confirmed: boolean;
  /** A settings file outside the scopes that registers subrief here. */
  inherited: string | null;
  values: Sourced;
  agents: Record<string, object>;
  /** The file behind each value in `agents` that is not the host's default. */
  agentSources: Record<string, Record<string, string>>;
  configProblems: Config["problems"];
  plugin: { id: string; binary: string | null } | null;
  /** The route that last sent a brief or measured a report, in any project. */
  lastRoute: { route: string; title: string; time: string } | null;
  /** What keeps subrief from doing all of its work here. */
  caveats: Problem[];
  scopes: (ScopeStatus & Verdict & { values: Sourced })[];
}

export function readStatus(machine: Machine, view: HostView = inspect(machine)): Status {
  const { title } = machine;
  const config = configInForce(machine, view);
  const { isConfirmed, silence } = readActivity(machine, view);
  const commonFault = switchFault(config, view) ?? silence;
  const scopes = view.scopes.map((settings) => {
    const status = scopeStatus(settings, machine);
    const workspace = workspaceSeenBy(settings.scope, machine.workspace);
    const fault =
      status.state === "absent"
        ? "it is not installed"
        : (hookFault(status, title) ?? settings.notRun ?? commonFault);
    const reason = fault ?? `the ${status.scope} hooks are wired and enabled`;
    return {
      ...status,
      effective: !fault,
      reason,
      values: sourced(configInForce({ ...machine, workspace }, view)),
    };
  });
  const plugin = view.plugin
    ? { id: view.plugin, binary: view.pluginBinary ?? findBinary("plugin", machine) ?? null }
    : null;

  const verdicts: Verdict[] = scopes.filter(({ state }) => state !== "absent");
  if (plugin) {
    const fault = plugin.binary
      ? (view.pluginNotRun ?? commonFault)
      : "the plugin finds no binary on PATH or in a usual folder";
    verdicts.push({ effective: !fault, reason: fault ?? `the plugin ${plugin.id} is enabled` });
  }
  if (view.inherited) {
    const { path, hooks, launchers } = view.inherited;
    const facts = { settings: { path, ignored: null }, hooks, binary: binaryOf(launchers, machine) };
    const fault = hookFault(facts, title) ?? commonFault;
    verdicts.push({ effective: !fault, reason: fault ?? `the hooks in ${path} are wired and enabled` });
  }
  const { effective, reason } =
    verdicts.find((verdict) => verdict.effective) ?? verdicts[0] ?? nowhere(view, title);
  const resolved = {
    values: sourced(config),
    agents: Object.fromEntries(config.agents),
    agentSources: Object.fromEntries(config.agentSources),
    configProblems: config.problems,
  };
  return {
    formatVersion: 1,
    version: VERSION,
    effective,
    reason,
    confirmed: effective && isConfirmed,
    inherited: view.inherited?.path ?? null,
    ...resolved,
    plugin,
    lastRoute: lastRouteOf(machine),
    caveats: [...view.caveats, ...checkVersion(view, machine)],
    scopes,
  };
}

function checkVersion({ version }: HostView, { title, registrar: { knownVersions } }: Machine): Problem[] {
  if (version === undefined || Bun.semver.satisfies(version.replace(/[-+].*/, ""), knownVersions)) return [];
  const message = `${title} ${version.slice(0, 40)} is untested: this subrief knows ${knownVersions}.`;
  return [warning("route", message, "After a delegation, see that `subrief log` lists it.")];
}

function lastRouteOf({ registrar, workspace }: Machine): Status["lastRoute"] {
  const acted = Object.entries(registrar.routes).flatMap(([route, title]) => {
    const time = lastFired(workspace.dataDir, route)?.toISOString();
    return time === undefined ? [] : { route, title, time };
  });
  return acted.sort((a, b) => b.time.localeCompare(a.time))[0] ?? null;
}

/** Returns the config as a hook would apply it. A value that the host or another setting overrules has the reason as its source. */
export function configInForce(machine: Machine, { env, plugin }: HostView = inspect(machine)): Config {
  const { workspace, title, can } = machine;
  const config = loadConfig(env, workspace, { plugin: plugin !== undefined });
  const { settings, sources, agents } = config;
  const all = [settings, ...agents.values()];
  if (settings.ranker === "jev") {
    for (const own of agents.values()) delete own.briefStyle;
    [settings.briefStyle, sources.briefStyle] = ["full", "the Jev ranker"];
  }
  for (const values of all.filter(({ overflow }) => overflow === "digest" && !can.replaceReport)) {
    values.overflow = "send-back";
    if (values === settings) sources.overflow = `${title}, which cannot deliver a digest`;
  }
  return config;
}

function switchFault(config: Config, { switchedOff }: HostView): string | undefined {
  const { basis, settings, sources } = config;
  if (switchedOff) return switchedOff;
  if (sources.enabled === "SUBRIEF") return "SUBRIEF=0 is set";
  if (basis === "none") return "no config applies";
  if (!settings.enabled) return `it is disabled in ${sources.enabled}`;
  return hasWork(config) ? undefined : "both reports and briefs are switched off";
}

/** Whether any agent type has either direction on. The blank type stands for all that the config does not name. */
export function hasWork(config: Config): boolean {
  return ["", ...config.agents.keys()]
    .map((type) => settingsFor(config, type))
    .some(({ reports, briefs }) => reports || briefs);
}

function nowhere({ scopes }: HostView, title: string): Verdict {
  const unread = scopes.find(({ ignored }) => ignored);
  const caveat = unread ? `, and ${title} ignores ${unread.scope.settingsPath}: ${unread.ignored}` : "";
  return { effective: false, reason: `it is not installed${caveat}` };
}

function sourced({ settings, sources }: Config): Sourced {
  return Object.fromEntries(
    SHOWN_KEYS.map((key) => [key, { value: settings[key], source: sources[key] ?? "default" }]),
  ) as Sourced;
}

/** What is on disk for one scope. Part of `status --json`, so absent values are null. */
export interface ScopeStatus {
  scope: ScopeName;
  state: "installed" | "incomplete" | "absent";
  /** What an incomplete scope lacks. */
  lacks: string | null;
  settings: { path: string; ignored: string | null };
  hooks: { wired: number; expected: number };
  /** Null where nothing is registered. `path` is null if a search found nothing. */
  binary: { path: string | null; found: boolean } | null;
  config: { path: string; state: "read" | "missing" | "broken"; version: string | null };
  stale: boolean;
  staleReasons: string[];
}

function scopeStatus(view: ScopeView, machine: Machine): ScopeStatus {
  const { scope, ignored, launchers, hooks } = view;
  const { title } = machine;
  const config = readConfigFile(scope.configPath);
  const version = config.state === "read" ? read(TEXT, config.content.version) : undefined;
  const facts = {
    settings: { path: scope.settingsPath, ignored: ignored ?? null },
    hooks,
    binary: binaryOf(launchers, machine),
    config: { path: scope.configPath, state: config.state, version: version ?? null },
  };
  if (launchers.length === 0)
    return { scope: scope.name, state: "absent", lacks: null, ...facts, stale: false, staleReasons: [] };

  const lacks =
    hookFault(facts, title) ?? (config.state === "read" ? null : `${scope.configPath} is ${config.state}`);
  const staleReasons = [
    view.isOutdated && "some hook entries are missing, outdated or doubled",
    facts.binary?.path === machine.binary &&
      needsCopy(machine.workspace) &&
      "its copy of the executable is not this one",
    ...describeStale(managedStates(managedFiles(scope, launchers[0] ?? "portable", machine), scope.folder)),
    config.state === "read" && isOlderStamp(version) && "the config is not stamped by this release",
  ].filter((reason) => reason !== false);
  const state = lacks ? "incomplete" : "installed";
  return { scope: scope.name, state, lacks, ...facts, stale: staleReasons.length > 0, staleReasons };
}

/** Says why the host would not run all of this scope's hooks. */
function hookFault(
  { settings, hooks, binary }: Pick<ScopeStatus, "settings" | "hooks" | "binary">,
  title: string,
): string | undefined {
  if (settings.ignored) return `${title} ignores ${settings.path}: ${settings.ignored}`;
  if (hooks.wired < hooks.expected)
    return `only ${hooks.wired} of ${hooks.expected} hooks are wired in ${settings.path}`;
  if (binary?.found) return undefined;
  return binary?.path
    ? `the binary is not at ${binary.path}`
    : "the binary is not on PATH or in a usual folder";
}

function binaryOf(launchers: readonly Launcher[], machine: Machine): ScopeStatus["binary"] {
  const binaries = launchers.map((launcher) => locate(launcher, machine));
  return binaries.find(({ found }) => !found) ?? binaries[0] ?? null;
}

function locate(launcher: Launcher, machine: Machine): { path: string | null; found: boolean } {
  const found = findBinary(launcher, machine);
  return {
    path: found ?? (typeof launcher === "object" ? launcher.binary : null),
    found: found !== undefined,
  };
}
