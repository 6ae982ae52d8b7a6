import { CACHE_WEIGHT } from "../ledger/re-reading.ts";
import type { Figures, LedgerStats, StatsAdvice } from "../ledger/stats.ts";
import { commandFor } from "../setup/registrar.ts";
import { countWithNoun, figure, leftOut, localMinute, paragraph, screen, table } from "./layout.ts";
import { COLUMNS, clip, oneLine, paint } from "./terminal.ts";

const SHOWN = { days: 7, agents: 8 };

export function statsScreen(
  stats: LedgerStats & { advice: StatsAdvice[] },
  where: string,
  hostFlag?: string,
): string {
  const spell = (words: string): string => `\`${commandFor({ hostFlag }, words)}\``;
  if (stats.days.length === 0) return screen(emptyState(where, spell), damage(stats));
  return screen(
    [paint("bold", paragraph(`What subrief did in ${where}`))],
    ...accounts(stats),
    summary(stats),
    breakdown(
      stats,
      ["Reports", "Fitted", "Summary", "Sent back", "Whole", "Digest", "Read back"],
      ({ reports }) =>
        [
          reports.passed,
          reports.summarised,
          reports.sentBack,
          reports.markedWhole + reports.letThrough,
          reports.digested,
          reports.readBacks,
        ].map(figure),
    ),
    breakdown(
      stats,
      ["Tokens", "Written", "Delivered", "Briefs", "In briefs", "Arrived", "Failures"],
      ({ reports, briefs, failures }) =>
        [
          reports.firstTokens,
          reports.deliveredTokens,
          briefs.count,
          briefs.tokens,
          briefs.arrived,
          failures,
        ].map(figure),
    ),
    stats.advice.flatMap(({ agentType, finding, remedy }) => [
      paragraph(`${agentType}: ${finding}. To change that:`),
      paint("cyan", `  ${oneLine(remedy)}`),
    ]),
    [
      ...leftOut(stats.days.length - SHOWN.days, "earlier day"),
      ...leftOut(stats.agents.length - SHOWN.agents, "more agent type"),
    ],
    failures(stats, spell),
    damage(stats),
    [paint("dim", paragraph(footnote(stats)))],
  );
}

/** Lays out the two accounts, each as its items and their sum. An item of 0 is left out. */
function accounts({ accounts: { parents, overall }, tokens: { added }, reports }: LedgerStats): string[][] {
  const sizes = `${figure(reports.firstTokens)} written, ${figure(reports.deliveredTokens)} delivered`;
  const ofParents: Item[] = [
    [parents.keptOut, `tokens of reports kept out (${sizes})`],
    [-parents.notes, "subrief's own notes to parents"],
    [-parents.readBack, "saved reports that their parents read back"],
    [
      parents.keptFree,
      parents.keptFree < 0 ? "in all: subrief took more of it than it kept free" : "tokens kept free",
    ],
  ];
  const ofAll: Item[] = [
    [parents.keptFree, "from the parents' account"],
    [-added.briefs, "briefs"],
    [-added.handedOn, "saved reports that other agents read"],
    [parents.notes - added.notes, "subrief's own notes to subagents"],
    [-added.secondAnswers - overall.extraTurns, "the extra turns of reports that were sent back"],
    [overall.spared, "later requests did not re-read what was kept out"],
    [-overall.added, "later requests re-read what was added"],
    [
      overall.saved,
      overall.saved < 0 ? "in all: subrief spent more tokens than it saved" : "tokens saved overall",
    ],
  ];
  const width = Math.max(...[...ofParents, ...ofAll].map(([count]) => signed(count).length));
  const block = (title: string, items: Item[]): string[] => {
    const line = ([count, words]: Item): string => `  ${signed(count).padStart(width)}  ${words}`;
    return [
      title,
      ...items
        .slice(0, -1)
        .filter(([count]) => count !== 0)
        .map(line),
      ...items.slice(-1).map((sum) => paint("bold", line(sum))),
    ];
  };
  return [block("The parents' context", ofParents), block("Tokens overall", ofAll)];
}

