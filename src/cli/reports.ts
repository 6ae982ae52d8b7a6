import { dirname, join } from "node:path";
import { loadConfig } from "../config/load-config.ts";
import { thisProject, type Workspace } from "../config/workspace.ts";
import type { Host } from "../hosts/host.ts";
import {
  deleteReportFolder,
  type FoundFolder,
  findReportFolders,
  type ReportFolder,
  type SavedReport,
  savedReportsIn,
} from "../report/listing.ts";
import { SPARE_REPORT_DIR, tidyIndex } from "../report/store.ts";
import { errorMessage } from "../system/errors.ts";
import { readSmallFile } from "../system/files.ts";
import { countTokens, loosePattern } from "../system/text.ts";
import type { Flags } from "./command.ts";
import { type Command, currentWorkspace, cutoff, JSON_OPTION } from "./command.ts";
import { countWithNoun, figure, fromHome, localMinute, paragraph, screen, table } from "./layout.ts";
import { askYesNo, COLUMNS, canAsk, clip, oneLine, paint, print, printJson } from "./terminal.ts";

const SHOWN = 20;
const MATCH_LEAD_CHARS = 20;
const MAX_MEASURED_BYTES = 32 * 1024 * 1024;

export const REPORTS: Command = {
  usage: "reports",
  summary: "List saved reports, or delete old ones",
  options: [
    { flag: "--all", help: "Take every project, not only this one" },
    { flag: "--grep <text>", help: "List only those that hold this text, in any case" },
    { flag: "--limit <count>", help: `List this many of the newest (default ${SHOWN}; JSON: all)` },
    { flag: "--older-than <age>", help: "Take only those older than: 12h, 30d, 2w or 2026-03-09" },
    { flag: "--prune", help: "Delete them; needs --older-than" },
    { flag: "--dry-run", help: "With --prune, show what would go and stop" },
    { flag: "-y, --yes", help: "With --prune, do not ask" },
    JSON_OPTION,
  ],
  examples: ["subrief reports", "subrief reports --grep timeout", "subrief reports --prune --older-than 30d"],
  async run(_args, flags, host) {
    const before = cutoff(flags, "older-than");
    const limit = flags.count("limit");
    const grep = flags.text("grep");
    if (grep?.trim() === "") throw new Error("--grep needs some text to look for.");
    const workspace = currentWorkspace(host);
    const folders = await reportFolders(host, workspace);
    const isInScope = flags.has("all") ? () => true : thisProject(workspace);
    if (flags.has("prune")) {
      if (before === undefined)
        throw new Error("--prune needs an age, as in: subrief reports --prune --older-than 30d");
      if (limit !== undefined || grep !== undefined)
        throw new Error(
          `${grep === undefined ? "--limit" : "--grep"} is for listing. With --prune, choose by --older-than.`,
        );
      const old = folders
        .filter(isInScope)
        .filter(({ files, drafts }) => [...files, ...drafts].every(({ time }) => time < before));
      const code = await prune(old, flags, workspace.home);
      tidyIndex(workspace);
      return code;
    }

    const all = savedReportsIn(folders)
      .filter(({ savedAt }) => Date.parse(savedAt) < (before ?? Infinity))
      .flatMap((report) => (grep === undefined ? report : withMatch(report, grep)));
    const own = all.filter(isInScope);
    const reports = own.slice(0, limit ?? (flags.has("json") ? Infinity : SHOWN)).map(measured);
    if (flags.has("json")) printJson({ formatVersion: 1, count: own.length, reports });
    else {
      const where = flags.has("all") ? "any project" : fromHome(workspace.projectRoot, workspace.home);
      const counts = { count: own.length, elsewhere: all.length - own.length };
      print(reportsScreen({ reports, ...counts, where, grep, olderThan: flags.text("older-than") }));
    }
    return 0;
  },
};

/** Returns the report with its first line that holds `wanted`, or nothing if neither it nor its description does. */
function withMatch(report: SavedReport, wanted: string): Matched[] {
  const pattern = loosePattern(wanted, "i");
  const text = readSmallFile(report.path, MAX_MEASURED_BYTES) ?? "";
  const at = text.search(pattern);
  if (at < 0) return pattern.test(report.description) ? [report] : [];
  const from = Math.max(text.lastIndexOf("\n", at) + 1, at - MATCH_LEAD_CHARS);
  const match = {
    line: text.slice(0, at).split("\n").length,
    text: oneLine(text.slice(from, from + 200).split("\n")[0] ?? ""),
  };
  return [{ ...report, match }];
}

function measured(report: Matched): ListedReport {
  const text = readSmallFile(report.path, MAX_MEASURED_BYTES);
  const opening = oneLine(/\S[^\n]{0,199}/.exec(text ?? "")?.[0] ?? "");
  return { ...report, tokens: text === undefined ? null : countTokens(text), opening };
}

/** Finds the folders of saved reports, and says so if the ledger could not help with that. */
export async function reportFolders(host: Host, workspace: Workspace): Promise<FoundFolder[]> {
  const transcripts = await host.loadTranscripts();
  const owners = transcripts
    .find(transcripts.ofProject(workspace))
    .files.map(({ path }) => transcripts.ownerOf(path));
  const moreDirs = new Set(
    owners.flatMap(({ folder, reportDir }) => [join(folder, SPARE_REPORT_DIR), reportDir ?? []].flat()),
  );
  const { folders, ledgerProblem } = findReportFolders(loadConfig(process.env, workspace), workspace, [
    ...moreDirs,
  ]);
  if (ledgerProblem)
    process.stderr.write(`${paragraph(`subrief: only this project was searched. ${ledgerProblem}`)}\n`);
  return folders;
}

