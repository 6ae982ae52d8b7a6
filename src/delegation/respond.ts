import { readBriefFirst } from "../brief/wording.ts";
import { contract } from "../report/wording.ts";
import { briefFileFor, isBriefWaiting, openBrief } from "./brief-files.ts";
import type { EventContext } from "./context.ts";
import type { Effect, HookEvent, Starting } from "./events.ts";
import { offeredTerms, settleRoute } from "./terms.ts";
import { notesOnUntold } from "./untold.ts";

/** Decides what to do about an event. Each step is imported on demand, so that a hook loads only its own code. */
export async function respond(context: EventContext, event: HookEvent): Promise<Effect> {
  switch (event.kind) {
    case "delegating": {
      const route = settleRoute(context, event);
      return event.hasContext
        ? route
        : { ...route, ...(await (await import("./send-brief.ts")).sendBrief(context, event)) };
    }
    case "starting":
      return startRun(context, event);
    case "opening-file":
      if (context.session.folder) openBrief(context.session.folder, event);
      return {};
    case "reporting":
      return { sendBack: await (await import("./guard.ts")).guardReport(context, event) };
    case "delivering":
      return (await import("./deliver.ts")).deliverReport(context, event);
    case "prompted":
      return { notes: notesOnUntold(context, "prompt") };
    default:
      return (await import("./arrival.ts")).followReport(context, event);
  }
}

/**
 * Opens a run, and tells the subagent its contract and where its brief is. These notes arrive as a system message,
 * so they hold only subrief's own words and paths.
 */
async function startRun(context: EventContext, event: Starting): Promise<Effect> {
  const { id, type: agentType } = event.agent;
  const { run, terms, isResumed } = context.runs.start(
    id,
    offeredTerms(context, agentType, event.canReplaceReport),
  );
  // A subagent that was waiting for its own child is started again when that child's report comes.
  const notes = isResumed ? (await import("./arrival.ts")).notesOnChildren(context, id) : [];
  const { briefs } = context.settingsFor(agentType);
  if (!run.isFirst("start", briefs)) return { notes };

  const { folder } = context.session;
  const to = "subagent";
  if (briefs && !isResumed && !event.inheritsContext && folder && isBriefWaiting(folder, id)) {
    const order = readBriefFirst(briefFileFor(folder, id), event.readTool);
    notes.push(context.recordNote(order, { agentType, about: "brief", to }));
  }
  if (terms.reports)
    notes.push(
      context.recordNote(contract(terms, context.runs.hasOwnBudgets()), { agentType, about: "contract", to }),
    );
  return { notes };
}
