import { ownBudgetOf } from "../config/task-budget.ts";
import { isOneJsonValue } from "../report/budget.ts";
import { countTokens } from "../system/text.ts";
import {
  ARRIVAL_WAYS,
  type ArrivalWay,
  type AuditedTranscripts,
  type Mark,
  type SeenCall,
  type SeenReport,
  type TranscriptFile,
  type Unreadable,
  unreadable,
} from "./transcripts.ts";

export interface FoundReport extends Held {
  transcript: string;
  time: number | undefined;
  cwd: string;
  route: ArrivalWay;
  agentId: string;
  agentType: string;
  tokens: number;
  isJson: boolean;
  /** The budget that its task names. It is filled in at the end of the transcript, where the calls are known. */
  ownBudget?: number | undefined;
}

export interface FoundCall extends Pick<SeenCall, "callId" | "agentId" | "hasContract" | "isUnanswered"> {
  agentType: string;
  time: number | undefined;
}

/** Is shown the text of each call and report once, under a key that is a hash. */
export interface TextCollector {
  call(key: number, call: FoundCall, seen: SeenCall): void;
  report(key: number, report: FoundReport, texts: ReportTexts): void;
}

export interface ReportTexts {
  text: string;
  /** What the report answers. It is filled in at the end of the transcript, where the calls are known. */
  answered: { task: string };
}

type Answered = ReportTexts["answered"];

export interface Survey {
  reports: FoundReport[];
  delegations: FoundCall[];
  unreadable: Unreadable[];
  /** The files that have lines which are damaged or too long, with how many. */
  skippedLines: { path: string; count: number }[];
}

/** Finds each delegation and each report once, however many of the files repeat it. Keeps sizes, never text. */
export function surveyTranscripts(
  transcripts: AuditedTranscripts,
  files: readonly TranscriptFile[],
  { onRead, collector }: { onRead(bytes: number): void; collector: TextCollector },
): Survey {
  const surveyor = new Surveyor(transcripts, collector);
  let done = 0;
  for (const { path, bytes } of files) {
    surveyor.read(path, (offset) => onRead(done + offset));
    done += bytes;
  }
  return surveyor.finish();
}

class Surveyor {
  readonly #survey: Survey = { reports: [], delegations: [], unreadable: [], skippedLines: [] };
  readonly #reports = new Map<number, FoundReport>();
  readonly #delegations = new Set<number>();
  readonly #requests = new Set<number>();
  readonly #withContract = new Set<string>();
  readonly #typeOfAgent = new Map<string, string>();
  readonly #transcripts: AuditedTranscripts;
  readonly #collector: TextCollector;

  constructor(transcripts: AuditedTranscripts, collector: TextCollector) {
    this.#collector = collector;
    this.#transcripts = transcripts;
  }

  read(path: string, progress: (offset: number) => void): void {
    const [main, side] = [new ReReads(this.#requests), new ReReads(this.#requests)];
    const context = (isOfSubagent: boolean): ReReads => (isOfSubagent ? side : main);
    const arrivals: { report: FoundReport; callId: string | undefined; answered: Answered }[] = [];
    const calls = new Map<string, SeenCall>();
    try {
      const count = this.#transcripts.scan(path, {
        progress,
        request: (id, isOfSubagent) => context(isOfSubagent).request(id),
        compaction: (isOfSubagent) => context(isOfSubagent).close(),
        contract: (agentId) => this.#withContract.add(agentId),
        report: (routed, mark) => {
          const answered = { task: "" };
          const report = this.#report(routed, mark, { transcript: path, answered });
          context(mark.isOfSubagent).arrive(report);
          arrivals.push({ report, callId: routed.callId, answered });
        },
        delegation: (delegation, mark) => {
          for (const id of [delegation.agentId, delegation.callId]) if (id) calls.set(id, delegation);
          this.#addDelegation(delegation, mark);
        },
      });
      if (count > 0) this.#survey.skippedLines.push({ path, count });
    } catch (error) {
      this.#survey.unreadable.push(unreadable(path, error));
    }
    const reportedOn = new Set<SeenCall>();
    for (const { report, callId = "", answered } of arrivals) {
      const call = calls.get(callId) ?? calls.get(report.agentId);
      report.agentType ||= call?.agentType ?? "";
      answered.task = call?.task ?? "";
      // A task's budget ends with its run, so it does not hold for what a resumed agent reports.
      if (call === undefined || reportedOn.has(call)) continue;
      report.ownBudget ??= ownBudgetOf(call.task);
      if (report.route !== "message") reportedOn.add(call);
    }
    main.close();
    side.close();
  }

