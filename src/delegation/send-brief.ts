import { type Brief, selectBrief } from "../brief/compose.ts";
import { loadSource, type Source } from "../brief/load-source.ts";
import { budgetFor, hasBrief, wantsNoContext } from "../brief/markers.ts";
import { ARCHIVE_HEADING, appendedNote, failedNote, REASONS, TASK_AGAIN } from "../brief/wording.ts";
import { spellAgentType } from "../config/load-config.ts";
import { writeArchive } from "../conversation/archive.ts";
import type { ConversationSource } from "../conversation/chunk.ts";
import { appendContextFilterLog } from "../predecessors/context-filter.ts";
import { errorMessage, isMissing } from "../system/errors.ts";
import type { Env } from "../system/process.ts";
import { countTokens } from "../system/text.ts";
import { leaveBrief } from "./brief-files.ts";
import type { EventContext } from "./context.ts";
import type { Delegating, Effect } from "./events.ts";
import { contractForPrompt } from "./terms.ts";

/** A brief that was built, or the reason why there is none. */
type BriefOutcome = { ok: true; brief: Brief } | { ok: false; reason: string };

const MAX_REASON_CHARS = 300;

/** Gives a call its brief, and tells the parent how that went. */
export async function sendBrief(context: EventContext, asked: Delegating): Promise<Effect> {
  const event = { ...asked, agentType: spellAgentType(context.config, asked.agentType) };
  const { callId, task, agentType, channel, remote } = event;
  const settings = context.settingsFor(agentType);
  const isRefused = remote === "session" && !context.config.settings.createSession;
  if (!settings.briefs || isRefused || task.trim() === "" || hasBrief(task)) return {};
  if (!context.runs.isFirst(event.kind, callId, channel, settings, task)) return {};
  if (wantsNoContext(task)) return { task: rewrittenTask(context, event, "") };

  const outcome = await prepareBrief(context, event);
  const note = outcome.ok ? appendedNote(outcome.brief) : failedNote(outcome.reason);
  const notes = [context.recordNote(note, { agentType, about: "brief", to: "parent" })];
  return { notes, task: outcome.ok ? rewrittenTask(context, event, outcome.brief.text) : undefined };
}

/** Returns the task, the brief, the task again and the contract line. Small models lose a task that comes only first. */
function rewrittenTask(context: EventContext, event: Delegating, brief: string): string | undefined {
  const { task, channel } = event;
  if (channel !== "prompt") return undefined;
  const sections = brief === "" ? [task] : [task, brief, `${TASK_AGAIN}\n${task}`];
  sections.push(...contractForPrompt(context, event));
  return sections.length > 1 ? sections.join("\n\n") : undefined;
}

/** Builds a brief, writes the files that go with it, and records the outcome. */
async function prepareBrief(context: EventContext, event: Delegating): Promise<BriefOutcome> {
  const { callId: toolUseId, tool, task, agentType, channel: route } = event;
  const budget = budgetFor(task, context.settingsFor(agentType).contextBudget);
  const start = performance.now();
  const outcome = await buildBrief(context, event, budget).catch((error) =>
    failure(errorMessage(error).slice(0, MAX_REASON_CHARS)),
  );
  const milliseconds = Math.round(performance.now() - start);

  if (outcome.ok) {
    const { chunkCount: chunks, keptIds, ranker, fallback, remote, text } = outcome.brief;
    const tokens = outcome.brief.tokens + (route === "prompt" && text ? countTokens(task) : 0);
    const sizes = { tokens, budget, chunks, keptChunks: keptIds.length, milliseconds };
    context.record({ kind: "brief", agentType, toolUseId, route, ...sizes, ranker, fallback, remote });
  } else context.recordError("brief", outcome.reason);
  try {
    const logged = { tool, session: context.session.id, budget, milliseconds, outcome };
    appendContextFilterLog(context.env, context.workspace.globalDir, logged);
  } catch (error) {
    context.recordError("brief", error);
  }
  return outcome;
}

async function buildBrief(context: EventContext, event: Delegating, budget: number): Promise<BriefOutcome> {
  const { callId, task, remote, channel } = event;
  const { env, workspace, config, runs, session } = context;
  if (session.folder === undefined) return failure(REASONS.noTranscript);
  if (remote && !config.settings.createSession) return failure(REASONS.leavesMachine);
  if (channel === "file" && remote) return failure(REASONS.cannotRewrite);
  if (channel === "file" && !(await event.canReadFiles(workspace))) return failure(REASONS.cannotReadFiles);

  const conversation = await event.findConversation();
  const source = conversation && loadIfPresent(conversation, env);
  if (!conversation || !source) return failure(REASONS.noTranscript);
  const archivePath = remote ? undefined : conversation.archivePath;
  const request = { task, budget, archivePath, settings: config.settings, env, workspace };
  const { brief } = await selectBrief(source, request);
  if (brief.text === "" || archivePath === undefined) return { ok: true, brief };

  runs.rememberBriefFolder(session.folder);
  // The brief is written before the archive, which is far larger and matters less if the disk is nearly full.
  const parts = channel === "file" ? leaveBrief(session.folder, callId, brief.text) : 1;
  try {
    writeArchive(archivePath, { heading: ARCHIVE_HEADING, chunks: source.chunks });
  } catch (error) {
    context.recordError("brief", error);
  }
  runs.expectBrief(callId, parts);
  return { ok: true, brief };
}

function loadIfPresent(conversation: ConversationSource, env: Env): Source | undefined {
  try {
    return loadSource(conversation, env);
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

function failure(reason: string): BriefOutcome {
  return { ok: false, reason };
}
