import { looksRandom } from "./looks.ts";
import type { Name } from "./names.ts";
import {
  allMatches,
  BREAK,
  endOf,
  GAP,
  matchFrom,
  NEXT_ITEM,
  QUOTE,
  readValue,
  type Value,
} from "./values.ts";

/**
 * How a name is tied to its value, which says what else could stand in the value's place.
 * - `data`: an element, a block, a cell or a default, which never holds code.
 * - `assignment`: `name = x`, `name: x`; unquoted, x may be code.
 * - `argument`: `--name x`; x may be a word of the flag's help.
 * - `statement`: "the name is x", in any language; x may be any word.
 * - `space`: `ENV NAME x`, or merely the next word of a sentence.
 * - `loose`: a call, a comparison, a neighbouring cell or the next line, where x is often something else.
 * - `announcement`: the name is somewhere in a sentence or a command, and x follows a dash, ends it or is the next line.
 */
type LinkKind = "data" | "assignment" | "argument" | "statement" | "space" | "loose" | "announcement";

export interface Link {
  kind: LinkKind;
  /** What stands directly in front of the value, such as ` = `. */
  text: string;
}

/** Ties a name in a command to any line of its output. */
export const PRINTED: Link = { kind: "announcement", text: "" };

/** A secret-sounding name, and a value that may belong to it. */
export interface Pair extends Name {
  link: Link;
  value: Value;
  /** Where the word in front of the link begins. In a record, that word is `value` and not the name. */
  start: number;
}

/** A pair with a little of the text in front of its name and after its value. */
export interface PairInText extends Pair {
  before: string;
  after: string;
}

const CLOSE = String.raw`(?:${QUOTE}|[」】])?\]?\*{0,2}`;
const TYPE = String.raw`(?::${GAP}[&\w][\w<>[\]'|?. ]{0,30}?| (?:string|\[\]byte)|\[\d{0,4}\])`;
/** What a sentence or a prompt adds to a name: "for the database" in several languages, "[None]" or a number. */
const REMARK = String.raw` (?:for|für|voor|pour|p[ae]ra?|d[aeou]l?) [\w@.à-ü -]{1,40}?| [([][\w -]{1,20}[)\]]| \d`;
const AFTER_FLAG = String.raw`(?<=(?:^|[^\w-])--?\w[\w-]{0,80})`;
/** Arguments that are listed without quotes: in brackets, or one on each line. */
const IN_BARE_LIST = String.raw`, ?(?<=\[[^\n\]"']{1,200})|(?<=[\n→\t] {0,40}[\w-]{1,80})${BREAK}(?=\S{1,200}(?:\r?\n|$))`;
const AFTER_FOREIGN_WORD = String.raw`(?<=[\u0400-\ud7a3])`;
/** A call that reads or writes a setting, up to the end of the setting's name: `getenv("NAME`. */
const LOOKUP = String.raw`(?:[eE]nv|get|fetch|config|define|put|set|Property)\w{0,20}\( ?${QUOTE}[\w.:-]{1,80}`;
/** What leads from the name of a setting to its quoted default. */
const OTHERWISE = String.raw`(?:["']\) \{ |(?:(?:${QUOTE})?[\])])?${GAP}(?:\|\||\?\?|\?:|or |\| ?default[( ])${GAP}|(?=${QUOTE},)(?<=${LOOKUP})${QUOTE}, ?(?:default ?= ?)?)(?=\\{0,3}["'])`;
/** What leads from a field's selector to the text that a browser test types into it. */
const TYPED_IN = String.raw`(?:["'\]]{1,3}\)\.(?:fill|type|send_?[kK]eys)\(|["'\]]{1,3}, ?(?<=\.(?:fill|type)\([^()\n]{1,80}))(?=["'])`;
/** YAML's anchors, and its tags but for those that refer to a value elsewhere. */
const TAGS = String.raw`(?:(?:&[\w-]{1,60}(?= +(?!mut |\[|str\b|\w+[,;)]))|!(?![A-Z]|secret|env|include|file|ref)[\w!/:.<>,-]{0,60}) +){0,2}`;

