// Turns the committed Claude Code plugin into the npm package's, which starts the executable that npm installed
// inside it. Neither the hooks nor the mod go through the launcher, because Node would slow every call.
import { forEitherShell } from "../../src/setup/hook-command.ts";
import { PLUGIN_FOLDER, pluginFiles } from "../plugin-files.ts";
import { executableName, findTarget, type Target } from "../targets.ts";
import { platformPackageName } from "./manifests.ts";

/** The folders of the committed plugin that Claude Code reads, besides its manifest. */
const PARTS: readonly string[] = ["hooks", "skills", "commands"];
const HOOKS_FILE = "hooks/hooks.json";
/** What comes before the first place where the mod looks for the executable. */
const MOD_PATHS = '"paths":[';

interface HooksFile {
  hooks: Record<string, { hooks: { command: string }[] }[]>;
}

/** Returns the plugin's files by their path in the package. */
export function carriedPlugin(targets: readonly Target[]): Map<string, string> {
  const files = new Map(
    [...pluginFiles()]
      .filter(([path]) => PARTS.some((part) => path.startsWith(`${PLUGIN_FOLDER}/${part}/`)))
      .map(([path, content]) => [path.slice(PLUGIN_FOLDER.length + 1), content]),
  );
  const hooks = files.get(HOOKS_FILE);
  const mod = [...files].find(([, content]) => content.includes(MOD_PATHS));
  if (hooks === undefined || mod === undefined) {
    throw new Error(`The plugin has no ${HOOKS_FILE}, or no mod with ${MOD_PATHS} in it.`);
  }
  return files.set(HOOKS_FILE, redirectHooks(hooks)).set(mod[0], redirectMod(mod[1], targets));
}

/** Has the mod try each target's executable first. The paths are relative, since it runs them in the plugin's folder. */
function redirectMod(source: string, targets: readonly Target[]): string {
  const paths = targets.map((target) => `"./${pathInPlugin(target)}",`);
  return source.replace(MOD_PATHS, `${MOD_PATHS}${paths.join("")}`);
}

function redirectHooks(json: string): string {
  const file: HooksFile = JSON.parse(json);
  for (const [event, groups] of Object.entries(file.hooks)) {
    for (const hook of groups.flatMap((group) => group.hooks)) {
      hook.command = hookCommand(`hook --event ${event} --plugin`);
    }
  }
  return `${JSON.stringify(file, null, 2)}\n`;
}

/** Returns a line that runs the carried executable with `args`, and is silent if there is none. */
function hookCommand(args: string): string {
  const posix = [
    "unset BUN_OPTIONS BUN_BE_BUN",
    // npm installs only this machine's package, so the pattern has one match.
    'set -- "$CLAUDE_PLUGIN_ROOT"/node_modules/subrief-*',
    `[ -x "$1/bin/subrief" ] && exec "$1/bin/subrief" ${args}`,
    // The payload is still read, since a host may report a broken pipe as a failed hook.
    "command -p cat >/dev/null 2>&1",
  ];
  const onWindows = `$env:CLAUDE_PLUGIN_ROOT + '/${pathInPlugin(findTarget("windows-x64"))}'`;
  return forEitherShell(posix.join("; "), onWindows, args);
}

function pathInPlugin(target: Target): string {
  return `node_modules/${platformPackageName(target)}/bin/${executableName(target)}`;
}
