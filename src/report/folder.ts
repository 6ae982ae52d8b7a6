import { type Dirent, lstatSync, readdirSync, realpathSync, rmdirSync, rmSync, unlinkSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { ABOUT_FILE } from "./store.ts";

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

/** Reads a name that `reportFolderName` could have built. `time` is in milliseconds since 1970. */
export function parseReportFolderName(
  name: string,
): { time: number; slug: string; shortId: string } | undefined {
  const [, year, month, day, hour, minute, second, slug, shortId] = FOLDER_NAME.exec(name) ?? [];
  if (slug === undefined || shortId === undefined) return undefined;
  return { time: Date.parse(`${year}-${month}-${day}T${hour}:${minute}:${second}`), slug, shortId };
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

/** A folder of one subagent's reports, as subrief and agent-return name it. */
export interface ReportFolder {
  path: string;
  /** The folder that the user chose, such as the project. No link may lie between it and `path`. */
  base: string;
  slug: string;
  shortId: string;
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

const FOLDER_NAME = /^(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)(\d\d)_([a-z0-9-]+)-([a-z0-9]{1,8})$/;
const OWN_FILE = /^full-report(?:-\d+)?\.md$/;
const DRAFT = /^(?:\.draft-\d+(?:\.\d+\.tmp)?|\.(?:gitignore|about\.json)\.\d+\.tmp)$/;
const SIDE_FILES = [".gitignore", ABOUT_FILE];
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
    return files.length + drafts.length > 0
      ? { path, base, slug, shortId, files, drafts, isOurs }
      : undefined;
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
  for (const name of SIDE_FILES) rmSync(join(path, name), { force: true });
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
    entry.isFile() && (OWN_FILE.test(entry.name) || DRAFT.test(entry.name) || SIDE_FILES.includes(entry.name))
  );
}
