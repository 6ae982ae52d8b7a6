import type { Settings } from "../config/settings.ts";
import type { Passage } from "../conversation/passages.ts";
import type { RemoteUsage } from "../ledger/entry.ts";
import { rankLocally } from "../rank/local/local-ranker.ts";
import type { RankerSetup, Ranking } from "../rank/ranker.ts";
import { errorMessage } from "../system/errors.ts";
import { CHARS_PER_TOKEN, countTokens } from "../system/text.ts";
import type { Receiver } from "./access.ts";
import { chooseBrief } from "./choose.ts";
import { createCleaner, type Source } from "./load-source.ts";
import { type NamedReport, renderBrief } from "./render.ts";
import { type Allowance, isDependent, searchedTask } from "./task.ts";

export interface BriefRequest extends RankerSetup, Allowance {
  task: string;
  /** Without it the brief names no archive. */
  archivePath?: string;
  /** What the subagent would be refused. */
  receiver?: Receiver;
  /** The saved reports that the task names by path or id, as they are on disk. */
  reports?: readonly NamedReport[];
}

export interface Brief {
  /** The framed block, within the budget but for named reports. It is empty when there is nothing to send. */
  text: string;
  /** Why the text is empty. */
  empty?: "too-few-chunks" | "nothing-kept";
  tokens: number;
  keptIds: number[];
  chunkCount: number;
  /** How many of the reports that are handed on it holds whole, and how many are kept from its agent, if only in part. */
  reports: { sent: number; withheld: number };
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
  /** Undefined if the task is self-contained, so that nothing was ranked. */
  ranking: Ranking | undefined;
  kept: readonly Passage[];
}

/** Builds the brief for one task, and writes nothing. With no conversation, it holds only the reports that the task names. */
export async function selectBrief(loaded: Source | undefined, request: BriefRequest): Promise<Selection> {
  const chunkCount = loaded?.chunks.length ?? 0;
  const isTooShort = !loaded || chunkCount < Math.max(1, request.settings.minChunks);
  const source = isTooShort ? emptySource(request) : loaded;
  const { ranking, ...ranked } = await rank(source, request);
  const { text, kept, reports } = chooseBrief(
    source,
    ranking,
    isTooShort ? { ...request, archivePath: undefined } : request,
  );
  const emptyBecause = isTooShort ? "too-few-chunks" : "nothing-kept";
  const brief: Brief = {
    ...ranked,
    text,
    empty: text ? undefined : emptyBecause,
    tokens: countTokens(text),
    keptIds: [...new Set(kept.flatMap((passage) => source.chunks[passage.chunk]?.id ?? []))],
    chunkCount,
    reports,
    warning: loaded?.warning,
  };
  return { brief, ranking, kept };
}

function emptySource({ env }: BriefRequest): Source {
  return {
    chunks: [],
    passages: [],
    clean: createCleaner(env),
    workingFolder: undefined,
    isForeign: false,
    longLines: 0,
  };
}

/** Ranks with the configured ranker, and with the local one if that fails. A self-contained task gets no ranking. */
async function rank(
  source: Source,
  request: BriefRequest,
): Promise<Pick<Brief, "ranker" | "fallback" | "remote"> & Pick<Selection, "ranking">> {
  const { chunks, passages } = source;
  const asked = { task: searchedTask(request.task, source.clean), chunks, passages };
  const isLean = request.style === "lean";
  if (chunks.length === 0 || (isLean && !isDependent(asked.task)))
    return { ranking: undefined, ranker: "local" };
  const local = rankLocally(asked);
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
  return (
    chars <= budget * CHARS_PER_TOKEN && countTokens(renderBrief(chunks, passages, { notes: [] })) <= budget
  );
}
