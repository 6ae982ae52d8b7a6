import { thisProject } from "../config/workspace.ts";
import { type PastDelegation, readDelegations } from "../delegation/past-delegations.ts";
import type { Host } from "../hosts/host.ts";
import { HOSTS } from "../hosts/list.ts";
import { savedReportsIn } from "../report/listing.ts";
import { commandFor } from "../setup/registrar.ts";
import { localDay } from "../system/text.ts";
import {
  type Command,
  currentWorkspace,
  cutoff,
  type Flags,
  HOST_FILTER_OPTION,
  hostFlagOf,
  JSON_OPTION,
} from "./command.ts";
import { countWithNoun, figure, fromHome, localMinute, paragraph, screen, table } from "./layout.ts";
import { reportFolders } from "./reports.ts";
import { clip, oneLine, paint, print, printJson } from "./terminal.ts";

export const LOG: Command = {
  usage: "log",
  summary: "List the delegations of this project's newest conversation",
  options: [
    { flag: "--all", help: "List those of every conversation and project" },
    { flag: "--since <age>", help: "List this project's since: 12h, 7d, 2w or 2026-03-09" },
    JSON_OPTION,
    HOST_FILTER_OPTION,
  ],
  examples: ["subrief log", "subrief log --all --since 7d --json"],
  async run(_args, flags, host) {
    const workspace = currentWorkspace(host);
    const since = cutoff(flags, "since");
    const recent = (await delegationsOf(flags, host)).filter(({ time }) => Date.parse(time) >= (since ?? 0));
    const inScope = flags.has("all") ? recent : recent.filter(thisProject(workspace));
    const isOneConversation = !flags.has("all") && since === undefined;
    const delegations = isOneConversation
      ? inScope.filter(({ session }) => session === inScope.at(-1)?.session)
      : inScope;
    const where = flags.has("all") ? "any project" : fromHome(workspace.projectRoot, workspace.home);
    if (flags.has("json")) printJson({ formatVersion: 1, delegations });
    else if (delegations.length === 0)
      print(
        paragraph(`No delegation is recorded for ${where}${since === undefined ? "" : " in that time"}.`),
        recent.length > 0
          ? `--all adds ${countWithNoun(recent.length, "delegation")} of other projects.`
          : `\`${commandFor({ hostFlag: hostFlagOf(host) }, "status")}\` says if subrief is on.`,
      );
    else print(logScreen(delegations));
    return 0;
  },
};

/** Lists the delegations of the host that `--host` names, or else of every host, oldest first. */
export async function delegationsOf(flags: Flags, chosen: Host): Promise<PastDelegation[]> {
  const saved = savedReportsIn(await reportFolders(chosen, currentWorkspace(chosen)));
  const savedIds = new Map(saved.map(({ path, id }) => [path, id]));
  return (flags.has("host") ? [chosen] : HOSTS)
    .flatMap((host) =>
      readDelegations(currentWorkspace(host), { name: host.name, ledgerName: hostFlagOf(host) }, savedIds),
    )
    .sort((a, b) => a.time.localeCompare(b.time));
}

function logScreen(delegations: readonly PastDelegation[]): string {
  const isToday = delegations.every(({ time }) => localDay(time) === localDay(Date.now()));
  const rows = delegations.map(
    ({ id, time, description, agentType, briefTokens, reportTokens, ...outcome }) => [
      id,
      localMinute(time).slice(isToday ? -5 : 5),
      `${outcome.isMessage ? "(message) " : ""}${description || "-"}`,
      clip(oneLine(agentType), 15),
      figure(briefTokens),
      figure(reportTokens),
      spellDelivery({ ...outcome, reportTokens }),
    ],
  );
  const heading = ["Id", "Time", "Description", "Agent type", "Brief", "Report", "Delivered"];
  return screen(table([heading, ...rows], { words: [0, 1, 2, 3, 6], elastic: 2 }), [
    paint("dim", "Sizes are in tokens. `subrief show <id>` prints a saved report, and with --brief"),
    paint("dim", "what that subagent was told."),
  ]);
}

function spellDelivery({
  delivered,
  deliveredTokens,
  reportTokens,
}: Pick<PastDelegation, "delivered" | "deliveredTokens" | "reportTokens">): string {
  if (delivered === null) return reportTokens === null ? "-" : "sent back";
  if (delivered === "whole") return "whole";
  return delivered === "path" ? "path only" : `${delivered} ${figure(deliveredTokens)}`;
}
