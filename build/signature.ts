// Checks the code signature of a macOS executable on any system. macOS kills a program that loads a page whose hash
// is wrong, and Bun has written such signatures when it cross-compiled.
import { createHash } from "node:crypto";

const MACH_O_64 = 0xfeedfacf;
const MACH_O_HEADER_BYTES = 32;
const LC_CODE_SIGNATURE = 0x1d;
const EMBEDDED_SIGNATURE = 0xfade0cc0;
const CODE_DIRECTORY = 0xfade0c02;
const HASH_NAMES: Readonly<Record<number, string>> = { 1: "sha1", 2: "sha256", 3: "sha256", 4: "sha384" };

/** Throws unless the signature ends the file, covers all that comes before it, and has the right hash for each page. */
export function checkSignature(executable: Buffer): void {
  const { start, length } = findSignature(executable);
  if (start + length !== executable.length) throw fault("it does not end where the file does");
  const directories = codeDirectories(executable.subarray(start));
  if (directories.length === 0) throw fault("it has no list of page hashes");
  for (const directory of directories) checkPages(executable.subarray(0, start), directory);
}

/** Reads the signature's place from the load commands, which are little-endian. */
function findSignature(executable: Buffer): { start: number; length: number } {
  if (executable.readUInt32LE(0) !== MACH_O_64) throw fault("the file is not a 64-bit Mach-O executable");
  let at = MACH_O_HEADER_BYTES;
  for (let left = executable.readUInt32LE(16); left > 0; left--) {
    if (executable.readUInt32LE(at) === LC_CODE_SIGNATURE) {
      return { start: executable.readUInt32LE(at + 8), length: executable.readUInt32LE(at + 12) };
    }
    at += executable.readUInt32LE(at + 4);
  }
  throw fault("there is none");
}

/** Returns the parts of a signature that list page hashes, one for each hash function. All in it is big-endian. */
function codeDirectories(signature: Buffer): Buffer[] {
  if (signature.readUInt32BE(0) !== EMBEDDED_SIGNATURE) return [];
  const parts = Array.from({ length: signature.readUInt32BE(8) }, (_, index) =>
    signature.subarray(signature.readUInt32BE(16 + 8 * index)),
  );
  return parts.filter((part) => part.readUInt32BE(0) === CODE_DIRECTORY);
}

function checkPages(code: Buffer, directory: Buffer): void {
  const hashes = directory.subarray(directory.readUInt32BE(16));
  const pageCount = directory.readUInt32BE(28);
  const signedBytes = directory.readUInt32BE(32);
  const hashBytes = directory.readUInt8(36);
  const hashName = HASH_NAMES[directory.readUInt8(37)];
  const pageBytes = 2 ** directory.readUInt8(39);
  if (hashName === undefined) throw fault("its hash function is unknown");
  if (signedBytes !== code.length || pageCount !== Math.ceil(code.length / pageBytes)) {
    throw fault("it does not cover the whole file");
  }
  let wrong = 0;
  for (let page = 0; page < pageCount; page++) {
    const content = code.subarray(page * pageBytes, (page + 1) * pageBytes);
    const actual = createHash(hashName).update(content).digest().subarray(0, hashBytes);
    if (!actual.equals(hashes.subarray(page * hashBytes, (page + 1) * hashBytes))) wrong++;
  }
  if (wrong > 0) throw fault(`it has the wrong hash for ${wrong} of ${pageCount} pages`);
}

function fault(reason: string): Error {
  return new Error(`The macOS signature is not valid: ${reason}.`);
}
