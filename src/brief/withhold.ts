// What a subagent must not be sent, however well it matches its task.
import { type Chunk, isRequest } from "../conversation/chunk.ts";
import { passageText } from "../conversation/passages.ts";
import type { RankRequest } from "../rank/ranker.ts";
import type { Allowance } from "./markers.ts";

export interface Withheld {
  /** Whether the passage with this index may be sent. */
  isAllowed(index: number): boolean;
  /** Whether a text names a path that the task forbids. */
  isForbidden(text: string): boolean;
}

/** Withholds other agents' tasks, earlier verdicts from a reviewer, and all that comes from a forbidden path. */
export function findWithheld({ task, chunks, passages }: RankRequest, style: Allowance["style"]): Withheld {
  const forbidden = forbiddenPaths(task);
  const isForbidden = (text: string): boolean => forbidden.some((path) => path.test(text));
  const verdicts = asksForReview(task) ? findVerdicts(chunks) : new Set<Chunk>();
  // A full brief keeps the tasks of agents from earlier turns, which are part of what happened.
  const siblingsFrom =
    style === "lean"
      ? 0
      : chunks.findLastIndex(
          ({ role, toolKind }) => role !== "report" && role !== "assistant" && toolKind !== "agent",
        );
  const isAllowed = (index: number): boolean => {
    const passage = passages[index];
    const chunk = passage && chunks[passage.chunk];
    if (!passage || !chunk || verdicts.has(chunk)) return false;
    if (chunk.toolKind === "agent" && passage.chunk >= siblingsFrom) return false;
    if (forbidden.length === 0 || isRequest(chunk)) return true;
    const origin = chunk.path ?? (chunk.role === "tool" ? chunk.text.split("\n", 1)[0] : "");
    return !isForbidden(`${origin}\n${passageText(chunks, passage)}`);
  };
  return { isAllowed, isForbidden };
}

const CLAUSE = String.raw`((?:[^.;\n]|\.(?=\S)){1,300})`;
const FORBIDDING = [
  String.raw`\b(?:do not|don'?t|never|must not|should not|avoid|without)\s+(?:\w+(?:,| or) ){0,3}(?:read|open|look|access|consult|inspect|search|view|peek|us(?:e|ing))\w*\b${CLAUSE}`,
  String.raw`\b(?:ignore|exclude|(?:stay|keep) (?:out of|away from))\b${CLAUSE}`,
  String.raw`(\S{1,200}) (?:is|are) (?:off[- ]limits|out of bounds)`,
  `(?:不要(?:读|看|打开)|не (?:читай|открывай))${CLAUSE}`,
  String.raw`(\S{1,200}) ?(?:は|を|[은는을를]) ?(?:読まない|見ない|읽지)`,
].map((source) => new RegExp(source, "gi"));
/** Where a sentence turns from what is forbidden to what is wanted. */
const TURN =
  /\b(?:but|instead|except|only|unless|just|rather)\b|, (?:and )?(?:read|use|look|focus|review|check)\b|\band (?:read|focus|review|check)\b| [-–—] /i;
const PATH = /[\w@.*-]*\/[\w@./*-]*|[\w@*-]*\.[a-z][\w.-]*|[\w-]+(?=`? (?:folder|directory))/gi;

/** Returns a pattern for each path that the task tells its agent not to read. A path not to be changed may still be read. */
function forbiddenPaths(task: string): RegExp[] {
  const clauses = FORBIDDING.flatMap((pattern) =>
    Array.from(task.matchAll(pattern), ([, clause = ""]) => clause),
  );
  return clauses
    .flatMap((clause) => clause.split(TURN, 1)[0]?.match(PATH) ?? [])
    .map((path) => path.replace(/^(?:\.?\/|\*\*\/)+|[/*.]+$/g, ""))
    .filter((path) => path.length > 2)
    .map((path) => {
      const parts = path
        .split(/([/*])/)
        .map((part) => ({ "/": "[\\\\/]", "*": "[\\w.-]{0,100}" })[part] ?? RegExp.escape(part));
      // A bare word is a folder only where a slash follows it.
      return new RegExp(`(?<![\\w.-])${parts.join("")}${/[./]/.test(path) ? "(?![\\w-])" : "[\\\\/]"}`);
    });
}

const INDEPENDENT =
  /\bindependent(?:ly)? (?:\w+ )?(?:review|check|verif|audit|assess|confirm)|second opinion|fresh (?:eyes|look|pair)|独立(?:审查|检查)|независим/i;
const REVIEW =
  /(?:^[\s#*\d.-]{0,12}|[.:] |\bplease |\bis to )(?:re-?)?(?:review|audit|critique|double-check|verify|validate)\b(?! (?:findings|comments|feedback))|\b(?:do|perform|conduct|give) an? [\w -]{0,30}(?:review|audit)\b|\byou are (?:an? |the )?[\w -]{0,30}(?:reviewer|reviewing|auditor)|レビューして|审查|(?:리뷰|검토)해|проведи ревью/im;
const ABOUT_FINDINGS =
  /\b(?:review(?:er)?(?:'?s)?'? (?:findings?|comments?|feedback|found|flagged|raised)|(?:findings?|comments?|issues?) (?:from|of|in) the [\w -]{0,20}review)/i;

/** Whether a task asks for a judgement of its own. One that is about an earlier review's findings needs them. */
function asksForReview(task: string): boolean {
  return INDEPENDENT.test(task) || (REVIEW.test(task) && !ABOUT_FINDINGS.test(task));
}

const VERDICT =
  /\b(?:review(?:ers?|ed|s)?|verdict|lgtm|approved?|audit|no (?:\w+ )?(?:issues|bugs|problems))\b|レビュー|审查|리뷰|ревью/i;
const RELAYED =
  /\b(?:reviewers?|(?:review|audit)s? (?:found|says|said|flagged|came back|approved|results?|summary|findings))\b/i;
const OPENING_CHARS = 400;

/** Finds the reviews that other agents were asked for and gave, and the messages in which the parent passes them on. */
function findVerdicts(chunks: readonly Chunk[]): Set<Chunk> {
  const verdicts = new Set<Chunk>();
  // Reports are not tied to their calls, so any that follows a request for a review in the same turn counts.
  let awaitsReview = false;
  chunks.forEach((chunk, index) => {
    const { role, toolKind, text } = chunk;
    const before = chunks[index - 1];
    if (isRequest(chunk)) awaitsReview = false;
    if (toolKind === "agent" && REVIEW.test(text.slice(0, OPENING_CHARS))) {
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
