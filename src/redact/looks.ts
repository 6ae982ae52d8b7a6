const SAMPLE_CHARS = 80;
const PIECE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const VARIABLE = /^\\?\$(?:[({]|(?:[A-Z_][A-Z\d_]*|[a-z_]+(?:[A-Z][a-z]+)*|\d)(?:$|[:./-]))/;
const TEMPLATE =
  /^(?:[#%]\{\w|\{\{|\{[\w.[\]'"()!]*\}?$|%\(\w+\)s|(?:%[sdvq]:?)+$|%\w+%$|<%|<[\w /.|-]+(?:>|$)|\[[A-Za-z_ -]+\]?$)/;
const STAND_IN =
  /^(?:[^a-z\d]*|(?:[a-z\d]+[-_]){0,3}x{3}[x_.-]*|your[-_ ][a-z_ -]+|[a-z_ -]+[-_ ]here|.{0,12}(?:\.\.\.|…|\*{3})|\[?redacted.*|placeholder|null|nil|none|undefined|true|false)$/i;
const LOCATION = /^(?:(?:~|\.{1,2})?\/(?:[a-z._][a-z\d._-]+|Users)(?:\/|$)|[A-Z]:\\|[a-z]+:\/\/|arn:)/;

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
  for (const piece of pieces(value.slice(0, SAMPLE_CHARS))) {
    if (piece.length >= 12 && /\d|[^aeiouy]{6}/i.test(piece)) return true;
    count++;
    length += piece.length;
    if (piece < "A") numbers++;
    else if (!/[aeiouy]/i.test(piece)) unspeakable++;
  }
  return count >= 4 && length / count < (numbers >= 3 ? 6 : numbers + unspeakable >= 2 ? 3.8 : 2.8);
}

/** Whether a value only stands for a secret: `$TOKEN`, `{{ password }}`, `<key>`, `****`, `your-key-here`. */
export function isPlaceholder(value: string): boolean {
  return VARIABLE.test(value) || (TEMPLATE.test(value) && !looksRandom(value)) || STAND_IN.test(value);
}

/** Whether a value is a path or an address, and so says only where a secret is kept. */
export function isLocation(value: string): boolean {
  return LOCATION.test(value);
}

/**
 * What a name says about its value.
 * - `password`: a person may have chosen it, so any literal counts.
 * - `credential`: an issued key or token.
 * - `maybe`: a name with innocent uses too, so only a random-looking value counts.
 */
export type Secrecy = "password" | "credential" | "maybe";

const PASSWORD =
  /(?:password|passwd|passphrase|passcode|secret|^(?:db|require|store|key|ssh|root|admin|user|bind|mail|smtp|ftp|sql|mysql)p(?:ass|wd))$/;
const SHORT_PASSWORD = /^(?:pass|pwd|pw|psk)$/;
const CREDENTIAL =
  /(?:token|(?:api|access|secret|private|app|auth|master|license)key|^authorization|^masterauth|^bearer)$/;
const MAYBE =
  /^(?:key|keys|auth|credentials?|creds|sig|signature|salt|pat|cookies?|secrets|passwords|tokens)$/;
const SECRET_KEY_KIND =
  /^(?:api|access|secret|private|app|application|auth|master|license|encryption|signing|account|subscription|client|service|admin|shared|hmac|jwt|session|deploy|consumer|preshared)$/;
const PLAIN_KEY_KIND =
  /^(?:public|pub|primary|foreign|cache|sort|partition|idempotency|object|row|map|page|next|continuation|cancellation|host)$/;
/** After the secret word, these leave the meaning as it is: `SECRET_KEY_BASE`, `DB_PASSWORD_PROD`. */
const QUALIFIER =
  /^(?:\d+|b|v|base|value|data|string|hex|plain|prod|production|dev|staging|test|live|local|old|new|admin|root|readonly|ro|rw|confirm|confirmation)$/;
/** At the end, these make the name one about a secret: `password_file`, `tokenCount`. */
const DESCRIPTOR =
  /^(?:file|path|dir|name|id|ids|uuid|url|uri|endpoint|type|length|len|count|size|limit|field|label|ref|arn|env|var|sock|header|prefix|pattern|regex|address|fingerprint|version|sha|commit)$/;
/** nginx's directives, references to a Kubernetes secret, and rates. */
const INNOCENT = /(?:cgi|wsgi|grpc)_pass$|(?:existing|Pull)Secret$|[pP]er_?[tT]oken$/;

export function secrecyOf(name: string): Secrecy | undefined {
  if (INNOCENT.test(name)) return undefined;
  if (/^[A-Z\d_]+_AUTH$/.test(name)) return "credential";
  const words = pieces(name).map((word) => word.toLowerCase());
  while (QUALIFIER.test(words.at(-1) ?? "")) words.pop();
  const last = words.at(-1) ?? "";
  const previous = words.at(-2) ?? "";

  if (PASSWORD.test(last)) return "password";
  if (SHORT_PASSWORD.test(last)) return isShortPassword(last, previous) ? "password" : "credential";
  if (DESCRIPTOR.test(last) || PLAIN_KEY_KIND.test(previous)) return undefined;
  if (CREDENTIAL.test(last) || (last === "key" && SECRET_KEY_KIND.test(previous))) return "credential";
  return words.some((word) => MAYBE.test(word) || PASSWORD.test(word) || CREDENTIAL.test(word))
    ? "maybe"
    : undefined;
}

/** `pass` alone is as often a verdict, and `first_pass` a stage. */
function isShortPassword(word: string, previous: string): boolean {
  return (
    word !== "pass" ||
    !/^(?:|first|second|last|next|single|multi|render|all|tests?|should|must|to)$/.test(previous)
  );
}
