import { win32 } from "node:path";
import type { Chunk } from "../../conversation/chunk.ts";
import { weightOf } from "../../system/text.ts";
import type { Ranking, RankRequest } from "../ranker.ts";
import { findKeywords, type Hits, type Matches, match, scaled } from "./match.ts";

/** The weight of each signal of the local ranker; 0 turns it off. A passage's own match with the task weighs 1. */
export const SIGNALS = {
  /** Two of the task's words in a row: an identifier or a phrase. */
  phrases: 1,
  /** The task's words in the conversation's other languages. */
  translation: 0.7,
  /** The match of the whole chunk, and of the passages on either side: an answer lies near the words that find it. */
  surroundings: 0.4,
  /** The match of nearby chunks: a fix follows its error, and a correction what it corrects. */
  nearbyChunks: 0.5,
  /** The task names the chunk's file, or shares words with its path. */
  file: 0.4,
  /** Later is likelier to be current. */
  recency: 0.5,
  /** The last few steps are the work in hand, above all for a task that says "just" or "last". */
  lastSteps: 0.2,
  /** The assistant's messages, and other agents' reports, state findings and decisions in few words. */
  prose: 1,
  /** A chunk opens with its command or heading, though a report with small talk, and a command's output ends with its result. */
  ends: 0.5,
  /** A short passage takes less of the budget. */
  brevity: 0.3,
  /** The file was read or written again later, or the text is another agent's prompt, which its report replaces. */
  superseded: 0.3,
  /** The file was changed after this reading. */
  outOfDate: 0.3,
  /** A file that the parent wrote out whole is long, and the subagent can read it from the disk. */
  written: 0.3,
  /** A very short call of a tool that is not known, such as a tick on a list of things to do, seldom says anything. */
  bookkeeping: 0.6,
  /** A chunk's best passages mostly hold its point, so its further ones give way to other chunks. */
  variety: 0.12,
};

export type Signals = typeof SIGNALS;

/** Enough for the user's main messages and the best few passages, should the task need them after all. */
const LITTLE_TOKENS = 2000;
/** A passage with more than this share of a task's words may be about it. */
const RELATED_SHARE = 0.3;

const SEARCHED_TASK_CHARS = 12_000;
const USUAL_PASSAGE_CHARS = 450;
const LABEL_CHARS = 30;

/** Scores passages offline, by the task's words and by what tends to matter whatever the task. */
export function rankLocally(whole: RankRequest, signals: Signals = SIGNALS): Ranking {
  const request = { ...whole, task: whole.task.slice(0, SEARCHED_TASK_CHARS) };
  const { chunks, passages } = request;
  const { weights, words, translated } = findKeywords(request, signals);
  const matches = match(weights, request);
  const chunkScores = scoreChunks(request, matches, signals);
  const matchWithin = (chunk: number, index: number): number =>
    passages[index]?.chunk === chunk ? (matches.byPassage[index] ?? 0) : 0;

  const scores = Float64Array.from(passages, ({ chunk, start, end }, index) => {
    const { relevance = 0, weight = 0 } = chunkScores[chunk] ?? {};
    const { role, toolKind, text = "" } = chunks[chunk] ?? {};
    const isEnd = (start === 0 && role !== "report") || (toolKind === "shell" && end === text.length);
    const beside = Math.max(matchWithin(chunk, index - 1), matchWithin(chunk, index + 1));
    return (
      (matchWithin(chunk, index) + signals.surroundings * beside + relevance) *
      weight *
      (isEnd ? 1 + signals.ends : 1) *
      (USUAL_PASSAGE_CHARS / (weightOf(text.slice(start, end)) + LABEL_CHARS)) ** signals.brevity
    );
  });
  markDownRunnersUp(scores, request, signals.variety);
  const shared = sharedWords(words);
  const evidence = [...weights].reduce(
    (sum, [hits, weight]) => sum + (hits.passages.length > 0 ? weight : 0),
    0,
  );
  if (!needsLittle(request.task, shared, translated)) return { scores: scaled(scores), evidence };
  // The longer a conversation is, the more of any task's words meet in some passage by chance.
  const byChance = Math.log10(1 + passages.length / 3);
  const isUnrelated = shared.together <= Math.min(byChance, RELATED_SHARE * words.length);
  return { scores: scaled(scores), ceiling: LITTLE_TOKENS, isUnrelated };
}

