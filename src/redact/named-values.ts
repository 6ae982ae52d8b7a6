import { isSecretValue } from "./is-secret-value.ts";
import {
  endOfWrapped,
  type Link,
  type Pair,
  PRINTED,
  readItems,
  readLink,
  readManifestData,
} from "./links.ts";
import { looksRandom } from "./looks.ts";
import { FOREIGN_WORD, type Name, nameOfFile, secrecyOf } from "./names.ts";
import { findCookieList, takePassword } from "./places.ts";
import { nameOfRecord, readTable } from "./records.ts";
import {
  allMatches,
  BREAK,
  endOf,
  endOfValue,
  groupOf,
  LINE_NUMBER,
  matchFrom,
  QUOTE,
  readValue,
  type Span,
  scan,
  type Value,
  wholeValue,
} from "./values.ts";

/**
 * Parts of the words that can name a secret. The scan is fastest when they begin with few different letters, so
 * `cret` stands for "secret", `ken` for "token", `kie` for "cookie" and `uth` for "auth". Time a new one.
 */
const SECRET_WORD = String.raw`pass(?!ed|es|ing)|pwd|psk\b|p(?<=_p)at\b|pw\b(?<=(?:\b|_|root|bind|admin|db)pw)|c(?:ret|red(?!it)|htwoord)|k(?:ey|en|ie)|uth(?!or[^i])|s(?:ig(?=nature|=)|alt|ło|e(?:ss(?:ion)?id|curestring|(?:ña|na|nha)(?![a-z])))|bearer`;
/** The ends of `value`, `default`, `text:` and a quoted `result`: fields whose name stands elsewhere in their record. */
const VALUE_WORD = String.raw`(?:value|ult(?<=default))\b(?:(?! [a-z])|(?<=-value))|ult(?=\\?"?:? +=? ?\\?")|xt(?=\\?"?: )(?<=\btext)`;
/** Looked back for from its end. In prose it can be two words. */
const WHOLE_NAME = String.raw`(?:api|access|secret|private|public|cache|host) key|mot de passe|[\wñł-]{1,80}`;
const WORD = new RegExp(
  String.raw`(?:${SECRET_WORD}|${VALUE_WORD})[\w-]{0,40}(?!(?!\.txt\b)[\w./-])(?<=(${WHOLE_NAME}))`,
  "gi",
);
const FOREIGN_SCRIPT = /[\u0400-\u04ff\u3040-\ud7a3]/;
const VALUE_FIELD =
  /^(?:-{0,2}(?:Parameter|Output|Option|Resolved|current|initial|default|string|secure|plaintext)?_?value|default|result|text)$/i;

/** What a word that the scan stopped at can be. */
type Meaning = Name | "value field";

/** A secret's name or a `value` field, where it lies, and the list to add its secrets to. */
interface Hit {
  text: string;
  start: number;
  end: number;
  found: Span[];
}

/**
 * Finds the values that a name gives away. Each name is paired with what follows it, with the `value` field of
 * its record and with the cells of its table, and `isSecretValue` judges every pair.
 */
export function namedValueFinder(): (text: string, found: Span[]) => void {
  // A transcript uses the same few names over and over.
  const known = new Map<string, Meaning | undefined>();
  const findBy = (words: RegExp, text: string, found: Span[]): void => {
    let [tableEnd, announcedTo] = [0, 0];
    scan(words, text, (match) => {
      const { word, start } = wordOf(text, match);
      const meaning = known.getOrInsertComputed(word, meaningOf);
      if (!meaning) return undefined;

      const hit = { text, start, end: start + word.length, found };
      const table = hit.end > tableEnd ? readTable(text, hit.end) : undefined;
      if (table) takeSecrets(text, table.pairs, found);
      tableEnd = table?.end ?? tableEnd;
      if (meaning === "value field") return findInField(hit);
      const stop = findAfterName(hit, meaning);
      if (Math.max(stop, announcedTo) <= hit.end) announcedTo = findAnnounced(hit, meaning);
      return stop;
    });
  };
  return (text, found) => {
    findBy(WORD, text, found);
    // Counting bytes rules out plain ASCII many times faster than the pattern.
    if (Buffer.byteLength(text) > text.length && FOREIGN_SCRIPT.test(text)) findBy(FOREIGN_WORD, text, found);
  };
}

/** Returns the word that a scan stopped at, without what only looks like a part of it. */
function wordOf(text: string, match: RegExpExecArray): { word: string; start: number } {
  const word = match[1] ?? match[0];
  const start = endOf(match) - word.length;
  // The `n` of an escaped line break is no part of the name.
  if (text[start - 1] === "\\" && /^[nrt]/.test(word)) return { word: word.slice(1), start: start + 1 };
  // In a variable with a default, a dash can end the name.
  const variable = text[start - 1] === "{" && /^[A-Z\d_]+(?=-)/.exec(word)?.[0];
  return { word: variable || word, start };
}

