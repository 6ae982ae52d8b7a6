import type { Workspace } from "../../../config/workspace.ts";
import type { ModelRequest } from "../../../ledger/re-reading.ts";
import { asNumber, asObject, asString, parseObject } from "../../../system/json.ts";
import { findHistory, findRollout, readLines, rolloutFolders } from "../rollout/files.ts";

/** Reads an agent's model requests, with their real usage, from its rollout. */
export function findRequests(
  { globalDir }: Workspace,
  { session, agentId = session }: { session: string; agentId: string | undefined },
): ModelRequest[] | undefined {
  const path = agentId && findRollout(rolloutFolders(globalDir), agentId);
  try {
    return path ? readRequests(path) : undefined;
  } catch {
    return undefined;
  }
}

function readRequests(newest: string): ModelRequest[] {
  const requests: ModelRequest[] = [];
  let followsCompaction = false;
  const visit = (line: Buffer): void => {
    if (!line.includes('"token_usage_record"') && !line.includes('"compacted"')) return;
    const { type, timestamp, payload } = parseObject(line.toString()) ?? {};
    followsCompaction ||= type === "compacted";
    if (type !== "token_usage_record") return;
    const count = (field: string): number => asNumber(asObject(asObject(payload)?.usage)?.[field]) ?? 0;
    const cachedTokens = count("cached_input_tokens");
    const time = Date.parse(asString(timestamp) ?? "");
    requests.push({
      time,
      freshTokens: count("input_tokens") - cachedTokens,
      cachedTokens,
      followsCompaction,
    });
    followsCompaction = false;
  };
  for (const { path, start, end } of findHistory(newest).stretches) readLines(path, visit, { start, end });
  return requests;
}
