// What goes into a brief: what its subagent cannot get by itself.

import { type Chunk, isRequest } from "../conversation/chunk.ts";
import type { Passage } from "../conversation/passages.ts";
import { hashWords, keywordsOf } from "../conversation/words.ts";
import type { Ranking } from "../rank/ranker.ts";
import { CHARS_PER_TOKEN, weightOf } from "../system/text.ts";
import { type AccessRequest, decideAccess } from "./access.ts";
import { addRanked, Draft, type Packing, REPEATS } from "./draft.ts";
import type { Source } from "./load-source.ts";
import type { NamedReport } from "./render.ts";
import { countParts, defuse, deliveryOverhead, frameWeight, likelyParts, renderBrief } from "./render.ts";
import { type Allowance, isTerse, ordersReview, reportMention, searchedTask } from "./task.ts";
import { archiveLine, moreLinesMark, RELATED_FILES, REPORT_WITHHELD } from "./wording.ts";

export interface Choice extends Allowance, AccessRequest {
  /** How hard a passage is marked down for repeating the brief or the task; 0 is not at all. */
  repeats?: number;
  /** The saved reports that the task names by path or id. */
  reports?: readonly NamedReport[];
}

/** What a lean brief of ranked passages usually takes, and the most that it takes, beside any reports. */
const USUAL_TOKENS = 4500;
const MOST_LEAN_TOKENS = 10_000;
/** Below this value a passage is not relevant. The best has 1. */
const RELEVANT_VALUE = 0.12;
/**
 * A terse task's brief passes its usual size if many of its keywords were found and good passages are left:
 * the next passage's value, times the number of those keywords up to a limit, must reach this.
 */
const STRONG_EVIDENCE = 4.6;
const MOST_KEYWORDS = 30;
/** What a self-contained task gets of the user's messages, and of the names of files. */
const LATEST_MESSAGES_WEIGHT = 300 * CHARS_PER_TOKEN;
const FILE_NAMES_WEIGHT = 150 * CHARS_PER_TOKEN;
/** The share of the room that a report gets if it cannot go whole. */
const CUT_REPORT_SHARE = 1 / 2;

/**
 * Chooses and renders a brief. Reports come first. Then come ranked passages, or with no ranking the little that
 * a self-contained task gets. Only a report that the task names by its path or id can take a brief past its budget.
 */
export function chooseBrief(
  source: Source,
  ranking: Ranking | undefined,
  choice: Choice,
): { text: string; kept: Passage[]; reports: Record<"sent" | "withheld", number> } {
  const { chunks, passages, warning, clean } = source;
  const { budget, style, repeats = REPEATS } = choice;
  const task = searchedTask(choice.task, clean);
  const named = (choice.reports ?? []).map(({ path, text }) => ({
    path: clean(path),
    text: clean(text).trim(),
  }));
  const { withheld, clear, forbidsReports, archivePath } = decideAccess(source, choice);
  const mention = named.length === 0 && !forbidsReports ? reportMention(task) : undefined;
  const spokenOf = mention ? mentionedReports(chunks, task, mention) : [];
  // A report that cannot go as it stands may still go in part, as a named one does.
  const inDoubt = spokenOf.flatMap((at) => chunks[at] ?? []).filter((chunk) => withheld.has(chunk));
  const meant = [...named, ...inDoubt.map(({ id, savedAt, text }) => ({ path: savedAt ?? `#${id}`, text }))];
  const share = (budget * CHARS_PER_TOKEN) / (inDoubt.length || 1) - FRAME_WEIGHT;
  const reports = meant
    .flatMap((report) => clear(report) ?? [])
    .map((report) => (named.length > 0 ? report : cutTo(report, share)))
    .filter(({ text }) => text !== "");
  const sent = reports.filter(({ text }) => meant.some((whole) => whole.text === text)).length;
  const notes = [
    warning,
    reports.length < meant.length && REPORT_WITHHELD,
    archivePath && archiveLine(defuse(archivePath)),
  ].flatMap((note) => note || []);
  const isLean = style === "lean";
  const namedTexts = named.map(({ text }) => text);
  const unwanted = new Set([
    ...otherTasks(chunks, isLean),
    ...(ranking && !mention && ordersReview(task) ? earlierVerdicts(chunks) : []),
    ...chunks.filter(({ role, text }) => role === "report" && namedTexts.includes(text.trim())),
  ]);
  const isAllowed = (chunk?: Chunk): boolean =>
    chunk !== undefined && !withheld.has(chunk) && !unwanted.has(chunk);
  const mentioned = spokenOf.filter((at) => isAllowed(chunks[at]));
  const most = Math.min(ranking?.ceiling ?? budget, isLean ? MOST_LEAN_TOKENS : budget);
  const roomWithin = (tokens: number, parts = likelyParts(tokens * CHARS_PER_TOKEN)): number =>
    tokens * CHARS_PER_TOKEN - deliveryOverhead(parts, choice.archivePath) - frameWeight({ notes });
  const namedWeight = frameWeight({ notes, reports }) - frameWeight({ notes });

  // It is chosen again only if the text takes more parts than was likely, whose headings need room too.
  for (let parts = likelyParts(budget * CHARS_PER_TOKEN); ; ) {
    const draft = new Draft(chunks, passages);
    const room = roomWithin(budget, parts) - namedWeight;
    addReports(draft, mentioned, room);
    const within = (tokens: number): number => Math.min(room, draft.spent + roomWithin(tokens));
    const lines = [...notes];
    if (ranking) {
      const evidence = isTerse(task) ? Math.min(ranking.evidence ?? 0, MOST_KEYWORDS) : 0;
      const limits = { most: within(most), usual: within(isLean ? Math.min(most, USUAL_TOKENS) : most) };
      const values = { least: isLean ? RELEVANT_VALUE : 0, strong: isLean ? STRONG_EVIDENCE / evidence : 0 };
      const known = [task, ...reports.map(({ text }) => text)];
      addRanked(draft, source, { scores: ranking.scores, isAllowed, known, limits, values, repeats });
    } else {
      addLatestMessages(draft, isAllowed, Math.min(room, draft.spent + LATEST_MESSAGES_WEIGHT));
      const roomForNames = Math.min(FILE_NAMES_WEIGHT, room - draft.spent);
      lines.push(...nameFiles(chunks.filter(isAllowed), task, roomForNames));
    }
    const kept = draft.passages();
    const isWorthSending = kept.length > 0 || meant.length > 0 || (isLean && archivePath && room >= 0);
    const text = isWorthSending ? renderBrief(chunks, kept, { notes: lines, reports }) : "";
    const needed = countParts(text);
    if (needed <= parts) return { text, kept, reports: { sent, withheld: meant.length - sent } };
    parts = needed;
  }
}

