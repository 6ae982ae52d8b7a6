import type { Link, Value } from "./links.ts";
import { isLocation, isPlaceholder, looksRandom, pieces, type Secrecy } from "./looks.ts";

/** A secret-sounding name with its value and its surroundings. */
interface Pair {
  name: string;
  secrecy: Secrecy;
  link: Link;
  value: Value;
  /** A little of the text in front of the name. */
  before: string;
  /** A little of the text after the value. */
  after: string;
}

const TOKEN_CHARS = /^[\w+/=.~%:|&\\-]+$/;
const COMMIT_OR_UUID = /^(?:[\da-f]{7,12}|[\da-f]{40}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/i;
/** The name of a variable, a type or a header that holds a secret. */
const SECRET_NAME =
  /^(?:[A-Z][A-Z\d_]*_(?:KEY|TOKEN|SECRET|PASSWORD|PASS)|_?[A-Z][A-Za-z]*(?:Key|Token)|Authorization)$/;
/** A constant in C, a fraction, a version or an IP address. */
const NUMBER = /^(?:\(?0x[\dA-Fa-f]{1,8}U?L{0,2}|[\^~v]?\d{1,4}(?:\.\d+)+(?:[-:e][\da-z.-]{1,10})?)$/;
const CODE_ROOT = /^(?:process|os|self|this|settings|config|env|secrets)\.|^[\w.]+[([](?:$|[\w.]*$)/;
const FILE_OR_FLAG = /\.[a-z]{1,4}(?::|$)|^--?[a-z]{1,20}(?:$|[-=])/;
const JOINED_WORDS = /(?:^|[-_/:.])[a-z]{3,20}[-_/:.][a-z]{3,20}(?:$|[-_/:.])|\.[a-z]{2,4}$/;
const VARIABLE = /^[a-z]+\d*(?:[A-Z_][a-z]+\d*)+$/;
const ALGORITHM = /^[a-z]+-?(?:256|512|64|32)(?:-|$)/i;
/** Letters with digits or with a symbol inside, as people build passwords. */
const MIXED = /[A-Za-z].*\d|\d.*[A-Za-z]{3}|\w[@#$%^&*!]\w/;
const MESSAGE = /^[A-Z](?=.* )(?:.*(?:[Pp]?assword|ecret|required|nvalid|must )|[a-z]+ .*[.:?]$)/;

/** Decides between a secret and the code, prose and placeholders that stand in the same places. */
export function isSecretValue(pair: Pair): boolean {
  const { sample, quote } = pair.value;
  if (pair.secrecy === "maybe" && !isRandomKey(pair)) return false;
  if (quote === "" && isExpression(sample) && !isDottedData(pair)) return false;
  if (isPlaceholder(sample) || isLocation(sample) || SECRET_NAME.test(sample)) return false;
  if (NUMBER.test(sample) || isVerdict(pair) || isActionType(pair)) return false;
  if (pair.secrecy === "maybe") return true;
  if (!isLiteral(pair)) return speaksForItself(pair);
  return pair.secrecy === "password" ? !isLabel(pair) : couldBeIssued(pair);
}

/** `SET_TOKEN = "auth/SET_TOKEN"`. */
function isActionType({ name, value: { sample } }: Pair): boolean {
  return sample.endsWith(`/${name}`);
}

/** A test runner's `PASS: name`, as against a script's `PASS=value`. */
function isVerdict({ name, link }: Pair): boolean {
  return name === "PASS" && !link.text.includes("=");
}

/** In an env file or an element, `my.pass.word` is no path through objects. */
function isDottedData({ name, link, value: { sample } }: Pair): boolean {
  const isShell = link.text === "=" && !/[a-z]/.test(name) && !CODE_ROOT.test(sample);
  return isShell || (link.kind === "data" && link.text.endsWith(">"));
}

/** Whether a value looks like a secret even where code or prose could stand. */
function speaksForItself({ name, secrecy, link, value: { sample, quote }, after }: Pair): boolean {
  if (sample.length < 6 || /[^!-~]/.test(sample) || isCodeWord(sample, name)) return false;
  const isAssigned = link.kind === "assignment" || /^bearer$/i.test(name);
  const isNextWord = link.text === " " && /^[A-Za-z][a-z]+$/.test(name);
  if (!isAssigned && (FILE_OR_FLAG.test(sample) || (isNextWord && COMMIT_OR_UUID.test(sample)))) return false;
  const isRandom = sample.length >= 12 && looksRandom(sample);
  if (isRandom && (secrecy === "password" || TOKEN_CHARS.test(sample))) return true;
  if (secrecy === "credential" && !isAssigned) return false;
  if (quote === "" && VARIABLE.test(sample) && /^[,;)]/.test(after)) return false;
  const isPhrase = link.kind === "assignment" && /^[a-z]+(?:-[a-z]+){2,}$/.test(sample);
  return isPhrase || (MIXED.test(sample) && !ALGORITHM.test(sample));
}

function isRandomKey({ name, link, value: { sample, quote } }: Pair): boolean {
  if (!TOKEN_CHARS.test(sample) || !/[a-z]/i.test(sample) || !looksRandom(sample)) return false;
  if (JOINED_WORDS.test(sample)) return false;
  // Many keys have the shape of an id, which counts in a variable, a header or a query.
  return !COMMIT_OR_UUID.test(sample) || /^[A-Z\d_]+$|^[Xx]-/.test(name) || link.text + quote === "=";
}

/** A lexer's tokens and the names of sign-in methods are short words. */
function couldBeIssued({ name, value: { sample } }: Pair): boolean {
  if (sample.length < 8 || / |\(\?:|\[\^|^\d{1,9}$/.test(sample)) return false;
  return /\d|^[^.]{12}/.test(sample) || !/token$|_auth$/i.test(name);
}

/** A form's label, a message or a field's name: `password: "Password is required"`. */
function isLabel({ name, link, value: { sample, quote } }: Pair): boolean {
  if (quote === "" && link.kind !== "data") return false;
  const bare = (text: string): string => text.toLowerCase().replace(/[_-]/g, "");
  return (
    /^(?:[^ -~]+|Password|Secret|string|hashed|required\|.*)$/.test(sample) ||
    bare(sample) === bare(name) ||
    MESSAGE.test(sample)
  );
}

const LINE_START = /(?:^|\n|\\n|[→\t]|\d[:-])[ +#>-]*(?:[\w-]+\.)*$/;
const LINE_END = /^(?:$|\r?\n|\\+[rn"]| +#|"[,}])/;
const HEADER_FLAG = / (?:-H|--header) \\?["']$/;
const VARIABLE_NAME = /^[a-z]+(?:_[a-z]+|[A-Z][a-z]+)+$/;
/** In `"password: " + input` the quote closes a string, and what follows is code. */
const AFTER_STRING = /^(?:[\s,;)]|\\n|\+ )/;
/** `.netrc`, a Dockerfile, `aws configure set` and the like, where a space alone assigns. */
const SETS_BY_SPACE =
  /(?:(?:machine +\S+|default|\n|\\n|[→\t])\s*login +\S+|\bENV|\bsetenv|\b(?:configure|config) set|\bset -\w+)(?:\s|\\n|\d{1,7}[→\t])+(?:[\w-]+\.)*$/;
/** What follows a flag in its help, or in a sentence about it. */
const NOT_AN_ARGUMENT =
  /^(?:--?[A-Za-z-]+(?:=.*)?|[A-Z]+|flags?|options?|arguments?|and|for|with|the|instead|when)$/;

/** Whether its place alone shows that a value is data, and not code or prose. */
function isLiteral(pair: Pair): boolean {
  const { kind } = pair.link;
  if (kind === "space") return isArgument(pair);
  return kind === "assignment" ? isAssignedData(pair) : kind === "data";
}

function isArgument({ name, link, value: { sample, quote }, before }: Pair): boolean {
  if (link.text.trim() !== "" || (quote === "" && NOT_AN_ARGUMENT.test(sample))) return false;
  const isDirective =
    /^(?:requirepass|masterauth)$/.test(name) || (name === "PASSWORD" && quote.endsWith("'"));
  return name.startsWith("-") || isDirective || SETS_BY_SPACE.test(before);
}

function isAssignedData({ name, link, value: { sample, quote }, before, after }: Pair): boolean {
  if (quote !== "") return !AFTER_STRING.test(sample);
  // A shell variable, or OpenSSL's `pass:` argument.
  if (link.text === "=" ? !/[a-z]/.test(name) : name + link.text === "pass:") return true;
  if (isCodeWord(sample, name)) return false;
  // A keyword argument is followed by a comma or a bracket; a query or a properties file is not.
  if (link.text === "=") return !/^[,)]/.test(after);
  if (link.text.includes("=") && VARIABLE_NAME.test(sample)) return false;
  return HEADER_FLAG.test(before) || (LINE_END.test(after) && LINE_START.test(before));
}

const EXPRESSION =
  /^[&*!@:([{+-]{0,3}([A-Za-z_$][\w$]*(?:(?:[?!]?\.|::|->)[A-Za-z_$#][\w$]*)*)(?:[!?]{0,2}$|!?[([<])/;
const BIT_COUNT = /16|32|64|256|512/g;
const CONSTANT = /^[A-Z][A-Z\d]*(?:_[A-Z]+\d{0,2})+$/;
const TYPE_NAME =
  /^(?:[A-Z]\w*(?:Str|String|Bytes|Array|Buffer|Type|Field|Input|Schema)|[uif](?:nt)?\d+|[Bb]ytes\d+)$/;
const CODE_WORD =
  /^(?:str|string|text|bytes?|int|integer|number|bool|boolean|any|unknown|never|object|buffer|varchar|optional|required|value|val|input|data|args?|await|new|function|async|lambda|yield|self|this|hash|hashed|plain|plaintext|raw|result|default|empty|yes|no|on|off|inherit|read|write)$/i;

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

/** Whether an unquoted word names a type, a keyword, or a variable called like the one that it is assigned to. */
function isCodeWord(word: string, name: string): boolean {
  if (TYPE_NAME.test(word) || CONSTANT.test(word) || CODE_WORD.test(word)) return true;
  if (!/^(?:[a-z_]\w*|(?:[A-Z][a-z]+){1,2})!?$/.test(word)) return false;
  const last = pieces(word).at(-1)?.toLowerCase() ?? "";
  return (
    (last.length >= 4 && name.toLowerCase().endsWith(last)) ||
    /^(?:pwd?|pass|password|hash|key|token)$/.test(last)
  );
}
