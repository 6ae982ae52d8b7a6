// What happens on the parent's side: it learns where a saved report is, or gets a digest in its place.

import { notDeliveredNote } from "../brief/wording.ts";
import { spellAgentType } from "../config/load-config.ts";
import { isOneJsonValue, tierOf } from "../report/budget.ts";
import { advanceNote, lostRecordNote, NO_SECOND_REPORT, savedNote } from "../report/wording.ts";
import { readSmallFile } from "../system/files.ts";
import { countTokens, safeName } from "../system/text.ts";
import { checkBriefArrived, placeBrief, withdrawBrief } from "./brief-files.ts";
import type { EventContext } from "./context.ts";
import type { Arrived, Effect, Failed, Launched, Returned, Subagent } from "./events.ts";
import type { KeptReport, Run } from "./runs.ts";
import { promiseReportPath, saveReport } from "./save-report.ts";
import { sizeOf, storedTerms, termsForReport } from "./terms.ts";
import { notesOnUntold } from "./untold.ts";

/** The longest answer in which a path counts as told. Of a longer one the parent may get only a preview. */
const MAX_SHOWN_CHARS = 40_000;
const MAX_SAVED_BYTES = 256 * 1024 * 1024;

/** Answers each event between a subagent's launch and the arrival of its report. */
export async function followReport(
  context: EventContext,
  event: Launched | Returned | Failed | Arrived,
): Promise<Effect> {
  switch (event.kind) {
    case "launched":
    case "returned":
      return withUntold(context, await afterCall(context, event), event.callerId);
    case "failed":
      return { notes: notesOnFailure(context, event) };
    case "arrived":
      return withUntold(context, {
        notes: event.arrivals.flatMap(({ agentId, text }) => notesOnArrival(context, agentId, text)),
      });
  }
}

/** Adds the paths of reports that arrived unseen, if the effect goes to the root conversation. */
function withUntold(context: EventContext, effect: Effect, callerId?: string): Effect {
  return callerId === undefined
    ? { ...effect, notes: [...(effect.notes ?? []), ...notesOnUntold(context, "other")] }
    : effect;
}

async function afterCall(context: EventContext, event: Launched | Returned): Promise<Effect> {
  const { callId } = event;
  const { runs, session, config } = context;
  const type = event.agent.type || runs.current(event.agent.id).keptReport()?.agentType;
  // A message that could have resumed an agent may have gone to something else.
  if (type === undefined) return {};
  const agent = { ...event.agent, type: spellAgentType(config, type) };
  if (!runs.isFirst(event.kind, callId, agent.id, event.kind === "returned" && event.report)) return {};
  // This is the first event that knows both ids. After a foreground run it only stops the brief from waiting.
  if (session.folder && callId) placeBrief(session.folder, { callId, agentId: agent.id });
  if (event.kind === "launched") return { notes: notesOnLaunch(context, { ...event, agent }) };

  checkBriefArrived(context, agent, callId);
  const report =
    event.isReplaceable && event.report ? await digestToReplace(context, agent, event.report) : undefined;
  return report === undefined
    ? { notes: notesOnArrival(context, agent.id, event.report) }
    : { notes: notesOnMissedBrief(context, agent.id), report };
}

/** Tells a subagent beforehand where its child's report will be. If it is busy when that comes, it gets no event. */
function notesOnLaunch(context: EventContext, { agent, callerId, inBackground }: Launched): string[] {
  if (!inBackground) return [];
  context.runs.markInBackground(agent.id);
  if (callerId === undefined || !context.settingsFor(agent.type).reports) return [];
  const path = promiseReportPath(context, agent);
  const notes = notesOnChildren(context, callerId);
  if (path === undefined) return notes;
  const note = advanceNote(safeName(agent.id), path);
  return [...notes, context.recordNote(note, { agentType: agent.type, about: "report", to: "parent" })];
}

/** Names the saved report of an agent that died after it was sent back, since its parent gets only an error. */
function notesOnFailure(context: EventContext, { callId, agentId }: Failed): string[] {
  if (agentId !== undefined) return notesOnArrival(context, agentId, undefined);
  if (callId === undefined) return [];
  if (context.session.folder) withdrawBrief(context.session.folder, callId);
  return context.runs
    .savedInSession()
    .filter((run) => run.keptReport()?.callId === callId)
    .flatMap((run) => notesOnArrival(context, run.agentId, undefined));
}

/** Returns what a parent must be told now that `arrived` has reached it from a subagent, or that nothing will. */
function notesOnArrival(context: EventContext, agentId: string, arrived: string | undefined): string[] {
  const notes = context.runs.all(agentId).flatMap((run) => {
    if (!run.wasSentBack) return [];
    // An agent that is sent back on its last turn never stops, and a resumption must still count as a new run.
    run.stop();
    return announce(context, run, (kept) => noteOnSentBack(context, run, { kept, arrived }));
  });
  return [...notes, ...notesOnMissedBrief(context, agentId)];
}