/** More than a brief's frame and its notes weigh. */
const FRAME_WEIGHT = 2000;

/** Returns a report whole if it weighs no more than `room`, and else its first lines. */
function cutTo({ path, text }: NamedReport, room: number): NamedReport {
  if (weightOf(text) <= room) return { path, text };
  let left = room * CUT_REPORT_SHARE;
  const lines = text.split("\n");
  const count = lines.findIndex((line) => {
    left -= weightOf(line) + 1;
    return left < 0;
  });
  return {
    path,
    text: count > 0 ? [...lines.slice(0, count), moreLinesMark(lines.length - count)].join("\n") : "",
  };
}

/** Finds the tasks of other agents. A full brief keeps those of earlier turns, which are part of what happened. */
function otherTasks(chunks: readonly Chunk[], isLean: boolean): Chunk[] {
  const turn = chunks.findLastIndex(
    ({ role, toolKind }) => role !== "report" && role !== "assistant" && toolKind !== "agent",
  );
  return chunks.slice(isLean ? 0 : turn + 1).filter(({ toolKind }) => toolKind === "agent");
}

const VERDICT =
  /\b(?:review(?:ers?|ed|s)?|verdict|lgtm|approved?|audit|no (?:\w+ )?(?:issues|bugs|problems))\b|レビュー|审查|리뷰|ревью/i;
const RELAYED =
  /\b(?:reviewers?|(?:review|audit)s? (?:found|says|said|flagged|came back|approved|results?|summary|findings))\b/i;
const OPENING_CHARS = 400;

/** Finds other agents' reviews, and the messages in which the parent passes them on. A reviewer should judge for itself. */
function earlierVerdicts(chunks: readonly Chunk[]): Set<Chunk> {
  const verdicts = new Set<Chunk>();
  // Reports are not tied to their calls, so any that follows a request for a review in the same turn counts.
  let awaitsReview = false;
  chunks.forEach((chunk, index) => {
    const { role, toolKind, text } = chunk;
    const before = chunks[index - 1];
    if (isRequest(chunk)) awaitsReview = false;
    if (toolKind === "agent" && ordersReview(text.slice(0, OPENING_CHARS))) {
      awaitsReview = true;
      verdicts.add(chunk);
    }
    if (role === "report" && (awaitsReview || VERDICT.test(text.slice(0, OPENING_CHARS))))
      verdicts.add(chunk);
    const followsVerdict = before?.role === "report" && verdicts.has(before);
    if (role === "assistant" && verdicts.size > 0 && (followsVerdict || RELAYED.test(text)))
      verdicts.add(chunk);
  });
  return verdicts;
}

