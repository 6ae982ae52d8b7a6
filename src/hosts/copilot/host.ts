// GitHub's Copilot CLI, with its hook payloads and answers as JSON.

import { basename, dirname, join } from "node:path";
import * as v from "valibot";
import { homeFolder } from "../../config/workspace.ts";
import type { Effect } from "../../delegation/events.ts";
import { Log, STATE_FOLDERS } from "../../delegation/log.ts";
import type { JsonObject } from "../../system/json.ts";
import type { Env } from "../../system/process.ts";
import { NAME, NUMBER, PATH, read, shape, TEXT } from "../../system/shape.ts";
import { safeName } from "../../system/text.ts";
import type { Exchange, Host } from "../host.ts";
import {
  CAN,
  type EventName,
  FOLDERS,
  findWorkspace,
  HOOK_EVENTS,
  sessionOf,
  transcriptIn,
} from "./workspace.ts";

export const COPILOT_CLI: Host = {
  name: "copilot",
  title: "Copilot CLI",
  folders: FOLDERS,
  folderVariable: "COPILOT_HOME",
  can: CAN,
  events: HOOK_EVENTS,
  findWorkspace,
  decode,
  loadRegistrar: async () => (await import("./setup/registrar.ts")).REGISTRAR,
  loadTranscripts: async () => (await import("./transcript/history.ts")).TRANSCRIPTS,
};

const COMMON = shape({
  /** Inside a subagent, this is that agent's id. */
  sessionId: NAME,
  timestamp: NUMBER,
  cwd: PATH,
  agentId: NAME,
  /** Only a subagent's start and stop have it. */
  transcriptPath: PATH,
  prompt: TEXT,
  transformedPrompt: TEXT,
});

const NOTED = v.object({ path: v.string() });

/** Checks a payload. Editors that load the same hook files spell these fields in another way, and get no answer. */
function decode(name: string, fields: JsonObject, env: Env): Exchange | undefined {
  const eventName = HOOK_EVENTS.find((known) => known === name);
  const { sessionId, timestamp, cwd, agentId, transcriptPath, ...prompts } = read(COMMON, fields);
  if (!eventName || !sessionId || timestamp === undefined || !cwd) return undefined;

  // A subagent's prompts and calls do not say in which conversation they happen, so its start leaves a note.
  const globalDir = FOLDERS.globalDir(env, homeFolder(env));
  const log = new Log([join(globalDir, "subrief", STATE_FOLDERS.agents, safeName(agentId ?? sessionId))]);
  const transcript =
    transcriptPath ??
    (agentId ? log.all("transcript", NOTED).at(-1)?.path : transcriptIn(globalDir, sessionId));
  if (transcript === undefined) return undefined;
  const rootId = basename(dirname(transcript));
  return {
    session: sessionOf(env, { id: rootId, cwd, transcript }),
    route: "hooks",
    async readEvents(known) {
      if (eventName !== "subagentStart") {
        const call = { ...known, env, transcript, rootId, timestamp };
        return (await import("./events.ts")).readEvents(eventName, fields, call);
      }
      log.add("transcript", { path: transcript });
      return [];
    },
    // An answer is one object, so a line for the person is shown only where there is nothing else to say.
    encode: (effect) =>
      encode(eventName, effect, prompts) ??
      (effect.warning ? { type: "progress", message: `subrief: ${effect.warning}` } : undefined),
  };
}

/** Spells an effect as an answer. What is added to a prompt goes to that prompt's model alone, and not to its parent's. */
function encode(
  eventName: EventName,
  { notes = [], task, sendBack, report }: Effect,
  { prompt = "", transformedPrompt = prompt }: Record<"prompt" | "transformedPrompt", string | undefined>,
): JsonObject | undefined {
  if (sendBack !== undefined) return { decision: "block", reason: sendBack };
  if (report !== undefined) return { modifiedResponse: report };
  const added = [task?.slice(prompt.length).trimStart(), notes.join("\n")].filter(Boolean).join("\n\n");
  if (added === "") return undefined;
  return eventName === "userPromptTransformed"
    ? { modifiedTransformedPrompt: `${transformedPrompt}\n\n${added}` }
    : { additionalContext: added };
}
