import { looksRandom } from "./looks.ts";
import { endOf, matchFrom } from "./span.ts";

/**
 * How a name is tied to what follows it.
 * - `assignment`: `name = x`, `name: x`; unquoted, x may be code.
 * - `data`: an element, a `value` field or a block, which never holds code.
 * - `space`: `--name x`, `ENV NAME x`, or merely the next word of a sentence.
 * - `loose`: a call, a pair, a default, a comparison, a table, a remark or the next line, where x is often something else.
 */
type LinkKind = "assignment" | "data" | "space" | "loose";

export interface Link {
  kind: LinkKind;
  text: string;
  /** Where the value begins. */
  end: number;
}

const QUOTE = String.raw`\\{0,3}["'\x60]`;
const CLOSE = String.raw`(?:${QUOTE})?\]?\*{0,2}`;
const GAP = String.raw`[ \t]{0,40}`;
/** A real or escaped line break, with the line number or diff sign that a tool may add. */
const BREAK = String.raw`(?:\r?\n|(?:\\r)?\\n)(?: {0,8}\d{1,7}(?:→|\t|\\t)|[+-])?${GAP}`;
const TYPE = String.raw`(?::${GAP}[&\w][\w<>[\]'|?. ]{0,30}?| (?:string|\[\]byte)|\[\d{0,4}\])`;

const FORMS: readonly (readonly [LinkKind, string])[] = [
  [
    "data",
    `(?:${QUOTE})?,?${GAP}(?:${BREAK})?(?:${QUOTE})?(?:android:|Parameter)?[vV]alue(?:${QUOTE})?${GAP}[:=]${GAP}| --(?:value|body)[ =]`,
  ],
  [
    "data",
    String.raw`(?:${QUOTE}(?<=(?:name|key)=${QUOTE}[\w.:-]{1,100}${QUOTE})| Type="[^"]{1,200}")?>(?:<!\[CDATA\[|(?=[^<\s]{1,500}</))|</(?:key|name)>(?:${BREAK})?<(?:string|value)>`,
  ],
  // A question to the user, with their answer.
  ["loose", String.raw`(?: [^"\n?]{1,60})?\?"=(?=")`],
  ["data", `:${GAP}[|>][+-]?${BREAK}`],
  ["loose", String.raw`${CLOSE}\)?${GAP}(?:[=!]==?|\|\||\?\?|or )${GAP}(?=${QUOTE})|:-`],
  ["loose", String.raw`(?:${QUOTE},|\()${GAP}(?=${QUOTE})|${CLOSE}${GAP}[|│] ${GAP}`],
  ["loose", String.raw`${QUOTE}(?:, ?| \{${BREAK})default${GAP}=${GAP}(?=${QUOTE})|%3D`],
  ["loose", String.raw`(?: for [\w@. -]{1,40}?| [([][\w -]{1,20}[)\]]| \d)(?::| is) ${GAP}`],
  ["loose", String.raw`(?::|=\\?)${BREAK}(?=(?![A-Z_]+=)[^\s:"'\\]{6,500}(?:[\r\n]|\\n|$))`],
  ["assignment", `${TYPE}${GAP}=${GAP}(?=[br]?${QUOTE})`],
  [
    "assignment",
    String.raw`${CLOSE}${GAP}(?:=>|<-|：|[:?]?=(?!=)|:(?!:|//))(?:\*\* )?${GAP}(?:${BREAK}(?=${QUOTE}[^\s:]{1,500}(?:\s|$)))?`,
  ],
  ["space", String.raw`${CLOSE}(?: (?:is|was|to):?)?[ \t]{1,40}`],
];
const LINK = new RegExp(FORMS.map(([, source]) => `(${source})`).join("|"), "y");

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

/** Reads what stands between a name, which ends at `at`, and its value. */
export function readLink(text: string, at: number): Link | undefined {
  const match = matchFrom(LINK, text, at);
  const form = match && FORMS[match.indexOf(match[0], 1) - 1];
  return form ? { kind: form[0], text: match[0], end: endOf(match) } : undefined;
}

/** Enough of a value to judge it by. Reading no further keeps a line of near-secrets linear. */
export const SAMPLE_CHARS = 200;
/** A quote, after any prefix or conversion that leaves the literal as it is. */
const OPENING = /(?:[bruN@]|\$(?=')|(?:\[\]byte|SecretStr|String::from)\()?(\\{0,3}(?:"""|["'`]))/y;
/** White space, a quote, an escaped one, a closing tag, or the next field of a query or connection string. */
const BARE_END =
  /[\s"'`]|\\{1,4}[nrt"]|<\/|\]\]>|[,;&](?:[A-Za-z_][\w.-]{2,30}|[a-z]{2}|[A-Z][a-z]{1,12} [A-Za-z]{2,12})[=:]|$/;
const CLOSERS = ",;:)]}.\\";

export interface Value {
  start: number;
  /** The value, or the first 200 characters of a long one. */
  sample: string;
  /** The quote that closes it, with its backslashes; empty for a bare value. */
  quote: string;
}

/** Reads the quoted or bare value that begins at `at`. */
export function readValue(text: string, at: number): Value {
  const opening = matchFrom(OPENING, text, at);
  const start = at + (opening?.[0].length ?? 0);
  const quote = opening?.[1] ?? "";
  const near = text.slice(start, start + SAMPLE_CHARS);
  const length = lengthIn(near, quote);
  return {
    start,
    quote,
    sample: near.slice(0, length === SAMPLE_CHARS ? length : trimmed(near, length, quote)),
  };
}

/** Where a value ends, however long it is. */
export function endOfValue(text: string, { start, sample, quote }: Value): number {
  if (sample.length < SAMPLE_CHARS) return start + sample.length;
  const rest = text.slice(start);
  return start + trimmed(rest, lengthIn(rest, quote), quote);
}

function lengthIn(text: string, quote: string): number {
  if (quote === "") return text.search(BARE_END);
  for (let at = 0; at < text.length; at++) {
    if (text[at] === "\n" || text.startsWith(quote, at)) return at;
    // Inside an escaped string, an escaped quote has three backslashes.
    if (text[at] === "\\") at += text.startsWith(`\\\\${quote}`, at) ? quote.length + 1 : 1;
  }
  return text.length;
}

/** Leaves out the punctuation that follows a bare value. */
function trimmed(text: string, length: number, quote: string): number {
  let end = length;
  if (quote === "") while (end > 0 && length - end < 3 && CLOSERS.includes(text.charAt(end - 1))) end--;
  return end;
}
