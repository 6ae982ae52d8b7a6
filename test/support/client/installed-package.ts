import { existsSync } from "node:fs";
import { join } from "node:path";
import { PROJECT_ROOT } from "../../../build/compile.ts";

const MODULES = join(PROJECT_ROOT, "test", "clients", "node_modules");

/** The folder of the package `name`, in the version that `client`, an entry of test/clients/package.json, asks for. */
export function installedPackage(name: string, client: string) {
  const folder = [join(MODULES, client, "node_modules", name), join(MODULES, name)].find(existsSync);
  if (folder === undefined) throw new Error(`${name} is not in ${MODULES}. \`npm test\` installs it.`);
  return folder;
}
