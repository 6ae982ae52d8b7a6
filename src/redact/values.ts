/** Where a secret lies: from `start` up to, but not including, `end`. Spans may overlap and come in any order. */
export type Span = readonly [start: number, end: number];

type Visit = (match: RegExpExecArray) => number | undefined;

/** Runs a sticky or global pattern from `index`. */
export function matchFrom(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** Visits each match of a global or sticky pattern, from `start` on. A visit may return a later place to go on from. */
export function scan(pattern: RegExp, text: string, visit: Visit, start = 0): void {
  for (let match = matchFrom(pattern, text, start); match; ) {
    match = matchFrom(pattern, text, Math.max(visit(match) ?? 0, endOf(match)));
  }
}

/** Returns the matches of a global pattern, or a sticky one's in a row. `matchAll` would copy the pattern for each text. */
export function allMatches(pattern: RegExp, text: string, start = 0): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  scan(pattern, text, (match) => void matches.push(match), start);
  return matches;
}

/** Tries a sticky pattern wherever a sign stands. For a rare sign, that is several times faster than a global pattern. */
export function matchesAt(pattern: RegExp, text: string, ...signs: string[]): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  for (const sign of signs) {
    for (let at = text.indexOf(sign); at >= 0; ) {
      const match = matchFrom(pattern, text, at);
      if (match) matches.push(match);
      at = text.indexOf(sign, Math.max(at + 1, match ? endOf(match) : 0));
    }
  }
  return matches;
}

export function endOf(match: RegExpExecArray): number {
  return match.index + match[0].length;
}

/** Returns the place of a match's first group. The pattern needs the `d` flag. */
export function groupOf(match: RegExpExecArray): Span {
  return match.indices?.[1] ?? [match.index, endOf(match)];
}

// Sources for the patterns that read what stands around a value.
export const QUOTE = String.raw`\\{0,3}["'\x60]`;
export const GAP = String.raw`[ \t\u3000]{0,40}`;
/** The number that a tool puts in front of a line. */
export const LINE_NUMBER = String.raw` {0,8}\d{1,7}(?:→|\t|\\t)`;
/** A real or escaped line break, with the line number or diff sign that a tool may add. */
export const BREAK = String.raw`(?:\r?\n|(?:\\r)?\\n)(?:${LINE_NUMBER}|[+-])?${GAP}`;
/** What parts two arguments of a command that is written as a JSON, YAML or XML list, or over several lines. */
export const NEXT_ITEM = String.raw`\\{0,3}["'],${GAP}(?:${BREAK})?(?=\\{0,3}["'])|(?:${QUOTE})?${BREAK}- +|</\w{1,12}>(?:${BREAK})?<\w{1,12}>| \\{1,2}${BREAK}`;

export interface Value {
  start: number;
  /** The value, or the first 200 characters of a long one. */
  sample: string;
  /** What closes it, such as a quote with its backslashes; empty for a bare value. */
  quote: string;
  /** Where it ends, unless only a sample of it was read. */
  end: number | undefined;
}

/** Enough of a value to judge it by. Reading no further keeps a line of near-secrets linear. */
export const SAMPLE_CHARS = 200;
/** A quote, after any prefix or conversion that leaves the literal as it is. */
const OPENING = /(?:[bruN@]|\$(?=')|(?:\[\]byte|SecretStr|String::from)\()?(\\{0,3}(?:"""|["'`]))|[「“«]/y;
const CLOSING: Record<string, string> = { "「": "」", "“": "”", "«": "»" };
/** All up to the default in `${NAME:-default}`, its variants and Spring's `${name:default}`, however they are nested. */
const EXPANSION =
  /(?:\$\$?\{(?:[\w.-]{1,80}:[-=]|\w{1,80}[-=]|(?![a-z][a-zA-Z]*:|oc\.)[\w.-]{1,80}:(?![?+ ]|\d{1,3}[:}])|password:(?![?+ \d]))){1,4}/y;
/** A quote ends a bare value only where a string could begin or end, so `it's` is read whole. */
const CLOSING_QUOTE = String.raw`["'\x60](?:(?![\w!@#$%^(?=~-])|(?<=[=([].))`;
const NEXT_FIELD =
  "(?<!^[^,;&]{1,2})[,;&](?:[A-Za-z_][\\w.-]{2,30}|[a-z]{2}|[A-Z][a-z]{1,12} [A-Za-z]{2,12})[=:]";
/** Chinese, Japanese and Korean put no space after a value. */
const EAST_ASIAN = String.raw`[\u3000-\u303f\uff00-\uff65]|(?<=^[!-~]+)[\u3040-\ud7a3]`;
const BARE_END = new RegExp(
  String.raw`[^\S ]|(?<!\\) |${CLOSING_QUOTE}|\\{1,4}[nrt"]|</|\]\]>|${NEXT_FIELD}|(?=[\u3000-\uff65])(?:${EAST_ASIAN})|$`,
  "g",
);
/** What stands in front of a value that is in no query or connection string: `name: `, `A_NAME=`, `a.name=` or a flag. */
const OUTSIDE_QUERY =
  /(?<=[ \t]|(?<![?&;\w.-])(?:[A-Z\d]{1,30}_[A-Z\d_]{1,50}=|\w{1,30}\.[\w.-]{1,80}=|--[\w-]{1,40}=|-p))/y;
const QUERY_FIELD = /[&;](?![A-Z\d_]{3,30}=)/y;
/** A passphrase, or an app's password as Google shows it: four or more words that fill a line and are no sentence. */
const SPACED_WORDS =
  /^(?:(?!(?:must|should|will|with|from|that|this|when|your|used|only|make)\b)[a-z]{4,10}(?: |(?=$|[\r\n]|\\n))){4,8}(?=$|[\r\n]|\\n)/;
/** A quote inside a quoted value, as SQL, YAML, CSV and the shell write it. */
const INNER_QUOTE = /'\\''|'"'"'|''(?!')|""(?!")/y;
/** In the shell, a value goes on after its closing quote if no space follows: `'ab'cd`. */
const GLUED = /(?!^)["']{1,2}\w[\w!@#$%^&*+-]*/y;
const CLOSERS = /[,;:)\]}.\\]{1,3}$/;

