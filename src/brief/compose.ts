import type { Settings } from "../config/settings.ts";
import type { Passage } from "../conversation/passages.ts";
import type { RemoteUsage } from "../ledger/entry.ts";
import { createLocalRanker } from "../rank/local/local-ranker.ts";
import type { RankerSetup, Ranking } from "../rank/ranker.ts";
import { errorMessage } from "../system/errors.ts";
import { CHARS_PER_TOKEN, countTokens } from "../system/text.ts";
import { defuse } from "./frame.ts";
import type { Source } from "./load-source.ts";
import { withoutMarkers } from "./markers.ts";
import { type PackOptions, pack } from "./pack.ts";
import { countParts, deliveryOverhead, likelyParts } from "./parts.ts";
import { renderBrief } from "./render.ts";
import { archiveLine } from "./wording.ts";

export interface BriefRequest extends RankerSetup {
  task: string;
  /** The most tokens that the brief may take, from `budgetFor`. */
  budget: number;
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
  ranking: Ranking;
  kept: readonly Passage[];
}

/** Builds the brief for one task. It writes nothing. */
export async function selectBrief(source: Source, request: BriefRequest): Promise<Selection> {
  const { chunks, passages, warning } = source;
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
    return { brief, ranking: { scores: new Float64Array(passages.length) }, kept: [] };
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

/** Ranks with the configured ranker, and with the local one if that fails. */
async function rank(
  source: Source,
  request: BriefRequest,
): Promise<Pick<Brief, "ranker" | "fallback" | "remote"> & { ranking: Ranking }> {
  const { chunks, passages } = source;
  const asked = { task: searchedTask(source, request.task), chunks, passages };
  const local = await createLocalRanker()(asked);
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
  const room = budget * CHARS_PER_TOKEN;
  const chars = chunks.reduce((sum, { text }) => sum + text.length, 0);
  return chars <= room && renderBrief(chunks, passages, []).length <= room;
}

export interface FillOptions extends Omit<PackOptions, "room"> {
  task: string;
  budget: number;
  archivePath?: string;
}

/** Packs and renders a ranking. The frame and subrief's own lines come out of the budget first. */
export function fillBudget(
  source: Source,
  { scores, ceiling = Infinity }: Ranking,
  { task, budget, archivePath, repeats }: FillOptions,
): { text: string; kept: Passage[] } {
  const { chunks, passages, warning } = source;
  const notes = [warning, archivePath && archiveLine(defuse(archivePath))].flatMap((note) => note || []);
  const chars = Math.min(budget, ceiling) * CHARS_PER_TOKEN;
  const request = { task: searchedTask(source, task), chunks, passages };
  const frameChars = renderBrief(chunks, [], notes).length;
  // Packed again only if very short lines take more parts, whose headings need room too.
  for (let parts = likelyParts(chars); ; ) {
    const room = chars - deliveryOverhead(parts, archivePath) - frameChars;
    const kept = pack(request, scores, { room, repeats });
    const text = kept.length > 0 ? renderBrief(chunks, kept, notes) : "";
    const needed = countParts(text);
    if (needed <= parts) return { text, kept };
    parts = needed;
  }
}

/** The task as a ranker sees it. */
export function searchedTask(source: Source, task: string): string {
  return source.clean(withoutMarkers(task));
}
