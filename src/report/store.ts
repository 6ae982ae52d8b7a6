// Saved reports on disk: the folder that takes one, its name, and the file.

import {
  constants,
  copyFileSync,
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  realpathSync,
  rmSync,
} from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import type { Workspace } from "../config/workspace.ts";
import { resolveReportDir } from "../config/workspace.ts";
import { errorCode } from "../system/errors.ts";
import { foldersUpFrom, isInside, readSmallFile, writeAtomic } from "../system/files.ts";
import { parseObject } from "../system/json.ts";
import { appendLines } from "../system/lines.ts";
import { read, TEXT } from "../system/shape.ts";
import { localDay } from "../system/text.ts";

export const REPORT_FILE = "full-report.md";
const ABOUT_FILE = ".about.json";
const ABOUT_VERSION = 1;
const MAX_INDEX_BYTES = 64 * 1024 * 1024;
/** The folder inside a conversation's own that takes a report when `reportDir` cannot. */
export const SPARE_REPORT_DIR = "reports";

/**
 * Lists the folders to try for a report: the one that `reportDir` names if it is safe, then one in the conversation's
 * own folder. `refusal` says why the first is not used, if a link leads it astray.
 */
export function foldersFor(
  name: string,
  {
    reportDir,
    workspace,
    sessionFolder,
  }: { reportDir: string; workspace: Workspace; sessionFolder: string | undefined },
): { folders: string[]; refusal?: string } {
  const chosen = join(resolveReportDir(reportDir, workspace), name);
  const spare = sessionFolder === undefined ? [] : [join(sessionFolder, SPARE_REPORT_DIR, name)];
  if (reportDir === workspace.defaults.reportDir) return { folders: [chosen, ...spare] };
  if (!escapesProject(chosen, workspace.projectRoot))
    return { folders: isInLinkedWorktree(chosen) ? spare : [chosen, ...spare] };
  const remedy = "remove it, or name that folder as reportDir in the global config";
  return { folders: spare, refusal: `${chosen} is not used: a link leads it out of the project; ${remedy}` };
}

/** Writes a report under a name that no file has yet, and returns its path. The file is whole or is not there. */
export function writeReport(folder: string, report: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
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
  return read(TEXT, parseObject(readSmallFile(join(folder, ABOUT_FILE)) ?? "")?.description) ?? "";
}

/** Keeps what the parent got in a report's place, for `show --delivered`. A failure is passed over. */
export function keepDelivered(reportPath: string, text: string): void {
  try {
    writeAtomic(deliveredPathOf(reportPath), text);
  } catch {
    // `show` will say that it was not kept.
  }
}

export function deliveredPathOf(reportPath: string): string {
  return join(dirname(reportPath), `.${basename(reportPath, ".md")}.delivered`);
}

/** Returns the path of a project's index. It lies in the default folder, wherever `reportDir` sends the reports. */
export function indexPathOf({ defaults }: Workspace): string {
  return join(defaults.reportDir, "index.md");
}

/** Adds a line on a saved report to its project's index. A failure is passed over, since the report is saved by now. */
export function addToIndex(
  workspace: Workspace,
  report: Record<"agentType" | "description" | "path", string>,
): void {
  const now = new Date();
  const fields = [
    `${localDay(now.getTime())} ${now.toTimeString().slice(0, 5)}`,
    report.agentType,
    report.description,
  ];
  const about = fields.map((field) => field.replace(/[\s\p{C}|]+/gu, " ").trim() || "-").join(" | ");
  try {
    appendLines(indexPathOf(workspace), `${about} | ${report.path}\n`);
  } catch {
    // `subrief reports` still lists it.
  }
}

/** Takes the reports that are gone out of a project's index. */
export function tidyIndex(workspace: Workspace): void {
  const lines = readSmallFile(indexPathOf(workspace), MAX_INDEX_BYTES)?.split(/(?<=\n)/) ?? [];
  const kept = lines.filter((line) => existsSync(line.trimEnd().split(" | ").slice(3).join(" | ")));
  if (kept.length < lines.length) writeAtomic(indexPathOf(workspace), kept.join(""));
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
    const isInGit = (route: string): boolean => route.toLowerCase().split(sep).includes(".git");
    return (
      !isInside(root, real) || (isInGit(relative(root, real)) && !isInGit(relative(projectRoot, folder)))
    );
  } catch {
    return true;
  }
}

