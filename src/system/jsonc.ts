import {
  getNodeValue,
  type JSONPath,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
  stripComments,
} from "jsonc-parser";
import type { JsonObject } from "./json.ts";

const LENIENT = { allowTrailingComma: true };

export function parse(text: string): Node | undefined {
  return parseTree(text, [], LENIENT);
}

/** Reads as much of an object as `text` holds, and says what is wrong with it, if anything. */
export function readJsonc(
  text: string,
  dialect: "json" | "jsonc",
): { content: JsonObject; fault: string | undefined } {
  if (dialect === "jsonc" && stripComments(text).trim() === "") return { content: {}, fault: undefined };
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, LENIENT);
  return {
    content: root?.type === "object" ? getNodeValue(root) : {},
    fault: findSyntaxFault(text, dialect, root, errors[0]),
  };
}

/** Finds the value at `path`. Of two equal keys the last counts, as it does for `JSON.parse`. */
export function nodeAt(root: Node | undefined, path: JSONPath): Node | undefined {
  let node = root;
  for (const step of path) {
    if (typeof step === "number") node = node?.type === "array" ? node.children?.[step] : undefined;
    else node = propertiesNamed(node, step).at(-1)?.children?.[1];
  }
  return node;
}

export function propertiesNamed(object: Node | undefined, key: string): Node[] {
  const properties = object?.type === "object" ? (object.children ?? []) : [];
  return properties.filter((property) => property.children?.[0]?.value === key);
}

export function endOf(node: Node): number {
  return node.offset + node.length;
}

/** `line 3, column 7`, both counted from 1. */
export function positionOf(text: string, offset: number): string {
  const lines = text.slice(0, offset).split(/\r\n|\r|\n/);
  return `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
}

/** What keeps `text` from being a JSON object, and where. `jsonc` also allows comments and trailing commas. */
function findSyntaxFault(
  text: string,
  dialect: "json" | "jsonc",
  root: Node | undefined,
  error: ParseError | undefined,
): string | undefined {
  const firstError = (options: object): ParseError | undefined => {
    const errors: ParseError[] = [];
    parseTree(text, errors, options);
    return errors[0];
  };
  if (error) {
    const words = printParseErrorCode(error.error).replace(/(?<=[a-z])(?=[A-Z])/g, " ");
    return `it is not valid JSON at ${positionOf(text, error.offset)} (${words.toLowerCase()})`;
  }
  if (root?.type !== "object") return `it is not a JSON object at ${positionOf(text, root?.offset ?? 0)}`;
  if (dialect === "jsonc") return undefined;
  const comment = firstError({ ...LENIENT, disallowComments: true });
  if (comment) return `it has a comment at ${positionOf(text, comment.offset)}`;
  const bracket = firstError({});
  return bracket && `it has a trailing comma at ${positionOf(text, text.lastIndexOf(",", bracket.offset))}`;
}
