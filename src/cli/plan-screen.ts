// How a plan is shown, with the two choices in it that send text off the machine. `--yes` never makes either.

import { diff } from "node:util";
import type { Thresholds } from "../config/settings.ts";
import { sentTextAway } from "../predecessors/hooks.ts";
import { describeJev, JEV_SENDS } from "../rank/jev/check.ts";
import type { Choices, Mode, ScopePlan, SetupRequest } from "../setup/plan.ts";
import { commandFor, type FileChange, type HostView, type Machine } from "../setup/registrar.ts";
import { configInForce } from "../setup/status.ts";
import { askYesNo, paint, print, printable, wrap } from "./terminal.ts";

const DIFF_CONTEXT = 2;

export function printPlan(
  mode: Mode | "config",
  { scope, thresholds, changes, link, notes }: ScopePlan,
): void {
  print(paint("bold", `Plan: ${mode}, ${scope.name} scope`));
  const lines = [
    ...(thresholds ? [`budget  ${spellBudget(thresholds)}`] : []),
    ...[...Map.groupBy(changes, ({ bundle, path }) => bundle?.folder ?? path)].flatMap(describe),
    ...(link
      ? [
          `${link.isCopy ? "copy" : "link"}    ${link.path}`,
          `          ${link.isCopy ? "from" : "to"} ${link.target}, so that the hooks find it`,
        ]
      : []),
    ...(changes.length === 0 && !link ? [`keep    ${scope.folder} as it is`] : []),
    ...notes.map((note) => `note    ${note}`),
  ];
  print(...lines.map((line) => `  ${printable(line)}`), "");
}

/** Prints a diff of each of the user's own files. Skills and backups are whole files of subrief's. */
export function printDiffs(plans: readonly ScopePlan[]): void {
  for (const { kind, path, before, after } of plans.flatMap(({ changes }) => changes)) {
    if (kind !== "settings" && kind !== "config") continue;
    const [old = "", next = ""] = [before, after].map((bytes) =>
      bytes?.toString(bytes[0] === 0xff ? "utf16le" : "utf8"),
    );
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

const SESSION_SENDS =
  "Each create_session call will carry excerpts of the conversation, with recognised secrets removed, to the MCP server that starts the session.";

/** Says for the plan what these choices send, and where. */
export function describeSending(
  { ranker, createSession }: Choices,
  machine: Machine,
  view: HostView,
): string[] {
  return [
    ranker === "jev" && jevSends(machine, view),
    ranker === "local" && "Passages will be ranked on this machine, and nothing is sent for that.",
    createSession === true && SESSION_SENDS,
  ].filter((line) => line !== false);
}

/** What delegating-with-context did and subrief does not assume, if this install finds it and nothing is decided. */
export function openOffers(
  { mode, scopes, choices }: SetupRequest,
  machine: Machine,
  view: HostView,
): Offer[] {
  const hooks = view.scopes.flatMap(({ scope, predecessors }) =>
    scopes.includes(scope.name) ? predecessors : [],
  );
  if (mode !== "install" || !sentTextAway(hooks)) return [];
  const { sources } = configInForce(machine, view);
  const offers: Offer[] = [
    { key: "ranker", yes: { ranker: "jev" }, flag: "--ranker jev", subject: "ranking with Jev" },
    {
      key: "createSession",
      yes: { createSession: true },
      flag: "--create-session",
      subject: "briefs for create_session",
    },
  ];
  return offers.filter(({ key }) => choices[key] === undefined && sources[key] === undefined);
}

interface Offer {
  key: keyof Choices;
  yes: Choices;
  flag: string;
  subject: string;
}

export function spellOffer({ subject, flag }: Offer, machine: Machine): string {
  return `Off unless you ask, as it sends text off this machine: ${subject}. To keep it: ${commandFor(machine, `install --global ${flag}`)}`;
}

export async function askOffer({ subject, yes }: Offer, machine: Machine, view: HostView): Promise<Choices> {
  print(...describeSending(yes, machine, view).map((line) => wrap(printable(line))));
  return (await askYesNo(`Keep ${subject}, as delegating-with-context had it?`, false)) ? yes : {};
}

function jevSends(machine: Machine, view: HostView): string {
  const { ok, message } = describeJev({
    env: view.env,
    settings: configInForce(machine, view).settings,
    workspace: machine.workspace,
  });
  if (ok) return `The Jev ranker will send ${JEV_SENDS}, to ${message}.`;
  return `The Jev ranker will send ${JEV_SENDS}, to TypeSafe's API, directly or through Cloudflare. Until it is set up, ranking stays local: ${message}.`;
}
