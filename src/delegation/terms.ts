import { contractLine, hasContractLine } from "../report/wording.ts";
import type { EventContext } from "./context.ts";
import type { Delegating } from "./events.ts";

/** Returns the line on the report's size that ends a rewritten task, if one belongs there. */
export function contractForPrompt(context: EventContext, { task, agentType, remote }: Delegating): string[] {
  const terms = context.offeredTerms(agentType);
  // No guard stands behind a remote session, so none is announced.
  if (!terms.reports || remote || hasContractLine(task)) return [];
  return [context.recordNote(contractLine(terms), { agentType, about: "contract", to: "subagent" })];
}
