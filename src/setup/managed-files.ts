import { existsSync, lstatSync, statSync } from "node:fs";
import { join } from "node:path";
import { listFolder, readBytes } from "../system/files.ts";
import type { Step } from "./plan.ts";
import type { Bundle, FileChange, ManagedFile } from "./registrar.ts";

/** Stands in every skill and shim that subrief writes. A file without it is the user's, and is never touched. */
export const MANAGED_MARK = "Managed by subrief. Delete this line to keep your own edits.";

/** What a file manager, or a set-up that was killed, leaves in a folder. */
const LITTER = /^(?:\.DS_Store|Thumbs\.db|desktop\.ini|.*\.\d+\.tmp)$/;
const MAX_DEPTH = 4;

export interface ManagedState {
  path: string;
  present: Buffer | undefined;
  wanted: Buffer;
  /** `foreign`: the user wrote it, or took it over. `displaced`: the folder of its bundle is somebody else's. */
  state: "current" | "outdated" | "missing" | "foreign" | "displaced";
  /** The bundle that it is part of, with an absolute folder. */
  bundle: Bundle | undefined;
}

/** Compares each of a host's managed files with what is in `folder`. */
export function managedStates(files: readonly ManagedFile[], folder: string): ManagedState[] {
  const states = files.map((file) => readState(file, folder));
  return states.map((own) => {
    if (own.bundle === undefined) return own;
    const parts = states.filter(({ bundle }) => bundle?.folder === own.bundle?.folder);
    return isSomebodyElses(own.bundle.folder, parts) ? { ...own, state: "displaced" } : own;
  });
}

function readState(file: ManagedFile, folder: string): ManagedState {
  const path = join(folder, file.path);
  const bundle = file.bundle && { ...file.bundle, folder: join(folder, file.bundle.folder) };
  const known = { path, bundle, wanted: Buffer.from(file.content) };
  try {
    const present = readBytes(path);
    return { ...known, present, state: compare(present?.toString(), file.content) };
  } catch {
    return { ...known, present: undefined, state: "foreign" };
  }
}

function compare(present: string | undefined, wanted: string): ManagedState["state"] {
  if (present === undefined) return "missing";
  if (!present.includes(MANAGED_MARK)) return "foreign";
  // Git may have checked it out with other line ends.
  return present.replaceAll("\r\n", "\n") === wanted ? "current" : "outdated";
}

/** Whether a bundle's folder has another's manifest, or holds things of which none is subrief's. */
function isSomebodyElses(folder: string, parts: readonly ManagedState[]): boolean {
  if (parts[0]?.state === "foreign") return true;
  return !parts.some(({ state }) => state === "current" || state === "outdated") && isOccupied(folder);
}

/** Whether there is anything at `path` but folders and litter. A link that leads nowhere counts. */
function isOccupied(path: string, depth = 0): boolean {
  try {
    if (!existsSync(path)) return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    // A file stands where a folder above it should be, and writing will say so.
    return false;
  }
  if (depth === MAX_DEPTH || !statSync(path).isDirectory()) return true;
  return listFolder(path).some((name) => !LITTER.test(name) && isOccupied(join(path, name), depth + 1));
}

/** Plans to write or delete the managed files, and leaves alone any that the user has taken over. */
export function managedFilesStep(
  files: readonly ManagedFile[],
  folder: string,
  goal: "present" | "gone",
): Step {
  const changes: FileChange[] = [];
  const notes = new Set<string>();
  for (const { path, present, wanted, state, bundle } of managedStates(files, folder)) {
    const after = goal === "gone" ? undefined : wanted;
    if (state === "displaced") {
      const loss = goal === "present" ? `, so ${bundle?.title} is left out` : "";
      notes.add(`${bundle?.folder} is not subrief's, and stays as it is${loss}.`);
    } else if (state === "foreign") notes.add(`${path} is not subrief's, and stays as it is.`);
    else if (goal === "gone" || state !== "current")
      changes.push({ path, kind: "managed", before: present, after, details: [], within: folder, bundle });
  }
  // A bundle's manifest comes first and goes last, so an interrupted run leaves a folder that is known as subrief's.
  return { changes: goal === "gone" ? changes.toReversed() : changes, notes: [...notes] };
}

/** Says in clauses which of the managed files `upgrade` would write. */
export function describeStale(states: readonly ManagedState[]): string[] {
  const stale = states.filter(({ state }) => state === "missing" || state === "outdated");
  const subjectOf = ({ bundle, path }: ManagedState): string =>
    bundle?.title ?? (path.endsWith("SKILL.md") ? "a skill" : path);
  return [...Map.groupBy(stale, subjectOf)].map(
    ([subject, parts]) =>
      `${subject} is ${parts.some(({ state }) => state === "missing") ? "missing" : "outdated"}`,
  );
}
