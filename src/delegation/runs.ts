// The only code that knows the names of a run's marker files. docs/architecture.md draws a run's states.

import { join } from "node:path";
import type { AgentSettings, Thresholds } from "../config/settings.ts";
import { asNumber, asString } from "../system/json.ts";
import { safeName } from "../system/text.ts";
import type { Session, Subagent } from "./events.ts";
import { type Claim, MarkerFiles } from "./marker-files.ts";

/** What a subagent was told about its report when its run started. */
export interface Terms extends Thresholds {
  /** False if its report is not held to a budget. */
  reports: boolean;
  /** What happens to a long report. It is `digest` only where the host can replace one. */
  overflow: AgentSettings["overflow"];
  /** Sizes are a quarter of the length in every script, as under `agent-return.json`. */
  countsPlainly: boolean;
}

/** A run's record of the report that was saved in it. */
export interface KeptReport {
  path: string;
  tokens: number;
  agentType: string;
  /** The call that waits for it. */
  callId: string | undefined;
  /** The subagent that delegated, if the root conversation did not. */
  parentId: string | undefined;
  /** The host raises no event when this report arrives. */
  arrivesUnseen?: boolean;
}

/** What can happen to a run, each at most once. */
type Milestone =
  "started" | "reported" | "handed-back" | "sent-back" | "waited" | "answered" | "announced" | "mentioned";

/** The folders under the data folder that hold a folder for each conversation, and one for each agent. */
export const STATE_FOLDERS = { sessions: "state", agents: "runs" } as const;

const BRIEF_FOLDER = "brief-folder";

/** The state that outlives one hook. An agent's part is kept under its own id, because it can outlive its conversation. */
export class Runs {
  readonly #dataDir: string;
  readonly #sessionId: string;
  readonly #sessionFolders: readonly string[];
  readonly #session: MarkerFiles;

  constructor(dataDir: string, { id, folder }: Pick<Session, "id" | "folder">) {
    this.#dataDir = dataDir;
    this.#sessionId = id;
    const home = join(dataDir, STATE_FOLDERS.sessions, safeName(id));
    this.#sessionFolders = folder ? [home, join(folder, "state")] : [home];
    this.#session = new MarkerFiles(this.#sessionFolders.map((folder) => ({ folder, prefix: "" })));
  }

  /** Returns false if a hook of this conversation has been here with the same `facts`. */
  isFirst(...facts: unknown[]): boolean {
    return this.#session.isFirst(facts);
  }

  /**
   * Opens a run on the `offered` terms. If the agent's current run is not over, this is its start seen twice or the
   * end of a wait, and that run goes on with the terms that it has. Where the host names the `turn`, that decides.
   */
  start(agentId: string, offered: Terms, turn?: string): { run: Run; terms: Terms; isResumed: boolean } {
    const current = this.current(agentId);
    const next = this.#run(agentId, current.number + 1);
    const goesOn = current.wasSeenStarting && (turn === undefined ? !current.isOver : current.takeTurn(turn));
    const run = goesOn ? current : next;
    const terms = run.open(offered);
    if (turn !== undefined) run.takeTurn(turn);
    return { run, terms, isResumed: run.number > 1 || run.hasWaited };
  }

  /** Returns the run of an agent's `turn`. A turn that began with no start opens a run on the terms that follow from the last. */
  ofTurn(agentId: string, turn: string, termsAfter: (last: Run) => Terms): Run {
    const current = this.current(agentId);
    return current.takeTurn(turn) ? current : this.start(agentId, termsAfter(current), turn).run;
  }

  current(agentId: string): Run {
    return this.all(agentId).at(-1) ?? this.#run(agentId, 0);
  }

