import type { Thresholds } from "../config/settings.ts";

/** A report, beside the budget of its agent type. */
export interface Sized {
  tokens: number;
  passTokens: number;
  laterRequests: number;
}

/** Percentiles and shares are null when there is no report. */
export interface SizeSummary {
  count: number;
  totalTokens: number;
  p10: number | null;
  p25: number | null;
  p50: number | null;
  p75: number | null;
  p90: number | null;
  max: number | null;
  overBudget: number;
  shareWithinBudget: number | null;
  tokensBeyondBudget: number;
  shareBeyondBudget: number | null;
  reReadTokens: number;
}

export interface Bin {
  from: number;
  /** Null for the last bin. */
  to: number | null;
  count: number;
  tokens: number;
}

export function summarizeSizes(reports: readonly Sized[]): SizeSummary {
  const sizes = reports.map(({ tokens }) => tokens).sort((a, b) => a - b);
  const totalTokens = sum(sizes);
  const excesses = reports
    .map(({ tokens, passTokens }) => tokens - passTokens)
    .filter((excess) => excess > 0);
  return {
    count: sizes.length,
    totalTokens,
    p10: percentile(sizes, 10),
    p25: percentile(sizes, 25),
    p50: percentile(sizes, 50),
    p75: percentile(sizes, 75),
    p90: percentile(sizes, 90),
    max: percentile(sizes, 100),
    overBudget: excesses.length,
    shareWithinBudget: share(sizes.length - excesses.length, sizes.length),
    tokensBeyondBudget: sum(excesses),
    shareBeyondBudget: share(sum(excesses), totalTokens),
    reReadTokens: sum(reports.map(({ tokens, laterRequests }) => tokens * laterRequests)),
  };
}

/** Each threshold is the upper edge of a bin, so no bin mixes two tiers. */
export function histogram(reports: readonly Sized[], { passTokens, fileTokens }: Thresholds): Bin[] {
  const middle = (passTokens + fileTokens) / 2;
  const edges = [passTokens / 4, passTokens / 2, passTokens, middle, fileTokens, fileTokens * 2].map(
    Math.ceil,
  );
  const tops = [...new Set(edges), null];
  return tops.map((to, index) => {
    const from = (tops[index - 1] ?? 0) + 1;
    const sizes = reports.map(({ tokens }) => tokens).filter((size) => size >= from && size <= (to ?? size));
    return { from, to, count: sizes.length, tokens: sum(sizes) };
  });
}

/** From 0 to 1, to four places. */
export function share(part: number, whole: number): number | null {
  return whole === 0 ? null : Math.round((part / whole) * 10_000) / 10_000;
}

export function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

/** Interpolated between the two nearest sizes, so that p50 is the usual median. */
function percentile(sorted: readonly number[], percent: number): number | null {
  const rank = ((sorted.length - 1) * percent) / 100;
  const [below, above] = [sorted[Math.floor(rank)], sorted[Math.ceil(rank)]];
  return below === undefined || above === undefined ? null : Math.round(below + (above - below) * (rank % 1));
}
