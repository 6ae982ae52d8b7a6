// What the plugin does under both versions of OpenCode: it follows each run, and carries facts to the executable.

import { resolve } from "node:path";
import type { Link } from "./link.ts";
import type { Answer, CallFacts, Fill, Messages, Payloads, Place, RunIds } from "./wire.ts";

const SAVED_REPORT = /full-report[-\d]*\.md|subrief\S* show /;

/** Why a report was left as it was. */
export const NOT_SEEN = "a tool, perhaps another plugin's, ran an agent that subrief did not see start";
export const NOT_PASSED_ON =
  "a tool, perhaps another plugin's, returned something other than its agent's report";

/** What each version shows of a session in its own way. */
export interface Sessions {
  parentOf(id: string): Promise<string | undefined>;
  historyOf(id: string): Promise<Messages>;
  fillOf(id: string): Promise<Fill>;
}

/** The latest run of a subagent. */
export interface Run {
  ids: RunIds;
  parentId: string;
  /** What its parent has yet to be told. */
  notes: string[];
  state: "working" | "sent-back" | "over";
  isBackground: boolean;
  isInterrupted?: boolean;
}

/** `Own` is what one version keeps of a run besides. */
export class Delegations<Own = unknown> {
  readonly runs = new Map<string | undefined, Run & Own>();
  /** The sessions that have been compacted, and have not heard from subrief since. */
  readonly compacted = new Set<string>();
  readonly #sessions: Sessions;
  readonly #link: Link;

  constructor(sessions: Sessions, link: Link) {
    this.#sessions = sessions;
    this.#link = link;
  }

  /** Opens a run, and returns what follows the subagent's task: its brief and its contract. */
  async start(
    { agentId, agentType, callId }: Omit<RunIds, keyof Place>,
    facts: CallFacts,
    run: Pick<Run, "parentId" | "isBackground"> & Own,
  ): Promise<string> {
    // A host may show no end of a run that was interrupted, and the executable would take this one for the same.
    const last = this.runs.get(agentId);
    if (last?.isInterrupted && last.state === "working") await this.offer(last, "", "stopped");
    const ids = { ...(await this.#placeOf(run.parentId)), agentId, agentType, callId };
    const { brief, notes = [] } = await this.#link.ask("TaskCall", { ...ids, ...facts });
    const { notes: contract = [] } = await this.#link.ask("TaskStart", ids);
    this.runs.set(agentId, { ...run, ids, notes: [...notes], state: "working" });
    return [brief, ...contract].filter(Boolean).join("\n\n");
  }

  /** Shows the executable a run's report. If the answer has `sendBack`, the run waits for a second one. */
  async offer(run: Run, report: string, status: Payloads["TaskReport"]["status"]): Promise<Answer> {
    const { ids, parentId, isBackground } = run;
    const canSendBack = run.state === "working" && !run.isInterrupted;
    const fill = await this.#fillOf(parentId).catch(() => undefined);
    run.state = "over";
    const history = await this.#sessions.historyOf(ids.agentId);
    const facts = { report, status, canSendBack, isBackground, fill };
    const answer = await this.#link.ask("TaskReport", { ...ids, ...history, ...facts });
    if (answer.sendBack === undefined || run.isInterrupted) return { report: answer.report };
    run.state = "sent-back";
    return answer;
  }

  /** Returns what an agent has yet to be told when a person writes to it. */
  async notesAtPrompt(sessionId: string): Promise<string> {
    const { notes = [] } = await this.#link.ask("UserPrompt", await this.#placeOf(sessionId));
    return [...notes, ...(await this.notesOnCompaction(sessionId))].join("\n\n");
  }

  /** Returns the list of saved reports, once after each compaction of a root conversation. */
  async notesOnCompaction(sessionId: string): Promise<readonly string[]> {
    if (!this.compacted.delete(sessionId) || (await this.#sessions.parentOf(sessionId))) return [];
    return (await this.#link.ask("Compacted", { sessionId })).notes ?? [];
  }

  /** Tells the executable of a call that may have shown an agent a saved report. */
  async countReading(
    { sessionId, callId, content }: Record<"sessionId" | "callId" | "content", string>,
    { path, command }: { path?: unknown; command?: unknown },
  ): Promise<void> {
    const named = path ?? command;
    if (typeof named !== "string" || !SAVED_REPORT.test(named)) return;
    const target = path ? { path: resolve(this.#link.directory, named) } : { command: named };
    await this.#link.ask("FileRead", { ...(await this.#placeOf(sessionId)), ...target, callId, content });
  }

  /** Adds the subagents that are at work to those whose reports the host's messages show to be on their way. */
  async #fillOf(sessionId: string): Promise<Fill> {
    const fill = await this.#sessions.fillOf(sessionId);
    const atWork = [...this.runs.values()].filter(
      (run) => run.parentId === sessionId && run.state === "working" && !run.isInterrupted,
    );
    return { ...fill, sharedBy: [...new Set([...fill.sharedBy, ...atWork.map(({ ids }) => ids.agentId)])] };
  }

  async #placeOf(id: string): Promise<Place> {
    const parentId = await this.#sessions.parentOf(id);
    return parentId ? { ...(await this.#placeOf(parentId)), callerId: id } : { sessionId: id };
  }
}

/** Adds the notes for a run's parent, the first time that there is a text to add them to. */
export function withNotes(text: string, run: Run | undefined): string {
  return [text, ...(run?.notes.splice(0) ?? [])].join("\n");
}

/** Returns how many tokens a context held after the answer with this usage. */
export function tokensIn(usage: {
  input: number;
  output: number;
  cache: { read: number; write: number };
}): number {
  return usage.input + usage.output + usage.cache.read + usage.cache.write;
}
