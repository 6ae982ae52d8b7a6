import { looksRandom } from "../looks.ts";
import { endOf, matchFrom } from "../span.ts";
import { BREAK, GAP, NEXT_ITEM, QUOTE } from "../values.ts";
import type { Link, LinkKind } from "./pair.ts";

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
  let end = at;
  for (
    let line = matchFrom(WRAPPED_LINE, text, at);
    line && looksRandom(line[0]);
    line = WRAPPED_LINE.exec(text)
  ) {
    end = endOf(line);
  }
  return end;
}
