// OpenCode, which has no command hooks: every payload comes from subrief's own plugin.

import type { Effect } from "../../delegation/events.ts";
import type { JsonObject } from "../../system/json.ts";
import type { Env } from "../../system/process.ts";
import { NAME, PATH, read, TEXT } from "../../system/shape.ts";
import type { Exchange, Host } from "../host.ts";
import type { Answer, Payloads } from "./plugin/wire.ts";
import { CAN, FOLDERS, findWorkspace, sessionOf } from "./workspace.ts";

const EVENTS: readonly (keyof Payloads)[] = [
  "TaskCall",
  "TaskStart",
  "TaskReport",
  "UserPrompt",
  "FileRead",
  "Compacted",
  "PluginFault",
];

export const OPENCODE: Host = {
  name: "opencode",
  title: "OpenCode",
  folders: FOLDERS,
  folderVariable: "XDG_DATA_HOME",
  can: CAN,
  events: EVENTS,
  findWorkspace,
  decode,
  loadRegistrar: async () => (await import("./setup/registrar.ts")).REGISTRAR,
  loadTranscripts: async () => (await import("./session/history.ts")).TRANSCRIPTS,
};

function decode(name: string, fields: JsonObject, env: Env): Exchange | undefined {
  const eventName = EVENTS.find((known) => known === name);
  const [id, cwd] = [read(NAME, fields.sessionId), read(PATH, fields.directory)];
  if (eventName === undefined || id === undefined || cwd === undefined) return undefined;
  const session = sessionOf(env, cwd, id);
  return {
    session,
    route: "plugin",
    readEvents: async () => [
      (await import("./plugin/events.ts")).readPluginEvent(eventName, fields, session.folder),
    ],
    encode: (effect) => encode(effect, read(TEXT, fields.task) ?? ""),
  };
}

/**
 * Gives the plugin the effect, but of a rewritten task only what follows the `task` that the parent wrote. That
 * goes in a part of its own, since the host would open each `@path` in a task and keep it in the parent's history.
 */
function encode({ task: rewritten, notes, sendBack, report, notice }: Effect, task: string): JsonObject {
  return {
    notes,
    sendBack,
    report,
    notice,
    brief: rewritten?.slice(task.length).trimStart(),
  } satisfies Answer;
}
