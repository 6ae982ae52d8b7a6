// What a transcript says of its agents themselves: who started them, their tools, and the room that their models have.

import { existsSync, statSync } from "node:fs";
import type { Room } from "../../../delegation/events.ts";
import { linesOf } from "../../../system/lines.ts";
import { waitFor } from "../../../system/process.ts";
import { findRecord, recordsOn } from "../../../system/records.ts";
import { read } from "../../../system/shape.ts";
import { countTokens, REAL_PER_ESTIMATED } from "../../../system/text.ts";
import { type Data, RECORD, type TranscriptRecord } from "./record.ts";

const MAX_WAIT_MILLISECONDS = 8000;
const SEARCHED_BYTES = 16 * 1024 * 1024;

/** The types of the records that are read here. Other lines are not parsed. */
const CLUES = ['"subagent.', '"session.', '"user.message"'];

/** The limit on a prompt that is assumed for a model which has not answered yet. */
const SMALL_PROMPT_TOKENS = 64_000;
/** About what the host's system message takes, and what its own tools do. */
const [SYSTEM_TOKENS, TOOL_TOKENS] = [6000, 6000];
/** The host begins to compact at this share of a model's limit. */
const COMPACTED_AT = 0.8;

/**
 * Waits until the transcript holds all that came before a hook, since the host writes it late. The host records each
 * hook's payload, so the sign is the payload's own timestamp.
 */
export function awaitHook({ transcript, timestamp }: { transcript: string; timestamp: number }): void {
  const findHook = (): unknown => {
    const start = Math.max(0, (statSync(transcript, { throwIfNoEntry: false })?.size ?? 0) - SEARCHED_BYTES);
    return findRecord(transcript, () => true, { start, clue: `"timestamp":${timestamp}` });
  };
  waitFor(findHook, Math.min(MAX_WAIT_MILLISECONDS, timestamp + MAX_WAIT_MILLISECONDS - Date.now()));
}

export interface Agent {
  type?: string | undefined;
  description?: string | undefined;
  parentId?: string | undefined;
  state?: "running" | "done" | "dead";
  model?: string | undefined;
  provider?: string | undefined;
  /** As its definition names them. Without a list it has them all. */
  tools?: readonly string[] | undefined;
  /** That of its latest request. */
  usage?: Data["usage"];
  /** Its task as its model was sent it. */
  firstPrompt?: string | undefined;
}

/** The agents of one conversation, as far as its transcript has been written. The root has no id. */
export class Agents {
  readonly #agents = new Map<string | undefined, Agent>();
  /** The root has been compacted since the user's last prompt. */
  isNewlyCompacted = false;

  constructor(transcript: string) {
    for (const { bytes } of existsSync(transcript) ? linesOf(transcript) : []) {
      if (!bytes || !CLUES.some((clue) => bytes.includes(clue))) continue;
      for (const record of recordsOn(bytes).records) this.#take(read(RECORD, record));
    }
  }

  #take({ type, agentId, data }: TranscriptRecord): void {
    const agent = this.#agents.getOrInsert(agentId, {});
    if (type === "subagent.started") {
      const { agentName, agentDescription: description, parentId, model } = data;
      Object.assign(agent, { type: agentName, description, parentId, model, state: "running" });
    } else if (type === "subagent.completed") agent.state = "done";
    else if (type === "subagent.failed") agent.state = "dead";
    else if (type === "subagent.selected" || type === "subagent.deselected") agent.tools = data.tools;
    else if (type === "session.usage_record") agent.usage = data.usage;
    else if (type === "user.message") agent.firstPrompt ??= data.transformedContent;
    agent.provider = data.providerId ?? agent.provider;
    if (agentId === undefined && (type === "user.message" || data.summaryContent))
      this.isNewlyCompacted = type !== "user.message";
  }

  get(id: string | undefined): Agent {
    return this.#agents.get(id) ?? {};
  }

  deadChildrenOf(parentId: string | undefined): (Agent & { id: string })[] {
    return this.#childrenOf(parentId).filter(({ state }) => state === "dead");
  }

  /**
   * Returns the tokens that a brief may take, which leave a subagent half of its room for its work. The task counts
   * twice, since it is repeated after a long brief.
   */
  roomForBrief(id: string, task: string): number {
    const { model, parentId } = this.get(id);
    const { maxPromptTokens = Infinity, toolTokenCount = TOOL_TOKENS } = this.get(parentId).usage ?? {};
    const ofSameModel = this.#agents.values().find(({ usage }) => model && usage?.model === model)?.usage;
    const limit = ofSameModel?.maxPromptTokens ?? Math.min(maxPromptTokens, SMALL_PROMPT_TOKENS);
    const free = (limit - SYSTEM_TOKENS - toolTokenCount) / REAL_PER_ESTIMATED - 2 * countTokens(task);
    return Math.max(0, Math.floor(free / 2));
  }

  /** Returns the room that a subagent's parent has left, if its model's limit is on record. */
  roomForReport(id: string): Room | undefined {
    const { parentId, state } = this.get(id);
    const { maxPromptTokens, inputTokens = 0 } = this.get(parentId).usage ?? {};
    if (maxPromptTokens === undefined || state === undefined) return undefined;
    const sharers = this.#childrenOf(parentId).filter(
      (child) => child.state === "running" || child.id === id,
    );
    return {
      tokens: maxPromptTokens * COMPACTED_AT - inputTokens,
      sharedBy: sharers.map((child) => child.id),
    };
  }

  #childrenOf(parentId: string | undefined): (Agent & { id: string })[] {
    return [...this.#agents].flatMap(([id, agent]) =>
      id && agent.parentId === parentId ? { ...agent, id } : [],
    );
  }
}
