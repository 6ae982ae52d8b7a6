import { version } from "../../package.json";

export const VERSION: string = version;

export type Env = Readonly<Record<string, string | undefined>>;

/** A variable's value without surrounding space; blank counts as unset. */
export function envValue(env: Env, name: string): string | undefined {
  return env[name]?.trim() || undefined;
}

const POLL_MILLISECONDS = 10;

/** Asks `probe` until it has an answer or the time is up. The clock is one that cannot jump. */
export function waitFor<T>(probe: () => T | undefined, milliseconds: number): T | undefined {
  const deadline = performance.now() + milliseconds;
  for (;;) {
    const answer = probe();
    if (answer !== undefined || performance.now() + POLL_MILLISECONDS > deadline) return answer;
    Bun.sleepSync(POLL_MILLISECONDS);
  }
}

const MAX_UNCOLLECTED_BYTES = 16 * 1024 * 1024;

let uncollectedBytes = 0;

/** Collects garbage every so many bytes. Left alone, long strings pile up by the gigabyte in a loop that never yields. */
export function noteGarbage(bytes: number): void {
  uncollectedBytes += bytes;
  if (uncollectedBytes < MAX_UNCOLLECTED_BYTES) return;
  uncollectedBytes = 0;
  Bun.gc(true);
}
