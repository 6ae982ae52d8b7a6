// Whether a task leans on its conversation or stands alone, judged by the task's own words.
import { countTokens } from "../system/text.ts";

/** A task of up to this many tokens has no room for its own background. */
const TERSE_TOKENS = 100;

const PAST = String.raw`(?:\w{2,}(?<!ne|proce|spe)ed|did|made|found|saw|hit|ran|wrote|built|chose|took|got|left|had|broke|said|told|gave|set up|went)`;

/** Ways of naming something by its place in the conversation, which the subagent has not seen. */
const POINTS_BACK = new RegExp(
  [
    // "The fix we just made", "what the user decided". A clause that opens with "We added" goes on to say what.
    String.raw`(?<![.:!?*\n-]\s{0,4}|^|\b(?:if|when|since|because|and|but|so) )\b(?:we|i|the user)(?:'ve| have| has| had)?(?: just| already| finally)? ${PAST}\b`,
    String.raw`\b(?:we|i)(?:'ve| have)? just \w+|\b(?:as|was|were|finally) (?:discussed|agreed|decided)\b`,
    String.raw`\b(?:this|our|the whole|the parent|today's) (?:whole )?(?:conversation|discussion|chat)\b|\b(?:in|of|for|from|during) (?:this|our|today's) (?:whole )?session\b`,
    String.raw`\b(?:from|\w+ed|saw|ran|hit|found) earlier\b|(?:^|[.\n] ?)earlier\b|\bthe earlier \w+|\ba (?:moment|minute|while) ago\b`,
    "刚才|刚刚|我们之前|本次对话|这次会话|之前(?:讨论|说|提到)|さっき|先ほど|この会話|これまでに|방금|아까|이번 대화|только что|мы (?:обсуждали|решили|договорились)",
  ].join("|"),
  "i",
);

const CODE_BLOCK = /```[^`]*(?:`{1,2}[^`]+)*```/g;

/** Signs that a short task is complete: a list of steps, a command to run, a full address, or an order to search. */
const SPELLED_OUT =
  /^\s*(?:\d+[.)]|[-*]) .*\n\s*(?:\d+[.)]|[-*]) |```|\b(?:run|execute)\b[^.\n]{0,30}(?::\s|`)|https?:\/\/|(?:^|\s)\/(?:[\w.-]+\/){3}|\bweb search\b|^(?:search|explore|look up|find (?:all|every|and read))\b/im;

/**
 * Whether a task needs the conversation in order to be understood: it points back at it, or it is terse
 * and does not spell its work out.
 */
export function leansOnConversation(whole: string): boolean {
  const task = whole.trim();
  if (POINTS_BACK.test(task.replace(CODE_BLOCK, " "))) return true;
  return countTokens(task) <= TERSE_TOKENS && !SPELLED_OUT.test(task);
}
