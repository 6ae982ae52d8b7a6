import type { Chunk } from "../../conversation/chunk.ts";
import type { RankRequest } from "../ranker.ts";

const CUT = " […] ";

/** A chunk with its passages and their local scores. */
export interface Candidate {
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

export function toCandidates({ chunks, passages }: RankRequest, localScores: Float64Array): Candidate[] {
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
export function shownPassages({ passages }: Candidate, chars: number): CandidatePassage[] {
  const byMerit = [...passages.slice(0, 1), ...passages.slice(1).sort((a, b) => b.local - a.local)];
  let used = 0;
  const shown = byMerit.filter(({ text }) => {
    used += text.length;
    return used <= chars || used === text.length;
  });
  return shown.sort((a, b) => a.index - b.index);
}

/** What Jev reads of a chunk. */
export function excerpt(candidate: Candidate, chars: number): string {
  const shown = shownPassages(candidate, chars);
  const texts = shown.map(
    ({ index, text }, at) => (at > 0 && shown[at - 1]?.index !== index - 1 ? CUT : "") + text,
  );
  return `${itemLabel(candidate.chunk)}: ${texts.join("")}`;
}

/** One line for a chunk in a segment's outline: how it opens, and its best local match. */
export function outline({ chunk, passages, local }: Candidate, chars: number): string {
  const best = passages.find((passage) => passage.local === local);
  if (!best || best === passages[0]) return `${itemLabel(chunk)}: ${opening(chunk.text, chars)}`;
  return `${itemLabel(chunk)}: ${opening(chunk.text, chars / 4)}${CUT}${opening(best.text, chars * 0.75)}`;
}

export function itemLabel({ role, tool, path }: Chunk): string {
  return [tool ?? role, path].filter(Boolean).join(" ").slice(0, 160);
}

/** The first `chars` characters, on one line. */
export function opening(text: string, chars: number): string {
  return text
    .slice(0, 2 * chars)
    .replace(/\s+/g, " ")
    .trim()
    .slice(0, chars);
}
