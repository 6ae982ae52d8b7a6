// The plugin's way to the executable.

import { execFile } from "node:child_process";
import { statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import type { Answer, Launch, Messages, Payloads } from "./wire.ts";

declare const LAUNCH: Launch;

export const BRIEF_TIMEOUT_MS = 30_000;
const TIMEOUT_MS = 10_000;
const DOCTOR = "Run: subrief doctor --host opencode";
/** The executable reads at most 64 MB, so of a longer conversation it gets the newest part. */
const MAX_CONVERSATION_BYTES = 48 * 1024 * 1024;

/** Shows the person a line that no model sees. */
type Tell = (message: string, variant: "info" | "warning") => void;

export class Link {
  readonly directory: string;
  readonly #tell: Tell;
  /** The ways to the executable, of which the first that leads to a file is taken. */
  readonly launches: Launch[] = [LAUNCH];
  readonly #warnings = new Set<string>();
  #lastSessionId = "unknown";

  constructor(directory: string, tell: Tell) {
    this.directory = directory;
    this.#tell = tell;
  }

  /** Returns the executable's answer, which is empty after any failure. */
  async ask<Name extends keyof Payloads>(event: Name, fields: Payloads[Name]): Promise<Answer> {
    const path = this.findExecutable();
    if (!path) return {};
    this.#lastSessionId = fields.sessionId;
    try {
      const answer: Answer = JSON.parse(
        (await execute(path, event, { ...fields, directory: this.directory })) || "{}",
      );
      if (answer.notice) this.#tell(answer.notice, event === "PluginFault" ? "warning" : "info");
      return answer;
    } catch (error) {
      this.#warn(`${event} failed (${(error as Error).message}). ${DOCTOR}`);
      return {};
    }
  }

  /** Says so once if the executable is gone from where it was installed. A copy that only searches is silent. */
  findExecutable(): string | undefined {
    const path = this.launches.flatMap(placesOf).find(isFile);
    const missing = !path && this.launches.find(({ binary }) => binary)?.binary;
    if (missing) this.#warn(`The executable is not at ${missing}. Run: subrief upgrade --host opencode`);
    return path;
  }

  /**
   * Returns a hook that records its error and does not throw. A hook that throws fails the call, and after the call
   * its error takes the report's place.
   */
  guard<Args extends unknown[]>(hook: (...args: Args) => unknown): (...args: Args) => Promise<void> {
    return async (...args) => {
      try {
        await hook(...args);
      } catch (error) {
        const message = `a delegation was left as it was (${(error as Error | null)?.message}). ${DOCTOR}`;
        // The executable records it, and says nothing if subrief is turned off.
        if (this.#isNew(message)) await this.ask("PluginFault", { sessionId: this.#lastSessionId, message });
      }
    };
  }

  #warn(warning: string): void {
    if (this.#isNew(warning)) this.#tell(warning, "warning");
  }

  #isNew(warning: string): boolean {
    return !this.#warnings.has(warning) && Boolean(this.#warnings.add(warning));
  }
}

/** Returns as many of the newest messages as the executable takes, each as `trim` leaves it. */
export function newestOf<Message>(all: readonly Message[], trim: (message: Message) => unknown): Messages {
  const messages: unknown[] = [];
  let bytes = 0;
  for (const whole of all.toReversed()) {
    const message = trim(whole);
    bytes += Buffer.byteLength(JSON.stringify(message));
    if (bytes > MAX_CONVERSATION_BYTES) break;
    messages.push(message);
  }
  return { messages: messages.reverse(), onlyNewest: messages.length < all.length };
}

function placesOf({ binary, folders = [] }: Launch): string[] {
  if (binary) return [binary];
  const config = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode");
  const usual = folders.map((folder) =>
    folder.replace(/^\$HOME/, homedir).replace(/^\$CONFIG/, () => config),
  );
  const name = process.platform === "win32" ? "subrief.exe" : "subrief";
  return [...(process.env.PATH ?? "").split(delimiter), ...usual]
    .filter(isAbsolute)
    .map((folder) => join(folder, name));
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function execute(path: string, event: keyof Payloads, payload: object): Promise<string> {
  const timeout = event === "TaskCall" ? BRIEF_TIMEOUT_MS : TIMEOUT_MS;
  // The Bun variables would make it another program.
  const env = { ...process.env, BUN_OPTIONS: "", BUN_BE_BUN: "" };
  const options = {
    env,
    timeout,
    killSignal: "SIGKILL",
    maxBuffer: MAX_CONVERSATION_BYTES,
    windowsHide: true,
  } as const;
  return new Promise((done, fail) => {
    const child = execFile(
      path,
      ["hook", "--event", event, "--host", "opencode"],
      options,
      (error, stdout) => {
        if (!error) done(stdout);
        else
          fail(
            new Error(
              error.killed
                ? `no answer in ${timeout / 1000} s`
                : `it ended with ${error.code ?? error.signal}`,
            ),
          );
      },
    );
    child.stdin?.on("error", () => {}).end(JSON.stringify(payload));
  });
}
