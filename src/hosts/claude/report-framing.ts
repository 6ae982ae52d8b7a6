// How Claude Code wraps a report on each of its ways to the parent.

import type { Unfinished } from "../../report/wording.ts";

/** A report as it reached the parent. */
interface Framed {
  agentId: string;
  /** The subagent's own words. Undefined if the host only says that there are none, or that they came another way. */
  text: string | undefined;
  unfinished?: Unfinished | undefined;
}

interface Notification extends Framed {
  /** Older hosts do not name the call. */
  toolUseId: string | undefined;
  /** `completed`, `failed`, `killed` and the like. */
  status: string | undefined;
  /** Background commands and monitors notify in the same frame. */
  isAgent: boolean;
}

const FRAME_OPENING = /^\[Subagent hand-back\][^\n]*\n/m;
const TRAILER = /^(?:agentId: \S+ \(|<usage>\w+_tokens: )/;
const LAUNCH_STUB = /^(?:Async agent launched|Spawned successfully|Remote agent launched)/;

const HANDED_BACK = "This agent's report was delivered to you as a message from ";
const NO_TURN_LEFT = "NOTE: this agent stopped at its ";

/** How the paragraphs begin that the host puts before a report, or in its place. */
const CLIENT_NOTES = [
  new RegExp(`^${HANDED_BACK}`),
  /^The subagent ended without delivering a report/,
  new RegExp(`^${NO_TURN_LEFT}`),
  /^Note: [^\n]{0,100}\(the safety classifier\) was unavailable/,
  /^\[harness: /,
  /^<tools-used-before-summary>/,
  /^\(Subagent completed but returned no output\.\)/,
];

const UNFINISHED_STATES = new Map<string | undefined, Unfinished>([
  ["failed", "failed"],
  ["killed", "stopped"],
  ["stopped", "stopped"],
]);

/** Reads why a run that the host calls completed did not finish, from its own opening notes or the lack of any text. */
export function whyUnfinished(result: string): Unfinished | undefined {
  const report = withoutClientNotes(result);
  const notes = result.slice(0, result.length - (report ?? "").length);
  if (notes.includes(NO_TURN_LEFT)) return "cut-off";
  return report === undefined && !notes.includes(HANDED_BACK) ? "empty" : undefined;
}

/** Whether a tool starts a subagent. Older hosts call that tool Task. */
export function isAgentTool(toolName: unknown): boolean {
  return toolName === "Agent" || toolName === "Task";
}

/** Reads each `<task-notification>` in a message. */
export function parseNotifications(message: string): Notification[] {
  const found: Notification[] = [];
  const opening = /<task-notification>\s*<task-id>([^<]*)<\/task-id>/g;
  for (let match = opening.exec(message); match; match = opening.exec(message)) {
    const rest = message.slice(opening.lastIndex);
    const head = rest.slice(0, endOr(rest, rest.search(/<result>|<\/task-notification>/)));
    const body = rest.startsWith("<result>", head.length) ? resultBody(rest.slice(head.length + 8)) : "";
    opening.lastIndex += head.length + body.length;
    const status = tagText(head, "status");
    const isAgent = tagText(head, "summary")?.startsWith("Agent ") ?? body !== "";
    found.push({
      agentId: match[1] ?? "",
      toolUseId: tagText(head, "tool-use-id"),
      status,
      isAgent,
      unfinished: isAgent ? (UNFINISHED_STATES.get(status) ?? whyUnfinished(body)) : undefined,
      text: withoutClientNotes(unescaped(body)),
    });
  }
  return found;
}

/** Each hand-back in a message. Any other `<agent-message>` is talk between agents, and is left out. */
export function parseHandbacks(message: string): Framed[] {
  // The report is indented, so a tag at the start of a line is the host's.
  const [, ...frames] = message.split(/^<agent-message (?=[^\n>]{0,200}from=")/m);
  return frames.flatMap((frame) => {
    const agentId = /from="([^"]*)"/.exec(frame)?.[1];
    const text = framedText(frame.slice(0, endOr(frame, frame.indexOf("\n</agent-message>"))));
    return agentId === undefined || text === undefined ? [] : [{ agentId, text: withoutClientNotes(text) }];
  });
}

/**
 * The report in the `content` of an Agent call's result, from the transcript or a PostToolUse payload.
 * Undefined for a background launch, and for a report that came as a hand-back.
 */
export function foregroundReport(content: unknown): string | undefined {
  const blocks = textsOf(content);
  const whole = blocks.join("\n");
  if (LAUNCH_STUB.test(whole)) return undefined;
  const last = blocks.at(-1) ?? "";
  const trailerAt = TRAILER.test(last) ? whole.length - last.length - 1 : whole.lastIndexOf("\nagentId: ");
  const text = TRAILER.test(whole.slice(trailerAt + 1)) ? whole.slice(0, Math.max(0, trailerAt)) : whole;
  return withoutClientNotes(framedText(text) ?? text);
}

/** The report in a `TaskOutput` result, if that is of an agent which has finished. */
export function parseTaskOutput(result: string): Framed | undefined {
  const outputAt = result.indexOf("<output>");
  const head = result.slice(0, Math.max(0, outputAt));
  const agentId = tagText(head, "task_id");
  const isFinishedAgent =
    tagText(head, "task_type")?.endsWith("agent") && tagText(head, "status") === "completed";
  if (agentId === undefined || !isFinishedAgent) return undefined;
  const output = result.slice(outputAt + 8, endOr(result, result.lastIndexOf("</output>")));
  const text = output.replace(/^\n/, "").replace(/\n$/, "");
  return { agentId, text: withoutClientNotes(framedText(text) ?? text) };
}

/** The report in the result of a `SendMessage` call that resumed an agent in the foreground. */
export function resumedReport(result: string): string | undefined {
  return result.startsWith('{"success":true') ? withoutClientNotes(framedText(result) ?? "") : undefined;
}

/** The texts of a message's or a result's `content`, which is a string or a list of blocks. */
export function textsOf(content: unknown): string[] {
  if (!Array.isArray(content)) return typeof content === "string" ? [content] : [];
  return content.flatMap((block) => (typeof block?.text === "string" ? block.text : []));
}

/** Older hosts do not escape a report, so it may hold `</result>` itself. */
function resultBody(text: string): string {
  const firstClose = endOr(text, text.indexOf("</result>"));
  const frameEnd = endOr(text, text.indexOf("</task-notification>", firstClose));
  return text.slice(0, endOr(text, text.lastIndexOf("</result>", frameEnd)));
}

/** A bare `<`, `>` or `&` shows that this host did not escape. */
function unescaped(text: string): string {
  if (!text.includes("&") || /[<>]|&(?!lt;|gt;|amp;)/.test(text)) return text;
  return text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
}

/** The indented lines under the host's opening line. */
function framedText(text: string): string | undefined {
  const opening = FRAME_OPENING.exec(text);
  if (!opening) return undefined;
  const rest = `\n${text.slice(opening.index + opening[0].length)}`;
  const indented = rest.slice(0, endOr(rest, rest.search(/\n(?! {2}|\n|$)/)));
  return indented.replaceAll("\n  ", "\n").slice(1);
}

function withoutClientNotes(text: string): string | undefined {
  let rest = text;
  while (CLIENT_NOTES.some((note) => note.test(rest.trimStart()))) {
    rest = rest.trimStart().replace(/^[^\n]*(?:\n *(?=\n))?\n?/, "");
  }
  return rest.trim() === "" ? undefined : rest;
}

function tagText(text: string, tag: string): string | undefined {
  const from = text.indexOf(`<${tag}>`);
  const to = text.indexOf(`</${tag}>`, from);
  return from === -1 || to === -1 ? undefined : text.slice(from + tag.length + 2, to);
}

function endOr(text: string, index: number): number {
  return index === -1 ? text.length : index;
}
