const SAMPLE_CHARS = 80;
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
  let count = 0;
  let length = 0;
  let numbers = 0;
  let unspeakable = 0;
  const all = pieces(value.slice(0, SAMPLE_CHARS));
  for (const piece of all) {
    if (piece.length >= 12 && /\d|[^aeiouy]{6}/i.test(piece)) return true;
    count++;
    length += piece.length;
    if (piece < "A") numbers++;
    else if (!/[aeiouy]/i.test(piece)) unspeakable++;
  }
  const isChopped =
    count >= 4 && length / count < (numbers >= 3 ? 6 : numbers + unspeakable >= 2 ? 3.8 : 2.8);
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