/** What can stand between a name and its value. The first form that fits counts. */
const FORMS: readonly (readonly [LinkKind, string])[] = [
  ["argument", String.raw`${AFTER_FLAG}(?:${NEXT_ITEM}|["']?[ \t]{1,40}|=|${IN_BARE_LIST})`],
  [
    "data",
    String.raw`(?:${QUOTE}(?<=(?:name|key)=${QUOTE}[\w.:-]{1,100}${QUOTE}))?(?: [\w:]{1,40}="[^"\n]{0,200}"){0,3}>(?:<!\[CDATA\[|(?=[^<\s]{1,500}</))|</key>(?:${BREAK})?<string>`,
  ],
  ["data", String.raw`:${GAP}${TAGS}[|>][\d+-]{0,2}(?: +#[^\n]{0,80})?${BREAK}`],
  ["data", `${OTHERWISE}| (?:--body|-b)[ =]|${TYPED_IN}`],
  ["data", String.raw`${CLOSE}:(?: +|${BREAK})(?=!!str |! |!unsafe |&[\w-]{1,60} !)${TAGS}`],
  ["loose", String.raw` {0,80}[|│] {1,80}(?=\S{1,500} {0,200}[|│]{0,3}(?:\r?\n|$))`],
  // A part of a form that is sent as `multipart/form-data`.
  ["data", String.raw`"(?<=form-data; name="[\w-]{1,80}")(?:\r?\n|\\r\\n){2}`],
  // Redis lists names and values in turn, so a value has an even number.
  ["loose", String.raw`"${BREAK}\d{0,3}[02468]\) (?=")`],
  // A question to the user, with their answer.
  ["loose", String.raw`(?: [^"\n?]{1,60})?\?"=(?=")`],
  ["loose", String.raw`${CLOSE}\)?${GAP}[=!]==?${GAP}(?=${QUOTE})|(?:${QUOTE},|\()${GAP}(?=${QUOTE})|%3D`],
  ["loose", `(?:${REMARK}): ${GAP}`],
  // The word for "is" in a language whose plain words cannot be told from a password.
  ["loose", `(?:${REMARK})? (?:es|ist|lautet|est|[éè]):? `],
  ["announcement", `(?:(?:${REMARK})? (?:[-–—→]|->|are)|'s) `],
  [
    "loose",
    String.raw`(?::(?: &[\w-]{1,60})?|：|=\\?)${BREAK}(?=(?![A-Z_]+=)[^\s:"'\\]{6,500}(?:[\r\n]|\\n|$))`,
  ],
  ["assignment", `(?<![cC]ookie)${TYPE}${GAP}=${GAP}(?=[br]?${QUOTE})`],
  [
    "assignment",
    String.raw`${CLOSE}${GAP}(?:=>|<-|[：＝]|[:?]?=(?!=)|:(?!:|//)(?: +${TAGS})?)(?:\*\* ?)?${GAP}(?:${BREAK}(?=${QUOTE}[^\s:]{1,500}(?:\s|$)))?`,
  ],
  ["statement", `${CLOSE}(?:${REMARK})? (?:is|was|to)(?: now| still)?:? ${GAP}`],
  [
    "statement",
    String.raw`${AFTER_FOREIGN_WORD}(?:[\u3040-\ud7a3]{0,5}?[是为為成はをが는은를을가][:：、]? ?|(?: [А-яё\w.@-]{1,24}){0,4}?(?::| [—–-]| это| на) |[(（][^\n)）]{1,20}[)）] ?[:：] ?)`,
  ],
  ["space", String.raw`${CLOSE}[ \t]{1,40}(?! |[vV]alue=)|${AFTER_FOREIGN_WORD}(?=\w)`],
];
/** One pattern with a group for each form is faster than trying them in turn. */
const LINK = new RegExp(FORMS.map(([, form]) => `(${form})`).join("|"), "y");
/** Code that reads another setting and names a default, as in `password = env.PW || "default"`. */
const OTHER_SETTING = new RegExp(
  String.raw`(?:${QUOTE})?(?:\{\{ ?)?[\w$.:]{1,80}(?:[([] ?${QUOTE}[A-Z\d_]{1,80})?${OTHERWISE}`,
  "y",
);

