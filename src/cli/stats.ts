import { type Figures, type LedgerStats, readStats } from "../ledger/stats.ts";
import { localDay } from "../system/text.ts";
import { type Command, currentWorkspace, cutoff, JSON_OPTION } from "./command.ts";
import { countWithNoun, figure, fromHome, leftOut, localMinute, paragraph, screen, table } from "./layout.ts";
import { COLUMNS, clip, oneLine, paint, print, printJson } from "./terminal.ts";

export const STATS: Command = {
  usage: "stats",
  summary: "Show what subrief kept out of context, and what it added",
  options: [
    { flag: "--project", help: "Count only this project" },
    { flag: "--since <age>", help: "Count from the day of: 12h, 7d, 2w or 2026-03-09" },
    JSON_OPTION,
  ],
  examples: ["subrief stats", "subrief stats --project --since 7d"],
  run(_args, flags, host) {
    const workspace = currentWorkspace(host);
    const from = cutoff(flags, "since");
    const since = from === undefined ? undefined : localDay(from);
    const project = flags.has("project") ? workspace.projectRoot : undefined;
    const stats = readStats(workspace.dataDir, { project, since });
    const everywhere = stats.days.length > 0 ? "all projects" : "any project";
    const place = project === undefined ? everywhere : fromHome(project, workspace.home);

    if (flags.has("json"))
      printJson({ formatVersion: 1, project: project ?? null, since: since ?? null, ...stats });
    else print(statsScreen(stats, since === undefined ? place : `${place} since ${since}`));
    return 0;
  },
};

const SHOWN = { days: 7, agents: 8 };

function statsScreen(stats: LedgerStats, where: string): string {
  if (stats.days.length === 0) return screen(emptyState(where), damage(stats));
  return screen(
    [paint("bold", paragraph(`What subrief did in ${where}`))],
    balance(stats),
    summary(stats),
    breakdown(
      stats,
      ["Reports by day", "Passed", "Digests", "Sent back", "First size", "Delivered"],
      ({ reports: { passed, digested, sentBack, firstTokens, deliveredTokens } }) =>
        [passed, digested, sentBack, firstTokens, deliveredTokens].map(figure),
    ),
    breakdown(
      stats,
      ["Briefs by day", "Briefs", "Size", "Arrived", "Failures", "Net"],
      ({ briefs, failures, tokens }) => [
        ...[briefs.count, briefs.tokens, briefs.arrived, failures].map(figure),
        signed(tokens.net),
      ],
    ),
    [
      ...leftOut(stats.days.length - SHOWN.days, "earlier day"),
      ...leftOut(stats.agents.length - SHOWN.agents, "more agent type"),
    ],
    failures(stats),
    damage(stats),
    [
      paint(
        "dim",
        paragraph(
          "Tokens are estimates, at four characters each, and are counted once. Neither later re-reading nor the work that a brief spares a subagent is counted.",
        ),
      ),
    ],
  );
}

function balance({ tokens: { keptOut, added, net }, reports }: LedgerStats): string[] {
  const rows: [number, string][] = [
    [
      keptOut,
      `tokens kept out of parents (${figure(reports.firstTokens)} at first, ${figure(reports.deliveredTokens)} delivered)`,
    ],
    [-added.briefs, "added by briefs"],
    [-added.notes, "added by subrief's own notes"],
    [-added.secondAnswers, "added by second answers"],
    [-added.readBack, "added by saved reports that were read back"],
  ];
  const width = Math.max(signed(net).length, ...rows.map(([count]) => signed(count).length));
  const verdict = net < 0 ? "net: subrief added more tokens than it kept out" : "net tokens saved";
  return [
    ...rows.map(([count, words]) => `  ${signed(count).padStart(width)}  ${words}`),
    paint("bold", `  ${signed(net).padStart(width)}  ${verdict}`),
  ];
}

function summary({ reports, briefs }: LedgerStats): string[] {
  const sentence = (subject: string, parts: Record<string, number>): string => {
    const said = Object.entries(parts).flatMap(([words, count]) =>
      count > 0 ? `${figure(count)} ${words}` : [],
    );
    return said.length > 0 ? `${subject}: ${said.join(", ")}. ` : "";
  };
  const { passed, digested, sentBack, letThrough, stillOver, unanswered, undelivered, replaced } = reports;
  const ofReports = [
    sentence(countWithNoun(reports.count, "report"), {
      passed,
      "delivered as a digest": digested,
      "sent back": sentBack,
      "let through over the budget": letThrough,
    }),
    sentence("Of those over the budget", {
      "still over the budget": stillOver,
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

function failures({ failures, recentFailures }: LedgerStats): string[] {
  if (failures === 0) return [];
  return [
    paint("yellow", `${countWithNoun(failures, "failure")}: \`subrief doctor\` looks for the cause.`),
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

function emptyState(where: string): string[] {
  return [
    paragraph(`Nothing is recorded for ${where}.`),
    "The ledger fills as Claude delegates: `subrief status` says if subrief is on.",
    "`subrief audit` measures the reports in the transcripts that you already have.",
  ];
}

function signed(count: number): string {
  return count > 0 ? `+${figure(count)}` : figure(count);
}
