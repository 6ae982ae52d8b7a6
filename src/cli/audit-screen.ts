import type { Audit } from "../audit/audit.ts";
import { type Bin, share } from "../audit/sizes.ts";
import type { Survey } from "../audit/survey.ts";
import type { Workspace } from "../config/workspace.ts";
import type { Unreadable } from "../conversation/transcripts.ts";
import type { Host } from "../hosts/host.ts";
import { commandFor } from "../setup/registrar.ts";
import { localDay } from "../system/text.ts";
import { hostFlagOf } from "./command.ts";
import { countWithNoun, figure, fromHome, leftOut, paragraph, percent, screen, table } from "./layout.ts";
import { COLUMNS, paint } from "./terminal.ts";

/** What `audit --json` prints. */
export interface AuditResult extends Audit {
  formatVersion: 1;
  scope: "project" | "all" | "paths";
  paths: string[];
  since: string | null;
  files: { count: number; bytes: number; unreadable: Unreadable[]; skippedLines: Survey["skippedLines"] };
}

const SHOWN = { agents: 8, days: 7, definitions: 5, files: 10 };

export function auditScreen(
  audit: AuditResult,
  { workspace, host, hasDetails }: { workspace: Workspace; host: Host; hasDetails: boolean },
): string {
  if (audit.reports.count === 0)
    return screen(emptyState(audit, workspace, host), problems(audit, workspace));
  const more = hasDetails ? "" : " --details adds a histogram, the days and the presets.";
  return screen(
    headline(audit, workspace),
    agents(audit),
    sizes(audit),
    ...(hasDetails ? [histogramLines(audit), days(audit), presets(audit)] : []),
    definitions(audit, workspace),
    problems(audit, workspace),
    [
      paint(
        "dim",
        paragraph(`Tokens are estimates: four characters, or one of Chinese, Japanese or Korean.${more}`),
      ),
    ],
    [paint("bold", paragraph(audit.verdict)), ...advice(audit)],
  );
}

function headline(audit: AuditResult, workspace: Workspace): string[] {
  const { reports, projection, delegations } = audit;
  const { keptOutTokens, briefTokens, summarised, digested, sentBack, sample, subagents } = projection;
  const what = `${countWithNoun(reports.count, "subagent report")} from ${countWithNoun(reports.conversations, "conversation")}`;
  const fates = [
    summarised > 0 && `${countWithNoun(summarised, "long report")} replaced by the subagent's summary`,
    digested > 0 && `${countWithNoun(digested, "long report")} cut to the key lines`,
    sentBack > 0 && `${countWithNoun(sentBack, "long report")} sent back to be shortened`,
  ].filter(Boolean);
  const { replayed, of: briefs } = sample.briefs;
  const ofInput =
    subagents.briefShare === null
      ? ""
      : `, about ${percent(subagents.briefShare)} of the input that subagents used`;
  const sampled = replayed < briefs ? ` (from a sample of ${figure(replayed)})` : "";
  const ofBriefs =
    briefs === 0
      ? "No call gets a brief."
      : replayed === 0
        ? "Not known: no conversation could be replayed."
        : `${figure(briefTokens / briefs)} a call for ${countWithNoun(briefs, "call")}${sampled}${ofInput}.`;
  const atWork = `subrief was already at work in ${countWithNoun(delegations.withContract, "call")}. What it kept out there is not counted here.`;
  return [
    paint("bold", paragraph(`${what} in ${where(audit, workspace)}`)),
    "",
    "With subrief, there would have been:",
    `  at most ${paint("bold", figure(keptOutTokens))} tokens kept out of the parents' context, ${percent(share(keptOutTokens, reports.totalTokens))} of all reports`,
    paragraph(
      fates.length > 0
        ? `${fates.join(", ")}, if each fills its budget and none is read back.`
        : "As they arrived, all reports would pass whole.",
      "    ",
    ),
    `  ${paint("bold", figure(briefTokens))} tokens added to the subagents' context, as briefs`,
    paragraph(ofBriefs, "    "),
    ...(delegations.withContract > 0 ? [paint("dim", paragraph(atWork))] : []),
  ];
}

