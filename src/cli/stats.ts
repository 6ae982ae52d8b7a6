import { loadConfig } from "../config/load-config.ts";
import { thisProject, type Workspace } from "../config/workspace.ts";
import type { Transcripts } from "../conversation/transcripts.ts";
import { DEFAULT_HOST, HOSTS } from "../hosts/list.ts";
import type { LedgerLine } from "../ledger/entry.ts";
import type { ModelRequest, RequestFinder } from "../ledger/re-reading.ts";
import { CACHE_WEIGHT, requestsIn } from "../ledger/re-reading.ts";
import type { Figures, LedgerStats, StatsAdvice } from "../ledger/stats.ts";
import { adviceOn, readStats } from "../ledger/stats.ts";
import { sumLedgers } from "../ledger/tally.ts";
import { commandFor } from "../setup/registrar.ts";
import { localDay } from "../system/text.ts";
import {
  type Command,
  currentWorkspace,
  cutoff,
  HOST_FILTER_OPTION,
  hostFlagOf,
  JSON_OPTION,
} from "./command.ts";
import { countWithNoun, figure, fromHome, leftOut, localMinute, paragraph, screen, table } from "./layout.ts";
import { COLUMNS, clip, oneLine, paint, print, printJson } from "./terminal.ts";

export const STATS: Command = {
  usage: "stats [session]",
  summary: "Show what subrief kept out of context, and what it added",
  options: [
    { flag: "--project", help: "Count only this project" },
    { flag: "--session", help: "Count only one conversation: the newest here, or the id given" },
    { flag: "--since <age>", help: "Count from the day of: 12h, 7d, 2w or 2026-03-09" },
    JSON_OPTION,
    HOST_FILTER_OPTION,
  ],
  examples: ["subrief stats", "subrief stats --session", "subrief stats --project --since 7d"],
  async run([named], flags, host) {
    const workspace = currentWorkspace(host);
    const from = cutoff(flags, "since");
    const since = from === undefined ? undefined : localDay(from);
    const project = flags.has("project") ? workspace.projectRoot : undefined;
    const countsProject = project === undefined ? () => true : thisProject(workspace);
    if (named !== undefined && !flags.has("session"))
      throw new Error(
        `Unexpected argument "${oneLine(named)}". To count one conversation: subrief stats --session <id>`,
      );
    // Every host's ledger is counted unless one is named.
    const countsHost = (name = DEFAULT_HOST.name): boolean => !flags.has("host") || name === host.name;
    const sums = sumLedgers(workspace.ledgerDirs);
    const lines = sums.lines.filter((line) => countsHost(line.host));
    const session = flags.has("session") ? findSession(named, workspace, lines) : undefined;
    const stats = readStats(sums, { countsProject, since, session, countsHost }, await requestFinder());
    const definitions = (await host.loadTranscripts()).definitionsIn(workspace);
    const definitionOf = (agentType: string): string | undefined => {
      const path = definitions.get(agentType)?.path;
      return path && fromHome(path, workspace.home);
    };
    const advice = adviceOn(stats, { config: loadConfig(process.env, workspace), lines, definitionOf });
    const everywhere = stats.days.length > 0 ? "all projects" : "any project";
    const folder = project === undefined ? everywhere : fromHome(project, workspace.home);
    const place = session === undefined ? folder : `conversation ${session}`;

    if (flags.has("json"))
      printJson({
        formatVersion: 1,
        project: project ?? null,
        since: since ?? null,
        session: session ?? null,
        ...stats,
        advice,
      });
    else
      print(
        statsScreen(
          { ...stats, advice },
          since === undefined ? place : `${place} since ${since}`,
          hostFlagOf(host),
        ),
      );
    return 0;
  },
};

/** Finds the newest conversation whose id starts with `named`, or without a name the newest of this project. */
function findSession(named: string | undefined, workspace: Workspace, lines: readonly LedgerLine[]): string {
  const isWanted =
    named === undefined ? thisProject(workspace) : ({ session }: LedgerLine) => session.startsWith(named);
  const found = lines.findLast((line) => line.session !== "" && isWanted(line))?.session;
  if (found !== undefined) return found;
  const which = named === undefined ? `of ${workspace.projectRoot}` : `called "${oneLine(named)}"`;
  throw new Error(
    `The ledger has no conversation ${which}. \`subrief log --all --json\` gives the ids that it has.`,
  );
}

/** Returns a function that reads each transcript once, through the host that wrote it. */
async function requestFinder(): Promise<RequestFinder> {
  const readers = new Map<string, [Transcripts, Workspace]>();
  for (const host of HOSTS) readers.set(host.name, [await host.loadTranscripts(), currentWorkspace(host)]);
  const known = new Map<string, ModelRequest[] | undefined>();
  return ({ session, host = DEFAULT_HOST.name }, agentId) =>
    known.getOrInsertComputed(`${host} ${session} ${agentId}`, () => {
      const [transcripts, workspace] = readers.get(host) ?? [];
      try {
        const path = workspace && transcripts?.pathOf(workspace, { session, agentId });
        return path && transcripts ? requestsIn(transcripts.read(path, { isOwn: true })) : undefined;
      } catch {
        return undefined;
      }
    });
}

const SHOWN = { days: 7, agents: 8 };

function statsScreen(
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
