// What a subagent's own conversation says when its final text does not: the work that it did, or its real report.

import type { Chunk } from "../conversation/chunk.ts";
import { endingOf } from "./ending.ts";
import type { WorkDone } from "./wording.ts";

const LISTED_FILES = 12;
const LINE_CHARS = 200;

/** Lists the files that an agent changed and its last command. `redact` is applied before any text is cut short. */
export function workDone(chunks: readonly Chunk[], redact: (text: string) => string): WorkDone {
  const line = (text: string): string =>
    text
      .replace(/[\s\p{Cc}]+/gu, " ")
      .trim()
      .slice(0, LINE_CHARS)
      .toWellFormed();
  const changes = chunks.filter(
    ({ toolKind, failed }) => (toolKind === "edit" || toolKind === "write") && !failed,
  );
  const files = [...new Set(changes.flatMap(({ path }) => path ?? []))];
  const last = chunks.findLast(({ toolKind }) => toolKind === "shell");
  // A command's chunk is `$ `, the command, and then its output.
  const lines = Bun.stripANSI(redact(last?.text ?? ""))
    .trimEnd()
    .split("\n");
  const output = lines.splice(last?.subject?.split("\n").length ?? 1);
  return {
    changedFiles: files.slice(-LISTED_FILES).map((path) => line(redact(path))),
    moreFiles: Math.max(0, files.length - LISTED_FILES),
    lastCommand: last && {
      command: line(lines.join(" ").slice(2)),
      failed: last.failed,
      lastLine: line(output.at(-1) ?? ""),
    },
  };
}

/** A longer final text is a report of its own, unless it is only a closing tag. */
export const LONGEST_POINTER = 1000;
export const SHORTEST_EARLIER_REPORT = 500;
const MOST_CALLS_BETWEEN = 2;
const LONGEST_BARE_POINTER = 200;
const POINTS_BACK =
  /\b(?:above|earlier|previous(?:ly)?|preceding|already|last message|(?:in|see) my (?:\w+ )?(?:report|findings)|oben|ci-dessus|arriba|acima|anterior|sopra)\b|выше|上記|上述|以上|上面|위에|위의/i;

/**
 * Returns the report that an agent wrote just before its last tool call, if its `final` text only points back to it.
 * That shows in its words, in being only a closing tag, or in a last call that did no work.
 */
export function earlierReport(chunks: readonly Chunk[], final: string): string | undefined {
  const isFinal = ({ text }: Chunk): boolean => text.trim() === final.trim();
  const at = chunks.findLastIndex((chunk) => chunk.role !== "tool" && !isFinal(chunk));
  const [written, calls] = [chunks[at], chunks.slice(at + 1).filter(({ role }) => role === "tool")];
  if (written?.role !== "assistant" || calls.length > MOST_CALLS_BETWEEN) return undefined;
  const isTag = isOnlyTag(final);
  if (written.text.length < Math.max(SHORTEST_EARLIER_REPORT, final.length * (isTag ? 1 : 3)))
    return undefined;
  const didNoWork = calls.length > 0 && calls.every(({ toolKind }) => toolKind === "notes");
  return isTag || didNoWork || POINTS_BACK.test(final) ? written.text : undefined;
}

/** Whether a text is a closing block and nothing else. */
export function isOnlyTag(text: string): boolean {
  const ending = endingOf(text);
  return ending.kind !== "plain" && ending.isAlone;
}

const NAMES_FIRST =
  /\b(?:see|as|report|list|answer|findings) (?:\w+ ){0,2}above\W*$|\b(?:previous|earlier|first) (?:report|message|answer)\b/i;

/** Whether a short answer to a send-back stands by the first report, by pointing to it or by marking it whole. */
export function standsBy(answer: string): boolean {
  if (answer.length > LONGEST_BARE_POINTER) return false;
  const { kind } = endingOf(answer);
  return kind === "whole" || (kind === "plain" && NAMES_FIRST.test(answer));
}
