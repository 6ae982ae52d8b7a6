import { CONTRACT_MARK } from "../../../report/wording.ts";
import type { Probe } from "../../../setup/probe-hooks.ts";
import { HOOK_TABLE } from "./hook-table.ts";

const AGENT = { agent_id: "doctor-agent", agent_type: "default" };

const SAMPLES: Readonly<Record<string, { fields: object; expected?: { text: string; subject: string } }>> = {
  SubagentStart: { fields: AGENT, expected: { text: CONTRACT_MARK, subject: "the report budget" } },
  SubagentStop: {
    fields: { ...AGENT, stop_hook_active: false, last_assistant_message: "A long report.\n".repeat(1000) },
    expected: { text: '"block"', subject: "the order to shorten a long report" },
  },
};

/** Tries the hooks on the payloads of a session that keeps no rollout. */
export const PROBE: Probe = {
  table: HOOK_TABLE,
  shell: "/bin/sh",
  sample({ event }, { config, project }) {
    const { fields, expected } = SAMPLES[event] ?? {};
    const session = {
      session_id: "doctor",
      turn_id: "doctor",
      model: "none",
      transcript_path: null,
      cwd: project,
    };
    return {
      env: { CODEX_HOME: config },
      payload: { ...session, hook_event_name: event, ...fields },
      expected,
    };
  },
};
