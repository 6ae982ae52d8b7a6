// The one or two commands that suit what an audit found.

import { type Config, overridesFor } from "../config/load-config.ts";
import { formatCount, shellQuote } from "../system/text.ts";
import type { Projection } from "./projection.ts";
import { sum } from "./sizes.ts";

export interface Advice {
  command: string;
  reason: string;
}

/** Briefs are worth turning off only from this mean size. */
const COSTLY_BRIEF_TOKENS = 1000;
const FEWEST_CALLS = 3;
/** A type's name comes from a transcript, so only a plain one goes into a command. */
const PLAIN_TYPE = /^\w[\w:.@-]{0,59}$/;

interface Situation {
  config: Config;
  isInstalled: boolean;
  /** The flag with which a command changes the config in force. */
  scopeFlag: string;
}

/** Returns how to begin, and then the change of settings that would matter most, if one would. */
export function adviceFor(projection: Projection, situation: Situation): Advice[] {
  const { config, scopeFlag } = situation;
  const change = independentReviews(projection, config) ?? costlyBriefs(projection);
  const first = firstStep(projection, situation);
  return change ? [first, { ...change, command: `${change.command} ${scopeFlag}` }] : [first];
}

function firstStep({ keptOutTokens }: Projection, { config, isInstalled, scopeFlag }: Situation): Advice {
  const { basis, settings } = config;
  if (!isInstalled || basis === "none" || basis === "legacy") {
    const reason =
      keptOutTokens > 0
        ? "Turns subrief on. The same command with `uninstall` takes it out again."
        : "None of these reports would be shortened, so do this only for the briefs.";
    return { command: `subrief install ${scopeFlag}`, reason };
  }
  return settings.enabled
    ? { command: "subrief stats", reason: "subrief is installed here. This shows what it has really done." }
    : { command: "subrief status", reason: "subrief is turned off here. This shows by what." };
}

/** A reviewer that is shown its author's reasoning may adopt it. Someone who has chosen either way is left alone. */
function independentReviews({ agents }: Projection, config: Config): Advice | undefined {
  const reviewers = agents.filter(
    ({ agentType }) => /review/i.test(agentType) && !/preview/i.test(agentType),
  );
  const briefed = reviewers.filter(({ briefTokens }) => briefTokens > 0);
  const [only] = briefed;
  if (!only || reviewers.some(({ agentType }) => overridesFor(config, agentType).briefs)) return undefined;
  const isGlobSafe = !agents.some(({ agentType }) => /preview/i.test(agentType));
  const chosen = briefed.length > 1 && isGlobSafe ? briefed : [only];
  if (chosen.length === 1 && !PLAIN_TYPE.test(only.agentType)) return undefined;
  const tokens = formatCount(sum(chosen.map(({ briefTokens }) => briefTokens)));
  return {
    command: `subrief config set briefs false --agent ${chosen.length > 1 ? shellQuote("*review*") : only.agentType}`,
    reason: `Lets reviewers judge without your conversation, and spares ${tokens} tokens.`,
  };
}

/** Finds the agent type whose large briefs most outweigh what its reports keep out. */
function costlyBriefs({ agents }: Projection): Advice | undefined {
  const [costliest] = agents
    .filter(
      ({ agentType, calls }) =>
        PLAIN_TYPE.test(agentType) && agentType !== "unknown" && calls >= FEWEST_CALLS,
    )
    .filter((agent) => agent.briefTokens > Math.max(agent.keptOutTokens, agent.calls * COSTLY_BRIEF_TOKENS))
    .sort((a, b) => b.briefTokens - b.keptOutTokens - (a.briefTokens - a.keptOutTokens));
  if (costliest === undefined) return undefined;
  const { agentType, briefTokens, calls } = costliest;
  return {
    command: `subrief config set briefs false --agent ${agentType}`,
    reason: `If its tasks already say all that it needs: spares ${formatCount(briefTokens / calls)} tokens a call.`,
  };
}
