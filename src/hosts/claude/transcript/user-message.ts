// What stands in the user's role, credited to whoever wrote it: the user, the host, an editor or another agent.

import { type ChunkContent, labelled } from "../../../conversation/chunk.ts";
import {
  attributeOf,
  type Frame,
  REMINDER_TAGS,
  splitFrames,
  withoutBlocks,
} from "../../../conversation/frames.ts";
import type { Content } from "../../../conversation/item.ts";
import { CONTRACT_MARK } from "../../../report/wording.ts";
import type { JsonObject } from "../../../system/json.ts";
import { parseObject } from "../../../system/json.ts";
import { ANY, FLAG, list, read, shape, TEXT } from "../../../system/shape.ts";
import { parseHandbacks, parseNotifications, textsOf } from "../report-framing.ts";
import type { TranscriptRecord } from "./record.ts";
import { ORIGIN } from "./record.ts";

/** Blocks that the host or an editor puts around the user's words and around tool results. */
const HARNESS_TAGS = [
  ...REMINDER_TAGS,
  "ide_opened_file",
  "ide_diagnostics",
  "user-prompt-submit-hook",
  "session-start-hook",
  "tools-used-before-summary",
  "fork-boilerplate",
];

/** Older hosts put the next words of the user in the same block. */
const INTERRUPTION = /^\[Request interrupted by user[^\]\n]{0,40}\]\s*/;
const HARNESS_MESSAGE =
  /^(?:<local-command-|Caveat: The messages below|Stop hook feedback:|\[Image[ :][^\]\n]{0,500}\]$)/;

const ATTACHMENT = shape({
  type: TEXT,
  prompt: ANY,
  isMeta: FLAG,
  origin: ORIGIN,
  messages: ANY,
  filename: TEXT,
  snippet: TEXT,
  content: ANY,
  planFilePath: TEXT,
  planContent: TEXT,
  hookEvent: TEXT,
});
const ATTACHED_FILE = shape({ file: shape({ content: TEXT }) });

/** What shows whether a message came up from a subagent, and not down from a lead or across between teammates. */
export interface Senders {
  isRoot: boolean;
  callOf(sender: string): string | undefined;
}

export function readAttachment(unchecked: JsonObject, record: TranscriptRecord, senders: Senders): Content[] {
  const attachment = read(ATTACHMENT, unchecked);
  const { filename, content, isMeta, origin } = attachment;
  const file = (tool: string, path?: string, text = ""): Content[] => [
    asMessage({ role: "tool", tool, path, text }),
  ];
  if (attachment.hookEvent === "SubagentStart" && record.agentId !== undefined) {
    const isContract = [content]
      .flat()
      .flatMap(textsOf)
      .some((text) => text.includes(CONTRACT_MARK));
    return isContract ? [{ kind: "contract", agentId: record.agentId }] : [];
  }
  switch (attachment.type) {
    case "queued_command":
      return textsOf(attachment.prompt).flatMap((text) =>
        readUserText(text, { ...record, isMeta, origin }, senders),
      );
    case "teammate_mailbox":
      return mailboxMessages(attachment.messages).map((message) => fromAgent(message, senders));
    case "file":
      return file("attached", filename, read(ATTACHED_FILE, content).file.content);
    case "edited_text_file":
      return file("changed", filename, attachment.snippet);
    case "selected_lines_in_ide":
      return file("editor", filename, read(TEXT, content));
    case "plan_file_reference":
      return file("attached", attachment.planFilePath, attachment.planContent);
    default:
      return [];
  }
}

export function readUserText(message: string, record: TranscriptRecord, senders: Senders): Content[] {
  const { kind } = record.origin;
  if (record.isCompactSummary) return [{ kind: "compaction" }, asMessage(readSummary(message))];
  if (kind === "channel") return readChannelMessages(message).map(asMessage);
  const text = withoutHarnessBlocks(message).trim().replace(INTERRUPTION, "");
  const relayed = readRelayed(text === "" ? message : text, kind === "human", senders);
  // What the user pasted, or was only shown, did not arrive from a subagent.
  const hasArrived = kind !== "human" && !record.queueTranscriptOnly;
  if (relayed)
    return relayed.map((content) =>
      content.kind === "report" && !hasArrived ? { ...content, arrived: undefined } : content,
    );
  // The host writes such things as a skill's body.
  if (record.isMeta && kind !== "human" && kind !== "coordinator") return [];
  const role =
    kind === "task-notification" || kind === "peer"
      ? "report"
      : record.isSidechain && kind !== "human"
        ? "task"
        : "user";
  return readOwnWords(text).map((content) =>
    asMessage(content.role === "user" ? { ...content, role } : content),
  );
}

function asMessage(content: ChunkContent): Content {
  return { kind: "message", content };
}

