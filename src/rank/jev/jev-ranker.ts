import { type Chunk, isRequest } from "../../conversation/chunk.ts";
import type { RemoteUsage } from "../../ledger/entry.ts";
import type { Ranker, RankerSetup, Ranking, RankRequest } from "../ranker.ts";
import { hashTexts, Judge } from "./judge.ts";
import { itemLabel, opening } from "./request.ts";

const ITEM_CHARS = 7200;
/** An outline gives each chunk less room as the transcript grows, so that one level can still take them all. */
const OUTLINE_CHARS = { most: 400, least: 100, inAll: 1_000_000 };
const REFUSED_SCORE = 0.5;
/** Jev's answer says less about the passages of a long chunk that it was not shown. */
const UNSEEN_WEIGHT = 0.5;

interface JevOptions {
  /** The local ranking of the same request, which guides what Jev is shown. */
  local: Ranking;
  /** Counts what was sent, whether the ranking succeeds or fails. */
  usage: RemoteUsage;
  /** The whole conversation fits the budget, so there is nothing to ask. */
  fitsWhole: boolean;
}

/** Returns a ranker that asks Jev, and throws on any failure. */
export function createJevRanker(context: RankerSetup, { local, usage, fitsWhole }: JevOptions): Ranker {
  return async (request) => {
    if (fitsWhole) return { scores: byRank(local.scores, local.scores) };

    using judge = new Judge(request, context, usage);
    const all = toCandidates(request, local.scores);
    const asked =
      context.settings.jevMode === "flat" ? all.sort((a, b) => b.local - a.local) : await prune(all, judge);
    const answers = await judge.score(
      asked.map((candidate) => ({
        id: `c${candidate.chunk.id}`,
        key: () => keyOf(candidate),
        text: () => excerpt(candidate, ITEM_CHARS),
      })),
    );
    usage.blockedChunks = answers.filter((answer) => answer === null).length;

    // What Jev did not score comes last.
    const verdicts = new Float64Array(local.scores.length).fill(-1);
    for (const [at, candidate] of asked.entries()) {
      const answer = answers[at];
      if (answer === undefined) continue;
      const shown = new Set(shownPassages(candidate, ITEM_CHARS));
      for (const passage of candidate.passages) {
        verdicts[passage.index] = (answer ?? REFUSED_SCORE) * (shown.has(passage) ? 1 : UNSEEN_WEIGHT);
      }
    }
    return { scores: byRank(verdicts, local.scores) };
  };
}

/**
 * Scores that fall with rank, by Jev's verdict and then by local score. Its probabilities cannot be used as they are:
 * they tie often, and the packer's mark-down for repeats would then decide alone.
 */
function byRank(verdicts: Float64Array, local: Float64Array): Float64Array {
  const order = [...verdicts.keys()].sort(
    (a, b) => (verdicts[b] ?? 0) - (verdicts[a] ?? 0) || (local[b] ?? 0) - (local[a] ?? 0),
  );
  const scores = new Float64Array(order.length);
  for (const [rank, index] of order.entries()) scores[index] = 1 / Math.sqrt(1 + rank / 4);
  return scores;
}

/** The first of two levels: scores an outline of each segment, and returns the chunks that go on. */
async function prune(all: Candidate[], judge: Judge): Promise<Candidate[]> {
  const segments = toSegments(all).sort((a, b) => bestLocal(b) - bestLocal(a));
  if (segments.length <= MIN_KEPT_SEGMENTS) return all;
  const { most, least, inAll } = OUTLINE_CHARS;
  const chars = Math.max(least, Math.min(most, inAll / all.length));
  const answers = await judge.score(
    segments.map((segment) => ({
      id: `s${segment[0]?.chunk.id}`,
      key: () => hashTexts(...segment.map(keyOf)),
      text: () => segment.map((candidate) => outline(candidate, chars)).join("\n"),
    })),
  );
  const scored = segments.map((segment, at) => ({
    segment,
    score: answers[at] === null ? REFUSED_SCORE : (answers[at] ?? 0),
  }));
  // The sort is stable, so ties stay in local order.
  return survivors(scored.sort((a, b) => b.score - a.score).map(({ segment }) => segment));
}

