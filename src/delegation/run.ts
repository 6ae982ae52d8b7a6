// One run of a subagent, from its start or resumption to the arrival of its report, as its agent's log shows it.

import * as v from "valibot";
import { OVERFLOWS } from "../config/settings.ts";
import type { Terms } from "../report/decide.ts";
import type { Log } from "./log.ts";

const STARTED = v.object({
  run: v.number(),
  agentType: v.string(),
  turn: v.optional(v.string()),
  terms: v.object({
    reports: v.boolean(),
    passTokens: v.number(),
    fileTokens: v.number(),
    overflow: v.picklist(OVERFLOWS),
    countsPlainly: v.boolean(),
  }),
});

/** What a run began with. `turn` is the host's name for its task, if the host has one. */
type Opening = Omit<v.InferOutput<typeof STARTED>, "run" | "terms"> & { terms: Terms };

/** What can happen to a run, each at most once. */
type Milestone = "stopped" | "handed-back" | "paused" | "answered" | "arrived";

const SENT_BACK = ".sent-back";

export class Run {
  /** Counts from 1. Run 0 stands for an agent that subrief did not see start. */
  readonly number: number;
  readonly log: Log;

  constructor(log: Log, number: number) {
    this.log = log;
    this.number = number;
  }

  /** Returns an agent's latest run. */
  static current(log: Log): Run {
    const started = log.all("started", STARTED).map(({ run }) => run);
    return new Run(log, Math.max(0, ...started, ...Run.sentBack(log).map(({ number }) => number)));
  }

  /** Lists the runs of an agent in which its report was sent back. */
  static sentBack(log: Log): Run[] {
    const markers = log.markers().filter((name) => name.endsWith(SENT_BACK));
    return markers.map((name) => new Run(log, Number.parseInt(name, 10) || 0));
  }

  /**
   * Opens a run. If the agent's current run is not over, this is its start seen twice or the end of a pause, and that
   * run goes on with the terms that it has. Where the host names the turn, that decides.
   */
  static start(log: Log, opening: Opening): Run {
    const current = Run.current(log);
    const { turn } = opening;
    if (current.number > 0 && (turn === undefined ? !current.#isOver() : current.isOfTurn(turn)))
      return current;
    log.add("started", { ...opening, run: current.number + 1 });
    return new Run(log, current.number + 1);
  }

  /** What the run was told as it started. Of two hooks that opened it at once, the first one's record holds. */
  get opening(): Opening | undefined {
    return this.log.all("started", STARTED).find(({ run }) => run === this.number);
  }

  get wasSentBack(): boolean {
    return this.log.markers().includes(this.number + SENT_BACK);
  }

  isOfTurn(turn: string): boolean {
    return (this.opening?.turn ?? turn) === turn;
  }

  has(milestone: Milestone): boolean {
    return this.log.has(this.number, milestone);
  }

  /** Records a milestone. Returns false if the run had reached it before. */
  reach(milestone: Milestone): boolean {
    return this.isFirst(milestone);
  }

  /** Returns false if a hook has been at this run with the same `facts`. */
  isFirst(...facts: unknown[]): boolean {
    return this.log.claim(this.number, ...facts);
  }

  /** Takes the run's one chance to send its report back. Only `won` permits it. */
  takeSendBack(): ReturnType<Log["mark"]> {
    return this.log.mark(this.number + SENT_BACK);
  }

  /** A run ends when its agent stops, unless it was sent back and waits for a child: then its next answer is still owed. */
  #isOver(): boolean {
    if (this.has("arrived")) return true;
    return this.has("stopped") && !(this.wasSentBack && this.has("paused") && !this.has("answered"));
  }
}
