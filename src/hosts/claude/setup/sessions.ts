// What the client's transcripts tell about where and when it has run.

import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { lastChange } from "../../../setup/activity.ts";
import type { Machine } from "../../../setup/registrar.ts";
import { foldersUpFrom, listFolder } from "../../../system/files.ts";
import type { JsonObject } from "../../../system/json.ts";
import { envValue } from "../../../system/process.ts";
import { findRecord } from "../../../system/records.ts";
import { safeName } from "../../../system/text.ts";

const OPENING_BYTES = 2 * 1024 * 1024;
const MAX_TRANSCRIPTS = 3;

/**
 * Finds the folder that the client was started in, or would be. Within a session the model may have changed folder,
 * and only the place of the session's transcript tells where it began.
 */
export function findStartFolder(machine: Machine): string {
  const { env, cwd } = machine;
  const named = envValue(env, "CLAUDE_PROJECT_DIR");
  if (named !== undefined && existsSync(named)) return resolve(named);
  const session = envValue(env, "CLAUDE_CODE_SESSION_ID");
  if (session === undefined) return cwd;
  const holdsSession = (folder: string): boolean =>
    existsSync(join(transcriptFolder(folder, machine), `${safeName(session)}.jsonl`));
  return foldersUpFrom(cwd).find(holdsSession) ?? cwd;
}

/** Returns the folder of the transcripts of conversations that began in `start`. */
export function transcriptFolder(start: string, { workspace }: Machine): string {
  return join(workspace.conversationsDir, start.replace(/[^a-zA-Z0-9]/g, "-"));
}

/** Finds when the latest conversation began in `start`, of those that should have run hooks. */
export function findLastConversation(start: string, machine: Machine): Date | undefined {
  const folder = transcriptFolder(start, machine);
  const times = listFolder(folder)
    .filter((name) => name.endsWith(".jsonl") && !name.startsWith("agent-"))
    .map((name) => join(folder, name))
    .map((path) => ({ path, changed: lastChange([path]) }))
    .sort((a, b) => b.changed - a.changed)
    .slice(0, MAX_TRANSCRIPTS)
    .flatMap(({ path }) => beginningOf(path) ?? []);
  return times.length > 0 ? new Date(Math.max(...times)) : undefined;
}

/** Returns the time of the first prompt, if a model answered. A program built on the SDK may load no settings, so it does not count. */
function beginningOf(transcript: string): number | undefined {
  let began = Number.NaN;
  const isAnswer = (record: JsonObject): boolean => {
    if (/^sdk-(?!cli)/.test(String(record.entrypoint))) return false;
    if (record.type === "user" && Number.isNaN(began)) began = Date.parse(String(record.timestamp));
    return record.type === "assistant";
  };
  return findRecord(transcript, isAnswer, { end: OPENING_BYTES }) && began <= Date.now() ? began : undefined;
}
