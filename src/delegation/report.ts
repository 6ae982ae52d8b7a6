// The way up. `decide` says what becomes of a report, and this carries that out: it saves, sends back and replaces.

import type { EntryOf } from "../ledger/entry.ts";
import { decide, type Fate, type Measure, measure, type Route, type WholeBecause } from "../report/decide.ts";
import { endingOf } from "../report/ending.ts";
import { SHORTEST_EARLIER_REPORT, standsBy } from "../report/last-words.ts";
import { keepDelivered } from "../report/store.ts";
import { NO_SECOND_REPORT, type SendBack, savedNote, sendBack, summaryFooter } from "../report/wording.ts";
import { countTokens, fingerprint, formatCount, safeName } from "../system/text.ts";
import { checkBriefArrived } from "./brief-files.ts";
import {
  type Circumstances,
  circumstancesOf,
  describeUnfinished,
  findEarlierReport,
} from "./circumstances.ts";
import type { EventContext } from "./context.ts";
import type { Effect, Report } from "./events.ts";
import { firstReportOf, post, type Saved, take } from "./outbox.ts";
import { Run } from "./run.ts";
import { descriptionOf, readSavedReport, reportsWithIds, saveReport } from "./saved-reports.ts";

type Job = Report & Circumstances & { context: EventContext; run: Run; text: string };
type Verdict = Pick<EntryOf<"report">, "fate" | "path" | "reason" | "deliveredTokens">;

const WHOLE_VERDICTS: Readonly<Record<WholeBecause, Verdict>> = {
  fits: { fate: "passed" },
  exempt: { fate: "passed" },
  marked: { fate: "marked-whole" },
  json: { fate: "let-through", reason: "it is one JSON value" },
  stands: { fate: "let-through", reason: "it has no summary, and could not be sent back" },
};
const NOT_SAVED = "it could not be saved";

/** Answers a text that is on its way up from a subagent. */
export async function takeReport(context: EventContext, event: Report): Promise<Effect> {
  const { agent, via, text } = event;
  const run = runOf(context, event);
  const isMessage = via === "message";
  // The plain text of an agent that has handed back is never delivered.
  const isUndelivered = via === "stop" && run.has("handed-back");
  if (!isMessage) {
    run.reach("stopped");
    if (via === "handback" || via === "pause") run.reach(via === "pause" ? "paused" : "handed-back");
    checkBriefArrived(context, agent);
  }
  if (text === undefined || isUndelivered) return {};
  const job = { ...event, ...(await circumstancesOf(context, { ...event, text }, run)), context, run, text };
  // Two copies of a hook get the same text, and the second copy of a shim is offered what the first returned.
  const isNew = (words: string): boolean =>
    isMessage || run.isFirst(via, event.sendBack?.attempt, job.terms, fingerprint(words));
  if (!job.terms.reports || !isNew(text)) return {};
  const effect = await (run.wasSentBack && !isMessage ? takeAnswer(job) : takeFirst(job));
  if (effect.report !== undefined) isNew(effect.report);
  return effect;
}

/** Returns a report's run. A turn that began with no start opens a run on the terms of the last. */
function runOf(context: EventContext, { agent, turn }: Report): Run {
  const run = Run.current(context.logOf(agent.id));
  const { opening } = run;
  return opening && turn !== undefined && !run.isOfTurn(turn)
    ? Run.start(run.log, { ...opening, turn })
    : run;
}

async function takeFirst(job: Job): Promise<Effect> {
  const { agent, via, terms, isReplaceable } = job;
  // Where the host will still offer the report for replacement, all but a send-back waits for that.
  const isLastChance = isReplaceable || !agent.can.replaceReport;
  const earlier = await findEarlierReport(job);
  const { report, afterword } = withEarlier(job, earlier);
  const route = {
    ...job.route,
    cutAt: (job.route.cutAt ?? Infinity) - (afterword ? afterword.length + 2 : 0),
  };
  const size = measure(report, terms);
  const first = decide(size, terms, route);
  const mustRepeat =
    earlier !== undefined && !route.canReplace && route.canSendBack && terms.overflow === "summary";
  const asks = first.kind === "send-back" ? first.asks : mustRepeat ? "report" : undefined;
  const attempt = asks && (await trySendBack(job, { report, tokens: size.tokens, asks }));
  if (attempt?.order) return { sendBack: attempt.order };
  if (!isLastChance) return {};

  const fate = asks ? decide(size, terms, { ...route, canSendBack: false }) : first;
  const short = await shorten(job, { report, size, fate, path: attempt?.verdict.path });
  const cutPath = short ? undefined : keepWhatIsCut(job, attempt?.verdict.path);
  const whole =
    fate.kind === "whole"
      ? WHOLE_VERDICTS[fate.because]
      : ({ fate: "let-through", reason: NOT_SAVED } as const);
  const verdict = short ? verdictOn(short) : (attempt?.verdict ?? { ...whole, path: cutPath });
  // Where only a stop is promised, the report was counted there.
  if (via === "final" && !agent.can.replaceReport) {
    if (short) recordArrival(job, { firstTokens: size.tokens, ...short });
  } else if (via !== "message" || verdict.fate !== "passed") recordReport(job, size.tokens, verdict);

  // An agent that ends in silence has finished all the same if it wrote its report just before.
  const why =
    job.unfinished === "empty" && report.length >= SHORTEST_EARLIER_REPORT ? undefined : job.unfinished;
  const lines = why && (await describeUnfinished(job, why));
  const text = [short?.text ?? report.trimEnd(), afterword, lines].filter(Boolean).join("\n\n");
  if (!isReplaceable || !(short || earlier || lines)) return {};
  return short ? deliver(job, text, { path: short.path, tokens: size.tokens }) : { report: text };
}

