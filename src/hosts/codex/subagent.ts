// What the rollouts say of a subagent: who delegated to it, what it was asked, and what it has read.

import type { Conversation, ConversationSource } from "../../conversation/chunk.ts";
import type { Delegating, Subagent } from "../../delegation/events.ts";
import { asString } from "../../system/json.ts";
import type { Payload } from "./payload.ts";
import { findRollout, type Header, readHeader, readLines } from "./rollout/files.ts";

/** Reads the first record of the acting agent's rollout. Without one, subrief still holds the agent to its contract. */
export function findHeader({ rolloutPath }: Payload): Header | undefined {
  try {
    return rolloutPath === undefined ? undefined : readHeader(rolloutPath);
  } catch {
    return undefined;
  }
}

export function findSubagent(payload: Payload, id: string): Subagent {
  const { agentType: type, rolloutPath: path, session } = payload;
  const header = findHeader(payload);
  // No event names both a call and its agent in time, so the agent's id stands for the call.
  const agent = { id, type, callId: id, parentId: header?.parentId ?? session.id };
  if (!header || !path) return agent;
  return {
    ...agent,
    readTasks: async () => (await import("./rollout/read-chunks.ts")).readTasks(path),
    hasReceived: (texts) => texts.every((text) => holdsText(path, text)),
  };
}

function holdsText(path: string, text: string): boolean {
  const asJson = JSON.stringify(text).slice(1, -1);
  let isFound = false;
  readLines(path, (line) => {
    isFound ||= line.includes(asJson) && /_call_output"/.test(line.toString("latin1", 0, 300));
  });
  return isFound;
}

/** Describes the call that started a subagent, from the subagent's own side. */
export async function delegationOf(payload: Payload, header: Header): Promise<Delegating> {
  const { id, parentId, agentPath, isFork } = header;
  const { agentType, rolloutPath = "", codexHome, fields } = payload;
  let opened: Promise<ConversationSource | undefined> | undefined;
  const findConversation = (): Promise<ConversationSource | undefined> => {
    opened ??= import("./rollout/read-chunks.ts").then(({ openRollout }) => {
      const path = parentId && findRollout(rolloutPath, parentId);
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
    tool: "spawn_agent",
    task,
    agentType,
    channel: "file",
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
