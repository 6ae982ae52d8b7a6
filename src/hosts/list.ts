// The only file outside a host's own folder that may import from it.
import { CLAUDE_CODE } from "./claude/host.ts";
import type { Host } from "./host.ts";

/** The host that a command or a registered hook means when it names none. */
export const DEFAULT_HOST: Host = CLAUDE_CODE;
