// Which OpenCode a person has.

import { delimiter, isAbsolute } from "node:path";
import type { Env } from "../../system/process.ts";
import { storesOf } from "./session/history.ts";
import { openStore } from "./session/store.ts";

const TIMEOUT_MS = 5000;

/** The releases that the tests drive. */
export const TESTED_VERSIONS: readonly string[] = ["1.19.5", "2.2.5"];

/** Returns the version of the `opencode` on PATH, or else of the one that began the newest conversation. */
export async function findVersion(env: Env): Promise<string | undefined> {
  return (await installedVersion(env).catch(() => undefined)) ?? lastSeenVersion(env);
}

async function installedVersion(env: Env): Promise<string | undefined> {
  // A relative folder on PATH could lead to a program of the project's.
  const PATH = (env.PATH ?? "").split(delimiter).filter(isAbsolute).join(delimiter);
  const path = PATH && Bun.which("opencode", { PATH });
  if (!path) return undefined;
  const { stdout } = Bun.spawn([path, "--version"], { env, stderr: "ignore", timeout: TIMEOUT_MS });
  return /\d+\.\d+\.\d+\S*/.exec(await stdout.text())?.[0];
}

function lastSeenVersion(env: Env): string | undefined {
  const sessions = storesOf(env).flatMap((path) => {
    try {
      return [...openStore(path).sessions.values()];
    } catch {
      return [];
    }
  });
  return sessions.sort((a, b) => a.created - b.created).findLast(({ version }) => version)?.version;
}
