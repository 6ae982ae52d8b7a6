// A conversation's saved reports: saving one, naming them again after a compaction, and counting who reads them.

import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import * as v from "valibot";
import {
  addToIndex,
  describeReports,
  foldersFor,
  indexPathOf,
  parseReportFolderName,
  REPORT_FILE,
  reportFolderName,
  reportsNamed,
  withIds,
  writeReport,
} from "../report/store.ts";
import { savedReportList } from "../report/wording.ts";
import { isWritableFolder, readSmallFile } from "../system/files.ts";
import { countTokens } from "../system/text.ts";
import type { EventContext } from "./context.ts";
import type { Read, Subagent } from "./events.ts";
import { cleanDescription } from "./journal.ts";

const MAX_SAVED_BYTES = 256 * 1024 * 1024;
const LISTED_REPORTS = 3;
const PROMISE = v.object({ time: v.number() });

/** Saves a report in the first folder that takes it. Returns its path, or undefined if none did. */
export function saveReport(context: EventContext, agent: Subagent, report: string): string | undefined {
  for (const folder of foldersToTry(context, agent, promisedTime(context, agent) ?? Date.now())) {
    try {
      const path = writeReport(folder, report);
      const { type: agentType, parentId } = agent;
      const description = descriptionOf(context, agent);
      context.journal.addReport({ path, tokens: countTokens(report), time: Date.now(), agentType, parentId });
      if (description) describeReports(folder, description);
      addToIndex(context.workspace, { agentType, description, path });
      return path;
    } catch (error) {
      context.recordError("report", error);
    }
  }
  return undefined;
}

export function readSavedReport(path: string): string | undefined {
  return readSmallFile(path, MAX_SAVED_BYTES);
}

/** Returns the parent's few words on an agent's task, redacted. They are empty if it gave none. */
export function descriptionOf(context: EventContext, agent: Subagent): string {
  return context.journal.call(agent.callId)?.description ?? cleanDescription(agent.description, context.env);
}

/** Settles now where this agent's next report will be saved, should it be, and returns that path. */
export function promiseReportPath(context: EventContext, agent: Subagent): string | undefined {
  // Folders are named by the second, and an earlier run's may hold a report.
  const time = Math.max(Date.now(), (promisedTime(context, agent) ?? 0) + 1000);
  const folder = foldersToTry(context, agent, time).find(isWritableFolder);
  return folder && context.logOf(agent.id).add("promise", { time }) ? join(folder, REPORT_FILE) : undefined;
}

function promisedTime(context: EventContext, agent: Subagent): number | undefined {
  return context.logOf(agent.id).all("promise", PROMISE).at(-1)?.time;
}

function foldersToTry(context: EventContext, agent: Subagent, time: number): string[] {
  const { session, workspace } = context;
  const name = reportFolderName(
    { agentType: agent.type, agentId: agent.id, sessionId: session.id },
    new Date(time),
  );
  const { reportDir } = context.settingsFor(agent.type);
  const { folders, refusal } = foldersFor(name, { reportDir, workspace, sessionFolder: session.folder });
  if (refusal) context.recordError("report", refusal);
  return folders;
}

/** Lists this conversation's reports, newest first, each with the id under which `show` finds it. */
export function reportsWithIds(context: EventContext): { id: string; path: string }[] {
  return withIds(context.journal.reports().toReversed()).reverse();
}

/** Names the newest reports and the index after a compaction, whose summary may have dropped their paths. */
export function notesOnCompaction(context: EventContext): string[] {
  const { journal, workspace } = context;
  const reports = journal.reports();
  // Two hooks for one compaction come within a moment of each other, and the next compaction takes far longer.
  if (reports.length === 0 || !journal.log.claim("compacted", Math.floor(Date.now() / 10_000))) return [];
  const index = [indexPathOf(workspace)].find((path) => existsSync(path));
  const list = savedReportList(reports.slice(0, LISTED_REPORTS), { count: reports.length, index });
  return [context.recordNote(list, { agentType: "", about: "report", to: "parent" })];
}

/** Records that a model has read saved reports. Only its own parent's reading undoes what was kept out. */
export function countReadBack(context: EventContext, { readerId, callId, target, content = "" }: Read): void {
  const paths =
    "path" in target
      ? [target.path]
      : reportsNamedIn(context, target.command).filter((path) => shows(content, path));
  for (const path of paths) {
    const slug = parseReportFolderName(basename(dirname(path)))?.slug;
    if (!slug || !context.journal.log.claim("read", callId, path)) continue;
    const report = context.journal.reports().find((known) => dirname(known.path) === dirname(path));
    const reader = readerId === report?.parentId ? "parent" : "other";
    const tokens = Math.round(countTokens(content) / paths.length);
    context.record({ kind: "read-back", agentType: report?.agentType ?? slug, path, tokens, reader });
  }
}

const SAMPLED_LINES = 200;

/** Whether a command's output holds some of a report, which that of `wc` or `ls` does not. It may be JSON, or number its lines. */
function shows(output: string, path: string): boolean {
  const report = readSavedReport(path);
  const ends = output.split(/\n|\\n/, SAMPLED_LINES).map((line) => line.trim().slice(-24));
  return report === undefined || ends.some((end) => end.length > 8 && report.includes(end));
}

const REPORT_NAME = /full-report(?:-\d+)?\.md/g;
const SHOW_COMMAND =
  /\bsubrief(?:\.exe)?["']? +show +(?:--raw +)?["']?([\w-]+)(?![^\n;&|]*--(?:brief|delivered))/;
const PATH_START = /^|(?<=[\s"'<=])/g;
const MAX_PATHS = 20;
const MAX_PATH_CHARS = 1000;

/** Lists the saved reports that a command names. A path can hold spaces, so the disk decides where it starts. */
function reportsNamedIn(context: EventContext, command: string): string[] {
  const wanted = SHOW_COMMAND.exec(command)?.[1];
  const known = wanted === undefined ? [] : reportsWithIds(context);
  const shown = (wanted === "last" ? known : reportsNamed(wanted ?? "", known))
    .slice(0, 1)
    .map(({ path }) => path);
  const opened = [...command.matchAll(REPORT_NAME).take(MAX_PATHS)].flatMap(({ 0: name, index }) => {
    const text = (command.slice(0, index).slice(-MAX_PATH_CHARS) + name).replaceAll("\\ ", " ");
    const paths = [...text.matchAll(PATH_START)].map((start) => {
      const path = text.slice(start.index).replace(/^(?:~|\$HOME)(?=\/)/, () => context.workspace.home);
      return resolve(context.session.cwd ?? "", path);
    });
    return paths.findLast(existsSync) ?? paths.slice(-1);
  });
  return [...new Set([...shown, ...opened])];
}