/** Puts an earlier message in a final text's place. The final words may add to it, so they close it or follow it. */
function withEarlier(
  { text, unfinished }: Job,
  earlier: string | undefined,
): Record<"report" | "afterword", string> {
  if (earlier === undefined) return { report: text, afterword: "" };
  const words = unfinished === undefined ? text.trim() : "";
  return endingOf(words).kind === "plain"
    ? { report: earlier, afterword: words }
    : { report: `${earlier}\n\n${words}`, afterword: "" };
}

/** Saves a report and takes the run's one chance to send it back. Without an `order`, the verdict says what stood in the way. */
async function trySendBack(
  job: Job,
  { report, tokens, asks }: Pick<SendBack, "tokens" | "asks"> & { report: string },
): Promise<{ order?: string; verdict: Verdict }> {
  const { context, agent, run, via, terms } = job;
  const obstacle = await job.sendBack?.obstacle?.(context.workspace);
  const path = obstacle ? undefined : saveReport(context, agent, report);
  if (path === undefined) return { verdict: { fate: "let-through", reason: obstacle ?? NOT_SAVED } };
  const claim = run.takeSendBack();
  if (claim === "lost") return { verdict: { fate: "second", path } };
  const [{ passTokens }, isHandback] = [terms, via === "handback"];
  const sentBack = { run: run.number, passTokens, wasHandback: isHandback };
  if (claim !== "won" || !post(context, agent, { about: "saved", path, tokens, sentBack }))
    return { verdict: { fate: "let-through", path, reason: "sending it back could not be recorded" } };

  const verdict = { fate: "sent-back", path } as const;
  recordReport(job, tokens, verdict);
  const order = sendBack({ asks, tokens, passTokens, path, isHandback, canReplace: agent.can.replaceReport });
  for (let shown = 0; shown < (job.sendBack?.timesShown ?? 0); shown++)
    context.recordNote(order, { agentType: agent.type, about: "send-back", to: "subagent" });
  return { order, verdict };
}

/** Takes what a subagent answers after it was sent back. Whatever its size, it is not sent back again. */
async function takeAnswer(job: Job): Promise<Effect> {
  const { context, agent, run, via, text, terms } = job;
  const first = firstReportOf(run);
  if (via !== "final") {
    run.reach("answered");
    const path = agent.can.replaceReport ? undefined : keepWhatIsCut(job);
    recordReport(job, measure(text, terms).tokens, { fate: "second", path });
  }
  if (first === undefined) return {};
  if (job.isReplaceable) return replaceAnswer(job, first);
  if (via === "final" || agent.can.replaceReport) return {};
  keepDelivered(first.path, text);
  // No arrival will show this answer, so this is the moment to see that it names the path.
  if (!agent.can.seeArrival && text.slice(0, agent.can.cutAt).includes(first.path))
    take(context, agent.id, first);
  return {};
}

