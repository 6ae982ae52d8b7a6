import { type CodexSandbox, execArgs, runClient } from "./client.ts";
import { MockApi, type Script, type Step, textOf } from "./mock-api.ts";
import type { Version } from "./versions.ts";

/** A report of over 12,000 characters. Only long reports have the words "finding number". */
export function longReport(name: string) {
  const lines = Array.from(
    { length: 300 },
    (_, index) => `Here is finding number ${index} about the ${name}.`,
  );
  return `${name}\n${lines.join("\n")}`;
}

/** The step in which a subagent opens the file that it was told to. */
export function readBrief(version: Version): Step {
  return (input) => version.shell(`cat ${/read (\S+) with/.exec(textOf(input, "developer"))?.[1]}`);
}

/** One run of the real client. Its steps wait for events and never for a time, so that load cannot reorder them. */
export class Scene {
  #api = new MockApi({});

  constructor(
    readonly sandbox: CodexSandbox,
    readonly version: Version,
  ) {
    sandbox.write("billing.conf", "port = 8431\nhost = billing.example\n");
  }

  /** Returns the mock for `script`. */
  load(script: Script) {
    this.#api = new MockApi(script);
    return this.#api;
  }

  /** Plays `script` after the user's prompt. `args` come before the prompt. */
  async play(script: Script, ...args: string[]) {
    this.load(script);
    const prompt = "Never touch staging. Have the billing port documented.";
    const { code, stderr } = await runClient(
      this.sandbox,
      this.#api,
      execArgs(this.version.model, ...args, prompt),
    );
    if (code !== 0 || /^hook: .* Failed/m.test(stderr)) throw new Error(`The client failed: ${stderr}`);
    return this.#api;
  }

  /** How a parent addresses a subagent that has made a request. */
  target(name: string) {
    return this.version.name === "v1" ? this.#api.ids[name] : name;
  }

  /** Steps in which a parent waits until `text`, which the agent `name` causes, is in its context. */
  waitUntil(name: string, text: string): Step[] {
    const step: Step = async (input) => {
      if (textOf(input).includes(text)) return undefined;
      while (!this.#api.ids[name]) await Bun.sleep(20);
      return this.version.wait(this.#api.ids[name]);
    };
    // Just after a follow-up, a wait of v1 can return at once with the earlier report.
    return Array(500).fill(step);
  }

  /** The path that the guard has named to a subagent. */
  pathIn(input: any[]) {
    return /saved in full at (\S+)/.exec(textOf(input, "user"))?.[1];
  }
}
