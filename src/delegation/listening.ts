import { resolveReportDir } from "../config/workspace.ts";
import { folderNote } from "../report/wording.ts";
import { safeName } from "../system/text.ts";
import type { EventContext } from "./context.ts";
import type { Listening } from "./events.ts";

/** Returns what an agent has yet to hear of its subagents. One that hears late is told once where to look meanwhile. */
export async function notesForParent(
  context: EventContext,
  { agentId, hearsLate, nameOf }: Omit<Listening, "kind">,
): Promise<string[]> {
  const { runs, workspace } = context;
  const hasChildren = runs.childrenOf(agentId).length > 0;
  const name = (id: string): string => safeName(nameOf?.(id) ?? id);
  const notes = hasChildren ? (await import("./arrival.ts")).notesOnChildren(context, agentId, name) : [];
  const agentType = workspace.defaults.defaultAgentType;
  const { reports, reportDir } = context.settingsFor(agentType);
  if (!hearsLate || !reports) return notes;
  const folder = resolveReportDir(reportDir, workspace);
  if (!runs.isFirst("report-folder", agentId, folder)) return notes;
  return [...notes, context.recordNote(folderNote(folder), { agentType, about: "report", to: "parent" })];
}
