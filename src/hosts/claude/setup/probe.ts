import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { CONTRACT_MARK } from "../../../report/wording.ts";
import type { HookEntry } from "../../../setup/hook-file.ts";
import { type Probe, probeHooks } from "../../../setup/probe-hooks.ts";
import { type Finding, fault, type Machine } from "../../../setup/registrar.ts";
import type { Env } from "../../../system/process.ts";
import { HOOK_TABLE } from "./hook-table.ts";
import type { MergedSettings } from "./settings.ts";

/** Runs each registered command as the client would, in a bare environment. */
export async function checkCommands(client: MergedSettings, machine: Machine): Promise<Finding[]> {
  const shell = findShell(machine.env);
  if (!shell)
    return [fault("probe", "Git Bash was not found, and the hooks need it.", "Install Git for Windows.")];
  const owners = [
    ...client.scopes.map(({ scope, file }) => ({ scope: scope.name, content: file.content })),
    ...(client.plugin ? [{ scope: "plugin", content: {} } as const] : []),
  ];
  const findings: Finding[] = [];
  for (const owner of owners)
    findings.push(...(await probeHooks(owner, { table: HOOK_TABLE, shell, sample }, machine)));
  return findings;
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
const EXPECTED: Partial<Record<string, typeof CONTRACT>> = {
  PreToolUse: CONTRACT,
  SubagentStart: CONTRACT,
  SubagentStop: { text: '"block"', subject: "the order to shorten a long report" },
};

const sample: Probe["sample"] = (entry, { config, project }) => ({
  env: { CLAUDE_CONFIG_DIR: config, CLAUDE_PROJECT_DIR: project },
  payload: payload(entry, dirname(project)),
  expected: entry.if ? undefined : EXPECTED[entry.event],
});

function payload({ event, if: rule }: HookEntry, root: string): object {
  const call = rule
    ? { tool_name: "Read", tool_input: { file_path: join(root, "subrief", "full-report.md") } }
    : { tool_name: "Agent", tool_input: { description: "Check", prompt: "[no-context] Check." } };
  const agent = { agent_id: "doctor", agent_type: "general-purpose" };
  const ownFields: Record<string, object> = {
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
