// The payloads of subrief's own plugin, as far as every event shares them.

import type { Effect } from "../../delegation/events.ts";
import { asString, type JsonObject } from "../../system/json.ts";
import type { Env } from "../../system/process.ts";
import type { Exchange } from "../host.ts";
import { asName, asPath } from "../payload-fields.ts";
import { clientDataDir, sessionFolderOf } from "./workspace.ts";

export const PLUGIN_EVENTS = [
  "TaskCall",
  "TaskStart",
  "TaskReport",
  "TaskReturn",
  "UserPrompt",
  "FileRead",
  "Compacted",
] as const;
export type PluginEventName = (typeof PLUGIN_EVENTS)[number];

/** Checks a payload. Its session is the root conversation at every depth, and `callerId` names a parent below that. */
export function decode(name: string, fields: JsonObject, env: Env): Exchange | undefined {
  const eventName = PLUGIN_EVENTS.find((known) => known === name);
  const [id, cwd] = [asName(fields.sessionId), asPath(fields.directory)];
  if (eventName === undefined || id === undefined || cwd === undefined) return undefined;
  const dataDir = clientDataDir(env);
  const place = { rootId: id, callerId: asName(fields.callerId), dataDir };
  return {
    session: { id, cwd, folder: sessionFolderOf(dataDir, id) },
    route: "plugin",
    readEvent: async () =>
      (await import("./plugin/plugin-events.ts")).readPluginEvent(eventName, fields, place),
    encode: (effect) => encode(effect, asString(fields.task) ?? ""),
  };
}

/**
 * Gives the plugin the effect, but of a rewritten task only what follows the `task` that the parent wrote. That
 * goes in a part of its own, since the client would open each `@path` in a task and keep it in the parent's history.
 */
function encode({ task: rewritten, ...effect }: Effect, task: string): JsonObject {
  return { ...effect, brief: rewritten?.slice(task.length).trimStart() };
}
