import { localDay } from "../system/text.ts";
import type { LedgerLine, LineOf } from "./entry.ts";
import { isReadByParent } from "./entry.ts";
import { readLedger } from "./files.ts";
import type { Counts, OpenReport, Place, Row, SavedEntry, Totals } from "./totals.ts";

/** All that some ledgers have ever recorded. */
export interface Sums {
  rows: Row[];
  saved: SavedEntry[];
  /** Those that are kept one by one, oldest first. */
  lines: LedgerLine[];
  skippedLines: number;
  damagedFiles: string[];
}

export function sumLedgers(ledgerDirs: readonly string[]): Sums {
  const ledgers = ledgerDirs.map(readLedger);
  const lines = ledgers.flatMap((ledger) => ledger.lines).sort((a, b) => Date.parse(a.ts) - Date.parse(b.ts));
  const openings = ledgers.map(({ totals }) => totals);
  const saved = lines.flatMap((line) =>
    (line.kind === "report" || line.kind === "arrival") && line.path ? { ...line, path: line.path } : [],
  );
  return {
    rows: rowsOf(lines, openings),
    saved: [...openings.flatMap((totals) => totals.saved), ...saved],
    lines,
    skippedLines: ledgers.reduce((sum, ledger) => sum + ledger.skippedLines + ledger.totals.skippedLines, 0),
    damagedFiles: ledgers.flatMap(({ damaged }) => damaged),
  };
}

/** Sums lines by day, agent type, project and host, on top of any opening balances. */
export function rowsOf(lines: readonly LedgerLine[], openings: readonly Totals[] = []): Row[] {
  const tally = new Tally(openings);
  for (const line of lines) tally.add(line);
  return [...tally.rows.values()];
}

const FATE_COUNTS = {
  passed: { passed: 1 },
  summarised: { summarised: 1 },
  digested: { digested: 1 },
  "marked-whole": { markedWhole: 1 },
  "sent-back": { sentBack: 1, unanswered: 1 },
  "let-through": { letThrough: 1 },
} as const;

class Tally {
  readonly rows = new Map<string, Row>();
  readonly #open: Map<string, OpenReport>;

  constructor(openings: readonly Totals[]) {
    for (const { counts, ...place } of openings.flatMap(({ rows }) => rows)) this.#count(place, counts);
    this.#open = new Map(openings.flatMap(({ runs }) => runs).map((report) => [report.id, report]));
  }

  add(line: LedgerLine): void {
    if (line.kind === "arrival") this.#addArrival(line);
    else if (line.kind !== "report") this.#count(placeOf(line), countsOf(line));
    else if (line.fate === "second") this.#addSecond(line);
    else this.#begin(line, line.fate, line.tokens);
  }

  /** Counts a new report. Until something shows otherwise, all of it counts as delivered. */
  #begin(line: LineOf<"report" | "arrival">, fate: keyof typeof FATE_COUNTS, tokens: number): OpenReport {
    const state = fate === "sent-back" ? "unanswered" : "let-through";
    const report: OpenReport = { id: reportKey(line), place: placeOf(line), tokens, state };
    const isReplaced = fate === "summarised" || fate === "digested";
    const deliveredTokens = (isReplaced ? line.deliveredTokens : undefined) ?? tokens;
    this.#count(report.place, { ...FATE_COUNTS[fate], firstTokens: tokens, deliveredTokens });
    if (fate === "passed") this.#open.delete(report.id);
    else if (!isReplaced) this.#open.set(report.id, report);
    return report;
  }

  #addSecond(line: LineOf<"report">): void {
    const report = this.#open.get(reportKey(line));
    this.#count(report?.place ?? placeOf(line), { secondTokens: line.tokens });
    if (report) this.#settle(report, line.tokens, line.tokens > line.passTokens);
  }

  #addArrival(line: LineOf<"arrival">): void {
    const { firstTokens, deliveredTokens, passTokens, replaced } = line;
    // A digest may replace a report that the guard never saw.
    const report =
      this.#open.get(reportKey(line)) ?? (replaced && this.#begin(line, "let-through", firstTokens));
    if (!report) return;
    this.#settle(report, deliveredTokens, replaced || deliveredTokens > passTokens);
    this.#count(report.place, { undelivered: Number(deliveredTokens === 0), replaced: Number(replaced) });
    this.#open.delete(report.id);
  }

  /** Puts newer knowledge of what a report delivered in place of what was counted for it. */
  #settle(report: OpenReport, tokens: number, isOver: boolean): void {
    const state = report.state === "let-through" ? report.state : isOver ? "over" : "within";
    this.#count(report.place, {
      deliveredTokens: tokens - report.tokens,
      unanswered: -Number(report.state === "unanswered"),
      stillOver: Number(state === "over") - Number(report.state === "over"),
    });
    Object.assign(report, { tokens, state });
  }

  #count(place: Place, changes: Partial<Counts>): void {
    const row = this.rows.get(keyOf(place)) ?? { ...place, counts: {} };
    this.rows.set(keyOf(place), row);
    for (const [name, change] of Object.entries(changes) as [keyof Counts, number][]) {
      if (change !== 0) row.counts[name] = (row.counts[name] ?? 0) + change;
    }
  }
}

function countsOf(line: Exclude<LedgerLine, LineOf<"report" | "arrival">>): Partial<Counts> {
  switch (line.kind) {
    case "brief":
      return { briefs: 1, briefTokens: line.tokens, rankerFallbacks: Number(line.fallback !== undefined) };
    case "delivery":
      return line.arrived ? { briefsArrived: 1 } : { briefsMissed: 1 };
    case "note":
      return { noteTokens: line.tokens, parentNoteTokens: line.to === "parent" ? line.tokens : 0 };
    case "read-back":
      return isReadByParent(line)
        ? { readBacks: 1, readBackTokens: line.tokens }
        : { handedOn: 1, handedOnTokens: line.tokens };
    case "error":
      return { errors: 1 };
  }
}

function placeOf(line: LedgerLine): Place {
  const agentType = line.kind === "error" ? "" : line.agentType.slice(0, 100);
  return { day: localDay(line.ts), agentType, project: line.project, host: line.host };
}

function keyOf({ day, agentType, project, host = "" }: Place): string {
  return `${day}\0${agentType}\0${project}\0${host}`;
}

function reportKey({ session, agentId }: LineOf<"report" | "arrival">): string {
  return `${session.slice(0, 100)}/${String(agentId).slice(0, 100)}`;
}
