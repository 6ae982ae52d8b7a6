import { INSTALL_FOLDERS, type Launcher } from "../../../setup/hook-command.ts";
import { MANAGED_MARK } from "../../../setup/managed-files.ts";
import type { Bundle, ManagedFile } from "../../../setup/registrar.ts";
import { shimText } from "../../../setup/shim-text.ts" with { type: "macro" };
import type { Launch } from "../mod/wire.ts";
import { CLAIM_VARIABLES } from "../payload.ts";

/** The mod is a plugin of its own, which the client loads from a scope's skills folder. */
const MOD: Bundle = { folder: "skills/subrief", title: "the mod" };
/** Its name among the `enabledPlugins` of a settings file. */
export const MOD_ID = "subrief@skills-dir";
export const MOD_MODULE = "register.js";

/** Returns the mod's module, with the way to the executable written in. Only a pinned launcher gives it a path of this machine. */
export function modModule(launcher: Launcher): string {
  const searched = [
    "subrief",
    ...[...INSTALL_FOLDERS, "$CONFIG/subrief/bin"].map((folder) => `${folder}/subrief`),
  ];
  const launch: Launch =
    typeof launcher === "object"
      ? { paths: [launcher.binary], flags: [], isOptional: false }
      : { paths: searched, flags: launcher === "plugin" ? ["--plugin"] : [], isOptional: true };
  const [installedClaims, pluginClaims] = CLAIM_VARIABLES;
  const source = shimText("claude/mod/register.ts").replaceAll(
    installedClaims,
    launcher === "plugin" ? pluginClaims : installedClaims,
  );
  return `// ${MANAGED_MARK}\nconst LAUNCH = ${JSON.stringify(launch)};\n${source}`;
}

export function modFiles(launcher: Launcher): ManagedFile[] {
  const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
  const manifest = {
    name: "subrief",
    description: `Briefs subagents and shortens their reports. ${MANAGED_MARK}`,
  };
  // The list of modules comes last, because an open session loads them as soon as it is there.
  return Object.entries({
    ".claude-plugin/plugin.json": json(manifest),
    [`hooks/${MOD_MODULE}`]: modModule(launcher),
    "hooks/hooks.json": json({ description: MANAGED_MARK, modules: [`./${MOD_MODULE}`] }),
  }).map(([name, content]) => ({ path: `${MOD.folder}/${name}`, content, bundle: MOD }));
}
