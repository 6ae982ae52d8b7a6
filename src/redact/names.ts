import { pieces } from "./looks.ts";

/**
 * What a name says about its value.
 * - `password`: a person may have chosen it, so any literal counts.
 * - `credential`: an issued key or token.
 * - `maybe`: a name with innocent uses too, so only a random-looking value counts.
 */
type Secrecy = "password" | "credential" | "maybe";

/** A name that gives its value away. */
export interface Name {
  name: string;
  secrecy: Secrecy;
}

// The patterns spell out capitals, because ignoring case makes a scan for these scripts several times slower.
const FOREIGN_PASSWORD =
  "密[码碼]|口令|パスワード|暗証番号|비밀 ?번호|비번|패스워드|암호|[Пп]арол(?:ем|[ьяюие])|ПАРОЛЬ";
const FOREIGN_CREDENTIAL = "[密秘][钥鑰]|令牌|トークン|シークレット|토큰|시크릿|[Тт]окен|ТОКЕН|[Сс]екрет";
const FOREIGN_MAYBE = "キー|키|[Кк]люч";
/** Matches the words for a secret in Chinese, Japanese, Korean and Russian. */
export const FOREIGN_WORD = new RegExp(`${FOREIGN_PASSWORD}|${FOREIGN_CREDENTIAL}|${FOREIGN_MAYBE}`, "g");
const FOREIGN_ENDINGS: readonly (readonly [Secrecy, RegExp])[] = [
  ["password", new RegExp(`(?:${FOREIGN_PASSWORD})$`)],
  ["credential", new RegExp(`(?:${FOREIGN_CREDENTIAL})$`)],
  ["maybe", new RegExp(`(?:${FOREIGN_MAYBE})$`)],
];

const PASSWORD =
  /(?:passwor[dt]|passwd|passphrase|passcode|secret|kennwort|wachtwoord|^(?:contrasena|senha|haslo|motdepasse)|^(?:db|require|store|key|ssh|root|admin|user|bind|mail|smtp|ftp|sql|mysql)p(?:ass|wd?))$/;
const SHORT_PASSWORD = /^(?:pass|pwd|pw|psk)$/;
const CREDENTIAL =
  /(?:token|(?:api|access|secret|private|app|auth|master|license)key|^authorization|^masterauth|^bearer)$/;
const MAYBE =
  /^(?:key|keys|auth|credentials?|creds|sig|signature|salt|pat|cookies?|secrets|passwords|tokens|sessionid|jsessionid|phpsessid)$/;
const SECRET_KEY_KIND =
  /^(?:api|access|secret|private|app|application|auth|master|license|encryption|signing|account|subscription|client|service|admin|shared|hmac|jwt|session|deploy|consumer|preshared)$/;
const PLAIN_KEY_KIND =
  /^(?:public|pub|foreign|cache|sort|partition|idempotency|object|row|map|page|next|continuation|cancellation|host)$/;
/** After the secret word, these leave the meaning as it is: `SECRET_KEY_BASE`, `DB_PASSWORD_PROD`. */
const QUALIFIER =
  /^(?:\d+|b|v|base|value|data|string|binary|text|hex|plain|prod|production|dev|staging|test|live|local|old|new|admin|root|readonly|ro|rw|confirm|confirmation)$/;
/** At the end, these make the name one about a secret: `password_file`, `tokenCount`. */
const DESCRIPTOR =
  /^(?:file|path|dir|name|id|ids|uuid|url|uri|endpoint|type|length|len|count|size|limit|field|label|ref|arn|env|var|sock|header|prefix|pattern|regex|address|fingerprint|version|sha|commit|policy|template|charset)$/;
/** nginx's directives, references to a Kubernetes secret, and rates. */
const INNOCENT = /(?:cgi|wsgi|grpc)_pass$|(?:existing|Pull)Secret$|[pP]er_?[tT]oken$/;

/** Returns what a name says about its value, or nothing if it is not a secret's name. */
export function secrecyOf(name: string): Secrecy | undefined {
  if (/[^ -~]$/.test(name)) return FOREIGN_ENDINGS.find(([, ending]) => ending.test(name))?.[0];
  if (INNOCENT.test(name)) return undefined;
  if (/^[A-Z\d_]+_AUTH$/.test(name)) return "credential";
  if (/^(?:SecureString|secret_id)$/.test(name)) return "maybe";
  const words = pieces(name.replace(/ñ|ł|mot.de.passe/gi, inPlainLetters)).map((word) => word.toLowerCase());
  while (QUALIFIER.test(words.at(-1) ?? "")) words.pop();
  const last = words.at(-1) ?? "";
  const previous = words.at(-2) ?? "";

  if (PASSWORD.test(last)) return "password";
  if (SHORT_PASSWORD.test(last)) return isShortPassword(last, previous) ? "password" : "credential";
  if (DESCRIPTOR.test(last) || PLAIN_KEY_KIND.test(previous)) return undefined;
  if (CREDENTIAL.test(last) || (last === "key" && SECRET_KEY_KIND.test(previous))) return "credential";
  const hasSecretWord = words.some(
    (word) => MAYBE.test(word) || PASSWORD.test(word) || CREDENTIAL.test(word),
  );
  return hasSecretWord ? "maybe" : undefined;
}

/** Spells a part of the Spanish, Polish or French word for a password as one piece of a name. */
function inPlainLetters(part: string): string {
  return { ñ: "n", Ñ: "N", ł: "l", Ł: "L" }[part] ?? "Motdepasse";
}

const STAGE = /^(?:|first|second|last|next|single|multi|render|all|tests?|should|must|to)$/;

/** `pass` alone is as often a verdict, `first_pass` a stage, and `pw` a width. */
function isShortPassword(word: string, previous: string): boolean {
  if (word === "pw") return previous !== "";
  return word !== "pass" || !STAGE.test(previous);
}

/** Returns the one of `texts` that says most strongly that a value is secret. */
export function mostSecret(texts: readonly string[]): Name | undefined {
  const secrecies = texts.map(secrecyOf);
  for (const secrecy of ["password", "credential", "maybe"] as const) {
    const name = texts[secrecies.indexOf(secrecy)];
    if (name !== undefined) return { name, secrecy };
  }
  return undefined;
}

/** The file's folder and its name. Any other extension marks code or a document, which is only about a secret. */
const PLAIN_FILE =
  /(?:^|[\\/])(?:\.?([\w-]+)[\\/])?\.?([\w-]+(?:\.(?:key|secret|token|pass\w*))?)(?:\.txt)?$/;
const ENV_FILE = /\.env(?:rc|\.[a-z]+)?$/;

/** Returns the name that a path gives to what is in its file, and whether it is the file's own name. */
export function nameOfFile(path: string): (Name & { isOwn: boolean }) | undefined {
  const [, folder = "", file = ""] = PLAIN_FILE.exec(path) ?? [];
  const name = mostSecret([
    file,
    file.replace(/s$/, ""),
    ENV_FILE.test(path) ? "secret" : folder.replace(/s$/, ""),
  ]);
  return name && { ...name, isOwn: name.name === file };
}
