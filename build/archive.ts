import { createZipArchiveSync, ZipEntry } from "node:zlib";

export interface ArchiveFile {
  /** At most 100 ASCII characters. */
  name: string;
  content: Uint8Array;
  mode: number;
}

const TAR_BLOCK = 512;

export interface PackOptions {
  /** Compresses a tar file less and many times faster, for an archive that nobody will download. */
  isQuick?: boolean;
}

/** Returns the bytes of a zip file if `name` ends in `.zip`, and otherwise of a gzipped tar file. */
export function packArchive(
  name: string,
  files: readonly ArchiveFile[],
  { isQuick }: PackOptions = {},
): Uint8Array {
  if (name.endsWith(".zip")) {
    const entries = files.map((file) => ZipEntry.createSync(file.name, file.content, { mode: file.mode }));
    return Buffer.concat([...createZipArchiveSync(entries)]);
  }
  const blocks = files.flatMap((file) => [tarHeader(file), file.content, padding(file.content.length)]);
  const tar = Buffer.concat([...blocks, Buffer.alloc(2 * TAR_BLOCK)]);
  return Bun.gzipSync(tar, { library: "libdeflate", level: isQuick ? 1 : 12 });
}

// Bun.Archive cannot mark a file executable, and the tar programs of the three systems share no way to drop owners.
function tarHeader({ name, content, mode }: ArchiveFile): Buffer {
  const header = Buffer.alloc(TAR_BLOCK);
  const writeOctal = (value: number, offset: number, digits: number): number =>
    header.write(`${value.toString(8).padStart(digits, "0")}\0`, offset);
  header.write(name, 0, 100);
  writeOctal(mode, 100, 7);
  writeOctal(0, 108, 7); // owner
  writeOctal(0, 116, 7); // group
  writeOctal(content.length, 124, 11);
  writeOctal(Math.floor(Date.now() / 1000), 136, 11);
  header.write("0", 156); // a regular file
  header.write("ustar\x0000", 257);
  // The checksum counts its own field as spaces.
  header.fill(" ", 148, 156);
  const checksum = header.reduce((sum, byte) => sum + byte, 0);
  writeOctal(checksum, 148, 6);
  return header;
}

function padding(length: number): Buffer {
  return Buffer.alloc((TAR_BLOCK - (length % TAR_BLOCK)) % TAR_BLOCK);
}
