import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Config } from "../config/load-config.ts";
import { CONFIG_FILE, resolveReportDir, type Workspace } from "../config/workspace.ts";
import type { LineOf } from "../ledger/entry.ts";
import { sumLedgers } from "../ledger/tally.ts";
import { AGENT_RETURN_FILE } from "../predecessors/settings.ts";
import { describeJev, probeJev } from "../rank/jev/check.ts";
import { errorMessage } from "../system/errors.ts";
import { isReadOnlyPlace, isSameFile, isWritableFolder } from "../system/files.ts";
import { type Activity, checkActivity, readActivity, spellTime } from "./activity.ts";
import { findBinary, findWithoutPath, usualPlaces } from "./binary.ts";
import { checkConfig } from "./check-config.ts";
import { probeExecutables } from "./probe.ts";
import {
  type Check,
  commandFor,
  type Finding,
  fault,
  type HostView,
  type Machine,
  ok,
  type ScopeName,
  warning,
} from "./registrar.ts";
import { inspect, isRegistered } from "./registration.ts";
import { configInForce, readStatus, type ScopeStatus, type Status } from "./status.ts";

/** The order in which findings are shown. Those on the binary stand among those on the registration. */
const CHECK_ORDER: readonly Check[] = [
  "settings",
  "registration",
  "route",
  "probe",
  "config",
  "folders",
  "other-hooks",
  "predecessors",
  "activity",
  "errors",
  "jev",
];

/** Runs every check. It leaves no trace in the user's files, and only `online` opens a connection. */
export async function examine(
  machine: Machine,
  { online, isRunByAgent }: { online: boolean; isRunByAgent: boolean },
): Promise<Finding[]> {
  const { workspace, registrar } = machine;
  const view = inspect(machine);
  const status = readStatus(machine, view);
  const config = configInForce(machine, view);
  const isSandboxed = (folder: string): boolean => isRunByAgent && isReadOnlyPlace(folder);
  const findings = [
    ...checkIgnored(view, machine),
    ...(isRegistered(view) ? checkRegistration(status, machine) : [notInstalled(machine)]),
    ...checkInherited(view, machine),
    ...status.caveats,
    ...checkConfig(config, isRegistered(view) ? status : undefined, machine),
    ...checkFolders(config, workspace, isSandboxed),
    ...checkPredecessors(view, machine),
    ...(registrar.examine?.(machine) ?? []),
    ...(isSandboxed(tmpdir())
      ? [leftUnchecked("probe", "The executable")]
      : await probeExecutables(status, machine)),
    ...(isRegistered(view) ? checkActivity(activityOf(status, machine, view), machine) : []),
    ...checkLastRoute(status),
    ...checkRecentErrors(workspace.ledgerDirs),
    ...(await checkJev(machine, view, online)),
  ];
  const place = ({ check }: Finding): number =>
    CHECK_ORDER.indexOf(check === "binary" ? "registration" : check);
  return findings.sort((a, b) => place(a) - place(b));
}

function checkIgnored({ scopes }: HostView, { title }: Machine): Finding[] {
  return scopes.flatMap(({ scope, ignored, isDoubtful, launchers }) => {
    const level = isDoubtful && launchers.length === 0 ? warning : fault;
    return ignored
      ? level("settings", `${title} ignores ${scope.settingsPath}: ${ignored}.`, "Correct the file by hand.")
      : [];
  });
}

function notInstalled(machine: Machine): Finding {
  return fault(
    "registration",
    `subrief is not installed for ${machine.title}.`,
    `Run: ${commandFor(machine, "install")}`,
  );
}

function checkRegistration(status: Status, machine: Machine): Finding[] {
  const present = status.scopes.filter(({ state }) => state !== "absent");
  const findings = present.flatMap((scope) => checkScope(scope, machine));
  const { plugin } = status;
  if (plugin)
    findings.push(
      ok("registration", `The plugin ${plugin.id} is enabled.`),
      ...(plugin.binary?.includes("node_modules") ? [] : checkSearch("plugin", plugin.binary, machine)),
    );

  const running = present.filter(({ effective }) => effective).map(({ scope }) => scope);
  return [...findings, ...checkDoubling([...running, ...(plugin ? ["plugin"] : [])], machine)];
}