/** How many passages of a chunk keep their whole score. */
const LEADING_PASSAGES = 2;

/** Lowers the score of each passage by its place among those of its chunk. A file that the task names is wanted whole. */
function markDownRunnersUp(
  scores: Float64Array,
  { task, chunks, passages }: RankRequest,
  exponent: number,
): void {
  for (const [chunk, own] of Map.groupBy(scores.keys(), (index) => chunks[passages[index]?.chunk ?? -1])) {
    if (chunk && namesFile(task, chunk)) continue;
    own.sort((a, b) => (scores[b] ?? 0) - (scores[a] ?? 0));
    own.forEach((index, place) => {
      if (place >= LEADING_PASSAGES)
        scores[index] = (scores[index] ?? 0) * (LEADING_PASSAGES / (place + 1)) ** exponent;
    });
  }
}

/** What a chunk gives each of its passages. */
interface ChunkScore {
  /** Added to the passage's own match. */
  relevance: number;
  /** Multiplies the sum. */
  weight: number;
}

/** Words can miss, so nothing scores 0. */
const BASE_RELEVANCE = 0.15;
const NEARBY_DECAY = 0.6;
const LAST_CHUNKS = 12;
const NAMED_FILE = 2;
const LEAD_IN_CHARS = 300;
const BOOKKEEPING_CHARS = 150;
const REPORT_SHARE = 0.5;

/** "What we just did", "the last commit". */
const POINTS_AT_LAST =
  /\b(?:just|last|latest|recent(?:ly)?)\b|刚|上一|最近|最后|さっき|先ほど|直前|방금|아까|마지막|только что|последн/i;
const POINTED_AT = 4;

function scoreChunks(
  { task, chunks }: RankRequest,
  { byChunk, byPath }: Matches,
  signals: Signals,
): ChunkScore[] {
  const before = carried(byChunk);
  const after = carried(byChunk.toReversed()).reverse();
  const superseded = findSuperseded(chunks);
  const lastSteps = signals.lastSteps * (POINTS_AT_LAST.test(task) ? POINTED_AT : 1);
  return chunks.map((chunk, index) => {
    const relevance =
      BASE_RELEVANCE +
      signals.surroundings * (byChunk[index] ?? 0) +
      signals.nearbyChunks * Math.max(before[index] ?? 0, after[index] ?? 0) +
      signals.file * ((byPath[index] ?? 0) + (namesFile(task, chunk) ? NAMED_FILE : 0)) +
      lastSteps * Math.exp((index + 1 - chunks.length) / LAST_CHUNKS);
    const weight =
      (1 + (signals.recency * index) / chunks.length) *
      (1 + signals.prose * proseShare(chunk, chunks[index + 1])) *
      (chunk.toolKind === "write" ? 1 - signals.written : 1) *
      (isBookkeeping(chunk) ? 1 - signals.bookkeeping : 1) *
      (chunk.changedIn === undefined ? 1 : 1 - signals.outOfDate) *
      (superseded.has(chunk) ? 1 - signals.superseded : 1);
    return { relevance, weight };
  });
}

/** Returns, for each place, the best value before it, faded by distance. */
function carried(values: Float64Array): Float64Array {
  let best = 0;
  return values.map((value) => {
    const before = best;
    best = Math.max(best, value) * NEARBY_DECAY;
    return before;
  });
}

/** Returns how far a chunk counts as prose. A few words before a call, such as "Now let me run the tests", say less than the call. */
function proseShare({ role, text }: Chunk, next: Chunk | undefined): number {
  if (role !== "assistant") return role === "report" ? REPORT_SHARE : 0;
  return next?.role === "tool" ? Math.min(1, text.length / LEAD_IN_CHARS) : 1;
}

function isBookkeeping({ role, toolKind, path, text }: Chunk): boolean {
  const isMinor = toolKind === undefined || toolKind === "notes";
  return role === "tool" && isMinor && path === undefined && text.length < BOOKKEEPING_CHARS;
}

