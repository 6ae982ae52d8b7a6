import { join } from "node:path";
import { errorMessage, isMissing } from "../system/errors.ts";
import { asNumber, asString } from "../system/json.ts";
import { localDay } from "../system/text.ts";
import type { ArrivalEntry, LedgerLine, ReportEntry } from "./entry.ts";
import { type History, ledgerPath, listHistory, readLedgerFile } from "./files.ts";
import {
  type Counts,
  loadTotals,
  type OpenReport,
  type Place,
  type Row,
  type SavedEntry,
  type StoredTotals,
  type Totals,
} from "./totals.ts";

const ATTEMPTS = 20;

/** All that the ledger has ever recorded: the stored totals, and the entries since. Changes nothing. */
export function sumLedger(dataDir: string): StoredTotals {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const history = listHistory(dataDir);
    try {
      const stored = sumHistory(history);
      const totals = withLiveEntries(stored.totals, dataDir);
      // A compaction meanwhile may have moved entries out of sight.
      if (listHistory(dataDir).names.join() === history.names.join()) return { ...stored, totals };
    } catch (error) {
      if (isMissing(error)) continue;
      throw new Error(
        `The ledger cannot be read: ${errorMessage(error)}. Repair that file, or move it away.`,
      );
    }
  }
  throw new Error(
    `A file in ${join(dataDir, "history")} keeps vanishing. Remove any broken link there and try again.`,
  );
}

/** The stored totals, with each part added that they do not hold yet. */
export function sumHistory(history: History): StoredTotals {
  const stored = loadTotals(history);
  const unsummed = history.parts.filter((part) => !stored.totals.parts.includes(part));
  const totals = unsummed.reduce((sum, part) => withFile(sum, join(history.folder, part)), stored.totals);
  return { ...stored, totals: { ...totals, parts: history.parts } };
}

function withLiveEntries(totals: Totals, dataDir: string): Totals {
  try {
    return withFile(totals, ledgerPath(dataDir));
  } catch (error) {
    if (isMissing(error)) return totals;
    throw error;
  }
}

function withFile(totals: Totals, path: string): Totals {
  const tally = new Tally(totals);
  const skipped = readLedgerFile(path, (line) => tally.add(line));
  return { ...totals, ...tally.sums, skippedLines: totals.skippedLines + skipped };
}

type Line<Entry> = Entry & LedgerLine;

const FATE_COUNTS = {
  passed: { passed: 1 },
  "sent-back": { sentBack: 1, unanswered: 1 },
  "let-through": { letThrough: 1 },
} as const;

/** Adds ledger entries to totals. */
export class Tally {
  readonly #rows: Map<string, Row>;
  readonly #open: Map<string, OpenReport>;
  readonly #saved: SavedEntry[];

  constructor({ rows, runs, saved }: Totals) {
    this.#rows = new Map(rows.map((row) => [keyOf(row), row]));
    this.#open = new Map(runs.map((report) => [report.id, report]));
    this.#saved = saved;
  }

  get sums(): Pick<Totals, "rows" | "runs" | "saved"> {
    return { rows: [...this.#rows.values()], runs: [...this.#open.values()], saved: this.#saved };
  }

  add(line: LedgerLine): void {
    if (line.kind !== "report" && line.kind !== "arrival") {
      this.#count(placeOf(line), countsOf(line));
      return;
    }
    const { path, ts, project, agentType } = line;
    if (typeof path === "string") this.#saved.push({ path, ts, project, agentType });
    if (line.kind === "arrival") this.#addArrival(line);
    else if (line.fate === "digested") {
      const deliveredTokens = asNumber(line.deliveredTokens) ?? line.tokens;
      this.#count(placeOf(line), { digested: 1, firstTokens: line.tokens, deliveredTokens });
    } else if (line.fate === "second") this.#addSecond(line);
    else if (Object.hasOwn(FATE_COUNTS, line.fate)) this.#begin(line, line.fate, line.tokens);
  }

  /** Counts a new report. Until something shows otherwise, all of it counts as delivered. */
  #begin(line: Line<ReportEntry | ArrivalEntry>, fate: keyof typeof FATE_COUNTS, tokens: number): OpenReport {
    const state = fate === "sent-back" ? "unanswered" : "let-through";
    const report: OpenReport = { id: reportKey(line), place: placeOf(line), tokens, state };
    this.#count(report.place, { ...FATE_COUNTS[fate], firstTokens: tokens, deliveredTokens: tokens });
    this.#open.delete(report.id);
    if (fate !== "passed") this.#open.set(report.id, report);
    return report;
  }

  #addSecond(line: Line<ReportEntry>): void {
    const report = this.#open.get(reportKey(line));
    this.#count(report?.place ?? placeOf(line), { secondTokens: line.tokens });
    if (report) this.#settle(report, line.tokens, line.tokens > line.passTokens);
  }

  #addArrival(line: Line<ArrivalEntry>): void {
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
    const row = this.#rows.get(keyOf(place)) ?? { ...place, counts: {} };
    this.#rows.set(keyOf(place), row);
    for (const [name, change] of Object.entries(changes) as [keyof Counts, number][]) {
      if (change !== 0) row.counts[name] = (row.counts[name] ?? 0) + change;
    }
  }
}

function countsOf(line: Exclude<LedgerLine, ReportEntry | ArrivalEntry>): Partial<Counts> {
  switch (line.kind) {
    case "brief":
      return { briefs: 1, briefTokens: line.tokens, rankerFallbacks: Number(line.fallback !== undefined) };
    case "delivery":
      return line.arrived ? { briefsArrived: 1 } : { briefsMissed: 1 };
    case "note":
      return { noteTokens: line.tokens, parentNoteTokens: line.to === "parent" ? line.tokens : 0 };
    case "read-back":
      return { readBacks: 1, readBackTokens: line.tokens };
    case "error":
      return { errors: 1 };
  }
}

function placeOf(line: LedgerLine): Place {
  const agentType = line.kind === "error" ? "" : line.agentType.slice(0, 100);
  return { day: localDay(line.ts), agentType, project: line.project, host: asString(line.host) };
}

function keyOf({ day, agentType, project, host = "" }: Place): string {
  return `${day}\0${agentType}\0${project}\0${host}`;
}

function reportKey({ session, agentId }: Line<ReportEntry | ArrivalEntry>): string {
  return `${session.slice(0, 100)}/${String(agentId).slice(0, 100)}`;
}
