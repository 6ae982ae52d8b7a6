import { endOf, matchFrom } from "../span.ts";
import { BREAK, GAP, NEXT_ITEM, QUOTE, readValue, type Value } from "../values.ts";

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
      lead = matchFrom(
        next,
        text,
        item.end ?? item.start + (matchFrom(ENCODED, text, item.start)?.[0].length ?? 0),
      );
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
  const above =
    before
      .slice(Math.max(before.lastIndexOf("kind"), 0))
      .split(OTHER_MANIFEST)
      .at(-1) ?? "";
  const after = text.slice(end, end + MANIFEST_REACH);
  const length = after.search(OTHER_MANIFEST);
  const from = start - above.length;
  const manifest = text.slice(from, end + (length < 0 ? after.length : length));
  return [...manifest.matchAll(DATA_FIELD)]
    .slice(0, 2)
    .flatMap((field) => readItems(text, from + endOf(field), true));
}