const IN_EXPANSION = /(?=[:=-])(?<=(\$\{[\w.-]{1,100}))/y;

/** Reads what stands between a name, which ends at `at`, and its value, and says where the value begins. */
export function readLink(text: string, at: number): (Link & { end: number }) | undefined {
  // In `${NAME:-default}`, the whole is read as the value.
  const expansion = matchFrom(IN_EXPANSION, text, at)?.[1];
  if (expansion) return { kind: "data", text: ":", end: at - expansion.length };
  const match = matchFrom(LINK, text, at);
  const kind = match && FORMS[match.indexOf(match[0], 1) - 1]?.[0];
  if (!kind) return undefined;
  const setting = kind === "assignment" && matchFrom(OTHER_SETTING, text, endOf(match));
  return setting
    ? { kind: "data", text: setting[0], end: endOf(setting) }
    : { kind, text: match[0], end: endOf(match) };
}

const WRAPPED_LINE = new RegExp(String.raw`${BREAK}[\w+/-]{8,200}={0,2}(?=[\r\n]|\\n|$)`, "y");

/** Where a value ends that began on a line of its own and whose first line stops at `at`. */
export function endOfWrapped(text: string, at: number): number {
  const line = (from: number): RegExpExecArray | null => matchFrom(WRAPPED_LINE, text, from);
  let end = at;
  for (let next = line(end); next && looksRandom(next[0]); next = line(end)) end = endOf(next);
  return end;
}

const MAX_ITEMS = 100;
const KEY = String.raw`(?:${QUOTE})?[\w.-]{1,80}(?:${QUOTE})?(?:: {0,20}| {1,20}= |=> ?| => )`;
/** The ways to write several values: what opens them, what parts two of them, and whether each has a key. */
const COLLECTIONS: readonly { open: RegExp; next: RegExp; hasKeys: boolean }[] = [
  {
    open: new RegExp(String.raw`\[${GAP}(?:${BREAK})?(?=\\{0,3}["'])|${BREAK}- +`, "y"),
    next: new RegExp(NEXT_ITEM, "y"),
    hasKeys: false,
  },
  {
    open: new RegExp(String.raw`\{${GAP}(?:${BREAK})?${KEY}`, "y"),
    next: new RegExp(`(?:${QUOTE})?(?:,${GAP}|,?${BREAK})${KEY}`, "y"),
    hasKeys: true,
  },
  {
    open: new RegExp(`${BREAK}(?<=  )${KEY}`, "y"),
    next: new RegExp(`(?:${QUOTE})?${BREAK}${KEY}`, "y"),
    hasKeys: true,
  },
];
/** A long item is passed only if it is one encoded run, which keeps nested collections linear. */
const ENCODED = /[\w+/=.-]*/y;
const INDENT = /(?:\n|\\n)(?: *\d+(?:→|\t|\\t))?[+-]?( *)/;

/** Reads the items of the list that begins at `at`. If `withKeys` is set, the values of a map count too. */
export function readItems(text: string, at: number, withKeys: boolean): Value[] {
  for (const { open, next, hasKeys } of COLLECTIONS) {
    let lead = !hasKeys || withKeys ? matchFrom(open, text, at) : null;
    if (!lead) continue;
    const depthOf = (source: string): number => INDENT.exec(source)?.[1]?.length ?? Number.NaN;
    const depth = depthOf(lead[0]);
    const items: Value[] = [];
    while (lead && items.length < MAX_ITEMS && !(depthOf(lead[0]) < depth)) {
      const item = readValue(text, endOf(lead));
      items.push(item);
      // An empty value opens a collection of its own, which is read when the scan comes to its name.
      if (item.sample === "" && item.quote === "") break;
      const end = item.end ?? item.start + (matchFrom(ENCODED, text, item.start)?.[0].length ?? 0);
      lead = matchFrom(next, text, end);
    }
    return items;
  }
  return [];
}

const MANIFEST_REACH = 4000;
const DATA_FIELD = /\b(?:data|stringData)"?: ?(?=\r?\n|\{)/g;
const OTHER_MANIFEST = /\bkind"?: |\n(?: *\d+[→\t])?\+?---|\bapiVersion"?:/;

/** Reads the data of the Kubernetes manifest whose `kind` field lies at `start` to `end`. The data may come first. */
export function readManifestData(text: string, start: number, end: number): Value[] {
  const before = text.slice(Math.max(0, start - MANIFEST_REACH), start);
  const sinceLastKind = before.slice(Math.max(before.lastIndexOf("kind"), 0));
  const above = sinceLastKind.split(OTHER_MANIFEST).at(-1) ?? "";
  const after = text.slice(end, end + MANIFEST_REACH);
  const length = after.search(OTHER_MANIFEST);
  const from = start - above.length;
  const manifest = text.slice(from, end + (length < 0 ? after.length : length));
  const fields = allMatches(DATA_FIELD, manifest).slice(0, 2);
  return fields.flatMap((field) => readItems(text, from + endOf(field), true));
}
