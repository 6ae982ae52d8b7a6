// The beginning of a delegation: its call, and the start of its subagent. This fixes the terms of its report.

import { readBriefFirst } from "../brief/wording.ts";
import { spellAgentType } from "../config/load-config.ts";
import { isReplacedUnder, ownBudgetOf, termsFor } from "../report/decide.ts";
import { contract } from "../report/wording.ts";
import { briefFileFor, mayHaveBrief, placeBrief, withdrawRefusedBriefs } from "./brief-files.ts";
import type { EventContext } from "./context.ts";
import type { Effect, Spawn, Start, Subagent } from "./events.ts";
import { cleanDescription } from "./journal.ts";
import { notesAtTurn } from "./outbox.ts";
import { Run } from "./run.ts";

/** Claimed in a conversation's log once a task names its own report budget, so that each agent's task is worth a look. */
export const OWN_BUDGETS = "own-budgets";

/** Records a call, says whether its report should be offered for replacement, and gives it a brief. */
export async function takeCall(context: EventContext, asked: Spawn): Promise<Effect> {
  const { config, journal, workspace, session } = context;
  const event = { ...asked, agentType: spellAgentType(config, asked.agentType) };
  const { callId, callerId, agentId, agentType, can } = event;
  const needsWhole = (await event.canReadFiles?.("parent", workspace)) === false;
  if (callId !== "") {
    const description = cleanDescription(event.description, context.env);
    const time = new Date().toISOString();
    journal.addCall({
      callId,
      callerId,
      time,
      project: workspace.project,
      agentType,
      description,
      needsWhole,
    });
  }
  if (ownBudgetOf(event.task) !== undefined) journal.log.claim(OWN_BUDGETS);
  const takesReport = !event.remote && isReplacedUnder(context.settingsFor(agentType), can);
  if (event.hasContext) return { takesReport };

  const effect = await (await import("./send-brief.ts")).sendBrief(context, event);
  if (agentId !== undefined && session.folder) placeBrief(session.folder, { callId, agentId });
  return { ...effect, takesReport };
}

/**
 * Opens a run, and tells the subagent its contract and where its brief is. These notes arrive as a system message,
 * so they hold only subrief's own words and paths.
 */
export function startRun(context: EventContext, event: Start): Effect {
  const { agent, readTool, turn } = event;
  const { id, type: agentType, can } = agent;
  const offered = termsFor(context.config, agentType, can);
  offered.reports &&= !isWantedWhole(context, agent);
  const run = Run.start(context.logOf(id), { terms: offered, agentType, turn });
  const terms = run.opening?.terms ?? offered;
  const isResumed = run.number > 1 || run.has("paused");
  // A subagent that was waiting for its own child is started again when that child's report comes.
  const notes = isResumed ? notesAtTurn(context, { kind: "parentTurn", parentId: id, isIdle: true }) : [];
  const { briefs } = context.settingsFor(agentType);

  const { folder } = context.session;
  // Each note is claimed by itself: of two copies of a hook, the one that writes the brief can be the slower.
  const tell = (words: string, about: "brief" | "contract"): unknown =>
    run.isFirst("start", briefs, about) &&
    notes.push(context.recordNote(words, { agentType, about, to: "subagent" }));
  if (folder) withdrawRefusedBriefs(context, folder, event);
  if (briefs && !isResumed && readTool && folder && mayHaveBrief(folder, agent))
    tell(readBriefFirst(briefFileFor(folder, id), readTool), "brief");
  const mayNameOwn = context.journal.log.has(OWN_BUDGETS);
  if (terms.reports) tell(contract(terms, { canReplace: can.replaceReport, mayNameOwn }), "contract");
  return { notes };
}

/** Whether an agent's parent cannot open a saved report. While its call is unknown, that must hold for every call. */
export function isWantedWhole({ journal }: EventContext, { callId }: Subagent): boolean {
  const calls = journal.calls().filter((call) => callId === undefined || call.callId === callId);
  return calls.length > 0 && calls.every(({ needsWhole }) => needsWhole);
}
