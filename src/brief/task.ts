// What a task's own words say about its brief.
import type { AgentSettings } from "../config/settings.ts";
import { contextFilterBriefStart } from "../predecessors/context-filter.ts";
import { countTokens } from "../system/text.ts";
import { findFrame } from "./render.ts";

const LONG_TASK_CHARS = 1000;
const LONG_TASK_SHARE = 1 / 4;

const NO_CONTEXT = /\[no-context\]/i;
const BUDGET = /\[context-budget:[ \t]{0,8}(\d[\d,_]{0,14})[ \t]{0,8}\]/i;

export function wantsNoContext(prompt: string): boolean {
  return NO_CONTEXT.test(prompt);
}

/** Where the brief starts in a prompt that has one, subrief's or its predecessor's; else -1. */
export function briefStart(prompt: string): number {
  return findFrame(prompt)?.start ?? contextFilterBriefStart(prompt);
}

export function hasBrief(prompt: string): boolean {
  return briefStart(prompt) >= 0;
}

/** How much a brief may take, and whether it is to take all of that. */
export interface Allowance {
  budget: number;
  style: AgentSettings["briefStyle"];
}

/**
 * Returns a task's allowance. A budget that the task names, or that is `given`, asks for a full brief.
 * A long task brings its own background, so its full brief gets less of the configured budget.
 */
export function allowanceFor(
  task: string,
  { contextBudget, briefStyle: style }: Pick<AgentSettings, "contextBudget" | "briefStyle">,
  given?: number,
): Allowance {
  const digits = BUDGET.exec(task)?.[1];
  const named = digits === undefined ? given : Number(digits.replace(/\D/g, ""));
  if (named !== undefined) return { budget: named, style: "full" };
  const share = style === "full" && task.length > LONG_TASK_CHARS ? LONG_TASK_SHARE : 1;
  return { budget: Math.floor(contextBudget * share), style };
}

const SEARCHED_TASK_CHARS = 30_000;

/** Returns a task as it is matched against the conversation: redacted, and without its budget markers. */
export function searchedTask(task: string, clean: (text: string) => string): string {
  const bare = task.replace(/\[(?:context|report)-budget:[^\]\n]{0,40}\]/gi, " ");
  return clean(bare).slice(0, SEARCHED_TASK_CHARS).toWellFormed();
}

/** A task of up to this many tokens has no room for its own background. */
const TERSE_TOKENS = 100;

export function isTerse(task: string): boolean {
  return countTokens(task.trim()) <= TERSE_TOKENS;
}

/** Ways of naming something by its place in the conversation. "The file that I wrote" is not one: that is on the disk. */
const POINTS_BACK = new RegExp(
  [
    String.raw`\bthe user (?:has |had |just )?(?:asked|said|told|decided|wanted|approved|chose|picked|gave|agreed|rejected|mentioned|described|pasted)\b`,
    String.raw`\b(?:we|i)(?:['’]ve| have)? just \w+|\bwe(?:['’]ve been| have been| were) \w+ing\b|\b(?:we|as|was|were|the) (?:discussed|agreed|decided|chose|settled)\b`,
    String.raw`\b(?:this|our|the) (?:whole )?(?:conversation|discussion)\b(?! [a-z]+(?<!above|for|and|so)\b)|\b(?:in|of|for|from|during) (?:this|our) session\b`,
    String.raw`\b(?:from|\w+ed|saw|ran|hit|found) earlier\b|\b(?:identified|discussed|agreed|diagnosed|proposed) (?:above|before|previously)\b|\b(?:from|as) before[.,;]`,
    String.raw`\b(?:my|our) (?:(?:earlier|previous|last) \w+|proposal|decision|diagnosis)\b|\b(?:vorhin|besprochen|acabamos de|acordamos|comme convenu)`,
    "刚才|刚刚|我们之前|本次对话|さっき|先ほど|話し合った|この会話|방금|아까|논의한|이번 대화|только что|мы (?:уже |ранее )?(?:обсу|решили|договорились|нашли)",
  ].join("|"),
  "i",
);