/** Delivers an answer with the path of the first report. If no real answer came, that report takes its place. */
async function replaceAnswer(job: Job, first: Saved): Promise<Effect> {
  const { context, agent, run, terms } = job;
  const firstText = readSavedReport(first.path);
  const earlier = await findEarlierReport(job);
  const isNew = earlier !== undefined && !firstText?.includes(earlier.trim());
  const { report: text, afterword: added } = withEarlier(job, isNew ? earlier : undefined);
  const ending = endingOf(text);
  const isEmpty =
    job.unfinished !== undefined || text.trim() === "" || (ending.kind === "whole" && ending.isAlone);
  const isPointer = !isEmpty && !text.includes(first.path) && standsBy(text);
  const isVoid = isEmpty || isPointer;
  const mayRestore = isVoid && terms.overflow === "summary" && !first.sentBack?.wasHandback;
  const bare = ending.kind === "summary" && ending.isAlone ? ending.text : text;
  const report = (mayRestore && firstText) || bare;
  const isFirstAgain = report.trim() === firstText?.trim();
  const afterword = isPointer && isFirstAgain ? text.trim() : added;

  const note = savedNote(safeName(agent.id), first.tokens, first.path);
  const size = measure(report, terms);
  const route: Route = {
    ...job.route,
    canSendBack: false,
    cutAt: (agent.can.cutAt ?? Infinity) - note.length - afterword.length,
  };
  const fate = decide(size, terms, route);
  const short = await shorten(job, {
    report,
    size,
    fate,
    path: isFirstAgain ? first.path : undefined,
    beside: isFirstAgain ? "" : note,
  });
  // Where only a stop is promised, the path follows as a note when the answer arrives.
  if (!short && !agent.can.replaceReport) return {};

  const isSummary =
    !isFirstAgain &&
    !isPointer &&
    terms.overflow === "summary" &&
    fate.kind === "whole" &&
    fate.because === "fits";
  const isMissing = isEmpty && !isFirstAgain;
  const footer = isMissing
    ? `${note}\n${NO_SECOND_REPORT}`
    : isSummary
      ? summaryFooter(first.tokens, first.path)
      : note;
  const needsFooter = !short && (isMissing || !report.includes(first.path));
  const answer = short?.text ?? report.trimEnd();
  take(context, agent.id, first);
  if (run.reach("arrived")) {
    const path = isFirstAgain ? undefined : short?.path;
    recordArrival(job, {
      firstTokens: first.tokens,
      ...short,
      text: isMissing && !short ? "" : answer,
      path,
    });
    if (needsFooter) context.recordNote(footer, { agentType: agent.type, about: "report", to: "parent" });
  }
  const delivered = [answer, afterword, needsFooter && footer].filter(Boolean).join("\n\n");
  return deliver(job, delivered, first);
}

interface Shortened {
  kind: "summary" | "digest";
  text: string;
  path: string;
}

interface Candidate {
  report: string;
  size: Measure;
  fate: Fate;
  /** Where it is saved already. */
  path: string | undefined;
  /** A line that must arrive with it. */
  beside?: string;
}

/** Saves a report whose fate is a summary or a digest, and returns what takes its place. */
async function shorten(
  job: Job,
  { report, size, fate, path: saved, beside }: Candidate,
): Promise<Shortened | undefined> {
  if (fate.kind !== "summary" && fate.kind !== "digest") return undefined;
  const path = saved ?? saveReport(job.context, job.agent, report);
  if (path === undefined) return undefined;
  const extra = beside ? `\n${beside}` : "";
  if (fate.kind === "summary")
    return { kind: fate.kind, path, text: `${fate.text}\n\n${summaryFooter(size.tokens, path)}${extra}` };
  const { digestOf } = await import("../report/digest/digest.ts");
  const budget = Math.max(1, fate.budget - countTokens(extra));
  const text = digestOf({ report, task: job.task, path, budget }).replace(/$/m, () => extra);
  return countTokens(text) < size.tokens ? { kind: fate.kind, path, text } : undefined;
}

/** Saves a text that the host will cut short, leaves its path for the parent, and returns that path. */
function keepWhatIsCut(
  { context, agent, text, terms, isReplaceable }: Job,
  saved?: string,
): string | undefined {
  if (isReplaceable || text.length <= (agent.can.cutAt ?? Infinity)) return undefined;
  const path = saved ?? saveReport(context, agent, text);
  if (path !== undefined) post(context, agent, { about: "saved", path, tokens: measure(text, terms).tokens });
  return path;
}

/** Returns the effect that delivers `text` for a saved report, with a line that tells the person which task it was. */
function deliver(
  { context, agent, via }: Job,
  text: string,
  { path, tokens }: Pick<Saved, "path" | "tokens">,
): Effect {
  keepDelivered(path, text);
  const id = reportsWithIds(context).find((report) => report.path === path)?.id ?? "last";
  const description = descriptionOf(context, agent).replace(/[\s\p{C}]+/gu, " ");
  const what = `${agent.type} ${via === "message" ? "message" : "report"}${description && ` on "${description}"`}`;
  return {
    report: text,
    notice: `${what}: ${formatCount(tokens)} → ${formatCount(countTokens(text))} tokens (${agent.can.showCommand ?? "subrief show"} ${id})`,
  };
}

function verdictOn({ kind, text, path }: Shortened): Verdict {
  return { fate: kind === "summary" ? "summarised" : "digested", path, deliveredTokens: countTokens(text) };
}

function recordReport({ context, agent, via, terms }: Job, tokens: number, verdict: Verdict): void {
  const { id: agentId, type: agentType } = agent;
  context.record({
    kind: "report",
    agentId,
    agentType,
    route: via,
    tokens,
    passTokens: terms.passTokens,
    ...verdict,
  });
}

function recordArrival(
  { context, agent, terms }: Job,
  { firstTokens, text, kind, path }: Partial<Shortened> & { firstTokens: number; text: string },
): void {
  const sizes = { firstTokens, deliveredTokens: countTokens(text), passTokens: terms.passTokens };
  context.record({
    kind: "arrival",
    agentId: agent.id,
    agentType: agent.type,
    ...sizes,
    replaced: kind === "digest",
    path,
  });
}
