import { rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { listFolder } from "../system/files.ts";
import { safeName } from "../system/text.ts";
import { Runs, STATE_FOLDERS } from "./runs.ts";

const KEEP_MILLISECONDS = 7 * 24 * 60 * 60 * 1000;

/** Deletes the state of each agent, and the state, briefs and archive of each conversation, that has been idle for a week. */
export function sweepState(dataDir: string, { now, keep }: { now: number; keep: string }): void {
  const idleIn = (name: string): string[] =>
    listFolder(join(dataDir, name))
      .map((owner) => join(dataDir, name, owner))
      .filter(
        (folder) => now - (statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? now) >= KEEP_MILLISECONDS,
      );
  for (const folder of idleIn(STATE_FOLDERS.sessions)) {
    if (basename(folder) === safeName(keep)) continue;
    const briefFolder = new Runs(dataDir, { id: basename(folder), folder: undefined }).briefFolder();
    if (briefFolder !== undefined && basename(briefFolder) === "subrief") removeBriefs(briefFolder);
    rmSync(folder, { recursive: true, force: true });
  }
  for (const folder of idleIn(STATE_FOLDERS.agents)) rmSync(folder, { recursive: true, force: true });
}

/** Deletes the briefs and archives in a conversation's folder. Reports lie in a folder below it, and stay. */
function removeBriefs(folder: string): void {
  for (const name of listFolder(folder)) {
    if (/\.(?:md|txt|tmp)$/.test(name)) rmSync(join(folder, name), { force: true });
  }
}
