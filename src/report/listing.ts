import { type Dirent, lstatSync, readdirSync, realpathSync, rmdirSync, unlinkSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative } from "node:path";
import type { Config } from "../config/load-config.ts";
import { resolveReportDir, type Workspace } from "../config/workspace.ts";
import { sumLedgers } from "../ledger/tally.ts";
import type { SavedEntry } from "../ledger/totals.ts";
import { errorMessage } from "../system/errors.ts";
import { isInside, listFolder } from "../system/files.ts";
import { escapesProject, parseReportFolderName, readDescription, withIds } from "./store.ts";

export interface FoundFolder extends ReportFolder {
  project: string;
  agentType: string;
}

interface FoundFolders {
  folders: FoundFolder[];
  /** Why the ledger could not be asked, so that only this project's folders were searched. */
  ledgerProblem: string | undefined;
}

/** Every report folder that the ledger knows, or that lies where this project saves or saved them, or in `moreDirs`. */
export function findReportFolders(
  config: Config,
  workspace: Workspace,
  moreDirs: readonly string[],
): FoundFolders {
  const { saved, ledgerProblem } = askLedger(workspace);
  const recorded = new Map(
    saved.filter(({ path }) => isAbsolute(path)).map((entry) => [dirname(entry.path), entry]),
  );
  const paths = new Set([
    ...recorded.keys(),
    ...[...reportDirs(config, workspace), ...moreDirs].flatMap(pathsIn),
  ]);
  const folders = [...paths].flatMap((path) => {
    const { project = workspace.projectRoot, agentType } = recorded.get(path) ?? {};
    const bases = [workspace.globalDir, project].filter((chosen) => isInside(chosen, path));
    const folder = readReportFolder(path, bases.sort((a, b) => b.length - a.length)[0] ?? dirname(path));
    return folder ? { ...folder, project, agentType: agentType ?? folder.slug } : [];
  });
  return { folders, ledgerProblem };
}

function askLedger({ ledgerDirs }: Workspace): { saved: SavedEntry[]; ledgerProblem: string | undefined } {
  try {
    return { saved: sumLedgers(ledgerDirs).saved, ledgerProblem: undefined };
  } catch (error) {
    return { saved: [], ledgerProblem: errorMessage(error) };
  }
}

function reportDirs({ settings, agents }: Config, workspace: Workspace): string[] {
  const named = [workspace.defaults, settings, ...agents.values()].flatMap(
    ({ reportDir }) => reportDir ?? [],
  );
  return [...named, workspace.defaults.formerReportDir ?? []]
    .flat()
    .map((reportDir) => resolveReportDir(reportDir, workspace));
}

function pathsIn(folder: string): string[] {
  return listFolder(folder).map((name) => join(folder, name));
}

export interface SavedReport {
  /** What `show` takes. */
  id: string;
  savedAt: string;
  agentType: string;
  /** The parent's few words on the task. It is empty if they are not known. */
  description: string;
  project: string;
  path: string;
}

/** Lists the reports in these folders, newest first. */
export function savedReportsIn(folders: readonly FoundFolder[]): SavedReport[] {
  // A cloned project can bring a link that leads out of it, and subrief saves nothing behind one.
  const files = folders
    .filter(({ path, project }) => !escapesProject(path, project))
    .flatMap((folder) => folder.files.map((file) => ({ ...folder, ...file })));
  const oldestFirst = files.sort(
    (a, b) => a.time - b.time || a.path.length - b.path.length || (a.path < b.path ? -1 : 1),
  );
  return withIds(oldestFirst)
    .map(({ id, time, agentType, project, path }) => ({
      id,
      savedAt: new Date(time).toISOString(),
      agentType,
      description: readDescription(dirname(path)),
      project,
      path,
    }))
    .reverse();
}

/** A folder of one subagent's reports, as subrief and agent-return name it. */
export interface ReportFolder {
  path: string;
  /** The folder that the user chose, such as the project. No link may lie between it and `path`. */
  base: string;
  slug: string;
  files: ReportFile[];
  /** What a hook left half written when it was killed. */
  drafts: ReportFile[];
  /** It holds what subrief wrote and nothing else, and no link leads to it. */
  isOurs: boolean;
}

interface ReportFile {
  path: string;
  /** Milliseconds since 1970. */
  time: number;
}

const OWN_FILE = /^full-report(?:-\d+)?\.md$/;
const DRAFT =
  /^(?:\.draft-\d+(?:\.\d+\.tmp)?|\.(?:gitignore|about\.json|full-report[-\d]*\.delivered)\.\d+\.tmp)$/;
const SIDE_FILE = /^\.(?:gitignore|about\.json|full-report(?:-\d+)?\.delivered)$/;
const DAY = 86_400_000;

/** Lists the reports in a folder. Returns undefined unless `path` is a report folder that can be read. */
export function readReportFolder(path: string, base: string): ReportFolder | undefined {
  const parsed = parseReportFolderName(basename(path));
  if (parsed === undefined) return undefined;
  const { time: named, slug, shortId } = parsed;
  try {
    if (!lstatSync(path).isDirectory()) return undefined;
    const entries = readdirSync(path, { withFileTypes: true });
    const dated = (name: string): ReportFile => {
      const changed = lstatSync(join(path, name)).mtimeMs;
      // Copying a project renews its files' times. A numbered report may really be later than its folder.
      const isRenewed = changed - named > DAY && !/^full-report-/.test(name);
      return { path: join(path, name), time: isRenewed ? named : changed };
    };
    const files = reportNames(entries, shortId).map(dated);
    const drafts = entries.flatMap((entry) =>
      entry.isFile() && DRAFT.test(entry.name) ? dated(entry.name) : [],
    );
    const isDirect = realpathSync(path) === join(realpathSync(base), relative(base, path));
    const isOurs = isDirect && entries.every(isOwnEntry);
    return files.length + drafts.length > 0 ? { path, base, slug, files, drafts, isOurs } : undefined;
  } catch {
    return undefined;
  }
}

/** Deletes file by file and never recursively, after a fresh look: the user may have taken long to confirm. */
export function deleteReportFolder({ path, base, files }: ReportFolder): void {
  const now = readReportFolder(path, base);
  if (!now?.isOurs || now.files.length !== files.length)
    throw new Error("it has changed since it was listed");
  for (const file of [...files, ...now.drafts]) unlinkSync(file.path);
  for (const name of listFolder(path)) if (SIDE_FILE.test(name)) unlinkSync(join(path, name));
  rmdirSync(path);
}

/** Picks the files that are reports. Under agent-return the subagent chose the file's name. Other tools date folders too, but end them in a word. */
function reportNames(entries: readonly Dirent[], shortId: string): string[] {
  const names = entries.filter((entry) => entry.isFile()).map(({ name }) => name);
  const own = names.filter((name) => OWN_FILE.test(name));
  const isAgentId = shortId.length >= 7 && /\d|^[a-f]+$/.test(shortId);
  return own.length > 0 || !isAgentId ? own : names.filter((name) => /\.(?:md|txt)$/.test(name));
}

function isOwnEntry(entry: Dirent): boolean {
  return (
    entry.isFile() && (OWN_FILE.test(entry.name) || DRAFT.test(entry.name) || SIDE_FILE.test(entry.name))
  );
}