/** Whether `folder` lies in a linked git worktree, which a host may delete on exit, ignored files and all. */
function isInLinkedWorktree(folder: string): boolean {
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

interface ReportOwner {
  agentType: string;
  agentId: string;
  sessionId: string;
}

/** Builds the name `YYYYMMDD-HHMMSS_<agent type>-<short id of the agent>`, in local time. */
export function reportFolderName(owner: ReportOwner, time: Date): string {
  const pad = (...parts: number[]): string => parts.map((part) => String(part).padStart(2, "0")).join("");
  const day = pad(time.getFullYear(), time.getMonth() + 1, time.getDate());
  const clock = pad(time.getHours(), time.getMinutes(), time.getSeconds());
  const shortId = shortIdOf(owner.agentId) || shortIdOf(owner.sessionId) || crypto.randomUUID().slice(0, 8);
  return `${day}-${clock}_${slugOf(owner.agentType)}-${shortId}`;
}

const FOLDER_NAME = /^(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)(\d\d)_([a-z0-9-]+)-([a-z0-9]{1,8})$/;

/** Reads a name that `reportFolderName` could have built. `time` is in milliseconds since 1970. */
export function parseReportFolderName(
  name: string,
): { time: number; slug: string; shortId: string } | undefined {
  const [, year, month, day, hour, minute, second, slug, shortId] = FOLDER_NAME.exec(name) ?? [];
  if (slug === undefined || shortId === undefined) return undefined;
  return { time: Date.parse(`${year}-${month}-${day}T${hour}:${minute}:${second}`), slug, shortId };
}

/** Gives reports, oldest first, the short id in their folder's name. Later ones of the same subagent add `-2`, `-3` and so on. */
export function withIds<Report extends { path: string }>(
  reports: readonly Report[],
): (Report & { id: string })[] {
  const copies = new Map<string, number>();
  return reports.map((report) => {
    const id = parseReportFolderName(basename(dirname(report.path)))?.shortId ?? "";
    const copy = (copies.get(id) ?? 0) + 1;
    copies.set(id, copy);
    return { ...report, id: copy > 1 ? `${id}-${copy}` : id };
  });
}

/** Picks the reports that `wanted` names: by id, path or folder name, else by a whole agent id or the start of an id. */
export function reportsNamed<Report extends Record<"id" | "path", string>>(
  wanted: string,
  reports: readonly Report[],
): Report[] {
  const isExact = ({ id, path }: Report): boolean =>
    id === wanted || path === resolve(wanted) || basename(dirname(path)) === basename(wanted);
  const start = /^[\w-]{9,}$/.test(wanted) && !/^\w{1,8}-\d+$/.test(wanted) ? shortIdOf(wanted) : wanted;
  const exact = reports.filter(isExact);
  return exact.length > 0 ? exact : reports.filter(({ id }) => start !== "" && id.startsWith(start));
}

function slugOf(agentType: string): string {
  const dashed = agentType.toLowerCase().replace(/[^a-z0-9]+/g, "-");
  return dashed.slice(0, 48).replace(/^-|-$/g, "") || "agent";
}

const NAME_AND_NUMBER = /-[\da-f]{16}$/;

/** A version 7 UUID, or a prefix followed by twelve digits of time and fourteen random characters. */
const TIME_ORDERED_ID =
  /^(?:[\da-f]{8}-[\da-f]{4}-7[\da-f]{3}-[\da-f]{4}-[\da-f]{12}|[a-z]+_[\da-f]{12}[\da-z]{14})$/i;

/** Takes eight characters of an id. Of one that opens with the time or with the agent's name, only the end tells agents apart. */
export function shortIdOf(id: string): string {
  const plain = id.toLowerCase().replace(/[^a-z0-9]/g, "");
  return TIME_ORDERED_ID.test(id) || NAME_AND_NUMBER.test(id) ? plain.slice(-8) : plain.slice(0, 8);
}
