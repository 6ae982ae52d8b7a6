// Small checks that combine into a description of the JSON values that a host accepts.

import type { JSONPath } from "jsonc-parser";
import { isObject } from "../system/json.ts";

export interface Misfit {
  path: JSONPath;
  /** What is wrong, as a predicate: "must be a string". */
  demand: string;
  /** The value is a word outside a list, which a later version of the host may know. */
  isUnknownWord?: boolean;
}

/** Lists all that is wrong with the value at `path`. */
export type Shape = (value: unknown, path: JSONPath) => Misfit[];

export function satisfying(wanted: string, fits: (value: unknown) => boolean): Shape {
  return (value, path) => (fits(value) ? [] : [{ path, demand: `must be ${wanted}` }]);
}

export const ANYTHING: Shape = () => [];
export const STRING: Shape = satisfying("a string", (value) => typeof value === "string");
export const BOOLEAN: Shape = satisfying("a boolean", (value) => typeof value === "boolean");
export const OBJECT: Shape = satisfying("an object", isObject);

export function number(wanted = "a number", fits: (value: number) => boolean = () => true): Shape {
  return (value, path) =>
    typeof value === "number" && fits(value)
      ? []
      : [{ path, demand: `must be ${typeof value === "number" ? wanted : "a number"}` }];
}

export function oneOf(...words: string[]): Shape {
  const demand = `must be ${words.length > 1 ? "one of " : ""}${words.map((word) => `"${word}"`).join(", ")}`;
  return (value, path) =>
    words.some((word) => word === value) ? [] : [{ path, demand, isUnknownWord: typeof value === "string" }];
}

export function arrayOf(element: Shape): Shape {
  return (value, path) =>
    Array.isArray(value)
      ? value.flatMap((inner, index) => element(inner, [...path, index]))
      : [{ path, demand: "must be an array" }];
}

/** Describes an object whose keys are free and whose values are alike. */
export function mapOf(element: Shape): Shape {
  return (value, path) =>
    isObject(value)
      ? Object.entries(value).flatMap(([key, inner]) => element(inner, [...path, key]))
      : OBJECT(value, path);
}

/** Describes an object by its known keys. Any other key is let be. */
export function fields(shapes: Readonly<Record<string, Shape>>, required: readonly string[] = []): Shape {
  return (value, path) =>
    isObject(value)
      ? Object.entries(shapes).flatMap(([key, shape]) =>
          Object.hasOwn(value, key) || required.includes(key) ? shape(value[key], [...path, key]) : [],
        )
      : OBJECT(value, path);
}

/** Describes a value that may take either shape. A misfit is told in terms of the second. */
export function either(one: Shape, other: Shape): Shape {
  return (value, path) => (one(value, path).length === 0 ? [] : other(value, path));
}

/** Gives one shape to each of the keys in a text. */
export function each(shape: Shape, keys: string): Record<string, Shape> {
  return Object.fromEntries((keys.match(/\S+/g) ?? []).map((key) => [key, shape]));
}
