// The plugin's file, which is all of a registration: the client loads whatever lies in a `plugins` folder.

import { INSTALL_FOLDERS, type Launcher } from "../../../setup/hook-command.ts";
import { MANAGED_MARK } from "../../../setup/managed-files.ts";
import { shimText } from "../../../setup/shim-text.ts" with { type: "macro" };
import { parseObject } from "../../../system/json.ts";
import { read, TEXT } from "../../../system/shape.ts";
import type { Launch } from "../plugin/wire.ts";

const LAUNCH_LINE = /^const LAUNCH = (.*);(?=\r?$)/m;

/** Returns the plugin, with the way to the executable written in. Only a pinned launcher gives it a path of this machine. */
export function pluginText(launcher: Launcher): string {
  const launch: Launch =
    typeof launcher === "object" ? launcher : { folders: [...INSTALL_FOLDERS, "$CONFIG/subrief/bin"] };
  return `// ${MANAGED_MARK}\nconst LAUNCH = ${JSON.stringify(launch)};\n${shimText("opencode/plugin/subrief.ts")}`;
}

/** Reads how a plugin reaches the executable. Returns undefined if the text is not subrief's plugin. */
export function launcherIn(text: string): Launcher | undefined {
  if (!text.includes("\nconst LAUNCH = ")) return undefined;
  // A project's formatter may have rewritten the line as JavaScript that is no longer JSON.
  const binary = read(TEXT, parseObject(LAUNCH_LINE.exec(text)?.[1] ?? "")?.binary);
  return binary === undefined ? "portable" : { binary };
}
