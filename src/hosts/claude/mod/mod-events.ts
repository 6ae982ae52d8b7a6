// What the mod's two payloads mean, as neutral events. The mod gets each effect as it is.
import type { Conversation } from "../../../conversation/chunk.ts";
import type { Delegating, Delivering, HookEvent, Subagent } from "../../../delegation/events.ts";
import { asNumber, asObject, asString, listOf } from "../../../system/json.ts";
import { delegating, TEAMMATE_RESULT_CHARS } from "../hook-events.ts";
import type { Payload } from "../payload.ts";
import { findSubagent } from "../subagent.ts";

export function readModEvent(payload: Payload): HookEvent | undefined {
  return payload.eventName === "ModSpawn" ? spawn(payload) : delivery(payload);
}

function spawn(payload: Payload): Delegating {
  const { fields } = payload;
  const call = delegating({ ...payload, toolName: "Agent" }, asObject(fields.tool_input) ?? {});
  const besideCall = asString(fields.text_beside_call)?.trim();
  return {
    ...call,
    channel: "prompt",
    hasContext: fields.has_context === true,
    canReplaceReport: true,
    async findConversation() {
      const source = await call.findConversation();
      if (!source || !besideCall) return source;
      const revision = (): string => `${source.revision?.()} ${besideCall}`;
      return { ...source, revision, read: () => withLastWords(source.read(), besideCall) };
    },
  };
}

/** Adds the text that the parent wrote beside its call, unless the transcript has it by now. */
function withLastWords(conversation: Conversation, text: string): Conversation {
  const { chunks } = conversation;
  const written = chunks.findLast(({ role }) => role === "assistant")?.text;
  if (written !== undefined && text.endsWith(written)) return conversation;
  return {
    ...conversation,
    chunks: [...chunks, { id: (chunks.at(-1)?.id ?? 0) + 1, role: "assistant", text }],
  };
}

function delivery(payload: Payload): Delivering | undefined {
  const { agentId, agentType, fields } = payload;
  const report = asString(fields.text);
  if (agentId === undefined || report === undefined) return undefined;
  const rooms = listOf(fields.rooms).flatMap((room) => {
    const [tokens, reports] = [asNumber(asObject(room)?.tokens), asNumber(asObject(room)?.reports)];
    return tokens !== undefined && reports !== undefined && reports >= 1 ? { tokens, reports } : [];
  });
  const found = findSubagent(payload, agentId, agentType);
  // What the mod remembers of the call holds even where the transcript does not, as after `/clear`.
  const tasks = listOf(fields.tasks).flatMap((task) => asString(task) ?? []);
  const agent: Subagent = {
    ...found,
    callId: payload.toolUseId ?? found.callId,
    description: asString(fields.description),
    ...(tasks.length > 0 && { readTasks: async () => tasks }),
  };
  return {
    kind: "delivering",
    agent,
    report,
    isMessage: fields.is_message === true,
    cutAt: fields.is_idle_result === true ? TEAMMATE_RESULT_CHARS : undefined,
    rooms,
  };
}
