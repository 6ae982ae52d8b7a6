// The second account of `stats`: what subrief's words cost or spared each time that a model read them again.

import type { Item, Usage } from "../conversation/item.ts";
import type { LedgerLine } from "./entry.ts";

/** A token that is read from the prompt cache counts as this share of one that is read afresh. */
export const CACHE_WEIGHT = 0.1;

/** One request of an agent's model, with the usage that its API reported. */
export interface ModelRequest extends Usage {
  /** When its answer began, in milliseconds since 1970. */
  time: number;
  /** The context was compacted since the request before. */
  followsCompaction: boolean;
}

/** Lists the requests of the agent that a line concerns, or of its root conversation. Undefined if the transcript is gone. */
export type RequestFinder = (
  line: LedgerLine,
  agentId: string | undefined,
) => readonly ModelRequest[] | undefined;

export interface ReReading {
  /** Re-reads of what was kept out of parents, which never happened. */
  spared: number;
  /** Re-reads of briefs, notes and reports that were read back. */
  added: number;
  /** The input of the requests that send-backs caused, less the words that sent them back, which count as notes. */
  extraTurns: number;
  /** How many ledger entries were followed through a transcript, and how many had none left. */
  followed: number;
  notFollowed: number;
}

/** Follows each entry through its reader's later requests. Its first reading is not counted here. */
export function weighReReading(lines: readonly LedgerLine[], requestsOf: RequestFinder): ReReading {
  const agentOfCall = new Map(
    lines.flatMap(({ toolUseId, agentId }) => (toolUseId && agentId ? [[toolUseId, agentId]] : [])),
  );
  // The real input of an extra turn includes all that subrief had added, so none of that is counted again.
  const sentBackAt = new Map(
    lines.flatMap((line) =>
      line.kind === "report" && line.fate === "sent-back" ? [[line.agentId, Date.parse(line.ts)]] : [],
    ),
  );
  const sums = { spared: 0, added: 0, extraTurns: 0, followed: 0, notFollowed: 0 };
  for (const line of lines) {
    const change = changeOf(line);
    if (change === undefined) continue;
    const subagent = line.agentId ?? agentOfCall.get(line.toolUseId ?? "");
    const isLost = change.reader === "subagent" && subagent === undefined;
    const all = isLost
      ? undefined
      : requestsOf(line, change.reader === "subagent" ? subagent : line.parentId);
    sums[all ? "followed" : "notFollowed"]++;
    const writtenAt = Date.parse(line.ts);
    const [first, ...later] = all?.filter(({ time }) => time > writtenAt) ?? [];
    const extraTurn =
      change.reader === "subagent" &&
      all?.find(({ time }) => time > (sentBackAt.get(subagent ?? "") ?? Infinity));
    if (change.sum !== "extraTurns")
      sums[change.sum] += change.tokens * weightOfReReads(later.filter((request) => request !== extraTurn));
    else if (first)
      sums.extraTurns +=
        line.kind === "note" ? -change.tokens : first.freshTokens + first.cachedTokens * CACHE_WEIGHT;
  }
  return {
    ...sums,
    spared: Math.round(sums.spared),
    added: Math.round(sums.added),
    extraTurns: Math.round(sums.extraTurns),
  };
}

interface Change {
  sum: "spared" | "added" | "extraTurns";
  reader: "parent" | "subagent";
  tokens: number;
}

/** Says how an entry changed some agent's context, if it did. */
function changeOf(line: LedgerLine): Change | undefined {
  switch (line.kind) {
    case "brief":
      return line.tokens > 0 ? { sum: "added", reader: "subagent", tokens: line.tokens } : undefined;
    case "note":
      return {
        sum: line.about === "send-back" ? "extraTurns" : "added",
        reader: line.to ?? "parent",
        tokens: line.tokens,
      };
    case "read-back":
      return { sum: "added", reader: "parent", tokens: line.tokens };
    case "arrival":
      return { sum: "spared", reader: "parent", tokens: line.firstTokens - line.deliveredTokens };
    case "report":
      if (line.fate === "sent-back") return { sum: "extraTurns", reader: "subagent", tokens: 0 };
      if (line.deliveredTokens === undefined) return undefined;
      return {
        sum: "spared",
        reader: "parent",
        tokens: line.tokens - line.deliveredTokens,
      };
    default:
      return undefined;
  }
}

/** Adds up the requests until the next compaction. One that read nothing from the cache counts in full. */
function weightOfReReads(requests: readonly ModelRequest[]): number {
  const end = requests.findIndex(({ followsCompaction }) => followsCompaction);
  return requests
    .slice(0, end < 0 ? undefined : end)
    .reduce((sum, { cachedTokens }) => sum + (cachedTokens > 0 ? CACHE_WEIGHT : 1), 0);
}

/** Lists the requests in a transcript that show their usage. */
export function requestsIn(items: Iterable<Item>): ModelRequest[] {
  // One answer may be spread over several records, and the first has the time at which it began.
  const requests = new Map<string, ModelRequest>();
  let followsCompaction = false;
  for (const item of items) {
    if (item.mark.isOfSubagent) continue;
    followsCompaction ||= item.kind === "compaction";
    if (item.kind !== "request" || !item.usage || requests.has(item.id)) continue;
    requests.set(item.id, { time: item.mark.time ?? NaN, ...item.usage, followsCompaction });
    followsCompaction = false;
  }
  return [...requests.values()];
}
