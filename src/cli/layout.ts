import { relative, sep } from "node:path";
import { isInside } from "../system/files.ts";
import { formatCount, localDay } from "../system/text.ts";
import { COLUMNS, clip, oneLine, paint } from "./terminal.ts";

const GAP = "  ";

interface TableOptions {
  /** The columns that hold words, and are set flush left. The others hold figures. */
  words?: readonly number[];
  /** The column that is cut short when the table is too wide. */
  elastic?: number;
}

/** Lines that fit the screen, measured in terminal cells. The first row is the heading. */
export function table(
  rows: readonly (readonly string[])[],
  { words = [0], elastic = 0 }: TableOptions = {},
): string[] {
  const clean = rows.map((row) => row.map((cell) => oneLine(cell.slice(0, 1000))));
  const widths = (clean[0] ?? []).map((_, column) =>
    clean.reduce((widest, row) => Math.max(widest, Bun.stringWidth(row[column] ?? "")), 0),
  );
  const excess = widths.reduce((total, width) => total + width + GAP.length, -GAP.length) - COLUMNS;
  if (excess > 0) widths[elastic] = Math.max(1, (widths[elastic] ?? 0) - excess);

  return clean.map((row, index) => {
    const cells = widths.map((width, column) => {
      const text = (column === 0 ? clipName : clip)(row[column] ?? "", width);
      const padding = " ".repeat(Math.max(0, width - Bun.stringWidth(text)));
      return words.includes(column) ? text + padding : padding + text;
    });
    const line = cells.join(GAP).trimEnd();
    return index === 0 ? paint("bold", line) : line;
  });
}

/** Cut in the middle, since the agents of one plugin differ only at the end. */
function clipName(name: string, width: number): string {
  if (Bun.stringWidth(name) <= width) return name;
  const head = Bun.sliceAnsi(name, 0, Math.floor(width / 4));
  return clip(`${head}…${Bun.sliceAnsi(name, Bun.stringWidth(head) + 1 - width)}`, width);
}

/** A count, or a dash where there is nothing to count. */
export function figure(count: number | null): string {
  return count === null ? "-" : formatCount(count);
}

/** Never rounded to 0% or 100%, since those say none and all. */
export function percent(share: number | null): string {
  if (share === null) return "-";
  return `${share > 0 && share < 1 ? Math.min(99, Math.max(1, Math.round(share * 100))) : share * 100}%`;
}

export function countWithNoun(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function fromHome(path: string, home: string): string {
  if (path === home) return "~";
  return isInside(home, path) ? `~${sep}${relative(home, path)}` : path;
}

/** Prose that holds outside text, made harmless and broken to fit even where a path has no space. */
export function paragraph(text: string, indent = ""): string {
  return Bun.wrapAnsi(oneLine(text), COLUMNS - indent.length, { hard: true }).replace(/^/gm, indent);
}

/** Blocks of lines with a blank line between them. An empty block is left out. */
export function screen(...blocks: readonly (readonly string[])[]): string {
  return blocks
    .filter((block) => block.length > 0)
    .map((block) => block.join("\n"))
    .join("\n\n");
}

/** Says how many rows a table has no room for, if any. */
export function leftOut(count: number, noun: string): string[] {
  return count > 0 ? [paint("dim", `and ${countWithNoun(count, noun)}: see --json`)] : [];
}

export function localMinute(time: string): string {
  return `${localDay(time)} ${new Date(time).toTimeString().slice(0, 5)}`;
}
