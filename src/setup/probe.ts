// The check of `doctor` that runs each registered executable on a host's sample payloads.

import { isAbsolute, join } from "node:path";
import { CONFIG_FILE, repositoryRoot } from "../config/workspace.ts";
import { CONTRACT_MARK } from "../report/wording.ts";
import { errorMessage } from "../system/errors.ts";
import { followLinks, isInside, isSameFile, temporaryFolder, writeAtomic } from "../system/files.ts";
import type { Finding, Machine } from "./registrar.ts";
import { commandFor, fault, ok, warning } from "./registrar.ts";
import type { Status } from "./status.ts";

const TIMEOUT_SECONDS = 10;
const EXPECTED = {
  contract: { text: CONTRACT_MARK, subject: "the report budget" },
  "send-back": { text: "the report guard", subject: "the order to shorten a long report" },
};

/** Tries the executable that each scope, and the plugin, would start. One that is missing has its own finding. */
export async function probeExecutables({ scopes, plugin }: Status, machine: Machine): Promise<Finding[]> {
  const owners = [
    ...scopes.map(({ scope, binary }) => ({ owner: scope, path: binary?.found ? binary.path : null })),
    { owner: "plugin", path: plugin?.binary },
  ];
  const findings = owners.map(async ({ owner, path }): Promise<Finding[]> => {
    if (!path) return [];
    const remedy =
      owner === "plugin" ? "Reinstall the executable." : `Run: ${commandFor(machine, `upgrade --${owner}`)}`;
    if (owner !== "global" && !isTrusted(path, machine))
      return [
        warning("probe", `The ${owner} hooks name a program inside the project, which was not run.`, remedy),
      ];
    try {
      const problem = await probe(path, machine);
      if (problem) return [fault("probe", `The ${owner} hooks run ${path}, which fails ${problem}.`, remedy)];
      return [ok("probe", `The ${owner} hooks' executable answered in a bare environment.`)];
    } catch (error) {
      return [
        fault(
          "probe",
          `The ${owner} hooks could not be tried: ${errorMessage(error)}`,
          "Point TMPDIR at a folder that you can write in.",
        ),
      ];
    }
  });
  return (await Promise.all(findings)).flat();
}

/** Whether `doctor` may run what a project's registration names. A program that came with the project could be anything. */
function isTrusted(path: string, { binary, workspace }: Machine): boolean {
  return (
    isSameFile(path, binary) ||
    (isAbsolute(path) &&
      !isInside(followLinks(repositoryRoot(workspace) ?? workspace.projectRoot), followLinks(path)))
  );
}

/** Runs the samples in a throw-away home, and says what was wrong with the first bad answer. */
async function probe(path: string, { registrar, folders, hostFlag }: Machine): Promise<string | undefined> {
  using temporary = temporaryFolder("subrief-doctor-");
  const home = temporary.path;
  writeAtomic(join(folders.globalDir({}, home), CONFIG_FILE), '{ "enabled": true }');
  for (const { event, payload, expects } of registrar.samples(home)) {
    const child = Bun.spawn([path, "hook", "--event", event, ...(hostFlag ? ["--host", hostFlag] : [])], {
      cwd: home,
      env: { HOME: home, USERPROFILE: home, SUBRIEF_MANAGED_SETTINGS_DIR: home },
      stdin: new Blob([JSON.stringify(payload)]),
      stderr: "pipe",
      timeout: TIMEOUT_SECONDS * 1000,
      killSignal: "SIGKILL",
    });
    const output = Promise.all([child.stdout.text(), child.stderr.text()]);
    const code = await child.exited;
    if (child.signalCode)
      return `at ${event}: it was stopped by ${child.signalCode}, or gave no answer in ${TIMEOUT_SECONDS} s`;
    const [stdout, stderr] = await output;
    if (code !== 0)
      return `at ${event}: it ended with code ${code}${stderr && ` (${stderr.trim().slice(0, 200)})`}`;
    const expected = expects && EXPECTED[expects];
    if (expected && !stdout.includes(expected.text))
      return `at ${event}: its answer lacks ${expected.subject}`;
  }
  return undefined;
}