function meaningOf(word: string): Meaning | undefined {
  if (VALUE_FIELD.test(word)) return "value field";
  const secrecy = secrecyOf(word);
  return secrecy && { name: word, secrecy };
}

/** Pairs the word at `hit` with each of `values`, and takes the secrets among them. */
function take({ text, start, found }: Hit, name: Name, link: Link, values: readonly Value[]): number {
  const pairs = values.map((value) => ({ ...name, link, value, start }));
  return takeSecrets(text, pairs, found);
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
const PLURAL = /(?:cookie|secret|password|passphrase|token|key|credential)s$/i;
const LONG_WORD = /\S{20}/y;
const IN_COLLECTION: Link = { kind: "loose", text: "[" };
const MANIFEST_DATA: Name = { name: "data", secrecy: "credential" };
const AS_DATA: Link = { kind: "data", text: "" };
/** Terraform's plan shows a change as `"old" -> "new"`. */
const CHANGED_TO = new RegExp(`(?:${QUOTE})? -> `, "y");

/** The first half of `name:password` or `name / password`. */
const ACCOUNT = /["'`]?(?!arn:|file:|env:|vault:|path:)[a-z][\w.@-]{1,40}(?::(?![:/\s])|`? \/ )/iy;

/** Looks at what follows a name, and returns how far the text needs no further look. */
function findAfterName(hit: Hit, name: Name): number {
  const { text, end } = hit;
  const kind = name.name === "Secret" && matchFrom(MANIFEST_KIND, text, end)?.[1];
  if (kind) take(hit, MANIFEST_DATA, AS_DATA, readManifestData(text, end - kind.length, end));
  const link = readLink(text, end);
  if (!link) return end;
  const account = /creds$|credentials$|auth$/i.test(name.name) && matchFrom(ACCOUNT, text, link.end);
  if (account) {
    const kind = /auth$/i.test(name.name) || link.kind === "space" ? "loose" : "argument";
    take(hit, { ...name, secrecy: "password" }, { kind, text: ":" }, readValues(text, endOf(account)));
  }
  if (link.kind === "space") {
    // Most hits end here: `key` and `auth` are common in prose.
    if (name.secrecy === "maybe" && !matchFrom(LONG_WORD, text, link.end)) return end;
    return take(hit, name, link, readValues(text, link.end));
  }
  const stop = findInHeader(hit, name, link.end);
  if (stop > link.end) return stop;

  const isPlural = PLURAL.test(name.name);
  const mayList = link.kind === "assignment" && (isPlural || name.secrecy !== "maybe");
  const items = mayList ? readItems(text, link.end, isPlural) : [];
  if (items.length === 0) return take(hit, name, link, readValues(text, link.end));
  const arePasswords = /pass(?:word|phrase)s$/i.test(name.name);
  take(hit, arePasswords ? { ...name, secrecy: "password" } : name, IN_COLLECTION, items);
  // A key in the collection may be a name itself, so the search goes on inside.
  return end;
}

/** The rest of a sentence or a command, and then one word that ends the line or has the next one to itself. */
const ANNOUNCEMENT = new RegExp(
  String.raw`(?!=)[^\n]{0,100}?(?=[: \r\n\\])(?:(?::| is) {1,8}|:?(?:${BREAK}){1,2})(?=(?=[!-~]{0,40}\d|[A-Za-z]{20})[!-~]{8,2000}(?:\r?\n|$))`,
  "y",
);

const SAME_PHRASE = /[^\n]{0,30}/y;

/**
 * Looks at what a sentence or a command that names a secret leads up to, such as the output of `echo $TOKEN`.
 * Returns the place up to which other names need no such look.
 */
function findAnnounced(hit: Hit, name: Name): number {
  const { text, end } = hit;
  if (name.secrecy === "maybe" && !name.name.endsWith("_KEY")) return end;
  const lead = matchFrom(ANNOUNCEMENT, text, end);
  if (lead) take(hit, name, { kind: "announcement", text: lead[0] }, [readValue(text, endOf(lead))]);
  return end + (matchFrom(SAME_PHRASE, text, end)?.[0].length ?? 0);
}

/** A command that opens a text and prints something. The group is what it is asked to print. */
const PRINTING =
  /^\$ (?!git )(?:[^\n]{1,200} )?(?:cat|head|tail|printenv|Get-Content|get|GET) ([^\n&;]{1,500})\n/;
/** A line with one word or a passphrase, after a line's number, a reply's number or the field of an edit. */
const LONE_VALUE = new RegExp(
  String.raw`^(?:${LINE_NUMBER}| *\d+\) |(?:content|(?:old|new)_?[sS]tring): )?"?(?![A-Za-z_.]+=[^=\s])([^\s"]+|[a-z]+(?: [a-z]+){3,7})"?$`,
  "dgm",
);
/** A file of one line, or an edit of one: the new text and the old. */
const ONE_LINE = /.*(?!.)(?:\r?\nold_?string: .*(?!.))?(?:\r?\n {0,8}2[→\t])?\s*$/iy;

/** Finds the values that stand alone in the output of a command, if a file or a setting in it has a secret's name. */
export function findPrinted(text: string, found: Span[]): void {
  const command = PRINTING.exec(text);
  const words = command?.[1]?.split(/["' ]+/).filter(Boolean) ?? [];
  const name = words.map(nameOfFile).find(Boolean);
  if (!command || !name) return;
  const start = endOf(command);
  const values = allMatches(LONE_VALUE, text, start).map((line) =>
    wholeValue(line[1] ?? "", groupOf(line)[0], "\n"),
  );
  // Even a plain word is the secret if it is all that the file holds.
  const isWhole = name.isOwn && /\bcat \S+\n/.test(command[0]) && matchFrom(ONE_LINE, text, start);
  take({ text, start, end: start, found }, name, isWhole ? AS_DATA : PRINTED, values);
}

/** How a search, `head`, a diff and a tool's call name the file of the lines that follow. */
const FILE_HEADING =
  /^(?:==> (\S{1,300}) <==\r?\n|\+\+\+ (\S{1,300})\r?\n@@.*\n|(?:path|file|uri): (\S{1,300})\r?\n|([\w.@~/\\-]{3,300}):(?:\d+:)?(?=\S{8,200}$))/gm;
const VALUE_LINE = /[-+]?(?![A-Za-z_.]+=[^=\s])([^\s"]+)(?:\r?\n|$)/dy;

/** Finds the values that stand alone under the name of a file, if that is a secret's name. */
export function findUnderFileNames(text: string, found: Span[]): void {
  for (const heading of text.matchAll(FILE_HEADING)) {
    const name = nameOfFile(heading.slice(1).find(Boolean) ?? "");
    const first = name && matchFrom(VALUE_LINE, text, endOf(heading));
    if (!name || !first) continue;
    // A diff has the old value and then the new.
    const second = heading[2] === undefined ? undefined : matchFrom(VALUE_LINE, text, endOf(first));
    const values = [first, second].flatMap((line) =>
      line ? wholeValue(line[1] ?? "", groupOf(line)[0], "\n") : [],
    );
    take({ text, start: first.index, end: first.index, found }, name, PRINTED, values);
  }
}

const FIELD_SIGN = /[:=>|│]/;

/** Looks at the content of a `value` field under its record's name, and returns how far it has read. */
function findInField(hit: Hit): number {
  const { text, start, end } = hit;
  const link = readLink(text, end);
  if (!link || !(link.kind === "argument" || FIELD_SIGN.test(link.text))) return end;
  const values = readValues(text, link.end);
  const name = values.length > 0 && nameOfRecord(text, [start, end]);
  if (!name) return end;
  const stop = findInHeader(hit, name, link.end);
  return stop > link.end ? stop : take(hit, name, link, values);
}

/** Reads the value at `at`, and the value that it is changed to. Leaves out what is too short to be a secret. */
function readValues(text: string, at: number): Value[] {
  const value = readValue(text, at);
  const change = value.end !== undefined && matchFrom(CHANGED_TO, text, value.end);
  const values = change ? [value, readValue(text, endOf(change))] : [value];
  return values.filter(({ sample }) => sample.length >= 3);
}

/** A well-known scheme, or in the group a vendor's own. */
const SCHEME =
  /(?:\\{0,3}["'`])?(?:Bearer|Basic|Token|Bot|ApiKey|Api-Key|Key|Negotiate|NTLM|OAuth|SSWS|(?<=authorization\W{1,5})([a-z-]{3,24})) +/iy;
/** The first half of `auth=("name", "password")` or `BasicAuth("name", "password")`. */
const USER = /(?:(?<=auth ?= ?)\(|(?<=(?:basic_?auth|credentials?)\())["'][^"'\n]{1,80}["'], ?(?=["'])/iy;

/** Finds the cookies at `at`, or the credential after a scheme such as `Basic` or a user's name. Returns where it stopped. */
function findInHeader({ text, found }: Hit, { name }: Name, at: number): number {
  if (/cookie/i.test(name)) return findCookieList(text, at, found);
  if (!/auth|credential/i.test(name)) return at;
  const user = matchFrom(USER, text, at);
  const lead = user ?? matchFrom(SCHEME, text, at);
  if (!lead) return at;
  const value = readValue(text, endOf(lead));
  if (lead[1] && (value.sample.length < 16 || !looksRandom(value.sample))) return at;
  const isWord = /^(?:[A-Za-z][a-z]{0,13}|[A-Z_]+|.{0,5})$/.test(value.sample) && !looksRandom(value.sample);
  if (!user && (/["'`]/.test(value.quote) || isWord)) return value.start;
  return takePassword(text, endOf(lead), found) ?? value.start;
}
