// What each signal adds, and what is left of the recall when the weights are chosen without the repository that is scored.
import { chooseBrief } from "../../../src/brief/choose.ts";
import { REPEATS } from "../../../src/brief/draft.ts";
import { searchedTask } from "../../../src/brief/task.ts";
import { rankLocally, SIGNALS, type Signals } from "../../../src/rank/local/local-ranker.ts";
import { type Case, type Outcome, recall, type Selector, score } from "./score.ts";
import { printHeading, printRecall } from "./table.ts";

type Weights = Signals & { repeats: number };

const SHIPPED: Weights = { ...SIGNALS, repeats: REPEATS };
const NAMES = Object.keys(SHIPPED) as (keyof Weights)[];
const DRAWS = 40;
const WORKSPACE = { home: "/home/user", projectRoot: "/home/user/project" };

export async function printSignals(cases: readonly Case[], budgets: readonly number[]): Promise<void> {
  printHeading("With one signal off", budgets);
  printRecall("none off", await score(cases, budgets, selector(SHIPPED)));
  for (const name of NAMES)
    printRecall(name, await score(cases, budgets, selector({ ...SHIPPED, [name]: 0 })));
  printRecall("all off", await score(cases, budgets, selector(weighted(() => 0))));
}

/** For each repository, the weights that do best on the others, out of random ones. The shipped set is not among them. */
export async function printLeaveOneOut(cases: readonly Case[], budgets: readonly number[]): Promise<void> {
  const random = seededRandom();
  const runs: Outcome[][] = [];
  for (let draw = 0; draw < DRAWS; draw++)
    runs.push(await score(cases, budgets, selector(weighted((shipped) => 2 * shipped * random()))));

  printHeading("Weights chosen on the other repositories", budgets);
  const heldOut = [...new Set(cases.map(({ task }) => task.repository))].flatMap((repository) => {
    const onOthers = (run: Outcome[]): number =>
      recall(run.filter(({ task }) => task.repository !== repository));
    const best = runs.reduce((a, b) => (onOthers(b) > onOthers(a) ? b : a));
    const outcomes = best.filter(({ task }) => task.repository === repository);
    printRecall(repository, outcomes);
    return outcomes;
  });
  printRecall("all, each left out in turn", heldOut);
  printRecall(`mean of the ${DRAWS} random sets`, runs.flat());
}

function selector(weights: Weights): Selector {
  return ({ task: { task }, source, archivePath }, budgets) => {
    const ranking = rankLocally({ ...source, task: searchedTask(task, source.clean) }, weights);
    return budgets.map(
      (budget) =>
        chooseBrief(source, ranking, {
          task,
          budget,
          style: "full",
          archivePath,
          workspace: WORKSPACE,
          repeats: weights.repeats,
        }).text,
    );
  };
}

function weighted(choose: (shipped: number) => number): Weights {
  return { ...SHIPPED, ...Object.fromEntries(NAMES.map((name) => [name, choose(SHIPPED[name])])) };
}

function seededRandom(): () => number {
  let draws = 0;
  return () => Bun.hash.xxHash32(String(draws++)) / 2 ** 32;
}