function readOwnWords(text: string): ChunkContent[] {
  if (!EDITOR_TAG.test(text) || /^<(?:bash|local-command)-/.test(text) || text.startsWith(SUMMARY_OPENING))
    return readTyped(text);
  return splitFrames(text, EDITOR_OPENING).flatMap((piece) =>
    typeof piece === "string" ? readTyped(withoutHarnessBlocks(piece).trim()) : readEditorFrame(piece),
  );
}

/** The host ends a plan that opens a new conversation with this. A subagent would follow it to the unredacted transcript. */
const TRANSCRIPT_POINTER =
  /\n{0,4}If you need specific details from before [^\n]{0,300}?read the full transcript at: [^\n]*/g;

function readTyped(text: string): ChunkContent[] {
  if (text === "" || HARNESS_MESSAGE.test(text)) return [];
  if (text.startsWith("<command-")) return readSlashCommand(text);
  if (text.startsWith("<bash-")) return [readShell(text)];
  return [
    text.startsWith(SUMMARY_OPENING)
      ? readSummary(text)
      : { role: "user", text: text.replace(TRANSCRIPT_POINTER, "") },
  ];
}

const EDITOR_TAG = /<\/(?:ide_\w+|terminal|browser|browser_instruction)>|^<ide_selection>/;
/** An editor adds these before or after the prompt. In the middle of a sentence, the user is speaking of the tag. */
const EDITOR_OPENING =
  /(?:(?<=^[ \t]{0,8}|>[ \t]{0,8})|(?=<ide_\w+>The user |<terminal name="))<(ide_selection|ide_opened_file|ide_diagnostics|browser_instruction|terminal(?= name=")|browser(?= tabGroupId="))( [^>\n]{0,500})?>/gm;

function readEditorFrame({ tag, body }: Frame): ChunkContent[] {
  return tag === "ide_selection" || tag === "terminal"
    ? [{ role: "tool", tool: "editor", text: body.trim() }]
    : [];
}

export function withoutHarnessBlocks(message: string): string {
  return withoutBlocks(message, HARNESS_TAGS);
}

const NOTIFICATION = /^(?:<system-reminder>\s*)?(?:\[SYSTEM NOTIFICATION[^<]{0,2000})?<task-notification>/;
const FROM_CHANNEL =
  /^(?:<system-reminder>\s*)?(?:A message arrived from [^\n]{0,200}:\s+)?<channel (?:[\w-]{1,100}="[^"]{0,2000}"\s+){0,50}source="/;

/** Reads what the host passed on from an agent or a channel. Returns undefined for any other text. */
function readRelayed(message: string, isHuman: boolean, senders: Senders): Content[] | undefined {
  if (NOTIFICATION.test(message)) {
    return parseNotifications(message).flatMap(({ text, agentId, toolUseId: callId, isAgent }) =>
      text
        ? { kind: "report", text, arrived: isAgent ? { way: "notification", agentId, callId } : undefined }
        : [],
    );
  }
  if (isHuman) return undefined;
  if (FROM_CHANNEL.test(message)) return readChannelMessages(message).map(asMessage);
  return parseAgentMessages(message)?.map((sent) => fromAgent(sent, senders));
}

function fromAgent({ kind, sender: agentId, text }: AgentMessage, { isRoot, callOf }: Senders): Content {
  if (kind === "order") return asMessage({ role: "task", text });
  if (kind === "handback") return { kind: "report", text, arrived: { way: "handback", agentId } };
  const callId = callOf(agentId);
  const cameUp = kind !== "foreign" && (isRoot || callId !== undefined);
  const arrived = { way: kind === "result" ? "teammate" : "message", agentId, callId } as const;
  return { kind: "report", text, label: labelled("from", agentId), arrived: cameUp ? arrived : undefined };
}

const CHANNEL_OPENING = /<(channel)((?:\s+[\w-]{1,100}="[^"]{0,2000}"){1,50})\s*>/g;
const PERSON_ATTRIBUTE = /\s(?:(?:user|sender|author|person|from)(?:[_-]?(?:name|id))?|chat[_-]?id)="[^"]/i;

/**
 * Reads the messages that came through a channel, such as a chat app. A channel can also carry a program's alerts,
 * so only a message that names a person or a chat is the user's.
 */
function readChannelMessages(message: string): ChunkContent[] {
  const frames = splitFrames(message, CHANNEL_OPENING).filter((piece) => typeof piece !== "string");
  if (frames.length === 0) return [{ role: "tool", tool: "channel", text: message.trim() }];
  return frames.map((frame) => ({
    role: PERSON_ATTRIBUTE.test(frame.attributes) ? "user" : "tool",
    tool: labelled("via", attributeOf(frame, "source")?.split(":").at(-1)) ?? "channel",
    text: frame.body.trim(),
  }));
}

/** A command of the host's own, such as `/clear`, opens with its name and says nothing without arguments. */
function readSlashCommand(text: string): ChunkContent[] {
  const args = tagged(text, "command-args");
  if (args === "" && text.startsWith("<command-name>")) return [];
  return [{ role: "user", text: `${tagged(text, "command-name")} ${args}`.trim() }];
}

/** A command that the user ran with `!`, or its output. */
function readShell(text: string): ChunkContent {
  const command = tagged(text, "bash-input") || undefined;
  const parts = [command && `$ ${command}`, tagged(text, "bash-stdout"), tagged(text, "bash-stderr")];
  return {
    role: "tool",
    tool: "shell",
    toolKind: "user-shell",
    subject: command,
    text: parts.filter(Boolean).join("\n"),
  };
}

function tagged(text: string, tag: string): string {
  const from = text.indexOf(`<${tag}>`);
  const to = text.lastIndexOf(`</${tag}>`);
  return from < 0 || to < from ? "" : text.slice(from + tag.length + 2, to).trim();
}

const SUMMARY_OPENING = "This session is being continued from a";

/** What the host tells the parent after a summary. A subagent might obey it, and open the unredacted transcript. */
const CLOSING_ORDERS =
  /\n(?:If you need specific details from before compaction|(?:Please c|C)ontinue the conversation from where)/;
const CLOSING_CHARS = 2000;

/** A compaction's summary, without the host's words around it. */
function readSummary(message: string): ChunkContent {
  const bodyAt = message.startsWith(SUMMARY_OPENING) ? message.search(/^(?:Analysis|Summary):/m) : 0;
  const body = message.slice(Math.max(0, bodyAt));
  const closing = body.slice(-CLOSING_CHARS);
  const ordersAt = closing.search(CLOSING_ORDERS);
  return { role: "summary", text: (ordersAt < 0 ? body : body.slice(0, ordersAt - closing.length)).trim() };
}

interface AgentMessage {
  /** A `result` is a teammate's last text. An `order` comes from the team's lead, and `foreign` from another session. */
  kind: "handback" | "result" | "talk" | "order" | "foreign";
  /** A subagent's id, or a teammate's name. */
  sender: string;
  text: string;
}

const TAG =
  /<((?:agent|teammate|cross-session)-message)((?:\s[\w-]{1,40}="[^"\n]{0,1000}"){1,20}|\s[^>\n]{0,1000})?>/
    .source;
const FIRST_FRAME = new RegExp(
  `^(?:<system-reminder>\\s*)?(?:[^\\n]{0,80} sent a message[^\\n]{0,80}:\\s+)?(?=${TAG})`,
);
/** A hand-back's lines are indented, so a tag that it quotes opens no frame. */
const OPENING = new RegExp(`(?<=^|</teammate-message>\\s{0,8})${TAG}`, "gm");

/** Returns each message in a text that other agents sent, or undefined for any other text. */
function parseAgentMessages(text: string): AgentMessage[] | undefined {
  const preamble = FIRST_FRAME.exec(text)?.[0];
  if (preamble === undefined) return undefined;
  return splitFrames(text.slice(preamble.length), OPENING)
    .flatMap((piece) => (typeof piece === "string" ? [] : messageIn(piece)))
    .filter((message) => message.text !== "");
}

/** Returns the messages in an attachment that brought a teammate's mail in the middle of a turn. */
function mailboxMessages(messages: unknown): AgentMessage[] {
  return read(MAIL, messages)
    .map(({ from = "", text = "" }) => messageFrom(from, text))
    .filter((message) => message.text !== "");
}

const MAIL = list(shape({ from: TEXT, text: TEXT }));

/** The types of the JSON notices with which the host runs a team. */
const NOTICE_TYPE =
  /^(?:idle_notification|teammate_terminated|task_(?:assignment|completed)|team_permission_update|(?:shutdown|plan_approval|(?:sandbox_)?permission|mode_set)_(?:request|response|approved|rejected))$/;
/** The fields of such a notice that hold words about the work. */
const NOTICE_WORDS = ["result", "failureReason", "subject", "description", "planContent", "feedback"];

function messageIn(frame: Frame): AgentMessage {
  const sender = attributeOf(frame, "teammate_id", "from-name", "from") ?? "";
  if (frame.tag === "agent-message" && /^\[Subagent hand-back\]/m.test(frame.body)) {
    const [handback] = parseHandbacks(`<${frame.tag}${frame.attributes}>${frame.body}</${frame.tag}>`);
    if (handback) return { kind: "handback", sender, text: handback.text ?? "" };
  }
  const message = messageFrom(sender, frame.body);
  return frame.tag === "cross-session-message" ? { ...message, kind: "foreign" } : message;
}

function messageFrom(sender: string, body: string): AgentMessage {
  const kind = sender === "team-lead" ? "order" : "talk";
  const text = body.trim();
  const notice = (text.startsWith("{") && parseObject(text)) || {};
  const type = read(TEXT, notice.type) ?? "";
  if (!NOTICE_TYPE.test(type)) return { kind, sender, text };
  const words = type.includes("permission")
    ? []
    : NOTICE_WORDS.flatMap((field) => read(TEXT, notice[field]) ?? []);
  const isResult = kind === "talk" && typeof notice.result === "string";
  return { kind: isResult ? "result" : kind, sender, text: words.join("\n").trim() };
}
