// What an audit comes to: a verdict, and the one or two commands that suit it.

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
/** Shortening is worth having from this share of all that subagents report, if that is more than one long report. */
const WORTHWHILE = { share: 0.2, tokens: 5000 };
/** Briefs are a cost to mention from this share of their subagents' input. */
const COSTLY_BRIEF_SHARE = 0.05;
/** A type's name comes from a transcript, so only a plain one goes into a command. */
const PLAIN_TYPE = /^\w[\w:.@-]{0,59}$/;

interface Situation {
  config: Config;
  isInstalled: boolean;
  /** The size of all reports together. */
  reportTokens: number;
  /** The flag with which a command changes the config in force. */
  scopeFlag: string;
}

/** The advice says how to begin, and then the change of settings that would matter most, if one would. */
export function judge(projection: Projection, situation: Situation): { verdict: string; advice: Advice[] } {
  const { config, scopeFlag } = situation;
  const change = independentReviews(projection, config) ?? costlyBriefs(projection);
  const first = firstStep(projection, situation);
  const advice = change ? [first, { ...change, command: `${change.command} ${scopeFlag}` }] : [first];
  return { verdict: verdictOn(projection, situation), advice };
}

function verdictOn({ keptOutTokens, subagents }: Projection, { reportTokens }: Situation): string {
  const isWorthwhile = keptOutTokens >= Math.max(WORTHWHILE.tokens, reportTokens * WORTHWHILE.share);
  const ofReports = isWorthwhile
    ? "Worth trying: much of what subagents report could stay out of their parents' context."
    : keptOutTokens > 0
      ? `Little to gain on reports: at most ${formatCount(keptOutTokens)} tokens in all.`
      : "Nothing to gain on reports: none would be shortened.";
  const isCostly = (subagents.briefShare ?? 0) >= COSTLY_BRIEF_SHARE;
  const ofBriefs = isCostly
    ? "Briefs would cost a noticeable share, so keep them only where tasks lean on the conversation."
    : "Briefs help where tasks lean on the conversation, which an audit cannot judge.";
  return `${ofReports} ${ofBriefs}`;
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
