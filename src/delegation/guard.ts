import type { ReportEntry } from "../ledger/entry.ts";
import { isOneJsonValue, tierOf } from "../report/budget.ts";
import { sendBack } from "../report/wording.ts";
import { countTokens, fingerprint } from "../system/text.ts";
import { checkBriefArrived } from "./brief-files.ts";
import type { EventContext } from "./context.ts";
import type { Reporting } from "./events.ts";
import type { Run, Terms } from "./runs.ts";

type Verdict = Pick<ReportEntry, "fate" | "path" | "reason">;

/** Measures a report that is about to be delivered. Returns the words that send it back, or undefined to let it go. */
export async function guardReport(context: EventContext, event: Reporting): Promise<string | undefined> {
  const { agent, via: route, report } = event;
  const run = context.runs.current(agent.id);
  if (event.mayBeHelper && !run.wasSeenStarting) return undefined;
  run.stop(route === "handback" ? "handed-back" : event.isWaiting ? "waited" : "finished");
  checkBriefArrived(context, agent);
  if (event.isWaiting || report === undefined) return undefined;

  const terms = context.termsOf(run, agent.type);
  const tokens = countTokens(report);
  // The plain text of an agent that hands back is never delivered, so sending it back would waste the one chance.
  if (route === "stop" && run.hasHandedBack) return undefined;
  if (!terms.reports || !event.willBeDelivered(tierOf(tokens, terms) !== "pass")) return undefined;
  if (!run.isFirst(route, event.attempt, terms, fingerprint(report))) return undefined;

  const verdict = await judge(context, run, { ...event, report, terms });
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

async function judge(
  context: EventContext,
  run: Run,
  { agent, report, terms, mayBeRetry }: Reporting & { report: string; terms: Terms },
): Promise<Verdict> {
  const tokens = countTokens(report);
  if (run.wasSentBack) {
    run.answer();
    return { fate: "second" };
  }
  if (tierOf(tokens, terms) === "pass") return { fate: "passed" };
  if (isOneJsonValue(report)) return { fate: "let-through", reason: "it is one JSON value" };
  // A host can say so for reasons of its own, so its word decides only where subrief has no record.
  if (mayBeRetry && !run.wasSeenStarting) {
    return { fate: "let-through", reason: "it may have been sent back already" };
  }

  const path = (await import("./save-report.ts")).saveReport(context, agent, report);
  if (path === undefined) return { fate: "let-through", reason: "it could not be saved" };
  const { type: agentType, callId, parentId } = agent;
  const claim = run.sendBack({ path, tokens, agentType, callId, parentId });
  if (claim === "lost") return { fate: "second", path };
  return claim === "won"
    ? { fate: "sent-back", path }
    : { fate: "let-through", path, reason: "sending it back could not be recorded" };
}
