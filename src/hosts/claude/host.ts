import type { HookEvent } from "../../delegation/events.ts";
import type { JsonObject } from "../../system/json.ts";
import type { Env } from "../../system/process.ts";
import type { Exchange, Host, Known } from "../host.ts";
import { readHookEvents, withReport } from "./hook-events.ts";
import { checkPayload, EVENTS, encodeAnswer } from "./payload.ts";
import { NOTIFICATION_CHARS } from "./subagent.ts";
import { FOLDERS, findWorkspace } from "./workspace.ts";

export const CLAUDE_CODE: Host = {
  name: "claude",
  title: "Claude Code",
  folders: FOLDERS,
  folderVariable: "CLAUDE_CONFIG_DIR",
  can: { replaceReport: true, seeArrival: true, cutAt: NOTIFICATION_CHARS },
  events: EVENTS,
  findWorkspace,
  decode,
  loadRegistrar: async () => (await import("./setup/registrar.ts")).REGISTRAR,
  loadTranscripts: async () => (await import("./transcript/history.ts")).TRANSCRIPTS,
  playDemo: async (sample, folder) => (await import("./demo.ts")).playDemo(sample, folder),
};

/** Checks a payload, and hands it to the reader for its route: the mod or the command hooks. */
function decode(name: string, fields: JsonObject, env: Env): Exchange | undefined {
  const payload = checkPayload(name, fields, env);
  if (payload === undefined) return undefined;
  const { eventName, session, claims, toolUseId } = payload;
  if (eventName === "ModSpawn" || eventName === "ModReport") {
    const readEvents = async (known: Known): Promise<HookEvent[]> =>
      (await import("./mod/events.ts")).readModEvents(payload, known);
    return { session, route: "mod", readEvents, encode: (effect) => ({ ...effect }) };
  }
  if (eventName === "PreToolUse" && claims.some(({ kind, id }) => kind === "call" && id === toolUseId))
    return undefined;
  return {
    session,
    route: "hooks",
    readEvents: async (known) => readHookEvents(payload, known),
    encode({ report, warning, ...effect }) {
      const answer = encodeAnswer(
        payload,
        effect,
        report === undefined ? undefined : withReport(payload, report),
      );
      return warning ? { ...answer, systemMessage: `subrief: ${warning}` } : answer;
    },
  };
}
