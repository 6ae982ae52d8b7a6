// Schemas for data that another program wrote. A field of the wrong type counts as absent, and spoils no other.

import { isAbsolute } from "node:path";
import * as v from "valibot";
import { isObject, type JsonObject, parseObject } from "./json.ts";

const MAX_NAME_CHARS = 200;
const MAX_PATH_CHARS = 4096;

/** A schema that accepts any value. */
export type Lenient<Output> = v.GenericSchema<unknown, Output>;

/** Returns a schema that gives undefined for whatever `schema` refuses. */
export function maybe<Output>(schema: v.GenericSchema<unknown, Output>): Lenient<Output | undefined> {
  return v.fallback(v.optional(schema), undefined);
}

export const TEXT: Lenient<string | undefined> = maybe(v.string());
export const NUMBER: Lenient<number | undefined> = maybe(v.pipe(v.number(), v.finite()));
export const FLAG: Lenient<boolean> = v.fallback(v.optional(v.boolean(), false), false);
export const TEXTS: Lenient<string[]> = list(v.string());
export const ANY: Lenient<unknown> = v.optional(v.unknown());
export const OBJECT: Lenient<JsonObject | undefined> = maybe(v.custom<JsonObject>(isObject));
export const OBJECTS: Lenient<JsonObject[]> = list(OBJECT);

/** An id or an agent type, made short enough to store and to quote on one line. */
export const NAME: Lenient<string | undefined> = maybe(v.pipe(v.string(), v.transform(plainName)));

export const PATH: Lenient<string | undefined> = maybe(
  v.pipe(
    v.string(),
    v.check((path) => isAbsolute(path) && path.length <= MAX_PATH_CHARS && !path.includes("\0")),
  ),
);

function plainName(text: string): string | undefined {
  return (
    text
      .slice(0, MAX_NAME_CHARS)
      .replace(/\p{Cc}/gu, "?")
      .toWellFormed() || undefined
  );
}

type Fields<Entries> = { [Key in keyof Entries]: Entries[Key] extends Lenient<infer Value> ? Value : never };

/** Returns the schema of an object with these fields. Anything else is read as an object that lacks them all. */
export function shape<Entries extends Record<string, Lenient<unknown>>>(
  entries: Entries,
): Lenient<Fields<Entries>> {
  const schema = v.object(entries);
  let empty: unknown;
  const whenAbsent = (): unknown => {
    empty ??= v.parse(schema, {});
    return empty;
  };
  return v.fallback(schema as Lenient<unknown>, whenAbsent) as Lenient<Fields<Entries>>;
}

/** Returns the schema of a list that keeps the items which `item` accepts. Anything else is an empty list. */
export function list<Output>(item: v.GenericSchema<unknown, Output | undefined>): Lenient<Output[]> {
  const kept = v.transform((items: (Output | undefined)[]) => items.filter((each) => each !== undefined));
  return v.fallback(v.pipe(v.array(maybe(item)), kept), []);
}

/** Checks a value against a schema from this file, which cannot fail. */
export function read<Output>(schema: Lenient<Output>, value: unknown): Output {
  return v.parse(schema, value);
}

/** Does the same for JSON text. Text that is no JSON object is read as an absent value. */
export function readJson<Output>(schema: Lenient<Output>, text: string | undefined): Output {
  return read(schema, parseObject(text ?? ""));
}

export type Checked<Schema> = Schema extends Lenient<infer Output> ? Output : never;
