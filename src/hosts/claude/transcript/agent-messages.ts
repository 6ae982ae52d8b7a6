// What other agents send into a conversation: hand-backs, teammates' results, and talk along the way.

import { attributeOf, type Frame, splitFrames } from "../../../conversation/frames.ts";
import { parseObject } from "../../../system/json.ts";
import { list, read, shape, TEXT } from "../../../system/shape.ts";
import { parseHandbacks } from "../report-framing.ts";

export interface AgentMessage {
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
export function parseAgentMessages(text: string): AgentMessage[] | undefined {
  const preamble = FIRST_FRAME.exec(text)?.[0];
  if (preamble === undefined) return undefined;
  return splitFrames(text.slice(preamble.length), OPENING)
    .flatMap((piece) => (typeof piece === "string" ? [] : messageIn(piece)))
    .filter((message) => message.text !== "");
}

/** Returns the messages in an attachment that brought a teammate's mail in the middle of a turn. */
export function mailboxMessages(messages: unknown): AgentMessage[] {
  return read(MAIL, messages)
    .map(({ from = "", text = "" }) => messageFrom(from, text))
    .filter((message) => message.text !== "");
}

const MAIL = list(shape({ from: TEXT, text: TEXT }));

/** The types of the JSON notices with which the client runs a team. */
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