const CODE_BLOCK = /```[^`]*(?:`{1,2}[^`]+)*```/g;

/** Returns a task without its blocks of code, whose comments are not orders to its agent. */
export function proseOf(task: string): string {
  return task.replace(CODE_BLOCK, " ");
}

/** A task that opens with the very command to run. */
const COMMAND =
  /^(?:[^`]{0,120}?(?:[.,:\n]|\b(?:please|just|and|then|to))\s+)?(?:run|execute)\b(?:[^.\n]{0,40}(?::\s|`)| (?:this|the following) )/i;

/** A task that does nothing but dictate its answer, as a test of delegation does. */
const DICTATES_ANSWER =
  /^(?:just |please )?(?:reply|respond|answer|say|output|return)(?: back| with| only| just| exactly)*:? (?:the (?:single |exact )?(?:word|text|string):? \S+|["'“`][^"'”`\n]{1,80}["'”`])(?:,? and nothing else)?[.!]?$/i;

/** Signs that a task is complete: a list of steps, a block of code, a full address, or an order to search. */
const SPELLED_OUT =
  /^\s*(?:\d+[.)]|[-*]) .*\n\s*(?:\d+[.)]|[-*]) |```|https?:\/\/|(?:^|\s)\/(?:[\w.-]+\/){3}|\bweb search\b|^(?:search|explore|look up|find (?:all|every|and read))\b/im;

/** A path, a file's name, an identifier, or anything in backticks. */
const NAME =
  /[\w.-]{1,80}\/[\w./-]{0,200}[/.]\w*|\b[\w-]{2,80}\.[a-z]{1,5}\b|\b[a-zA-Z][a-z]{1,40}[A-Z]\w+|\b[a-zA-Z]{1,40}_\w+|`[^`\n]{1,200}`/g;
const FEW_NAMES = 4;
/** An opening that sends the agent to see for itself, or asks it a question. */
const SENDS_TO_LOOK =
  /\b(?:find(?! (?:out|why|the cause))|search|explore|research|investigate|analy[sz]e|understand)\b|(?:^|[.,] )\W{0,4}(?:look|read)\b|[?？]|調査して/i;
const OPENING_CHARS = 200;

/**
 * Whether a task needs the conversation in order to be understood. It does if it points back at it, if it is terse
 * and does not spell its work out, or if for all its length it names hardly anything and orders no search or review.
 */
export function isDependent(whole: string): boolean {
  const task = whole.trim();
  const prose = proseOf(task);
  if (POINTS_BACK.test(prose)) return true;
  // A list that comes later in a long task is as often one of rules, or of the parts of the answer.
  const opening = isTerse(task) ? task : (task.split(/\n\s*\n/, 1)[0] ?? "");
  if ([SPELLED_OUT, COMMAND, DICTATES_ANSWER].some((sign) => sign.test(opening))) return false;
  if (isTerse(task)) return true;
  if (prose !== task || COMMAND.test(task) || new Set(task.match(NAME)).size > FEW_NAMES) return false;
  return !REVIEW.test(task) && !SENDS_TO_LOOK.test(task.slice(0, OPENING_CHARS));
}

const AUTHOR =
  "(?:(?:sub-?)?agent|teammate|explor(?:er?|ation)|review(?:er)?|research(?:er)?|planner|audit(?:or)?|investigat(?:or|ion)|analy(?:st|sis))";
const THE = String.raw`\b(?:the|that|both|those|(?:the )?(?:two|three)) (?:[\w-]+ ){0,2}?`;
const FINDINGS =
  "(?:report|finding|result|recommendation|suggestion|comment|feedback|conclusion|note|plan)s?";

/** Ways of speaking of what another agent has reported. "Report your findings" is about the task's own report. */
const MENTIONS_REPORT = new RegExp(
  [
    String.raw`(?:\w+ (?:what|whatever|everything) )?${THE}${AUTHOR}s? (?:has |have |just )?(?:found|reported|said|flagged|raised|identified|recommended|suggested|proposed|listed|discovered|uncovered|spotted|noted|concluded|described|learn(?:ed|t)|wrote|turned up|came up with)\b`,
    String.raw`(?:\w+ )?${THE}${AUTHOR}(?:(?:['’]s|s['’])(?: [\w-]+)?)? ${FINDINGS}\b`,
    String.raw`(?:\w+ )?\b(?:${FINDINGS}|issues?|(?:found|flagged|raised|identified)) (?:from|of|by|in) ${THE}${AUTHOR}s?\b(?! [a-z]+(?<!and|to|in|above|about|on|for)\b)`,
    String.raw`\b(?:implement|apply|address|fix|follow|act on|based on|according to) (?:the|that|those|its|their) (?:(?:earlier|previous|last) )?(?:report|findings)\b(?! [a-z]+(?<!and|to|in|above|about|on|for)\b)|\bthe (?:earlier|previous|last|saved) report\b`,
    "根据(?:调查|探索|审查)(?:结果|报告)|(?:調査|レビュー)(?:結果|報告)(?:に基づ|を(?:もと|元|踏まえ))|(?:조사|리뷰) ?결과(?:에 따라|를 바탕)|(?:наш[её]л|отч[её]ту) (?:агент|исследовател|ревьюер)",
  ].join("|"),
  "i",
);

/** Returns the words with which a task speaks of another agent's report, such as "what the explorer found". */
export function reportMention(task: string): string | undefined {
  return MENTIONS_REPORT.exec(proseOf(task))?.[0];
}

const REVIEW = new RegExp(
  [
    String.raw`(?:^[\s#*\d.-]{0,12}|[.:] |\b(?:please|you|is to|you to) )(?:re-?)?(?:review|audit|critique|(?:double|sanity)[- ]check|look over|assess whether)\b(?! (?:findings|comments|feedback))`,
    String.raw`^[\s#*]{0,12}(?:code|security|design|peer) (?:review|audit)\b`,
    String.raw`\b(?:do|perform|conduct|give|need|want) an? [\w -]{0,30}(?:review|audit)\b|\b(?:you are|you're|act as) [\w -]{0,34}(?:reviewer|reviewing|auditor)`,
    String.raw`\bcheck [^.\n]{0,80}\bfor (?:bugs|mistakes|correctness|regressions)|\bcritical look\b|^(?:überprüfe|revisa|relis) `,
    String.raw`\bindependent(?:ly)? (?:\w+ )?(?:review|check|verif|audit|assess|confirm|evaluat|judg)|second (?:opinion|look|pair)|fresh (?:eyes|look|pair)`,
    "独立检查|независим|レビュー(?:して|を)|审查|评审|(?:리뷰|검토)해|(?:проведи|сделай) ревью|^проверь ",
  ].join("|"),
  "im",
);
const VERIFY = /(?:^[\s#*\d.-]{0,12}|[.:] |\bplease |\bis to )(?:re-?)?(?:verify|validate)\b/im;

/** Whether a task orders a review. In a task that orders a change, "verify" is only a step of that work. */
export function ordersReview(task: string): boolean {
  return REVIEW.test(task) || (VERIFY.test(task) && !ordersChange(task));
}

const CHANGING =
  "edit|modify|updat|fix|implement|add|remov|replac|renam|refactor|rewrit|creat|writ|address|mov|delet";
const LOOKING =
  "review|explor|find|search|read|look|analy[sz]|research|investigat|understand|check|design|plan|compar|verify";
const ORDER = new RegExp(
  String.raw`(?:^|[.:*]\s|\b(?:you are|need to|please) )\W{0,12}(?:(${CHANGING})|${LOOKING})(?:e|ing)?\b`,
  "im",
);

/** Whether the first order in a task is to change something, and not to look at it. */
export function ordersChange(task: string): boolean {
  return ORDER.exec(task)?.[1] !== undefined;
}
