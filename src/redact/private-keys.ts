import { looksRandom } from "./looks.ts";
import { endOf, matchFrom, type Span } from "./span.ts";

const MARKER = /PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d+/g;
/** How the common key formats begin once encoded, for a key that has lost its markers or is encoded twice. */
const BARE_KEY =
  /MII[\w+/]{3}IBA(?:DANBg|AK[BC])|MIGHAgEAMB|MHcCAQEE[\w+/]{24}|MC4CAQAwBQ|b3BlbnNzaC1rZXktdjE|LS0tLS1CRUdJTiB(?:QUklW|SU0EgUFJJ|FQyBQUklW|PUEVOU1NI)/g;
const RUN = /(?:[A-Za-z\d+/=]|\\\/){16,}/g;
/** A last line that is too short to be a run, after whatever a tool puts in front of each line. */
const SHORT_LINE =
  /(?:\r?\n|(?:\\+r)?\\+n)[ \t]{0,20}(?:\d{1,7}(?:→|\\?t|\t|[:-]))?[A-Za-z\d+/=]{1,15}(?=$|[\r\n"'\\…]|\.\.\.)/y;
/** Room between two lines of a key for line numbers, a file name, quotes or the headers of an encrypted key. */
const MAX_GAP = 160;
const MAX_KEY_CHARS = 16_000;

/** Finds the body of a private key, however its lines are numbered, quoted or escaped, and with either marker cut off. */
export function findPrivateKeys(text: string, found: Span[]): void {
  let done = 0;
  // A plain search is several times faster than the pattern, and few texts have a marker.
  const hasMarker = text.includes("VATE KEY") || text.includes("Private-Lines");
  for (
    let marker = hasMarker ? matchFrom(MARKER, text, 0) : null;
    marker;
    marker = matchFrom(MARKER, text, done)
  ) {
    const label = text.slice(Math.max(0, marker.index - 24), marker.index);
    const body = /END [A-Z\d ]*$/.test(label)
      ? bodyBefore(
          text,
          Math.max(done, marker.index - MAX_KEY_CHARS),
          marker.index - label.length + label.lastIndexOf("END "),
        )
      : bodyAfter(text, endOf(marker));
    if (body) found.push(body);
    done = Math.max(endOf(marker), body?.[1] ?? 0);
  }
  for (let start = matchFrom(BARE_KEY, text, 0); start; start = matchFrom(BARE_KEY, text, done)) {
    const body = bodyAfter(text, start.index);
    if (body) found.push(body);
    done = Math.max(endOf(start), body?.[1] ?? 0);
  }
}

function bodyAfter(text: string, from: number): Span | undefined {
  let start: number | undefined;
  let end = from;
  for (let line = nextLine(text, end); line; line = nextLine(text, end)) {
    start ??= line[0];
    end = line[1];
  }
  if (start === undefined) return undefined;
  const closing = text.slice(end, end + MAX_GAP).search(/-{4,5} ?END /);
  if (closing >= 0)
    return [start, end + text.slice(end, end + closing).replace(/(?:\s|\\+[rn])+$/, "").length];
  return [start, end + (matchFrom(SHORT_LINE, text, end)?.[0].length ?? 0)];
}

/** The next line of key material, if one starts within the gap and before any marker. */
function nextLine(text: string, from: number): Span | undefined {
  const near = text.slice(from, from + MAX_GAP + 64);
  const marker = near.indexOf("----");
  for (let run = matchFrom(RUN, near, 0); run; run = matchFrom(RUN, near, endOf(run))) {
    if (run.index > MAX_GAP || (marker >= 0 && marker < run.index)) break;
    if (!isKeyLine(run[0])) continue;
    const start = from + run.index;
    const isAfterEscape = text[start - 1] === "\\";
    return [isAfterEscape ? start + 1 : start, start + (matchFrom(RUN, text, start)?.[0].length ?? 0)];
  }
  return undefined;
}

function bodyBefore(text: string, from: number, to: number): Span | undefined {
  const lines = [...text.slice(from, to).matchAll(RUN)].filter((run) => isKeyLine(run[0]));
  let start = to;
  for (const line of lines.reverse()) {
    if (start - (from + endOf(line)) > MAX_GAP) break;
    start = from + line.index;
  }
  return start < to ? [start, from + text.slice(from, to).search(/(?:-{4,5} ?)?$/)] : undefined;
}

function isKeyLine(run: string): boolean {
  const isHash = /^[\da-f]+$/.test(run);
  return !isHash && (run.length >= 60 ? /[A-Za-z]/.test(run) : looksRandom(run) || run.startsWith("MII"));
}
