const JUDGED_CHARS = 80;
const PIECE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const VARIABLE = /^\\?\$(?:[({]|(?:[A-Z_][A-Z\d_]*|[a-z_]+(?:[A-Z][a-z]+)*|\d)(?:$|[:./-]))/;
const TEMPLATE =
  /^(?:[#%]\{\w|\{[{%]|[\w=:/-]{1,40}\$\{[\w.]+\}$|\{[\w.[\]'"()!]*\}?$|%\(\w+\)s|(?:%[sdvq]:?)+$|%\w+%$|<%|<[\w /.|-]+(?:>|$)|\[[A-Za-z_ -]+\]?$)/;
const STAND_IN =
  /^(?:[^a-z\d]*|(?:[a-z\d]+[-_]){0,3}x{3}[x_.-]*|your[-_ ][a-z_ -]+|[a-z_ -]+[-_ ]here|.{0,12}(?:\.\.\.|…|\*{3})|\[?redacted.*|placeholder|null|nil|none|undefined|true|false)$/i;
const LOCATION =
  /^(?:(?:~|\.{1,2})?\/(?:[a-z._][a-z\d._-]+|Users)(?:\/|$)|[A-Z]:\\|[a-z]+:\/\/|arn:|(?:[a-z]+:)?(?:projects|secrets?|kv)(?:\/[a-z\d*_-]{1,40}){2,}(?:$|#)|[a-z]{3,}\/[\w/-]+\.[a-z]{2,4}$)/;
/** A piece of a name that a person can say. */
const SPEAKABLE = /^(?=.{3})[^aeiouy\d]{0,3}(?:[aeiouy]{1,2}[^aeiouy\djqz]{0,3}){1,5}$/i;

/** The words and numbers of a name, whether in snake, kebab or camel case. */
export function pieces(name: string): string[] {
  return name.match(PIECE) ?? [];
}

/** Whether a value reads as drawn by a machine, and not as words that a person put together. */
export function looksRandom(value: string): boolean {
  const all = pieces(value.slice(0, JUDGED_CHARS));
  if (all.some((piece) => piece.length >= 12 && /\d|[^aeiouy]{6}/i.test(piece))) return true;
  if (all.length < 4) return false;
  const numbers = all.filter((piece) => piece < "A").length;
  const withoutVowel = all.filter((piece) => !/[aeiouy]/i.test(piece)).length;
  const isChopped = all.join("").length / all.length < (numbers >= 3 ? 6 : withoutVowel >= 2 ? 3.8 : 2.8);
  return isChopped && !areWords(all, value);
}

/** Whether the pieces of a value are mostly words, as in `keyDataX509Reader` and `OID_X509_KEY_USAGE`. */
function areWords(all: readonly string[], value: string): boolean {
  const isConstant = /^[A-Z\d]+(?:_[A-Z\d]+){2}/.test(value);
  const words = all.filter((piece) => (isConstant || /[a-z]/.test(piece)) && SPEAKABLE.test(piece));
  const letters = words.join("").length;
  return words.length >= 3 && letters >= 10 && letters >= 0.7 * all.join("").length;
}

/** A word with a number, or any text with both a digit and a sign that code has no use for there. */
const CHOSEN =
  /^(?:[A-Za-z]{4,}(?:[@#!$]?\d{2,6}[!@#$%^&*?]{0,3}|\d[!@#$%^&*?]{1,3})|(?=.*\d)(?=.*[A-Za-z]{2})(?=.+[!#$^&*])\w[\w!@#$%^&*?+-]+)$/;
const NUMBERED_TERM = /^[A-Za-z]+(?:16|32|64|128|256|384|512)$/;

/** Whether a value has the shape of a password by itself, for places where most values are something else. */
export function looksLikePassword(value: string): boolean {
  if (value.length < 8 || value.length > 64 || isPlaceholder(value)) return false;
  if (CHOSEN.test(value)) return !NUMBERED_TERM.test(value);
  return /^(?=.*[a-z])(?=.*[A-Z])[A-Za-z\d]{12,}$/.test(value) && looksRandom(value);
}

/** Whether a value only stands for a secret: `$TOKEN`, `{{ password }}`, `<key>`, `****`, `your-key-here`. */
export function isPlaceholder(value: string): boolean {
  return VARIABLE.test(value) || (TEMPLATE.test(value) && !looksRandom(value)) || STAND_IN.test(value);
}

/** Whether a value is a path or an address, and so says only where a secret is kept. */
export function isLocation(value: string): boolean {
  return LOCATION.test(value);
}

/** Words with digits that say how a secret is made or kept: `base64-encoded`, `argon2id`, `32-byte`. */
const TECHNICAL_TERM =
  /^(?:[a-z-]+-?(?:128|256|384|512|64|32)|(?:utf|pbkdf|argon|oauth|pkcs|sha|md|x|ed|rfc|k)-?#?\d+(?:id|s)?|v?\d+-?(?:bit|byte|char|digit|day|hour|min)[a-z]*)(?:[-_/]|$)/i;
const EXPRESSION =
  /^[&*!@:([\]{+-]{0,3}([A-Za-z_$][\w$]*(?:(?:[?!]?\.|::|->)[A-Za-z_$#][\w$]*)*)(?:[!?]{0,2}$|!?[([<{])/;
const BIT_COUNT = /16|32|64|256|512/g;
export const CONSTANT = /^[A-Z][A-Z\d]*(?:_[A-Z]+\d{0,2})+$/;
const TYPE_NAME =
  /^(?:[A-Z]\w*(?:Str|String|Bytes|Array|Buffer|Type|Field|Input|Schema|Source|Selector|Ref|Reference|Spec|Config|Options|Provider|Object|Like|(?:Private|Public|Signing)Key)|[&*]?[a-z]*v\d(?:alpha\d|beta\d)?\.[A-Z][a-z]\w+\{?|[uif](?:nt)?\d+|[Bb]ytes\d+)$/;
const CODE_WORD =
  /^(?:str|string|text|bytes?|int|integer|number|bool|boolean|any|unknown|never|object|buffer|varchar|optional|required|value|val|input|data|args?|await|new|function|async|lambda|yield|self|this|hash|hashed|plain|plaintext|raw|result|default|empty|yes|no|on|off|inherit|read|write|impl|dyn)$/i;

/** Whether an unquoted value is a call, a path through objects, or the like: `getToken()`, `this.secret`, `&key`. */
export function isExpression(value: string): boolean {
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
export function isKeyword(word: string): boolean {
  return TYPE_NAME.test(word) || CONSTANT.test(word) || CODE_WORD.test(word);
}

/** Whether an unquoted word is a keyword, or a variable called like the one that it is assigned to. */
export function isCodeWord(word: string, name: string): boolean {
  if (isKeyword(word)) return true;
  if (!/^(?:[a-z_]\w*|(?:[A-Z][a-z]+){1,2})!?$/.test(word)) return false;
  const last = pieces(word).at(-1)?.toLowerCase() ?? "";
  const isAlike = last.length >= 4 && name.toLowerCase().endsWith(last);
  return isAlike || /^(?:pwd?|pass|password|hash|key|token)$/.test(last);
}

/** Whether a value is code or a term that a sentence mentions, even if it is quoted or in brackets. */
export function isMention(sample: string): boolean {
  const bare = sample.replace(/^[([&*]+/, "");
  if (TECHNICAL_TERM.test(bare)) return !looksRandom(bare.replace(TECHNICAL_TERM, "")) || bare.length < 16;
  const parts = bare.replace(/[({[]\W*$/, "").split(/\.|::|->/);
  const isName = (part: string): boolean => /^[A-Za-z_]+\d?(?:[a-z]+\d)?$/.test(part) && !looksRandom(part);
  return parts.length > 1 && parts.every(isName);
}
