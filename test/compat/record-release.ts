// npm run record-release -- /path/to/subrief
// Has a released executable write its fixtures to fixtures/<version>/. They are never written again or edited.
import { copyFileSync, existsSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { Release } from "./fixture.ts";
import { Machine } from "./machine.ts";
import { recordCommands } from "./record/commands.ts";
import { recordConfigs } from "./record/configs.ts";
import { recordJev } from "./record/jev.ts";
import { recordJsonFields } from "./record/json-output.ts";
import { recordSettings } from "./record/settings.ts";
import { recordUsage } from "./record/usage.ts";

const build = process.argv[2];
if (build === undefined || !existsSync(build)) {
  console.error("Usage: npm run record-release -- /path/to/subrief, the executable of a release.");
  process.exit(1);
}
// The executable is copied and not linked, because `install` registers its real path.
const newMachine = () => new Machine(resolve(build), copyFileSync);

using first = newMachine();
const release = new Release((await first.json("status")).version);
if (existsSync(release.folder)) {
  throw new Error(`${release.folder} exists already. A release's fixtures are written once.`);
}
try {
  // The last two run on what the others have recorded.
  const steps = [recordSettings, recordConfigs, recordJev, recordUsage, recordCommands, recordJsonFields];
  for (const record of steps) await record(release, newMachine);
} catch (error) {
  rmSync(release.folder, { recursive: true, force: true });
  throw error;
}
console.log(`Wrote ${release.folder}`);
