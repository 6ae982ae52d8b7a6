import { errorCode, errorMessage } from "./errors.ts";
import { readBytes } from "./files.ts";
import { type JsonObject, parseObject } from "./json.ts";

/** A settings or config file, read so that it can be edited. */
export interface JsonFile {
  path: string;
  /** Undefined if there is no such file. */
  bytes: Buffer | undefined;
  text: string;
  /** Turns text into bytes as this file was saved. */
  encode(text: string): Buffer;
  /** As much as could be read, even of a faulty file. */
  content: JsonObject;
  /** Why the file cannot be read or edited, as a clause: "it has a comment at line 2, column 3". */
  fault: string | undefined;
}

/** Reads a JSON object from a file. `jsonc` also allows comments and trailing commas. */
export function readJsonFile(path: string, dialect: "json" | "jsonc", maxBytes?: number): JsonFile {
  const file: JsonFile = {
    path,
    bytes: undefined,
    ...decode(Buffer.alloc(0)),
    content: {},
    fault: undefined,
  };
  try {
    file.bytes = readBytes(path, maxBytes);
    Object.assign(file, file.bytes && decode(file.bytes));
  } catch (error) {
    const isText = errorCode(error) !== "ERR_ENCODING_INVALID_ENCODED_DATA";
    return {
      ...file,
      fault: isText ? `it cannot be read (${errorMessage(error)})` : "it is not valid UTF-8 text",
    };
  }
  if (/^[ \t\r\n]*$/.test(file.text)) return file;
  const content = parseObject(file.text);
  // The parser is loaded only for text that is not plain JSON, so that a hook seldom pays for it.
  return {
    ...file,
    ...(content
      ? { content }
      : (require("./jsonc.ts") as typeof import("./jsonc.ts")).readJsonc(file.text, dialect)),
  };
}

/** Decodes UTF-8, or UTF-16 as Windows saves it, and keeps any byte order mark for the way back. Throws for other bytes. */
function decode(bytes: Buffer): Pick<JsonFile, "text" | "encode"> {
  const encoding = bytes[0] === 0xff ? "utf-16le" : "utf-8";
  const whole = new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes);
  const mark = whole.startsWith("\uFEFF") ? "\uFEFF" : "";
  return { text: whole.slice(mark.length), encode: (text) => Buffer.from(mark + text, encoding) };
}
