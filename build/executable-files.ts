import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { ArchiveFile } from "./archive.ts";
import { PROJECT_ROOT } from "./compile.ts";
import { thirdPartyNotices } from "./notices.ts";
import { executableName, type Target } from "./targets.ts";

/** Returns the executable and the licences that travel with it, as the files of an archive. */
export function executableFiles(target: Target, executable: string, folder = ""): ArchiveFile[] {
  return [
    { name: `${folder}${executableName(target)}`, content: readFileSync(executable), mode: 0o755 },
    { name: "LICENSE", content: readFileSync(join(PROJECT_ROOT, "LICENSE")), mode: 0o644 },
    { name: "THIRD-PARTY-NOTICES", content: Buffer.from(thirdPartyNotices()), mode: 0o644 },
  ];
}
