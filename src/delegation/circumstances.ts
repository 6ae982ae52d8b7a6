// What a report's fate depends on besides its text: its run's terms, its parent's room, and its agent's own transcript.

import * as v from "valibot";
import { isRequest } from "../conversation/chunk.ts";
import { measure, ownBudgetOf, type Route, type Terms, termsFor, withBudget } from "../report/decide.ts";
import { earlierReport, isOnlyTag, LONGEST_POINTER, workDone } from "../report/last-words.ts";
import { type Unfinished, unfinishedLines } from "../report/wording.ts";
import { REAL_PER_ESTIMATED } from "../system/text.ts";
import type { EventContext } from "./context.ts";
import type { Report, Room, Subagent } from "./events.ts";
import { post } from "./outbox.ts";
import type { Run } from "./run.ts";
import { saveReport } from "./saved-reports.ts";
import { isWantedWhole, OWN_BUDGETS } from "./start.ts";

const ROOM = v.object({ agentId: v.string(), tokens: v.number(), sharedBy: v.array(v.string()) });

export interface Circumstances {
  /** Those that the run was told, with any budget that its task names. */
  terms: Terms;
  route: Route;
  /** What the agent was asked. It is read only for a report on which it could bear. */
  task: string;
}

type Offered = Report & { text: string };

export async function circumstancesOf(
  context: EventContext,
  event: Offered,
  run: Run,
): Promise<Circumstances> {
  const { agent, text, room } = event;
  // The config decides only for a run that subrief did not see start.
  const told = run.opening?.terms ?? termsFor(context.config, agent.type, agent.can);
  const isLong = told.reports && measure(text, told).tokens > told.passTokens;
  const tasks = isLong || (told.reports && context.journal.log.has(OWN_BUDGETS)) ? await tasksOf(agent) : [];
  // A resumed agent is in a new run, whose budget only its latest task can name.
  const terms = withBudget(told, ownBudgetOf(tasks.slice(run.number > 1 ? -1 : 0).join("\n")));
  const route = {
    canReplace: event.isReplaceable === true || agent.can.replaceReport,
    canSendBack: event.sendBack !== undefined && event.unfinished === undefined,
    isMessage: event.via === "message",
    cutAt: agent.can.cutAt,
    room: room && shareOfRoom(context, agent, room),
  };
  const isExempt = isLong && agent.callId !== undefined && isWantedWhole(context, agent);
  return { terms: isExempt ? { ...terms, reports: false } : terms, route, task: tasks.join("\n") };
}

/** Returns what an agent was asked, without any brief, which could quote another task's budget. */
async function tasksOf(agent: Subagent): Promise<string[]> {
  const tasks = agent.tasks ?? (await agent.readChunks?.())?.filter(isRequest).map(({ text }) => text) ?? [];
  const { briefStart } = await import("../brief/task.ts");
  return tasks.map((text) => (briefStart(text) < 0 ? text : text.slice(0, briefStart(text))));
}

/**
 * Returns the tokens that one report may take, so that all which come together fit in half of their parent's room.
 * A delivered report takes room before the host counts it, so a wave of reports lasts until the parent's next request.
 */
function shareOfRoom(context: EventContext, agent: Subagent, now: Room): number {
  const log = context.logOf(agent.parentId);
  log.add("room", { agentId: agent.id, ...now });
  let wave = { tokens: now.tokens, lastTokens: NaN, ids: new Set<string>() };
  for (const { agentId, tokens, sharedBy } of log.all("room", ROOM)) {
    const goesOn = tokens <= wave.tokens && (wave.ids.has(agentId) || tokens === wave.lastTokens);
    const ids = new Set([...(goesOn ? wave.ids : []), ...sharedBy]);
    wave = { tokens: goesOn ? wave.tokens : tokens, lastTokens: tokens, ids };
  }
  const shares = [now.tokens / Math.max(1, now.sharedBy.length), wave.tokens / Math.max(1, wave.ids.size)];
  return Math.min(...shares) / 2 / REAL_PER_ESTIMATED;
}

/** Returns the report that an agent wrote just before its last tool call, if its final text only points back to it. */
export async function findEarlierReport({
  agent,
  via,
  text,
  unfinished,
}: Offered): Promise<string | undefined> {
  // What an agent hands back, or leaves when it is cut off, is not meant as a last word on an earlier message.
  const mayPointBack = (via === "stop" || via === "final") && (unfinished ?? "empty") === "empty";
  if (!mayPointBack || (text.length > LONGEST_POINTER && !isOnlyTag(text))) return undefined;
  return earlierReport((await agent.readChunks?.()) ?? [], text);
}

/**
 * Returns the lines that say what an unfinished agent has left. They quote its transcript, so where they cannot go
 * in its report's place they are saved, and the parent is told the path.
 */
export async function describeUnfinished(
  { context, agent, isReplaceable }: Offered & { context: EventContext },
  why: Unfinished,
): Promise<string> {
  const { createRedactor } = await import("../redact/redactor.ts");
  const work = workDone((await agent.readChunks?.({ toTheEnd: true })) ?? [], createRedactor(context.env));
  const lines = unfinishedLines(why, work, agent.howToResume);
  if (isReplaceable)
    return context.recordNote(lines, { agentType: agent.type, about: "report", to: "parent" });
  const path = saveReport(context, agent, `${lines}\n`);
  if (path !== undefined) post(context, agent, { about: "unfinished", why, path });
  return lines;
}
