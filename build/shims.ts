// The shims are written in TypeScript, and each host loads one file of JavaScript. Those files are committed, because
// the executable embeds them as text and a build ahead of time can run no macro.
import { join } from "node:path";

const HOSTS = join(import.meta.dir, "../src/hosts");
const ENTRIES = { claude: "claude/mod/register.ts", opencode: "opencode/plugin/subrief.ts" };

/** Bundles each shim, and returns its text by its path from the project's root. */
export function shimFiles(): Map<string, string> {
  const bundle = (entry: string): string => {
    // The bundler names each module in a comment, by its path from the folder that it runs in.
    const command = [process.execPath, "build", entry, "--target=node", "--format=esm"];
    const { success, stdout, stderr } = Bun.spawnSync(command, { cwd: HOSTS });
    if (!success) throw new Error(`${entry} does not build:\n${stderr}`);
    return stdout.toString();
  };
  return new Map(
    Object.entries(ENTRIES).map(([host, entry]) => [`build/shims/${host}.js.txt`, bundle(entry)]),
  );
}
