import { statSync } from "node:fs";
import { resolve } from "node:path";
import { loadSource, type Source } from "../brief/load-source.ts";
import { ProjectReports } from "../brief/saved-reports.ts";
import { allowanceFor } from "../brief/task.ts";
import { type Config, loadConfig, settingsFor } from "../config/load-config.ts";
import type { Settings } from "../config/settings.ts";
import type { Workspace } from "../config/workspace.ts";
import { MAX_TRANSCRIPT_BYTES } from "../conversation/item.ts";
import type { Transcripts } from "../conversation/transcripts.ts";
import { sourceOf } from "../conversation/transcripts.ts";
import { permitFor } from "../delegation/limits.ts";
import type { Host } from "../hosts/host.ts";
import { errorMessage, isMissing } from "../system/errors.ts";
import { MAX_LINE_BYTES } from "../system/lines.ts";
import { envValue } from "../system/process.ts";
import { type Command, currentWorkspace, type Flags, JSON_OPTION } from "./command.ts";
import { previewReport } from "./preview-report.ts";
import {
  fallbackLine,
  type OpenTranscript,
  previewTask,
  SKIPPED,
  type TaskPreview,
  taskScreen,
  traceLine,
  transcriptLine,
} from "./preview-screen.ts";
import { plainLines, print, printJson } from "./terminal.ts";

const MODES = ["hier", "flat"] as const;

export const PREVIEW: Command = {
  usage: "preview",
  summary: "Show a task's brief, or what becomes of a report",
  options: [
    { flag: "--task <text>", help: "The prompt for the subagent (repeatable)" },
    { flag: "--transcript <file>", help: "Use this transcript, not the current one" },
    { flag: "--report <file>", help: "Show what becomes of this report, not a brief" },
    { flag: "--budget <tokens>", help: "Fill this budget, unless the task names its own" },
    { flag: "--agent <type>", help: "Use this agent type's settings" },
    { flag: "--mode <mode>", help: "How Jev selects, if it is on: hier or flat", choices: MODES },
    { flag: "--grep <text>", help: "Say if this is kept, and at what budget (repeatable)" },
    { flag: "--print", help: "Print only the brief, or the report's summary or digest" },
    JSON_OPTION,
  ],
  examples: [
    'subrief preview --task "Add tests for the retry logic"',
    'subrief preview --task "Write the runbook" --grep "connection reset"',
    'subrief preview --task "Review the fix" --budget 5000 --print',
    "subrief preview --report report.md --budget 500 --print",
  ],
  async run(_, flags, host) {
    const { env } = process;
    const workspace = currentWorkspace(host);
    const config = loadConfig(env, workspace);
    const agentType = flags.text("agent") ?? workspace.defaults.defaultAgentType;
    const agentSettings = settingsFor(config, agentType);
    const report = flags.text("report");
    if (report !== undefined) return previewReport(report, flags, { config, agentType, host });

    const { tasks, greps, budget: flagBudget, mode } = readFlags(flags);
    // With subrief off altogether, a preview shows what turning it on would do.
    const isOff = config.settings.enabled ? !agentSettings.briefs : !config.settings.briefs;
    const transcripts = await host.loadTranscripts();
    const transcript = loadTranscript(flags.text("transcript"), { host, transcripts, config, workspace });
    const limits = transcripts.limitsOn?.(agentType, workspace, transcript.path) ?? {};
    const { limit, opensArchive, receiver, settings } = permitFor(agentType, limits, {
      config,
      env,
      workspace,
    });
    const shared = {
      settings: { ...settings, jevMode: mode ?? settings.jevMode },
      env,
      workspace,
      receiver,
      archivePath: opensArchive ? transcript.archivePath : undefined,
    };

    const previews: TaskPreview[] = [];
    for (const task of tasks) {
      const allowance = allowanceFor(task, agentSettings, flagBudget);
      const request = { ...shared, ...allowance, task, reports: transcript.saved.namedIn(task) };
      previews.push(
        await previewTask(transcript.source, request, { greps, refusal: isOff ? "briefs-off" : limit }),
      );
    }
    const { path, foundBy, source } = transcript;
    const chunks = source.chunks.length;
    const warning = source.warning ?? null;
    if (warning) process.stderr.write(`${warning}\n`);
    if (flags.has("json"))
      printJson({ formatVersion: 1, transcript: path, foundBy, chunks, warning, tasks: previews });
    else if (flags.has("print")) printBriefs(previews, transcript);
    else print(transcriptLine(transcript), ...previews.flatMap((preview) => taskScreen(preview, chunks)));
    return 0;
  },
};

