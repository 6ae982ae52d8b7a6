import { isPlaceholder } from "./looks.ts";
import { endOf, matchesAt, matchFrom, type Span } from "./span.ts";
import { SAMPLE_CHARS } from "./values.ts";

const HEADER_OPENING = /\[?\$?(\\{0,3}["'`]|\^")?/y;
/** A value is JSON, or quoted, or bare. Browsers also send cookies that have no name or no value. */
const COOKIE =
  /([^\s=;"'`\\]{1,100})(?:=(\{[^;\n]{0,2000}\}(?=[;\s"'`\\]|$)|(?:"(?![ +,])(?:[^"\\\n]|\\.){0,2000}|\\{1,3}"[^";\n]{0,2000})"(?=[;\s"'`\\]|$)|[^\s;"'`\\]*(?<!,))|(?=;))/y;
/** The rest of a value that has spaces or quotes, short of the header's end, and what parts it from the next cookie. */
const SEPARATOR =
  /(?:(?!["'`](?:[\s)}]|,(?! ?["']))|\\n)[^;\n]){0,100}?(?:;[; ]{0,4}|, ?["']?(?=[\w.-]{1,100}=))/y;
const ATTRIBUTE = /^(?:path|domain|expires|max-age|samesite)$/i;
const QUOTED = /^(\\*")(.*?)\\*"$/;
const MIN_CHARS = 8;

/** Finds the values in the list of cookies at `at`, but for short settings such as `theme=dark`. Returns where it stopped. */
export function findCookieList(text: string, at: number, found: Span[]): number {
  let end = at;
  let next = at + (matchFrom(HEADER_OPENING, text, at)?.[0].length ?? 0);
  for (let cookie = matchFrom(COOKIE, text, next); cookie; cookie = matchFrom(COOKIE, text, next)) {
    const [, name = "", written = ""] = cookie;
    const [, quote = "", value = written] = QUOTED.exec(written) ?? [];
    end = endOf(cookie);
    const start = end - written.length + quote.length;
    if (!ATTRIBUTE.test(name) && isSecretCookie(value)) found.push([start, start + value.length]);
    const separator = matchFrom(SEPARATOR, text, end);
    if (!separator) break;
    next = endOf(separator);
  }
  return end;
}

const TAB = String.raw`(?:[ \t]{1,8}|\\t)`;
/** The last four of the seven fields in a line of a `cookies.txt`: secure, expiry, name and value. */
const JAR_LINE = new RegExp(
  String.raw`(?:TRUE|FALSE)${TAB}(?:[\d.-]{1,20}${TAB}|(?<=\t\t))[^\s\\]{1,100}${TAB}([^\s\\]+)`,
  "dy",
);
/** A row that was copied from a browser's tools, where the domain and the path follow the value. */
const COPIED_ROW = /\t\/\S{0,100}\t(?:Session|\d{4}-)(?<=\t(\S{8,4096})\t[\w.-]{1,100}\t\/\S*\t\S+)/dy;
const JARS: readonly (readonly [sign: string, line: RegExp])[] = [
  ["TRUE", JAR_LINE],
  ["FALSE", JAR_LINE],
  ["\t/", COPIED_ROW],
];

/** Finds the values in a cookie file of the form that curl and browser extensions write, or in rows from a browser's tools. */
export function findCookieJars(text: string, found: Span[]): void {
  for (const [sign, pattern] of JARS) {
    for (const line of matchesAt(pattern, text, sign)) {
      const [start, end] = line.indices?.[1] ?? [0, 0];
      if (isSecretCookie(text.slice(start, end))) found.push([start, end]);
    }
  }
}

function isSecretCookie(value: string): boolean {
  return value.length >= MIN_CHARS && !isPlaceholder(value.slice(0, SAMPLE_CHARS));
}
