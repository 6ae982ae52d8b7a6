import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { writeAtomic } from "../src/system/write-atomic.ts";
import { type ArchiveFile, packArchive } from "./archive.ts";
import { PROJECT_ROOT } from "./compile.ts";
import { thirdPartyNotices } from "./notices.ts";
import { executableName, sizeLimit, type Target } from "./targets.ts";

/** The executable and the licences that travel with it, as the files of an archive. */
export function executableFiles(target: Target, executable: string, folder = ""): ArchiveFile[] {
  return [
    { name: `${folder}${executableName(target)}`, content: readFileSync(executable), mode: 0o755 },
    { name: "LICENSE", content: readFileSync(join(PROJECT_ROOT, "LICENSE")), mode: 0o644 },
    { name: "THIRD-PARTY-NOTICES", content: Buffer.from(thirdPartyNotices()), mode: 0o644 },
  ];
}

/** Packs the files into an archive at `path`. Throws, and writes nothing, if that would pass the target's limit. */
export function writeWithinLimit(path: string, target: Target, files: readonly ArchiveFile[]): void {
  const archive = packArchive(path, files);
  if (archive.length > sizeLimit(target)) {
    throw new Error(
      `${basename(path)} would be ${megabytes(archive.length)}, over its limit of ${megabytes(sizeLimit(target))}. ` +
        "An import() of a computed name, or process.getBuiltinModule, defeats Bun's --trim.",
    );
  }
  writeAtomic(path, archive, { mode: 0o644 });
}

export function megabytes(bytes: number): string {
  return `${(bytes / 1e6).toFixed(1)} MB`;
}
