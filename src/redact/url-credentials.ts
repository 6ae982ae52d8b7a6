import { isPlaceholder, looksRandom } from "./looks.ts";
import { endOf, matchesAt, matchFrom, type Span } from "./span.ts";
import { readValue } from "./values.ts";

const SCHEME_END = /:\\?\/\\?\//g;
/** A user's name, which may be a variable with a default, and its colon. */
const USER = /(?:\$\{[^\s}]{1,100}\}|<[\w-]{1,40}>|(?!\$\{)[^\s:/"'`<>[]){0,100}:/y;
/** The last `@` before the path ends the password, since people leave `@`, `#`, `/` and quotes in it unescaped. */
const PASSWORD =
  /(?:[^\s"'`<>@]|["'`](?=\w)(?<=\w.)){0,300}(?:@[^\s"'`<>@/?,;|\\]{0,100}){0,4}(?=@(?!sha256:))/y;
/** An address with no scheme: Go's `user:password@tcp(host)`, or a proxy's `user:password@host:port`. */
const NO_SCHEME =
  /@(?=tcp\(|unix\(|\/\w|(?!sha256)[\w.-]{1,100}:\d{2,5}\b)(?<=\w(?<!thin):(\$\{[^\s}]{1,100}\}|[^\s:/"'`][^\s:"'`]{0,100}(?<!\}))@)/y;
/** A port or a drive, with a path or a query that happens to have an `@` in it. */
const PORT = /^(?:\d{1,5}[/?#,]|(?:port)?\/[a-zA-Z][a-z]+\/)/i;
const LONE_TOKEN = /[\w.~%-]{16,300}(?=@|:(?:x-oauth-basic)?@)/y;
const WEBHOOK =
  /(hooks\.slack\.com\/(?:services|workflows|triggers)\/|(?:\w{1,10}\.)?discord(?:app)?\.com\/api\/webhooks\/|[\w-]{1,60}\.webhook\.office\.com\/webhookb2\/)[\w/@-]{20,}/y;

/** Finds the password or token in front of a URL's host, and the path of a webhook, which is its credential. */
export function findUrlCredentials(text: string, found: Span[]): void {
  if (!text.includes("@") && !text.includes("hook")) return;
  for (const dsn of matchesAt(NO_SCHEME, text, "@")) {
    addPassword(text, [dsn.index - (dsn[1]?.length ?? 0), dsn.index], found);
  }
  for (let scheme = matchFrom(SCHEME_END, text, 0); scheme; scheme = SCHEME_END.exec(text)) {
    const at = endOf(scheme);
    const webhook = matchFrom(WEBHOOK, text, at);
    if (webhook) found.push([at + (webhook[1]?.length ?? 0), endOf(webhook)]);
    if (!text.slice(at, at + 400).includes("@")) continue;

    const token = matchFrom(LONE_TOKEN, text, at);
    if (token && looksRandom(token[0])) found.push([at, endOf(token)]);
    const user = matchFrom(USER, text, at);
    const password = user && matchFrom(PASSWORD, text, endOf(user));
    if (password && !PORT.test(password[0])) addPassword(text, [password.index, endOf(password)], found);
  }
}

/** Adds a password, or only its default if it is a variable, unless that is a placeholder. */
function addPassword(text: string, [start, end]: Span, found: Span[]): void {
  const value = text[start] === "$" ? readValue(text, start) : undefined;
  const span: Span = value?.quote === "}" ? [value.start, Math.min(value.end ?? end, end)] : [start, end];
  if (!isPlaceholder(text.slice(...span))) found.push(span);
}
