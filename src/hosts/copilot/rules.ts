// What an organisation's settings and an agent's definition allow.

import { join } from "node:path";
import type { Workspace } from "../../config/workspace.ts";
import type { Limits } from "../../conversation/transcripts.ts";
import { type JsonFile, readJsonFile } from "../../system/json-file.ts";
import type { Env } from "../../system/process.ts";
import { ANY, read, shape, TEXT, TEXTS } from "../../system/shape.ts";
import { definitionFiles, frontMatterOf, managedFolder, parseFields } from "../common.ts";

const MANAGED = shape({ permissions: shape({ deny: TEXTS }) });
const FRONT_MATTER = shape({ name: TEXT, tools: ANY });

const MANAGED_FOLDERS = {
  linux: "/etc/github-copilot",
  darwin: "/Library/Application Support/GitHubCopilot",
  win32: "C:\\Program Files\\GitHubCopilot",
};

export function readManagedSettings(env: Env): JsonFile {
  return readJsonFile(join(managedFolder(env, MANAGED_FOLDERS), "managed-settings.json"), "jsonc");
}

/** Lists the files that an organisation's settings keep from every agent. No other file of the host's holds such rules. */
export function deniedFiles(env: Env): Pick<Limits, "deniedPaths" | "deniedToAll"> {
  const { deny } = read(MANAGED, readManagedSettings(env).content).permissions;
  const patterns = deny.flatMap((rule) => /^read\((.+)\)$/i.exec(rule)?.[1] ?? []);
  // One leading slash may mean the project or the disk, so both are denied.
  const deniedPaths = patterns.flatMap((pattern) =>
    pattern.startsWith("//") ? pattern.slice(1) : [pattern, pattern.replace(/^\.?\//, "")],
  );
  return { deniedPaths, deniedToAll: deniedPaths };
}

/** Whether an agent has a tool that opens a file, under any of the names that a definition may give one. */
export function canReadFiles(tools: readonly string[] = ["*"]): boolean {
  return tools.some((tool) => /^(?:\*|read|view|execute|shell|bash|powershell)(?:\/|$)/i.test(tool));
}

/** Finds the project's and the user's custom agents, each under the name that its file gives. */
export function definitionsIn(workspace: Workspace): Map<string, { path: string; tools?: string[] }> {
  const folders = [workspace.projectDir, workspace.globalDir].map((folder) => join(folder, "agents"));
  return new Map(
    definitionFiles(folders, ".md").map(({ name: fileName, path }) => {
      const { name = fileName.replace(/\.agent$/, ""), tools } = read(
        FRONT_MATTER,
        parseFields(frontMatterOf(path)),
      );
      const listed = typeof tools === "string" ? tools.split(/\s*,\s*/) : read(TEXTS, tools);
      return [name, { path, tools: tools === undefined ? undefined : listed }];
    }),
  );
}
