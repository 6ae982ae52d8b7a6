// What is sent to Jev: the body of a call, and how items and their background are fitted into one.

import * as v from "valibot";
import type { Settings } from "../../config/settings.ts";
import { type Chunk, isRequest } from "../../conversation/chunk.ts";
import type { RankRequest } from "../ranker.ts";

/** Why Jev gave no ranking. The message is subrief's own words, so it is safe for a note and the ledger. */
export class JevFailure extends Error {}

/** What Jev answers to a question. */
export const PROBABILITY: v.GenericSchema<unknown, number> = v.pipe(v.number(), v.minValue(0), v.maxValue(1));

/** What every window tells the model besides its items. */
export interface Background {
  task: string;
  user_messages?: string[];
  index?: string[];
}

/** One thing to score: a chunk, or the outline of a segment. */
export interface Item {
  /** Its name in the request. */
  id: string;
  text: string;
}

/** An item that no firewall minds, to test the rest of a request. */
export const PROBE_ITEM: Item = { id: "probe", text: "The weather is fine." };

// biome-ignore lint/suspicious/noControlCharactersInRegex: the service is reported to refuse them
const CONTROL = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]/g;

/** The JSON body that asks one yes/no question about each item. */
export function requestBody(
  { kind, model }: { kind: string; model: string },
  background: Background,
  items: readonly Item[],
): string {
  const input = {
    state: { ...background, items: Object.fromEntries(items.map(({ id, text }) => [id, text])) },
    questions: Object.fromEntries(items.map(({ id }) => [id, question(id)])),
  };
  const body = kind === "cloudflare" ? { model, input } : { model, ...input };
  // One lone surrogate anywhere would fail the whole request.
  return JSON.stringify(body, (_, value: unknown) =>
    typeof value === "string" ? value.toWellFormed().replace(CONTROL, " ") : value,
  );
}

/** What an item adds to a body. */
export function itemJson({ id, text }: Item): string {
  return JSON.stringify([id, text.toWellFormed(), id, question(id)]);
}

/** Words the question about an item. It names the item, since the model never sees a question's key. */
function question(id: string): { type: "noul"; instructions: string } {
  return {
    type: "noul",
    instructions: `Does \`items.${id}\` hold anything that is needed to do \`task\` well?`,
  };
}

/** No tokenizer is published, so these guess high. */
const ASCII_CHARS_PER_TOKEN = 3.4;
const TOKENS_PER_EXTRA_BYTE = 0.7;
/** What a request costs before it holds anything. */
const BASE_TOKENS = 300;
const BASE_BYTES = 150;
const MIN_ITEM_CHARS = 80;

type WindowLimits = Pick<Settings, "jevWindowTokens" | "jevMaxQuestions" | "jevMaxBodyBytes">;

/** How much of a window some JSON fills, by tokens or by bytes, whichever is tighter. A full window is 1. */
export function shareOf(json: string, limits: WindowLimits): number {
  const bytes = Buffer.byteLength(json);
  const tokens = json.length / ASCII_CHARS_PER_TOKEN + (bytes - json.length) * TOKENS_PER_EXTRA_BYTE;
  return Math.max(
    tokens / Math.max(1, limits.jevWindowTokens - BASE_TOKENS),
    bytes / Math.max(1, (limits.jevMaxBodyBytes ?? Infinity) - BASE_BYTES),
  );
}

/** Groups items, in order, into windows that fill at most `room`. An item that is too large alone is cut. */
export function fillWindows(items: readonly Item[], room: number, limits: WindowLimits): Item[][] {
  const windows: Item[][] = [];
  let open: Item[] = [];
  let used = Infinity;
  for (let item of items) {
    while (shareOf(itemJson(item), limits) > room) item = shortened(item);
    const share = shareOf(itemJson(item), limits);
    if (used + share > room || open.length === limits.jevMaxQuestions) {
      [open, used] = [[], 0];
      windows.push(open);
    }
    open.push(item);
    used += share;
  }
  return windows;
}

/** The item with half of its text. Throws once too little would be left to judge. */
export function shortened({ id, text }: Item): Item {
  if (text.length < 2 * MIN_ITEM_CHARS) {
    throw new JevFailure("not even one short item fits in a call: check the window limits and the server");
  }
  return { id, text: text.slice(0, text.length / 2) };
}

const MAX_TOKENS = 5000;
const MAX_SHARE = 0.2;
const MESSAGE_CHARS = 600;
const INDEX_LINES = 60;
const INDEX_LINE_CHARS = 60;

/** The part that all windows share: the task, the user's latest messages and a thin index of the conversation. */
export function buildBackground({ task, chunks }: RankRequest, limits: WindowLimits): Background {
  const room = Math.min(MAX_SHARE, MAX_TOKENS / limits.jevWindowTokens);
  const size = (value: unknown): number => shareOf(JSON.stringify(value), limits) / room;
  // Each part takes what fits in one pass, so nothing here can loop.
  const fitting = (lines: string[], share: number): string[] => {
    let used = 0;
    return lines.filter((line) => {
      used += size([line]);
      return used <= share;
    });
  };

  const shownTask = withoutMiddle(task, Math.floor((task.length * 0.5) / Math.max(0.5, size(task))));
  const left = 0.95 - size(shownTask);
  const newestFirst = chunks.filter(isRequest).reverse();
  const messages = fitting(
    newestFirst.map(({ text }) => opening(text, MESSAGE_CHARS)),
    left * 0.7,
  ).reverse();
  const step = Math.ceil(chunks.length / INDEX_LINES);
  const lines = chunks
    .filter((_, at) => at % step === 0)
    .map((chunk) => opening(`c${chunk.id} ${itemLabel(chunk)} ${chunk.subject ?? ""}`, INDEX_LINE_CHARS));
  const index = fitting(lines.reverse(), left - size(messages)).reverse();
  return { task: shownTask, user_messages: messages, index };
}

/** The background without its least needed part, or undefined when only the task is left. */
export function thinner({ task, user_messages, index }: Background): Background | undefined {
  if (index?.length) return { task, user_messages };
  return user_messages?.length ? { task } : undefined;
}

/** Cuts the middle out of a long task, which tends to state its aim first and its question last. */
function withoutMiddle(text: string, chars: number): string {
  const half = Math.ceil(chars / 2);
  return text.length <= chars ? text : `${text.slice(0, half)} […] ${text.slice(text.length - half)}`;
}

export function itemLabel({ role, tool, path }: Chunk): string {
  return [tool ?? role, path].filter(Boolean).join(" ").slice(0, 160);
}

/** The first `chars` characters, on one line. */
export function opening(text: string, chars: number): string {
  return text
    .slice(0, 2 * chars)
    .replace(/\s+/g, " ")
    .trim()
    .slice(0, chars);
}
