import { diff } from "node:util";
import type { Thresholds } from "../config/settings.ts";
import type { Mode, ScopePlan } from "../setup/plan.ts";
import type { FileChange } from "../setup/registrar.ts";
import { decodeText } from "../system/json-file.ts";
import { paint, print, printable } from "./terminal.ts";

const DIFF_CONTEXT = 2;

export function printPlan(mode: Mode, { scope, thresholds, changes, link, notes }: ScopePlan): void {
  print(paint("bold", `Plan: ${mode}, ${scope.name} scope`));
  const lines = [
    ...(thresholds ? [`budget  ${spellBudget(thresholds)}`] : []),
    ...[...Map.groupBy(changes, ({ bundle, path }) => bundle?.folder ?? path)].flatMap(describe),
    ...(link ? [`link    ${link.path}`, `          to ${link.target}, so that the hooks find it`] : []),
    ...(changes.length === 0 && !link ? [`keep    ${scope.folder} as it is`] : []),
    ...notes.map((note) => `note    ${note}`),
  ];
  print(...lines.map((line) => `  ${printable(line)}`), "");
}

/** Prints a diff of each of the user's own files. Skills and backups are whole files of subrief's. */
export function printDiffs(plans: readonly ScopePlan[]): void {
  for (const { kind, path, before, after } of plans.flatMap(({ changes }) => changes)) {
    if (kind !== "settings" && kind !== "config") continue;
    const [old = "", next = ""] = [before, after].map((bytes) => bytes && decodeText(bytes).text);
    const lines = [
      `--- ${before ? path : "/dev/null"}`,
      `+++ ${after ? path : "/dev/null"}`,
      ...diffLines(old, next),
    ];
    print(
      ...lines
        .map(printable)
        .map((line) => (/^[+-]/.test(line) ? paint(line[0] === "+" ? "green" : "red", line) : line)),
      "",
    );
  }
}

/** Returns lines that start with `+`, `-` or a space, where `@@` stands for unchanged ones that are left out. */
function diffLines(before: string, after: string): string[] {
  const linesOf = (text: string): string[] => (text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/));
  const [old, next] = [linesOf(before), linesOf(after)];
  const marked = diff(old, next).map(([side, line]) => `${side === 0 ? " " : side > 0 ? "-" : "+"}${line}`);
  const isShown = (index: number): boolean =>
    marked.slice(Math.max(0, index - DIFF_CONTEXT), index + DIFF_CONTEXT + 1).some((line) => line[0] !== " ");
  return marked.flatMap((line, index) =>
    isShown(index) ? [line] : index === 0 || isShown(index - 1) ? ["@@"] : [],
  );
}

function spellBudget({ passTokens, fileTokens }: Thresholds): string {
  return `passTokens ${passTokens}, fileTokens ${fileTokens}${fileTokens <= passTokens ? " (no middle tier)" : ""}`;
}

/** Describes the change to one file, or to the files of one bundle. */
function describe([path, changes]: [string, FileChange[]]): string[] {
  const isGone = changes.every(({ after }) => after === undefined);
  const verb = isGone ? "delete" : changes.every(({ before }) => before === undefined) ? "create" : "change";
  const title = changes[0]?.bundle?.title;
  const details = new Set(changes.flatMap((change) => change.details));
  return [
    `${verb}  ${title ? `${title}, in ${path}` : path}`,
    ...[...details].map((detail) => `          ${detail}`),
  ];
}
