import { isSecretValue } from "./is-secret-value.ts";
import { endOfValue, endOfWrapped, readLink, readValue, SAMPLE_CHARS } from "./links.ts";
import { isPlaceholder, looksRandom, type Secrecy, secrecyOf } from "./looks.ts";
import { endOf, type Finder, matchFrom, type Span } from "./span.ts";

/** Time a new word: one with a short or unusual beginning slows the whole scan by half. */
const SECRET_WORD = String.raw`pass(?!ed|es|ing)|pwd|psk\b|secret|token|key|auth(?!or[^i])|cred(?!it)|cookie|bearer|sig(?=nature|=)|salt|_p(?:w|at)\b`;
/** Looked back for from its end. In prose it can be two words. */
const WHOLE_NAME = String.raw`(?:api|access|secret|private) key|[\w-]{1,80}`;
const NAME = new RegExp(String.raw`(?:${SECRET_WORD})[\w-]{0,40}(?![\w.,;/-])(?<=(${WHOLE_NAME}))`, "gi");
const CONTEXT_CHARS = 80;
const MIN_CHARS = { password: 3, credential: 6, maybe: 16 };

interface Name {
  name: string;
  secrecy: Secrecy;
  /** Reads a header that has a form of its own, and returns where it stopped. */
  findInHeader: ((text: string, at: number, found: Span[]) => number) | undefined;
}

/** Finds values that the name in front of them gives away: assignments, fields, flags and headers. */
export function namedValueFinder(): Finder {
  // A transcript uses the same few names over and over.
  const known = new Map<string, Name | undefined>();
  return (text, found) => {
    let from = 0;
    for (let hit = matchFrom(NAME, text, 0); hit; hit = matchFrom(NAME, text, from)) {
      from = endOf(hit);
      let spelling = hit[1] ?? "";
      // The `n` of an escaped line break is no part of the name.
      if (text[from - spelling.length - 1] === "\\") spelling = spelling.replace(/^[nrt]/, "");
      if (!known.has(spelling)) known.set(spelling, describe(spelling));
      const name = known.get(spelling);
      if (name) from = findValue({ text, end: from }, name, found);
    }
  };
}

function describe(name: string): Name | undefined {
  const secrecy = secrecyOf(name);
  const findInHeader = /cookie/i.test(name)
    ? findCookieValues
    : /auth/i.test(name)
      ? findAuthCredential
      : undefined;
  return secrecy && { name, secrecy, findInHeader };
}

/** Looks at the value of the name that stops at `end`, and returns where the search goes on. */
function findValue(
  { text, end }: { text: string; end: number },
  { name, secrecy, findInHeader }: Name,
  found: Span[],
): number {
  const link = readLink(text, end);
  if (!link) return end;
  const isNextWord = link.kind === "space" && !name.startsWith("-");
  // Most hits end here: `key` and `auth` are common in prose.
  if (isNextWord && secrecy === "maybe" && !link.text.includes("is")) return end;
  if (findInHeader && !isNextWord) {
    const stop = findInHeader(text, link.end, found);
    if (stop > link.end) return stop;
  }
  const value = readValue(text, link.end);
  if (value.sample.length < MIN_CHARS[secrecy]) return end;

  const [start, sampleEnd] = [end - name.length, value.start + value.sample.length];
  const before = text.slice(Math.max(0, start - CONTEXT_CHARS), start);
  if (isSecretValue({ name, secrecy, link, value, before, after: text.slice(sampleEnd, sampleEnd + 8) })) {
    const stop = /\n|\\n/.test(link.text)
      ? endOfWrapped(text, endOfValue(text, value))
      : endOfValue(text, value);
    found.push([value.start, stop]);
    return stop;
  }
  // Names inside one long unbroken run are not worth a look each.
  return value.quote === "" && value.sample.length === SAMPLE_CHARS ? sampleEnd : end;
}

/** A well-known scheme, or in the group a vendor's own. */
const SCHEME =
  /(?:\\{0,3}["'`])?(?:Bearer|Basic|Token|Bot|ApiKey|Api-Key|Key|Negotiate|NTLM|OAuth|SSWS|(?<=authorization\W{1,5})([a-z-]{3,24})) +/iy;
/** The first half of `auth=("name", "password")` or `BasicAuth("name", "password")`. */
const USER = /(?:(?<=auth ?= ?)\(|(?<=basic_?auth\())["'][^"'\n]{1,80}["'], ?(?=["'])/iy;
const COOKIE = /(?:\\{0,3}["'`]|; ?)?([\w.%-]{1,80})=([^\s;"'`\\]*)/y;
const COOKIE_ATTRIBUTE = /^(?:path|domain|expires|max-age|samesite)$/i;

/** Finds the credential that follows a scheme such as `Basic`, or a user's name, at `at`. Returns where it stopped. */
function findAuthCredential(text: string, at: number, found: Span[]): number {
  const user = matchFrom(USER, text, at);
  const lead = user ?? matchFrom(SCHEME, text, at);
  if (!lead) return at;
  const value = readValue(text, endOf(lead));
  if (lead[1] && (value.sample.length < 16 || !looksRandom(value.sample))) return at;
  const isWord = /^(?:[A-Za-z][a-z]{0,13}|[A-Z_]+|.{0,5})$/.test(value.sample) && !looksRandom(value.sample);
  if ((!user && (value.quote !== "" || isWord)) || isPlaceholder(value.sample)) return value.start;
  const end = endOfValue(text, value);
  found.push([value.start, end]);
  return end;
}

/** Finds the values in a list of cookies at `at`, but for short settings such as `theme=dark`. Returns where it stopped. */
function findCookieValues(text: string, at: number, found: Span[]): number {
  let end = at;
  for (let cookie = matchFrom(COOKIE, text, at); cookie; cookie = matchFrom(COOKIE, text, end)) {
    const [, name = "", value = ""] = cookie;
    end = endOf(cookie);
    const isSecret = value.length >= 8 && !COOKIE_ATTRIBUTE.test(name) && !isPlaceholder(value.slice(0, 200));
    if (isSecret) found.push([end - value.length, end]);
  }
  return end;
}
