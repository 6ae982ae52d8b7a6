import type { Settings } from "../config/settings.ts";
import type { Passage } from "../conversation/passages.ts";
import type { RemoteUsage } from "../ledger/entry.ts";
import { createLocalRanker } from "../rank/local/local-ranker.ts";
import type { RankerSetup, Ranking } from "../rank/ranker.ts";
import { errorMessage } from "../system/errors.ts";
import { CHARS_PER_TOKEN, countTokens } from "../system/text.ts";
import { fillBudget, searchedTask } from "./fill-budget.ts";
import { leansOnConversation } from "./leaning.ts";
import type { Source } from "./load-source.ts";
import type { Allowance } from "./markers.ts";
import { renderBrief } from "./render.ts";

export interface BriefRequest extends RankerSetup, Allowance {
  task: string;
  /** Without it the brief names no archive. */
  archivePath?: string;
}

export interface Brief {
  /** The framed block, within the budget. It is empty when there is nothing to send. */
  text: string;
  /** Why the text is empty. */
  empty?: "too-few-chunks" | "nothing-kept";
  tokens: number;
  keptIds: number[];
  chunkCount: number;
  /** The ranker whose scores were used. */
  ranker: Settings["ranker"];
  /** Why the local ranker stood in for the configured one. */
  fallback?: string;
  remote?: RemoteUsage;
  /** What a size limit kept from being read, as a sentence. */
  warning?: string;
}

/** A brief with its workings, for preview and benchmarks. */
export interface Selection {
  brief: Brief;
  /** Undefined if the task stands alone, so that nothing was ranked. */
  ranking: Ranking | undefined;
  kept: readonly Passage[];
}

/** Builds the brief for one task. It writes nothing. */
export async function selectBrief(source: Source, request: BriefRequest): Promise<Selection> {
  const { chunks, warning } = source;
  const common = { chunkCount: chunks.length, warning };
  if (chunks.length < Math.max(1, request.settings.minChunks)) {
    const brief: Brief = {
      ...common,
      text: "",
      empty: "too-few-chunks",
      tokens: 0,
      keptIds: [],
      ranker: "local",
    };
    return { brief, ranking: undefined, kept: [] };
  }
  const { ranking, ...ranked } = await rank(source, request);
  const { text, kept } = fillBudget(source, ranking, request);
  const brief: Brief = {
    ...common,
    ...ranked,
    text,
    empty: text ? undefined : "nothing-kept",
    tokens: countTokens(text),
    keptIds: [...new Set(kept.flatMap((passage) => chunks[passage.chunk]?.id ?? []))],
  };
  return { brief, ranking, kept };
}

/** Ranks with the configured ranker, and with the local one if that fails. A task that stands alone gets no ranking. */
async function rank(
  source: Source,
  request: BriefRequest,
): Promise<Pick<Brief, "ranker" | "fallback" | "remote"> & Pick<Selection, "ranking">> {
  const { chunks, passages } = source;
  const asked = { task: searchedTask(source, request.task), chunks, passages };
  const isLean = request.style === "lean";
  if (isLean && !leansOnConversation(asked.task)) return { ranking: undefined, ranker: "local" };
  const local = await createLocalRanker()(asked);
  if (isLean && local.isUnrelated) return { ranking: undefined, ranker: "local" };
  if (request.settings.ranker === "local") return { ranking: local, ranker: "local" };

  const remote = { calls: 0, windows: 0, blockedChunks: 0, inputTokens: 0 };
  try {
    // This is imported on demand, so that the default path loads no network code.
    const { createJevRanker } = await import("../rank/jev/jev-ranker.ts");
    const ranker = createJevRanker(request, {
      local,
      usage: remote,
      fitsWhole: fitsWhole(source, request.budget),
    });
    return { ranking: await ranker(asked), ranker: "jev", remote };
  } catch (error) {
    return { ranking: local, ranker: "local", fallback: errorMessage(error), remote };
  }
}

function fitsWhole({ chunks, passages }: Source, budget: number): boolean {
  const chars = chunks.reduce((sum, { text }) => sum + text.length, 0);
  return chars <= budget * CHARS_PER_TOKEN && countTokens(renderBrief(chunks, passages, [])) <= budget;
}
