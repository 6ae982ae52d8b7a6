// Gets scores for one task: from the cache, or else from the service, a window at a time.

import { mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import * as v from "valibot";
import type { Settings } from "../../config/settings.ts";
import type { RemoteUsage } from "../../ledger/entry.ts";
import { readSmallFile, writeAtomic } from "../../system/files.ts";
import { NUMBER, OBJECT, readJson, shape } from "../../system/shape.ts";
import type { RankerSetup, RankRequest } from "../ranker.ts";
import { JevClient, selectEndpoint } from "./client.ts";
import {
  type Background,
  buildBackground,
  fillWindows,
  type Item,
  itemJson,
  JevFailure,
  PROBABILITY,
  PROBE_ITEM,
  shareOf,
  shortened,
  thinner,
} from "./request.ts";

/** About how many windows one level may fill, which bounds the time and the price of a very long transcript. */
const LEVEL_WINDOWS = { hier: 20, flat: 40 };

/** Something to be scored, whose text is built only if it has to be sent. */
interface Subject {
  id: string;
  /** Names its whole content in the cache. What is shown of it shifts with the local scores; this does not. */
  key(): string;
  text(): string;
}

/** Scores subjects for one task, from the cache or the service, under one deadline. Declare it with `using`. */
export class Judge {
  readonly #client: JevClient;
  readonly #scorer: WindowScorer;
  readonly #settings: Settings;
  readonly #room: number;
  readonly #usage: RemoteUsage;
  readonly #cachePath: string;
  readonly #known: Scores;

  constructor(request: RankRequest, context: RankerSetup, usage: RemoteUsage) {
    const endpoint = selectEndpoint(context);
    this.#client = new JevClient(endpoint, context.settings.jevDeadlineSeconds);
    const background = buildBackground(request, context.settings);
    this.#scorer = new WindowScorer(this.#client, background);
    this.#settings = context.settings;
    this.#room = 1 - shareOf(JSON.stringify(background), context.settings);
    this.#usage = usage;
    this.#cachePath = cachePath(context.workspace.dataDir, [
      endpoint.url,
      endpoint.model,
      request.task.trim(),
    ]);
    this.#known = readScores(this.#cachePath);
  }

  /** Takes subjects most promising first, and gives a score for each that one level has room for: null if it was refused. */
  async score(subjects: readonly Subject[]): Promise<(number | null | undefined)[]> {
    const keys = new Map<string, string>();
    const unknown = new Map<string, Item>();
    let windows = 0;
    for (const subject of subjects) {
      const item = { id: subject.id, text: subject.text() };
      // Known subjects count too, so that a second run stops where the first did.
      const share = Math.min(1, shareOf(itemJson(item), this.#settings) / this.#room);
      windows += Math.max(share, 1 / (this.#settings.jevMaxQuestions ?? Infinity));
      if (windows > LEVEL_WINDOWS[this.#settings.jevMode]) break;
      const key = subject.key();
      keys.set(item.id, key);
      if (!this.#known.has(key)) unknown.set(key, item);
    }

    const items = [...unknown.values()].sort((a, b) => Number(a.id.slice(1)) - Number(b.id.slice(1)));
    const planned = fillWindows(items, this.#room, this.#settings);
    this.#usage.windows += planned.length;
    await this.#scorer.score(planned, (id, score) => this.#known.set(keys.get(id) ?? id, score));
    return subjects.map(({ id }) => this.#known.get(keys.get(id) ?? id));
  }

  /** Ends open calls, and keeps what was paid for even if the selection failed. */
  [Symbol.dispose](): void {
    this.#client.close();
    this.#usage.calls = this.#client.calls;
    this.#usage.inputTokens = this.#client.inputTokens;
    if (this.#client.calls > 0 && this.#known.size > 0) writeScores(this.#cachePath, this.#known);
  }
}

/** More have run into the rate limit of Cloudflare's gateway. */
const CALLS_AT_ONCE = 2;
/** For each level, since what the firewall minds in an outline it minds again in the chunk. A halving costs two calls. */
const MAX_HALVINGS = 16;

/** Takes an item's score, or null if the firewall would not let it through. */
type OnScore = (id: string, score: number | null) => void;

/** Gets windows answered, splitting those that are too large or that the firewall refuses. */
class WindowScorer {
  readonly #client: JevClient;
  #background: Background;
  /** Settles once the firewall is known to accept the background. */
  #vetted: Promise<void> | undefined;
  #halvings = 0;
  #smallestOverflow = Infinity;

  constructor(client: JevClient, background: Background) {
    this.#client = client;
    this.#background = background;
  }

  async score(windows: readonly Item[][], onScore: OnScore): Promise<void> {
    this.#halvings = 0;
    const queue = [...windows];
    const work = async (): Promise<void> => {
      for (let items = queue.shift(); items; items = queue.shift()) await this.#send(items, queue, onScore);
    };
    await Promise.all(Array.from({ length: CALLS_AT_ONCE }, work));
  }

  async #send(items: Item[], queue: Item[][], onScore: OnScore): Promise<void> {
    const background = this.#background;
    const chars = items.reduce((sum, { text }) => sum + text.length, 0);
    const willOverflow = items.length > 1 && chars >= this.#smallestOverflow;
    const outcome = willOverflow ? "too-large" : await this.#client.ask(background, items);

    if (outcome === "too-large") {
      if (items.length > 1) this.#smallestOverflow = Math.min(this.#smallestOverflow, chars);
      else this.#background = { task: background.task };
      const isThinner = items.length === 1 && thinner(background) !== undefined;
      queue.unshift(...(items.length > 1 ? halves(items) : [isThinner ? items : items.map(shortened)]));
    } else if (outcome === "refused") {
      this.#vetted ??= this.#vetBackground();
      await this.#vetted;
      if (background !== this.#background) queue.unshift(items);
      // Halves wait their turn, so that one bad window cannot use up all the halvings.
      else if (items.length > 1 && this.#halvings++ < MAX_HALVINGS) queue.push(...halves(items));
      else for (const { id } of items) onScore(id, null);
    } else {
      this.#vetted ??= Promise.resolve();
      for (const [at, { id }] of items.entries()) onScore(id, outcome[at] ?? null);
    }
  }

  /** Thins the part that every window shares until the firewall accepts it, since no halving would help with that. */
  async #vetBackground(): Promise<void> {
    while ((await this.#client.ask(this.#background, [PROBE_ITEM])) === "refused") {
      const background = thinner(this.#background);
      if (!background) throw new JevFailure("the service's firewall refuses even the task alone");
      this.#background = background;
    }
  }
}

function halves(items: Item[]): Item[][] {
  const middle = Math.ceil(items.length / 2);
  return [items.slice(0, middle), items.slice(middle)];
}

const CACHE_VERSION = 1;
const CACHE = shape({ v: NUMBER, scores: OBJECT });
const SCORE = v.nullable(PROBABILITY);
const MAX_TASKS = 100;
const MAX_SCORES_PER_TASK = 10_000;
/** A model's alias can move, so scores do not last. */
const MAX_AGE_MS = 7 * 24 * 60 * 60 * 1000;

/** Scores by the hash of what was scored; null where the firewall refused it. */
type Scores = Map<string, number | null>;

/** A one-way name for some texts. The cache holds these, and never the texts. */
export function hashTexts(...texts: string[]): string {
  return Bun.SHA256.hash(JSON.stringify(texts), "hex").slice(0, 20);
}

/** One file for each task, address and model. */
export function cachePath(dataDir: string, identity: string[]): string {
  return join(dataDir, "jev-scores", `${hashTexts(...identity)}.json`);
}

/** A file that is missing, stale, damaged or of another version counts as empty. */
export function readScores(path: string): Scores {
  try {
    const file = readJson(CACHE, isStale(statSync(path).mtimeMs) ? undefined : readSmallFile(path));
    const entries = Object.entries((file.v === CACHE_VERSION && file.scores) || {});
    return new Map(entries.filter((entry): entry is [string, number | null] => v.is(SCORE, entry[1])));
  } catch {
    return new Map();
  }
}

/** Adds to what another process may have stored meanwhile, and drops the oldest files. Never throws. */
export function writeScores(path: string, scores: Scores): void {
  try {
    const entries = [...new Map([...readScores(path), ...scores])].slice(-MAX_SCORES_PER_TASK);
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeAtomic(path, JSON.stringify({ v: CACHE_VERSION, scores: Object.fromEntries(entries) }));
    sweep(dirname(path));
  } catch {
    // Without a cache the next selection only asks again.
  }
}

function sweep(folder: string): void {
  const files = readdirSync(folder)
    .map((name) => join(folder, name))
    .map((path) => ({ path, written: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.written - a.written);
  for (const [rank, { path, written }] of files.entries()) {
    if (rank >= MAX_TASKS || isStale(written)) rmSync(path, { force: true });
  }
}

function isStale(written: number): boolean {
  return Math.abs(Date.now() - written) > MAX_AGE_MS;
}
