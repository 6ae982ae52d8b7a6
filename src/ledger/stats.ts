import type { Config } from "../config/load-config.ts";
import { settingsFor } from "../config/load-config.ts";
import { localDay, shellQuote } from "../system/text.ts";
import type { LedgerLine } from "./entry.ts";
import { isReadByParent } from "./entry.ts";
import { type RequestFinder, type ReReading, weighReReading } from "./re-reading.ts";
import type { Sums } from "./tally.ts";
import { rowsOf } from "./tally.ts";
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
  /** Either figure is below 0 when subrief cost more than it saved. */
  accounts: {
    parents: { keptOut: number; notes: number; readBack: number; keptFree: number };
    overall: ReReading & { once: number; saved: number };
  };
  /** Of the saved reports that the ledger still lists one by one, how many their parent opened. */
  savedReports: { count: number; readBack: number };
  ledger: { skippedLines: number; damagedFiles: string[] };
}

type AgentFigures = Figures & { agentType: string };

interface StatsFilter {
  countsProject(place: { project: string }): boolean;
  /** The first day to count. */
  since: string | undefined;
  session: string | undefined;
  /** Whether to count the lines that have this `host`. */
  countsHost(host: string | undefined): boolean;
}

export function readStats(sums: Sums, filter: StatsFilter, requestsOf: RequestFinder): LedgerStats {
  const lines = sums.lines.filter(
    (line) =>
      line.session === (filter.session ?? line.session) &&
      passes({ ...line, day: localDay(line.ts) }, filter),
  );
  // The rows are not kept by conversation.
  const rows = filter.session === undefined ? sums.rows.filter((row) => passes(row, filter)) : rowsOf(lines);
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
    ledger: { skippedLines: sums.skippedLines, damagedFiles: sums.damagedFiles },
  };
}

function passes(place: Omit<Place, "agentType">, { countsProject, since, countsHost }: StatsFilter): boolean {
  const isRecent = since === undefined || (place.day !== EARLIER && place.day >= since);
  return isRecent && countsHost(place.host) && countsProject(place);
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

function accountsOf(counts: Counts, reReading: ReReading): LedgerStats["accounts"] {
  const { keptOut, net: once } = figuresOf(counts).tokens;
  const { parentNoteTokens: notes, readBackTokens: readBack } = counts;
  return {
    parents: { keptOut, notes, readBack, keptFree: keptOut - notes - readBack },
    overall: { once, ...reReading, saved: once + reReading.spared - reReading.added - reReading.extraTurns },
  };
}

function countReadBacks(lines: readonly LedgerLine[]): LedgerStats["savedReports"] {
  const pathsOf = (isWanted: (line: LedgerLine) => boolean): Set<string> =>
    new Set(lines.filter(isWanted).flatMap((line) => ("path" in line && line.path) || []));
  const saved = pathsOf(({ kind }) => kind === "report" || kind === "arrival");
  const read = pathsOf((line) => line.kind === "read-back" && isReadByParent(line));
  return { count: saved.size, readBack: saved.intersection(read).size };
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
  | "summarised"
  | "digested"
  | "markedWhole"
  | "handedOn"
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
    added: {
      briefs: number;
      notes: number;
      secondAnswers: number;
      readBack: number;
      handedOn: number;
      total: number;
    };
    /** Below 0 when subrief added more than it kept out. */
    net: number;
  };
}

function figuresOf(counts: Counts): Figures {
  const { briefs, briefTokens, briefsArrived, briefsMissed, rankerFallbacks, errors, ...rest } = counts;
  const { noteTokens, parentNoteTokens: _, secondTokens, readBackTokens, handedOnTokens, ...reports } = rest;
  const keptOut = reports.firstTokens - reports.deliveredTokens;
  const total = briefTokens + noteTokens + secondTokens + readBackTokens + handedOnTokens;
  const { passed, summarised, digested, markedWhole, sentBack, letThrough } = reports;
  return {
    reports: { count: passed + summarised + digested + markedWhole + sentBack + letThrough, ...reports },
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
        handedOn: handedOnTokens,
        total,
      },
      net: keptOut - total,
    },
  };
}

/** What to change for an agent type whose long reports seldom end as a summary that its parent can act on. */
export interface StatsAdvice {
  agentType: string;
  finding: string;
  remedy: string;
}

const FEWEST_LONG_REPORTS = 3;

/** `definitionOf` names the file behind a custom agent. */
export function adviceOn(
  { agents }: LedgerStats,
  {
    config,
    lines,
    definitionOf,
  }: { config: Config; lines: readonly LedgerLine[]; definitionOf(agentType: string): string | undefined },
): StatsAdvice[] {
  return agents.flatMap(({ agentType, reports }) => {
    const { count, passed, summarised, digested, sentBack, markedWhole, readBacks } = reports;
    const { reports: isHeld, passTokens, overflow } = settingsFor(config, agentType);
    const [long, shortened] = [count - passed, summarised + digested + sentBack];
    if (!isHeld || long < FEWEST_LONG_REPORTS) return [];
    const isUsual = (part: number): boolean => part * 2 >= long;
    const set = (words: string): string => `subrief config set ${words} --agent ${shellQuote(agentType)}`;
    const sizes = lines.flatMap((line) =>
      line.kind === "report" && line.agentType === agentType && line.tokens > passTokens ? line.tokens : [],
    );
    const median = sizes.sort((a, b) => a - b)[sizes.length >> 1] ?? passTokens * 2;
    const raise = set(`passTokens ${Math.ceil(median / 500) * 500}`);
    const advise = (finding: string, remedy: string): StatsAdvice[] => [{ agentType, finding, remedy }];
    const path = definitionOf(agentType);
    if (isUsual(readBacks)) {
      const finding = `parents read ${Math.min(readBacks, shortened)} of ${shortened} shortened reports back`;
      return advise(finding, overflow === "summary" ? raise : set("overflow summary"));
    }
    if (isUsual(markedWhole))
      return advise(`${markedWhole} of ${long} long reports were wanted whole`, set("reports false"));
    if (!isUsual(sentBack) || overflow === "send-back") return [];
    return advise(
      `${sentBack} of ${long} long reports cost an extra turn`,
      path ? `ask for a shorter report in ${path}` : raise,
    );
  });
}
