import { INSTALL_FOLDERS, type Launcher } from "../../../setup/hook-command.ts";
import { MANAGED_MARK } from "../../../setup/managed-files.ts";
import type { ManagedFile } from "../../../setup/registrar.ts";
import source from "../mod/register.js" with { type: "text" };
import { CLAIM_VARIABLES } from "../payload.ts";

/** The mod is a plugin of its own, which the client loads from a scope's skills folder. */
const MOD_FOLDER = "skills/subrief";
export const MOD_MODULE = "register.js";

/** Returns the mod's module, with the way to the executable written in. Only a pinned launcher gives it a path of this machine. */
export function modModule(launcher: Launcher): string {
  const searched = [
    "subrief",
    ...[...INSTALL_FOLDERS, "$CONFIG/subrief/bin"].map((folder) => `${folder}/subrief`),
  ];
  const launch =
    typeof launcher === "object"
      ? { paths: [launcher.binary], flags: [], isOptional: false }
      : { paths: searched, flags: launcher === "plugin" ? ["--plugin"] : [], isOptional: true };
  const [installedClaims, pluginClaims] = CLAIM_VARIABLES;
  return `// ${MANAGED_MARK}\n${source}`
    .replace(/^const LAUNCH = .*$/m, () => `const LAUNCH = ${JSON.stringify(launch)};`)
    .replaceAll(installedClaims, launcher === "plugin" ? pluginClaims : installedClaims);
}

export function modFiles(launcher: Launcher): ManagedFile[] {
  const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
  const manifest = {
    name: "subrief",
    description: `Briefs subagents and shortens their reports. ${MANAGED_MARK}`,
  };
  return [
    { path: `${MOD_FOLDER}/hooks/${MOD_MODULE}`, content: modModule(launcher) },
    {
      path: `${MOD_FOLDER}/hooks/hooks.json`,
      content: json({ description: MANAGED_MARK, modules: [`./${MOD_MODULE}`] }),
    },
    { path: `${MOD_FOLDER}/.claude-plugin/plugin.json`, content: json(manifest) },
  ];
}
