import { savedNote, savedReportList } from "../report/wording.ts";
import type { EventContext } from "./context.ts";

/**
 * Names the saved reports whose arrival raises no event. One kind is a foreground agent's that the user interrupted
 * after it was sent back, which only their next prompt can show. The other is named at any `chance`.
 */
export function notesOnUntold(context: EventContext, chance: "prompt" | "other"): string[] {
  return context.runs.savedInSession().flatMap((run) => {
    const kept = run.untoldReport();
    if (kept === undefined) return [];
    const { tokens, path, agentType, callId, parentId, arrivesUnseen } = kept;
    const wasInterrupted =
      callId !== undefined && parentId === undefined && !context.runs.isInBackground(run.agentId);
    if (!(arrivesUnseen || chance === "prompt") || !run.mention() || !(arrivesUnseen || wasInterrupted))
      return [];
    return context.recordNote(savedNote(run.agentId, tokens, path), {
      agentType,
      about: "report",
      to: "parent",
    });
  });
}

const MAX_LISTED_REPORTS = 10;

/** Lists the newest saved reports after a compaction, whose summary may have dropped their paths. */
export function notesOnCompaction(context: EventContext): string[] {
  const reports = context.journal.reports();
  // Two hooks for one compaction come within a moment of each other, and the next compaction takes far longer.
  if (reports.length === 0 || !context.runs.isFirst("compacted", Math.floor(Date.now() / 10_000))) return [];
  const list = savedReportList(reports.slice(0, MAX_LISTED_REPORTS), reports.length);
  return [context.recordNote(list, { agentType: "", about: "report", to: "parent" })];
}
