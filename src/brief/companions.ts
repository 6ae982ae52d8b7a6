// Some passages mislead when they are sent alone. This finds what must go with them.
import { type Chunk, isRequest } from "../conversation/chunk.ts";
import { leadsOn, passageText } from "../conversation/passages.ts";
import type { RankRequest } from "../rank/ranker.ts";
import { isFiller } from "./user-words.ts";

/** Returns a function that gives the indexes of the passages which must be sent with a passage. */
export function companionFinder(request: RankRequest): (index: number) => number[] {
  const { chunks, passages } = request;
  const findLaterRun = laterRunFinder(request);
  const findDenial = denialFinder(request);
  return (index) => {
    const [passage, next] = [passages[index], passages[index + 1]];
    const [chunk, nextChunk] = [chunks[passage?.chunk ?? -1], chunks[next?.chunk ?? -1]];
    if (!passage || !chunk || !nextChunk) return [];
    const text = passageText(chunks, passage);
    const needsNext = chunk === nextChunk ? leadsOn(text) : isAnswered(chunk, text, nextChunk);
    const isClaim = (chunk.role === "assistant" || chunk.role === "report") && CLAIM.test(text);
    const later = isClaim
      ? [findLaterRun(passage.chunk - 1), findDenial(index, text)]
      : [findLaterRun(passage.chunk)];
    return [needsNext ? index + 1 : undefined, ...later].filter((other) => other !== undefined);
  };
}

/** Whether the end of a message asks a question to which the next is the user's bare answer. */
function isAnswered({ role }: Chunk, ending: string, next: Chunk): boolean {
  return role === "assistant" && /[?？]/.test(ending) && isRequest(next) && isFiller(next.text);
}

/** Says that something works, or what the cause is. */
const CLAIM =
  /\b(?:pass(?:es|ed|ing)?|fixed|fixes|works|working|resolved|succeed\w*|green|clean|safe|unused|cause[ds]?|because|due to|comes from|culprit|the (?:problem|issue|bug) is)\b|修正しました|原因|已修复|수정했|원인|исправ|причин/i;
const FAILURE =
  /\bFAIL(?:ED)?\b|\b[1-9]\d* (?:tests? )?fail|^(?:error|panic|fatal|not ok|Traceback|[A-Z]\w{0,40}Error:)(?!\w)/m;
const RETRACTION =
  /\b(?:i was wrong|(?:that|this|it)(?:'s| is| was) (?:wrong|incorrect|not true)|my mistake|turn(?:s|ed) out|correction:|(?:not|n't) the (?:real |root )?(?:cause|problem|issue)|real (?:cause|problem|issue)|still (?:fail|crash|broken|happen)|(?:did|does)(?: not|n't) (?:fix|work|help)|i mis(?:read|took|understood)|scratch that|same (?:error|failure|problem))|直っていません|間違って|还是不行|我错了|여전히|ошиб(?:ся|лась)|не помогло/i;
const ENDING_CHARS = 600;

function isFailedRun({ toolKind, failed, text }: Chunk): boolean {
  return toolKind === "shell" && (failed === true || FAILURE.test(text.slice(-ENDING_CHARS)));
}

/** Returns a function that gives, for the chunk of a command, the end of its last run if that went the other way. */
function laterRunFinder({ chunks, passages }: RankRequest): (chunk: number) => number | undefined {
  const commandOf = ({ text }: Chunk): string => text.slice(0, ENDING_CHARS).split("\n", 1)[0] ?? "";
  const lastRuns = new Map<string, { run: Chunk; ending: number }>();
  passages.forEach(({ chunk, end }, ending) => {
    const run = chunks[chunk];
    if (run?.toolKind === "shell" && end === run.text.length) lastRuns.set(commandOf(run), { run, ending });
  });
  return (index) => {
    const chunk = chunks[index];
    const last = chunk?.toolKind === "shell" ? lastRuns.get(commandOf(chunk)) : undefined;
    return chunk && last && isFailedRun(last.run) !== isFailedRun(chunk) ? last.ending : undefined;
  };
}

const NAME = /\b[a-zA-Z][a-z]{1,40}[A-Z]\w+|\b[a-zA-Z]{1,40}_\w+|\b[\w-]{2,80}\.[a-z]{1,5}\b/g;
/** How many chunks after a claim may deny it by name, and how many without a name. */
const NAMED_REACH = 40;
const BARE_REACH = 4;

/**
 * Returns a function that gives, for a claim, the passage soon after it that speaks against it: a failed command
 * or a retraction, which either names what the claim names or comes within a few steps.
 */
function denialFinder({
  chunks,
  passages,
}: RankRequest): (index: number, claim: string) => number | undefined {
  const denies = new Map<number, boolean>();
  const isDenial = (chunk: Chunk, text: string): boolean =>
    chunk.role === "tool"
      ? isFailedRun(chunk) && (FAILURE.test(text) || chunk.text.endsWith(text))
      : RETRACTION.test(text);
  return (index, claim) => {
    const names = claim.match(NAME) ?? [];
    const from = passages[index]?.chunk ?? 0;
    for (let at = index + 1; ; at++) {
      const passage = passages[at];
      const chunk = passage && chunks[passage.chunk];
      if (!passage || !chunk || passage.chunk > from + NAMED_REACH) return undefined;
      if (passage.chunk === from || (chunk.role === "tool" && chunk.toolKind !== "shell")) continue;
      const text = passageText(chunks, passage);
      if (!denies.getOrInsertComputed(at, () => isDenial(chunk, text))) continue;
      if (passage.chunk <= from + BARE_REACH || names.some((name) => text.includes(name))) return at;
    }
  };
}
