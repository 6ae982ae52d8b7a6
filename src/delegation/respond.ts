import { readBriefFirst } from "../brief/wording.ts";
import { contract, savedNote } from "../report/wording.ts";
import { briefFileFor, isBriefWaiting, openBrief } from "./brief-files.ts";
import type { EventContext } from "./context.ts";
import type { Effect, HookEvent, Starting } from "./events.ts";

/** Decides what to do about an event. Each step is imported on demand, so that a hook loads only its own code. */
export async function respond(context: EventContext, event: HookEvent): Promise<Effect> {
  switch (event.kind) {
    case "delegating":
      return (await import("./send-brief.ts")).sendBrief(context, event);
    case "starting":
      return startRun(context, event);
    case "opening-file":
      if (context.session.folder) openBrief(context.session.folder, event);
      return {};
    case "reporting":
      return { sendBack: await (await import("./guard.ts")).guardReport(context, event) };
    case "prompted":
      return { notes: notesOnInterrupted(context) };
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
  const { run, terms, isResumed } = context.runs.start(id, context.offeredTerms(agentType));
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
  if (terms.reports) notes.push(context.recordNote(contract(terms), { agentType, about: "contract", to }));
  return { notes };
}

/**
 * Names each report that was sent back in the foreground and never followed by a result. No event comes when the
 * user interrupts such an agent, so their next prompt stands in for one.
 */
function notesOnInterrupted(context: EventContext): string[] {
  return context.runs.savedInSession().flatMap((run) => {
    const kept = run.mention();
    const wasAwaited = kept?.callId !== undefined && kept.parentId === undefined;
    if (!wasAwaited || context.runs.isInBackground(run.agentId)) return [];
    const { tokens, path, agentType } = kept;
    const note = savedNote(run.agentId, tokens, path);
    return context.recordNote(note, { agentType, about: "report", to: "parent" });
  });
}
