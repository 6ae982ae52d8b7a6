import { findCookieList } from "../cookies.ts";
import { isPlaceholder, looksRandom } from "../looks.ts";
import { FOREIGN_WORD, type Name, secrecyOf } from "../names.ts";
import { endOf, type Finder, matchFrom, type Span } from "../span.ts";
import { endOfValue, QUOTE, readValue, type Value } from "../values.ts";
import { isSecretValue } from "./is-secret-value.ts";
import { endOfWrapped, readLink } from "./links.ts";
import { readItems, readManifestData } from "./lists.ts";
import type { Link, Pair } from "./pair.ts";
import { nameOfRecord } from "./records.ts";
import { readTable } from "./tables.ts";

/** Time a new word: one with a short or unusual beginning slows the whole scan by half. */
const SECRET_WORD = String.raw`pass(?!ed|es|ing)|pwd|psk\b|secret|sess(?:ion)?id|token|key|auth(?!or[^i])|cred(?!it)|cookie|bearer|sig(?=nature|=)|salt|_p(?:w|at)\b`;
/** The fields that hold a value whose name stands elsewhere in its record. */
const VALUE_WORD = String.raw`value\b|default\b|result(?=\\?"?:? +=? ?\\?")`;
/** Looked back for from its end. In prose it can be two words. */
const WHOLE_NAME = String.raw`(?:api|access|secret|private|public|cache|host) key|[\w-]{1,80}`;
const WORD = new RegExp(
  String.raw`(?:${SECRET_WORD}|${VALUE_WORD})[\w-]{0,40}(?![\w./-])(?<=(${WHOLE_NAME}))`,
  "gi",
);
const FOREIGN_SCRIPT = /[\u0400-\u04ff\u3040-\ud7a3]/;
const VALUE_FIELD =
  /^(?:-{0,2}(?:Parameter|Output|Option|Resolved|current|initial|default|string|plaintext)?_?value|default|result)$/i;

/** What a word that the scan stopped at can be. */
type Meaning = Name | "value field";

/** A word that the scan stopped at, with its meaning and its place. */
interface Hit {
  meaning: Meaning;
  start: number;
  end: number;
}

/**
 * Finds the values that a name gives away. Each name is paired with what follows it, with the `value` field of
 * its record and with the cells of its table, and `isSecretValue` judges every pair.
 */
export function namedValueFinder(): Finder {
  // A transcript uses the same few names over and over.
  const known = new Map<string, Meaning | undefined>();
  const scan = (words: RegExp, text: string, found: Span[]): void => {
    let [from, tableEnd] = [0, 0];
    for (let match = matchFrom(words, text, 0); match; match = matchFrom(words, text, from)) {
      from = endOf(match);
      let word = match[1] ?? match[0];
      // The `n` of an escaped line break is no part of the name.
      if (text[from - word.length - 1] === "\\") word = word.replace(/^[nrt]/, "");
      if (!known.has(word)) known.set(word, meaningOf(word));
      const meaning = known.get(word);
      if (!meaning) continue;

      const table = from > tableEnd ? readTable(text, from) : undefined;
      if (table) takeSecrets(text, table.pairs, found);
      tableEnd = table?.end ?? tableEnd;
      from = findAfter(text, { meaning, start: from - word.length, end: from }, found);
    }
  };
  return (text, found) => {
    scan(WORD, text, found);
    if (FOREIGN_SCRIPT.test(text)) scan(FOREIGN_WORD, text, found);
  };
}

function meaningOf(word: string): Meaning | undefined {
  if (VALUE_FIELD.test(word)) return "value field";
  const secrecy = secrecyOf(word);
  return secrecy && { name: word, secrecy };
}

