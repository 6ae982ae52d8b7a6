import { looksLikePassword, looksRandom } from "./looks.ts";
import { allMatches, endOf, matchesAt, type Span } from "./span.ts";

const LINE_CHARS = 160;
/** A quoted argument that has a digit and no space. */
const ARGUMENT =
  /["'](?=[!#-&(-~]{8})(?<=[(,] ?b?["'])(?=[!#-&(-~]{0,40}\d)([!#-&(-~]{8,200})(?=["'](?:\.\w{1,12}\(\))? ?[,)])/g;
/** The arguments between a call's bracket and the one that is judged. */
const EARLIER = String.raw`(?:[^()]|\([^()]*\))*`;
/** A call that takes a password: after an account, as the thing to hash, or to wrap it for a secret's name. */
const TAKES_PASSWORD = new RegExp(
  [
    String.raw`(?:log_?in\w*|sign_?(?:in|up)\w*|auth(?:enticate)?|credentials?|(?:create|add)\w*user)\(${EARLIER}["'], ?`,
    String.raw`(?:connect(?:ion)?|PDO|mysqli|Sequelize)\(${EARLIER}, ?["'][\w.@-]+["'], ?`,
    String.raw`(?:(?:bcrypt|argon2|password_?\w*)\.(?:hash|compare|verify|check|encode)\w*|password_hash)\(`,
    String.raw`(?:password|passwd|secret)["']? ?(?::?=|:) ?(?:new )?(?![\w.:()]*(?:get|env|find|query|read|load|fetch|locat|ref|select))[\w.:]+(?:\(\)[\w.:]+)?\(`,
  ]
    .map((call) => `${call}b?["']$`)
    .join("|"),
  "i",
);
/** A call that takes a key. Only a long random argument counts there. */
const TAKES_KEY = new RegExp(
  String.raw`(?:jwt\.\w+|hmac(?:\.new)?|Fernet|cipher(?:iv)?|(?<!get\w*)client)\(${EARLIER}["']$`,
  "i",
);
const RANDOM_RUN = /^[\w+/-]{24,}={0,2}$/;
const UUID = /^[\da-f]{8}-[\da-f]{4}-/i;

/** The word after a slash that stands alone. */
const AFTER_SLASH = /\/(?<= \/) [`"'*]{0,2}([!#-&(-)+-_a-~]{8,64}?)(?=[`"'*]{0,2}[.,;)]?(?:\s|\\n|$))/y;
/** An address or a usual account's name, or any name in a line that speaks of logging in. */
const ACCOUNT =
  /(?:@[\w.-]+\.[a-z]{2,}|(?<![\w/-])(?:admin|root)|(?:\blog ?in|\bsign ?in|\baccount|\bpw\b|\bcred)[^/]{0,60}[a-z]\w*)[`"'*]{0,2} \/ [`"'*]{0,2}$/i;

/** Finds passwords and keys that no name marks: an argument of a call that logs in, and `account / password`. */
export function findLogins(text: string, found: Span[]): void {
  const take = (match: RegExpExecArray, lead: RegExp): void => {
    const start = endOf(match) - (match[1]?.length ?? 0);
    const near = text.slice(Math.max(0, start - LINE_CHARS), start);
    if (lead.test(near.slice(near.lastIndexOf("\n") + 1))) found.push([start, endOf(match)]);
  };
  for (const match of allMatches(ARGUMENT, text)) {
    const value = match[1] ?? "";
    const isKey = RANDOM_RUN.test(value) && !UUID.test(value) && looksRandom(value);
    if (isKey) take(match, TAKES_KEY);
    if (isKey || looksLikePassword(value)) take(match, TAKES_PASSWORD);
  }
  for (const match of matchesAt(AFTER_SLASH, text, "/ ")) {
    if (looksLikePassword(match[1] ?? "")) take(match, ACCOUNT);
  }
}