/** Returns the same for a subagent's finished children, whose reports subrief does not see arrive. It quotes none. */
export function notesOnChildren(context: EventContext, parentId: string, nameOf = safeName): string[] {
  const children = context.runs.childrenOf(parentId);
  const paths = children
    .flatMap((id) => context.runs.all(id))
    .filter((run) => run.keptReport()?.parentId === parentId)
    .flatMap((run) =>
      announce(context, run, ({ tokens, path }) => savedNote(nameOf(run.agentId), tokens, path)),
    );
  return [...paths, ...children.flatMap((id) => notesOnMissedBrief(context, id, nameOf))];
}

function notesOnMissedBrief(context: EventContext, agentId: string, nameOf = safeName): string[] {
  const agentType = context.runs.takeMissedBrief(agentId);
  if (agentType === undefined) return [];
  return [context.recordNote(notDeliveredNote(nameOf(agentId)), { agentType, about: "brief", to: "parent" })];
}

/** Words the note on a run's saved report, unless the parent has had one. */
function announce(context: EventContext, run: Run, word: (kept: KeptReport) => string | undefined): string[] {
  if (!run.announce()) return [];
  const [kept, name] = [run.keptReport(), safeName(run.agentId)];
  if (kept === undefined)
    context.recordError("report", `the state of run ${run.number} of ${name} is unreadable`);
  const note = kept === undefined ? lostRecordNote(name) : word(kept);
  const agentType = kept?.agentType ?? "";
  return note === undefined ? [] : [context.recordNote(note, { agentType, about: "report", to: "parent" })];
}

function noteOnSentBack(
  context: EventContext,
  run: Run,
  { kept, arrived = "" }: { kept: KeptReport; arrived: string | undefined },
): string | undefined {
  const { agentType, tokens: firstTokens, path } = kept;
  const { passTokens } = storedTerms(context, run, agentType);
  const first = run.hasAnswered && arrived !== "" ? undefined : readSmallFile(path, MAX_SAVED_BYTES);
  // With no second answer, what came is either the first one after all or a notice of the host's own.
  const isReport = first === undefined || arrived.includes(path) || sharesOpening(first, arrived);
  const sizes = { firstTokens, deliveredTokens: isReport ? countTokens(arrived) : 0, passTokens };
  context.record({ kind: "arrival", agentId: run.agentId, agentType, ...sizes, replaced: false });
  if (arrived.length <= MAX_SHOWN_CHARS && arrived.includes(path)) return undefined;

  const note = savedNote(safeName(run.agentId), firstTokens, path);
  return isReport ? note : `${note}\n${NO_SECOND_REPORT}`;
}

/** Compares by letters and digits alone, since a host may change line ends and escape tags on the way. */
function sharesOpening(report: string, arrived: string): boolean {
  const letters = (text: string, length: number): string => text.slice(0, length).replace(/[^\p{L}\d]/gu, "");
  return arrived !== "" && letters(arrived, 4000).includes(letters(report, 200));
}

/** Saves a report that is still above `fileTokens`, and returns the digest that takes its place. */
async function digestToReplace(
  context: EventContext,
  agent: Subagent,
  report: string,
): Promise<string | undefined> {
  const { id: agentId, type: agentType } = agent;
  const run = context.runs.current(agentId);
  const { terms, task } = await termsForReport(context, { agent, run, report });
  const { passTokens } = terms;
  const tokens = sizeOf(report, terms);
  if (!terms.reports || tierOf(tokens, terms) !== "point" || isOneJsonValue(report)) return undefined;

  const first = run.keptReport();
  const isFirstAgain = first && readSmallFile(first.path, report.length * 4)?.trim() === report.trim();
  const path = isFirstAgain ? first.path : saveReport(context, agent, report);
  if (path === undefined) return undefined;

  const note = first && !isFirstAgain ? `\n${savedNote(safeName(agentId), first.tokens, first.path)}` : "";
  const { digestOf } = await import("../report/digest/digest.ts");
  const budget = Math.max(1, passTokens - countTokens(note));
  const digest = digestOf({ report, task, path, budget }).replace(/$/m, () => note);
  if (digest.length >= report.length) return undefined;

  run.announce();
  const sizes = { firstTokens: first?.tokens ?? tokens, deliveredTokens: countTokens(digest), passTokens };
  context.record({ kind: "arrival", agentId, agentType, ...sizes, replaced: true, path });
  return digest;
}
