import { CONSTANT, FILE_OR_FLAG, isCodeWord, isKeyword, isMention } from "./is-code.ts";
import type { PairInText } from "./pair.ts";

/** Three or more words, joined as people join a passphrase. */
export const PHRASE = /^[a-z]+([-_])[a-z]+(?:\1[a-z]+)+$/;
const LINE_START = /(?:^|\n|\\n|[→\t]|\d[:-])[ +~#>*-]*(?:[\w-]+\.)*$/;
const LINE_END = /^(?:$|\r?\n|\\+[rn"]| +#|"[,}])/;
/** What may follow a value that ends a clause, also in Japanese and Korean. */
const CLAUSE_END =
  /^(?:$|[\r\n，。、；）]|\\n|[.,;)](?:\s|$)| \(| (?:and|but) | ?(?:です|に|입니다|이에요|예요|이다|이고|이야|으?로))/;
const HEADER_FLAG = / (?:-H|--header) \\?["']$/;
const VARIABLE_NAME = /^[a-z]+(?:_[a-z]+|[A-Z][a-z]+)+$/;
/** In `"password: " + input` the quote closes a string, and what follows is code. */
const AFTER_STRING = /^(?:[\s,;)]|\\n|\+ )/;
/** `.netrc`, a Dockerfile, `aws configure set` and the like, where a space alone assigns. */
const SETS_BY_SPACE =
  /(?:(?:machine +\S+|default|\n|\\n|[→\t])\s*login +\S+|\bENV|\bset(?:env|x)|\b(?:configure|config) set|\bset -\w+)(?:\s|\\n|\d{1,7}[→\t])+(?:[\w-]+\.)*$/;
/** Commands in which a name and the line's last word are a setting and its value. */
const SETTING_COMMAND =
  /(?:(?<!\b(?:then|to|and|we|you|must|can) )\b(?:set|config)(?: --?[\w-]+)*|\b(?:mysqladmin|nmcli) .*) ["']?(?:[\w-]+[.:])*$/;
/** A user's name that is spelled out, and so no variable, in the field or line before the password's name. */
const AFTER_ACCOUNT =
  /\b(?:user(?:name)?|login)(?: ?[:=] ?|\] => | )(?!\w*(?:user|name|login|mail)|(?:the|and|or|page|form|table|with|an?|by)\s)"?[\w@-]{2,60}"?(?:(?:[,;]| \/)? :?|\r?\n(?: *\[)?)$/i;
/** What follows a flag in its help, or in a sentence about it. */
const NOT_AN_ARGUMENT =
  /^(?:[A-Z_]+|\[?[a-z]+\]|[a-z]+(?:Array|Slice)|strings|name|flags?|options?|arguments?|and|for|with|without|the|instead|when|was|will|can|must|not|are|that)$/;
const FLAG = /^--?[A-Za-z-]+(?:=.*)?$/;
/** In a flag's help, a wide gap comes before the description. */
const DESCRIPTION = /^(?: {2,}|\t+)[A-Za-z]+ [a-zA-Z]/;
/** As in "--password takes a value". */
const OBJECT_OF_VERB = /^ (?:an?|the|one|no|it|to)\b/;
/** What a sentence says about a password, as against the password itself. */
const PREDICATE =
  /(?:ed|ing|ble|al|ic|ive|ent|ant|ory|ary|ly|ss|ous|ue)$|^(?:in|un)|^(?:wrong|right|correct|valid|blank|weak|strong|short|long|same|secure|safe|secret|public|private|known|shown|given|hidden|taken|written|chosen|forgotten|stolen|reset|random|simple|fine|good|gone|here|there|below|above|lost|sent|kept|stale|ready|login|enough|bcrypt|scrypt|return|mismatch|success|failure|change|update|expiry|policy|manager|fields?|prompt|resets|timeout)$/i;

/** Whether its place alone shows that a value is data, and not code or prose. */
export function isLiteral(pair: PairInText): boolean {
  switch (pair.link.kind) {
    case "data":
      return pair.link.text !== "|" || !CONSTANT.test(pair.value.sample);
    case "assignment":
      return isAssignedData(pair) || isBesideAccount(pair) || (endsLabel(pair) && isStated(pair));
    case "argument":
      return isArgument(pair);
    case "statement":
      return isStated(pair);
    case "space":
      return isDirective(pair) || isBesideAccount(pair);
    case "loose":
      return (
        /^(?:set|with)_?password\($/i.test(pair.name + pair.link.text) || (endsLabel(pair) && isStated(pair))
      );
    case "announcement":
      return false;
  }
}

/** Whether a name is part of a label for people, as in "Your new password:", and not of code. */
function endsLabel({ name, link, before }: PairInText): boolean {
  if (/[^ -~]/.test(name)) return link.kind === "assignment";
  if (!/^password$/i.test(name) || !/(?::| \|) +$/.test(link.text)) return false;
  return link.kind === "loose" || /(?:[A-Za-z]|(?:^|\n) *[-*]) $/.test(before);
}

/** Whether a plain word is the second half of `user: ada, password: word`, however the two are punctuated. */
function isBesideAccount({ name, secrecy, value: { sample }, before, after }: PairInText): boolean {
  if (secrecy !== "password" || !AFTER_ACCOUNT.test(before) || !/^"?(?:$|[\r\n,;)}]| \w+[:=])/.test(after))
    return false;
  return isPlainWord(sample) && !VARIABLE_NAME.test(sample) && !isCodeWord(sample, name);
}

function isPlainWord(sample: string): boolean {
  return /^[a-z]{6,}$/i.test(sample) && !PREDICATE.test(sample);
}

function isArgument({ link, value: { sample, quote }, after }: PairInText): boolean {
  if (FLAG.test(sample)) return false;
  // In `option("--password", "What it is for")`, the next item is the help.
  if (quote !== "") return !(link.text.includes(",") && sample.includes(" "));
  if (NOT_AN_ARGUMENT.test(sample) || isKeyword(sample)) return false;
  if (/^(?:id|name|src|source|type)=/.test(sample) || (sample.endsWith("s") && OBJECT_OF_VERB.test(after)))
    return false;
  return !DESCRIPTION.test(after) && !(/^(?: {2,}|\t+)$/.test(link.text) && /^ [a-zA-Z]/.test(after));
}

/** Whether a sentence gives a password: in quotes, or as its last word. */
function isStated({ name, secrecy, link, value: { sample, quote }, after }: PairInText): boolean {
  if (secrecy !== "password" || /secret$|^(?:pwd?|pass)$/i.test(name) || /[^ -~]/.test(sample)) return false;
  if (isMention(sample) || isCodeWord(sample, name) || FILE_OR_FLAG.test(sample)) return false;
  if (quote !== "") return !/[(<]/.test(sample);
  if (link.text.includes(" to") || !CLAUSE_END.test(after)) return false;
  // Dutch has "is" too, and `isPlainWord` knows only English.
  return PHRASE.test(sample) || /^\d{4,}$/.test(sample) || (isPlainWord(sample) && !/woord$/i.test(name));
}

function isDirective({ name, secrecy, link, value: { sample, quote }, before, after }: PairInText): boolean {
  if (!/^["']?\s*$/.test(link.text) || (quote === "" && (NOT_AN_ARGUMENT.test(sample) || FLAG.test(sample))))
    return false;
  if (/^(?:requirepass|masterauth)$/.test(name) || SETS_BY_SPACE.test(before)) return true;
  // SQL's `PASSWORD 'word'`.
  if (quote.endsWith("'") && (name === "PASSWORD" || /\b(?:role|user) \S+ (?:\w+ ){0,4}$/i.test(before)))
    return true;
  if (secrecy !== "password" || !/^["']?;?(?:$|\r?\n)/.test(after) || (quote === "" && !isPlainWord(sample)))
    return false;
  // No sentence opens a line with a word such as `bindpw` or `adminPassword`, or has only a quoted word after it.
  const isNoSentence =
    /^[a-z]+_?p(?:ass|w)$|^[a-z]+_?password$/i.test(name) || (/["']/.test(quote) && !sample.includes(" "));
  return SETTING_COMMAND.test(before) || (isNoSentence && LINE_START.test(before));
}

function isAssignedData(pair: PairInText): boolean {
  const { name, link, before, after } = pair;
  const { sample, quote } = pair.value;
  if (quote !== "") return !AFTER_STRING.test(sample);
  // A shell variable, or OpenSSL's `pass:` argument.
  if (link.text === "=" ? !/[a-z]/.test(name) : name + link.text === "pass:") return true;
  if (isKeyword(sample) || sample.toLowerCase() === name.toLowerCase()) return false;
  // A label for people, as in "Secret: auto-generated".
  if (/^[A-Z][a-z]+$/.test(name) && /^[a-z]+-[a-z]+$/.test(sample) && PREDICATE.test(sample)) return false;
  if (pair.secrecy === "password" && isSettingLine(pair)) return true;
  // A query, a connection string or a list of options has no variables in it.
  if (link.text === "=" && /\S[?&;,]$/.test(before)) return true;
  if (isCodeWord(sample, name)) return false;
  // A keyword argument is followed by a comma or a bracket; a properties file is not.
  if (link.text === "=") return !/^[,)]/.test(after) || (/^,[\w.-]+=/.test(after) && !/\(.*$/.test(before));
  if (link.text.includes("=") && (VARIABLE_NAME.test(sample) || isInBlock(pair))) return false;
  return HEADER_FLAG.test(before) || (LINE_END.test(after) && LINE_START.test(before));
}

/** Whether a lower-case word is assigned inside a block of code, where it is a variable. */
function isInBlock({ value, before }: PairInText): boolean {
  return /^[a-z]+$/.test(value.sample) && /\n {4,}[\w.]*$/.test(before) && !/\[[\w ".-]+\]\r?\n/.test(before);
}

/** A line above that ends as only code does, or that declares a type. */
const CODE_ABOVE =
  /[,;({] *\r?\n[^\n]*$|\b(?:class|def|interface|import|return|const) |: (?:str|int|string|number)\b/;
const CODE_BELOW = /^\s*(?:\d+[→\t])?\s*[})]/;
const INI_SECTION = /(?:^|[\n→\t])\[[\w ".:/-]+\]\r?\n/;
const UNINDENTED = /(?:^|\n|\\n|\d[→\t:])[+-]?(?!self\.|this\.)(?:[\w-]+\.)*$/;

/** Whether a pair is a whole line of YAML, INI or properties, where even `my_db_password` is no variable. */
export function isSettingLine({ link, value, before, after }: PairInText): boolean {
  if (link.kind !== "assignment" || !LINE_END.test(after) || !LINE_START.test(before)) return false;
  if (CODE_ABOVE.test(before) || CODE_BELOW.test(after)) return false;
  if (!link.text.includes("=")) return true;
  return (
    /^ *= *$/.test(link.text) &&
    (UNINDENTED.test(before) || INI_SECTION.test(before)) &&
    (link.text === "=" || !/^[a-z]\w*[A-Z]/.test(value.sample))
  );
}
