// Some passages mislead when they are sent alone. This finds what must go with them.
import { type Chunk, isRequest } from "../conversation/chunk.ts";
import { leadsOn, passageText } from "../conversation/passages.ts";
import type { RankRequest } from "../rank/ranker.ts";
import { isFiller } from "./user-words.ts";

/** Returns a function that gives the indexes of the passages which must be sent with a passage. */
export function companionFinder(request: RankRequest): (index: number) => number[] {
  const { chunks, passages } = request;
  return (index) => {
    const [passage, next] = [passages[index], passages[index + 1]];
    const [chunk, nextChunk] = [chunks[passage?.chunk ?? -1], chunks[next?.chunk ?? -1]];
    if (!passage || !chunk || !nextChunk) return [];
    const text = passageText(chunks, passage);
    const needsNext = chunk === nextChunk ? leadsOn(text) : isAnswered(chunk, text, nextChunk);
    return needsNext ? [index + 1] : [];
  };
}

/** Whether the end of a message asks a question to which the next is the user's bare answer. */
function isAnswered({ role }: Chunk, ending: string, next: Chunk): boolean {
  return role === "assistant" && /[?？]/.test(ending) && isRequest(next) && isFiller(next.text);
}
