// What simple selectors reach on the same chunks, with the same labels and frame.

import { Draft } from "../../../src/brief/draft.ts";
import type { Source } from "../../../src/brief/load-source.ts";
import { frameWeight, renderBrief } from "../../../src/brief/render.ts";
import { type Chunk, isRequest } from "../../../src/conversation/chunk.ts";
import { CHARS_PER_TOKEN } from "../../../src/system/text.ts";

const [K1, B] = [1.2, 0.75];

/** The end of the conversation. */
export function latestText({ chunks, passages }: Source, budget: number): string {
  const draft = new Draft(chunks, passages);
  const room = roomIn(budget);
  [...passages.keys()].reverse().every((index) => draft.add([index], room));
  return renderBrief(chunks, draft.passages(), { notes: [] });
}

/** The user's messages within a quarter of the budget, then whole chunks by textbook BM25. */
export function wholeChunks({ chunks }: Source, task: string, budget: number): string {
  const wholes = chunks.map(({ text }, chunk) => ({ chunk, start: 0, end: text.length }));
  const room = roomIn(budget);
  const draft = new Draft(chunks, wholes);
  const scores = bm25(chunks, task);
  const order = [...chunks.entries()].sort(([a], [b]) => (scores[b] ?? 0) - (scores[a] ?? 0));
  for (const [index, chunk] of order) if (isRequest(chunk)) draft.add([index], room / 4);
  for (const [index] of order) draft.add([index], room);
  return renderBrief(chunks, draft.passages(), { notes: [] });
}

const counted = new WeakMap<Chunk, Map<string, number>>();

function bm25(chunks: readonly Chunk[], task: string): number[] {
  const counts = chunks.map((chunk) =>
    counted.getOrInsertComputed(chunk, () => countWords(`${chunk.path ?? ""} ${chunk.text}`)),
  );
  const meanLength = chunks.reduce((sum, chunk) => sum + chunk.text.length, 0) / chunks.length;
  const rarities = [...countWords(task).keys()].map((word) => {
    const holders = counts.filter((count) => count.has(word)).length;
    return { word, rarity: Math.log(1 + (chunks.length - holders + 0.5) / (holders + 0.5)) };
  });
  return chunks.map(({ text }, index) =>
    rarities.reduce((sum, { word, rarity }) => {
      const count = counts[index]?.get(word) ?? 0;
      return sum + (rarity * count) / (count + K1 * (1 - B + (B * text.length) / meanLength));
    }, 0),
  );
}

function countWords(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const word of text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [])
    counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}

function roomIn(budget: number): number {
  return budget * CHARS_PER_TOKEN - frameWeight({ notes: [] });
}
