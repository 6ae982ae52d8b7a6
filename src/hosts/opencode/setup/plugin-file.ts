// The plugin's file, which is all of a registration: the client loads whatever lies in a `plugins` folder.

import { INSTALL_FOLDERS, type Launcher } from "../../../setup/hook-command.ts";
import { MANAGED_MARK } from "../../../setup/managed-files.ts";
import { asString, parseObject } from "../../../system/json.ts";
import source from "../plugin/subrief.js" with { type: "text" };

const LAUNCH_LINE = /^const LAUNCH = (.*);(?=\r?$)/m;

/** Returns the plugin, with the way to the executable written in. Only a pinned launcher gives it a path of this machine. */
export function pluginText(launcher: Launcher): string {
  const launch =
    typeof launcher === "object" ? launcher : { folders: [...INSTALL_FOLDERS, "$CONFIG/subrief/bin"] };
  return `// ${MANAGED_MARK}\n${source}`.replace(
    LAUNCH_LINE,
    () => `const LAUNCH = ${JSON.stringify(launch)};`,
  );
}

/** Reads how a plugin reaches the executable. Returns undefined if the text is not subrief's plugin. */
export function launcherIn(text: string): Launcher | undefined {
  if (!text.includes("\nconst LAUNCH = ")) return undefined;
  // A project's formatter may have rewritten the line as JavaScript that is no longer JSON.
  const binary = asString(parseObject(LAUNCH_LINE.exec(text)?.[1] ?? "")?.binary);
  return binary === undefined ? "portable" : { binary };
}
