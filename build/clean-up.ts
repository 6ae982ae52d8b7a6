import { rmSync } from "node:fs";

/** Deletes a file or a folder, and only warns if it cannot, since a leftover is no reason to lose a build. */
export function cleanUp(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch (error) {
    console.warn(`Could not delete ${path}: ${error}`);
  }
}
