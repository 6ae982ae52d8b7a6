// What the mod's two payloads mean, as neutral events. The mod gets each effect as it is.

import * as v from "valibot";
import type { Conversation } from "../../../conversation/chunk.ts";
import type { HookEvent, Report, Spawn } from "../../../delegation/events.ts";
import type { Unfinished } from "../../../report/wording.ts";
import { type Checked, FLAG, list, maybe, read, shape, TEXT, TEXTS } from "../../../system/shape.ts";
import type { Known } from "../../host.ts";
import { cutOfResult, spawnOf } from "../hook-events.ts";
import type { Payload } from "../payload.ts";
import { findSubagent, NOTIFICATION_CHARS, TEAMMATE_RESULT_CHARS } from "../subagent.ts";
import type { ReportPayload, SpawnPayload } from "./wire.ts";

const FILE_TOOLS = ["Read", "Bash", "PowerShell"];

const SPAWN = shape({
  has_context: FLAG,
  text_beside_call: TEXT,
  parent_tools: maybe(v.array(v.string())),
} satisfies Partial<Record<keyof SpawnPayload, unknown>>);

const REPORT = shape({
  text: TEXT,
  form: TEXT,
  status: TEXT,
  description: TEXT,
  tasks: TEXTS,
  is_background: FLAG,
  last_messages: list(shape({ role: TEXT, has_text: FLAG, tools: TEXTS })),
  room: maybe(v.object({ tokens: v.number(), sharedBy: v.array(v.string()) })),
} satisfies Partial<Record<keyof ReportPayload, unknown>>);

export function readModEvents(payload: Payload, known: Known): HookEvent[] {
  return payload.eventName === "ModSpawn" ? [spawn(payload)] : report(payload, known);
}

function spawn(payload: Payload): Spawn {
  const {
    has_context: hasContext,
    text_beside_call,
    parent_tools: parentTools,
  } = read(SPAWN, payload.fields);
  const call = spawnOf({ ...payload, toolName: "Agent" });
  const besideCall = text_beside_call?.trim();
  return {
    ...call,
    channel: "prompt",
    hasContext,
    can: { ...call.can, replaceReport: true },
    canReadFiles: async (who, workspace) =>
      who === "parent" && parentTools
        ? parentTools.some((tool) => FILE_TOOLS.includes(tool))
        : (await call.canReadFiles?.(who, workspace)) !== false,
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

function report(payload: Payload, known: Known): Report[] {
  const fields = read(REPORT, payload.fields);
  const { text, form, description, tasks, room } = fields;
  if (payload.agentId === undefined || text === undefined) return [];
  const found = findSubagent(payload, payload.agentId, payload.agentType);
  const isHandback = fields.last_messages.some(({ tools }) => tools.includes("SubagentHandback"));
  const cutOfReport = fields.is_background && !isHandback ? NOTIFICATION_CHARS : cutOfResult(text);
  const cutAt = form === "message" ? undefined : form === "idle" ? TEAMMATE_RESULT_CHARS : cutOfReport;
  const agent = {
    ...found,
    can: { ...found.can, replaceReport: true, cutAt, showCommand: "/subrief show" },
    callId: payload.toolUseId ?? found.callId,
    description,
    tasks: tasks.length > 0 ? tasks : undefined,
  };
  const via = form === "message" ? "message" : "final";
  return [
    {
      kind: "report",
      agent,
      via,
      text,
      isReplaceable: true,
      room,
      unfinished: whyUnfinished(fields, { isHandback, hasStopped: known.hasStopped(agent.id) }),
    },
  ];
}

/** The host calls a run completed also when its agent ran out of turns or ended in silence. */
function whyUnfinished(
  { status, text = "", last_messages }: Checked<typeof REPORT>,
  { isHandback, hasStopped }: Record<"isHandback" | "hasStopped", boolean>,
): Unfinished | undefined {
  const last = last_messages.at(-1);
  if (status === "failed" || status === "stopped") return status;
  if (last === undefined || isHandback) return undefined;
  // An empty answer leaves no message. Only its stop, which an agent without a turn never reaches, shows it.
  if (last.role === "user" || last.tools.length > 0) return hasStopped ? "empty" : "cut-off";
  return last.has_text && !text.startsWith("The subagent ended without delivering") ? undefined : "empty";
}
