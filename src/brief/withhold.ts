// What a subagent must not be sent, however well it matches its task.
import { type Chunk, isRequest } from "../conversation/chunk.ts";
import { ordersChange } from "../conversation/file-changes.ts";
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
    // A command names the folder that it enters without a slash.
    return !isForbidden(
      `${origin?.replace(/\b(?:cd|ls) [\w./-]{1,200}/g, "$&/")}\n${passageText(chunks, passage)}`,
    );
  };
  return { isAllowed, isForbidden };
}

/** The rest of a sentence, or the list that it introduces. */
const CLAUSE = String.raw`((?:[^.;。\n]|\.(?=\S)|(?<=:)\n|\n(?=[ \t]{0,8}[-*] \S{1,200}(?:\n|$))){1,300})`;
const NOT = `(?:(?:do|must|should|may|can)(?: ?not|n?['’]?t)|never|avoid|no|refrain from|(?:not (?:allowed|permitted)|forbidden) to)`;
const LOOK = `(?:(?:read|open|look|access|consult|inspect|search|grep|view|peek|brows|explor|examin)(?:e|ing)?|go into|rely on)`;
/** A path that is the verb's own object. "Ignore whitespace in a.ts" forbids nothing. */
const OBJECT = String.raw`(?! (?!(?:any|every)thing|files?\b|the (?:files|contents))(?:[a-z]+ ){1,3}(?:in|of|for|to|from|on|when) )${CLAUSE}`;
const FORBIDDING = [
  String.raw`\b${NOT}(?:, [\w ]{1,30},)?\s+(?:\w+(?:,| or) ){0,3}(?:or )?${LOOK}\b${CLAUSE}`,
  // After another negation, "without reading" demands the reading.
  String.raw`\bwithout(?<!\b${NOT} [^.\n]{0,100}) ${LOOK}\b${CLAUSE}`,
  String.raw`\b(?:(?:${NOT}|without) us(?:e|ing)|ignore|exclude|skip|(?:every|any)(?:where|thing) except)\b${OBJECT}`,
  String.raw`\b(?:(?:stay|keep) (?:out of|away from)\b|(?:forbidden|off[- ]limits)(?: paths| files)?:)${CLAUSE}`,
  String.raw`(?<!\S)(\S{1,200}(?: folder| directory)?) (?:(?:is|are) (?:off[- ]limits|out of bounds|forbidden)|${NOT} be (?:read|opened|consulted))`,
  `(?:(?:不要|禁止|不得|别)(?:读|看|查看|打开|访问)|не (?:читай|открывай|смотри|заглядывай)|(?:lies|öffne) nicht|no (?:leas|abras)|ne lis(?:ez)? pas)${CLAUSE}`,
  `([!-~]{1,200}) ?(?:配下|以下|フォルダ|ディレクトリ|폴더)?(?:は|を|[은는을를]) ?(?:読まない|見ない|開かない|参照しない|읽지|보지)`,
].map((source) => new RegExp(source, "gi"));
/** Where a sentence turns from what is forbidden to what is wanted. */
const TURN =
  /\b(?:but|instead|except|only|unless|just|rather)\b|, (?:and )?(?:read|use|look|focus|review|check)\b|\band (?:read|focus|review|check)\b| [-–—] /i;
const PATH =
  /[\w@.*-]*\/[\w@./*-]*|[\w@*-]*\.[a-z][\w.-]*|\b(?!the )[\w-]+(?=`? (?:folder|directory))|(?<=(?:folder|directory) `)[\w-]+(?=`)/gi;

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
  /\bindependent(?:ly)? (?:\w+ )?(?:review|check|verif|audit|assess|confirm|evaluat|judg)|second (?:opinion|look|pair)|fresh (?:eyes|look|pair)|独立(?:审查|检查)|независим/i;
const REVIEW = new RegExp(
  [
    String.raw`(?:^[\s#*\d.-]{0,12}|[.:] |\b(?:please|you|is to|you to) )(?:re-?)?(?:review|audit|critique|(?:double|sanity)[- ]check|look over|assess whether)\b(?! (?:findings|comments|feedback))`,
    String.raw`^[\s#*]{0,12}(?:code|security|design|peer) (?:review|audit)\b`,
    String.raw`\b(?:do|perform|conduct|give|need|want) an? [\w -]{0,30}(?:review|audit)\b|\b(?:you are|you're|act as) [\w -]{0,34}(?:reviewer|reviewing|auditor)`,
    String.raw`\bcheck [^.\n]{0,80}\bfor (?:bugs|mistakes|correctness|regressions)|\bcritical look\b|^(?:überprüfe|revisa|relis) `,
    "レビュー(?:して|を)|审查|评审|(?:리뷰|검토)해|(?:проведи|сделай) ревью|^проверь ",
  ].join("|"),
  "im",
);
const VERIFY = /(?:^[\s#*\d.-]{0,12}|[.:] |\bplease |\bis to )(?:re-?)?(?:verify|validate)\b/im;
const ABOUT_FINDINGS =
  /\b(?:review(?:er)?(?:'?s)?'? (?:findings?|comments?|feedback|found|flagged|raised)|(?:findings?|comments?|issues?) (?:from|of|in) the [\w -]{0,20}review)/i;

/** Whether a task asks for a judgement of its own. One that is about an earlier review's findings needs them. */
function asksForReview(task: string): boolean {
  return INDEPENDENT.test(task) || (ordersReview(task) && !ABOUT_FINDINGS.test(task));
}

/** Whether a task orders a review. In a task that orders a change, "verify" is only a step of that work. */
function ordersReview(task: string): boolean {
  return REVIEW.test(task) || (VERIFY.test(task) && !ordersChange(task));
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
