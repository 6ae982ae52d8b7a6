// What each of Codex's hook events means, as a neutral event.

import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type {
  FileRead,
  HookEvent,
  Launched,
  Listening,
  Reporting,
  Starting,
} from "../../delegation/events.ts";
import { readSmallFile } from "../../system/files.ts";
import { asObject, asString, parseObject } from "../../system/json.ts";
import type { Env } from "../../system/process.ts";
import { asName } from "../payload-fields.ts";
import type { Payload } from "./payload.ts";
import { findHeader } from "./rollout/files.ts";
import { delegationOf, findSubagent, taskNameOf } from "./subagent.ts";
import { DEFAULT_AGENT_TYPE, findWorkspace, HOOKS_FILE } from "./workspace.ts";

/** Reads a payload's event. `isAdopted` says that it came through hooks that were written for Claude Code. */
export async function readEvent(
  payload: Payload,
  isAdopted: boolean,
  env: Env,
): Promise<HookEvent | undefined> {
  const { eventName, agentId, fields } = payload;
  if (eventName === "SessionStart") return fields.source === "compact" ? { kind: "compacted" } : undefined;
  if (eventName === "SubagentStop") return agentId === undefined ? undefined : reporting(payload, agentId);
  // Those of 0.1.0 are not called after a wait, so they reach a parent only after a spawn of v1 and at its next prompt.
  const hearsLate = isAdopted && !hasHookAfterWait(payload, env);
  if (eventName === "PostToolUse")
    return (hearsLate && launched(payload)) || { ...listening(payload), read: reportRead(payload) };
  if (agentId !== undefined) return starting(payload, agentId, hearsLate);
  return eventName === "UserPromptSubmit" ? { ...listening(payload), hearsLate } : undefined;
}

function listening(payload: Payload): Listening {
  const { agentId, session } = payload;
  return { kind: "listening", agentId: agentId ?? session.id, nameOf: (id) => taskNameOf(payload, id) };
}

/** Reads the result of a spawn of v1, which names its subagent, so that the parent can be told the path in advance. */
function launched({ agentId, fields, session }: Payload): Launched | undefined {
  if (fields.tool_name !== "spawn_agent") return undefined;
  const id = asName(parseObject(asString(fields.tool_response) ?? "")?.agent_id);
  if (id === undefined) return undefined;
  const type = asName(asObject(fields.tool_input)?.agent_type) ?? DEFAULT_AGENT_TYPE;
  const callerId = agentId ?? session.id;
  return { kind: "launched", agent: { id, type }, callId: undefined, callerId, inBackground: true };
}

/** Marks the entries of `install --host codex`, and the matcher that an import takes from Claude Code's since 0.2.0. */
const HOOK_AFTER_WAIT = /--host codex|SendMessage\|collaboration/;

/** Whether this person or this project has a hook of subrief's that Codex calls when a wait ends. */
function hasHookAfterWait({ session }: Payload, env: Env): boolean {
  const { globalDir, projectDir } = findWorkspace(env, session.cwd ?? process.cwd());
  return [globalDir, projectDir].some((folder) =>
    HOOK_AFTER_WAIT.test(readSmallFile(join(folder, HOOKS_FILE)) ?? ""),
  );
}

/** Finds the saved report that a command names. Agents open files through the shell. */
function reportRead({ agentId: callerId, fields, session }: Payload): FileRead | undefined {
  const command = asString(asObject(fields.tool_input)?.command) ?? "";
  const content = asString(fields.tool_response);
  const path = fields.tool_name === "Bash" ? reportPathIn(command, session.cwd ?? "") : undefined;
  if (!path || !content) return undefined;
  return { kind: "file-read", callId: asName(fields.tool_use_id), callerId, path, content };
}

const REPORT_NAME = /full-report(?:-\d+)?\.md/;
const PATH_START = /^|(?<=[\s"'<=])/g;
const MAX_PATH_CHARS = 1000;

/** Returns the path of the first saved report in a command. A path can hold spaces, so the disk decides where it starts. */
function reportPathIn(command: string, cwd: string): string | undefined {
  const name = REPORT_NAME.exec(command);
  if (!name) return undefined;
  const text = (command.slice(0, name.index).slice(-MAX_PATH_CHARS) + name[0]).replaceAll("\\ ", " ");
  const paths = [...text.matchAll(PATH_START)].map(({ index }) => resolve(cwd, text.slice(index)));
  return paths.findLast(existsSync) ?? paths.at(-1);
}

/**
 * Reads a subagent's start. Under v1 that is each of its prompts, since only they show its task.
 * A subagent of v2 has no prompts, so for it the start is `SubagentStart`.
 */
async function starting(payload: Payload, id: string, hearsLate: boolean): Promise<Starting | undefined> {
  const header = findHeader(payload.rolloutPath);
  const isPrompt = payload.eventName === "UserPromptSubmit";
  if (header && !isPrompt && header.agentPath === undefined) return undefined;
  // Codex's own helpers, such as the reviewer, have prompts too.
  if (isPrompt && !header?.isSpawned) return undefined;
  return {
    kind: "starting",
    agent: findSubagent(payload, id),
    turn: payload.turnId,
    inheritsContext: header?.isFork ?? false,
    readTool: "cat",
    delegation: header && (await delegationOf(payload, header)),
    // Under v1 a subagent cannot delegate by default.
    hearsLate: hearsLate && !isPrompt,
  };
}

function reporting(payload: Payload, id: string): Reporting {
  const { stop_hook_active: isRetry, last_assistant_message: report } = payload.fields;
  return {
    kind: "reporting",
    agent: findSubagent(payload, id),
    via: "stop",
    report: asString(report),
    turn: payload.turnId,
    attempt: String(isRetry === true),
    timesShown: 1,
    mayBeRetry: isRetry === true,
    mayBeHelper: false,
    isWaiting: false,
    arrivesUnseen: true,
    willBeDelivered: () => true,
  };
}
