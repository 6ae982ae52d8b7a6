// What the rollouts say of a subagent: who delegated to it, what it was asked, and what it has read.

import type { Conversation, ConversationSource } from "../../conversation/chunk.ts";
import type { Delegating, Subagent } from "../../delegation/events.ts";
import { asString, parseObject } from "../../system/json.ts";
import type { Payload } from "./payload.ts";
import { findHeader, findRollout, foldersAround, type Header, readLines } from "./rollout/files.ts";
import { itemsOf } from "./rollout/items.ts";

/** Codex cuts a result at 40,000 bytes, and a script that prints one as JSON makes source code a third longer. */
const PART_BYTES = 28_000;

/** Returns the name that its parent gave to a subagent of v2, if that is short and plain enough for a developer message. */
export function taskNameOf({ rolloutPath }: Payload, id: string): string | undefined {
  const header = findHeader(rolloutPath && findRollout(foldersAround(rolloutPath), id));
  return /\/([a-z\d_]{1,40})$/.exec(header?.agentPath ?? "")?.[1];
}

export function findSubagent(payload: Payload, id: string): Subagent {
  const { agentType: type, rolloutPath: path, session } = payload;
  const header = findHeader(path);
  // No event names both a call and its agent in time, so the agent's id stands for the call.
  const agent = { id, type, callId: id, parentId: header?.parentId ?? session.id };
  if (!header || !path) return agent;
  return {
    ...agent,
    readTasks: async () => (await import("./rollout/read-chunks.ts")).readTasks(path),
    hasReceived: (texts) => hasRead(path, texts),
  };
}

/** Whether each of `texts` is in a result that the agent was shown. A script may print a command's output as JSON. */
function hasRead(path: string, texts: readonly string[]): boolean {
  // Half of a surrogate pair would be spelled as an escape, which the whole character is not.
  let missing = texts.map((text) => (text.isWellFormed() ? text : text.slice(0, -1)));
  readLines(path, (line) => {
    if (missing.length === 0 || !line.includes('_call_output"')) return;
    const items = itemsOf(parseObject(line.toString()) ?? {});
    const shown = items.flatMap((item) => (item.kind === "output" ? item.texts : [])).join("\n");
    missing = missing.filter(
      (text) => !shown.includes(text) && !shown.includes(JSON.stringify(text).slice(1, -1)),
    );
  });
  return missing.length === 0;
}

/** Describes the call that started a subagent, from the subagent's own side. */
export async function delegationOf(payload: Payload, header: Header): Promise<Delegating> {
  const { id, parentId, agentPath, isFork } = header;
  const { agentType, rolloutPath = "", codexHome, fields } = payload;
  let opened: Promise<ConversationSource | undefined> | undefined;
  const findConversation = (): Promise<ConversationSource | undefined> => {
    opened ??= import("./rollout/read-chunks.ts").then(({ openRollout }) => {
      const path = parentId && findRollout(foldersAround(rolloutPath), parentId);
      return path ? readOnce(openRollout(path, codexHome)) : undefined;
    });
    return opened;
  };
  let task = asString(fields.prompt) ?? "";
  if (agentPath !== undefined && !isFork) {
    const { standInTask } = await import("./stand-in-task.ts");
    task = standInTask(agentPath, readIfPossible(await findConversation()));
  }
  return {
    kind: "delegating",
    callId: id,
    callerId: parentId === payload.session.id ? undefined : parentId,
    tool: "spawn_agent",
    // A task of v1 has no name, so its first line describes it.
    description: agentPath?.split("/").at(-1) ?? task.trimStart().split("\n", 1)[0],
    task,
    agentType,
    channel: "file",
    partBytes: PART_BYTES,
    hasContext: isFork,
    findConversation,
    canReadFiles: async () => true,
  };
}

/** Lets the stand-in task and the brief share one reading. */
function readOnce(source: ConversationSource): ConversationSource {
  let conversation: Conversation | undefined;
  return {
    ...source,
    read() {
      conversation ??= source.read();
      return conversation;
    },
  };
}

/** A failure is left for the brief to meet and record, so that the contract is still stated. */
function readIfPossible(source: ConversationSource | undefined): Conversation["chunks"] {
  try {
    return source?.read().chunks ?? [];
  } catch {
    return [];
  }
}