type Item = [tokens: number, words: string];

function footnote({ accounts: { overall } }: LedgerStats): string {
  const { followed, notFollowed } = overall;
  const gone =
    notFollowed > 0
      ? ` ${figure(notFollowed)} of ${figure(followed + notFollowed)} items have no transcript to follow, and count once.`
      : "";
  return `Sizes are estimates. A re-read from the cache counts ${CACHE_WEIGHT} of a token.${gone} The work that a brief spares a subagent is not counted.`;
}

function summary({ reports, briefs, savedReports }: LedgerStats): string[] {
  const sentence = (subject: string, parts: Record<string, number>): string => {
    const said = Object.entries(parts).flatMap(([words, count]) =>
      count > 0 ? `${figure(count)} ${words}` : [],
    );
    return said.length > 0 ? `${subject}: ${said.join(", ")}. ` : "";
  };
  const { passed, digested, sentBack, letThrough, stillOver, unanswered, undelivered, replaced } = reports;
  const ofReports = [
    sentence(countWithNoun(reports.count, "report"), {
      fitted: passed,
      summarised: reports.summarised,
      "marked whole": reports.markedWhole,
      "delivered as a digest": digested,
      "sent back": sentBack,
      "let through over the budget": letThrough,
    }),
    sentence("Of the long ones", {
      "still long after being sent back": stillOver,
      "then replaced by a digest": replaced,
      "never delivered": undelivered,
      "with no known outcome, counted as delivered whole": unanswered,
    }),
  ];
  const ofBriefs = sentence(countWithNoun(briefs.count, "brief"), {
    arrived: briefs.arrived,
    "did not arrive": briefs.missed,
    "not checked": briefs.unchecked,
    "ranked locally because Jev failed": briefs.rankerFallbacks,
  });
  if (savedReports.count > 0)
    ofReports.push(
      `${figure(savedReports.readBack)} of ${countWithNoun(savedReports.count, "saved report")} read back.`,
    );
  return [ofReports.join("") || "No reports.", ofBriefs || "No briefs."].map((line) => paragraph(line));
}

/** One table, so that the days and the agent types share their columns. */
function breakdown(
  { days, agents }: LedgerStats,
  heading: string[],
  cells: (figures: Figures) => string[],
): string[] {
  return table([
    heading,
    ...days.slice(-SHOWN.days).map((day) => [day.day, ...cells(day)]),
    ["by agent type"],
    ...agents.slice(0, SHOWN.agents).map((agent) => [agent.agentType || "(no agent)", ...cells(agent)]),
  ]);
}

/** Spells a command for the chosen host, in backticks. */
type Spell = (words: string) => string;

function failures({ failures, recentFailures }: LedgerStats, spell: Spell): string[] {
  if (failures === 0) return [];
  return [
    paint("yellow", `${countWithNoun(failures, "failure")}: ${spell("doctor")} looks for the cause.`),
    ...recentFailures.map(
      ({ time, event, message }) =>
        `  ${clip(oneLine(`${localMinute(time)} ${event}: ${message}`), COLUMNS - 2)}`,
    ),
  ];
}

function damage({ ledger: { skippedLines, damagedFiles } }: LedgerStats): string[] {
  return [
    ...(skippedLines > 0
      ? [`Left out: ${countWithNoun(skippedLines, "ledger line")}, damaged or from a newer subrief.`]
      : []),
    ...damagedFiles.map((path) => `${path} is damaged, so some older totals are missing. It can be deleted.`),
  ].map((line) => paint("yellow", paragraph(line)));
}

function emptyState(where: string, spell: Spell): string[] {
  return [
    paragraph(`Nothing is recorded for ${where}.`),
    `The ledger fills with each delegation: ${spell("status")} says if subrief is on.`,
    `${spell("audit")} measures the reports in the transcripts that you already have.`,
  ];
}

function signed(count: number): string {
  return count > 0 ? `+${figure(count)}` : figure(count);
}
