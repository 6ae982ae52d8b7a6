import { thisProject, type Workspace } from "../config/workspace.ts";
import { Journal } from "../delegation/journal.ts";
import type { PastDelegation } from "../delegation/past-delegations.ts";
import type { Host } from "../hosts/host.ts";
import { HOSTS } from "../hosts/list.ts";
import { type SavedReport, savedReportsIn } from "../report/listing.ts";
import { deliveredPathOf, reportsNamed } from "../report/store.ts";
import { readBytes } from "../system/files.ts";
import { countTokens } from "../system/text.ts";
import { type Command, currentWorkspace, type Flags, JSON_OPTION } from "./command.ts";
import { delegationsOf } from "./log.ts";
import { reportFolders } from "./reports.ts";
import { oneLine, plainLines, printJson } from "./terminal.ts";

export const SHOW: Command = {
  usage: "show <id>",
  summary: "Print a saved report or a brief, by its id or `last`",
  options: [
    { flag: "--brief", help: "Print the brief that this subagent was given" },
    { flag: "--delivered", help: "Print what the parent got in the report's place" },
    { flag: "--raw", help: "Print it byte for byte, control sequences too" },
    JSON_OPTION,
  ],
  examples: ["subrief show last", "subrief show last --brief", "subrief show a41c659e --raw > report.md"],
  async run([wanted = ""], flags, host) {
    const workspace = currentWorkspace(host);
    if (flags.has("brief")) return showBrief(wanted, flags, host);
    const report = choose(wanted, savedReportsIn(await reportFolders(host, workspace)), workspace);
    const bytes = readBytes(flags.has("delivered") ? deliveredPathOf(report.path) : report.path, Infinity);
    if (bytes === undefined)
      throw new Error(`subrief did not see what the parent got in place of ${report.id}.`);
    const text = bytes.toString();
    if (flags.has("json")) printJson({ formatVersion: 1, ...report, tokens: countTokens(text), text });
    else printText(text, flags.has("raw") ? bytes : undefined);
    return 0;
  },
};

/** Prints the `raw` bytes as they are, or else the text without anything that could steer a terminal. */
function printText(text: string, raw: string | Buffer | undefined): void {
  process.stdout.write(raw ?? plainLines(text) + (process.stdout.isTTY && !text.endsWith("\n") ? "\n" : ""));
}

async function showBrief(wanted: string, flags: Flags, host: Host): Promise<number> {
  const workspace = currentWorkspace(host);
  const all = await delegationsOf(flags, host);
  const delegation = chooseDelegation(wanted, all, workspace);
  const { id, session, callId, briefTokens } = delegation;
  if (!flags.has("json")) assertTiedToCall(delegation, all);
  const { dataDir } = currentWorkspace(HOSTS.find(({ name }) => name === delegation.host) ?? host);
  const text = briefTokens ? new Journal(dataDir, { id: session }).brief(callId ?? "") : "";
  if (text === undefined)
    throw new Error(`The brief of ${id} is no longer kept. Briefs are deleted after a week.`);
  if (flags.has("json")) printJson({ formatVersion: 1, ...delegation, text });
  else if (text === "") process.stderr.write(`Subagent ${id} got no brief, only its task.\n`);
  else printText(text, flags.has("raw") ? text : undefined);
  return 0;
}

/** Throws if a subagent's call is unknown and may be one that had a brief, since "no brief" could then be false. */
function assertTiedToCall({ id, session, callId }: PastDelegation, all: readonly PastDelegation[]): void {
  const untied = all.filter((call) => call.session === session && call.briefTokens && call.agentId === null);
  if (callId !== null || untied.length === 0) return;
  const ids = untied.slice(-6).map((call) => call.id);
  throw new Error(`The call that started ${id} is not known. Its brief may be that of: ${ids.join(", ")}`);
}

function chooseDelegation(
  wanted: string,
  all: readonly PastDelegation[],
  workspace: Workspace,
): PastDelegation {
  const own = all.filter(thisProject(workspace));
  // A later report of the same subagent has its id with a number added.
  const name = wanted === "last" ? ((own.at(-1) ?? all.at(-1))?.id ?? "") : wanted;
  const agentOf = (id: string): string => id.replace(/-\d+$/, "");
  const isNamed = ({ id, agentId, callId }: PastDelegation): boolean =>
    name !== "" && (id.startsWith(agentOf(name)) || agentId === wanted || callId === wanted);
  // A whole id means that subagent, even if another's id begins with it.
  const exact = all.filter(({ id }) => agentOf(id) === agentOf(name));
  const matches = exact.length > 0 ? exact : all.filter(isNamed);
  const ids = [...new Set(matches.map(({ id }) => agentOf(id)))];
  if (ids.length > 1)
    throw new Error(
      `"${oneLine(wanted)}" fits several subagents. Name one, such as: ${ids.slice(0, 6).join(", ")}`,
    );
  // Only an agent's first run has a brief.
  const found = matches.find(({ briefTokens }) => briefTokens) ?? matches[0];
  if (found) return found;
  if (all.length === 0) throw new Error("No delegation is recorded yet.");
  throw new Error(`No delegation is called "${oneLine(wanted)}". \`subrief log --all\` lists them.`);
}

function choose(wanted: string, reports: readonly SavedReport[], workspace: Workspace): SavedReport {
  const newest = reports.find(thisProject(workspace)) ?? reports[0];
  if (newest === undefined)
    throw new Error("No report has been saved. subrief saves one when it is over the budget.");
  const [match, ...others] = wanted === "last" ? [newest] : reportsNamed(wanted, reports);
  if (match === undefined) {
    throw new Error(
      `No saved report is called "${oneLine(wanted)}". One that was delivered whole is not saved. \`subrief reports --all\` lists those that were.`,
    );
  }
  if (others.length === 0) return match;
  const ids = [match, ...others].slice(0, 6).map(({ id }) => id);
  throw new Error(
    `"${oneLine(wanted)}" fits ${others.length + 1} reports. Name one, such as: ${ids.join(", ")}`,
  );
}
