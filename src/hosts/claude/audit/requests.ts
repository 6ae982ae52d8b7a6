import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Workspace } from "../../../config/workspace.ts";
import type { ModelRequest } from "../../../ledger/re-reading.ts";
import { listFolder } from "../../../system/files.ts";
import { asNumber, asObject, asString } from "../../../system/json.ts";
import { safeName } from "../../../system/text.ts";
import { agentTranscriptPath } from "../session-files.ts";
import { parseLine, readLines } from "../transcript/lines.ts";

/** Reads an agent's model requests, with their real usage, from its transcript in whichever project holds it. */
export function findRequests(
  { conversationsDir }: Workspace,
  { session, agentId }: { session: string; agentId: string | undefined },
): ModelRequest[] | undefined {
  const path = listFolder(conversationsDir)
    .map((project) => join(conversationsDir, project, `${safeName(session)}.jsonl`))
    .map((root) => (agentId === undefined ? root : agentTranscriptPath(root, agentId)))
    .find((candidate) => existsSync(candidate));
  try {
    return path === undefined ? undefined : readRequests(path);
  } catch {
    return undefined;
  }
}

function readRequests(path: string): ModelRequest[] {
  // One answer is spread over several records, and the first has the time at which it began.
  const requests = new Map<unknown, ModelRequest>();
  let followsCompaction = false;
  readLines(path, (line) => {
    if (!line.includes('"usage"') && !line.includes('"compact_boundary"')) return;
    const { type, subtype, message, timestamp } = parseLine(line) ?? {};
    const { id, model, usage } = asObject(message) ?? {};
    followsCompaction ||= subtype === "compact_boundary";
    if (type !== "assistant" || model === "<synthetic>" || requests.has(id)) return;
    const count = (field: string): number => asNumber(asObject(usage)?.[field]) ?? 0;
    requests.set(id, {
      time: Date.parse(asString(timestamp) ?? ""),
      freshTokens: count("input_tokens") + count("cache_creation_input_tokens"),
      cachedTokens: count("cache_read_input_tokens"),
      followsCompaction,
    });
    followsCompaction = false;
  });
  return [...requests.values()];
}
