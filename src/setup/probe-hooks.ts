// The check of `doctor` that runs a host's registered command hooks on sample payloads.

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { CONFIG_FILE } from "../config/workspace.ts";
import { lastFired } from "../ledger/files.ts";
import { errorMessage } from "../system/errors.ts";
import { followLinks, isInside, isSameFile } from "../system/files.ts";
import { type JsonObject, parseObject } from "../system/json.ts";
import { findBinary } from "./binary.ts";
import type { Launcher } from "./hook-command.ts";
import { type HookEntry, ownHooks, serves } from "./hook-file.ts";
import { commandFor, type Finding, fault, type Machine, ok, type ScopeName, warning } from "./registrar.ts";

/** How one host runs its hooks. */
export interface Probe {
  table: readonly HookEntry[];
  shell: string;
  /** Returns the variables and the payload for one entry, given a throw-away config folder and project. */
  sample(entry: HookEntry, folders: { config: string; project: string }): Sample;
}

interface Sample {
  env: Record<string, string>;
  payload: object;
  /** What the answer must hold, and its name for a person. */
  expected?: { text: string; subject: string } | undefined;
}

interface Target {
  entry: HookEntry;
  launcher: Launcher;
}

/** Runs each of subrief's commands in a scope's hook file, or in the plugin, as the host would, in a bare environment. */
export async function probeHooks(
  { scope, content }: { scope: ScopeName | "plugin"; content: JsonObject },
  probe: Probe,
  machine: Machine,
): Promise<Finding[]> {
  // A missing binary has its own finding.
  const all =
    scope === "plugin"
      ? probe.table.map((entry): Target => ({ entry, launcher: "plugin" }))
      : targetsIn(content, probe.table);
  const found = all.filter(({ launcher }) => findBinary(launcher, machine));
  const targets = found.filter(({ launcher }) => scope === "global" || isTrusted(launcher, machine));
  const remedy =
    scope === "plugin" ? "Reinstall the binary." : `Run: ${commandFor(machine, `upgrade --${scope}`)}`;
  const findings: Finding[] = [];
  if (targets.length < found.length) {
    findings.push(
      warning("probe", `The ${scope} hooks name a program inside the project, which was not run.`, remedy),
    );
  }
  let faults: (string | undefined)[];
  try {
    faults = await Promise.all(targets.map((target) => run(target, probe, machine)));
  } catch (error) {
    const message = `The hooks could not be tried: ${errorMessage(error)}`;
    return [fault("probe", message, "Point TMPDIR at a folder that you can write in.")];
  }
  const failed = new Set(targets.filter((_, index) => faults[index]).map(({ entry }) => entry.event));
  if (failed.size > 0) {
    const message = `The ${scope} command fails for ${[...failed].join(", ")}: ${faults.find(Boolean)}.`;
    findings.push(fault("probe", message, remedy));
  } else if (targets.length > 0)
    findings.push(ok("probe", `${targets.length} ${scope} commands answered in a bare environment.`));
  return findings;
}

/** Picks the lines that subrief wrote. Anything else in a cloned project's file could be any program. */
function targetsIn(content: JsonObject, table: readonly HookEntry[]): Target[] {
  const own = ownHooks(content);
  return table.flatMap((entry) => {
    const { launcher, command } = own.find((hook) => serves(hook, entry)) ?? {};
    return launcher && command === entry.command(launcher) ? [{ entry, launcher }] : [];
  });
}

/** Whether `doctor` may run what a project's registration names. A program that came with the project could be anything. */
export function isTrusted(launcher: Launcher, { binary, workspace }: Machine): boolean {
  if (typeof launcher !== "object" || isSameFile(launcher.binary, binary)) return true;
  return (
    isAbsolute(launcher.binary) && !isInside(followLinks(workspace.projectRoot), followLinks(launcher.binary))
  );
}

/** Runs one command against a throw-away config and project. Returns what was wrong with its answer. */
async function run({ entry, launcher }: Target, probe: Probe, machine: Machine): Promise<string | undefined> {
  const root = mkdtempSync(join(tmpdir(), "subrief-doctor-"));
  try {
    const [config, project] = [join(root, "config"), join(root, "project")];
    for (const folder of [config, project]) mkdirSync(folder);
    writeFileSync(join(config, CONFIG_FILE), '{ "enabled": true }');
    const { env, payload, expected } = probe.sample(entry, { config, project });
    // A command that searches is shown the one folder in which the host's search would end.
    const path = typeof launcher === "object" ? "" : dirname(findBinary(launcher, machine) ?? "");
    const child = Bun.spawn([probe.shell, "-c", entry.command(launcher)], {
      cwd: project,
      // The home is a throw-away too, or the hook would find another host's config and ledger.
      env: { HOME: root, PATH: path, ...env },
      stdin: new Blob([JSON.stringify(payload)]),
      stderr: "pipe",
      timeout: entry.timeout * 1000,
      killSignal: "SIGKILL",
    });
    const output = Promise.all([child.stdout.text(), child.stderr.text()]);
    const code = await child.exited;
    if (child.signalCode)
      return `it was stopped by ${child.signalCode}, or gave no answer in ${entry.timeout} s`;
    const [stdout, stderr] = await output;
    if (code !== 0) return `it ended with code ${code}${stderr && ` (${stderr.trim().slice(0, 200)})`}`;
    if (stdout.trim() !== "" && !parseObject(stdout))
      return `its answer is not JSON (${stdout.trim().slice(0, 80)})`;
    if (!lastFired(join(config, "subrief"), entry.event)) return "subrief's hook did not run";
    return expected && !stdout.includes(expected.text) ? `its answer lacks ${expected.subject}` : undefined;
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
