// What happens to a saved report later on: it is listed again after a compaction, or it is read back.

import { basename, dirname } from "node:path";
import { parseReportFolderName } from "../report/folder.ts";
import { savedReportList } from "../report/wording.ts";
import { countTokens } from "../system/text.ts";
import type { EventContext } from "./context.ts";
import type { FileRead } from "./events.ts";

const MAX_LISTED_REPORTS = 10;

/** Lists the newest saved reports after a compaction, whose summary may have dropped their paths. */
export function notesOnCompaction(context: EventContext): string[] {
  const reports = context.journal.reports();
  // Two hooks for one compaction come within a moment of each other, and the next compaction takes far longer.
  if (reports.length === 0 || !context.runs.isFirst("compacted", Math.floor(Date.now() / 10_000))) return [];
  const list = savedReportList(reports.slice(0, MAX_LISTED_REPORTS), reports.length);
  return [context.recordNote(list, { agentType: "", about: "report", to: "parent" })];
}

/** Records that a model has read a saved report after all, so that `stats` no longer counts it as kept out. */
export function countReadBack(context: EventContext, { kind, callId, path, content }: FileRead): void {
  const slug = parseReportFolderName(basename(dirname(path)))?.slug;
  if (slug === undefined || !context.runs.isFirst(kind, callId, path)) return;
  const known = [
    ...context.journal.reports(),
    ...context.runs.savedInSession().map((run) => run.keptReport()),
  ];
  const agentType =
    known.find((report) => report && dirname(report.path) === dirname(path))?.agentType ?? slug;
  context.record({ kind: "read-back", agentType, path, tokens: countTokens(content) });
}
