// The only file outside a host's own folder that may import from it.

import { type HostFolders, withOtherHosts } from "../config/workspace.ts";
import { CLAUDE_CODE } from "./claude/host.ts";
import { FOLDERS as claudeFolders } from "./claude/workspace.ts";
import { CODEX_CLI } from "./codex/host.ts";
import { FOLDERS as codexFolders } from "./codex/workspace.ts";
import type { Host } from "./host.ts";
import { OPENCODE } from "./opencode/host.ts";
import { FOLDERS as opencodeFolders } from "./opencode/workspace.ts";

/** The folders of every host. Where the configs of two other hosts disagree, the later one here wins. */
const ALL_FOLDERS: readonly HostFolders[] = [opencodeFolders, claudeFolders, codexFolders];

/** Returns `host` with a workspace that shares configs and the ledger with every other host. */
function amongOthers(host: Host, own: HostFolders): Host {
  const others = ALL_FOLDERS.filter((folders) => folders !== own);
  return { ...host, findWorkspace: (env, cwd) => withOtherHosts(host.findWorkspace(env, cwd), env, others) };
}

/** The host that a command or a registered hook means when it names none. */
export const DEFAULT_HOST: Host = amongOthers(CLAUDE_CODE, claudeFolders);

export const HOSTS: readonly Host[] = [
  DEFAULT_HOST,
  amongOthers(CODEX_CLI, codexFolders),
  amongOthers(OPENCODE, opencodeFolders),
];