/** Finds other agents' prompts, and files that were seen again later. A look at a few lines does not count. */
function findSuperseded(chunks: readonly Chunk[]): Set<Chunk> {
  const laterChars = new Map<string, number>();
  const superseded = new Set<Chunk>();
  for (const chunk of chunks.toReversed()) {
    const { path, toolKind, failed, text } = chunk;
    if (toolKind === "agent") superseded.add(chunk);
    if (path === undefined) continue;
    const later = laterChars.get(path) ?? 0;
    if (later > text.length / 2) superseded.add(chunk);
    if (!failed && (toolKind === "read" || toolKind === "write"))
      laterChars.set(path, Math.max(later, text.length));
  }
  return superseded;
}

function namesFile(task: string, { path }: Chunk): boolean {
  const name = path && win32.basename(path);
  return name !== undefined && name.length > 2 && task.includes(name);
}

/** Ways of pointing at the conversation, or at the work in hand, without naming anything in it. */
const POINTS_BACK = new RegExp(
  [
    String.raw`\b(?:we|our|us|user|(?<=\w )just|earlier|above|previous|so far|today|this|these|those|session|conversation`,
    "discussed|agreed|decided|continue|finish|remaining|again|everything|progress|status|findings|hand-?(?:over|off)",
    String.raw`commits?|branch|pr|diff|change(?:s|log)?|tests?|bugs?|fix|review|docs|readme|code|repo)\b`,
    "我们|刚才|刚刚|之前|前面|上面|上述|本次|这次|今天|会话|对话|用户|继续|剩下|目前|当前|进展|交接|代码|测试|修改|改动|项目",
    "さっき|先ほど|今回|これまで|今日|会話|ユーザ|続き|残り|現状|進捗|引き継|コード|テスト|変更|作業",
    "방금|아까|이번|지금까지|오늘|대화|사용자|우리|계속|현재|진행|인수인계|코드|테스트|변경|작업",
    "(?:^|\\s)(?:мы|я|наш[а-я]*|эт[а-я]+|выше|ранее|сегодня)[\\s,.]|только что|сесси|пользовател|продолж|текущ|тест|изменени",
  ].join("|"),
  "i",
);

/** People say "I" about anything, so it points at the conversation only if half of the task's words occur there. */
const FIRST_PERSON = /\b(?:i|my)\b/i;
const FIRST_PERSON_KNOWN_SHARE = 1 / 2;

/** Signs of another language than English in Latin letters, whose words would not be found anyway. */
const OTHER_LATIN = /[à-öø-ž]|\b(?:der|die|das|und|den|les?|la|des?|el|los|las|del|que|il|het|een)\b/i;

const NOT_LATIN = /[а-я\u3041-\u9fff\uac00-\ud7a3]/;

const MOST_KNOWN_SHARE = 2 / 3;
const MOST_WORDS_TOGETHER = 2;

interface SharedWords {
  /** The share of the task's words that occur in the conversation. */
  known: number;
  /** The most of them that one passage has. */
  together: number;
}

/** Measures what a task has in common with the conversation. `words` has the hits of each, in any language. */
function sharedWords(words: readonly (readonly Hits[])[]): SharedWords {
  const counts = new Map<number, number>();
  let [known, together] = [0, 0];
  for (const spellings of words) {
    const passages = new Set(spellings.flatMap((hits) => hits.passages));
    if (passages.size > 0 || spellings.some((hits) => hits.paths.length > 0)) known++;
    for (const passage of passages) {
      const count = (counts.get(passage) ?? 0) + 1;
      counts.set(passage, count);
      together = Math.max(together, count);
    }
  }
  return { known: known / (words.length || 1), together };
}

/**
 * Whether a task seems to need little from the conversation: it does not point back at it, many of its
 * words never occur, and no passage has more than two.
 */
function needsLittle(task: string, { known, together }: SharedWords, translated: number): boolean {
  if (POINTS_BACK.test(task) || OTHER_LATIN.test(task)) return false;
  if (FIRST_PERSON.test(task) && known >= FIRST_PERSON_KNOWN_SHARE) return false;
  // Across languages few words meet, and talk of programming is sign enough.
  if (translated >= 2 && NOT_LATIN.test(task)) return false;
  return together <= MOST_WORDS_TOGETHER && known < MOST_KNOWN_SHARE;
}
