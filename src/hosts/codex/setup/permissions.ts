// Whether the permission profile that Codex's config chooses lets an agent read a file.

import { resolve } from "node:path";
import type { Workspace } from "../../../config/workspace.ts";
import { foldersUpFrom } from "../../../system/files.ts";
import { isObject } from "../../../system/json.ts";
import { read, TEXT } from "../../../system/shape.ts";
import { type ClientConfig, setting, tableAt } from "./client-config.ts";

/** Returns the words that name the default profile, if it hides `file`. A path that it denies stays hidden, whatever it grants below. */
export function findHidingProfile(
  client: ClientConfig,
  file: string,
  workspace: Workspace,
): string | undefined {
  const chosen = setting(client.layers, "default_permissions");
  const name = read(TEXT, chosen?.value);
  if (name === undefined) return undefined;
  const lineage = new Set([name]);
  // A set's loop also visits what is added on the way, and so ends where profiles extend each other.
  for (const each of lineage)
    lineage.add(read(TEXT, setting(client.layers, "permissions", each, "extends")?.value) ?? each);
  const inherited = (key: string): object =>
    Object.assign(
      {},
      ...[...lineage].reverse().map((each) => tableAt(client.layers, "permissions", each, key)),
    );

  const ownRoots = Object.entries(inherited("workspace_roots")).flatMap(([root, isOn]) => (isOn ? root : []));
  const isBuiltIn = [...lineage].some((each) => each.startsWith(":"));
  const { ":root": everywhere, ...paths } = {
    ":root": isBuiltIn ? "read" : "deny",
    ...inherited("filesystem"),
  };
  const accesses = Object.entries<unknown>(paths).flatMap(([path, rule]) => {
    const bases = path === ":workspace_roots" ? [workspace.projectRoot, ...ownRoots] : [path];
    return Object.entries(isObject(rule) ? rule : { ".": rule })
      .filter(([below]) =>
        bases.some((base) =>
          covers(
            resolve(
              base.replace(/^~/, () => workspace.home),
              below,
            ),
            file,
          ),
        ),
      )
      .map(([, access]) => access);
  });
  const grants = (access: unknown): boolean => access === "read" || access === "write";
  const isReadable = accesses.length > 0 ? accesses.every(grants) : grants(everywhere);
  return isReadable
    ? undefined
    : `the permission profile ${JSON.stringify(name)}, chosen in ${chosen?.path},`;
}

/** Whether a path or a pattern names `file` or a folder above it. */
function covers(pattern: string, file: string): boolean {
  return foldersUpFrom(file).some((place) => place === pattern || new Bun.Glob(pattern).match(place));
}
