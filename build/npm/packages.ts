// Writes the npm tarballs: one for each platform's executable, and the launcher, which is also the Claude Code plugin.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { name, version } from "../../package.json";
import { type ArchiveFile, packArchive } from "../archive.ts";
import { PROJECT_ROOT } from "../compile.ts";
import { executableFiles, writeWithinLimit } from "../pack-executable.ts";
import { PLUGIN_FOLDER, pluginFiles } from "../plugin-files.ts";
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

/** The folders of the committed plugin that Claude Code reads, besides its manifest. */
const PLUGIN_PARTS: readonly string[] = ["hooks", "skills", "commands"];

/** The file name that `npm pack` would give this version of a package. */
export function tarballName(packageName: string): string {
  return `${packageName}-${version}.tgz`;
}

/** Packs an executable as its platform's package in `folder`, and returns the tarball's path. */
export function writePlatformPackage(folder: string, target: Target, executable: string): string {
  const path = join(folder, tarballName(platformPackageName(target)));
  const files = [
    jsonFile("package.json", platformManifest(target)),
    ...executableFiles(target, executable, "bin/"),
  ];
  writeWithinLimit(path, target, files.map(inPackage));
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
    ...pluginParts(),
  ];
  const path = join(folder, tarballName(name));
  writeFileSync(path, packArchive(path, files.map(inPackage)));
  writeFileSync(join(folder, "marketplace.json"), spellJson(marketplace()));
  return path;
}

function readPlatformPackage(folder: string, target: Target): PlatformPackage {
  const path = join(folder, tarballName(platformPackageName(target)));
  if (!existsSync(path)) throw new Error(`${path} is missing. Build ${target.name} again.`);
  return { target, integrity: `sha512-${Bun.SHA512.hash(readFileSync(path), "base64")}` };
}

function pluginParts(): ArchiveFile[] {
  return [...pluginFiles()]
    .filter(([path]) => PLUGIN_PARTS.some((part) => path.startsWith(`${PLUGIN_FOLDER}/${part}/`)))
    .map(([path, content]) => textFile(path.slice(PLUGIN_FOLDER.length + 1), content));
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
