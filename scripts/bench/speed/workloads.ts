import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Runner } from "./race.ts";
import { CALL_ID } from "./transcripts.ts";

const TASK =
  "Review the changes that we made to the config loader and its tests, and list the errors that are still unfixed.";

const STAND_ALONE_TASK =
  "Explore src/config and report:\n1. Which files load the config\n2. Which keys have no test\n3. Where errors are dropped";

/** The hook calls that are timed, in a throw-away home under `folder`. */
export class Workloads {
  readonly #binary: string;
  readonly #folder: string;
  readonly #env: Record<string, string>;

  constructor(binary: string, folder: string) {
    this.#binary = binary;
    this.#folder = folder;
    this.#env = {
      HOME: folder,
      CLAUDE_PROJECT_DIR: join(folder, "project"),
      SUBRIEF_MANAGED_SETTINGS_DIR: join(folder, "managed"),
    };
    for (const name of [".claude", "project"]) mkdirSync(join(folder, name));
    writeFileSync(join(folder, ".claude", "subrief.json"), "{}");
  }

  start(): Runner {
    return this.#hook("SubagentStart", "Report budget", (round) => ({ agent_id: `start${round}` }));
  }

  stop(chars: number, expected: string): Runner {
    const last_assistant_message = "".padEnd(chars, "A finding at src/pool.ts:41, in a line.\n");
    return this.#hook("SubagentStop", expected, (round) => ({
      // A report that is sent back here is never answered, which the next prompt would look into.
      ...(expected && { session_id: "unanswered" }),
      agent_id: `${round}stop${chars}`,
      last_assistant_message,
    }));
  }

  prompt(): Runner {
    return this.#hook("UserPromptSubmit", "", () => ({ prompt: "Run the tests again." }));
  }

  brief(transcript_path: string): Runner {
    return this.#hook("PreToolUse", '"updatedInput"', () => {
      rmSync(transcript_path.replace(/\.jsonl$/, ""), { recursive: true, force: true });
      const call = { tool_name: "Agent", tool_use_id: CALL_ID, tool_input: { prompt: TASK } };
      return { ...call, transcript_path, session_id: crypto.randomUUID(), agent_type: undefined };
    });
  }

  /** Starts `calls` delegations at once on a transcript of which nothing is cached. Returns their CPU seconds in all. */
  async fanOut(transcript_path: string, calls: number): Promise<number> {
    rmSync(transcript_path.replace(/\.jsonl$/, ""), { recursive: true, force: true });
    const { command, prepare, check } = this.#hook("PreToolUse", '"updatedInput"', (call) => ({
      tool_name: "Agent",
      tool_use_id: CALL_ID,
      tool_input: { prompt: `${STAND_ALONE_TASK} (part ${call})` },
      transcript_path,
      session_id: crypto.randomUUID(),
      agent_type: undefined,
    }));
    const seconds = Array.from({ length: calls }, async (_, call) => {
      const { env, stdin } = prepare(call);
      const child = Bun.spawn(command, { env, stdin: Buffer.from(stdin) });
      check(await child.stdout.text());
      await child.exited;
      return Number(child.resourceUsage()?.cpuTime.total) / 1e6;
    });
    return (await Promise.all(seconds)).reduce((a, b) => a + b);
  }

  audit(transcripts: string): Runner {
    const prepare = (): { stdin: string; env: Record<string, string> } => ({ stdin: "", env: this.#env });
    return { command: [this.#binary, "audit", transcripts], prepare, check: expecting("kept out") };
  }

  #hook(event: string, expected: string, fields: (round: number) => object): Required<Runner> {
    const common = {
      hook_event_name: event,
      session_id: "bench",
      transcript_path: join(this.#folder, "bench.jsonl"),
      permission_mode: "default",
      agent_type: "general-purpose",
    };
    return {
      command: [this.#binary, "hook", "--event", event],
      prepare: (round) => ({ env: this.#env, stdin: JSON.stringify({ ...common, ...fields(round) }) }),
      check: expecting(expected),
    };
  }
}

/** An empty `words` expects silence. */
function expecting(words: string): (stdout: string) => void {
  return (stdout) => {
    if (words === "" ? stdout === "" : stdout.includes(words)) return;
    throw new Error(`Expected ${JSON.stringify(words)} from the binary, but got: ${stdout.slice(0, 500)}`);
  };
}
