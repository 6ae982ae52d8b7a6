import { constants, copyFileSync, existsSync, linkSync, lstatSync, realpathSync, rmSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { errorCode } from "../system/errors.ts";
import { foldersUpFrom, isInside, readSmallFile } from "../system/files.ts";
import { asString, parseObject } from "../system/json.ts";
import { writeAtomic } from "../system/write-atomic.ts";

export const REPORT_FILE = "full-report.md";
export const ABOUT_FILE = ".about.json";
const ABOUT_VERSION = 1;
/** The folder inside a conversation's own that takes a report when `reportDir` cannot. */
export const SPARE_REPORT_DIR = "reports";

/** Writes a report under a name that no file has yet, and returns its path. The file is whole or is not there. */
export function writeReport(folder: string, report: string): string {
  // In the report's own folder, since `reportDir` may also hold files that git should see.
  if (!existsSync(join(folder, ".gitignore"))) writeAtomic(join(folder, ".gitignore"), "*\n");
  const draft = join(folder, `.draft-${process.pid}`);
  writeAtomic(draft, report, { flush: true });
  try {
    for (let copy = 1; ; copy++) {
      const path = join(folder, copy === 1 ? REPORT_FILE : REPORT_FILE.replace(".", `-${copy}.`));
      if (publish(draft, path)) return path;
    }
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Notes beside a folder's reports what their task was about. A failure is passed over, since they are saved by now. */
export function describeReports(folder: string, description: string): void {
  try {
    writeAtomic(join(folder, ABOUT_FILE), JSON.stringify({ v: ABOUT_VERSION, description }));
  } catch {
    // The reports will be listed without it.
  }
}

export function readDescription(folder: string): string {
  return asString(parseObject(readSmallFile(join(folder, ABOUT_FILE)) ?? "")?.description) ?? "";
}

/** Gives a draft its name by a link or a copy, neither of which replaces a file. Returns false if the name is taken. */
function publish(draft: string, path: string): boolean {
  try {
    linkSync(draft, path);
  } catch (error) {
    if (errorCode(error) === "EEXIST") return false;
    // Some file systems have no hard links.
    copyFileSync(draft, path, constants.COPYFILE_EXCL);
  }
  return true;
}

/** Whether a link leads `folder` out of the project that it seems to lie in, or into its `.git`. A cloned project can bring such a link. */
export function escapesProject(folder: string, projectRoot: string): boolean {
  if (!isInside(projectRoot, folder)) return false;
  try {
    const nearest = foldersUpFrom(folder).find(isThere);
    if (nearest === undefined) return true;
    const [root, real] = [realpathSync(projectRoot), realpathSync(nearest)];
    return !isInside(root, real) || relative(root, real).toLowerCase().split(sep).includes(".git");
  } catch {
    return true;
  }
}

/** Whether `folder` lies in a linked git worktree, which a host may delete on exit, ignored files and all. */
export function isInLinkedWorktree(folder: string): boolean {
  const gitPath = foldersUpFrom(folder)
    .map((above) => join(above, ".git"))
    .find((path) => existsSync(path));
  // A submodule has such a file too, but its folder is under `modules`.
  return /^gitdir: .*[\\/]worktrees[\\/][^\\/\r\n]+\s*$/.test(
    (gitPath && readSmallFile(gitPath, 8192)) ?? "",
  );
}

/** Whether anything is at `path`. Unlike `existsSync`, it is true of a link that leads nowhere. */
function isThere(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}
