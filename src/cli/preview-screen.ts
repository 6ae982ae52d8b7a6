import { win32 } from "node:path";
import { type Choice, chooseBrief } from "../brief/choose.ts";
import { type BriefRequest, type Selection, selectBrief } from "../brief/compose.ts";
import type { Source } from "../brief/load-source.ts";
import { hasBrief, searchedTask, wantsNoContext } from "../brief/task.ts";
import { LIMITS, type Limit } from "../brief/wording.ts";
import type { Role } from "../conversation/chunk.ts";
import type { Passage } from "../conversation/passages.ts";
import { passageText } from "../conversation/passages.ts";
import type { RemoteUsage } from "../ledger/entry.ts";
import { rankLocally } from "../rank/local/local-ranker.ts";
import type { Ranking } from "../rank/ranker.ts";
import { countTokens, formatCount, loosePattern } from "../system/text.ts";
import { table } from "./layout.ts";
import { COLUMNS, clip, oneLine, paint, wrap } from "./terminal.ts";

const GIST_WIDTH = 120;

interface KeptChunk {
  id: number;
  /** That of its best kept passage, from 0 to 1. It is 1 for a task that stands alone, where nothing is ranked. */
  score: number;
  role: Role;
  tool: string | null;
  tokens: number;
  gist: string;
}

/** One task's part of `preview --json`. */
export interface TaskPreview {
  task: string;
  budget: number;
  tokens: number;
  /** How the brief was chosen: the two kinds of lean brief, or a full one. */
  kind: "stands-alone" | "leans" | "full" | null;
  /** Why the task gets no brief. */
  skipped: keyof typeof SKIPPED | null;
  /** The lower limit that a task gets when it seems to need nothing from the conversation. */
  ceiling: number | null;
  ranker: string;
  fallback: string | null;
  remote: RemoteUsage | null;
  kept: KeptChunk[];
  grep: Trace[];
  brief: string;
}

export async function previewTask(
  source: Source,
  request: BriefRequest,
  { greps, refusal }: { greps: readonly string[]; refusal: "briefs-off" | Limit | undefined },
): Promise<TaskPreview> {
  const { task, budget } = request;
  const marked = refusal ?? skippedByMarker(task);
  const selection = marked ? undefined : await selectBrief(source, request);
  const { brief, ranking } = selection ?? {};
  return {
    task,
    budget,
    tokens: brief?.tokens ?? 0,
    kind: selection ? kindOf(request, selection) : null,
    skipped: marked ?? brief?.empty ?? null,
    ceiling: ranking?.ceiling !== undefined && ranking.ceiling < budget ? ranking.ceiling : null,
    ranker: brief?.ranker ?? request.settings.ranker,
    fallback: brief?.fallback ?? null,
    remote: brief?.remote ?? null,
    kept: selection ? keptChunks(source, selection) : [],
    grep: selection && greps.length > 0 ? await traceAll(greps, source, { ...request, ...selection }) : [],
    brief: brief?.text ?? "",
  };
}

function skippedByMarker(task: string): "no-context" | "has-brief" | undefined {
  if (hasBrief(task)) return "has-brief";
  return wantsNoContext(task) ? "no-context" : undefined;
}

function kindOf({ style }: BriefRequest, { ranking }: Selection): TaskPreview["kind"] {
  if (style === "full") return style;
  return ranking ? "leans" : "stands-alone";
}

/** Traces each text. A task that stands alone is ranked here, since a budget in it would have it ranked. */
async function traceAll(
  texts: readonly string[],
  source: Source,
  made: BriefRequest & Selection,
): Promise<Trace[]> {
  const ranking = made.ranking ?? rankLocally({ ...source, task: searchedTask(made.task, source.clean) });
  return texts.map((text) => traceText(text, source, { ...made, ranking }));
}

function keptChunks({ chunks, passages }: Source, { kept, ranking }: Selection): KeptChunk[] {
  const scores = new Map(passages.map((passage, index) => [passage, ranking?.scores[index] ?? 1]));
  return [...Map.groupBy(kept, (passage) => chunks[passage.chunk])].flatMap(([chunk, own]) => {
    if (chunk === undefined) return [];
    const best = own.reduce((a, b) => ((scores.get(b) ?? 0) > (scores.get(a) ?? 0) ? b : a));
    const name = win32.basename(chunk.path ?? "");
    return {
      id: chunk.id,
      score: Number((scores.get(best) ?? 0).toFixed(3)),
      role: chunk.role,
      tool: chunk.tool ?? null,
      tokens: countTokens(own.map((passage) => passageText(chunks, passage)).join("")),
      gist: clip(oneLine(`${name ? `${name}: ` : ""}${passageText(chunks, best)}`), GIST_WIDTH),
    };
  });
}

const LISTED_IDS = 8;

export interface OpenTranscript {
  path: string;
  foundBy: "flag" | "session" | "newest";
  source: Source;
  archivePath: string;
  sessionVariable: string;
}

export const SKIPPED = {
  "briefs-off": "No brief: the config turns briefs off for this agent type.",
  "no-context": "No brief: the task says [no-context].",
  "has-brief": "No brief: the task holds one already.",
  "too-few-chunks": "No brief: the transcript has too few chunks (see minChunks).",
  "nothing-kept": "No brief: no passage fits the budget.",
  remote: `No brief: ${LIMITS.remote}.`,
  "data-rules": `No brief: ${LIMITS["data-rules"]}.`,
  "other-provider": `No brief: ${LIMITS["other-provider"]}.`,
  declined: `No brief: ${LIMITS.declined}.`,
};

