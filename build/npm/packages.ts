// Writes the npm tarballs: one for each platform's executable, and the launcher, which is also the Claude Code plugin.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { name, version } from "../../package.json";
import { type ArchiveFile, type PackOptions, packArchive } from "../archive.ts";
import { PROJECT_ROOT } from "../compile.ts";
import { executableFiles } from "../executable-files.ts";
import type { Target } from "../targets.ts";
import {
  LAUNCHER_PATH,
  launcherManifest,
  marketplace,
  type PlatformPackage,
  platformManifest,
  platformPackageName,
  pluginManifest,
  shrinkwrap,
} from "./manifests.ts";
import { carriedPlugin } from "./plugin.ts";

/** The file name that `npm pack` would give this version of a package. */
export function tarballName(packageName: string): string {
  return `${packageName}-${version}.tgz`;
}

/** Packs an executable as its platform's package in `folder`, and returns the tarball's path. */
export function writePlatformPackage(
  folder: string,
  target: Target,
  executable: string,
  options?: PackOptions,
): string {
  const path = join(folder, tarballName(platformPackageName(target)));
  const files = [
    jsonFile("package.json", platformManifest(target)),
    ...executableFiles(target, executable, "bin/"),
  ];
  writeFileSync(path, packArchive(path, files.map(inPackage), options));
  return path;
}

/**
 * Writes the launcher's package for the targets, whose own tarballs must be in `folder`, and a marketplace that lists
 * it. Returns the tarball's path.
 */
export function writeLauncherPackage(folder: string, targets: readonly Target[]): string {
  const platforms = targets.map((target) => readPlatformPackage(folder, target));
  const files = [
    jsonFile("package.json", launcherManifest(platforms)),
    jsonFile("npm-shrinkwrap.json", shrinkwrap(platforms)),
    { name: LAUNCHER_PATH, content: readFileSync(join(import.meta.dir, "launcher.cjs")), mode: 0o755 },
    textFile("README.md", readFileSync(join(import.meta.dir, "readme.md"), "utf8")),
    textFile("LICENSE", readFileSync(join(PROJECT_ROOT, "LICENSE"), "utf8")),
    jsonFile(".claude-plugin/plugin.json", pluginManifest()),
    ...[...carriedPlugin(targets)].map(([path, content]) => textFile(path, content)),
  ];
  const path = join(folder, tarballName(name));
  writeFileSync(path, packArchive(path, files.map(inPackage)));
  // Claude Code takes a marketplace by the address of this file, or by a folder that has it in .claude-plugin/.
  for (const place of [folder, join(folder, ".claude-plugin")]) {
    mkdirSync(place, { recursive: true });
    writeFileSync(join(place, "marketplace.json"), spellJson(marketplace()));
  }
  return path;
}

function readPlatformPackage(folder: string, target: Target): PlatformPackage {
  const path = join(folder, tarballName(platformPackageName(target)));
  if (!existsSync(path)) throw new Error(`${path} is missing. Build ${target.name} again.`);
  return { target, integrity: `sha512-${Bun.SHA512.hash(readFileSync(path), "base64")}` };
}

function inPackage(file: ArchiveFile): ArchiveFile {
  return { ...file, name: `package/${file.name}` };
}

function textFile(path: string, text: string): ArchiveFile {
  return { name: path, content: Buffer.from(text), mode: 0o644 };
}

function jsonFile(path: string, value: object): ArchiveFile {
  return textFile(path, spellJson(value));
}

function spellJson(value: object): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