const KIND_OF_AGENT = /explor|review|research|plan(?=ner)|audit|investigat|analy/i;
const SEVERAL = /\b(?:both|two|three|agents|\w+ers|auditors|reports|reviews)\b/i;
/** The fields of a call that say what its agent is. */
const AGENT_FIELDS = /^(?:description|\w*type): .*/gm;

/**
 * Returns the indexes of the reports that a task means by `mention`, the likeliest first. That is the report by such
 * an agent which has most of the task's other keywords, or the latest of equals. A plural adds the rest of its turn.
 */
function mentionedReports(chunks: readonly Chunk[], task: string, mention: string): number[] {
  const kind = new RegExp(KIND_OF_AGENT.exec(mention)?.[0] ?? "", "i");
  const countShared = keywordCounter(task.replace(mention, " "));
  const reports: { index: number; turn: number; isOfKind: boolean; shared: number }[] = [];
  // A report that no id ties to its call is taken to come in the order of the last run of calls.
  let calls: Chunk[] = [];
  const callOf = new Map(
    chunks.flatMap((call) => (call.agentId && call.role === "tool" ? [[call.agentId, call]] : [])),
  );
  let turn = 0;
  chunks.forEach((chunk, index) => {
    if (isRequest(chunk)) turn++;
    if (chunk.toolKind === "agent" && !chunk.failed)
      calls = chunks[index - 1]?.toolKind === "agent" ? [...calls, chunk] : [chunk];
    if (chunk.role !== "report") return;
    const guessed = chunk.tool === undefined ? calls[0] : undefined;
    const call = callOf.get(chunk.agentId ?? "") ?? guessed;
    const author = `${chunk.tool} ${call?.text.match(AGENT_FIELDS) ?? chunk.text.slice(0, OPENING_CHARS)}`;
    calls.shift();
    reports.push({ index, turn, isOfKind: kind.test(author), shared: countShared(chunk.text) });
  });
  const ofKind = reports.some(({ isOfKind }) => isOfKind)
    ? reports.filter(({ isOfKind }) => isOfKind)
    : reports;
  const ranked = ofKind.sort((a, b) => b.shared - a.shared || b.index - a.index);
  const meant = SEVERAL.test(mention)
    ? ranked.filter(({ turn }) => turn === ranked[0]?.turn)
    : ranked.slice(0, 1);
  return meant.map(({ index }) => index);
}

/** Adds each report whole if it fits, and then the beginning of the first that did not. */
function addReports(draft: Draft, reports: readonly number[], room: number): void {
  const [tooLong] = reports.filter((report) => !draft.add(draft.passagesOf(report), room));
  draft.passagesOf(tooLong ?? -1).every((index) => draft.add([index], room * CUT_REPORT_SHARE));
}

/** Adds an unbroken run of the user's latest messages, each whole, so that none comes without all that followed it. */
function addLatestMessages(draft: Draft, isAllowed: Packing["isAllowed"], limit: number): void {
  draft.messages.toReversed().every((message) => {
    const question = draft.questionFor(message).filter((index) => isAllowed(draft.chunkOf(index)));
    return draft.add([...question, ...draft.passagesOf(message)], limit);
  });
}

/** Returns a line that names the files whose name or folder has a word of the task, the closest first. That spares a search. */
function nameFiles(chunks: readonly Chunk[], task: string, room: number): string[] {
  const countShared = keywordCounter(task);
  const opened = [...new Set(chunks.flatMap(({ path, failed }) => (path && !failed ? path : [])))];
  // A path is absolute if it lies outside the working folder, as a plugin's files do, or if that folder is unknown.
  const inProject = opened.filter((path) => !/^(?:\w:)?[\\/]/.test(path));
  const related = (inProject.length > 0 ? inProject : opened)
    .filter((path) => !task.includes(path) && !/\s/.test(path))
    .map((path) => ({
      path,
      shared: countShared(
        path
          .split(/[\\/]/)
          .slice(-2)
          .join("/")
          .replace(/\.\w+$/, ""),
      ),
    }))
    .filter(({ shared }) => shared > 0)
    .reverse()
    .sort((a, b) => b.shared - a.shared);
  let line = RELATED_FILES;
  for (const { path } of related) if (weightOf(`${line} ${path}\n`) <= room) line += ` ${path}`;
  return line === RELATED_FILES ? [] : [line];
}

/** Returns a function that counts how many of a task's keywords a text has. */
function keywordCounter(task: string): (text: string) => number {
  const keywords = new Set(keywordsOf(task).map(({ hash }) => hash));
  return (text) => new Set(hashWords(text).filter((word) => keywords.has(word))).size;
}
