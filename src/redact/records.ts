import type { Pair } from "./links.ts";
import { looksRandom } from "./looks.ts";
import { mostSecret, type Name, secrecyOf } from "./names.ts";
import {
  allMatches,
  BREAK,
  endOf,
  GAP,
  LINE_NUMBER,
  matchFrom,
  QUOTE,
  type Span,
  type Value,
  wholeValue,
} from "./values.ts";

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
/** The field by which a browser tool says that it types into a password's box. */
const PASSWORD_CONTROL =
  /\b(?:element|selector|locator)\\*"?: [^\n,]{0,60}pass(?:word|code|phrase)(?:[ _-]?(?:input|field|(?:text)?box)|(?![ _-]?\w))/i;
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

  if (PASSWORD_CONTROL.test(fields)) return { name: "password", secrecy: "password" };
  // Beside any other name, a `text` field is a label or a message.
  if (/^text/i.test(again)) return undefined;
  const names = [...fields.matchAll(NAME_FIELD)].map((field) => field[1] ?? "");
  if (!OPENS_ITEM.test(line)) names.push(matchFrom(WORD_BEFORE, text, start)?.[1] ?? "");
  const [, ...headingNames] = HEADING_NAME.exec(heading.trimStart().slice(-120)) ?? [];
  if (HAS_CHOICES.test(fields)) return undefined;
  return nameAmong([...names, ...headingNames.filter(Boolean)], fields);
}