  /** Lists every run of an agent, oldest first. */
  all(agentId: string): Run[] {
    const runs = [this.#run(agentId, 0)];
    for (let run = this.#run(agentId, 1); run.exists; run = this.#run(agentId, run.number + 1))
      runs.push(run);
    return runs;
  }

  /** Lists the runs that saved a report in this conversation. */
  savedInSession(): Run[] {
    return [...new Set(this.#session.names().map((name) => name.replace(/\.saved$/, ".listed")))].flatMap(
      (name) => {
        const [, agentId, number] = /^(.+)\.(\d+)\.listed$/.exec(name) ?? [];
        return agentId === undefined ? [] : this.#run(agentId, Number(number));
      },
    );
  }

  /** Lists the agents that a subagent delegated to, and of which it may have to be told something. */
  childrenOf(parentId: string): string[] {
    const listed = this.#agent(parentId)
      .names()
      .flatMap((name) => /^child-(.+)$/.exec(name)?.[1] ?? []);
    // Version 1 kept no list, and named the parent in each child's records.
    const named = this.#session.names().flatMap((name) => {
      const agentId = /^([^.]+)\.(?:\d+\.saved|missed)$/.exec(name)?.[1];
      return agentId !== undefined && this.#session.read(name)?.parentAgentId === parentId ? agentId : [];
    });
    return [...new Set([...listed, ...named])];
  }

  markInBackground(agentId: string): void {
    this.#agent(agentId).claim("background");
  }

  isInBackground(agentId: string): boolean {
    return this.#agent(agentId).has("background");
  }

  /** Fixes the time in the name of an agent's next report folder, and returns whether that could be recorded. */
  promiseReportTime(agentId: string, time: number): boolean {
    return this.#agent(agentId).write("report-time", { time });
  }

  promisedReportTime(agentId: string): number | undefined {
    return asNumber(this.#agent(agentId).read("report-time")?.time);
  }

  /** Records that a task in this conversation names its own report budget, so that each agent's task is worth a look. */
  noteOwnBudget(): void {
    this.#session.claim("own-budget");
  }

  hasOwnBudgets(): boolean {
    return this.#session.has("own-budget");
  }

  /** Records where this conversation's briefs are, so that they are swept with its state. */
  rememberBriefFolder(path: string): void {
    this.#session.write(BRIEF_FOLDER, { path });
  }

  briefFolder(): string | undefined {
    return asString(this.#session.read(BRIEF_FOLDER)?.path);
  }

  /** Records that a call was given a brief, to be looked for when its subagent stops. */
  expectBrief(callId: string, parts: number): void {
    this.#session.write(`${safeName(callId)}.briefed`, { parts });
  }

  /** Returns the number of parts in a call's brief, if it has one that has not been looked for yet. */
  uncheckedBrief(callId: string): number | undefined {
    const name = safeName(callId);
    const parts = asNumber(this.#session.read(`${name}.briefed`)?.parts);
    return parts === undefined || this.#session.has(`${name}.checked`) ? undefined : parts;
  }

  /** Records whether a call's brief reached its agent. Returns false if another hook has done so. */
  settleBrief(callId: string, agent: Subagent, arrived: boolean): boolean {
    if (this.#session.claim(`${safeName(callId)}.checked`) !== "won") return false;
    if (!arrived) {
      this.#listChild(agent.parentId, agent.id);
      this.#agent(agent.id).write("missed", { agentType: agent.type });
    }
    return true;
  }

  /** Returns the type of an agent that worked without its brief, the first time that it is asked. */
  takeMissedBrief(agentId: string): string | undefined {
    const files = this.#agent(agentId);
    const missed = files.read("missed");
    return missed && files.claim("missed-told") !== "lost" ? (asString(missed.agentType) ?? "") : undefined;
  }

  #run(agentId: string, number: number): Run {
    const list = (parentId: string | undefined): void => {
      this.#session.claim(`${safeName(agentId)}.${number}.listed`);
      this.#listChild(parentId, agentId);
    };
    return new Run({ agentId, number }, this.#agent(agentId), list);
  }

  #listChild(parentId: string | undefined, childId: string): void {
    if (parentId !== undefined) this.#agent(parentId).claim(`child-${safeName(childId)}`);
  }

  /** Returns an agent's markers. The conversation's folders stand in when the agent's own cannot be written, and hold what version 1 stored. */
  #agent(agentId: string): MarkerFiles {
    const own = join(this.#dataDir, STATE_FOLDERS.agents, safeName(agentId || this.#sessionId));
    const prefix = `${safeName(agentId)}.`;
    return new MarkerFiles([
      { folder: own, prefix: "" },
      ...this.#sessionFolders.map((folder) => ({ folder, prefix })),
    ]);
  }
}

/** One run of a subagent, from its start or resumption to the arrival of its report. */
export class Run {
  readonly agentId: string;
  /** Counts from 1. Run 0 stands for an agent that subrief did not see start. */
  readonly number: number;
  readonly #files: MarkerFiles;
  readonly #list: (parentId: string | undefined) => void;

  /** `list` enters the run where its conversation and its parent will look for saved reports. */
  constructor(
    { agentId, number }: Pick<Run, "agentId" | "number">,
    files: MarkerFiles,
    list: (parentId: string | undefined) => void,
  ) {
    this.agentId = agentId;
    this.number = number;
    this.#files = files;
    this.#list = list;
  }

  get exists(): boolean {
    return this.#has("started");
  }

  get wasSeenStarting(): boolean {
    return this.number > 0;
  }

  get hasWaited(): boolean {
    return this.#has("waited");
  }

  get hasHandedBack(): boolean {
    return this.#has("handed-back");
  }

  get wasSentBack(): boolean {
    return this.#has("sent-back");
  }

  get hasAnswered(): boolean {
    return this.#has("answered");
  }

  /** A run ends with its report, unless it was sent back and waits for a child: then its next answer is still owed. */
  get isOver(): boolean {
    if (!this.#has("reported")) return false;
    return !(this.wasSentBack && this.hasWaited) || this.hasAnswered || this.#has("announced");
  }

  /** Returns false if a hook has been at this run with the same `facts`. */
  isFirst(...facts: unknown[]): boolean {
    return this.#files.isFirst([this.number, ...facts]);
  }

  /** Stores the `offered` terms unless the run has some, and returns those that hold. */
  open(offered: Terms): Terms {
    const isOpen = this.#files.claim(this.#name("started"), offered) === "lost";
    return (isOpen && this.terms()) || offered;
  }

  /** Ties the run to one of its agent's turns. Returns false if it belongs to another. */
  takeTurn(turn: string): boolean {
    const name = this.#name("turn");
    return this.#files.claim(name, { turn }) !== "lost" || (this.#files.read(name)?.turn ?? turn) === turn;
  }

  terms(): Terms | undefined {
    const record = this.wasSeenStarting ? this.#files.read(this.#name("started")) : undefined;
    const [passTokens, fileTokens] = [asNumber(record?.passTokens), asNumber(record?.fileTokens)];
    if (passTokens === undefined || fileTokens === undefined) return undefined;
    const overflow = record?.overflow === "digest" ? "digest" : "send-back";
    const [reports, countsPlainly] = [record?.reports === true, record?.countsPlainly === true];
    return { reports, passTokens, fileTokens, overflow, countsPlainly };
  }

  /** Records that the agent has stopped or handed back, so that its next start opens a new run. */
  stop(how: "finished" | "handed-back" | "waited" = "finished"): void {
    this.#claim("reported");
    if (how !== "finished") this.#claim(how);
  }

  /** Takes the run's one chance to send a saved report back. Only `won` permits it. */
  sendBack(kept: KeptReport): Claim {
    const claim = this.#claim("sent-back");
    return claim !== "won" || this.keep(kept) ? claim : "unwritable";
  }

  /** Records a saved report of which the parent has yet to be told, and returns whether that could be done. */
  keep({ callId: toolUseId, parentId: parentAgentId, ...rest }: KeptReport): boolean {
    this.#list(parentAgentId);
    return this.#files.write(this.#name("saved"), { ...rest, toolUseId, parentAgentId });
  }

  /** Records that the agent has answered again after it was sent back. */
  answer(): void {
    this.#claim("answered");
  }

  /** Takes the task of telling the parent where the report is. Returns false if that has been done. */
  announce(): boolean {
    return this.#claim("announced") !== "lost";
  }

  /** Returns the saved report, if the parent has not heard of it in any way. */
  untoldReport(): KeptReport | undefined {
    return this.#has("announced") || this.#has("mentioned") ? undefined : this.keptReport();
  }

  /** Takes the task of naming the saved report before it is known to have arrived. It can still be announced later. */
  mention(): boolean {
    return this.#claim("mentioned") === "won";
  }

  keptReport(): KeptReport | undefined {
    const record = this.#files.read(this.#name("saved"));
    const [path, tokens] = [asString(record?.path), asNumber(record?.tokens)];
    if (path === undefined || tokens === undefined) return undefined;
    const [callId, parentId] = [asString(record?.toolUseId), asString(record?.parentAgentId)];
    return {
      path,
      tokens,
      agentType: asString(record?.agentType) ?? "",
      callId,
      parentId,
      arrivesUnseen: record?.arrivesUnseen === true,
    };
  }

  #has(milestone: Milestone): boolean {
    return this.#files.has(this.#name(milestone));
  }

  #claim(milestone: Milestone): Claim {
    return this.#files.claim(this.#name(milestone));
  }

  #name(suffix: Milestone | "saved" | "turn"): string {
    return `${this.number}.${suffix}`;
  }
}
