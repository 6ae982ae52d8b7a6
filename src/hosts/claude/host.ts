import type { Host } from "../host.ts";
import { decode } from "./decode.ts";
import { HOOK_EVENTS, MOD_EVENTS } from "./payload.ts";
import { findWorkspace } from "./workspace.ts";

export const CLAUDE_CODE: Host = {
  name: "claude",
  title: "Claude Code",
  folderVariable: "CLAUDE_CONFIG_DIR",
  events: [...HOOK_EVENTS, ...MOD_EVENTS],
  findWorkspace,
  decode,
  loadRegistrar: async () => (await import("./setup/registrar.ts")).REGISTRAR,
  loadTranscripts: async () => (await import("./audit/transcripts.ts")).TRANSCRIPTS,
  playDemo: async (sample, folder) => (await import("./demo.ts")).playDemo(sample, folder),
};
