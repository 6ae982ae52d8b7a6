// What several hosts do in the same way: their agents' definitions, their administrators' folders, and patches.

import { basename, join } from "node:path";
import { listFolder, readSmallFile } from "../system/files.ts";
import type { JsonObject } from "../system/json.ts";
import type { Env } from "../system/process.ts";
import { envValue } from "../system/process.ts";
import { OBJECT, read } from "../system/shape.ts";

/** Returns the folder of an organisation's settings. The variable lets a test stand in for the machine's folder. */
export function managedFolder(
  env: Env,
  folders: { linux: string } & Partial<Record<NodeJS.Platform, string>>,
): string {
  return envValue(env, "SUBRIEF_MANAGED_SETTINGS_DIR") ?? folders[process.platform] ?? folders.linux;
}

/** Lists the files in these folders that have this ending, each with its name before the ending. */
export function definitionFiles(
  folders: readonly string[],
  ending: string,
): { name: string; path: string }[] {
  return folders
    .flatMap((folder) => listFolder(folder).map((name) => join(folder, name)))
    .filter((path) => path.endsWith(ending))
    .map((path) => ({ name: basename(path, ending), path }));
}

export function frontMatterOf(path: string): string {
  return /^\uFEFF?---[ \t]*\r?\n([\s\S]*?)\n---/.exec(readSmallFile(path) ?? "")?.[1] ?? "";
}

/** A line whose value YAML would misread, such as a description with a colon in it, or `tools: *`. */
const AWKWARD_LINE = /^([\w-]+):[ \t]+(?!(["']).*\2[ \t]*$)((?=.*(?:[{}[\]*&#!|>%@`]|: )).+)$/gm;

/** Reads front matter as YAML, or else with its awkward values quoted. Returns undefined if it is still not YAML. */
export function parseFields(block: string): JsonObject | undefined {
  const mended = (): string =>
    block
      .replace(/^\t+/gm, (tabs) => "  ".repeat(tabs.length))
      .replace(AWKWARD_LINE, (_line, key, _quote, value) => `${key}: ${JSON.stringify(value.trim())}`);
  return parseYaml(block) ?? parseYaml(mended());
}

function parseYaml(text: string): JsonObject | undefined {
  try {
    return read(OBJECT, Bun.YAML.parse(text));
  } catch {
    return undefined;
  }
}

/** Returns the first file that the text of an `apply_patch` call changes. */
export function patchedFile(patch = ""): string | undefined {
  return /^\*\*\* (?:Add|Update|Delete) File: (.+)/m.exec(patch)?.[1];
}