export function transcriptLine({ path, foundBy, sessionVariable }: OpenTranscript): string {
  const titles = {
    flag: "Transcript",
    session: `This session's transcript (${sessionVariable})`,
    newest: "This project's newest transcript",
  };
  return `${titles[foundBy]}: ${oneLine(path)}`;
}

export function fallbackLine(reason: string): string {
  return `Jev failed (${oneLine(reason)}), so the local ranker chose.`;
}

export function taskScreen(preview: TaskPreview, chunkCount: number): string[] {
  const { task, tokens, budget, kind, skipped, ceiling, fallback, kept, grep } = preview;
  const used = `${formatCount(tokens)} of ${formatCount(budget)} tokens`;
  const summary = `${used}, from ${kept.length} of ${formatCount(chunkCount)} chunks (${preview.ranker} ranker).`;
  const notes = [
    skipped ? SKIPPED[skipped] : summary,
    !skipped &&
      kind === "stands-alone" &&
      "The task stands alone, so it gets only what is sure to help. [context-budget: N] asks for more.",
    !skipped && kind === "leans" && "The task depends on the conversation, so it gets ranked passages.",
    ceiling !== null &&
      `The task seems to need nothing from this conversation, so it gets at most ${formatCount(ceiling)}.`,
    fallback && fallbackLine(fallback),
  ];
  const rows = kept.map(({ id, score, role, tool, tokens, gist }) => [
    `#${id}`,
    score.toFixed(2),
    formatCount(tokens),
    clip(tool && role === "tool" ? `tool ${tool}` : role, 14),
    gist,
  ]);
  return [
    "",
    paint("bold", clip(`Task: ${oneLine(task)}`, COLUMNS)),
    ...notes.flatMap((note) => (note ? wrap(note) : [])),
    ...(rows.length > 0
      ? ["", ...table([["id", "score", "tokens", "role", "gist"], ...rows], { words: [3, 4], elastic: 4 })]
      : []),
    ...(grep.length > 0 ? ["", ...grep.map((trace) => wrap(traceLine(trace, ceiling)))] : []),
  ];
}

export function traceLine({ text, chunkIds, kept, keptAtBudget }: Trace, ceiling: number | null): string {
  const quoted = `"${clip(oneLine(text), 60)}"`;
  if (chunkIds.length === 0) return `${quoted} is not in the conversation, or was masked as a secret.`;
  const ids = chunkIds.slice(0, LISTED_IDS).map((id) => `#${id}`);
  const subject = `${quoted} (in ${ids.join(", ")}${chunkIds.length > LISTED_IDS ? ", …" : ""})`;
  if (keptAtBudget === null) {
    if (kept) return `${subject} was kept.`;
    const remedy = ceiling === null ? "State it in the task." : "Name its subject in the task.";
    return `${subject} was not kept, and no budget would keep it. ${remedy}`;
  }
  return kept
    ? `${subject} was kept, and still is at a budget of ${formatCount(keptAtBudget)}.`
    : `${subject} was not kept. It would be with [context-budget: ${keptAtBudget}].`;
}

/** What became of some text in a brief. */
interface Trace {
  text: string;
  /** The chunks that hold it. None, if it was left out of the conversation or masked as a secret. */
  chunkIds: number[];
  kept: boolean;
  /** A budget near the lowest that keeps it; null if none does. */
  keptAtBudget: number | null;
}

const BUDGET_STEP = 100;
const HIGHEST_BUDGET = 409_600;
const MOST_PLACES = 2000;

interface MadeBrief extends Choice {
  kept: readonly Passage[];
  /** The ranking that a full brief would have. */
  ranking: Ranking;
}

/** Looks for `text` whatever its case and spacing, and tries full briefs at other budgets, as a task's marker would. */
function traceText(text: string, source: Source, made: MadeBrief): Trace {
  const places = findPlaces(text, source);
  const holdsText = (kept: readonly Passage[]): boolean => {
    const keptSet = new Set(kept);
    return places.some((place) => place.every((passage) => keptSet.has(passage)));
  };
  const isKeptAt = (budget: number): boolean =>
    holdsText(chooseBrief(source, made.ranking, { ...made, budget, style: "full" }).kept);
  const chunkIds = [...new Set(places.flatMap(([first]) => source.chunks[first?.chunk ?? -1]?.id ?? []))];
  const kept = holdsText(made.kept);

  let [low, high] = [0, Math.max(BUDGET_STEP, made.budget)];
  while (!(places.length > 0 && isKeptAt(high))) {
    if (places.length === 0 || high >= HIGHEST_BUDGET) return { text, chunkIds, kept, keptAtBudget: null };
    [low, high] = [high, 2 * high];
  }
  while (high - low > BUDGET_STEP) {
    const middle = Math.ceil((low + high) / 2 / (BUDGET_STEP / 2)) * (BUDGET_STEP / 2);
    if (isKeptAt(middle)) high = middle;
    else low = middle;
  }
  return { text, chunkIds, kept, keptAtBudget: high };
}

/** For each occurrence, the passages that it spans. */
function findPlaces(text: string, { chunks, passages }: Source): Passage[][] {
  const pattern = loosePattern(text, "gi");
  const places: Passage[][] = [];
  for (const [index, own] of Map.groupBy(passages, (passage) => passage.chunk)) {
    const chunk = chunks[index];
    // A path is in the label, which comes with any passage.
    if (chunk?.path?.match(pattern)) places.push(...own.slice(0, MOST_PLACES).map((passage) => [passage]));
    for (const { index: from, 0: found } of chunk?.text.matchAll(pattern).take(MOST_PLACES) ?? [])
      places.push(own.filter(({ start, end }) => end > from && start < from + found.length));
  }
  return places;
}
