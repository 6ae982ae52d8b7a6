// Takes parts out of a report that is written in Markdown.

import { PART_WITHHELD } from "./wording.ts";

const BOLD_LEVEL = 7;
const ITEM = /^(?:[-*+] |\d+[.)] |\|)/;

/**
 * Puts a mark in the place of the parts that pass `test`. A heading takes its section with it, and a paragraph or a
 * table's head takes the items that follow it, since those may quote what it names.
 */
export function withoutParts(report: string, test: (part: string) => boolean): string {
  const kept: string[] = [];
  let [cutLevel, cutsItems, previous] = [0, false, ""];
  for (const part of partsOf(report)) {
    const level =
      /^#{1,6}(?= )/.exec(part)?.[0].length ?? (/^\*\*.{1,200}\*\*:?\s*$/.test(part) ? BOLD_LEVEL : 0);
    const isItem = ITEM.test(part) && (!part.startsWith("|") || previous.startsWith("|"));
    previous = part;
    if ((cutLevel > 0 && (level === 0 || level > cutLevel)) || (cutsItems && ITEM.test(part))) continue;
    const isCut = test(part);
    [cutLevel, cutsItems] = isCut ? [level, !isItem] : [0, false];
    if (!isCut) kept.push(part);
    else if (kept.at(-1) !== `${PART_WITHHELD}\n`) kept.push(`${PART_WITHHELD}\n`);
  }
  return kept.join("");
}

/** Splits a report into headings, items and paragraphs. Code, a quotation and what a colon announces stay with their lead. */
function partsOf(report: string): string[] {
  const parts: string[] = [];
  let [isFenced, isAfterBreak, isAnnounced] = [false, true, false];
  for (const line of report.split(/(?<=\n)/)) {
    const [isFence, text] = [/^\s*(?:```|~~~)/.test(line), line.trim()];
    const isBound = isFence || /^[\s>]/.test(line) || isAnnounced;
    const opens = !isFenced && (line.startsWith("#") || ITEM.test(line) || (isAfterBreak && !isBound));
    if (opens || parts.length === 0) parts.push(line);
    else parts[parts.length - 1] += line;
    isFenced = isFenced !== isFence;
    isAfterBreak = text === "" || line.startsWith("#");
    if (text !== "") isAnnounced = /[:：]\*{0,2}$/.test(text.slice(-3));
  }
  return parts;
}
