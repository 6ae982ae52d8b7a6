// What a host's limits and the user's config allow one subagent. The hooks, `preview` and `audit` all ask here.

import type { Receiver } from "../brief/access.ts";
import type { Limit } from "../brief/wording.ts";
import { type Config, loadConfig, overridesFor } from "../config/load-config.ts";
import type { Settings } from "../config/settings.ts";
import type { Workspace } from "../config/workspace.ts";
import type { Limits } from "../conversation/transcripts.ts";
import type { Env } from "../system/process.ts";
import { envValue } from "../system/process.ts";

interface Permit {
  /** Set if the agent gets no brief at all. */
  limit: Limit | undefined;
  receiver: Receiver;
  /** It could open an archive, if one were named. */
  opensArchive: boolean;
  /** The config's settings, with a ranker that the data rules allow. */
  settings: Settings;
}

/**
 * Decides what an agent of a type may be sent. `"briefs": true` for that type lifts the limits on tools, on a declined
 * context and, in the global config alone, on providers. Nothing lifts a deny rule or a data rule.
 */
export function permitFor(
  agentType: string,
  limits: Partial<Limits>,
  { config, env, workspace }: { config: Config; env: Env; workspace: Workspace },
): Permit {
  const { deniedPaths, deniedToAll, readsFiles = true, isRemote } = limits;
  // An account's rules, such as zero data retention, keep its text from other services. A shim or the user sets this.
  const hasDataRules = envValue(env, "SUBRIEF_DATA_RULES") !== undefined;
  const isLiftedIn = (own: Config): boolean => overridesFor(own, agentType).briefs === true;
  const findLimit = (): Limit | undefined => {
    if (isRemote && hasDataRules) return "data-rules";
    if (isRemote && !config.settings.createSession) return "remote";
    // A project's config comes with a clone, so it may not choose who sees the conversation.
    if (limits.isOtherProvider && !isLiftedIn(loadConfig(env, workspace, { upTo: "global" })))
      return "other-provider";
    return limits.declinesContext && !isLiftedIn(config) ? "declined" : undefined;
  };
  return {
    limit: findLimit(),
    receiver: { deniedPaths, deniedToAll, readsFiles: readsFiles || isLiftedIn(config) },
    opensArchive: readsFiles && !isRemote,
    settings: hasDataRules ? { ...config.settings, ranker: "local" } : config.settings,
  };
}
