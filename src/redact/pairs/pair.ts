import type { Name } from "../names.ts";
import type { Value } from "../values.ts";

/**
 * How a name is tied to its value, which says what else could stand in the value's place.
 * - `data`: an element, a block, a cell or a default, which never holds code.
 * - `assignment`: `name = x`, `name: x`; unquoted, x may be code.
 * - `argument`: `--name x`; x may be a word of the flag's help.
 * - `statement`: "the name is x", in any language; x may be any word.
 * - `space`: `ENV NAME x`, or merely the next word of a sentence.
 * - `loose`: a call, a comparison, a neighbouring cell or the next line, where x is often something else.
 * - `announcement`: the name is somewhere in a sentence or a command, and x follows a dash, ends it or is the next line.
 */
export type LinkKind = "data" | "assignment" | "argument" | "statement" | "space" | "loose" | "announcement";

export interface Link {
  kind: LinkKind;
  /** What stands directly in front of the value, such as ` = `. */
  text: string;
}

/** A secret-sounding name, and a value that may belong to it. */
export interface Pair extends Name {
  link: Link;
  value: Value;
  /** Where the word in front of the link begins. In a record, that word is `value` and not the name. */
  start: number;
}

/** A pair with a little of the text in front of its name and after its value. */
export interface PairInText extends Pair {
  before: string;
  after: string;
}
