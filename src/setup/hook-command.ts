import { isAbsolute } from "node:path";
import { shellQuote } from "../system/text.ts";

/** How a registered command reaches the executable: by this path, by searching, or by searching for the plugin. */
export type Launcher = { binary: string } | "portable" | "plugin";

/** Searched after PATH, since a host started from a desktop icon has a short one. */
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
  /** The variable that moves the host's config folder, and that folder's usual name in the home folder. */
  configFolder: [variable: string, name: string];
  /** The value of `--host`. The default host's commands have none. */
  host?: string;
  /** The host runs its hooks in PowerShell on a Windows that has no POSIX shell. */
  mayUsePowerShell?: boolean;
}

/**
 * Returns the shell line that a host runs. The shell starts no other process on the way. Settings files hold these
 * lines for good, so `readHookCommand` must know every form ever written.
 */
export function hookCommand(event: string, launcher: Launcher, options: CommandOptions): string {
  const {
    configFolder: [variable, name],
    host,
    mayUsePowerShell,
  } = options;
  const args = `hook --event ${event}${launcher === "plugin" ? " --plugin" : ""}${host ? ` --host ${host}` : ""}`;
  if (typeof launcher === "object") {
    const { binary } = launcher;
    const posix = `${OPENING}subrief=${shellQuote(binary)}; [ -x "$subrief" ] && exec "$subrief" ${args}; ${NO_OP}`;
    const quoted = `'${binary.replace(/['\u2018-\u201b]/g, "$&$&")}'`;
    return mayUsePowerShell && /^\w:/.test(binary) ? forEitherShell(posix, quoted, args) : posix;
  }
  // The last place is where `install` leaves a link or a copy. An empty element of PATH would mean the project's folder.
  const path = `PATH="\${PATH:+$PATH:}${INSTALL_FOLDERS.join(":")}:\${${variable}:-$HOME/${name}}/subrief/bin"`;
  const posix = `${OPENING}${path}; command -v subrief >/dev/null && exec subrief ${args}; ${NO_OP}`;
  const config = `$(if ($env:${variable}) { $env:${variable} } else { "$HOME/${name}" })`;
  const places = `subrief.exe, "$HOME/.local/bin/subrief.exe", (${config} + '/subrief/bin/subrief.exe')`;
  const search = `@(Get-Command ${places} -CommandType Application -ErrorAction Ignore)[0].Source`;
  return mayUsePowerShell ? forEitherShell(posix, search, args) : posix;
}

const BEFORE_POSIX = 'echo "\\" <# " >/dev/null; ';
const AFTER_POSIX = "; exit 0 #> >$null; ";

/**
 * Returns one line in which a POSIX shell runs `posix`, and PowerShell runs the executable that the expression `path`
 * gives. To PowerShell, `"\"` is a whole string and `<# … #>` a comment; to a POSIX shell, `#>` starts a comment.
 */
export function forEitherShell(posix: string, path: string, args: string): string {
  const run = `if ($subrief -and (Test-Path -LiteralPath $subrief)) { & $subrief ${args} } else { [void][Console]::In.ReadToEnd() }`;
  return `${BEFORE_POSIX}${posix}${AFTER_POSIX}$env:BUN_OPTIONS = $env:BUN_BE_BUN = $null; $subrief = ${path}; ${run}; exit 0`;
}

const PINNED =
  /^subrief='((?:[^']|'\\'')*)'; \[ -x "\$subrief" \] && exec "\$subrief" hook --event \w+(?: --host \w+)?; $/;
const PORTABLE =
  /^PATH="[^"]*"; command -v subrief >\/dev\/null && exec subrief hook --event \w+( --plugin)?(?: --host \w+)?; $/;
const HANDWRITTEN =
  /^\s*(?:exec )?(?:"([^"]+)"|'([^']+)'|([^\s"';&|]+)) +hook +--event[ =]\w+(?: --plugin)?(?: --host[ =]\w+)?\s*$/;

/** Reads the launcher of a command that is subrief's own. A line that also does other work is somebody else's. */
export function readHookCommand(line: string): Launcher | undefined {
  const command = line.startsWith(BEFORE_POSIX)
    ? line.slice(BEFORE_POSIX.length, line.lastIndexOf(AFTER_POSIX))
    : line;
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
