import {
  chmodSync,
  chownSync,
  constants,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
  type Stats,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { errorCode, errorMessage } from "../system/errors.ts";
import {
  foldersUpFrom,
  followLinks,
  isAllowed,
  isInside,
  listFolder,
  readBytes,
  retryWhileHeld,
  writeAtomic,
} from "../system/files.ts";
import { makePlans } from "./make-plans.ts";
import type { ConfigEdit } from "./plan.ts";
import { changesNothing, isSameContent, type ScopePlan, type SetupRequest } from "./plan.ts";
import type { FileChange, Machine } from "./registrar.ts";

const CAUSES: Readonly<Record<string, string>> = {
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  EROFS: "the file system is read-only",
  EACCES: "permission is denied",
  EPERM: "permission is denied",
};

/** Does what was asked, all or nothing. It plans again under the lock, since files may have changed by now. */
export async function carryOut(
  request: SetupRequest | ConfigEdit,
  shown: readonly ScopePlan[],
  machine: Machine,
): Promise<void> {
  const folders = new Set(
    shown
      .filter((plan) => !changesNothing([plan]))
      .flatMap(({ scope }) => [dirname(scope.configPath), scope.folder]),
  );
  const releases: (() => void)[] = [];
  const done: FileChange[] = [];
  let writing: string | undefined;
  try {
    for (writing of folders) releases.push(await lock(writing));
    writing = undefined;
    const plans = makePlans(request, machine);
    const needsYes = ({ removes, leavesProject }: ScopePlan): boolean => removes || leavesProject === true;
    if (plans.some(needsYes) && !shown.some(needsYes))
      throw new Error("Nothing was changed: the files changed meanwhile. Run this again.");
    for (const { path, target, isCopy } of plans.flatMap((plan) => plan.link ?? [])) {
      writing = path;
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      if (isCopy) writeAtomic(path, readFileSync(target), { mode: 0o755 });
      else {
        rmSync(path, { force: true });
        symlinkSync(target, path);
      }
    }
    for (const change of plans.flatMap((plan) => plan.changes)) {
      writing = change.path;
      putFile(change);
      done.push(change);
    }
  } catch (error) {
    if (writing === undefined) throw error;
    const cause = CAUSES[errorCode(error) ?? ""] ?? errorMessage(error);
    throw new Error(`Cannot write ${writing}: ${cause}. ${undo(done)} Put that right, then run this again.`);
  } finally {
    for (const release of releases) release();
    // The host's folder in a project may have been made for subrief alone. The global one is the host's to keep.
    for (const folder of folders) if (folder !== machine.workspace.globalDir) removeIfEmpty(folder);
  }
}

function undo(done: readonly FileChange[]): string {
  const stuck = done.toReversed().filter((change) => {
    try {
      putFile({ ...change, before: change.after, after: change.before });
      return false;
    } catch {
      return true;
    }
  });
  return stuck.length === 0
    ? "Nothing was changed."
    : `Already changed: ${stuck.map(({ path }) => path).join(", ")}.`;
}

/** Makes one change: through a link, atomically, with the file's mode and owner kept, and read back. */
function putFile({ path, kind, before, after, within }: FileChange): void {
  // The host takes no notice of subrief's lock, so the file is looked at again at the last moment.
  const assertUnchanged = (): void => {
    if (!isSameContent(readBytes(path), before)) throw new Error("another program changed it meanwhile");
  };
  if (after === undefined) {
    assertUnchanged();
    retryWhileHeld(() => rmSync(path, { force: true }));
    removeDeadDrafts(path);
    if (within) removeIfEmpty(...foldersUpFrom(dirname(path)).filter((folder) => !isInside(folder, within)));
    return;
  }
  const target = followLinks(path);
  const present = statSync(target, { throwIfNoEntry: false });
  if (present && !isAllowed(target, constants.W_OK)) throw new Error("it is read-only");
  if (kind === "kept") mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
  writeAtomic(target, after, {
    mode: present || kind === "kept" ? 0o600 : 0o666,
    flush: true,
    beforeRename(draft) {
      if (present) copyAccess(present, draft);
      assertUnchanged();
    },
  });
  if (!isSameContent(readBytes(path), after)) throw new Error("it did not read back as it was written");
  removeDeadDrafts(target);
}

function copyAccess({ mode, uid, gid }: Stats, draft: string): void {
  try {
    chownSync(draft, uid, gid);
  } catch {
    // Only root may give a file away.
  }
  chmodSync(draft, mode);
}

/** Deletes the drafts that a killed set-up left beside `target`. */
function removeDeadDrafts(target: string): void {
  for (const name of listFolder(dirname(target))) {
    const [, stem, pid] = /^(.*)\.(\d+)\.tmp$/.exec(name) ?? [];
    if (stem === basename(target) && !isRunning(Number(pid)))
      rmSync(join(dirname(target), name), { force: true });
  }
}

function removeIfEmpty(...folders: string[]): void {
  try {
    for (const folder of folders) rmdirSync(folder);
  } catch {
    // It holds something of the user's.
  }
}

const CLAIM = /^\.subrief-lock-(\d+)-\w+$/;
// A holder needs milliseconds. A claim that lasts this long has a stopped owner, or a pid that was reused.
const ABANDONED_AFTER_MS = 5000;

/**
 * Waits until this process is the only subrief changing `folder`, and returns the way to let go. Each contender
 * leaves a claim under a name of its own and holds the lock if it then sees no other. So clearing a dead process's
 * claim races with nobody, and no file time or wall clock is trusted.
 */
async function lock(folder: string): Promise<() => void> {
  mkdirSync(folder, { recursive: true });
  const firstSeen = new Map<string, number>();
  const isAbandoned = (name: string): boolean => {
    const since = firstSeen.get(name) ?? performance.now();
    firstSeen.set(name, since);
    return !isRunning(Number(CLAIM.exec(name)?.[1])) || performance.now() - since > ABANDONED_AFTER_MS;
  };
  for (;;) {
    const own = `.subrief-lock-${process.pid}-${crypto.randomUUID().slice(0, 8)}`;
    const release = (): void => rmSync(join(folder, own), { force: true });
    writeFileSync(join(folder, own), "");
    const others = readdirSync(folder).filter((name) => name !== own && CLAIM.test(name));
    const abandoned = others.filter(isAbandoned);
    for (const name of abandoned) rmSync(join(folder, name), { force: true });
    if (others.length === abandoned.length) return release;
    release();
    await Bun.sleep(5 + Math.random() * 45);
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}
