import { CHARS_PER_TOKEN, weightOf } from "../../system/text.ts";
import { OBJECTION } from "./cues.ts";

type Span = [start: number, end: number];

/** Matches a span of inline code, which is skipped, or the end of a sentence. */
const CODE_OR_STOP = /`[^`\n]{1,300}`|([.!?।؟][*_"”')]{0,3}(?=\s+[^\s\p{Ll}])|[。！？][」』）*]{0,3})/gu;
const ABBREVIATION = /(?:\b(?:e\.g|i\.e|vs|cf|approx|Mr|Dr|[A-Z])|\.\.)\.$/;
/** A shorter start, such as a list's number or a label, belongs to the sentence after it. */
const LIGHTEST = 24;

/**
 * Finds the sentences of a text. The first one keeps the text's indent.
 * A sentence stays with an objection that follows it, and one that weighs more than `heaviest` is cut into parts.
 */
export function sentencesOf(text: string, heaviest: number): Span[] {
  const spans: Span[] = [];
  let start = 0;
  const close = (end: number): void => {
    while (start < end) {
      const cut = cutAt(text, start, end, heaviest);
      const part = text.slice(start, cut).trimEnd();
      if (part !== "") spans.push([start, start + part.length]);
      start = skipSpaces(text, cut);
    }
  };
  for (const { 1: stop, index } of text.matchAll(CODE_OR_STOP)) {
    if (stop === undefined) continue;
    const end = index + stop.length;
    const next = skipSpaces(text, end);
    const isShort = end - start < LIGHTEST && weightOf(text.slice(start, end)) < LIGHTEST;
    if (isShort || ABBREVIATION.test(text.slice(Math.max(0, end - 8), end))) continue;
    if (end - start > heaviest / 2 || !OBJECTION.test(text.slice(next, next + 16))) close(end);
  }
  close(text.length);
  return spans;
}

/** Finds where the first part of a sentence ends: after a clause if it can, or else after a word or a character. */
function cutAt(text: string, start: number, end: number, heaviest: number): number {
  let part = text.slice(start, Math.min(end, start + heaviest));
  for (let excess = weightOf(part) - heaviest; excess > 0; excess = weightOf(part) - heaviest)
    part = part.slice(0, -Math.ceil(excess / CHARS_PER_TOKEN));
  if (start + part.length === end) return end;
  const clause = Math.max(...["; ", ", ", "，", "、", "；"].map((mark) => part.lastIndexOf(mark))) + 1;
  const edge = [clause, part.lastIndexOf(" ")].find((at) => at > part.length / 2);
  return start + (edge ?? part.replace(/[\ud800-\udbff]$/, "").length);
}

function skipSpaces(text: string, from: number): number {
  let at = from;
  while (at < text.length && text.charAt(at).trim() === "") at++;
  return at;
}
