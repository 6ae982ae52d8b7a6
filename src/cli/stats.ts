import { loadConfig } from "../config/load-config.ts";
import { thisProject, type Workspace } from "../config/workspace.ts";
import type { Transcripts } from "../conversation/transcripts.ts";
import { DEFAULT_HOST, HOSTS } from "../hosts/list.ts";
import type { LedgerLine } from "../ledger/entry.ts";
import type { ModelRequest, RequestFinder } from "../ledger/re-reading.ts";
import { requestsIn } from "../ledger/re-reading.ts";
import { adviceOn, readStats } from "../ledger/stats.ts";
import { sumLedgers } from "../ledger/tally.ts";
import { localDay } from "../system/text.ts";
import {
  type Command,
  currentWorkspace,
  cutoff,
  HOST_FILTER_OPTION,
  hostFlagOf,
  JSON_OPTION,
} from "./command.ts";
import { fromHome } from "./layout.ts";
import { statsScreen } from "./stats-screen.ts";
import { oneLine, print, printJson } from "./terminal.ts";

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
    const advice = adviceOn(stats, { config: loadConfig(process.env, workspace), definitionOf });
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
