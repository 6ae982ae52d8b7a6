import { localDay } from "../system/text.ts";
import { readRecentEntries } from "./files.ts";
import { sumLedger } from "./tally.ts";
import { type Counts, EARLIER, type Place, type Row, sumCounts } from "./totals.ts";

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
  ledger: { skippedLines: number; damagedFiles: string[] };
}

type AgentFigures = Figures & { agentType: string };

interface StatsFilter {
  project: string | undefined;
  /** The first day to count. */
  since: string | undefined;
}

export function readStats(dataDir: string, filter: StatsFilter): LedgerStats {
  const { totals, damaged } = sumLedger(dataDir);
  const rows = totals.rows.filter((row) => passes(row, filter));
  const order = (day: string): string => (day === EARLIER ? "" : day);
  return {
    ...sum(rows),
    days: [...Map.groupBy(rows, ({ day }) => day)]
      .map(([day, own]) => ({ day, ...sum(own), agents: byAgent(own) }))
      .sort((a, b) => (order(a.day) < order(b.day) ? -1 : 1)),
    agents: byAgent(rows),
    recentFailures: recentFailures(dataDir, filter),
    ledger: { skippedLines: totals.skippedLines, damagedFiles: damaged },
  };
}

function passes(place: Omit<Place, "agentType">, { project, since }: StatsFilter): boolean {
  const isRecent = since === undefined || (place.day !== EARLIER && place.day >= since);
  return isRecent && (project === undefined || place.project === project);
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

function recentFailures(dataDir: string, filter: StatsFilter): Failure[] {
  const failures: Failure[] = [];
  readRecentEntries(dataDir, (line) => {
    if (line.kind !== "error" || !passes({ day: localDay(line.ts), project: line.project }, filter)) return;
    failures.push({ time: line.ts, event: line.event, during: line.during, message: line.message });
    if (failures.length > RECENT_FAILURES) failures.shift();
  });
  return failures;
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
  const { noteTokens, secondTokens, readBackTokens, ...reports } = rest;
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
