import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { writeAtomic } from "../src/system/files.ts";
import { VERSION } from "../src/system/process.ts";
import { type PackOptions, packArchive } from "./archive.ts";
import { PROJECT_ROOT } from "./compile.ts";
import { executableFiles } from "./executable-files.ts";
import { renderFormula } from "./formula.ts";
import { archiveName, TARGETS, type Target } from "./targets.ts";

/** Each installer, and the start of its line that takes the release's address. */
const INSTALLERS = [
  { name: "install.sh", assignment: "RELEASE_URL=", mode: 0o755 },
  { name: "install.ps1", assignment: "$ReleaseUrl = ", mode: 0o644 },
] as const;

/** Packs an executable with its licences into `folder`, and returns the archive's path. */
export function writeArchive(
  folder: string,
  target: Target,
  executable: string,
  options?: PackOptions,
): string {
  const path = join(folder, archiveName(target, VERSION));
  writeAtomic(path, packArchive(path, executableFiles(target, executable), options), { mode: 0o644 });
  return path;
}

/** Writes SHA256SUMS, the installers and the formula for the archives of this version in `folder`. Returns their targets. */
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
  for (const { name, assignment, mode } of INSTALLERS) {
    writeAtomic(join(folder, name), stampedInstaller(name, assignment, baseUrl ?? ""), { mode });
  }
  const release = { version: VERSION, baseUrl: baseUrl ?? pathToFileURL(folder).href, checksums };
  writeFileSync(join(folder, "subrief.rb"), renderFormula(release));
  return targets;
}

function stampedInstaller(name: string, assignment: string, baseUrl: string): string {
  const path = join(PROJECT_ROOT, "scripts", name);
  const script = readFileSync(path, "utf8");
  const unstamped = `${assignment}''`;
  if (!script.includes(unstamped)) throw new Error(`${path} has no line ${unstamped} to stamp.`);
  return script.replace(unstamped, () => `${assignment}'${baseUrl}'`);
}
