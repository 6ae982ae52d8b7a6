import { mostSecret, type Name } from "../names.ts";
import { matchFrom, type Span } from "../span.ts";
import { BREAK, GAP, LINE_NUMBER, QUOTE } from "../values.ts";

/** The fields before and after one field, and the text that opens them all, such as `variable "name" {`. */
interface Surroundings {
  heading: string;
  leading: string;
  trailing: string;
}

/** How far a record is followed in each direction. */
const REACH = 800;
/** A field that names its record, whether in JSON, YAML, HCL, XML or flags. The name is the group. */
const NAME_FIELD = new RegExp(
  String.raw`(?:name|key|\barn|\btype|variable|label)(?:(?:${QUOTE})? {0,40}(?:=>|[:=>|│]) {0,40}|(?<=-\w{2,8}) )(?:${QUOTE})?((?<=["'])(?<!label\W{2,5})\w+(?: \w+){1,2}(?=\\*["'])|[\w./:@-]{2,200}(?! [a-z]{2}|[\w./:@(-]))`,
  "gi",
);
/** The word directly before a `value` field counts as a name, whatever field it is in. */
const WORD_BEFORE = new RegExp(
  String.raw`(?=[vV]alue)(?<=([\w-]{2,80})(?:${QUOTE})?,?${GAP}(?:${BREAK})?(?:${QUOTE})?)`,
  "y",
);
/** A heading that names what it opens: `name:`, `"name": {`, `variable "name" {` or `name = Field(`. */
const HEADING_NAME =
  /(?:^|[{,]|\b(?:variable|output|resource) )[\s+~-]*(?!variable |output |resource )\\*["']?\b([\w./-]{2,80})\\*["']?(?: "([\w-]+)")? *(?:[:=] *\{?|\{|(?:: \w+ )?= [\w.]+\()\s*$/;
/** Fields that declare a record secret under any name. `min_special` marks Terraform's `random_password`. */
const DECLARED_SECRET =
  /\b(?:sensitive|(?:is_?)?secret|secured|masked|NoEcho)\\*["']? {0,40}[:=] ?["']?true|SecureString|\bsecret set |\bmin_special\b|\.vault\.azure\.net\/secrets\//i;
/** A schema's option with fixed choices, such as `update_password: always`. */
const HAS_CHOICES = /\b(?:choices|enum)"?:/;
const COOKIE_FIELD =
  /\b(?:http_?only|same_?site|host_?only)\b|\bdomain\b(?=[\s\S]{0,400}\b(?:path|expir))|^cookies\b/i;

/** Returns the name of a secret, if the record whose `value` field lies at `start` to `end` has one. */
export function nameOfRecord(text: string, [start, end]: Span): Name | undefined {
  // The same field again belongs to the next record. Stopping there keeps a long list linear.
  const again = text.slice(start, end + 1);
  const earlier = text.slice(Math.max(0, start - REACH), start).replace(OLD_VALUE, "");
  const later = text.slice(end, end + REACH);
  const before = earlier.slice(earlier.lastIndexOf(again) + 1);
  const next = later.indexOf(again);
  const after = next < 0 ? later : later.slice(0, next + again.length);

  const [above, [rest = "", ...below]] = [before.split(LINE_BREAK), after.split(LINE_BREAK)];
  const line = above.pop() ?? "";
  const { heading, leading, trailing } = ONLY_MARGIN.test(line)
    ? fieldsByIndent(above, line, below)
    : fieldsOnLine(line, rest);
  // With nothing to part two records, the fields up to the next value are that value's.
  const fields = next >= 0 && trailing.endsWith(again) ? leading : `${leading}\n${trailing}`;

  const names = [...fields.matchAll(NAME_FIELD)].map((field) => field[1] ?? "");
  if (!OPENS_ITEM.test(line)) names.push(matchFrom(WORD_BEFORE, text, start)?.[1] ?? "");
  const [, ...headingNames] = HEADING_NAME.exec(heading.trimStart().slice(-120)) ?? [];
  return HAS_CHOICES.test(fields)
    ? undefined
    : nameAmong([...names, ...headingNames.filter(Boolean)], fields);
}

/** Returns the most secret of a record's `names`, or a name that its other `fields` give it. */
export function nameAmong(names: readonly string[], fields: string): Name | undefined {
  if (DECLARED_SECRET.test(fields)) return { name: "secret", secrecy: "password" };
  if (COOKIE_FIELD.test(fields)) return { name: "session", secrecy: "credential" };
  return mostSecret(names);
}

/** What a tool puts in front of a line: its number, and after `grep` the file's name too. */
const LINE_LABEL = String.raw`${LINE_NUMBER}|(?:[\w./-]{1,200}[:-])?\d{1,7}[:-]`;
const LINE_BREAK = new RegExp(String.raw`(?:\r?\n|(?:\\+r)?\\+n)(?:${LINE_LABEL})?|^(?:${LINE_LABEL})`);
/** In a diff, the old value on the line above the new one. */
const OLD_VALUE = /\n-[^\n]*(?=\n\+[^\n]*$)/;
/** Indentation, with the signs of a diff or a plan and the dash or brace that opens an item. */
const MARGIN = String.raw`^[+-]?[ \t]*(?:[-+~{] +)*(?:[|│]+ *)?`;
const WHOLE_MARGIN = new RegExp(MARGIN);
const ONLY_MARGIN = new RegExp(`${MARGIN}(?:${QUOTE}|<)?$`);
const OPENS_ITEM = /^[+-]?[ \t]*(?:- (?! |[\w"]+ +=)|\{ )/;

const depthOf = (line: string): number => WHOLE_MARGIN.exec(line)?.[0].length ?? 0;

/** Collects the lines that are indented as far as `line`, within one item of a list. */
function fieldsByIndent(above: string[], line: string, below: string[]): Surroundings {
  const depth = depthOf(line);
  const fields: string[] = [];
  let heading = "";
  const isFirst = OPENS_ITEM.test(line) && !above.at(-1)?.includes(" = ");
  for (const other of isFirst ? [] : above.reverse()) {
    if (depthOf(other) > depth || (depth > 0 && other.trim() === "")) continue;
    if (depthOf(other) < depth || other.trim() === "") {
      // The first line of a command or an element has fields of its own.
      if (/(?:\\|<\/name>|">)$/.test(other)) fields.push(other);
      heading = other;
      break;
    }
    fields.push(other);
    if (OPENS_ITEM.test(other)) break;
  }
  const end = below.findIndex(
    (other) => depthOf(other) < depth || other === "" || (depthOf(other) === depth && OPENS_ITEM.test(other)),
  );
  const trailing = below.slice(0, end < 0 ? undefined : end).filter((other) => depthOf(other) === depth);
  return { heading, leading: fields.join("\n"), trailing: trailing.join("\n") };
}

const INNER_GROUP = /\{[^{}]*\}|\([^()]*\)/g;
const LAST_OPENING = /^.*(?:[{(]|\/>| && |; )/i;
const FIRST_CLOSING = /[})]|\/?>(?<!=>|->)| && |; /;

/** Collects the fields between the brackets around a field, or in its tag or command. */
function fieldsOnLine(before: string, after: string): Surroundings {
  const [left, right] = [before.replace(INNER_GROUP, ""), after.replace(INNER_GROUP, "")];
  const heading = LAST_OPENING.exec(left)?.[0] ?? "";
  return { heading, leading: left.slice(heading.length), trailing: right.split(FIRST_CLOSING, 1)[0] ?? "" };
}
