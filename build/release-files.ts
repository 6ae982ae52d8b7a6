import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { VERSION } from "../src/system/process.ts";
import { writeAtomic } from "../src/system/write-atomic.ts";
import { packArchive } from "./archive.ts";
import { PROJECT_ROOT } from "./compile.ts";
import { renderFormula } from "./formula.ts";
import { thirdPartyNotices } from "./notices.ts";
import { archiveName, executableName, TARGETS, type Target } from "./targets.ts";

const UNSTAMPED = "RELEASE_URL=''";

/** Packs an executable with its licences into `folder`, and returns the archive's path. */
export function writeArchive(folder: string, target: Target, executable: string): string {
  const path = join(folder, archiveName(target, VERSION));
  const files = [
    { name: executableName(target), content: readFileSync(executable), mode: 0o755 },
    { name: "LICENSE", content: readFileSync(join(PROJECT_ROOT, "LICENSE")), mode: 0o644 },
    { name: "THIRD-PARTY-NOTICES", content: Buffer.from(thirdPartyNotices()), mode: 0o644 },
  ];
  writeAtomic(path, packArchive(path, files), { mode: 0o644 });
  return path;
}

/** Writes SHA256SUMS, install.sh and the formula for the archives of this version in `folder`. Returns their targets. */
export function writeIndex(folder: string, baseUrl: string | undefined): Target[] {
  const targets = TARGETS.filter((target) => existsSync(join(folder, archiveName(target, VERSION))));
  if (targets.length === 0)
    throw new Error(`${folder} has no archive of version ${VERSION}. Build one first.`);
  const names = targets.map((target) => archiveName(target, VERSION));
  const checksums = new Map(
    names.map((name) => [name, Bun.SHA256.hash(readFileSync(join(folder, name)), "hex")]),
  );

  writeFileSync(
    join(folder, "SHA256SUMS"),
    [...checksums].map(([name, sum]) => `${sum}  ${name}\n`).join(""),
  );
  writeAtomic(join(folder, "install.sh"), stampedInstaller(baseUrl ?? ""), { mode: 0o755 });
  const release = { version: VERSION, baseUrl: baseUrl ?? pathToFileURL(folder).href, checksums };
  writeFileSync(join(folder, "subrief.rb"), renderFormula(release));
  return targets;
}

function stampedInstaller(baseUrl: string): string {
  const path = join(PROJECT_ROOT, "scripts", "install.sh");
  const script = readFileSync(path, "utf8");
  if (!script.includes(UNSTAMPED)) throw new Error(`${path} has no line ${UNSTAMPED} to stamp.`);
  return script.replace(UNSTAMPED, `RELEASE_URL='${baseUrl}'`);
}
