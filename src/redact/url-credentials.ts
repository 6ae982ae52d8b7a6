import { isPlaceholder, looksRandom } from "./looks.ts";
import { endOf, matchFrom, type Span } from "./span.ts";

const SCHEME_END = /:\\?\/\\?\//g;
/** The last `@` before the host ends the password, since people leave `@`, `#` and `/` in it unescaped. */
const USER_AND_PASSWORD =
  /([^\s:/"'`<>]{0,100}):([^\s"'`<>]{1,300}?)@(?=[\w.[\]:,${}%-]{1,200}(?:$|[^\w.[\]:,${}%@!#^&*+=~-]))/y;
/** `user:password@tcp(host)`, which has no scheme. */
const GO_DSN = /@tcp\((?<=\w:([^\s:"'`]{1,100})@tcp\()/g;
const PORT = /^\d{1,5}(?:[/?#,]|$)/;
const LONE_TOKEN = /[\w.~%-]{16,300}(?=@|:(?:x-oauth-basic)?@)/y;
const WEBHOOK =
  /(hooks\.slack\.com\/(?:services|workflows|triggers)\/|(?:\w{1,10}\.)?discord(?:app)?\.com\/api\/webhooks\/|[\w-]{1,60}\.webhook\.office\.com\/webhookb2\/)[\w/@-]{20,}/y;

/** Finds the password or token in front of a URL's host, and the path of a webhook, which is its credential. */
export function findUrlCredentials(text: string, found: Span[]): void {
  for (let dsn = matchFrom(GO_DSN, text, 0); dsn; dsn = GO_DSN.exec(text)) {
    const password = dsn[1] ?? "";
    if (!isPlaceholder(password)) found.push([dsn.index - password.length, dsn.index]);
  }
  for (let scheme = matchFrom(SCHEME_END, text, 0); scheme; scheme = SCHEME_END.exec(text)) {
    const at = endOf(scheme);
    const webhook = matchFrom(WEBHOOK, text, at);
    if (webhook) found.push([at + (webhook[1]?.length ?? 0), endOf(webhook)]);
    if (!text.slice(at, at + 400).includes("@")) continue;

    const token = matchFrom(LONE_TOKEN, text, at);
    if (token && looksRandom(token[0])) found.push([at, endOf(token)]);
    const [, user = "", password = ""] = matchFrom(USER_AND_PASSWORD, text, at) ?? [];
    const start = at + user.length + 1;
    if (!isPlaceholder(password) && !PORT.test(password)) found.push([start, start + password.length]);
  }
}
