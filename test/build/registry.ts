// Runs a command with an npm registry on loopback that serves the tarballs of one folder and nothing else.
// Usage: bun registry.ts FOLDER COMMAND...
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const [folder, ...command] = process.argv.slice(2);

/** Returns what a registry says of a package that has one version, or nothing if no tarball has that name. */
async function describePackage(name: string, origin: string) {
  const file = readdirSync(folder).find((file) => file.replace(/-\d+\.\d+\.\d+.*\.tgz$/, "") === name);
  if (file === undefined) return undefined;
  const tarball = readFileSync(join(folder, file));
  const files = await new Bun.Archive(tarball).files("package/{package,npm-shrinkwrap}.json");
  const manifest = await files.get("package/package.json")!.json();
  const dist = {
    tarball: `${origin}/${name}/-/${file}`,
    integrity: `sha512-${Bun.SHA512.hash(tarball, "base64")}`,
  };
  const release = { ...manifest, dist, _hasShrinkwrap: files.has("package/npm-shrinkwrap.json") };
  return { name, "dist-tags": { latest: manifest.version }, versions: { [manifest.version]: release } };
}

const registry = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  async fetch(request) {
    const { pathname, origin } = new URL(request.url);
    const [, name, , file] = pathname.split("/");
    const described = await describePackage(name, origin);
    if (described === undefined) return Response.json({ error: "Not found" }, { status: 404 });
    return file ? new Response(Bun.file(join(folder, file))) : Response.json(described);
  },
});

const child = Bun.spawn(command, {
  env: { ...process.env, npm_config_registry: registry.url.href, npm_config_update_notifier: "false" },
  stdio: ["inherit", "inherit", "inherit"],
});
process.exit(await child.exited);
