// What Codex's own TOML files say about hooks and permissions. subrief only ever reads them.

import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { Workspace } from "../../../config/workspace.ts";
import { mainCheckoutOf, repositoryRoot } from "../../../config/workspace.ts";
import type { RegisteredHook } from "../../../setup/hook-file.ts";
import type { Machine } from "../../../setup/registrar.ts";
import { errorMessage } from "../../../system/errors.ts";
import { foldersUpFrom, isInside, isSameFile, readBytes } from "../../../system/files.ts";
import type { JsonObject } from "../../../system/json.ts";
import { isObject } from "../../../system/json.ts";
import { OBJECT, read, shape, TEXT } from "../../../system/shape.ts";
import { managedFolder } from "../../common.ts";
import { HOOKS_FILE } from "../workspace.ts";

interface Layer {
  path: string;
  content: JsonObject;
  /** Why it cannot be read. */
  fault?: string;
}

export interface HostConfig {
  /** The configs that apply here, weakest first. */
  layers: Layer[];
  /** What an administrator demands, whatever those say. */
  requirements: Layer;
  trustsProject: boolean;
  /** The project's files of hooks that Codex looks for here, from the root down. They need not exist. */
  hookFiles: string[];
}

/** Reads the configs as Codex finds them from this folder. */
export function readHostConfig({ env, cwd, workspace }: Machine): HostConfig {
  const managed = managedFolder(env, { linux: "/etc/codex" });
  const base = [managed, workspace.globalDir].map((folder) => readLayer(join(folder, "config.toml")));
  const root = repositoryRoot(workspace) ?? workspace.projectRoot;
  const main = mainCheckoutOf(root);
  const trustsProject = isTrusted(base, [workspace.projectRoot, root, main]);
  const folders = foldersUpFrom(cwd)
    .filter((folder) => isInside(root, folder))
    .map((folder) => join(folder, workspace.projectFolder))
    .filter((folder) => existsSync(folder) && !isSameFile(folder, workspace.globalDir))
    .reverse();
  const project = trustsProject ? folders.map((folder) => readLayer(join(folder, "config.toml"))) : [];
  return {
    layers: [...base, ...project, readLayer(join(managed, "managed_config.toml"))],
    requirements: readLayer(join(managed, "requirements.toml")),
    trustsProject,
    // A linked worktree has its own configs, but takes each folder's hooks from the main checkout.
    hookFiles: folders.map((folder) => join(main, relative(root, folder), HOOKS_FILE)),
  };
}

function readLayer(path: string): Layer {
  try {
    return { path, content: read(OBJECT, Bun.TOML.parse(readBytes(path)?.toString() ?? "")) ?? {} };
  } catch (error) {
    return { path, content: {}, fault: errorMessage(error) };
  }
}

/** Whether the first of `folders` on which the user has decided is trusted. */
function isTrusted(layers: readonly Layer[], folders: readonly string[]): boolean {
  const projects = Object.entries(tableAt(layers, "projects"));
  const entries = folders.flatMap((folder) => projects.filter(([path]) => isSameFile(path, folder)));
  return read(shape({ trust_level: TEXT }), entries[0]?.[1]).trust_level === "trusted";
}

/** Finds the value at `keys` in the strongest layer that has one, with its name and its file. */
function setting(
  layers: readonly Layer[],
  ...keys: string[]
): { name: string; value: unknown; path: string } | undefined {
  const values = layers.map(({ path, content }) => ({
    name: keys.join("."),
    value: keys.reduce<unknown>((table, key) => read(OBJECT, table)?.[key], content),
    path,
  }));
  return values.findLast(({ value }) => value !== undefined);
}

/** Merges the table at `keys` over all layers. */
export function tableAt(layers: readonly Layer[], ...keys: string[]): JsonObject {
  return Object.assign({}, ...layers.map((layer) => read(OBJECT, setting([layer], ...keys)?.value)));
}

/** Says which key turns a feature off. Of its `names`, an earlier one wins, in whichever layer it stands. */
export function findSwitch({ layers, requirements }: HostConfig, ...names: string[]): string | undefined {
  const [decisive] = [
    ...["features", "feature_requirements"].flatMap((table) =>
      names.flatMap((name) => setting([requirements], table, name) ?? []),
    ),
    ...names.flatMap((name) => setting(layers, "features", name) ?? []),
  ];
  return decisive?.value === false ? `${decisive.name} is false in ${decisive.path}` : undefined;
}

/** Returns the id of subrief's plugin, if that is enabled. */
export function enabledPlugin({ layers }: HostConfig): string | undefined {
  return Object.keys(tableAt(layers, "plugins")).find(
    (id) => id.startsWith("subrief@") && setting(layers, "plugins", id, "enabled")?.value !== false,
  );
}

/** Whether the user has trusted a hook as it now stands, and has left it on. Codex keys that by file, event and position. */
export function trustsHook({ layers }: HostConfig, file: string, hook: RegisteredHook): boolean {
  const event = hook.event.replace(/\B[A-Z]/g, "_$&").toLowerCase();
  const position = `:${event}:${hook.path[2]}:${hook.path[4]}`;
  const handler = {
    async: false,
    command: hook.command,
    timeout: hook.fields.timeout ?? 600,
    type: "command",
  };
  const identity = JSON.stringify({ event_name: event, hooks: [handler], matcher: hook.matcher });
  return Object.entries(tableAt(layers, "hooks", "state")).some(([key, value]) => {
    const { trusted_hash: hash, enabled } = read(OBJECT, value) ?? {};
    const isItsOwn = key.endsWith(position) && isSameFile(key.slice(0, -position.length), file);
    return isItsOwn && enabled !== false && hash === `sha256:${Bun.SHA256.hash(identity, "hex")}`;
  });
}

/** Returns the words that name the default profile, if it hides `file`. A path that it denies stays hidden, whatever it grants below. */
export function findHidingProfile(
  config: HostConfig,
  file: string,
  workspace: Workspace,
): string | undefined {
  const chosen = setting(config.layers, "default_permissions");
  const name = read(TEXT, chosen?.value);
  if (name === undefined) return undefined;
  const lineage = new Set([name]);
  // A set's loop also visits what is added on the way, and so ends where profiles extend each other.
  for (const each of lineage)
    lineage.add(read(TEXT, setting(config.layers, "permissions", each, "extends")?.value) ?? each);
  const inherited = (key: string): object =>
    Object.assign(
      {},
      ...[...lineage].reverse().map((each) => tableAt(config.layers, "permissions", each, key)),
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
