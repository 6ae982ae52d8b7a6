// What a parent has yet to be told of its subagents. A note waits in its subagent's log, and goes out once: when that
// agent's report arrives, or at the parent's next turn if the host will show no arrival.

import * as v from "valibot";
import { notDeliveredNote } from "../brief/wording.ts";
import {
  advanceNote,
  lostRecordNote,
  NO_SECOND_REPORT,
  savedNote,
  UNFINISHED,
  type Unfinished,
  unfinishedNote,
} from "../report/wording.ts";
import { countTokens, safeName } from "../system/text.ts";
import type { EventContext } from "./context.ts";
import type { Arrival, ParentTurn, Subagent } from "./events.ts";
import { Run } from "./run.ts";
import { promiseReportPath, readSavedReport } from "./saved-reports.ts";

/** The longest answer in which a path counts as told. Of a longer one the parent may get only a preview. */
const MAX_SHOWN_CHARS = 40_000;

const SAVED = v.object({
  about: v.literal("saved"),
  path: v.string(),
  tokens: v.number(),
  /** Set for a report that was sent back. A hand-back that was denied has passed no review, so it is never delivered. */
  sentBack: v.optional(v.object({ run: v.number(), passTokens: v.number(), wasHandback: v.boolean() })),
});

const SUBJECT = v.variant("about", [
  SAVED,
  v.object({ about: v.literal("missed-brief") }),
  v.object({
    about: v.literal("unfinished"),
    path: v.string(),
    why: v.picklist(Object.keys(UNFINISHED) as Unfinished[]),
  }),
]);

const NOTE = v.object({ subject: SUBJECT, agentType: v.string(), isArrivalSeen: v.boolean() });
const CHILD = v.object({ id: v.string() });

type Subject = v.InferOutput<typeof SUBJECT>;
type Note = v.InferOutput<typeof NOTE>;
export type Saved = v.InferOutput<typeof SAVED>;

/** Leaves a note for an agent's parent, and returns whether it could be stored. */
export function post(context: EventContext, agent: Subagent, subject: Subject): boolean {
  context.logOf(agent.parentId).add("child", { id: agent.id });
  const note: Note = { subject, agentType: agent.type, isArrivalSeen: agent.can.seeArrival };
  return context.logOf(agent.id).add("note", note);
}

/** Takes a note out of the outbox. Returns false if it has gone out before. */
export function take(context: EventContext, agentId: string, subject: Subject): boolean {
  return context.logOf(agentId).claim("told", "path" in subject ? subject.path : subject.about);
}

/** Returns the report that was sent back in a run, unless its record is lost. */
export function firstReportOf(run: Run): Saved | undefined {
  const subjects = run.log.all("note", NOTE).map(({ subject }) => subject);
  return subjects
    .filter((subject) => subject.about === "saved")
    .find(({ sentBack }) => sentBack?.run === run.number);
}

/** Returns the notes that are due at a parent's turn, which are those that no arrival will bring. */
export function notesAtTurn(context: EventContext, { parentId, isIdle, nameOf }: ParentTurn): string[] {
  const children = new Set(
    context
      .logOf(parentId)
      .all("child", CHILD)
      .map(({ id }) => id),
  );
  return [...children].flatMap((id) => {
    // A report from the background is seen to reach only the root. A foreground call that was interrupted never returns.
    const isOverdue = context.logOf(id).has("background") ? parentId !== undefined : isIdle;
    return send(context, id, { nameOf, isDue: ({ isArrivalSeen }) => isOverdue || !isArrivalSeen });
  });
}

/** Returns what a parent must be told now that it has heard from a subagent. */
export function notesAtArrival(
  context: EventContext,
  agent: Subagent,
  { text = "", isLaunch }: Arrival,
): string[] {
  if (isLaunch) return notesAtLaunch(context, agent);
  const answers = Run.sentBack(context.logOf(agent.id)).filter((run) => run.reach("arrived"));
  const afterNotes = answers.flatMap((run) => settleSendBack(context, { agent, run, text }));
  return [...send(context, agent.id, { isDue: () => true }), ...afterNotes];
}

/** Tells a subagent beforehand where its child's report will be. If it is busy when that comes, it gets no event. */
function notesAtLaunch(context: EventContext, agent: Subagent): string[] {
  context.logOf(agent.id).claim("background");
  const needsPath = agent.parentId !== undefined && !agent.can.replaceReport;
  const path = needsPath && context.settingsFor(agent.type).reports && promiseReportPath(context, agent);
  return path ? [tell(context, advanceNote(safeName(agent.id), path), agent.type)] : [];
}

/** Records what came of a send-back. Returns what the parent must hear besides the path. */
function settleSendBack(
  context: EventContext,
  { agent, run, text }: { agent: Subagent; run: Run; text: string },
): string[] {
  const { id: agentId, type: agentType } = agent;
  const saved = firstReportOf(run);
  if (saved?.sentBack === undefined) {
    context.recordError("report", `the state of run ${run.number} of ${safeName(agentId)} is unreadable`);
    return [tell(context, lostRecordNote(safeName(agentId)), agentType)];
  }
  const { path, tokens: firstTokens, sentBack } = saved;
  const first = run.has("answered") && text !== "" ? undefined : readSavedReport(path);
  // With no second answer, what came is either the first one after all or a notice of the host's own.
  const isReport = first === undefined || text.includes(path) || sharesOpening(first, text);
  const sizes = {
    firstTokens,
    deliveredTokens: isReport ? countTokens(text) : 0,
    passTokens: sentBack.passTokens,
  };
  context.record({ kind: "arrival", agentId, agentType, ...sizes, replaced: false });
  if (text.length <= MAX_SHOWN_CHARS && text.includes(path)) take(context, agentId, saved);
  return isReport ? [] : [tell(context, NO_SECOND_REPORT, agentType)];
}

/** Compares by letters and digits alone, since a host may change line ends and escape tags on the way. */
function sharesOpening(report: string, arrived: string): boolean {
  const letters = (text: string, length: number): string => text.slice(0, length).replace(/[^\p{L}\d]/gu, "");
  return arrived !== "" && letters(arrived, 4000).includes(letters(report, 200));
}

/** Takes and words an agent's notes that are due. They quote nothing, since they arrive with a system message's authority. */
function send(
  context: EventContext,
  agentId: string,
  { isDue, nameOf }: Pick<ParentTurn, "nameOf"> & { isDue(note: Note): boolean },
): string[] {
  const due = context.logOf(agentId).all("note", NOTE).filter(isDue);
  return due
    .filter(({ subject }) => take(context, agentId, subject))
    .map(({ subject, agentType }) => {
      const name = safeName(nameOf?.(agentId) ?? agentId);
      if (subject.about === "missed-brief")
        return context.recordNote(notDeliveredNote(name), { agentType, about: "brief", to: "parent" });
      const { about, path } = subject;
      const words =
        about === "saved" ? savedNote(name, subject.tokens, path) : unfinishedNote(name, subject.why, path);
      return tell(context, words, agentType);
    });
}

function tell(context: EventContext, words: string, agentType: string): string {
  return context.recordNote(words, { agentType, about: "report", to: "parent" });
}
