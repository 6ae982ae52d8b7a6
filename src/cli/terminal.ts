import { styleText } from "node:util";
import { confirm, isCancel, select } from "@clack/prompts";
import { formatCount } from "../system/text.ts";

/** The width that output is laid out for. */
export const COLUMNS = 80;

export function print(...lines: string[]): void {
  process.stdout.write(`${lines.join("\n")}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** Colours text for a terminal; a pipe, `NO_COLOR` or a dumb terminal gets it plain. */
export function paint(style: "bold" | "dim" | "red" | "green" | "yellow" | "cyan", text: string): string {
  const wanted = process.stdout.isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  return wanted ? styleText(style, text, { validateStream: false }) : text;
}

/** Outside text as one line that cannot move the cursor, change colours or reorder what is around it. */
export function oneLine(text: string): string {
  return Bun.stripANSI(text)
    .replace(/[\p{Cc}\p{Bidi_Control}\s]+/gu, " ")
    .trim()
    .toWellFormed();
}

/** `text` cut with an ellipsis to at most `width` terminal cells. */
export function clip(text: string, width: number): string {
  const cut = (cells: number): string => Bun.sliceAnsi(text, 0, cells, { ellipsis: "…" });
  // A wide character that straddles the edge is kept whole.
  return Bun.stringWidth(cut(width)) > width ? cut(width - 1) : cut(width);
}

/** Prose broken into lines that fit the screen, each behind `indent`. */
export function wrap(text: string, indent = ""): string {
  return Bun.wrapAnsi(text, COLUMNS - indent.length).replace(/^/gm, indent);
}

/** Like `oneLine`, for text whose spacing matters: a path, or a line of a file. */
export function printable(text: string): string {
  return text.replace(/(?!\t)[\p{Cc}\p{Bidi_Control}]/gu, "\uFFFD").toWellFormed();
}

/** Like `oneLine`, for a whole text: it keeps lines and tabs. */
export function plainLines(text: string): string {
  const lines = text.split(/(\r?\n)/);
  const clean = (line: string): string =>
    Bun.stripANSI(line).replace(/[^\P{Cc}\t]|[\u202a-\u202e\u2066-\u2069]/gu, "");
  // Line by line, so that a sequence which is never closed cannot swallow the rest.
  return lines.map((part, index) => (index % 2 === 0 ? clean(part) : part)).join("");
}

export interface Choice<Value> {
  value: Value;
  label: string;
  hint?: string;
}

export function canAsk(): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY);
}

export async function askYesNo(message: string, initialValue: boolean): Promise<boolean> {
  return answered<boolean>(await confirm({ message, initialValue }));
}

export async function askChoice<Value>(message: string, choices: readonly Choice<Value>[]): Promise<Value> {
  const options = choices.map((choice, index) => ({ ...choice, value: index }));
  const choice = choices[answered<number>(await select({ message, options }))];
  if (!choice) throw cancelled();
  return choice.value;
}

export function cancelled(): Error {
  return new Error("Cancelled. Nothing was changed.");
}

function answered<Value>(answer: Value | symbol): Value {
  if (isCancel(answer)) throw cancelled();
  return answer as Value;
}

const QUIET_MILLISECONDS = 300;
const MEGABYTE = 1_000_000;

/** A line on a terminal's stderr that counts megabytes, once the work has taken long enough to wonder. */
export class Progress {
  readonly #total: number;
  readonly #isWanted = process.stderr.isTTY && process.env.TERM !== "dumb";
  #nextDraw = performance.now() + QUIET_MILLISECONDS;
  #isDrawn = false;

  constructor(totalBytes: number) {
    this.#total = totalBytes;
  }

  show(bytes: number): void {
    if (!this.#isWanted || performance.now() < this.#nextDraw) return;
    this.#nextDraw = performance.now() + 100;
    this.#isDrawn = true;
    const [done, total] = [bytes, this.#total].map((count) => formatCount(count / MEGABYTE));
    process.stderr.write(`\rReading transcripts: ${done} of ${total} MB`);
  }

  [Symbol.dispose](): void {
    if (this.#isDrawn) process.stderr.write("\r\x1b[K");
  }
}
