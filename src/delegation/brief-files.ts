// Delivery by file. A brief waits under its call's id until an event knows which subagent that call started.

import { existsSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import * as v from "valibot";
import { FRAME_OPEN, splitIntoParts } from "../brief/render.ts";
import { laterPartHeading, NO_BRIEF } from "../brief/wording.ts";
import { errorCode, isMissing } from "../system/errors.ts";
import { listFolder, retryWhileHeld, writeAtomic } from "../system/files.ts";
import { safeName } from "../system/text.ts";
import type { EventContext } from "./context.ts";
import type { Arrival, Read, Spawn, Start, Subagent } from "./events.ts";
import { post } from "./outbox.ts";

const WAITING = "waiting-";
const SAMPLED_LINES = 40;
const SAMPLE_CHARS = 60;
const BRIEFED = v.object({ callId: v.string(), parts: v.number() });

export function briefFileFor(folder: string, agentId: string): string {
  return join(folder, `${safeName(agentId)}.md`);
}

/** Writes a brief for the subagent that a call will start, and returns the number of its parts. */
export function leaveBrief(folder: string, { callId, partBytes }: Spawn, brief: string): number {
  const pathOf = (part: number): string =>
    part === 1 ? waitingFile(folder, callId) : join(folder, `${safeName(callId)}-${part}.md`);
  const parts = splitIntoParts(brief, pathOf, partBytes);
  // The first part last, so that a brief which is seen waiting is whole.
  for (const [index, text] of [...parts.entries()].reverse()) writeAtomic(pathOf(index + 1), text);
  return parts.length;
}

function withdrawBrief(folder: string, callId: string): void {
  rmSync(waitingFile(folder, callId), { force: true });
}

/** Deletes each waiting brief whose call the host has refused. */
export function withdrawRefusedBriefs(context: EventContext, folder: string, { wasRefused }: Start): void {
  for (const name of wasRefused ? listFolder(folder) : []) {
    const callId =
      name.startsWith(WAITING) && name.endsWith(".md") && name.slice(WAITING.length, -".md".length);
    if (callId && wasRefused?.(callId, context.journal.call(callId)?.callerId)) withdrawBrief(folder, callId);
  }
}

/** Whether a starting agent may have a brief. Until its call is known, any brief that waits may be its own. */
export function mayHaveBrief(folder: string, { id, callId }: Subagent): boolean {
  const isWaiting = (name: string): boolean => name.startsWith(WAITING) && name.endsWith(".md");
  // In this order, so that a brief that is being put in place is seen under one name or the other.
  return (callId === undefined && listFolder(folder).some(isWaiting)) || existsSync(briefFileFor(folder, id));
}

/** Gives a call's brief, if it has one that is still waiting, to the subagent that it started. */
export function placeBrief(folder: string, ids: { callId: string; agentId: string }): void {
  try {
    retryWhileHeld(() => renameSync(waitingFile(folder, ids.callId), briefFileFor(folder, ids.agentId)));
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
}

/** Puts a subagent's brief in place just as it reads that file. By now its host knows which call started it. */
export function openBrief(folder: string, { readerId: agentId, target, findOwnCall }: Read): void {
  if (agentId === undefined || !("path" in target)) return;
  const ownFile = briefFileFor(folder, agentId);
  if (resolve(target.path) !== ownFile || existsSync(ownFile)) return;
  const callId = findOwnCall?.();
  if (callId) placeBrief(folder, { callId, agentId });
  placeNoBrief(folder, agentId);
}

/** Leaves a line for a subagent that was sent to look, unless its brief is there. */
function placeNoBrief(folder: string, agentId: string): void {
  try {
    writeFileSync(briefFileFor(folder, agentId), `${NO_BRIEF}\n`, { flag: "wx", mode: 0o600 });
  } catch (error) {
    if (errorCode(error) !== "EEXIST" && !isMissing(error)) throw error;
  }
}

function waitingFile(folder: string, callId: string): string {
  return join(folder, `${WAITING}${safeName(callId)}.md`);
}

/** Records that a call was given a brief in this many parts, to be looked for when its subagent stops. */
export function expectBrief(context: EventContext, callId: string, parts: number): void {
  context.journal.log.add("briefed", { callId, parts });
}

/** Looks once for the brief in a subagent's context, since another hook can cancel a rewrite and a file can go unread. */
export function checkBriefArrived(context: EventContext, agent: Subagent, callId = agent.callId): void {
  const { journal } = context;
  const parts = journal.log.all("briefed", BRIEFED).findLast((brief) => brief.callId === callId)?.parts;
  if (callId === undefined || parts === undefined || journal.log.has("checked", callId)) return;
  const laterParts = Array.from({ length: parts - 1 }, (_, index) => laterPartHeading(parts - index));
  const arrived = agent.hasReceived?.([...laterParts, ...samplesOf(journal.brief(callId) ?? FRAME_OPEN)]);
  if (arrived === undefined || !journal.log.claim("checked", callId)) return;
  if (!arrived) post(context, agent, { about: "missed-brief" });
  context.record({ kind: "delivery", agentId: agent.id, agentType: agent.type, toolUseId: callId, arrived });
}

/** Picks the starts of lines from all over a brief, its last among them, so that a partial reading lacks some. */
function samplesOf(brief: string): string[] {
  const lines = brief.split(/[\r\n]+/).map((line) => line.trim().slice(0, SAMPLE_CHARS));
  const step = Math.ceil(lines.length / SAMPLED_LINES);
  return lines.filter((_, index) => index % step === 0 || index === lines.length - 1);
}

/** Acts on a call's outcome, which is the first event that knows both its own id and its agent's. */
export function settleBrief(context: EventContext, { callId, agent, isLaunch }: Arrival): void {
  const { folder } = context.session;
  if (callId === undefined || folder === undefined) return;
  // While the brief of a call that failed waits, every subagent that starts is sent to look for one.
  if (agent === undefined) withdrawBrief(folder, callId);
  else placeBrief(folder, { callId, agentId: agent.id });
  if (agent && !isLaunch) checkBriefArrived(context, agent, callId);
}
