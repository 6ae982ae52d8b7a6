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

/** A heading, a line that ends in a colon, or the opening of a block of code. */
const LEAD_IN = /^#{1,6} |^\s*```\w|[:：]\**$/;

/** Whether a text's last line leads up to the next, so that a cut there would hide the point. */
function leadsOn(text: string): boolean {
  const trimmed = text.trimEnd();
  const lineStart = trimmed.lastIndexOf("\n") + 1;
  const line = trimmed.slice(lineStart);
  return LEAD_IN.test(line) || (line === "```" && trimmed.slice(0, lineStart).trimEnd().endsWith(":"));
}

function passageEnd(text: string, start: number): number {
  // A short tail stays with the passage before it.
  if (text.length - start <= LONGEST + SHORTEST / 2) return text.length;
  const window = text.slice(start + SHORTEST, start + LONGEST);
  for (const mark of BREAKS) {
    for (let at = window.lastIndexOf(mark); at >= 0; at = at > 0 ? window.lastIndexOf(mark, at - 1) : -1) {
      const end = start + SHORTEST + at + mark.length;
      if (!leadsOn(text.slice(start, end))) return end;
    }
  }
  const splitsPair = (text.charCodeAt(start + LONGEST) & 0xfc00) === 0xdc00;
  return start + LONGEST - (splitsPair ? 1 : 0);
}
