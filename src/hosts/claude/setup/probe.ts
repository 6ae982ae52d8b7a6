import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { CONFIG_FILE } from "../../../config/workspace.ts";
import { lastFired } from "../../../ledger/files.ts";
import { CONTRACT_MARK } from "../../../report/wording.ts";
import { findBinary } from "../../../setup/binary.ts";
import type { Launcher } from "../../../setup/hook-command.ts";
import { ownHooks, serves } from "../../../setup/hook-file.ts";
import { type Finding, fault, type Machine, ok, warning } from "../../../setup/registrar.ts";
import { errorMessage } from "../../../system/errors.ts";
import { followLinks, isInside, isSameFile } from "../../../system/files.ts";
import { parseObject } from "../../../system/json.ts";
import type { Env } from "../../../system/process.ts";
import type { EventName } from "../payload.ts";
import { HOOK_TABLE } from "./hook-table.ts";
import type { MergedSettings, ScopeSettings } from "./settings.ts";

type TableEntry = (typeof HOOK_TABLE)[number];

interface Target {
  entry: TableEntry;
  launcher: Launcher;
}

/** Runs each registered command as the client would, in a bare environment. */
export async function checkCommands(client: MergedSettings, machine: Machine): Promise<Finding[]> {
  const shell = findShell(machine.env);
  if (!shell)
    return [fault("probe", "Git Bash was not found, and the hooks need it.", "Install Git for Windows.")];
  const owners = new Map<string, Target[]>(
    client.scopes.map((scope) => [scope.scope.name, targetsOf(scope)]),
  );
  if (client.plugin)
    owners.set(
      "plugin",
      HOOK_TABLE.map((entry) => ({ entry, launcher: "plugin" })),
    );

  const findings: Finding[] = [];
  for (const [owner, all] of owners) {
    // A missing binary has its own finding.
    const found = all.filter(({ launcher }) => findBinary(launcher, machine));
    const targets = found.filter(({ launcher }) => owner === "global" || isTrusted(launcher, machine));
    const remedy = owner === "plugin" ? "Reinstall the binary." : `Run: subrief upgrade --${owner}`;
    if (targets.length < found.length) {
      findings.push(
        warning("probe", `The ${owner} hooks name a program inside the project, which was not run.`, remedy),
      );
    }
    const faults = await Promise.all(targets.map((target) => run(target, shell, machine)));
    const failed = targets.filter((_, index) => faults[index]).map(({ entry }) => entry.event);
    if (failed.length > 0) {
      const events = [...new Set(failed)].join(", ");
      findings.push(
        fault("probe", `The ${owner} command fails for ${events}: ${faults.find(Boolean)}.`, remedy),
      );
    } else if (targets.length > 0)
      findings.push(ok("probe", `${targets.length} ${owner} commands answered in a bare environment.`));
  }
  return findings;
}

/** Picks the lines that subrief wrote. Anything else in a cloned project's settings could be any program. */
function targetsOf({ file }: ScopeSettings): Target[] {
  const own = ownHooks(file.content);
  return HOOK_TABLE.flatMap((entry) => {
    const { launcher, command } = own.find((hook) => serves(hook, entry)) ?? {};
    return launcher && command === entry.command(launcher) ? [{ entry, launcher }] : [];
  });
}

function isTrusted(launcher: Launcher, { binary, workspace }: Machine): boolean {
  if (typeof launcher !== "object" || isSameFile(launcher.binary, binary)) return true;
  return (
    isAbsolute(launcher.binary) && !isInside(followLinks(workspace.projectRoot), followLinks(launcher.binary))
  );
}

function run({ entry, launcher }: Target, shell: string, machine: Machine): Promise<string | undefined> {
  // A command that searches is shown the one folder in which the client's search would end.
  const path = typeof launcher === "object" ? "" : dirname(findBinary(launcher, machine) ?? "");
  const env = { HOME: machine.workspace.home, PATH: path };
  return probe(entry, { shell, command: entry.command(launcher), env });
}

/** Finds the shell that runs the hooks. It is undefined on Windows without Git Bash. */
export function findShell(env: Env): string | undefined {
  if (process.platform !== "win32") return "/bin/sh";
  const git = Bun.which("git");
  const roots = [
    git && dirname(dirname(git)),
    git && dirname(dirname(dirname(git))),
    join(env.ProgramFiles ?? "C:\\Program Files", "Git"),
  ];
  const shells = [
    env.CLAUDE_CODE_GIT_BASH_PATH,
    ...roots.map((root) => root && join(root, "bin", "bash.exe")),
  ];
  return shells.find((shell) => shell && existsSync(shell)) ?? undefined;
}

// What the answer to each sample payload must hold. The other entries have nothing to say to theirs.
const CONTRACT = { text: CONTRACT_MARK, subject: "the report budget" };
const EXPECTED: Partial<Record<EventName, typeof CONTRACT>> = {
  PreToolUse: CONTRACT,
  SubagentStart: CONTRACT,
  SubagentStop: { text: '"block"', subject: "the order to shorten a long report" },
};

interface Launch {
  shell: string;
  command: string;
  /** Beside the folders of the throw-away set-up, this is the whole environment. */
  env: Record<string, string>;
}

/** Runs one registered command against a throw-away config and project. Returns what was wrong with its answer. */
export async function probe(entry: TableEntry, { shell, command, env }: Launch): Promise<string | undefined> {
  const root = mkdtempSync(join(tmpdir(), "subrief-doctor-"));
  try {
    const [config, project] = [join(root, "config"), join(root, "project")];
    for (const folder of [config, project]) mkdirSync(folder);
    writeFileSync(join(config, CONFIG_FILE), '{ "enabled": true }');
    const child = Bun.spawn([shell, "-c", command], {
      cwd: project,
      env: { ...env, CLAUDE_CONFIG_DIR: config, CLAUDE_PROJECT_DIR: project },
      stdin: new Blob([JSON.stringify(payload(entry, root))]),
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
    const expected = entry.if ? undefined : EXPECTED[entry.event];
    return expected && !stdout.includes(expected.text) ? `its answer lacks ${expected.subject}` : undefined;
  } catch (error) {
    return errorMessage(error);
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

function payload({ event, if: rule }: TableEntry, root: string): object {
  const call = rule
    ? { tool_name: "Read", tool_input: { file_path: join(root, "subrief", "full-report.md") } }
    : { tool_name: "Agent", tool_input: { description: "Check", prompt: "[no-context] Check." } };
  const agent = { agent_id: "doctor", agent_type: "general-purpose" };
  const ownFields = {
    PreToolUse: { ...call, tool_use_id: "doctor" },
    PostToolUse: { ...call, tool_use_id: "doctor", tool_response: {} },
    PostToolUseFailure: { ...call, tool_use_id: "doctor", error: "Check." },
    SubagentStart: agent,
    SubagentStop: {
      ...agent,
      stop_hook_active: false,
      last_assistant_message: "A long report.\n".repeat(1000),
    },
    UserPromptSubmit: { prompt: "Check." },
    SessionStart: { source: "compact" },
  };
  return {
    session_id: "doctor",
    transcript_path: join(root, "doctor.jsonl"),
    cwd: join(root, "project"),
    permission_mode: "default",
    hook_event_name: event,
    ...ownFields[event],
  };
}
