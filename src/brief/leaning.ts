// Whether a task leans on its conversation or stands alone, judged by the task's own words.
import { countTokens } from "../system/text.ts";

/** A task of up to this many tokens has no room for its own background. */
const TERSE_TOKENS = 100;

const PAST = String.raw`(?:\w{2,}(?<!ne|proce|spe)ed|did|made|found|saw|hit|ran|wrote|built|chose|took|got|left|had|broke|said|told|gave|set up|went)`;

/** Ways of naming something by its place in the conversation, which the subagent has not seen. */
const POINTS_BACK = new RegExp(
  [
    // "What the user decided". In other sentences the user is often the user of the product.
    String.raw`\bthe user (?:has |had |just )?(?:asked|said|told|decided|wanted|approved|chose|picked|gave|agreed|rejected|mentioned|described|listed|pasted|signed off|settled|insisted|stated|showed|shared)\b`,
    // "The fix we just made". A clause that opens with "We added" goes on to say what.
    String.raw`(?<![.:!?*\n-]\s{0,4}|^|\b(?:if|when|since|because|and|but|so|then|as|can|should|could) )\b(?:we|i)(?:'ve| have| had)?(?: just| already| finally)? ${PAST}\b`,
    String.raw`\b(?:we|i)(?:'ve| have)? just \w+|\bas (?:we|i) ${PAST}\b|\b(?:as|was|were|finally) (?:discussed|agreed|decided)\b`,
    String.raw`\b(?:this|our|the whole|the parent|today's) (?:whole )?(?:conversation|discussion|chat)\b|\b(?:in|of|for|from|during) (?:this|our|today's) (?:whole )?session\b`,
    String.raw`\b(?:from|\w+ed|saw|ran|hit|found) earlier\b|(?:^|[.\n] ?)earlier\b|\bthe earlier \w+|\ba (?:moment|minute|while) ago\b`,
    String.raw`\bwe(?:'ve been| have been| were) \w+ing\b|\b(?:was|were|been) just ${PAST}\b|\b(?:made|done|found|learned|tried|work|changes) so far\b`,
    // "The bug identified above". What is listed, shown or described above is mostly in the task itself.
    String.raw`\b(?:identified|discussed|agreed|diagnosed|found|proposed) (?:above|before|previously)\b|\b(?:stated|mentioned|described) previously\b`,
    String.raw`\bpreviously (?:identified|discussed|agreed|mentioned|proposed)\b|\b(?:from|as) before[.,;]|\bthe (?:aforementioned|agreed)\b`,
    String.raw`\b(?:my|our) (?:(?:earlier|previous|last) \w+|proposal|decision|diagnosis)\b|\bfrom the (?:last|previous) (?:\w+ )?(?:run|attempt|turn)\b|\b(?:see|from|in) the conversation(?: above| so far| for|[.,;])`,
    String.raw`\b(?:vorhin|besprochen\w*|acabamos de|discutimos|hablamos|acordamos|combinamos|(?:venons|vient) de|avons (?:parl|discut|décid|trouv)\w*|comme convenu|tout à l'heure)`,
    "刚才|刚刚|我们之前|本次对话|这次会话|(?:之前|前面)(?:讨论|说|提到)|さっき|先ほど|先程|話し合った|この会話|これまでに|방금|아까|앞서|논의한|이번 대화",
    "только что|мы (?:уже |ранее )?(?:обсу|решили|договорились|нашли|сделали|выбрали|исправили)",
  ].join("|"),
  "i",
);

const CODE_BLOCK = /```[^`]*(?:`{1,2}[^`]+)*```/g;

/** A task that opens with the very command to run. */
const COMMAND = /^[^`]{0,120}?\b(?:run|execute)\b(?:[^.\n]{0,40}(?::\s|`)| (?:this|the following) )/i;

/** A task that does nothing but dictate its answer, as a test of delegation does. */
const DICTATES_ANSWER =
  /^(?:just |please )?(?:reply|respond|answer|say|output|return)(?: back| with| only| just| exactly)*:? (?:the (?:single |exact )?(?:word|text|string):? \S+|["'“`][^"'”`\n]{1,80}["'”`])(?:,? and nothing else)?[.!]?$/i;

/** Signs that a short task is complete: a list of steps, a block of code, a full address, or an order to search. */
const SPELLED_OUT =
  /^\s*(?:\d+[.)]|[-*]) .*\n\s*(?:\d+[.)]|[-*]) |```|https?:\/\/|(?:^|\s)\/(?:[\w.-]+\/){3}|\bweb search\b|^(?:search|explore|look up|find (?:all|every|and read))\b/im;

/** A path, a file's name, an identifier, or anything in backticks. */
const NAME =
  /[\w.-]{1,80}\/[\w./-]{0,200}[/.]\w*|\b[\w-]{2,80}\.[a-z]{1,5}\b|\b[a-zA-Z][a-z]{1,40}[A-Z]\w+|\b[a-zA-Z]{1,40}_\w+|`[^`\n]{1,200}`/g;
const FEW_NAMES = 4;
/** An opening that sends the agent to see for itself. */
const SENDS_TO_LOOK =
  /(?:^|[.,] )\W{0,4}(?:find(?! (?:out|why|the cause))|search|explore|research|investigate|analy[sz]e|look|read|review the (?:code|\w+\(\)))|need to understand|web search|調査して/i;
const OPENING_CHARS = 150;

/**
 * Whether a task needs the conversation in order to be understood. It does if it points back at it, if it is
 * terse and does not spell its work out, or if for all its length it names hardly anything and orders no search.
 */
export function leansOnConversation(whole: string): boolean {
  const task = whole.trim();
  const prose = task.replace(CODE_BLOCK, " ");
  if (POINTS_BACK.test(prose.replaceAll("’", "'"))) return true;
  if (countTokens(task) <= TERSE_TOKENS)
    return ![SPELLED_OUT, COMMAND, DICTATES_ANSWER].some((sign) => sign.test(task));
  const bringsCode = prose !== task || COMMAND.test(task);
  return (
    !bringsCode &&
    new Set(task.match(NAME)).size <= FEW_NAMES &&
    !SENDS_TO_LOOK.test(task.slice(0, OPENING_CHARS))
  );
}
