// What an organisation's settings and an agent's definition allow.

import { basename, join } from "node:path";
import type { Workspace } from "../../config/workspace.ts";
import { listFolder, readSmallFile } from "../../system/files.ts";
import { type JsonFile, readJsonFile } from "../../system/json-file.ts";
import { type Env, envValue } from "../../system/process.ts";
import { ANY, type Checked, read, shape, TEXT, TEXTS } from "../../system/shape.ts";

const MANAGED = shape({ permissions: shape({ deny: TEXTS }) });
const FRONT_MATTER = shape({ name: TEXT, tools: ANY });

const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "/Library/Application Support/GitHubCopilot",
  win32: "C:\\Program Files\\GitHubCopilot",
};

/** Reads the file of an organisation's settings. The variable lets a test stand in for the machine's folder. */
export function readManagedSettings(env: Env): JsonFile {
  const folder =
    envValue(env, "SUBRIEF_MANAGED_SETTINGS_DIR") ??
    MANAGED_FOLDERS[process.platform] ??
    "/etc/github-copilot";
  return readJsonFile(join(folder, "managed-settings.json"), "jsonc");
}

/** Lists the files that an organisation's settings keep from every agent. No other file of the host's holds such rules. */
export function deniedPaths(env: Env): string[] {
  const { deny } = read(MANAGED, readManagedSettings(env).content).permissions;
  const patterns = deny.flatMap((rule) => /^read\((.+)\)$/i.exec(rule)?.[1] ?? []);
  // One leading slash may mean the project or the disk, so both are denied.
  return patterns.flatMap((pattern) =>
    pattern.startsWith("//") ? pattern.slice(1) : [pattern, pattern.replace(/^\.?\//, "")],
  );
}

/** Whether an agent has a tool that opens a file, under any of the names that a definition may give one. */
export function canReadFiles(tools: readonly string[] = ["*"]): boolean {
  return tools.some((tool) => /^(?:\*|read|view|execute|shell|bash|powershell)(?:\/|$)/i.test(tool));
}

/** Finds the project's and the user's custom agents, each under the name that its file gives. */
export function definitionsIn({
  globalDir,
  projectDir,
}: Workspace): Map<string, { path: string; tools?: string[] }> {
  const paths = [projectDir, globalDir]
    .map((folder) => join(folder, "agents"))
    .flatMap((folder) => listFolder(folder).map((name) => join(folder, name)))
    .filter((path) => path.endsWith(".md"));
  return new Map(
    paths.map((path) => {
      const { name = basename(path).replace(/(?:\.agent)?\.md$/, ""), tools } = frontMatterOf(path);
      const listed = typeof tools === "string" ? tools.split(/\s*,\s*/) : read(TEXTS, tools);
      return [name, { path, tools: tools === undefined ? undefined : listed }];
    }),
  );
}

function frontMatterOf(path: string): Checked<typeof FRONT_MATTER> {
  const block = /^---\r?\n(.*?)\n---/s.exec(readSmallFile(path) ?? "")?.[1] ?? "";
  try {
    return read(FRONT_MATTER, Bun.YAML.parse(block));
  } catch {
    return read(FRONT_MATTER, undefined);
  }
}
