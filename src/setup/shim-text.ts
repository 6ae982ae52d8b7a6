import { join } from "node:path";

/** Returns a shim as one JavaScript module, by its path under `hosts/`. This is a macro: it runs as the executable is built. */
export function shimText(path: string): string {
  const root = join(import.meta.dir, "..", "hosts");
  // The bundler cannot be called from inside a build, so a second process runs it.
  const command = [process.execPath, "build", path, "--target=node", "--format=esm"];
  const { success, stdout, stderr } = Bun.spawnSync(command, { cwd: root });
  if (!success) throw new Error(`${path} does not build:\n${stderr}`);
  return stdout.toString();
}
