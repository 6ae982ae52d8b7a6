import type { HookEvent } from "../../delegation/events.ts";
import { asObject, asString, type JsonObject } from "../../system/json.ts";
import type { Env } from "../../system/process.ts";
import type { Exchange } from "../host.ts";
import { type Decoded, HOOK_READERS } from "./hook-events.ts";
import { checkPayload, encodeAnswer, type Payload } from "./payload.ts";
import { isAgentTool } from "./report-framing.ts";

/** Checks a payload, and hands it to the reader for its route: the mod or the command hooks. */
export function decode(name: string, fields: JsonObject, env: Env): Exchange | undefined {
  const payload = checkPayload(name, fields, env);
  if (payload === undefined) return undefined;
  const { eventName, session } = payload;
  if (eventName === "ModSpawn" || eventName === "ModReport") {
    const readEvent = async (): Promise<HookEvent | undefined> =>
      (await import("./mod/mod-events.ts")).readModEvent(payload);
    return { session, route: "mod", readEvent, encode: (effect) => ({ ...effect }) };
  }
  if (isServedByMod(payload)) return undefined;
  let event: Decoded | undefined;
  return {
    session,
    route: "hooks",
    async readEvent() {
      event = HOOK_READERS[eventName](payload);
      return event;
    },
    encode: (effect) =>
      encodeAnswer(
        payload,
        effect,
        effect.report === undefined ? undefined : event?.withReport?.(effect.report),
      ),
  };
}

/** Whether the mod has claimed this call or this agent's report, so that the command hook has nothing to do. */
function isServedByMod({
  eventName,
  toolName,
  toolUseId = "",
  agentId = "",
  fields,
  modClaims,
}: Payload): boolean {
  if (eventName === "SubagentStop" || toolName === "SubagentHandback") return modClaims.includes(agentId);
  if (!isAgentTool(toolName)) return false;
  const id = eventName === "PreToolUse" ? toolUseId : asString(asObject(fields.tool_response)?.agentId);
  return modClaims.includes(id ?? "");
}
