import { existsSync, linkSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { errorCode, isMissing } from "../system/errors.ts";
import { retryWhileHeld } from "../system/write-atomic.ts";
import { type History, ledgerPath, listHistory, totalsPath } from "./files.ts";
import { sumHistory } from "./tally.ts";
import { EARLIER, type Row, sumCounts, type Totals } from "./totals.ts";

const MAX_LEDGER_BYTES = 1024 * 1024;
const MAX_ROWS = 5000;
const MAX_OPEN_REPORTS = 500;
const MAX_SAVED = 5000;

/**
 * Keeps the ledger small. A full one is renamed to a part, and is summed into the totals and deleted
 * only when its successor is full too, by when no hook can still have it open.
 * There is no lock and no clock: each step is atomic, and the next call finishes what a kill left.
 */
export function compactLedger(dataDir: string, maxBytes = MAX_LEDGER_BYTES): void {
  const isFull = (): boolean =>
    (statSync(ledgerPath(dataDir), { throwIfNoEntry: false })?.size ?? 0) >= maxBytes;
  if (!isFull()) return;
  const history = listHistory(dataDir);
  // Asked again, so that a part which a rival has only just made is never summed.
  if (!isFull()) return;
  mkdirSync(history.folder, { recursive: true, mode: 0o700 });
  const next = (history.generations[0] ?? 0) + 1;
  try {
    if (history.parts.length > 0) sumParts(history, next);
    const name = `ledger-${String(next).padStart(6, "0")}-${crypto.randomUUID()}.jsonl`;
    if (isFull()) retryWhileHeld(() => renameSync(ledgerPath(dataDir), join(history.folder, name)));
  } catch (error) {
    // Either means that a rival got there first.
    if (!isMissing(error) && errorCode(error) !== "EEXIST") throw error;
  }
}

function sumParts(history: History, next: number): void {
  const { totals, generation } = sumHistory(history);
  const draft = `${totalsPath(history, next)}.${crypto.randomUUID()}.tmp`;
  try {
    writeFileSync(draft, JSON.stringify(bounded(totals)), { flag: "wx", mode: 0o600, flush: true });
    // Unlike a rename, a link fails if the name is taken: one of several rivals wins.
    linkSync(draft, totalsPath(history, next));
  } finally {
    rmSync(draft, { force: true });
  }
  // The totals that these were built on stay, in case these are damaged.
  const isOutdated = (name: string): boolean => Number(/^totals-(\d+)\./.exec(name)?.[1]) < generation;
  for (const name of [...history.parts, ...history.names.filter(isOutdated)]) {
    rmSync(join(history.folder, name), { force: true });
  }
}

function bounded(totals: Totals): Totals {
  return {
    ...totals,
    rows: withOldDaysMerged(totals.rows),
    runs: totals.runs.slice(-MAX_OPEN_REPORTS),
    saved: totals.saved.filter(({ path }) => existsSync(path)).slice(-MAX_SAVED),
  };
}

function withOldDaysMerged(rows: readonly Row[]): Row[] {
  const days = rows.flatMap(({ day }) => (day === EARLIER ? [] : day)).sort();
  const lastMerged = days.at(-MAX_ROWS - 1) ?? "";
  const isOld = ({ day }: Row): boolean => day === EARLIER || day <= lastMerged;
  const merged = [...Map.groupBy(rows.filter(isOld), (row) => `${row.host}/${row.agentType}`).values()].map(
    (old) => ({
      day: EARLIER,
      agentType: old[0]?.agentType ?? "",
      host: old[0]?.host,
      project: "",
      counts: sumCounts(old.map((row) => row.counts)),
    }),
  );
  return [...merged, ...rows.filter((row) => !isOld(row))];
}
