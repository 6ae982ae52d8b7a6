// Tells apart what a user says: filler, errands for the parent, and rules that bind any agent.
import { weightOf } from "../system/text.ts";

const ASSENT = `yes yeah yep yup no nope ok okay sure fine good great nice perfect cool right correct thanks thank you
  please pls do it that this go ahead on for continue proceed carry keep going sounds looks lgtm done try again retry
  let lets s option both all the first second one and now next agreed approved alright hmm thx works to me with
  ja nein bitte mach das weiter danke sí si vale dale adelante gracias oui non vas merci sim pode
  да нет ок давай делай спасибо хорошо продолжай`;
/** Assent in the languages that put no spaces between words. A message may join several of these. */
const JOINED_ASSENT =
  /^(?:[好的是对吧行嗯]|可以|继续|谢谢|はい|いいえ|うん|それで|お願い|します|続けて|進めて|ください|ありがとう|了解|です|[네예응ㅇ요]|좋아|계속|진행|해줘?|고마워){1,8}$/;
const ASSENT_WORDS: ReadonlySet<string> = new Set(ASSENT.split(/\s+/));
const SHORT_WEIGHT = 160;

/** Whether a message means nothing without the question before it, as "yes", "a" and "do it" do. */
export function isFiller(text: string): boolean {
  if (text.length > SHORT_WEIGHT) return false;
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.every(
    (word) => /^(?:[a-z]|\d\d?)$/.test(word) || ASSENT_WORDS.has(word) || JOINED_ASSENT.test(word),
  );
}

const ERRAND =
  /(?:^|[,.;!] |\b(?:please|just|now|and|then|you|let'?s|ok|yes) )(?:commit|push|merge|rebase|deploy|publish|ship|delete|(?:open|create|make|raise) (?:a|the) (?:new |draft )?(?:pr|pull request|commit|branch))\b|^\/[\w:-]+$|(?:コミット|プッシュ|マージ|削除)して|(?:커밋|푸시|삭제) ?해|提交|推送|закоммить|запушь|удали/i;

/** Whether a message is only a short order to commit, publish or delete, which a subagent must not carry out. */
export function isErrand(text: string): boolean {
  return (
    text.length <= SHORT_WEIGHT && weightOf(text) <= SHORT_WEIGHT && ERRAND.test(text) && !statesRule(text)
  );
}

const RULE =
  /\b(?:never|always|must(?:n't)?|avoid|(?<!\b(?:i|we|they|you) )(?:do not|don'?t)|should(?: not|n't)|not allowed|make sure|only use|use only|stick to|prefer)\b|(?:^|[.!] )no (?:new|more)\b|不要|必须|禁止|不能|ないで|必ず|禁止|하지 ?마|말고|반드시|никогда|нельзя|всегда|не (?:надо|нужно|трогай|используй|меняй)/i;

/** Whether a text forbids or requires something. */
export function statesRule(text: string): boolean {
  return RULE.test(text);
}
