import { isObject, type JsonObject } from "../system/json.ts";

const DEEPEST_INPUT = 8;

interface Spelling {
  /** The fields that steer a tool or its display, and say nothing about the work. */
  omitted: ReadonlySet<string>;
  /** The field with an edit's old text. It goes last, so that a cut takes what is no longer in the file. */
  last: string;
}

/** Spells a tool's input as a line for each field. Strings are given as written, not as JSON, so that they can be quoted. */
export function spellFields(input: JsonObject, { omitted, last }: Spelling): string {
  const linesOf = (value: unknown, depth: number, name?: string): string[] => {
    if (depth > DEEPEST_INPUT || value === null || value === "") return [];
    // Kept on one line, a list of arguments reads as a command, and `--password` still gives away the next word.
    if (Array.isArray(value) && isArgumentList(value)) return [`${name}: ${value.join(" ")}`];
    if (Array.isArray(value)) return value.flatMap((item) => linesOf(item, depth + 1, name));
    if (!isObject(value)) return [`${name}: ${value}`];
    const fields = Object.entries(value).sort(([a], [b]) => Number(a === last) - Number(b === last));
    return fields.flatMap(([key, item]) => (omitted.has(key) ? [] : linesOf(item, depth + 1, key)));
  };
  return linesOf(input, 0).join("\n");
}

function isArgumentList(items: readonly unknown[]): boolean {
  return items.every((item) => typeof item === "string") && items.some((item) => /^--?\w/.test(item));
}