/** Adds the values that are secrets to `found`, and returns how far the text needs no further look. */
function takeSecrets(text: string, pairs: readonly Pair[], found: Span[]): number {
  let stop = 0;
  for (const pair of pairs) {
    const { link, value } = pair;
    if (isSecretValue(text, pair)) {
      const end = endOfValue(text, value);
      stop = /\n|\\n/.test(link.text) ? endOfWrapped(text, end) : end;
      found.push([value.start, stop]);
    } else if (value.quote === "" && value.end === undefined) {
      // Names inside one long unbroken run are not worth a look each.
      stop = value.start + value.sample.length;
    }
  }
  return stop;
}

const MANIFEST_KIND = /(?<=(kind"?: ?"?Secret))/y;
const LONG_WORD = /\S{20}/y;
const IN_COLLECTION: Link = { kind: "loose", text: "[" };
const IN_MANIFEST: Link = { kind: "data", text: "" };
/** Terraform's plan shows a change as `"old" -> "new"`. */
const CHANGED_TO = new RegExp(`(?:${QUOTE})? -> `, "y");

/** Looks at what follows a word, and returns where the search goes on. */
function findAfter(text: string, { meaning, start, end }: Hit, found: Span[]): number {
  const take = (name: Name | undefined, link: Link, values: Value[]): number =>
    Math.max(
      end,
      takeSecrets(text, name ? values.map((value) => ({ ...name, link, value, start })) : [], found),
    );

  const kind =
    meaning !== "value field" && meaning.name === "Secret" && matchFrom(MANIFEST_KIND, text, end)?.[1];
  if (kind) {
    take(
      { name: "data", secrecy: "credential" },
      IN_MANIFEST,
      readManifestData(text, end - kind.length, end),
    );
    return end;
  }
  const link = readLink(text, end);
  if (!link) return end;
  if (meaning === "value field") {
    const values = /assignment|data|argument/.test(link.kind) ? readValues(text, link.end) : [];
    return values.length > 0 ? take(nameOfRecord(text, [start, end]), link, values) : end;
  }
  if (link.kind === "space") {
    // Most hits end here: `key` and `auth` are common in prose.
    if (meaning.secrecy === "maybe" && !matchFrom(LONG_WORD, text, link.end)) return end;
    return take(meaning, link, readValues(text, link.end));
  }
  const stop = findInHeader(meaning.name)?.(text, link.end, found) ?? 0;
  if (stop > link.end) return stop;
  const isPlural = /[^s]s$/i.test(meaning.name);
  const items = link.kind === "assignment" ? readItems(text, link.end, isPlural) : [];
  if (items.length === 0) return take(meaning, link, readValues(text, link.end));
  const isPasswords = /pass(?:word|phrase)s$/i.test(meaning.name);
  take(isPasswords ? { ...meaning, secrecy: "password" } : meaning, IN_COLLECTION, items);
  return end;
}

/** Reads the value at `at`, and the value that it is changed to. Leaves out what is too short to be a secret. */
function readValues(text: string, at: number): Value[] {
  const value = readValue(text, at);
  const change = value.end !== undefined && matchFrom(CHANGED_TO, text, value.end);
  return (change ? [value, readValue(text, endOf(change))] : [value]).filter(
    ({ sample }) => sample.length >= 3,
  );
}

/** Returns the reader of a header that has a form of its own. The reader says where it stopped. */
function findInHeader(name: string): typeof findCookieList | undefined {
  if (/cookie/i.test(name)) return findCookieList;
  return /auth/i.test(name) ? findAuthCredential : undefined;
}

/** A well-known scheme, or in the group a vendor's own. */
const SCHEME =
  /(?:\\{0,3}["'`])?(?:Bearer|Basic|Token|Bot|ApiKey|Api-Key|Key|Negotiate|NTLM|OAuth|SSWS|(?<=authorization\W{1,5})([a-z-]{3,24})) +/iy;
/** The first half of `auth=("name", "password")` or `BasicAuth("name", "password")`. */
const USER = /(?:(?<=auth ?= ?)\(|(?<=basic_?auth\())["'][^"'\n]{1,80}["'], ?(?=["'])/iy;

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
