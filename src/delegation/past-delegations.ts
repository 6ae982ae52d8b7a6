// Past delegations, joined from the ledger's sizes and the journals' descriptions.

import type { Workspace } from "../config/workspace.ts";
import type { LedgerLine, LineOf } from "../ledger/entry.ts";
import { sumLedgers } from "../ledger/tally.ts";
import { shortIdOf } from "../report/store.ts";
import { fingerprint, safeName } from "../system/text.ts";
import { Journal, listConversations } from "./journal.ts";

/** One run of a subagent, as `log --json` prints it. What is not known is null. */
export interface PastDelegation {
  /** What `show` takes. */
  id: string;
  /** The value of `--host` that it ran under. */
  host: string;
  time: string;
  session: string;
  project: string;
  callId: string | null;
  agentId: string | null;
  agentType: string;
  description: string;
  /** This line is for a message that the agent sent while it worked, and not for its report. */
  isMessage: boolean;
  briefTokens: number | null;
  reportTokens: number | null;
  /** What its parent got: the report as it was, its summary, a digest, a second answer, or only the path. */
  delivered: "whole" | "summary" | "digest" | "shortened" | "path" | null;
  deliveredTokens: number | null;
  path: string | null;
}

/** Lists the delegations that are still on record, oldest first. `host.ledgerName` is the `host` of its lines in the ledger, and `savedIds` has the id of each saved report by its path. */
export function readDelegations(
  workspace: Workspace,
  host: { name: string; ledgerName: string | undefined },
  savedIds: ReadonlyMap<string, string>,
): PastDelegation[] {
  const all: PastDelegation[] = [];
  const latest = new Map<string, PastDelegation>();
  const open = (
    start: Pick<PastDelegation, "time" | "session" | "project" | "agentType"> & Partial<PastDelegation>,
  ): PastDelegation => {
    const unknown = {
      briefTokens: null,
      reportTokens: null,
      delivered: null,
      deliveredTokens: null,
      path: null,
    };
    const delegation = {
      id: "",
      host: host.name,
      callId: null,
      agentId: null,
      description: "",
      isMessage: false,
      ...unknown,
      ...start,
    };
    all.push(delegation);
    return delegation;
  };
  for (const session of listConversations(workspace.dataDir)) {
    for (const { callerId, needsWhole, ...call } of new Journal(workspace.dataDir, { id: session }).calls()) {
      const delegation = open({ ...call, session });
      latest.set(`call ${session} ${call.callId}`, delegation).set(`call ${call.callId}`, delegation);
    }
  }

  for (const line of sumLedgers(workspace.ledgerDirs).lines) {
    if (line.host !== host.ledgerName || !isPartOfDelegation(line)) continue;
    const { ts: time, session, project, agentType, toolUseId: callId = null, agentId = null } = line;
    const keys = [callId && `call ${safeName(session)} ${callId}`, agentId && `agent ${agentId}`].flatMap(
      (key) => key || [],
    );
    // An agent that outlives its conversation reports in the next one.
    const earlier = line.kind === "brief" ? undefined : latest.get(`call ${callId}`);
    const known = keys.map((key) => latest.get(key)).findLast(Boolean) ?? earlier;
    // A resumed agent reports again, and a message in the middle of a run has a line of its own.
    const isMessage = line.kind === "report" && line.route === "message";
    const isAnother =
      isMessage || (line.kind === "report" && line.fate !== "second" && known?.reportTokens != null);
    const unused = isMessage
      ? undefined
      : keys.map((key) => latest.get(key)).find((one) => one?.reportTokens === null);
    const fresh = { time, session, project, agentType, isMessage, description: known?.description ?? "" };
    const delegation = (isAnother ? unused : known) ?? open(fresh);
    Object.assign(
      delegation,
      { callId: delegation.callId ?? callId, agentId: delegation.agentId ?? agentId },
      factsIn(line, delegation),
    );
    if (!isMessage) for (const key of keys) latest.set(key, delegation);
  }
  for (const delegation of all) delegation.id = savedIds.get(delegation.path ?? "") ?? idOf(delegation);
  return all.sort((a, b) => a.time.localeCompare(b.time));
}

function isPartOfDelegation(line: LedgerLine): line is LineOf<"brief" | "delivery" | "report" | "arrival"> {
  return ["brief", "delivery", "report", "arrival"].includes(line.kind);
}

function factsIn(line: LedgerLine, { path }: PastDelegation): Partial<PastDelegation> {
  if (line.kind === "brief") return { briefTokens: line.tokens };
  if (line.kind === "arrival") {
    const { firstTokens: reportTokens, deliveredTokens, replaced } = line;
    const unreplaced =
      deliveredTokens === 0 ? "path" : deliveredTokens < reportTokens ? "shortened" : "whole";
    return {
      reportTokens,
      deliveredTokens,
      delivered: replaced ? "digest" : unreplaced,
      path: path ?? line.path ?? null,
    };
  }
  if (line.kind !== "report") return {};
  if (line.fate === "second") return { delivered: "shortened", deliveredTokens: line.tokens };
  const measured = { reportTokens: line.tokens, path: line.path ?? null };
  if (line.fate === "sent-back") return measured;
  const delivered = line.fate === "summarised" ? "summary" : line.fate === "digested" ? "digest" : "whole";
  return { ...measured, delivered, deliveredTokens: line.deliveredTokens ?? line.tokens };
}

/** Returns the id that the agent's saved reports have, or a short one for a call whose agent is not known yet. */
function idOf({ agentId, callId }: PastDelegation): string {
  if (agentId === null) return fingerprint(`${callId}`).slice(0, 8);
  return shortIdOf(agentId);
}
