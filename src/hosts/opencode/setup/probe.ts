import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CONFIG_FILE } from "../../../config/workspace.ts";
import { CONTRACT_MARK } from "../../../report/wording.ts";
import { findBinary } from "../../../setup/binary.ts";
import { isTrusted } from "../../../setup/probe-hooks.ts";
import {
  commandFor,
  type Finding,
  fault,
  type HostView,
  type Machine,
  ok,
  type ScopeView,
  warning,
} from "../../../setup/registrar.ts";
import { errorMessage } from "../../../system/errors.ts";
import { writeAtomic } from "../../../system/write-atomic.ts";

const TIMEOUT_SECONDS = 10;

/** Asks the executable that each scope's plugin would start to open a run, as the plugin does. */
export async function checkExecutables({ scopes }: HostView, machine: Machine): Promise<Finding[]> {
  return (await Promise.all(scopes.map((scope) => checkScope(scope, machine)))).flat();
}

async function checkScope(
  { scope: { name }, launchers: [launcher] }: ScopeView,
  machine: Machine,
): Promise<Finding[]> {
  // A missing executable has its own finding.
  const path = launcher && findBinary(launcher, machine);
  if (path === undefined) return [];
  const remedy = `Run: ${commandFor(machine, `upgrade --${name}`)}`;
  if (name !== "global" && !isTrusted({ binary: path }, machine))
    return [
      warning("probe", `The ${name} plugin names a program inside the project, which was not run.`, remedy),
    ];
  const problem = await probe(path).catch(errorMessage);
  return [
    problem === undefined
      ? ok("probe", `The ${name} plugin's executable answered in a bare environment.`)
      : fault("probe", `The ${name} plugin runs ${path}, which fails: ${problem}.`, remedy),
  ];
}

/** Runs the executable in a throw-away home, and returns what was wrong with its answer. */
async function probe(path: string): Promise<string | undefined> {
  const home = mkdtempSync(join(tmpdir(), "subrief-doctor-"));
  try {
    writeAtomic(join(home, ".config", "opencode", CONFIG_FILE), '{ "enabled": true }');
    const payload = {
      directory: home,
      sessionId: "doctor",
      agentId: "check",
      agentType: "general",
      callId: "check",
    };
    const child = Bun.spawn([path, "hook", "--event", "TaskStart", "--host", "opencode"], {
      cwd: home,
      env: { HOME: home, USERPROFILE: home },
      stdin: new Blob([JSON.stringify(payload)]),
      stderr: "ignore",
      timeout: TIMEOUT_SECONDS * 1000,
      killSignal: "SIGKILL",
    });
    const answer = child.stdout.text();
    const code = await child.exited;
    if (child.signalCode)
      return `it was stopped by ${child.signalCode}, or gave no answer in ${TIMEOUT_SECONDS} s`;
    if (code !== 0) return `it ended with code ${code}`;
    return (await answer).includes(CONTRACT_MARK)
      ? undefined
      : "its answer lacks the report budget, as an older release's does";
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
