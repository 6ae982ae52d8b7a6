import type { Env } from "../../system/process.ts";
import type { Exchange, Host } from "../host.ts";
import { checkPayload, encodeAnswer, HOOK_EVENTS, isFromCodex, type Payload } from "./payload.ts";
import { findWorkspace } from "./workspace.ts";

export const CODEX_CLI: Host = {
  name: "codex",
  title: "Codex CLI",
  folderVariable: "CODEX_HOME",
  events: HOOK_EVENTS,
  findWorkspace,
  recognizes: isFromCodex,
  decode: (name, fields, env) => exchangeOf(checkPayload(name, fields, env), "hooks", env),
  decodeAdopted: (name, fields, env) => exchangeOf(checkPayload(name, fields, env), "adopted", env),
  loadRegistrar: async () => (await import("./setup/registrar.ts")).REGISTRAR,
  loadTranscripts: async () => (await import("./audit/transcripts.ts")).TRANSCRIPTS,
};

function exchangeOf(
  payload: Payload | undefined,
  route: "hooks" | "adopted",
  env: Env,
): Exchange | undefined {
  return (
    payload && {
      session: payload.session,
      route,
      readEvent: async () => (await import("./hook-events.ts")).readEvent(payload, route === "adopted", env),
      encode: (effect) => encodeAnswer(payload, effect),
    }
  );
}
