import { rmSync } from "node:fs";
import { join } from "node:path";
import { PROJECT_ROOT } from "./compile.ts";
import { shimFiles } from "./shims.ts";

await write(shimFiles());
// Loaded only now, because it embeds the shim that was just written.
const { PLUGIN_FOLDER, pluginFiles } = await import("./plugin-files.ts");
rmSync(join(PROJECT_ROOT, PLUGIN_FOLDER), { recursive: true, force: true });
await write(pluginFiles());

async function write(files: ReadonlyMap<string, string>): Promise<void> {
  for (const [path, content] of files) {
    await Bun.write(join(PROJECT_ROOT, path), content);
    console.log(path);
  }
}
