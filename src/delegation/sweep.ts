import { rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { listFolder } from "../system/files.ts";
import { safeName } from "../system/text.ts";
import { Journal } from "./journal.ts";
import { STATE_FOLDERS } from "./log.ts";

const KEEP_MILLISECONDS = 7 * 24 * 60 * 60 * 1000;

interface SweepOptions {
  now: number;
  keep?: string;
  kinds?: readonly string[];
}

/** Deletes the briefs, archive and journal of every conversation at once. Agents' state holds no text, and stays. */
export function sweepConversations(dataDir: string): unknown[] {
  return sweepState(dataDir, { now: Infinity, kinds: [STATE_FOLDERS.sessions] });
}

/**
 * Deletes the state of each agent, and the state, briefs and archive of each conversation but `keep`, that has been
 * idle for a week at `now`. It goes on past what cannot be deleted, and returns those errors.
 */
export function sweepState(
  dataDir: string,
  { now, keep, kinds = Object.values(STATE_FOLDERS) }: SweepOptions,
): unknown[] {
  const failures: unknown[] = [];
  const attempt = (step: () => void): void => {
    try {
      step();
    } catch (error) {
      failures.push(error);
    }
  };
  for (const kind of kinds) {
    for (const name of listFolder(join(dataDir, kind))) {
      attempt(() => {
        const folder = join(dataDir, kind, name);
        const lastUse = statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? now;
        if ((keep !== undefined && name === safeName(keep)) || !(now - lastUse >= KEEP_MILLISECONDS)) return;
        // If its briefs cannot be deleted, the state stays too, so that the next sweep knows where they are.
        if (kind === STATE_FOLDERS.sessions)
          new Journal(dataDir, { id: name }).briefFolders().forEach(removeBriefs);
        rmSync(folder, { recursive: true, force: true });
      });
    }
  }
  return failures;
}

/** Deletes the briefs and archives in a conversation's folder. Reports lie in a folder below it, and stay. */
function removeBriefs(folder: string): void {
  if (basename(folder) !== "subrief") return;
  for (const name of listFolder(folder)) {
    if (/\.(?:md|txt|tmp)$/.test(name)) rmSync(join(folder, name), { force: true });
  }
}
