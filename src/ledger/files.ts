// The ledger's files. Hooks append to `ledger.jsonl`, which moves into `history/` whole when its month is over.

import { closeSync, constants, mkdirSync, readdirSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { errorMessage, isMissing } from "../system/errors.ts";
import { openRegularFile, retryWhileHeld } from "../system/files.ts";
import { linesOf } from "../system/lines.ts";
import { appendRecords, findRecord, recordsOn } from "../system/records.ts";
import { asLedgerLine, type Entry, type EntrySource, LEDGER_VERSION, type LedgerLine } from "./entry.ts";
import { loadTotals, type OpeningBalance } from "./totals.ts";

const MAX_FILE_BYTES = 1024 * 1024;
const MAX_LINE_BYTES = 1024 * 1024;
const ATTEMPTS = 5;

function ledgerPath(dataDir: string): string {
  return join(dataDir, "ledger.jsonl");
}

export function appendEntries(dataDir: string, source: EntrySource, entries: readonly Entry[]): void {
  const ts = new Date().toISOString();
  appendRecords(
    ledgerPath(dataDir),
    entries.map((entry) => ({ v: LEDGER_VERSION, ts, ...source, ...entry })),
  );
}

/** Closes a file that was begun in an earlier month, or is full. A hook that still has it open writes on into it. */
export function rotateLedger(dataDir: string): void {
  const path = ledgerPath(dataDir);
  const now = new Date().toISOString();
  const begun = asLedgerLine(findRecord(path, (record) => asLedgerLine(record) !== undefined))?.ts ?? now;
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  if (size < MAX_FILE_BYTES && begun.slice(0, 7) === now.slice(0, 7)) return;
  const name = `ledger-${begun.replace(/\D/g, "").slice(0, 14)}-${crypto.randomUUID()}.jsonl`;
  mkdirSync(join(dataDir, "history"), { recursive: true, mode: 0o700 });
  try {
    retryWhileHeld(() => renameSync(path, join(dataDir, "history", name)));
  } catch (error) {
    // Another hook got there first.
    if (!isMissing(error)) throw error;
  }
}

/** All that one host has recorded. */
interface Ledger extends OpeningBalance {
  /** Oldest first, and without those that the totals hold. */
  lines: LedgerLine[];
  /** The lines that are damaged, or of an unknown kind or version. */
  skippedLines: number;
}

/** Reads the ledger in a folder, which need not have one. It changes nothing. */
export function readLedger(dataDir: string): Ledger {
  const folder = join(dataDir, "history");
  try {
    for (let attempt = 1; ; attempt++) {
      const names = ifThere(() => readdirSync(folder).sort()) ?? [];
      const ledger: Ledger = { ...loadTotals(folder, names), lines: [], skippedLines: 0 };
      const parts = names.filter(
        (name) => /^ledger-.+\.jsonl$/.test(name) && !ledger.totals.parts.includes(name),
      );
      for (const part of parts) addLines(ledger, join(folder, part));
      ifThere(() => addLines(ledger, ledgerPath(dataDir)));
      // A file that was closed meanwhile has moved its lines out of sight.
      if (attempt === ATTEMPTS || (ifThere(() => readdirSync(folder))?.length ?? 0) === names.length)
        return ledger;
    }
  } catch (error) {
    throw new Error(`The ledger cannot be read: ${errorMessage(error)}. Repair that file, or move it away.`);
  }
}

function addLines(ledger: Ledger, path: string): void {
  for (const { bytes, isEnded } of linesOf(path, { maxLineBytes: MAX_LINE_BYTES, isKnownText: true })) {
    const { records, hasLoss } = recordsOn(bytes);
    const lines = records.flatMap((record) => asLedgerLine(record) ?? []);
    ledger.lines.push(...lines);
    if ((isEnded && (hasLoss || lines.length === 0)) || lines.length < records.length) ledger.skippedLines++;
  }
}

function ifThere<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** Keeps the time at which an event last fired, as a file's time. A line for each hook would swamp the ledger. */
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
