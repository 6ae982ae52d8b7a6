import type { Host } from "../host.ts";
import { decode, PLUGIN_EVENTS } from "./decode.ts";
import { findWorkspace } from "./workspace.ts";

export const OPENCODE: Host = {
  name: "opencode",
  title: "OpenCode",
  folderVariable: "XDG_DATA_HOME",
  events: PLUGIN_EVENTS,
  findWorkspace,
  decode,
  loadRegistrar: async () => (await import("./setup/registrar.ts")).REGISTRAR,
  loadTranscripts: async () => (await import("./audit/transcripts.ts")).TRANSCRIPTS,
};
