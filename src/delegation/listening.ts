import { resolveReportDir } from "../config/workspace.ts";
import { folderNote } from "../report/wording.ts";
import type { EventContext } from "./context.ts";
import type { Listening } from "./events.ts";

/** Returns what an agent has yet to hear of its subagents. One that hears late is told once where to look meanwhile. */
export async function notesForParent(
  context: EventContext,
  { agentId, hearsLate }: Pick<Listening, "agentId" | "hearsLate">,
): Promise<string[]> {
  const { runs, workspace } = context;
  const hasChildren = runs.childrenOf(agentId).length > 0;
  const notes = hasChildren ? (await import("./arrival.ts")).notesOnChildren(context, agentId) : [];
  const agentType = workspace.defaults.defaultAgentType;
  const { reports, reportDir } = context.settingsFor(agentType);
  if (!hearsLate || !reports) return notes;
  const folder = resolveReportDir(reportDir, workspace);
  if (!runs.isFirst("report-folder", agentId, folder)) return notes;
  return [...notes, context.recordNote(folderNote(folder), { agentType, about: "report", to: "parent" })];
}