/** Reads the quoted or bare value that begins at `at`. Of a variable with a default, it reads the default. */
export function readValue(text: string, at: number): Value {
  const opening = matchFrom(OPENING, text, at);
  let start = at + (opening?.[0].length ?? 0);
  let quote = opening ? (opening[1] ?? CLOSING[opening[0]] ?? "") : "";
  const expansion = text[start] === "$" && matchFrom(EXPANSION, text, start);
  if (expansion) {
    start += expansion[0].length;
    quote = /["']/.test(text.charAt(start)) ? text.charAt(start++) : "}";
  }
  const near = text.slice(start, start + SAMPLE_CHARS);
  const length = lengthOf(text, start, near, quote);
  return {
    start,
    quote,
    sample: near.slice(0, length),
    end: length < SAMPLE_CHARS ? start + length : undefined,
  };
}

/** Makes a value of the `content` at `start`, for a caller that knows where it ends. */
export function wholeValue(content: string, start: number, quote = ""): Value {
  return { start, quote, sample: content.slice(0, SAMPLE_CHARS), end: start + content.length };
}

/** Where a value ends, however long it is. */
export function endOfValue(text: string, { start, quote, end }: Value): number {
  return end ?? start + lengthOf(text, start, text.slice(start), quote);
}

/** Measures the value that opens `rest`, which lies at `start`, without the punctuation that follows a bare one. */
function lengthOf(text: string, start: number, rest: string, quote: string): number {
  if (quote !== "") return quotedLength(rest, quote);
  const endFrom = (at: number): number => matchFrom(BARE_END, rest, at)?.index ?? rest.length;
  let length = SPACED_WORDS.exec(rest)?.[0].length ?? endFrom(0);
  // Only in a query does `&name=` end a value.
  while (matchFrom(QUERY_FIELD, rest, length) && matchFrom(OUTSIDE_QUERY, text, start))
    length = endFrom(length + 1);
  const isSample = length === SAMPLE_CHARS && rest.length === SAMPLE_CHARS;
  return isSample ? length : rest.slice(0, length).replace(CLOSERS, "").length;
}

const CONTINUED_END = /[^\s"'`:=]{1,500}["'`](?=\s|$)/y;

function quotedLength(text: string, quote: string): number {
  for (let at = 0; at < text.length; at++) {
    if (text[at] === "\n") return at;
    if (text.startsWith(quote, at)) {
      const inner = at > 0 && matchFrom(INNER_QUOTE, text, at);
      if (!inner) return at + (matchFrom(GLUED, text, at)?.[0].length ?? 0);
      at += inner[0].length - 1;
    } else if (text[at] === "\\") {
      // A continued line is taken in only if it is plainly the value's end. Any other could hold the next name.
      if (text[at + 1] === "\n" && !matchFrom(CONTINUED_END, text, at + 2)) return at;
      // Inside an escaped string, an escaped quote has three backslashes.
      at += text.startsWith(`\\\\${quote}`, at) ? quote.length + 1 : 1;
    }
  }
  return text.length;
}