/** Returns the most secret of a record's `names`, or a name that its other `fields` give it. */
function nameAmong(names: readonly string[], fields: string): Name | undefined {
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

interface Row {
  cells: Value[];
  start: number;
  end: number;
}

/** A way to part cells: the sign that shows it in a line, and the pattern of one cell. */
interface Style {
  sign: RegExp;
  cell: RegExp;
}

const MAX_HEADER_CHARS = 600;
const MAX_COLUMNS = 64;
const QUOTED = String.raw`(\\?"|'|\x60)((?:\1\1|(?!\1).)*)\1(?= *(?:[,;|│\t)]|$)| {2})`;
const ALIGNED: Style = {
  sign: /\S {2,}\S/,
  cell: new RegExp(String.raw` *(?:${QUOTED}|(\S+(?: \S+)*))(?: +|$)`, "y"),
};
const COMMAS: Style = { sign: /,./, cell: new RegExp(` *(?:${QUOTED}|([^,]*)) *(?:,|$)`, "y") };
/** The first style whose sign is in a line counts. */
const STYLES: readonly Style[] = [
  { sign: /[|│┃]/, cell: new RegExp(` *(?:${QUOTED}|([^|│┃]*)) *(?:[|│┃]+|$)`, "y") },
  { sign: /\S\t/, cell: new RegExp(String.raw` *(?:${QUOTED}|([^\t]*))(?:\t|$)`, "y") },
  ALIGNED,
  { sign: /;./, cell: new RegExp(` *(?:${QUOTED}|([^;]*))(?:;|$)`, "y") },
  COMMAS,
];

const CELL_END = /\\?["'`]?\*{0,2}(?: *[,;|│┃\t]| {2}| *(?:\r?\n|\\[rn]|$)|\) VALUES)/iy;
const LINE_START = new RegExp(String.raw`^(?:.*(?:\n|\\n|": ?"))?(?:${LINE_NUMBER})?`, "s");
/** A line in a JSON string, which may end with the string. */
const ESCAPED_LINE = /(?:[^"\\\r\n]|\\[^rn]){0,4000}/y;
const LINE = /(?:[^\r\n\\]|\\(?![rn])){0,4000}/y;
const NEXT_LINE = new RegExp(String.raw`(?:\r?\n|(?:\\r)?\\n)(?:${LINE_NUMBER})?`, "y");
const RULE = /^[-=+:|\s\u2500-\u257f]{3,}$/;
const LABEL = /^(?!\/|.*\/.*\/)[\w\u00c0-\ud7a3\ufeff #*./()-]{0,40}$/;
const ACCOUNT_COLUMN =
  /user|login|mail|account|url|host|role|[账帐用][号户]|ユーザ|아이디|사용자|логин|пользовател/i;
const VALUE_COLUMN = /^\**(?:output|parameter)?[_ ]?value\**$/i;

/**
 * Reads the table in which the word that ends at `at` closes a cell, and pairs each secret's name with the
 * cells below it or beside it. Also returns where it stopped reading.
 */
export function readTable(text: string, at: number): { pairs: Pair[]; end: number } | undefined {
  if (!matchFrom(CELL_END, text, at)) return undefined;
  const near = text.slice(Math.max(0, at - MAX_HEADER_CHARS), at);
  const start = at - near.length + (LINE_START.exec(near)?.[0].length ?? 0);
  const line = matchFrom(LINE, text, start)?.[0] ?? "";
  const end = Math.max(at, start + line.length);

  const insert = INSERT.exec(line);
  const style = insert ? COMMAS : STYLES.find(({ sign }) => sign.test(line));
  // Code has lists too, with a space after each comma or a comma at the end of each line.
  const mayBeCode = style === COMMAS && !insert && /, |,$/.test(line);
  if (!style || (mayBeCode && /[=:{[]|,$/.test(line))) return { pairs: [], end };
  const first = insert
    ? splitRow(insert[2] ?? "", start + insert.index + (insert[1]?.length ?? 0), style.cell)
    : splitRow(line, start, style.cell);
  const labels = first.cells.map((cell) => cell.sample);
  const isHeader =
    labels.every((label) => LABEL.test(label)) &&
    labels.some((label) => VALUE_COLUMN.test(label) || secrecyOf(label));
  if (insert && isHeader) {
    const rows = readTuples(text, start + endOf(insert));
    return { pairs: pairsBelow(labels, rows, true), end: rows.at(-1)?.end ?? end };
  }
  const beside = mayBeCode || insert ? [] : pairsBeside(first);
  if (!isHeader || line.endsWith(",") || followsRow(text, first, style.cell)) return { pairs: beside, end };
  const rows = readRows(text, first, style);
  const listsAccounts =
    !mayBeCode &&
    (/^(?:id|name)$/i.test(labels[0] ?? "") || labels.some((label) => ACCOUNT_COLUMN.test(label)));
  const pairs = [...beside, ...pairsBelow(labels, rows, listsAccounts), ...rows.flatMap(pairsBeside)];
  return { pairs, end: rows.at(-1)?.end ?? end };
}

function splitRow(line: string, start: number, pattern: RegExp): Row {
  const cells: Value[] = [];
  for (let cell = matchFrom(pattern, line, 0); cell?.[0]; cell = pattern.exec(line)) {
    if (cells.length === MAX_COLUMNS) break;
    const content = cell[2] ?? cell[3]?.trim() ?? "";
    cells.push(wholeValue(content, start + cell.index + cell[0].indexOf(content), cell[1]));
  }
  return { cells, start, end: start + line.length };
}

/** Whether the line above has as many cells, so that a row is no header. */
function followsRow(text: string, row: Row, pattern: RegExp): boolean {
  const lines = text.slice(Math.max(0, row.start - MAX_HEADER_CHARS), row.start).split("\n");
  const above = lines.at(-2) ?? "";
  if (!above.includes("|") || RULE.test(above)) return false;
  return splitRow(above, 0, pattern).cells.length === row.cells.length;
}

/** Reads the lines below a header for as long as they have its columns. */
function readRows(text: string, header: Row, style: Style): Row[] {
  const rows: Row[] = [];
  let rules = 0;
  for (let next = matchFrom(NEXT_LINE, text, header.end); next && rules < 3; ) {
    const line = matchFrom(next[0].startsWith("\\") ? ESCAPED_LINE : LINE, text, endOf(next))?.[0] ?? "";
    rules = RULE.test(line) ? rules + 1 : 0;
    if (rules === 0) {
      const row = splitRow(line, endOf(next), style.cell);
      const isShort = row.cells.length < header.cells.length;
      if (style === ALIGNED && isShort && row.cells.length > 1) row.cells = underColumns(header, row);
      // An empty last cell is not counted.
      if (row.cells.length < 2 || ![0, 1].includes(header.cells.length - row.cells.length)) break;
      rows.push(row);
    }
    next = matchFrom(NEXT_LINE, text, endOf(next) + line.length);
  }
  return rows;
}

/** Puts each cell of a row that has blanks under the label that it is aligned with. */
function underColumns(header: Row, row: Row): Value[] {
  const byOffset = new Map(row.cells.map((cell) => [cell.start - row.start, cell]));
  return header.cells.map((label) => byOffset.get(label.start - header.start) ?? wholeValue("", row.start));
}

const INSERT = /(INTO \S{1,80} ?\()([^()]{1,600})\)(?: VALUES)?/i;
const TUPLE = /(?:\s{0,40}VALUES|,)?\s{0,40}\(((?:'[^'\n]{0,500}'|\([^()\n]{0,200}\)|[^'()\n]){1,500})\)/iy;

/** Reads the rows of an SQL `INSERT`. Only a quoted cell is data there. */
function readTuples(text: string, at: number): Row[] {
  return allMatches(TUPLE, text, at).map((tuple) => {
    const content = tuple[1] ?? "";
    const row = splitRow(content, endOf(tuple) - 1 - content.length, COMMAS.cell);
    return { ...row, cells: row.cells.map((cell) => (cell.quote ? cell : wholeValue("", cell.start))) };
  });
}

/** Pairs each cell with its column's label, or a cell under `Value` with the name in its row. */
function pairsBelow(labels: string[], rows: Row[], listsAccounts: boolean): Pair[] {
  return labels.flatMap((label, column) => {
    const isValue = VALUE_COLUMN.test(label);
    const name = isValue ? undefined : mostSecret([label]);
    if (!isValue && !name) return [];
    const header = labels.join(" ");
    return rows.flatMap(({ cells }) => {
      const others = name ? [] : cells.filter((_, at) => at !== column).map((cell) => cell.sample);
      const names = others.filter((other) => NAME_CELL.test(other));
      const owner = name ?? nameAmong(names, `${header} ${others.join(" ")}`);
      // In a table of accounts any word is a password, but a `Secret` or `Token` column often lists names.
      const isData = isValue || (listsAccounts && /pass|pw|[^ -~]/i.test(label));
      return owner && cells[column] ? pairOf(owner, cells[column], isData) : [];
    });
  });
}

const NAME_CELL = /^(?:[\w./:@*-]+|(?:\w+ ){0,2}\w+|[^ -~]+)$/;

/** Pairs the first secret's name in a row with the next cell, and with any later cell that looks random. */
function pairsBeside({ cells }: Row): Pair[] {
  for (const [column, { sample }] of cells.entries()) {
    const name = NAME_CELL.test(sample) && nameAmong([sample], sample);
    if (!name) continue;
    return cells
      .slice(column + 1)
      .filter((cell, at) => at === 0 || (cell.sample.length >= 16 && looksRandom(cell.sample)))
      .flatMap((cell) => pairOf(name, cell, false));
  }
  return [];
}

function pairOf(name: Name, value: Value, isData: boolean): Pair {
  // An unquoted cell with spaces is a remark.
  const kind = isData && (value.quote !== "" || !value.sample.includes(" ")) ? "data" : "loose";
  return { ...name, link: { kind, text: "|" }, value, start: value.start };
}
