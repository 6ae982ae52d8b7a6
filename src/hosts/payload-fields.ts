// Checks for the fields that every host's payloads have in some form.

import { isAbsolute } from "node:path";
import { asString } from "../system/json.ts";

const MAX_NAME_CHARS = 200;
const MAX_PATH_CHARS = 4096;

/** Makes an id or an agent type short enough to store and to quote on one line. */
export function asName(value: unknown): string | undefined {
  const name = asString(value)?.slice(0, MAX_NAME_CHARS);
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being removed
  return name?.replace(/[\0-\x1f]/g, "?").toWellFormed() || undefined;
}

export function asPath(value: unknown): string | undefined {
  const path = asString(value) ?? "";
  return isAbsolute(path) && path.length <= MAX_PATH_CHARS && !path.includes("\0") ? path : undefined;
}
