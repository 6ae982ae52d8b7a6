import { looksRandom } from "../looks.ts";
import { mostSecret, type Name, secrecyOf } from "../names.ts";
import { endOf, matchFrom } from "../span.ts";
import { LINE_NUMBER, type Value, wholeValue } from "../values.ts";
import type { Pair } from "./pair.ts";
import { nameAmong } from "./records.ts";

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
    const rows = readTuples(text, start + endOf(insert), style.cell);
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
  for (
    let cell = matchFrom(pattern, line, 0);
    cell?.[0] && cells.length < MAX_COLUMNS;
    cell = pattern.exec(line)
  ) {
    const content = cell[2] ?? cell[3]?.trim() ?? "";
    cells.push(wholeValue(content, start + cell.index + cell[0].indexOf(content), cell[1]));
  }
  return { cells, start, end: start + line.length };
}

/** Whether the line above has as many cells, so that a row is no header. */
function followsRow(text: string, row: Row, pattern: RegExp): boolean {
  const above =
    text
      .slice(Math.max(0, row.start - MAX_HEADER_CHARS), row.start)
      .split("\n")
      .at(-2) ?? "";
  return (
    above.includes("|") && !RULE.test(above) && splitRow(above, 0, pattern).cells.length === row.cells.length
  );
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
function readTuples(text: string, at: number, pattern: RegExp): Row[] {
  const rows: Row[] = [];
  for (let tuple = matchFrom(TUPLE, text, at); tuple; tuple = matchFrom(TUPLE, text, endOf(tuple))) {
    const content = tuple[1] ?? "";
    const row = splitRow(content, endOf(tuple) - 1 - content.length, pattern);
    rows.push({ ...row, cells: row.cells.map((cell) => (cell.quote ? cell : wholeValue("", cell.start))) });
  }
  return rows;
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
      const owner =
        name ??
        nameAmong(
          others.filter((other) => NAME_CELL.test(other)),
          `${header} ${others.join(" ")}`,
        );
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
