import { isAbsolute } from "node:path";
import { shellQuote } from "../system/text.ts";

/** How a registered command reaches the executable: by this path, by searching, or by searching for the plugin. */
export type Launcher = { binary: string } | "portable" | "plugin";

/** Searched after PATH, since a client started from a desktop icon has a short one. */
export const INSTALL_FOLDERS: readonly string[] = [
  "$HOME/.local/bin",
  "/opt/homebrew/bin",
  "/usr/local/bin",
  "/home/linuxbrew/.linuxbrew/bin",
];

// These variables turn a compiled Bun program into another program.
const OPENING = "unset BUN_OPTIONS BUN_BE_BUN; ";
// Without the executable the payload is still read: a host may report a broken pipe as a failed hook.
const NO_OP = "command -p cat >/dev/null 2>&1 || :";

interface CommandOptions {
  /** A shell word for the last place to search, where a project install may leave a link. */
  linkFolder: string;
  /** The value of `--host`. The default host's commands have none. */
  host?: string;
}

/**
 * Returns the POSIX shell line that a host runs (on Windows through Git Bash). The shell starts no other process on
 * the way. Settings files hold these lines for good, so `readHookCommand` must know every form ever written.
 */
export function hookCommand(event: string, launcher: Launcher, { linkFolder, host }: CommandOptions): string {
  const args = `hook --event ${event}${launcher === "plugin" ? " --plugin" : ""}${host ? ` --host ${host}` : ""}`;
  if (typeof launcher === "object") {
    const binary = shellQuote(launcher.binary);
    return `${OPENING}subrief=${binary}; [ -x "$subrief" ] && exec "$subrief" ${args}; ${NO_OP}`;
  }
  // An empty PATH must not leave an empty element, which would mean the project's folder.
  const path = `PATH="\${PATH:+$PATH:}${[...INSTALL_FOLDERS, linkFolder].join(":")}"`;
  return `${OPENING}${path}; command -v subrief >/dev/null && exec subrief ${args}; ${NO_OP}`;
}

const PINNED =
  /^subrief='((?:[^']|'\\'')*)'; \[ -x "\$subrief" \] && exec "\$subrief" hook --event \w+(?: --host \w+)?; $/;
const PORTABLE =
  /^PATH="[^"]*"; command -v subrief >\/dev\/null && exec subrief hook --event \w+( --plugin)?(?: --host \w+)?; $/;
const HANDWRITTEN =
  /^\s*(?:exec )?(?:"([^"]+)"|'([^']+)'|([^\s"';&|]+)) +hook +--event[ =]\w+(?: --plugin)?(?: --host[ =]\w+)?\s*$/;

/** Reads the launcher of a command that is subrief's own. A line that also does other work is somebody else's. */
export function readHookCommand(command: string): Launcher | undefined {
  if (command.startsWith(OPENING) && command.endsWith(NO_OP)) {
    const middle = command.slice(OPENING.length, -NO_OP.length);
    const pinned = PINNED.exec(middle)?.[1];
    if (pinned !== undefined) return { binary: pinned.replaceAll("'\\''", "'") };
    return PORTABLE.test(middle) ? "portable" : undefined;
  }
  const binary = HANDWRITTEN.exec(command)?.slice(1).find(Boolean);
  if (binary === undefined || !/(?:^|[\\/])subrief(?:\.exe)?$/.test(binary)) return undefined;
  // A path that the shell has yet to expand is taken to be one of the usual places.
  return isAbsolute(binary) ? { binary } : "portable";
}
