import { join } from "node:path";
import { readBytes } from "../system/files.ts";
import type { Step } from "./plan.ts";
import type { FileChange, ManagedFile } from "./registrar.ts";

/** Stands in every skill and shim that subrief writes. A file without it is the user's, and is never touched. */
export const MANAGED_MARK = "Managed by subrief. Delete this line to keep your own edits.";
export const SKILL_MARK: string = `<!-- ${MANAGED_MARK} -->`;

interface ManagedState {
  path: string;
  present: Buffer | undefined;
  wanted: Buffer;
  /** `foreign`: the user wrote it, or took it over. */
  state: "current" | "outdated" | "missing" | "foreign";
}

/** Compares each of a host's managed files with what is in `folder`. */
export function managedStates(files: readonly ManagedFile[], folder: string): ManagedState[] {
  return files.map(({ path: name, content }) => {
    const path = join(folder, name);
    const wanted = Buffer.from(content);
    try {
      const present = readBytes(path);
      return { path, present, wanted, state: compare(present?.toString(), content) };
    } catch {
      return { path, present: undefined, wanted, state: "foreign" };
    }
  });
}

function compare(present: string | undefined, wanted: string): ManagedState["state"] {
  if (present === undefined) return "missing";
  if (!present.includes(MANAGED_MARK)) return "foreign";
  // Git may have checked it out with other line ends.
  return present.replaceAll("\r\n", "\n") === wanted ? "current" : "outdated";
}

/** Plans to write or delete the managed files, and leaves alone any that the user has taken over. */
export function managedFilesStep(
  files: readonly ManagedFile[],
  folder: string,
  goal: "present" | "gone",
): Step {
  const step: Step = { changes: [], notes: [] };
  for (const { path, present, wanted, state } of managedStates(files, folder)) {
    const change: FileChange = {
      path,
      kind: "managed",
      before: present,
      after: wanted,
      details: [],
      within: folder,
    };
    if (state === "foreign") step.notes.push(`${path} is not subrief's, and stays as it is.`);
    else if (goal === "gone") step.changes.push({ ...change, after: undefined });
    else if (state !== "current") step.changes.push(change);
  }
  return step;
}
