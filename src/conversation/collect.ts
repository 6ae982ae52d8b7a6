import { type Chunk, type ChunkContent, type Conversation, labelled } from "./chunk.ts";
import type { Item } from "./item.ts";

/** Of more conversation than this, only the newest is kept. Real transcripts are about a fifth conversation. */
const MAX_CHARS = 24_000_000;
/** Even an empty chunk takes memory, so their number is bounded too. */
export const MAX_CHUNKS = 40_000;

interface Draft {
  chunk: Chunk;
  position: number;
  awaitsResult: boolean;
}

/**
 * Gathers a reader's items into chunks, without the turns that were taken back. A call that has no result yet is
 * left out, unless `keepsRunning` is set.
 */
export function collectChunks(items: Iterable<Item>, { keepsRunning = false } = {}): Conversation {
  const drafts = new Drafts();
  const calls = new Map<string, Draft>();
  /** The type of each subagent, by its own id and by its call's. */
  const types = new Map<string | undefined, string | undefined>();
  const found = {
    workingFolder: undefined as string | undefined,
    onlyNewest: false,
    longLines: 0,
    isForeign: false,
  };
  // A damaged line may have held the result of any call before it.
  let lastIdBeforeLoss = 0;

  for (const item of items) {
    const { position, cwd, isOfSubagent } = item.mark;
    if (isOfSubagent) continue;
    found.workingFolder = cwd ?? found.workingFolder;
    if (item.kind === "message") drafts.add(item.content, position);
    else if (item.kind === "report") {
      const { agentId, callId } = item.arrived ?? {};
      const type = (types.get(agentId) ?? types.get(callId))?.replace(/.*:/, "");
      const tool = item.label ?? labelled("from", type);
      drafts.add({ role: "report", tool, agentId: agentId || undefined, text: item.text }, position);
    } else if (item.kind === "call") {
      if (item.spawn) types.set(item.callId, item.spawn.agentType);
      if (item.content) calls.set(item.callId, drafts.add(item.content, position, true));
    } else if (item.kind === "rewind") drafts.remove((draft) => item.takesBack(draft.position));
    else if (item.kind === "result") {
      const { agentId, agentType = types.get(item.callId) } = item.started ?? {};
      if (agentId) types.set(agentId, agentType);
      const call = calls.get(item.callId);
      if (call && agentId) call.chunk.agentId = agentId;
      if (call && calls.delete(item.callId)) drafts.answer(call, item);
    } else if (item.kind === "gap") {
      if (item.reason === "damaged") lastIdBeforeLoss = drafts.lastId;
      if (item.reason === "overlong") found.longLines++;
      found.onlyNewest ||= item.reason === "oldest";
      found.isForeign ||= item.reason === "foreign";
    }
  }
  const isRunning = ({ chunk, awaitsResult }: Draft): boolean => awaitsResult && chunk.id > lastIdBeforeLoss;
  drafts.remove((draft) => (isRunning(draft) && !keepsRunning) || !/\S/.test(draft.chunk.text));
  return { ...found, chunks: drafts.chunks(), onlyNewest: found.onlyNewest || drafts.hasOverflowed };
}

/** The newest chunks, within the limits on their number and size. */
class Drafts {
  readonly #drafts = new Set<Draft>();
  #room = MAX_CHARS;
  lastId = 0;
  hasOverflowed = false;

  /** Adds a chunk under the next id. Ids are counted before anything is left out, so later records never change them. */
  add(
    { role, tool, toolKind, path, subject, failed, agentId, text }: ChunkContent,
    position: number,
    awaitsResult = false,
  ): Draft {
    const chunk = { id: ++this.lastId, role, tool, toolKind, path, subject, failed, agentId, text };
    const draft = { chunk, position, awaitsResult };
    this.#drafts.add(draft);
    this.#take(text.length);
    return draft;
  }

  answer(
    call: Draft,
    { output, failed }: { output?: string | undefined; failed: boolean | undefined },
  ): void {
    const { chunk } = call;
    call.awaitsResult = false;
    chunk.failed = failed;
    if (!output || !this.#drafts.has(call)) return;
    const added = chunk.text ? `\n${output}` : output;
    chunk.text += added;
    this.#take(added.length);
  }

  remove(isUnwanted: (draft: Draft) => boolean): void {
    for (const draft of this.#drafts) if (isUnwanted(draft)) this.#drop(draft);
  }

  chunks(): Chunk[] {
    return Array.from(this.#drafts, ({ chunk }) => chunk);
  }

  #take(chars: number): void {
    this.#room -= chars;
    if (this.#room >= 0 && this.#drafts.size <= MAX_CHUNKS) return;
    this.hasOverflowed = true;
    // Somewhat more than is needed goes, so that this seldom happens. The newest chunk always stays.
    const most = Math.min(MAX_CHUNKS, this.#drafts.size) * 0.99;
    for (const draft of this.#drafts) {
      if (this.#drafts.size === 1 || (this.#room >= 0 && this.#drafts.size <= most)) return;
      this.#drop(draft);
    }
  }

  #drop(draft: Draft): void {
    this.#drafts.delete(draft);
    this.#room += draft.chunk.text.length;
  }
}
