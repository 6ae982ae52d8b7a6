import {
  closeSync,
  constants,
  fstatSync,
  mkdirSync,
  readdirSync,
  readSync,
  statSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import { isMissing } from "../system/errors.ts";
import { openRegularFile } from "../system/files.ts";
import { type JsonObject, parseObject } from "../system/json.ts";
import { splitLines } from "../system/split-lines.ts";
import { type Entry, type EntrySource, LEDGER_VERSION, type LedgerLine } from "./entry.ts";

export function ledgerPath(dataDir: string): string {
  return join(dataDir, "ledger.jsonl");
}

/** Adds entries in one write to a file opened for appending, so that parallel hooks never interleave. */
export function appendEntries(dataDir: string, source: EntrySource, entries: readonly Entry[]): void {
  const ts = new Date().toISOString();
  const lines = entries.map((entry) => `${JSON.stringify({ v: LEDGER_VERSION, ts, ...source, ...entry })}\n`);
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const ledger = openRegularFile(ledgerPath(dataDir), constants.O_RDWR | constants.O_APPEND);
  try {
    writeSync(ledger, (endsMidLine(ledger) ? "\n" : "") + lines.join(""));
  } finally {
    closeSync(ledger);
  }
}

/** Whether the last line lacks its ending. A full disk can cut a line short, and it must not take the next one with it. */
function endsMidLine(file: number): boolean {
  const { size } = fstatSync(file);
  const last = Buffer.from("\n");
  if (size > 0) readSync(file, last, 0, 1, size - 1);
  return last.toString() !== "\n";
}

const MAX_LINE_BYTES = 1024 * 1024;
const LINE_OPENING = '{"v":';

type Shape = Readonly<Record<string, "text" | "count" | "flag">>;

/** The fields that readers rely on. */
const SOURCE_SHAPE: Shape = { ts: "text", session: "text", project: "text" };
const SHAPES: Readonly<Record<Entry["kind"], Shape>> = {
  brief: { agentType: "text", tokens: "count" },
  delivery: { agentType: "text", arrived: "flag" },
  report: { agentType: "text", fate: "text", tokens: "count", passTokens: "count" },
  arrival: {
    agentType: "text",
    firstTokens: "count",
    deliveredTokens: "count",
    passTokens: "count",
    replaced: "flag",
  },
  note: { agentType: "text", tokens: "count" },
  "read-back": { agentType: "text", tokens: "count" },
  error: { event: "text", during: "text", message: "text" },
};

/** Visits, oldest first, the entries that are still kept one by one. Older ones live on only in the totals. */
export function readRecentEntries(dataDir: string, visit: (line: LedgerLine) => void): void {
  const { folder, parts } = listHistory(dataDir);
  for (const path of [...parts.map((part) => join(folder, part)), ledgerPath(dataDir)]) {
    try {
      readLedgerFile(path, visit);
    } catch (error) {
      if (!isMissing(error)) throw error;
    }
  }
}

/** Visits one file's entries. Returns how many lines were damaged, or of an unknown kind or version. */
export function readLedgerFile(path: string, visit: (line: LedgerLine) => void): number {
  let skipped = 0;
  const visitBytes = (bytes: Buffer, _offset: number, isEnded: boolean): void => {
    const text = bytes.toString();
    const whole = parseObject(text);
    // A write cut short by a full disk leaves no line ending, so the next entry follows on the same line.
    const entry = whole ?? parseObject(text.slice(Math.max(0, text.lastIndexOf(LINE_OPENING))));
    const isKnown = entry !== undefined && isLedgerLine(entry);
    if (isKnown) visit(entry);
    if (whole ? !isKnown : isEnded) skipped++;
  };
  const { overlongLines } = splitLines(path, visitBytes, { maxLineBytes: MAX_LINE_BYTES });
  return skipped + overlongLines;
}

function isLedgerLine(line: JsonObject): line is JsonObject & LedgerLine {
  if (line.v !== LEDGER_VERSION || typeof line.kind !== "string" || !Object.hasOwn(SHAPES, line.kind))
    return false;
  const isShaped = fits(line, SOURCE_SHAPE) && fits(line, SHAPES[line.kind as Entry["kind"]]);
  return isShaped && !Number.isNaN(Date.parse(String(line.ts)));
}

function fits(line: JsonObject, shape: Shape): boolean {
  return Object.entries(shape).every(([field, type]) => {
    const value = line[field];
    if (type === "count") return Number.isSafeInteger(value) && Number(value) >= 0;
    return typeof value === (type === "text" ? "string" : "boolean");
  });
}

/** The files that compaction has made of the ledger. */
export interface History {
  folder: string;
  /** Names of former ledgers, oldest first. */
  parts: string[];
  /** The number of each totals file, highest first. The highest is the one in force. */
  generations: number[];
  names: string[];
}

export function listHistory(dataDir: string): History {
  const folder = join(dataDir, "history");
  const names = namesIn(folder).sort();
  const generations = names.flatMap((name) => /^totals-(\d{1,15})\.json$/.exec(name)?.[1] ?? []).map(Number);
  return {
    folder,
    parts: names.filter((name) => /^ledger-.+\.jsonl$/.test(name)),
    generations: generations.sort((a, b) => b - a),
    names,
  };
}

export function totalsPath({ folder }: History, generation: number): string {
  return join(folder, `totals-${generation}.json`);
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (isMissing(error)) return [];
    throw error;
  }
}

// The time at which each event last fired is kept as a file's time. Most hook runs have nothing for the ledger, and a line for each would swamp it.

export function markFired(dataDir: string, event: string): void {
  mkdirSync(join(dataDir, "fired"), { recursive: true, mode: 0o700 });
  closeSync(openRegularFile(join(dataDir, "fired", event), constants.O_WRONLY | constants.O_TRUNC));
}

export function lastFired(dataDir: string, event: string): Date | undefined {
  try {
    return statSync(join(dataDir, "fired", event)).mtime;
  } catch {
    return undefined;
  }
}
