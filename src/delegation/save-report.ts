import { join } from "node:path";
import { resolveReportDir } from "../config/workspace.ts";
import { reportFolderName } from "../report/folder.ts";
import {
  describeReports,
  escapesProject,
  isInLinkedWorktree,
  REPORT_FILE,
  SPARE_REPORT_DIR,
  writeReport,
} from "../report/store.ts";
import { isWritableFolder } from "../system/files.ts";
import { countTokens } from "../system/text.ts";
import type { EventContext } from "./context.ts";
import type { Subagent } from "./events.ts";
import { cleanDescription } from "./journal.ts";

/** Saves a report in the first folder that takes it. Returns its path, or undefined if none did. */
export function saveReport(context: EventContext, agent: Subagent, report: string): string | undefined {
  for (const folder of foldersFor(context, agent, context.runs.promisedReportTime(agent.id) ?? Date.now())) {
    try {
      const path = writeReport(folder, report);
      context.journal.addReport({ path, tokens: countTokens(report), agentType: agent.type });
      const description =
        context.journal.call(agent.callId ?? "")?.description ??
        cleanDescription(agent.description, context.env);
      if (description) describeReports(folder, description);
      return path;
    } catch (error) {
      context.recordError("report", error);
    }
  }
  return undefined;
}

/** Settles now where this agent's next report will be saved, should it be, and returns that path. */
export function promiseReportPath(context: EventContext, agent: Subagent): string | undefined {
  // Folders are named by the second, and an earlier run's may hold a report.
  const time = Math.max(Date.now(), (context.runs.promisedReportTime(agent.id) ?? 0) + 1000);
  const folder = foldersFor(context, agent, time).find(isWritableFolder);
  return folder && context.runs.promiseReportTime(agent.id, time) ? join(folder, REPORT_FILE) : undefined;
}

/** Lists the folders to try: the configured one if it is safe, then one in the conversation's own folder. */
function foldersFor(context: EventContext, agent: Subagent, time: number): string[] {
  const { session, workspace } = context;
  const owner = { agentType: agent.type, agentId: agent.id, sessionId: session.id };
  const name = reportFolderName(owner, new Date(time));
  const configured = join(resolveReportDir(context.settingsFor(agent.type).reportDir, workspace), name);
  const fallback = session.folder === undefined ? [] : [join(session.folder, SPARE_REPORT_DIR, name)];
  if (escapesProject(configured, workspace.projectRoot)) {
    const remedy = "remove it, or name that folder as reportDir in the global config";
    context.recordError("report", `${configured} is not used: a link leads it out of the project; ${remedy}`);
    return fallback;
  }
  return isInLinkedWorktree(configured) ? fallback : [configured, ...fallback];
}
