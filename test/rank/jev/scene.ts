import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "../../support/sandbox.ts";
import { type DoubleOptions, JevDouble } from "./double.ts";

export const TASK = "Explain why the invoice export is slow.";
/** Shares no word with the task, so only Jev can find it. */
export const FACT = "The marmalade mutex starves workers.";

/** A user's message, or the output of a command. */
export type Turn = string | { user: string };

export interface SceneOptions extends DoubleOptions {
  turns?: Turn[];
  config?: object;
}

/** `count` unremarkable command outputs of about `chars` characters, with the planted text at the start of some. */
export function story(count: number, planted: Record<number, Turn> = {}, chars = 500): Turn[] {
  const filler = (at: number) =>
    Array.from({ length: chars / 20 }, (_, line) => `build ${at} step ${line} ok.`.padEnd(19)).join("\n");
  return Array.from({ length: count }, (_, at) => {
    const turn = planted[at] ?? (at === 0 ? { user: "Let us begin." } : "");
    return typeof turn === "string" ? `${turn}\n${filler(at)}`.trimStart() : turn;
  });
}

/** A conversation in a sandbox whose global config points the Jev ranker at a double. Declare it with `using`. */
export class Scene {
  readonly sandbox = new Sandbox();
  readonly transcript = this.sandbox.write(join(this.sandbox.config, "projects", "p", "s.jsonl"), "");
  #records = 0;

  constructor(readonly double: JevDouble) {}

  static async start({ turns = story(60, { 21: FACT }), config, ...options }: SceneOptions = {}) {
    const score = (text: string) => (text.includes("marmalade") ? 0.9 : 0.1);
    const scene = new Scene(await JevDouble.start({ score, ...options }));
    scene.configure({ ranker: "jev", contextBudget: 600, ...scene.double.setup.config, ...config });
    Object.assign(scene.sandbox.env, scene.double.setup.env);
    scene.add(turns);
    return scene;
  }

  configure(config: object) {
    this.sandbox.write(join(this.sandbox.config, "subrief.json"), config);
  }

  add(turns: Turn[]) {
    const lines = turns.flatMap((turn) => {
      if (typeof turn !== "string") return this.#record("user", turn.user);
      const id = `toolu_${this.#records}`;
      return [
        this.#record("assistant", [
          { type: "tool_use", id, name: "Bash", input: { command: `make t${this.#records}` } },
        ]),
        this.#record("user", [{ type: "tool_result", tool_use_id: id, content: turn }]),
      ];
    });
    appendFileSync(this.transcript, lines.join(""));
  }

  /** Runs the hook for one Agent call. */
  async delegate(task = TASK, env: Record<string, string | undefined> = {}) {
    const call = {
      id: `toolu_${this.#records}`,
      name: "Agent",
      input: { prompt: task, subagent_type: "Explore" },
    };
    appendFileSync(this.transcript, this.#record("assistant", [{ type: "tool_use", ...call }]));
    const stdin = JSON.stringify({
      hook_event_name: "PreToolUse",
      session_id: "s",
      transcript_path: this.transcript,
      cwd: this.sandbox.project,
      permission_mode: "default",
      tool_name: call.name,
      tool_use_id: call.id,
      tool_input: call.input,
    });
    const run = await this.sandbox.run(["hook", "--event", "PreToolUse"], { stdin, env });
    const output = JSON.parse(run.stdout).hookSpecificOutput;
    const entry = this.sandbox.ledger("brief").at(-1);
    return { ...run, prompt: output.updatedInput?.prompt ?? "", note: output.additionalContext, entry };
  }

  preview(flags: string[] = ["--print"]) {
    return this.sandbox.run(["preview", "--transcript", this.transcript, "--task", TASK, ...flags]);
  }

  #record(type: string, content: unknown) {
    const parentUuid = this.#records === 0 ? null : `u${this.#records - 1}`;
    const uuid = `u${this.#records++}`;
    return `${JSON.stringify({ type, uuid, parentUuid, message: { id: uuid, role: type, content } })}\n`;
  }

  [Symbol.dispose]() {
    this.sandbox[Symbol.dispose]();
    this.double[Symbol.dispose]();
  }
}