  /** Joins each report and contract to its call, since they may lie in different files. */
  finish(): Survey {
    const { reports, delegations } = this.#survey;
    for (const report of reports) report.agentType ||= this.#typeOfAgent.get(report.agentId) ?? "unknown";
    for (const delegation of delegations)
      delegation.hasContract ||= this.#withContract.has(delegation.agentId);
    // A conversation that was resumed repeats the call, and this time may have its result.
    const answered = new Set(delegations.flatMap(({ callId, isUnanswered }) => (isUnanswered ? [] : callId)));
    this.#survey.delegations = delegations.filter(
      ({ callId, isUnanswered }) => !isUnanswered || !answered.has(callId),
    );
    return this.#survey;
  }

  #report(
    routed: SeenReport & { text: string },
    mark: Mark,
    { transcript, answered }: { transcript: string; answered: Answered },
  ): FoundReport {
    const { route, agentId, callId, text } = routed;
    const words = hashOf(text.trim());
    const keys = copyKeys(mark, hashOf(agentId, callId, words));
    // A parent can fetch a report again and again, before or after it comes by itself.
    const twins = (route === "taskOutput" ? ARRIVAL_WAYS : ["taskOutput"]).map((other) =>
      hashOf(agentId, other, words),
    );
    const known = [...keys, ...twins].map((key) => this.#reports.get(key)).find(Boolean);
    const { reports } = this.#survey;
    const report = known ?? {
      id: reports.length,
      transcript,
      time: mark.time,
      cwd: mark.cwd,
      route,
      agentId,
      agentType: "",
      tokens: countTokens(text),
      isJson: isOneJsonValue(text),
      laterRequests: 0,
    };
    if (!known) {
      reports.push(report);
      this.#collector.report(keys[0] ?? 0, report, { text, answered });
    }
    for (const key of [...keys, hashOf(agentId, route, words)]) this.#reports.set(key, report);
    return report;
  }

  #addDelegation(delegation: SeenCall, mark: Mark): void {
    const { agentId, agentType, callId, hasContract, isUnanswered } = delegation;
    if (agentId && agentType) this.#typeOfAgent.set(agentId, agentType);
    const keys = copyKeys(mark, hashOf(agentId, callId));
    if (!keys.some((key) => this.#delegations.has(key))) {
      const call = {
        callId,
        agentId,
        agentType: agentType ?? "unknown",
        hasContract,
        isUnanswered,
        time: mark.time,
      };
      this.#survey.delegations.push(call);
      this.#collector.call(keys[0] ?? 0, call, delegation);
    }
    for (const key of keys) this.#delegations.add(key);
  }
}

/** Returns the keys under which a copy of this record would be found: its content with its id, and with its time. */
function copyKeys({ uuid, time }: Mark, content: number): number[] {
  const marks = [uuid, time].filter(Boolean);
  return (marks.length > 0 ? marks : [""]).map((mark) => hashOf(content, mark));
}

/** A report in a parent's context. */
interface Held {
  id: number;
  laterRequests: number;
}

/** Counts, for each report in one model's context, the requests that are made while it is there. */
class ReReads {
  readonly #counted: Set<number>;
  readonly #held = new Map<Held, number>();
  #requests = 0;
  #lastId = "";

  /** `counted` is shared by all files, since a resumed conversation repeats the requests of another. */
  constructor(counted: Set<number>) {
    this.#counted = counted;
  }

  arrive(report: Held): void {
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
