import { existsSync, readFileSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import type { Workspace } from "../config/workspace.ts";
import { isExecutable, isSameFile, readBytes } from "../system/files.ts";
import type { Env } from "../system/process.ts";
import { INSTALL_FOLDERS, type Launcher } from "./hook-command.ts";
import type { Machine } from "./registrar.ts";

export const EXECUTABLE: string = process.platform === "win32" ? "subrief.exe" : "subrief";
const CELLAR = /^(.*)\/Cellar\/([^/]+)\/[^/]+\/(.+)$/;

/** A path to the running executable that outlives an upgrade: package managers move a link, and delete its target. */
export function stableBinary(env: Env, workspace: Workspace): string {
  const real = process.execPath;
  if (process.platform === "win32")
    return (isInPackageCache() ? binaryLink(workspace) : real).replaceAll("\\", "/");
  if (isInPackageCache()) return binaryLink(workspace);
  const [, prefix, formula, inKeg] = CELLAR.exec(real) ?? [];
  const brewed = prefix === undefined ? [] : [`${prefix}/${inKeg}`, `${prefix}/opt/${formula}/${inKeg}`];
  const links = [...brewed, ...usualPlaces(workspace), ...placesOnPath(env)];
  return (
    links.find((link) => !isInCellar(link) && isSameFile(link, real)) ??
    brewed.find(existsSync) ??
    brewed[1] ??
    real
  );
}

/** Whether the executable runs from among npm's packages, which may be cleared at any time. `install` copies it out. */
export function isInPackageCache(): boolean {
  return /[\\/]node_modules[\\/]/.test(process.execPath);
}

/** Whether the executable runs from there, and its copy is missing or differs. */
export function needsCopy(workspace: Workspace): boolean {
  return (
    isInPackageCache() && !readBytes(binaryLink(workspace), Infinity)?.equals(readFileSync(process.execPath))
  );
}

export function isInCellar(path: string): boolean {
  return CELLAR.test(path);
}

/** The executable that a registered command would start, if there is one. */
export function findBinary(launcher: Launcher, { env, workspace }: Machine): string | undefined {
  if (typeof launcher === "object") return isExecutable(launcher.binary) ? launcher.binary : undefined;
  return placesOnPath(env).find(isExecutable) ?? findWithoutPath(workspace);
}

/** What a portable command finds in a host that does not share this shell's PATH. */
export function findWithoutPath(workspace: Workspace): string | undefined {
  return [...usualPlaces(workspace), binaryLink(workspace)].find(isExecutable);
}

/** The last place that a portable command looks in. */
export function binaryLink({ dataDir }: Workspace): string {
  return join(dataDir, "bin", EXECUTABLE);
}

export function usualPlaces({ home }: Workspace): string[] {
  return INSTALL_FOLDERS.map((folder) =>
    join(
      folder.replace("$HOME", () => home),
      EXECUTABLE,
    ),
  );
}

export function placesOnPath(env: Env): string[] {
  const folders = (env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  return folders.map((folder) => join(folder, EXECUTABLE));
}