function checkInherited({ inherited }: HostView, machine: Machine): Finding[] {
  if (inherited === undefined) return [];
  const { path, hooks, launchers } = inherited;
  const wired = `${hooks.wired}/${hooks.expected} hooks are wired in ${path}`;
  const remedy = `In the project that this file belongs to, run: ${commandFor(machine, "upgrade")}`;
  if (!launchers.every((launcher) => findBinary(launcher, machine)))
    return [fault("binary", `${wired}, and they find no subrief binary.`, remedy)];
  return [
    hooks.wired < hooks.expected
      ? fault("registration", `${wired}.`, remedy)
      : ok("registration", `${wired}.`),
  ];
}

/** Points out a double registration. It advises removing only what is the person's own and is covered by the rest. */
function checkDoubling(places: readonly string[], machine: Machine): Finding[] {
  if (places.length < 2) return [];
  const message = `Double registration (${places.join(", ")}): hooks may run twice, with the effect of once.`;
  if (!places.includes("local"))
    return [ok("registration", `${message} That is harmless, and each serves where the other does not.`)];
  const remedy = `It is harmless. To save a process per hook: ${commandFor(machine, "uninstall --local")}`;
  return [warning("registration", message, remedy)];
}

function checkScope(
  { scope, hooks, binary, settings, staleReasons }: ScopeStatus,
  machine: Machine,
): Finding[] {
  const command = commandFor(machine, `upgrade --${scope}`);
  const upgrade = `Run: ${command}`;
  const wired = `${hooks.wired}/${hooks.expected} ${scope} hooks are wired in ${settings.path}.`;
  const findings = [
    hooks.wired === hooks.expected ? ok("registration", wired) : fault("registration", wired, upgrade),
  ];
  if (staleReasons.length > 0) {
    findings.push(
      warning("registration", `The ${scope} scope is stale: ${staleReasons.join("; ")}.`, upgrade),
    );
  }
  const path = binary?.path ?? null;
  if (path && !binary?.found) {
    findings.push(
      fault("binary", `The ${scope} hooks run ${path}, which is missing, moved or not executable.`, upgrade),
    );
  } else if (path === null || scope === "project") findings.push(...checkSearch(scope, path, machine));
  else if (!isSameFile(path, machine.binary)) {
    findings.push(
      warning(
        "binary",
        `The ${scope} hooks run ${path}, another copy than this one.`,
        `To use this one: ${command}`,
      ),
    );
  }
  return findings;
}

/** Checks that a command which holds no path would find the executable. */
function checkSearch(owner: string, found: string | null, { workspace, binary }: Machine): Finding[] {
  const remedy = `Link or copy ${binary} to ${usualPlaces(workspace)[0]}`;
  if (found === null)
    return [fault("binary", `The ${owner} hooks find no subrief binary, and do nothing.`, remedy)];
  if (findWithoutPath(workspace)) return [];
  const message = `The ${owner} hooks find ${found} only through PATH, which a desktop app may not share.`;
  return [warning("binary", message, remedy)];
}

/** Says that a sandbox stood in the way of a check. That is no fault, since hosts run hooks outside it. */
function leftUnchecked(check: Check, subject: string): Finding {
  const message = `${subject} cannot be tried from this agent's sandbox. Hooks run outside it.`;
  return warning(check, message, "For this check, run the command in a terminal of your own.");
}

function checkFolders(
  { settings, agents }: Config,
  workspace: Workspace,
  isSandboxed: (folder: string) => boolean,
): Finding[] {
  const reportDirs = [settings, ...agents.values()].flatMap(({ reportDir }) => reportDir ?? []);
  const losses = new Map([
    [workspace.dataDir, "nothing is recorded in the ledger"],
    ...reportDirs.map((folder): [string, string] => [
      resolveReportDir(folder, workspace),
      "reports are saved beside the transcript instead",
    ]),
    [workspace.conversationsDir, "briefs cannot be written beside the transcripts"],
  ]);
  const closed = [...losses].filter(([folder]) => !isWritableFolder(folder));
  const findings: Finding[] = closed
    .filter(([folder]) => !isSandboxed(folder))
    .map(([folder, loss]) =>
      fault("folders", `${folder} is not writable, so ${loss}.`, "Make it a folder that you can write in."),
    );
  if (findings.length < closed.length) findings.push(leftUnchecked("folders", "The folders"));
  return findings.length > 0
    ? findings
    : [ok("folders", "The folders for reports, briefs and the ledger are writable.")];
}

const RECENT_DAYS = 7;
const MAX_ERRORS_SHOWN = 5;

/** Reads the hooks' activity. Their silence is a finding only where nothing else explains it. */
function activityOf({ reason }: Status, machine: Machine, view: HostView): Activity {
  const activity = readActivity(machine, view);
  return reason === activity.silence ? activity : { ...activity, silence: undefined };
}