function readFlags(flags: Flags): {
  tasks: string[];
  greps: string[];
  budget?: number;
  mode?: Settings["jevMode"];
} {
  const [tasks, greps, mode] = [flags.texts("task"), flags.texts("grep"), flags.choice("mode", MODES)];
  const isBlank = (text: string): boolean => text.trim() === "";
  if (tasks.length === 0 || tasks.some(isBlank))
    throw new Error('preview needs a task: subrief preview --task "what the subagent should do"');
  if (greps.some(isBlank)) throw new Error("--grep needs some text to look for.");
  return { tasks, greps, mode, budget: flags.count("budget") };
}

/** Prints the briefs. Stdout holds nothing else, not even a last line feed, unless it is a terminal. */
function printBriefs(previews: readonly TaskPreview[], transcript: OpenTranscript): void {
  const notes = previews.flatMap(({ skipped, fallback, grep, ceiling }) => [
    skipped && SKIPPED[skipped],
    fallback && fallbackLine(fallback),
    ...grep.map((trace) => traceLine(trace, ceiling)),
  ]);
  for (const note of [transcript.foundBy !== "flag" && transcriptLine(transcript), ...notes])
    if (note) process.stderr.write(`${note}\n`);
  const text = previews.flatMap(({ brief }) => brief || []).join("\n\n");
  if (!process.stdout.isTTY) process.stdout.write(text);
  else if (text) print(plainLines(text));
}

const MIB = 1024 * 1024;

/** Loads the named transcript, or else the current one. Refuses one that is past a size limit. */
function loadTranscript(
  named: string | undefined,
  {
    host,
    transcripts,
    config,
    workspace,
  }: { host: Host; transcripts: Transcripts; config: Config; workspace: Workspace },
): OpenTranscript & { saved: ProjectReports } {
  const found =
    named === undefined
      ? currentTranscript(transcripts, workspace)
      : ({ path: resolve(named), foundBy: "flag" } as const);
  if (found === undefined) {
    throw new Error(
      `${workspace.conversationsDir} has no transcript for ${workspace.projectRoot}. Name one with --transcript.`,
    );
  }
  const saved = new ProjectReports(config, workspace);
  const { source, archivePath } = loadWithinLimit(transcripts, found.path, saved) ?? {};
  if (source === undefined || archivePath === undefined || source.longLines > 0) {
    const limit = source
      ? `has a line of over ${MAX_LINE_BYTES / MIB}`
      : `is over ${MAX_TRANSCRIPT_BYTES / MIB}`;
    const remedy = source
      ? "The hook skips such lines; preview a copy without them."
      : "The hook uses its newest part; preview a copy of its last lines.";
    throw new Error(`${found.path} ${limit} MiB, which is the limit. ${remedy}`);
  }
  if (source.isForeign) {
    throw new Error(
      `${found.path} is not a ${host.title} transcript: no line of it is a record. Name one with --transcript.`,
    );
  }
  return { ...found, source, archivePath, saved, sessionVariable: transcripts.sessionVariable };
}

function loadWithinLimit(
  transcripts: Transcripts,
  path: string,
  saved: ProjectReports,
): { source: Source; archivePath: string } | undefined {
  try {
    // A conversation inside a database has a path, and no file of its own.
    const bytes = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    if (bytes > MAX_TRANSCRIPT_BYTES) return undefined;
    const conversation = sourceOf(transcripts.ownerOf(path), () => transcripts.read(path));
    return {
      source: loadSource(saved.restoreIn(conversation), process.env),
      archivePath: conversation.archivePath,
    };
  } catch (error) {
    const reason = isMissing(error) ? "there is no such file" : errorMessage(error);
    throw new Error(`Cannot read ${path}: ${reason}. Name a transcript with --transcript.`);
  }
}

/** Finds the transcript of the session that this process runs in, or else the project's newest conversation. */
function currentTranscript(
  transcripts: Transcripts,
  workspace: Workspace,
): Pick<OpenTranscript, "path" | "foundBy"> | undefined {
  const session = envValue(process.env, transcripts.sessionVariable);
  const own = session && transcripts.pathOf(workspace, { session });
  if (own) return { path: own, foundBy: "session" };
  const files = transcripts
    .find(transcripts.ofProject(workspace))
    .files.sort((a, b) => b.modified - a.modified);
  const newest = files.find(({ path }) => transcripts.ownerOf(path).subagent === undefined);
  return newest && { path: newest.path, foundBy: "newest" };
}
