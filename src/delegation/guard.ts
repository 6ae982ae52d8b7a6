import type { ReportEntry } from "../ledger/entry.ts";
import { isOneJsonValue, tierOf } from "../report/budget.ts";
import { sendBack } from "../report/wording.ts";
import { fingerprint } from "../system/text.ts";
import { checkBriefArrived } from "./brief-files.ts";
import type { EventContext } from "./context.ts";
import type { Reporting } from "./events.ts";
import type { Run, Terms } from "./runs.ts";
import { sizeOf, storedTerms, termsForReport } from "./terms.ts";

type Verdict = Pick<ReportEntry, "fate" | "path" | "reason">;
type Measured = Reporting & { report: string; terms: Terms };

/** Measures a report that is about to be delivered. Returns the words that send it back, or undefined to let it go. */
export async function guardReport(context: EventContext, event: Reporting): Promise<string | undefined> {
  const { agent, via: route, report } = event;
  const run =
    event.turn === undefined
      ? context.runs.current(agent.id)
      : context.runs.ofTurn(agent.id, event.turn, (last) => storedTerms(context, last, agent.type));
  if (event.mayBeHelper && !run.wasSeenStarting) return undefined;
  run.stop(route === "handback" ? "handed-back" : event.isWaiting ? "waited" : "finished");
  checkBriefArrived(context, agent);
  if (event.isWaiting || report === undefined) return undefined;

  // The plain text of an agent that hands back is never delivered, so sending it back would waste the one chance.
  if (route === "stop" && run.hasHandedBack) return undefined;
  const { terms } = await termsForReport(context, { agent, run, report });
  const tokens = sizeOf(report, terms);
  if (!terms.reports || !event.willBeDelivered(tierOf(tokens, terms) !== "pass")) return undefined;
  if (!run.isFirst(route, event.attempt, terms, fingerprint(report))) return undefined;

  const measured = { ...event, report, terms };
  const verdict = await judge(context, run, measured);
  if (verdict.path === undefined && report.length > (event.cutAt ?? Infinity)) {
    verdict.path = await keepWhatIsCut(context, run, measured);
  }
  const { id: agentId, type: agentType } = agent;
  context.record({
    kind: "report",
    agentId,
    agentType,
    route,
    tokens,
    passTokens: terms.passTokens,
    ...verdict,
  });
  if (verdict.fate !== "sent-back" || verdict.path === undefined) return undefined;
  const order = sendBack({ tokens, path: verdict.path, route }, terms);
  for (let shown = 0; shown < event.timesShown; shown++) {
    context.recordNote(order, { agentType, about: "send-back", to: "subagent" });
  }
  return order;
}

async function judge(context: EventContext, run: Run, event: Measured): Promise<Verdict> {
  const { agent, report, terms, mayBeRetry, cutAt } = event;
  const tokens = sizeOf(report, terms);
  const arrivesUnseen = event.arrivesUnseen === true || cutAt !== undefined;
  if (run.wasSentBack) {
    run.answer();
    // No later event will show this answer, so this is the moment to see that it names the path.
    const path = arrivesUnseen ? run.keptReport()?.path : undefined;
    if (path !== undefined && report.slice(0, cutAt).includes(path)) run.announce();
    return { fate: "second" };
  }
  if (tierOf(tokens, terms) === "pass") return { fate: "passed" };
  if (isOneJsonValue(report)) return { fate: "let-through", reason: "it is one JSON value" };
  // A host can say so for reasons of its own, so its word decides only where subrief has no record.
  if (mayBeRetry && !run.wasSeenStarting) {
    return { fate: "let-through", reason: "it may have been sent back already" };
  }

  // The host would deliver the same report all the same, under a note that calls it partial.
  if (await event.isLastTurn?.(context.workspace))
    return { fate: "let-through", reason: "its agent has no turn left" };

  const path = (await import("./save-report.ts")).saveReport(context, agent, report);
  if (path === undefined) return { fate: "let-through", reason: "it could not be saved" };
  const { type: agentType, callId, parentId } = agent;
  const claim = run.sendBack({ path, tokens, agentType, callId, parentId, arrivesUnseen });
  if (claim === "lost") return { fate: "second", path };
  return claim === "won"
    ? { fate: "sent-back", path }
    : { fate: "let-through", path, reason: "sending it back could not be recorded" };
}

/** Saves a report that is not sent back but that the host will cut short, and returns its path. */
async function keepWhatIsCut(
  context: EventContext,
  run: Run,
  { agent, report, terms }: Measured,
): Promise<string | undefined> {
  const path = (await import("./save-report.ts")).saveReport(context, agent, report);
  // A second answer lies beside the first, whose path the parent is told.
  if (path === undefined || run.wasSentBack) return path;
  const { type: agentType, callId, parentId } = agent;
  run.keep({ path, tokens: sizeOf(report, terms), agentType, callId, parentId, arrivesUnseen: true });
  return path;
}
