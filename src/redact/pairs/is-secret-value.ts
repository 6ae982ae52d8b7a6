import { isLocation, isPlaceholder, looksRandom, pieces } from "../looks.ts";
import type { Pair } from "./pair.ts";

/** A pair with a little of the text in front of its name and after its value. */
interface PairInText extends Pair {
  before: string;
  after: string;
}

const MIN_CHARS = { password: 3, credential: 6, maybe: 16 };
const CONTEXT_CHARS = 120;
const TOKEN_CHARS = /^[\w+/=.~%:|&\\-]+$/;
const COMMIT_OR_UUID = /^(?:[\da-f]{7,12}|[\da-f]{40}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/i;
/** The name of a variable, a type or a header that holds a secret. */
const SECRET_NAME =
  /^(?:[A-Z][A-Z\d_]*_(?:KEY|TOKEN|SECRET|PASSWORD|PASS)|_?[A-Z][A-Za-z]*(?:Key|Token)|Authorization)$/;
/** A constant in C, a fraction, a version, an IP address or a time. */
const NUMBER =
  /^(?:\(?0x[\dA-Fa-f]{1,8}U?L{0,2}|[\^~v]?\d{1,4}(?:\.\d+)+(?:[-:e][\da-z.-]{1,10})?|\d{4}-\d\d-\d\dT[\d:.+Z-]+)$/;
const CODE_ROOT =
  /^(?:process|os|self|this|settings|config|cfg|env|secrets|var|local|data|module|args|opts|options|req|request|params|props)\.|^[\w.]+[([](?:$|[\w.]*$)/;
const FILE_OR_FLAG = /\.[a-z]{1,4}(?::|$)|^--?[a-z]{1,20}(?:$|[-=])/;
const JOINED_WORDS = /(?:^|[-_/:.])[a-z]{3,20}[-_/:.][a-z]{3,20}(?:$|[-_/:.])|\.[a-z]{2,4}$/;
const VARIABLE = /^[a-z]+\d*(?:[A-Z_][a-z]+\d*)+$/;
/** Words with digits that say how a secret is made or kept: `base64-encoded`, `argon2id`, `32-byte`. */
const TECHNICAL_TERM =
  /^(?:[a-z-]+-?(?:128|256|384|512|64|32)|(?:utf|pbkdf|argon|oauth|pkcs|sha|md|x|ed|rfc|k)-?#?\d+(?:id|s)?|v?\d+-?(?:bit|byte|char|digit|day|hour|min)[a-z]*)(?:[-_/]|$)/i;
/** How the name of a secret or of a type ends. */
const ENDS_AS_NAME = /(?:[pP]ass(?:word)?|pwd?|[sS]ecret|[tT]oken|[kK]ey|value|hash|\.[A-Z]\w+)$/;
/** Three or more words, joined as people join a passphrase. */
const PHRASE = /^[a-z]+([-_])[a-z]+(?:\1[a-z]+)+$/;
/** Letters with digits or with a symbol inside, as people build passwords. */
const MIXED = /[A-Za-zА-я].*\d|\d.*[A-Za-zА-я]{3}|\w[@#$%^&*!]\w/;
const MESSAGE = /^[A-Z](?=.* )(?:.*(?:[Pp]?assword|ecret|required|nvalid|must )|[a-z]+ .*[.:?]$)/;

/** Decides between a secret and the code, prose and placeholders that stand in the same places. */
export function isSecretValue(text: string, candidate: Pair): boolean {
  const { start, sample, quote } = candidate.value;
  if (sample.length < MIN_CHARS[candidate.secrecy]) return false;
  const pair = {
    ...candidate,
    before: text.slice(Math.max(0, candidate.start - CONTEXT_CHARS), candidate.start),
    after: text.slice(start + sample.length, start + sample.length + CONTEXT_CHARS),
  };
  if (pair.secrecy === "maybe" && !isRandomKey(pair)) return false;
  if (quote === "" && isExpression(sample) && !isDottedData(pair)) return false;
  if (isPlaceholder(sample) || isLocation(sample) || SECRET_NAME.test(sample)) return false;
  if (NUMBER.test(sample) || isVerdict(pair) || isActionType(pair)) return false;
  if (pair.secrecy === "maybe") return true;
  if (!isLiteral(pair)) return speaksForItself(pair);
  return pair.secrecy === "password" ? !isLabel(pair) : couldBeIssued(pair);
}

/** `SET_TOKEN = "auth/SET_TOKEN"`. */
function isActionType({ name, value: { sample } }: PairInText): boolean {
  return sample.endsWith(`/${name}`);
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
  return /^\w+(?:\.\w+)+!?$/.test(value.sample) && !ENDS_AS_NAME.test(value.sample) && isSettingLine(pair);
}

/** Whether a value looks like a secret even where code or prose could stand. */
function speaksForItself({ name, secrecy, link, value: { sample, quote }, after }: PairInText): boolean {
  if (sample.length < 6 || /[^!-~а-яё]/i.test(sample) || isCodeWord(sample, name)) return false;
  if (isMention(sample)) return false;
  const isAssigned = link.kind === "assignment" || /^bearer$/i.test(name);
  const isNextWord = link.text === " " && /^[A-Za-z][a-z]+$/.test(name);
  if (!isAssigned && (FILE_OR_FLAG.test(sample) || (isNextWord && COMMIT_OR_UUID.test(sample)))) return false;
  const isRandom = sample.length >= 12 && looksRandom(sample);
  if (isRandom && (secrecy === "password" || TOKEN_CHARS.test(sample))) return true;
  if (secrecy === "credential" && !isAssigned) return false;
  // `pass` is a verb too.
  if (isNextWord && /^pass$/i.test(name) && quote === "`") return false;
  if (quote === "" && VARIABLE.test(sample) && /^[,;)]/.test(after)) return false;
  const isPhrase = link.kind === "assignment" && PHRASE.test(sample) && sample.includes("-");
  return isPhrase || MIXED.test(sample);
}

/** Whether a value is code or a term that a sentence mentions, even if it is quoted or in brackets. */
function isMention(sample: string): boolean {
  const bare = sample.replace(/^[([&*]+/, "");
  if (TECHNICAL_TERM.test(bare)) return !looksRandom(bare.replace(TECHNICAL_TERM, "")) || bare.length < 16;
  const parts = bare.replace(/[({[]\W*$/, "").split(/\.|::|->/);
  return (
    parts.length > 1 && parts.every((part) => /^[A-Za-z_]+\d?(?:[a-z]+\d)?$/.test(part) && !looksRandom(part))
  );
}

function isRandomKey({ name, link, value: { sample, quote } }: PairInText): boolean {
  if (!TOKEN_CHARS.test(sample) || !/[a-z]/i.test(sample) || !looksRandom(sample)) return false;
  if (JOINED_WORDS.test(sample)) return false;
  // In a sentence, a hexadecimal key is a fingerprint or a cache's.
  if (link.kind === "space" && /^(?:0x)?[\da-f-]+$|:|^AAAA/i.test(sample)) return false;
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
  const bare = (text: string): string => text.toLowerCase().replace(/[_-]/g, "");
  return (
    /^(?:[^ -~]+|Passwor[dt]|Secret|string|hashed|[Nn]\/[Aa]|[Yy]es|\([a-z ]+\)?|[Rr]equired|[Oo]ptional|required\|.*)$/.test(
      sample,
    ) ||
    bare(sample) === bare(name) ||
    MESSAGE.test(sample)
  );
}

const LINE_START = /(?:^|\n|\\n|[→\t]|\d[:-])[ +~#>*-]*(?:[\w-]+\.)*$/;
const LINE_END = /^(?:$|\r?\n|\\+[rn"]| +#|"[,}])/;
/** What may follow a value that ends a clause, also in Japanese and Korean. */
const CLAUSE_END =
  /^(?:$|[\r\n，。、；）]|\\n|[.,;)](?:\s|$)| ?(?:です|に|입니다|이에요|예요|이다|이고|이야|으?로))/;
const HEADER_FLAG = / (?:-H|--header) \\?["']$/;
const VARIABLE_NAME = /^[a-z]+(?:_[a-z]+|[A-Z][a-z]+)+$/;
/** In `"password: " + input` the quote closes a string, and what follows is code. */
const AFTER_STRING = /^(?:[\s,;)]|\\n|\+ )/;
/** `.netrc`, a Dockerfile, `aws configure set` and the like, where a space alone assigns. */
const SETS_BY_SPACE =
  /(?:(?:machine +\S+|default|\n|\\n|[→\t])\s*login +\S+|\bENV|\bsetenv|\b(?:configure|config) set|\bset -\w+)(?:\s|\\n|\d{1,7}[→\t])+(?:[\w-]+\.)*$/;
/** What follows a flag in its help, or in a sentence about it. */
const NOT_AN_ARGUMENT =
  /^(?:[A-Z_]+|\[?[a-z]+\]|[a-z]+(?:Array|Slice)|strings|name|pass(?:word)?|pwd|secret|token|flags?|options?|arguments?|and|for|with|without|the|instead|when|was|will|can|must|not|are|that)$/;
const FLAG = /^--?[A-Za-z-]+(?:=.*)?$/;
/** In a flag's help, a wide gap comes before the description. */
const DESCRIPTION = /^(?: {2,}|\t+)[A-Za-z]+ [a-zA-Z]/;
/** What a sentence says about a password, as against the password itself. */
const PREDICATE =
  /(?:ed|ing|ble|al|ive|ent|ant|ory|ary|ly|ss|ous|ue)$|^(?:in|un)|^(?:wrong|right|correct|valid|blank|weak|strong|short|long|same|secure|safe|secret|public|private|known|shown|given|hidden|taken|written|chosen|forgotten|stolen|reset|random|simple|fine|good|gone|here|there|below|above|lost|sent|kept|stale|ready|login|enough|bcrypt|scrypt)$/i;

/** Whether its place alone shows that a value is data, and not code or prose. */
function isLiteral(pair: PairInText): boolean {
  switch (pair.link.kind) {
    case "data":
      return pair.link.text !== "|" || !CONSTANT.test(pair.value.sample);
    case "assignment":
      return isAssignedData(pair) || (/[^ -~]/.test(pair.name) && isStated(pair));
    case "argument":
      return isArgument(pair);
    case "statement":
      return isStated(pair);
    case "space":
      return isDirective(pair);
    case "loose":
      return /^set_?password\($/i.test(pair.name + pair.link.text);
  }
}

function isArgument({ link, value: { sample, quote }, after }: PairInText): boolean {
  if (FLAG.test(sample)) return false;
  // In `option("--password", "What it is for")`, the next item is the help.
  if (quote !== "") return !(link.text.includes(",") && sample.includes(" "));
  if (NOT_AN_ARGUMENT.test(sample) || CODE_WORD.test(sample) || TYPE_NAME.test(sample)) return false;
  return !DESCRIPTION.test(after) && !(/^(?: {2,}|\t+)$/.test(link.text) && /^ [a-zA-Z]/.test(after));
}

/** Whether a sentence gives a password: in quotes, or as its last word. */
function isStated({ name, secrecy, link, value: { sample, quote }, after }: PairInText): boolean {
  if (secrecy !== "password" || /^(?:secret|pwd|pass)$/i.test(name) || /[^ -~]/.test(sample)) return false;
  if (isMention(sample) || isCodeWord(sample, name) || FILE_OR_FLAG.test(sample)) return false;
  if (quote !== "") return !/[(<]/.test(sample);
  if (link.text.includes(" to") || !CLAUSE_END.test(after)) return false;
  return (
    PHRASE.test(sample) || /^\d{4,}$/.test(sample) || (/^[a-z]{6,}$/i.test(sample) && !PREDICATE.test(sample))
  );
}

function isDirective({ name, link, value: { sample, quote }, before }: PairInText): boolean {
  if (link.text.trim() !== "" || (quote === "" && (NOT_AN_ARGUMENT.test(sample) || FLAG.test(sample))))
    return false;
  if (/^(?:requirepass|masterauth)$/.test(name) || (name === "PASSWORD" && quote.endsWith("'"))) return true;
  return SETS_BY_SPACE.test(before);
}

function isAssignedData(pair: PairInText): boolean {
  const { name, link, before, after } = pair;
  const { sample, quote } = pair.value;
  if (quote !== "") return !AFTER_STRING.test(sample);
  // A shell variable, or OpenSSL's `pass:` argument.
  if (link.text === "=" ? !/[a-z]/.test(name) : name + link.text === "pass:") return true;
  if (isKeyword(sample) || sample.toLowerCase() === name.toLowerCase()) return false;
  if (pair.secrecy === "password" && isSettingLine(pair)) return true;
  // A query, a connection string or a list of options has no variables in it.
  if (link.text === "=" && /\S[?&;,]$/.test(before)) return true;
  if (isCodeWord(sample, name)) return false;
  // A keyword argument is followed by a comma or a bracket; a properties file is not.
  if (link.text === "=") return !/^[,)]/.test(after);
  if (link.text.includes("=") && VARIABLE_NAME.test(sample)) return false;
  return HEADER_FLAG.test(before) || (LINE_END.test(after) && LINE_START.test(before));
}

/** A line above that ends as only code does, or that declares a type. */
const CODE_ABOVE =
  /[,;({] *\r?\n[^\n]*$|\b(?:class|def|interface|import|return|const) |: (?:str|int|string|number)\b/;
const CODE_BELOW = /^\s*(?:\d+[→\t])?\s*[})]/;
const UNINDENTED = /(?:^|\n|\\n|\d[→\t:])[+-]?(?!self\.|this\.)(?:[\w-]+\.)*$/;

/** Whether a pair is a whole line of YAML, INI or properties, where even `my_db_password` is no variable. */
function isSettingLine({ link, value, before, after }: PairInText): boolean {
  if (link.kind !== "assignment" || !LINE_END.test(after) || !LINE_START.test(before)) return false;
  if (CODE_ABOVE.test(before) || CODE_BELOW.test(after)) return false;
  if (!link.text.includes("=")) return true;
  return (
    /^ *= *$/.test(link.text) &&
    UNINDENTED.test(before) &&
    (link.text === "=" || !/^[a-z]\w*[A-Z]/.test(value.sample))
  );
}

const EXPRESSION =
  /^[&*!@:([\]{+-]{0,3}([A-Za-z_$][\w$]*(?:(?:[?!]?\.|::|->)[A-Za-z_$#][\w$]*)*)(?:[!?]{0,2}$|!?[([<{])/;
const BIT_COUNT = /16|32|64|256|512/g;
const CONSTANT = /^[A-Z][A-Z\d]*(?:_[A-Z]+\d{0,2})+$/;
const TYPE_NAME =
  /^(?:[A-Z]\w*(?:Str|String|Bytes|Array|Buffer|Type|Field|Input|Schema|Source|Selector|Ref|Reference|Spec|Config|Options|Provider)|[uif](?:nt)?\d+|[Bb]ytes\d+)$/;
const CODE_WORD =
  /^(?:str|string|text|bytes?|int|integer|number|bool|boolean|any|unknown|never|object|buffer|varchar|optional|required|value|val|input|data|args?|await|new|function|async|lambda|yield|self|this|hash|hashed|plain|plaintext|raw|result|default|empty|yes|no|on|off|inherit|read|write|impl|dyn)$/i;

/** Whether an unquoted value is a call, a path through objects, or the like: `getToken()`, `this.secret`, `&key`. */
function isExpression(value: string): boolean {
  const head = EXPRESSION.exec(value)?.[1];
  if (head !== undefined && /^_?[a-z]{4,}\./.test(head)) return !isPrefixedToken(value);
  if (head === undefined || head === value.replace(/!+$/, "")) {
    return head !== undefined && !/^\w+$/.test(head) && !looksRandom(head);
  }
  return !looksRandom(head.length >= 6 ? head.replace(BIT_COUNT, "") : value);
}

/** `live.` and a random string is no path through objects. */
function isPrefixedToken(value: string): boolean {
  return looksRandom(/^[a-z]+\.([A-Za-z\d]{20,})$/.exec(value)?.[1] ?? "");
}

/** Whether an unquoted word names a type, a constant or a keyword. */
function isKeyword(word: string): boolean {
  return TYPE_NAME.test(word) || CONSTANT.test(word) || CODE_WORD.test(word);
}

/** Whether an unquoted word is a keyword, or a variable called like the one that it is assigned to. */
function isCodeWord(word: string, name: string): boolean {
  if (isKeyword(word)) return true;
  if (!/^(?:[a-z_]\w*|(?:[A-Z][a-z]+){1,2})!?$/.test(word)) return false;
  const last = pieces(word).at(-1)?.toLowerCase() ?? "";
  return (
    (last.length >= 4 && name.toLowerCase().endsWith(last)) ||
    /^(?:pwd?|pass|password|hash|key|token)$/.test(last)
  );
}
