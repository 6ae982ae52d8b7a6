// The only file outside a host's own folder that may import from it.

import { withOtherHosts } from "../config/workspace.ts";
import { CLAUDE_CODE } from "./claude/host.ts";
import { CODEX_CLI } from "./codex/host.ts";
import { COPILOT_CLI } from "./copilot/host.ts";
import type { Host } from "./host.ts";
import { OPENCODE } from "./opencode/host.ts";

/** Where the configs of two other hosts disagree, the later one here wins. */
const ALL: readonly Host[] = [COPILOT_CLI, OPENCODE, CLAUDE_CODE, CODEX_CLI];

/** Returns `host` with a workspace that knows the configs and the ledgers of every other host. */
function amongOthers(host: Host): Host {
  const others = ALL.filter((other) => other !== host).map(({ folders }) => folders);
  return { ...host, findWorkspace: (env, cwd) => withOtherHosts(host.findWorkspace(env, cwd), env, others) };
}

/** The host that a command or a registered hook means when it names none. */
export const DEFAULT_HOST: Host = amongOthers(CLAUDE_CODE);

const OTHERS = ALL.filter((host) => host !== CLAUDE_CODE).sort((a, b) => (a.name < b.name ? -1 : 1));

export const HOSTS: readonly Host[] = [DEFAULT_HOST, ...OTHERS.map(amongOthers)];
