import { existsSync } from "node:fs";
import { readBriefFirst } from "../brief/wording.ts";
import { spellAgentType } from "../config/load-config.ts";
import { contract } from "../report/wording.ts";
import { briefFileFor, isBriefWaiting, openBrief, placeBrief, withdrawRefusedBriefs } from "./brief-files.ts";
import type { EventContext } from "./context.ts";
import type { Delegating, Effect, HookEvent, Starting } from "./events.ts";
import { notesForParent } from "./listening.ts";
import { offeredTerms, settleRoute } from "./terms.ts";
import { notesOnCompaction, notesOnUntold } from "./untold.ts";

/** Decides what to do about an event. Each step is imported on demand, so that a hook loads only its own code. */
export async function respond(context: EventContext, event: HookEvent): Promise<Effect> {
  switch (event.kind) {
    case "delegating": {
      await addToJournal(context, event);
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
    case "compacted":
      return { notes: notesOnCompaction(context) };
    case "prompted":
      return { notes: notesOnUntold(context, "prompt") };
    case "listening":
      if (event.read) await respond(context, event.read);
      return { notes: await notesForParent(context, event) };
    default:
      return (await import("./arrival.ts")).followReport(context, event);
  }
}

async function addToJournal(
  context: EventContext,
  { callId, callerId, agentType, description }: Delegating,
): Promise<void> {
  if (callId === "") return;
  const redacted = description
    ? (await import("../redact/redactor.ts")).createRedactor(context.env)(description)
    : "";
  context.journal.addCall({
    callId,
    callerId,
    time: new Date().toISOString(),
    project: context.workspace.projectRoot,
    agentType: spellAgentType(context.config, agentType),
    description: redacted,
  });
}

/**
 * Opens a run, and tells the subagent its contract and where its brief is. These notes arrive as a system message,
 * so they hold only subrief's own words and paths.
 */
async function startRun(context: EventContext, event: Starting): Promise<Effect> {
  const { id, type: agentType } = event.agent;
  const offered = offeredTerms(context, agentType, event.canReplaceReport);
  const { run, terms, isResumed } = context.runs.start(id, offered, event.turn);
  // A subagent that was waiting for its own child is started again when that child's report comes.
  const notes = isResumed ? (await import("./arrival.ts")).notesOnChildren(context, id) : [];
  const { briefs } = context.settingsFor(agentType);
  if (!run.isFirst("start", briefs)) return { notes };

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
  return { notes };
}

/** Does for a subagent that has started what `delegating` does beforehand. Its parent can no longer be answered. */
async function takeDelegation(
  context: EventContext,
  delegation: Delegating,
  { id: agentId, isResumed }: { id: string; isResumed: boolean },
): Promise<void> {
  settleRoute(context, delegation);
  if (isResumed) return;
  await addToJournal(context, delegation);
  if (delegation.hasContext) return;
  const { sendBrief } = await import("./send-brief.ts");
  await sendBrief(context, delegation, { tellsParent: false });
  if (context.session.folder) placeBrief(context.session.folder, { callId: delegation.callId, agentId });
}

/** A brief that was built at the start is in place by now. Any other may still wait under its call's id. */
function mayHaveBrief(folder: string, { agent, delegation }: Starting): boolean {
  return delegation ? existsSync(briefFileFor(folder, agent.id)) : isBriefWaiting(folder, agent.id);
}
