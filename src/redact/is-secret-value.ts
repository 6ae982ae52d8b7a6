import { type Pair, type PairInText, PRINTED } from "./links.ts";
import {
  CONSTANT,
  isCodeWord,
  isExpression,
  isKeyword,
  isLocation,
  isMention,
  isPlaceholder,
  looksLikePassword,
  looksRandom,
  pieces,
} from "./looks.ts";

const MIN_CHARS = { password: 3, credential: 6, maybe: 8 };
const CONTEXT_CHARS = 120;
/** Nobody types a password in these scripts, so the value is a remark or a form's label. */
const EAST_ASIAN_TEXT = /^[\u3040-\ud7a3]/;
const TOKEN_CHARS = /^[\w+/=.~%:|&\\-]+$/;
const COMMIT_OR_UUID = /^(?:[\da-f]{7,12}|[\da-f]{40}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/i;
/** The name of a variable, a type or a header that holds a secret. */
const SECRET_NAME =
  /^(?:[A-Z][A-Z\d_]*_(?:KEY|TOKEN|SECRET|PASSWORD|PASS)|_?[A-Z][A-Za-z]*(?:Key|Token)|Authorization)$/;
/** A constant in C, a fraction, a version, an IP address or a time. */
const NUMBER =
  /^(?:\(?0x[\dA-Fa-f]{1,8}U?L{0,2}|[\^~v]?\d{1,4}(?:\.\d+)+(?:[-:e][\da-z.-]{1,10})?|\d{4}-\d\d-\d\dT[\d:.+Z-]+)$/;
const JOINED_WORDS = /(?:^|[-_/:.])[A-Za-z][a-z]{2,19}[-_/:.][a-z]{3,20}(?:$|[-_/:.])|\.[a-z]{2,4}$/;
const RESOURCE_NAME = /^[a-z]+(?:[-/](?:[a-z]{7,20}|[a-z\d]{1,6})){1,8}$/;
const VARIABLE = /^[a-z]+\d*(?:[A-Z_][a-z]+\d*|V\d)+$/;
/** Letters with digits or with a symbol inside, as people build passwords. */
const MIXED = /[A-Za-zА-я].*\d|\d.*[A-Za-zА-я]{3}|\w[@#$%^&*!]\w/;
const NAMES_AN_ID =
  /(?:\b|_|(?=id:))(?:id|hash|digest|commit|checksum|fingerprint|sha\d*|md5|address|tests?)(?:sum)?\b/i;
const LABEL =
  /^(?:[^ -~]+|Passwor[dt]|Kennwort|Wachtwoord|Contraseña|Senha|Hasło|Mot de passe|Secret|string|hashed|[Nn]\/[Aa]|[Yy]es|\([a-z ]+\)?|[Rr]equired|[Oo]ptional|required\|.*)$/;
const MESSAGE = /^[A-Z](?=.* )(?:.*(?:[Pp]?assword|ecret|required|nvalid|must )|[a-z]+ .*[.:?]$)/;
/** The name of a button, a message or an action, such as `forgotPassword` and `ERR_BAD_TOKEN`. */
const ABOUT_A_SECRET =
  /(?:^|_)(?:change|forgot|show|hide|enter|toggle|reset|bad|wrong|invalid|missing|weak|incorrect)[_-]?(?:password|token)$/i;
const CODE_ROOT =
  /^(?:process|os|self|this|settings|config|cfg|env|secrets|var|local|data|module|args|opts|options|req|request|params|props)\.|^[\w.]+[([](?:$|[\w.]*$)/;
const FILE_OR_FLAG = /\.[a-z]{1,4}(?::|$)|^--?[a-z]{1,20}(?:$|[-=])/;
/** How the name of a secret or of a type ends. */
const ENDS_AS_NAME = /(?:[pP]ass(?:word)?|pwd?|[sS]ecret|[tT]oken|[kK]ey|value|hash|\.[A-Z]\w+)$/;
/** A command, with its prompt, that prints what it names. */
const PRINTS =
  /(?:^|\n)\$ (?!git )(?:echo|cat|printenv|[^\n]* (?:cat|get|get-\w+|show|read|output|auth)) [^\n&;]*\n$/;

/** Decides between a secret and the code, prose and placeholders that stand in the same places. */
export function isSecretValue(text: string, candidate: Pair): boolean {
  const { start, sample, quote } = candidate.value;
  if (sample.length < MIN_CHARS[candidate.secrecy] || EAST_ASIAN_TEXT.test(sample)) return false;
  const pair = {
    ...candidate,
    before: text.slice(Math.max(0, candidate.start - CONTEXT_CHARS), candidate.start),
    after: text.slice(start + sample.length, start + sample.length + CONTEXT_CHARS),
  };
  if (pair.secrecy === "maybe" && !isRandomKey(pair) && !isQualifiedPassword(pair)) return false;
  if (quote === "" && isExpression(sample) && !isDottedData(pair)) return false;
  if (isPlaceholder(sample) || isLocation(sample) || SECRET_NAME.test(sample)) return false;
  if (NUMBER.test(sample) || isVerdict(pair) || namesSomething(pair)) return false;
  if (pair.link.kind === "announcement") return isAnnounced(pair);
  if (pair.secrecy === "maybe") return true;
  if (!isLiteral(pair) || (quote !== "" && ABOUT_A_SECRET.test(pair.name))) return speaksForItself(pair);
  return pair.secrecy === "password" ? !isLabel(pair) : couldBeIssued(pair);
}

/** In `DB_PASSWORD_REPLICA=`, the last word may say whose password it is, or may make it another setting. */
function isQualifiedPassword({ name, link, value }: PairInText): boolean {
  return link.kind === "assignment" && /pass(?:w|_)|senha/i.test(name) && looksLikePassword(value.sample);
}

/** So far from its name, a value must be plainly random, or have the shape of a password. */
function isAnnounced(pair: PairInText): boolean {
  const { name, link, value } = pair;
  if (/^[\w-]+[=:].|^sha\d/.test(value.sample.replace(/=+$/, "")) || NAMES_AN_ID.test(link.text))
    return false;
  if (ENDS_AS_NAME.test(value.sample) && value.sample.length < 60) return false;
  const isPrinted = link === PRINTED || PRINTS.test(pair.before + name + link.text);
  if (COMMIT_OR_UUID.test(value.sample)) return isPrinted && value.sample.length > 12;
  if (value.sample.length >= 20 && isRandomKey(pair)) return true;
  const isPointedAt = isPrinted || /(?:[-–—→>]|'s|:\r?\n) *$/.test(link.text);
  if (isPointedAt && pair.secrecy === "password" && looksLikePassword(value.sample)) return true;
  const isMixed = [/[a-z]/, /[A-Z]/, /\d/].every((kind) => kind.test(value.sample));
  return isMixed && /^password$/i.test(name) && /^ .*:\s*$/.test(link.text) && speaksForItself(pair);
}

/**
 * Whether a value is the name of a field, a route or a stored secret: `REFRESH_TOKEN = "refresh_token"`,
 * `SESSION_KEY = "_user_id"`, the next item in `["password1", "password2"]`, or the end of an ARN.
 */
function namesSomething({ name, secrecy, link, value: { sample, quote }, before }: PairInText): boolean {
  if (sample.endsWith(`/${name}`) || /\barn:[\w:-]*$/.test(before)) return true;
  if (quote === "" || !/^[\w./-]+$/.test(sample) || looksRandom(sample)) return false;
  if (link.text === "(" && /^(?:get|read|load|fetch)/i.test(name)) return true;
  if (secrecy === "password") return link.text.includes(",") && /^(?:[a-z]+_)?password\d$/.test(sample);
  if (/^(?:_|--)[a-z]{3}/.test(sample)) return true;
  // A person who makes up a token for a test joins its words with dashes.
  const words = pieces(sample).map((word) => word.toLowerCase());
  return /token$/i.test(name) && words.includes("token") && words.length > 1 && !/-|\d.|[^vV]\d/.test(sample);
}

/** A test runner's `PASS: name`, as against a script's `PASS=value`. */
function isVerdict({ name, link }: PairInText): boolean {
  return name === "PASS" && !link.text.includes("=");
}

/** In a settings file, an element or a cell, `my.pass.word` is no path through objects. */
function isDottedData(pair: PairInText): boolean {
  const { name, link, value } = pair;
  if (link.kind === "data")
    return link.text.endsWith(">") || (link.text === "|" && !CODE_ROOT.test(value.sample));
  if (CODE_ROOT.test(value.sample)) return false;
  if (link.text === "=" && !/[a-z]/.test(name)) return true;
  if (link.kind === "argument" && /^[ =]$/.test(link.text)) return /^\w+\.\w*\d\w*$/.test(value.sample);
  return /^\w+(?:\.\w+)+!?$/.test(value.sample) && !ENDS_AS_NAME.test(value.sample) && isSettingLine(pair);
}

/** Whether a value looks like a secret even where code or prose could stand. */
function speaksForItself(pair: PairInText): boolean {
  const { name, secrecy, link, after } = pair;
  const { sample, quote } = pair.value;
  if (sample.length < 6 || /[^!-~а-яё]/i.test(sample) || isCodeWord(sample, name)) return false;
  if (isMention(sample)) return false;
  const isAssigned = link.kind === "assignment" || /^bearer$/i.test(name);
  const isNextWord = link.text === " " && /^[A-Za-z][a-z]+$/.test(name);
  if (!isAssigned && FILE_OR_FLAG.test(sample)) return false;
  if (isNextWord && COMMIT_OR_UUID.test(sample) && (sample.length <= 12 || secrecy === "password"))
    return false;
  if (isNextWord && isObjectOfWord(pair)) return false;
  const isRandom = sample.length >= 12 && looksRandom(sample);
  if (isRandom && (secrecy === "password" || TOKEN_CHARS.test(sample))) return true;
  if (secrecy === "credential" && !isAssigned) return /^p(?:w|ass)$/i.test(name) && looksLikePassword(sample);
  if (isAssigned && quote === "" && VARIABLE.test(sample) && /^[,;)]/.test(after)) return false;
  return isPassphrase(pair) || (MIXED.test(sample) && !sample.startsWith("("));
}

/** `pass` is a verb too, and `secret` comes before the name of one: "pass `ctx2`", "the secret `tls-v2`". */
function isObjectOfWord({ name, value: { sample, quote } }: PairInText): boolean {
  if (!/^(?:pass|secret)$/i.test(name)) return false;
  if (/^secret$/i.test(name) && RESOURCE_NAME.test(sample)) return true;
  return quote === "`" ? !/[A-Za-z\d]{20}/.test(sample) : sample.includes(".");
}

/** Whether joined words stand where no variable would: `blue-kettle-song`, or `blue_kettle_song` outside code. */
function isPassphrase({ name, secrecy, link, value: { sample }, after }: PairInText): boolean {
  if (!PHRASE.test(sample)) return false;
  if (link.kind === "assignment" && sample.includes("-")) return true;
  if (secrecy !== "password" || /secret$|^pass$/i.test(name) || ENDS_AS_NAME.test(sample)) return false;
  if (link.kind === "space" && /^[A-Za-z][a-z]+$/.test(name)) return false;
  return !/[=(,]/.test(link.text) && !/^\s*[,;)}]/.test(after);
}

function isRandomKey({ name, link, value: { sample, quote } }: PairInText): boolean {
  if (sample.length < 16 || !TOKEN_CHARS.test(sample) || !/[a-z]/i.test(sample)) return false;
  if (!looksRandom(sample) || JOINED_WORDS.test(sample)) return false;
  // In a sentence, a hexadecimal key is a fingerprint or a cache's, and others are public or are paths.
  if (link.kind === "space" && /^(?:0x)?[\da-f-]+$|:|^AAAA|^[a-z]{3,}s\//i.test(sample)) return false;
  // Many keys have the shape of an id, which counts in a variable, a header or a query.
  return !COMMIT_OR_UUID.test(sample) || /^[A-Z\d_]+$|^[Xx]-/.test(name) || link.text + quote === "=";
}

/** A lexer's tokens and the names of sign-in methods are short words. */
function couldBeIssued({ name, value: { sample } }: PairInText): boolean {
  if (sample.length < 8 || / |\(\?:|\[\^|^\d{1,9}$/.test(sample)) return false;
  return /\d|^[^.]{12}/.test(sample) || !/token$|_auth$/i.test(name);
}

/** A form's label, a message or a field's name: `password: "Password is required"`. */
function isLabel({ name, link, value: { sample, quote } }: PairInText): boolean {
  if (quote === "" && link.kind !== "data") return /^[^ -~]+$/.test(sample) && /[^ -~]/.test(name);
  const bare = (text: string): string => text.toLowerCase().replace(/[_ -]/g, "");
  return LABEL.test(sample) || bare(sample) === bare(name) || MESSAGE.test(sample);
}

/** Three or more words, joined as people join a passphrase. */
const PHRASE = /^[a-z]+([-_])[a-z]+(?:\1[a-z]+)+$/;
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
function isLiteral(pair: PairInText): boolean {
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
function isSettingLine({ link, value, before, after }: PairInText): boolean {
  if (link.kind !== "assignment" || !LINE_END.test(after) || !LINE_START.test(before)) return false;
  if (CODE_ABOVE.test(before) || CODE_BELOW.test(after)) return false;
  if (!link.text.includes("=")) return true;
  return (
    /^ *= *$/.test(link.text) &&
    (UNINDENTED.test(before) || INI_SECTION.test(before)) &&
    (link.text === "=" || !/^[a-z]\w*[A-Z]/.test(value.sample))
  );
}
