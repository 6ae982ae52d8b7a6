import { dirname } from "node:path";
import { deleteReportFolder, type ReportFolder } from "../report/listing.ts";
import { errorMessage } from "../system/errors.ts";
import type { Flags } from "./command.ts";
import { countWithNoun, fromHome, paragraph } from "./layout.ts";
import { askYesNo, canAsk, print, printJson } from "./terminal.ts";

interface Failed {
  path: string;
  reason: string;
}

/** Deletes those of `old` that are subrief's own, once the user agrees. Returns the exit code. */
export async function prune(old: readonly ReportFolder[], flags: Flags, home: string): Promise<number> {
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
