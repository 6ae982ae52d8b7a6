import { afterAll, beforeAll } from "bun:test";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { writeArchive } from "../../build/release-files.ts";
import { HOST } from "../../build/targets.ts";
import { BINARY } from "../support/sandbox.ts";

/** For the tests of one `describe`: a folder with a release archive of the executable under test. */
export function useHostRelease() {
  const release = { folder: "" };
  beforeAll(() => {
    release.folder = mkdtempSync(join(tmpdir(), "release-"));
    writeArchive(release.folder, HOST, BINARY, { isQuick: true });
  });
  afterAll(() => rmSync(release.folder, { recursive: true, force: true }));
  return release;
}
