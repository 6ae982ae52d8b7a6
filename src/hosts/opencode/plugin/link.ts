// The plugin's way to the executable.

import { execFile } from "node:child_process";
import { statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import type { Answer, Launch, Payloads } from "./wire.ts";

export const BRIEF_TIMEOUT_MS = 30_000;
const TIMEOUT_MS = 10_000;
/** The executable reads at most 64 MB, so of a longer conversation it gets the newest part. */
export const MAX_CONVERSATION_BYTES: number = 48 * 1024 * 1024;

/** Shows the person a line that no model sees. */
type Tell = (message: string, variant: "info" | "warning") => void;

export class Link {
  readonly directory: string;
  readonly #tell: Tell;
  readonly #launches: readonly Launch[];
  #hasWarned = false;

  constructor(tell: Tell, directory: string, launches: readonly Launch[]) {
    this.directory = directory;
    this.#tell = tell;
    this.#launches = launches;
  }

  /** Returns the executable's answer, which is empty after any failure. */
  async ask<Name extends keyof Payloads>(event: Name, fields: Payloads[Name]): Promise<Answer> {
    const path = this.findExecutable();
    if (!path) return {};
    try {
      const answer: Answer = JSON.parse(
        (await execute(path, event, { ...fields, directory: this.directory })) || "{}",
      );
      if (answer.notice) this.#tell(answer.notice, "info");
      return answer;
    } catch (error) {
      this.warn(`${event} failed (${(error as Error).message}).`);
      return {};
    }
  }

  /** Says so once if the executable is gone from where it was installed. A copy that only searches is silent. */
  findExecutable(): string | undefined {
    const path = this.#launches.flatMap(placesOf).find(isFile);
    const missing = !path && !this.#hasWarned && this.#launches.find(({ binary }) => binary)?.binary;
    if (missing)
      this.#tell(`The executable is not at ${missing}. Run: subrief upgrade --host opencode`, "warning");
    this.#hasWarned ||= Boolean(missing);
    return path;
  }

  warn(problem: string): void {
    this.#tell(`${problem} Run: subrief doctor --host opencode`, "warning");
  }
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