function agents({ agents, projection }: Audit): string[] {
  const measured = new Map(agents.map((agent) => [agent.agentType, agent]));
  const rows = projection.agents.slice(0, SHOWN.agents).map(({ agentType, ...projected }) => {
    const { exempt = false, count = 0, p50 = null, totalTokens = 0 } = measured.get(agentType) ?? {};
    return [
      exempt ? `${agentType} (exempt)` : agentType,
      ...[count, p50, totalTokens, projected.keptOutTokens, projected.calls, projected.briefTokens].map(
        figure,
      ),
    ];
  });
  return [
    ...table([["Agent type", "Reports", "Median", "Tokens", "Kept out ≤", "Calls", "Briefs add"], ...rows]),
    ...leftOut(projection.agents.length - rows.length, "more agent type"),
  ];
}

function advice({ advice }: Audit): string[] {
  // A long command is broken as a shell would have it, so that it can still be pasted.
  const fitted = (command: string): string =>
    command.length + 2 > COLUMNS && process.platform !== "win32"
      ? command.replace(" --", " \\\n  --")
      : command;
  return advice.flatMap(({ command, reason }) => [
    `  ${paint("cyan", fitted(command))}`,
    paragraph(reason, "    "),
  ]);
}

function sizes({ reports, budget }: Audit): string[] {
  const width = figure(Math.max(reports.totalTokens, reports.reReadTokens)).length;
  const fact = (count: number, words: string): string => `  ${figure(count).padStart(width)}  ${words}`;
  return [
    paint("bold", "The reports as they were"),
    fact(reports.totalTokens, "tokens entered their parents' context"),
    fact(
      reports.tokensBeyondBudget,
      `of them (${percent(reports.shareBeyondBudget)}) lay beyond the budget of ${figure(budget.passTokens)} a report`,
    ),
    fact(reports.reReadTokens, "tokens were re-read, by each request until the next compaction"),
  ];
}

function days({ days, delegations }: Audit): string[] {
  const rows = days
    .slice(-SHOWN.days)
    .map((day) => [
      day.day,
      ...[day.count, day.p50].map(figure),
      ...[day.shareWithinBudget, day.delegations.shareWithContract].map(percent),
    ]);
  if (rows.length === 0) return [];
  // Before subrief is installed, no agent was told a budget, and a column of zeros would only puzzle.
  const columns = delegations.withContract > 0 ? 5 : 4;
  const heading = ["Day", "Reports", "Median", "In budget", "Told the budget"];
  return [
    ...table([heading, ...rows].map((row) => row.slice(0, columns))),
    ...leftOut(days.length - rows.length, "earlier day"),
  ];
}

function presets({ presets, reports }: Audit): string[] {
  const rows = presets
    .toSorted((a, b) => b.passTokens - a.passTokens)
    .map(({ name, passTokens, shortened, command }) => [
      name,
      figure(passTokens),
      `${figure(shortened)} (${percent(share(shortened, reports.count))})`,
      command,
    ]);
  return table([["Preset", "Budget", "Would shorten", "To apply it"], ...rows], {
    words: [0, 3],
    elastic: 3,
  });
}

function definitions({ definitions }: Audit, { home }: Workspace): string[] {
  if (definitions.length === 0) return [];
  const lines = definitions
    .slice(0, SHOWN.definitions)
    .flatMap(({ path, count, overBudget, max }) => [
      paragraph(fromHome(path, home), "  "),
      `    ${figure(overBudget)} of ${countWithNoun(count, "report")} over the budget, the longest ${figure(max)} tokens`,
    ]);
  return [
    paint("bold", "Definitions behind the longest reports: shorten the output that they ask for"),
    ...lines,
    ...leftOut(definitions.length - SHOWN.definitions, "more definition"),
  ];
}

function problems({ files }: AuditResult, { home }: Workspace): string[] {
  const list = (heading: string, items: string[]): string[] => [
    ...(items.length > 0 ? [paint("yellow", heading)] : []),
    ...items.slice(0, SHOWN.files).map((item) => paragraph(item, "  ")),
    ...leftOut(items.length - SHOWN.files, "more file"),
  ];
  return [
    ...list(
      `${countWithNoun(files.unreadable.length, "file")} could not be read:`,
      files.unreadable.map(({ path, reason }) => `${fromHome(path, home)} (${reason})`),
    ),
    ...list(
      "Lines that are damaged or over 32 MB were skipped:",
      files.skippedLines.map(
        ({ path, count }) => `${fromHome(path, home)} (${countWithNoun(count, "line")})`,
      ),
    ),
  ];
}

