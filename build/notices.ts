import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { packages } from "../package-lock.json";
import { PROJECT_ROOT } from "./compile.ts";

/** The licences of the code that is compiled into the executable, which must travel with it. */
export function thirdPartyNotices(): string {
  const runtime =
    `Bun ${Bun.version}\n\nThe executable contains the Bun runtime (MIT), which links JavaScriptCore (LGPL 2) and ` +
    "other libraries.\nTheir licences, and how to relink: https://github.com/oven-sh/bun/blob/main/LICENSE.md";
  // The lock file marks the project's tools `dev`, or as optional where a library can also make use of one.
  const isTool = (entry: object): boolean => ["dev", "devOptional", "optional"].some((mark) => mark in entry);
  const libraries = Object.entries(packages)
    .filter(([path, entry]) => path !== "" && !isTool(entry))
    .map(([path, { version }]) => `${path.replace("node_modules/", "")} ${version}\n\n${licenceText(path)}`);
  return `${[runtime, ...libraries].join(`\n\n${"-".repeat(80)}\n`)}\n`;
}

function licenceText(packagePath: string): string {
  const folder = join(PROJECT_ROOT, packagePath);
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  if (file === undefined) throw new Error(`${folder} has no licence file to put in the archive.`);
  return readFileSync(join(folder, file), "utf8").trim();
}
