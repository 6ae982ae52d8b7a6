// What Codex's own config.toml says about hooks. subrief only ever reads it.

import { join } from "node:path";
import { repositoryRoot, type Workspace } from "../../../config/workspace.ts";
import type { RegisteredHook } from "../../../setup/hook-file.ts";
import { errorMessage } from "../../../system/errors.ts";
import { isSameFile, readBytes } from "../../../system/files.ts";
import type { JsonObject } from "../../../system/json.ts";
import { OBJECT, read } from "../../../system/shape.ts";

export interface ClientConfig {
  path: string;
  content: JsonObject;
  /** Why it cannot be read. */
  fault?: string;
}

export function readClientConfig({ globalDir }: Workspace): ClientConfig {
  const path = join(globalDir, "config.toml");
  try {
    return { path, content: read(OBJECT, Bun.TOML.parse(readBytes(path)?.toString() ?? "")) ?? {} };
  } catch (error) {
    return { path, content: {}, fault: errorMessage(error) };
  }
}

export function hasHooksOff({ content }: ClientConfig): boolean {
  return read(OBJECT, content.features)?.hooks === false;
}

/** Returns the id of subrief's plugin, if that is enabled. */
export function enabledPlugin({ content }: ClientConfig): string | undefined {
  const plugins = Object.entries(read(OBJECT, content.plugins) ?? {});
  return plugins.find(
    ([id, plugin]) => id.startsWith("subrief@") && read(OBJECT, plugin)?.enabled !== false,
  )?.[0];
}

/** Whether Codex loads this project's own folder. */
export function trustsProject({ content }: ClientConfig, workspace: Workspace): boolean {
  const roots = [workspace.projectRoot, repositoryRoot(workspace) ?? workspace.projectRoot];
  return Object.entries(read(OBJECT, content.projects) ?? {}).some(
    ([folder, project]) =>
      read(OBJECT, project)?.trust_level === "trusted" && roots.some((root) => isSameFile(root, folder)),
  );
}

/** Whether the user has trusted a hook as it now stands, and has left it on. Codex keys that by file, event and position. */
export function trustsHook({ content }: ClientConfig, file: string, hook: RegisteredHook): boolean {
  const event = hook.event.replace(/\B[A-Z]/g, "_$&").toLowerCase();
  const position = `:${event}:${hook.path[2]}:${hook.path[4]}`;
  const handler = {
    async: false,
    command: hook.command,
    timeout: hook.fields.timeout ?? 600,
    type: "command",
  };
  const identity = JSON.stringify({ event_name: event, hooks: [handler], matcher: hook.matcher });
  return Object.entries(read(OBJECT, read(OBJECT, content.hooks)?.state) ?? {}).some(([key, value]) => {
    const { trusted_hash: hash, enabled } = read(OBJECT, value) ?? {};
    const isItsOwn = key.endsWith(position) && isSameFile(key.slice(0, -position.length), file);
    return isItsOwn && enabled !== false && hash === `sha256:${Bun.SHA256.hash(identity, "hex")}`;
  });
}
