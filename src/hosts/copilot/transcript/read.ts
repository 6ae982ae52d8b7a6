// The one reader of Copilot's transcripts. Subagents share their conversation's file, so theirs are named `<file>#<id>`.

import { statSync } from "node:fs";
import {
  type Content,
  type Item,
  MAX_TRANSCRIPT_BYTES,
  startOfReplay,
  type View,
} from "../../../conversation/item.ts";
import type { Owner } from "../../../conversation/transcripts.ts";
import { CONTRACT_MARK } from "../../../report/wording.ts";
import { linesOf } from "../../../system/lines.ts";
import { noteGarbage } from "../../../system/process.ts";
import { recordsOn } from "../../../system/records.ts";
import { read } from "../../../system/shape.ts";
import { ownFolderOf } from "../workspace.ts";
import { type Data, RECORD, type TranscriptRecord } from "./record.ts";
import { ToolCalls } from "./tools.ts";

/** Returns the name of one agent's part of a file. */
export function nameOf(file: string, agentId: string | undefined): string {
  return agentId === undefined ? file : `${file}#${agentId}`;
}

function partsOf(name: string): { file: string; agentId: string | undefined } {
  const [, file = name, agentId] = /^(.*\.jsonl)#([^\\/]+)$/s.exec(name) ?? [];
  return { file, agentId };
}

export function ownerOf(name: string): Owner {
  const { file, agentId } = partsOf(name);
  return { folder: ownFolderOf(file), subagent: agentId };
}

/** Reads one agent's part of a conversation. Turns that were taken back need no care, since the host deletes them. */
export function* readTranscript(name: string, { isOwn = false, until }: View = {}): Generator<Item> {
  const { file, agentId } = partsOf(name);
  const oldest = until === undefined ? statSync(file).size - MAX_TRANSCRIPT_BYTES : startOfReplay(until);
  const start = isOwn ? 0 : Math.max(0, oldest);
  const calls = new ToolCalls();
  let cwd: string | undefined;
  let isForeign: boolean | undefined;
  if (start > 0) yield { kind: "gap", reason: "oldest", mark: { position: start } };
  for (const { bytes, offset: position, isEnded } of linesOf(file, { start, end: until })) {
    // A subagent's records hold its id, as do the starts of its children. The first line says where it works.
    if (agentId !== undefined && position > 0 && !bytes?.includes(agentId)) continue;
    const { records, hasLoss } = bytes ? recordsOn(bytes) : { records: [], hasLoss: true };
    noteGarbage(bytes?.length ?? 0);
    isForeign ??= true;
    if (hasLoss && isEnded) yield { kind: "gap", reason: bytes ? "damaged" : "overlong", mark: { position } };
    for (const raw of records) {
      const record = read(RECORD, raw);
      const { type, id, timestamp = "", data } = record;
      isForeign &&= raw.data === undefined;
      if (type === "subagent.started") calls.noteStart(record);
      if (type?.startsWith("session.")) cwd = data.context.cwd ?? data.cwd ?? cwd;
      if (record.agentId !== agentId) continue;
      const mark = { position, id, time: Date.parse(timestamp) || undefined, cwd };
      for (const content of contentsOf(record, { calls, position })) yield { ...content, mark };
    }
  }
  if (isForeign) yield { kind: "gap", reason: "foreign", mark: { position: 0 } };
}

function contentsOf(
  { type, id, agentId, data }: TranscriptRecord,
  { calls, position }: { calls: ToolCalls; position: number },
): Content[] {
  const { content: text = "", toolCallId, toolName: name, summaryContent: summary } = data;
  switch (type) {
    case "user.message":
      return prompt(data, agentId);
    case "assistant.message":
      return [
        { kind: "message", content: { role: "assistant", text } },
        ...data.toolRequests.flatMap((request) => calls.open(request)),
      ];
    case "tool.user_requested":
      return calls.open({ toolCallId, name, arguments: data.arguments }, "user-shell");
    case "tool.execution_complete":
      return calls.close(data);
    case "session.usage_record": {
      const { inputTokens = 0, cacheReadTokens: cachedTokens = 0 } = data.usage;
      const usage = { freshTokens: Math.max(0, inputTokens - cachedTokens), cachedTokens };
      return [{ kind: "request", id: id ?? String(position), usage }];
    }
    case "session.compaction_complete":
      return summary
        ? [{ kind: "compaction" }, { kind: "message", content: { role: "summary", text: summary } }]
        : [];
    case "session.context_cleared":
      return [{ kind: "compaction" }, { kind: "rewind", takesBack: (earlier) => earlier < position }];
    default:
      return [];
  }
}

/** Reads a prompt as its author wrote it. The host's own, such as a skill or a send-back, are left out. */
function prompt(data: Data, agentId: string | undefined): Content[] {
  const { content: text = "", transformedContent: sent = "", source = "user" } = data;
  if (source === "user" && !data.isAutopilotContinuation)
    return [{ kind: "message", content: { role: agentId === undefined ? "user" : "task", text } }];
  if (!source.startsWith("agent-")) return [];
  if (agentId === undefined) return [{ kind: "report", text }];
  return [
    { kind: "message", content: { role: "task", text } },
    ...(sent.includes(CONTRACT_MARK) ? [{ kind: "contract", agentId } as const] : []),
  ];
}
