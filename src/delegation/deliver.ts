import { basename, dirname } from "node:path";
import { isOneJsonValue, WHOLE_UP_TO_BUDGETS } from "../report/budget.ts";
import { digestOf } from "../report/digest/digest.ts";
import { parseReportFolderName } from "../report/folder.ts";
import { CHARS_PER_TOKEN, countTokens, fingerprint, formatCount } from "../system/text.ts";
import { checkBriefArrived } from "./brief-files.ts";
import type { EventContext } from "./context.ts";
import type { Delivering, Effect, Room } from "./events.ts";
import { saveReport } from "./save-report.ts";
import { sizeOf, termsForReport } from "./terms.ts";

/** A digest shrinks no further than this when its parent is short of room. */
const FLOOR_TOKENS = 200;
/** A model counts about this many tokens for each that subrief estimates. */
const REAL_PER_ESTIMATED = 1.5;
const SAVES_TOO_LITTLE = "cutting it would save too little";

/** Saves a long report that is on its way to the parent, and returns the digest to deliver in its place. */
export async function deliverReport(context: EventContext, event: Delivering): Promise<Effect> {
  const { agent, report, isMessage, cutAt = Infinity } = event;
  const run = context.runs.current(agent.id);
  if (!isMessage) {
    run.stop();
    checkBriefArrived(context, agent);
  }
  // Two copies of the shim can be installed, and the second is offered what the first returned.
  const isNew = (text: string): boolean => run.isFirst("delivered", fingerprint(text));
  if (report.trim() === "" || (!isMessage && !isNew(report))) return {};
  const { terms, task } = await termsForReport(context, { agent, run, report });
  if (!terms.reports) return {};

  const { passTokens } = terms;
  const tokens = sizeOf(report, terms);
  const budget = budgetWithin(event.rooms, Math.min(passTokens, cutAt / CHARS_PER_TOKEN));
  const route = isMessage ? "message" : "final";
  const entry = {
    kind: "report",
    agentId: agent.id,
    agentType: agent.type,
    route,
    tokens,
    passTokens,
  } as const;
  const deliverWhole = (reason?: string): Effect => {
    if (tokens > passTokens) context.record({ ...entry, fate: "let-through", reason });
    else if (!isMessage) context.record({ ...entry, fate: "passed" });
    return {};
  };
  // A text that the host would cut cannot pass whole, so a digest and the path are the most that its parent can have.
  if (report.length <= cutAt) {
    if (tokens <= Math.max(passTokens, budget * WHOLE_UP_TO_BUDGETS)) return deliverWhole(SAVES_TOO_LITTLE);
    if (isOneJsonValue(report)) return deliverWhole("it is one JSON value");
  }
  const path = saveReport(context, agent, report);
  if (path === undefined) return deliverWhole("it could not be saved");

  const digest = digestOf({ report, task, path, budget });
  const deliveredTokens = countTokens(digest);
  if (deliveredTokens >= tokens) return deliverWhole(SAVES_TOO_LITTLE);
  isNew(digest);
  context.record({ ...entry, fate: "digested", path, deliveredTokens });
  const sizes = `${formatCount(tokens)} → ${formatCount(deliveredTokens)} tokens`;
  const id = idForShow(context, path);
  return {
    report: digest,
    notice: `${agent.type} ${isMessage ? "message" : "report"} ${sizes} (subrief show ${id})`,
  };
}

/** Returns the id under which `show` finds the report that was just saved. An agent's later reports are numbered. */
function idForShow(context: EventContext, path: string): string {
  const idOf = (saved: string): string | undefined =>
    parseReportFolderName(basename(dirname(saved)))?.shortId;
  const copy = context.journal.reports().filter((report) => idOf(report.path) === idOf(path)).length;
  return `${idOf(path)}${copy > 1 ? `-${copy}` : ""}`;
}

/** Shrinks a budget so that all the reports that share a parent's room fit in half of it, down to the floor. */
function budgetWithin(rooms: readonly Room[], passTokens: number): number {
  const shares = rooms.map(({ tokens, reports }) => tokens / 2 / reports / REAL_PER_ESTIMATED);
  return Math.floor(Math.min(passTokens, Math.max(FLOOR_TOKENS, Math.min(...shares))));
}
