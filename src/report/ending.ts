// How a report ends: with its author's summary, with the mark that it is wanted whole, or with neither.

export type Ending =
  | { kind: "plain" }
  /** `isAlone` says that nothing stands before the tag. */
  | { kind: "whole"; isAlone: boolean }
  | { kind: "summary"; isAlone: boolean; text: string };

interface Tag {
  name: "summary" | "whole";
  isEndTag: boolean;
  start: number;
  end: number;
  /** What stands before and after it on its line. */
  before: string;
  after: string;
}

const TAG =
  /<[ \t]{0,4}(\/?)[ \t]{0,4}report[-_ ]?(summary|whole)(?: \w{1,20}="[^"\n]{0,40}"){0,4}[ \t]{0,4}\/?[ \t]{0,4}>/gi;
const FENCE = /^\s*(?:[-*+]\s+|\d+[.)]\s+)?(`{3,}(?!.*`)|~{3,})(.*)$/s;
/** A line of a block quotation or of indented code. */
const QUOTED_LINE = /^(?: {0,3}>| {4}|\t)/;
/** Markdown that a model may put around a tag. */
const BARE = /^[\s*_#]*$/;
const ENDS_SENTENCE = /(?:[.!?。！？][*_)]{0,2}|<\/report.?summary>)\s*$/i;
/** A heading on the tag's own line. */
const LABEL = /^[\s*_#]*(?:summary|tl;?dr|总结|摘要|要約|요약)[\s*_:：]*$/i;
/** A sentence goes on from a tag that is being spoken of. */
const GOES_ON = /^ \p{Ll}/u;
const MOST_BLOCKS = 50;
const RULE = /^\s*([-*_])(?:\s*\1){2,}\s*$/;
const NEARBY_CHARS = 200;
const LONGEST_LAST_LINE = 1000;

/** Reads a report's closing block. A tag that the report quotes, fences or goes on from is only text. */
export function endingOf(report: string): Ending {
  const tags = report.search(TAG) < 0 ? [] : unquotedTags(report);
  return wholeMark(report, tags) ?? summary(report, tags) ?? { kind: "plain" };
}

function wholeMark(report: string, tags: readonly Tag[]): Ending | undefined {
  const last = tags.at(-1);
  if (last?.name !== "whole" || !BARE.test(last.after) || lastLineAfter(report, last) === undefined)
    return undefined;
  const first = last.isEndTag ? (tags.at(-2) ?? last) : last;
  // In the middle of a sentence, the tag is being spoken of.
  return /[\p{L}:]\s+$/u.test(first.before)
    ? undefined
    : { kind: "whole", isAlone: BARE.test(report.slice(0, first.start)) };
}

/** Reads the last summary, with any that stand right before it. */
function summary(report: string, tags: readonly Tag[]): Ending | undefined {
  const own = tags.filter(({ name }) => name === "summary");
  const starts = own.filter(
    ({ isEndTag, before }) => !isEndTag && [BARE, ENDS_SENTENCE, LABEL].some((place) => place.test(before)),
  );
  const previousEnd = own.findLast(({ isEndTag, start }) => isEndTag && start < (starts.at(-1)?.start ?? 0));
  const unclosed = starts.filter(({ start }) => start > (previousEnd?.start ?? -1));
  const opening =
    unclosed.findLast(({ before, after }) => BARE.test(before) && !GOES_ON.test(after)) ??
    unclosed.findLast(({ after }) => !GOES_ON.test(after)) ??
    unclosed[0];
  if (opening === undefined || starts.length > MOST_BLOCKS) return undefined;
  const closing = own.findLast(({ isEndTag, start }) => isEndTag && start > opening.start);
  // The emphasis around a tag is no part of the summary.
  const from = opening.end + (BARE.test(opening.after) ? opening.after.length : 0);
  const to = closing ? closing.start - (BARE.test(closing.before) ? closing.before.length : 0) : undefined;
  const body = report
    .slice(from, to)
    .replace(/^\s*[\r\n]|^[ \t]+/, "")
    .trimEnd();
  const isAlone = BARE.test(report.slice(0, opening.start));
  // Without an end tag, only its place and its size tell a summary from a sentence about the tag.
  const isPlausible =
    BARE.test(opening.before) && !GOES_ON.test(opening.after) && (isAlone || body.length < opening.start);
  const lastLine = closing ? lastLineAfter(report, closing) : isPlausible ? "" : undefined;
  if (lastLine === undefined || !/[\p{L}\p{N}]/u.test(body)) return undefined;
  const text = lastLine ? `${body}\n${lastLine}` : body;
  if (!previousEnd || !BARE.test(report.slice(previousEnd.end, opening.start)))
    return { kind: "summary", isAlone, text };
  const earlier = summary(report.slice(0, previousEnd.end), own.slice(0, own.indexOf(previousEnd) + 1));
  return earlier?.kind === "summary" && earlier.text !== text
    ? { ...earlier, text: `${earlier.text}\n\n${text}` }
    : { kind: "summary", isAlone, text };
}

/** Returns the one line that follows a tag, which is empty if none does. Returns undefined if more follows. */
function lastLineAfter(report: string, { end }: Tag): string | undefined {
  const lines = report
    .slice(end)
    .split(/\r\n?|\n/)
    .filter((line) => !BARE.test(line) && !RULE.test(line));
  const [line = ""] = lines;
  return lines.length <= 1 && line.length <= LONGEST_LAST_LINE ? line.trim() : undefined;
}

/** Lists the tags that stand outside code fences, code spans, quotation marks and block quotations. */
function unquotedTags(report: string): Tag[] {
  const tags: Tag[] = [];
  const open: string[] = [];
  for (const { 0: line, index: lineStart } of report.matchAll(/[^\r\n]+/g)) {
    // Inside a block, a fence behind a dash is a line of a patch.
    const mayBeFence = open.length === 0 || /^\s*[`~]/.test(line);
    const [, marks, rest = ""] = (mayBeFence && FENCE.exec(line.slice(0, NEARBY_CHARS))) || [];
    // Models nest fences of one length, so a fence that names a language opens a block inside its like.
    const isBare = marks !== undefined && rest.replace(TAG, "").trim() === "";
    const closed = isBare ? open.findLastIndex((fence) => marks.startsWith(fence)) : -1;
    if (closed >= 0) open.length = closed;
    else if (
      marks !== undefined &&
      (open.length === 0 || (!isBare && marks === open.at(-1) && open.length < MOST_BLOCKS))
    )
      open.push(marks);
    if (open.length === 0) tags.push(...tagsOn(line, lineStart).slice(-4));
  }
  return tags;
}

function tagsOn(line: string, lineStart: number): Tag[] {
  if (line.search(TAG) < 0) return [];
  const plain = line.replace(/(`{1,2})[^`]{1,500}\1/g, (span) => "x".repeat(span.length));
  return [...plain.matchAll(TAG)].flatMap(({ 0: tag, 1: slash, 2: name, index }): Tag[] => {
    const end = index + tag.length;
    const [before, after] = [
      line.slice(Math.max(0, index - NEARBY_CHARS), index),
      line.slice(end, end + NEARBY_CHARS),
    ];
    const isEndTag = slash === "/";
    // A summary may well end in a quotation or in an indented line.
    if (!isEndTag && (QUOTED_LINE.test(line) || /(?:^|\s)["'“‘«]$/.test(before))) return [];
    const kind = name?.toLowerCase() === "whole" ? "whole" : "summary";
    return [{ name: kind, isEndTag, start: lineStart + index, end: lineStart + end, before, after }];
  });
}
