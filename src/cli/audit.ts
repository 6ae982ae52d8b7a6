import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { auditOf } from "../audit/audit.ts";
import { type Survey, surveyTranscripts } from "../audit/survey.ts";
import type { TranscriptFile } from "../audit/transcripts.ts";
import { loadConfig } from "../config/load-config.ts";
import type { Transcripts } from "../hosts/host.ts";
import { type AuditResult, auditScreen } from "./audit-screen.ts";
import { type Command, currentWorkspace, cutoff, JSON_OPTION } from "./command.ts";
import { oneLine, Progress, print, printJson } from "./terminal.ts";

export const AUDIT: Command = {
  usage: "audit [...paths]",
  summary: "Measure the subagent reports in your transcripts",
  options: [
    { flag: "--all", help: "Read every project, not only this one" },
    { flag: "--since <age>", help: "Leave out what is older: 12h, 7d, 2w or 2026-03-09" },
    JSON_OPTION,
  ],
  examples: ["subrief audit", "subrief audit --all --since 7d", "subrief audit conversation.jsonl --json"],
  async run(args, flags, host) {
    if (args.length > 0 && flags.has("all")) throw new Error("Give either --all or paths, not both.");
    const since = cutoff(flags, "since");
    const workspace = currentWorkspace(host);
    const transcripts = await host.loadTranscripts();
    const scope = args.length > 0 ? "paths" : flags.has("all") ? "all" : "project";
    const paths =
      scope === "paths"
        ? givenPaths(args)
        : scope === "all"
          ? [workspace.conversationsDir].filter(existsSync)
          : transcripts.ofProject(workspace);
    const found = transcripts.find(paths);
    // A file cannot hold a record from after its last change.
    const files = found.files.filter(({ modified }) => modified >= (since ?? -Infinity));
    const survey = surveyWithProgress(transcripts, files);

    const result: AuditResult = {
      formatVersion: 1,
      scope,
      paths,
      since: since === undefined ? null : new Date(since).toISOString(),
      files: {
        count: files.length,
        bytes: bytesIn(files),
        unreadable: [...found.unreadable, ...survey.unreadable],
        skippedLines: survey.skippedLines,
      },
      ...auditOf(survey, { config: loadConfig(process.env, workspace), workspace, transcripts, since }),
    };
    if (flags.has("json")) printJson(result);
    else print(auditScreen(result, workspace, host));
    return 0;
  },
};

/** Resolves the paths that were typed. A missing one is later listed as unreadable, but if all are missing it throws. */
function givenPaths(args: readonly string[]): string[] {
  if (args.some((path) => existsSync(path))) return args.map((path) => resolve(path));
  throw new Error(`${oneLine(args[0] ?? "")} does not exist. Name a transcript, or a folder of them.`);
}

function surveyWithProgress(transcripts: Transcripts, files: readonly TranscriptFile[]): Survey {
  using progress = new Progress(bytesIn(files));
  return surveyTranscripts(transcripts, files, (bytes) => progress.show(bytes));
}

function bytesIn(files: readonly TranscriptFile[]): number {
  return files.reduce((total, { bytes }) => total + bytes, 0);
}
