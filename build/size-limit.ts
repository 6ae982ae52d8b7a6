import { statSync } from "node:fs";
import { basename } from "node:path";
import { cleanUp } from "./clean-up.ts";
import type { Target } from "./targets.ts";

/** Throws if one of a target's archives is over its limit. All are then deleted, so that no index lists them. */
export function enforceSizeLimit({ os }: Target, paths: readonly string[]): void {
  const limit = os === "windows" ? 48e6 : 38e6;
  for (const path of paths) {
    const { size } = statSync(path);
    if (size <= limit) continue;
    paths.forEach(cleanUp);
    throw new Error(
      `${basename(path)} came to ${megabytes(size)}, over its limit of ${megabytes(limit)}. ` +
        "An import() of a computed name, or process.getBuiltinModule, defeats Bun's --trim.",
    );
  }
}

export function megabytes(bytes: number): string {
  return `${(bytes / 1e6).toFixed(1)} MB`;
}
