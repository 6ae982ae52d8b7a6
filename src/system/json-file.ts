import { errorMessage } from "./errors.ts";
import { readBytes } from "./files.ts";
import { type JsonObject, parseObject } from "./json.ts";

/** A settings or config file, read so that it can be edited. */
export interface JsonFile extends DecodedText {
  path: string;
  /** Undefined if there is no such file. */
  bytes: Buffer | undefined;
  /** As much as could be read, even of a faulty file. */
  content: JsonObject;
  /** Why the file cannot be read or edited, as a clause: "it has a comment at line 2, column 3". */
  fault: string | undefined;
}

/** Reads a JSON object from a file in any encoding. `jsonc` also allows comments and trailing commas. */
export function readJsonFile(path: string, dialect: "json" | "jsonc", maxBytes?: number): JsonFile {
  const empty = { path, ...decodeText(Buffer.alloc(0)), bytes: undefined, content: {}, fault: undefined };
  try {
    const bytes = readBytes(path, maxBytes);
    if (bytes === undefined) return empty;
    const file = { ...empty, ...decodeText(bytes), bytes };
    if (/^[ \t\r\n]*$/.test(file.text)) return file;
    const plain = parseObject(file.text);
    // The parser is loaded only for text that is not plain JSON, so that a hook seldom pays for it.
    const { content, fault } = plain
      ? { content: plain, fault: undefined }
      : (require("./jsonc.ts") as typeof import("./jsonc.ts")).readJsonc(file.text, dialect);
    const isUnreadable = dialect === "json" && file.bigEndian;
    return { ...file, content, fault: isUnreadable ? "it is saved as UTF-16 big-endian" : fault };
  } catch (error) {
    return { ...empty, fault: `it cannot be read (${errorMessage(error)})` };
  }
}

/** A file's text, and the way back to its bytes. */
interface DecodedText {
  text: string;
  encode(text: string): Buffer;
  /** Whether only ASCII may be added, because the file's code page is unknown. */
  asciiOnly: boolean;
  bigEndian: boolean;
}

const BOMS = { utf8: "efbbbf", little: "fffe", big: "feff" };

/** Decodes so that `encode(text)` gives the very same bytes, whatever an editor saved. */
export function decodeText(bytes: Buffer): DecodedText {
  const opening = bytes.toString("hex", 0, 3);
  const bom = Object.values(BOMS).find((mark) => opening.startsWith(mark)) ?? "";
  const body = Buffer.from(bytes.subarray(bom.length / 2));
  const wide = (bom === BOMS.little || bom === BOMS.big) && body.length % 2 === 0;
  const bigEndian = wide && bom === BOMS.big;
  const encoding = wide ? "utf16le" : Buffer.from(body.toString()).equals(body) ? "utf8" : "latin1";
  const ordered = (units: Buffer): Buffer => (bigEndian ? units.swap16() : units);
  return {
    text: ordered(body).toString(encoding),
    encode: (text) => Buffer.concat([Buffer.from(bom, "hex"), ordered(Buffer.from(text, encoding))]),
    asciiOnly: encoding === "latin1",
    bigEndian,
  };
}
