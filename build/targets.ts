import { existsSync, readFileSync } from "node:fs";

/** A platform that gets an archive. install.sh derives the same names from `uname`. */
export interface Target {
  name: string;
  os: "darwin" | "linux" | "windows";
  cpu: "arm64" | "x64";
  musl: boolean;
}

function target(os: Target["os"], cpu: Target["cpu"], musl = false): Target {
  return { name: `${os}-${cpu}${musl ? "-musl" : ""}`, os, cpu, musl };
}

export const TARGETS: readonly Target[] = [
  target("darwin", "arm64"),
  target("darwin", "x64"),
  target("linux", "arm64"),
  target("linux", "x64"),
  target("linux", "arm64", true),
  target("linux", "x64", true),
  target("windows", "x64"),
];

/** The platform of the Bun that runs the build, which need not be one that gets an archive. */
export const HOST: Target = target(
  (process.platform === "win32" ? "windows" : process.platform) as Target["os"],
  process.arch as Target["cpu"],
  process.platform === "linux" && runsOnMusl(),
);

// A glibc system may have musl installed too, so ask which one this process has loaded.
function runsOnMusl(): boolean {
  return existsSync("/proc/self/maps") && readFileSync("/proc/self/maps", "utf8").includes("/ld-musl-");
}

export function findTarget(name: string): Target {
  const wanted = name === "host" ? HOST.name : name;
  const found = TARGETS.find((candidate) => candidate.name === wanted);
  if (found) return found;
  throw new Error(`There is no target "${wanted}". Choose from: ${TARGETS.map((t) => t.name).join(", ")}.`);
}

export function executableName({ os }: Target): string {
  return os === "windows" ? "subrief.exe" : "subrief";
}

export function archiveName({ name, os }: Target, version: string): string {
  return `subrief-${version}-${name}.${os === "windows" ? "zip" : "tar.gz"}`;
}
