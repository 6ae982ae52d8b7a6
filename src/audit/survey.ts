// Finds each delegation and each report in some transcripts once, however many of them repeat it.

import {
  ARRIVAL_WAYS,
  type ArrivalWay,
  type Arrived,
  type Asked,
  type Item,
  type Mark,
  type Started,
} from "../conversation/item.ts";
import {
  type TranscriptFile,
  type Transcripts,
  type Unreadable,
  unreadable,
} from "../conversation/transcripts.ts";
import { type Measure, measure, ownBudgetOf } from "../report/decide.ts";
import { CONTRACT_MARK } from "../report/wording.ts";

export interface FoundReport {
  id: number;
  transcript: string;
  time: number | undefined;
  cwd: string;
  route: ArrivalWay;
  agentId: string;
  agentType: string;
  tokens: number;
  size: Measure;
  /** The requests that its parent made while it was in that context. */
  laterRequests: number;
  /** The budget that its task names. */
  ownBudget?: number | undefined;
}

export interface FoundCall {
  /** A hash, by which a fair sample is the same on every run. */
  key: number;
  transcript: string;
  position: number;
  time: number | undefined;
  callId: string;
  agentId: string;
  agentType: string;
  /** Undefined if the transcript holds only its result. */
  asked: Asked | undefined;
  hasContract: boolean;
  /** The transcript ends before its result. It would have had a brief, but is not counted as a delegation. */
  isUnanswered: boolean;
}

/** The requests that an agent made. */
interface Work {
  requests: number;
  /** Their input, as the API counted it. */
  inputTokens: number;
}

export interface Survey {
  reports: FoundReport[];
  delegations: FoundCall[];
  /** The work of each subagent whose own transcript was read, by that transcript's path. */
  work: Map<string, Work>;
  unreadable: Unreadable[];
  /** The files that have lines which are damaged or too long, with how many. */
  skippedLines: { path: string; count: number }[];
}

/** `onRead` is told how many bytes of the files have been read. */
export function surveyTranscripts(
  transcripts: Transcripts,
  files: readonly TranscriptFile[],
  onRead: (bytes: number) => void,
): Survey {
  const surveyor = new Surveyor(transcripts);
  let done = 0;
  for (const { path, bytes } of files) {
    surveyor.read(path, (position) => onRead(done + Math.min(bytes, position)));
    done += bytes;
  }
  return surveyor.finish();
}

/** What one transcript shows of a call that starts a subagent. */
interface SeenCall {
  asked?: Asked | undefined;
  started?: Started | undefined;
  /** Where the call stands, and where its result does once it has one. */
  position: number;
  mark: Mark;
}