type Matched = SavedReport & { match?: { line: number; text: string } };
/** `tokens` is null for a file that cannot be read. */
type ListedReport = Matched & { tokens: number | null; opening: string };

interface Listing {
  reports: readonly ListedReport[];
  /** How many there are before `--limit`. */
  count: number;
  /** How many more `--all` would find. */
  elsewhere: number;
  where: string;
  grep: string | undefined;
  olderThan: string | undefined;
}

function reportsScreen(listing: Listing): string {
  const { reports, count, elsewhere } = listing;
  const hints = [
    count > 0 && "`subrief show <id>` prints one.",
    count > reports.length && `--limit ${count} lists the older ones too.`,
    elsewhere > 0 && `--all adds ${countWithNoun(elsewhere, "report")} of other projects.`,
  ];
  return screen(
    count > 0 ? tableOf(reports) : emptyState(listing),
    hints.flatMap((hint) => (hint ? paint("dim", hint) : [])),
  );
}

function emptyState({ where, grep, olderThan }: Listing): string[] {
  const age = olderThan === undefined ? "" : ` older than ${olderThan}`;
  if (grep !== undefined) return [paragraph(`No saved report${age} in ${where} holds "${grep}".`)];
  return [
    paragraph(`No saved reports${age} in ${where}.`),
    "subrief saves a report when it is over the budget.",
  ];
}

function tableOf(reports: readonly ListedReport[]): string[] {
  const rows = reports.map(({ id, savedAt, agentType, tokens, description, opening }) => [
    id,
    localMinute(savedAt),
    clip(oneLine(agentType), 18),
    figure(tokens),
    tokens === null ? "(cannot be read)" : description || opening,
  ]);
  const [heading = "", ...lines] = table([["Id", "Saved", "Agent type", "Tokens", "About"], ...rows], {
    words: [0, 1, 2, 4],
    elastic: 4,
  });
  const matchUnder = ({ match }: Partial<Matched> = {}): string[] =>
    match ? [paint("dim", clip(`  line ${match.line}: ${match.text}`, COLUMNS))] : [];
  return [heading, ...lines.flatMap((line, index) => [line, ...matchUnder(reports[index])])];
}

interface Failed {
  path: string;
  reason: string;
}

/** Deletes those of `old` that are subrief's own, once the user agrees. Returns the exit code. */
async function prune(old: readonly ReportFolder[], flags: Flags, home: string): Promise<number> {
  const ours = old.filter(({ isOurs }) => isOurs);
  const kept = old.filter(({ isOurs }) => !isOurs).map(({ path }) => path);
  const [isJson, dryRun] = [flags.has("json"), flags.has("dry-run")];
  const say = (...lines: string[]): void => (isJson ? undefined : print(...lines));

  say(...plan(ours, kept, home));
  const wouldAsk = ours.length > 0 && !dryRun && !flags.has("yes");
  if (wouldAsk && (isJson || !canAsk())) {
    throw new Error("Nothing was deleted. Add --yes to delete without being asked.");
  }
  const isAgreed = !wouldAsk || (await askYesNo("Delete them?", false));
  const failed = isAgreed && !dryRun ? ours.flatMap(tryToDelete) : [];
  const deleted = isAgreed ? ours.filter((folder) => !failed.some(({ path }) => path === folder.path)) : [];

  if (isJson) printJson({ formatVersion: 1, dryRun, deleted: deleted.map(({ path }) => path), kept, failed });
  for (const { path, reason } of failed)
    say(paragraph(`Could not delete ${fromHome(path, home)}: ${reason}`));
  if (ours.length > 0) say(dryRun || !isAgreed ? "Nothing was deleted." : `Deleted ${reportsIn(deleted)}.`);
  return failed.length > 0 ? 1 : 0;
}

function plan(ours: readonly ReportFolder[], kept: readonly string[], home: string): string[] {
  const places = [...Map.groupBy(ours, ({ path }) => dirname(path))];
  return [
    ours.length > 0 ? "To delete:" : "No report that subrief saved is that old.",
    ...places.map(([place, folders]) => paragraph(`${reportsIn(folders)} in ${fromHome(place, home)}`, "  ")),
    ...(kept.length > 0
      ? ["Left alone, for holding files that are not subrief's or lying behind a link:"]
      : []),
    ...kept.map((path) => paragraph(fromHome(path, home), "  ")),
  ];
}

function tryToDelete(folder: ReportFolder): Failed[] {
  try {
    deleteReportFolder(folder);
    return [];
  } catch (error) {
    return [{ path: folder.path, reason: errorMessage(error) }];
  }
}

function reportsIn(folders: readonly ReportFolder[]): string {
  const reports = countWithNoun(folders.flatMap(({ files }) => files).length, "report");
  const drafts = folders.flatMap(({ drafts }) => drafts).length;
  return drafts > 0 ? `${reports} and ${countWithNoun(drafts, "unfinished draft")}` : reports;
}
