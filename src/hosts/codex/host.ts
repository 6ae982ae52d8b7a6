// Codex CLI, with its hook payloads and answers as JSON.

import { homeFolder } from "../../config/workspace.ts";
import type { Effect } from "../../delegation/events.ts";
import type { JsonObject } from "../../system/json.ts";
import type { Env } from "../../system/process.ts";
import { NAME, PATH, read, TEXT } from "../../system/shape.ts";
import type { Exchange, Host } from "../host.ts";
import { CAN, FOLDERS, findWorkspace, HOOK_EVENTS, ownFolderOf } from "./workspace.ts";

export const CODEX_CLI: Host = {
  name: "codex",
  title: "Codex CLI",
  folders: FOLDERS,
  folderVariable: "CODEX_HOME",
  can: CAN,
  events: HOOK_EVENTS,
  findWorkspace,
  recognizes: isFromCodex,
  decode,
  loadRegistrar: async () => (await import("./setup/registrar.ts")).REGISTRAR,
  loadTranscripts: async () => (await import("./rollout/history.ts")).TRANSCRIPTS,
};

/** Whether a payload has the marks of Codex. Other programs load the same hooks, and some name their turns too. */
function isFromCodex({ turn_id: turn, model, transcript_path: path }: JsonObject): boolean {
  if (typeof model !== "string") return false;
  return path === null
    ? typeof turn === "string"
    : /(?:^|[\\/])rollout-[^\\/]+$/.test(read(TEXT, path) ?? "");
}

/** Checks a payload. Its session is the root conversation, at every depth. */
function decode(name: string, fields: JsonObject, env: Env): Exchange | undefined {
  const id = read(NAME, fields.session_id);
  if (!HOOK_EVENTS.includes(name) || fields.hook_event_name !== name || !id || !isFromCodex(fields))
    return undefined;
  const codexHome = FOLDERS.globalDir(env, homeFolder(env));
  return {
    session: { id, cwd: read(PATH, fields.cwd), folder: ownFolderOf(codexHome, id) },
    route: "hooks",
    readEvents: async (known) => (await import("./events.ts")).readEvents(fields, { ...known, codexHome }),
    encode: ({ warning, ...effect }) =>
      warning ? { ...encode(name, effect), systemMessage: `subrief: ${warning}` } : encode(name, effect),
  };
}

/** Spells an effect as an answer. One field that Codex does not know voids the whole answer. */
function encode(hookEventName: string, { notes = [], sendBack }: Effect): JsonObject | undefined {
  if (sendBack !== undefined) return { decision: "block", reason: sendBack };
  return notes.length > 0
    ? { hookSpecificOutput: { hookEventName, additionalContext: notes.join("\n") } }
    : undefined;
}
