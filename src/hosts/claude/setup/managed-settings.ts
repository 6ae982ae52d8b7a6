// The settings that an organisation puts on a machine. They outrank a person's, and can shut out hooks or the mod.

import { join } from "node:path";
import { listFolder } from "../../../system/files.ts";
import { asObject, listOf } from "../../../system/json.ts";
import { type JsonFile, readJsonFile } from "../../../system/json-file.ts";
import { type Env, envValue } from "../../../system/process.ts";

const FOLDERS: Readonly<Partial<Record<NodeJS.Platform, string>>> = {
  darwin: "/Library/Application Support/ClaudeCode",
  win32: "C:\\Program Files\\ClaudeCode",
};
/** The client's own plugin that enforces a policy on mods. */
const POLICY_PLUGIN = "cc-plugin-sec-default@builtin";

/** For each way in which subrief is loaded, the managed setting that forbids it, as a clause. */
export interface Policy {
  hooks: string | undefined;
  plugin: string | undefined;
  mod: string | undefined;
}

/** Reads the managed files, weakest first. The variable lets a test stand in for the machine's folder. */
export function readManagedSettings(env: Env): JsonFile[] {
  const folder =
    envValue(env, "SUBRIEF_MANAGED_SETTINGS_DIR") ?? FOLDERS[process.platform] ?? "/etc/claude-code";
  const dropIns = listFolder(join(folder, "managed-settings.d"))
    .filter((name) => name.endsWith(".json") && !name.startsWith("."))
    .sort()
    .map((name) => join("managed-settings.d", name));
  return ["managed-settings.json", ...dropIns]
    .map((name) => readJsonFile(join(folder, name), "json"))
    .filter(({ bytes, fault }) => bytes !== undefined && !fault);
}

/** Finds what the managed files forbid. `plugin` is the id of subrief's plugin, if that is enabled. */
export function readPolicy(managed: readonly JsonFile[], plugin: string | undefined): Policy {
  const when = (key: string, forbids: (value: unknown) => boolean, name = key): string | undefined => {
    const file = managed.findLast(({ content }) => content[key] !== undefined);
    return file && forbids(file.content[key])
      ? `${name} is set in the managed settings ${file.path}`
      : undefined;
  };
  const locks = (part: string) => (value: unknown) => value === true || listOf(value).includes(part);
  const listsSkills = (value: unknown): boolean =>
    listOf(value).some((entry) => asObject(entry)?.source === "skills-dir");
  const limitsMods = (value: unknown): boolean =>
    Boolean(asObject(asObject(asObject(value)?.[POLICY_PLUGIN])?.options)?.allowManagedModsOnly);

  const managedOnly = when("allowManagedHooksOnly", Boolean);
  const hooks = managedOnly ?? when("strictPluginOnlyCustomization", locks("hooks"));
  const isPluginManaged = managed.some(({ content }) => plugin && asObject(content.enabledPlugins)?.[plugin]);
  const folderMod =
    hooks ??
    when("strictPluginOnlyCustomization", locks("skills")) ??
    when("strictKnownMarketplaces", (value) => !listsSkills(value)) ??
    when("blockedMarketplaces", listsSkills);
  return {
    hooks,
    plugin: isPluginManaged ? undefined : managedOnly,
    mod: when("pluginConfigs", limitsMods, "allowManagedModsOnly") ?? (plugin ? undefined : folderMod),
  };
}