function checkLastRoute({ lastRoute }: Status): Finding[] {
  if (lastRoute === null) return [];
  return [
    ok("activity", `subrief last acted ${spellTime(new Date(lastRoute.time))}, through ${lastRoute.title}.`),
  ];
}

function checkRecentErrors(ledgerDirs: readonly string[]): Finding[] {
  const since = Date.now() - RECENT_DAYS * 24 * 60 * 60 * 1000;
  const errors = new Map<string, { entry: LineOf<"error">; count: number; last: Date }>();
  try {
    for (const line of sumLedgers(ledgerDirs).lines) {
      // A bad config value is checked as it is now.
      if (line.kind !== "error" || line.during === "config" || Date.parse(line.ts) < since) continue;
      const key = `${line.event} ${line.message}`;
      errors.set(key, { entry: line, count: (errors.get(key)?.count ?? 0) + 1, last: new Date(line.ts) });
    }
  } catch (error) {
    return [
      warning(
        "errors",
        `The ledger cannot be read: ${errorMessage(error)}`,
        "Fix its permissions, or move it away.",
      ),
    ];
  }
  const newest = [...errors.values()]
    .sort((a, b) => b.last.getTime() - a.last.getTime())
    .slice(0, MAX_ERRORS_SHOWN);
  if (newest.length === 0) return [ok("errors", `No errors in the last ${RECENT_DAYS} days.`)];
  return newest.map(({ entry, count, last }) => {
    const message = `${entry.event} failed ${count === 1 ? "once" : `${count} times`}, last ${spellTime(last)}: ${entry.message}`;
    return warning(
      "errors",
      message,
      "The call went on without subrief. If it recurs, fix the cause that is named, or upgrade.",
    );
  });
}

async function checkJev(machine: Machine, view: HostView, online: boolean): Promise<Finding[]> {
  const { settings } = configInForce(machine, view);
  if (settings.ranker !== "jev")
    return online ? [ok("jev", "The ranker is local, so there is no service to call.")] : [];
  const context = { env: view.env, settings, workspace: machine.workspace };
  const remedy = `Put that right, or rank on this machine: ${commandFor(machine, "install --global --ranker local")}`;
  const endpoint = describeJev(context);
  if (!endpoint.ok) return [fault("jev", `Jev is on but not set up: ${endpoint.message}.`, remedy)];
  if (!online) return [ok("jev", `Jev is set up for ${endpoint.message}. --online would call it.`)];
  const answer = await probeJev(context);
  return [
    answer.ok
      ? ok("jev", `Jev at ${answer.message}.`)
      : fault("jev", `Jev failed: ${answer.message}.`, remedy),
  ];
}

/** Finds what is left of the tools that subrief replaces. It says nothing of the hooks in the `skipped` scopes. */
export function checkPredecessors(
  { scopes, predecessorPlugins }: HostView,
  machine: Machine,
  skipped: readonly ScopeName[] = [],
): Finding[] {
  const registered = scopes.flatMap(({ scope, predecessors }) =>
    [...Map.groupBy(skipped.includes(scope.name) ? [] : predecessors, ({ tool }) => tool)].map(
      ([tool, hooks]) => {
        const remedy = hooks.some(({ isShared }) => isShared)
          ? "Take it out of its command line by hand."
          : `To replace it: ${commandFor(machine, `install --${scope.name}`)}${scope.name === "project" ? " (for all who clone it)" : ""}`;
        const message = `${tool} is still registered in ${scope.settingsPath}, and acts beside subrief.`;
        return warning("predecessors", message, remedy);
      },
    ),
  );
  const asPlugins = predecessorPlugins.map(({ id, disableCommand }) =>
    warning("predecessors", `The plugin ${id} acts beside subrief.`, `Run: ${disableCommand}`),
  );
  return [...registered, ...asPlugins, ...hiddenConfig(scopes, machine)];
}

function hiddenConfig(scopes: HostView["scopes"], machine: Machine): Finding[] {
  const [global, project] = ["global", "project"].map(
    (name) => scopes.find(({ scope }) => scope.name === name)?.scope,
  );
  if (!global || !project) return [];
  const legacy = join(project.folder, AGENT_RETURN_FILE);
  if (!existsSync(legacy) || existsSync(project.configPath) || !existsSync(global.configPath)) return [];
  const message = `The global ${CONFIG_FILE} applies here, so ${legacy} does not.`;
  return [
    warning(
      "predecessors",
      message,
      `To carry it over: ${commandFor(machine, "enable --project")} (or disable, if it was off)`,
    ),
  ];
}