function emptyState(audit: AuditResult, workspace: Workspace, host: Host): string[] {
  const { files, scope, since } = audit;
  const folder = fromHome(workspace.conversationsDir, workspace.home);
  const isBare = files.count === 0 && since === null;
  const hints = [
    since !== null && "Leave out --since to look further back.",
    scope === "project" &&
      `\`${commandFor({ hostFlag: hostFlagOf(host) }, "audit --all")}\` reads every project.`,
    scope === "all" &&
      isBare &&
      `${host.title} keeps them in ${folder}. If yours are elsewhere, set ${host.folderVariable} or give their path.`,
    scope === "paths" && isBare && `Name a file in which ${host.title} keeps conversations, or its folder.`,
    files.count > 0 && "A report is counted once an agent has delegated to a subagent and had its answer.",
  ];
  const finding =
    files.count === 0
      ? "No transcripts"
      : `No subagent reports in ${countWithNoun(files.count, "transcript")}`;
  return [`${finding} in ${where(audit, workspace)}.`, ...hints.filter((hint) => hint !== false)].map(
    (line) => paragraph(line),
  );
}

function where({ scope, paths, since, reports }: AuditResult, { projectRoot, home }: Workspace): string {
  const given = paths.length === 1 ? fromHome(paths[0] ?? "", home) : countWithNoun(paths.length, "path");
  const all = reports.count > 0 ? "all projects" : "any project";
  const place = { all, project: fromHome(projectRoot, home), paths: given }[scope];
  return since === null ? place : `${place} since ${localDay(since)}`;
}

const BAR_CELLS = 30;

/** A bar per size, with a rule at each threshold that says what happens beyond it. */
function histogramLines({ histogram, budget, reports }: Audit): string[] {
  const { passTokens, fileTokens, digestAbove } = budget;
  const beyond =
    digestAbove === null
      ? "longer is saved and sent back"
      : `over ${figure(digestAbove)} is saved and shortened`;
  const label = ({ from, to }: Bin): string =>
    to === null ? `over ${figure(from - 1)}` : `${figure(from)} to ${figure(to)}`;
  const labelWidth = Math.max(...histogram.map((bin) => label(bin).length));
  const tallest = Math.max(...histogram.map(({ count }) => count));
  const row = (size: string, bar: string, [count = "", tokens = ""]: string[]): string =>
    `${size.padStart(labelWidth)}  ${bar}${count.padStart(9)}${tokens.padStart(17)}`;
  const width = Math.min(COLUMNS, labelWidth + BAR_CELLS + 28);
  const rule = (text: string): string => paint("dim", `── ${text} `.padEnd(width, "─"));

  const lines = histogram.flatMap((bin) => {
    const colour = bin.from <= passTokens ? "green" : bin.from <= fileTokens ? "yellow" : "red";
    const bar = paint(colour, "█".repeat(Math.ceil((bin.count / tallest) * BAR_CELLS)).padEnd(BAR_CELLS));
    return [
      row(label(bin), bar, [figure(bin.count), percent(share(bin.tokens, reports.totalTokens))]),
      ...(bin.to === passTokens ? [rule(`passTokens ${figure(passTokens)}: ${beyond}`)] : []),
      ...(bin.to === fileTokens && digestAbove === null
        ? [rule(`fileTokens ${figure(fileTokens)}: longer is cut to a verdict and a path`)]
        : []),
    ];
  });
  const percentiles = (["p10", "p25", "p50", "p75", "p90", "max"] as const).map(
    (name) => `${name === "p50" ? "median" : name} ${figure(reports[name])}`,
  );
  return [
    paint("bold", row("Tokens", " ".repeat(BAR_CELLS), ["Reports", "Share of tokens"])),
    ...lines,
    paragraph(`Size: ${percentiles.join(" · ")}`),
  ];
}
