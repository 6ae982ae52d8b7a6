import { savedNote } from "../report/wording.ts";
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
