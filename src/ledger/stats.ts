import { localDay } from "../system/text.ts";
import type { LedgerLine } from "./entry.ts";
import { readRecentEntries } from "./files.ts";
import { type RequestFinder, type ReReading, weighReReading } from "./re-reading.ts";
import { sumLedger, Tally } from "./tally.ts";
import { type Counts, EARLIER, emptyTotals, type Place, type Row, sumCounts } from "./totals.ts";

const RECENT_FAILURES = 5;

interface Failure {
  time: string;
  event: string;
  during: string;
  message: string;
}

export interface LedgerStats extends Figures {
  /** Oldest first. */
  days: (Figures & { day: string; agents: AgentFigures[] })[];
  agents: AgentFigures[];
  /** Newest last. */
  recentFailures: Failure[];
  /** Either figure is below 0 when subrief cost more than it saved. */
  accounts: {
    parents: { keptOut: number; notes: number; readBack: number; keptFree: number };
    overall: ReReading & { once: number; saved: number };
  };
  /** Of the saved reports that the ledger still lists one by one, how many a model opened again. */
  savedReports: { count: number; readBack: number };
  ledger: { skippedLines: number; damagedFiles: string[] };
}

type AgentFigures = Figures & { agentType: string };

interface StatsFilter {
  project: string | undefined;
  /** The first day to count. */
  since: string | undefined;
  session: string | undefined;
  /** Whether to count the lines that have this `host`. */
  countsHost(host: string | undefined): boolean;
}

export function readStats(ledgerDir: string, filter: StatsFilter, requestsOf: RequestFinder): LedgerStats {
  const { totals, damaged } = sumLedger(ledgerDir);
  const lines: LedgerLine[] = [];
  readRecentEntries(ledgerDir, (line) => {
    const isOfSession = filter.session === undefined || line.session === filter.session;
    if (isOfSession && passes({ ...line, day: localDay(line.ts) }, filter)) lines.push(line);
  });
  // The totals are not kept by conversation.
  const rows =
    filter.session === undefined ? totals.rows.filter((row) => passes(row, filter)) : rowsOf(lines);
  const order = (day: string): string => (day === EARLIER ? "" : day);
  return {
    ...sum(rows),
    days: [...Map.groupBy(rows, ({ day }) => day)]
      .map(([day, own]) => ({ day, ...sum(own), agents: byAgent(own) }))
      .sort((a, b) => (order(a.day) < order(b.day) ? -1 : 1)),
    agents: byAgent(rows),
    recentFailures: recentFailures(lines),
    accounts: accountsOf(sumCounts(rows.map(({ counts }) => counts)), weighReReading(lines, requestsOf)),
    savedReports: countReadBacks(lines),
    ledger: { skippedLines: totals.skippedLines, damagedFiles: damaged },
  };
}

function passes(place: Omit<Place, "agentType">, { project, since, countsHost }: StatsFilter): boolean {
  const isRecent = since === undefined || (place.day !== EARLIER && place.day >= since);
  return isRecent && countsHost(place.host) && (project === undefined || place.project === project);
}

function sum(rows: readonly Row[]): Figures {
  return figuresOf(sumCounts(rows.map(({ counts }) => counts)));
}

function byAgent(rows: readonly Row[]): AgentFigures[] {
  const weight = ({ reports, tokens }: Figures): number => reports.firstTokens + tokens.added.total;
  return [...Map.groupBy(rows, ({ agentType }) => agentType)]
    .map(([agentType, own]) => ({ agentType, ...sum(own) }))
    .sort((a, b) => weight(b) - weight(a));
}

function rowsOf(lines: readonly LedgerLine[]): Row[] {
  const tally = new Tally(emptyTotals());
  for (const line of lines) tally.add(line);
  return tally.sums.rows;
}

function accountsOf(counts: Counts, reReading: ReReading): LedgerStats["accounts"] {
  const { keptOut, net: once } = figuresOf(counts).tokens;
  const { parentNoteTokens: notes, readBackTokens: readBack } = counts;
  return {
    parents: { keptOut, notes, readBack, keptFree: keptOut - notes - readBack },
    overall: { once, ...reReading, saved: once + reReading.spared - reReading.added - reReading.extraTurns },
  };
}

function countReadBacks(lines: readonly LedgerLine[]): LedgerStats["savedReports"] {
  const pathsOf = (...kinds: string[]): Set<unknown> =>
    new Set(lines.flatMap((line) => (kinds.includes(line.kind) && "path" in line && line.path) || []));
  const saved = pathsOf("report", "arrival");
  return { count: saved.size, readBack: saved.intersection(pathsOf("read-back")).size };
}

function recentFailures(lines: readonly LedgerLine[]): Failure[] {
  return lines
    .flatMap((line) =>
      line.kind === "error"
        ? { time: line.ts, event: line.event, during: line.during, message: line.message }
        : [],
    )
    .slice(-RECENT_FAILURES);
}

type ReportCounts = Pick<
  Counts,
  | "passed"
  | "digested"
  | "sentBack"
  | "letThrough"
  | "stillOver"
  | "unanswered"
  | "undelivered"
  | "replaced"
  | "readBacks"
  | "firstTokens"
  | "deliveredTokens"
>;

/** What subrief did, for everything or for one day or agent type. */
export interface Figures {
  reports: { count: number } & ReportCounts;
  briefs: {
    count: number;
    tokens: number;
    arrived: number;
    missed: number;
    unchecked: number;
    rankerFallbacks: number;
  };
  failures: number;
  tokens: {
    keptOut: number;
    added: { briefs: number; notes: number; secondAnswers: number; readBack: number; total: number };
    /** Below 0 when subrief added more than it kept out. */
    net: number;
  };
}

function figuresOf(counts: Counts): Figures {
  const { briefs, briefTokens, briefsArrived, briefsMissed, rankerFallbacks, errors, ...rest } = counts;
  const { noteTokens, parentNoteTokens: _, secondTokens, readBackTokens, ...reports } = rest;
  const keptOut = reports.firstTokens - reports.deliveredTokens;
  const total = briefTokens + noteTokens + secondTokens + readBackTokens;
  return {
    reports: { count: reports.passed + reports.digested + reports.sentBack + reports.letThrough, ...reports },
    briefs: {
      count: briefs,
      tokens: briefTokens,
      arrived: briefsArrived,
      missed: briefsMissed,
      unchecked: Math.max(0, briefs - briefsArrived - briefsMissed),
      rankerFallbacks,
    },
    failures: errors,
    tokens: {
      keptOut,
      added: {
        briefs: briefTokens,
        notes: noteTokens,
        secondAnswers: secondTokens,
        readBack: readBackTokens,
        total,
      },
      net: keptOut - total,
    },
  };
}
