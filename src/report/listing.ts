import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import type { Config } from "../config/load-config.ts";
import { resolveReportDir, type Workspace } from "../config/workspace.ts";
import { sumLedger } from "../ledger/tally.ts";
import type { SavedEntry } from "../ledger/totals.ts";
import { errorMessage } from "../system/errors.ts";
import { isInside, listFolder } from "../system/files.ts";
import { type ReportFolder, readReportFolder } from "./folder.ts";
import { escapesProject, readDescription, SPARE_REPORT_DIR } from "./store.ts";

export interface FoundFolder extends ReportFolder {
  project: string;
  agentType: string;
}

interface FoundFolders {
  folders: FoundFolder[];
  /** Why the ledger could not be asked, so that only this project's folders were searched. */
  ledgerProblem: string | undefined;
}

/** Every report folder that the ledger knows, or that lies where this project saves them. */
export function findReportFolders(
  config: Config,
  workspace: Workspace,
  sessionFolders: readonly string[],
): FoundFolders {
  const { saved, ledgerProblem } = askLedger(workspace.ledgerDir);
  const recorded = new Map(
    saved.filter(({ path }) => isAbsolute(path)).map((entry) => [dirname(entry.path), entry]),
  );
  const spareDirs = sessionFolders.map((folder) => join(folder, SPARE_REPORT_DIR));
  const paths = new Set([
    ...recorded.keys(),
    ...[...reportDirs(config, workspace), ...spareDirs].flatMap(pathsIn),
  ]);
  const folders = [...paths].flatMap((path) => {
    const { project = workspace.projectRoot, agentType } = recorded.get(path) ?? {};
    const bases = [workspace.globalDir, project].filter((chosen) => isInside(chosen, path));
    const folder = readReportFolder(path, bases.sort((a, b) => b.length - a.length)[0] ?? dirname(path));
    return folder ? { ...folder, project, agentType: agentType ?? folder.slug } : [];
  });
  return { folders, ledgerProblem };
}

function askLedger(dataDir: string): { saved: SavedEntry[]; ledgerProblem: string | undefined } {
  try {
    return { saved: sumLedger(dataDir).totals.saved, ledgerProblem: undefined };
  } catch (error) {
    return { saved: [], ledgerProblem: errorMessage(error) };
  }
}

function reportDirs({ settings, agents }: Config, workspace: Workspace): string[] {
  const named = [workspace.defaults, settings, ...agents.values()].flatMap(
    ({ reportDir }) => reportDir ?? [],
  );
  return named.map((reportDir) => resolveReportDir(reportDir, workspace));
}

function pathsIn(folder: string): string[] {
  return listFolder(folder).map((name) => join(folder, name));
}

export interface SavedReport {
  /** The short id in its folder's name. Later reports of the same subagent add `-2`, `-3` and so on. */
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
  const seen = new Map<string, number>();
  return files
    .sort((a, b) => a.time - b.time || a.path.length - b.path.length || (a.path < b.path ? -1 : 1))
    .map(({ shortId, time, agentType, project, path }) => {
      const copy = (seen.get(shortId) ?? 0) + 1;
      seen.set(shortId, copy);
      return {
        id: copy === 1 ? shortId : `${shortId}-${copy}`,
        savedAt: new Date(time).toISOString(),
        agentType,
        description: readDescription(dirname(path)),
        project,
        path,
      };
    })
    .reverse();
}

/** The reports that `wanted` names: by id, path or folder name, else by a whole agent id or the start of an id. */
export function reportsNamed(wanted: string, reports: readonly SavedReport[]): SavedReport[] {
  const isExact = ({ id, path }: SavedReport): boolean =>
    id === wanted || path === resolve(wanted) || basename(dirname(path)) === basename(wanted);
  const start = /^[a-z0-9]{9,}$/.test(wanted) ? wanted.slice(0, 8) : wanted;
  const exact = reports.filter(isExact);
  return exact.length > 0 ? exact : reports.filter(({ id }) => start !== "" && id.startsWith(start));
}
