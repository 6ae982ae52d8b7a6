import { isLocation, isPlaceholder, looksLikePassword, looksRandom, pieces } from "../looks.ts";
import { CODE_ROOT, ENDS_AS_NAME, FILE_OR_FLAG, isCodeWord, isExpression, isMention } from "./is-code.ts";
import { isLiteral, isSettingLine, PHRASE } from "./is-literal.ts";
import type { Pair, PairInText } from "./pair.ts";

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
/** A command, with its prompt, that prints what it names. */
const PRINTS =
  /(?:^|\n)\$ (?:echo|cat|printenv|[^\n]* (?:cat|get|get-\w+|show|read|output|auth)) [^\n&;]*\n$/;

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
  const isPrinted = PRINTS.test(pair.before + name + link.text) && !/\$ git .*$/.test(pair.before);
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
