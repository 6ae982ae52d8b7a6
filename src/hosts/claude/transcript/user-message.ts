import type { ChunkContent } from "../../../conversation/chunk.ts";
import { parseHandbacks, parseNotifications } from "../report-framing.ts";

/** Blocks that the client or an editor puts around the user's words and around tool results. */
const HARNESS_TAGS = [
  "system-reminder",
  "system_instruction",
  "system-instruction",
  "ide_opened_file",
  "ide_diagnostics",
  "user-prompt-submit-hook",
  "session-start-hook",
  "tools-used-before-summary",
  "fork-boilerplate",
].map((tag) => ({ open: `<${tag}>`, close: `</${tag}>` }));

const MOST_BLOCKS = 50;

/** Older clients put the next words of the user in the same block. */
const INTERRUPTION = /^\[Request interrupted by user[^\]\n]{0,40}\]\s*/;
const HARNESS_MESSAGE =
  /^(?:<local-command-|Caveat: The messages below|Stop hook feedback:|\[Image[ :][^\]\n]{0,500}\]$)/;
const AGENT_MESSAGE =
  /^(?:[^\n]{0,80} sent a message[^\n]{0,80}:\n)?<(agent|teammate)-message\b[^>\n]{0,500}>/;

/** What a user-role text really is. `isMeta` marks text that the client wrote, such as a skill's body. */
export function readUserMessage(message: string, isMeta: boolean): ChunkContent[] {
  const text = withoutHarnessBlocks(message).trim().replace(INTERRUPTION, "");
  const reports = readReports(text) ?? (text === "" ? readReports(message) : undefined);
  if (reports) return reports;
  if (isMeta || text === "" || HARNESS_MESSAGE.test(text)) return [];
  if (text.startsWith("<command-")) return readSlashCommand(text);
  if (text.startsWith("<bash-")) return [readShell(text)];
  if (text.startsWith("<ide_selection>") && text.endsWith("</ide_selection>"))
    return [{ role: "tool", tool: "editor", text: tagged(text, "ide_selection") }];
  return [text.startsWith(SUMMARY_OPENING) ? readSummary(text) : { role: "user", text }];
}

/** Only blocks at either end go: one in the middle is being quoted. */
export function withoutHarnessBlocks(message: string): string {
  let text = message;
  for (let before = "", round = 0; before.length !== text.length && round < MOST_BLOCKS; round++) {
    before = text;
    const trimmed = text.trim();
    if (!trimmed.startsWith("<") && !trimmed.endsWith(">")) break;
    for (const { open, close } of HARNESS_TAGS) {
      const closeAt = trimmed.startsWith(open) ? trimmed.indexOf(close) : -1;
      const openAt = trimmed.endsWith(close) ? trimmed.lastIndexOf(`\n${open}`) : -1;
      if (closeAt >= 0) text = trimmed.slice(closeAt + close.length);
      else if (openAt >= 0) text = text.slice(0, text.lastIndexOf(`\n${open}`));
    }
  }
  return text;
}

function readReports(text: string): ChunkContent[] | undefined {
  const asReport = (report: string | undefined): ChunkContent[] =>
    report ? [{ role: "report", text: report }] : [];
  if (/^(?:<system-reminder>\s*)?(?:\[SYSTEM NOTIFICATION[^<]{0,2000})?<task-notification>/.test(text))
    return parseNotifications(text).flatMap((notification) => asReport(notification.text));
  const opening = AGENT_MESSAGE.exec(text);
  if (!opening) return undefined;
  const handbacks = parseHandbacks(text);
  if (handbacks.length > 0) return handbacks.flatMap((handback) => asReport(handback.text));
  const end = text.lastIndexOf(`</${opening[1]}-message>`);
  return asReport(text.slice(opening[0].length, end < 0 ? undefined : end).trim());
}

/** A command of the client's own, such as `/clear`, opens with its name and says nothing without arguments. */
function readSlashCommand(text: string): ChunkContent[] {
  const args = tagged(text, "command-args");
  if (args === "" && text.startsWith("<command-name>")) return [];
  return [{ role: "user", text: `${tagged(text, "command-name")} ${args}`.trim() }];
}

/** A command that the user ran with `!`, or its output. */
function readShell(text: string): ChunkContent {
  const command = tagged(text, "bash-input") || undefined;
  const parts = [command && `$ ${command}`, tagged(text, "bash-stdout"), tagged(text, "bash-stderr")];
  return { role: "tool", tool: "shell", subject: command, text: parts.filter(Boolean).join("\n") };
}

function tagged(text: string, tag: string): string {
  const from = text.indexOf(`<${tag}>`);
  const to = text.lastIndexOf(`</${tag}>`);
  return from < 0 || to < from ? "" : text.slice(from + tag.length + 2, to).trim();
}

const SUMMARY_OPENING = "This session is being continued from a";

/** What the client tells the parent after a summary. A subagent might obey it, and open the unredacted transcript. */
const CLOSING_ORDERS =
  /\n(?:If you need specific details from before compaction|(?:Please c|C)ontinue the conversation from where)/;
const CLOSING_CHARS = 2000;

/** A compaction's summary, without the client's words around it. */
export function readSummary(message: string): ChunkContent {
  const bodyAt = message.startsWith(SUMMARY_OPENING) ? message.search(/^(?:Analysis|Summary):/m) : 0;
  const body = message.slice(Math.max(0, bodyAt));
  const closing = body.slice(-CLOSING_CHARS);
  const ordersAt = closing.search(CLOSING_ORDERS);
  return { role: "summary", text: (ordersAt < 0 ? body : body.slice(0, ordersAt - closing.length)).trim() };
}
