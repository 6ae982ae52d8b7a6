import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "./sandbox.ts";

/** A sandbox in which the built binary has installed itself for the whole home. Declare it with `using`. */
export async function installedSandbox() {
  const sandbox = new Sandbox();
  const { code, stderr } = await sandbox.run(["install", "--global", "--yes"]);
  if (code !== 0) throw new Error(`install failed: ${stderr}`);
  return sandbox;
}

/** Gives a sandbox this global config. */
export function withConfig(sandbox: Sandbox, config: object) {
  sandbox.write(join(sandbox.config, "subrief.json"), config);
  return sandbox;
}

/** The path of every saved report, wherever in the sandbox it went. */
export function savedReports(sandbox: Sandbox) {
  return readdirSync(sandbox.root, { recursive: true, encoding: "utf8" })
    .filter((path) => /full-report[^\\/]*\.md$/.test(path))
    .map((path) => join(sandbox.root, path))
    .sort();
}

/** The same with the mod switched off in the client's settings, so that only the command hooks act. */
export async function sandboxWithoutMod() {
  const sandbox = await installedSandbox();
  const path = join(sandbox.config, "settings.json");
  sandbox.write(path, { ...JSON.parse(sandbox.read(path)), enabledPlugins: { "subrief@skills-dir": false } });
  return sandbox;
}
