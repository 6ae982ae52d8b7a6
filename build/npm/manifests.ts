// The JSON files that describe the npm packages to npm, and the plugin in them to Claude Code.
import { description, license, name, version } from "../../package.json";
import type { Target } from "../targets.ts";

/** The launcher's path in its package. Claude Code puts a plugin's bin/ on the PATH of its Bash tool. */
export const LAUNCHER_PATH = `bin/${name}`;

/** A platform's package, as it was packed. */
export interface PlatformPackage {
  target: Target;
  /** The tarball's hash, as npm spells it. */
  integrity: string;
}

export function platformPackageName(target: Target): string {
  return `${name}-${target.name}`;
}

export function platformManifest(target: Target): object {
  return {
    name: platformPackageName(target),
    version,
    description: `The ${name} executable for ${target.name}. Install the package ${name} instead.`,
    license,
    ...platformFields(target),
    // Yarn would otherwise leave the executable inside a zip file.
    preferUnplugged: true,
  };
}

export function launcherManifest(platforms: readonly PlatformPackage[]): object {
  return { ...launcherFields(platforms), description, type: "commonjs" };
}

/**
 * Returns the launcher's lock file. Claude Code installs the dependencies of a plugin only if it has one. No entry
 * has an address, so each comes from the user's own registry and is checked against its hash.
 */
export function shrinkwrap(platforms: readonly PlatformPackage[]): object {
  const entries = platforms.map(({ target, integrity }) => [
    `node_modules/${platformPackageName(target)}`,
    { version, integrity, license, optional: true, ...platformFields(target) },
  ]);
  const packages = { "": launcherFields(platforms), ...Object.fromEntries(entries) };
  return { name, version, lockfileVersion: 3, requires: true, packages };
}

export function pluginManifest(): object {
  return { name, version, description, author: { name }, license };
}

/** Returns a Claude Code marketplace whose one plugin is this version of the launcher's package. */
export function marketplace(): object {
  const plugin = { name, description, source: { source: "npm", package: name, version } };
  return { name, owner: { name }, metadata: { description }, plugins: [plugin] };
}

function launcherFields(platforms: readonly PlatformPackage[]): object {
  return {
    name,
    version,
    license,
    bin: { [name]: LAUNCHER_PATH },
    engines: { node: ">=18" },
    optionalDependencies: Object.fromEntries(
      platforms.map(({ target }) => [platformPackageName(target), version]),
    ),
  };
}

/** Returns the fields by which npm skips the packages of other platforms. */
function platformFields({ os, cpu, musl }: Target): object {
  // Windows on Arm runs x64 programs.
  if (os === "windows") return { os: ["win32"], cpu: [cpu, "arm64"] };
  return { os: [os], cpu: [cpu], ...(os === "linux" && { libc: [musl ? "musl" : "glibc"] }) };
}
