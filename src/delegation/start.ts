// The beginning of a delegation: its call, and the start of its subagent.

import { existsSync } from "node:fs";
import { readBriefFirst } from "../brief/wording.ts";
import { spellAgentType } from "../config/load-config.ts";
import { contract } from "../report/wording.ts";
import { briefFileFor, isBriefWaiting, placeBrief, withdrawRefusedBriefs } from "./brief-files.ts";
import type { EventContext } from "./context.ts";
import type { Delegating, Effect, Starting } from "./events.ts";
import { cleanDescription } from "./journal.ts";
import { notesForParent } from "./listening.ts";
import { offeredTerms, settleRoute, withinCut } from "./terms.ts";

/** Records a call, settles the route of its report, and gives it a brief. */
export async function takeCall(context: EventContext, event: Delegating): Promise<Effect> {
  addToJournal(context, event);
  const route = settleRoute(context, event);
  if (event.hasContext) return route;
  return { ...route, ...(await (await import("./send-brief.ts")).sendBrief(context, event)) };
}

function addToJournal(context: EventContext, { callId, callerId, agentType, description }: Delegating): void {
  if (callId === "") return;
  context.journal.addCall({
    callId,
    callerId,
    time: new Date().toISOString(),
    project: context.workspace.projectRoot,
    agentType: spellAgentType(context.config, agentType),
    description: cleanDescription(description, context.env),
  });
}

/**
 * Opens a run, and tells the subagent its contract and where its brief is. These notes arrive as a system message,
 * so they hold only subrief's own words and paths.
 */
export async function startRun(context: EventContext, event: Starting): Promise<Effect> {
  const { id, type: agentType } = event.agent;
  const offered = withinCut(offeredTerms(context, agentType, event.canReplaceReport), event.cutAt);
  const { run, terms, isResumed } = context.runs.start(id, offered, event.turn);
  // A subagent that was waiting for its own child is started again when that child's report comes.
  const notes = isResumed ? (await import("./arrival.ts")).notesOnChildren(context, id) : [];
  const { briefs } = context.settingsFor(agentType);
  const takesReport = terms.overflow === "digest";
  if (!run.isFirst("start", briefs)) return { notes, takesReport };

  const { folder } = context.session;
  const to = "subagent";
  if (folder) withdrawRefusedBriefs(context, folder, event);
  if (event.delegation) await takeDelegation(context, event.delegation, { id, isResumed });
  if (briefs && !isResumed && !event.inheritsContext && folder && mayHaveBrief(folder, event)) {
    const order = readBriefFirst(briefFileFor(folder, id), event.readTool);
    notes.push(context.recordNote(order, { agentType, about: "brief", to }));
  }
  if (terms.reports)
    notes.push(
      context.recordNote(contract(terms, context.runs.hasOwnBudgets()), { agentType, about: "contract", to }),
    );
  if (event.hearsLate) notes.push(...(await notesForParent(context, { agentId: id, hearsLate: true })));
  return { notes, takesReport };
}

/** Does for a subagent that has started what `delegating` does beforehand. Its parent can no longer be answered. */
async function takeDelegation(
  context: EventContext,
  delegation: Delegating,
  { id: agentId, isResumed }: { id: string; isResumed: boolean },
): Promise<void> {
  if (!isResumed) addToJournal(context, delegation);
  settleRoute(context, delegation);
  if (isResumed || delegation.hasContext) return;
  const { sendBrief } = await import("./send-brief.ts");
  await sendBrief(context, delegation, { tellsParent: false });
  if (context.session.folder) placeBrief(context.session.folder, { callId: delegation.callId, agentId });
}

/** A brief that was built at the start is in place by now. Any other may still wait under its call's id. */
function mayHaveBrief(folder: string, { agent, delegation }: Starting): boolean {
  return delegation ? existsSync(briefFileFor(folder, agent.id)) : isBriefWaiting(folder, agent.id);
}
