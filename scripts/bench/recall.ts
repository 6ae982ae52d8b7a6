// How many labelled facts reach the subagent and at what cost, through the product's own selection and rendering.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { selectBrief } from "../../src/brief/compose.ts";
import { loadSource, type Source } from "../../src/brief/load-source.ts";
import { loadConfig } from "../../src/config/load-config.ts";
import { DEFAULT_SETTINGS, type Settings } from "../../src/config/settings.ts";
import { openTranscript } from "../../src/hosts/claude/transcript/read.ts";
import { findWorkspace } from "../../src/hosts/claude/workspace.ts";
import { errorMessage } from "../../src/system/errors.ts";
import { formatCount } from "../../src/system/text.ts";
import { latestText, wholeChunks } from "./recall/baselines.ts";
import { printDelegations } from "./recall/delegations.ts";
import { LONG_PROMPTS } from "./recall/long-prompts.ts";
import { type Case, factCount, type Outcome, type Selector, score } from "./recall/score.ts";
import { printLeaveOneOut, printSignals } from "./recall/signals.ts";
import { printCosts, printHeading, printRecall, printTokens } from "./recall/table.ts";
import { readTasks } from "./recall/tasks.ts";

const USAGE = `Usage: npm run bench:recall -- <tasks.jsonl> <transcripts folder> [options]
  --budget N       score this budget (repeatable; default 2500, 5000, 10000 and 20000)
  --misses         list the facts missed at the largest budget
  --signals        turn off each signal in turn
  --leave-one-out  choose weights without each repository, and score it with them
  --delegations    size the briefs of the real delegations in the folder
  --ranker jev     rank with Jev, which sends the redacted transcripts to that service`;

async function main(dataDir: string): Promise<void> {
  const flag = { type: "boolean" } as const;
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      budget: { type: "string", multiple: true, default: ["2500", "5000", "10000", "20000"] },
      ranker: { type: "string", default: "local" },
      misses: flag,
      signals: flag,
      delegations: flag,
      "leave-one-out": flag,
    },
  });
  const [tasksPath, folder] = positionals.map((path) => resolve(process.env.INIT_CWD ?? "", path));
  const budgets = [...new Set(values.budget.map(Number))].sort((a, b) => a - b);
  const { ranker } = values;
  const areValid = budgets.every((budget) => Number.isSafeInteger(budget) && budget >= 100);
  if (!tasksPath || !folder || !areValid || (ranker !== "local" && ranker !== "jev")) throw new Error(USAGE);

  const cases = loadCases(tasksPath, folder, ranker === "jev" ? process.env : {});
  const withFacts = cases.filter(({ task }) => task.facts.length > 0);
  const outcomes = await score(cases, budgets, product(ranker, "full", dataDir));
  const needy = outcomes.filter(({ task }) => task.facts.length > 0);
  console.log(`${cases.length} tasks, ${factCount(outcomes) / budgets.length} facts`);

  if (ranker === "local") {
    const lean = (some: readonly Case[]): Promise<Outcome[]> =>
      score(some, [DEFAULT_SETTINGS.contextBudget], product(ranker, "lean", dataDir));
    const groups: Record<string, Outcome[]> = { "tasks with facts": await lean(withFacts) };
    for (const [name, wrap] of Object.entries(LONG_PROMPTS))
      groups[name] = await lean(
        withFacts.map((item) => ({ ...item, task: { ...item.task, task: wrap(item.task.task) } })),
      );
    groups["unrelated tasks"] = await lean(cases.filter(({ task }) => task.facts.length === 0));
    printCosts(groups);
  }
  printHeading("Facts found, at a budget of", budgets);
  printRecall(`subrief (${ranker})`, needy);
  printRecall(
    "the latest text",
    await score(withFacts, budgets, ({ source }) => budgets.map((budget) => latestText(source, budget))),
  );
  printRecall(
    "whole chunks by BM25",
    await score(withFacts, budgets, ({ source, task }) =>
      budgets.map((budget) => wholeChunks(source, task.task, budget)),
    ),
  );
  for (const facet of ["kind", "language", "repository"] as const) {
    printHeading(`By ${facet} (facts)`, budgets);
    for (const [name, group] of Map.groupBy(needy, ({ task }) => task[facet]))
      printRecall(`${name} (${factCount(group) / budgets.length})`, group);
  }
  printHeading("Median tokens used", budgets);
  printTokens("tasks with facts", needy);
  printTokens(
    "unrelated tasks",
    outcomes.filter(({ task }) => task.facts.length === 0),
  );

  if (values.signals) await printSignals(withFacts, budgets);
  if (values["leave-one-out"]) await printLeaveOneOut(withFacts, budgets);
  if (values.delegations) await printDelegations(folder, dataDir);
  if (values.misses) printMisses(needy.filter(({ budget }) => budget === budgets.at(-1)));
}

function loadCases(tasksPath: string, folder: string, env: NodeJS.ProcessEnv): Case[] {
  const sources = new Map<string, Source>();
  return readTasks(tasksPath).map((task) => ({
    task,
    source: sources.getOrInsertComputed(task.transcript, () =>
      loadSource(openTranscript(join(folder, task.transcript)), env),
    ),
    // A path of the usual length, so that the figures do not depend on where the data lies.
    archivePath: openTranscript(join("/home/user/.claude", task.transcript)).archivePath,
  }));
}

function product(ranker: Settings["ranker"], style: Settings["briefStyle"], dataDir: string): Selector {
  const { env } = process;
  const workspace = { ...findWorkspace(env, process.cwd()), dataDir };
  // Only Jev has settings, such as its address, that must come from the user's config.
  const base =
    ranker === "jev"
      ? loadConfig(env, workspace).settings
      : { ...DEFAULT_SETTINGS, reportDir: workspace.defaults.reportDir };
  const settings = { ...base, ranker };
  return async ({ task: { id, task }, source, archivePath }, budgets) => {
    const texts: string[] = [];
    for (const budget of budgets) {
      const { brief } = await selectBrief(source, {
        task,
        budget,
        style,
        archivePath,
        settings,
        env,
        workspace,
      });
      if (brief.fallback)
        throw new Error(`${id}: Jev failed, so its recall cannot be measured: ${brief.fallback}`);
      texts.push(brief.text);
    }
    return texts;
  };
}

function printMisses(outcomes: readonly Outcome[]): void {
  for (const { task, tokens, missed } of outcomes.filter((outcome) => outcome.missed.length > 0)) {
    console.log(`\n${task.id} (${formatCount(tokens)} tokens): ${task.task}`);
    for (const fact of missed) console.log(`  missed: ${fact.what}: ${JSON.stringify(fact.any[0])}`);
  }
}

const dataDir = mkdtempSync(join(tmpdir(), "subrief-recall-"));
try {
  await main(dataDir);
} catch (error) {
  console.error(errorMessage(error));
  process.exitCode = 1;
} finally {
  rmSync(dataDir, { recursive: true, force: true });
}
