// What the newest rollouts tell of the Codex that is in use.

import { join } from "node:path";
import type { HostView, Machine } from "../../../setup/registrar.ts";
import { isSameFile } from "../../../system/files.ts";
import { findRecord, recordsIn } from "../../../system/records.ts";
import { read, shape, TEXT } from "../../../system/shape.ts";
import { findHeader, rolloutFolders } from "../rollout/files.ts";

const MAX_ROLLOUTS = 100;
const META = shape({ cli_version: TEXT, timestamp: TEXT });

/** Finds the version that last ran, and when the last conversation with a prompt began here. */
export function readLastRun({ workspace, cwd }: Machine): Pick<HostView, "version" | "lastConversation"> {
  const [folder] = rolloutFolders(workspace.globalDir);
  const isPromptedHere = (path: string): boolean => {
    const { cwd: begunIn = folder, isSubagent } = findHeader(path) ?? {};
    const isHere = [cwd, workspace.projectRoot].some((place) => isSameFile(place, begunIn));
    const clue = '"turn_context"';
    return (
      isHere && !isSubagent && findRecord(path, ({ type }) => type === "turn_context", { clue }) !== undefined
    );
  };
  try {
    const names = [...new Bun.Glob("*/*/*/rollout-*.jsonl").scanSync(folder)].sort().slice(-MAX_ROLLOUTS);
    const paths = names.map((name) => join(folder, name));
    const [newest, here] = [paths.findLast(findHeader), paths.findLast(isPromptedHere)].map((path) =>
      read(META, path && recordsIn(path).take(1).toArray()[0]?.payload),
    );
    const began = Date.parse(here?.timestamp ?? "");
    return { version: newest?.cli_version, lastConversation: began ? new Date(began) : undefined };
  } catch {
    // Codex has not run yet, or its folder cannot be listed.
    return {};
  }
}
