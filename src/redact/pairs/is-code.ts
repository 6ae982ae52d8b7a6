import { looksRandom, pieces } from "../looks.ts";

export const CODE_ROOT =
  /^(?:process|os|self|this|settings|config|cfg|env|secrets|var|local|data|module|args|opts|options|req|request|params|props)\.|^[\w.]+[([](?:$|[\w.]*$)/;
export const FILE_OR_FLAG = /\.[a-z]{1,4}(?::|$)|^--?[a-z]{1,20}(?:$|[-=])/;
/** Words with digits that say how a secret is made or kept: `base64-encoded`, `argon2id`, `32-byte`. */
const TECHNICAL_TERM =
  /^(?:[a-z-]+-?(?:128|256|384|512|64|32)|(?:utf|pbkdf|argon|oauth|pkcs|sha|md|x|ed|rfc|k)-?#?\d+(?:id|s)?|v?\d+-?(?:bit|byte|char|digit|day|hour|min)[a-z]*)(?:[-_/]|$)/i;
/** How the name of a secret or of a type ends. */
export const ENDS_AS_NAME = /(?:[pP]ass(?:word)?|pwd?|[sS]ecret|[tT]oken|[kK]ey|value|hash|\.[A-Z]\w+)$/;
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
  return (
    (last.length >= 4 && name.toLowerCase().endsWith(last)) ||
    /^(?:pwd?|pass|password|hash|key|token)$/.test(last)
  );
}

/** Whether a value is code or a term that a sentence mentions, even if it is quoted or in brackets. */
export function isMention(sample: string): boolean {
  const bare = sample.replace(/^[([&*]+/, "");
  if (TECHNICAL_TERM.test(bare)) return !looksRandom(bare.replace(TECHNICAL_TERM, "")) || bare.length < 16;
  const parts = bare.replace(/[({[]\W*$/, "").split(/\.|::|->/);
  return (
    parts.length > 1 && parts.every((part) => /^[A-Za-z_]+\d?(?:[a-z]+\d)?$/.test(part) && !looksRandom(part))
  );
}