function keyOf({ chunk }: Candidate): string {
  return hashTexts(itemLabel(chunk), chunk.text);
}

const SEGMENT_CHUNKS = 8;
const KEPT_SHARE = 0.4;
const MIN_KEPT_SEGMENTS = 3;
/** A chunk among the best few by local score, and near enough the best, goes on whatever its segment scored. */
const STRONG_MATCHES = 12;
const STRONG_SHARE_OF_BEST = 0.5;

type Segment = Candidate[];

/** Runs of chunks that start at each user message and after every eight. Earlier ones stay as they are when the transcript grows. */
function toSegments(candidates: readonly Candidate[]): Segment[] {
  const segments: Segment[] = [];
  for (const candidate of candidates) {
    const open = segments.at(-1);
    if (open && open.length < SEGMENT_CHUNKS && !isRequest(candidate.chunk)) open.push(candidate);
    else segments.push([candidate]);
  }
  return segments;
}

function bestLocal(candidates: readonly Candidate[]): number {
  return candidates.reduce((best, { local }) => Math.max(best, local), 0);
}

/** The chunks that go on to be scored one by one, the most promising first, from segments that are ranked best first. */
function survivors(ranked: readonly Segment[]): Candidate[] {
  const kept = ranked.slice(0, Math.max(MIN_KEPT_SEGMENTS, Math.ceil(ranked.length * KEPT_SHARE)));
  const all = ranked.flat();
  const floor = bestLocal(all) * STRONG_SHARE_OF_BEST;
  const strong = all.filter(({ local }) => local > floor).sort((a, b) => b.local - a.local);
  return [...new Set([...strong.slice(0, STRONG_MATCHES), ...kept.flat()])];
}

const CUT = " […] ";

/** A chunk with its passages and their local scores. */
interface Candidate {
  chunk: Chunk;
  passages: CandidatePassage[];
  /** The best local score of any of its passages. */
  local: number;
}

interface CandidatePassage {
  /** Its place among all passages of the transcript. */
  index: number;
  text: string;
  local: number;
}

function toCandidates({ chunks, passages }: RankRequest, localScores: Float64Array): Candidate[] {
  const candidates = chunks.map((chunk): Candidate => ({ chunk, passages: [], local: 0 }));
  passages.forEach(({ chunk, start, end }, index) => {
    const candidate = candidates[chunk];
    const local = localScores[index] ?? 0;
    if (!candidate) return;
    candidate.passages.push({ index, text: candidate.chunk.text.slice(start, end), local });
    candidate.local = Math.max(candidate.local, local);
  });
  return candidates.filter((candidate) => candidate.passages.length > 0);
}

/** The passages that stand for a chunk in `chars` characters, in order: its opening, then the best local matches. */
function shownPassages({ passages }: Candidate, chars: number): CandidatePassage[] {
  const byMerit = [...passages.slice(0, 1), ...passages.slice(1).sort((a, b) => b.local - a.local)];
  let used = 0;
  const shown = byMerit.filter(({ text }) => {
    used += text.length;
    return used <= chars || used === text.length;
  });
  return shown.sort((a, b) => a.index - b.index);
}

/** What Jev reads of a chunk. */
function excerpt(candidate: Candidate, chars: number): string {
  const shown = shownPassages(candidate, chars);
  const texts = shown.map(
    ({ index, text }, at) => (at > 0 && shown[at - 1]?.index !== index - 1 ? CUT : "") + text,
  );
  return `${itemLabel(candidate.chunk)}: ${texts.join("")}`;
}

/** One line for a chunk in a segment's outline: how it opens, and its best local match. */
function outline({ chunk, passages, local }: Candidate, chars: number): string {
  const best = passages.find((passage) => passage.local === local);
  if (!best || best === passages[0]) return `${itemLabel(chunk)}: ${opening(chunk.text, chars)}`;
  return `${itemLabel(chunk)}: ${opening(chunk.text, chars / 4)}${CUT}${opening(best.text, chars * 0.75)}`;
}