class Surveyor {
  readonly #survey: Survey = {
    reports: [],
    delegations: [],
    work: new Map(),
    unreadable: [],
    skippedLines: [],
  };
  readonly #reports = new Map<number, FoundReport>();
  readonly #delegations = new Set<number>();
  readonly #requests = new Set<number>();
  readonly #withContract = new Set<string>();
  readonly #transcripts: Transcripts;

  constructor(transcripts: Transcripts) {
    this.#transcripts = transcripts;
  }

  read(path: string, progress: (position: number) => void): void {
    const [main, side] = [new ReReads(this.#requests), new ReReads(this.#requests)];
    const calls = new Map<string, SeenCall>();
    const arrivals: { report: FoundReport; callId: string | undefined }[] = [];
    const inputs = new Map<string, number>();
    let skipped = 0;
    const take = (item: Item): void => {
      const { mark } = item;
      const context = mark.isOfSubagent ? side : main;
      if (item.kind === "compaction") context.close();
      else if (item.kind === "contract") this.#withContract.add(item.agentId);
      else if (item.kind === "gap")
        skipped += Number(item.reason === "damaged" || item.reason === "overlong");
      else if (item.kind === "call" && item.spawn && !calls.get(item.callId)?.asked)
        calls.set(item.callId, { asked: item.spawn, position: mark.position, mark });
      else if (item.kind === "result") {
        const call = calls.get(item.callId);
        if (item.started)
          calls.set(item.callId, { position: mark.position, ...call, started: item.started, mark });
        else if (!call?.started) calls.delete(item.callId);
      } else if (item.kind === "request") {
        context.request(item.id);
        if (item.usage && !mark.isOfSubagent)
          inputs.set(item.id, item.usage.freshTokens + item.usage.cachedTokens);
      } else if (item.kind === "report" && item.arrived) {
        const report = this.#report({ ...item.arrived, text: item.text }, mark, path);
        context.arrive(report);
        arrivals.push({ report, callId: item.arrived.callId });
      }
    };
    try {
      for (const item of this.#transcripts.read(path, { isOwn: true })) {
        progress(item.mark.position);
        take(item);
      }
      const inputTokens = inputs.values().reduce((sum, tokens) => sum + tokens, 0);
      if (inputTokens > 0 && this.#transcripts.ownerOf(path).subagent)
        this.#survey.work.set(path, { requests: inputs.size, inputTokens });
      if (skipped > 0) this.#survey.skippedLines.push({ path, count: skipped });
    } catch (error) {
      this.#survey.unreadable.push(unreadable(path, error));
    }
    main.close();
    side.close();
    this.#join(
      arrivals,
      [...calls].map(([callId, call]) => this.#call(callId, call, path)),
    );
  }

  /** Joins each report and contract to its call, since they may lie in different files. */
  finish(): Survey {
    const { reports, delegations } = this.#survey;
    const types = new Map(
      delegations.flatMap(({ agentId, agentType }) =>
        agentId && agentType !== "unknown" ? [[agentId, agentType]] : [],
      ),
    );
    for (const report of reports) report.agentType ||= types.get(report.agentId) ?? "unknown";
    for (const call of delegations) call.hasContract ||= this.#withContract.has(call.agentId);
    // A conversation that was resumed repeats the call, and this time may have its result.
    const answered = new Set(delegations.flatMap(({ callId, isUnanswered }) => (isUnanswered ? [] : callId)));
    return {
      ...this.#survey,
      delegations: delegations.filter(({ callId, isUnanswered }) => !isUnanswered || !answered.has(callId)),
    };
  }

  /** Gives the reports of one transcript what its calls say of them. */
  #join(
    arrivals: readonly { report: FoundReport; callId: string | undefined }[],
    calls: readonly FoundCall[],
  ): void {
    const byId = new Map(
      calls.flatMap((call) => [call.agentId, call.callId].filter(Boolean).map((id) => [id, call] as const)),
    );
    const reportedOn = new Set<FoundCall>();
    for (const { report, callId = "" } of arrivals) {
      const call = byId.get(callId) ?? byId.get(report.agentId);
      if (call && call.agentType !== "unknown") report.agentType ||= call.agentType;
      // A task's budget ends with its run, so it does not hold for what a resumed agent reports.
      if (call === undefined || reportedOn.has(call)) continue;
      report.ownBudget ??= ownBudgetOf(call.asked?.task ?? "");
      if (report.route !== "message") reportedOn.add(call);
    }
  }

  #report(
    { way, agentId, callId, text }: Arrived & { text: string },
    mark: Mark,
    transcript: string,
  ): FoundReport {
    const words = hashOf(text.trim());
    const keys = copyKeys(mark, hashOf(agentId, callId, words));
    // A parent can fetch a report again and again, before or after it comes by itself.
    const twins = (way === "taskOutput" ? ARRIVAL_WAYS : ["taskOutput"]).map((other) =>
      hashOf(agentId, other, words),
    );
    let report = [...keys, ...twins].map((key) => this.#reports.get(key)).find(Boolean);
    if (report === undefined) {
      const { reports } = this.#survey;
      const size = measure(text, { countsPlainly: false });
      const found = {
        transcript,
        time: mark.time,
        cwd: mark.cwd ?? "",
        route: way,
        agentId: detached(agentId),
      };
      report = { id: reports.length, ...found, agentType: "", tokens: size.tokens, size, laterRequests: 0 };
      reports.push(report);
    }
    for (const key of [...keys, hashOf(agentId, way, words)]) this.#reports.set(key, report);
    return report;
  }

  #call(callId: string, { asked, started, position, mark }: SeenCall, transcript: string): FoundCall {
    const agentId = detached(started?.agentId ?? "");
    // An agent is started once, so its id marks a copy even where a fork gave the record a new time.
    const keys = copyKeys(agentId ? {} : mark, hashOf(agentId, callId));
    const call = {
      key: keys[0] ?? 0,
      transcript,
      position,
      time: mark.time,
      callId,
      agentId,
      agentType: started?.agentType ?? asked?.agentType ?? "unknown",
      asked,
      hasContract: [started?.prompt, asked?.task].some((text) => text?.includes(CONTRACT_MARK)),
      isUnanswered: started === undefined,
    };
    if (!keys.some((key) => this.#delegations.has(key))) this.#survey.delegations.push(call);
    for (const key of keys) this.#delegations.add(key);
    return call;
  }
}

/** Returns the keys under which a copy of this record would be found: its content with its id, and with its time. */
function copyKeys({ id, time }: Partial<Mark>, content: number): number[] {
  const marks = [id, time].filter(Boolean);
  return (marks.length > 0 ? marks : [""]).map((mark) => hashOf(content, mark));
}

/** A slice keeps the whole of its source in memory, and ids outlive the report that they were cut from. */
function detached(slice: string): string {
  return Buffer.from(slice).toString();
}

/** Counts, for each report in one model's context, the requests that are made while it is there. */
class ReReads {
  readonly #counted: Set<number>;
  readonly #held = new Map<FoundReport, number>();
  #requests = 0;
  #lastId = "";

  /** `counted` is shared by all files, since a resumed conversation repeats the requests of another. */
  constructor(counted: Set<number>) {
    this.#counted = counted;
  }

  arrive(report: FoundReport): void {
    if (!this.#held.has(report)) this.#held.set(report, this.#requests);
  }

  request(id: string): void {
    // A result can be written between two records of the answer that asked for it.
    if (id === this.#lastId) return;
    this.#lastId = id;
    const [first] = this.#held.keys();
    if (first === undefined) return;
    const key = hashOf(first.id, id);
    if (!this.#counted.has(key)) this.#requests++;
    this.#counted.add(key);
  }

  /** The context was compacted, or the conversation ends. */
  close(): void {
    for (const [report, before] of this.#held) report.laterRequests += this.#requests - before;
    this.#held.clear();
  }
}

/** 53 bits that stand for `parts`, so that millions can be remembered without keeping their text. */
function hashOf(...parts: (string | number | undefined)[]): number {
  return Number(BigInt(Bun.hash(parts.join("\0"))) >> 11n);
}
