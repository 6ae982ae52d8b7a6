// Runs past delegations through the code that makes briefs and digests. It writes nothing and calls no service.

import { join } from "node:path";
import { selectBrief } from "../brief/compose.ts";
import { loadSource } from "../brief/load-source.ts";
import { allowanceFor, hasBrief, wantsNoContext } from "../brief/task.ts";
import { LONG_BRIEF_TOKENS } from "../brief/wording.ts";
import { type Config, settingsFor } from "../config/load-config.ts";
import { resolveReportDir, type Workspace } from "../config/workspace.ts";
import { digestOf } from "../report/digest/digest.ts";
import { reportFolderName } from "../report/folder.ts";
import { REPORT_FILE } from "../report/store.ts";
import { type Env, noteGarbage } from "../system/process.ts";
import { countTokens } from "../system/text.ts";
import { fateOf, type Replayed, settingsForReport } from "./projection.ts";
import { Sample } from "./sample.ts";
import type { FoundCall, FoundReport, ReportTexts, TextCollector } from "./survey.ts";
import type { SeenCall } from "./transcripts.ts";

interface ReplayOptions {
  config: Config;
  env: Env;
  workspace: Workspace;
  /** Whether a call or a report is within the period of the audit. */
  isRecent(found: { time: number | undefined }): boolean;
  canReplaceReports: boolean;
  /** How many calls and how many reports to replay, however long that takes. */
  sampleSize: number | undefined;
}

/** By default the work is bounded by these, and not by a clock, so that every run gives the same figures. */
const SAMPLED_CALLS = 400;
const FEWEST_CALLS = 20;
const SAMPLED_REPORTS = 200;
const REPLAYED_BYTES = 128 * 1024 * 1024;
const LONGEST_SAMPLED_REPORT = 200_000;
/** About a fifth of a transcript's bytes are conversation. */
const BYTES_PER_CHAR = 5;

/** Takes a sample of the texts that a survey meets, and replays it afterwards. */
export class Replay implements TextCollector {
  readonly #options: ReplayOptions;
  readonly #calls: Sample<{ call: FoundCall; seen: SeenCall }>;
  readonly #reports: Sample<{ report: FoundReport } & ReportTexts>;
  readonly #unbriefed = new Set<FoundCall>();
  readonly #smallestBudget: number;

  constructor(options: ReplayOptions) {
    const { config, sampleSize } = options;
    this.#options = options;
    this.#calls = new Sample(sampleSize ?? SAMPLED_CALLS);
    this.#reports = new Sample(sampleSize ?? SAMPLED_REPORTS);
    const budgets = [config.settings, ...config.agents.values()].map(
      ({ passTokens }) => passTokens ?? Infinity,
    );
    this.#smallestBudget = Math.min(...budgets);
  }

  call(key: number, call: FoundCall, seen: SeenCall): void {
    const { task } = seen;
    const isDeclined = seen.takesNoBrief || hasBrief(task) || wantsNoContext(task);
    if (isDeclined || !settingsFor(this.#options.config, call.agentType).briefs) this.#unbriefed.add(call);
    else if (task.trim() !== "" && this.#options.isRecent(call)) this.#calls.offer(key, { call, seen });
  }

  report(key: number, report: FoundReport, texts: ReportTexts): void {
    // The agent's type, and so its own budget, may not be known before the last file is read.
    // Nor is its task known yet. A report that only a task's own lower budget makes long is therefore estimated.
    const mayBeDigested = report.tokens > this.#smallestBudget && !report.isJson;
    if (mayBeDigested && texts.text.length <= LONGEST_SAMPLED_REPORT && this.#options.isRecent(report))
      this.#reports.offer(key, { report, ...texts });
  }

  async run(): Promise<Replayed> {
    return { digests: this.#digests(), briefs: await this.#briefs(), unbriefed: this.#unbriefed };
  }

  #digests(): Map<FoundReport, number> {
    const { config, workspace, canReplaceReports } = this.#options;
    const sizes = new Map<FoundReport, number>();
    for (const { report, text, answered } of this.#reports.items()) {
      const settings = settingsForReport(config, report);
      if (fateOf(report, settings, canReplaceReports) !== "digest") continue;
      const folder = reportFolderName(
        { ...report, sessionId: report.transcript },
        new Date(report.time ?? 0),
      );
      const path = join(resolveReportDir(settings.reportDir, workspace), folder, REPORT_FILE);
      sizes.set(
        report,
        countTokens(digestOf({ report: text, task: answered.task, path, budget: settings.passTokens })),
      );
    }
    return sizes;
  }

  async #briefs(): Promise<Map<FoundCall, number>> {
    const sizes = new Map<FoundCall, number>();
    let bytesLeft = this.#options.sampleSize === undefined ? REPLAYED_BYTES : Infinity;
    for (const { call, seen } of this.#calls.items()) {
      if (bytesLeft <= 0 && sizes.size >= FEWEST_CALLS) break;
      const made = await this.#brief(seen, call.agentType).catch(() => undefined);
      if (made === undefined) continue;
      sizes.set(call, made.tokens);
      bytesLeft -= Math.max(seen.conversationBytes ?? 0, made.chars * BYTES_PER_CHAR);
      noteGarbage(made.chars * BYTES_PER_CHAR);
    }
    return sizes;
  }

  /** Returns the size of a call's brief and of its conversation. Throws if that can no longer be read. */
  async #brief(
    { task, openConversation }: SeenCall,
    agentType: string,
  ): Promise<{ tokens: number; chars: number } | undefined> {
    const { config, env, workspace } = this.#options;
    const conversation = openConversation?.();
    if (conversation === undefined) return undefined;
    const source = loadSource(conversation, env);
    const own = settingsFor(config, agentType);
    const settings = { ...config.settings, ...own, ranker: "local" } as const;
    const { budget, style } = allowanceFor(task, own);
    const { archivePath } = conversation;
    const { brief } = await selectBrief(source, {
      task,
      budget,
      style,
      archivePath,
      settings,
      env,
      workspace,
    });
    const tokens = brief.tokens + (brief.tokens > LONG_BRIEF_TOKENS ? countTokens(task) : 0);
    return { tokens, chars: source.chunks.reduce((total, { text }) => total + text.length, 0) };
  }
}
