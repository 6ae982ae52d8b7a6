import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Release } from "./fixture.ts";
import type { Machine } from "./machine.ts";

/** Gives the machine all that any command needs to succeed. */
export async function prepareForCommands(release: Release, machine: Machine) {
  release.restore("usage", machine);
  // This config holds a bad value, over which `doctor` fails.
  rmSync(join(machine.project, ".claude/subrief.json"));
  await machine.succeed("install", "--global", "--project", "--local", "--yes");
}
