import type { Chunk } from "./chunk.ts";

const LONGEST = 500;
const SHORTEST = LONGEST / 2;

/** Best first: a paragraph, a line, a sentence, a word. */
const BREAKS = ["\n\n", "\n", ". ", "。", " "];

/** A part of a chunk: the unit that is ranked and kept. A chunk's passages add up to its text. */
export interface Passage {
  /** The chunk's index in the list that was split, not its id. */
  chunk: number;
  start: number;
  end: number;
}

/** Every passage of every chunk, in transcript order. */
export function splitPassages(chunks: readonly Chunk[]): Passage[] {
  const passages: Passage[] = [];
  chunks.forEach(({ text }, chunk) => {
    for (let start = 0; start < text.length; ) {
      const end = passageEnd(text, start);
      passages.push({ chunk, start, end });
      start = end;
    }
  });
  return passages;
}

export function passageText(chunks: readonly Chunk[], { chunk, start, end }: Passage): string {
  return chunks[chunk]?.text.slice(start, end) ?? "";
}

function passageEnd(text: string, start: number): number {
  // A short tail stays with the passage before it.
  if (text.length - start <= LONGEST + SHORTEST / 2) return text.length;
  const window = text.slice(start + SHORTEST, start + LONGEST);
  for (const mark of BREAKS) {
    const at = window.lastIndexOf(mark);
    if (at >= 0) return start + SHORTEST + at + mark.length;
  }
  const splitsPair = (text.charCodeAt(start + LONGEST) & 0xfc00) === 0xdc00;
  return start + LONGEST - (splitsPair ? 1 : 0);
}
